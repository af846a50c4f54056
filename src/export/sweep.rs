//! One job for each combination of a sweep's values.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, is_separator};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::{Job, Macro, Named};
use crate::source::Track;
use crate::{Error, Result};

const MAX_COMBINATIONS: usize = 10_000;

/// The values that a sweep gives one name.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    /// As `--set` would.
    Uniform(Vec<Track>),
    /// As `-D` would.
    Macro(Vec<Macro>),
}

/// A preset's `[sweep]`.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Table {
    /// Lists of values for macros
    #[serde(default)]
    define: BTreeMap<String, Vec<Macro>>,
    #[serde(flatten)]
    uniforms: BTreeMap<String, Vec<Track>>,
}

pub(super) fn table<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Named<Axis>>, D::Error> {
    let Table { define, uniforms } = Table::deserialize(from)?;
    let uniforms = uniforms.into_iter().map(|(name, values)| Named { name, value: Axis::Uniform(values) });
    Ok(uniforms.chain(define.into_iter().map(|(name, values)| Named { name, value: Axis::Macro(values) })).collect())
}

impl Axis {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Uniform(values) => values.len(),
            Self::Macro(values) => values.len(),
        }
    }

    fn apply(&self, name: &str, position: usize, job: &mut Job) {
        let name = name.to_owned();
        match self {
            Self::Uniform(values) => job.set.push(Named { name, value: values[position].clone() }),
            Self::Macro(values) => job.define.push(Named { name, value: values[position].clone() }),
        }
    }

    /// The value itself, or its place in the list if it would make a poor file name.
    fn label(&self, position: usize) -> String {
        let is_plain = |text: &String| {
            text.ends_with(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
        };
        let spelled = match self {
            Self::Uniform(values) => match values[position].keyframes() {
                [only] => Some(Vec::from_iter(only.value.iter().map(|&number| (number as f32).to_string())).join("_")),
                _ => None,
            },
            Self::Macro(values) if values.iter().flat_map(|value| &value.0).all(is_plain) => {
                Some(values[position].0.clone().unwrap_or_else(|| "off".to_owned()))
            }
            Self::Macro(_) => None,
        };
        spelled.unwrap_or_else(|| (position + 1).to_string())
    }
}

/// Each job, with a suffix that tells it from the others.
pub fn expand(mut job: Job) -> Result<Vec<(String, Job)>> {
    let axes = std::mem::take(&mut job.sweep);
    if axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.value.count())) > MAX_COMBINATIONS {
        return Err(Error::usage(format!("the sweep has more than {MAX_COMBINATIONS} combinations")));
    }
    let mut jobs = vec![(String::new(), job)];
    for Named { name, value: axis } in &axes {
        let combine = |(suffix, job): &(String, Job), position: usize| {
            let (label, mut job) = (axis.label(position), job.clone());
            let own = format!("-{}-{label}", name.replace(|c: char| !c.is_alphanumeric(), "_"));
            axis.apply(name, position, &mut job);
            job.output.iter_mut().for_each(|path| *path = rename(path, name, &label, &own));
            (format!("{suffix}{own}"), job)
        };
        let variants = |job| (0..axis.count()).map(move |position| combine(job, position));
        jobs = jobs.iter().flat_map(variants).collect();
    }
    Ok(jobs)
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
        Some(ending) => (path.with_extension(""), format!(".{}", ending.to_string_lossy())),
        None => (path.to_owned(), String::new()),
    };
    let mut renamed = stem.into_os_string();
    renamed.push(format!("{suffix}{ending}"));
    renamed.into()
}
