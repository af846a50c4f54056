//! A folder of PNG files as the frames of a clip.

use std::path::{Path, PathBuf};

use crate::host::kinds::ends_in;
use crate::host::{Files, Shown};
use crate::{Error, Result};

/// A file's name around its last number, so that frame 10 sorts after frame 9.
fn split_name(file: &Path) -> (String, Option<u64>, String) {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let through_number = stem.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let before = through_number.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (before.to_owned(), through_number[before.len()..].parse().ok(), stem[through_number.len()..].to_owned())
}

pub fn is_png(file: &Path) -> bool {
    ends_in(file, &["png"])
}

/// In the order of their numbers.
pub fn pngs_in(folder: &Path, gate: &Files) -> Result<Vec<PathBuf>> {
    let mut files = gate.list(folder)?;
    files.retain(|file| {
        // macOS leaves a hidden `._name.png` beside each file on some disks.
        let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && is_png(file) && !file.is_dir()
    });
    if files.is_empty() {
        return Err(Error::failed(format!("{} has no PNG files", folder.shown())));
    }
    files.sort_by_cached_key(|file| (split_name(file), file.clone()));
    Ok(files)
}

/// A folder's PNG files in order, each with its number. They must be of one sequence.
pub fn numbered_frames(folder: &Path, gate: &Files) -> Result<Vec<(PathBuf, u64)>> {
    let files = pngs_in(folder, gate)?;
    for [earlier, later] in files.array_windows() {
        let ((before, number, after), next) = (split_name(earlier), split_name(later));
        let (earlier, later) = (earlier.shown(), later.shown());
        let problem = match number.zip(next.1).filter(|_| (&before, &after) == (&next.0, &next.2)) {
            Some((number, next_number)) if number == next_number => {
                format!("{earlier} and {later} are both frame {number}")
            }
            Some(_) => continue,
            None => format!("{earlier} and {later} are not frames of one numbered sequence"),
        };
        return Err(Error::failed(problem));
    }
    Ok(files.into_iter().map(|file| (file.clone(), split_name(&file).1.unwrap_or(0))).collect())
}
