//! The same operations and programs on the GPU. On a machine with none, this needs Mesa's lavapipe.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use glam::Vec4;
use rayon::prelude::*;

use crate::draw::{Alpha, Device, Filter, Format, Inputs, Sampler, Shape, Texture, Wrap};
use crate::exec::tests::generator::{Generator, UNIFORM_WORDS};
use crate::exec::tests::harness::{self, Words};
use crate::exec::tests::operations::{check_floats, check_integers};
use crate::frame::{Lattice, Size};
use crate::glsl::{self, Code, Stage};
use crate::gpu::Gpu;

/// Vulkan allows sines to be off by 2^-11, and arcsines by more.
const HARDWARE_ERROR: f64 = 0.02;

/// Each lane is a column of a picture, whose two rows hold the halves of its answer.
fn run(code: &str, uniforms: &[u32], lanes: &[Words]) -> Vec<Words> {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_any().unwrap());
    let text = format!(
        "#version 300 es\nprecision highp float; precision highp int; out vec4 color;
        vec4 given_to(int lane);\n{code}
        uniform highp sampler2D given;
        vec4 given_to(int lane) {{ return texelFetch(given, ivec2(lane, 0), 0); }}
        void main() {{
            uvec4 answer = run(floatBitsToUint(given_to(int(gl_FragCoord.x))));
            color.xy = uintBitsToFloat(gl_FragCoord.y > 1. ? answer.xy : answer.zw);
        }}"
    );
    let shader = glsl::compile(&Code::new("test.frag", &text), Stage::Fragment).unwrap();
    let width = lanes.len() as u32;
    let mut given = Texture::new(Shape::Flat, Format::Float, Size::new(width, 1), 1).unwrap();
    given.layer_mut(0, 0).copy_from_slice(lanes.as_flattened());
    let (given, mut out) = (GPU.upload(given).unwrap(), vec![Vec4::ZERO; 2 * lanes.len()]);
    let textures = &[Some((&given, Sampler::new(Filter::Nearest, None, Wrap::Clamp)))];
    let (pass, lattice) = (GPU.pass(shader, Alpha::Ignored), Lattice::pixels(Size::new(width, 2)));
    GPU.colors(&pass, &Inputs { uniforms, textures, varyings: &[] }, &lattice, &mut out).unwrap();
    let (first, second) = out.split_at(lanes.len());
    first.iter().zip(second).map(|(first, second)| [first.x, first.y, second.x, second.y].map(f32::to_bits)).collect()
}

#[test]
#[ignore = "needs Vulkan"]
fn float_operations_stay_within_the_hardwares_errors() {
    check_floats(&|code, lanes| run(code, &[], lanes), HARDWARE_ERROR);
}

#[test]
#[ignore = "needs Vulkan"]
fn integer_operations_are_exact() {
    check_integers(&|code, lanes| run(code, &[], lanes));
}

#[test]
#[ignore = "needs Vulkan"]
fn a_whole_quotient_is_not_rounded_down() {
    let lanes: Vec<Words> = (1..1000).map(|divisor| [divisor * (divisor % 37), divisor, 0, 0]).collect();
    let answers = run("uvec4 run(uvec4 g) { return uvec4(floor(float(g.x) / float(g.y))); }", &[], &lanes);
    assert!(lanes.iter().zip(answers).all(|(lane, answer)| answer[0] == lane[1] % 37));
}

#[test]
#[ignore = "needs Vulkan"]
fn flags_that_all_lanes_share_combine_rightly() {
    let code = "uvec4 run(uvec4 g) {
        vec4 keys = vec4(given_to(0).xy, given_to(1).xy);
        bool a = keys.x == 0., b = keys.y == 0., c = keys.z == 0., d = keys.w == 0., neither = !(a || b), both = a && b;
        uint sum = 0u;
        for (uint i = 0u; i < g.z; i++) {
            if (neither) sum = c ? sum * 3u + 1u : sum / (i + 2u);
            else if (d) sum += 7u;
            else sum = sum / (i + 1u) + 5u;
        }
        if (neither) sum = sum / g.z + 100u;
        else if (both) sum = sum / g.z + 200u;
        return uvec4(sum);
    }";
    for keys in 0..16 {
        let key = |bit: u32| ((keys >> bit & 1) as f32).to_bits();
        let expected = match (keys & 3, keys & 4 == 0, keys & 8 == 0) {
            (3, true, _) => 102,
            (3, false, _) => 100,
            (0, _, true) => 207,
            (0, _, false) => 203,
            (_, _, true) => 14,
            (_, _, false) => 7,
        };
        assert_eq!(run(code, &[], &[[key(0), key(1), 2, 0], [key(2), key(3), 2, 0]]), [[expected; 4]; 2], "{keys}");
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn nested_control_flow_gives_the_cpus_integers() {
    check_programs(0..30);
}

#[test]
#[ignore = "a fuzzer: needs Vulkan, and runs for minutes"]
fn fuzzed_programs_give_the_cpus_integers() {
    (30..500).into_par_iter().for_each(|seed| check_programs(seed..seed + 1));
}

fn check_programs(seeds: Range<u64>) {
    for seed in seeds {
        // The last bits of these are the hardware's own, and would send a lane another way.
        let inexact = ["sin(", "exp(", "exp2(", "sqrt("];
        let text = inexact.iter().fold(Generator::program(seed), |text, function| text.replace(function, "sign("));
        let mut rng = Rng::with_seed(seed);
        let uniforms: [u32; UNIFORM_WORDS] = std::array::from_fn(|word| if word < 6 { rng.u32(0..6) } else { 0 });
        let lanes: Vec<Words> = (0..64).map(|_| std::array::from_fn(|_| rng.u32(0..9))).collect();
        let integers = |answers: Vec<Words>| answers.iter().map(|words| [words[0], words[1]]).collect::<Vec<_>>();
        let (actual, expected) = (run(&text, &uniforms, &lanes), harness::run(&text, &uniforms, &lanes));
        assert!(integers(actual) == integers(expected), "seed {seed}:\n{text}");
    }
}
