//! `batch`: many jobs, each in a process that can fail alone.

mod class;
mod pool;
mod process;
mod table;
pub mod worker;

use std::path::{PathBuf, is_separator};
use std::time::Duration;

use clap::Args;

use super::console::{Console, Ending};
use super::patterns;
use crate::encode::Destination;
use crate::export::batch::gallery::{self, Card};
use crate::export::batch::{self, Entry, Stamps, Terms};
use crate::export::{Job, Seconds, Task};
use crate::{Error, Result};
use class::Marking;
use pool::{Assignment, Pool};

#[derive(Args)]
pub struct Batch {
    /// Folders of presets, and presets, shaders, pages or scenes
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Defaults for every job
    #[arg(long, value_name = "FILE")]
    preset: Option<PathBuf>,
    /// Fail a job that takes longer than this [default: none, or 60 for a submission]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// Render also what is up to date
    #[arg(long)]
    force: bool,
    /// Write index.html into the output folder, with the results and their source
    #[arg(long)]
    gallery: bool,
    /// PATH is a class: give a verdict on each folder, zip or file in it, with a gallery and results.csv
    #[arg(long)]
    submissions: bool,
    /// Which file of each submission to run, as in "hw3/*.html" [default: the likeliest]
    #[arg(long, value_name = "PATTERN", requires = "submissions")]
    entry: Option<String>,
    /// The model solution, to show beside each submission
    #[arg(long, value_name = "FILE", requires = "submissions")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    flags: Job,
}

impl Batch {
    pub fn run(mut self, console: &Console) -> Result<Ending> {
        self.paths = patterns::expand(&self.paths)?;
        let shard = self.flags.shard.take();
        // Many jobs cannot share one output, so a folder after -o is where they all go.
        if let [only] = &self.flags.output[..]
            && (only.is_dir()
                || only.to_string_lossy().ends_with(is_separator)
                || only.extension().is_none() && only.as_os_str() != "-")
        {
            self.flags.output_dir = self.flags.output.pop();
        }
        let timeout = self.timeout.map(timeout).transpose()?;
        let terms = Terms::new(self.flags, self.preset.as_deref())?;
        let shared = terms.shared();
        let stamps = Stamps::new(shared.output_folder());
        let pool = Pool { shared: &shared, stamps: &stamps, timeout, force: self.force, console };
        if self.submissions {
            let (entry, reference) = (self.entry.as_deref(), self.reference.as_deref());
            return Marking { paths: &self.paths, entry, reference, shard, terms: &terms }.run(pool);
        }
        let mut entries = plan(&terms, &self.paths)?;
        if let Some(shard) = shard {
            entries = shard.deal(entries);
        }
        let name = shard.map_or("index.html".to_owned(), |shard| format!("index-{}.html", shard.index()));
        let page = self.gallery.then(|| shared.output_folder().join(name));
        page.as_deref().map(gallery::claim).transpose()?;

        let assignments = entries.iter().map(|entry| Assignment { name: entry.name(), entry, viewing: None });
        let rows = pool.run(&Vec::from_iter(assignments));
        if let Some(page) = &page {
            let mut cards =
                Vec::from_iter(entries.iter().zip(&rows).map(|(entry, row)| Card::new(entry, &row.outcome)));
            cards.sort_by_key(|card| card.outcome.error.is_none());
            gallery::write(page, "Gallery", &cards)?;
        }
        table::report(&entries, &rows, page, console)
    }
}

fn plan(terms: &Terms, paths: &[PathBuf]) -> Result<Vec<Entry>> {
    let entries = terms.plan(paths)?;
    if entries.is_empty() {
        return Err(Error::usage("there is no preset to render in these folders")
            .hint("if they hold a class's work, add --submissions")
            .hint("or name shaders and pages themselves, as in: fragreel batch */index.html"));
    }
    let tasks: Vec<_> = entries.iter().filter_map(|entry| entry.task.as_ref().ok()).collect();
    let prints = |task: &&&Task| task.job.destinations().is_ok_and(|all| all.iter().any(Destination::is_stdout));
    if let Some(task) = tasks.iter().find(prints) {
        return Err(Error::usage(format!("{} cannot write to standard output in a batch", task.name())));
    }
    batch::refuse_conflicts(&tasks, entries.iter().flat_map(|entry| &entry.presets)).map(|()| entries)
}

fn timeout(Seconds(seconds): Seconds) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| Error::usage(format!("`timeout` must be a positive time, not {seconds}")))
}
