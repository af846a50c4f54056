//! Patterns such as `*.frag`, which Windows's shells pass on as they are.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, glob_with};

use crate::host::Shown;
use crate::{Error, Result};

/// In the order that a Unix shell gives. A path that exists is never a pattern.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(paths.iter().map(|path| matches(path)).collect::<Result<Vec<_>>>()?.concat())
}

/// For a command that takes one input.
pub fn expand_one(path: &Path) -> Result<PathBuf> {
    <[_; 1]>::try_from(matches(path)?).map(|[only]| only).map_err(|all| {
        Error::usage(format!("{} matches {} files, and this command takes one", path.shown(), all.len()))
            .hint(format!("`fragreel batch {}` renders them all", path.shown()))
    })
}

fn matches(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(pattern) = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists()) else {
        return Ok(vec![path.to_owned()]);
    };
    // Brackets are plain characters in a Windows name.
    let pattern = pattern.replace('[', "[[]");
    let options = MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..MatchOptions::new() };
    let found = Vec::from_iter(glob_with(&pattern, options).into_iter().flatten().flatten());
    if found.is_empty() { Err(Error::usage(format!("nothing matches {}", path.shown()))) } else { Ok(found) }
}
