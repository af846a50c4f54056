//! WebGL 1 and 2 over [`draw`](crate::draw). Each module has a table of the methods that it provides; `js/` adds the
//! classes, and what is simpler in JavaScript.

mod buffers;
mod canvas;
mod clears;
mod constants;
mod draws;
mod features;
mod framebuffers;
mod methods;
mod objects;
mod pass;
mod programs;
mod queries;
mod queue;
mod repeats;
mod state;
mod textures;
mod wager;

use std::sync::Arc;

pub use programs::Compiler;

use self::buffers::{Buffers, Feedback, Vertices};
use self::canvas::{Attributes, DrawingBuffer};
use self::constants::*;
use self::features::{Feature, Features};
use self::framebuffers::{Framebuffer, Framebuffers};
use self::methods::{Method, command, query};
use self::objects::{Held, Objects};
use self::pass::Pass;
use self::programs::InUse;
use self::queries::Queries;
use self::queue::Blame;
use self::state::Parameters;
use self::textures::Units;
use super::script::{self, Call, Members, Outcome, Reply, modules, size_at};
use super::surface::{Alpha, Context, Picture, Surface};
use super::tab::Tab;
use crate::Result;
use crate::draw::{Binding, State};
use crate::frame::Size;

pub struct Gl {
    features: Features,
    objects: Objects,
    /// Each kind that has occurred since the page last asked, oldest first.
    errors: Vec<u32>,
    is_lost: bool,
    parameters: Parameters,
    /// The parameters as a draw takes them, until they or the target change.
    prepared: Option<Arc<State>>,
    buffers: Buffers,
    vertices: Vertices,
    feedback: Feedback,
    queries: Queries,
    units: Units,
    framebuffers: Framebuffers,
    program: InUse,
    canvas: DrawingBuffer,
    /// What has been drawn to the framebuffer that is bound.
    offscreen: Option<Pass>,
    /// Or to the one that was, until anything else is done. Pages bind and unbind theirs around every mesh.
    unbound: Option<(Held<Framebuffer>, Pass)>,
    /// Of buffers that have been copied since the last draw.
    unqueued_bytes: usize,
    no_textures: Arc<[Option<Binding>]>,
    blame: Blame,
}

pub const PART: script::Part = script::Part {
    modules: modules!("webgl": "classes.js" "extensions.js" "globals.js" "uploads.js" "webgl.js"),
    services: &[
        ("createWebGl", create),
        ("defineWebGl", |call| Ok(define_context(&call.members(0)?, call.uint(1) == 2)?.into())),
        ("addConstants", add_constants),
    ],
};

const METHODS: &[Method] = &[
    query("getError", |gl, _| Ok(if gl.errors.is_empty() { NO_ERROR } else { gl.errors.remove(0) }.into())).when_lost(),
    query("isContextLost", |gl, _| Ok(gl.is_lost.into())).when_lost(),
    query("getParameter", Gl::parameter),
    command("flush", |_, _| Ok(())),
    command("finish", |_, _| Ok(())),
    command("loseContext", |gl, call| {
        gl.start_again(call)?;
        (gl.is_lost, gl.errors) = (true, vec![CONTEXT_LOST_WEBGL]);
        Ok(())
    }),
    command("restoreContext", Gl::start_again).when_lost(),
];

const FIRST: &[&[&[Method]]] = &[
    &[METHODS, clears::METHODS, draws::METHODS, features::METHODS, state::METHODS],
    buffers::FIRST,
    framebuffers::FIRST,
    programs::FIRST,
    textures::FIRST,
];

const SECOND: &[&[&[Method]]] = &[
    &[clears::METHODS_2, draws::METHODS_2, queries::METHODS_2],
    buffers::SECOND,
    framebuffers::SECOND,
    programs::SECOND,
    textures::SECOND,
];

/// After the size, the call has the version and the attributes.
fn create(call: &Call) -> Outcome {
    let [alpha, depth, stencil, antialias, premultiplied, preserve] = std::array::from_fn(|index| call.flag(3 + index));
    let attributes = Attributes { alpha, depth, stencil, antialias, premultiplied, preserve };
    let canvas = DrawingBuffer::new(call.tab.new_surface(), &call.tab.budget, size_at(call, 0), attributes)?;
    Ok(Reply::cell(Gl::new(call, call.uint(2) == 2, canvas)))
}

/// Defines WebGL 1's methods, or those that WebGL 2 adds.
fn define_context(target: &Members, is_second: bool) -> Outcome<()> {
    for method in if is_second { SECOND } else { FIRST }.iter().copied().flatten().copied().flatten() {
        method.define(target)?;
    }
    for &(name, assignments) in state::SETTERS.iter().filter(|_| !is_second) {
        methods::define_command(target, name, move |gl, call| gl.parameters.assign(call, assignments, gl.features))?;
    }
    programs::setters()
        .filter(|(_, setter)| setter.needs_second() == is_second)
        .try_for_each(|(name, setter)| methods::define_command(target, &name, move |gl, call| setter.apply(gl, call)))
}

/// Sets WebGL's constants, up to the version given, on an object.
fn add_constants(call: &Call) -> Outcome {
    let target = call.members(0)?;
    let second = if call.uint(1) == 2 { WEBGL_2 } else { &[] };
    if !second.is_empty() {
        target.set("TIMEOUT_IGNORED", TIMEOUT_IGNORED)?;
    }
    Ok(WEBGL_1.iter().chain(second).try_for_each(|&(name, value)| target.set(name, value))?.into())
}

impl Gl {
    fn new(call: &Call, is_second: bool, canvas: DrawingBuffer) -> Self {
        Self {
            features: Features::new(is_second),
            objects: Objects::default(),
            errors: Vec::new(),
            is_lost: false,
            parameters: Parameters::new(canvas.surface.size),
            prepared: None,
            buffers: Buffers::default(),
            vertices: Vertices::default(),
            feedback: Feedback::default(),
            queries: Queries::default(),
            units: Units::default(),
            framebuffers: Framebuffers::default(),
            program: InUse::default(),
            canvas,
            offscreen: None,
            unbound: None,
            unqueued_bytes: 0,
            no_textures: Arc::new([]),
            blame: Blame { visit: call.tab.visit.clone(), texts: call.tab.texts.clone() },
        }
    }

    /// As a new context on the same canvas, to which every object that the page has is foreign.
    fn start_again(&mut self, call: &Call) -> Outcome<()> {
        let canvas = self.canvas.renewed(call.tab.new_surface())?;
        Ok(*self = Self::new(call, self.is_second(), canvas))
    }

    fn is_second(&self) -> bool {
        self.features.has(Feature::Second)
    }

    fn draw_to(&mut self, framebuffer: Option<Held<Framebuffer>>) {
        (self.prepared, self.units.bindings) = (None, None);
        let last = std::mem::replace(&mut self.framebuffers.draw, framebuffer);
        let open = last.zip(self.offscreen.take()).or(self.unbound.take());
        match open {
            Some((own, pass)) if self.framebuffers.draw.as_ref() == Some(&own) => self.offscreen = Some(pass),
            other => self.unbound = other,
        }
    }

    fn seal_unbound(&mut self) -> Result<()> {
        self.unbound.take().map_or(Ok(()), |(_, mut pass)| pass.seal(&self.blame).map(drop))
    }

    /// Call before a framebuffer is changed.
    fn retarget(&mut self) -> Result<()> {
        self.prepared = None;
        self.before_edit()
    }

    /// Call before a texture is changed or read by anything but a draw.
    fn before_edit(&mut self) -> Result<()> {
        self.units.bindings = None;
        if let Some(mut pass) = self.offscreen.take() {
            self.prepared = None;
            pass.seal(&self.blame)?;
        }
        self.seal_unbound()
    }

    fn parameter(&mut self, call: &Call) -> Outcome {
        /// Each answers only for the names that are its own.
        type Owner = fn(&Gl, &Call, u32) -> Option<Outcome>;
        const OWNERS: &[Owner] = &[
            state::parameter,
            state::limit,
            buffers::parameter,
            textures::parameter,
            framebuffers::parameter,
            programs::parameter,
        ];
        let name = call.uint(0);
        OWNERS.iter().find_map(|owner| owner(self, call, name)).unwrap_or(Err(methods::BAD_ENUM))
    }
}

impl Context for Gl {
    fn surface(&mut self) -> &mut Surface {
        &mut self.canvas.surface
    }

    /// Unlike a 2D canvas, it keeps its picture if its size stays the same.
    fn resize(&mut self, size: Size) -> Result<()> {
        if size == self.canvas.surface.size {
            return Ok(());
        }
        self.prepared = None;
        self.canvas.resize(size)
    }

    fn picture(&mut self) -> Result<Arc<dyn Picture>> {
        Ok(self.canvas.frame(&self.blame)?)
    }

    fn show(&mut self, tab: &Tab) {
        self.canvas.show(tab);
    }

    fn readable(&mut self, tab: &Tab) -> Result<(Arc<dyn Picture>, Alpha)> {
        self.canvas.readable(tab, &self.blame)
    }
}
