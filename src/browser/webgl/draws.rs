//! The calls that draw. They only describe their work, and queue it.

use std::sync::Arc;

use glam::Vec2;

use super::Gl;
use super::constants::*;
use super::features::Feature;
use super::methods::{BAD_ENUM, BAD_VALUE, Method, byte_count, draw_command, invalid, natural, require};
use super::pass::Pass;
use super::programs::Linked;
use super::state::Fit;
use super::textures::{Bindings, computed};
use crate::browser::script::{Call, Outcome};
use crate::browser::surface::Activity;
use crate::draw::{self, Draw, Indices, State, StencilTest, Topology};

pub const METHODS: &[Method] = &[
    draw_command("drawArrays", |gl, call| gl.draw_arrays(call, 1)),
    draw_command("drawElements", |gl, call| gl.draw_elements(call, 1, 1)),
];

pub const METHODS_2: &[Method] = &[
    draw_command("drawArraysInstanced", |gl, call| gl.draw_arrays(call, natural(call, 3)?)),
    draw_command("drawElementsInstanced", |gl, call| gl.draw_elements(call, 1, natural(call, 4)?)),
    draw_command("drawRangeElements", |gl, call| {
        require(call.uint(1) <= call.uint(2), BAD_VALUE)?;
        gl.draw_elements(call, 3, 1)
    }),
];

/// Which vertices a call draws.
struct Run {
    topology: Topology,
    indices: Option<Indices>,
    first: u32,
    count: u32,
    instances: u32,
}

fn topology(call: &Call) -> Outcome<Topology> {
    use Topology::*;
    let by_name = [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan];
    by_name.get(call.uint(0) as usize).copied().ok_or(BAD_ENUM)
}

impl Gl {
    fn draw_arrays(&mut self, call: &Call, instances: u32) -> Outcome<()> {
        let (topology, first, count) = (topology(call)?, natural(call, 1)?, natural(call, 2)?);
        self.draw(call, Run { topology, indices: None, first, count, instances })
    }

    /// The count is at `index`, and the type and the offset follow it.
    fn draw_elements(&mut self, call: &Call, index: usize, instances: u32) -> Outcome<()> {
        let topology = topology(call)?;
        let width = match call.uint(index + 1) {
            UNSIGNED_BYTE => 1,
            UNSIGNED_SHORT => 2,
            UNSIGNED_INT if self.features.has(Feature::WideIndices) => 4,
            _ => return Err(BAD_ENUM),
        };
        let (count, offset) = (natural(call, index)?, byte_count(call, index + 2)?);
        let buffer = self.vertices.array().borrow().indices.as_ref().map(|buffer| buffer.borrow().bytes.clone());
        let buffer = buffer.ok_or(invalid("no buffer of indices is bound"))?;
        let fits = count == 0 || offset + count as usize * width <= buffer.len();
        require(offset % width == 0 && fits, invalid("the indices are out of line, or run past their buffer's end"))?;
        let indices = Some(Indices { buffer, width: width as u8, restart: self.is_second() });
        self.draw(call, Run { topology, indices, first: (offset / width) as u32, count, instances })
    }

    fn draw(&mut self, call: &Call, Run { topology, indices, first, count, instances }: Run) -> Outcome<()> {
        let linked = self.program.to_draw_with(call)?;
        let bindings = self.bindings(call, &linked)?;
        let fit = self.open_target()?;
        let state = self.prepare(&fit)?;
        let discards = self.is_second() && self.parameters.flag(RASTERIZER_DISCARD);
        if !discards && state.color_mask != [false; 4] {
            self.check_outputs(&linked, &fit)?;
        }
        self.check_feedback_buffers(&linked)?;
        let draw = Draw {
            attributes: self.vertices.attributes(&linked.inputs)?,
            uniforms: linked.uniforms.borrow_mut().take(&self.buffers.uniforms, state.depth_range)?,
            program: linked.program.clone(),
            textures: self.no_textures.clone(),
            state,
            topology,
            indices,
            first,
            count,
            instances,
        };
        if self.feedback.is_recording() {
            let (blame, samplers) = (self.blame.clone(), linked.program.vertex().samplers.len());
            self.record(&draw, &linked.capture, |draw, words| {
                let textures = computed(bindings.as_deref().map_or(&[], |all| &all[..samplers]))?;
                draw::capture(&Draw { textures, ..draw }, words).map_err(|fault| blame.explain(fault))
            })?;
        }
        if count == 0 || instances == 0 || discards { Ok(()) } else { self.queue_draw(draw, bindings) }
    }

    fn queue_draw(&mut self, mut draw: Draw, bindings: Option<Bindings>) -> Outcome<()> {
        let bytes = std::mem::take(&mut self.unqueued_bytes);
        let pass = match &mut self.offscreen {
            Some(pass) => pass,
            None => self.canvas.pass(Activity::Drawn)?,
        };
        let Some(query) = self.queries.occlusion.as_ref().filter(|query| query.borrow().result == 0) else {
            return Ok(pass.draw(draw, bindings, bytes, &self.blame)?);
        };
        draw.state = Arc::new(State { is_counted: true, ..*draw.state });
        Ok(query.borrow_mut().result = pass.draw_now(draw, bindings, &self.blame)?.any_passed.into())
    }

    /// Opens a pass if a framebuffer is bound.
    pub(super) fn open_target(&mut self) -> Outcome<Fit> {
        if self.unbound.is_some() {
            self.seal_unbound()?;
        }
        if let (Some(framebuffer), None) = (&self.framebuffers.draw, &self.offscreen) {
            self.offscreen = Some(Pass::new(framebuffer.borrow().drawn_planes(self.features)?, Vec2::ONE, false));
        }
        Ok(self.offscreen.as_ref().map_or_else(|| self.canvas.fit(), |pass| pass.fit))
    }

    fn prepare(&mut self, fit: &Fit) -> Outcome<Arc<State>> {
        let has_changed = std::mem::take(&mut self.parameters.has_changed);
        self.prepared.take_if(|_| has_changed);
        let state = self.prepared.get_or_insert_with(|| Arc::new(self.parameters.state(fit)));
        let shared = |test: &StencilTest| (test.reference, test.read_mask, test.write_mask);
        let faces_agree = state.stencil.as_ref().is_none_or(|[front, back]| shared(front) == shared(back));
        require(faces_agree, invalid("front and back faces have different stencil masks or references"))?;
        Ok(state.clone())
    }

    /// An attachment that has no output is left alone in WebGL 1, and by a shader with no outputs at all.
    #[inline]
    fn check_outputs(&self, linked: &Linked, fit: &Fit) -> Outcome<()> {
        let written = linked.outputs.all();
        let checked = if self.is_second() && written != 0 { u8::MAX } else { written };
        let suits = fit.colors.unlike(linked.outputs) & checked == 0;
        require(suits, invalid("a draw buffer has no output of its type in the fragment shader"))
    }
}
