//! What a sampler reads: a file, another pass, or a texture that is made here.

mod dds;
mod file;
mod lettering;
mod loaded;
mod moving;
mod noise;
mod stand_in;
pub mod stock;

use std::fmt;
use std::path::{Path, PathBuf};

pub use loaded::{Loaded, in_motion, load_all, sound_of};
pub use noise::Noise;
pub use stand_in::{Look, StandIn};

use super::dialect::Facts;
use super::pipeline::CUBE;
use super::setup::{Dimensions, Edges, Sampling, Smoothing};
use crate::Result;
use crate::draw::{Filter, Format, Sampler, Shape, Texture, Wrap};
use crate::frame::Size;
use crate::host::Shown;
use crate::host::kinds;
use crate::source::Host;

/// A column for each key; rows for held, just pressed and toggled.
const KEYBOARD_SIZE: Size = Size::new(256, 3);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Feed {
    File(PathBuf),
    /// What is heard of a file, as [`Channel::sound`] lays it out.
    Sound(PathBuf),
    /// Of a cube map: +x, -x, +y, -y, +z and -z.
    Faces(Vec<PathBuf>),
    /// What the pass of this name has drawn.
    Pass(String),
    Noise(Noise),
    /// Shadertoy's, with no key pressed.
    Keyboard,
    Black,
    Missing(Lack),
    StandIn(Lack, StandIn),
}

/// What is known of an input that is not at hand.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lack {
    /// What belongs there, if anything says.
    pub what: String,
    /// Whether it is a file that was looked for.
    pub is_file: bool,
    pub stand_in: Option<StandIn>,
}

/// How a sound is laid out in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundLayout {
    /// A row of the spectrum, then a row of the wave.
    Shadertoy,
    Bonzomatic,
    BonzomaticSmoothed,
    BonzomaticIntegrated,
    /// ISF's `audio`.
    Wave {
        width: u32,
    },
    /// ISF's `audioFFT`.
    Spectrum {
        width: u32,
    },
}

impl SoundLayout {
    pub const fn size(self) -> Size {
        match self {
            Self::Shadertoy => Size::new(512, 2),
            Self::Bonzomatic | Self::BonzomaticSmoothed | Self::BonzomaticIntegrated => Size::new(1024, 1),
            Self::Wave { width } | Self::Spectrum { width } => Size::new(width, 1),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    pub feed: Feed,
    pub sampling: Sampling,
    /// It has one channel, and reads as (r, 0, 0, 1).
    pub is_red: bool,
    /// For when its feed is a sound.
    pub sound: SoundLayout,
}

impl From<Feed> for Channel {
    fn from(feed: Feed) -> Self {
        Self { feed, sampling: Sampling::default(), is_red: false, sound: SoundLayout::Shadertoy }
    }
}

impl Feed {
    /// A bare word may stand for a feed. A file of that name is `./name`.
    pub fn named(path: &Path, is_pass: impl Fn(&str) -> bool) -> Self {
        match path.to_str().unwrap_or_default() {
            "keyboard" => Self::Keyboard,
            "black" => Self::Black,
            word if is_pass(word) => Self::Pass(word.to_owned()),
            word => Noise::called(word).map_or_else(|| Self::File(path.to_owned()), Self::Noise),
        }
    }

    pub fn is_grey_stock(&self) -> bool {
        match self {
            Self::File(path) => stock::is_grey(&path.file_name().unwrap_or_default().to_string_lossy()),
            Self::Noise(noise) => noise.is_grey(),
            _ => false,
        }
    }

    pub fn default_sampling(&self, dialect: &Facts) -> Sampling {
        let sampling = match self {
            Self::Pass(_) => dialect.buffers,
            Self::Keyboard | Self::Black => Sampling::new(Smoothing::Nearest, Edges::Clamp),
            _ => dialect.images,
        };
        let dimensions = match self {
            Self::File(path) => file::dimensions(path),
            Self::Faces(_) => Dimensions::Cube,
            Self::Pass(name) if name == CUBE => Dimensions::Cube,
            Self::Noise(noise) => noise.dimensions(),
            _ => Dimensions::Flat,
        };
        Sampling { dimensions: Some(dimensions), ..sampling }
    }
}

impl fmt::Display for Feed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) | Self::Sound(path) => path.shown().fmt(out),
            Self::Faces(paths) => write!(out, "{} and five more faces", paths[0].shown()),
            Self::StandIn(_, stand_in) => write!(out, "{}, as a stand-in", stand_in.describe()),
            Self::Pass(name) => out.write_str(name),
            Self::Noise(noise) => out.write_str(noise.name()),
            Self::Keyboard => out.write_str("keyboard"),
            Self::Black => out.write_str("black"),
            Self::Missing(lack) if lack.what.is_empty() => out.write_str("nothing"),
            Self::Missing(Lack { what, .. }) => write!(out, "{what}, which is missing"),
        }
    }
}

impl Channel {
    pub fn of(pass: &str) -> Self {
        Feed::Pass(pass.to_owned()).into()
    }

    pub fn lacking(what: &str, stand_in: StandIn) -> Self {
        Feed::Missing(Lack { what: what.to_owned(), is_file: false, stand_in: Some(stand_in) }).into()
    }

    pub fn sound(layout: SoundLayout) -> Self {
        Self { sound: layout, ..Self::lacking("a sound", StandIn::beat(layout)) }
    }

    pub fn or_standing_in(mut self, stand_in: StandIn) -> Self {
        if let Feed::Missing(lack) = &mut self.feed {
            lack.stand_in = Some(stand_in);
        }
        self
    }

    /// The name of the pass that draws it, if one does.
    pub fn pass(&self) -> Option<String> {
        match &self.feed {
            Feed::Pass(name) => Some(name.clone()),
            Feed::StandIn(_, stand_in) if stand_in.moves() => Some(format!("{stand_in:?} {:?}", self.sampling.flip)),
            _ => None,
        }
    }

    pub fn has_mipmaps(&self) -> bool {
        self.sampling.smoothing == Some(Smoothing::Mipmap)
    }

    pub fn sampler(&self) -> Sampler {
        let filter = if self.sampling.smoothing == Some(Smoothing::Nearest) { Filter::Nearest } else { Filter::Linear };
        let wrap = match self.sampling.edges {
            Some(Edges::Repeat) => Wrap::Repeat,
            Some(Edges::Mirror) => Wrap::Mirror,
            _ => Wrap::Clamp,
        };
        Sampler::new(filter, self.has_mipmaps().then_some(Filter::Linear), wrap)
    }

    /// With `heard` in place of a sound that it lacks, and with a file of sound taken for what it is.
    pub fn listening(mut self, heard: Option<&Path>) -> Self {
        let wants_sound = self.sound != SoundLayout::Shadertoy;
        let path = match (&self.feed, heard) {
            (Feed::File(path), _) if kinds::SOUND.holds(path) || wants_sound && kinds::VIDEO.holds(path) => path,
            (Feed::Missing(Lack { stand_in: Some(stand_in), .. }), Some(path)) if stand_in.is_sound() => path,
            _ => return self,
        };
        let is_bonzomatics = self.sound.size() == SoundLayout::Bonzomatic.size();
        let usual = Sampling::new(Smoothing::Linear, if is_bonzomatics { Edges::Repeat } else { Edges::Clamp });
        (self.feed, self.sampling) = (Feed::Sound(path.to_owned()), self.sampling.or(usual));
        self
    }

    /// Whether it has a time of its own, as a sound or a video does even when it is missing.
    pub fn plays(&self) -> bool {
        match &self.feed {
            Feed::Sound(_) => true,
            Feed::File(path) => kinds::VIDEO.holds(path),
            Feed::Missing(lack) | Feed::StandIn(lack, _) => lack.stand_in.is_some_and(StandIn::moves),
            _ => false,
        }
    }

    fn byte_format(&self) -> Format {
        if self.sampling.srgb == Some(true) { Format::Srgb8 } else { Format::Rgba8 }
    }

    /// The first level of a feed that is no pass.
    fn load(&self, shape: Shape, host: &Host) -> Result<Texture> {
        // A cube map's faces are defined top row first.
        let flip = self.sampling.flip.unwrap_or(shape == Shape::Flat);
        let bytes = self.byte_format();
        let mut texture = match &self.feed {
            Feed::File(path) => file::load(path, shape, bytes, flip, host),
            Feed::Faces(paths) => file::load_faces(paths, bytes, flip, host),
            Feed::StandIn(_, stand_in) => stand_in.texture(shape, bytes, flip),
            Feed::Noise(noise) => noise.texture(shape, bytes, flip),
            Feed::Keyboard => opaque_black(shape, KEYBOARD_SIZE),
            _ => opaque_black(shape, Size::new(1, 1)),
        }?;
        if self.is_red && texture.format() == bytes {
            let red_alone = |texel: &mut u32| *texel = u32::from_le_bytes([texel.to_le_bytes()[0], 0, 0, u8::MAX]);
            (0..texture.layers(0)).for_each(|layer| texture.layer_mut(0, layer).iter_mut().for_each(red_alone));
        }
        Ok(texture)
    }
}

fn opaque_black(shape: Shape, size: Size) -> Result<Texture> {
    let mut texture = Texture::new(shape, Format::Rgba8, size, 1)?;
    (0..texture.layers(0)).for_each(|layer| texture.layer_mut(0, layer).fill(u32::from_le_bytes([0, 0, 0, 255])));
    Ok(texture)
}
