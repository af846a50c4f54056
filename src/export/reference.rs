//! A job's frames against reference PNGs, for `fragreel test` and for `#[test]`.

use std::path::{Path, PathBuf};

use super::run::refuse_to_overwrite;
use super::{Forms, Job, Playback, Reel, Task, TestSettings, input};
use crate::Result;
use crate::compare::{Case, Comparer, Report, Tolerance, read_image};
use crate::encode::{Format, Target, write_png};
use crate::frame::{Image, Moment};
use crate::source::{Backend, Files, Host, Source};

/// When set, the library's assertions write their references.
const UPDATE: &str = "FRAGREEL_UPDATE";

impl TestSettings {
    pub fn tolerance(&self) -> Tolerance {
        Tolerance {
            levels: self.tolerance.unwrap_or(0),
            share: self.share.unwrap_or(0.0),
            ignore_antialiasing: self.ignore_antialiasing.unwrap_or(false),
        }
    }
}

/// Compares frames with their references, or brings those up to date.
pub struct Tester<'a> {
    /// For the pictures of failures.
    pub folder: &'a Path,
    pub update: bool,
    /// How the user asks for an update.
    pub update_by: &'a str,
    /// References are the CPU's bytes, so a preset's own choice of back end does not count.
    pub backend: Option<Backend>,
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

impl Task {
    /// What its references' paths begin with.
    pub fn reference_stem(&self) -> PathBuf {
        let mut stem = input::stem(&self.origin).into_os_string();
        stem.push(&self.variant);
        stem.into()
    }
}

impl Tester<'_> {
    /// A job that cannot be rendered is one failed case.
    pub fn task(&self, task: &Task, host: &Host) -> Vec<Checked> {
        self.try_task(task, host).unwrap_or_else(|error| vec![Case::failed(task.name(), error.to_string()).into()])
    }

    fn try_task(&self, task: &Task, host: &Host) -> Result<Vec<Checked>> {
        let job = Job { size: task.job.test.size.or(task.job.size), backend: self.backend, ..task.job.clone() };
        let source = job.open(host)?;
        let playback = Playback::new(&job, &*source, &host.reporter)?;
        let (reel, timeline) = (Reel::new(playback.source(), &job, Forms::PICTURE, &host.files)?, playback.timeline()?);
        let mut times: Vec<_> = job.test.at.iter().map(|time| (format!("{}s", time.0), time.0)).collect();
        if times.is_empty() {
            let frames = [("first", 0), ("middle", timeline.frames / 2)].into_iter().take(timeline.frames);
            times.extend(frames.map(|(name, frame)| (name.to_owned(), timeline.time(frame))));
        }
        times.sort_by(|a, b| a.1.total_cmp(&b.1));
        times.dedup();
        let check = |(name, time): (String, f64)| {
            let reference = task.reference_stem().with_added_extension(format!("{name}.png"));
            self.frame(&job, &reel.image(Moment { time, fps: timeline.fps })?, &reference, &host.files)
        };
        times.into_iter().map(check).collect()
    }

    fn frame(&self, job: &Job, actual: &Image, reference: &Path, read: &Files) -> Result<Checked> {
        let (name, expected) = (reference.display().to_string(), read_image(reference));
        if self.update {
            // A reference that is still right keeps its bytes, so version control shows only real changes.
            let updated = expected.ok().as_ref() != Some(actual);
            if updated {
                refuse_to_overwrite(&[Target::new(reference, Some(Format::Png))?], read)?;
                write_png(reference, actual)?;
            }
            return Ok(Checked { case: Case { name, failure: None, difference: None, pictures: None }, updated });
        }
        let comparer = Comparer { folder: self.folder, tolerance: job.test.tolerance() };
        Ok(Checked::from(match expected {
            Ok(expected) => comparer.images(&name, &expected, actual)?,
            Err(_) if !reference.exists() => {
                Case::failed(name, format!("it is missing: make it with {}", self.update_by))
            }
            Err(error) => Case::failed(name, error.message()),
        }))
    }
}

impl Job {
    /// Asserts that the first frame of `source` matches a PNG, within the tolerances of [`Job::test`]. With the
    /// variable `FRAGREEL_UPDATE` set, writes the PNG instead.
    ///
    /// # Panics
    /// If it differs or is missing. The message says how, and where the report is.
    #[track_caller]
    pub fn assert_matches(&self, source: &dyn Source, reference: impl AsRef<Path>) {
        let (reference, host) = (reference.as_ref(), Host::default());
        assert_passes(self, reference, |tester| {
            self.prepare()?;
            let playback = Playback::new(self, source, &host.reporter)?;
            let reel = Reel::new(playback.source(), self, Forms::PICTURE, &host.files)?;
            let actual = reel.image(playback.timeline()?.moment(0))?;
            Ok(vec![tester.frame(self, &actual, reference, &host.files)?])
        });
    }
}

/// Asserts what `fragreel test` does of one preset. With the variable `FRAGREEL_UPDATE` set, writes its references.
///
/// # Panics
/// If a frame differs from its reference or has none, or the preset cannot be rendered.
#[track_caller]
pub fn assert_preset(preset: impl AsRef<Path>) {
    let (preset, nothing, host) = (preset.as_ref(), Job::default(), Host::default());
    assert_passes(&nothing, preset, |tester| {
        let tasks = Task::expand(preset, &nothing, &nothing, &host.files)?;
        Ok(tasks.iter().flat_map(|task| tester.task(task, &host)).collect())
    });
}

#[track_caller]
fn assert_passes(job: &Job, subject: &Path, check: impl FnOnce(&Tester<'_>) -> Result<Vec<Checked>>) {
    // A folder of its own, since tests run side by side.
    let folder = &job.output_folder().join("test").join(input::confine(subject));
    let update = std::env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0");
    let checked = check(&Tester { folder, update, update_by: &format!("{UPDATE}=1"), backend: None });
    let cases = match checked {
        Ok(checked) => checked.into_iter().map(|checked| checked.case).collect(),
        Err(error) => panic!("{error}"),
    };
    let report = Report { cases };
    let page = report.write_html(folder).ok().flatten().map(|page| format!("see {}", page.display()));
    assert!(report.passed(), "{}{}", failures(&report), page.unwrap_or_default());
}

/// A line or more for each case that failed.
pub fn failures(report: &Report) -> String {
    report.failures().map(|case| format!("{}: {}\n", case.name, case.failure.as_deref().unwrap_or_default())).collect()
}
