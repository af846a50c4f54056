//! The clock, the document, modules, and the canvas's place in the page.

use super::*;
use crate::common::assert_contains;

#[test]
fn tasks_run_in_a_browsers_order_at_their_own_times() {
    let page = flat(
        "const log = (what) => console.log(what, performance.now().toFixed(1));
        setTimeout(() => log('late'), 50);
        clearTimeout(setTimeout(() => log('never'), 10));
        setTimeout(() => { log('soon'); requestAnimationFrame(() => log('frame')); }, 20);
        Promise.resolve().then(() => log('promise'));
        document.addEventListener('DOMContentLoaded', () => log('parsed'));
        onload = () => log('loaded');
        log('script'); paint('red');",
    );
    let expected = "script 0.0|promise 0.0|parsed 0.0|loaded 0.0|soon 20.0|frame 33.3|late 50.0";
    assert_eq!(logged(&page, "--start 0.1"), expected);
}

#[test]
fn the_date_is_the_one_given_in_any_time_zone() {
    let sandbox = site(&flat(
        "paint('red'); setTimeout(() => console.log(String(new Date), new Date(2020, 1, 2, 3).toISOString(),
        Date.parse('1970-01-01T01:00')), 2000);",
    ));
    let line = "render index.html --console --date 2030-06-07T08:09:10 --start 2 -o a.png";
    let stderr = sandbox.command(line).env("TZ", "JST-9").output().unwrap().stderr;
    assert_contains(
        &String::from_utf8_lossy(&stderr),
        "Fri Jun 07 2030 08:09:12 GMT+0000 2020-02-02T03:00:00.000Z 3600000",
    );
}

#[test]
fn random_numbers_follow_the_seed() {
    let page = flat("console.log(Math.random(), Math.random()); paint('red');");
    assert_eq!(logged(&page, ""), logged(&page, "--seed 0"));
    assert_ne!(logged(&page, ""), logged(&page, "--seed 1"));
}

#[test]
fn a_script_that_waits_for_the_clock_ends() {
    assert_eq!(
        rgb(&picture(&flat("const end = Date.now() + 50; while (Date.now() < end); paint('red');"), ""), 0, 0),
        RED
    );
}

#[test]
fn scripts_see_the_document_only_as_far_as_it_is_parsed() {
    let page = flat(
        "console.log(typeof after); document.write('<p id=written>a &lt; b</p>'); console.log(written.innerHTML);",
    ) + "<p id=after></p><script>console.log(after.previousElementSibling.textContent); paint('red');</script>";
    assert_eq!(logged(&page, ""), "undefined|a &lt; b|a < b");
}

#[test]
fn a_canvas_that_inner_html_makes_again_is_the_one_drawn_on() {
    let page = "<body><canvas id=c width=8 height=4></canvas><script id=s type=text/plain>a < b && c</script><script>
        console.log(s.innerHTML);
        document.body.innerHTML = '<table><tr><td>' + document.body.innerHTML + '</td></tr></table>';
        console.log(c.parentNode.tagName, c.width);
        c.getContext('2d').fillRect(0, 0, 8, 4);</script>";
    assert_eq!(logged(page, ""), "a < b && c|TD 8");
}

#[test]
fn a_page_may_declare_the_names_that_the_browser_uses() {
    let page = flat(
        "let Node = 1, top = 2; class Event {} function Image() {} var URL = 3; undeclared = 4;
        /(\\d+)/.test('a12'); console.log(RegExp.$1, document.createElement('p').tagName); paint('red');",
    );
    assert_eq!(logged(&page, ""), "12 P");
}

#[test]
fn modules_import_through_maps_and_fetch_files() {
    let sandbox = site(&format!(
        r#"{FLAT}<script type=importmap>{{"imports": {{"lib": "https://cdn.test/lib@1/lib.js", "own/": "./src/"}}}}</script>
        <script type=module>import {{ green }} from 'lib'; import {{ red }} from 'own/red.js';
        const {{ blue }} = await (await fetch(new URL('blue.json', import.meta.url))).json();
        paint(`rgb(${{red}}, ${{green}}, ${{blue}})`);</script>"#
    ));
    sandbox.write("src/red.js", "export const red = 10;").write("blue.json", r#"{"blue": 30}"#);
    sandbox.write("vendor/lib.js", "export * from './core.js';").write("vendor/core.js", "export const green = 20;");
    for map in ["https://cdn.test/lib@1/lib.js=vendor/lib.js", "https://cdn.test/lib@1/=vendor", "lib=vendor/lib.js"] {
        assert_eq!(rgb(&still(&sandbox, &format!("index.html --map {map}")), 0, 0), [10, 20, 30]);
    }
    assert_contains(&sandbox.fails(1, "render index.html"), "--map https://cdn.test/lib@1/lib.js=FILE");
}

#[test]
fn styles_give_the_size_and_the_background() {
    for (style, size, color) in [
        ("", (16, 16), WHITE),
        ("canvas { width: 32px } body { background: red }", (32, 32), RED),
        ("#c { width: 50%; height: 10vh; background-color: #00f } canvas { width: 1px }", (632, 102), BLUE),
        ("html, body { margin: 0; height: 100% } canvas { width: calc(100% - 80px); height: 50% }", (1200, 512), WHITE),
        (
            ":root { --back: lime } body { background: var(--back) } @media print { body { background: red } }",
            (16, 16),
            GREEN,
        ),
        ("canvas { box-sizing: border-box; border: 2px solid; width: 24px; height: 14px }", (20, 10), WHITE),
    ] {
        let image = picture(&format!("<!DOCTYPE html><style>{style}</style>{}", flat("g.fillRect(0, 0, 1, 1);")), "");
        assert_eq!((image.dimensions(), rgb(&image, size.0 - 1, size.1 - 1)), (size, color), "{style}");
    }
}

#[test]
fn a_canvas_that_fills_the_window_takes_the_size_asked_for() {
    let page = flat("c.width = innerWidth; c.height = innerHeight; g.fillRect(0, 0, c.height, c.height);");
    let image = picture(&page, "--size 60x20");
    assert_eq!([rgb(&image, 19, 19), rgb(&image, 20, 0)], [BLACK, WHITE]);
}

#[test]
fn the_largest_canvas_is_exported_unless_another_is_named() {
    let page = flat("paint('red');")
        + "<canvas id=big width=20 height=20></canvas>
        <script>setTimeout(() => big.getContext('2d').fillRect(0, 0, 20, 20), 100);</script>";
    assert_eq!(rgb(&picture(&page, ""), 0, 0), BLACK);
    assert_eq!(rgb(&picture(&page, "--canvas #c"), 0, 0), RED);
    assert_eq!(rgb(&picture(&page, "--canvas 1"), 0, 0), RED);
    assert_contains(&site(&page).fails(2, "render index.html --canvas #other"), "#c, #big");
    assert_eq!(rgb(&picture(&(flat("paint('red');") + "<canvas width=99></canvas>"), ""), 0, 0), RED);
}

#[test]
fn a_page_may_redeclare_and_patch_the_built_in_objects() {
    let html = "<canvas id=c width=16 height=16></canvas><script>
        class Map {} let Set, WeakMap, Proxy; function Symbol() {}
        Array.prototype.map = Array.prototype.push = Object.assign = Math.max = JSON.stringify = null;
        Object.prototype.get = 1;
        const g = c.getContext('2d');
        c.addEventListener('ping', () => setTimeout(() => { g.fillStyle = 'lime'; g.fillRect(0, 0, 16, 16); }));
        c.dispatchEvent(new Event('ping'));
        console.log(g instanceof Object, g.getLineDash() instanceof Array, fetch('data:,') instanceof Promise);
    </script>";
    assert_eq!(rgb(&picture(html, ""), 8, 8), GREEN);
    assert_eq!(logged(html, ""), "true true true");
}

#[test]
fn typed_arrays_are_made_from_plain_ones_as_the_language_says() {
    let script = "class Vector extends Float32Array {}
        const odd = Object.assign([1, 2], { *[Symbol.iterator]() { yield 7; } });
        const thrown = (act) => { try { act(); } catch (error) { return error.name; } };
        const floats = new Float32Array([0.5, '2', , { valueOf: () => 4 }]), vector = new Vector([1, 2, 3]);
        console.log([
          floats, new Uint8Array([-1, 257, 1.9]), new Uint16Array(odd), new Uint32Array(new ArrayBuffer(16), 4, 2).length,
          vector.map((x) => 2 * x) instanceof Vector, floats.slice(3).constructor === Float32Array, Float32Array.from([3]),
          Float32Array.BYTES_PER_ELEMENT, Float32Array.name, thrown(() => Float32Array([])), thrown(() => new Uint8Array([1n])),
        ].join(' '));
        paint('red');";
    assert_eq!(logged(&flat(script), ""), "0.5,2,NaN,4 255,1,1 7 2 true true 3 4 Float32Array TypeError TypeError");
}
