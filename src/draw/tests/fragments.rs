//! Depth, stencil, blending and attachments.

use std::sync::Arc;

use glam::Vec4;

use crate::draw::tests::compile;
use crate::draw::tests::scene::{blending, draw, picture, program, reds, sheet};
use crate::draw::{
    self, Binding, Blend, BlendFunction, Clear, Command, Compare, DepthTest, Draw, Equation, Factor, Filter, Format,
    Program, Rect, RenderTarget, Sampler, Shape, State, StencilOp, StencilTest, Texture, Topology, Wrap,
};
use crate::exec::Engine;
use crate::frame::Size;
use crate::glsl::{Shader, Stage};

/// Odd both ways, and more than one band.
const SIZE: Size = Size::new(5, 19);

fn layer(fragment: &str, z: f32, state: State) -> Draw {
    draw(&program("", "", fragment), state, Topology::TriangleStrip, &sheet(z))
}

fn testing(compare: Compare, write: bool) -> State {
    State { depth: Some(DepthTest { compare, write }), ..State::new(SIZE) }
}

/// The one colour of the whole picture, which is the same with one sample and with four.
#[track_caller]
fn color(draws: &[Draw]) -> [u8; 4] {
    let all = [false, true].map(|antialias| picture(SIZE, antialias, draws.to_vec())).concat();
    assert!(all.iter().all(|&pixel| pixel == all[0]), "{all:?}");
    all[0]
}

#[test]
fn the_depth_test_passes_as_its_comparison_says() {
    let (first, second) = (
        layer("color = vec4(0);", 0.0, testing(Compare::Less, true)),
        layer("color = vec4(1);", 0.0, State::new(SIZE)),
    );
    for (compare, expected) in [
        (Compare::Never, [0, 0, 0]),
        (Compare::Less, [255, 0, 0]),
        (Compare::LessEqual, [255, 255, 0]),
        (Compare::NotEqual, [255, 0, 255]),
        (Compare::GreaterEqual, [0, 255, 255]),
    ] {
        let over = |z| draw(&second.program, testing(compare, true), Topology::TriangleStrip, &sheet(z));
        assert_eq!([-0.5, 0.0, 0.5].map(|z| color(&[first.clone(), over(z)])[0]), expected, "{compare:?}");
    }
}

#[test]
fn depth_is_written_only_by_fragments_that_may() {
    let behind = layer("color = vec4(1);", 0.5, testing(Compare::Less, true));
    let shows_through = |front| color(&[front, behind.clone()])[0] == 255;
    assert!(!shows_through(layer("color = vec4(0);", 0.0, testing(Compare::Less, true))));
    assert!(shows_through(layer("color = vec4(0);", 0.0, testing(Compare::Less, false))));
    assert!(shows_through(layer("if (gl_FragCoord.x > 0.) discard;", 0.0, testing(Compare::Less, true))));
    assert!(!shows_through(layer("if (gl_FragCoord.x < 0.) discard;", 0.0, testing(Compare::Less, true))));
    assert!(shows_through(layer("gl_FragDepth = .9;", 0.0, testing(Compare::Less, true))));
    assert!(shows_through(layer("", 0.5, State { polygon_offset: [0.0, 2.0], ..testing(Compare::Less, true) })));
    assert!(!shows_through(layer("", 0.0, State { color_mask: [false; 4], ..testing(Compare::Less, true) })));
}

#[test]
fn a_fragment_that_something_opaque_hides_is_not_shaded() {
    let endless =
        layer("float x = gl_FragCoord.x; while (x > 0.) x = 2. + sin(x); color = vec4(x);", 0.0, State::new(SIZE));
    assert_eq!(color(&[endless, layer("color = vec4(1);", 0.0, State::new(SIZE))]), [255; 4]);
}

#[test]
fn the_stencil_masks_later_draws() {
    let test = |compare, on_pass| {
        let (on_fail, on_depth_fail) = (StencilOp::Keep, StencilOp::Keep);
        let test =
            StencilTest { compare, reference: 2, read_mask: 255, write_mask: 255, on_fail, on_depth_fail, on_pass };
        State { stencil: Some([test; 2]), ..State::new(SIZE) }
    };
    let count = |fragment| layer(fragment, 0.0, test(Compare::Always, StencilOp::Increment));
    let draws = [
        count(""),
        count("if (gl_FragCoord.x > 2.) discard;"),
        layer("color = vec4(1);", 0.0, test(Compare::Equal, StencilOp::Keep)),
    ];
    assert_eq!(reds(SIZE, draws), [255, 255, 0, 0, 0].repeat(19));
}

#[test]
fn blending_and_the_color_mask_follow_their_formulas() {
    let below = layer("color = vec4(.2, .4, 1, 1);", 0.0, State::new(SIZE));
    let over = |state| color(&[below.clone(), layer("color = vec4(2, 0, .4, .2);", 0.0, state)]);
    let blend = |blend| State { blend, ..State::new(SIZE) };
    assert_eq!(over(blend(blending(Factor::SourceAlpha, Factor::OneMinusSourceAlpha))), [92, 82, 224, 214]);
    assert_eq!(over(blend(blending(Factor::DestinationColor, Factor::Zero))), [51, 0, 102, 51]);
    let function = |equation| BlendFunction { equation, source: Factor::ConstantAlpha, destination: Factor::One };
    let separate = Blend {
        color: function(Equation::ReverseSubtract),
        alpha: function(Equation::Min),
        constant: Vec4::splat(0.5),
    };
    assert_eq!(over(blend(Some(separate))), [0, 102, 204, 51]);
    assert_eq!(over(State { color_mask: [true, false, false, true], ..State::new(SIZE) }), [255, 102, 255, 51]);
}

#[test]
fn several_attachments_are_cleared_and_drawn_in_order() {
    let vertex = compile(Stage::Vertex, "in vec4 position; void main() { gl_Position = position; }");
    let fragment =
        "layout(location = 0) out vec4 a; layout(location = 2) out vec4 b; void main() { a = vec4(1); b = vec4(-7); }";
    let program =
        Arc::new(Program::link(vertex.into(), compile(Stage::Fragment, fragment).into(), Engine::Auto).unwrap());
    let mut textures =
        [Format::Rgba8, Format::Rgba8, Format::Float].map(|format| Texture::multisampled(format, SIZE).unwrap());
    let commands = [
        Command::Clear(Clear::all([0.2; 4])),
        Command::Draw(draw(&program, State::new(SIZE), Topology::TriangleStrip, &sheet(0.0))),
        Command::Clear(Clear {
            scissor: Some(Rect::new(0, 0, 1, 99)),
            color_mask: [false, true, true, true],
            ..Clear::all([0.0; 4])
        }),
    ];
    let colors = textures.iter_mut().map(|texture| Some(texture.attachment(0, 0))).collect();
    draw::render(RenderTarget { colors, ..RenderTarget::default() }, &commands).unwrap();
    let [drawn, untouched, floats] = textures.map(|texture| texture.resolved());
    assert_eq!(drawn.layer(0, 0), [0xff, !0, !0, !0, !0].repeat(19));
    assert_eq!(untouched.layer(0, 0)[..2], [0x33, 0x3333_3333]);
    assert_eq!(floats.layer(0, 0)[..5], [-7.0, 0.0, 0.0, 0.0, -7.0].map(f32::to_bits));
}

#[test]
fn each_stage_gets_its_own_uniforms_and_textures() {
    let declarations = "uniform float scale; uniform sampler2D map; varying float seen;";
    let read = "scale * texture(map, vec2(0)).r";
    let program = program(
        declarations,
        &format!("seen = {read};"),
        &format!("color = vec4(seen, {read}, dFdx(gl_FragCoord.x), 0);"),
    );
    let binding = |red| {
        let mut texture = Texture::new(Shape::Flat, Format::Rgba8, Size::new(1, 1), 1).unwrap();
        texture.layer_mut(0, 0)[0] = red;
        Some(Binding { texture: Arc::new(texture), sampler: Sampler::new(Filter::Linear, None, Wrap::Clamp) })
    };
    let words = |shader: &Shader, scale: f32| vec![scale.to_bits(); shader.uniform_words as usize];
    let draw = Draw {
        uniforms: [words(program.vertex(), 2.0), words(program.fragment(), 3.0)].concat().into(),
        textures: Arc::new([binding(10), binding(50)]),
        ..draw(&program, State::new(SIZE), Topology::TriangleStrip, &sheet(0.0))
    };
    assert_eq!(color(&[draw]), [20, 150, 255, 0]);
}

#[test]
fn a_varying_that_does_not_match_is_named() {
    let fragment =
        Arc::new(compile(Stage::Fragment, "in vec3 normal; out vec3 color; void main() { color = normal; }"));
    for vertex in ["void main() {}", "out vec2 normal; void main() {}"] {
        let error = Program::link(compile(Stage::Vertex, vertex).into(), fragment.clone(), Engine::Auto).unwrap_err();
        assert!(error.message().contains("`normal`"));
    }
}
