//! From a student's files to a confined job.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Viewing;
use super::archive::{Allowance, is_zip};
use super::choice::{Choice, some};
use super::entry::{EntryPattern, candidates, tabs_beside};
use super::gathering::gather;
use super::roster::{Part, Submission, name_of};
use crate::encode::Format;
use crate::export::batch::{Entry, Terms};
use crate::export::resolved::digest;
use crate::export::{Input, Job, Task};
use crate::host::paths::{folder_of, resolved};
use crate::host::{Files, Reach, kinds};
use crate::{Error, Result};

/// Zips within zips, in one submission.
const DEEPEST_ZIP: usize = 3;

/// What every submission of a class is run under.
pub struct Class<'a> {
    terms: &'a Terms,
    pub output: PathBuf,
    wanted: Option<(EntryPattern, String)>,
}

/// A submission whose files have been found.
pub struct Prepared {
    pub name: String,
    pub student: Option<String>,
    /// Its own folder of the output.
    pub folder: PathBuf,
    pub entry: Entry,
    /// None if nothing in it can be run.
    choice: Option<Choice>,
    /// Of unpacking it.
    remarks: Vec<String>,
}

impl Prepared {
    /// The file that is run, from the top of the submission.
    pub fn taken(&self) -> Option<String> {
        self.choice.as_ref().map(Choice::name)
    }

    /// Of unpacking it and choosing its entry.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.remarks.iter().cloned().chain(self.choice.as_ref().and_then(Choice::remark))
    }

    /// Whether [`Class::pass_over`] has another file to try.
    pub fn has_rivals(&self) -> bool {
        self.choice.as_ref().is_some_and(Choice::is_open)
    }
}

impl<'a> Class<'a> {
    pub fn new(terms: &'a Terms, entry_pattern: Option<&str>) -> Result<Self> {
        let wanted = entry_pattern.map(|text| EntryPattern::new(text).map(|it| (it, text.to_owned()))).transpose()?;
        Ok(Self { terms, output: terms.shared().output_folder().to_owned(), wanted })
    }

    /// Where zips are unpacked.
    pub fn scratch(&self) -> PathBuf {
        self.output.join(".fragreel").join("unpacked")
    }

    /// A folder of the output for each, which no other has on any system, and which is none of our own files.
    pub fn folders(&self, submissions: &[Submission]) -> Vec<PathBuf> {
        let mut taken = HashSet::new();
        let folder = |submission: &Submission| {
            let safe = submission.name.replace(|c: char| c.is_control() || r#"<>:"/\|?*%"#.contains(c), "_");
            let safe = safe.trim_matches(['.', ' ']);
            let mut name = safe[..safe.floor_char_boundary(120)].to_owned();
            let is_ours = |name: &str| {
                name.is_empty()
                    || name.starts_with('_')
                    || [".html", ".csv", ".png"].iter().any(|it| name.ends_with(it))
            };
            if is_ours(&name.to_lowercase()) {
                name = format!("{}~", name.replacen('_', "~", usize::from(name.starts_with('_'))));
            }
            while !taken.insert(name.to_lowercase()) {
                name.push('~');
            }
            self.output.join(name)
        };
        submissions.iter().map(folder).collect()
    }

    pub fn prepare(&self, submission: &Submission, folder: &Path) -> Prepared {
        let mut remarks = Vec::new();
        let (entry, choice) = match self.find(submission, folder, &mut remarks) {
            Ok(choice) => (self.entry(choice.path(), self.reach(&choice.home, folder), folder), Some(choice)),
            Err(error) => {
                let origin = submission.parts[0].path.clone();
                let reach = self.reach(&origin, folder);
                (Entry { reach, origin, task: Err(error), presets: Vec::new(), guests: Vec::new() }, None)
            }
        };
        let (name, student) = (submission.name.clone(), submission.student.clone());
        Prepared { name, student, folder: folder.to_owned(), entry, choice, remarks }
    }

    /// For one whose entry draws nothing: takes its next candidate, or after the last goes back to the likeliest.
    pub fn pass_over(&self, Prepared { choice, entry, folder, .. }: &mut Prepared) {
        if let Some(choice) = choice {
            choice.pass_over();
            *entry = self.entry(choice.path(), entry.reach.clone(), folder);
        }
    }

    /// The model solution is the user's own, so it reads as a file that is named in any batch does.
    pub fn prepare_reference(&self, path: &Path, folder: &Path) -> Prepared {
        if path.is_dir() || is_zip(path) {
            let parts = vec![Part { path: path.to_owned(), name: name_of(path) }];
            return self.prepare(&Submission { name: "reference".to_owned(), student: None, parts }, folder);
        }
        let home = folder_of(path);
        let reach = Reach { borrows_around: Some(home.to_owned()), ..self.reach(home, folder) };
        let (entry, choice) =
            (self.entry(path, reach, folder), Some(Choice::new(home.to_owned(), vec![path.to_owned()])));
        Prepared {
            name: "reference".to_owned(),
            student: None,
            folder: folder.to_owned(),
            entry,
            choice,
            remarks: vec![],
        }
    }

    fn reach(&self, home: &Path, folder: &Path) -> Reach {
        let readable = self.terms.readable().to_vec();
        Reach { home: home.to_owned(), borrows_around: None, readable, writable: vec![folder.to_owned()] }
    }

    fn find(&self, submission: &Submission, folder: &Path, remarks: &mut Vec<String>) -> Result<Choice> {
        let is_lent = |path: &Path| self.terms.readable().iter().any(|lent| resolved(path).starts_with(resolved(lent)));
        if let Some(link) = submission.parts.iter().find(|part| part.path.is_symlink() && !is_lent(&part.path)) {
            return Err(Error::failed(format!("{} is a link, which could lead anywhere", name_of(&link.path)))
                .hint("if you made it, pass --root with the folder that it leads into"));
        }
        let mut allowance = Allowance::SUBMISSION;
        let mut gather = |parts: &[Part], depth: usize| {
            let home = self.scratch().join(format!("{}-{depth}", digest(&name_of(folder))));
            remarks.extend(gather(parts, &home, &mut allowance)?);
            Ok::<_, Error>(home)
        };
        let mut home = match &submission.parts[..] {
            [only] if only.path.is_dir() || (!is_zip(&only.path) && only.name == name_of(&only.path)) => {
                only.path.clone()
            }
            parts => gather(parts, 0)?,
        };
        for depth in 1.. {
            let files = Files::within(&self.reach(&home, folder));
            let found = candidates(&home, self.wanted.as_ref().map(|(pattern, _)| pattern), &files)?;
            if !found.is_empty() {
                return Ok(Choice::new(home, found));
            }
            let all = files.walk(&home)?;
            let zips = all.iter().filter(|file| is_zip(file) && file.is_file() && !file.is_symlink());
            let zips = Vec::from_iter(zips.map(|zip| Part { path: zip.clone(), name: name_of(zip) }));
            if zips.is_empty() {
                // It will draw nothing, which is the truer verdict.
                if let Some(page) = all.iter().find(|file| kinds::PAGE.holds(file) && self.wanted.is_none()) {
                    return Ok(Choice::new(home, vec![page.clone()]));
                }
                return Err(self.nothing_among(&all));
            }
            if depth >= DEEPEST_ZIP {
                break;
            }
            home = gather(&zips, depth)?;
        }
        Err(Error::failed(format!("its zips within zips pass the limit of {DEEPEST_ZIP} deep")))
    }

    fn nothing_among(&self, all: &[PathBuf]) -> Error {
        let first = |endings: &[&str]| all.iter().find(|file| kinds::ends_in(file, endings)).map(|file| name_of(file));
        if let Some(archive) = all.iter().find(|file| kinds::ARCHIVE.holds(file) && !is_zip(file)).map(|it| name_of(it))
        {
            return Error::unsupported(format!("{archive} is not a zip: unpack it in its place"));
        }
        if let Some((_, pattern)) = &self.wanted {
            return Error::failed(format!("nothing in it matches --entry {pattern}"));
        }
        if let Some(other) =
            first(&["wgsl", "hlsl", "metal", "gdshader", "ts", "tsx", "jsx", "cpp", "py", "pde", "java"])
        {
            return Error::unsupported(format!(
                "it has no page or GLSL shader, and {other} is not something that we run"
            ));
        }
        match all {
            [] => Error::failed("it is empty"),
            _ => Error::failed(format!(
                "it has no page, sketch, shader or preset, only {}",
                some(&Vec::from_iter(all.iter().map(|it| name_of(it))))
            )),
        }
    }

    /// A student's preset says what to draw. Where it goes, and what it may use, are not theirs to say.
    fn entry(&self, origin: &Path, reach: Reach, folder: &Path) -> Entry {
        let (shared, mut entry) = (self.terms.shared(), self.terms.entries(origin.to_owned(), reach).swap_remove(0));
        let format = shared.format.unwrap_or(Format::Gif);
        let home = Some(entry.reach.home.clone()).filter(|home| home.is_dir());
        if let Ok(Task { job, .. }) = &mut entry.task {
            let is_page = job.input.as_deref().is_some_and(|input| matches!(Input::of(input), Input::Page));
            if is_page {
                // The class's values are for its shaders.
                (job.set, job.texture) = Default::default();
            }
            job.pass.extend(tabs_beside(origin, &entry.reach));
            let Job { max_size, script_memory, script_timeout, backend, threads, .. } = shared;
            *job = Job {
                output: vec![Viewing::clip(folder, format)],
                format: Some(format),
                guarded: true,
                root: home.filter(|_| is_page && entry.reach.borrows_around.is_none()),
                shard: None,
                title: None,
                max_size,
                script_memory,
                script_timeout,
                backend,
                threads,
                ..std::mem::take(job)
            };
        }
        entry
    }
}
