//! Whole pages: one in the course's style, and a mesh in plain WebGL.

use std::fs;

use super::*;
use crate::common::{assert_contains, project};

fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["course/index.html", "course/library.js", "doughnut.html"] {
        sandbox.write(name, fs::read(project("tests/pages/site").join(name)).unwrap());
    }
    sandbox
}

#[test]
fn a_course_clip_starts_at_the_first_draw_and_moves_one_tick_a_frame() {
    let sandbox = examples();
    sandbox.ok("render course/index.html --frames 8 -o frames/");
    let frames = sandbox.list("frames").into_iter().filter(|name| name.ends_with(".png"));
    let frames: Vec<_> = frames.map(|name| sandbox.image(&format!("frames/{name}"))).collect();
    assert_eq!(frames.len(), 8);
    for (index, frame) in frames.iter().enumerate() {
        let seconds = 0.13 + 0.03 * index as f32;
        assert_near(rgb(frame, 32, 16), [(255.0 * seconds).round() as u8, 189, 0], 1);
        assert_eq!(rgb(frame, 0, 0), [0, 0, 128], "the page's own background");
    }
}

#[test]
fn start_counts_from_the_load() {
    let sandbox = examples();
    assert_eq!(rgb(&still(&sandbox, "course/index.html --start 0.05"), 32, 32), [0, 0, 128]);
    // The last tick before 0.8 s is at 0.79 s.
    assert_eq!(rgb(&still(&sandbox, "course/index.html --start 0.8"), 32, 32)[0], 201);
}

#[test]
fn a_shader_error_that_the_library_only_logs_is_shown_in_the_html() {
    let sandbox = examples();
    sandbox.write("course/index.html", sandbox.text("course/index.html").replace("v_pos.y", "v_poss.y"));
    let error = sandbox.fails(1, "render course/index.html");
    assert_contains(&error, "`v_poss` is not declared");
    assert_contains(&error, "index.html:20:");
}

#[test]
fn a_shader_error_in_spliced_code_is_shown_in_the_library() {
    let sandbox = examples();
    sandbox.write("course/library.js", sandbox.text("course/library.js").replace("length(p)", "lenth(p)"));
    assert_contains(&sandbox.fails(1, "render course/index.html"), "library.js:5:");
}

#[test]
fn a_page_saved_on_windows_gives_the_same_picture() {
    let sandbox = examples();
    let clean = still(&sandbox, "course/index.html");
    sandbox.write("é 1%/INDEX.HTML", format!("\u{feff}{}", sandbox.text("course/index.html").replace('\n', "\r\n")));
    sandbox.write("é 1%/library.js", [b"// caf\xe9\r\n", &sandbox.read("course/library.js")[..]].concat());
    assert_eq!(still(&sandbox, "'é 1%/INDEX.HTML'"), clean);
}

#[test]
fn the_doughnut_is_lit_as_its_geometry_says() {
    let sandbox = examples();
    let facing = still(&sandbox, "doughnut.html");
    for (x, y, _) in facing.enumerate_pixels() {
        let radius = ((x as f32 + 0.5) / 64.0 - 1.0).hypot((y as f32 + 0.5) / 64.0 - 1.0);
        let across = (radius - 0.6).abs() / 0.25;
        if (across - 1.0).abs() > 0.15 {
            assert_near(rgb(&facing, x, y), [(255.0 * (1.0 - across * across).max(0.0).sqrt()) as u8; 3], 5);
        }
    }
    // Edge on, the near side of the ring hides the hole.
    let edge_on = still(&sandbox, "doughnut.html --start 1");
    assert_near(rgb(&edge_on, 64, 64), WHITE, 2);
    assert_eq!(rgb(&edge_on, 64, 40), BLACK);
}

#[test]
fn two_runs_give_the_same_bytes_on_any_engine() {
    let sandbox = examples();
    sandbox.ok("render doughnut.html --frames 4 -o a.gif");
    sandbox.ok("render doughnut.html --frames 4 --threads 1 --backend interpreter -o b.gif");
    assert!(sandbox.read("a.gif") == sandbox.read("b.gif"));
}

#[test]
fn text_modes_and_loops_work_on_a_page() {
    let sandbox = examples();
    let text = sandbox
        .ok("render doughnut.html --mode ascii --theme terminal --grid 21x11 --frames 1 --format txt -o -")
        .text();
    let middle: Vec<char> = text.lines().nth(5).unwrap().chars().collect();
    assert_eq!((middle[10], middle[4] == ' '), (' ', false), "{text}");
    let sandbox = site(&flat("let tick = 0; setInterval(() => paint(`rgb(${(tick++ % 10) * 25}, 0, 0)`), 40);"));
    sandbox.ok("render index.html --duration loop -o frames/");
    assert_eq!(sandbox.list("frames").iter().filter(|name| name.ends_with(".png")).count(), 10);
}
