//! Jobs from TOML files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::{Input, Job, sweep};
use crate::host::paths::{located, with_slashes};
use crate::host::{Files, Shown};
use crate::suggestion::among_choices;
use crate::{Error, Result};

/// Presets that extend one another.
const MAX_DEPTH: usize = 32;
/// How serde's message begins.
const UNKNOWN_KEY: &str = "unknown field `";
const BACKSLASH_HINT: &str = "write a path with / or in 'single quotes'";

/// A job that is ready to run: its preset is merged in, its sweep is one combination, and its outputs are named.
#[derive(Clone, Debug)]
pub struct Task {
    /// The preset, shader, page or scene that the user named.
    pub origin: PathBuf,
    /// Which combination of a sweep it is, as in `-speed-2`, or nothing.
    pub variant: String,
    /// The job itself.
    pub job: Job,
}

impl Task {
    /// What `origin` stands for. `flags` override a preset, which overrides `defaults`.
    pub fn expand(origin: &Path, flags: &Job, defaults: &Job, files: &Files) -> Result<Vec<Self>> {
        let origin = &if matches!(Input::of(origin), Input::Builtin(_)) { origin.to_owned() } else { located(origin) };
        let own = match Input::of(origin) {
            Input::Preset => Job::from_preset(origin, files)?,
            _ => Job { input: Some(origin.to_owned()), ..Job::default() },
        };
        let mut job = flags.clone().over(own.over(defaults.clone()));
        if job.output.is_empty() {
            job.output = vec![job.default_output(origin)];
            job.guarded |= matches!(Input::of(origin), Input::Preset);
        }
        let task = |(variant, job)| Self { origin: origin.to_owned(), variant, job };
        Ok(sweep::expand(job)?.into_iter().map(task).collect())
    }

    /// What tables and messages call it.
    pub fn name(&self) -> String {
        match self.variant.strip_prefix('-') {
            Some(values) => format!("{} ({values})", self.origin.shown()),
            None => self.origin.shown(),
        }
    }
}

impl Job {
    /// Reads a preset and those that it extends. Its paths are made relative to the current folder.
    pub fn from_preset(path: impl AsRef<Path>, files: &Files) -> Result<Self> {
        load(&located(path.as_ref()), files, &mut Vec::new())
    }
}

/// Whether it is another tool's, such as `Cargo.toml`: it names no input, even with a slip, and most of its keys are not
/// ours.
pub(super) fn is_another_tools(path: &Path, files: &Files) -> bool {
    let Some(table) = files.read_text(path).ok().and_then(|text| text.parse::<toml::Table>().ok()) else {
        return false;
    };
    let is_unknown = |(key, value): &(&String, &toml::Value)| {
        let alone = toml::Table::from_iter([((*key).clone(), (*value).clone())]);
        alone.try_into::<Job>().is_err_and(|error| error.message().starts_with(&format!("{UNKNOWN_KEY}{key}`")))
    };
    table.keys().all(|key| among_choices(key, ["input", "extends"]).is_none())
        && 2 * table.iter().filter(is_unknown).count() > table.len()
}

/// The JSON Schema of presets, for editors.
pub fn schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Job>();
    schema.insert("title".to_owned(), "fragreel preset".into());
    format!("{:#}\n", schema.as_value())
}

fn load(path: &Path, files: &Files, chain: &mut Vec<PathBuf>) -> Result<Job> {
    let text = files.read_text(path).map_err(Error::into_usage)?;
    let at = |error: Error, bytes| error.at(path.shown(), &text, bytes);
    let mut job: Job =
        toml::from_str(&text).map_err(|error| at(explain(&error, &text), error.span().unwrap_or(0..0)))?;
    if let Some((key, error)) = job.mistake() {
        return Err(at(error, span_of(key, &text)));
    }
    let mut odd = None;
    job.map_paths(|named| {
        odd = odd.take().or(named.to_string_lossy().contains(char::is_control).then(|| named.to_owned()));
        path.with_file_name("").join(with_slashes(named))
    });
    if let Some(odd) = odd {
        let message = format!("{}: a backslash in {odd:?} has been read as an escape", path.shown());
        return Err(Error::usage(message).hint(BACKSLASH_HINT));
    }
    job.guarded = !job.output.is_empty() || job.output_dir.is_some();
    let Some(base) = job.extends.take() else { return Ok(job) };

    let base = files.admit(&base).map_err(|error| at(error, span_of("extends", &text)))?;
    chain.push(path.to_owned());
    let refusal = if !base.is_file() {
        format!("there is no preset {} to extend", base.shown())
    } else if chain.iter().any(|earlier| same_file::is_same_file(earlier, &base).unwrap_or(false)) {
        let names: Vec<_> = chain.iter().chain([&base]).map(|path| path.shown()).collect();
        format!("a preset extends itself: {}", names.join(" extends "))
    } else if chain.len() >= MAX_DEPTH {
        format!("more than {MAX_DEPTH} presets extend one another")
    } else {
        // Outputs are not inherited, or the two would overwrite each other's.
        let base = Job { output: Vec::new(), title: None, ..load(&base, files, chain)? };
        return Ok(job.over(Job { guarded: base.output_dir.is_some(), ..base }));
    };
    Err(at(Error::usage(refusal), span_of("extends", &text)))
}

/// Shortens serde's list of every valid key to the nearest, and names characters that look like TOML's but are not.
fn explain(error: &toml::de::Error, text: &str) -> Error {
    let message = error.message().trim();
    if let Some(rest) = message.strip_prefix(UNKNOWN_KEY) {
        let mut quoted = rest.split('`').step_by(2);
        let key = quoted.next().unwrap_or_default();
        let error = Error::usage(format!("unknown key `{key}`"));
        return match among_choices(key, quoted) {
            Some(known) => error.hint(format!("did you mean `{known}`?")),
            None => error.hint("keys are the flags' names, and come before any [table]; uniforms go under [set]"),
        };
    }
    let start = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let line = text[text[..start].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    let error = Error::usage(message).hint_at_pasted(line);
    if line.contains('\\') { error.hint(BACKSLASH_HINT) } else { error }
}

/// Where the value of a dotted key is written.
fn span_of(key: &str, text: &str) -> Range<usize> {
    let find = || {
        let document = DeTable::parse(text).ok()?;
        let mut names = key.split('.');
        let first = document.get_ref().get(names.next()?)?;
        names.try_fold(first, |value, name| value.get_ref().get(name)).map(toml::Spanned::span)
    };
    find().unwrap_or(0..0)
}
