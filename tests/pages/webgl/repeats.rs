//! Pages that draw on every tick: what is not shaded again, or is shaded late or into used memory, looks as it should.

use super::*;

const KEPT: &str = "'webgl', { preserveDrawingBuffer: true }";

/// The top left pixel of each frame of a clip at 30 frames a second. `tick` runs 60 times a second, with `n` from 0.
#[track_caller]
fn clip(context: &str, setup: &str, tick: &str, frames: usize) -> Vec<[u8; 3]> {
    let script = format!(
        "{setup}; let ticks = 0; const tick = (n) => {{ {tick} }};
        requestAnimationFrame(function next() {{ tick(ticks++); requestAnimationFrame(next); }});"
    );
    let sandbox = site(&page(context, &script));
    sandbox.ok(&format!("render index.html --canvas 1 --fps 30 --frames {frames} --format raw -o clip.raw"));
    let bytes = sandbox.read("clip.raw");
    bytes.chunks(bytes.len() / frames).map(|frame| [frame[0], frame[1], frame[2]]).collect()
}

#[test]
fn any_one_change_to_a_scene_that_stood_still_is_shown() {
    let setup = "gl.clearColor(0, 0, 1, 1); let count = 4; const map = texture(1, 1, [255, 0, 0, 255]);
        use('uniform sampler2D map; uniform vec4 tint; void main() { gl_FragColor = texture2D(map, vec2(1.5)) + tint; }')";
    let changes = [
        ("gl.uniform4f(at('tint'), 0, 1, 0, 0)", [255, 255, 0]),
        ("count = 0", BLUE),
        ("gl.viewport(8, 0, 8, 8)", BLUE),
        ("gl.bufferSubData(gl.ARRAY_BUFFER, 0, new Float32Array(8))", BLUE),
        ("gl.vertexAttribPointer(0, 1, gl.FLOAT, false, 8, 0)", BLUE),
        (
            "gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array([0, 255, 0, 255]))",
            GREEN,
        ),
        ("texture(1, 1, [0, 255, 0, 255])", GREEN),
        ("use('void main() { gl_FragColor = vec4(1); }')", WHITE),
    ];
    for (change, color) in changes {
        let tick =
            format!("if (n == 8) {change}; gl.clear(gl.COLOR_BUFFER_BIT); gl.drawArrays(gl.TRIANGLE_STRIP, 0, count)");
        assert_eq!(clip(ONE, setup, &tick, 6), [RED, RED, RED, RED, color, color], "{change}");
    }
}

#[test]
fn a_change_reaches_the_canvas_through_targets_blits_and_other_canvases() {
    let setup = "const maps = [0, 1].map(() => texture(16, 16, null)), [first, second] = maps.map(target);
        use(SHOW); const show = program; use(PLAIN); const plain = program;
        const other = new OffscreenCanvas(16, 16), pen = other.getContext('2d')";
    let tick = "gl.bindFramebuffer(gl.FRAMEBUFFER, first); gl.clear(gl.COLOR_BUFFER_BIT);
        gl.useProgram(program = plain); fill(+(n < 8), +(n >= 8), 0, 1);
        gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, second);
        gl.blitFramebuffer(0, 0, 16, 16, 0, 0, 16, 16, gl.COLOR_BUFFER_BIT, gl.NEAREST);
        gl.bindFramebuffer(gl.FRAMEBUFFER, null); gl.useProgram(show); quad();";
    let again = "pen.drawImage(c, 0, 0); gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, other);
        gl.clear(gl.COLOR_BUFFER_BIT); quad();";
    for tick in [tick.to_owned(), format!("{tick}{again}")] {
        assert_eq!(clip(TWO, setup, &tick, 6), [RED, RED, RED, RED, GREEN, GREEN]);
    }
}

#[test]
fn the_same_draw_piles_up_on_a_kept_canvas_until_it_is_full_and_again_after_a_change() {
    let setup = "use(PLAIN); gl.enable(gl.BLEND); gl.blendFunc(gl.ONE, gl.ONE)";
    let levels = |ticks: usize| (10 * ticks).min(255) as u8;
    let expected: Vec<_> = (0..60)
        .map(|frame| 2 * frame + 1)
        .map(|ticks: usize| [levels(ticks), levels(ticks.saturating_sub(100)), 0])
        .collect();
    assert_eq!(clip(KEPT, setup, "fill(10 / 255, n < 100 ? 0 : 10 / 255, 0, 1)", 60), expected);
}

#[test]
fn a_kept_canvas_shows_what_the_last_tick_left_uncovered() {
    // Frames show the even ticks. From tick 100 on, those miss the corner, and the odd ones paint it.
    let tick = "const x = n >= 100 && n % 2 == 0 ? 1 : 0; gl.viewport(x, 0, 16 - x, 16); fill(n / 255, 0, 0, 1)";
    let expected: Vec<_> = (0..100).map(|frame| [2 * frame - u8::from(frame >= 50), 0, 0]).collect();
    assert_eq!(clip(KEPT, "use(PLAIN)", tick, 100), expected);
}

#[test]
fn a_kept_canvas_shows_through_a_blend_unless_its_alpha_is_one() {
    // Over white, 0.999 of the way to 100.4 is 100.55. On a blank canvas it would look opaque, and be 100.
    let setup = "use(PLAIN); gl.enable(gl.BLEND); gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)";
    for (alpha, level) in [(1.0, 100), (0.999, 101)] {
        let tick = format!("if (n % 2) fill(1, 1, 1, 1); else fill(100.4 / 255 * {alpha}, 0, 0, {alpha})");
        assert_eq!(clip(KEPT, setup, &tick, 40)[1..], [[level, 0, 0]; 39], "{alpha}");
    }
}

#[test]
fn a_target_that_stands_still_is_unharmed_by_what_is_drawn_over_it() {
    let setup = "const frame = target(texture(16, 16, null)); use(SHOW); const show = program; use(PLAIN); const plain = program;
        gl.enable(gl.BLEND); gl.blendFunc(gl.ONE, gl.ONE)";
    let tick = "for (const level of [0, n]) {
          gl.bindFramebuffer(gl.FRAMEBUFFER, frame); gl.useProgram(program = plain);
          if (level == 0) gl.clear(gl.COLOR_BUFFER_BIT);
          fill(level / 255, 0, 10 / 255, 1);
          gl.bindFramebuffer(gl.FRAMEBUFFER, null); gl.clear(gl.COLOR_BUFFER_BIT); gl.useProgram(show); quad();
        }";
    assert_eq!(clip(ONE, setup, tick, 5)[1..], [2, 4, 6, 8].map(|red| [red, 0, 20]));
}

#[test]
fn a_target_that_is_cleared_in_part_or_whole_shows_nothing_of_the_tick_before() {
    let setup = "const frame = target(texture(16, 16, null)); use(SHOW); const show = program; use(PLAIN); const plain = program";
    for clear in [
        "gl.clear(gl.COLOR_BUFFER_BIT)",
        "gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 16, 16, 0, gl.RGBA, gl.UNSIGNED_BYTE, null)",
    ] {
        let tick = format!(
            "gl.bindFramebuffer(gl.FRAMEBUFFER, frame); {clear};
            if (n % 4 == 0) {{ gl.useProgram(program = plain); fill(1, 0, 0, 1); }}
            gl.bindFramebuffer(gl.FRAMEBUFFER, null); gl.useProgram(show); quad();"
        );
        assert_eq!(clip(ONE, setup, &tick, 5), [RED, WHITE, RED, WHITE, RED], "{clear}");
    }
}

#[test]
fn a_framebuffer_that_is_bound_around_each_draw_keeps_them_all() {
    let script =
        "const frame = target(texture(16, 16, null)); use(PLAIN); gl.enable(gl.BLEND); gl.blendFunc(gl.ONE, gl.ONE);
        for (const color of [[1, 0, 0, 1], [0, 1, 0, 1]]) {
          gl.bindFramebuffer(gl.FRAMEBUFFER, frame); fill(...color); gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        }
        use(SHOW); quad(); say(pixel());";
    assert_eq!(said(ONE, script), ["255,255,0,255"]);
}

#[test]
fn only_a_canvas_in_the_document_is_cleared_once_shown() {
    let script = "const away = document.createElement('canvas').getContext('webgl'), pen = new OffscreenCanvas(1, 1).getContext('2d');
        const copied = (canvas) => { pen.clearRect(0, 0, 1, 1); pen.drawImage(canvas, 0, 0); return pen.getImageData(0, 0, 1, 1).data[0]; };
        const wait = (time) => new Promise((done) => setTimeout(done, time));
        await wait(2);
        for (const each of [gl, away]) { each.clearColor(1, 0, 0, 1); each.clear(gl.COLOR_BUFFER_BIT); }
        await wait(5); say(copied(c));
        await wait(20); say(copied(c));
        away.clear(gl.DEPTH_BUFFER_BIT); say(copied(away.canvas));";
    assert_eq!(said(ONE, script), ["255", "0", "255"]);
}

#[test]
fn a_canvas_that_is_not_premultiplied_keeps_faint_colours_as_a_texture() {
    let script = "gl.clearColor(1, 192 / 255, 128 / 255, 1 / 255); gl.clear(gl.COLOR_BUFFER_BIT);
        const map = texture(1, 1, null); gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, c);
        target(map); say(pixel());";
    assert_eq!(said("'webgl', { premultipliedAlpha: false }", script), ["255,192,128,1"]);
}

#[test]
fn a_float_texture_has_all_sixteen_bits_of_a_png() {
    let script = "const image = new Image(); image.src = 'height.png';
        image.onload = () => {
          texture(1, 1, null); gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, gl.RGBA, gl.FLOAT, image);
          use('uniform sampler2D map; void main() { gl_FragColor = vec4(texture2D(map, vec2(0)).rgb * 257., 1); }'); quad();
        };";
    let sandbox = site(&page(TWO, script));
    image::ImageBuffer::from_pixel(1, 1, image::Rgb([10_u16, 100, 200])).save(sandbox.path("height.png")).unwrap();
    assert_eq!(rgb(&still(&sandbox, "index.html"), 8, 8), [10, 100, 200]);
}
