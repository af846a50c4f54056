//! One job for each combination of a sweep's values.

use std::path::{Path, PathBuf, is_separator};

use super::{Job, Named};
use crate::source::Track;
use crate::{Error, Result};

const MAX_COMBINATIONS: usize = 10_000;

/// Each job, with a suffix that tells it from the others.
pub fn expand(mut job: Job) -> Result<Vec<(String, Job)>> {
    let axes = std::mem::take(&mut job.sweep);
    if axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.value.len())) > MAX_COMBINATIONS {
        return Err(Error::usage(format!("the sweep has more than {MAX_COMBINATIONS} combinations")));
    }
    let mut jobs = vec![(String::new(), job)];
    for Named { name, value: values } in &axes {
        let combine = |(suffix, job): &(String, Job), position: usize, value: &Track| {
            let (label, mut job) = (label(value, position), job.clone());
            let own = format!("-{}-{label}", name.replace(|c: char| !c.is_alphanumeric(), "_"));
            job.set.push(Named { name: name.clone(), value: value.clone() });
            job.output.iter_mut().for_each(|path| *path = rename(path, name, &label, &own));
            (format!("{suffix}{own}"), job)
        };
        let variants = |job| values.iter().enumerate().map(move |(position, value)| combine(job, position, value));
        jobs = jobs.iter().flat_map(variants).collect();
    }
    Ok(jobs)
}

/// The numbers themselves, or for keyframes their place in the list.
fn label(value: &Track, position: usize) -> String {
    match value.keyframes() {
        [only] => only.value.iter().map(|&number| (number as f32).to_string()).collect::<Vec<_>>().join("_"),
        _ => (position + 1).to_string(),
    }
}

/// Puts the label in place of `{name}`, or else the suffix before the ending.
fn rename(path: &Path, name: &str, label: &str, suffix: &str) -> PathBuf {
    let (text, placeholder) = (path.to_string_lossy(), format!("{{{name}}}"));
    if text.contains(&placeholder) || text == "-" {
        return text.replace(&placeholder, label).into();
    }
    let (stem, ending) = match path.extension() {
        _ if path.file_name().is_none() => return path.join(&suffix[1..]).join(""),
        _ if text.ends_with(is_separator) || (path.extension().is_none() && path.is_dir()) => {
            (path.components().collect(), "/".to_owned())
        }
        Some(ending) => (path.with_extension(""), format!(".{}", ending.display())),
        None => (path.to_owned(), String::new()),
    };
    let mut renamed = stem.into_os_string();
    renamed.push(format!("{suffix}{ending}"));
    renamed.into()
}
