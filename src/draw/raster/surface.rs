//! The samples of one band.

use glam::Vec4;
use smallvec::SmallVec;

use crate::draw::{Clear, Format, Rect, encode_texel};
use crate::frame::Size;

/// What a target consists of.
#[derive(Clone)]
pub struct Layout {
    pub size: Size,
    pub samples: usize,
    pub colors: SmallVec<[Option<Format>; 8]>,
    pub depth: bool,
    pub stencil: bool,
}

type ColorPlane<'a> = (Format, &'a mut [u32]);

/// Each plane holds the pixels of `rect`, bottom row first, with a pixel's samples side by side.
pub struct Surface<'a> {
    pub rect: Rect,
    pub samples: usize,
    pub colors: SmallVec<[Option<ColorPlane<'a>>; 2]>,
    pub depth: Option<&'a mut [u32]>,
    pub stencil: Option<&'a mut [u32]>,
    /// See [`Rendered`](super::Rendered).
    pub any_passed: bool,
    pub any_translucent: bool,
}

impl<'a> Surface<'a> {
    /// With one 8-bit colour.
    pub fn in_words(rect: Rect, layout: &Layout, [color, depth, stencil]: [&'a mut [u32]; 3]) -> Self {
        Self {
            rect,
            samples: layout.samples,
            colors: smallvec::smallvec![Some((Format::Rgba8, color))],
            depth: layout.depth.then_some(depth),
            stencil: layout.stencil.then_some(stencil),
            any_passed: false,
            any_translucent: false,
        }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        (self.rect.max[0] - self.rect.min[0]) as usize
    }

    pub fn height(&self) -> usize {
        (self.rect.max[1] - self.rect.min[1]) as usize
    }

    #[inline(always)]
    pub fn pixel(&self, x: i32, y: i32) -> usize {
        (y - self.rect.min[1]) as usize * self.width() + (x - self.rect.min[0]) as usize
    }

    pub fn clear(&mut self, clear: &Clear) {
        let area = clear.scissor.map_or(self.rect, |scissor| scissor.intersection(self.rect));
        if area.is_empty() {
            return;
        }
        let (first, width, samples) = (self.pixel(area.min[0], area.min[1]), self.width(), self.samples);
        let rows = (0..(area.max[1] - area.min[1]) as usize).map(|row| first + row * width);
        let spans = rows.map(|start| start * samples..(start + (area.max[0] - area.min[0]) as usize) * samples);
        let fill = |plane: &mut [u32], word: u32, mask: u32| {
            spans.clone().for_each(|span| plane[span].iter_mut().for_each(|old| *old = *old & !mask | word & mask));
        };
        if let (Some(plane), Some(depth)) = (&mut self.depth, clear.depth) {
            fill(plane, depth.clamp(0.0, 1.0).to_bits(), u32::MAX);
        }
        if let (Some(plane), Some(stencil)) = (&mut self.stencil, clear.stencil) {
            fill(plane, stencil.into(), clear.stencil_mask.into());
        }
        let Some(color) = clear.color else { return };
        let chosen = self.colors.iter_mut().enumerate().filter(|(location, _)| clear.attachments >> location & 1 == 1);
        for (format, plane) in chosen.filter_map(|(_, plane)| plane.as_mut()) {
            let mut texel = [0; 4];
            encode_texel(*format, Vec4::from_array(color.map(f32::from_bits)), &mut texel);
            if format.words() == 1 {
                fill(plane, texel[0], byte_mask(clear.color_mask));
                continue;
            }
            for span in spans.clone() {
                plane.as_chunks_mut().0[span].iter_mut().for_each(|old| write_masked(old, texel, clear.color_mask));
            }
        }
    }
}

/// The bits of an 8-bit colour that a colour mask lets through.
pub fn byte_mask(mask: [bool; 4]) -> u32 {
    u32::from_le_bytes(mask.map(|is_written| if is_written { u8::MAX } else { 0 }))
}

#[inline(always)]
pub fn write_masked(old: &mut [u32; 4], new: [u32; 4], mask: [bool; 4]) {
    *old = std::array::from_fn(|channel| if mask[channel] { new[channel] } else { old[channel] });
}
