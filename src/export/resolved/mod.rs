//! A [`Job`] as it is run: checked, with each option in the part that it applies to, and with every default that does
//! not depend on the opened source. Workers are sent this value, and stamps hash it.

mod identity;
mod look;
mod soundtrack;
mod subject;

use serde::{Deserialize, Serialize};

pub(crate) use identity::digest;
pub(crate) use look::{Look, TextLook};
use soundtrack::Soundtrack;
pub(crate) use subject::Subject;

use super::{ByteSize, Input, Job, Length, Shard};
use crate::encode::{self, Destination};
use crate::host::{kinds, portable};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Resolved {
    /// None where the caller brings a source of its own.
    pub subject: Option<Subject>,
    pub time: Time,
    pub look: Look,
    /// None where the job is only looked at.
    pub outputs: Vec<Deliverable>,
    /// The files that it names, which no output may replace.
    #[serde(with = "portable")]
    pub inputs: Vec<std::path::PathBuf>,
    pub shard: Option<Shard>,
    pub threads: Option<u32>,
    /// Of options that have no effect.
    pub warnings: Vec<String>,
    /// The same, unless the source turns out to give its own characters.
    pub warnings_for_pixels: Vec<String>,
}

/// In seconds. What is left open comes from the source.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Time {
    pub start: Option<f64>,
    pub extent: Option<Extent>,
    pub fps: Option<f64>,
    /// The source's seconds in each of the clip's. The start is in the source's, and the rest in the clip's.
    pub speed: f64,
    pub seam: Option<Seam>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Extent {
    Frames(u64),
    Seconds(f64),
    OnePeriod,
}

/// How a clip is made to loop.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Seam {
    Bounce,
    Crossfade { seconds: f64 },
}

/// An output, with the settings that its format has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Deliverable {
    pub destination: Destination,
    pub encoding: encode::Options,
    pub soundtrack: Soundtrack,
    pub max_bytes: Option<u64>,
    /// Otherwise a size limit may raise it.
    pub is_quality_given: bool,
    /// See [`Job::guarded`].
    pub is_guarded: bool,
    /// It lies in the folder of another job of the batch.
    pub is_guest: bool,
}

impl Job {
    /// For exporting its input.
    pub(crate) fn resolve(&self) -> Result<Resolved> {
        self.resolve_with(Some(Input::of(self.input_path()?)), self.destinations()?)
    }

    /// For looking at its input, with nothing written.
    pub(crate) fn resolve_unwritten(&self) -> Result<Resolved> {
        self.resolve_with(Some(Input::of(self.input_path()?)), Vec::new())
    }

    pub(super) fn resolve_with(&self, input: Option<Input>, destinations: Vec<Destination>) -> Result<Resolved> {
        self.check()?;
        if !self.sweep.is_empty() {
            return Err(Error::usage("a sweep is several jobs").hint("`Task::expand` lists them"));
        }
        // A script may be a notebook, which has controls.
        let is_script = self.input.as_deref().is_some_and(|path| kinds::SCRIPT.holds(path));
        if matches!(input, Some(Input::Page)) && !((is_script || self.set.is_empty()) && self.texture.is_empty()) {
            return Err(Error::usage("a page sets its own uniforms and textures, so --set and --texture do not apply")
                .hint(
                    "--field \"#id=value\" fills in one of its controls, and --map URL=FILE replaces one of its files",
                ));
        }
        let can_be_fitted = |destination: &Destination| destination.format().can_be_fitted();
        // A file over the limit would be found out only when it is handed in.
        if self.max_size.is_some() && !destinations.is_empty() && !destinations.iter().any(can_be_fitted) {
            return Err(Error::usage(
                "`max-size` is for GIFs, WebP, JPEG, MP4 and WebM, and no output is one of those",
            ));
        }
        let mut job = self.clone();
        let (warnings, warnings_for_pixels) = job.drop_moot(input, &destinations);
        Ok(Resolved {
            subject: input.map(|input| Subject::of(&job, input)).transpose()?,
            time: Time::of(&job),
            look: Look::of(&job),
            outputs: destinations.into_iter().map(|destination| Deliverable::of(&job, destination)).collect(),
            inputs: self.inputs(),
            shard: job.shard,
            threads: job.threads,
            warnings,
            warnings_for_pixels,
        })
    }
}

impl Time {
    pub fn of(job: &Job) -> Self {
        let duration = job.duration.map(|length| match length {
            Length::Seconds(seconds) => Extent::Seconds(seconds),
            Length::Loop => Extent::OnePeriod,
        });
        let crossfade = job.crossfade.filter(|fade| fade.0 > 0.0).map(|fade| Seam::Crossfade { seconds: fade.0 });
        Self {
            start: job.start.map(|start| start.0),
            extent: job.frames.map(Extent::Frames).or(duration),
            fps: job.fps,
            speed: job.speed.unwrap_or(1.0),
            seam: if job.bounce == Some(true) { Some(Seam::Bounce) } else { crossfade },
        }
    }
}

impl Deliverable {
    fn of(job: &Job, destination: Destination) -> Self {
        let default = encode::Options::default();
        Self {
            encoding: encode::Options {
                quality: job.quality.map_or(default.quality, |quality| quality as f32),
                repeat: job.repeat.unwrap_or(default.repeat),
                is_deep: job.depth == Some(16),
            },
            max_bytes: job.max_size.filter(|_| destination.format().can_be_fitted()).map(|ByteSize(bytes)| bytes),
            soundtrack: Soundtrack::new(job, destination.format()),
            is_quality_given: job.quality.is_some(),
            is_guarded: job.guarded,
            is_guest: false,
            destination,
        }
    }
}
