//! Differences between images, animations and folders of frames, and their report.

mod clips;
mod frames;
mod pixels;
mod report;
mod still;
mod tags;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use pixels::{Difference, Tolerance};
pub use report::Report;
pub use still::{Still, read_image};

use crate::Result;
use crate::encode::Picture;
use crate::host::Files;

/// One comparison and how it went.
#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// Why it failed, in a sentence.
    pub failure: Option<String>,
    pub difference: Option<Difference>,
    pub pictures: Option<Pictures>,
}

impl Case {
    /// A failure with nothing to show, such as a missing reference.
    pub fn failed(name: impl Into<String>, why: impl Into<String>) -> Self {
        Self { name: name.into(), failure: Some(why.into()), difference: None, pictures: None }
    }

    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }

    pub fn judge(name: &str, expected: &Still, actual: &Still, tolerance: Tolerance) -> Self {
        let (expected_size, actual_size) = (expected.image.size(), actual.image.size());
        if expected_size != actual_size {
            return Self::failed(name, format!("the size is {actual_size}, not {expected_size}"));
        }
        let mut difference = Difference::between(&expected.image, &actual.image, tolerance);
        if let (Some(fine), Some(other), 0) = (&expected.deep, &actual.deep, tolerance.levels) {
            difference.count_finer([&expected.image, &actual.image], [fine, other]);
        }
        let failure = if !difference.is_within(tolerance) {
            Some(difference.to_string())
        } else if expected.color_space != actual.color_space {
            let [expected, actual] = [expected, actual].map(|side| side.color_space.as_deref().unwrap_or("sRGB"));
            Some(format!("its colours are tagged as {actual}, not {expected}"))
        } else {
            (expected.moves_on || actual.moves_on).then(|| "an animation stands in the place of one frame".to_owned())
        };
        Self { name: name.to_owned(), failure, difference: Some(difference), pictures: None }
    }
}

/// The PNG files that show a failure.
#[derive(Clone, Debug)]
pub struct Pictures {
    pub expected: PathBuf,
    pub actual: PathBuf,
    /// Images of different sizes have none.
    pub difference: Option<PathBuf>,
}

/// Compares, and writes the pictures of failures to one folder, where their [`Report`] goes too.
pub struct Comparer<'a> {
    pub folder: &'a Path,
    pub tolerance: Tolerance,
}

impl Comparer<'_> {
    pub fn stills(&self, name: &str, expected: &Still, actual: &Still) -> Result<Case> {
        self.illustrate(Case::judge(name, expected, actual, self.tolerance), [expected, actual])
    }

    fn illustrate(&self, case: Case, sides: [&Still; 2]) -> Result<Case> {
        if case.passed() {
            return Ok(case);
        }
        let mut stem = file_stem(&case.name);
        let paths = |stem: &str| {
            ["expected", "actual", "difference"].map(|kind| self.folder.join(format!("{stem}.{kind}.png")))
        };
        let is_input = |path: &PathBuf| {
            sides
                .iter()
                .filter_map(|side| side.file.as_ref())
                .any(|file| same_file::is_same_file(file, path).unwrap_or(false))
        };
        while paths(&stem).iter().any(is_input) {
            stem.push('_');
        }
        let [expected, actual, difference] = paths(&stem);
        let difference = case.difference.map(|_| difference);
        let write_side = |path: &Path, Still { image, file, .. }: &Still| {
            // Copying a PNG is far quicker than making it again.
            let copy = file
                .as_ref()
                .and_then(|file| Files::default().read(file).ok())
                .filter(|bytes| bytes.starts_with(b"\x89PNG"));
            Files::default().write(path, &copy.unwrap_or_else(|| crate::encode::encode_png(image)))
        };
        let write_difference = |path: &PathBuf| {
            Files::default().write(
                path,
                &Picture::Indexed(pixels::highlight(&sides[0].image, &sides[1].image, self.tolerance)).to_png(),
            )
        };
        let ((first, second), third) = rayon::join(
            || rayon::join(|| write_side(&expected, sides[0]), || write_side(&actual, sides[1])),
            || difference.iter().try_for_each(write_difference),
        );
        first.and(second).and(third)?;
        Ok(Case { pictures: Some(Pictures { expected, actual, difference }), ..case })
    }
}

/// Safe in any file system and in an address. The hash keeps apart names that differ only in what is left out.
fn file_stem(name: &str) -> String {
    const LONGEST: usize = 80;
    let words =
        Vec::from_iter(name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    let readable = words.join("-");
    format!("{}_{}", &readable[readable.len().saturating_sub(LONGEST)..], &blake3::hash(name.as_bytes()).to_hex()[..6])
}
