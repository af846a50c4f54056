//! Lists a draw's pixels in the order in which they take a kernel's lanes.

use super::band::Strip;
use super::coverage::ROW;
use super::{BAND_ROWS, Each};
use crate::exec::LANES;

/// A pixel to shade. From the low bits up: its x in 16 bits, its row in the band in 4, its coverage in 4, and the low 8
/// of its triangle's place among the visible ones. With no coverage it only completes a quad.
#[derive(Clone, Copy, Default)]
pub struct Lane(u32);

impl Lane {
    const ROW: u32 = 16;
    const COVERAGE: u32 = 20;
    const TRIANGLE: u32 = 24;

    #[inline(always)]
    pub fn at([x, y]: [i32; 2]) -> Self {
        Self(x as u32 | (y as u32 % BAND_ROWS as u32) << Self::ROW)
    }

    #[inline(always)]
    pub fn x(self) -> i32 {
        i32::from(self.0 as u16)
    }

    #[inline(always)]
    pub fn row(self) -> i32 {
        (self.0 >> Self::ROW & 0xf) as i32
    }

    #[inline(always)]
    pub fn coverage(self) -> u16 {
        (self.0 >> Self::COVERAGE & 0xf) as u16
    }

    /// How far its triangle is after the visible one at `first`, which must be near.
    #[inline(always)]
    pub fn triangle_after(self, first: usize) -> usize {
        ((self.0 >> Self::TRIANGLE).wrapping_sub(first as u32) & 0xff) as usize
    }

    /// What to add to a quad's first pixel for another.
    const fn step(pixel: usize, coverage: u16) -> u32 {
        (pixel as u32 & 1) | (pixel as u32 >> 1) << Self::ROW | (coverage as u32) << Self::COVERAGE
    }
}

/// For each coverage of a row, the x of its pixels.
static COLUMNS: [[u32; ROW]; 1 << ROW] = {
    let (mut columns, mut bits) = ([[0; ROW]; 1 << ROW], 0);
    while bits < columns.len() {
        let mut rest = bits;
        while rest != 0 {
            columns[bits][(bits.count_ones() - rest.count_ones()) as usize] = rest.trailing_zeros();
            rest &= rest - 1;
        }
        bits += 1;
    }
    columns
};

/// For each coverage of a quad with one sample a pixel, the steps to its pixels.
const QUADS: [[u32; 4]; 16] = {
    let (mut quads, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        quads[index / 4][index % 4] = Lane::step(index % 4, (index as u16 / 4) >> (index % 4) & 1);
        index += 1;
    }
    quads
};

/// Its vectors only grow, and hold whatever was last in them past the part that is in use.
#[derive(Default)]
pub struct List {
    lanes: Vec<Lane>,
    visible: Vec<u16>,
}

impl List {
    /// Gives how many lanes there are; the lanes, with the last repeated to fill a group; and their triangles.
    /// Each step stores all that it might keep, since how much it does keep cannot be predicted.
    #[inline(always)]
    pub fn fill<const SAMPLES: usize>(
        &mut self,
        strips: &[Strip],
        needs_quads: bool,
    ) -> (usize, &[[Lane; LANES]], &[u16]) {
        self.lanes.resize(self.lanes.len().max(strips.len() * 2 * ROW / SAMPLES + LANES), Lane::default());
        self.visible.resize(self.visible.len().max(strips.len() + 1), 0);
        let (lanes, visible) = (self.lanes.as_mut_slice(), self.visible.as_mut_slice());
        let (mut count, mut triangles, mut last) = (0, 0, u32::MAX);
        for &Strip { corner, coverage, triangle } in strips {
            if coverage == 0 {
                continue;
            }
            visible[triangles] = triangle;
            triangles += usize::from(std::mem::replace(&mut last, triangle.into()) != u32::from(triangle));
            let first = corner.0 | (triangles as u32 - 1) << Lane::TRIANGLE;
            let (room, mut added) = (&mut lanes[count..][..2 * ROW], 0);
            if SAMPLES > 1 && coverage == u16::MAX {
                room[..4].copy_from_slice(&[0, 1, 2, 3].each(|pixel| Lane(first + Lane::step(pixel, 0xf))));
                added = 4;
            } else if SAMPLES > 1 {
                for pixel in 0..4 {
                    let coverage = coverage >> (4 * pixel) & 0xf;
                    room[added] = Lane(first + Lane::step(pixel, coverage));
                    added += usize::from(needs_quads | (coverage != 0));
                }
            } else if needs_quads {
                for x in [0, 2, 4, 6] {
                    let coverage = usize::from(coverage >> x & 0b11 | coverage >> (ROW as u32 + x - 2) & 0b1100);
                    for (lane, step) in room[added..][..4].iter_mut().zip(QUADS[coverage]) {
                        *lane = Lane(first + x + step);
                    }
                    added += 4 * usize::from(coverage != 0);
                }
            } else {
                for (row, coverage) in coverage.to_le_bytes().into_iter().enumerate() {
                    for (lane, x) in room[added..][..ROW].iter_mut().zip(COLUMNS[usize::from(coverage)]) {
                        *lane = Lane(first + Lane::step(2 * row, 1) + x);
                    }
                    added += coverage.count_ones() as usize;
                }
            }
            count += added;
        }
        let lanes = &mut lanes[..count.next_multiple_of(LANES)];
        if let ([.., last], spare) = lanes.split_at_mut(count) {
            spare.fill(*last);
        }
        (count, lanes.as_chunks().0, &visible[..triangles])
    }
}
