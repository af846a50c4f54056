//! Stores a grid's groups of 8x8 samples in a picture.

use glam::Vec4;
use rayon::prelude::*;
use wide::f32x4;

use super::entry::Encoding;
use crate::draw::kernels::with_workspace;
use crate::exec::Runaway;
use crate::exec::grid::{Draw, Outputs, SIDE, lane};
use crate::frame::Rgba8;

pub trait Texel: Copy + Send {
    const ENCODING: Encoding;
    const WORDS: usize;

    /// The four texels from lane `4 * quad` on.
    fn quad(outputs: &Outputs, quad: usize) -> [Self; 4];
}

impl Texel for Rgba8 {
    const ENCODING: Encoding = Encoding::Bytes;
    const WORDS: usize = 1;

    #[inline(always)]
    fn quad(outputs: &Outputs, quad: usize) -> [Self; 4] {
        bytemuck::cast(outputs[0].0.as_chunks::<4>().0[quad])
    }
}

impl Texel for Vec4 {
    const ENCODING: Encoding = Encoding::Floats;
    const WORDS: usize = 4;

    #[inline(always)]
    fn quad(outputs: &Outputs, quad: usize) -> [Self; 4] {
        let channel = |channel: usize| bytemuck::cast(outputs[channel].0.as_chunks::<4>().0[quad]);
        bytemuck::cast(f32x4::transpose([channel(0), channel(1), channel(2), channel(3)]))
    }
}

/// How the samples are stored.
#[derive(Clone, Copy)]
pub struct Rows {
    pub width: usize,
    pub top_first: bool,
    /// The kernel says which samples were discarded, and those are left alone.
    pub keeps_discarded: bool,
}

impl Rows {
    /// Bands count from the bottom, so that quads lie where OpenGL's do.
    pub fn shade<T: Texel>(self, draw: &Draw, out: &mut [T]) -> Result<(), Runaway> {
        let shade = |(index, band): (usize, &mut [T])| self.shade_band(draw, index, band);
        match self.top_first {
            true => out.par_rchunks_mut(SIDE * self.width).enumerate().try_for_each(shade),
            false => out.par_chunks_mut(SIDE * self.width).enumerate().try_for_each(shade),
        }
    }

    fn shade_band<T: Texel>(self, draw: &Draw, index: usize, band: &mut [T]) -> Result<(), Runaway> {
        let height = band.len() / self.width;
        let mut rows: [&mut [T]; SIDE] = Default::default();
        for (index, row) in band.chunks_exact_mut(self.width).enumerate() {
            rows[if self.top_first { height - 1 - index } else { index }] = row;
        }
        let store = |first: usize, groups: &[Outputs]| {
            for (outputs, left) in groups.iter().zip((first..).step_by(SIDE)) {
                let width = SIDE.min(self.width - left);
                if width == SIDE && height == SIDE && !self.keeps_discarded {
                    store_whole(outputs, &mut rows, left);
                    continue;
                }
                for (y, row) in rows[..height].iter_mut().enumerate() {
                    for (x, texel) in row[left..left + width].iter_mut().enumerate() {
                        if !self.keeps_discarded || outputs[T::WORDS].0[lane(x, y)] == 0 {
                            *texel = T::quad(outputs, lane(x, y) / 4)[lane(x, y) % 4];
                        }
                    }
                }
            }
        };
        with_workspace(|workspace| draw.band(index, workspace, store))
    }
}

#[inline(always)]
fn store_whole<T: Texel>(outputs: &Outputs, rows: &mut [&mut [T]; SIDE], left: usize) {
    for (pair, [lower, upper]) in rows.as_chunks_mut().0.iter_mut().enumerate() {
        let (lower, upper) = (&mut lower[left..left + SIDE], &mut upper[left..left + SIDE]);
        for x in [0, 2, 4, 6] {
            let quad = T::quad(outputs, lane(x, 2 * pair) / 4);
            lower[x..x + 2].copy_from_slice(&quad[..2]);
            upper[x..x + 2].copy_from_slice(&quad[2..]);
        }
    }
}
