//! Framebuffer objects: what is attached to them, and which attachments are drawn to and read.

mod blits;
mod completeness;
mod describing;
mod reads;
mod renderbuffers;

use std::ops::{Range, RangeInclusive};

pub use describing::parameter;
pub use reads::Source;

use self::renderbuffers::Renderbuffer;
use super::Gl;
use super::constants::*;
use super::features::{Feature, Features};
use super::methods::{BAD_ENUM, BAD_VALUE, Method, command, invalid, natural, predicate, query, require};
use super::objects::{self, Held, Kind, Object, unbind};
use super::pass::{DEPTH_PLACE, PLACES, STENCIL_PLACE};
use super::state::LARGEST_LAYERS;
use super::textures::{Image, MOST_LEVELS, Texture, cube_face};
use crate::browser::script::{Call, Fault, Outcome};
use crate::draw::Shape;

/// In WebGL 1, depth with stencil is a point of its own, after the places that every target has.
const DEPTH_STENCIL_POINT: usize = PLACES;
/// The constants from `COLOR_ATTACHMENT0` on that name attachments, whether or not there are so many.
const COLOR_NAMES: usize = 32;

const NONE_BOUND: Fault = invalid("no framebuffer is bound");

#[derive(Clone, PartialEq)]
pub enum Attached {
    /// A cube's faces are its layers.
    Texture {
        texture: Held<Texture>,
        level: u32,
        layer: u32,
    },
    Renderbuffer(Held<Renderbuffer>),
}

impl Attached {
    pub fn is_of_texture(&self, object: &Object<Texture>) -> bool {
        matches!(self, Self::Texture { texture, .. } if texture.is(object))
    }

    fn image(&self) -> Option<Image> {
        match self {
            Self::Texture { texture, level, layer } => {
                let texture = texture.borrow();
                texture.image(*level, if texture.shape == Some(Shape::Cube) { *layer } else { 0 }).cloned()
            }
            Self::Renderbuffer(renderbuffer) => renderbuffer.borrow().image.clone(),
        }
    }
}

pub struct Framebuffer {
    points: [Option<Attached>; DEPTH_STENCIL_POINT + 1],
    /// A bit for each colour attachment that is drawn to.
    drawn: u32,
    read: Option<usize>,
}

impl Default for Framebuffer {
    fn default() -> Self {
        Self { points: Default::default(), drawn: 1, read: Some(0) }
    }
}

impl Kind for Framebuffer {
    const NAME: &str = "a framebuffer";
}

impl Framebuffer {
    pub fn has_level(&self, object: &Object<Texture>, levels: &RangeInclusive<u32>) -> bool {
        let is_it = |it: &Attached| matches!(it, Attached::Texture { texture, level, .. } if texture.is(object) && levels.contains(level));
        self.points.iter().flatten().any(is_it)
    }
}

/// Those that are bound.
#[derive(Default)]
pub struct Framebuffers {
    pub draw: Option<Held<Framebuffer>>,
    read: Option<Held<Framebuffer>>,
    renderbuffer: Option<Held<Renderbuffer>>,
}

impl Framebuffers {
    pub fn reads_from(&self, texture: &Held<Texture>, level: u32, layer: u32) -> bool {
        let Some(framebuffer) = self.read.as_ref().map(|framebuffer| framebuffer.borrow()) else { return false };
        let image = Some(Attached::Texture { texture: texture.clone(), level, layer });
        framebuffer.read.is_some_and(|place| framebuffer.points[place] == image)
    }
}

pub const FIRST: &[&[Method]] = &[METHODS, describing::METHODS, reads::METHODS, renderbuffers::METHODS];
pub const SECOND: &[&[Method]] = &[METHODS_2, blits::METHODS_2, renderbuffers::METHODS_2];

const METHODS: &[Method] = &[
    query("createFramebuffer", objects::create::<Framebuffer>),
    predicate("isFramebuffer", objects::exists::<Framebuffer>),
    command("bindFramebuffer", bind),
    command("deleteFramebuffer", |gl, call| {
        objects::delete(gl, call, |gl, framebuffer| {
            gl.retarget()?;
            unbind(&mut gl.framebuffers.draw, framebuffer);
            Ok(unbind(&mut gl.framebuffers.read, framebuffer))
        })
    }),
    command("framebufferTexture2D", attach_face),
    command("framebufferRenderbuffer", |gl, call| {
        let renderbuffer = gl.objects.nullable::<Renderbuffer>(call, 3)?;
        require(call.uint(2) == RENDERBUFFER, BAD_ENUM)?;
        let point = Point::new(gl, call)?;
        require(
            renderbuffer.as_ref().is_none_or(|it| it.was_bound()),
            invalid("the renderbuffer has never been bound"),
        )?;
        point.attach(gl, renderbuffer.map(|it| it.hold(call, 3)).transpose()?.map(Attached::Renderbuffer))
    }),
    query("checkFramebufferStatus", |gl, call| {
        let status = gl.bound_framebuffer(call.uint(0))?.and_then(|it| it.borrow().planes(gl.features).err());
        Ok(status.unwrap_or(FRAMEBUFFER_COMPLETE).into())
    })
    .or(|| 0.into()),
];

const METHODS_2: &[Method] = &[
    command("framebufferTextureLayer", attach_layer),
    command("drawBuffers", choose_drawn),
    command("readBuffer", choose_read),
    command("invalidateFramebuffer", check_invalidation),
    command("invalidateSubFramebuffer", |gl, call| {
        natural(call, 4).and(natural(call, 5)).and(check_invalidation(gl, call))
    }),
];

fn bind(gl: &mut Gl, call: &Call) -> Outcome<()> {
    gl.objects.nullable::<Framebuffer>(call, 1)?;
    let target = call.uint(0);
    gl.bound_framebuffer(target)?;
    let framebuffer = gl.objects.held(call, 1)?;
    if target != READ_FRAMEBUFFER && gl.framebuffers.draw != framebuffer {
        gl.draw_to(framebuffer.clone());
    }
    if target != DRAW_FRAMEBUFFER {
        gl.framebuffers.read = framebuffer;
    }
    Ok(())
}

/// Which colour attachment a constant names, even one past the last.
fn color_index(name: u32) -> Option<usize> {
    Some(name.wrapping_sub(COLOR_ATTACHMENT0) as usize).filter(|&index| index < COLOR_NAMES)
}

fn points(attachment: u32, features: Features) -> Outcome<Range<usize>> {
    let first = match (attachment, color_index(attachment)) {
        (COLOR_ATTACHMENT0, _) => 0,
        (_, Some(color @ ..DEPTH_PLACE)) if features.has(Feature::DrawBuffers) => color,
        (DEPTH_ATTACHMENT, _) => DEPTH_PLACE,
        (STENCIL_ATTACHMENT, _) => STENCIL_PLACE,
        (DEPTH_STENCIL_ATTACHMENT, _) if features.has(Feature::Second) => return Ok(DEPTH_PLACE..PLACES),
        (DEPTH_STENCIL_ATTACHMENT, _) => DEPTH_STENCIL_POINT,
        _ => return Err(BAD_ENUM),
    };
    Ok(first..first + 1)
}

/// The attachment point that a call's first two arguments name.
struct Point {
    framebuffer: Held<Framebuffer>,
    points: Range<usize>,
}

impl Point {
    fn new(gl: &Gl, call: &Call) -> Outcome<Self> {
        let (framebuffer, points) = (gl.bound_framebuffer(call.uint(0))?, points(call.uint(1), gl.features)?);
        Ok(Self { framebuffer: framebuffer.ok_or(NONE_BOUND)?, points })
    }

    fn attach(self, gl: &mut Gl, attached: Option<Attached>) -> Outcome<()> {
        if self.framebuffer.borrow().points[self.points.clone()].iter().any(|old| *old != attached) {
            gl.retarget()?;
            self.framebuffer.borrow_mut().points[self.points].fill(attached);
        }
        Ok(())
    }
}

fn attach_face(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let (texture, point) = (gl.objects.nullable::<Texture>(call, 3)?, Point::new(gl, call)?);
    let (target, level) = (call.uint(2), call.uint(4));
    require(target == TEXTURE_2D || cube_face(target).is_some(), BAD_ENUM)?;
    let Some(texture) = texture else { return point.attach(gl, None) };
    let (shape, layer) = cube_face(target).map_or((Shape::Flat, 0), |face| (Shape::Cube, face));
    require(level < if gl.features.has(Feature::MipmapTargets) { MOST_LEVELS } else { 1 }, BAD_VALUE)?;
    require(texture.borrow().shape == Some(shape), invalid("the texture has not been bound to that target"))?;
    point.attach(gl, Some(Attached::Texture { texture: texture.hold(call, 3)?, level, layer }))
}

fn attach_layer(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let (texture, point) = (gl.objects.nullable::<Texture>(call, 2)?, Point::new(gl, call)?);
    let (Some(texture), level, layer) = (texture, call.uint(3), call.uint(4)) else { return point.attach(gl, None) };
    let levels = match texture.borrow().shape {
        Some(Shape::Volume) => LARGEST_LAYERS.ilog2() + 1,
        Some(Shape::FlatArray) => MOST_LEVELS,
        _ => return Err(invalid("the texture has no layers")),
    };
    require(level < levels && layer < LARGEST_LAYERS, BAD_VALUE)?;
    point.attach(gl, Some(Attached::Texture { texture: texture.hold(call, 2)?, level, layer }))
}

fn choose_drawn(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let names: Vec<u32> = call.numbers(0)?.into_iter().map(|name| name as u32).collect();
    require(names.len() <= DEPTH_PLACE, BAD_VALUE)?;
    require(names.iter().all(|&name| matches!(name, NONE | BACK) || color_index(name).is_some()), BAD_ENUM)?;
    let is_own = |(place, &name): (usize, &u32)| name == NONE || color_index(name) == Some(place);
    let suits = match gl.framebuffers.draw {
        Some(_) => names.iter().enumerate().all(is_own),
        None => matches!(names[..], [NONE | BACK]),
    };
    require(suits, invalid("each draw buffer must be its own attachment, or NONE"))?;
    let drawn = names.iter().rfold(0, |bits, &name| bits << 1 | u32::from(name != NONE));
    if gl.framebuffers.draw.as_ref().is_none_or(|framebuffer| framebuffer.borrow().drawn != drawn) {
        gl.retarget()?;
    }
    match &gl.framebuffers.draw {
        Some(framebuffer) => framebuffer.borrow_mut().drawn = drawn,
        None => gl.canvas.takes_color = drawn != 0,
    }
    Ok(())
}

fn choose_read(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let name = call.uint(0);
    match (&gl.framebuffers.read, name, color_index(name)) {
        (None, NONE | BACK, _) => gl.canvas.gives_color = name == BACK,
        (Some(framebuffer), NONE, place) | (Some(framebuffer), _, place @ Some(..DEPTH_PLACE)) => {
            framebuffer.borrow_mut().read = place;
        }
        (_, BACK, _) | (_, _, Some(_)) => return Err(invalid("the framebuffer has no such buffer")),
        _ => return Err(BAD_ENUM),
    }
    Ok(())
}

/// Contents that are invalidated may stay as they are, so there is nothing else to do.
fn check_invalidation(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let is_canvas = gl.bound_framebuffer(call.uint(0))?.is_none();
    call.numbers(1)?.into_iter().try_for_each(|name| match is_canvas {
        true => require(matches!(name as u32, COLOR | DEPTH | STENCIL), BAD_ENUM),
        false => points(name as u32, gl.features).map(drop),
    })
}

impl Gl {
    /// `None` for the canvas.
    fn bound_framebuffer(&self, target: u32) -> Outcome<Option<Held<Framebuffer>>> {
        match target {
            FRAMEBUFFER => Ok(self.framebuffers.draw.clone()),
            DRAW_FRAMEBUFFER if self.is_second() => Ok(self.framebuffers.draw.clone()),
            READ_FRAMEBUFFER if self.is_second() => Ok(self.framebuffers.read.clone()),
            _ => Err(BAD_ENUM),
        }
    }

    /// Takes what is being deleted off the framebuffers that are bound. Others keep it.
    pub(super) fn detach(&mut self, is_it: impl Fn(&Attached) -> bool) -> Outcome<()> {
        for framebuffer in [self.framebuffers.draw.clone(), self.framebuffers.read.clone()].into_iter().flatten() {
            if framebuffer.borrow().points.iter().flatten().any(&is_it) {
                self.retarget()?;
                framebuffer.borrow_mut().points.iter_mut().for_each(|point| drop(point.take_if(|it| is_it(it))));
            }
        }
        Ok(())
    }
}
