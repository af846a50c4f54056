//! The drawing buffer, and how it becomes a picture.

use std::sync::Arc;

use super::constants::*;
use super::pass::{DEPTH_PLACE, Pass, Plane, Planes, STENCIL_PLACE};
use super::queue::{Blame, Queue};
use super::state::Fit;
use super::textures::{Content, Internal, Shaping, Store};
use super::wager::covers;
use crate::Result;
use crate::browser::budget::Budget;
use crate::browser::deferred::Backlog;
use crate::browser::identity::Identity;
use crate::browser::surface::{Activity, Alpha, Picture, Surface, are_opaque};
use crate::browser::tab::Tab;
use crate::browser::time::Millis;
use crate::draw::{self, Canvas};
use crate::frame::{Rgba8, Size, premultiply};

/// What `getContext` was asked for.
#[derive(Clone, Copy)]
pub struct Attributes {
    pub alpha: bool,
    pub depth: bool,
    pub stencil: bool,
    pub antialias: bool,
    pub premultiplied: bool,
    pub preserve: bool,
}

pub struct DrawingBuffer {
    pub surface: Surface,
    pub attributes: Attributes,
    /// False after `drawBuffers([gl.NONE])`.
    pub takes_color: bool,
    /// False after `readBuffer(gl.NONE)`.
    pub gives_color: bool,
    pass: Pass,
    /// When it was first shown since it was last drawn to or read. A canvas outside the document never is.
    shown_at: Option<Millis>,
    /// The last picture, while nothing has changed.
    frame: Option<Arc<Frame>>,
    budget: Budget,
}

impl DrawingBuffer {
    pub fn new(surface: Surface, budget: &Budget, size: Size, attributes: Attributes) -> Result<Self> {
        let (pass, budget) = (Pass::new(Planes::default(), glam::Vec2::ONE, false), budget.clone());
        let mut buffer = Self {
            surface,
            attributes,
            takes_color: true,
            gives_color: true,
            pass,
            shown_at: None,
            frame: None,
            budget,
        };
        buffer.resize(size)?;
        Ok(buffer)
    }

    /// A blank one for the same canvas. This one is left with `spare`.
    pub fn renewed(&mut self, spare: Surface) -> Result<Self> {
        let (size, surface) = (self.surface.size, std::mem::replace(&mut self.surface, spare));
        Self::new(surface, &self.budget, size, self.attributes)
    }

    pub fn resize(&mut self, size: Size) -> Result<()> {
        self.surface.resize(size)?;
        self.frame = None;
        self.pass.planes = Planes::default();
        let Attributes { alpha, depth, stencil, antialias, .. } = self.attributes;
        let mut planes = Planes::default();
        for (place, format, is_wanted) in
            [(0, RGBA8, true), (DEPTH_PLACE, DEPTH_COMPONENT24, depth), (STENCIL_PLACE, STENCIL_INDEX8, stencil)]
        {
            if is_wanted {
                let shaping = Shaping::flat(Internal::known(format), self.surface.resolution(), antialias);
                // Whole pixels are quicker to write, so alpha is stored even where the page has none.
                let format = Internal::known(if place == 0 && !alpha { RGB8 } else { format });
                planes[place] = Some(Plane { store: Store::new(shaping, &self.budget)?, format, level: 0, layer: 0 });
            }
        }
        self.pass = Pass::new(planes, self.surface.scale(), !alpha);
        self.pass.wager = Some(Arc::default());
        Ok(())
    }

    pub fn fit(&self) -> Fit {
        let colors = if self.takes_color { self.pass.fit.colors } else { Default::default() };
        Fit { channels: [self.takes_color; 4], colors, ..self.pass.fit }
    }

    /// For their sizes and formats: what they hold may be out of date.
    pub fn planes(&self) -> &Planes {
        &self.pass.planes
    }

    pub fn show(&mut self, tab: &Tab) {
        self.shown_at.get_or_insert_with(|| tab.watch.time());
    }

    /// A browser clears the buffer once it has been shown, unless it was asked not to.
    fn catch_up(&mut self) -> Result<()> {
        let was_shown = self.shown_at.take().is_some();
        if was_shown && !self.attributes.preserve { self.pass.reset() } else { Ok(()) }
    }

    /// To add a command to.
    pub fn pass(&mut self, activity: Activity) -> Result<&mut Pass> {
        self.catch_up()?;
        self.surface.touch(activity);
        self.frame = None;
        Ok(&mut self.pass)
    }

    pub fn sealed_planes(&mut self, blame: &Blame) -> Result<Planes> {
        // What is shown stays as it is, even if this clears the buffer.
        self.frame(blame)?;
        self.catch_up()?;
        Ok(self.pass.planes.clone())
    }

    pub fn planes_to_overwrite(&mut self, blame: &Blame) -> Result<Planes> {
        self.pass(Activity::Drawn)?.seal(blame)?;
        let mut planes = self.pass.planes.clone();
        planes[0].take_if(|_| !self.takes_color);
        Ok(planes)
    }

    /// As an image. A timer's drawing can be read until the next animation frame is over, as in a browser.
    pub fn readable(&mut self, tab: &Tab, blame: &Blame) -> Result<(Arc<dyn Picture>, Alpha)> {
        let mut frame = Frame::clone(&*self.frame(blame)?);
        if !self.attributes.preserve && self.shown_at.is_some_and(|shown| shown.next_frame() < tab.watch.time()) {
            (frame.recipe, frame.identity) = (Recipe::Fresh(Arc::default(), blame.clone()), Identity::unique());
        }
        // Premultiplying would lose the colour of what is nearly transparent, but stretching needs it.
        let is_straight = !frame.attributes.premultiplied && frame.canvas.size == self.surface.size;
        frame.attributes.premultiplied |= is_straight;
        Ok((Arc::new(frame), if is_straight { Alpha::Straight } else { Alpha::Premultiplied }))
    }

    pub fn frame(&mut self, blame: &Blame) -> Result<Arc<Frame>> {
        if let Some(frame) = &self.frame {
            return Ok(frame.clone());
        }
        let (size, antialias) = (self.surface.resolution(), self.attributes.antialias);
        let canvas = Canvas {
            size,
            antialias,
            depth: self.pass.touches(DEPTH_PLACE),
            stencil: self.pass.touches(STENCIL_PLACE),
        };
        let (began_blank, queue) = (self.pass.is_blank(), self.pass.seal(blame)?);
        let color = self.pass.planes[0].as_ref().expect("a canvas has colour").store.borrow().content();
        let Attributes { alpha, premultiplied, .. } = self.attributes;
        let identity = Identity::of((
            "canvas",
            color.identity,
            alpha,
            premultiplied,
            self.surface.size.width,
            self.surface.size.height,
        ));
        let recipe = match (color.work.is_done(), began_blank, queue.wager.get()) {
            (false, true, _) => Recipe::Fresh(queue, blame.clone()),
            (false, false, Some(_)) => Recipe::Wagered(queue, blame.clone(), color),
            _ => Recipe::Stored(color),
        };
        Ok(self.frame.insert(Arc::new(Frame { canvas, identity, attributes: self.attributes, recipe })).clone())
    }
}

#[derive(Clone)]
enum Recipe {
    /// Drawn on a blank buffer, so that its samples never need to be stored.
    Fresh(Arc<Queue>, Blame),
    /// The same if the queue wins its wager.
    Wagered(Arc<Queue>, Blame, Content),
    Stored(Content),
}

#[derive(Clone)]
pub struct Frame {
    canvas: Canvas,
    identity: Identity,
    attributes: Attributes,
    recipe: Recipe,
}

impl Picture for Frame {
    fn size(&self) -> Size {
        self.canvas.size
    }

    fn identity(&self) -> Identity {
        self.identity
    }

    fn backlog(&self) -> Backlog {
        match &self.recipe {
            Recipe::Fresh(queue, _) => queue.backlog.then(queue.bytes),
            Recipe::Wagered(.., content) | Recipe::Stored(content) => content.work.backlog(),
        }
    }

    fn paint(&self, out: &mut [Rgba8]) -> Result<()> {
        let draw_afresh = |queue: &Queue, blame, out: &mut _| {
            queue.run(blame, |commands| draw::render_picture(self.canvas, commands, out))
        };
        let is_won = |queue: &Queue, blame, out: &mut _| {
            let attempt = || draw_afresh(queue, blame, out).map(|rendered| covers(rendered, out));
            queue.wager.get().map_or(Ok(false), |wager| wager.is_won(attempt))
        };
        match &self.recipe {
            Recipe::Fresh(queue, blame) => _ = draw_afresh(queue, blame, out)?,
            Recipe::Wagered(queue, blame, _) if is_won(queue, blame, out)? => {}
            Recipe::Wagered(.., content) | Recipe::Stored(content) => content.clone().into_texture()?.read_picture(out),
        }
        if !self.attributes.alpha {
            out.iter_mut().for_each(|pixel| *pixel = (u32::from_le_bytes(*pixel) | 0xff00_0000).to_le_bytes());
        } else if !self.attributes.premultiplied && !are_opaque(out) {
            out.iter_mut().for_each(|pixel| *pixel = premultiply(*pixel));
        }
        Ok(())
    }
}
