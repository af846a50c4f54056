//! Texture lookups.

use glam::Vec4;

use crate::draw::tests::compile;
use crate::draw::{Alpha, Compare, Cpu, Device, Filter, Format, Inputs, Sampler, Shape, Texture, Wrap, encode_texel};
use crate::exec::Engine;
use crate::frame::{Lattice, Size};
use crate::glsl::Stage;

crate::draw::tests::on_each_device!(
    filters_and_wraps_follow_the_specification,
    the_level_comes_from_derivatives_gradients_or_the_call,
    fetches_and_sizes_are_exact_and_zero_outside,
    offsets_and_projections_move_the_lookup,
    volumes_filter_between_layers_and_arrays_do_not,
    cube_faces_lie_as_in_opengl,
    cube_maps_have_no_seams,
    srgb_is_decoded_before_filtering,
    a_missing_texture_is_opaque_black,
);

const NEAREST: Sampler = Sampler::new(Filter::Nearest, None, Wrap::Clamp);
const LINEAR: Sampler = Sampler::new(Filter::Linear, None, Wrap::Clamp);

/// Red is `red(x, y, layer)`.
fn texture(
    shape: Shape,
    format: Format,
    [width, height, layers]: [u32; 3],
    red: impl Fn(u32, u32, u32) -> f32,
) -> Texture {
    let mut texture = Texture::new(shape, format, Size::new(width, height), layers).unwrap();
    for layer in 0..layers {
        for (index, texel) in (0..).zip(texture.layer_mut(0, layer).chunks_mut(format.words())) {
            encode_texel(format, Vec4::new(red(index % width, index / width, layer), 0.2, 0.4, 0.6), texel);
        }
    }
    texture
}

/// Each expression, in `map` and `p`, the pixel's position; all from one shader.
fn evaluate(device: &impl Device, kind: &str, texture: &Texture, sampler: Sampler, expressions: &[&str]) -> Vec<f32> {
    let cases = expressions
        .iter()
        .enumerate()
        .map(|(index, it)| format!("value = float({it}); if (x == {index}) color.r = value;"));
    let source = format!(
        "uniform {kind} map; out vec4 color;
        void main() {{ vec2 p = gl_FragCoord.xy; int x = int(p.x); float value; {} }}",
        cases.collect::<String>()
    );
    let pass = device.pass(compile(Stage::Fragment, &source), Alpha::Ignored);
    let (texture, mut out) = (device.upload(texture.clone()).unwrap(), vec![Vec4::NAN; expressions.len()]);
    let inputs = Inputs { uniforms: &[], textures: &[Some((&texture, sampler))], varyings: &[] };
    device.colors(&pass, &inputs, &Lattice::pixels(Size::new(out.len() as u32, 1)), &mut out).unwrap();
    out.iter().map(|color| color.x).collect()
}

/// To within the 8-bit weights that GPUs filter with.
#[track_caller]
fn check(device: &impl Device, kind: &str, texture: &Texture, sampler: Sampler, cases: &[(&str, f32)]) {
    let expressions: Vec<_> = cases.iter().map(|case| case.0).collect();
    for (actual, (expression, expected)) in
        evaluate(device, kind, texture, sampler, &expressions).into_iter().zip(cases)
    {
        assert!((actual - expected).abs() < 0.008, "{expression} is {actual}, not {expected}, with {sampler:?}");
    }
}

fn filters_and_wraps_follow_the_specification(device: &impl Device) {
    const SIDES: [i32; 2] = [5, 3];
    let red = |x: u32, y: u32| ((x * 53 + y * 101 + x * y * 31) % 256) as f32 / 255.0;
    let source =
        "uniform sampler2D map; out vec4 color; void main() { color = texture(map, gl_FragCoord.xy * .137 - 2.); }";
    let pass = device.pass(compile(Stage::Fragment, source), Alpha::Premultiplied);
    for format in [Format::Rgba8, Format::Float] {
        let texture = device.upload(texture(Shape::Flat, format, [5, 3, 1], |x, y, _| red(x, y))).unwrap();
        for (filter, wrap) in [Filter::Nearest, Filter::Linear]
            .into_iter()
            .flat_map(|filter| [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].map(|wrap| (filter, wrap)))
        {
            let wrapped = |index: i32, side: i32| match wrap {
                Wrap::Clamp => index.clamp(0, side - 1),
                Wrap::Repeat => index.rem_euclid(side),
                Wrap::Mirror => index.rem_euclid(2 * side).min(2 * side - 1 - index.rem_euclid(2 * side)),
            } as u32;
            let taps = |pixel: usize, side: i32| {
                let at = ((pixel as f32 + 0.5) * 0.137 - 2.0) * side as f32;
                let at = if filter == Filter::Nearest { at.floor() } else { at - 0.5 };
                let (low, share) = (at.floor() as i32, at - at.floor());
                [(wrapped(low, side), 1.0 - share), (wrapped(low + 1, side), share)]
            };
            let mut out = [Vec4::NAN; 32 * 32];
            let textures = [Some((&texture, Sampler::new(filter, None, wrap)))];
            let inputs = Inputs { uniforms: &[], textures: &textures, varyings: &[] };
            device.colors(&pass, &inputs, &Lattice::pixels(Size::new(32, 32)), &mut out).unwrap();
            for (index, actual) in out.into_iter().enumerate() {
                let (xs, ys) = (taps(index % 32, SIDES[0]), taps(31 - index / 32, SIDES[1]));
                let sum = xs.iter().flat_map(|&(x, across)| ys.map(|(y, up)| red(x, y) * across * up)).sum();
                let expected = Vec4::new(sum, 0.2, 0.4, 0.6);
                assert!(
                    actual.abs_diff_eq(expected, 0.008),
                    "{format:?} {filter:?} {wrap:?} {index}: {actual} {expected}"
                );
            }
        }
    }
}

/// 16x8; level n is all n/5.
fn stairs() -> Texture {
    let mut texture = texture(Shape::Flat, Format::Rgba8, [16, 8, 1], |_, _, _| 0.0);
    (1..5).for_each(|level| texture.layer_mut(level, 0).fill(51 * level));
    texture
}

fn the_level_comes_from_derivatives_gradients_or_the_call(device: &impl Device) {
    let cases = [
        ("texture(map, p / 64.).r", 0.0),
        ("texture(map, p * vec2(4. / 16., 0)).r", 0.4),
        ("texture(map, p * vec2(1. / 16., 1.)).r", 0.6),
        ("texture(map, p * vec2(2. / 16., 0), 1.5).r", 0.5),
        ("textureLod(map, p, 1.25).r", 0.25),
        ("textureLod(map, p, 99.).r", 0.8),
        ("textureLod(map, p, -1.).r", 0.0),
        ("textureGrad(map, p, vec2(0), vec2(0, .25)).r", 0.2),
    ];
    check(device, "sampler2D", &stairs(), Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat), &cases);
    let nearest = Sampler::new(Filter::Nearest, Some(Filter::Nearest), Wrap::Repeat);
    check(
        device,
        "sampler2D",
        &stairs(),
        nearest,
        &[("textureLod(map, p, 1.4).r", 0.2), ("textureLod(map, p, 1.6).r", 0.4)],
    );
    check(device, "sampler2D", &stairs(), LINEAR, &[("textureLod(map, p, 3.).r", 0.0)]);
}

fn fetches_and_sizes_are_exact_and_zero_outside(device: &impl Device) {
    let cases = [
        ("texelFetch(map, ivec2(3, 1), 2).r", 0.4),
        ("texelFetch(map, ivec2(15, 7), 0).a", 0.6),
        ("texelFetch(map, ivec2(16, 0), 0).a", 0.0),
        ("texelFetch(map, ivec2(0, -1), 0).a", 0.0),
        ("texelFetch(map, ivec2(4, 0), 2).r", 0.0),
        ("texelFetch(map, ivec2(0), 5 + x).r", 0.0),
        ("textureSize(map, 0).x", 16.0),
        ("textureSize(map, 2).y", 2.0),
        ("textureSize(map, 4).y", 1.0),
    ];
    check(device, "sampler2D", &stairs(), NEAREST, &cases);
}

fn offsets_and_projections_move_the_lookup(device: &impl Device) {
    let grid = texture(Shape::Flat, Format::Float, [4, 4, 1], |x, y, _| (x + 10 * y) as f32);
    let cases = [
        ("textureOffset(map, vec2(.125), ivec2(2, 1)).r", 12.0),
        ("textureLodOffset(map, vec2(.125), 0., ivec2(-1, 0)).r", 3.0),
        ("texelFetchOffset(map, ivec2(1), 0, ivec2(1, 2)).r", 32.0),
        ("textureProj(map, vec3(.75, 1.25, 2)).r", 21.0),
        ("textureProjOffset(map, vec4(.75, 1.25, 9, 2), ivec2(1)).r", 32.0),
    ];
    check(device, "sampler2D", &grid, Sampler::new(Filter::Nearest, None, Wrap::Repeat), &cases);
}

fn volumes_filter_between_layers_and_arrays_do_not(device: &impl Device) {
    let layers = |shape| texture(shape, Format::Rgba8, [2, 2, 4], |_, _, layer| layer as f32 / 5.0);
    let cases = [
        ("texture(map, vec3(.5)).r", 0.3),
        ("texelFetch(map, ivec3(1, 1, 3), 0).r", 0.6),
        ("textureSize(map, 0).z", 4.0),
    ];
    check(device, "sampler3D", &layers(Shape::Volume), LINEAR, &cases);
    let cases =
        [("texture(map, vec3(.5, .5, 1.6)).r", 0.4), ("texture(map, vec3(.5, .5, 9)).r", 0.6), cases[1], cases[2]];
    check(device, "sampler2DArray", &layers(Shape::FlatArray), LINEAR, &cases);
}

fn cube_faces_lie_as_in_opengl(device: &impl Device) {
    let cube = texture(Shape::Cube, Format::Float, [2, 2, 6], |s, t, face| (100 * face + 10 * t + s) as f32);
    // By table 3.21 of the OpenGL ES 3.0 specification, each of these has s high and t low.
    let cases = [
        ("texture(map, vec3(2, 1, -1)).r", 1.0),
        ("texture(map, vec3(-2, 1, 1)).r", 101.0),
        ("texture(map, vec3(1, 2, -1)).r", 201.0),
        ("texture(map, vec3(1, -2, 1)).r", 301.0),
        ("texture(map, vec3(1, 1, 2)).r", 401.0),
        ("texture(map, vec3(-1, 1, -2)).r", 501.0),
    ];
    check(device, "samplerCube", &cube, NEAREST, &cases);
}

fn cube_maps_have_no_seams(device: &impl Device) {
    let cube = texture(Shape::Cube, Format::Rgba8, [4, 4, 6], |s, t, face| {
        ((s * 67 + t * 23 + face * 41) % 256) as f32 / 255.0
    });
    let across_edges = ["xyz", "yzx", "zxy"].into_iter().flat_map(|order| {
        [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|(a, b)| {
            let side = |scale| format!("texture(map, vec3({a}. * {scale}, {b}, .3).{order}).r");
            format!("{} - {}", side(1.0001), side(0.9999))
        })
    });
    let expressions: Vec<_> = across_edges.collect();
    check(device, "samplerCube", &cube, LINEAR, &expressions.iter().map(|it| (it.as_str(), 0.0)).collect::<Vec<_>>());
}

fn srgb_is_decoded_before_filtering(device: &impl Device) {
    let mut texture = Texture::new(Shape::Flat, Format::Srgb8, Size::new(2, 1), 1).unwrap();
    texture.layer_mut(0, 0).copy_from_slice(&[0x8000_0080, 0x8000_00ff]);
    let cases =
        [("texture(map, vec2(0)).r", 0.2159), ("texture(map, vec2(.5)).r", 0.6079), ("texture(map, vec2(0)).a", 0.502)];
    check(device, "sampler2D", &texture, LINEAR, &cases);
}

#[test]
fn a_texel_center_reads_a_float_texel_exactly() {
    let device = &Cpu::new(Engine::Auto);
    let state = texture(Shape::Flat, Format::Float, [1279, 1, 1], |x, _, _| if x % 2 == 0 { 1e9 } else { 0.125 });
    check(device, "sampler2D", &state, LINEAR, &[("texture(map, vec2(1001.5 / 1279., .5)).r", 0.125)]);
}

fn a_missing_texture_is_opaque_black(device: &impl Device) {
    let source = "uniform sampler2D map; out vec4 color; void main() { color = texture(map, gl_FragCoord.xy); }";
    let (pass, mut out) = (device.pass(compile(Stage::Fragment, source), Alpha::Premultiplied), [[9; 4]]);
    let inputs = Inputs { uniforms: &[], textures: &[], varyings: &[] };
    device.pixels(&pass, &inputs, &Lattice::pixels(Size::new(1, 1)), &mut out).unwrap();
    assert_eq!(out, [[0, 0, 0, 255]]);
}

#[test]
fn shadow_lookups_filter_the_comparisons() {
    let depths = texture(Shape::Flat, Format::Depth, [2, 1, 1], |x, _, _| [0.25, 0.75][x as usize]);
    let mut sampler = LINEAR;
    sampler.filtering.compare = Some(Compare::LessEqual);
    let cases = [
        ("texture(map, vec3(.5, .5, .25))", 1.0),
        ("texture(map, vec3(.375, .5, .5))", 0.25),
        ("texture(map, vec3(1))", 0.0),
    ];
    check(&Cpu::new(Engine::Auto), "sampler2DShadow", &depths, sampler, &cases);
}

#[test]
fn large_textures_and_changed_ones_are_read_like_any_other() {
    let (device, repeating) = (Cpu::new(Engine::Auto), Sampler::new(Filter::Linear, None, Wrap::Repeat));
    let corner = |x: u32, y: u32, _| f32::from(x == 0 && y == 0);
    check(
        &device,
        "sampler2D",
        &texture(Shape::Flat, Format::Rgba8, [1024, 1024, 1], corner),
        repeating,
        &[("texture(map, vec2(1)).r", 0.25)],
    );

    let show = compile(
        Stage::Fragment,
        "uniform sampler2D map; out vec4 color; void main() { color = texture(map, vec2(1)); }",
    );
    let (pass, mut small) =
        (device.pass(show, Alpha::Premultiplied), texture(Shape::Flat, Format::Rgba8, [2, 2, 1], corner));
    for level in [10, 20] {
        small.layer_mut(0, 0).fill(level.into());
        let (inputs, mut out) =
            (Inputs { uniforms: &[], textures: &[Some((&small, repeating))], varyings: &[] }, [[9; 4]]);
        device.pixels(&pass, &inputs, &Lattice::pixels(Size::new(1, 1)), &mut out).unwrap();
        assert_eq!(out, [[level, 0, 0, 0]]);
    }
}

#[test]
fn integer_texels_keep_their_bits() {
    let mut texture = Texture::new(Shape::Flat, Format::Integer, Size::new(1, 1), 1).unwrap();
    texture.layer_mut(0, 0).copy_from_slice(&[1, -7i32 as u32, 3, 4]);
    check(&Cpu::new(Engine::Auto), "isampler2D", &texture, NEAREST, &[("texture(map, p).g", -7.0)]);
}

#[test]
fn magnifying_and_minifying_use_their_own_filters_from_the_base_level() {
    let (device, mut sampler) = (Cpu::new(Engine::Auto), LINEAR);
    sampler.filtering.magnify = Filter::Nearest;
    let ramp = texture(Shape::Flat, Format::Rgba8, [2, 1, 1], |x, _, _| x as f32);
    let cases = [("textureLod(map, vec2(.375), float(x)).r", 0.0), ("textureLod(map, vec2(.375), float(x)).r", 0.25)];
    check(&device, "sampler2D", &ramp, sampler, &cases);
    let sampler = Sampler { level_range: [1, 2], ..Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Clamp) };
    let cases = [("textureLod(map, p, 0.).r", 0.2), ("textureLod(map, p, 4.).r", 0.4), ("textureSize(map, 0).x", 8.0)];
    check(&device, "sampler2D", &stairs(), sampler, &cases);
}
