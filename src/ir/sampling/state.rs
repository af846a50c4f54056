//! How a texture is stored and read: what a lookup's code is specialised to, and the words that it reads.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Flat,
    FlatArray,
    Volume,
    /// Six layers: +x, -x, +y, -y, +z, -z.
    Cube,
}

/// What a texel holds. Formats with fewer channels or bits are widened to one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// One word, red in the low byte.
    Rgba8,
    /// The same, decoded to linear light when read and encoded when drawn to.
    Srgb8,
    /// Four floats.
    Float,
    /// Four integers, signed or not.
    Integer,
    /// One float.
    Depth,
    /// One word, of which the low byte counts.
    Stencil,
}

impl Format {
    /// The words in a texel.
    pub const fn words(self) -> usize {
        if matches!(self, Format::Float | Format::Integer) { 4 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

/// When a new value passes against a stored one. In OpenGL's order, whose bits mean less, equal and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    /// Whether it passes when the new value is less, equal and greater.
    pub fn outcomes(self) -> [bool; 3] {
        [1, 2, 4].map(|bit| self as u8 & bit != 0)
    }

    pub fn passes<T: PartialOrd>(self, new: T, stored: T) -> bool {
        let [less, equal, greater] = self.outcomes();
        (less && new < stored) || (equal && new == stored) || (greater && new > stored)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filtering {
    pub magnify: Filter,
    pub minify: Filter,
    /// Between levels; with none, only the base level is read.
    pub mipmap: Option<Filter>,
    pub wrap: [Wrap; 3],
    /// For shadow samplers.
    pub compare: Option<Compare>,
}

/// All that a lookup's code depends on. Sizes are not here, so that one kernel serves any image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub shape: Shape,
    pub format: Format,
    pub filtering: Filtering,
    /// In place of each one-word texel the buffer has a block of four: the texel, the next across, and the two above
    /// them, wrapping at the edges. A linear lookup is then one load rather than four gathers.
    pub in_blocks: bool,
}

/// The uniform words that describe one bound texture.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Descriptor {
    /// Width, height, and depth or layers, of level 0.
    pub extent: [u32; 3],
    pub base_level: u32,
    pub last_level: u32,
    pub lod_range: [f32; 2],
}

impl Descriptor {
    pub const WORDS: u32 = (size_of::<Self>() / 4) as u32;
}

/// The first texel of `level`, where level 0 has `texels`. Each level gets half the room of the one before, which is
/// more than it needs, so that a lane finds its level with a shift rather than a table.
pub fn level_start(texels: usize, level: u32) -> usize {
    2 * texels - ((2 * texels) >> level)
}
