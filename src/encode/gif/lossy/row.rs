//! The work on a stretch of a row that does not depend on the dictionary, in loops that compile to vectors.
//!
//! Errors diffuse only to the row below. That leaves the search nothing to wait for but the dictionary, and unlike
//! diffusion to the right it does not break up phrases.

use std::ops::Range;

use super::super::lzw::CODE_BITS;
use super::dictionary::{FORBIDDEN, Key, spread};
use super::survey::Terms;
use super::{Color, OPAQUE, channels, distance, dot};
use crate::frame::Rgba8;

/// The limit of a pixel that must be exactly its target.
pub const EXACT: Key = Key::MIN;

/// Errors are in quarters of a level.
const FRACTION: i16 = 4;
/// Beyond this an error comes from a colour that the palette lacks, and passing it on would only smear it.
const LARGEST_ERROR: i16 = 32 * FRACTION;
/// Pixels on either side that an error reaches.
const REACH: usize = 2;

/// One stretch of the three pictures around a frame.
pub struct Stretch<'a> {
    pub columns: Range<usize>,
    pub before: &'a [Rgba8],
    pub now: &'a [Rgba8],
    pub next: &'a [Rgba8],
}

/// `errors` is by column; the rest are from the start of the current stretch.
pub struct Row {
    errors: Vec<[i16; 4]>,
    wanted: Vec<[i16; 4]>,
    pub targets: Vec<Color>,
    pub spread_targets: Vec<u64>,
    /// The key of keeping the screen's pixel.
    pub keeps: Vec<Key>,
    /// The highest key that is close enough, or [`EXACT`].
    pub limits: Vec<Key>,
    /// What the search chose: a colour, or zero to keep.
    pub painted: Vec<Color>,
}

impl Row {
    pub fn new(width: usize) -> Self {
        Self {
            errors: vec![[0; 4]; width + 2 * REACH],
            wanted: vec![[0; 4]; width],
            targets: vec![0; width],
            spread_targets: vec![0; width],
            keeps: vec![0; width],
            limits: vec![0; width],
            painted: vec![0; width],
        }
    }

    #[inline(always)]
    pub fn prepare(&mut self, stretch: &Stretch, screen: &[Color], terms: &Terms, alpha: Color) {
        let count = stretch.now.len();
        let errors = self.errors[stretch.columns.start..].as_flattened();
        let (wanted, targets) = (self.wanted.as_flattened_mut(), bytemuck::cast_slice_mut(&mut self.targets));
        dither(stretch.now.as_flattened(), errors, terms.diffusion, wanted, targets);
        weigh(stretch, screen, *terms, alpha, &mut self.targets, &mut self.keeps, &mut self.limits);
        for (out, &target) in self.spread_targets.iter_mut().zip(&self.targets[..count]) {
            *out = spread(channels(target));
        }
    }

    /// Puts what was painted on the screen, and notes the errors for the next row. Says whether anything was.
    #[inline(always)]
    pub fn show(&mut self, columns: Range<usize>, screen: &mut [Color]) -> bool {
        let mut any = 0;
        for (shown, &painted) in screen.iter_mut().zip(&self.painted) {
            *shown = if painted == 0 { *shown } else { painted };
            any |= painted;
        }
        let (errors, shown) =
            (self.errors[columns.start + REACH..].as_flattened_mut(), bytemuck::cast_slice::<_, u8>(screen));
        for ((error, &wanted), &shown) in errors.iter_mut().zip(self.wanted.as_flattened()).zip(shown) {
            *error = (wanted - i16::from(shown) * FRACTION).clamp(-LARGEST_ERROR, LARGEST_ERROR);
        }
        any != 0
    }

    /// For a stretch that is left alone.
    #[inline(always)]
    pub fn forget_errors(&mut self, columns: Range<usize>) {
        self.errors[REACH..][columns].fill([0; 4]);
    }
}

/// All by channel. `errors` starts [`REACH`] pixels to the left.
#[inline(always)]
fn dither(source: &[u8], errors: &[i16], shares: [i16; 3], wanted: &mut [i16], targets: &mut [u8]) {
    let count = source.len();
    let above = [
        &errors[..count],
        &errors[4..][..count],
        &errors[8..][..count],
        &errors[12..][..count],
        &errors[16..][..count],
    ];
    let (wanted, targets) = (&mut wanted[..count], &mut targets[..count]);
    for at in 0..count {
        let carried = shares[0] * above[2][at]
            + shares[1] * (above[1][at] + above[3][at])
            + shares[2] * (above[0][at] + above[4][at]);
        wanted[at] = (i16::from(source[at]) * FRACTION + ((carried + 64) >> 7)).clamp(0, 255 * FRACTION);
        targets[at] = ((wanted[at] + FRACTION / 2) >> FRACTION.ilog2()) as u8;
    }
}

/// `alpha` is or-ed into the source: [`OPAQUE`], or zero if the clip has transparent pixels.
#[inline(always)]
fn weigh(
    stretch: &Stretch,
    screen: &[Color],
    terms: Terms,
    alpha: Color,
    targets: &mut [Color],
    keeps: &mut [Key],
    limits: &mut [Key],
) {
    let count = stretch.now.len();
    let (before, next, screen) = (&stretch.before[..count], &stretch.next[..count], &screen[..count]);
    let (targets, keeps, limits) = (&mut targets[..count], &mut keeps[..count], &mut limits[..count]);
    for x in 0..count {
        let (now, target) = (Color::from_le_bytes(stretch.now[x]), targets[x] | OPAQUE);
        let (was_still, lasts) = (now == Color::from_le_bytes(before[x]), now == Color::from_le_bytes(next[x]));
        let (now, length) = (now | alpha, dot(channels(target), channels(target)));
        let tolerance = if lasts { terms.lasting_tolerance } else { terms.tolerance };
        let bonus = if was_still {
            terms.still_bonus
        } else if lasts {
            0
        } else {
            terms.keep_bonus
        };
        let keep = (distance(screen[x], target) - bonus - length) << CODE_BITS;
        let is_solid =
            (now == terms.solids[0]) | (now == terms.solids[1]) | (now == terms.solids[2]) | (now == terms.solids[3]);
        let is_exact = (is_solid & lasts) | (now == 0);
        targets[x] = if is_exact { now } else { target };
        keeps[x] = if screen[x] == 0 { FORBIDDEN } else { keep };
        limits[x] = if is_exact { EXACT } else { ((tolerance - length + 1) << CODE_BITS) - 1 };
    }
}
