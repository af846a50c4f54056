//! Uploads, formats and mipmaps.

use super::*;

/// A canvas of 2x2: red and green above blue and white.
const SOURCE: &str = "const source = Object.assign(document.createElement('canvas'), { width: 2, height: 2 });
    source.getContext('2d').putImageData(new ImageData(Uint8ClampedArray.of(
        255,0,0,255, 0,255,0,255, 0,0,255,255, 255,255,255,255), 2, 2), 0, 0);";

#[test]
fn part_of_an_image_is_chosen_after_it_is_flipped() {
    let script = format!(
        "{SOURCE} target(texture(1, 1, null)); gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, 1);
        for (const [flip, row] of [[0, 0], [0, 1], [1, 0], [1, 1]]) {{
          gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flip); gl.pixelStorei(gl.UNPACK_SKIP_ROWS, row);
          gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, source); say(pixel());
        }}
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 2, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, source); say(error());"
    );
    let (green, white) = ("0,255,0,255", "255,255,255,255");
    assert_eq!(said(TWO, &script), [green, white, white, green, "INVALID_OPERATION"]);
}

#[test]
fn an_image_bitmap_ignores_the_flip_and_keeps_its_own_alpha() {
    let script = "target(texture(1, 1, null)); gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
        const data = new ImageData(Uint8ClampedArray.of(255,0,0,51, 0,255,0,255), 1, 2);
        for (const premultiplyAlpha of ['none', 'premultiply']) {
          const bitmap = await createImageBitmap(data, { premultiplyAlpha });
          gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap); say(pixel());
        }";
    assert_eq!(said(ONE, script), ["255,0,0,51", "51,0,0,51"]);
}

#[test]
fn an_image_becomes_integers_or_loses_bits_as_the_type_says() {
    let script =
        "target(texture(1, 1, null)); const data = new ImageData(Uint8ClampedArray.of(200, 100, 3, 255), 1, 1);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RG8UI, gl.RG_INTEGER, gl.UNSIGNED_BYTE, data);
        say(pixel(0, 0, Uint32Array, gl.RGBA_INTEGER, gl.UNSIGNED_INT));
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_SHORT_4_4_4_4, data); say(pixel());";
    // The nearest multiples of 17.
    assert_eq!(said(TWO, script), ["200,100,0,1", "204,102,0,255"]);
}

#[test]
fn packed_pixels_are_unpacked() {
    let script = "gl.getExtension('EXT_color_buffer_float'); use(SHOW); const out = texture(1, 1, null); target(out);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 1, 1, 0, gl.RGBA, gl.FLOAT, null); texture(1, 1, null);
        for (const [internal, format, type, word] of [
          [gl.RGB10_A2, gl.RGBA, gl.UNSIGNED_INT_2_10_10_10_REV, 1023 << 10 | 3 << 30],
          [gl.R11F_G11F_B10F, gl.RGB, gl.UNSIGNED_INT_10F_11F_11F_REV, (15 << 6 | 32) | 17 << 17 | 14 << 27],
          [gl.RGB9_E5, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV, 256 | 128 << 9 | 1 << 18 | 24 << 27],
        ]) {
          gl.texImage2D(gl.TEXTURE_2D, 0, internal, 1, 1, 0, format, type, Uint32Array.of(word));
          quad(); say(pixel(0, 0, Float32Array, gl.RGBA, gl.FLOAT));
        }";
    assert_eq!(said(TWO, script), ["0,1,0,1", "1.5,4,0.5,1", "256,128,1,1"]);
}

#[test]
fn levels_may_come_in_any_order_and_outlast_a_change_to_the_first() {
    let script = "use(SHOW); texture(1, 1, null); gl.viewport(0, 0, 1, 1);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
        const level = (index, side, ...color) => gl.texImage2D(gl.TEXTURE_2D, index, gl.RGBA, side, side, 0, gl.RGBA,
          gl.UNSIGNED_BYTE, new Uint8Array(4 * side * side).map((_, at) => color[at % 4]));
        const show = () => { quad(); say(pixel()); };
        level(2, 1, 0, 0, 9, 255); level(1, 2, 0, 9, 0, 255); show();
        level(0, 4, 9, 0, 0, 255); show();
        level(0, 8, 9, 0, 0, 255); show();
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_BASE_LEVEL, 1); gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 1); show();
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 9); gl.generateMipmap(gl.TEXTURE_2D); show();";
    // The first level alone has a complete chain to begin with: it is 1x1, and blank.
    assert_eq!(said(TWO_ALIASED, script), ["0,0,0,0", "0,0,9,255", "0,0,0,255", "0,9,0,255", "0,9,0,255"]);
}

#[test]
fn one_level_may_be_drawn_from_another_of_the_same_texture() {
    let script = "use(SHOW); const map = texture(1, 1, null); gl.texStorage2D(gl.TEXTURE_2D, 2, gl.RGBA8, 2, 1);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 2, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(8).fill(7));
        target(map); quad(); say(error());
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, map, 1);
        say(pixel()); quad(); say(pixel());";
    assert_eq!(said(TWO, script), ["INVALID_OPERATION", "0,0,0,0", "7,7,7,7"]);
}

#[test]
fn pixels_pass_through_buffers_with_their_skips() {
    let script =
        "target(texture(2, 1, [1,2,3,4, 5,6,7,8])); const buffer = gl.createBuffer(), bytes = new Uint8Array(16);
        gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer); gl.bufferData(gl.PIXEL_PACK_BUFFER, 16, gl.STREAM_READ);
        gl.pixelStorei(gl.PACK_ROW_LENGTH, 3); gl.pixelStorei(gl.PACK_SKIP_PIXELS, 1);
        gl.readPixels(0, 0, 2, 1, gl.RGBA, gl.UNSIGNED_BYTE, 4);
        gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, bytes); say(bytes);
        gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null); gl.pixelStorei(gl.PACK_SKIP_PIXELS, 0);
        gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 12); say(pixel());";
    assert_eq!(said(TWO, script), ["0,0,0,0,0,0,0,0,1,2,3,4,5,6,7,8", "5,6,7,8"]);
}

#[test]
fn a_format_needs_its_version_or_its_extension() {
    let script = "texture(1, 1, null);
        const give = (internal, format, type) => { gl.texImage2D(gl.TEXTURE_2D, 0, internal, 1, 1, 0, format, type, null); say(error()); };
        give(gl.RGBA, gl.RGBA, gl.FLOAT); gl.getExtension('oes_texture_float'); give(gl.RGBA, gl.RGBA, gl.FLOAT);
        give(0x8814, gl.RGBA, gl.FLOAT); give(gl.RGB, gl.RGBA, gl.UNSIGNED_BYTE);";
    assert_eq!(said(ONE, script), ["INVALID_ENUM", "NO_ERROR", "INVALID_VALUE", "INVALID_OPERATION"]);
}

#[test]
fn a_shadow_lookup_takes_its_level_from_neighbours_that_were_discarded() {
    let script = "gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        for (const [level, side] of [[0, 2], [1, 1]]) gl.texImage2D(gl.TEXTURE_2D, level, gl.DEPTH_COMPONENT32F, side, side, 0,
            gl.DEPTH_COMPONENT, gl.FLOAT, new Float32Array(side * side).fill(level));
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
        use(`uniform highp sampler2DShadow map; out vec4 color; void main() {
            if (int(gl_FragCoord.x) % 2 + int(gl_FragCoord.y) % 2 > 0) discard;
            vec2 far; for (int i = 0; i < int(gl_FragCoord.w); i++) far += gl_FragCoord.xy;
            color = vec4(0, texture(map, vec3(far, .5)), 0, 1); }`, FULL_3); quad();";
    assert_eq!(rgb(&picture(&page("'webgl2'", script), ""), 0, 15), GREEN);
}
