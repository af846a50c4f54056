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
    // The sphere is magenta, and the gradient's corners are red, black, yellow and green.
    assert_contains(&text("sphere --color --theme terminal"), "\x1b[38;2;255;0;255m");
    let sandbox = Sandbox::new();
    sandbox.ok("render sphere --mode ascii --color --theme terminal -o a.png");
    assert!(sandbox.image("a.png").pixels().any(|pixel| pixel.0 == [255, 0, 255, 255]));
    sandbox.ok("render gradient --mode blocks --grid 2x1 -o b.png");
    let blocks = sandbox.image("b.png");
    let corners = [(0, 0), (19, 0), (0, 19), (19, 19)].map(|(x, y)| blocks.get_pixel(x, y).0);
    assert_eq!(corners, [[255, 0, 128, 255], [0, 0, 128, 255], [255, 255, 128, 255], [0, 255, 128, 255]]);
}

#[test]
fn another_font_is_used_and_a_wrong_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("mono.ttf", fs::read(project("fonts/DejaVuSansMono.ttf")).unwrap()).write("bad.ttf", "not a font");
    sandbox.ok("render sphere --mode ascii -o bundled.png");
    sandbox.ok("render sphere --mode ascii --font mono.ttf -o named.png");
    assert_eq!(sandbox.image("bundled.png"), sandbox.image("named.png"));
    assert_contains(&sandbox.fails(1, "render sphere --mode ascii --font bad.ttf"), "cannot use bad.ttf as a font");
    assert_contains(&sandbox.fails(1, "render sphere --mode ascii --ramp ᚠᚢ"), "has no 'ᚠ'");
}
