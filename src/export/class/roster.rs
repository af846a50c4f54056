//! Which of the things in a course site's export belong to which student.
//!
//! | Site | At the top |
//! |---|---|
//! | Canvas | `doejane_LATE_123_4567_sketch.js`: the name, perhaps LATE, the student's number, the file's, and its name |
//! | Moodle | `Jane Doe_123_assignsubmission_file/`, or the same words before each file's name |
//! | Gradescope | One folder, with a `submission_123/` each and `submission_metadata.yml` |
//! | GitHub Classroom | One folder, with a repository each |

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::archive::{Allowance, is_zip, unpack};
use super::gradescope;
use crate::export::resolved::digest;
use crate::host::paths::identity;
use crate::host::{Files, Shown, kinds, unpacked};
use crate::{Error, Result};

const GRADESCOPE_NAMES: &str = "submission_metadata.yml";

/// One student's work, as it lies in the export.
pub struct Submission {
    pub name: String,
    /// Where the site gives it apart from the name.
    pub student: Option<String>,
    pub parts: Vec<Part>,
}

/// A folder, a zip or a file.
pub struct Part {
    pub path: PathBuf,
    /// What the student called it; empty for a folder that the site made.
    pub name: String,
}

pub struct Roster {
    pub submissions: Vec<Submission>,
    pub warnings: Vec<String>,
}

impl Roster {
    /// `class` is a folder or a zip, which is unpacked under `scratch`. `others` are the user's own, not submissions.
    pub fn read(class: &Path, scratch: &Path, others: &[PathBuf]) -> Result<Self> {
        let (files, mut warnings) = (Files::default(), Vec::new());
        let others: HashSet<PathBuf> = others.iter().map(|path| identity(path)).collect();
        let (mut top, mut zips) = (class.to_owned(), 0);
        loop {
            if top.is_file() && is_zip(&top) {
                let (zip, fingerprint) = (top.clone(), files.hash(&top).unwrap_or_default());
                top = scratch.join(format!("{}-{zips}", digest(&class.as_os_str().as_encoded_bytes())));
                warnings.extend(unpacked::refresh(&top, &fingerprint, |into| {
                    Ok(Vec::from_iter(unpack(&zip, into, Path::new(""), &mut { Allowance::CLASS })?))
                })?);
                zips += 1;
            } else if top.is_file() {
                return Err(Error::usage(format!("{} is neither a folder nor a zip", top.shown())));
            }
            let mut items = files.list(&top)?;
            items.retain(|item| !is_clutter(item) && !others.contains(&identity(item)));
            match &items[..] {
                [only] if only.is_dir() && !only.is_symlink() && is_around_class(only) => top = only.clone(),
                _ => return Ok(Self { submissions: group(&items, &top), warnings }),
            }
        }
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_clutter(item: &Path) -> bool {
    let name = name_of(item);
    let known = ["__MACOSX", "node_modules", "Thumbs.db", "desktop.ini", GRADESCOPE_NAMES];
    name.starts_with('.') || name.starts_with("~$") || known.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// A class of one is also a lone folder, but holds one piece of work rather than several.
fn is_around_class(folder: &Path) -> bool {
    let files = Files::default();
    let items = files.list(folder).unwrap_or_default();
    if items.iter().any(|item| name_of(item) == GRADESCOPE_NAMES || site_prefix(&name_of(item)).is_some()) {
        return site_prefix(&name_of(folder)).is_none();
    }
    let runs_its_neighbours = |page: &PathBuf| {
        let html = kinds::PAGE.holds(page).then(|| source_text(page)).flatten().unwrap_or_default();
        let names_one = || items.iter().any(|other| other != page && html.contains(&name_of(other)));
        html.contains("<script") && (name_of(page) == "index.html" || names_one())
    };
    let is_work =
        |file: &PathBuf| is_zip(file) || [kinds::PAGE, kinds::SHADER, kinds::SCRIPT].iter().any(|it| it.holds(file));
    let holds_work = |item: &&PathBuf| !is_clutter(item) && files.walk(item).is_ok_and(|all| all.iter().any(is_work));
    site_prefix(&name_of(folder)).is_none()
        && !folder.join("package.json").exists()
        && !items.iter().any(runs_its_neighbours)
        && items.iter().filter(holds_work).nth(1).is_some()
}

/// The student, and what follows the site's additions.
fn site_prefix(name: &str) -> Option<(&str, &str)> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let moodle = r"^(.+?)_assignsubmission_[a-z]+_?(.*)$";
        let canvas = r"^((?:LATE_)?anon_[0-9A-Za-z]+|[^ .]+?_[0-9]+)_[0-9]+_(.+)$";
        let canvas_typed = r"^([^ .]+_[0-9]+)_((?:text|link)\.html)$";
        [moodle, canvas, canvas_typed].map(|pattern| Regex::new(pattern).expect("it is valid"))
    });
    let found = PATTERNS.iter().find_map(|pattern| pattern.captures(name))?;
    Some((found.get(1)?.as_str(), found.get(2)?.as_str()))
}

/// `cs_480_1_alice.zip` has Canvas's form too. But Canvas gives each file a number of its own, and no student hands in
/// all of a class's zips or shaders.
fn are_a_sites_names(items: &[PathBuf]) -> bool {
    let names =
        Vec::from_iter(items.iter().map(|item| name_of(item)).filter(|name| !name.contains("_assignsubmission_")));
    let split =
        Vec::from_iter(names.iter().filter_map(|name| site_prefix(name).map(|(student, rest)| (name, student, rest))));
    let numbered: HashSet<_> = split.iter().map(|(name, _, rest)| &name[..name.len() - rest.len()]).collect();
    let is_piece = |rest: &&str| {
        is_zip(Path::new(rest)) || kinds::SHADER.holds(Path::new(rest)) || kinds::PAGE.holds(Path::new(rest))
    };
    let pieces = Vec::from_iter(split.iter().map(|(.., rest)| *rest).filter(is_piece));
    let are_rivals =
        pieces.len() > 1 && pieces.iter().all(|it| Path::new(it).extension() == Path::new(pieces[0]).extension());
    numbered.len() == split.len() && !(are_rivals && split.iter().all(|(_, student, _)| *student == split[0].1))
}

fn group(items: &[PathBuf], top: &Path) -> Vec<Submission> {
    let mut by_student: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    let mut by_word: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    let (mut alone, is_from_site) = (Vec::new(), are_a_sites_names(items));
    for path in items {
        let name = name_of(path);
        let part = |name: &str| Part { path: path.clone(), name: name.to_owned() };
        let is_loose = !path.is_dir() && !is_zip(path);
        match (
            site_prefix(&name).filter(|(_, rest)| is_from_site && (!path.is_dir() || rest.is_empty())),
            name.split_once('_'),
        ) {
            (Some((student, rest)), _) => by_student.entry(student.to_owned()).or_default().push(part(rest)),
            (None, Some((word, rest))) if is_loose => by_word.entry(word.to_owned()).or_default().push(part(rest)),
            _ => alone.push(path.clone()),
        }
    }
    // `alice_index.html` and `alice_main.js` are one piece if the first asks for `main.js`.
    for (word, parts) in by_word {
        if belong_together(&parts) && !by_student.contains_key(&word) {
            by_student.insert(word, parts);
        } else {
            alone.extend(parts.into_iter().map(|part| part.path));
        }
    }
    let metadata = Some(top.join(GRADESCOPE_NAMES)).filter(|path| path.is_file());
    let students =
        gradescope::students(&metadata.and_then(|path| Files::default().read_text(&path).ok()).unwrap_or_default());
    let grouped = by_student.into_iter().map(|(name, parts)| Submission { name, student: None, parts });
    let single = alone.into_iter().map(|path| {
        let own = name_of(&path);
        let name = if is_zip(&path) && !path.is_dir() { name_of(&path.with_extension("")) } else { own.clone() };
        Submission { name, student: students.get(&own).cloned(), parts: vec![Part { path, name: own }] }
    });
    let mut submissions = Vec::from_iter(grouped.chain(single));
    submissions.sort_by(|a, b| a.name.cmp(&b.name));
    submissions
}

fn belong_together(parts: &[Part]) -> bool {
    let asks_for =
        |part: &Part, other: &Part| mentions(&part.path, &other.name) && !mentions(&part.path, &name_of(&other.path));
    parts.iter().filter(|part| kinds::PAGE.holds(&part.path)).count() <= 1
        && parts.len() <= 100
        && parts.iter().any(|part| parts.iter().any(|other| other.path != part.path && asks_for(part, other)))
}

fn mentions(file: &Path, name: &str) -> bool {
    source_text(file).is_some_and(|text| text.contains(name))
}

/// Of a page, script, shader or preset.
pub fn source_text(file: &Path) -> Option<String> {
    let is_text = [kinds::PAGE, kinds::SCRIPT, kinds::SHADER, kinds::PRESET].iter().any(|kind| kind.holds(file));
    (is_text && file.is_file() && !file.is_symlink()).then(|| Files::default().read_text(file).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sites_additions_are_told_from_the_students_own_name_for_a_file() {
        for (name, expected) in [
            ("doejane_123_4567_hw_2_3_a.js", Some(("doejane_123", "hw_2_3_a.js"))),
            ("doejane_LATE_123_4567_index.html", Some(("doejane_LATE_123", "index.html"))),
            ("LATE_anon_a1B2c_4567_a.frag", Some(("LATE_anon_a1B2c", "a.frag"))),
            ("doejane_123_text.html", Some(("doejane_123", "text.html"))),
            ("Jane Doe_123_assignsubmission_file_", Some(("Jane Doe_123", ""))),
            ("Jane Doe_123_assignsubmission_file", Some(("Jane Doe_123", ""))),
            ("Jane Doe_123_assignsubmission_file_my_hw.zip", Some(("Jane Doe_123", "my_hw.zip"))),
            ("submission_123", None),
            ("hw_3_alice.zip", None),
        ] {
            assert_eq!(site_prefix(name), expected, "{name}");
        }
    }
}
