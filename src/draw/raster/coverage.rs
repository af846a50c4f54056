//! Which samples a triangle covers, in exact integer arithmetic.
//!
//! A quad's coverage has `SAMPLES` bits for each of its pixels: bottom left, bottom right, top left, top right. They
//! are tested four at a time: the whole quad with one sample a pixel, and one pixel with four.

use std::hint::select_unpredictable;

use wide::i32x4;

use super::Each;
use crate::draw::Rect;

/// Vertices snap to this many steps a pixel, as on GPUs.
pub const SUBPIXELS: i32 = 256;
/// Samples lie on this many steps a pixel.
pub const EIGHTHS: i32 = 8;
const SUBPIXELS_AN_EIGHTH: i32 = SUBPIXELS / EIGHTHS;
/// The side of the blocks that are accepted or rejected whole, and within which 32 bits are enough.
const BLOCK: i32 = 8;

/// The x and y of four samples that are tested together, in eighths. The second is the standard 4x pattern.
pub const fn pattern(samples: usize) -> [[i32; 4]; 2] {
    if samples == 1 { [[4, 12, 4, 12], [4, 4, 12, 12]] } else { [[3, 7, 1, 5], [1, 3, 5, 7]] }
}

/// Positive if the corners run anticlockwise.
#[inline(always)]
pub fn double_area(positions: [[i32; 2]; 3]) -> i64 {
    let [[ax, ay], [bx, by], [cx, cy]] = positions;
    i64::from(bx - ax) * i64::from(cy - ay) - i64::from(by - ay) * i64::from(cx - ax)
}

/// The pixels that have a sample within the corners' box.
#[inline(always)]
pub fn bounds([a, b, c]: [[i32; 2]; 3], samples: usize) -> Rect {
    let margin = if samples == 1 { SUBPIXELS / 2 } else { SUBPIXELS_AN_EIGHTH };
    let pixel = |subpixels: i32| subpixels.div_euclid(SUBPIXELS);
    Rect {
        min: [0, 1].each(|axis| pixel(a[axis].min(b[axis]).min(c[axis]) + margin - 1)),
        max: [0, 1].each(|axis| pixel(a[axis].max(b[axis]).max(c[axis]) - margin) + 1),
    }
}

/// A function of position, in eighths, that is not negative on the triangle's side of an edge.
#[derive(Clone, Copy)]
struct Edge {
    slope: [i32; 2],
    at_origin: i64,
    /// Its rise from a quad's corner to the first four samples.
    samples: i32x4,
}

impl Edge {
    #[inline(always)]
    fn new<const SAMPLES: usize>(from: [i32; 2], to: [i32; 2], sign: i32) -> Self {
        let slope @ [across, up] = [sign * (from[1] - to[1]), sign * (to[0] - from[0])];
        // Of two triangles that share an edge, the one to its right, or above it, has the samples on it.
        let owns_samples = (across > 0) | ((across == 0) & (up > 0));
        let exact = -i64::from(across) * i64::from(from[0]) - i64::from(up) * i64::from(from[1]);
        let at_origin = (exact - i64::from(!owns_samples)) >> SUBPIXELS_AN_EIGHTH.ilog2();
        let [xs, ys] = pattern(SAMPLES);
        Self { slope, at_origin, samples: i32x4::from_array(std::array::from_fn(|i| across * xs[i] + up * ys[i])) }
    }

    #[inline(always)]
    fn rise(&self, x: i32, y: i32) -> i32 {
        (self.slope[0] * x + self.slope[1] * y) * EIGHTHS
    }

    /// At a block's corner, held to more than it can change by within the block.
    #[inline(always)]
    fn at(&self, x: i32, y: i32) -> i32 {
        let rise =
            i64::from(self.slope[0]) * i64::from(x * EIGHTHS) + i64::from(self.slope[1]) * i64::from(y * EIGHTHS);
        (self.at_origin + rise).clamp(-(1 << 30), 1 << 30) as i32
    }
}

/// Visits the bottom left pixel and the coverage of each quad that has any within `area`, block by block.
#[inline(always)]
pub fn for_each_quad<const SAMPLES: usize>(positions: [[i32; 2]; 3], area: Rect, mut visit: impl FnMut(i32, i32, u16)) {
    let pixel_bits = (1u16 << SAMPLES) - 1;
    let bits = |pixels: [usize; 2]| pixel_bits << (SAMPLES * pixels[0]) | pixel_bits << (SAMPLES * pixels[1]);
    let within = |at: i32, axis: usize, [first, second]: [u16; 2]| {
        (if at >= area.min[axis] { first } else { 0 }) | if at + 1 < area.max[axis] { second } else { 0 }
    };
    let ([a, b, c], sign) = (positions, double_area(positions).signum() as i32);
    let Rect { min, max } = bounds(positions, SAMPLES).intersection(area);
    if sign == 0 || (Rect { min, max }).is_empty() {
        return;
    }
    let edges = [Edge::new::<SAMPLES>(a, b, sign), Edge::new::<SAMPLES>(b, c, sign), Edge::new::<SAMPLES>(c, a, sign)];
    let mut touched = [[0u16; 4]; (BLOCK * BLOCK / 4) as usize];
    let is_large = max[0] - min[0] > 2 * BLOCK;
    for bottom in steps(min[1] & !1, max[1], BLOCK) {
        for left in steps(min[0] & !1, max[0], BLOCK) {
            let corner = [edges[0].at(left, bottom), edges[1].at(left, bottom), edges[2].at(left, bottom)];
            let (is_missed, is_covered) = if is_large { whole_block(&edges, corner) } else { (false, false) };
            if is_missed {
                continue;
            }
            // Whether a small triangle touches a quad cannot be predicted, so they are listed without a branch.
            let (right, top) = (max[0].min(left + BLOCK), max[1].min(bottom + BLOCK));
            let (mut x, mut y, mut count) = (left, bottom, 0);
            while y < top {
                let mut coverage =
                    within(x, 0, [bits([0, 2]), bits([1, 3])]) & within(y, 1, [bits([0, 1]), bits([2, 3])]);
                if !is_covered {
                    coverage &= !missed::<SAMPLES>(&edges, corner, x - left, y - bottom);
                }
                touched[count % touched.len()] = [x as u16, y as u16, coverage, 0];
                count += usize::from(coverage != 0);
                let ends_row = x + 2 >= right;
                (x, y) = (select_unpredictable(ends_row, left, x + 2), y + 2 * i32::from(ends_row));
            }
            touched[..count].iter().for_each(|&[x, y, coverage, _]| visit(x.into(), y.into(), coverage));
        }
    }
}

/// Whether a block is all outside some edge, and whether it is all inside every edge. Not inlined, so that small
/// triangles do not pay for preparing it.
#[inline(never)]
fn whole_block(edges: &[Edge; 3], corner: [i32; 3]) -> (bool, bool) {
    let extreme = |edge: usize, pick: fn(i32, i32) -> i32| {
        let [across, up] = edges[edge].slope;
        i64::from(corner[edge]) + i64::from(pick(across, 0) + pick(up, 0)) * i64::from(BLOCK * EIGHTHS)
    };
    ((0..3).any(|edge| extreme(edge, i32::max) < 0), (0..3).all(|edge| extreme(edge, i32::min) >= 0))
}

/// `step_by` divides to find its length, which would cost more than a small triangle's loop.
#[inline(always)]
fn steps(from: i32, to: i32, step: i32) -> impl Iterator<Item = i32> {
    std::iter::successors(Some(from), move |at| Some(at + step)).take_while(move |&at| at < to)
}

/// The samples outside some edge, in the quad at `x`, `y` of the block where the edges start at `corner`.
#[inline(always)]
fn missed<const SAMPLES: usize>(edges: &[Edge; 3], corner: [i32; 3], x: i32, y: i32) -> u16 {
    let first = |edge: usize| i32x4::splat(corner[edge] + edges[edge].rise(x, y)) + edges[edge].samples;
    let first = [first(0), first(1), first(2)];
    (0..SAMPLES as i32).fold(0, |bits, pixel| {
        let value = |edge: usize| first[edge] + i32x4::splat(edges[edge].rise(pixel & 1, pixel >> 1));
        bits | ((value(0) | value(1) | value(2)).to_bitmask() as u16) << (4 * pixel)
    })
}
