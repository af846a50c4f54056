//! The one way in which an export reads files, so that it knows what it depends on.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::{Error, Result};

/// Reads files, and records each. Clones share the record.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<BTreeMap<PathBuf, Option<blake3::Hash>>>>);

/// A file that was read, or looked for in vain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRecord {
    pub path: PathBuf,
    /// `None` if it could not be read.
    pub hash: Option<blake3::Hash>,
}

impl Files {
    /// Far above any texture, mesh or script.
    pub const MAX_BYTES: u64 = 256 << 20;

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = read_bounded(path);
        self.record(path, bytes.as_deref().ok().map(blake3::hash));
        bytes.map_err(|cause| Error::io("read", path, cause))
    }

    /// UTF-8, or what a byte-order mark says, with U+FFFD for invalid bytes. Line endings are kept.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read(path)?).0.into_owned())
    }

    /// For searches: a file that appears later at a place that was tried may change the result.
    pub fn exists(&self, path: &Path) -> bool {
        let found = path.is_file();
        if !found {
            self.record(path, None);
        }
        found
    }

    /// Of the file's contents, which are read only the first time.
    pub fn hash(&self, path: &Path) -> Option<blake3::Hash> {
        let known = || self.0.lock().expect("no panic while recording").get(path).copied();
        known().unwrap_or_else(|| self.read(path).ok().and_then(|_| known()?))
    }

    pub fn records(&self) -> Vec<FileRecord> {
        let seen = self.0.lock().expect("no panic while recording");
        seen.iter().map(|(path, &hash)| FileRecord { path: path.clone(), hash }).collect()
    }

    fn record(&self, path: &Path, hash: Option<blake3::Hash>) {
        self.0.lock().expect("no panic while recording").insert(path.to_owned(), hash);
    }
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
