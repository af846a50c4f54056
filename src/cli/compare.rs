//! `test` and `diff`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Verdict;
use super::console::Console;
use super::spread::{side_by_side, spread};
use crate::Result;
use crate::compare::{Case, Comparer, Report};
use crate::export::batch::{self, Entry};
use crate::export::reference::{Checked, Tester, failures};
use crate::export::{Job, TestSettings};
use crate::source::{Files, Host, Message, Reporter};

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
    /// An image, a GIF or APNG, or a folder of PNG frames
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
    pub fn run(self, console: &Console) -> Result<Verdict> {
        let flags = Job { test: TestSettings { size: self.flags.size, ..self.judging.settings.clone() }, ..self.flags };
        let mut entries = batch::plan(&self.paths, &flags, &Job::default(), &Files::default())?;
        let tasks = entries.iter().filter_map(|entry| entry.task.as_ref().ok());
        batch::refuse_collisions(tasks.map(|task| (task.name(), task.reference_stem().with_added_extension("*.png"))))?;
        let has_tests = !entries.is_empty();
        if let Some(shard) = flags.shard {
            entries = shard.deal(entries);
        }
        let is_spare_shard = has_tests && entries.is_empty();

        let folder = &self.judging.folder(&flags, "test");
        let tester =
            Tester { folder, update: self.update, update_by: "`fragreel test --update`", backend: flags.backend };
        let advance = console.count(entries.len());
        let check = |_: &mut (), entry: &Entry| {
            let (console, name) = (console.clone(), entry.name());
            let reporter = Reporter::new(move |message: Message<'_>| console.show_about(&name, message));
            let checked = match &entry.task {
                Ok(task) => tester.task(task, &Host { reporter, ..Host::default() }),
                Err(error) => vec![Case::failed(entry.name(), error.to_string()).into()],
            };
            advance(1);
            checked
        };
        let checked: Vec<Checked> =
            spread(&entries, side_by_side(flags.threads), check).into_iter().flatten().collect();
        let updated =
            checked.iter().filter(|checked| checked.updated).map(|checked| checked.case.name.clone()).collect();
        let cases = checked.into_iter().map(|checked| checked.case).collect();
        let verdict = self.judging.conclude(&Report { cases }, updated, folder, console)?;
        Ok(if is_spare_shard { Verdict::Passed } else { verdict })
    }
}

impl Diff {
    pub fn run(&self, console: &Console) -> Result<Verdict> {
        let job = Job { test: self.judging.settings.clone(), ..Job::default() };
        job.check()?;
        let folder = &self.judging.folder(&job, "diff");
        let cases = Comparer { folder, tolerance: job.test.tolerance() }.paths(&self.expected, &self.actual)?;
        self.judging.conclude(&Report { cases }, Vec::new(), folder, console)
    }
}

impl Judging {
    fn folder(&self, job: &Job, command: &str) -> PathBuf {
        self.report.clone().unwrap_or_else(|| job.output_folder().join(command))
    }

    fn conclude(&self, report: &Report, updated: Vec<String>, folder: &Path, console: &Console) -> Result<Verdict> {
        let page = report.write_html(folder)?.map(|page| page.display().to_string());
        if let Some(path) = &self.junit {
            report.write_junit(path)?;
        }
        let mut text: String = updated.iter().map(|path| format!("wrote {path}\n")).collect();
        text += &format!("{}{}\n", failures(report), report.summary());
        text.extend(page.iter().map(|page| format!("{page}\n")));
        let mut object = report.json();
        (object["updated"], object["report"]) = (updated.into(), page.into());
        console.result(&text, object)?;
        Ok(Verdict::of(report.passed()))
    }
}
