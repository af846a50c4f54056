//! Texture and sampler objects, and the units that they are bound to.

mod bindings;
mod formats;
mod images;
mod packing;
mod pixels;
mod sampling;
mod store;
mod transfer;
mod uploads;

pub use bindings::{Bindings, computed};
pub use formats::{Class, Internal};
pub use images::{Image, MOST_LEVELS, Texture};
pub use packing::Packing;
pub use store::{Content, Made, Region, Shaping, SharedStore, Store};
pub use transfer::Transfer;

use self::sampling::{Sampling, is_level};
use super::Gl;
use super::constants::*;
use super::methods::{BAD_ENUM, BAD_VALUE, Method, command, invalid, predicate, query, require};
use super::objects::{self, Held, unbind};
use crate::browser::script::{Call, Outcome};
use crate::draw::Shape;

pub const UNITS: usize = 32;

/// Each target, the parameter that says what is bound to it, and its shape. WebGL 1 has the first two.
const TARGETS: [(u32, u32, Shape); 4] = [
    (TEXTURE_2D, TEXTURE_BINDING_2D, Shape::Flat),
    (TEXTURE_CUBE_MAP, TEXTURE_BINDING_CUBE_MAP, Shape::Cube),
    (TEXTURE_2D_ARRAY, TEXTURE_BINDING_2D_ARRAY, Shape::FlatArray),
    (TEXTURE_3D, TEXTURE_BINDING_3D, Shape::Volume),
];

#[derive(Default)]
struct Unit {
    /// In the order of `TARGETS`.
    textures: [Option<Held<Texture>>; TARGETS.len()],
    sampler: Option<Held<Sampling>>,
}

#[derive(Default)]
pub struct Units {
    units: [Unit; UNITS],
    active: usize,
    /// For the current program, until anything changes.
    pub bindings: Option<Bindings>,
}

pub const FIRST: &[&[Method]] = &[METHODS, uploads::METHODS];
pub const SECOND: &[&[Method]] = &[METHODS_2, uploads::METHODS_2];

const METHODS: &[Method] = &[
    query("createTexture", objects::create::<Texture>),
    predicate("isTexture", objects::exists::<Texture>),
    command("deleteTexture", |gl, call| {
        objects::delete(gl, call, |gl, texture| {
            gl.units.bindings = None;
            gl.units.units.iter_mut().flat_map(|unit| &mut unit.textures).for_each(|bound| unbind(bound, texture));
            gl.detach(|attached| attached.is_of_texture(texture))
        })
    }),
    command("activeTexture", |gl, call| {
        let unit = call.uint(0).wrapping_sub(TEXTURE0) as usize;
        require(unit < UNITS, BAD_ENUM).map(|()| gl.units.active = unit)
    }),
    command("bindTexture", bind),
    command("texParameteri", |gl, call| set_for_texture(gl, call, sampling::integer(call))),
    command("texParameterf", |gl, call| set_for_texture(gl, call, sampling::float(call))),
    query("getTexParameter", |gl, call| {
        let (texture, name) = (gl.bound_texture(call.uint(0))?, call.uint(1));
        let Texture { fixed_levels, sampling, .. } = &*texture.borrow();
        Ok(match name {
            TEXTURE_IMMUTABLE_FORMAT if gl.is_second() => fixed_levels.is_some().into(),
            TEXTURE_IMMUTABLE_LEVELS if gl.is_second() => fixed_levels.unwrap_or(0).into(),
            _ => sampling.get(name, gl.features)?.into(),
        })
    }),
    command("generateMipmap", generate_mipmap),
];

const METHODS_2: &[Method] = &[
    query("createSampler", objects::create::<Sampling>),
    predicate("isSampler", objects::exists::<Sampling>),
    command("deleteSampler", |gl, call| {
        gl.units.bindings = None;
        objects::delete(gl, call, |gl, sampler| {
            Ok(gl.units.units.iter_mut().for_each(|unit| unbind(&mut unit.sampler, sampler)))
        })
    }),
    command("bindSampler", |gl, call| {
        let sampler = gl.objects.held(call, 1)?;
        gl.units.units.get_mut(call.uint(0) as usize).ok_or(BAD_VALUE)?.sampler = sampler;
        Ok(gl.units.bindings = None)
    }),
    command("samplerParameteri", |gl, call| set_for_sampler(gl, call, sampling::integer(call))),
    command("samplerParameterf", |gl, call| set_for_sampler(gl, call, sampling::float(call))),
    query("getSamplerParameter", |gl, call| {
        let (sampler, name) = (gl.objects.required::<Sampling>(call, 0)?, call.uint(1));
        require(!is_level(name), BAD_ENUM)?;
        Ok(sampler.borrow().get(name, gl.features)?.into())
    }),
];

fn bind(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let (texture, index) = (gl.objects.nullable::<Texture>(call, 1)?, gl.texture_target(call.uint(0))?);
    let shape = TARGETS[index].2;
    let suits = texture.as_ref().is_none_or(|texture| *texture.borrow_mut().shape.get_or_insert(shape) == shape);
    require(suits, invalid("the texture was first bound to another target"))?;
    let texture = texture.map(|texture| texture.hold(call, 1)).transpose()?;
    let binding = &mut gl.units.units[gl.units.active].textures[index];
    if *binding != texture {
        (*binding, gl.units.bindings) = (texture, None);
    }
    Ok(())
}

fn set_for_texture(gl: &mut Gl, call: &Call, value: f64) -> Outcome<()> {
    let (texture, name) = (gl.bound_texture(call.uint(0))?, call.uint(1));
    if is_level(name) {
        // They decide whether a framebuffer is complete.
        gl.before_edit()?;
    }
    gl.units.bindings = None;
    texture.borrow_mut().sampling.set(name, value, gl.features)
}

fn set_for_sampler(gl: &mut Gl, call: &Call, value: f64) -> Outcome<()> {
    let (sampler, name) = (gl.objects.required::<Sampling>(call, 0)?, call.uint(1));
    require(!is_level(name), BAD_ENUM)?;
    gl.units.bindings = None;
    sampler.borrow_mut().set(name, value, gl.features)
}

fn generate_mipmap(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let texture = gl.bound_texture(call.uint(0))?;
    gl.before_edit()?;
    let texture = &mut *texture.borrow_mut();
    let chain = texture.chain().ok_or(invalid("the texture has no base level, or its faces differ"))?;
    let Image { given, shaping, .. } = texture.image(*chain.start(), 0).expect("a chain begins with an image");
    let (format, features) = (shaping.format, gl.features);
    let suits = match gl.is_second() {
        true => Internal::is_unsized(*given, features) || format.can_be_drawn_to(features),
        false => shaping.is_power_of_two() && format.class != Class::Srgb,
    };
    require(
        suits && format.is_color() && format.can_be_filtered(features),
        invalid("this texture cannot have mipmaps"),
    )?;
    Ok(texture.generate_mipmaps(chain, &call.tab.budget)?)
}

pub fn parameter(gl: &Gl, call: &Call, name: u32) -> Option<Outcome> {
    let unit = &gl.units.units[gl.units.active];
    Some(match name {
        ACTIVE_TEXTURE => Ok((TEXTURE0 + gl.units.active as u32).into()),
        SAMPLER_BINDING if gl.is_second() => objects::reply(call, unit.sampler.as_ref()),
        _ => {
            objects::reply(call, unit.textures[gl.texture_targets().iter().position(|known| known.1 == name)?].as_ref())
        }
    })
}

pub fn cube_face(target: u32) -> Option<u32> {
    Some(target.wrapping_sub(TEXTURE_CUBE_MAP_POSITIVE_X)).filter(|&face| face < 6)
}

impl Gl {
    fn texture_targets(&self) -> &'static [(u32, u32, Shape)] {
        if self.is_second() { &TARGETS } else { &TARGETS[..2] }
    }

    fn texture_target(&self, target: u32) -> Outcome<usize> {
        self.texture_targets().iter().position(|known| known.0 == target).ok_or(BAD_ENUM)
    }

    fn bound_texture(&self, target: u32) -> Outcome<Held<Texture>> {
        self.units.units[self.units.active].textures[self.texture_target(target)?]
            .clone()
            .ok_or(invalid("no texture is bound"))
    }
}
