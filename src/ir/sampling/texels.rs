//! Where a texel lies, and what its words mean.

use std::mem::offset_of;

use super::{Access, Descriptor, Format, Shape};
use crate::ir::{Builder, Lookup, Memory, Value};

pub type Color = [Value; 4];

/// The texture that one lookup reads.
#[derive(Clone, Copy)]
pub struct Texels<'a> {
    pub b: &'a Builder,
    pub lookup: &'a Lookup,
    pub access: Access,
    pub descriptor: u32,
}

/// One level, which may differ from lane to lane.
pub struct Mip {
    pub extent: [Value; 3],
    start: Value,
}

impl Mip {
    pub fn index(&self, b: &Builder, [x, y, layer]: [Value; 3]) -> Value {
        let row = b.int_add(b.int_mul(layer, self.extent[1]), y);
        b.int_add(b.int_add(b.int_mul(row, self.extent[0]), self.start), x)
    }
}

impl Texels<'_> {
    fn field<const WORDS: usize>(&self, byte: usize) -> [Value; WORDS] {
        std::array::from_fn(|word| self.b.uniform(self.descriptor + (byte / 4 + word) as u32))
    }

    pub fn extent(&self) -> [Value; 3] {
        self.field(offset_of!(Descriptor, extent))
    }

    pub fn base_level(&self) -> Value {
        self.field::<1>(offset_of!(Descriptor, base_level))[0]
    }

    pub fn last_level(&self) -> Value {
        self.field::<1>(offset_of!(Descriptor, last_level))[0]
    }

    pub fn lod_range(&self) -> [Value; 2] {
        self.field(offset_of!(Descriptor, lod_range))
    }

    pub fn mip(&self, level: Value) -> Mip {
        let (b, [width, height, layers]) = (self.b, self.extent());
        let halved = |side| b.int_max(b.shift_right(side, level), 1);
        let room = b.int_mul(b.int_mul(width, height), b.int_mul(layers, 2));
        Mip {
            extent: [
                halved(width),
                halved(height),
                if self.access.shape == Shape::Volume { halved(layers) } else { layers },
            ],
            start: b.int_sub(room, b.shift_right(room, level)),
        }
    }

    /// The texel's channels, in whatever scale is cheapest: filter them, then [`normalize`](Self::normalize).
    pub fn read(&self, index: Value) -> Color {
        if self.access.format.words() == 4 { self.four_words(index) } else { self.decode(self.word(index)) }
    }

    /// A four-word texel, or a block.
    pub fn four_words(&self, index: Value) -> [Value; 4] {
        [0, 1, 2, 3].map(|channel| self.b.read(Memory::Texels { buffer: self.lookup.sampler, channel }, index))
    }

    /// A one-word texel.
    pub fn word(&self, index: Value) -> Value {
        let index = self.b.int_mul(index, if self.access.in_blocks { 4 } else { 1 });
        self.b.read(Memory::Buffer(self.lookup.sampler), index)
    }

    pub fn decode(&self, word: Value) -> Color {
        let b = self.b;
        let bytes =
            [b.bit_and(word, 0xff), b.bit_and(word, 0xff00), b.bit_and(word, 0xff_0000), b.shift_right(word, 24)];
        let levels = bytes.map(|byte| b.int_to_float(byte));
        match self.access.format {
            Format::Rgba8 => levels,
            Format::Srgb8 => {
                let [red, green, blue, alpha] = scale_bytes(b, levels);
                [to_light(b, red), to_light(b, green), to_light(b, blue), alpha]
            }
            _ => [self.compared(word), b.constant(0.0), b.constant(0.0), b.constant(1.0)],
        }
    }

    pub fn normalize(&self, color: Color) -> Color {
        if self.access.format == Format::Rgba8 { scale_bytes(self.b, color) } else { color }
    }

    /// For a shadow sampler, 1 where the reference passes against `depth`.
    fn compared(&self, depth: Value) -> Value {
        let b = self.b;
        let (Some(compare), Some(reference)) = (self.access.filtering.compare, self.lookup.reference) else {
            return depth;
        };
        let reference = b.clamp(reference, 0.0, 1.0);
        let [less, equal, greater] = compare.outcomes().map(f32::from);
        b.select(b.less(reference, depth), less, b.select(b.less(depth, reference), greater, equal))
    }
}

/// Green and blue were left where they lay in the word.
fn scale_bytes(b: &Builder, levels: Color) -> Color {
    let full: [f32; 4] = [255.0, 255.0 * 256.0, 255.0 * 65_536.0, 255.0];
    std::array::from_fn(|channel| b.mul(levels[channel], full[channel].recip()))
}

fn to_light(b: &Builder, encoded: Value) -> Value {
    let curve = b.pow(b.mul_add(encoded, 1.0 / 1.055, 0.055 / 1.055), 2.4);
    b.select(b.less_equal(encoded, 0.04045), b.mul(encoded, 1.0 / 12.92), curve)
}
