//! Texture storage, and how a sampler reads it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec4;

use super::target::Attachment;
use super::{Filter, Filtering, Format, Shape, Wrap};
use crate::frame::{Size, dequantize, linear_to_srgb, quantize, srgb8_to_linear, zeroed};
use crate::ir::sampling::{Access, Descriptor, level_start};
use crate::{Error, Result};

/// Blocks take four times the memory; past this many texels, cache misses cost more than the gathers that they save.
const MOST_TEXELS_IN_BLOCKS: usize = 1 << 19;

/// Texels as words, in OpenGL's order: row 0 is at t = 0, which is the bottom of whatever is drawn into it.
#[derive(Clone)]
pub struct Texture {
    shape: Shape,
    format: Format,
    extent: [u32; 3],
    samples: usize,
    levels: u32,
    words: Vec<u32>,
    /// The same, as [`Access::in_blocks`] describes. Made when first read, and dropped at any change.
    blocks: OnceLock<Vec<u32>>,
    /// Given when first asked for, and dropped at any change.
    edition: OnceLock<u64>,
}

impl Texture {
    /// One level of zeros. `layers` is a volume's depth or an array's length; other shapes ignore it.
    pub fn new(shape: Shape, format: Format, size: Size, layers: u32) -> Result<Self> {
        let layers = match shape {
            Shape::Flat => 1,
            Shape::Cube => 6,
            Shape::FlatArray | Shape::Volume => layers,
        };
        let texels = size.checked().map_err(|error| Error::failed(error.message()))?.area() * layers as usize;
        if layers == 0 || layers > Size::MAX_SIDE || texels > Size::MAX_AREA {
            let most = Size::MAX_AREA;
            return Err(Error::failed(format!("a texture of {size}x{layers} must have from 1 to {most} texels")));
        }
        if shape == Shape::Cube && size.width != size.height {
            return Err(Error::failed(format!("the faces of a cube map must be square, not {size}")));
        }
        let (extent, words) = ([size.width, size.height, layers], zeroed(texels * format.words()));
        Ok(Self {
            shape,
            format,
            extent,
            samples: 1,
            levels: 1,
            words,
            blocks: OnceLock::new(),
            edition: OnceLock::new(),
        })
    }

    /// Four samples a pixel, side by side. It can be drawn to and [resolved](Self::resolved), but not sampled.
    pub fn multisampled(format: Format, size: Size) -> Result<Self> {
        let single = Self::new(Shape::Flat, format, size, 1)?;
        Ok(Self { samples: 4, words: zeroed(single.words.len() * 4), ..single })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn samples(&self) -> usize {
        self.samples
    }

    /// Two textures with the same edition have the same words. It is never 0.
    pub fn edition(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        *self.edition.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The levels that are stored.
    #[cfg(any(test, feature = "gpu", feature = "page"))]
    pub fn levels(&self) -> u32 {
        self.levels
    }

    /// The levels of a whole chain of mipmaps.
    pub fn most_levels(&self) -> u32 {
        let [width, height, layers] = self.extent;
        width.max(height).max(if self.shape == Shape::Volume { layers } else { 1 }).ilog2() + 1
    }

    pub fn size(&self, level: u32) -> Size {
        Size::new((self.extent[0] >> level).max(1), (self.extent[1] >> level).max(1))
    }

    pub fn layers(&self, level: u32) -> u32 {
        if self.shape == Shape::Volume { (self.extent[2] >> level).max(1) } else { self.extent[2] }
    }

    /// Where a layer begins; the one past the last is where the level ends.
    fn start(&self, level: u32, layer: u32) -> usize {
        let first = level_start(self.size(0).area() * self.extent[2] as usize, level);
        (first + layer as usize * self.size(level).area()) * self.format.words() * self.samples
    }

    /// # Panics
    /// If the level or the layer is not stored.
    pub fn layer(&self, level: u32, layer: u32) -> &[u32] {
        assert!(level < self.levels && layer < self.layers(level));
        &self.words[self.start(level, layer)..self.start(level, layer + 1)]
    }

    /// Adds levels of zeros up to `level` if they are missing.
    ///
    /// # Panics
    /// If a texture of this size has no such level or layer.
    pub fn layer_mut(&mut self, level: u32, layer: u32) -> &mut [u32] {
        assert!(level < self.most_levels() && layer < self.layers(level));
        self.blocks.take();
        self.edition.take();
        if level >= self.levels {
            self.levels = level + 1;
            self.words.resize(self.start(level, self.layers(level)), 0);
        }
        let words = self.start(level, layer)..self.start(level, layer + 1);
        &mut self.words[words]
    }

    /// A layer to draw into; see [`layer_mut`](Self::layer_mut).
    pub fn attachment(&mut self, level: u32, layer: u32) -> Attachment<'_> {
        let (size, format, samples) = (self.size(level), self.format, self.samples);
        Attachment { words: self.layer_mut(level, layer), size, format, samples }
    }

    /// The levels before `level`, and `level` itself to write.
    pub(super) fn split_at_level(&mut self, level: u32) -> (&[u32], &mut [u32]) {
        self.layer_mut(level, 0);
        let (before, start, end) =
            (self.start(level - 1, 0), self.start(level, 0), self.start(level, self.layers(level)));
        let (earlier, later) = self.words[..end].split_at_mut(start);
        (&earlier[before..], later)
    }

    /// How a lookup reads it through `sampler`.
    pub(super) fn access(&self, sampler: &Sampler) -> Access {
        let (shape, format, filtering) = (self.shape, self.format, sampler.filtering);
        let is_small = self.size(0).area() * self.layers(0) as usize <= MOST_TEXELS_IN_BLOCKS;
        let in_blocks = is_small && format.words() == 1 && filtering.magnify == Filter::Linear;
        Access { shape, format, filtering, in_blocks }
    }

    /// The buffer that such a lookup reads.
    pub(super) fn buffer(&self, sampler: &Sampler) -> &[u32] {
        if self.access(sampler).in_blocks { self.blocks.get_or_init(|| self.to_blocks()) } else { &self.words }
    }

    fn to_blocks(&self) -> Vec<u32> {
        let mut blocks = zeroed(4 * self.words.len());
        for (level, layer) in self.stored_layers() {
            let (texels, width) = (self.layer(level, layer), self.size(level).width as usize);
            let rows = texels.chunks_exact(width);
            let outs = blocks.as_chunks_mut().0[self.start(level, layer)..].chunks_exact_mut(width);
            for ((low, high), out) in rows.clone().zip(rows.cycle().skip(1)).zip(outs) {
                for (x, out) in out.iter_mut().enumerate() {
                    let next = if x + 1 == width { 0 } else { x + 1 };
                    *out = [low[x], low[next], high[x], high[next]];
                }
            }
        }
        blocks
    }

    /// Each level, with each of its layers.
    pub(crate) fn stored_layers(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.levels).flat_map(|level| (0..self.layers(level)).map(move |layer| (level, layer)))
    }

    pub(super) fn descriptor(&self, sampler: &Sampler) -> Descriptor {
        let [base_level, last_level] = sampler.levels_within(self.levels);
        Descriptor { extent: self.extent, base_level, last_level, lod_range: sampler.lod_range }
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Texture({:?}, {:?}, {:?}, {} levels)", self.shape, self.format, self.extent, self.levels)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub filtering: Filtering,
    /// The base level and the last; both are held to those stored.
    pub level_range: [u32; 2],
    pub lod_range: [f32; 2],
}

impl Sampler {
    pub const fn new(filter: Filter, mipmap: Option<Filter>, wrap: Wrap) -> Self {
        let filtering = Filtering { magnify: filter, minify: filter, mipmap, wrap: [wrap; 3], compare: None };
        // OpenGL's initial values.
        Self { filtering, level_range: [0, 1000], lod_range: [-1000.0, 1000.0] }
    }

    /// The base level and the last, in a texture that has `levels`.
    pub(crate) fn levels_within(&self, levels: u32) -> [u32; 2] {
        let base = self.level_range[0].min(levels - 1);
        [base, self.level_range[1].clamp(base, levels - 1)]
    }
}

/// A texel's words as a shader would read them. Integers keep their bits.
#[inline(always)]
pub fn decode_texel(format: Format, words: &[u32]) -> Vec4 {
    match format {
        Format::Rgba8 => dequantize(words[0].to_le_bytes()),
        Format::Srgb8 => {
            let [red, green, blue, alpha] = words[0].to_le_bytes();
            let light = |level: u8| srgb8_to_linear()[usize::from(level)];
            Vec4::new(light(red), light(green), light(blue), f32::from(alpha) / 255.0)
        }
        Format::Float | Format::Integer => Vec4::from_slice(bytemuck::cast_slice(words)),
        Format::Depth | Format::Stencil => Vec4::new(f32::from_bits(words[0]), 0.0, 0.0, 1.0),
    }
}

#[inline(always)]
pub fn encode_texel(format: Format, color: Vec4, words: &mut [u32]) {
    match format {
        Format::Rgba8 => words[0] = u32::from_le_bytes(quantize(color)),
        Format::Srgb8 => words[0] = u32::from_le_bytes(quantize(color.truncate().map(linear_to_srgb).extend(color.w))),
        Format::Float | Format::Integer => color.write_to_slice(bytemuck::cast_slice_mut(words)),
        Format::Depth | Format::Stencil => words[0] = color.x.to_bits(),
    }
}
