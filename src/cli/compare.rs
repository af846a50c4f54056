//! `test` and `diff`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, Ending};
use super::patterns;
use super::spread::{side_by_side, size_pool, spread};
use crate::Result;
use crate::compare::{Case, Comparer, Report};
use crate::export::batch::{self, Entry, Terms};
use crate::export::reference::{Checked, Claims, Tested, Tester, failures};
use crate::export::{Job, TestSettings};
use crate::host::{Files, Host, Message, Reporter, Shown};

#[derive(Args)]
pub struct Test {
    /// Folders of presets, and presets, shaders or pages
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the references
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    flags: Job,
}

#[derive(Args)]
pub struct Diff {
    /// An image, a GIF, APNG or WebP, or a folder of PNG frames
    expected: PathBuf,
    /// What to compare with it
    actual: PathBuf,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Args)]
struct Judging {
    #[command(flatten)]
    settings: TestSettings,
    /// Where a failure's pictures and report.html go [default: output/test or output/diff]
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Test {
    pub fn run(mut self, console: &Console) -> Result<Ending> {
        self.paths = patterns::expand(&self.paths)?;
        let flags = Job { test: TestSettings { size: self.flags.size, ..self.judging.settings.clone() }, ..self.flags };
        let entries = Terms::new(flags.clone(), None)?.plan(&self.paths)?;
        size_pool(flags.threads);
        let tasks = entries.iter().filter_map(|entry| entry.task.as_ref().ok());
        batch::refuse_collisions(tasks.map(|task| (task.name(), task.reference_stem().with_added_extension("*.png"))))?;
        let positions = Vec::from_iter(0..entries.len());
        let own = flags.shard.map_or_else(|| positions.clone(), |shard| shard.deal(positions.clone()));

        let (folder, files) = (&self.judging.folder(&flags, "test"), Files::default());
        let tester =
            Tester { folder, update: self.update, update_by: "`fragreel test --update`", backend: flags.backend };
        let advance = console.count(own.len());
        let mut tested = Vec::from_iter(entries.iter().map(|_| None));
        let results = spread(&own, side_by_side(flags.threads), |(), &position| {
            let tested = test(&entries[position], &tester, &files, console);
            advance(1);
            tested
        });
        own.iter().zip(results).for_each(|(&position, result)| tested[position] = Some(result));

        // A folder's own leftovers are the first shard's to report.
        let is_first = flags.shard.is_none_or(|shard| shard.index() == 1);
        let folders = self.paths.iter().filter(|path| is_first && path.is_dir());
        let in_folders = folders.map(|folder| batch::files_in(folder)).collect::<Result<Vec<_>>>()?.concat();
        let leftovers = claims(&entries, &tested, &files).leftovers(&in_folders);

        let conclude =
            |(entry, tested): (&Entry, Option<Tested>)| Some(tested?.conclude(&files.narrowed_to(&entry.reach)));
        let mut checked = Vec::from_iter(entries.iter().zip(tested).filter_map(conclude).flatten());
        for left in leftovers.into_iter().map(Checked::left_over) {
            match &left.case.failure {
                Some(why) if self.update => console.show_about(&left.case.name, Message::Warning(why)),
                _ => checked.push(left),
            }
        }
        let is_spare_shard = !entries.is_empty() && checked.is_empty();
        let updated =
            checked.iter().filter(|checked| checked.updated).map(|checked| checked.case.name.clone()).collect();
        let cases = checked.into_iter().map(|checked| checked.case).collect();
        let ending = self.judging.conclude(&Report { cases }, self.update.then_some(updated), folder, console)?;
        Ok(if is_spare_shard { Ending::Passed } else { ending })
    }
}

/// `files` gathers the inputs of the whole call.
fn test(entry: &Entry, tester: &Tester<'_>, files: &Files, console: &Console) -> Tested {
    let (consent, console, name) = (console.consent(), console.clone(), entry.name());
    let reporter = Reporter::new(move |message: Message<'_>| console.show_about(&name, message));
    match &entry.task {
        Ok(task) => tester.task(task, &Host { reporter, files: files.narrowed_to(&entry.reach), consent }),
        Err(error) => Tested::broken(Case::failed(entry.name(), error.to_string())),
    }
}

/// Also tells `files` of the inputs that jobs name, whether or not they ran here.
fn claims(entries: &[Entry], tested: &[Option<Tested>], files: &Files) -> Claims {
    let mut claims = Claims::default();
    for (entry, tested) in entries.iter().zip(tested) {
        match &entry.task {
            Ok(task) => claims.add(task, tested.as_ref().and_then(Tested::references).as_deref()),
            Err(_) => claims.add_broken(&entry.origin),
        }
        entry.job().into_iter().flat_map(Job::inputs).for_each(|input| files.protect(&input));
    }
    claims.account_for(&files.inputs());
    claims
}

impl Diff {
    pub fn run(&self, console: &Console) -> Result<Ending> {
        let job = Job { test: self.judging.settings.clone(), ..Job::default() };
        job.check()?;
        let folder = &self.judging.folder(&job, "diff");
        let cases = Comparer { folder, tolerance: job.test.tolerance() }.paths(&self.expected, &self.actual)?;
        self.judging.conclude(&Report { cases }, None, folder, console)
    }
}

impl Judging {
    fn folder(&self, job: &Job, command: &str) -> PathBuf {
        self.report.clone().unwrap_or_else(|| job.output_folder().join(command))
    }

    fn conclude(
        &self,
        report: &Report,
        updated: Option<Vec<String>>,
        folder: &Path,
        console: &Console,
    ) -> Result<Ending> {
        let summary =
            updated.as_ref().map_or_else(|| report.summary(), |written| report.summary_of_update(written.len()));
        let updated = updated.unwrap_or_default();
        let page = report.write_html(folder)?.map(|page| page.shown());
        if let Some(path) = &self.junit {
            report.write_junit(path)?;
        }
        let mut text: String = updated.iter().map(|path| format!("wrote {path}\n")).collect();
        text += &format!("{}{summary}\n", failures(report));
        text.extend(page.iter().map(|page| format!("{page}\n")));
        let mut object = report.json();
        (object["updated"], object["report"]) = (updated.into(), page.into());
        console.result(&text, object)?;
        Ok(Ending::of(report.passed()))
    }
}
