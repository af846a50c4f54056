//! A record of what an output was made from, so that it need not be made again.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Outcome, Status};
use crate::Result;
use crate::encode::write_file;
use crate::export::{Exported, Job};
use crate::source::{FileRecord, Files, Host};

#[derive(Serialize, Deserialize)]
struct Stamp {
    job: String,
    /// With the hash of its contents, or none for a file that was looked for and not found.
    read: Vec<(OsString, Option<String>)>,
    outputs: Vec<Exported>,
    /// Tells whether the outputs have been touched since.
    written: Option<String>,
}

/// The earlier outcome, if the job, the program, the files that it read and its outputs are all as they were.
pub fn up_to_date(job: &Job, files: &Files) -> Option<Outcome> {
    let stamp: Stamp = serde_json::from_slice(&fs::read(location(job)).ok()?).ok()?;
    let is_unchanged = |(path, hash): &(OsString, _)| files.hash(Path::new(path)).map(|now| now.to_string()) == *hash;
    let holds = stamp.job == fingerprint(job)
        && stamp.written.is_some()
        && stamp.written == written(job, &stamp.outputs)
        && stamp.read.iter().all(is_unchanged);
    let inputs = stamp.read.into_iter().filter_map(|(path, hash)| hash.map(|_| path.display().to_string())).collect();
    holds.then_some(Outcome { status: Status::Skipped, outputs: stamp.outputs, inputs, error: None })
}

/// `host` must be fresh, so that its record of files is this job's alone.
pub fn export_and_stamp(job: &Job, host: &Host) -> Outcome {
    let exported = job.export(host);
    let read = host.files.records();
    let inputs = read.iter().filter(|file| file.hash.is_some()).map(|file| file.path.display().to_string()).collect();
    match exported {
        Ok(outputs) => {
            if let Err(error) = save(job, read, &outputs) {
                host.reporter.warn(format!("it will be rendered again next time: {}", error.message()));
            }
            Outcome { status: Status::Rendered, outputs, inputs, error: None }
        }
        Err(error) => Outcome { inputs, ..Outcome::failed(&error) },
    }
}

fn save(job: &Job, read: Vec<FileRecord>, outputs: &[Exported]) -> Result<()> {
    let stamp = Stamp {
        job: fingerprint(job),
        read: read.into_iter().map(|file| (file.path.into(), file.hash.map(|hash| hash.to_string()))).collect(),
        outputs: outputs.to_vec(),
        written: written(job, outputs),
    };
    write_file(&location(job), &serde_json::to_vec(&stamp).expect("a stamp is plain data"))
}

/// A file for each job, so that shards on many machines never write the same one.
fn location(job: &Job) -> PathBuf {
    job.output_folder().join(".fragreel").join(digest(&job.output))
}

fn fingerprint(job: &Job) -> String {
    let deciding = Job { threads: None, title: None, test: Default::default(), ..job.clone() };
    digest(&(env!("CARGO_PKG_VERSION"), deciding))
}

/// Lengths and times rather than contents, which may be gigabytes.
fn written(job: &Job, outputs: &[Exported]) -> Option<String> {
    let targets = job.targets().ok()?;
    let files = targets.iter().zip(outputs).flat_map(|(target, output)| target.files(output.frames));
    let state = |file| fs::metadata(file).and_then(|found| Ok((found.len(), found.modified()?))).ok();
    Some(digest(&files.map(state).collect::<Option<Vec<_>>>()?))
}

fn digest(value: &impl std::fmt::Debug) -> String {
    blake3::hash(format!("{value:?}").as_bytes()).to_hex()[..32].to_owned()
}
