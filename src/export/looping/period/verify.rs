//! Checks a period on every pixel, at a few times: some spread evenly, and some at which the [`Comb`] snags.

use rayon::prelude::*;

use super::comb::{Comb, Look};
use super::{GOLDEN, ROUNDING, distance, is_forwards_only};
use crate::Result;
use crate::frame::{Lattice, Moment, Rgba8, Size, zeroed};
use crate::source::Source;

/// In pixels. Each tile is judged by its own motion, so that a small thing counts in a busy picture.
const TILE: usize = 16;
/// Of the slack: more than a true period is off by, and too little for anything to be seen to move.
const INSTANT: f64 = 1.0 / 128.0;
const WITNESSES: usize = 12;
/// Fewer witnesses are called for a large picture, to hold them in about this many pixels.
const MOST_PIXELS: usize = 1 << 24;
/// Of a period's snags, the worst so many are seen whole. A true period has some too, where the picture is speckled.
const MOST_SNAGS: usize = 3;

pub struct Verifier<'a> {
    source: &'a dyn Source,
    picture: Size,
    start: Moment,
    /// In seconds: a period that is off by less does not show.
    slack: f64,
    /// From the start, in rising order.
    times: Vec<f64>,
    /// For each of them, once it is needed.
    witnesses: Vec<Witness>,
    /// It is asked first, as it is likely to object again.
    last_to_object: usize,
    comb: Comb<'a>,
    /// Where something brief has refuted a period. It is likely to refute the next, without a whole combing.
    refutations: Vec<Look>,
}

/// The least and the most that each level is, within the slack of one time.
struct Witness {
    low: Vec<Rgba8>,
    high: Vec<Rgba8>,
    /// Of the picture at that very time, and of one the slack later.
    tile_sums: [Vec<[i32; 4]>; 2],
    /// For each tile, the pixels that stray a mere instant later. A fractal's do, at any rounding of the time.
    speckle: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    moving: u32,
    /// Outside the witness's range.
    stray: u32,
}

impl<'a> Verifier<'a> {
    /// Looks at times in the first `span` seconds.
    pub fn new(source: &'a dyn Source, picture: Size, start: Moment, slack: f64, span: f64) -> Self {
        let count = (MOST_PIXELS / picture.area()).clamp(3, WITNESSES);
        let mut times = Vec::from_iter((1..=count).map(|index| (index as f64 * GOLDEN).fract() * span));
        times.sort_by(f64::total_cmp);
        let comb = Comb { source, picture, start, slack, span };
        Self {
            source,
            picture,
            start,
            slack,
            times,
            witnesses: Vec::new(),
            last_to_object: 0,
            comb,
            refutations: Vec::new(),
        }
    }

    /// The pixel that changes most between the witnesses, or else one that changes briefly, if any does.
    pub fn any_motion(&mut self) -> Result<Option<[u32; 2]>> {
        self.call_witnesses()?;
        let change = |pixel: usize| {
            let first = self.witnesses[0].low[pixel];
            self.witnesses.iter().map(|witness| distance(first, witness.high[pixel])).max().unwrap_or(0)
        };
        let most = (0..self.picture.area()).into_par_iter().map(|pixel| (change(pixel), pixel as u32)).max();
        let width = self.picture.width;
        match most {
            Some((1.., pixel)) => Ok(Some([pixel % width, pixel / width])),
            _ => Ok(self.comb.snags(GOLDEN)?.first().map(|snag| snag.place)),
        }
    }

    pub fn repeats_after(&mut self, period: f64) -> Result<bool> {
        for &look in &self.refutations {
            if self.comb.snag(look, period)?.is_some() && self.refutes(look, period)? {
                return Ok(false);
            }
        }
        if !self.all_agree(period, Self::agrees)? {
            return Ok(false);
        }
        for snag in self.comb.snags(period)?.into_iter().take(MOST_SNAGS) {
            if self.refutes(snag.look, period)? {
                // The brief thing is at one end or the other.
                self.refutations.extend([snag.look, snag.look.after(period)]);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Both ways round, since a witness that has the brief thing may also have its absence within the slack.
    fn refutes(&self, look: Look, period: f64) -> Result<bool> {
        let agrees =
            |own: f64, other: f64| Ok::<_, crate::Error>(self.agrees(&self.witness(own)?, &self.shade(other)?));
        for seconds in self.comb.times_of(look) {
            if agrees(seconds, seconds + period)? && agrees(seconds + period, seconds)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn agrees(&self, witness: &Witness, picture: &[Rgba8]) -> bool {
        // Some moving pixels stray from any range of three pictures; more, where the period falls between steps.
        let allowance = if is_forwards_only(self.source) { 2 } else { 8 };
        let mut tiles = self.tally(witness, picture);
        for (tile, speckle) in tiles.iter_mut().zip(&witness.speckle) {
            tile.stray = tile.stray.saturating_sub(2 * speckle);
        }
        let sum = |count: fn(&Tally) -> u32| tiles.iter().map(count).sum::<u32>();
        sum(|tile| tile.stray) <= sum(|tile| tile.moving) / allowance
            && tiles.iter().all(|tile| tile.stray <= 2 + tile.moving / allowance)
    }

    /// Judges by the tiles' means, in which grain cancels.
    pub fn repeats_blurred_after(&mut self, period: f64) -> Result<bool> {
        const GRAIN: i32 = 6 * (TILE * TILE) as i32;
        self.all_agree(period, |this, Witness { tile_sums: [now, next], .. }, later| {
            let later = this.tile_sums(later);
            let mut levels = now.as_flattened().iter().zip(next.as_flattened()).zip(later.as_flattened());
            levels.all(|((now, next), later)| (later - now).abs() <= (next - now).abs() + GRAIN)
        })
    }

    fn tally(&self, witness: &Witness, picture: &[Rgba8]) -> Vec<Tally> {
        self.by_tile(|tally: &mut Tally, pixel| {
            let (low, high, shown) = (witness.low[pixel], witness.high[pixel], picture[pixel]);
            let nearest = std::array::from_fn(|channel| shown[channel].clamp(low[channel], high[channel]));
            tally.moving += u32::from(distance(low, high) > ROUNDING);
            tally.stray += u32::from(distance(nearest, shown) > ROUNDING);
        })
    }

    fn all_agree(&mut self, period: f64, agrees: impl Fn(&Self, &Witness, &[Rgba8]) -> bool) -> Result<bool> {
        self.call_witnesses()?;
        let count = self.times.len();
        // A run is asked in order, or it would start again.
        let first = if is_forwards_only(self.source) { 0 } else { self.last_to_object };
        for index in (first..count).chain(0..first) {
            if !agrees(self, &self.witnesses[index], &self.shade(self.times[index] + period)?) {
                self.last_to_object = index;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn call_witnesses(&mut self) -> Result<()> {
        for index in self.witnesses.len()..self.times.len() {
            self.witnesses.push(self.witness(self.times[index])?);
        }
        Ok(())
    }

    fn witness(&self, seconds: f64) -> Result<Witness> {
        let at = |steps: f64| self.shade(seconds + steps * self.slack);
        let (mut low, mut high, soon, next) = (at(-1.0)?, at(0.0)?, at(INSTANT)?, at(1.0)?);
        let tile_sums = [self.tile_sums(&high), self.tile_sums(&next)];
        let levels = low.as_flattened_mut().iter_mut().zip(high.as_flattened_mut());
        for ((low, high), &next) in levels.zip(next.as_flattened()) {
            (*low, *high) = (next.min(*low).min(*high), next.max(*low).max(*high));
        }
        let witness = Witness { low, high, tile_sums, speckle: Vec::new() };
        let speckle = self.tally(&witness, &soon).iter().map(|tile| tile.stray).collect();
        Ok(Witness { speckle, ..witness })
    }

    fn shade(&self, seconds: f64) -> Result<Vec<Rgba8>> {
        let (moment, mut pixels) =
            (Moment { time: self.start.time + seconds, ..self.start }, zeroed(self.picture.area()));
        self.source.pixels(moment, &Lattice::pixels(self.picture), &mut pixels).map(|()| pixels)
    }

    fn tile_sums(&self, pixels: &[Rgba8]) -> Vec<[i32; 4]> {
        self.by_tile(|sums: &mut [i32; 4], pixel| (0..4).for_each(|at| sums[at] += i32::from(pixels[pixel][at])))
    }

    fn by_tile<T: Clone + Default + Send>(&self, add: impl Fn(&mut T, usize) + Sync) -> Vec<T> {
        let (width, height) = (self.picture.width as usize, self.picture.height as usize);
        let mut tiles = vec![T::default(); width.div_ceil(TILE) * height.div_ceil(TILE)];
        tiles.par_chunks_mut(width.div_ceil(TILE)).enumerate().for_each(|(band, tiles)| {
            for y in band * TILE..height.min((band + 1) * TILE) {
                (0..width).for_each(|x| add(&mut tiles[x / TILE], y * width + x));
            }
        });
        tiles
    }
}
