//! What each site does with a shader, beyond its names for the time and the size.

use crate::common::{Sandbox, assert_contains};
use crate::{frame, png, reds, shade, showing};

/// Points, with twigl's `snoise2D`, `snoise3D` and `snoise4D` there, as Mesa computes them from the site's own GLSL.
const SIMPLEX: [([f64; 4], [f64; 3]); 8] = [
    ([0.3, 0.7, 1.1, 2.9], [-0.44262, -0.08515, 0.01558]),
    ([-4.25, 8.5, -0.125, 3.75], [-0.41821, 0.09994, -0.31094]),
    ([17.1, -23.4, 5.6, -9.2], [0.02705, -0.25090, -0.13468]),
    ([288.6, 289.4, -300.2, 41.5], [-0.65960, 0.25890, -0.49934]),
    ([0.5, 0.25, 0.75, 0.125], [-0.21836, -0.67491, 0.27854]),
    ([-61.7, -2.3, 77.9, 12.4], [0.47171, 0.29050, -0.02758]),
    ([3.3, 1.9, -7.7, -0.6], [0.00695, 0.41819, -0.07199]),
    ([120.2, 45.8, 9.1, -150.3], [0.19140, -0.42183, -0.13061]),
];

#[test]
fn twigls_noise_has_the_sites_values() {
    let points = SIMPLEX.map(|([x, y, z, w], _)| format!("vec4({x}, {y}, {z}, {w})")).join(", ");
    let text = format!(
        "vec4 p = vec4[]({points})[int(FC.x)];
        float n = FC.y > 2. ? snoise2D(p.xy) : FC.y > 1. ? snoise3D(p.xyz) : snoise4D(p);
        uint v = uint((n + 2.) * 16384.);
        o.rg = vec2(v >> 8, v & 255u) / 255.;"
    );
    for (index, pixel) in shade(&text, "--size 8x3").into_iter().enumerate() {
        let (value, (point, values)) =
            (f64::from(u16::from_be_bytes([pixel[0], pixel[1]])) / 16384.0, SIMPLEX[index % 8]);
        assert!((value - 2.0 - values[index / 8]).abs() < 0.001, "{}D at {point:?}", index / 8 + 2);
    }
}

#[test]
fn every_mode_of_twigl_keeps_floats_from_step_to_step() {
    let classic = "precision highp float; uniform vec2 resolution; uniform float time;";
    let geek = "precision highp float; uniform vec2 r; uniform float t;";
    let step = |past: &str| format!("{past}, gl_FragCoord.xy) + .001");
    let (old, new) = (step("texture2D(b"), step("texture(b"));
    let outputs = |name: &str| format!("layout(location = 0) out vec4 {name}0; layout(location = 1) out vec4 {name}1;");
    // The outputs feed each other, so each must see the other's last step.
    let crossed = |o: &str, b: &str| {
        format!("{o}0 = {}; {o}1 = {};", step(&format!("texture({b}1")), step(&format!("texture({b}0")))
    };
    for (flags, text) in [
        (
            "--dialect twigl",
            format!(
                "{classic} uniform sampler2D backbuffer; void main() {{ gl_FragColor = {}; }}",
                step("texture2D(backbuffer")
            ),
        ),
        ("", format!("{geek} uniform sampler2D b; void main() {{ gl_FragColor = {old}; }}")),
        ("", format!("void main() {{ vec2 o = r; gl_FragColor = {old}; }}")),
        ("", format!("gl_FragColor = {old};")),
        (
            "",
            format!(
                "{classic} uniform sampler2D backbuffer; out vec4 outColor; void main() {{ outColor = {}; }}",
                step("texture(backbuffer")
            ),
        ),
        ("", format!("{geek} uniform sampler2D b; out vec4 o; void main() {{ o = {new}; }}")),
        ("", format!("void main() {{ o = {new}; }}")),
        ("", format!("o = {new};")),
        (
            "",
            format!(
                "{classic} uniform sampler2D backbuffer0, backbuffer1; {} void main() {{ {} }}",
                outputs("outColor"),
                crossed("outColor", "backbuffer")
            ),
        ),
        ("", format!("{geek} uniform sampler2D b0, b1; {} void main() {{ {} }}", outputs("o"), crossed("o", "b"))),
        ("", format!("void main() {{ {} }}", crossed("o", "b"))),
        ("", crossed("o", "b")),
    ] {
        // 61 steps of 0.001.
        assert_eq!(shade(&text, &format!("--size 1x1 --start 1 {flags}")), [[16, 16, 16, 255]], "{text}");
    }
}

#[test]
fn the_sandboxs_alpha_is_straight_over_black() {
    let text = "precision mediump float; uniform vec2 surfaceSize; void main() { gl_FragColor = vec4(surfaceSize / 4., 1, .4); }";
    assert_eq!(shade(text, "--size 2x1")[0], [51, 26, 102, 255]);
}

#[test]
fn a_transparent_background_keeps_the_shaders_alpha_in_every_dialect() {
    let color = "vec4(1, .4, 0, floor(gl_FragCoord.x) * .2)";
    for text in [
        format!("void mainImage(out vec4 c, vec2 p) {{ c = {color}; }}"),
        format!("o = {color};"),
        format!("uniform float u_time; void main() {{ gl_FragColor = {color}; }}"),
        format!("varying vec2 vUv; void main() {{ gl_FragColor = {color}; }}"),
        format!("/*{{\"ISFVSN\": \"2\"}}*/ void main() {{ gl_FragColor = {color}; }}"),
    ] {
        assert_eq!(shade(&text, "--size 2x1 --background transparent"), [[0; 4], [255, 102, 0, 51]], "{text}");
    }
}

#[test]
fn three_js_chunks_are_built_in_and_the_others_are_named() {
    let text = "#include <common>\n#include <fog_pars_fragment>\nuniform float u_time;\nvoid main() {
        gl_FragColor = vec4(saturate(PI), pow2(.5), .002, 1);\n#include <tonemapping_fragment>\n#include <colorspace_fragment>\n}";
    assert_eq!(shade(text, "--size 1x1"), [[255, 137, 7, 255]]);
    assert_contains(&Sandbox::new().write("a.frag", "#include <bsdfs>").fails(1, "render a.frag"), "chunk <bsdfs>");
}

#[test]
fn glslviewer_has_a_camera_a_light_and_reads_comments() {
    let sandbox = Sandbox::new();
    let text = "uniform sampler2D u_tex0; // /imgs/a.png
        uniform sampler2D u_buffer0; // 8x4
        uniform sampler2D u_scene;
        uniform vec3 u_camera, u_light; uniform vec2 u_resolution;
        void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(u_resolution.x * u_resolution.y);
        #elif defined(POSTPROCESSING)
            gl_FragColor = texture2D(u_scene, vec2(.5)).bgra;
        #else
            gl_FragColor = vec4(u_camera.z + u_light.y / 100., texture2D(u_buffer0, vec2(.5)).r, 0, 255) / 255.;
            gl_FragColor.b = texture2D(u_tex0, vec2(.5)).r;
        #endif
        }";
    sandbox.write("a.frag", text).write("imgs/a.png", png(1, 1, |_, _| [77; 3]));
    assert_eq!(frame(&sandbox, "a.frag --size 1x1"), [[77, 32, 12, 255]]);
}

#[test]
fn a_prelude_takes_the_place_of_our_noise() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", "varying vec3 vPos; void main() { gl_FragColor = vec4(noise(vPos)); }");
    sandbox.write("class.glsl", "float noise(vec3 p) { return .2; }").write("b.frag", "o += noise(FC.xyz);");
    assert_contains(&sandbox.ok("render a.frag --size 1x1 -o a.png").stderr, "--prelude");
    for name in ["a", "b"] {
        assert_eq!(reds(&frame(&sandbox, &format!("{name}.frag --size 1x1 --prelude class.glsl"))), [51]);
    }
}

const ISF_PASSES: &str = r#"/*{
  "INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": 2}, {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0.2, 0, 1]}],
  "PASSES": [
    {"TARGET": "count", "PERSISTENT": true, "FLOAT": true, "WIDTH": "max(floor($WIDTH / $gain), 1.0)", "HEIGHT": 1},
    {}
  ]
}*/
void main() {
    float was = IMG_PIXEL(count, vec2(.5)).r;
    if (PASSINDEX == 0) gl_FragColor = vec4(was + gain);
    else gl_FragColor = tint + vec4(was, 0, IMG_SIZE(count).x, 0) / 255.;
}"#;

#[test]
fn isf_has_defaults_and_persistent_buffers_of_their_own_size() {
    assert_eq!(shade(ISF_PASSES, "--size 9x1 --start .5")[0], [62, 51, 4, 255]);
    assert_eq!(shade(ISF_PASSES, "--size 9x1 --start .5 --set gain=3")[0], [93, 51, 3, 255]);
}

#[test]
fn an_isf_filter_takes_its_images_size_and_its_vertex_shader() {
    let sandbox = Sandbox::new();
    let header = r#"/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/"#;
    sandbox.write(
        "a.fs",
        format!("{header} varying vec2 flipped; void main() {{ gl_FragColor = IMG_NORM_PIXEL(inputImage, flipped); }}"),
    );
    sandbox
        .write("a.vs", "varying vec2 flipped; void main() { isf_vertShaderInit(); flipped = 1. - isf_FragNormCoord; }");
    sandbox.write("t.png", png(2, 2, |x, y| [(x + 2 * y) as u8 * 10; 3]));
    assert_eq!(reds(&frame(&sandbox, "a.fs --texture inputImage=t.png")), [30, 20, 10, 0]);
}

#[test]
fn buffers_that_would_fill_the_memory_are_refused() {
    let passes = (0..5).map(|at| format!(r#"{{"TARGET": "b{at}", "FLOAT": true, "WIDTH": 8192, "HEIGHT": 8192}}, "#));
    let sum = String::from_iter((0..5).map(|at| format!(" + IMG_THIS_PIXEL(b{at})")));
    let text =
        format!(r#"/*{{"PASSES": [{}{{}}]}}*/ void main() {{ gl_FragColor = .1{sum}; }}"#, String::from_iter(passes));
    assert_contains(&Sandbox::new().write("a.fs", text).fails(1, "render a.fs"), "buffers pass the limit of 4 GiB");
}

#[test]
fn a_damaged_isf_header_is_refused_at_its_line() {
    for (from, to, cause) in [
        ("{}", "{,}", "a.fs:5:"),
        ("\"color\"", "\"colour\"", "unknown TYPE `colour`"),
        ("\"tint\"", "\"a b\"", "`a b` is not a name"),
        ("$gain", "$other", "is not an equation"),
        ("$gain", &"(".repeat(100_000), "limit of 512 bytes"),
        ("\"HEIGHT\": 1", "\"HEIGHT\": 1e9", "16384"),
        ("{}", &["{}"; 100].join(","), "limit of 64 passes"),
    ] {
        let text = ISF_PASSES.replace(from, to);
        assert_contains(&Sandbox::new().write("a.fs", text).fails(1, "render a.fs --size 4x4 -o a.png"), cause);
    }
}

#[test]
fn a_transition_goes_there_and_back_with_the_defaults_in_its_comments() {
    let sandbox = Sandbox::new();
    let text = "uniform float a /* = 3. */, b; // = 4.\nuniform vec2 c; // = vec2(1., 5.); // more\n
        vec4 transition(vec2 uv) { return vec4(mix(getFromColor(uv), getToColor(uv), progress).r, vec2(a * b, c.y * ratio) / 255., 1); }";
    sandbox.write("a.glsl", text).write("0.png", png(1, 1, |_, _| [0; 3])).write("1.png", png(1, 1, |_, _| [200; 3]));
    let at =
        |time| frame(&sandbox, &format!("a.glsl --texture from=0.png --texture to=1.png --size 2x1 --start {time}"))[0];
    assert_eq!([0.0, 0.5, 2.0, 3.0].map(at), [0, 50, 200, 100].map(|red| [red, 12, 10, 255]));
}

#[test]
fn bonzomatic_reads_textures_as_linear_light_with_the_top_row_first() {
    let sandbox = Sandbox::new();
    let text = "#version 410 core\nuniform float fGlobalTime; uniform vec2 v2Resolution; uniform sampler1D texFFT;
        uniform sampler2D texLogo; in vec2 out_texcoord; layout(location = 0) out vec4 out_color;
        float noise2(float x) { return x; }
        void main() { out_color = texture(texLogo, out_texcoord) + texture(texFFT, .1).r + noise2(fGlobalTime) / 255.; }";
    sandbox.write("a.glsl", text).write("config.json", r#"{"textures": {"texLogo": "t/logo.png",},}"#);
    sandbox.write("t/logo.png", png(1, 2, |_, y| [y as u8 * 188; 3]));
    assert_eq!(reds(&frame(&sandbox, "a.glsl --size 1x2 --start 2 --texture texFFT=black")), [130, 2]);
}

#[test]
fn vs_codes_directives_wire_passes_textures_and_uniforms() {
    let sandbox = Sandbox::new();
    let count = "#iChannel7 \"self\"\n#iUniform float by = 2.0 in { 0.0, 5.0 } step 0.1 // why
        void main() { gl_FragColor = texelFetch(iChannel7, ivec2(0), 0) + by; }";
    let head = "#iChannel0 \"file://./lib/count.glsl\"\n#iChannel1 'file://t.png'\n#iChannel1::WrapMode \"Clamp\"
        #iChannel2 \"file://sky_{}.png\"\n#iChannel2::Type \"CubeMap\"\n#iKeyboard\n";
    let levels = "texelFetch(iChannel0, ivec2(0), 0).r, texture(iChannel1, vec2(1.25)).r * 255.,
        isKeyDown(Key_A) ? 0. : texture(iChannel2, vec3(0, 1, 0)).r * 255.";
    sandbox.write("lib/count.glsl", count).write("a.glsl", head.to_owned() + &showing(levels));
    sandbox.write("t.png", png(2, 1, |x, _| [x as u8 * 100; 3]));
    for (level, face) in (1..).zip(["px", "nx", "py", "ny", "pz", "nz"]) {
        sandbox.write(&format!("sky_{face}.png"), png(1, 1, |_, _| [level; 3]));
    }
    assert_eq!(frame(&sandbox, "a.glsl --size 1x1 --start .5"), [[62, 100, 3, 255]]);
    sandbox.write("bad.glsl", format!("\n#iChannel0 t.png\n{}", showing("0")));
    assert_contains(&sandbox.fails(1, "render bad.glsl"), "bad.glsl:2:");
}

#[test]
fn ghosttys_cursor_moves_each_second() {
    let text = showing("iTimeCursorChange, iCurrentCursor.z, iCurrentCursor.x != iPreviousCursor.x");
    assert_eq!(shade(&text, "--size 128x1 --start 3.5")[0], [3, 2, 1, 255]);
}

#[test]
fn old_desktop_shaders_get_opengls_state_in_both_stages() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.frag",
        "void main() { gl_FragColor = gl_Color * gl_TexCoord[0].x * .8 * gl_LightSource[0].diffuse; }",
    );
    let vertex =
        "void main() { gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0; gl_FrontColor = gl_Color * .5;
        gl_Position = ftransform(); }";
    sandbox.write("half.vert", vertex);
    assert_eq!(reds(&frame(&sandbox, "a.frag --size 2x1")), [51, 153]);
    assert_eq!(frame(&sandbox, "a.frag --size 1x1 --vertex half.vert")[0][0], 51);
    assert_eq!(frame(&sandbox, "a.frag --size 9x9 --mesh cube")[40][0], 102);
}

#[test]
fn other_languages_are_named() {
    for (text, name) in [
        ("@fragment fn main() -> @location(0) vec4f { return vec4f(1); }", "WGSL"),
        ("float4 main(float2 uv : TEXCOORD) : SV_Target { return 1; }", "HLSL"),
        ("shader_type canvas_item;\nvoid fragment() { COLOR = vec4(1); }", "Godot"),
        ("#include <metal_stdlib>\nfragment half4 f() { return 1; }", "Metal"),
        ("export default `void main() { gl_FragColor = vec4(1); }`;", "JavaScript"),
        ("{\\rtf1\\ansi void main() \\{ gl_FragColor = vec4(1); \\}\\\n}", "rich text"),
    ] {
        assert_contains(&Sandbox::new().write("a.frag", text).fails(1, "render a.frag"), name);
    }
}

#[test]
fn a_shader_that_only_shares_names_with_a_site_is_not_broken_by_them() {
    for text in [
        "float a, t; float f() { return .2; } void main() { t = f(); gl_FragColor = vec4(t); }".to_owned(),
        "uniform float r, t; void main() { gl_FragColor = vec4(.2 + (r + t) * gl_FragCoord.x); }".to_owned(),
        format!("#ifdef LIVE\nuniform float fGlobalTime;\n#endif\n{}", showing("51")),
    ] {
        assert_eq!(reds(&shade(&text, "--size 1x1 --start 1")), [51], "{text}");
    }
}
