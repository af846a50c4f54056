//! Damage to what a dialect says beside its GLSL gives an error or a picture, never a crash.

use fastrand::Rng;

use crate::common::Sandbox;
use crate::damage::{damaged, try_seeds};
use crate::mutants::renders_or_is_refused;
use crate::png;

/// A file of which only `head` is damaged. `input` is what is rendered, if it is another.
struct Sample {
    name: &'static str,
    head: &'static str,
    body: &'static str,
    input: Option<&'static str>,
    words: &'static str,
}

const ISF_WORDS: &str = "INPUTS PASSES IMPORTED PERSISTENT_BUFFERS NAME TYPE DEFAULT MIN MAX VALUES TARGET WIDTH HEIGHT \
    PATH FLOAT PERSISTENT image audio audioFFT event bool long float point2D color inputImage startImage endImage \
    progress TIME PASSINDEX main half level null true [] {} [[1]] [1,2,3,4,5] pow min";
const BESIDE: [(&str, &str); 4] = [
    ("other.glsl", "#iChannel0 'self'\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + .1; }"),
    ("module.glsl", "struct S { float a; };\nfloat f(float x) { return x * gain; }\n#pragma glslify: export(f)"),
    ("plain.vert", "void main() { gl_Position = vec4(0); }"),
    (
        "live.glsl",
        "#version 410 core\nuniform float fGlobalTime;\nuniform sampler2D texWood;\nout vec4 c;\n\
         void main() { c = texture(texWood, vec2(fGlobalTime)); }",
    ),
];
const SAMPLES: [Sample; 9] = [
    Sample {
        name: "a.fs",
        head: r#"/*{"ISFVSN": "2", "IMPORTED": {"wood": {"PATH": "px.png"}}, "INPUTS": [
            {"NAME": "inputImage", "TYPE": "image"}, {"NAME": "fft", "TYPE": "audioFFT", "MAX": 16},
            {"NAME": "level", "TYPE": "float", "MIN": 0, "MAX": 4}, {"NAME": "n", "TYPE": "long", "VALUES": [1, 2]},
            {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0, 0, 1]}],
            "PASSES": [{"TARGET": "small", "PERSISTENT": true, "FLOAT": true, "WIDTH": "floor($WIDTH / $level)",
            "HEIGHT": 4}, {}]}*/"#,
        body: "void main() { gl_FragColor = tint * level + IMG_THIS_PIXEL(small) + IMG_THIS_PIXEL(inputImage); }",
        input: None,
        words: ISF_WORDS,
    },
    Sample {
        name: "a.fs",
        head: r#"/*{"PERSISTENT_BUFFERS": {"kept": {"WIDTH": "max($HEIGHT, 2) * 1"}}, "IMPORTED": [{"NAME": "wood",
            "PATH": "px.png"}], "INPUTS": [{"NAME": "startImage", "TYPE": "image"}, {"NAME": "endImage", "TYPE": "image"},
            {"NAME": "progress", "TYPE": "float", "DEFAULT": "0.5"}], "PASSES": [{"TARGET": "kept"}]}*/"#,
        body: "void main() { gl_FragColor = IMG_NORM_PIXEL(kept, vv_FragNormCoord) + progress; }",
        input: None,
        words: ISF_WORDS,
    },
    Sample {
        name: "a.glsl",
        head: "#iChannel0 \"file://other.glsl\"\n#iChannel1 \"file://{}.png\"\n#iChannel1::Type \"CubeMap\"\n\
               #iChannel0::MinFilter \"LinearMipMapLinear\"\n#iChannel2 'px.png'\n#iChannel2::WrapMode 'Mirror'\n\
               #iUniform float speed = 1.0 in { 0, 5 } step 1\n#iUniform color3 tint = color3(1, 0, 1)\n\
               #iUniform vec2 at in { vec2(1, 2), vec2(3, 4) }\n#iKeyboard",
        body: "void mainImage(out vec4 c, vec2 p) { c = speed * texture(iChannel0, p + at) + texture(iChannel1, tint); }",
        input: None,
        words: "iChannel0 iChannel9 iChannel10 iChannel iUniform iVertex include self a other plain px glsl vert buf \
                https int bool mat4 sampler2D MagFilter Nearest Texture2D",
    },
    Sample {
        name: "a.glsl",
        head: "uniform vec2 at /* = vec2(1, 2) */, to2; // = vec2(.5)\nuniform ivec2 count; // = ivec2(4, 4);\n\
               uniform bool on; // = true",
        body: "vec4 transition(vec2 p) { return on ? getToColor(at + to2) : getFromColor(p * vec2(count)); }",
        input: None,
        words: "uniform float int mat3 vec4 sampler2D progress ratio from false at[3]",
    },
    Sample {
        name: "a.frag",
        head: "uniform sampler2D u_tex0; // px.png\nuniform sampler2D u_buffer0; // 4x4\n\
               uniform sampler2D u_doubleBuffer0; // 0.5\nuniform sampler2D u_scene;\n\
               #if defined(BUFFER_0) || defined(DOUBLE_BUFFER_0) || defined(POSTPROCESSING)\n#endif",
        body: "void main() { vec2 p = gl_FragCoord.xy; gl_FragColor = texture2D(u_tex0, p) + texture2D(u_buffer0, p) \
               + texture2D(u_doubleBuffer0, p) + texture2D(u_scene, p); }",
        input: None,
        words: "BUFFER_1 BUFFER_32 u_buffer1 u_tex0 backbuffer samplerCube mp4 gif 0x0 4x4 1x99999 99999x99999",
    },
    Sample {
        name: "a.frag",
        head: "#pragma glslify: twice = require(./module.glsl, gain = max(2., 1.))\n\
               #pragma glslify: again = require('./module', gain = 1.)\n#pragma once\n#include <common>",
        body: "void main() { gl_FragColor = vec4(twice(1.) + again(1.)); }",
        input: None,
        words: "require export import include pragma glslify if ifdef endif a frag other module main f S packing",
    },
    Sample {
        name: "config.json",
        head: r#"{"window": {"width": 8}, "textures": {"texWood": "px.png", "texNoise": "textures/noise.png",},}"#,
        body: "",
        input: Some("live.glsl"),
        words: "textures texFFT texPreviousFrame live glsl mp3",
    },
    Sample {
        name: "a.json",
        head: r#"{"Shader": {"info": {"name": "a"}, "renderpass": [
            {"type": "buffer", "name": "Buffer A", "outputs": [{"id": 257, "channel": 0}],
             "inputs": [{"id": 257, "channel": 0, "ctype": "buffer", "src": "/media/previz/buffer00.png",
             "sampler": {"filter": "mipmap", "wrap": "clamp", "vflip": "true", "srgb": "false"}}],
             "code": "void mainImage(out vec4 c,vec2 p){c=texture(iChannel0,p);}"},
            {"type": "image", "name": "Image", "outputs": [], "inputs": [{"id": 257, "channel": 0, "ctype": "buffer"},
             {"id": 5, "channel": 1, "ctype": "texture", "src": "/media/a/px.png"}],"#,
        body: r#""code": "void mainImage(out vec4 c,vec2 p){c=texture(iChannel0,p)+texture(iChannel1,p);}"}]}}"#,
        input: None,
        words: "image buffer common sound cubemap volume keyboard music musicstream mic webcam video texture B null [] {}",
    },
    Sample {
        name: "a.frag",
        head: "#version 300 es\n#extension GL_OES_standard_derivatives : enable\nprecision highp float;\n\
               uniform vec2 r;\nuniform float t;\nuniform sampler2D b0;\nlayout(location = 0) out vec4 o0;\n\
               layout(location = 1) out vec4 o1;",
        body: "void main() { o0 = texture(b0, r) + t; o1 = o0; }",
        input: None,
        words: "version es core line define in varying o b b1 m s outColor resolution time vUv gl_TexCoord iTime",
    },
];

fn is_rendered(rng: &mut Rng) -> bool {
    let (Sample { name, head, body, input, words }, sandbox) = (rng.choice(&SAMPLES).unwrap(), Sandbox::new());
    for (name, text) in BESIDE {
        sandbox.write(name, text);
    }
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        sandbox.write(&format!("{face}.png"), png(2, 2, |_, _| [9; 3]));
    }
    let text = format!("{}\n{body}\n", damaged(head, &Vec::from_iter(words.split_whitespace()), rng));
    let line = format!("render {} --size 8x8 --frames 2 --stand-ins --format raw -o -", input.unwrap_or(name));
    renders_or_is_refused(&sandbox.write(name, &text).run(&line), &text)
}

#[test]
fn damaged_headers_give_an_error_or_a_picture() {
    try_seeds(0..50, is_rendered);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_headers_give_an_error_or_a_picture() {
    try_seeds(50..2_500, is_rendered);
}
