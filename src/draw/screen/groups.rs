//! Walks a picture in groups of 8x8 samples, one kernel run each.

use glam::Vec4;
use rayon::prelude::*;
use wide::f32x4;

use super::entry::Encoding;
use crate::draw::kernels::with_workspace;
use crate::exec::{Bound, LANES, Row, Runaway};
use crate::frame::Rgba8;

const SIDE: usize = 8;

/// Lanes follow a Z curve, so that 4, 16 and 32 of them are blocks of 2x2, 4x4 and 8x4. This is the lane of a
/// sample in the bottom row; twice it is the lane of one in the left column.
const SPREAD: [usize; SIDE] = [0, 1, 4, 5, 16, 17, 20, 21];

const fn lane(x: usize, y: usize) -> usize {
    SPREAD[x] + 2 * SPREAD[y]
}

/// Each lane's column, and each lane's row, within the group.
const OFFSETS: [[f32; LANES]; 2] = {
    let mut offsets = [[0.0; LANES]; 2];
    let mut sample = 0;
    while sample < LANES {
        let (x, y) = (sample % SIDE, sample / SIDE);
        (offsets[0][lane(x, y)], offsets[1][lane(x, y)]) = (x as f32, y as f32);
        sample += 1;
    }
    offsets
};

pub trait Texel: Copy + Send {
    const ENCODING: Encoding;
    const WORDS: usize;

    /// The four texels from lane `4 * quad` on.
    fn quad(outputs: &[Row; 5], quad: usize) -> [Self; 4];
}

impl Texel for Rgba8 {
    const ENCODING: Encoding = Encoding::Bytes;
    const WORDS: usize = 1;

    #[inline(always)]
    fn quad(outputs: &[Row; 5], quad: usize) -> [Self; 4] {
        bytemuck::cast(outputs[0].0.as_chunks::<4>().0[quad])
    }
}

impl Texel for Vec4 {
    const ENCODING: Encoding = Encoding::Floats;
    const WORDS: usize = 4;

    #[inline(always)]
    fn quad(outputs: &[Row; 5], quad: usize) -> [Self; 4] {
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
    pub fn shade<T: Texel>(self, kernel: &Bound, out: &mut [T]) -> Result<(), Runaway> {
        let shade = |(index, band): (usize, &mut [T])| self.shade_band(kernel, index * SIDE, band);
        match self.top_first {
            true => out.par_rchunks_mut(SIDE * self.width).enumerate().try_for_each(shade),
            false => out.par_chunks_mut(SIDE * self.width).enumerate().try_for_each(shade),
        }
    }

    fn shade_band<T: Texel>(self, kernel: &Bound, bottom: usize, band: &mut [T]) -> Result<(), Runaway> {
        let height = band.len() / self.width;
        let mut rows: [&mut [T]; SIDE] = Default::default();
        for (index, row) in band.chunks_exact_mut(self.width).enumerate() {
            rows[if self.top_first { height - 1 - index } else { index }] = row;
        }
        let (mut inputs, mut outputs) = ([Row::ZERO; 2], [Row::ZERO; 5]);
        let lanes = if height <= SIDE / 2 { LANES / 2 } else { LANES };
        place(&mut inputs[1], &OFFSETS[1], bottom, height);
        with_workspace(|workspace| {
            for left in (0..self.width).step_by(SIDE) {
                let width = SIDE.min(self.width - left);
                place(&mut inputs[0], &OFFSETS[0], left, width);
                kernel.run(workspace, &inputs, &mut outputs, lanes)?;
                if width == SIDE && height == SIDE && !self.keeps_discarded {
                    store_whole(&outputs, &mut rows, left);
                    continue;
                }
                for (y, row) in rows[..height].iter_mut().enumerate() {
                    for (x, texel) in row[left..left + width].iter_mut().enumerate() {
                        if !self.keeps_discarded || outputs[T::WORDS].0[lane(x, y)] == 0 {
                            *texel = T::quad(&outputs, lane(x, y) / 4)[lane(x, y) % 4];
                        }
                    }
                }
            }
            Ok(())
        })
    }
}

/// One coordinate of each lane. Quads wholly past the picture's edge repeat the last one that is not.
#[inline(always)]
fn place(input: &mut Row, offsets: &[f32; LANES], first: usize, count: usize) {
    let (first, lanes) = (first as f32, input.0.iter_mut().zip(offsets));
    if count == SIDE {
        lanes.for_each(|(word, offset)| *word = (first + offset).to_bits());
    } else {
        let within = |offset: usize| (offset & !1).min((count - 1) & !1) + (offset & 1);
        lanes.for_each(|(word, &offset)| *word = (first + within(offset as usize) as f32).to_bits());
    }
}

#[inline(always)]
fn store_whole<T: Texel>(outputs: &[Row; 5], rows: &mut [&mut [T]; SIDE], left: usize) {
    for (pair, [lower, upper]) in rows.as_chunks_mut().0.iter_mut().enumerate() {
        let (lower, upper) = (&mut lower[left..left + SIDE], &mut upper[left..left + SIDE]);
        for x in [0, 2, 4, 6] {
            let quad = T::quad(outputs, lane(x, 2 * pair) / 4);
            lower[x..x + 2].copy_from_slice(&quad[..2]);
            upper[x..x + 2].copy_from_slice(&quad[2..]);
        }
    }
}
