//! A web page or a text program as a source.

use std::path::Path;

use super::{Host, Info, Replay, Run, Source};
use crate::Result;
use crate::browser::teletype::{Options, Teletype};
use crate::browser::{Page, Setup};
use crate::frame::{Background, Moment, Rgba8, Size};
use crate::host::Shown;

/// `background` is what the frames will be laid over, if not the page's own.
pub fn open(
    path: &Path,
    setup: &Setup,
    notebook: &Options,
    background: Option<Background>,
    host: &Host,
) -> Result<Box<dyn Source>> {
    let program = Teletype::open(path, setup, notebook, host)?;
    if *notebook != Options::default() && !program.as_ref().is_some_and(Teletype::is_notebook) {
        let name = if notebook.echo.is_some() { "echo" } else { "set" };
        host.reporter.warn(format!("`{name}` has no effect: {} is not a Recho notebook", path.shown()));
    }
    if let Some(program) = program {
        return Ok(super::teletype::source(program));
    }
    let mut page = match Page::open(path, setup, host) {
        Err(error) if error.message().ends_with("it has no canvas") => {
            return Teletype::open_pre(path, setup, host).ok().flatten().map(super::teletype::source).ok_or(error);
        }
        opened => opened?,
    };
    page.shows_backdrop = background.is_none();
    let (sighting, appearance) = (&page.sighting, &page.sighting.appearance);
    if appearance.drawn > 1 && setup.canvas.is_none() {
        let drawn = appearance.drawn;
        host.reporter
            .note(format!("the page draws on {drawn} canvases, and the largest is exported; --canvas picks another"));
    }
    let info = Info {
        still: sighting.is_still,
        tick: sighting.tick,
        start: sighting.start,
        background: Some(Background::Color(appearance.color)),
        ..Info::new(page.size)
    };
    Ok(Box::new(Replay::new(info, page)))
}

impl Run for Page {
    fn restart(&mut self, size: Size) -> Result<()> {
        self.reload(size)
    }

    fn has_passed(&self, moment: Moment) -> bool {
        self.has_passed(moment.time)
    }

    fn advance(&mut self, moment: Moment, out: &mut [Rgba8]) -> Result<()> {
        self.paint(moment, out)
    }

    fn why_blank(&self) -> Option<String> {
        Some(self.why_blank())
    }

    fn fault(&self) -> Option<crate::Error> {
        self.fault()
    }
}
