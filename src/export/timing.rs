//! A job's timeline, from what was asked for and what the source and the format allow.

use super::looping::find_period;
use super::{Job, Length};
use crate::encode::Format;
use crate::frame::{Moment, Timeline};
use crate::source::{Info, Reporter, Source};
use crate::{Error, Result};

/// Over four hours at 60 fps.
pub const MAX_FRAMES: usize = 1_000_000;
/// A whole number of a GIF's hundredths of a second.
pub const DEFAULT_FPS: f64 = 25.0;
const DEFAULT_SECONDS: f64 = 5.0;
/// A longer period makes too large a GIF to be the default.
const LONGEST_DEFAULT_PERIOD: f64 = 20.0;

/// A clip's timing, before a format has its say.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    start: f64,
    fps: f64,
    seconds: f64,
    /// The rate gives way so that whole frames fill `seconds`.
    loops: bool,
    /// The length was asked for.
    explicit: bool,
}

impl Timing {
    pub fn new(job: &Job, source: &dyn Source, reporter: &Reporter) -> Result<Self> {
        let info = source.info();
        let start = job.start.map_or(info.start, |start| start.0);
        if start < 0.0 && info.stateful {
            return Err(Error::usage("this source is run from time 0, so `start` cannot be negative"));
        }
        let fps = job.fps.unwrap_or_else(|| natural_rate(info));
        let (seconds, loops) = match (job.frames, job.duration, info.period) {
            (Some(frames), ..) => (frames as f64 / fps, false),
            (_, Some(Length::Seconds(seconds)), _) => (seconds, false),
            _ if info.still => (1.0 / fps, false),
            (_, Some(Length::Loop), Some(period)) => (period, true),
            (_, Some(Length::Loop), None) => {
                let picture = job.size.map_or(Ok(info.size), |size| size.resolve(info.size))?;
                (find_period(source, picture, Moment { time: start, fps }, reporter)?, true)
            }
            (_, None, Some(period)) if period <= LONGEST_DEFAULT_PERIOD => (period, job.fps.is_none()),
            (_, None, _) => (DEFAULT_SECONDS, false),
        };
        Ok(Self { start, fps, seconds, loops, explicit: job.frames.is_some() || job.duration.is_some() })
    }

    /// One period of a source that has been made to loop.
    pub fn of_loop(self, info: &Info) -> Self {
        Self { start: info.start, seconds: info.period.unwrap_or(self.seconds), loops: true, ..self }
    }

    pub fn timeline_for(self, format: Format, reporter: &Reporter) -> Result<Timeline> {
        let highest = format.highest_rate().unwrap_or(f64::INFINITY);
        let timeline = self.at_most(highest)?;
        if self.fps > highest && timeline.frames > 1 {
            let name = format.name().to_uppercase();
            reporter.note(format!("browsers slow down a {name} above {highest} fps, so it is made at {highest}"));
        }
        let is_still = format == Format::Png || (format.is_still() && !self.explicit);
        Ok(if is_still { Timeline { frames: 1, ..timeline } } else { timeline })
    }

    fn at_most(self, highest: f64) -> Result<Timeline> {
        let mut fps = self.fps.min(highest);
        let mut frames = (self.seconds * fps).round().max(1.0);
        if self.loops {
            frames = frames.min((self.seconds * highest + 1e-6).floor()).max(1.0);
            fps = (frames / self.seconds).min(highest);
        }
        if frames > MAX_FRAMES as f64 {
            let seconds = self.seconds;
            return Err(Error::usage(format!("{seconds} s at {fps} fps passes the limit of {MAX_FRAMES} frames")));
        }
        Ok(Timeline { start: self.start, fps, frames: frames as usize })
    }
}

impl Job {
    /// The frames that it asks of this source, in a format with no limits of its own.
    pub fn timeline(&self, source: &dyn Source, reporter: &Reporter) -> Result<Timeline> {
        Timing::new(self, source, reporter)?.timeline_for(Format::Raw, reporter)
    }
}

/// A whole number of the source's ticks a frame, or its motion would judder.
fn natural_rate(info: &Info) -> f64 {
    info.tick.map_or(DEFAULT_FPS, |tick| ((DEFAULT_FPS * tick).recip().round().max(1.0) * tick).recip())
}
