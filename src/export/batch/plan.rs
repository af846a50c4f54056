//! From the paths that a user names to a list of jobs, each with its reach.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::export::preset::is_another_tools;
use crate::export::{Input, Job, Task};
use crate::host::paths::{folder_of, identity, located, resolved};
use crate::host::{Files, Reach, Shown};

/// A job, or the reason why its preset gave none.
pub struct Entry {
    pub origin: PathBuf,
    pub task: Result<Task>,
    pub reach: Reach,
    /// Its preset and those that it extends.
    pub presets: Vec<PathBuf>,
    /// Its outputs that lie in another job's folder.
    pub guests: Vec<PathBuf>,
}

impl Entry {
    pub fn name(&self) -> String {
        self.task.as_ref().map_or_else(|_| self.origin.shown(), Task::name)
    }

    pub fn job(&self) -> Option<&Job> {
        self.task.as_ref().ok().map(|task| &task.job)
    }
}

/// What the command line says for every job.
pub struct Terms {
    flags: Job,
    defaults: Job,
    /// The preset that gave the defaults, and those that it extends.
    presets: Vec<PathBuf>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Terms {
    /// `flags` override each job, and `preset` fills what it leaves out.
    pub fn new(flags: Job, preset: Option<&Path>) -> Result<Self> {
        flags.check()?;
        let files = Files::default();
        let defaults = preset.map_or(Ok(Job::default()), |path| Job::from_preset(path, &files))?;
        // The user chose this preset, so the files that it names beside itself are lent to every job.
        let beside = preset.map(|path| resolved(folder_of(path)));
        let mut lent = defaults.inputs();
        lent.retain(|path| {
            located(path).is_file() && beside.as_ref().is_some_and(|folder| resolved(path).starts_with(folder))
        });
        let readable = flags.inputs().into_iter().chain(lent).map(|path| located(&path)).collect();

        let shared = flags.clone().over(defaults.clone());
        // A sweep or a sequence writes beside the path that was given.
        let is_folder = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
        let outputs = shared.output.iter().map(|path| if is_folder(path) { path } else { folder_of(path) });
        let writable = outputs.chain([shared.output_folder()]).map(Path::to_owned);
        let writable = writable.chain(flags.root.clone()).collect();
        Ok(Self { flags, defaults, presets: files.inputs(), readable, writable })
    }

    /// What every job may read, beside its own folder.
    pub fn readable(&self) -> &[PathBuf] {
        &self.readable
    }

    /// What the command line names, for all jobs to use.
    pub fn own_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.presets.iter().chain(&self.readable)
    }

    /// The flags over the defaults, with no job between them.
    pub fn shared(&self) -> Job {
        self.flags.clone().over(self.defaults.clone())
    }

    /// Every preset in the folders and every input named, in an order that is the same on all machines.
    pub fn plan(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let (mut seen, mut entries) = (HashSet::new(), Vec::new());
        for path in paths.iter().map(|path| located(path)) {
            let home = if path.is_dir() { &path } else { folder_of(&path) };
            for origin in presets_in(&path)?.into_iter().filter(|origin| seen.insert(identity(origin))) {
                let reach = Reach {
                    home: home.to_owned(),
                    borrows_around: Some(folder_of(&origin).to_owned()),
                    readable: self.readable.clone(),
                    writable: self.writable.iter().cloned().chain([home.to_owned()]).collect(),
                };
                if !(path.is_dir() && is_another_tools(&origin, &Files::within(&reach))) {
                    entries.extend(self.entries(origin, reach));
                }
            }
        }
        // A preset without an input is a mistake, unless it is there for others to build on.
        let others = |entry: &Entry| {
            let own = identity(&entry.origin);
            Vec::from_iter(entry.presets.iter().map(|path| identity(path)).filter(|base| *base != own))
        };
        let shared = self.presets.iter().map(|path| identity(path));
        let has_base = entries.iter().any(|entry| entry.job().is_some_and(|job| job.input.is_none()));
        let bases: HashSet<_> = entries.iter().filter(|_| has_base).flat_map(others).chain(shared).collect();
        entries.retain(|it| !it.job().is_some_and(|job| job.input.is_none() && bases.contains(&identity(&it.origin))));
        find_guests(&mut entries);
        Ok(entries)
    }

    /// More than one for a sweep.
    pub fn entries(&self, origin: PathBuf, reach: Reach) -> Vec<Entry> {
        let files = Files::within(&reach);
        let tasks = match Task::expand(&origin, &self.flags, &self.defaults, &files) {
            Ok(tasks) => tasks.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        let presets = [files.inputs(), self.presets.clone()].concat();
        let entry = |task| Entry {
            origin: origin.clone(),
            task,
            reach: reach.clone(),
            presets: presets.clone(),
            guests: Vec::new(),
        };
        tasks.into_iter().map(entry).collect()
    }
}

fn find_guests(entries: &mut [Entry]) {
    let folders = Vec::from_iter(entries.iter().map(|entry| identity(folder_of(&entry.origin))));
    let taken: HashSet<&Path> = folders.iter().map(PathBuf::as_path).collect();
    for (entry, own) in entries.iter_mut().zip(&folders) {
        let is_guest = |output: &&PathBuf| {
            let place = identity(output);
            !place.starts_with(own)
                && place.ancestors().any(|folder| taken.contains(folder) && !own.starts_with(folder))
        };
        entry.guests = entry.job().iter().flat_map(|job| &job.output).filter(is_guest).cloned().collect();
    }
}

fn presets_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut presets = files_in(path)?;
    presets.retain(|file| matches!(Input::of(file), Input::Preset) && file.is_file());
    Ok(presets)
}

/// However deep they lie, under the paths that tables and reports call them by: with no `./` in front.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let plain = |file: PathBuf| file.strip_prefix(".").unwrap_or(&file).to_owned();
    Ok(Files::default().walk(folder)?.into_iter().map(plain).collect())
}
