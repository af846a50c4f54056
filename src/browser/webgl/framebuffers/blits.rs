//! `blitFramebuffer`: from one framebuffer to another, resolved, flipped or stretched.

use glam::{DVec2, IVec2, Vec2};

use super::reads::{Source, Texels};
use crate::Result;
use crate::browser::identity::Identity;
use crate::browser::script::{Call, Outcome};
use crate::browser::webgl::Gl;
use crate::browser::webgl::constants::*;
use crate::browser::webgl::methods::{BAD_ENUM, BAD_VALUE, Method, command, invalid, require};
use crate::browser::webgl::pass::{DEPTH_PLACE, Plane, STENCIL_PLACE};
use crate::browser::webgl::textures::{Class, Internal, Region};
use crate::draw::{Rect, encode_texel};
use crate::glsl::Scalar;

pub const METHODS_2: &[Method] = &[command("blitFramebuffer", blit)];

/// Two opposite corners, in either order.
type Corners = [DVec2; 2];

/// Where a point of the target lies in the source, both in their own pixels.
#[derive(Clone, Copy)]
struct Mapping {
    from: Corners,
    to: Corners,
    is_linear: bool,
}

impl Mapping {
    fn step(&self) -> DVec2 {
        (self.from[1] - self.from[0]) / (self.to[1] - self.to[0])
    }

    /// The target's pixels whose centres lie in its rectangle, and come from within a source of this size.
    fn area(&self, source: DVec2) -> Rect {
        let ends = [DVec2::ZERO, source].map(|edge| self.to[0] + (edge - self.from[0]) / self.step());
        let covered = |[a, b]: Corners| {
            let pixel = |edge: DVec2| (edge - 0.5).ceil().as_ivec2().to_array();
            Rect { min: pixel(a.min(b)), max: pixel(a.max(b)) }
        };
        covered(self.to).intersection(covered(ends))
    }
}

fn blit(gl: &mut Gl, call: &Call) -> Outcome<()> {
    let corner = |index| IVec2::new(call.int(index), call.int(index + 1)).as_dvec2();
    let (from, to, mask, filter) = ([corner(0), corner(2)], [corner(4), corner(6)], call.uint(8), call.uint(9));
    require(matches!(filter, NEAREST | LINEAR), BAD_ENUM)?;
    let is_measurable = |[a, b]: Corners| (b - a).abs().max_element() <= i32::MAX.into();
    let are_buffers = mask & !(COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT) == 0;
    require(are_buffers && is_measurable(from) && is_measurable(to), BAD_VALUE)?;
    let is_linear = filter == LINEAR;
    require(!is_linear || mask & !COLOR_BUFFER_BIT == 0, invalid("depth and stencil cannot be filtered"))?;
    let sources = gl.read_planes()?;
    let (targets, scale) = match &gl.framebuffers.draw {
        Some(framebuffer) => (framebuffer.borrow().drawn_planes(gl.features)?, Vec2::ONE),
        None => (gl.canvas.planes_to_overwrite(&gl.blame)?, gl.canvas.fit().scale),
    };
    let mut pairs = Vec::new();
    for (place, target) in targets.iter().enumerate() {
        let (bit, read) = match place {
            DEPTH_PLACE => (DEPTH_BUFFER_BIT, Some(place)),
            STENCIL_PLACE => (STENCIL_BUFFER_BIT, Some(place)),
            _ => (COLOR_BUFFER_BIT, gl.read_place()),
        };
        let Some(target) = target.as_ref().filter(|_| mask & bit != 0) else { continue };
        let source = read.and_then(|read| sources[read].as_ref()).ok_or(invalid("there is no such buffer to read"))?;
        check(gl, source, target, Mapping { from, to, is_linear })?;
        pairs.push((Source::new(gl, source), target));
    }
    let scissor = gl.parameters.scissor(scale);
    for (source, target) in pairs {
        let (from, to) = (from.map(|at| at * source.scale.as_dvec2()), to.map(|at| at * scale.as_dvec2()));
        let mapping = Mapping { from, to, is_linear };
        let size = DVec2::new(source.size.width.into(), source.size.height.into()) * source.scale.as_dvec2();
        let area = mapping.area(size).intersection(target.size().into());
        let area = scissor.map_or(area, |scissor| scissor.intersection(area));
        if !area.is_empty() && mapping.step().is_finite() && mapping.step().cmpne(DVec2::ZERO).all() {
            transfer(source, target, mapping, area)?;
        }
    }
    Ok(())
}

/// A page is not told the canvas's formats for depth and stencil, nor how it is antialiased, so any will do for those.
fn check(gl: &Gl, source: &Plane, target: &Plane, mapping: Mapping) -> Outcome<()> {
    let (from, to) = (source.format, target.format);
    let [reads_canvas, draws_canvas] = [&gl.framebuffers.read, &gl.framebuffers.draw].map(Option::is_none);
    require(!target.is_multisampled(), invalid("the target has several samples a pixel"))?;
    require(!source.is(target), invalid("an image is blitted to itself"))?;
    let suits = match from.class {
        Class::DepthOrStencil => from == to || reads_canvas || draws_canvas,
        _ => from.scalar() == to.scalar() && (!mapping.is_linear || from.scalar() == Scalar::Float),
    };
    require(suits, invalid("the formats do not suit each other, or the filter"))?;
    let resolves = source.is_multisampled() && !reads_canvas;
    require(
        !resolves || (mapping.from == mapping.to && (from == to || !from.is_color())),
        invalid("samples are resolved only to the same place and format"),
    )
}

fn transfer(source: Source, target: &Plane, mapping: Mapping, area: Rect) -> Result<()> {
    let (first, size) = (IVec2::from(area.min), (IVec2::from(area.max) - IVec2::from(area.min)).as_uvec2());
    let region = Region {
        level: target.level,
        corner: [first.x as u32, first.y as u32, target.layer],
        extent: [size.x, size.y, 1],
    };
    let store = &mut *target.store.borrow_mut();
    let (format, is_alike) = (store.shaping.format, source.format == target.format || !source.format.is_color());
    store.supersede(&region)?;
    let corners = [mapping.from, mapping.to].map(|corners| corners.map(|at| at.to_array().map(f64::to_bits)));
    let recipe = Identity::of(("blit", source.identity(), corners, mapping.is_linear, region));
    store.edit(recipe, source.backlog(), move |texture| {
        let (texels, step) = (source.texels()?, mapping.step());
        Ok(region.each_row(texture, |row, y, _| {
            let start = mapping.from[0] + ((first + IVec2::new(0, y as i32)).as_dvec2() + 0.5 - mapping.to[0]) * step;
            if is_alike && step.x == 1.0 && step.y.abs() == 1.0 && start.fract() == DVec2::splat(0.5) {
                row.copy_from_slice(&texels.words_from(start.as_ivec2())[..row.len()]);
            } else {
                resample(&texels, format, mapping, start, row);
            }
        }))
    })
}

/// `start` is where the centre of the row's first texel lies in the source.
fn resample(texels: &Texels, format: &Internal, mapping: Mapping, start: DVec2, row: &mut [u32]) {
    let (stored, step, color) = (format.stored(), mapping.step().with_y(0.0), |at| texels.color(at, texels.format()));
    for (x, texel) in row.chunks_exact_mut(stored.words()).enumerate() {
        let point = start + step * x as f64;
        let color = if mapping.is_linear {
            let (low, share) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl().as_vec2());
            let line = |y| color(low + IVec2::new(0, y)).lerp(color(low + IVec2::new(1, y)), share.x);
            line(0).lerp(line(1), share.y)
        } else {
            color(point.floor().as_ivec2())
        };
        encode_texel(stored, color, texel);
    }
    format.conform(row);
}
