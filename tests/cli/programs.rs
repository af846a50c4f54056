//! Text programs: Recho notebooks, play.core programs and a page's `<pre>`; and what `new` writes.

use crate::common::{Sandbox, assert_contains};

fn printed(name: &str, code: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(name, code).ok(&format!("render {name} --format txt -o - {flags}")).text()
}

fn failure(name: &str, code: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(name, code).fails(1, &format!("render {name} {flags}"))
}

const COUNTER: &str =
    "echo(shown(count));\nconst count = recho.interval(100);\nconst shown = (n) => `${n}\\n${'#'.repeat(n)}`;";

#[test]
fn cells_come_in_any_order_and_follow_their_clocks() {
    assert_eq!(printed("a.js", COUNTER, "--start 0.35"), "3\n###\n");
    let now = "const now = recho.now();\necho(now % 10000);";
    assert_eq!(printed("a.js", now, "--start 1.234"), "1234\n");
    assert_eq!(printed("a.js", &format!("\u{feff}{}", COUNTER.replace('\n', "\r\n")), "--start 0.2"), "2\n##\n");
}

#[test]
fn a_notebook_that_keeps_state_runs_at_sixty_frames_a_second_whatever_the_clips_rate() {
    let code = "const now = recho.now();\nconst seen = [];\n{ seen.push(now); }\n{ now; echo(seen.length); }";
    assert_eq!(printed("a.js", code, "--start 1 --fps 5"), "61\n");
}

#[test]
fn promises_generators_timers_and_state_feed_their_cells() {
    let code = "const a = new Promise((done) => setTimeout(done, 50, 'a'));\nconst b = await Promise.resolve('b');\n\
        const c = (function* () { yield 1; yield 2; })();\nconst [d, setD] = recho.state(0);\n\
        setInterval(() => setD((d) => d + 1), 300);\necho(a, b, c, d);";
    assert_eq!(printed("a.js", code, "--start 1"), "a b 2 3\n");
}

#[test]
fn a_functions_timer_prints_in_the_cell_that_called_it() {
    let code = "function later(x) { setTimeout(() => echo(x), 10); }\nconst soon = (x) => setTimeout(() => echo(x));\n\
        later(1);\nsoon(2);\nrecho.button('never pressed', () => echo(3));";
    assert_eq!(["--echo 1", ""].map(|flags| printed("a.js", code, flags)), ["1\n", "2\n"]);
}

#[test]
fn values_are_printed_as_recho_prints_them() {
    let code = "function say(x) { echo(x); }\n{ say('a'); say([1, {b: new Set([2])}]); echo('c', 'd\\ne'); \
        echo(recho.inspect({f: 1}, {indent: 2})); echo('\\x1b[2J\\n\\tg'); }";
    assert_eq!(printed("a.js", code, ""), "\"a\"\n[ 1, { b: Set (1) {2} } ]\nc d\n  e\n{\n  f: 1\n}\n[2J\n        g\n");
}

#[test]
fn the_last_echo_that_moves_is_exported_unless_another_is_picked() {
    let code = "const t = recho.interval(1000);\necho(t + 10);\necho(t + 20);\necho(30);\necho(missing);";
    assert_eq!(["", "--echo 1", "--echo 3"].map(|flags| printed("a.js", code, flags)), ["20\n", "10\n", "30\n"]);
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.write("a.js", code).fails(2, "render a.js --echo 5"), "lines 2, 3, 4, 5");
}

#[test]
fn controls_have_their_defaults_or_what_is_set() {
    let code = "const n = recho.number(3, {max: 9});\nconst on = recho.toggle(false);\n\
        { const way = recho.radio(0, ['up', 'down']); echo(n, on, way); }";
    assert_eq!(printed("a.js", code, ""), "3 false up\n");
    assert_eq!(printed("a.js", code, "--set n=20 --set on=true --set way=1"), "9 true down\n");
}

#[test]
fn a_library_is_found_under_an_included_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("libs/node_modules/twice/package.json", r#"{"name": "twice", "version": "1.2.0", "main": "a.js"}"#);
    sandbox.write("libs/node_modules/twice/a.js", "module.exports = (x) => 2 * x;");
    sandbox.write(
        "book/a.js",
        "echo(twice(4), again(5));\nconst twice = recho.require('twice@1');\nimport again from 'npm:twice';",
    );
    assert_eq!(sandbox.ok("render book/a.js -I libs --format txt -o -").text(), "8 10\n");
    assert_contains(&sandbox.fails(1, "render book/a.js"), "twice");
}

#[test]
fn the_picture_holds_the_clips_largest_frame_and_a_loop_plays_it_back() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", COUNTER).ok("render a.js --duration 1 --bounce -o f/");
    let frames = Vec::from_iter(sandbox.list("f").iter().map(|name| sandbox.image(&format!("f/{name}"))));
    assert_eq!((frames.len(), frames[0].dimensions()), (18, (90, 40)));
    assert!(frames[8] == frames[10] && frames[8] != frames[9]);
}

#[test]
fn a_program_that_fails_gets_its_line_named() {
    for (name, code, said) in [
        ("a.js", "echo(f());\n\nfunction f() { return null.x; }", "TypeError"),
        (
            "a.js",
            "const t = recho.interval(100);\necho(f(t));\nconst f = (t) => (t > 5 ? missing : t);",
            "missing is not defined",
        ),
        ("a.js", "echo(1);\n\nconst a = 1 +* 2;", "SyntaxError"),
        ("a.js", "echo(f());\n\nfunction f() { for (;;) Math.abs(1); }", "does not end"),
        ("a.js", "echo(a);\n\nconst a = b; const b = a;", "in a circle"),
        ("a.js", "echo(a);\nconst a = 1;\nconst a = 2;", "more than once"),
        ("a.js", "export function main(at, {frame}) {\n\n  return frame > 3 ? null.x : 1; }", "TypeError"),
        ("a.js", "export function main() {\n\n  return ((1;", "SyntaxError"),
        ("a.js", "export function main() {\n\n  for (;;) Math.abs(1); }", "does not end"),
    ] {
        let message = failure(name, code, "--script-timeout 0.3");
        assert_contains(&message, said);
        assert_contains(&message, "a.js:3:");
    }
}

const PLAY: &str = "
import { mark } from '/src/modules/drawbox.js'
export const settings = { fps: 10, backgroundColor: 'navy' }
let booted
export function boot(context) { booted = context.cols }
export function pre(context, cursor, buffer) { buffer[1].color = 'red' }
export function main({ x, y }, { frame }) { return y ? { char: x, backgroundColor: x == 2 && '#010203' } : [frame, booted][x] }
export function post(context, cursor, buffer) { buffer[Math.floor(cursor.x)].char = mark }
";

#[test]
fn a_cell_may_await_what_begins_with_a_bracket() {
    assert_eq!(printed("a.js", "const sum = await [1, 2].reduce(async (a, b) => await a + b);\necho(sum);", ""), "3\n");
}

#[test]
fn a_notebook_may_have_two_thousand_cells_on_one_line() {
    let chain = |cells: usize| String::from_iter((1..cells - 1).map(|at| format!("const a{at} = a{} + 1;", at - 1)));
    assert_eq!(printed("a.js", &format!("const a0 = 0;{}echo(a1998)", chain(2000)), ""), "1998\n");
    assert_contains(&failure("a.js", &format!("const a0 = 0;{}echo(1)", chain(2001)), ""), "limit of 2000 cells");
    for (lines, column) in [(0, 90), (2, 90), (2, 3)] {
        let code = format!("{}{}echo(lost)", "\n".repeat(lines), " ".repeat(column));
        assert_contains(&failure("a.js", &code, ""), &format!("a.js:{}:{}", lines + 1, column + 6));
    }
}

#[test]
fn a_play_core_program_that_asks_for_too_many_cells_is_told_the_limit() {
    let code = "export const settings = {cols: 1e5, rows: 1e5};\nexport function main() { return 'x'; }";
    assert_contains(&failure("a.js", code, ""), "100000x100000 cells, and a side has 1 to 2048");
}

#[test]
fn a_play_core_program_fills_the_grid_with_its_own_colours() {
    let sandbox = Sandbox::new();
    sandbox.write("core/src/modules/drawbox.js", "export const mark = '+'").write("core/src/programs/a.js", PLAY);
    sandbox.ok("render core/src/programs/a.js --grid 4x2 --start 0.5 --mouse 0.8,0 -o a.txt -o a.png");
    assert_eq!(sandbox.text("a.txt"), "5\x1b[38;2;255;0;0m4 \x1b[39m+\x1b[0m\n01\x1b[48;2;1;2;3m2\x1b[49m3\x1b[0m\n");
    let image = sandbox.image("a.png");
    assert_eq!([image.get_pixel(25, 10).0, image.get_pixel(20, 20).0], [[0, 0, 128, 255], [1, 2, 3, 255]]);
    let plain = sandbox.write("b.js", PLAY).ok("render b.js -I core --grid 3x1 --color=false --format txt -o -").text();
    assert_eq!(plain, "+3\n");
}

#[test]
fn a_page_with_no_canvas_gives_the_pre_that_it_animates() {
    let script =
        "let n = 0; setInterval(() => out.innerHTML = `${++n} &lt;<br><span style='color: red'>x</span>`, 200)";
    let page = format!("<pre>a listing that is longer</pre><pre id=out></pre><script>{script}</script>");
    assert_eq!(printed("a.html", &page, "--start 1"), "5 <\n\x1b[38;2;255;0;0mx\x1b[0m\n");
    let made =
        format!("<body><script>out = document.body.appendChild(document.createElement('pre')); {script}</script>");
    assert_eq!(printed("a.html", &made, "--color=false"), "1 <\nx\n");
    let sandbox = Sandbox::new();
    sandbox.write("a.html", format!("<body bgcolor=black text=lime>{page}")).ok("render a.html --start 1 -o a.png");
    assert!(sandbox.image("a.png").pixels().any(|pixel| pixel[1] > 200 && pixel[0] == 0));
    assert_contains(&failure("a.html", "<pre>only a listing</pre>", ""), "it has no canvas");
}

#[test]
fn the_text_starter_is_checked_batched_and_tested_like_any_input() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("new ball --text").text(), "ball.recho.js\nball.toml\n");
    assert_contains(&sandbox.ok("check ball.toml").text(), "610x620");
    sandbox.ok("batch . --frames 3");
    assert_eq!(sandbox.image("output/ball.gif").dimensions(), (610, 620));
    sandbox.ok("test ball.toml --update");
    sandbox.ok("test ball.toml");
    sandbox.write("ball.recho.js", sandbox.text("ball.recho.js").replace("@%#", "&%#"));
    sandbox.fails(1, "test ball.toml");
}

#[test]
fn each_built_in_scene_as_glsl_gives_the_scenes_picture() {
    let sandbox = Sandbox::new();
    for scene in sandbox.ok("list").text().lines().filter_map(|line| line.split_whitespace().next()) {
        sandbox.ok(&format!("new my-{scene} --from {scene}"));
        sandbox.ok(&format!("render my-{scene}.toml --size 100 --start 0.7 -o glsl.png"));
        sandbox.ok(&format!("render {scene} --samples 1 --size 100 --start 0.7 -o own.png"));
        sandbox.ok("diff own.png glsl.png --tolerance 2 --share 0.002");
    }
    assert_contains(&sandbox.fails(2, "new a --from cube"), "multi-light");
}
