//! Web pages, run without a browser.
//!
//! A page's scripts run on a thread of their own under a virtual clock ([`survey`], [`script`]), against a platform
//! made of [`PARTS`]. Its canvas records what is drawn without shading it ([`webgl`], [`canvas2d`], [`deferred`]), and is handed
//! over after every instant; [`player`] shades those that a frame samples, and drops the rest.

#![expect(clippy::unit_arg, reason = "`Ok(act().into())` is how a one-line method replies `undefined`")]

mod budget;
mod canvas2d;
mod deferred;
mod dom;
mod entry;
mod identity;
mod input;
mod journal;
mod library;
mod limits;
mod player;
mod scene;
mod script;
mod setup;
mod site;
mod sketch;
mod surface;
mod survey;
mod tab;
pub mod teletype;
mod texts;
mod time;
mod video;
mod webgl;

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;

pub use entry::entries_in;
pub use setup::{Click, ClickTarget, Field, Key, Mapping, Setup};

use self::input::Button;
use self::player::Player;
use self::scene::Easel;
use self::site::Site;
use self::survey::{Sighting, Survey};
use self::time::Millis;
use crate::frame::{Moment, Rgba8, Size};
use crate::host::{Host, kinds};
use crate::{Error, Result};

const PARTS: &[script::Part] = &[script::PART, dom::PART, input::PART, video::PART, webgl::PART, canvas2d::PART];

const WINDOW: Size = Size::new(1280, 1024);

/// What every run of one page shares.
struct Visit {
    name: String,
    html: Arc<str>,
    /// That the page declares.
    encoding: &'static encoding_rs::Encoding,
    site: Site,
    setup: Setup,
    host: Host,
    compiler: webgl::Compiler,
}

/// How one run differs from another.
#[derive(Clone, Copy, Debug)]
struct Viewing {
    window: Size,
    zoom: Option<Zoom>,
    /// Any canvas that is touched will do, not only the largest once it is drawn on.
    is_lenient: bool,
    button: Button,
}

impl Viewing {
    fn first(setup: &Setup) -> Self {
        let is_scripted = !setup.click.is_empty() && !setup.skips_missing;
        let button = if is_scripted { Button::Left } else { Button::Sought };
        Self { window: setup.window.unwrap_or(WINDOW), zoom: None, is_lenient: false, button }
    }
}

/// Contexts that keep more or fewer pixels than their page believes.
#[derive(Clone, Copy, Debug)]
struct Zoom {
    /// Any further layers are stretched.
    contexts: [Option<u32>; 8],
    factor: DVec2,
}

/// A page that has been run up to its first picture.
pub struct Page {
    visit: Arc<Visit>,
    /// Its canvas's own.
    pub size: Size,
    /// How the page appears at that size.
    pub sighting: Sighting,
    viewing: Viewing,
    player: Player,
    easel: Easel,
    /// Of the pictures that it gives now.
    shown_size: Size,
    /// Whether the gradients and images behind its canvas are painted.
    pub shows_backdrop: bool,
    /// Whether every picture so far has been of one colour.
    is_blank: bool,
}

/// Runs a page up to its first picture, settling for less if it has none.
fn start(visit: &Arc<Visit>, viewing: &mut Viewing) -> Result<(Player, Sighting)> {
    loop {
        match Player::start(visit, *viewing)? {
            (player, Survey::Draws(sighting)) => return Ok((player, sighting)),
            (_, Survey::OnlyTouches) => viewing.is_lenient = true,
            (_, Survey::Waits { label, is_touched }) => {
                viewing.button = Button::Left;
                // Where the press only changes a cleared canvas, the page is better shown as it opens.
                let mut pressed = Viewing { button: Button::Pressed, ..*viewing };
                let started = match Player::start(visit, pressed) {
                    Ok((player, Survey::Draws(sighting))) => (player, sighting),
                    _ if is_touched => continue,
                    Ok(_) => {
                        pressed.is_lenient = true;
                        start(visit, &mut pressed)?
                    }
                    Err(error) => return Err(error.hint(format!("its button {} was pressed", shell_word(&label)))),
                };
                let label = shell_word(&label);
                visit.host.reporter.note(format!("the page draws nothing until {label} is pressed, so it was"));
                *viewing = pressed;
                return Ok(started);
            }
        }
    }
}

impl Visit {
    /// `html` makes the page's text from the file's.
    fn new(
        path: &Path,
        setup: &Setup,
        host: &Host,
        html: impl FnOnce(String, &Site) -> Result<String>,
    ) -> Result<Self> {
        setup.check()?;
        let site = Site::new(path, setup, host)?;
        let file = site.read_page()?;
        let encoding = dom::declared_encoding(if kinds::SCRIPT.holds(path) { &[] } else { &file.bytes });
        let (html, compiler) = (html(file.text_in(encoding), &site)?.into(), webgl::Compiler::new(setup.backend)?);
        Ok(Self { name: file.name, html, encoding, site, setup: setup.clone(), host: host.clone(), compiler })
    }
}

impl Page {
    /// `named` is a page, a script, or a folder with either in it.
    pub fn open(named: &Path, setup: &Setup, host: &Host) -> Result<Self> {
        let path = entry::entry_for(named, host)?;
        let root = setup.root.clone().or_else(|| named.is_dir().then(|| named.to_owned()));
        let visit = Arc::new(Visit::new(&path, &Setup { root, ..setup.clone() }, host, |text, site| {
            if kinds::SCRIPT.holds(&path) { sketch::page_for(&path, &text, site, &host.files) } else { Ok(text) }
        })?);
        let page = std::thread::scope(|_scope| {
            #[cfg(unix)]
            _scope.spawn(|| crate::glsl::anticipate(&visit.html));
            Self::viewed(&visit, Viewing::first(setup))
        })?;
        match setup.fitted_to.filter(|_| setup.window.is_none()) {
            Some(size) => page.fitted_to(size),
            None => Ok(page),
        }
    }

    fn viewed(visit: &Arc<Visit>, mut viewing: Viewing) -> Result<Self> {
        let (player, sighting) = start(visit, &mut viewing)?;
        let size = Size::new(sighting.appearance.width, sighting.appearance.height)
            .checked()
            .map_err(|error| Error::failed(format!("the page's canvas: {}", error.message())))?;
        Ok(Self {
            visit: visit.clone(),
            size,
            sighting,
            viewing,
            player,
            easel: Easel::default(),
            shown_size: size,
            shows_backdrop: true,
            is_blank: true,
        })
    }

    /// Starts again in a window that gives the canvas this size, if it fills the one that it has, or all that a panel leaves.
    fn fitted_to(self, size: Size) -> Result<Self> {
        /// The default margins, a heading or a scroll bar may take some of the window.
        const FILLING: f64 = 0.9;
        let (visit, own, viewing) = (self.visit.clone(), self.size, self.viewing);
        let share = sides(own) / sides(viewing.window);
        if size == own || !(FILLING..=1.0).contains(&share.max_element()) {
            return Ok(self);
        }
        drop(self);
        let (width, height) = (viewing.window.width - own.width, viewing.window.height - own.height);
        let window = Size::new(size.width + width, size.height + height);
        let fitted = Self::viewed(&visit, Viewing { window, ..viewing });
        // One that reaches only two of the window's sides may have a size of its own, which only trying shows.
        if share.min_element() >= FILLING || fitted.as_ref().is_ok_and(|page| page.size == size) {
            return fitted;
        }
        drop(fitted);
        Self::viewed(&visit, viewing)
    }

    /// Starts again, zoomed to `size`. The page sees no difference.
    pub fn reload(&mut self, size: Size) -> Result<()> {
        let contexts = std::array::from_fn(|layer| self.sighting.contexts.get(layer).copied());
        let zoom = Zoom { contexts, factor: sides(size) / sides(self.size) };
        // Large pixels are the look of such a page.
        let mut viewing = Viewing { zoom: (!self.sighting.appearance.pixelated).then_some(zoom), ..self.viewing };
        (self.player, self.shown_size) = (start(&self.visit, &mut viewing)?.0, size);
        Ok(())
    }

    /// Whether the picture at this time, in seconds, is gone.
    pub fn has_passed(&self, time: f64) -> bool {
        self.player.has_passed(Millis::from_seconds(time))
    }

    /// The first thing that went wrong, and that the page survived.
    pub fn fault(&self) -> Option<Error> {
        self.player.journal.fault(self.is_blank).cloned()
    }

    /// The likely cause of a flat picture, and what the page logged.
    pub fn why_blank(&self) -> String {
        let journal = &self.player.journal;
        let cause = match journal.cause_of_blank() {
            Some(cause) => cause.message(),
            None if self.viewing.is_lenient => "the canvas is cleared, but nothing is drawn on it",
            None => "the page draws, but nothing stands out; look at its coordinates, camera and colours",
        };
        journal.quote().map_or_else(|| cause.into(), |log| format!("{cause}; {log}"))
    }

    /// Runs on to `moment`, and paints what is shown then.
    pub fn paint(&mut self, moment: Moment, out: &mut [Rgba8]) -> Result<()> {
        /// Enough that the next frame's scripts have run by the time that this one is shaded.
        const FRAMES_AHEAD: f64 = 2.0;
        let (time, ahead) = (Millis::from_seconds(moment.time), Millis::from_seconds(FRAMES_AHEAD / moment.fps));
        self.easel.paint(&self.player.advance(time, ahead)?, self.shown_size, self.shows_backdrop, out)?;
        self.is_blank = self.is_blank && out.iter().all(|pixel| *pixel == out[0]);
        if self.visit.setup.shows_input {
            input::show(&self.visit.setup, moment.time, self.shown_size, out);
        }
        Ok(())
    }
}

fn sides(size: Size) -> DVec2 {
    DVec2::new(size.width.into(), size.height.into())
}

/// A page's text, as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/:.@_+-".contains(letter));
    if is_plain { text.to_owned() } else { format!("'{}'", crate::error::printable(text).replace('\'', r"'\''")) }
}
