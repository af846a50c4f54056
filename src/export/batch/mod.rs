//! Many jobs: finding them, knowing which are done already, and showing their results.

mod conflicts;
pub mod gallery;
mod plan;
mod stamp;

use serde::{Deserialize, Serialize};

pub use conflicts::{refuse_collisions, refuse_conflicts};
pub use plan::{Entry, plan};
pub use stamp::{export_and_stamp, up_to_date};

use super::Exported;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Rendered,
    /// Nothing that it depends on has changed.
    Skipped,
    Failed,
}

/// What became of one job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub outputs: Vec<Exported>,
    /// The files that it read.
    pub inputs: Vec<String>,
    pub error: Option<String>,
}

impl Outcome {
    pub fn failed(error: &crate::Error) -> Self {
        Self { status: Status::Failed, outputs: Vec::new(), inputs: Vec::new(), error: Some(error.to_string()) }
    }
}
