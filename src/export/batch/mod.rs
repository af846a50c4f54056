//! Many jobs: finding them, knowing which are done already, and showing their results.

mod conflicts;
pub mod gallery;
mod plan;
mod stamp;

use serde::{Deserialize, Serialize};

pub use conflicts::{refuse_collisions, refuse_conflicts};
pub use plan::{Entry, Terms, files_in};
pub use stamp::Stamps;

use super::Exported;
use super::class::{Review, Viewing};
use super::resolved::Resolved;
use crate::host::{Consent, FileRecord, Files, Host, Reach, Reporter};
use crate::{Cause, Error, Result};

/// All that a worker is told of a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub job: Resolved,
    pub reach: Reach,
    /// For a submission.
    pub viewing: Option<Viewing>,
    pub may_download: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Rendered,
    /// Nothing that it depends on has changed.
    Skipped,
    Failed,
}

/// What became of one job.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub outputs: Vec<Exported>,
    /// The files that it read or looked for.
    pub read: Vec<FileRecord>,
    pub warnings: Vec<String>,
    /// What stopped it, in full.
    pub error: Option<String>,
    /// That error or, for a submission, the first that it survived.
    pub fault: Option<Fault>,
    /// For a submission.
    pub review: Option<Review>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub cause: Cause,
    pub summary: String,
    /// The addresses that it would have downloaded.
    pub needs: Vec<String>,
}

impl From<&Error> for Fault {
    fn from(error: &Error) -> Self {
        // A library that this machine lacks is no mistake of the job's.
        let cause = if error.needs().is_empty() { error.cause() } else { Cause::Machine };
        let advice = if error.needs().is_empty() { "" } else { " (--download or -I supplies it)" };
        Self { cause, summary: error.summary() + advice, needs: error.needs().to_vec() }
    }
}

impl Entry {
    pub fn order(&self, viewing: Option<Viewing>, may_download: bool) -> Result<Order> {
        let mut job = self.task.as_ref().map_err(Clone::clone)?.job.resolve()?;
        job.outputs
            .iter_mut()
            .for_each(|it| it.is_guest = self.guests.iter().any(|path| path == it.destination.path()));
        Ok(Order { job, reach: self.reach.clone(), viewing, may_download })
    }
}

impl Order {
    /// Its warnings go to the reporter as they arise, so that a crash loses none.
    pub fn run(&self, reporter: Reporter) -> Outcome {
        let consent = if self.may_download { Consent::always() } else { Consent::never() };
        let host = Host { files: Files::within(&self.reach), reporter, consent };
        let exported = match &self.viewing {
            None => self.job.export(&host).map(|outputs| Outcome { outputs, ..Outcome::default() }),
            Some(viewing) => viewing.export(&self.job, &host).map(|(outputs, review, survived)| Outcome {
                outputs,
                review: Some(review),
                fault: survived.as_ref().map(Fault::from),
                ..Outcome::default()
            }),
        };
        Outcome { read: host.files.records(), ..exported.unwrap_or_else(|error| Outcome::failed(&error)) }
    }
}

impl Outcome {
    pub fn failed(error: &Error) -> Self {
        Self { status: Status::Failed, error: Some(error.to_string()), fault: Some(error.into()), ..Self::default() }
    }

    /// The files that it found.
    pub fn inputs(&self) -> impl Iterator<Item = &std::path::Path> {
        self.read.iter().filter(|file| file.hash.is_some()).map(|file| file.path.as_path())
    }

    /// Whether it looked in the cache in vain, though it may have drawn all the same.
    pub fn lacked_a_download(&self) -> bool {
        let cache = crate::host::cache::folder();
        cache.is_some_and(|cache| self.read.iter().any(|file| file.hash.is_none() && file.path.starts_with(&cache)))
    }

    pub fn needs(&self) -> &[String] {
        self.fault.as_ref().map_or(&[], |fault| &fault.needs)
    }
}
