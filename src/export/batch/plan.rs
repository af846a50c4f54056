//! From the paths that a user names to a list of jobs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::conflicts::identity;
use crate::export::{Input, Job, Task};
use crate::source::Files;
use crate::{Error, Result};

/// A job, or the reason why its preset gave none.
pub struct Entry {
    pub origin: PathBuf,
    /// Its place in its preset's sweep.
    pub position: usize,
    pub task: Result<Task>,
}

impl Entry {
    pub fn name(&self) -> String {
        self.task.as_ref().map_or_else(|_| self.origin.display().to_string(), Task::name)
    }
}

/// Every preset in the folders and every input named, in an order that is the same on all machines.
pub fn plan(paths: &[PathBuf], flags: &Job, defaults: &Job, files: &Files) -> Result<Vec<Entry>> {
    flags.check()?;
    let mut seen = HashSet::new();
    let origins = paths.iter().map(|path| presets_in(path)).collect::<Result<Vec<_>>>()?.concat();
    let mut bases: HashSet<PathBuf> = files.records().iter().map(|shared| identity(&shared.path)).collect();
    let mut entries = Vec::new();
    for origin in origins.into_iter().filter(|origin| seen.insert(identity(origin))) {
        let read = Files::default();
        let tasks = match Task::expand(&origin, flags, defaults, &read) {
            Ok(tasks) => tasks.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        bases.extend(read.records().iter().filter(|file| file.path != origin).map(|base| identity(&base.path)));
        let entry = |(position, task)| Entry { origin: origin.clone(), position, task };
        entries.extend(tasks.into_iter().enumerate().map(entry));
    }
    // A preset without an input is a mistake, unless it is there for others to build on.
    entries.retain(|entry| {
        !entry.task.as_ref().is_ok_and(|task| task.job.input.is_none() && bases.contains(&identity(&entry.origin)))
    });
    Ok(entries)
}

fn presets_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut presets = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|cause| Error::io("read", path, cause.into()))?;
        if matches!(Input::of(entry.path()), Input::Preset) && entry.path().is_file() {
            presets.push(entry.into_path());
        }
    }
    Ok(presets)
}
