//! Runs every frame over every band of the screen, as if in order, on all threads and without any waiting.
//!
//! A run stops as soon as the frames that are due are done, and leaves later ones part of the way down. Finishing them
//! all would idle most threads twice in every batch: while the last frames drain, and while the next ones start.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

pub struct Runner<F> {
    pub frame: F,
    next_band: usize,
}

impl<F> Runner<F> {
    pub fn new(frame: F) -> Self {
        Self { frame, next_band: 0 }
    }
}

/// Calls `step` at most once for each pair, after the same frame's previous band and the same band's previous frame,
/// until the first `due` frames have had every band.
pub fn run<F: Send, B: Send>(
    runners: &mut [Runner<F>],
    due: usize,
    bands: Vec<B>,
    step: impl Fn(&mut F, usize, &mut B) + Sync,
) {
    let starts: Vec<usize> = runners.iter().map(|runner| runner.next_band).collect();
    let unmet = |frame: usize, band| u8::from(frame > 0 && band >= starts[frame - 1]) + u8::from(band > starts[frame]);
    let pairs = (0..starts.len()).flat_map(|frame| (0..bands.len()).map(move |band| (frame, band)));
    let grid = Grid {
        unmet: pairs.map(|(frame, band)| unmet(frame, band).into()).collect(),
        is_over: starts[..due].iter().all(|&start| start == bands.len()).into(),
        due,
        runners: runners.iter_mut().map(Mutex::new).collect(),
        bands: bands.into_iter().map(Mutex::new).collect(),
        step,
    };
    let grid = &grid;
    rayon::scope(|scope| {
        let can_start = |&frame: &usize| starts[frame] < grid.bands.len() && unmet(frame, starts[frame]) == 0;
        let mut ready = (0..starts.len()).filter(can_start);
        let oldest = ready.next();
        ready.for_each(|frame| scope.spawn(move |scope| grid.resume(scope, frame)));
        oldest.into_iter().for_each(|frame| grid.resume(scope, frame));
    });
}

/// The order alone makes access exclusive, so the locks are never contended.
struct Grid<'a, F, B, S> {
    runners: Vec<Mutex<&'a mut Runner<F>>>,
    bands: Vec<Mutex<B>>,
    unmet: Vec<AtomicU8>,
    due: usize,
    is_over: AtomicBool,
    step: S,
}

impl<F: Send, B: Send, S: Fn(&mut F, usize, &mut B) + Sync> Grid<'_, F, B, S> {
    /// Stays with one frame, whose dictionary is in this core's cache, and leaves the next to others.
    fn resume<'s>(&'s self, scope: &rayon::Scope<'s>, frame: usize) {
        while !self.is_over.load(Ordering::Relaxed) {
            let band = self.advance(frame);
            if (frame + 1, band + 1) == (self.due, self.bands.len()) {
                self.is_over.store(true, Ordering::Relaxed);
            }
            if self.meet(frame + 1, band) {
                scope.spawn(move |scope| self.resume(scope, frame + 1));
            }
            if !self.meet(frame, band + 1) {
                return;
            }
        }
    }

    /// Returns the band that it did.
    fn advance(&self, frame: usize) -> usize {
        const UNPOISONED: &str = "nothing follows a step that panicked";
        let mut runner = self.runners[frame].lock().expect(UNPOISONED);
        let band = runner.next_band;
        (self.step)(&mut runner.frame, band, &mut self.bands[band].lock().expect(UNPOISONED));
        runner.next_band += 1;
        band
    }

    /// Counts one prerequisite as met, and says whether it was the last.
    fn meet(&self, frame: usize, band: usize) -> bool {
        let exists = frame < self.runners.len() && band < self.bands.len();
        exists && self.unmet[frame * self.bands.len() + band].fetch_sub(1, Ordering::AcqRel) == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_band_meets_every_frame_in_order_however_the_runs_are_cut() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut screen, mut runners, mut frames) = (vec![Vec::new(); random.usize(1..9)], Vec::new(), 0);
            let all_bands = Vec::from_iter(0..screen.len());
            for round in (0..6).rev() {
                let added = random.usize(0..7);
                runners.extend((frames..frames + added).map(|frame| Runner::new((frame, Vec::new()))));
                frames += added;
                let due = if round == 0 { runners.len() } else { random.usize(0..=runners.len()) };
                pool.install(|| {
                    run(&mut runners, due, screen.iter_mut().collect(), |(frame, done), index, band| {
                        std::thread::yield_now();
                        band.push(*frame);
                        done.push(index);
                    });
                });
                runners.drain(..due).for_each(|runner| assert_eq!(runner.frame.1, all_bands, "seed {seed}"));
            }
            assert_eq!(screen, vec![Vec::from_iter(0..frames); all_bands.len()], "seed {seed}");
        }
    }
}
