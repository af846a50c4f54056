//! Jobs that would spoil each other's files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::encode::Format;
use crate::export::{Input, Task};
use crate::host::Shown;
use crate::host::kinds;
use crate::host::paths::{identity, located};
use crate::{Error, Result};

/// Fails if two tasks would write the same path, or one would write over a preset or a file that any of them names.
pub fn refuse_conflicts<'a>(tasks: &[&Task], presets: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let named: BTreeSet<PathBuf> =
        tasks.iter().flat_map(|task| task.job.inputs()).chain(presets.into_iter().cloned()).collect();
    let found = named.iter().map(|path| located(path)).filter(|path| path.is_file());
    let inputs: HashMap<PathBuf, PathBuf> = found.map(|path| (identity(&path), path)).collect();
    let images = Vec::from_iter(inputs.values().filter(|path| kinds::IMAGE.holds(path)));
    let mut writes = Vec::new();
    for task in tasks {
        for output in task.job.destinations().unwrap_or_default().iter().filter(|output| !output.is_stdout()) {
            let (name, path) = (task.name(), output.path());
            let spoiled: Option<&Path> = match output.format() {
                Format::Sequence => images.iter().find(|image| output.covers(image)).map(|image| image.as_path()),
                _ if !path.exists() => None,
                _ => (matches!(Input::of(path), Input::Preset) || inputs.contains_key(&identity(path))).then_some(path),
            };
            if let Some(input) = spoiled {
                return Err(Error::usage(format!("{name} would overwrite the input {}", input.shown())));
            }
            // A folder and a pattern are two ways to name the same frames.
            writes.extend(output.files(1).into_iter().map(|first| (name.clone(), first)));
        }
    }
    refuse_collisions(writes)
}

/// Fails if two of the named jobs would write the same path.
pub fn refuse_collisions(writes: impl IntoIterator<Item = (String, PathBuf)>) -> Result<()> {
    let mut writers = HashMap::new();
    for (name, path) in writes {
        if let Some(first) = writers.insert(identity(&path), name.clone()) {
            return Err(Error::usage(format!("{first} and {name} would both write {}", path.shown()))
                .hint("give each its own output"));
        }
    }
    Ok(())
}
