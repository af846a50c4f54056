//! The 2D canvas.

use super::*;

/// The colours at some points, over white.
#[track_caller]
fn colors<const N: usize>(script: &str, points: [(u32, u32); N]) -> [[u8; 3]; N] {
    let image = picture(&flat(script), "");
    points.map(|(x, y)| rgb(&image, x, y))
}

#[test]
fn an_arc_covers_its_area_at_any_size() {
    let page = flat("g.arc(8, 8, 6, 0, 2 * Math.PI, true); g.fill();");
    let image = picture(&page, "--size 160");
    let covered: f64 = image.pixels().map(|pixel| 1.0 - f64::from(pixel[0]) / 255.0).sum();
    assert!((covered / (std::f64::consts::PI * 3600.0) - 1.0).abs() < 0.005, "{covered}");
    assert_eq!([rgb(&image, 80, 21), rgb(&image, 80, 18)], [BLACK, WHITE], "a sharp edge, not a stretched one");
}

#[test]
fn transforms_apply_to_points_as_they_are_added_and_to_widths_when_stroked() {
    let script = "g.save(); g.translate(8, 8); g.rotate(Math.PI / 2); g.moveTo(0, 0); g.lineTo(8, 0); g.restore();
        g.scale(4, 4); g.strokeStyle = 'red'; g.stroke();";
    assert_eq!(colors(script, [(6, 12), (9, 12), (10, 12), (8, 6)]), [RED, RED, WHITE, WHITE]);
}

#[test]
fn rules_clips_and_erasing_leave_holes() {
    let holed = "g.rect(0, 0, 16, 16); g.rect(4, 4, 8, 8);";
    assert_eq!(colors(&format!("{holed} g.fill('evenodd');"), [(1, 1), (8, 8)]), [BLACK, WHITE]);
    assert_eq!(colors(&format!("{holed} g.clip('evenodd'); paint('red');"), [(1, 1), (8, 8)]), [RED, WHITE]);
    assert_eq!(colors("paint('red'); g.clearRect(12, 12, -8, -8);", [(1, 1), (8, 8)]), [RED, WHITE]);
    assert_eq!(
        colors(
            "paint('red'); g.globalCompositeOperation = 'source-in'; g.fillStyle = 'blue'; g.fillRect(4, 4, 8, 8);",
            [(1, 1), (8, 8)]
        ),
        [WHITE, BLUE]
    );
}

#[test]
fn corners_are_rounded() {
    for path in [
        "g.roundRect(0, 0, 16, 16, [0, 8, 0, 0]);",
        "g.moveTo(0, 0); g.arcTo(16, 0, 16, 16, 8); g.lineTo(16, 16); g.lineTo(0, 16);",
    ] {
        assert_eq!(
            colors(&format!("{path} g.fill();"), [(0, 0), (15, 0), (12, 4), (15, 15)]),
            [BLACK, WHITE, BLACK, BLACK]
        );
    }
}

#[test]
fn gradients_alpha_and_shadows_mix_colours() {
    let gradient =
        "const ramp = g.createLinearGradient(0, 0, 16, 0); ramp.addColorStop(1, 'blue'); ramp.addColorStop(0, 'red');";
    assert_near(colors(&format!("{gradient} paint(ramp);"), [(3, 0)])[0], [199, 0, 56], 1);
    assert_near(colors("g.globalAlpha = 0.5; paint('red'); paint('nonsense');", [(0, 0)])[0], [255, 64, 64], 1);
    assert_eq!(
        colors("g.shadowColor = 'red'; g.shadowOffsetX = 8; g.fillRect(0, 0, 4, 4);", [(1, 1), (9, 1)]),
        [BLACK, RED]
    );
}

#[test]
fn marks_stay_from_frame_to_frame_however_long_it_plays() {
    let page = flat("let n = 0; setInterval(() => g.fillRect(n % 16, n++ >> 4, 1, 1), 10);");
    let black = |start: &str| picture(&page, start).pixels().filter(|pixel| pixel[0] == 0).count();
    assert_eq!([black("--start 0.1"), black("--start 2")], [10, 200]);
}

#[test]
fn pixels_go_between_images_and_canvases() {
    let script =
        "const other = Object.assign(document.createElement('canvas'), { width: 2, height: 1 }).getContext('2d');
        other.putImageData(new ImageData(Uint8ClampedArray.of(255, 0, 0, 255, 0, 0, 255, 255), 2), 0, 0);
        const image = new Image(); image.src = other.canvas.toDataURL();
        image.onload = () => { g.imageSmoothingEnabled = false; g.drawImage(image, 0, 0, 16, 8);
            g.drawImage(c, 12, 0, 1, 1, 0, 8, 4, 4); g.putImageData(g.getImageData(0, 0, 1, 1), 15, 15); };";
    assert_eq!(colors(script, [(7, 0), (8, 0), (1, 9), (15, 15), (14, 15)]), [RED, BLUE, BLUE, RED, WHITE]);
}

#[test]
fn text_lies_where_it_is_aligned() {
    let image = picture(
        &flat("g.font = '12px serif'; g.textAlign = 'right'; g.textBaseline = 'top'; g.fillText('H', 16, 0);"),
        "",
    );
    let inked: Vec<_> = image.enumerate_pixels().filter(|(.., pixel)| pixel[0] < 128).collect();
    assert!(inked.len() > 8 && inked.iter().all(|&(x, y, _)| x >= 7 && y < 10), "{inked:?}");
}

#[test]
fn text_modes_show_a_drawing_on_the_pages_own_background() {
    let sandbox = Sandbox::new();
    for (behind, ink, flags, expected) in [
        ("black", "white", "", "@@\n"),
        ("black", "white", "--theme paper", "  @@\n"),
        ("white", "black", "", "@@\n"),
        ("white", "black", "--theme terminal", "  @@\n"),
    ] {
        let page = flat(&format!("g.fillStyle = '{ink}'; g.fillRect(0, 0, 8, 16);"));
        sandbox.write("a.html", format!("<body style='background: {behind}'>{page}"));
        assert_eq!(sandbox.ok(&format!("render a.html --grid 4x1 --format txt -o - {flags}")).text(), expected);
    }
}

#[test]
fn a_translucent_cell_keeps_its_hue_as_a_block_and_a_barely_covered_one_is_no_emoji() {
    let sandbox = Sandbox::new();
    sandbox.write("a.html", flat("g.fillStyle = '#ff8000'; g.fillRect(0, 0, 1, 1);"));
    sandbox.write("b.html", flat("g.fillStyle = '#ff00ff99'; g.fillRect(0, 0, 999, 999);"));
    sandbox.ok("render b.html --mode blocks --grid 1x1 --background transparent -o a.png");
    assert_eq!(sandbox.image("a.png").get_pixel(0, 0).0, [255, 0, 255, 255]);
    assert_eq!(sandbox.ok("render a.html --mode emoji --grid 1x1 --format txt -o -").text(), "\n");
}

#[test]
fn a_faint_colour_laid_again_and_again_does_not_tint_itself() {
    for shape in
        ["g.fillRect(0, 0, 16, 16)", "g.fillRect(2, 2, 12, 12)", "{ g.beginPath(); g.arc(8, 8, 6, 0, 7); g.fill(); }"]
    {
        let script = format!(
            "paint('rgb(20, 30, 40)'); g.fillStyle = 'rgba(20, 30, 40, .05)'; for (let i = 0; i < 300; i++) {shape}"
        );
        assert_eq!(colors(&script, [(8, 8)]), [[20, 30, 40]], "{shape}");
    }
}

#[test]
fn filters_follow_the_specifications_formulas() {
    for (filter, expected) in [
        ("grayscale(1)", [118; 3]),
        ("invert(100%)", [55, 155, 205]),
        ("brightness(0.5) contrast(2)", [73, 0, 0]),
        ("sepia(1)", [165, 147, 114]),
        ("saturate(0)", [118; 3]),
        ("hue-rotate(180deg)", [35, 135, 185]),
        ("opacity(0.5)", [228, 178, 153]),
        ("nonsense(1)", [200, 100, 50]),
    ] {
        assert_near(colors(&format!("g.filter = '{filter}'; paint('rgb(200, 100, 50)');"), [(8, 8)])[0], expected, 1);
    }
    // Half a pixel and two and a half from an edge, under a normal distribution of deviation 2.
    let [near, far] = colors("g.filter = 'blur(2px)'; g.fillRect(-20, -20, 28, 60);", [(8, 8), (10, 8)]);
    assert_near(near, [153; 3], 3);
    assert_near(far, [228; 3], 3);
    assert_eq!(colors("g.filter = 'drop-shadow(8px 0 red)'; g.fillRect(0, 0, 4, 4);", [(1, 1), (9, 1)]), [BLACK, RED]);
}

#[test]
fn a_pattern_repeats_only_as_asked_and_can_be_moved() {
    let tile = "const tile = new OffscreenCanvas(4, 4); tile.getContext('2d').fillRect(0, 0, 4, 4);";
    for (repetition, expected) in [
        ("repeat", [BLACK, BLACK, BLACK]),
        ("repeat-x", [BLACK, BLACK, WHITE]),
        ("repeat-y", [BLACK, WHITE, BLACK]),
        ("no-repeat", [BLACK, WHITE, WHITE]),
    ] {
        let script = format!(
            "{tile} const p = g.createPattern(tile, '{repetition}'); p.setTransform({{ e: 8, f: 8 }}); paint(p);"
        );
        assert_eq!(colors(&script, [(9, 9), (1, 9), (9, 1)]), expected, "{repetition}");
    }
}

#[test]
fn svg_data_makes_a_path_that_can_be_added_elsewhere() {
    let script =
        "const path = new Path2D(); path.addPath(new Path2D('M0 4a4 4 0 0 1 8 0v4H0z oops'), { e: 8 }); g.fill(path);";
    assert_eq!(colors(script, [(12, 1), (8, 7), (8, 0), (4, 4)]), [BLACK, BLACK, WHITE, WHITE]);
}

#[test]
fn a_canvas_with_no_context_is_drawn_as_nothing() {
    assert_eq!(
        colors("g.drawImage(document.createElement('canvas'), 0, 0); g.fillRect(0, 0, 4, 4);", [(1, 1), (8, 8)]),
        [BLACK, WHITE]
    );
}

/// The expected colours are Chromium's.
#[test]
fn a_faint_rectangle_laid_sixty_times_piles_up_as_in_a_browser() {
    let cases = [
        ("source-over", "rgba(240, 0, 100, 0.01)", [138, 103, 43]),
        ("difference", "rgba(240, 0, 100, 0.01)", [103, 200, 22]),
        ("source-over", "color(srgb 0.941 0 0.392 / 0.01)", [92, 103, 43]),
        ("difference", "oklch(0.6 0.15 30 / 0.01)", [64, 140, 22]),
    ];
    for ((mode, color, expected), side) in cases.into_iter().flat_map(|case| [(case, 16), (case, 8)]) {
        let script = format!(
            "paint('rgb(20, 200, 20)'); g.globalCompositeOperation = '{mode}'; g.fillStyle = '{color}';
            for (let count = 0; count < 60; count++) g.fillRect(0, 0, {side}, {side});"
        );
        assert_eq!(colors(&script, [(1, 1)]), [expected], "{mode} {color} {side}");
    }
}

#[test]
fn a_hue_taken_from_the_date_keeps_its_degrees() {
    for hue in ["173568960040", "-173568959960deg"] {
        assert_eq!(colors(&format!("paint('hsl({hue} 70% 60%)');"), [(1, 1)]), [[0xe0, 0xb1, 0x52]], "{hue}");
    }
}

#[test]
fn dodging_and_burning_divide_exactly_and_keep_to_the_clip() {
    for (mode, expected) in [("color-dodge", [125, 255, 0]), ("color-burn", [0, 186, 0])] {
        let script = format!(
            "paint('rgb(100, 200, 0)'); g.rect(0, 0, 8, 16); g.clip();
            g.globalCompositeOperation = '{mode}'; paint('rgb(51, 204, 255)');"
        );
        assert_eq!(colors(&script, [(1, 1), (12, 1)]), [expected, [100, 200, 0]], "{mode}");
    }
}

#[test]
fn another_canvas_is_drawn_as_it_was_then_and_hides_only_what_it_covers() {
    let other = "const other = new OffscreenCanvas(16, 16), pen = other.getContext('2d'); pen.fillStyle = 'blue';";
    for (width, right) in [(16, BLUE), (8, RED)] {
        let script = format!(
            "{other} pen.fillRect(0, 0, {width}, 16); paint('red'); g.drawImage(other, 0, 0);
            pen.clearRect(0, 0, 16, 16); g.fillStyle = 'lime'; g.fillRect(0, 8, 4, 4);"
        );
        assert_eq!(colors(&script, [(1, 1), (12, 1), (1, 9)]), [BLUE, right, GREEN]);
    }
}
