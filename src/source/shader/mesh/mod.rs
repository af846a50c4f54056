//! A shader drawn on triangles, and glslViewer's pass over the result.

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
use super::sound_tab::SoundTab;
use super::texture::{self, Feed, Loaded};
use super::uniforms::Context;
use super::unit::{Slot, Unit};
use crate::draw::{
    self, Attribute, AttributeArray, Binding, Canvas, Command, Draw, Fault, Format, Program, Shape, State, Texture,
    Topology,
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
    images: Vec<Loaded<Texture>>,
    scene: Layer,
    /// Drawn on a plane that fills the picture, with the scene as a texture.
    post_processing: Option<Layer>,
    sound_tab: Option<SoundTab>,
}

/// Two stages, with the triangles that they draw.
struct Layer {
    units: [Unit; 2],
    /// For each sampler of both stages.
    image_indices: Vec<Option<usize>>,
    /// All but the state, the uniforms and the textures, which depend on the frame.
    draw: Draw,
}

impl Layer {
    fn new(
        stages: Stages,
        mesh: &Mesh,
        geometry: &Geometry,
        images: &[Loaded<Texture>],
        engine: Engine,
    ) -> Result<Self> {
        let Stages { units, shaders, attributes } = stages;
        let slots = units.iter().flat_map(|unit| &unit.slots);
        let image_indices = slots.map(|slot| images.iter().position(|image| image.serves(slot))).collect();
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
                .map(|slot| attribute(attributes[slot.input], geometry, mesh))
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
        Ok(Self { units, image_indices, draw })
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.units.iter().flat_map(|unit| &unit.slots)
    }
}

impl MeshSource {
    /// `stages` are as [`Stages::compile`] gives them.
    pub fn new(mut stages: Vec<Stages>, engine: Engine, opening: Opening<'_>) -> Result<Self> {
        let (pipeline, Request { options, setup, host, .. }) = (opening.pipeline, opening.request);
        let units = Vec::from_iter(stages.iter().flat_map(|stages| &stages.units));
        opening.check_inputs(&units)?;
        let scene = &pipeline.passes[0].name;
        for unit in &units {
            let is_undrawn =
                |slot: &&Slot| matches!(&slot.channel.feed, Feed::Pass(name) if name != scene || unit.name == *scene);
            if let Some(slot) = unit.needed_slots().find(is_undrawn) {
                return Err(Error::usage(format!("`{}` reads the last frame, which a mesh does not keep", slot.name)));
            }
        }
        let images = texture::load_all(units.iter().flat_map(|unit| unit.needed_slots()), host, Ok)?;
        let is_timeless = !units.iter().any(|unit| unit.has_changing_uniforms(options));

        let plane = Mesh { shape: "plane".into(), segments: [1, 1], ..Mesh::default() };
        let mesh = setup.mesh.as_ref().unwrap_or(&plane);
        let geometry = Geometry::of(mesh, host)?;
        let scene = Layer::new(stages.remove(0), mesh, &geometry, &images, engine)?;
        let on_plane = |stages| Layer::new(stages, &plane, &Geometry::of(&plane, host)?, &images, engine);
        let post_processing = stages.pop().map(on_plane).transpose()?;
        let info = Info {
            still: is_timeless && mesh.spin == [0.0; 3],
            period: mesh.period().filter(|_| is_timeless),
            grain: Grain::Pixels,
            ..Info::new(pipeline.dialect.facts().size)
        };
        Ok(Self {
            info: texture::in_motion(&images, info),
            options: options.clone(),
            mesh: setup.mesh.clone(),
            reach: geometry.reach(),
            images,
            scene,
            post_processing,
            sound_tab: SoundTab::of(opening),
        })
    }

    /// A layer that is given the `scene` post-processes it: its fragments know of the camera, but its plane does not.
    fn paint(
        &self,
        layer: &Layer,
        scene: Option<Arc<Texture>>,
        moment: Moment,
        size: Size,
        out: &mut [Rgba8],
    ) -> Result<()> {
        let images = layer.image_indices.iter().map(|index| index.map(|index| &self.images[index]));
        let bound = Vec::from_iter(layer.slots().zip(images));
        let image_of = |name: &str| bound.iter().find_map(|(slot, image)| image.filter(|_| slot.name == name));
        let is_scene = |slot: &Slot| matches!(slot.channel.feed, Feed::Pass(_));
        let bind = |&(slot, image): &(&Slot, Option<&Loaded<Texture>>)| {
            let texture = image.map(|image| image.at(moment.time, Ok)).transpose()?;
            let texture = if is_scene(slot) { scene.clone() } else { texture };
            Ok(texture.map(|texture| Binding { texture, sampler: slot.channel.sampler() }))
        };
        let textures = bound.iter().map(bind).collect::<Result<_>>()?;
        let context = Context {
            options: &self.options,
            clock: moment.into(),
            resolution: size,
            pose: &self.mesh.as_ref().map_or(Pose::FLAT, |mesh| Pose::at(mesh, self.reach, moment.time, size)),
            cube_face: 0,
            texture_size: &|name| match layer.slots().any(|slot| slot.name == name && is_scene(slot)) {
                true => Some([size.width, size.height, 1]),
                false => Some(image_of(name)?.extent),
            },
            texture_duration: &|name| image_of(name)?.duration(),
        };
        let (mesh, [vertex, fragment]) = (self.mesh.as_ref().filter(|_| scene.is_none()), &layer.units);
        let placing = Context { pose: if mesh.is_some() { context.pose } else { &Pose::FLAT }, ..context };
        let uniforms = [vertex.uniform_words(&placing), fragment.uniform_words(&context)].concat().into();
        let draw = Draw { state: Arc::new(state(mesh, size)), uniforms, textures, ..layer.draw.clone() };
        let antialias = mesh.is_some_and(|mesh| mesh.antialias);
        let canvas = Canvas { size, antialias, depth: mesh.is_some(), stencil: false };
        draw::render_picture(canvas, &[Command::Draw(draw)], out).map(drop).map_err(|fault| match fault {
            Fault::Runaway { stage: Stage::Vertex, .. } => vertex.explain(fault),
            _ => fragment.explain(fault),
        })
    }
}

fn state(mesh: Option<&Mesh>, size: Size) -> State {
    let Some(mesh) = mesh else { return State::new(size) };
    let over = |source| draw::BlendFunction {
        equation: draw::Equation::Add,
        source,
        destination: draw::Factor::OneMinusSourceAlpha,
    };
    let blend =
        draw::Blend { color: over(draw::Factor::SourceAlpha), alpha: over(draw::Factor::One), constant: Vec4::ZERO };
    State {
        cull_front: mesh.cull == Cull::Front,
        cull_back: mesh.cull == Cull::Back,
        // The triangles are not sorted, so a translucent one must not hide those behind it.
        depth: Some(draw::DepthTest { compare: draw::Compare::LessEqual, write: !mesh.blend }),
        blend: mesh.blend.then_some(blend),
        ..State::new(size)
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
        match &self.sound_tab {
            Some(tab) => tab.sound(seconds),
            None => texture::sound_of(&self.images, seconds),
        }
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let size = lattice.picture;
        self.paint(&self.scene, None, moment, size, out)?;
        let Some(layer) = &self.post_processing else { return Ok(()) };
        let mut scene = Texture::new(Shape::Flat, Format::Rgba8, size, 1)?;
        let texels: &mut [Rgba8] = bytemuck::cast_slice_mut(scene.layer_mut(0, 0));
        let rows = texels.chunks_mut(size.width as usize).zip(out.rchunks(size.width as usize));
        rows.for_each(|(texels, pixels)| texels.copy_from_slice(pixels));
        if layer.slots().any(|slot| matches!(slot.channel.feed, Feed::Pass(_)) && slot.channel.has_mipmaps()) {
            scene.generate_mipmaps();
        }
        self.paint(layer, Some(scene.into()), moment, size, out)
    }
}
