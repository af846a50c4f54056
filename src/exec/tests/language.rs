//! What GLSL leaves undefined, derivatives, and programs that are too much.

use crate::exec::LANES;
use crate::exec::tests::harness::{Words, engines, program, run, try_run};
use crate::glsl::{self, Code, Stage};
use crate::ir::{Processor, no_samplers, optimize};

/// Lane n is given n.
fn counting() -> Vec<Words> {
    (0..LANES as u32).map(|lane| [lane; 4]).collect()
}

fn first_words(code: &str) -> Vec<u32> {
    run(code, &[], &counting()).iter().map(|words| words[0]).collect()
}

#[test]
fn variables_and_out_parameters_start_at_zero_on_every_call() {
    let code = "uint global; uint f(uint n, out uint o) { uint s, list[9]; s += n; o += n; list[n % 9u] += n; return s + list[n % 9u]; }
        uvec4 run(uvec4 g) { uint sum, o = 7u; for (uint i = 0u; i < g.x; i++) { sum += f(g.x, o); sum += o; } return uvec4(sum + global); }";
    assert_eq!(first_words(code), (0..64).map(|n| 3 * n * n).collect::<Vec<_>>());
}

#[test]
fn a_variable_starts_at_zero_each_time_its_declaration_is_reached() {
    let code = "uvec4 run(uvec4 g) { uint outer, sum;
        for (uint i; i < g.x; i++) { uint middle; for (uint j; j < 2u; j++) { uint inner[2]; sum = ++outer + 100u * ++middle + 1000u * ++inner[j & g.x]; } }
        return uvec4(sum); }";
    assert_eq!(first_words(code)[..4], [0, 1202, 1204, 1206]);
}

#[test]
fn a_variable_named_as_glslang_names_arguments_starts_at_zero_too() {
    let code = "void bump(inout uint n) { n++; }
        uvec4 run(uvec4 g) { uint sum; for (uint i; i < g.x; i++) { uint param; bump(param); sum += param; } return uvec4(sum); }";
    assert_eq!(first_words(code)[..4], [0, 1, 2, 3]);
}

#[test]
fn a_variable_named_as_glslang_names_copies_of_arrays_is_an_ordinary_one() {
    let code = "uvec4 run(uvec4 g) { uint indexable; if (g.x == 2u) indexable = 7u; return uvec4(indexable); }";
    assert_eq!(first_words(code)[..4], [0, 0, 7, 0]);
}

#[test]
fn a_global_is_zero_in_a_call_that_comes_before_its_only_assignment() {
    let code = "uint late; uint get() { return late; } uint via() { return get(); }
        uint before = via(), after = (late = 7u) + via();
        uvec4 run(uvec4 g) { return uvec4(before, after, get(), 0); }";
    assert_eq!(run(code, &[], &[[0; 4]]), [[0, 14, 7, 0]]);
}

#[test]
fn indices_are_clamped_to_their_own_array() {
    let code = "struct S { int before, list[3], after; };
        uvec4 run(uvec4 g) { S s = S(9, int[](1, 2, 3), 9); int i = int(g.x) - 2; s.list[i] += 10;
            return uvec4(s.before + s.after + s.list[0] * 100 + s.list[2] * 10000); }";
    assert_eq!(first_words(code)[..7], [31118, 31118, 31118, 30118, 130118, 130118, 130118]);
}

#[test]
fn division_by_zero_does_not_trap() {
    let code = "uvec4 run(uvec4 g) { return uvec4(7u / (g.x & 1u)); }";
    assert_eq!(first_words(code)[..2], [u32::MAX, 7]);
}

#[test]
fn a_constant_that_an_integer_cannot_hold_converts_alike_on_every_cpu() {
    const MIN: u32 = i32::MIN as u32;
    let cases = [
        ("uvec4(uint(-1.5), uint(5e9), uint(1e20), uint(-1e20))", [u32::MAX, 705_032_704, 0, 0]),
        ("uvec4(int(3e9), int(-3e9), int(FAR / 0.), int(sqrt(-FAR)))", [MIN; 4]),
        ("uvec4(-BOTH, float(g.x) * 3e9, -2)", [u32::MAX - 1, 3, 3_000_000_000, u32::MAX - 1]),
        (
            "uvec4(WRAPPED, uint(float(uint(-1.)) * -2.), int(HIGH), uint(BOTH.y))",
            [u32::MAX - 6, 2, 3 << 30, u32::MAX - 2],
        ),
    ];
    for (expression, expected) in cases {
        let code = format!(
            "#define FAR 1e20\nconst vec2 BOTH = vec2(2.5, -3); const uint WRAPPED = uint(-7.), HIGH = 3u << 30;
            uvec4 run(uvec4 g) {{ return {expression}; }}"
        );
        assert_eq!(run(&code, &[], &[[1; 4]]), [expected], "{expression}");
    }
}

#[test]
fn arithmetic_gives_one_nan_wherever_its_bits_are_taken() {
    let code = "struct S { float list[3]; }; void root(float x, out S s) { s.list[int(-x)] = sqrt(x); }
        float fused(float x) { return 1. - log(x) * x; }
        uvec4 run(uvec4 g) { float x = -float(g.x), zero = x + 1.; S s; root(x, s);
            return uvec4(floatBitsToUint(vec3(s.list[g.x], g.y > 0u ? fused(x) : 1., -(zero / zero))), packHalf2x16(vec2(asin(x * 2.), 0))); }";
    assert_eq!(run(code, &[], &[[1; 4]]), [[0xffc0_0000, 0xffc0_0000, 0x7fc0_0000, 0xfe00]]);
}

#[test]
fn an_integer_that_is_packed_into_a_float_keeps_its_bits() {
    let code = "vec4 kept[2]; uvec4 run(uvec4 g) { kept[0] = sqrt(vec4(g));
        for (uint i = 0u; i < g.x; i++) kept[i] = uintBitsToFloat(g); return floatBitsToUint(kept[g.x - 1u]); }";
    let lanes = [[2, 0x7fc0_0000, 0x7f80_0001, u32::MAX]];
    assert_eq!(run(code, &[], &lanes), lanes);
}

#[test]
fn mix_by_a_constant_zero_or_one_ignores_the_other_operand() {
    let code = "float blend(float x, float y, float share) { return mix(x, y, share); }
        uvec4 run(uvec4 g) { float wild = uintBitsToFloat(g.x), zero = 0., endless = 1. / zero;
            return floatBitsToUint(vec4(mix(vec2(wild, .5), vec2(.5, wild), vec2(1, 0)), blend(wild, .5, 1.), blend(.5, endless, zero))); }";
    let lanes = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(|wild| [wild.to_bits(); 4]);
    assert_eq!(run(code, &[], &lanes), [[0.5f32.to_bits(); 4]; 3]);
}

#[test]
fn derivatives_are_differences_within_a_quad() {
    let code =
        "uvec4 run(uvec4 g) { float v = float(g.x * g.x); return uvec4(dFdx(v), dFdy(v), fwidth(v), dFdx(3.)); }";
    assert_eq!(run(code, &[], &counting())[4..8], [[9, 20, 29, 0], [9, 24, 33, 0], [13, 20, 33, 0], [13, 24, 37, 0]]);
}

#[test]
fn a_derivative_in_a_branch_depends_on_its_quad_alone() {
    let code = "uvec4 run(uvec4 g) { float v = float(g.x), d = 0.;
        if (g.y > 0u) { if (g.z > 0u) { for (uint i = 0u; i < g.w; i++) v += sin(v) * 9.; } d = dFdx(v) + 100. * dFdx(float(g.x)); }
        return uvec4(int(d) + 1000); }";
    let quad = [[1, 1, 0, 2], [4, 0, 1, 2], [2, 1, 0, 2], [7, 1, 0, 2]];
    let among = |others: Words| run(code, &[], &[&quad[..], &[others; 60]].concat())[..4].to_vec();
    assert_eq!(among([0; 4]), among([5, 1, 1, 3]));
    assert_eq!(among([0; 4]).iter().map(|words| words[0]).collect::<Vec<_>>(), [1300, 1000, 1505, 1505]);
}

#[test]
fn discarded_pixels_still_serve_their_neighbours_derivatives() {
    let code = "uvec4 run(uvec4 g) { while (g.x % 2u == 1u) discard; return uvec4(dFdx(float(g.x) * 5.)); }";
    assert_eq!(first_words(code)[0], 5);
}

#[test]
fn an_endless_loop_is_named_rather_than_the_short_one_inside_it() {
    let endless = program(
        "uvec4 run(uvec4 g) {
            while (g.x != 63u || g.w > 0u) {
                if (g.x < 63u) break;
                for (uint i = 0u; i < g.z; i++) g.y = g.y * 3u + i;
            }
            return g; }",
    );
    for engine in engines() {
        assert_eq!(try_run(&endless, engine, &[], &counting()).unwrap_err().line.line, 4);
    }
}

#[test]
fn code_grows_with_the_source_and_not_with_the_calls() {
    let levels = (1..=16).map(|n| format!("uint f{n}(uint x) {{ return f{0}(x) + f{0}(x + 1u); }}\n", n - 1));
    let code = format!(
        "uint f0(uint x) {{ return x * x; }}\n{}uvec4 run(uvec4 g) {{ return uvec4(f16(g.x)); }}",
        levels.collect::<String>()
    );
    let mut statements = 0;
    for function in &optimize(&program(&code), Processor::Cpu(&no_samplers)).unwrap().functions {
        function.body.walk(&mut |_| statements += 1);
    }
    assert!(statements < 10_000, "{statements}");
    // The mean of (x + k)² over 16 tosses of a coin is (x + 8)² + 4.
    assert_eq!(first_words(&code)[2], (10 * 10 + 4) << 16);
}

#[test]
fn a_huge_array_is_refused_at_its_line() {
    let text = "#version 300 es\nout lowp vec4 c;\nvoid main() {\n  lowp float a[100000000];\n  c.x = a[int(gl_FragCoord.x)];\n}";
    let error = glsl::compile(&Code::new("huge.frag", text), Stage::Fragment).unwrap_err();
    assert_eq!(
        (error.message.as_str(), error.line),
        ("an array of 100000000 numbers is too large: the limit is 65536", Some(5))
    );
}

#[test]
fn an_error_in_a_minified_file_shows_a_short_excerpt_and_the_true_column() {
    let text = format!("\n{}oops{}", "é".repeat(9000), "b".repeat(9000));
    let shown = crate::Error::failed("wrong").at("min.js", &text, 18_001..18_005).to_string();
    let excerpt = format!("…{}oops{}…", "é".repeat(60), "b".repeat(116));
    assert_eq!(shown, format!("error: wrong\n  ┌─ min.js:2:9001\n  │\n2 │ {excerpt}\n  │ {}^^^^", " ".repeat(61)));
}
