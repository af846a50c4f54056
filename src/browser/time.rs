//! A page's clock counts milliseconds, and the rest of the program seconds.

use std::ops::{Add, Sub};

/// A time since the page's load, or a length of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Millis(pub f64);

impl Millis {
    pub const LOAD: Self = Self(0.0);
    pub const NEVER: Self = Self(f64::INFINITY);
    /// Far less than any timer's step, and far more than the rounding of a frame's time.
    pub const TOLERANCE: Self = Self(1e-3);
    /// How long after its load, or its last input, a page may take to show anything.
    pub const PATIENCE: Self = Self(10_000.0);

    pub fn from_seconds(seconds: f64) -> Self {
        Self(seconds * 1000.0)
    }

    /// Of the first animation frame that is not earlier.
    pub fn next_frame(self) -> Self {
        const FRAMES_A_SECOND: f64 = 60.0;
        /// A frame's own time is rounded.
        const SLACK: f64 = 1e-6;
        Self((self.seconds() * FRAMES_A_SECOND - SLACK).ceil() * 1000.0 / FRAMES_A_SECOND)
    }

    /// The step between the last three times, if it is regular. The first is often off the beat.
    pub fn beat_of(times: &[Self]) -> Option<Self> {
        let &[.., a, b, c] = times else { return None };
        (((c - b) - (b - a)).0.abs() < 1e-6).then_some(Self((c - a).0 / 2.0))
    }

    pub fn seconds(self) -> f64 {
        self.0 / 1000.0
    }
}

impl Add for Millis {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Millis {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}
