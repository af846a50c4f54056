//! Shader files as sources: GLSL in any site's dialect, and Shadertoy's exports.

mod describe;
mod dialect;
mod mesh;
mod missing;
mod opening;
mod passes;
mod pipeline;
mod pointer;
mod request;
mod setup;
mod shadertoy;
mod sound_tab;
mod texture;
mod translucent;
mod uniforms;
mod unit;
mod varyings;

use std::path::Path;

pub use describe::Description;
pub use dialect::Dialect;
use dialect::Transparency;
pub use mesh::{Cull, Mesh, Primitives, Role};
use mesh::{MeshSource, Stages};
use opening::Opening;
use passes::{Passes, graph};
pub use pipeline::is_texture_word;
use pipeline::{PassSource, Pipeline};
use request::Request;
pub use setup::{Dimensions, Edges, Sampling, Setup, Smoothing};
use translucent::Translucent;

use super::{Host, Options, Source};
use crate::Result;
use crate::draw::Cpu;
use crate::exec::Engine;
use crate::glsl::Code;

/// Compiles the shader at `path`, and loads what it reads.
pub fn open(path: &Path, options: &Options, setup: &Setup, host: &Host) -> Result<Box<dyn Source>> {
    let request = Request { path, options, setup, host };
    let opening = Opening { pipeline: &read_pipeline(request)?, request };
    let shader = open_shader(opening)?;
    let is_straight = !has_triangles(opening) && opening.transparency() != Transparency::Premultiplied;
    Ok(if options.keeps_alpha { Box::new(Translucent { shader, is_straight }) } else { shader })
}

fn open_shader(opening: Opening<'_>) -> Result<Box<dyn Source>> {
    let engine = opening.request.options.backend.engine();
    let on_cpu = engine.or(has_triangles(opening).then(Engine::default));
    on_cpu
        .and_then(Engine::fallback_warning)
        .into_iter()
        .for_each(|warning| opening.request.host.reporter.warn(warning));
    if has_triangles(opening) {
        if engine.is_none() {
            opening.request.host.reporter.note("the GPU does not draw meshes, so this runs on the CPU");
        }
        return Ok(Box::new(MeshSource::new(Stages::compile(opening)?, engine.unwrap_or_default(), opening)?));
    }
    match engine {
        Some(engine) => Ok(Passes::new(Cpu::new(engine), graph::compile(opening)?, opening)?.into_source()),
        None => open_on_gpu(opening),
    }
}

#[cfg(feature = "gpu")]
fn open_on_gpu(opening: Opening<'_>) -> Result<Box<dyn Source>> {
    let (graph, gpu) = (graph::compile(opening)?, crate::gpu::Gpu::open()?);
    opening.request.host.reporter.note(format!("shading on {}", gpu.name()));
    Ok(Passes::new(gpu, graph, opening)?.into_source())
}

#[cfg(not(feature = "gpu"))]
fn open_on_gpu(_: Opening<'_>) -> Result<Box<dyn Source>> {
    Err(crate::Error::usage("this build has no GPU back end").hint("install fragreel with its `gpu` feature"))
}

/// Compiles the shader at `path`, and loads nothing.
pub fn check(path: &Path, options: &Options, setup: &Setup, host: &Host) -> Result<Description> {
    let request = Request { path, options, setup, host };
    let pipeline = &read_pipeline(request)?;
    let opening = Opening { pipeline, request };
    if has_triangles(opening) {
        return Ok(Description::of_mesh(pipeline.dialect, &Stages::compile(opening)?, setup));
    }
    Ok(Description::of_passes(pipeline.dialect, &graph::compile(opening)?))
}

fn read_pipeline(request: Request<'_>) -> Result<Pipeline> {
    let Request { setup, host, .. } = request;
    setup.mesh.iter().try_for_each(Mesh::check)?;
    let mut pipeline = Pipeline::read(request)?;
    if let Some(vertex) = &setup.vertex {
        pipeline.passes[0].vertex = Some(request.read_code(vertex)?);
    } else if let Some(vertex) = needed_vertex_shader(&pipeline, request)? {
        host.reporter.note(format!("{} is used as the vertex shader", vertex.name()));
        pipeline.passes[0].vertex = Some(vertex);
    }
    Ok(pipeline)
}

/// The one beside the shader, if that has an input whose name does not say what it is.
fn needed_vertex_shader(pipeline: &Pipeline, request: Request<'_>) -> Result<Option<Code>> {
    let Some(pass @ PassSource { vertex: None, .. }) = pipeline.scene() else { return Ok(None) };
    if pipeline.is_export || !pass.code.words().any(|word| word == "varying" || word == "in") {
        return Ok(None);
    }
    let Some(vertex) = request.vertex_beside()? else { return Ok(None) };
    let (_, shader) = graph::compile_fragment(Opening { pipeline, request }, pass)?;
    Ok(varyings::has_unknown(&shader).then_some(vertex))
}

/// A vertex shader that leaves the corners where they are needs no rasteriser.
fn has_triangles(opening: Opening<'_>) -> bool {
    let moves_vertices = |pass: &PassSource| pass.vertex.as_ref().is_some_and(|code| code.mentions("gl_Position"));
    opening.request.setup.has_triangles() || opening.pipeline.scene().is_some_and(moves_vertices)
}
