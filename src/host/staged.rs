//! Outputs appear whole or not at all: each is written under a hidden name beside its target, then renamed.
//!
//! The hidden name follows from the target's and is locked while in use, so whatever a killed export leaves behind
//! is cleared by the next export to the same place.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use tempfile::{NamedTempFile, TempPath};

use super::paths::folder_of;
use crate::{Error, Result};

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a signal handler, just before the process exits. Removes every unfinished output, after letting any that is
/// being moved into place arrive. Sinks block for ever from then on.
pub fn discard_unfinished() {
    let paths = unfinished();
    paths.iter().for_each(|path| remove(path));
    std::mem::forget(paths);
}

fn remove(hidden: &Path) {
    // Renamed first, so that threads which are still writing frames cannot refill the folder.
    let doomed = hidden.with_extension("discarded");
    if fs::rename(hidden.with_extension(FOLDER_ENDING), &doomed).is_ok() {
        fs::remove_dir_all(doomed).ok();
    }
    fs::remove_file(hidden).ok();
}

const FOLDER_ENDING: &str = "frames";

/// An output that is whole, but not yet in its place.
#[must_use]
pub struct Finished {
    pub bytes: u64,
    /// What the user should hear, one sentence each.
    pub notes: Vec<String>,
    publish: Box<dyn FnOnce() -> Result<()>>,
}

impl Finished {
    pub fn new(bytes: u64, publish: impl FnOnce() -> Result<()> + 'static) -> Self {
        Self { bytes, notes: Vec::new(), publish: Box::new(publish) }
    }

    pub fn with_notes(mut self, notes: Vec<String>) -> Self {
        self.notes = notes;
        self
    }

    /// Only renames files, so a full disk does not stop it.
    pub fn publish(self) -> Result<()> {
        (self.publish)()
    }
}

/// A hidden, locked file, and on request a hidden folder. Both go when this does.
pub struct Stage {
    path: PathBuf,
    file: File,
    committed: bool,
}

impl Stage {
    fn claim(folder: &Path, name: &OsStr) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(format!(".fragreel-{}.part", &blake3::hash(name.as_encoded_bytes()).to_hex()[..16]));
        let busy = || io::Error::other("another export is writing it");
        let mut paths = unfinished();
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        // Any other error means a file system without locks, where nothing can be done about a rival.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(busy());
        }
        // The last holder may have renamed the file between our opening and locking it.
        if Handle::from_path(&path).ok() != Some(Handle::from_file(file.try_clone()?)?) {
            return Err(busy());
        }
        file.set_len(0)?;
        paths.push(path.clone());
        Ok(Self { path, file, committed: false })
    }

    pub(super) fn with_folder(first: &Path, key: &str) -> Result<Self> {
        let claim = || {
            let stage = Self::claim(folder_of(first), key.as_ref())?;
            let (hidden, no_exit_meanwhile) = (stage.path.with_extension(FOLDER_ENDING), unfinished());
            fs::remove_dir_all(&hidden).ok();
            let made = fs::create_dir(&hidden);
            drop(no_exit_meanwhile);
            made.map(|()| stage)
        };
        claim().map_err(|cause| Error::io("write", folder_of(first), cause))
    }

    /// Writes into the hidden folder what is to become `name` beside it.
    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let written = fs::write(self.path.with_extension(FOLDER_ENDING).join(name), bytes);
        written.map_err(|cause| Error::io("write", &self.path.with_file_name(name), cause))
    }

    /// What [`Self::put`] was given.
    pub fn get(&self, name: &str) -> Result<Vec<u8>> {
        let read = fs::read(self.path.with_extension(FOLDER_ENDING).join(name));
        read.map_err(|cause| Error::io("write", &self.path.with_file_name(name), cause))
    }

    /// Moves these files out of the hidden folder, then removes those beside it that they make stale.
    pub fn publish_folder(&self, names: impl Iterator<Item = String>, stale: &[PathBuf]) -> Result<()> {
        self.publish(|| {
            for name in names {
                let (staged, path) =
                    (self.path.with_extension(FOLDER_ENDING).join(&name), self.path.with_file_name(name));
                fs::rename(staged, &path).map_err(|cause| Error::io("write", &path, cause))?;
            }
            stale.iter().try_for_each(|file| match fs::remove_file(file) {
                // Another shard got there first.
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
                other => other.map_err(|cause| Error::io("remove", file, cause)),
            })
        })
    }

    /// Runs the renames that publish the work. Ctrl-C waits for them.
    fn publish<T>(&self, renames: impl FnOnce() -> T) -> T {
        let _no_exit_meanwhile = unfinished();
        renames()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let mut paths = unfinished();
        paths.retain(|path| *path != self.path);
        if !self.committed {
            remove(&self.path);
        }
    }
}

/// A temporary file that goes when this does, or at Ctrl-C.
pub struct Spool(TempPath);

impl Spool {
    pub fn new() -> io::Result<Self> {
        let (mut paths, path) = (unfinished(), NamedTempFile::new()?.into_temp_path());
        paths.push(path.to_path_buf());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn fill(&self, bytes: &[u8]) -> io::Result<()> {
        fs::write(&self.0, bytes)
    }

    pub fn open(&self) -> io::Result<File> {
        File::open(&self.0)
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != *self.0);
    }
}

/// The bytes of one output. Standard output, pipes and devices take them at once; a file, when it is published.
pub struct Output {
    shown: PathBuf,
    writer: BufWriter<Box<dyn Write + Send + Sync>>,
    staged: Option<(Stage, PathBuf)>,
    bytes: u64,
}

impl Output {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let new = |shown: &Path, writer, staged| Self {
            shown: shown.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, writer),
            staged,
            bytes: 0,
        };
        if path.as_os_str() == "-" {
            let shown = Path::new("standard output");
            return Ok(new(shown, standard_output().map_err(|cause| Error::io("write", shown, cause))?, None));
        }
        let create = || {
            let existing = fs::metadata(path).ok();
            if existing.is_some() {
                // Also how a folder, or a file that the user has protected, is refused.
                let file = File::options().write(true).open(path)?;
                if !file.metadata()?.is_file() {
                    return Ok(new(path, Box::new(file), None));
                }
            }
            // A link stays a link, and its file is replaced.
            let real = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
            let stage = Stage::claim(folder_of(&real), real.file_name().ok_or(io::ErrorKind::InvalidFilename)?)?;
            if let Some(existing) = existing {
                // Some file systems keep no permissions.
                stage.file.set_permissions(existing.permissions()).ok();
            }
            Ok(new(path, Box::new(stage.file.try_clone()?), Some((stage, real))))
        };
        create().map_err(|cause| Error::io("write", path, cause))
    }

    pub fn error(&self, cause: io::Error) -> Error {
        Error::io("write", &self.shown, cause)
    }

    /// The bytes so far.
    pub fn written(&self) -> u64 {
        self.bytes
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| self.error(cause))
    }

    pub fn finish(mut self) -> Result<Finished> {
        self.writer.flush().map_err(|cause| self.error(cause))?;
        Ok(Finished::new(self.bytes, move || {
            if let Some((mut stage, real)) = self.staged.take() {
                stage.publish(|| fs::rename(&stage.path, real)).map_err(|cause| self.error(cause))?;
                stage.committed = true;
            }
            Ok(())
        }))
    }

    /// The hidden file, for another program to write by name.
    pub fn staged_path(&self) -> Option<&Path> {
        self.staged.as_ref().map(|(stage, _)| stage.path.as_path())
    }
}

/// `Stdout` searches all that it is given for a line end, which takes longer than shading a cheap frame. Only a
/// terminal needs what else it does.
fn standard_output() -> io::Result<Box<dyn Write + Send + Sync>> {
    let stdout = io::stdout();
    if stdout.is_terminal() {
        return Ok(Box::new(stdout));
    }
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&stdout);
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&stdout);
    Ok(Box::new(File::from(handle.try_clone_to_owned()?)))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
