//! The gate that every read and write goes through. It knows what a job has read, and how far it may reach.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Shown;
use super::paths::{identity, located};
use super::portable;
use super::reach::{Fence, Reach, Standing};
use super::staged::{Output, Stage};
use crate::{Error, Result};

/// Reads and writes files for a job, and records each that it reads. Clones share the record.
///
/// The default reaches everywhere. It never writes over a file that it has read.
#[derive(Clone, Default)]
pub struct Files {
    record: Arc<Record>,
    fence: Option<Arc<Mutex<Fence>>>,
}

#[derive(Default)]
struct Record {
    /// By the path as it was asked for.
    hashes: Mutex<BTreeMap<PathBuf, Option<blake3::Hash>>>,
    /// The identities of the files that were found, with their names.
    inputs: Mutex<BTreeMap<PathBuf, PathBuf>>,
    /// Of the whole call, which hears of each of its jobs' reads.
    outer: Option<Arc<Record>>,
}

/// A file that was read, or looked for in vain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    #[serde(with = "portable")]
    pub path: PathBuf,
    /// Of its contents; `None` if it could not be read.
    pub hash: Option<String>,
}

/// A file's length and time of change, which tell that it is untouched without reading it.
pub(crate) type FileStamp = (u64, SystemTime);

impl Files {
    /// Far above any texture, mesh or script.
    pub(crate) const MAX_BYTES: u64 = 256 << 20;

    /// For a job that may be someone else's.
    pub(crate) fn within(reach: &Reach) -> Self {
        Self { record: Arc::default(), fence: Some(Arc::new(Mutex::new(Fence::new(reach)))) }
    }

    /// The same gate with an empty record of its own. This one's record still grows with it.
    pub(crate) fn for_one_job(&self) -> Self {
        Self { record: Arc::new(Record { outer: Some(self.record.clone()), ..Record::default() }), ..self.clone() }
    }

    /// The same gate with an empty record, for files that are not the job's inputs.
    pub(crate) fn unrecorded(&self) -> Self {
        Self { record: Arc::default(), ..self.clone() }
    }

    /// The same record, for a job that may be someone else's.
    pub(crate) fn narrowed_to(&self, reach: &Reach) -> Self {
        Self { record: self.record.clone(), ..Self::within(reach) }
    }

    /// The whole file, of up to 256 MiB. As on Windows, `\` separates folders and letter case need not match.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = self.admit(path).and_then(|found| read_bounded(&found).map_err(unreadable(path)));
        self.record(path, bytes.as_deref().ok().map(blake3::hash));
        bytes
    }

    /// UTF-8, or what a byte-order mark says, with U+FFFD for invalid bytes. Line endings are kept.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read(path)?).0.into_owned())
    }

    /// For a file of any length that is streamed rather than held.
    pub(crate) fn open(&self, path: &Path) -> Result<File> {
        let hash_and_rewind = |found| {
            let mut file = File::open(found)?;
            let hash = blake3::Hasher::new().update_reader(&mut file)?.finalize();
            file.rewind().map(|()| (file, hash))
        };
        let opened = self.admit(path).and_then(|found| hash_and_rewind(found).map_err(unreadable(path)));
        self.record(path, opened.as_ref().ok().map(|(_, hash)| *hash));
        opened.map(|(file, _)| file)
    }

    /// Where the file is, if the job may read there. It need not exist.
    pub(crate) fn admit(&self, path: &Path) -> Result<PathBuf> {
        let found = located(path);
        if let Some(fence) = self.fence() {
            // Naming the path as it was asked for, so that a refusal tells nothing of what exists.
            fence.admit_read(&found).map_err(|error| fence.admit_read(path).err().unwrap_or(error))?;
            // A pipe or a device could block for ever.
            if found.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir()) {
                return Err(Error::failed(format!("cannot read {}: it is not a file", path.shown())));
            }
        }
        Ok(found)
    }

    /// Whether the job may read it, and not only because it lies in the same repository.
    pub(crate) fn owns(&self, path: &Path) -> bool {
        self.fence().is_none_or(|fence| fence.admit_read(&located(path)) == Ok(Standing::Own))
    }

    /// Whether the repository around the job lends it anything.
    pub(crate) fn borrows(&self) -> bool {
        self.fence().is_none_or(|fence| fence.borrows())
    }

    /// If the command line named `file` itself, the `companion` that belongs with it may be read too.
    pub(crate) fn vouch(&self, file: &Path, companion: &Path) {
        if let Some(mut fence) = self.fence() {
            fence.vouch(file, companion);
        }
    }

    /// For searches: a file that appears later at a place that was tried may change the result.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        let Ok(found) = self.admit(path) else { return false };
        let exists = found.is_file();
        if !exists {
            self.record(path, None);
        }
        exists
    }

    /// What a folder holds, in the order of the names.
    pub(crate) fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(self.admit(&folder.join("."))?).map_err(unreadable(folder))?;
        let paths = entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect::<io::Result<Vec<_>>>();
        let mut paths = paths.map_err(unreadable(folder))?;
        paths.sort();
        Ok(paths)
    }

    /// The files in a folder however deep they lie, in order. Hidden folders and installed packages are left out, and
    /// links are not followed.
    pub(crate) fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.admit(folder)?;
        let is_shown = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "__MACOSX")
        };
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
        let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
        files.map(|entry| Ok(entry.map_err(|cause| Error::io("read", folder, cause.into()))?.into_path())).collect()
    }

    /// Of the file's contents, which are read only the first time.
    pub(crate) fn hash(&self, path: &Path) -> Option<String> {
        let known = || lock(&self.record.hashes).get(path).copied();
        // A pipe would be drained, or waited for.
        let read = || (located(path).is_file() && self.open(path).is_ok()).then(known)??;
        known().unwrap_or_else(read).map(|hash| hash.to_string())
    }

    pub(crate) fn stamp(&self, path: &Path) -> Option<FileStamp> {
        let found = self.admit(path).ok()?.metadata().ok()?;
        Some((found.len(), found.modified().ok()?))
    }

    pub(crate) fn records(&self) -> Vec<FileRecord> {
        let record = |(path, hash): (&PathBuf, &Option<blake3::Hash>)| FileRecord {
            path: path.clone(),
            hash: hash.map(|hash| hash.to_string()),
        };
        lock(&self.record.hashes).iter().map(record).collect()
    }

    /// Counts a file as an input though it is not read, or not yet.
    pub(crate) fn protect(&self, path: &Path) {
        let found = located(path);
        if found.is_file() {
            let identity = identity(&found);
            self.record.chain().for_each(|record| drop(lock(&record.inputs).insert(identity.clone(), found.clone())));
        }
    }

    /// The inputs of the whole call.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        lock(&self.record.outermost().inputs).values().cloned().collect()
    }

    /// Refuses a place that is out of reach, and an input.
    pub(crate) fn admit_write(&self, path: &Path) -> Result<()> {
        self.fence().map_or(Ok(()), |fence| fence.admit_write(path))?;
        match lock(&self.record.outermost().inputs).get(&identity(path)) {
            Some(input) => Err(overwrites_input(path.shown(), input)),
            None => Ok(()),
        }
    }

    /// The start of a file that an output would replace, which is not thereby an input. `None` if there is no file.
    pub(crate) fn peek(&self, path: &Path, bytes: u64) -> Option<Vec<u8>> {
        self.fence().map_or(Ok(()), |fence| fence.admit_write(path)).ok().filter(|()| path.is_file())?;
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(bytes).read_to_end(&mut start)).ok();
        Some(start)
    }

    /// A file that appears when it is published, or `-` for standard output. Makes missing folders.
    pub(crate) fn create(&self, path: &Path) -> Result<Output> {
        if path.as_os_str() != "-" {
            self.admit_write(path)?;
        }
        Output::create(path)
    }

    /// Writes a file whole or not at all.
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = self.create(path)?;
        output.put(bytes)?;
        output.finish()?.publish()
    }

    /// For a file of our own that has gone stale, if it is there.
    pub(crate) fn remove(&self, path: &Path) {
        if path.is_file() && self.admit_write(path).is_ok() {
            fs::remove_file(path).ok();
        }
    }

    /// For many files that appear together beside `first`. Exports with different keys may share the folder.
    pub(crate) fn stage_beside(&self, first: &Path, key: &str) -> Result<Stage> {
        self.admit_write(first)?;
        Stage::with_folder(first, key)
    }

    fn fence(&self) -> Option<MutexGuard<'_, Fence>> {
        self.fence.as_deref().map(lock)
    }

    fn record(&self, path: &Path, hash: Option<blake3::Hash>) {
        let is_known = lock(&self.record.hashes).get(path) == Some(&hash);
        if !is_known {
            self.record.chain().for_each(|record| _ = lock(&record.hashes).insert(path.to_owned(), hash));
            hash.inspect(|_| self.protect(path));
        }
    }
}

impl Record {
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |record| record.outer.as_deref())
    }

    fn outermost(&self) -> &Self {
        self.chain().last().unwrap_or(self)
    }
}

pub(crate) fn overwrites_input(output: impl std::fmt::Display, input: &Path) -> Error {
    Error::usage(format!("writing {output} would overwrite the input {}", input.shown())).hint("choose another output")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io("read", path, cause)
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = Vec::new();
    if length <= Files::MAX_BYTES {
        bytes.reserve_exact(length as usize);
        // A pipe or a device states no length.
        file.take(Files::MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > Files::MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", Files::MAX_BYTES >> 20)));
    }
    Ok(bytes)
}
