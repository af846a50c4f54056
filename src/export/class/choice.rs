//! Which of a submission's candidates is run. One that turns out to draw nothing gives way to the next.

use std::path::{Path, PathBuf};

use super::roster::name_of;
use crate::host::paths::is_aside;

/// Each is a run of its own, and work that lies behind this many empty pages needs `--entry`.
const MOST_TRIED: usize = 8;

pub struct Choice {
    /// The folder or lone file that holds all of the submission.
    pub home: PathBuf,
    /// The likeliest first. There is at least one.
    candidates: Vec<PathBuf>,
    /// Those before it draw nothing.
    taken: usize,
    /// None draws, so the likeliest stands.
    is_settled: bool,
}

impl Choice {
    pub fn new(home: PathBuf, candidates: Vec<PathBuf>) -> Self {
        Self { home, candidates, taken: 0, is_settled: false }
    }

    pub fn path(&self) -> &Path {
        &self.candidates[self.taken]
    }

    /// From the top of the submission.
    pub fn name(&self) -> String {
        self.inside(self.path())
    }

    /// Whether another would be taken if this one drew nothing.
    pub fn is_open(&self) -> bool {
        !self.is_settled && self.is_rival(1)
    }

    pub fn pass_over(&mut self) {
        self.is_settled = !self.is_rival(self.taken + 1);
        self.taken = if self.is_settled { 0 } else { self.taken + 1 };
    }

    pub fn remark(&self) -> Option<String> {
        let names = |paths: &[PathBuf]| some(&Vec::from_iter(paths.iter().map(|path| self.inside(path))));
        let (blank, untried) = (&self.candidates[..self.taken], &self.candidates[self.taken + 1..]);
        let reasons = [
            (!untried.is_empty()).then(|| format!(", rather than {}", names(untried))),
            (!blank.is_empty()).then(|| format!(", as nothing is drawn by {}", names(blank))),
        ];
        let reasons = String::from_iter(reasons.into_iter().flatten());
        (!reasons.is_empty()).then(|| format!("took {}{reasons} (--entry chooses)", self.name()))
    }

    /// An example or the starter code must not be marked in place of work that is blank.
    fn is_rival(&self, place: usize) -> bool {
        let is_aside = |path: &PathBuf| is_aside(Path::new(&self.inside(path)));
        place < MOST_TRIED
            && self.candidates.get(place).is_some_and(|it| !is_aside(it) || is_aside(&self.candidates[0]))
    }

    fn inside(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(inside) if inside != Path::new("") => inside.to_string_lossy().replace('\\', "/"),
            _ => name_of(path),
        }
    }
}

/// The first few, and how many more there are.
pub fn some(names: &[String]) -> String {
    const MOST: usize = 3;
    let more = names.len().checked_sub(MOST + 1).map(|more| format!(" and {} more", more + 1));
    names[..names.len().min(MOST)].join(", ") + &more.unwrap_or_default()
}
