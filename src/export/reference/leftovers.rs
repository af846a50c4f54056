//! References that no frame was compared with, which would otherwise guard nothing without anyone knowing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::encode::is_our_png_at;
use crate::export::{Input, Task};
use crate::host::Files;
use crate::host::paths::{folder_of, identity};

/// What `NAME.first.png`, `NAME.middle.png` or `NAME.1.5s.png` could have as its NAME. `a.1.5s.png` has two readings.
fn stems(reference: &Path) -> Vec<PathBuf> {
    let name = reference.file_name().and_then(|name| name.to_str()?.strip_suffix(".png")).unwrap_or_default();
    let is_label = |label: &str| {
        ["first", "middle"].contains(&label) || label.strip_suffix('s').is_some_and(|time| time.parse::<f64>().is_ok())
    };
    let dots = name.match_indices('.').filter(|(dot, _)| is_label(&name[dot + 1..]));
    dots.map(|(dot, _)| reference.with_file_name(&name[..dot])).collect()
}

/// Which references a call of `test` answers for.
#[derive(Default)]
pub struct Claims {
    /// By the identity of each job's stem: whether it ran here, so that all of its references are known.
    stems: HashMap<PathBuf, bool>,
    /// Stems of presets that did not load, and so may have any sweep.
    unknown: Vec<PathBuf>,
    /// Stems of the presets that ran, without a sweep's values.
    presets: Vec<PathBuf>,
    /// Compared, or a job's input or output.
    accounted: HashSet<PathBuf>,
}

impl Claims {
    /// `compared` is `None` for a job that failed, or that another shard has.
    pub fn add(&mut self, task: &Task, compared: Option<&[PathBuf]>) {
        self.stems.insert(identity(&task.reference_stem()), compared.is_some());
        if compared.is_some() {
            self.presets.push(crate::export::input::stem(&task.origin));
        }
        self.account_for(task.job.inputs().iter().chain(&task.job.output).chain(compared.unwrap_or_default()));
    }

    pub fn add_broken(&mut self, origin: &Path) {
        self.unknown.push(identity(&crate::export::input::stem(origin)));
    }

    pub fn account_for<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        self.accounted.extend(files.into_iter().map(|file| identity(file)));
    }

    /// Each leftover with why it is one: those beside the jobs that ran, and those of ours among `in_folders`.
    pub fn leftovers(mut self, in_folders: &[PathBuf]) -> Vec<(PathBuf, &'static str)> {
        self.presets.dedup();
        let folders: HashSet<&Path> = self.presets.iter().map(|stem| stem.parent().unwrap_or(Path::new(""))).collect();
        let beside = folders.into_iter().flat_map(|folder| Files::default().list(folder).unwrap_or_default());
        let mut seen = HashSet::new();
        let candidates = in_folders.iter().cloned().map(|file| (file, true)).chain(beside.map(|file| (file, false)));
        let candidates = candidates.filter(|(file, _)| !stems(file).is_empty() && seen.insert(identity(file)));
        let mut leftovers: Vec<_> = candidates
            .filter_map(|(file, is_in_folder)| self.judge(&file, is_in_folder).map(|why| (file, why)))
            .collect();
        leftovers.sort();
        leftovers
    }

    fn judge(&self, file: &Path, is_in_folder: bool) -> Option<&'static str> {
        let stems = stems(file);
        let identities = Vec::from_iter(stems.iter().map(|stem| identity(stem)));
        let is_unknown = |stem: &PathBuf| self.unknown.iter().any(|broken| stem == broken || is_variant(stem, broken));
        if self.accounted.contains(&identity(file)) || identities.iter().any(is_unknown) {
            return None;
        }
        // `a.1.5s.png` is left to `a.1.toml` where there is one.
        let has_own_input = |stem: &PathBuf| !self.stems.contains_key(&identity(stem)) && has_input(stem);
        if let Some(&has_run) = identities.iter().rev().find_map(|stem| self.stems.get(stem)) {
            return (has_run && !stems.iter().any(has_own_input)).then_some("its preset no longer has this frame");
        }
        let is_dropped_variant = |stem: &PathBuf| {
            self.presets.iter().any(|preset| is_variant(stem, preset)) && !may_be_anothers(stem, &self.presets)
        };
        let is_ours = || is_our_png_at(file, &Files::default());
        ((is_in_folder || stems.iter().any(is_dropped_variant)) && is_ours()).then_some("it belongs to no preset")
    }
}

fn is_variant(stem: &Path, preset: &Path) -> bool {
    let [name, start] = [stem, preset].map(|path| path.file_name().unwrap_or_default().as_encoded_bytes());
    stem.parent() == preset.parent() && name.strip_prefix(start).is_some_and(|rest| rest.starts_with(b"-"))
}

fn has_input(stem: &Path) -> bool {
    stem.is_file() || Input::endings().any(|ending| stem.with_added_extension(ending).is_file())
}

/// Whether an input that was not tested has this stem, or one that it is a variant of.
fn may_be_anothers(stem: &Path, tested: &[PathBuf]) -> bool {
    let name = stem.file_name().unwrap_or_default().to_string_lossy();
    let cuts = name.match_indices('-').map(|(dash, _)| dash).chain([name.len()]);
    let tested = Vec::from_iter(tested.iter().map(|stem| identity(stem)));
    cuts.map(|cut| folder_of(stem).join(&name[..cut]))
        .any(|other| !tested.contains(&identity(&other)) && has_input(&other))
}
