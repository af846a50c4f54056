//! Where a job that may be someone else's can read and write. Only the command line draws these lines, never a preset.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::paths::{is_hidden, repository_of, resolved};
use super::{Shown, cache, kinds, portable};
use crate::{Error, Result};

/// As the command line gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// The folder that was named, or that holds the file that was.
    #[serde(with = "portable")]
    pub home: PathBuf,
    /// A folder whose git repository lends the job files of the kinds that jobs use.
    #[serde(with = "portable")]
    pub borrows_around: Option<PathBuf>,
    /// Other folders and files that may be read.
    #[serde(with = "portable")]
    pub readable: Vec<PathBuf>,
    /// The folders and files that may be written.
    #[serde(with = "portable")]
    pub writable: Vec<PathBuf>,
}

/// Why a job may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Own,
    /// It lies elsewhere in the job's repository.
    Borrowed,
}

/// A [`Reach`] with its links followed, so that paths can be judged by where they lead.
pub(super) struct Fence {
    home: PathBuf,
    repository: Option<PathBuf>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Fence {
    pub fn new(reach: &Reach) -> Self {
        let cache = cache::folder();
        Self {
            home: reach.home.clone(),
            repository: reach.borrows_around.as_deref().and_then(|folder| repository_of(&resolved(folder))),
            readable: reach.readable.iter().chain([&reach.home]).chain(&cache).map(|path| resolved(path)).collect(),
            writable: reach.writable.iter().map(|path| resolved(path)).collect(),
        }
    }

    pub fn borrows(&self) -> bool {
        self.repository.is_some()
    }

    /// Lets `companion` be read if `file` was itself named, as one face of a cube is for all six.
    pub fn vouch(&mut self, file: &Path, companion: &Path) {
        let companion = resolved(companion);
        if self.readable.contains(&resolved(file)) && !self.readable.contains(&companion) {
            self.readable.push(companion);
        }
    }

    /// Says the same whether or not the file exists.
    pub fn admit_read(&self, path: &Path) -> Result<Standing> {
        let real = resolved(path);
        let is_usual = kinds::is_used_by_jobs(&real);
        let mut insides = self.readable.iter().filter_map(|folder| real.strip_prefix(folder).ok()).peekable();
        if insides.peek().is_some() {
            let hidden = || Error::failed(format!("cannot read {}: it is a hidden file", path.shown()));
            return insides.any(|inside| is_usual || !is_hidden(inside)).then_some(Standing::Own).ok_or_else(hidden);
        }
        let in_repository = |repository: &PathBuf| {
            real.strip_prefix(repository).is_ok_and(|inside| !is_hidden(inside))
                && repository_of(&real).as_ref() == Some(repository)
        };
        if is_usual && self.repository.as_ref().is_some_and(in_repository) {
            return Ok(Standing::Borrowed);
        }
        Err(Error::failed(format!("cannot read {}: it leads outside {}", path.shown(), self.home.shown()))
            .hint("if you trust this job, pass --root or -I with a folder that holds the file"))
    }

    /// Hidden places hold git's hooks and our own stamps.
    pub fn admit_write(&self, path: &Path) -> Result<()> {
        let real = resolved(path);
        let mut insides = self.writable.iter().filter_map(|folder| real.strip_prefix(folder).ok()).peekable();
        let why = if insides.peek().is_none() {
            format!("it leads outside {} and the output folder", self.home.shown())
        } else if insides.all(is_hidden) {
            "it is hidden".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::failed(format!("cannot write {}: {why}", path.shown()))
            .hint("if you trust this job, pass --root with a folder that holds its output"))
    }
}
