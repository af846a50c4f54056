//! Runs a page on its own thread: first until it is known how it draws, then as far as frames are wanted.

use std::cell::Ref;
use std::rc::Rc;

use crossbeam_channel::{Receiver, Sender};
use serde::Deserialize;

use super::input::{Button, Clickable};
use super::journal::Journal;
use super::scene::{Layer, Scene};
use super::script::{self, Engine, as_context};
use super::tab::Tab;
use super::time::Millis;
use crate::error::{Cause, printable};
use crate::frame::Rgb8;
use crate::{Error, Result};

/// A page's rhythm is read from this many pictures, if they come within `SLOWEST_RHYTHM` of the first.
const RHYTHM_PICTURES: usize = 4;
const SLOWEST_RHYTHM: Millis = Millis(500.0);

/// What the page's thread tells the one that wants frames, in the order of the page's time.
pub enum Event {
    /// Always the first.
    Surveyed(Survey),
    Shown(Millis, Scene),
    /// The journal has grown to this.
    Noted(Millis, Box<Journal>),
    Failed(Millis, Error),
    /// Nothing else happens before this time.
    Idle(Millis),
}

pub enum Survey {
    Draws(Sighting),
    /// The largest canvas is never drawn on, but something is cleared or drawn.
    OnlyTouches,
    /// It is never drawn on, and there is one obvious button.
    Waits {
        label: String,
        is_touched: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Sighting {
    pub appearance: Appearance,
    /// The [`Surface::ordinal`](super::surface::Surface::ordinal) of each layer.
    pub contexts: Vec<u32>,
    /// In seconds, like `tick`.
    pub start: f64,
    pub tick: Option<f64>,
    pub is_still: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Appearance {
    pub width: u32,
    pub height: u32,
    pub pixelated: bool,
    /// How many canvases have been drawn on, not counting small ones and further layers of the picture.
    pub drawn: u32,
    pub color: Rgb8,
}

#[derive(Deserialize)]
struct Diagnosis {
    names: Vec<String>,
    candidates: u32,
    contexts: u32,
    touched: bool,
    clickable: Clickable,
}

/// `horizons` says how far to run. The page stops when either channel closes.
pub fn run(tab: Tab, events: &Sender<Event>, horizons: &Receiver<Millis>) {
    let tab = Rc::new(tab);
    let started = script::run(&tab, |engine| {
        let mut run =
            Run { engine, tab: &tab, time: Millis::LOAD, scene: Scene::default(), told: None, events: Vec::new() };
        if let Err(error) = run.play(events, horizons) {
            _ = events.send(Event::Failed(run.time, error));
        }
    });
    if let Err(error) = started {
        _ = events.send(Event::Failed(Millis::LOAD, error));
    }
}

struct Run<'a, 'js> {
    engine: &'a Engine<'js>,
    tab: &'a Tab,
    time: Millis,
    scene: Scene,
    /// The version of the journal that was last sent.
    told: Option<u64>,
    /// Not yet sent.
    events: Vec<Event>,
}

impl<'a> Run<'a, '_> {
    fn journal(&self) -> Ref<'a, Journal> {
        let mut journal = self.tab.journal.borrow_mut();
        if journal.refused_draw.is_none() {
            journal.refused_draw = self.tab.refused_draw.borrow().clone();
            journal.version += u64::from(journal.refused_draw.is_some());
        }
        drop(journal);
        self.tab.journal.borrow()
    }

    fn play(&mut self, events: &Sender<Event>, horizons: &Receiver<Millis>) -> Result<()> {
        let survey = self.survey()?;
        self.events.insert(0, Event::Surveyed(survey));
        let mut horizon = Millis::LOAD;
        loop {
            let next =
                if matches!(self.events.last(), Some(Event::Failed(..))) { None } else { self.engine.next_time()? };
            self.events.push(Event::Idle(next.unwrap_or(Millis::NEVER)));
            let is_heard = self.events.drain(..).all(|event| events.send(event).is_ok());
            let Some(next) = next.filter(|_| is_heard) else { return Ok(()) };
            while next > horizon {
                let Ok(further) = horizons.recv() else { return Ok(()) };
                horizon = further;
            }
            self.step(next)?;
        }
    }

    /// Says whether there is a new picture.
    fn step(&mut self, time: Millis) -> Result<bool> {
        self.time = time;
        self.tab.watch.begin(time);
        self.engine.run_instant(time)?;
        let is_new = self.look()?;
        self.tab.instant.set(self.tab.instant.get() + 1);
        let journal = self.journal();
        if !self.scene.0.is_empty() && self.told.replace(journal.version) != Some(journal.version) {
            self.events.push(Event::Noted(time, Box::new(journal.clone())));
        }
        if is_new {
            self.events.push(Event::Shown(time, self.scene.clone()));
        }
        Ok(is_new)
    }

    /// Brings the scene up to date, and says whether it has changed.
    fn look(&mut self) -> Result<bool> {
        let (mut layers, mut is_drawn) = (Vec::new(), false);
        for (placement, object) in self.engine.shown_layers()? {
            let Some(context) = as_context(&*object) else { continue };
            let context = &mut *context.borrow_mut();
            let (ordinal, has_changed) =
                (context.surface().ordinal, std::mem::take(&mut context.surface().has_changed));
            let kept = self.scene.0.iter().find(|layer| layer.ordinal == ordinal && !has_changed);
            is_drawn |= kept.is_none();
            let picture = kept.map_or_else(|| context.picture(), |layer| Ok(layer.picture.clone()))?;
            layers.push(Layer { ordinal, placement, picture });
        }
        let place = |layer: &Layer| (layer.ordinal, layer.placement.clone());
        let is_new = is_drawn || !layers.iter().map(place).eq(self.scene.0.iter().map(place));
        self.scene = Scene(layers);
        Ok(is_new)
    }

    fn survey(&mut self) -> Result<Survey> {
        let setup = &self.tab.visit.setup;
        let inputs = setup.click.iter().map(|click| click.at).chain(setup.field.iter().map(|field| field.at));
        let last_input = Millis::from_seconds(inputs.chain(setup.key.iter().map(|key| key.up)).fold(0.0, f64::max));
        while self.scene.0.is_empty() {
            match self.engine.next_time()? {
                Some(time) if time <= last_input + Millis::PATIENCE => self.step(time)?,
                _ => return self.diagnose(),
            };
        }
        let appearance = self.engine.ask("appearance")?;
        let mut times = vec![self.time];
        let mut next = self.engine.next_time()?;
        let is_still = next.is_none();
        while let Some(time) = next.filter(|time| times.len() < RHYTHM_PICTURES && *time <= times[0] + SLOWEST_RHYTHM) {
            // A failure counts only if the clip goes on that long.
            match self.step(time) {
                Ok(is_shown) => times.extend(is_shown.then_some(time)),
                Err(error) => {
                    self.events.push(Event::Failed(time, error));
                    break;
                }
            }
            next = self.engine.next_time()?;
        }
        let tick = Millis::beat_of(&times).map(Millis::seconds);
        let contexts = self.scene.0.iter().map(|layer| layer.ordinal).collect();
        Ok(Survey::Draws(Sighting { appearance, contexts, start: times[0].seconds(), tick, is_still }))
    }

    fn diagnose(&self) -> Result<Survey> {
        let Diagnosis { names, candidates, contexts, touched, clickable } = self.engine.ask("diagnosis")?;
        if let Some(label) = clickable.obvious.clone().filter(|_| self.tab.viewing.button == Button::Sought) {
            return Ok(Survey::Waits { label, is_touched: touched });
        }
        let journal = self.journal();
        let with_log = |error: Error| journal.quote().into_iter().fold(error, Error::hint);
        let is_only_touched = touched && !self.tab.viewing.is_lenient;
        let has_problem = !journal.problems.is_empty() || journal.refused_draw.is_some();
        if let Some(cause) = journal.cause_of_blank().filter(|_| has_problem || !is_only_touched) {
            let others = journal.problems.iter().chain(&journal.refused_draw).filter(|other| *other != cause);
            let error = others.fold(cause.clone(), |error, later| error.hint(format!("then: {}", later.message())));
            return Err(with_log(error).hint("the page never draws"));
        }
        // Libraries look for many things as they load, so only one that the page speaks of is blamed.
        if let Some(gap) = journal.gaps.iter().find(|gap| journal.quote().is_some_and(|log| gap.is_named_in(&log))) {
            return Err(with_log(gap.error.clone()).hint("the page never draws"));
        }
        let setup = &self.tab.visit.setup;
        let never = |cause: &str| Error::failed(format!("{} never draws: {cause}", self.tab.visit.name));
        let error = match &setup.canvas {
            _ if is_only_touched => return Ok(Survey::OnlyTouches),
            _ if names.is_empty() => {
                match ["<svg", "@keyframes"].iter().find(|sign| self.tab.visit.html.contains(**sign)) {
                    Some(_) => {
                        return Err(
                            never("it has no canvas, and fragreel shows neither SVG nor CSS").because(Cause::OurGap)
                        );
                    }
                    None => never("it has no canvas"),
                }
            }
            Some(wanted) if candidates == 0 => {
                let names = printable(&names.join(", "));
                return Err(Error::usage(format!("--canvas {wanted} is none of the page's canvases: {names}")));
            }
            _ if contexts == 0 => {
                never(&format!("no script calls getContext on its canvas in {} s", Millis::PATIENCE.seconds()))
            }
            _ => never(&format!("nothing is drawn on its canvas in {} s", Millis::PATIENCE.seconds())),
        };
        let error = with_log(error).because(Cause::NothingDrawn);
        Err(if setup.click.is_empty() { clickable.hint_at(error) } else { error })
    }
}
