//! The built-in scenes and the text modes.

use std::fs;

use crate::common::{Sandbox, assert_contains, project};

fn text(arguments: &str) -> String {
    Sandbox::new().ok(&format!("render {arguments} --format txt -o -")).text()
}

#[test]
fn the_scenes_reproduce_the_tutorials_frames_cell_for_cell() {
    for (frame, arguments) in [
        ("circle", "circle"),
        ("gradient", "gradient"),
        ("gradient-emoji", "gradient --mode emoji --grid 25x17"),
        ("sphere", "sphere"),
        ("diffuse", "diffuse"),
        ("ambient", "ambient"),
        ("rotating", "rotating --start 2.2415"),
        ("moving", "moving --start 9.78145"),
        ("multi-light", "multi-light --start 47.4815 --set as_printed=true"),
    ] {
        let printed = fs::read_to_string(project(&format!("tests/cli/frames/{frame}.txt"))).unwrap();
        assert_eq!(text(arguments), printed.replace('\r', ""), "{frame}");
    }
}

#[test]
fn each_moving_scene_repeats_after_its_period() {
    use std::f64::consts::PI;
    for (scene, period) in [("rotating", 0.8 * PI), ("moving", 4.0 * PI), ("multi-light", 20.0 * PI)] {
        let at = |time: f64| text(&format!("{scene} --start {time}"));
        assert_eq!(at(0.7), at(0.7 + period), "{scene}");
        assert_ne!(at(0.7), at(0.7 + period / 2.0), "{scene}");
    }
}

#[test]
fn the_terminal_theme_reverses_the_ramp_and_leaves_empty_cells_blank() {
    // The grey is 0.41: the second of three steps from black, whichever way they run; and the first of two.
    assert_eq!(text("circle --grid 5x3 --ramp ab"), "  a\naaaaa\n  a\n");
    assert_eq!(text("circle --grid 5x3 --ramp ab --theme terminal"), "  b\nbbbbb\n  b\n");
    assert_eq!(text("circle --grid 5x3 --ramp ab --background navy"), "  b\nbbbbb\n  b\n");
}

#[test]
fn a_sphere_is_round_in_every_mode_and_on_any_grid() {
    let sandbox = Sandbox::new();
    for look in
        ["pixel", "pixel --size 300x200", "ascii", "ascii --grid 101x25", "emoji", "blocks", "braille --size 500"]
    {
        sandbox.ok(&format!("render circle --background transparent -o a.png --mode {look}"));
        let image = sandbox.image("a.png");
        let inked: Vec<_> =
            image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, _)| [x, y]).collect();
        let extent = |axis: usize| {
            let places = inked.iter().map(|place| place[axis]);
            f64::from(places.clone().max().unwrap() - places.min().unwrap())
        };
        assert!((extent(0) / extent(1) - 1.0).abs() < 0.06, "{look}: {} by {}", extent(0), extent(1));
    }
}

#[test]
fn text_fills_the_size_that_was_asked_for() {
    let sandbox = Sandbox::new();
    for look in ["ascii", "ascii --grid 50", "ascii --grid 50x10", "emoji", "blocks --font-size 9", "braille"] {
        sandbox.ok(&format!("render sphere --size 333x251 -o a.png --mode {look}"));
        assert_eq!(sandbox.image("a.png").dimensions(), (333, 251), "{look}");
    }
}

#[test]
fn braille_and_blocks_put_each_dot_where_unicode_has_it() {
    use fragreel::glam::{Vec2, Vec4};
    use fragreel::{Host, Job, Mode, Scene};

    let sandbox = Sandbox::new();
    let show = |mode, inked: fn(Vec2) -> bool| {
        let scene = Scene::new(move |_| move |p| if inked(p) { Vec4::W } else { Vec4::ONE }).stretched();
        let (output, grid) = (vec![sandbox.path("a.txt")], "1x1".parse().ok());
        let job = Job { output, grid, mode: Some(mode), color: Some(false), ..Job::default() };
        job.export_source(&scene, &Host::default()).unwrap();
        sandbox.text("a.txt")
    };
    assert_eq!(show(Mode::Braille, |p| p.x < 0.0), "⡇\n");
    assert_eq!(show(Mode::Braille, |p| p.y > 0.9), "⠉\n");
    assert_eq!(show(Mode::Braille, |p| p.y < -0.9 && p.x > 0.0), "⢀\n");
    assert_eq!(show(Mode::Blocks, |p| p.y < 0.0), "▄\n");
}

#[test]
fn colour_reaches_both_the_text_and_the_picture() {
    // The sphere is magenta.
    assert_contains(&text("sphere --color --theme terminal"), "\x1b[38;2;255;0;255m");
    let sandbox = Sandbox::new();
    sandbox.ok("render sphere --mode ascii --color --theme terminal -o a.png");
    assert!(sandbox.image("a.png").pixels().any(|pixel| pixel.0 == [255, 0, 255, 255]));
}

#[test]
fn another_font_is_used_and_a_wrong_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("mono.ttf", fs::read(project("fonts/DejaVuSansMono.ttf")).unwrap()).write("bad.ttf", "not a font");
    sandbox.ok("render sphere --mode ascii -o bundled.png");
    sandbox.ok("render sphere --mode ascii --font mono.ttf -o named.png");
    assert_eq!(sandbox.image("bundled.png"), sandbox.image("named.png"));
    assert_contains(&sandbox.fails(1, "render sphere --mode ascii --font bad.ttf"), "cannot use bad.ttf as a font");
    assert_contains(&sandbox.fails(1, "render sphere --mode ascii --ramp ᚠᚢ"), "has no 'ᚠ' (U+16A0)");
}

fn shader(sandbox: &Sandbox, color: &str) {
    sandbox.write(
        "a.frag",
        format!("void mainImage(out vec4 o, vec2 f) {{ vec2 u = f / iResolution.xy; o = vec4({color}, 1); }}"),
    );
}

#[test]
fn blocks_put_an_edge_at_its_eighth_of_the_cell_in_true_colours() {
    let sandbox = Sandbox::new();
    shader(&sandbox, "u.x < 11. / 16. ? vec3(201, 13, 77) / 255. : vec3(15, 13, 23) / 255.");
    sandbox.ok("render a.frag --mode blocks --grid 2x1 --font-size 27 -o a.txt -o a.png");
    assert_eq!(sandbox.text("a.txt"), "\x1b[48;2;201;13;77m \x1b[38;2;201;13;77m\x1b[48;2;15;13;23m▍\x1b[0m\n");
    for (x, _, pixel) in sandbox.image("a.png").enumerate_pixels() {
        assert_eq!(pixel.0, if x < 22 { [201, 13, 77, 255] } else { [15, 13, 23, 255] }, "at {x} of 32");
    }
}

#[test]
fn a_still_background_keeps_its_colour_in_blocks_beside_a_colourful_part() {
    let sandbox = Sandbox::new();
    shader(
        &sandbox,
        "u.x < .2 + .2 * sin(iTime) ? .5 + .5 * cos(9. * u.xyx * u.yyx + iTime + vec3(0, 2, 4)) : vec3(.06, .05, .09)",
    );
    sandbox.ok("render a.frag --mode blocks --fps 1 --duration 6 -o f/ -o a.gif");
    for frame in sandbox.list("f") {
        assert_eq!(sandbox.image(&format!("f/{frame}")).get_pixel(700, 50).0, [15, 13, 23, 255], "{frame}");
    }
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(sandbox.read("a.gif"))).unwrap();
    let frames = image::AnimationDecoder::into_frames(gif).map(|frame| *frame.unwrap().buffer().get_pixel(700, 50));
    let seen = Vec::from_iter(frames);
    assert_eq!(seen, [seen[0]; 6]);
}

#[test]
fn in_blocks_a_shaders_derivatives_are_alike_across_and_down() {
    let sandbox = Sandbox::new();
    shader(&sandbox, ".2 * fwidth(f), 0");
    let cell = sandbox.ok("render a.frag --mode blocks --grid 80x22 --format txt -o -").text();
    assert!(cell.starts_with("\x1b[48;2;51;51;0m "), "{cell:?}");
}

#[test]
fn transparent_blocks_leave_the_bare_page_uncoloured() {
    let rows = text("circle --mode blocks --background transparent");
    assert!(rows.starts_with("    ") && rows.contains("\x1b[38;2;104;104;104m▄"), "{rows}");
}

#[test]
fn the_shape_style_follows_lines_and_edges_and_holds_still_under_a_small_change() {
    let sandbox = Sandbox::new();
    let show = |color: &str| {
        shader(&sandbox, &format!("vec3({color})"));
        sandbox
            .ok("render a.frag --ascii-style shape --theme terminal --grid 8x4 --size 64x64 --format txt -o -")
            .text()
    };
    assert_eq!(show("abs(f.x - 20.) < 1."), "  |\n".repeat(4));
    assert_eq!(show("abs(f.x - 24.) < 1."), "  |\n".repeat(4), "a line between two cells is drawn once");
    assert_eq!(show("abs(f.y - 34.) < 1."), "\n________\n\n\n");
    assert_eq!(show("abs(2. * f.x - f.y) < 2."), "   /\n  /\n /\n/\n");
    assert_eq!(show("abs(2. * f.x + f.y - 64.) < 2."), "\\\n \\\n  \\\n   \\\n");
    assert_eq!(show("f.x > 20."), "  |@@@@@\n".repeat(4));
    let ring = |radius: f32| show(&format!("smoothstep(1.5, .5, abs(length(f - vec2(32, 24)) - {radius:?}))"));
    assert_contains(&ring(21.0), " (    )\n");
    assert_eq!(ring(21.0), ring(21.05));
    assert!(!show("u.x").contains(['|', '/', '\\', '_']), "shading is not an edge");
}

#[test]
fn a_dark_picture_gets_the_terminal_theme_but_a_built_in_scene_stays_on_paper() {
    let sandbox = Sandbox::new();
    let show = |color: &str, flags: &str| {
        shader(&sandbox, &format!("vec3({color})"));
        sandbox.ok(&format!("render a.frag --grid 4x1 --format txt -o - {flags}")).text()
    };
    assert_eq!(show("u.x > .9", ""), "   @\n");
    assert_eq!(show("u.x < .9", ""), "   @\n");
    assert_eq!(show("u.x > .9", "--theme paper"), "@@@\n");
    assert_eq!(show("u.x > .9", "--background white"), "@@@\n");
    assert_eq!(text("sphere"), text("sphere --theme paper"));
}

#[test]
fn a_ramp_may_be_two_columns_wide_and_its_emoji_are_drawn_in_colour() {
    assert_eq!(text("circle --grid 3x3 --ramp 火水"), "  火\n火火火\n  火\n");
    assert_eq!(text("circle --grid 3x3 --ramp a水"), "  a\na a a\n  a\n");
    let sandbox = Sandbox::new();
    sandbox.ok("render circle --mode ascii --grid 3x3 --ramp 🍎🍏 -o a.png");
    let image = sandbox.image("a.png");
    let [red, green, ..] = image.get_pixel(30, 32).0;
    assert!(image.dimensions() == (60, 60) && red > 200 && green < 80, "{red} {green}");
}

#[test]
fn blocks_and_lines_in_a_ramp_join_without_seams_at_every_size() {
    let sandbox = Sandbox::new();
    for size in [5, 9, 13, 17, 22, 31] {
        let show = |ramp: &str| {
            sandbox.ok(&format!("render gradient --mode ascii --grid 3x3 --font-size {size} --ramp {ramp} -o a.png"));
            sandbox.image("a.png")
        };
        assert!(show("██").pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]), "{size}");
        let net = show("┼┼");
        let is_inked = |x, y| net.get_pixel(x, y)[0] == 0;
        assert!((0..net.height()).any(|y| (0..net.width()).all(|x| is_inked(x, y))), "{size}");
        assert!((0..net.width()).any(|x| (0..net.height()).all(|y| is_inked(x, y))), "{size}");
    }
}

#[test]
fn a_closure_gives_its_own_characters_and_colours() {
    use fragreel::frame::Cell;
    use fragreel::glam::Vec2;
    use fragreel::{Host, Job, TextScene};

    let sandbox = Sandbox::new();
    let job = Job { output: vec![sandbox.path("a.txt")], grid: "41x21".parse().ok(), ..Job::default() };
    let disc = TextScene::new(|_| |p: Vec2| if p.length() <= 1.0 { '+' } else { ' ' });
    job.export_source(&disc, &Host::default()).unwrap();
    assert_eq!(sandbox.text("a.txt"), text("circle"));

    let red = TextScene::new(|_| |_| Cell { paper: Some([250, 1, 2]), ..Cell::BLANK });
    Job { output: vec![sandbox.path("a.png")], ..job }.export_source(&red, &Host::default()).unwrap();
    let image = sandbox.image("a.png");
    assert!(image.dimensions() == (410, 420) && image.pixels().all(|pixel| pixel.0 == [250, 1, 2, 255]));
}

#[test]
fn the_smallest_cells_still_show_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(step(.5, p.x / iResolution.x) * .6); }");
    sandbox.ok("render a.frag --mode ascii --theme terminal --grid 32x16 --size 16x8 -o a.png");
    let image = sandbox.image("a.png");
    let light = |left: u32| {
        (left..left + 16).flat_map(|x| (0..32).map(move |y| (x, y))).map(|at| u32::from(image[at][1])).sum::<u32>()
    };
    assert!(light(40) > light(8) + 16 * 32 * 5, "{} and {}", light(40), light(8));
}
