//! Jobs that would spoil each other's files.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::encode::Format;
use crate::export::{Input, Job, Task};
use crate::{Error, Result};

/// Fails if two tasks would write the same path, or one would write over a preset or a file that any of them names.
pub fn refuse_conflicts(tasks: &[&Task]) -> Result<()> {
    let named: HashSet<&Path> = tasks.iter().flat_map(|task| named_inputs(&task.job)).collect();
    let inputs: HashSet<PathBuf> = named.into_iter().filter(|path| path.is_file()).map(identity).collect();
    let images = Vec::from_iter(inputs.iter().filter(|path| path.extension().is_some_and(|ending| ending == "png")));
    let mut writes = Vec::new();
    for task in tasks {
        for target in task.job.targets().unwrap_or_default().iter().filter(|target| !target.is_stdout()) {
            let (name, path) = (task.name(), target.path());
            if path.exists() && (matches!(Input::of(path), Input::Preset) || inputs.contains(&identity(path))) {
                return Err(Error::usage(format!("{name} would overwrite the input {}", path.display())));
            }
            let is_sequence = target.format() == Format::Sequence;
            if let Some(image) = images.iter().find(|image| is_sequence && target.covers(image)) {
                return Err(Error::usage(format!("{name} would overwrite the input {}", image.display())));
            }
            // A folder and a pattern are two ways to name the same frames.
            writes.extend(target.files(1).into_iter().map(|first| (name.clone(), first)));
        }
    }
    refuse_collisions(writes)
}

fn named_inputs(job: &Job) -> impl Iterator<Item = &Path> {
    let textures = job.texture.iter().chain(&job.pass).map(|named| &named.value);
    [&job.input, &job.vertex, &job.font].into_iter().flatten().chain(textures).map(PathBuf::as_path)
}

/// Fails if two of the named jobs would write the same path.
pub fn refuse_collisions(writes: impl IntoIterator<Item = (String, PathBuf)>) -> Result<()> {
    let mut writers = HashMap::new();
    for (name, path) in writes {
        if let Some(first) = writers.insert(identity(&path), name.clone()) {
            return Err(Error::usage(format!("{first} and {name} would both write {}", path.display()))
                .hint("give each its own output"));
        }
    }
    Ok(())
}

/// The same for all spellings of a path, whether or not it exists yet.
pub(super) fn identity(path: &Path) -> PathBuf {
    // These systems' usual file systems ignore letter case.
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { resolved(path).to_string_lossy().to_lowercase().into() } else { resolved(path) }
}

/// Absolute, and without links or `..`.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing =
        path.ancestors().find_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    let (mut resolved, rest) = existing.unwrap_or((PathBuf::new(), &path));
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    resolved
}
