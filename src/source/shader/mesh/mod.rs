//! A shader drawn on triangles.

mod geometry;
mod obj;
mod pose;
mod setup;
mod stages;

use std::ops::Range;
use std::sync::Arc;

use geometry::Geometry;
use glam::Vec4;
pub(super) use pose::Pose;
pub use setup::{Cull, Mesh, Primitives, Role};
pub(super) use stages::Stages;

use super::opening::Opening;
use super::request::Request;
use super::texture::{self, Feed, Loaded};
use super::uniforms::Context;
use super::unit::{Slot, Unit};
use crate::draw::{
    self, Attribute, AttributeArray, Binding, Canvas, Command, Draw, Fault, Program, State, Texture, Topology,
};
use crate::exec::Engine;
use crate::frame::{Lattice, Moment, Rgba8, Size, Sound};
use crate::glsl::Stage;
use crate::source::{Grain, Info, Options, Source};
use crate::{Error, Result};

pub(super) struct MeshSource {
    info: Info,
    options: Options,
    /// Without one, a vertex shader gets a plane that fills the picture.
    mesh: Option<Mesh>,
    reach: f32,
    units: [Unit; 2],
    images: Vec<Loaded<Texture>>,
    /// For each sampler of both stages.
    image_indices: Vec<Option<usize>>,
    /// All but the state, the uniforms and the textures, which depend on the frame.
    draw: Draw,
}

impl MeshSource {
    pub fn new(stages: Stages, engine: Engine, opening: Opening<'_>) -> Result<Self> {
        let (pipeline, Request { options, setup, host, .. }) = (opening.pipeline, opening.request);
        let Stages { units, shaders, attributes } = stages;
        opening.check_inputs(&units.each_ref())?;
        let slots = || units.iter().flat_map(|unit| &unit.slots);
        if let Some(slot) = slots().find(|slot| slot.is_needed && matches!(slot.channel.feed, Feed::Pass(_))) {
            return Err(Error::usage(format!("`{}` reads the last frame, which a mesh does not keep", slot.name)));
        }
        let images = texture::load_all(slots().filter(|slot| slot.is_needed), host, Ok)?;
        let image_indices = slots().map(|slot| images.iter().position(|image| image.serves(slot))).collect();

        let mesh =
            setup.mesh.clone().unwrap_or_else(|| Mesh { shape: "plane".into(), segments: [1, 1], ..Mesh::default() });
        let geometry = Geometry::of(&mesh, host)?;
        let [vertex, fragment] = shaders.map(Arc::new);
        let program = Program::link(vertex, fragment, engine)?;
        let (topology, indices): (_, Vec<u32>) = match mesh.draw {
            Primitives::Triangles => (Topology::Triangles, geometry.triangles.concat()),
            Primitives::Lines => (Topology::Lines, geometry.edges().concat()),
            Primitives::Points => (Topology::Points, (0..geometry.positions.len() as u32).collect()),
        };
        let draw = Draw {
            attributes: program
                .attributes()
                .iter()
                .map(|slot| attribute(attributes[slot.input], &geometry, &mesh))
                .collect(),
            program: Arc::new(program),
            state: Arc::new(State::new(Size::new(1, 1))),
            uniforms: Arc::default(),
            textures: Default::default(),
            topology,
            first: 0,
            count: indices.len() as u32,
            indices: Some(draw::Indices {
                buffer: Arc::new(bytemuck::cast_slice(&indices).to_vec()),
                width: 4,
                restart: false,
            }),
            instances: 1,
        };
        let is_timeless = !units.iter().any(|unit| unit.has_changing_uniforms(options));
        let info = Info {
            still: is_timeless && mesh.spin == [0.0; 3],
            period: mesh.period().filter(|_| is_timeless),
            grain: Grain::Pixels,
            ..Info::new(pipeline.dialect.facts().size)
        };
        let info = texture::in_motion(&images, info);
        Ok(Self {
            info,
            options: options.clone(),
            mesh: setup.mesh.clone(),
            reach: geometry.reach(),
            units,
            images,
            image_indices,
            draw,
        })
    }

    fn state(&self, size: Size) -> State {
        let Some(mesh) = &self.mesh else { return State::new(size) };
        let over = |source| draw::BlendFunction {
            equation: draw::Equation::Add,
            source,
            destination: draw::Factor::OneMinusSourceAlpha,
        };
        let blend = draw::Blend {
            color: over(draw::Factor::SourceAlpha),
            alpha: over(draw::Factor::One),
            constant: Vec4::ZERO,
        };
        State {
            cull_front: mesh.cull == Cull::Front,
            cull_back: mesh.cull == Cull::Back,
            // The triangles are not sorted, so a translucent one must not hide those behind it.
            depth: Some(draw::DepthTest { compare: draw::Compare::LessEqual, write: !mesh.blend }),
            blend: mesh.blend.then_some(blend),
            ..State::new(size)
        }
    }
}

fn attribute(role: Option<Role>, geometry: &Geometry, mesh: &Mesh) -> Attribute {
    let array = |numbers: &[f32], components| Attribute::Array(AttributeArray::floats(numbers, components));
    match role {
        Some(Role::Position) => array(bytemuck::cast_slice(&geometry.positions), 3),
        Some(Role::Normal) => array(bytemuck::cast_slice(&geometry.normals), 3),
        Some(Role::Tangent) => array(bytemuck::cast_slice(&geometry.tangents()), 4),
        Some(Role::Bitangent) => array(bytemuck::cast_slice(&geometry.bitangents()), 3),
        Some(Role::Uv) => array(bytemuck::cast_slice(&geometry.uvs), 2),
        Some(Role::Color) if !geometry.colors.is_empty() => array(bytemuck::cast_slice(&geometry.colors), 3),
        _ => Attribute::Constant([mesh.color[0], mesh.color[1], mesh.color[2], 1.0].map(f32::to_bits)),
    }
}

impl Source for MeshSource {
    fn info(&self) -> &Info {
        &self.info
    }

    fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        texture::sound_of(&self.images, seconds)
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let size = lattice.picture;
        let images = self.image_indices.iter().map(|index| index.map(|index| &self.images[index]));
        let bound = Vec::from_iter(self.units.iter().flat_map(|unit| &unit.slots).zip(images));
        let image_of = |name: &str| bound.iter().find_map(|(slot, image)| image.filter(|_| slot.name == name));
        let bind = |&(slot, image): &(&Slot, Option<&Loaded<Texture>>)| {
            let texture = image.map(|image| image.at(moment.time, Ok)).transpose()?;
            Ok(texture.map(|texture| Binding { texture, sampler: slot.channel.sampler() }))
        };
        let textures = bound.iter().map(bind).collect::<Result<_>>()?;
        let context = Context {
            options: &self.options,
            clock: moment.into(),
            resolution: size,
            pose: &self.mesh.as_ref().map_or(Pose::FLAT, |mesh| Pose::at(mesh, self.reach, moment.time, size)),
            cube_face: 0,
            texture_size: &|name| Some(image_of(name)?.extent),
            texture_duration: &|name| image_of(name)?.duration(),
        };
        let uniforms = self.units.iter().flat_map(|unit| unit.uniform_words(&context)).collect();
        let draw = Draw { state: Arc::new(self.state(size)), uniforms, textures, ..self.draw.clone() };
        let antialias = self.mesh.as_ref().is_some_and(|mesh| mesh.antialias);
        let canvas = Canvas { size, antialias, depth: self.mesh.is_some(), stencil: false };
        draw::render_picture(canvas, &[Command::Draw(draw)], out).map(drop).map_err(|fault| {
            let is_vertex = matches!(fault, Fault::Runaway { stage: Stage::Vertex, .. });
            self.units[usize::from(!is_vertex)].explain(fault)
        })
    }
}
