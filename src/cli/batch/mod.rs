//! `batch`: many jobs, each in a process that can fail alone.

mod pool;
mod worker;

use std::path::{PathBuf, is_separator};
use std::time::Duration;

use clap::Args;
use indicatif::DecimalBytes;
use serde_json::json;

use super::Verdict;
use super::console::{Console, table};
use crate::encode::Target;
use crate::export::batch::{self, Entry, Outcome, Status, gallery};
use crate::export::{Job, Seconds, Task};
use crate::source::Files;
use crate::{Error, Result};

#[derive(Args)]
pub struct Batch {
    /// Folders of presets, and presets, shaders, pages or scenes
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Defaults for every job
    #[arg(long, value_name = "FILE")]
    preset: Option<PathBuf>,
    /// Fail a job that takes longer than this
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// Render also what is up to date
    #[arg(long)]
    force: bool,
    /// Write index.html into the output folder, with the results and their source
    #[arg(long)]
    gallery: bool,
    #[command(flatten)]
    flags: Job,
}

/// A line of the closing table.
struct Row {
    outcome: Outcome,
    time: Duration,
}

impl From<Outcome> for Row {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, time: Duration::ZERO }
    }
}

impl Batch {
    pub fn run(mut self, console: &Console) -> Result<Verdict> {
        let shard = self.flags.shard.take();
        // Many jobs cannot share one output, so a folder after -o is where they all go.
        if let [only] = &self.flags.output[..]
            && (only.is_dir()
                || only.to_string_lossy().ends_with(is_separator)
                || only.extension().is_none() && only.as_os_str() != "-")
        {
            self.flags.output_dir = self.flags.output.pop();
        }
        let files = Files::default();
        let defaults = self.preset.as_ref().map_or(Ok(Job::default()), |path| Job::from_preset(path, &files))?;
        if worker::is_wanted() {
            worker::serve(&self.flags, &defaults);
        }

        let timeout = self.timeout.map(timeout).transpose()?;
        let mut entries = self.plan(&defaults, &files)?;
        if let Some(shard) = shard {
            entries = shard.deal(entries);
        }
        let shared = self.flags.clone().over(defaults);
        let name = shard.map_or("index.html".to_owned(), |shard| format!("index-{}.html", shard.index()));
        let page = self.gallery.then(|| shared.output_folder().join(name));
        page.as_deref().map(gallery::claim).transpose()?;

        let known = |entry: &Entry| match &entry.task {
            Err(error) => Some(Outcome::failed(error)),
            Ok(_) if self.force => None,
            Ok(task) => batch::up_to_date(&task.job, &files),
        };
        let known: Vec<_> = entries.iter().map(known).collect();
        let pending: Vec<_> = entries.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(e, _)| e).collect();
        let mut rendered = pool::run(&pending, shared.threads, timeout, console).into_iter();
        let rows: Vec<_> =
            known.into_iter().filter_map(|known| known.map(Row::from).or_else(|| rendered.next())).collect();

        if let Some(page) = &page {
            gallery::write(page, entries.iter().zip(rows.iter().map(|row| &row.outcome)))?;
        }
        report(&entries, &rows, page, console)
    }

    fn plan(&self, defaults: &Job, files: &Files) -> Result<Vec<Entry>> {
        let entries = batch::plan(&self.paths, &self.flags, defaults, files)?;
        if entries.is_empty() {
            return Err(Error::usage("there is no preset to render in these folders")
                .hint("name shaders and pages themselves, as in: fragreel batch */index.html"));
        }
        let tasks: Vec<_> = entries.iter().filter_map(|entry| entry.task.as_ref().ok()).collect();
        let prints = |task: &&&Task| task.job.targets().is_ok_and(|targets| targets.iter().any(Target::is_stdout));
        if let Some(task) = tasks.iter().find(prints) {
            return Err(Error::usage(format!("{} cannot write to standard output in a batch", task.name())));
        }
        batch::refuse_conflicts(&tasks).map(|()| entries)
    }
}

fn timeout(Seconds(seconds): Seconds) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| Error::usage(format!("`timeout` must be a positive time, not {seconds}")))
}

fn report(entries: &[Entry], rows: &[Row], page: Option<PathBuf>, console: &Console) -> Result<Verdict> {
    let (mut lines, mut jobs) = (Vec::new(), Vec::new());
    for (entry, Row { outcome, time }) in entries.iter().zip(rows) {
        let mut job = json!(outcome);
        (job["name"], job["seconds"]) = (entry.name().into(), time.as_secs_f64().into());
        let status = job["status"].as_str().unwrap_or_default().to_owned();
        let result = match &outcome.error {
            Some(error) => {
                console.say(format!("{}: {error}", entry.name()));
                error.lines().next().unwrap_or_default().to_owned()
            }
            None => {
                let outputs =
                    outcome.outputs.iter().map(|output| format!("{} ({})", output.path, DecimalBytes(output.bytes)));
                outputs.collect::<Vec<_>>().join(", ")
            }
        };
        let time = if time.is_zero() { String::new() } else { format!("{:.2} s", time.as_secs_f64()) };
        lines.push([status, entry.name(), time, result]);
        jobs.push(job);
    }
    let count = |status| rows.iter().filter(|row| row.outcome.status == status).count();
    let [rendered, skipped, failed] = [Status::Rendered, Status::Skipped, Status::Failed].map(count);
    let page = page.map(|page| page.display().to_string());
    let mut text = table(&lines) + &format!("{rendered} rendered, {skipped} skipped, {failed} failed\n");
    text.extend(page.iter().map(|page| format!("{page}\n")));
    let object = json!({"jobs": jobs, "rendered": rendered, "skipped": skipped, "failed": failed, "gallery": page});
    console.result(&text, object)?;
    Ok(Verdict::of(failed == 0))
}
