//! Shares jobs between worker processes, and skips those that are up to date.

use std::time::{Duration, Instant};

use super::process::{Worker, attempt};
use super::worker::Event;
use crate::Job;
use crate::cli::console::Console;
use crate::cli::spread::{side_by_side, spread};
use crate::export::batch::{Entry, Outcome, Stamps};
use crate::export::class::Viewing;
use crate::host::Message;

pub struct Assignment<'a> {
    pub name: String,
    pub entry: &'a Entry,
    /// For a submission, whose warnings wait for the closing table.
    pub viewing: Option<Viewing>,
}

/// A line of the closing table.
#[derive(Default)]
pub struct Row {
    pub outcome: Outcome,
    /// Zero if it was not run.
    pub time: Duration,
}

pub struct Pool<'a> {
    /// What the command line says for every job.
    pub shared: &'a Job,
    pub stamps: &'a Stamps,
    pub timeout: Option<Duration>,
    /// Run also what is up to date.
    pub force: bool,
    pub console: &'a Console,
}

impl Pool<'_> {
    pub fn run(&self, assignments: &[Assignment<'_>]) -> Vec<Row> {
        #[cfg(feature = "gpu")]
        crate::cli::gpu_hint::watch(assignments.iter().filter_map(|it| it.entry.job()), self.console);
        // Before any job writes, so that what is skipped does not depend on the order.
        let known = spread(assignments, side_by_side(self.shared.threads), |(), it| self.known(it));
        let pending = Vec::from_iter((0..known.len()).filter(|&index| known[index].is_none()));
        let row = |outcome: Option<Outcome>| Row { outcome: outcome.unwrap_or_default(), time: Duration::ZERO };
        let mut rows = Vec::from_iter(known.into_iter().map(row));
        self.render_all(assignments, &pending, &mut rows);

        // Workers have no terminal, so the question is put here, once for all that they lacked.
        let lacking = Vec::from_iter((0..rows.len()).filter(|&index| !rows[index].outcome.needs().is_empty()));
        let mut needs = Vec::from_iter(lacking.iter().flat_map(|&index| rows[index].outcome.needs().to_vec()));
        needs.sort();
        needs.dedup();
        let consent = self.console.consent();
        if !needs.is_empty() && !consent.is_given() && consent.covers(&needs) {
            self.render_all(assignments, &lacking, &mut rows);
        }
        rows
    }

    /// What an earlier run says would become of it.
    pub fn foresee(&self, assignment: &Assignment<'_>) -> Option<Outcome> {
        let order = assignment.entry.order(assignment.viewing.clone(), false).ok().filter(|_| !self.force)?;
        self.stamps.foreseen(&order).filter(|outcome| !self.could_mend(outcome))
    }

    fn could_mend(&self, outcome: &Outcome) -> bool {
        self.console.consent().is_given() && outcome.lacked_a_download()
    }

    fn known(&self, assignment: &Assignment<'_>) -> Option<Outcome> {
        let outcome = match assignment.entry.order(assignment.viewing.clone(), false) {
            Ok(_) if self.force => return None,
            Ok(order) => self.stamps.up_to_date(&order).filter(|outcome| !self.could_mend(outcome))?,
            Err(error) => Outcome::failed(&error),
        };
        outcome.warnings.iter().for_each(|text| self.show(assignment, Message::Warning(text)));
        Some(outcome)
    }

    fn show(&self, assignment: &Assignment<'_>, message: Message<'_>) {
        if assignment.viewing.is_none() {
            self.console.show_about(&assignment.name, message);
        }
    }

    fn render_all(&self, assignments: &[Assignment<'_>], pending: &[usize], rows: &mut [Row]) {
        let advance_all = self.console.count(100 * pending.len());
        let rendered = spread(pending, side_by_side(self.shared.threads), |worker: &mut Option<Worker>, &index| {
            let began = Instant::now();
            let outcome = self.render(worker, &assignments[index], &advance_all);
            Row { outcome: outcome.unwrap_or_else(|error| Outcome::failed(&error)), time: began.elapsed() }
        });
        pending.iter().zip(rendered).for_each(|(&index, row)| rows[index] = row);
    }

    /// `advance_all` is told each hundredth of the job that is done.
    fn render(
        &self,
        worker: &mut Option<Worker>,
        assignment: &Assignment<'_>,
        advance_all: impl Fn(usize),
    ) -> crate::Result<Outcome> {
        let order = assignment.entry.order(assignment.viewing.clone(), self.console.consent().is_given())?;
        let (mut reached, mut warnings) = (0, Vec::new());
        let mut advance = |percent: usize| {
            advance_all(percent.saturating_sub(reached));
            reached = reached.max(percent);
        };
        self.console.show(Message::Status(&assignment.name));
        let listen = |event| match event {
            Event::Percent(percent) => advance(percent),
            Event::Warning(text) => {
                self.show(assignment, Message::Warning(&text));
                warnings.push(text);
            }
            Event::Note(text) => self.show(assignment, Message::Note(&text)),
            Event::Done(_) => {}
        };
        let outcome = attempt(worker, &order, self.timeout, listen).unwrap_or_else(|error| Outcome::failed(&error));
        advance(100);
        let outcome = Outcome { warnings, ..outcome };
        if let Err(error) = self.stamps.save(&order, &outcome) {
            let text = format!("it will be rendered again next time: {}", error.message());
            self.console.show_about(&assignment.name, Message::Warning(&text));
        }
        Ok(outcome)
    }
}
