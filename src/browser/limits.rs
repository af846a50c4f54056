//! The limit on how long scripts may run without letting the page's clock advance.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::time::Millis;
use crate::Error;
use crate::error::Cause;

/// Shared by the thread that runs a page and the one that waits for it.
pub struct Watch {
    seconds: f64,
    /// The page's time, and when its tasks began to run.
    instant: Mutex<(Millis, Instant)>,
    steps: AtomicU64,
    is_stopped: AtomicBool,
}

impl Watch {
    /// A mesh made by marching through a few million cells takes minutes.
    pub const DEFAULT_SECONDS: f64 = 600.0;
    /// The engine reports a step for every 10,000 calls and turns of a loop. Building a mesh makes fewer than this many
    /// a second, while an empty loop makes far more, and so is stopped long before the time is up.
    const STEPS_A_SECOND: f64 = 1000.0;

    pub fn new(seconds: f64) -> Self {
        Self {
            seconds,
            instant: Mutex::new((Millis::LOAD, Instant::now())),
            steps: AtomicU64::new(0),
            is_stopped: AtomicBool::new(false),
        }
    }

    pub fn begin(&self, time: Millis) {
        *self.instant.lock().expect("no panic while timing") = (time, Instant::now());
        self.steps.store(0, Relaxed);
    }

    /// For time spent waiting rather than working.
    pub fn excuse(&self, wait: Duration) {
        self.instant.lock().expect("no panic while timing").1 += wait;
    }

    /// The page's time in seconds, and how long it has stood there.
    pub fn progress(&self) -> (f64, Duration) {
        let (time, began) = *self.instant.lock().expect("no panic while timing");
        (time.seconds(), began.elapsed())
    }

    pub fn time(&self) -> Millis {
        self.instant.lock().expect("no panic while timing").0
    }

    /// How long past the limit it is.
    pub fn overtime(&self) -> f64 {
        self.progress().1.as_secs_f64() - self.seconds
    }

    /// Counts a step, and says whether the script must stop.
    pub fn step(&self) -> bool {
        if self.steps.fetch_add(1, Relaxed) as f64 > self.seconds * Self::STEPS_A_SECOND || self.overtime() > 0.0 {
            self.stop();
        }
        self.is_stopped.load(Relaxed)
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    pub fn error(&self) -> Option<Error> {
        self.is_stopped.load(Relaxed).then(|| {
            let (time, limit) = (self.progress().0, self.seconds);
            Error::failed(format!(
                "a script does not end: at {time:.3} s in the page, it used up the limit of {limit} s of work"
            ))
            .hint("look for an endless loop, or raise the limit with --script-timeout")
            .because(Cause::Overtime)
        })
    }
}
