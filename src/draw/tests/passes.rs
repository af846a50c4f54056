//! Fragment shaders over a lattice.

use glam::{DVec3, Vec4};

use crate::draw::tests::compile;
use crate::draw::{Alpha, Device, Fault, Filter, Format, Inputs, Sampler, Shape, Texture, Wrap};
use crate::frame::{Lattice, Rgba8, Size};
use crate::glsl::Stage;

crate::draw::tests::on_each_device!(
    every_pixel_of_any_size_gets_its_own_coordinates,
    quads_count_from_the_bottom_left,
    varyings_follow_their_planes_from_edge_to_edge,
    levels_are_rounded_and_nan_is_zero,
    alpha_is_premultiplied_as_asked,
    a_discarded_texel_keeps_what_it_had,
    an_endless_loop_is_named,
    samples_past_the_edge_are_not_run,
);

fn pass<D: Device>(device: &D, body: &str, alpha: Alpha) -> D::Pass {
    device.pass(compile(Stage::Fragment, &format!("out vec4 color; {body}")), alpha)
}

fn nothing<'a, T>() -> Inputs<'a, T> {
    Inputs { uniforms: &[], textures: &[], varyings: &[] }
}

fn pixels(device: &impl Device, body: &str, alpha: Alpha, size: Size) -> Result<Vec<Rgba8>, Fault> {
    let mut out = vec![[9; 4]; size.area()];
    device.pixels(&pass(device, body, alpha), &nothing(), &Lattice::pixels(size), &mut out)?;
    Ok(out)
}

fn every_pixel_of_any_size_gets_its_own_coordinates(device: &impl Device) {
    let pass = pass(device, "void main() { color = vec4((gl_FragCoord.xy - .5) / 255., 0, 1); }", Alpha::Ignored);
    for (width, height) in [(1, 1), (8, 8), (7, 3), (17, 21), (70, 44)] {
        let size = Size::new(width.into(), height.into());
        let mut out = vec![[9; 4]; size.area()];
        device.pixels(&pass, &nothing(), &Lattice::pixels(size), &mut out).unwrap();
        let expected: Vec<Rgba8> = (0..height).rev().flat_map(|y| (0..width).map(move |x| [x, y, 0, 255])).collect();
        assert_eq!(out, expected, "{size}");
    }
}

fn quads_count_from_the_bottom_left(device: &impl Device) {
    let body =
        "void main() { vec2 p = floor(gl_FragCoord.xy); p *= p; color = vec4(dFdx(p.x), dFdy(p.y), 0, 0) / 255.; }";
    let out = pixels(device, body, Alpha::Ignored, Size::new(3, 3)).unwrap();
    // 1 - 0 in the first quad, and 9 - 4 in the second, whose other half lies outside.
    let expected: Vec<Rgba8> =
        [5, 1, 1].into_iter().flat_map(|up| [1, 1, 5].map(|across| [across, up, 0, 255])).collect();
    assert_eq!(out, expected);
}

fn varyings_follow_their_planes_from_edge_to_edge(device: &impl Device) {
    let pass = pass(device, "in vec2 place; void main() { color = vec4(place, gl_FragCoord.y, 1); }", Alpha::Ignored);
    let varyings = [DVec3::new(2.0, 0.0, -1.0), DVec3::new(0.0, 2.0, -1.0)];
    let mut out = [Vec4::NAN; 6];
    let lattice = Lattice::edge_to_edge(Size::new(100, 50), Size::new(3, 2));
    device.colors(&pass, &Inputs { varyings: &varyings, ..nothing() }, &lattice, &mut out).unwrap();
    let row = |y, pixels| [-1.0, 0.0, 1.0].map(|x| Vec4::new(x, y, pixels, 1.0));
    assert_eq!(out, *[row(1.0, 50.0), row(-1.0, 0.0)].as_flattened());
}

fn levels_are_rounded_and_nan_is_zero(device: &impl Device) {
    let body = "void main() { color = vec4(sqrt(-gl_FragCoord.x), 7., 100.6 / 255., 100.4 / 255.); }";
    assert_eq!(pixels(device, body, Alpha::Premultiplied, Size::new(1, 1)).unwrap(), [[0, 255, 101, 100]]);
}

fn alpha_is_premultiplied_as_asked(device: &impl Device) {
    let body = "void main() { color = vec4(2, .5, 0, .4); if (gl_FragCoord.x > 1.) discard; }";
    for (alpha, expected) in [
        (Alpha::Ignored, [[255, 128, 0, 255], [0, 0, 0, 255]]),
        (Alpha::Premultiplied, [[255, 128, 0, 102], [0; 4]]),
        (Alpha::Straight, [[102, 51, 0, 102], [0; 4]]),
    ] {
        assert_eq!(pixels(device, body, alpha, Size::new(2, 1)).unwrap(), expected, "{alpha:?}");
    }
}

fn a_discarded_texel_keeps_what_it_had(device: &impl Device) {
    let size = Size::new(9, 10);
    for format in [Format::Float, Format::Rgba8] {
        let mut buffer = device.upload(Texture::new(Shape::Flat, format, size, 1).unwrap()).unwrap();
        for body in ["color = vec4(0, 0, 1, 1);", "if (gl_FragCoord.y > 3.) discard; color = vec4(1, 0, 0, 1);"] {
            let pass = pass(device, &format!("void main() {{ {body} }}"), Alpha::Ignored);
            device.render(&pass, &nothing(), &mut buffer, 0).unwrap();
        }
        let show = "uniform sampler2D map; void main() { color = texelFetch(map, ivec2(gl_FragCoord.xy), 0); }";
        let textures = [Some((&buffer, Sampler::new(Filter::Nearest, None, Wrap::Clamp)))];
        let (inputs, mut out) = (Inputs { textures: &textures, ..nothing() }, vec![[0; 4]; size.area()]);
        device.pixels(&pass(device, show, Alpha::Ignored), &inputs, &Lattice::pixels(size), &mut out).unwrap();
        assert_eq!(out, [vec![[0, 0, 255, 255]; 7 * 9], vec![[255, 0, 0, 255]; 3 * 9]].concat(), "{format:?}");
    }
}

fn an_endless_loop_is_named(device: &impl Device) {
    // A long body, since lavapipe quietly leaves any loop after 65,535 rounds.
    let steps = "x = 2. + sin(x);".repeat(100);
    let body = format!("void main() {{\nfloat x = gl_FragCoord.x;\nwhile (x > 0.) {{ {steps} }}\ncolor = vec4(x); }}");
    match pixels(device, &body, Alpha::Ignored, Size::new(2, 2)) {
        Err(Fault::Runaway { line, .. }) => assert_eq!(line.line, 5),
        other => panic!("{:?}", other.err()),
    }
}

fn samples_past_the_edge_are_not_run(device: &impl Device) {
    let body = "void main() { color = vec4(0); for (float x = gl_FragCoord.x; x != 2.5; x++) color.r += .2; }";
    assert_eq!(pixels(device, body, Alpha::Ignored, Size::new(2, 1)).unwrap(), [[102, 0, 0, 255], [51, 0, 0, 255]]);
}
