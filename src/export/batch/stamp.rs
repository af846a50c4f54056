//! A record of what an output was made from, so that it need not be made again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Order, Outcome, Status};
use crate::export::class::Viewing;
use crate::export::resolved::{Resolved, Subject, digest};
use crate::host::{Files, kinds};
use crate::{Cause, Result};

#[derive(Serialize, Deserialize)]
struct Stamp {
    fingerprint: String,
    outcome: Outcome,
    /// Tells whether the outputs have been touched since.
    written: Option<String>,
    /// For a submission that ran out of time: how long it had, and a hash of all its files, since the ones that it read
    /// are not known.
    overtime: Option<(f64, String)>,
}

/// The stamps in one output folder.
pub struct Stamps {
    folder: PathBuf,
    /// A hash of the program itself, since two builds can share a version. With none, nothing is up to date.
    build: Option<String>,
    /// Shared by all jobs, so that a texture is hashed once.
    inputs: Files,
}

impl Stamps {
    pub fn new(output_folder: &Path) -> Self {
        let inputs = Files::default();
        let build = std::env::current_exe().ok().and_then(|program| inputs.hash(&program));
        Self { folder: output_folder.join(".fragreel"), build, inputs }
    }

    /// The earlier outcome, if the job, the program, the files that it read and its outputs are all as they were.
    pub fn up_to_date(&self, order: &Order) -> Option<Outcome> {
        let stamp =
            self.holding(order).filter(|it| it.written.is_some() && it.written == written(order, &it.outcome))?;
        let status = if stamp.outcome.status == Status::Failed { Status::Failed } else { Status::Skipped };
        Some(Outcome { status, ..stamp.outcome })
    }

    /// What would become of it, though its outputs may have been replaced since.
    pub fn foreseen(&self, order: &Order) -> Option<Outcome> {
        self.holding(order).map(|stamp| stamp.outcome)
    }

    fn holding(&self, order: &Order) -> Option<Stamp> {
        let stamp: Stamp = serde_json::from_slice(&Files::default().read(&self.location(order)).ok()?).ok()?;
        let seconds = order.viewing.as_ref().map_or(f64::INFINITY, |viewing| viewing.seconds);
        let gate = Files::within(&order.reach);
        let holds = self.fingerprint(order).is_some_and(|now| now == stamp.fingerprint)
            && stamp.overtime.as_ref().is_none_or(|(had, files)| seconds <= *had && *files == self.all_files(order))
            && stamp.outcome.inputs().all(|input| gate.admit(input).is_ok())
            && stamp.outcome.read.iter().all(|file| self.inputs.hash(&file.path) == file.hash);
        holds.then_some(stamp)
    }

    /// A failure is kept only for a submission, where it is the verdict, and only if it is the submission's own.
    pub fn save(&self, order: &Order, outcome: &Outcome) -> Result<()> {
        let cause = outcome.fault.as_ref().map(|fault| fault.cause);
        if cause.is_some_and(|cause| cause == Cause::Machine || order.viewing.is_none()) {
            return Ok(());
        }
        let timed_out = order.viewing.as_ref().filter(|_| cause == Some(Cause::Overtime));
        let overtime = timed_out.map(|viewing| (viewing.seconds, self.all_files(order)));
        let fingerprint = self.fingerprint(order).unwrap_or_default();
        let stamp = Stamp { fingerprint, outcome: outcome.clone(), written: written(order, outcome), overtime };
        Files::default().write(&self.location(order), &serde_json::to_vec(&stamp).expect("a stamp is plain data"))
    }

    /// A file for each job, so that shards on many machines never write the same one. A submission's candidates share
    /// their outputs.
    fn location(&self, Order { job, viewing, .. }: &Order) -> PathBuf {
        let candidate = viewing.as_ref().map(|viewing| &viewing.entry);
        self.folder.join(digest(&(Vec::from_iter(job.outputs.iter().map(|output| &output.destination)), candidate)))
    }

    fn fingerprint(&self, Order { job, reach, viewing, .. }: &Order) -> Option<String> {
        // What a job could not read, it may now.
        let lent = viewing.as_ref().map(|_| reach);
        // A folder's entry is chosen among its files.
        let choices = job.subject.as_ref().and_then(Subject::folder).and_then(|folder| self.inputs.walk(folder).ok());
        let could_run = |file: &&PathBuf| kinds::PAGE.holds(file) || kinds::SCRIPT.holds(file);
        let choices = Vec::from_iter(choices.iter().flatten().filter(could_run).map(|it| self.inputs.hash(it)));
        Some(digest(&(self.build.as_ref()?, Resolved { threads: None, ..job.clone() }, lent, choices)))
    }

    fn all_files(&self, order: &Order) -> String {
        let files = self.inputs.walk(&order.reach.home).unwrap_or_default();
        digest(&Vec::from_iter(files.iter().map(|file| (file.to_string_lossy(), self.inputs.hash(file)))))
    }
}

/// Lengths and times rather than contents, which may be gigabytes.
fn written(order: &Order, outcome: &Outcome) -> Option<String> {
    let outputs = order.job.outputs.iter().zip(&outcome.outputs);
    let paths = outputs.flat_map(|(wanted, output)| wanted.destination.files(output.frames));
    let viewed = order.viewing.iter().filter(|_| outcome.review.is_some());
    let pictures = viewed.flat_map(|viewing| [Viewing::poster(&viewing.folder), Viewing::strip(&viewing.folder)]);
    let files = Files::default();
    Some(digest(&paths.chain(pictures).map(|path| files.stamp(&path)).collect::<Option<Vec<_>>>()?))
}
