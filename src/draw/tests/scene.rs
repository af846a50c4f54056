//! Short ways to make draws.

use std::sync::Arc;

use glam::Vec4;

use crate::draw::tests::compile;
use crate::draw::{
    self, Attribute, AttributeArray, Blend, BlendFunction, Canvas, Command, Draw, Equation, Factor, Program, State,
    Topology,
};
use crate::exec::Engine;
use crate::frame::{Rgba8, Size};
use crate::glsl::Stage;

/// The vertex shader gets `position` and gives `gl_Position`; the fragment shader gives `color`.
pub fn program(declarations: &str, vertex: &str, fragment: &str) -> Arc<Program> {
    let [outs, ins] = ["out", "in"].map(|direction| declarations.replace("varying", direction));
    let vertex = format!("in vec4 position; {outs} void main() {{ gl_Position = position; {vertex} }}");
    let fragment = format!("layout(location = 0) out vec4 color; {ins} void main() {{ {fragment} }}");
    let (vertex, fragment) = (compile(Stage::Vertex, &vertex), compile(Stage::Fragment, &fragment));
    Arc::new(Program::link(Arc::new(vertex), Arc::new(fragment), Engine::Auto).unwrap())
}

pub fn draw(program: &Arc<Program>, state: State, topology: Topology, positions: &[[f32; 4]]) -> Draw {
    Draw {
        program: program.clone(),
        state: Arc::new(state),
        uniforms: Arc::new([]),
        textures: Arc::new([]),
        attributes: Arc::new([Attribute::Array(AttributeArray::floats(positions.as_flattened(), 4))]),
        topology,
        indices: None,
        first: 0,
        count: positions.len() as u32,
        instances: 1,
    }
}

/// A strip over the whole viewport.
pub fn sheet(z: f32) -> [[f32; 4]; 4] {
    [[-1.0, -1.0, z, 1.0], [1.0, -1.0, z, 1.0], [-1.0, 1.0, z, 1.0], [1.0, 1.0, z, 1.0]]
}

pub fn blending(source: Factor, destination: Factor) -> Option<Blend> {
    let function = BlendFunction { equation: Equation::Add, source, destination };
    Some(Blend { color: function, alpha: function, constant: Vec4::ZERO })
}

pub fn picture(size: Size, antialias: bool, draws: impl IntoIterator<Item = Draw>) -> Vec<Rgba8> {
    let (commands, mut out) = (draws.into_iter().map(Command::Draw).collect::<Vec<_>>(), vec![[9; 4]; size.area()]);
    draw::render_picture(Canvas { size, antialias, depth: true, stencil: true }, &commands, &mut out).unwrap();
    out
}

/// The red levels, top row first.
pub fn reds(size: Size, draws: impl IntoIterator<Item = Draw>) -> Vec<u8> {
    picture(size, false, draws).iter().map(|pixel| pixel[0]).collect()
}
