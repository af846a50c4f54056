//! A job's frames against reference PNGs, for `fragreel test` and for `#[test]`.

mod assertions;
mod leftovers;

use std::path::{Path, PathBuf};

pub use assertions::assert_preset;
pub use leftovers::Claims;

use super::{Forms, Job, Playback, Reel, Task, TestSettings, input};
use crate::Result;
use crate::compare::{Case, Comparer, Report, Still, Tolerance, read_image};
use crate::encode::{encode_png, is_our_png_at};
use crate::frame::{Image, Moment, SizeRequest};
use crate::host::Shown;
use crate::source::{Backend, Files, Host};

impl TestSettings {
    pub(crate) fn tolerance(&self) -> Tolerance {
        Tolerance {
            levels: self.tolerance.unwrap_or(0),
            share: self.share.unwrap_or(0.0),
            ignore_antialiasing: self.ignore_antialiasing.unwrap_or(false),
        }
    }
}

/// Compares frames with their references, or finds those that are out of date.
pub struct Tester<'a> {
    /// For the pictures of failures.
    pub folder: &'a Path,
    pub update: bool,
    /// How the user asks for an update.
    pub update_by: &'a str,
    /// References are the CPU's bytes, so a preset's own choice of back end does not count.
    pub backend: Option<Backend>,
}

/// One job's frames, or why it has none. Nothing is written until every job's inputs are known.
pub struct Tested(Result<Vec<Comparison>, Case>);

struct Comparison {
    case: Case,
    reference: PathBuf,
    /// The PNG that the reference is to become.
    update: Option<Vec<u8>>,
}

/// A case that is named after its reference.
pub struct Checked {
    pub case: Case,
    /// The reference was written.
    pub updated: bool,
}

impl From<Case> for Checked {
    fn from(case: Case) -> Self {
        Self { case, updated: false }
    }
}

impl Checked {
    pub fn left_over((reference, why): (PathBuf, &str)) -> Self {
        let advice = format!("it was not compared, as {why}: delete it if that is meant");
        Case::failed(reference.shown(), advice).into()
    }
}

impl Task {
    /// What its references' paths begin with.
    pub(crate) fn reference_stem(&self) -> PathBuf {
        let mut stem = input::stem(&self.origin).into_os_string();
        stem.push(&self.variant);
        stem.into()
    }
}

impl Tester<'_> {
    pub fn task(&self, task: &Task, host: &Host) -> Tested {
        Tested(self.try_task(task, host).map_err(|error| Case::failed(task.name(), error.to_string())))
    }

    fn try_task(&self, task: &Task, host: &Host) -> Result<Vec<Comparison>> {
        let asked = task.job.test.size;
        let size = Job { size: asked, ..Job::default() }.over(task.job.clone()).size;
        // Version 0.1 stored the source's own proportions for a width alone, and such references keep them.
        if asked.is_some() && size != asked {
            let at_own_proportions = self.frames(task, asked, true, host)?;
            if !at_own_proportions.is_empty() {
                return Ok(at_own_proportions);
            }
        }
        self.frames(task, size, false, host)
    }

    /// With `must_fit`, there are none unless the first reference is there and has the frames' size.
    fn frames(&self, task: &Task, size: Option<SizeRequest>, must_fit: bool, host: &Host) -> Result<Vec<Comparison>> {
        let test = &task.job.test;
        let job = Job { size, backend: self.backend, ..task.job.clone() }.resolve_unwritten()?;
        let reference = |name: &str| task.reference_stem().with_added_extension(format!("{name}.png"));
        job.in_pool(|| {
            let source = job.open(host)?;
            let playback = Playback::of(job.time, &job.look, &*source, &host.reporter)?;
            let timeline = playback.timeline()?;
            let mut times: Vec<_> = test.at.iter().map(|time| (format!("{}s", time.0), time.0)).collect();
            if times.is_empty() {
                let frames = [("first", 0), ("middle", timeline.frames / 2)].into_iter().take(timeline.frames);
                times.extend(frames.map(|(name, frame)| (name.to_owned(), timeline.time(frame))));
            }
            times.sort_by(|a, b| a.1.total_cmp(&b.1));
            times.dedup();
            let moments = times.iter().map(|&(_, time)| Moment { time, fps: timeline.fps });
            let look = job.look.measured(playback.source(), moments)?;
            let reel = Reel::of(playback.source(), &look, Forms::PICTURE, &host.files)?;
            let stored = || read_image(&reference(&times[0].0), &host.files.unrecorded()).map(|image| image.size());
            if must_fit && stored().ok() != Some(reel.clip(timeline).size) {
                return Ok(Vec::new());
            }
            let check = |(name, time): (String, f64)| {
                let reference = reference(&name);
                let moment = Moment { time, fps: timeline.fps };
                let image = reel.image(moment)?;
                if let Some(nans) = source.nans(moment, job.look.picture(source.info())?)? {
                    host.reporter.warn(format!("{}: {nans}", reference.shown()));
                }
                self.frame(test.tolerance(), image, &reference, &host.files)
            };
            times.into_iter().map(check).collect()
        })
    }

    fn frame(&self, tolerance: Tolerance, actual: Image, reference: &Path, files: &Files) -> Result<Comparison> {
        // A reference is read within the job's reach, but is not one of its inputs.
        let (name, expected) = (reference.shown(), Still::read(reference, &files.unrecorded()));
        let actual = &Still::from(actual);
        let compared = |case, update| Ok(Comparison { case, reference: reference.to_owned(), update });
        if self.update {
            // A reference that is still right keeps its bytes, so version control shows only real changes.
            let is_right = expected.is_ok_and(|it| Case::judge(&name, &it, actual, Tolerance::default()).passed());
            if !is_right && reference.is_symlink() && !is_our_png_at(reference, files) {
                return compared(Case::failed(name, "it is a link, and not to a reference of ours"), None);
            }
            let update = (!is_right).then(|| encode_png(&actual.image));
            return compared(Case { name, failure: None, difference: None, pictures: None }, update);
        }
        let case = match expected {
            Ok(expected) => Comparer { folder: self.folder, tolerance }.stills(&name, &expected, actual)?,
            Err(_) if reference.symlink_metadata().is_err() => {
                Case::failed(name, format!("it is missing: make it with {}", self.update_by))
            }
            Err(error) => Case::failed(name, error.message()),
        };
        compared(case, None)
    }
}

impl Tested {
    pub fn broken(case: Case) -> Self {
        Self(Err(case))
    }

    /// All that the job has, unless it failed.
    pub fn references(&self) -> Option<Vec<PathBuf>> {
        Some(self.0.as_ref().ok()?.iter().map(|comparison| comparison.reference.clone()).collect())
    }

    /// Writes the references that are out of date. `files` knows the inputs of the whole call.
    pub fn conclude(self, files: &Files) -> Vec<Checked> {
        match self.0 {
            Ok(comparisons) => comparisons.into_iter().map(|comparison| comparison.conclude(files)).collect(),
            Err(case) => vec![case.into()],
        }
    }
}

impl Comparison {
    fn conclude(self, files: &Files) -> Checked {
        match self.update.map(|png| files.write(&self.reference, &png)) {
            Some(Err(error)) => Case::failed(self.case.name, error.to_string()).into(),
            written => Checked { case: self.case, updated: written.is_some() },
        }
    }
}

/// A line or more for each case that failed.
pub fn failures(report: &Report) -> String {
    report.failures().map(|case| format!("{}: {}\n", case.name, case.failure.as_deref().unwrap_or_default())).collect()
}
