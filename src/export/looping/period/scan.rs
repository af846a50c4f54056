//! Proposes periods, from small pictures of a source.
//!
//! A window of the animation is compared with itself some time later. A lag at which the two differ by less than one
//! probe does from the next is near a period, which is then refined between the probes.

use std::ops::ControlFlow;

use glam::DVec2;
use rayon::prelude::*;

use super::{LONGEST_PERIOD, is_forwards_only, sample};
use crate::Result;
use crate::frame::{Lattice, Moment, Rgba8, Size};
use crate::source::Source;

const PROBE: Size = Size::new(48, 48);
/// The side of a square of pixels that is probed whole.
const PATCH: u32 = 32;
/// Probes a second: not a round number, which a shader's own rates could keep step with.
const RATE: f64 = 48.7;
/// The seconds that must repeat, long enough to catch a rare event among frequent ones.
const WINDOW: f64 = 20.0;
/// The same for a source with state, whose probes cost as much as frames.
const STATEFUL_WINDOW: f64 = 5.0;
/// Every so many probes of the window are compared.
const STRIDE: usize = 3;
/// Near misses that are refined before giving up.
const MOST_CANDIDATES: usize = 24;

type Probe = Vec<Rgba8>;

pub struct Candidate {
    pub period: f64,
    /// The probes repeat after it, rather than only come near.
    pub is_exact: bool,
}

pub struct Scan<'a> {
    source: &'a dyn Source,
    picture: Size,
    start: Moment,
    /// How many times the usual span of time is searched.
    reach: f64,
    /// Seconds between probes.
    interval: f64,
    /// Where a probe samples the picture.
    lattices: Vec<Lattice>,
    probes: Vec<Probe>,
    /// The probes that are compared with later ones.
    window: Vec<usize>,
    /// The window's mismatch at a lag of one probe.
    step: u64,
    is_grainy: bool,
}

impl<'a> Scan<'a> {
    pub fn new(source: &'a dyn Source, picture: Size, start: Moment, reach: f64) -> Self {
        // A source with state changes only when it steps, so it is probed in step.
        let (tick, rate) = (source.info().tick.unwrap_or(1.0 / 60.0), RATE / reach);
        let interval =
            if is_forwards_only(source) { tick * (tick * rate).recip().round().max(1.0) } else { rate.recip() };
        let (lattices, probes, window) = (vec![Lattice::centers(picture, PROBE)], Vec::new(), Vec::new());
        Self { source, picture, start, reach, interval, lattices, probes, window, step: 0, is_grainy: false }
    }

    pub fn interval(&self) -> f64 {
        self.interval
    }

    pub fn longest(&self) -> f64 {
        LONGEST_PERIOD * self.reach
    }

    /// The seconds from the start that are worth looking at whole.
    pub fn span(&self) -> f64 {
        if self.is_stateful() { STATEFUL_WINDOW * self.reach } else { self.longest() }
    }

    /// Whether it differs at every lag by about as much, so that it can never be matched more closely than that.
    pub fn is_grainy(&self) -> bool {
        self.is_grainy
    }

    fn is_stateful(&self) -> bool {
        is_forwards_only(self.source)
    }

    /// Starts again, with every pixel around this one in each probe.
    pub fn watch(&mut self, [x, y]: [u32; 2]) {
        let Size { width, height } = self.picture;
        let samples = Size::new(PATCH.min(width), PATCH.min(height));
        let corner = |at: u32, room: u32| f64::from(at.saturating_sub(PATCH / 2).min(room)) + 0.5;
        let origin = DVec2::new(corner(x, width - samples.width), corner(y, height - samples.height));
        self.lattices.push(Lattice { picture: self.picture, samples, origin, step: DVec2::ONE });
        self.probes.clear();
    }

    /// Whether the probes see anything change. Chooses the window.
    pub fn moves(&mut self) -> Result<bool> {
        for seconds in [if self.is_stateful() { STATEFUL_WINDOW } else { WINDOW }, LONGEST_PERIOD] {
            self.window = (0..(seconds * self.reach / self.interval).ceil() as usize).step_by(STRIDE).collect();
            // From every probe, since the window's own could fall between the jumps of a jerky picture.
            self.step = self.motion()?;
            if self.step > 0 {
                self.is_grainy = self.mismatch(2, u64::MAX)? < self.step + self.step / 4;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Offers candidates to `judge`, the shortest first, until it has had enough.
    pub fn propose<T>(&mut self, mut judge: impl FnMut(Candidate) -> Result<ControlFlow<T>>) -> Result<Option<T>> {
        if self.step == 0 {
            return Ok(None);
        }
        // Motion too quick for the probes looks like grain, and would only give the first way false leads.
        for is_fine in [self.is_grainy, !self.is_grainy] {
            let verdict = if is_fine { self.propose_finely(&mut judge)? } else { self.propose_lags(&mut judge)? };
            if verdict.is_some() {
                return Ok(verdict);
            }
        }
        Ok(None)
    }

    fn last_lag(&self) -> usize {
        (self.longest() / self.interval) as usize + 1
    }

    fn propose_lags<T>(&mut self, judge: &mut impl FnMut(Candidate) -> Result<ControlFlow<T>>) -> Result<Option<T>> {
        let near = self.step + self.step / 8;
        // Grain strays a little at every lag; the picture under it must move by clearly more.
        let far = if self.is_grainy { self.step + self.step / 2 } else { near };
        let (mut has_left, mut best, mut tried) = (false, None, 0);
        for lag in 2..=self.last_lag() {
            let mismatch = self.mismatch(lag, far)?;
            if mismatch <= near {
                best = best.into_iter().chain(has_left.then_some((mismatch, lag))).min();
            }
            if mismatch <= far {
                continue;
            }
            has_left = true;
            let Some((mismatch, lag)) = best.take() else { continue };
            let candidate = match self.is_stateful() {
                true => Candidate { period: self.interpolate(lag)?, is_exact: mismatch <= self.step * 3 / 5 },
                false => self.candidate_near(lag as f64 * self.interval, self.interval)?,
            };
            tried += 1;
            match judge(candidate)? {
                ControlFlow::Break(verdict) => return Ok(Some(verdict)),
                _ if tried == MOST_CANDIDATES => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// For motion that is quicker than the probes. One interval is probed finely, and each later probe is held against
    /// those, which tries every fine lag as a vernier does.
    fn propose_finely<T>(&mut self, judge: &mut impl FnMut(Candidate) -> Result<ControlFlow<T>>) -> Result<Option<T>> {
        const MOST_DIVISIONS: u32 = 1024;
        if self.is_stateful() {
            return Ok(None);
        }
        let change = |&index: &usize| difference(&self.probes[index], &self.probes[index + 1]);
        let anchor = self.window.iter().copied().max_by_key(change).expect("the window is not empty");
        let (time, mut divisions) = (anchor as f64 * self.interval, 2);
        let near = loop {
            let near = difference(&self.probes[anchor], &self.probe(time + self.interval / f64::from(divisions))?);
            match near <= change(&anchor) / 8 {
                true => break near,
                false if divisions == MOST_DIVISIONS => return Ok(None),
                false => divisions *= 2,
            }
        };
        let fine = self.interval / f64::from(divisions);
        let marks = (0..divisions).into_par_iter().map(|mark| self.probe(time + f64::from(mark) * fine));
        let (marks, mut tried) = (marks.collect::<Result<Vec<_>>>()?, 0);
        for lag in 2..=self.last_lag() {
            self.probe_through(anchor + lag)?;
            let later = &self.probes[anchor + lag];
            // A part of a probe is enough to rule most marks out.
            let part = later.len() / 8;
            let close = (0..).zip(&marks).filter(|(_, mark)| difference(&mark[..part], &later[..part]) <= near);
            let nearest = close.map(|(index, mark)| (difference(mark, later), index)).min();
            let Some((_, mark)) = nearest.filter(|&(mismatch, _)| mismatch <= near) else { continue };
            let candidate = self.candidate_near(lag as f64 * self.interval - f64::from(mark) * fine, fine)?;
            if candidate.is_exact
                && let ControlFlow::Break(verdict) = judge(candidate)?
            {
                return Ok(Some(verdict));
            }
            tried += 1;
            if tried == MOST_CANDIDATES {
                break;
            }
        }
        Ok(None)
    }

    /// The best period within `reach` seconds of a guess, or the shortest whole part of it that is one too.
    fn candidate_near(&self, guess: f64, reach: f64) -> Result<Candidate> {
        const MOST_PARTS: u32 = 16;
        let period = self.refine(guess, reach, &self.witnesses())?;
        // Time 0 is often the very instant of a jump, which any error in the period would cross.
        let is_exact = |period: f64| -> Result<bool> {
            let is_near = |probes| self.mismatch_after(period, probes).map(|mismatch| mismatch <= self.step / 10);
            Ok(is_near(&self.window[1..self.window.len() / 8])? && is_near(&self.window[1..])?)
        };
        if !is_exact(period)? {
            return Ok(Candidate { period, is_exact: false });
        }
        // The probes may have stepped over a shorter one.
        for part in (2..=MOST_PARTS).rev().map(|parts| period / f64::from(parts)) {
            if part > self.interval && is_exact(part)? {
                return Ok(Candidate { period: part, is_exact: true });
            }
        }
        Ok(Candidate { period, is_exact: true })
    }

    /// What the window's mismatch is, on average, at a lag of one probe.
    fn motion(&mut self) -> Result<u64> {
        let end = self.window.len() * STRIDE;
        self.probe_through(end)?;
        let steps = self.probes[..=end].windows(2).map(|pair| difference(&pair[0], &pair[1]));
        Ok(steps.sum::<u64>().div_ceil(STRIDE as u64))
    }

    /// Between the window and the probes `lag` later. Stops adding once past `enough`.
    fn mismatch(&mut self, lag: usize, enough: u64) -> Result<u64> {
        let mut sum = 0;
        for position in 0..self.window.len() {
            let index = self.window[position];
            self.probe_through(index + lag)?;
            sum += difference(&self.probes[index], &self.probes[index + lag]);
            if sum > enough {
                break;
            }
        }
        Ok(sum)
    }

    /// Between these probes and new ones, some seconds later.
    fn mismatch_after(&self, seconds: f64, probes: &[usize]) -> Result<u64> {
        let later =
            |&index: &usize| Ok(difference(&self.probes[index], &self.probe(index as f64 * self.interval + seconds)?));
        probes.par_iter().map(later).sum()
    }

    /// The probes at which the picture moves most, towards the next and from the last.
    fn witnesses(&self) -> Vec<usize> {
        const EACH_WAY: usize = 12;
        let mut witnesses = Vec::new();
        for neighbor in [|index| index + 1, |index: usize| index.saturating_sub(1)] {
            let mut moving = Vec::from_iter(0..self.window.len() * STRIDE);
            moving.sort_by_cached_key(|&index| difference(&self.probes[index], &self.probes[neighbor(index)]));
            witnesses.extend(moving.into_iter().rev().take(EACH_WAY));
        }
        witnesses
    }

    /// Narrows in on the witnesses' least mismatch.
    fn refine(&self, mut period: f64, mut reach: f64, witnesses: &[usize]) -> Result<f64> {
        /// Each halves the range, which ends at a few microseconds.
        const ROUNDS: usize = 14;
        let mut least = self.mismatch_after(period, witnesses)?;
        for _ in 0..ROUNDS {
            reach /= 2.0;
            for trial in [period - reach, period + reach] {
                let mismatch = self.mismatch_after(trial, witnesses)?;
                if mismatch < least {
                    (period, least) = (trial, mismatch);
                }
            }
        }
        Ok(period)
    }

    /// The vertex of the parabola through the mismatches around `lag`.
    fn interpolate(&mut self, lag: usize) -> Result<f64> {
        let mut at = |lag| self.mismatch(lag, u64::MAX).map(|mismatch| mismatch as f64);
        let (before, here, after) = (at(lag - 1)?, at(lag)?, at(lag + 1)?);
        let offset = if here == 0.0 { 0.0 } else { (before - after) / (2.0 * (before + after - 2.0 * here)).max(1.0) };
        Ok((lag as f64 + offset.clamp(-0.5, 0.5)) * self.interval)
    }

    fn probe_through(&mut self, index: usize) -> Result<()> {
        /// Enough to share among threads.
        const BATCH: usize = 64;
        if index >= self.probes.len() {
            let wanted = self.probes.len()..(index + 1).next_multiple_of(BATCH);
            let probe = |index: usize| self.probe(index as f64 * self.interval);
            let probes = self.source.each_frame(wanted, probe)?;
            self.probes.extend(probes);
        }
        Ok(())
    }

    fn probe(&self, seconds: f64) -> Result<Probe> {
        sample(self.source, Moment { time: self.start.time + seconds, ..self.start }, &self.lattices)
    }
}

/// Squared, so that a small shape in the wrong place outweighs a faint change everywhere.
fn difference(a: &[Rgba8], b: &[Rgba8]) -> u64 {
    let squares =
        a.as_flattened().iter().zip(b.as_flattened()).map(|(&a, &b)| u32::from(u16::from(a.abs_diff(b)).pow(2)));
    squares.sum::<u32>().into()
}
