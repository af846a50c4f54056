//! Unpacks zips that anyone may have made.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::host::unpacked::Filling;
use crate::host::{Files, Shown};
use crate::{Cause, Error, Result};

/// Folders within folders, in any zip.
const DEEPEST: usize = 40;

/// What may still be unpacked.
#[derive(Clone, Copy)]
pub struct Allowance {
    bytes: u64,
    files: usize,
    limits: (u64, usize),
}

impl Allowance {
    /// Room for a `node_modules` that was zipped along.
    pub const SUBMISSION: Self = Self::new(1 << 30, 100_000);
    pub const CLASS: Self = Self::new(32 << 30, 2_000_000);

    const fn new(bytes: u64, files: usize) -> Self {
        Self { bytes, files, limits: (bytes, files) }
    }

    fn spend(&mut self, bytes: u64, files: usize) -> Result<(), String> {
        let (most_bytes, most_files) = self.limits;
        self.files =
            self.files.checked_sub(files).ok_or_else(|| format!("it passes the limit of {most_files} files"))?;
        let too_large = || format!("it passes the limit of {} GiB when unpacked", most_bytes >> 30);
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
}

/// Into the folder `under` of what is being filled. Returns a remark on the entries that were left out.
pub fn unpack(zip: &Path, into: &Filling<'_>, under: &Path, allowance: &mut Allowance) -> Result<Option<String>> {
    let name = Path::new(zip.file_name().unwrap_or_default()).shown();
    let refused = |why: String| Error::failed(format!("cannot unpack {name}: {why}"));
    let broken = |cause: ZipError| match cause {
        ZipError::CompressionMethodNotSupported(_) => refused(cause.to_string()).because(Cause::OurGap),
        ZipError::InvalidArchive(why) => refused(format!("it is cut short, damaged or not a zip ({why})")),
        _ => refused(cause.to_string()),
    };
    let mut archive = ZipArchive::new(BufReader::new(Files::default().open(zip)?)).map_err(broken)?;
    allowance.spend(0, archive.len()).map_err(refused)?;
    // From the directory alone, so that a bomb is refused before a byte of it is written.
    let (mut wanted, mut left_out) = (Vec::new(), Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(broken)?;
        let spelled = String::from_utf8(entry.name_raw().to_vec()).or_else(|_| entry.name().map(Into::into));
        let spelled = spelled.map_err(broken)?;
        match plain_path(&spelled).filter(|_| !entry.is_symlink()) {
            _ if entry.is_dir() || spelled.ends_with('\\') => {}
            Some(path) if path.iter().any(|part| part == "__MACOSX" || part == ".git") => {}
            Some(path) if path.iter().count() > DEEPEST => {
                return Err(refused(format!("its folders pass the limit of {DEEPEST} deep")));
            }
            Some(path) => {
                allowance.spend(entry.size(), 0).map_err(refused)?;
                wanted.push((index, path, entry.size()));
            }
            None => left_out.push(spelled),
        }
    }
    for (index, path, size) in wanted {
        let Err(cause) = into.put(&under.join(&path), archive.by_index(index).map_err(broken)?, size) else { continue };
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => return Err(Error::io("unpack", zip, cause)),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
                return Err(refused(format!("{} is damaged: {cause}", path.shown())));
            }
            // A name that this system cannot hold, or a file where another entry has a folder.
            _ => left_out.push(path.shown()),
        }
    }
    let remark = |first| format!("{name} has {} links or unusable paths, which were left out: {first}", left_out.len());
    Ok(left_out.first().map(remark))
}

/// `None` if it could lead outside the folder on any system. Windows's own tools write `\` between folders.
fn plain_path(name: &str) -> Option<PathBuf> {
    let parts = Vec::from_iter(name.split(['/', '\\']).filter(|part| !["", "."].contains(part)));
    // Windows drops a name's last dots and spaces, and reads a colon as a drive or a stream.
    let is_plain = |part: &&str| !part.trim_end_matches(['.', ' ']).is_empty() && !part.contains([':', '\0']);
    (!name.starts_with(['/', '\\']) && !parts.is_empty() && parts.iter().all(is_plain)).then(|| parts.iter().collect())
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use super::*;

    #[test]
    fn no_name_leads_outside() {
        let (mut random, pieces) = (fastrand::Rng::with_seed(17), ["/", "\\", ".", "..", " ", "a", "C:", "é", "\0"]);
        let names = (0..20_000).map(|_| String::from_iter((0..random.usize(1..8)).map(|_| pieces[random.usize(..9)])));
        let kept = Vec::from_iter(names.filter_map(|name| plain_path(&name)));
        assert!(kept.len() > 1000);
        assert!(kept.iter().all(|path| path.components().all(|part| matches!(part, Component::Normal(_)))));
        assert_eq!(plain_path(r"hw\.\src/a.js"), Some(PathBuf::from_iter(["hw", "src", "a.js"])));
    }
}
