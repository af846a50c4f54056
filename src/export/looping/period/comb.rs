//! Looks for something brief that does not repeat, which would fall between the few times that are seen whole.
//!
//! Every frame of the span is sampled sparsely, each at other places, and compared with the same places a period later.

use glam::DVec2;
use rayon::prelude::*;

use super::{GOLDEN, ROUNDING, distance, is_forwards_only, sample};
use crate::Result;
use crate::frame::{Lattice, Moment, Size};
use crate::source::Source;

/// For each frame. At 640x360 they are under 6 pixels apart, and the whole span costs about a hundred frames.
/// A mesh is drawn whole for each look.
const SAMPLES: f64 = 8000.0;
/// Its multiples spread evenly over a square, as those of [`GOLDEN`] do over a line.
const DRIFT: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
/// Of the slack: the two times of a look. A period that is a little off crosses a jump or an edge at one, not at both.
const ASIDE: [f64; 2] = [-0.0731, 0.0517];
/// Two times between those. None of the four keeps step with another, as the jumps of a rounded time would.
const BETWEEN: [f64; 2] = [-0.0173, 0.0109];

/// When and where to sample.
#[derive(Clone, Copy)]
pub struct Look {
    /// From the start.
    seconds: f64,
    lattice: Lattice,
}

impl Look {
    pub fn after(self, seconds: f64) -> Self {
        Self { seconds: self.seconds + seconds, ..self }
    }
}

/// A look that shows something else a period later.
pub struct Snag {
    pub look: Look,
    /// The pixel that differs most.
    pub place: [u32; 2],
    /// The sum of the squared differences.
    weight: u64,
}

pub struct Comb<'a> {
    pub source: &'a dyn Source,
    pub picture: Size,
    pub start: Moment,
    /// In seconds: half a frame.
    pub slack: f64,
    /// In seconds.
    pub span: f64,
}

impl Comb<'_> {
    /// The worst first. A source that only runs forwards has none, as each look would start it again.
    pub fn snags(&self, period: f64) -> Result<Vec<Snag>> {
        if is_forwards_only(self.source) {
            return Ok(Vec::new());
        }
        let spacing = (self.picture.area() as f64 / SAMPLES).sqrt().max(1.0);
        let count = |side: u32| (f64::from(side) / spacing).ceil() as u32;
        let even = Lattice::centers(self.picture, Size::new(count(self.picture.width), count(self.picture.height)));
        let look = |frame: u32| Look {
            seconds: (f64::from(frame) + GOLDEN) * 2.0 * self.slack,
            lattice: even.shifted((DRIFT * f64::from(frame + 1)).fract() - 0.5),
        };
        let frames = (0..(self.span / (2.0 * self.slack)) as u32).into_par_iter();
        let snags = frames.filter_map(|frame| self.snag(look(frame), period).transpose());
        let mut snags: Vec<Snag> = snags.collect::<Result<_>>()?;
        snags.sort_by_key(|snag| std::cmp::Reverse(snag.weight));
        Ok(snags)
    }

    /// From the start: when to see whole what a look has found. Anything that lasts is there at both times.
    pub fn times_of(&self, look: Look) -> [f64; 2] {
        BETWEEN.map(|share| look.seconds + share * self.slack)
    }

    pub fn snag(&self, look: Look, period: f64) -> Result<Option<Snag>> {
        let gaps = |aside: f64| -> Result<Vec<u8>> {
            let at = |later: f64| {
                let time = self.start.time + look.seconds + aside * self.slack + later;
                sample(self.source, Moment { time, ..self.start }, &[look.lattice])
            };
            Ok(at(0.0)?.into_iter().zip(at(period)?).map(|(now, later)| distance(now, later)).collect())
        };
        let before = gaps(ASIDE[0])?;
        if before.iter().all(|&gap| gap <= ROUNDING) {
            return Ok(None);
        }
        let lasting = before.into_iter().zip(gaps(ASIDE[1])?).map(|(before, after)| before.min(after));
        let lasting = Vec::from_iter(lasting.zip(0..).filter(|&(gap, _)| gap > ROUNDING));
        let (weight, width) = (lasting.iter().map(|&(gap, _)| u64::from(gap).pow(2)).sum(), look.lattice.samples.width);
        let place = |index: u32| look.lattice.position(index % width, index / width).as_uvec2().into();
        Ok(lasting.into_iter().max().map(|(_, index)| Snag { look, place: place(index), weight }))
    }
}
