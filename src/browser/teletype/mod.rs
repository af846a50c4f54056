//! Text programs, which choose their own characters: Recho notebooks, play.core programs, and pages that animate a
//! `<pre>`. Each runs in a page with no canvas, under a small runtime from `js/`.

#[cfg(test)]
mod mutants;
mod notebook;
mod respelling;
mod stage;
mod survey;
mod syntax;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::notebook::{Listing, Notebook};
use self::stage::{Remote, Stretch};
use self::survey::Sighting;
use super::time::Millis;
use super::{Mapping, Setup, Visit};
use crate::frame::{Background, Cell, Cells, Rgb8, Sheet, Size, Track, premultiply};
use crate::host::paths::{folder_of, resolved};
use crate::host::{Host, Shown, kinds};
use crate::{Error, Result};

/// A play.core program fills its window, which this stands for: 800x600 pixels at the default font size.
const DEFAULT_GRID: Size = Size::new(80, 30);

/// What only a notebook is opened with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Which of the cells that echo, from 1.
    pub echo: Option<u32>,
    /// Its controls.
    pub set: BTreeMap<String, Track>,
}

enum Program {
    Notebook { notebook: Notebook, text: Arc<str> },
    Play,
    Pre { index: usize },
}

/// A text program that has been run up to its first output.
pub struct Teletype {
    visit: Arc<Visit>,
    program: Arc<Program>,
    pub sheet: Sheet,
    /// The colour behind its text.
    pub page: Option<Rgb8>,
    /// When it first prints, and how often it changes, in seconds.
    pub start: f64,
    pub tick: Option<f64>,
    pub is_still: bool,
    /// The first error that it has survived.
    pub fault: Option<Error>,
    remote: Remote,
    /// How far the run has come, and on what grid.
    time: Millis,
    grid: Size,
    /// The frames that it has given, by their microsecond. A clip is measured before it is painted, and may be looped
    /// or fitted, so most are asked for twice.
    given: BTreeMap<i64, Arc<Cells>>,
    given_bytes: usize,
}

impl Teletype {
    /// `None` if the file is not plainly a text program.
    pub fn open(path: &Path, setup: &Setup, options: &Options, host: &Host) -> Result<Option<Self>> {
        // A file that cannot be read is the page's to explain.
        let Ok(text) = host.files.read_text(path) else { return Ok(None) };
        if !kinds::SCRIPT.holds(path) {
            let html = text.to_ascii_lowercase();
            let is_plain = html.contains("<pre") && !["canvas", "three", "p5"].iter().any(|sign| html.contains(sign));
            return if is_plain { Self::open_pre(path, setup, host) } else { Ok(None) };
        }
        // With the line endings that the engine counts.
        let (name, text) = (path.shown(), text.replace("\r\n", "\n").replace('\r', "\n"));
        let is_likely = name.ends_with(".recho.js") || ["echo", "export"].iter().any(|sign| text.contains(sign));
        let statements = if is_likely { syntax::statements(&text) } else { Vec::new() };
        let is_declared = |name| statements.iter().any(|it| it.declares.contains(name));
        let is_used = |name| statements.iter().any(|it| it.uses.contains(name)) && !is_declared(name);
        // A slip in a program must not hide what it is.
        let is_malformed = statements.iter().any(|it| it.is_malformed);
        let is_exported = |name| {
            statements.iter().any(|it| it.is_export && it.declares.contains(name))
                || (is_malformed && text.contains(&format!("export function {name}")))
        };
        let mut setup = setup.clone();
        let program = if name.ends_with(".recho.js") || is_used("echo") || is_used("recho") {
            let notebook = Notebook::new(&Listing { name: &name, text: &text }, &statements, options)?;
            notebook.note.iter().for_each(|note| host.reporter.note(note));
            notebook.warnings.iter().for_each(|warning| host.reporter.warn(warning));
            Program::Notebook { notebook, text: text.as_str().into() }
        } else if ["main", "pre", "post"].into_iter().any(is_exported) {
            setup.map.extend(play_modules(path, &setup, host));
            Program::Play
        } else {
            return Ok(None);
        };
        let visit = Visit::new(path, &setup, host, |_, _| Ok("<!doctype html><body>".into()))?;
        Self::start(Arc::new(visit), program, Millis::LOAD).map(Some)
    }

    /// `None` unless the page has no canvas, and its scripts write to a `<pre>`.
    pub fn open_pre(path: &Path, setup: &Setup, host: &Host) -> Result<Option<Self>> {
        let visit = Arc::new(Visit::new(path, setup, host, |html, _| Ok(html))?);
        let probe = Remote::start(&visit, &Arc::new(Program::Pre { index: 0 }), DEFAULT_GRID)?;
        let Some(pre) = probe.run(survey::animated_pre)? else { return Ok(None) };
        let mut page = Self::start(visit, Program::Pre { index: pre.index }, pre.start)?;
        page.tick = pre.tick.map(Millis::seconds);
        Ok(Some(page))
    }

    pub fn is_notebook(&self) -> bool {
        matches!(*self.program, Program::Notebook { .. })
    }

    fn start(visit: Arc<Visit>, program: Program, earliest: Millis) -> Result<Self> {
        let program = Arc::new(program);
        let remote = Remote::start(&visit, &program, DEFAULT_GRID)?;
        let Sighting { start, first, facts, is_still, fault } =
            remote.run(move |stage| survey::first_output(stage, earliest))?;
        let page = facts.background.and_then(|css| color(&css, [255; 3]));
        let printed = typeset(&first, page)?.size();
        let (columns, rows) = facts.grid.unwrap_or((printed.width, printed.height));
        let sheet = Sheet {
            grid: Size::new(columns.clamp(1, Cells::MAX_SIDE), rows.clamp(1, Cells::MAX_SIDE)),
            is_elastic: facts.grid.is_some() && !facts.is_fixed,
            ink: facts.color.and_then(|css| color(&css, page.unwrap_or([255; 3]))),
        };
        Ok(Self {
            visit,
            program,
            sheet,
            page,
            start: start.seconds(),
            tick: facts.tick.map(|tick| Millis(tick).seconds()),
            is_still,
            fault,
            remote,
            time: start,
            grid: sheet.grid,
            given: BTreeMap::new(),
            given_bytes: 0,
        })
    }

    /// What it shows at any time. An earlier one that it has not given, or another grid, starts it again.
    pub fn cells(&mut self, seconds: f64, grid: Size) -> Result<Arc<Cells>> {
        /// Minutes of a usual grid. Later frames are run again if they are asked for again.
        const MOST_GIVEN_BYTES: usize = 128 << 20;
        let time = Millis::from_seconds(if self.is_still { self.start } else { seconds });
        let (key, is_resized) = ((time.0 * 1000.0).round() as i64, self.sheet.is_elastic && grid != self.grid);
        if is_resized {
            (self.grid, self.given, self.given_bytes) = (grid, BTreeMap::new(), 0);
        }
        if let Some((_, cells)) = self.given.range(key - 1..=key + 1).next() {
            return Ok(cells.clone());
        }
        if is_resized || time + Millis::TOLERANCE < self.time {
            self.remote = Remote::start(&self.visit, &self.program, self.grid)?;
        }
        self.time = time;
        let (shown, fault) = self.remote.run(move |stage| Ok((stage.frame(time)?, stage.show_problems())))?;
        self.fault = self.fault.take().or(fault);
        let cells = Arc::new(typeset(&shown.unwrap_or_default(), self.page)?);
        if self.given_bytes < MOST_GIVEN_BYTES {
            self.given_bytes += cells.bytes();
            self.given.insert(key, cells.clone());
        }
        Ok(cells)
    }
}

/// play.core's programs import its modules from the site's root: a copy of it around the program, or under `-I`.
fn play_modules(path: &Path, setup: &Setup, host: &Host) -> Option<Mapping> {
    let folder = resolved(folder_of(path));
    let included = setup.include.iter().flat_map(|folder| [folder.clone(), folder.join("play.core")]);
    let mut places = folder.ancestors().map(Path::to_owned).chain(included).map(|folder| folder.join("src/modules"));
    let is_there = |modules: &std::path::PathBuf| {
        let sign = modules.join("drawbox.js");
        host.files.admit(&sign).is_ok() && host.files.exists(&sign)
    };
    places.find(is_there).map(|path| Mapping { url: "/src/modules/".into(), path })
}

fn typeset(stretches: &[Stretch], page: Option<Rgb8>) -> Result<Cells> {
    let (mut cells, mut colors) = (Cells::default(), FxHashMap::default());
    let page = page.unwrap_or([255; 3]);
    for Stretch(text, ink, paper, bold) in stretches {
        let mut over = |css, behind| *colors.entry((css, behind)).or_insert_with(|| color(css, behind));
        let paper = paper.as_deref().and_then(|css| over(css, page));
        let behind = paper.unwrap_or(page);
        let ink = ink.as_deref().and_then(|css| if css == "transparent" { Some(behind) } else { over(css, behind) });
        cells.write(text, Cell { symbol: ' ', ink, paper, bold: *bold })?;
    }
    Ok(cells)
}

/// A CSS colour laid over another. As in a browser, one that does not parse is not set.
fn color(css: &str, behind: Rgb8) -> Option<Rgb8> {
    let color = csscolorparser::parse(css).ok()?.clamp().to_rgba8();
    let [red, green, blue, _] = Background::Color(behind).flatten(premultiply(color));
    (color[3] > 0).then_some([red, green, blue])
}
