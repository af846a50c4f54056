//! WebGL 1 and 2.

mod objects;
mod programs;
mod repeats;
mod targets;
mod textures;

use super::*;
use crate::common::assert_contains;

/// `use(fragment, vertex)` links a program whose `p` runs over the canvas; `quad()` draws it.
const HELPERS: &str = r"
const FULL = 'attribute vec2 p; varying vec2 uv; void main() { uv = p * .5 + .5; gl_Position = vec4(p, 0, 1); }';
const FULL_3 = '#version 300 es\nin vec2 p; void main() { gl_Position = vec4(p, 0, 1); }';
let program;
function use(fragment, vertex = FULL) {
  program = gl.createProgram();
  const head = (vertex[0] == '#' ? '#version 300 es\n' : '') + 'precision highp float; ';
  for (const [type, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, head + fragment]]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(program, shader);
  }
  gl.linkProgram(program); gl.useProgram(program);
  attribute('p', 2, [-1, -1, 1, -1, -1, 1, 1, 1]);
}
function attribute(name, size, values) {
  const location = gl.getAttribLocation(program, name);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(location); gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
  return location;
}
function texture(width, height, bytes) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes && new Uint8Array(bytes));
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, gl.NEAREST);
  return made;
}
function target(color) {
  const made = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, made);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, color, 0);
  return made;
}
const at = (name) => gl.getUniformLocation(program, name), quad = () => gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
const PLAIN = 'uniform vec4 color; void main() { gl_FragColor = color; }';
const SHOW = 'uniform sampler2D map; varying vec2 uv; void main() { gl_FragColor = texture2D(map, uv); }';
const fill = (...color) => { gl.uniform4fv(at('color'), color); quad(); };
";

/// `context` is the arguments of `getContext`.
fn page(context: &str, script: &str) -> String {
    format!(
        "<canvas id=c width=16 height=16></canvas><script>const gl = c.getContext({context});{HELPERS}{script}</script>"
    )
}

/// The colours of the top left, top right, bottom left and bottom right.
#[track_caller]
fn corners(context: &str, script: &str, flags: &str) -> [[u8; 3]; 4] {
    let image = picture(&page(context, script), flags);
    let (right, bottom) = (image.width() - 2, image.height() - 2);
    [(1, 1), (right, 1), (1, bottom), (right, bottom)].map(|(x, y)| rgb(&image, x, y))
}

const ONE: &str = "'webgl'";
const TWO: &str = "'webgl2'";
const TWO_ALIASED: &str = "'webgl2', { antialias: false }";

/// What a script passes to `say`. It may `await`, read a `pixel`, and have the `error` or any constant `named`.
#[track_caller]
fn said(context: &str, script: &str) -> Vec<String> {
    let script = format!(
        "const lines = [], say = (value) => lines.push(String(value));
        const named = (number) => {{ for (const name in gl) if (gl[name] === number) return name; }};
        const error = () => {{ const code = gl.getError(); return code ? named(code) : 'NO_ERROR'; }};
        const pixel = (x = 0, y = 0, List = Uint8Array, format = gl.RGBA, type = gl.UNSIGNED_BYTE) => {{
          const read = new List(4); gl.readPixels(x, y, 1, 1, format, type, read); return read;
        }};
        (async () => {{
          {script}
          console.log(lines.join('|'));
        }})();"
    );
    let shown = "<canvas id=shown></canvas><script>shown.getContext('2d').fillRect(0, 0, 9, 9);</script>";
    let run = site(&(page(context, &script) + shown)).ok("render index.html --console --start 1 -o still.png");
    let lines = run.stderr.lines().find_map(|line| Some(line.split_once("console: ")?.1));
    lines.unwrap_or_else(|| panic!("{}", run.stderr)).split('|').map(str::to_owned).collect()
}

#[test]
fn the_canvas_is_cleared_between_frames_unless_it_is_preserved() {
    let script = "use(PLAIN); gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 8, 8); fill(1, 0, 0, 1);
        setTimeout(() => { gl.scissor(8, 8, 8, 8); fill(0, 0, 1, 1); }, 50);";
    assert_eq!(corners(ONE, script, "--start 0.04"), [WHITE, WHITE, RED, WHITE]);
    assert_eq!(corners(ONE, script, "--start 1"), [WHITE, BLUE, WHITE, WHITE]);
    assert_eq!(corners("'webgl', { preserveDrawingBuffer: true }", script, "--start 1"), [WHITE, BLUE, RED, WHITE]);
}

#[test]
fn alpha_means_what_the_context_was_asked_for() {
    let script = "use(PLAIN); fill(.4, 0, 0, .6);";
    assert_near(corners(ONE, script, "")[0], [204, 102, 102], 1);
    assert_near(corners("'webgl', { premultipliedAlpha: false }", script, "")[0], [163, 102, 102], 1);
    assert_eq!(corners("'webgl', { alpha: false }", script, "")[0], [102, 0, 0]);
}

#[test]
fn a_page_that_only_clears_has_a_picture() {
    assert_eq!(corners(ONE, "gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);", ""), [GREEN; 4]);
}

#[test]
fn a_draw_that_no_frame_shows_is_never_shaded() {
    let endless = "use('uniform float x; void main() { float y = 1.; for (int i = 0; i < 9; i += int(x)) y = sin(y); gl_FragColor = vec4(y); }');";
    let error = site(&page(ONE, &format!("\n{endless} quad();"))).fails(1, "render index.html");
    assert_contains(&error, "a loop in a shader does not end");
    assert_contains(&error, "index.html:");
    for script in [
        format!("{endless} quad(); gl.clear(gl.COLOR_BUFFER_BIT); use(PLAIN); fill(1, 0, 0, 1);"),
        format!("{endless} quad(); setTimeout(() => {{ use(PLAIN); fill(1, 0, 0, 1); }}, 10);"),
        format!(
            "target(texture(4, 4, null)); {endless} quad(); gl.clearColor(1, 0, 0, 1); gl.bindFramebuffer(gl.FRAMEBUFFER, null);
            target(gl.getParameter(gl.TEXTURE_BINDING_2D)); gl.clear(gl.COLOR_BUFFER_BIT);
            gl.bindFramebuffer(gl.FRAMEBUFFER, null); use(SHOW); quad();"
        ),
    ] {
        assert_eq!(corners(ONE, &script, "--start 0.5"), [RED; 4]);
    }
}

#[test]
fn queued_draws_keep_the_buffers_and_textures_that_they_saw() {
    let script = "use(SHOW); texture(1, 1, [255, 0, 0, 255]); quad();
        gl.bufferSubData(gl.ARRAY_BUFFER, 0, Float32Array.of(0, -1, 1, -1, 0, 1));
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.of(0, 0, 255, 255)); quad();";
    assert_eq!(corners(ONE, script, ""), [RED, BLUE, RED, BLUE]);
}

#[test]
fn invalid_calls_set_the_error_and_change_nothing() {
    let script = "use(PLAIN); const errors = [];
        for (const call of [() => gl.enable(gl.TEXTURE_2D), () => gl.enableVertexAttribArray(-1), () => gl.uniform1f(at('color'), 1),
            () => gl.uniform4fv(at('color'), [1, 2, 3]), () => gl.drawElements(gl.TRIANGLES, 3, gl.UNSIGNED_SHORT, 0),
            () => gl.uniform1f(at('absent'), 1, 'surplus')]) { call(); errors.push(gl.getError()); }
        console.log(errors, [...gl.getUniform(program, at('color'))]); quad();";
    assert_eq!(logged(&page(TWO, script), ""), "[1280,1281,1282,1281,1282,0] [0,0,0,0]");
}

#[test]
fn programs_describe_what_they_use() {
    let script = "use(`struct Light { vec3 color; }; uniform Light lights[2]; uniform float weights[3], unused; uniform sampler2D maps[2];
            void main() { gl_FragColor = vec4(lights[1].color * weights[2], 1) + texture2D(maps[1], vec2(0)); }`);
        const all = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) => gl.getActiveUniform(program, i));
        console.log(all.filter((u) => u.name != 'lights[0].color').map((u) => [u.name, u.size, u.type]).sort().join(' '));
        console.log(at('unused'), at('weights[3]'), gl.getActiveAttrib(program, 0).name, gl.getParameter(gl.CURRENT_PROGRAM) === program);
        gl.uniform3f(at('lights[1].color'), 0, 1, 0); gl.uniform1fv(at('weights[1]'), [0, 1]); quad();";
    let expected = "lights[1].color,1,35665 maps[0],2,35678 weights[0],3,5126|null null p true";
    assert_eq!(logged(&page(ONE, script), ""), expected);
    assert_eq!(corners(ONE, script, ""), [GREEN; 4]);
}

#[test]
fn instances_are_drawn_from_a_vertex_array_in_both_versions() {
    let script = |calls: &str| {
        format!(
            "{calls} const array = create(); bind(array);
            use('varying vec3 v; void main() {{ gl_FragColor = vec4(v, 1); }}',
                'attribute vec2 p; attribute vec3 tint; varying vec3 v; void main() {{ v = tint; gl_Position = vec4(p * .5 + tint.b - .5, 0, 1); }}');
            divisor(attribute('tint', 3, [1, 0, 0, 0, 0, 1]), 1);
            gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
            gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, Uint8Array.of(9, 0, 1, 2, 3), gl.STATIC_DRAW);
            bind(null); attribute('p', 2, []); bind(array); draw(gl.TRIANGLE_STRIP, 4, gl.UNSIGNED_BYTE, 1, 2);"
        )
    };
    let first = "const a = gl.getExtension('OES_vertex_array_object'), b = gl.getExtension('ANGLE_instanced_arrays');
        const create = a.createVertexArrayOES, bind = a.bindVertexArrayOES, divisor = b.vertexAttribDivisorANGLE, draw = b.drawElementsInstancedANGLE;";
    let second = "const [create, bind, divisor, draw] =
        [gl.createVertexArray, gl.bindVertexArray, gl.vertexAttribDivisor, gl.drawElementsInstanced].map((f) => f.bind(gl));";
    assert_eq!(corners(ONE, &script(first), ""), [WHITE, BLUE, RED, WHITE]);
    assert_eq!(corners(TWO, &script(second), ""), [WHITE, BLUE, RED, WHITE]);
}

#[test]
fn images_upload_upright_when_flipped_and_incomplete_textures_are_black() {
    let sandbox = Sandbox::new();
    image::RgbImage::from_fn(1, 3, |_, y| image::Rgb([RED, GREEN, BLUE][y as usize]))
        .save(sandbox.path("rows.png"))
        .unwrap();
    let rows = |setup: &str| {
        let script = format!(
            "use(SHOW); texture(1, 1, null); const image = new Image(); image.src = 'rows.png'; image.onload = () => {{ {setup}
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, gl.RGB, gl.UNSIGNED_BYTE, image); quad(); }};"
        );
        let image = still(sandbox.write("index.html", page(ONE, &script)), "index.html");
        [0, 15].map(|y| rgb(&image, 0, y))
    };
    let clamp =
        "for (const axis of 'ST') gl.texParameteri(gl.TEXTURE_2D, gl['TEXTURE_WRAP_' + axis], gl.CLAMP_TO_EDGE);";
    assert_eq!(rows(clamp), [BLUE, RED]);
    assert_eq!(rows(&format!("{clamp} gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);")), [RED, BLUE]);
    assert_eq!(rows(""), [BLACK; 2], "WebGL 1 repeats only powers of two");
}

#[test]
fn mipmaps_average() {
    let script = "use('uniform sampler2D map; void main() { gl_FragColor = texture2D(map, gl_FragCoord.xy * 4.); }');
        texture(2, 1, [200, 0, 0, 255, 0, 0, 100, 255]); gl.generateMipmap(gl.TEXTURE_2D);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR); quad();";
    assert_eq!(corners(ONE, script, ""), [[100, 0, 50]; 4]);
}

#[test]
fn feedback_between_two_framebuffers_counts_every_step() {
    let script = "const maps = [0, 1].map(() => texture(1, 1, null)), targets = maps.map(target); let n = 0;
        use('uniform sampler2D map; void main() { gl_FragColor = vec4(texture2D(map, vec2(.5)).r + 1. / 255., 0, 0, 1); }');
        setInterval(() => { gl.bindTexture(gl.TEXTURE_2D, maps[n++ % 2]);
            for (const each of [targets[n % 2], null]) { gl.bindFramebuffer(gl.FRAMEBUFFER, each); quad(); } }, 10);";
    assert_eq!(corners(ONE, script, "--start 2"), [[200, 0, 0]; 4]);
}

#[test]
fn depth_stencil_and_blending_combine_draws() {
    let script = "use(PLAIN); gl.enable(gl.DEPTH_TEST); fill(1, 0, 0, 1); fill(0, 1, 0, 1); gl.disable(gl.DEPTH_TEST);
        gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 8, 16); gl.clearStencil(1); gl.clear(gl.STENCIL_BUFFER_BIT); gl.disable(gl.SCISSOR_TEST);
        gl.enable(gl.STENCIL_TEST); gl.stencilFunc(gl.EQUAL, 1, 255); gl.enable(gl.BLEND); gl.blendFunc(gl.ONE, gl.ONE); fill(0, 0, 1, 0);";
    assert_eq!(corners("'webgl', { stencil: true }", script, ""), [[255, 0, 255], RED, [255, 0, 255], RED]);
}

#[test]
fn pixels_are_read_back_through_a_multisampled_blit() {
    let script = "const resolved = target(texture(16, 16, null)), samples = gl.createRenderbuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer()); gl.bindRenderbuffer(gl.RENDERBUFFER, samples);
        gl.renderbufferStorageMultisample(gl.RENDERBUFFER, 4, gl.RGBA8, 16, 16);
        gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, samples);
        use('void main() { gl_FragColor = vec4(floor(gl_FragCoord.xy) / 255., 0, 1); }'); quad();
        gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, resolved); gl.blitFramebuffer(0, 0, 16, 16, 0, 0, 16, 16, gl.COLOR_BUFFER_BIT, gl.NEAREST);
        const read = (x, y) => { const out = new Uint8Array(4); gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, out); console.log(out.join()); };
        gl.bindFramebuffer(gl.FRAMEBUFFER, resolved); read(3, 5);
        gl.bindFramebuffer(gl.FRAMEBUFFER, null); quad(); read(7, 9);";
    assert_eq!(logged(&page(TWO, script), ""), "3,5,0,255|7,9,0,255");
}

#[test]
fn uniform_blocks_are_read_in_std140() {
    let script = "use('uniform Look { float skip; vec3 color; float weights[2]; }; out vec4 o; void main() { o = vec4(color * weights[1], 1); }', FULL_3);
        gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, 'Look'), 2); gl.bindBufferBase(gl.UNIFORM_BUFFER, 2, gl.createBuffer());
        gl.bufferData(gl.UNIFORM_BUFFER, Float32Array.of(9, 9, 9, 9, 0, 0, 2, 9, 9, 9, 9, 9, .2, 9, 9, 9), gl.STATIC_DRAW); quad();";
    assert_eq!(corners(TWO, script, ""), [[0, 0, 102]; 4]);
}

#[test]
fn size_changes_the_resolution_without_the_shader_knowing() {
    let script = "use('void main() { gl_FragColor = vec4(step(8.25, gl_FragCoord.x), 0, 0, 1); }'); quad();";
    let image = picture(&page(ONE, script), "--size 64");
    assert_eq!([rgb(&image, 32, 63), rgb(&image, 33, 63)], [BLACK, RED]);
}

#[test]
fn features_that_are_lacking_are_named() {
    let page = page(TWO, "use(PLAIN); quad(); gl.compressedTexImage2D();");
    assert_contains(&site(&page).fails(1, "render index.html"), "compressed textures");
}

#[test]
fn an_images_colour_profile_applies_unless_the_page_declines() {
    use image::ImageEncoder;
    let (sandbox, mut file) = (Sandbox::new(), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    // sRGB's pure red, in Display P3.
    encoder.write_image(&[234, 51, 35], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
    for (conversion, color) in [("BROWSER_DEFAULT_WEBGL", RED), ("NONE", [234, 51, 35])] {
        let script = format!(
            "use(SHOW); texture(1, 1, null); gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.{conversion});
            const image = new Image(); image.src = 'red.png';
            image.onload = () => {{ gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, gl.RGB, gl.UNSIGNED_BYTE, image); quad(); }};"
        );
        sandbox.write("red.png", &file).write("index.html", page(ONE, &script));
        assert_near(rgb(&still(&sandbox, "index.html"), 0, 0), color, 3);
    }
}
