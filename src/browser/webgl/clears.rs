//! The calls that clear.

use super::Gl;
use super::constants::*;
use super::methods::{BAD_ENUM, BAD_VALUE, Method, command, invalid, require};
use super::programs::word_of;
use super::state::Colors;
use crate::browser::script::{Call, Outcome, to_uint};
use crate::browser::surface::Activity;
use crate::draw::{Clear, RenderTarget};
use crate::glsl::Scalar;

pub const METHODS: &[Method] = &[command("clear", clear)];

pub const METHODS_2: &[Method] = &[
    command("clearBufferfv", |gl, call| clear_buffer(gl, call, Scalar::Float)),
    command("clearBufferiv", |gl, call| clear_buffer(gl, call, Scalar::Int)),
    command("clearBufferuiv", |gl, call| clear_buffer(gl, call, Scalar::Uint)),
    command("clearBufferfi", |gl, call| {
        require(call.uint(0) == DEPTH_STENCIL, BAD_ENUM)?;
        require(call.uint(1) == 0, BAD_VALUE)?;
        queue(gl, Values { color: None, depth: Some(call.float(2)), stencil: Some(call.uint(3)) })
    }),
];

#[derive(Default)]
struct Values {
    /// With the attachments that it is for.
    color: Option<([u32; 4], Colors)>,
    depth: Option<f32>,
    stencil: Option<u32>,
}

fn clear(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let (mask, parameters) = (call.uint(0), &gl.parameters);
    require(mask & !(COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT) == 0, BAD_VALUE)?;
    let every = Colors { floats: u8::MAX, ..Colors::default() };
    let values = Values {
        color: (mask & COLOR_BUFFER_BIT != 0).then(|| (parameters.floats(COLOR_CLEAR_VALUE).map(f32::to_bits), every)),
        depth: (mask & DEPTH_BUFFER_BIT != 0).then(|| parameters.floats(DEPTH_CLEAR_VALUE)[0]),
        stencil: (mask & STENCIL_BUFFER_BIT != 0).then(|| parameters.number(STENCIL_CLEAR_VALUE)),
    };
    queue(gl, values)
}

fn clear_buffer(gl: &mut Gl, call: &Call, scalar: Scalar) -> Outcome<()> {
    let (numbers, location) = (call.numbers(2)?, call.uint(1) as usize);
    let values = match (call.uint(0), scalar, numbers.get(gl.part(call, 3).skip..).unwrap_or_default()) {
        (COLOR, _, &[r, g, b, a, ..]) if location < RenderTarget::MAX_COLORS => {
            let mut colors = Colors::default();
            colors.add(location, scalar);
            Values { color: Some(([r, g, b, a].map(|number| word_of(scalar, number)), colors)), ..Values::default() }
        }
        (DEPTH, Scalar::Float, &[depth, ..]) if location == 0 => {
            Values { depth: Some(depth as f32), ..Values::default() }
        }
        (STENCIL, Scalar::Int, &[stencil, ..]) if location == 0 => {
            Values { stencil: Some(to_uint(stencil)), ..Values::default() }
        }
        (COLOR, ..) | (DEPTH, Scalar::Float, _) | (STENCIL, Scalar::Int, _) => return Err(BAD_VALUE),
        _ => return Err(BAD_ENUM),
    };
    queue(gl, values)
}

fn queue(gl: &mut Gl, Values { color, depth, stencil }: Values) -> Outcome<()> {
    let (fit, parameters) = (gl.open_target()?, &gl.parameters);
    let colors = color.map_or(Colors::default(), |(_, colors)| colors);
    require(fit.colors.unlike(colors) & colors.all() == 0, invalid("an attachment holds another type of number"))?;
    if parameters.flag(RASTERIZER_DISCARD) {
        return Ok(());
    }
    let clear = Clear {
        color: color.map(|(words, _)| words),
        attachments: colors.all(),
        color_mask: parameters.color_mask(&fit),
        depth: depth.filter(|_| fit.has_depth && parameters.flag(DEPTH_WRITEMASK)).map(|depth| depth.clamp(0.0, 1.0)),
        stencil: stencil.filter(|_| fit.has_stencil).map(|stencil| stencil as u8),
        stencil_mask: parameters.number(STENCIL_WRITEMASK) as u8,
        scissor: parameters.scissor(fit.scale),
    };
    let pass = match &mut gl.offscreen {
        Some(pass) => pass,
        None => gl.canvas.pass(Activity::Cleared)?,
    };
    Ok(pass.clear(clear, &gl.blame)?)
}
