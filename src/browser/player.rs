//! Plays a page forward. Its scripts run a little ahead on their own thread, while the frame that is wanted is shaded.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::journal::Journal;
use super::limits::Watch;
use super::scene::Scene;
use super::script::THREAD_STACK;
use super::survey::{self, Event, Survey};
use super::tab::{Tab, warn};
use super::time::Millis;
use super::{Viewing, Visit};
use crate::{Error, Result};

/// Events that the page's thread may be ahead by.
const QUEUED_EVENTS: usize = 24;
/// A wait is worth a word after this long, and is looked at this often.
const SLOW: Duration = Duration::from_secs(1);

pub struct Player {
    visit: Arc<Visit>,
    watch: Arc<Watch>,
    events: Receiver<Event>,
    horizons: Sender<Millis>,
    /// Received, but later than the last frame.
    early: Option<Event>,
    /// The last picture, and when it was drawn.
    shown: Option<(Millis, Scene)>,
    /// As far as the last frame.
    pub journal: Journal,
}

impl Player {
    pub fn start(visit: &Arc<Visit>, viewing: Viewing) -> Result<(Self, Survey)> {
        let (sender, events) = crossbeam_channel::bounded(QUEUED_EVENTS);
        let (horizons, receiver) = crossbeam_channel::unbounded();
        let watch = visit.open_tab(viewing, move |tab| survey::run(tab, &sender, &receiver))?;
        let player = Self {
            visit: visit.clone(),
            watch,
            events,
            horizons,
            early: None,
            shown: None,
            journal: Journal::default(),
        };
        match player.receive()? {
            Event::Surveyed(survey) => Ok((player, survey)),
            Event::Failed(_, error) => Err(error),
            _ => unreachable!("the survey comes first"),
        }
    }

    /// Whether the picture at this time is gone.
    pub fn has_passed(&self, time: Millis) -> bool {
        self.shown.as_ref().is_some_and(|(drawn, _)| *drawn > time + Millis::TOLERANCE)
    }

    /// What is seen at `time`. Scripts then run on for `ahead`.
    pub fn advance(&mut self, time: Millis, ahead: Millis) -> Result<Scene> {
        let until = time + Millis::TOLERANCE;
        _ = self.horizons.send(until + ahead);
        loop {
            match self.early.take().map_or_else(|| self.receive(), Ok)? {
                Event::Shown(at, scene) if at <= until => self.shown = Some((at, scene)),
                Event::Noted(at, journal) if at <= until => self.pass_on(*journal),
                Event::Failed(at, error) if at <= until => {
                    self.early = Some(Event::Failed(at, error.clone()));
                    return Err(error);
                }
                Event::Idle(at) if at <= until => {}
                later => break self.early = Some(later),
            }
        }
        Ok(self.shown.as_ref().map(|(_, scene)| scene.clone()).unwrap_or_default())
    }

    fn pass_on(&mut self, journal: Journal) {
        journal.problems[self.journal.problems.len()..].iter().for_each(|problem| warn(&self.visit, problem));
        for gap in journal.gaps.iter().filter(|gap| gap.is_used && !journal.problems.contains(&gap.error)) {
            if !self.journal.gaps.iter().any(|known| known.is_used && known.error == gap.error) {
                self.visit.host.reporter.note(format!("{}; it went on without", gap.error.message()));
            }
        }
        self.journal = journal;
    }

    fn receive(&self) -> Result<Event> {
        Ok(match self.visit.wait_for(&self.events, &self.watch)? {
            Event::Failed(at, error) => {
                Event::Failed(at, self.visit.site.explain(error, self.visit.html.contains("<script")))
            }
            event => event,
        })
    }
}

impl Visit {
    /// Starts a run on a thread of its own, and gives what times its scripts.
    pub(super) fn open_tab(
        self: &Arc<Self>,
        viewing: Viewing,
        run: impl FnOnce(Tab) + Send + 'static,
    ) -> Result<Arc<Watch>> {
        let watch = Arc::new(Watch::new(self.setup.script_timeout.unwrap_or(Watch::DEFAULT_SECONDS)));
        let (visit, shared) = (self.clone(), watch.clone());
        std::thread::Builder::new()
            .name("page".into())
            .stack_size(THREAD_STACK)
            .spawn(move || run(Tab::new(visit, viewing, shared)))
            .map_err(|cause| Error::failed(format!("cannot start a thread for the page: {cause}")))?;
        Ok(watch)
    }

    /// The next message from the thread whose scripts `watch` times.
    pub(super) fn wait_for<T>(&self, messages: &Receiver<T>, watch: &Watch) -> Result<T> {
        loop {
            match messages.recv_timeout(SLOW) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => return Err(Error::failed("the page's thread has stopped")),
                Err(RecvTimeoutError::Timeout) if self.site.libraries.downloads.is_busy() => {
                    watch.excuse(SLOW);
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            // The engine cannot be interrupted inside its own functions, so such a thread is left behind.
            if watch.overtime() > SLOW.as_secs_f64() {
                watch.stop();
                return Err(watch.error().expect("it was stopped"));
            }
            let (time, busy) = watch.progress();
            let lasting = if busy >= SLOW { format!(", for {} s so far", busy.as_secs()) } else { String::new() };
            self.host.reporter.status(format!("running the page's scripts at {time:.2} s{lasting}"));
        }
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.watch.stop();
    }
}
