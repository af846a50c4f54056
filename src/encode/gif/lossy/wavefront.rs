//! Runs every frame over every band of the screen, as if in order, on all threads and without any waiting.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering};

/// Calls `step` once for each pair, after the same frame's previous band and the same band's previous frame.
pub fn run<F: Send, B: Send>(frames: &mut [F], bands: Vec<B>, step: impl Fn(&mut F, usize, &mut B) + Sync) {
    let prerequisites =
        |frame| (0..bands.len()).map(move |band| AtomicU8::new(u8::from(frame > 0) + u8::from(band > 0)));
    let grid = Grid {
        unmet: (0..frames.len()).flat_map(prerequisites).collect(),
        frames: frames.iter_mut().map(Mutex::new).collect(),
        bands: bands.into_iter().map(Mutex::new).collect(),
        step,
    };
    rayon::scope(|scope| grid.run_from(scope, 0, 0));
}

/// The order alone makes access exclusive, so the locks are never contended.
struct Grid<'a, F, B, S> {
    frames: Vec<Mutex<&'a mut F>>,
    bands: Vec<Mutex<B>>,
    unmet: Vec<AtomicU8>,
    step: S,
}

impl<F: Send, B: Send, S: Fn(&mut F, usize, &mut B) + Sync> Grid<'_, F, B, S> {
    /// Stays with one frame, whose dictionary is in this core's cache, and leaves the next to others.
    fn run_from<'s>(&'s self, scope: &rayon::Scope<'s>, frame: usize, first_band: usize) {
        const UNPOISONED: &str = "nothing follows a step that panicked";
        for band in first_band.. {
            (self.step)(
                &mut self.frames[frame].lock().expect(UNPOISONED),
                band,
                &mut self.bands[band].lock().expect(UNPOISONED),
            );
            if self.meet(frame + 1, band) {
                scope.spawn(move |scope| self.run_from(scope, frame + 1, band));
            }
            if !self.meet(frame, band + 1) {
                return;
            }
        }
    }

    /// Counts one prerequisite as met, and says whether it was the last.
    fn meet(&self, frame: usize, band: usize) -> bool {
        let exists = frame < self.frames.len() && band < self.bands.len();
        exists && self.unmet[frame * self.bands.len() + band].fetch_sub(1, Ordering::AcqRel) == 1
    }
}
