//! Whatever a class's zip holds, it is unpacked into plain files within one folder, and each has at most one owner.
#![allow(clippy::disallowed_methods)]

use std::collections::HashSet;
use std::io::{Cursor, Write};

use fastrand::Rng;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::roster::Roster;
use crate::host::Shown;
use crate::testing::{damaged, try_seeds};

const NAMES: [&str; 8] = [
    "doejane_LATE_123_4567_sketch-1.js",
    "Jane Doe_123_assignsubmission_file/hw/index.html",
    "export/submission_1/a.frag",
    "submission_metadata.yml",
    r"bob\src\main.js",
    "../../up.frag",
    "link/through.js",
    "link",
];
const WORDS: &str = "../ ..\\ / C: link . ... con __MACOSX .git zip é _ a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u";
const METADATA: &str = "submission_1: &one\n  :submitters:\n  - :name: Jane\n    :sid: '1'\nsubmission_2: *one\n";

fn zip(rng: &mut Rng) -> Vec<u8> {
    let (words, mut zip) = (Vec::from_iter(WORDS.split(' ')), ZipWriter::new(Cursor::new(Vec::new())));
    for _ in 0..rng.u32(1..6) {
        let (name, options) = (rng.choice(NAMES).unwrap(), SimpleFileOptions::default().large_file(rng.bool()));
        let name = if rng.bool() { damaged(name, &words, rng) } else { name.to_owned() };
        // A name that is there already is refused.
        _ = match rng.u32(..8) {
            0 => zip.add_symlink(name, "../..", options),
            1 => zip.add_directory(name, options),
            _ => zip.start_file(name, options).map(|()| write!(zip, "{}", damaged(METADATA, &words, rng)).unwrap()),
        };
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    for _ in 0..rng.u32(..3) {
        let (at, any) = (rng.usize(..bytes.len()), rng.u8(..));
        bytes[at] = rng.choice([0, 255, b'/', any]).unwrap();
    }
    bytes
}

fn is_unpacked(rng: &mut Rng) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (class, scratch) = (folder.path().join("class.zip"), folder.path().join("a/b/c/unpacked"));
    std::fs::write(&class, zip(rng)).unwrap();
    let roster = Roster::read(&class, &scratch, &[]);
    for entry in WalkDir::new(folder.path()).into_iter().map(Result::unwrap) {
        let is_expected =
            entry.path() == class || entry.path().starts_with(&scratch) || scratch.starts_with(entry.path());
        assert!(is_expected && !entry.path_is_symlink(), "{}", entry.path().shown());
    }
    let Ok(Roster { submissions, .. }) = roster else { return false };
    let mut owned = HashSet::new();
    for part in submissions.iter().flat_map(|submission| &submission.parts) {
        assert!(part.path.starts_with(&scratch) && owned.insert(&part.path), "{}", part.path.shown());
    }
    true
}

#[test]
fn damaged_zips_stay_within_their_folder() {
    try_seeds(0..200, is_unpacked);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_zips_stay_within_their_folder() {
    try_seeds(200..60_000, is_unpacked);
}
