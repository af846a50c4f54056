//! Web pages, run without a browser.
//!
//! A page's scripts run on a thread of their own under a virtual clock ([`survey`], [`script`], and the browser in
//! `js/`). Its canvas records what is drawn without shading it ([`webgl`], [`canvas2d`], [`deferred`]), and is handed
//! over after every instant; [`player`] shades those that a frame samples, and drops the rest.

#![expect(clippy::unit_arg, reason = "`Ok(act().into())` is how a one-line method replies `undefined`")]

mod budget;
mod canvas2d;
mod deferred;
mod dom;
mod limits;
mod player;
mod script;
mod setup;
mod site;
mod surface;
mod survey;
mod tab;
mod texts;
mod webgl;

use std::path::Path;
use std::sync::{Arc, Mutex};

use glam::DVec2;
use tiny_skia::FilterQuality;

pub use setup::{Click, ClickTarget, Field, Key, Mapping, Setup};

use self::player::Player;
use self::site::Site;
use self::surface::paint_at;
use self::survey::{Appearance, Sighting, Survey};
use super::{Host, Info, Options, Source};
use crate::frame::{Background, Lattice, Moment, Rgba8, Size};
use crate::{Error, Result};

const WINDOW: Size = Size::new(1280, 1024);

/// What every run of one page shares.
struct Job {
    name: String,
    html: Arc<str>,
    site: Site,
    setup: Setup,
    options: Options,
    host: Host,
    compiler: webgl::Compiler,
}

/// How one run differs from another.
#[derive(Clone, Copy, Debug)]
struct Plan {
    window: Size,
    zoom: Option<Zoom>,
    /// Any canvas that is touched will do, not only the largest once it is drawn on.
    is_lenient: bool,
}

/// A context that keeps more or fewer pixels than its page believes.
#[derive(Clone, Copy, Debug)]
struct Zoom {
    context: u32,
    factor: DVec2,
}

/// A run, and the size of picture that it was started for.
struct Showing {
    player: Player,
    size: Size,
}

struct Page {
    job: Arc<Job>,
    info: Info,
    /// How the page appears at its own size.
    sighting: Sighting,
    plan: Plan,
    showing: Mutex<Showing>,
}

pub fn open(path: &Path, options: &Options, setup: &Setup, host: &Host) -> Result<Box<dyn Source>> {
    setup.check(options)?;
    let site = Site::new(path, setup, &host.files)?;
    let file = site.read_page()?;
    let (html, compiler) = (file.text().into(), webgl::Compiler::new(options.backend)?);
    let job = Arc::new(Job {
        name: file.name,
        html,
        site,
        setup: setup.clone(),
        options: options.clone(),
        host: host.clone(),
        compiler,
    });
    let mut plan = Plan { window: WINDOW, zoom: None, is_lenient: false };
    let (player, sighting) = start(&job, &mut plan)?;
    let Appearance { width, height, color, approximate, drawn, .. } = sighting.appearance;
    let size = Size::new(width, height)
        .checked()
        .map_err(|error| Error::failed(format!("the page's canvas: {}", error.message())))?;
    if approximate && options.background.is_none() {
        host.reporter
            .note("the image or gradient behind the canvas is shown as one colour; --background chooses another");
    }
    if drawn > 1 && setup.canvas.is_none() {
        host.reporter
            .note(format!("the page draws on {drawn} canvases, and the largest is exported; --canvas picks another"));
    }
    let info = Info {
        still: sighting.is_still,
        tick: sighting.tick,
        start: sighting.start,
        background: Some(Background::Color(color)),
        pixels_only: true,
        stateful: true,
        ..Info::new(size)
    };
    Ok(Box::new(Page { job, info, sighting, plan, showing: Mutex::new(Showing { player, size }) }))
}

/// Runs a page up to its first picture, settling for less if it has none.
fn start(job: &Arc<Job>, plan: &mut Plan) -> Result<(Player, Sighting)> {
    loop {
        match Player::start(job, *plan)? {
            (player, Survey::Draws(sighting)) => return Ok((player, sighting)),
            (_, Survey::OnlyTouches) => plan.is_lenient = true,
        }
    }
}

impl Page {
    /// A canvas that fills the window gets a window of the size wanted, so that the page adapts to its proportions.
    /// Any other keeps its size for the page, and is zoomed.
    fn restart(&self, size: Size) -> Result<Showing> {
        /// The default margins, a heading or a scroll bar may take some of the window.
        const FILLING: f64 = 0.9;
        let sides = |size: Size| DVec2::new(size.width.into(), size.height.into());
        let (mut plan, mut sighting) = (self.plan, self.sighting.clone());
        let share = sides(self.info.size) / sides(WINDOW);
        if size != self.info.size && share.cmpge(DVec2::splat(FILLING)).all() && share.cmple(DVec2::ONE).all() {
            plan.window = Size::new(
                size.width + WINDOW.width - self.info.size.width,
                size.height + WINDOW.height - self.info.size.height,
            );
            let player;
            (player, sighting) = start(&self.job, &mut plan)?;
            if Size::new(sighting.appearance.width, sighting.appearance.height) == size {
                return Ok(Showing { player, size });
            }
        }
        let own = Size::new(sighting.appearance.width.max(1), sighting.appearance.height.max(1));
        // Large pixels are the look of such a page.
        plan.zoom = (!sighting.appearance.pixelated)
            .then(|| Zoom { context: sighting.context, factor: sides(size) / sides(own) });
        Ok(Showing { player: start(&self.job, &mut plan)?.0, size })
    }
}

impl Source for Page {
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        /// Enough that the next frame's scripts have run by the time that this one is shaded.
        const FRAMES_AHEAD: f64 = 2.0;
        let mut showing = self.showing.lock().expect("no panic while playing");
        if showing.size != lattice.samples || showing.player.has_passed(moment.time) {
            *showing = self.restart(lattice.samples)?;
        }
        let quality = if self.sighting.appearance.pixelated { FilterQuality::Nearest } else { FilterQuality::Bilinear };
        match showing.player.advance(moment.time, FRAMES_AHEAD / moment.fps)? {
            Some(picture) => paint_at(&*picture, lattice.samples, quality, out)?,
            None => out.fill([0; 4]),
        }
        Ok(())
    }
}

/// A page's text, as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/:.@_+-".contains(letter));
    if is_plain { text.to_owned() } else { format!("'{}'", crate::error::printable(text).replace('\'', r"'\''")) }
}
