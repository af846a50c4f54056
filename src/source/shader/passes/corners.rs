//! A vertex shader that only computes varyings over the whole picture, as ISF's do. It is run at the corners.

use glam::{DVec3, Vec4};

use crate::draw::screen::Pass;
use crate::draw::{Alpha, Cpu, Device, Format, Inputs, Shape, Texture};
use crate::exec::Engine;
use crate::frame::Size;
use crate::glsl::{Code, Shader, Stage, Type, Varying};
use crate::source::shader::opening::Opening;
use crate::source::shader::pipeline::PassSource;
use crate::source::shader::uniforms::Context;
use crate::source::shader::unit::Unit;
use crate::source::shader::varyings::{self, Bound};
use crate::{Error, Result};

pub struct Corners {
    pub unit: Unit,
    attributes: Vec<Bound>,
    /// The fragment shader's inputs in order, up to four words at a time. An unused one has no pass.
    parts: Vec<(Option<Pass>, usize)>,
}

impl Corners {
    pub fn compile(opening: Opening<'_>, pass: &PassSource, code: &Code, fragment: &Shader) -> Result<Self> {
        let refuse =
            |what: &str| Error::unsupported(format!("{}: with passes, a vertex shader cannot {what}", code.name()));
        if code.mentions("gl_Position") {
            return Err(refuse("move the vertices"));
        }
        let (unit, vertex) = opening.compile(pass, opening.wrap_vertex(code), Stage::Vertex)?;
        if unit.needed_slots().next().is_some() {
            return Err(refuse("read textures"));
        }
        let mut parts = Vec::new();
        for input in fragment.inputs.iter().filter(|input| !input.name.starts_with("gl_")) {
            let output = vertex.outputs.iter().find(|output| output.name == input.name && output.ty == input.ty);
            if input.is_used && output.is_none() {
                return Err(Error::failed(format!("{} does not write `{} {}`", code.name(), input.ty, input.name)));
            }
            for first in (0..input.ty.words()).step_by(4) {
                let rows = (input.ty.words() - first).min(4);
                // The shader is run as if for fragments, with these words for its colour.
                let as_color = |output: &Varying| {
                    let ty = Type { rows, columns: 1, array_len: None, ..output.ty };
                    let color =
                        Varying { ty, offset: output.offset + first, location: None, is_used: true, ..output.clone() };
                    cpu().pass(Shader { outputs: vec![color], ..vertex.clone() }, Alpha::Ignored)
                };
                parts.push((output.filter(|_| input.is_used).map(as_color), rows as usize));
            }
        }
        Ok(Self { attributes: varyings::bind(&vertex, &unit.code, &opening.request.host.reporter)?, unit, parts })
    }

    /// Each word of each input, as the weights of (u, v, 1).
    pub fn planes(&self, context: &Context<'_>) -> Result<Vec<DVec3>> {
        // The centres of 2x2 texels are at 1/4 and 3/4, and must see the attributes at 0 and 1.
        let stretch = |plane: DVec3| (plane.truncate() * 2.0).extend(plane.z - (plane.x + plane.y) / 2.0);
        let attributes =
            Vec::from_iter(varyings::planes(&self.attributes, context.resolution).into_iter().map(stretch));
        let inputs = Inputs { uniforms: &self.unit.uniform_words(context), textures: &[], varyings: &attributes };
        let (mut corners, mut planes) = (Texture::new(Shape::Flat, Format::Float, Size::new(2, 2), 1)?, Vec::new());
        for (pass, words) in &self.parts {
            if let Some(pass) = pass {
                cpu().render(pass, &inputs, &mut corners, 0).map_err(|fault| self.unit.explain(fault))?;
            }
            let values: &[Vec4] = bytemuck::cast_slice(corners.layer(0, 0));
            let [origin, right, top] = [0, 1, 2].map(|corner| values[corner].as_dvec4());
            planes
                .extend((0..*words).map(|word| DVec3::new((right - origin)[word], (top - origin)[word], origin[word])));
        }
        Ok(planes)
    }
}

/// Four samples are not worth machine code.
fn cpu() -> Cpu {
    Cpu::new(Engine::Interpreter)
}
