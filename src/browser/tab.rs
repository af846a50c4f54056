//! One run of a page: what its scripts' calls share, and what has gone wrong so far.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use glam::DVec2;
use url::Url;

use super::budget::Budget;
use super::journal::Journal;
use super::limits::Watch;
use super::site::{Purpose, Refusal, Resource, Site};
use super::surface::Surface;
use super::texts::Texts;
use super::{Viewing, Visit};
use crate::error::printable;
use crate::{Error, Result};

pub struct Tab {
    pub visit: Arc<Visit>,
    pub viewing: Viewing,
    pub site: RefCell<Site>,
    pub html: Arc<str>,
    pub texts: Texts,
    pub budget: Budget,
    pub watch: Arc<Watch>,
    /// How far into the HTML its scripts have been found, and how many have run.
    pub inline_scripts: Cell<(usize, u32)>,
    /// Counts the times at which tasks ran. A canvas is shown between one and the next.
    pub instant: Cell<u64>,
    contexts: Cell<u32>,
    fatal: RefCell<Option<Error>>,
    /// The script that a name that is not defined most likely comes from.
    missing_script: RefCell<Option<Error>>,
    pub journal: RefCell<Journal>,
    /// How many of its problems have been passed on.
    problems_taken: Cell<usize>,
    /// The first draw that WebGL refused.
    pub refused_draw: RefCell<Option<Error>>,
}

impl Tab {
    pub fn new(visit: Arc<Visit>, viewing: Viewing, watch: Arc<Watch>) -> Self {
        let texts = Texts::default();
        texts.add(visit.site.page.as_str(), &visit.name, &visit.html);
        Self {
            site: RefCell::new(visit.site.clone()),
            html: visit.html.clone(),
            budget: Budget::new(visit.setup.script_memory.unwrap_or(Budget::DEFAULT_BYTES)),
            visit,
            viewing,
            texts,
            watch,
            inline_scripts: Cell::default(),
            instant: Cell::default(),
            contexts: Cell::default(),
            fatal: RefCell::default(),
            missing_script: RefCell::default(),
            journal: RefCell::default(),
            problems_taken: Cell::default(),
            refused_draw: RefCell::default(),
        }
    }

    pub fn new_surface(&self) -> Surface {
        let ordinal = self.contexts.replace(self.contexts.get() + 1);
        let zoom = self.viewing.zoom.filter(|zoom| zoom.contexts.contains(&Some(ordinal)));
        Surface::new(ordinal, zoom.map_or(DVec2::ONE, |zoom| zoom.factor))
    }

    /// `None` if the page must do without it.
    pub fn read(&self, reference: &str, purpose: Purpose) -> Option<(Url, Resource)> {
        /// A larger file is a model or a picture, not a shader that an error might point into.
        const LARGEST_SHADER: usize = 1 << 18;
        let read = self.site.borrow().read(reference, purpose)?;
        match (read, purpose) {
            (Ok((url, resource)), _) => {
                if purpose == Purpose::Data && resource.bytes.len() <= LARGEST_SHADER && url.scheme() != "data" {
                    self.texts.add(&url[..url::Position::AfterPath], &resource.name, &resource.text().into());
                }
                return Some((url, resource));
            }
            (Err(refusal), Purpose::Background) => warn(&self.visit, &refusal.into()),
            // A browser would have had the image, so the picture would be wrong without it.
            (Err(Refusal::Forbidden(error)), _) | (Err(Refusal::Remote(error)), Purpose::Image) => self.fail(error),
            // Style sheets from the network are nearly all fonts.
            (Err(Refusal::Remote(_)), Purpose::Style) => {}
            (Err(Refusal::Remote(error) | Refusal::Missing(error)), _) => {
                if purpose == Purpose::Script {
                    // A library is a likelier source of a name than an advertisement or a counter is.
                    let is_library = |error: &Error| error.to_string().contains("--download");
                    let mut blamed = self.missing_script.borrow_mut();
                    blamed.take_if(|blamed| is_library(&error) && !is_library(blamed));
                    blamed.get_or_insert_with(|| error.clone());
                }
                if purpose == Purpose::Style { warn(&self.visit, &error) } else { self.report(error) }
            }
        }
        None
    }

    pub fn read_text(&self, reference: &str, purpose: Purpose) -> Option<(Url, Arc<str>)> {
        let (url, resource) = self.read(reference, purpose)?;
        let text = resource.text().into();
        self.texts.add(url.as_str(), &resource.name, &text);
        Some((url, text))
    }

    /// Says whether more lines of its kind are wanted.
    pub fn log(&self, text: &str, is_complaint: bool) -> bool {
        if self.visit.setup.console {
            self.visit.host.reporter.note(format!("console: {}", printable(text)));
        }
        self.journal.borrow_mut().add_line(text, is_complaint) || self.visit.setup.console
    }

    /// Something that a browser would log and survive.
    pub fn report(&self, problem: Error) {
        self.journal.borrow_mut().add_problem(problem);
    }

    /// An exception that nothing caught.
    pub fn throw(&self, exception: Error) {
        let gap = self.journal.borrow().gap_in(exception.message()).cloned();
        let missing = self.missing_script.borrow().clone().filter(|_| exception.message().ends_with("is not defined"));
        match (gap, missing) {
            (Some(gap), _) if gap.is_used => self.fail(gap.error),
            (Some(gap), _) => self.report(gap.error),
            (_, Some(missing)) => self.fail(missing.hint(format!("without it: {}", exception.message()))),
            _ => self.report(exception),
        }
    }

    /// Those that have not been taken before.
    pub fn take_problems(&self) -> Vec<Error> {
        let problems = &self.journal.borrow().problems;
        problems[self.problems_taken.replace(problems.len())..].to_vec()
    }

    /// Ends the export. The first cause is the one shown.
    pub fn fail(&self, error: Error) {
        self.fatal.borrow_mut().get_or_insert(error);
    }

    /// Asked now and then while a script runs.
    pub fn must_stop(&self) -> bool {
        self.watch.step() || self.budget.is_overdrawn() || self.fatal.borrow().is_some()
    }

    pub fn check(&self) -> Result<()> {
        self.check_at("")
    }

    /// `stack` is where the script was when it last threw.
    pub fn check_at(&self, stack: &str) -> Result<()> {
        let limit = if self.budget.is_overdrawn() { Some(self.budget.error()) } else { self.watch.error() };
        if let Some(limit) = limit {
            self.fail(self.texts.at_stack(limit, stack));
        }
        self.fatal.borrow().clone().map_or(Ok(()), Err)
    }
}

/// Shows a problem that the export survives.
pub fn warn(visit: &Visit, problem: &Error) {
    visit.host.reporter.warn(problem.to_string().trim_start_matches("error: "));
}
