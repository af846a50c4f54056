//! For people who keep shaders under test: include folders, modules, macros, and NaN.

use crate::common::{Sandbox, assert_contains};
use crate::{frame, reds, shade, showing};

#[test]
fn an_include_is_looked_for_beside_then_in_folders_then_in_node_modules() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.frag", format!("#include <lib/level.glsl>\n{}", showing("LEVEL")));
    assert_contains(&sandbox.fails(1, "render src/a.frag"), "-I FOLDER");
    for (folder, level) in [("node_modules", 1), ("vendor", 2), ("src", 3)] {
        sandbox.write(&format!("{folder}/lib/level.glsl"), format!("#define LEVEL {level}"));
        assert_eq!(reds(&frame(&sandbox, "src/a.frag --size 1x1 -I vendor")), [level]);
    }
}

#[test]
fn an_include_out_of_a_batchs_reach_says_how_to_allow_it() {
    let sandbox = Sandbox::new();
    sandbox.write("jobs/a.frag", format!("#include \"../lib/x.glsl\"\n{}", showing("0"))).write("lib/x.glsl", "");
    sandbox.write("jobs/a.toml", "input = 'a.frag'\nsize = 2\nframes = 1");
    let run = sandbox.run("batch jobs");
    assert_contains(&(run.text() + &run.stderr), "--root or -I");
    sandbox.ok("batch jobs -I lib");
}

#[test]
fn includes_that_multiply_one_another_are_stopped() {
    let sandbox = Sandbox::new();
    for level in 0..40 {
        sandbox.write(&format!("{level}.glsl"), format!("#include \"{}.glsl\"\n", level + 1).repeat(2));
    }
    sandbox.write("40.glsl", "").write("a.frag", format!("#if 1\n#include \"0.glsl\"\n#endif\n{}", showing("0")));
    assert_contains(&sandbox.fails(1, "check a.frag"), "included more than the limit of 20000 times");
}

#[test]
fn glslify_modules_keep_their_own_names_and_take_the_ones_they_are_given() {
    let sandbox = Sandbox::new();
    let module = |name: &str, text: &str| _ = sandbox.write(name, format!("{text}\n#pragma glslify: export(get)"));
    module("node_modules/five/lib.glsl", "const float x = 5.; float get() { return vec2(x, 0).x; }");
    module(
        "seven.glsl",
        "#pragma glslify: x = require('five')\nstruct S { float x; };\nfloat get() { return S(x()).x + 2.; }",
    );
    module("times/index.glsl", "float get() { return value() * count; }");
    sandbox.write("node_modules/five/package.json", r#"{"main": "index.js", "glslify": "lib.glsl"}"#);
    let head = "#pragma glslify: seven = require(./seven)\n#pragma glslify: five = require(\"five\")
        #pragma glslify: many = require(./times, value = seven, count = max(2., 3.))\nfloat get, x;\n";
    sandbox.write("a.frag", head.to_owned() + &showing("five(), seven(), many()"));
    assert_eq!(frame(&sandbox, "a.frag --size 1x1"), [[5, 7, 21, 255]]);
    for (text, cause) in [
        ("float get() { return wrong; }\n#pragma glslify: export(get)", "seven.glsl:1:"),
        ("float get();", "has no `#pragma glslify: export"),
        ("#pragma glslify: me = require(./seven.glsl)\n#pragma glslify: export(me)", "cycle"),
        ("#pragma glslify: require\n#pragma glslify: export(get)", "write this as"),
    ] {
        assert_contains(&sandbox.write("seven.glsl", text).fails(1, "render a.frag"), cause);
    }
}

#[test]
fn a_macro_from_outside_takes_the_place_of_the_shaders_own() {
    let text =
        format!("#define A 1 + \\\n 1 // two\n#ifndef B\n#define B 2\n#endif\n{}", showing("A, B, HW_PERFORMANCE"));
    assert_eq!(shade(&text, "--size 1x1 -D A=7 -DB -D HW_PERFORMANCE=0"), [[7, 1, 0, 255]]);
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.write("a.frag", text).ok("render a.frag --size 1x1 -o a.png -D C=1").stderr, "no effect");
    assert_contains(&sandbox.fails(2, "render a.frag -D 1A=1"), "not a macro's name");
    assert_contains(&sandbox.fails(2, "render a.frag --set A=1"), "-D A=VALUE");
}

#[test]
fn a_preset_sets_macros_and_a_sweep_varies_them() {
    let sandbox = Sandbox::new();
    let text =
        format!("#define ON\n#ifdef ON\n#define G 9\n#else\n#define G 0\n#endif\n{}", showing("R / 2, G, B / 2."));
    let preset = "input = 'a.frag'\nsize = '1x1'\noutput = 'a.png'\ndefine = { R = 5, B = 8.0 }\nsweep.define.ON = [true, false]";
    sandbox.write("a.frag", text).write("a.toml", preset).ok("render a.toml");
    assert_eq!(
        ["a-ON-1.png", "a-ON-off.png"].map(|name| sandbox.image(name)[(0, 0)].0),
        [[2, 9, 4, 255], [2, 0, 4, 255]]
    );
}

#[test]
fn check_and_test_count_the_pixels_that_are_nan() {
    let (sandbox, nan) = (Sandbox::new(), "sqrt(2. - gl_FragCoord.x)");
    for text in [
        showing(nan),
        format!("precision mediump float; uniform float time; void main() {{ gl_FragColor = vec4({nan}, 0, 0, 1); }}"),
        format!("o = texture(b, FC.xy) + {nan};"),
    ] {
        sandbox.write("a.frag", &text).write("a.toml", "input = 'a.frag'\nsize = '5x2'\nframes = 1");
        let expected =
            "6 of 10 pixels are NaN; the first is at 2,0 from the top left, where gl_FragCoord is (2.5, 1.5)";
        assert_contains(&sandbox.ok("check a.toml").text(), expected);
        assert_contains(&sandbox.ok("test a.toml --update").stderr, expected);
    }
    assert_eq!(sandbox.ok("check a.toml --json").json()["nans"]["count"], 6);
    assert!(!sandbox.ok("check a.frag --size 2x2").text().contains("NaN"));
}
