//! One run of a text program, on a thread of its own. It runs only as far as it is asked.

use std::rc::Rc;
use std::sync::Arc;

use crossbeam_channel::Sender;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Program;
use crate::browser::limits::Watch;
use crate::browser::script::{self, Engine, Held};
use crate::browser::tab::{Tab, warn};
use crate::browser::time::Millis;
use crate::browser::{Viewing, Visit};
use crate::frame::{Cells, Sheet, Size};
use crate::{Error, Result};

/// Some text, with its CSS colour and background, and whether it is bold.
#[derive(Deserialize, PartialEq)]
pub struct Stretch(
    pub String,
    #[serde(default)] pub Option<String>,
    #[serde(default)] pub Option<String>,
    #[serde(default)] pub bool,
);

/// `js/program.d.ts` describes these.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    pub tick: Option<f64>,
    pub grid: Option<(u32, u32)>,
    pub is_fixed: bool,
    pub color: Option<String>,
    pub background: Option<String>,
    pub has_canvas: bool,
}

/// The program as its own thread sees it.
pub struct Stage<'a, 'js> {
    engine: &'a Engine<'js>,
    pub tab: &'a Tab,
    program: Held<'js>,
}

impl<'a, 'js> Stage<'a, 'js> {
    fn new(engine: &'a Engine<'js>, tab: &'a Tab, program: &Program, grid: Size) -> Result<Self> {
        let (url, name) = (tab.visit.site.page.to_string(), &tab.visit.name);
        let own = |code| engine.evaluate("fragreel", code);
        // Names are found from the program's address, but errors must not point into this line.
        let load = || engine.evaluate(&format!("{url}?import"), "(name) => import(name)");
        let (code, arguments) = match program {
            Program::Notebook { notebook, text } => {
                tab.texts.add(&url, name, text);
                let printer = engine.apply(&own(include_str!("js/printer.js"))?, Vec::new());
                let cells = notebook.cells.iter().map(|cell| engine.evaluate(&url, &cell.placed()));
                let arguments = [engine.hold(notebook), printer, load()].into_iter().chain(cells);
                (include_str!("js/recho.js"), arguments.collect::<Result<_>>()?)
            }
            Program::Play => {
                let sides = |size: Size| [size.width, size.height];
                let plan = json!({"url": url, "grid": sides(grid), "cell": sides(Sheet::CELL), "longestSide": Cells::MAX_SIDE});
                (include_str!("js/play.js"), vec![engine.hold(&plan)?, load()?])
            }
            Program::Pre { index } => (include_str!("js/pre.js"), vec![engine.hold(index)?]),
        };
        Ok(Self { engine, tab, program: engine.apply(&own(code)?, arguments)? })
    }

    pub fn ask<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.engine.invoke(&self.program, name, &[])
    }

    /// When the page or the program next has work, on the way to a frame at `wanted`.
    pub fn next_time(&self, wanted: Millis) -> Result<Millis> {
        let page = self.engine.next_time()?.unwrap_or(Millis::NEVER);
        Ok(Millis(page.0.min(self.next_tick(wanted)?.0)))
    }

    fn next_tick(&self, wanted: Millis) -> Result<Millis> {
        Ok(self.engine.invoke::<Option<f64>>(&self.program, "next", &[wanted.0])?.map_or(Millis::NEVER, Millis))
    }

    /// Does all that is due at `time`, on the way to a frame at `wanted`.
    pub fn step(&self, time: Millis, wanted: Millis) -> Result<()> {
        self.tab.watch.begin(time);
        self.engine.run_instant(time)?;
        while self.next_tick(wanted)? <= time {
            let pointer = self.tab.visit.setup.mouse.iter().flat_map(|track| track.at(time.seconds()));
            self.engine.invoke::<()>(&self.program, "tick", &Vec::from_iter([time.0].into_iter().chain(pointer)))?;
            self.engine.run_instant(time)?;
        }
        self.tab.instant.set(self.tab.instant.get() + 1);
        Ok(())
    }

    /// Runs on to `wanted`, and reads what is shown then.
    pub fn frame(&self, wanted: Millis) -> Result<Option<Vec<Stretch>>> {
        while let Some(time) = Some(self.next_time(wanted)?).filter(|&time| time <= wanted + Millis::TOLERANCE) {
            self.step(time, wanted)?;
        }
        self.ask("read")
    }

    /// Warns of what the program has survived since the last call, and gives the first of it.
    pub fn show_problems(&self) -> Option<Error> {
        let problems = self.tab.take_problems();
        problems.iter().for_each(|problem| warn(&self.tab.visit, problem));
        problems.into_iter().next()
    }
}

type Errand = Box<dyn FnOnce(Result<&Stage<'_, '_>>) + Send>;

/// The other end of a [`Stage`], which stops when this is dropped.
pub struct Remote {
    visit: Arc<Visit>,
    watch: Arc<Watch>,
    errands: Sender<Errand>,
}

impl Remote {
    pub(in crate::browser) fn start(visit: &Arc<Visit>, program: &Arc<Program>, grid: Size) -> Result<Self> {
        let (errands, inbox) = crossbeam_channel::unbounded::<Errand>();
        let program = program.clone();
        let watch = visit.open_tab(Viewing::first(&visit.setup), move |tab| {
            let tab = Rc::new(tab);
            let started = script::run(&tab, |engine| {
                let stage = Stage::new(engine, &tab, &program, grid);
                inbox.iter().for_each(|errand| errand(stage.as_ref().map_err(Error::clone)));
            });
            if let Err(error) = started {
                inbox.iter().for_each(|errand| errand(Err(error.clone())));
            }
        })?;
        Ok(Self { visit: visit.clone(), watch, errands })
    }

    pub fn run<T: Send + 'static>(&self, work: impl FnOnce(&Stage) -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, answer) = crossbeam_channel::bounded(1);
        // Time spent waiting for this errand is not the script's.
        self.watch.begin(self.watch.time());
        _ = self.errands.send(Box::new(move |stage| _ = sender.send(stage.and_then(work))));
        self.visit.wait_for(&answer, &self.watch)?.map_err(|error| self.visit.site.explain(error, true))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.watch.stop();
    }
}
