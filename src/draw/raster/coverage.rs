//! Which samples a triangle covers, in exact integer arithmetic.
//!
//! Samples are tested a *strip* at a time: two rows of eight, which is four quads with one sample a pixel and one quad
//! with four. Coverage has a bit for each, the lower row first.

use bytemuck::{Pod, Zeroable};

use super::simd::{Ints, WIDEST};
use super::{BAND_ROWS, Each};
use crate::draw::Rect;
use crate::ir::truncate;

/// The samples in a row of a strip.
pub const ROW: usize = WIDEST / 2;
/// Vertices snap to this many steps a pixel, as on GPUs.
pub const SUBPIXELS: i32 = 256;
/// Samples lie on this many steps a pixel.
pub const EIGHTHS: i32 = 8;
const SUBPIXELS_AN_EIGHTH: i32 = SUBPIXELS / EIGHTHS;
/// Past this many pixels, a triangle misses enough columns of its box to be worth looking for them.
const WIDE: i32 = 16;

/// The vectors that hold a strip, of which only the first [`Ints::PARTS`] count.
pub type Parts<V> = [V; 4];

/// Positive if the corners run anticlockwise. It is exact until it is rounded to a float.
#[inline(always)]
pub fn double_area([[ax, ay], [bx, by], [cx, cy]]: [[i32; 2]; 3]) -> f32 {
    (f64::from(bx - ax) * f64::from(cy - ay) - f64::from(by - ay) * f64::from(cx - ax)) as f32
}

/// The pixels that have a sample within the corners' box.
#[inline(always)]
pub fn bounds([a, b, c]: [[i32; 2]; 3], samples: usize) -> Rect {
    let margin = if samples == 1 { SUBPIXELS / 2 } else { SUBPIXELS_AN_EIGHTH };
    let pixel = |subpixels: i32| subpixels >> SUBPIXELS.ilog2();
    Rect {
        min: [0, 1].each(|axis| pixel(a[axis].min(b[axis]).min(c[axis]) + margin - 1)),
        max: [0, 1].each(|axis| pixel(a[axis].max(b[axis]).max(c[axis]) - margin) + 1),
    }
}

/// Where a strip's samples lie.
pub struct Strips<const SAMPLES: usize>;

impl<const SAMPLES: usize> Strips<SAMPLES> {
    /// In pixels.
    pub const WIDTH: i32 = (ROW / SAMPLES) as i32;
    /// The x and the y of each sample's pixel.
    pub const PIXELS: [[i32; WIDEST]; 2] = Self::LAYOUT.0;
    /// The x and the y of each sample within its pixel, in eighths: the centre, or the standard 4x pattern.
    pub const PATTERN: [[i32; WIDEST]; 2] = Self::LAYOUT.1;
    const LAYOUT: ([[i32; WIDEST]; 2], [[i32; WIDEST]; 2]) = {
        let [xs, ys] = if SAMPLES == 1 { [[4; 4]; 2] } else { [[3, 7, 1, 5], [1, 3, 5, 7]] };
        let (mut pixels, mut pattern, mut lane) = ([[0; WIDEST]; 2], [[0; WIDEST]; 2], 0);
        while lane < WIDEST {
            [pixels[0][lane], pixels[1][lane]] = [(lane % ROW / SAMPLES) as i32, (lane / ROW) as i32];
            [pattern[0][lane], pattern[1][lane]] = [xs[lane % 4], ys[lane % 4]];
            lane += 1;
        }
        (pixels, pattern)
    };
}

/// `make` takes the first lane of each part.
#[inline(always)]
pub fn parts<I: Ints, V: Copy>(make: impl Fn(usize) -> V) -> Parts<V> {
    let first = |part: usize| part % I::PARTS * I::LANES;
    [make(0), make(first(1)), make(first(2)), make(first(3))]
}

/// A function of position, in eighths, that is not negative on the triangle's side of an edge.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Edge {
    /// At the middle of the first column of strips, held to more than it can change by within the [`Outline`].
    first: i32,
    slope: [i32; 2],
    /// The most that it can be within that column, and what it gains from one column to the next, and one strip.
    highest: i32,
    steps: [i32; 2],
}

/// A triangle's edges, and the strips of a band that it may touch: as many columns as keep the edges within 32 bits.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Outline {
    edges: [Edge; 3],
    left: i32,
    bottom: i32,
    pub right: i32,
    top: i32,
    /// Where the triangle's last column ends.
    pub end: i32,
    /// -1 if it is wide, and otherwise 0.
    is_wide: i32,
}

/// The part of a band that a draw may touch.
pub struct Window<I, const SAMPLES: usize> {
    area: Rect,
    /// From the middle of a column to the samples of its lowest strip, in eighths.
    offsets: [Parts<I>; 2],
    /// For each axis, a sample is in the area if its strip's place plus its `shift` is less than the `limit`.
    shifts: [Parts<I>; 2],
    limits: [I; 2],
    /// Whether the area's sides run through strips, so that those need asking.
    is_cut: bool,
}

impl<I: Ints, const SAMPLES: usize> Window<I, SAMPLES> {
    const MIDDLE: [i32; 2] = [Strips::<SAMPLES>::WIDTH / 2, BAND_ROWS as i32 / 2];
    /// The room in an edge's 32 bits, for its first value and again for its change.
    const ROOM: i32 = 1 << 30;

    #[inline(always)]
    pub fn new(area: Rect) -> Self {
        let (pixels, pattern, zero) = (Strips::<SAMPLES>::PIXELS, Strips::<SAMPLES>::PATTERN, I::splat(0));
        let is_cut =
            (area.min[0] | area.max[0]) % Strips::<SAMPLES>::WIDTH != 0 || (area.min[1] | area.max[1]) % 2 != 0;
        let mut window = Self { area, is_cut, offsets: [[zero; 4]; 2], shifts: [[zero; 4]; 2], limits: [zero; 2] };
        for axis in 0..2 {
            // What comes before the area wraps round to the top, so one comparison tests both ends.
            window.limits[axis] = I::splat(i32::MIN + (area.max[axis] - area.min[axis]).max(0));
            for part in 0..I::PARTS {
                let pixel = I::load(&pixels[axis][part * I::LANES..]);
                let within = I::load(&pattern[axis][part * I::LANES..]);
                window.offsets[axis][part] = (pixel + I::splat(-Self::MIDDLE[axis])) * I::splat(EIGHTHS) + within;
                window.shifts[axis][part] = pixel + I::splat(i32::MIN.wrapping_sub(area.min[axis]));
            }
        }
        window
    }

    /// Of the columns from `from` on.
    #[inline(always)]
    pub fn outline(&self, positions @ [a, b, c]: [[i32; 2]; 3], from: i32) -> Outline {
        let (Rect { min, max }, width) = (bounds(positions, SAMPLES).intersection(self.area), Strips::<SAMPLES>::WIDTH);
        let (left, bottom, is_clockwise) = (from.max(min[0] & -width), min[1] & !1, double_area(positions) < 0.0);
        let middle = [left + Self::MIDDLE[0], bottom + Self::MIDDLE[1]];
        let edges = [[a, b], [b, c], [c, a]].each(
            #[inline(always)]
            |ends| Self::edge(ends, is_clockwise, middle, max[1]),
        );
        let [p, q, r] = edges.each(|edge| edge.slope[0].abs().max(edge.slope[1].abs()));
        let reach = truncate((Self::ROOM / EIGHTHS) as f32 / p.max(q).max(r).max(SUBPIXELS) as f32);
        let right = max[0].min(left + ((reach - 1 + Self::MIDDLE[0] - Self::MIDDLE[1]) & -width));
        Outline { edges, left, bottom, right, top: max[1], end: max[0], is_wide: -i32::from(max[0] - min[0] > WIDE) }
    }

    #[inline(always)]
    fn edge([from, to]: [[i32; 2]; 2], is_clockwise: bool, middle: [i32; 2], top: i32) -> Edge {
        let slope @ [across, up] = [from[1] - to[1], to[0] - from[0]].each(|it| if is_clockwise { -it } else { it });
        // Of two triangles that share an edge, the one to its right, or above it, has the samples on it.
        let owns_samples = (across > 0) | ((across == 0) & (up > 0));
        let [x, y] = [0, 1].each(|axis| i64::from(slope[axis]) * i64::from(middle[axis] * SUBPIXELS - from[axis]));
        let exact = (x + y - i64::from(!owns_samples)) >> SUBPIXELS_AN_EIGHTH.ilog2();
        let first = exact.clamp((-Self::ROOM).into(), Self::ROOM.into()) as i32;
        let rise = if up > 0 { top - middle[1] } else { -Self::MIDDLE[1] };
        let highest = first + (across.abs() * Self::MIDDLE[0] + up * rise) * EIGHTHS;
        Edge { first, slope, highest, steps: [across * Strips::<SAMPLES>::WIDTH * EIGHTHS, up * 2 * EIGHTHS] }
    }

    /// The most strips that a triangle can touch.
    #[inline(always)]
    pub fn strips(&self) -> usize {
        ((self.area.max[0] - self.area.min[0]).max(0) / Strips::<SAMPLES>::WIDTH + 2) as usize * BAND_ROWS / 2
    }

    /// Visits each strip that may have any coverage: its bottom left pixel, and the samples that are covered. Whether a
    /// small triangle touches a strip cannot be predicted, so it is not asked.
    #[inline(always)]
    pub fn for_each_strip(&self, outline: Outline, mut visit: impl FnMut([i32; 2], Parts<I::Mask>)) {
        let Outline { edges, mut left, bottom, right, top, is_wide, .. } = outline;
        let (mut lowest, mut highest) = ([[I::splat(0); 4]; 3], edges.each(|edge| edge.highest));
        for (lowest, &Edge { first, slope: [across, up], .. }) in lowest.iter_mut().zip(&edges) {
            for (part, value) in lowest[..I::PARTS].iter_mut().enumerate() {
                *value =
                    I::splat(across) * self.offsets[0][part] + I::splat(up) * self.offsets[1][part] + I::splat(first);
            }
        }
        while left < right {
            let (mut values, mut y) = (lowest, bottom);
            if (highest[0] | highest[1] | highest[2]) & is_wide >= 0 {
                while y < top {
                    let mut covered = parts::<I, _>(
                        #[inline(always)]
                        |lane| {
                            let part = lane / I::LANES;
                            I::splat(-1).is_less(values[0][part] | values[1][part] | values[2][part])
                        },
                    );
                    if self.is_cut {
                        std::hint::cold_path();
                        for (part, covered) in covered[..I::PARTS].iter_mut().enumerate() {
                            *covered = *covered
                                & (I::splat(left) + self.shifts[0][part]).is_less(self.limits[0])
                                & (I::splat(y) + self.shifts[1][part]).is_less(self.limits[1]);
                        }
                    }
                    visit([left, y], covered);
                    Self::step(&mut values, &edges, 1);
                    y += 2;
                }
            }
            Self::step(&mut lowest, &edges, 0);
            highest = [0, 1, 2].each(|edge| highest[edge].wrapping_add(edges[edge].steps[0]));
            left += Strips::<SAMPLES>::WIDTH;
        }
    }

    #[inline(always)]
    fn step(values: &mut [Parts<I>; 3], edges: &[Edge; 3], axis: usize) {
        for (values, edge) in values.iter_mut().zip(edges) {
            for value in &mut values[..I::PARTS] {
                *value = *value + I::splat(edge.steps[axis]);
            }
        }
    }
}

#[inline(always)]
pub fn coverage<I: Ints>(masks: Parts<I::Mask>) -> u16 {
    let mut bits = 0;
    for (part, &mask) in masks[..I::PARTS].iter().enumerate() {
        bits |= I::bits(mask) << (part * I::LANES);
    }
    bits
}
