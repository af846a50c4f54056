//! The sizes of elements. The expected ones are Chromium's.

use super::*;

/// Of the canvas that `C` stands for and of its parent, in a window of 1280x1024.
#[track_caller]
fn sizes(style: &str, body: &str) -> String {
    let body = body.replace('C', "<canvas id=c></canvas>");
    let script = "console.log([c, c.parentNode].map((it) => `${it.clientWidth}x${it.clientHeight}`).join(' in '));
        c.getContext('2d').fillRect(0, 0, 9, 9)";
    let style = format!("* {{ margin: 0 }} canvas {{ display: block }} {style}");
    logged(&format!("<!DOCTYPE html><style>{style}</style><body>{body}<script>{script}</script>"), "--size 8")
}

#[test]
fn a_container_has_the_width_that_a_browser_gives_it() {
    for (body, width) in [
        ("<div style='position: relative'>C<div style='position: absolute; margin-left: 5%'></div></div>", 1280),
        ("<div style='position: absolute; min-width: 100%'>C</div>", 1280),
        ("<div style='position: absolute; min-width: 50%; box-sizing: border-box; padding: 0 9px'>C</div>", 640),
        ("<div style='display: table; width: 100%'><div style='display: table-cell'>C</div></div>", 1280),
        ("<div style='display: table-cell'>C</div>", 300),
        ("<div style='display: inline-grid; grid-template-columns: 20px auto; gap: 5px'><p></p>C</div>", 325),
    ] {
        assert_eq!(sizes("", body), format!("300x150 in {width}x150"), "{body}");
    }
}

const PANES: &str = "<header></header><main>C</main>";

#[test]
fn a_canvas_fills_what_a_flex_container_or_a_grid_leaves_it() {
    for (style, size) in [
        ("body { display: flex } header { width: 300px } main { flex: 1 }", "980x1024"),
        ("body { display: flex } header { flex: 0 0 25em } main { width: 100% }", "880x1024"),
        ("body { display: flex; gap: 20px } header { flex: 1 } main { flex: 3 }", "945x1024"),
        ("body { display: flex; flex-flow: column } header { height: 60px } main { flex: auto }", "1280x964"),
        ("body { display: grid; grid-template-columns: calc(10vw + 2px) 1fr }", "1150x1024"),
        (
            "body { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)) } main { grid-column: span 3 }",
            "960x1024",
        ),
        ("body { display: grid; grid-template-rows: auto 1fr } header { padding: 20px }", "1280x984"),
        ("body { display: grid; grid-template: 'h h' 50px '. m' 1fr / 240px 1fr } main { grid-area: m }", "1040x974"),
    ] {
        let style = format!("body {{ height: 100vh }} canvas {{ width: 100%; height: 100% }} {style}");
        assert_eq!(sizes(&style, PANES), format!("{size} in {size}"), "{style}");
    }
}

#[test]
fn a_canvas_that_is_an_item_is_stretched_only_as_a_browser_stretches_it() {
    for (style, size) in [
        ("body { display: flex; height: 100vh; align-items: center }", "300x150"),
        ("body { display: flex; min-height: 100vh }", "300x1024"),
        ("body { display: flex; flex-wrap: wrap } canvas { max-width: 100%; max-height: 80vh }", "300x150"),
        ("body { display: flex } canvas { flex: 1 }", "1080x540"),
        ("body { display: flex; flex-direction: column }", "1280x640"),
        ("body { display: grid; grid-template-columns: 200px 100px } canvas { max-width: 100% }", "100x50"),
    ] {
        let found = sizes(&format!("header {{ width: 200px }} {style}"), "<header></header>C");
        assert!(found.starts_with(&format!("{size} ")), "{found}: {style}");
    }
}

#[test]
fn absurd_lengths_and_very_many_items_still_give_a_picture() {
    let many = "<p></p>".repeat(5000) + "C";
    for (style, body) in [
        (
            "body { display: grid; grid-template-columns: repeat(999999, 1e30px) } main { grid-row: 30000 / span 60000 }",
            PANES,
        ),
        ("body { display: flex } header { padding: 1e99px; flex: 1e99 } main { width: calc(1px / 0) }", PANES),
        ("body { display: flex; flex-wrap: wrap } canvas { max-width: 100% }", &many),
    ] {
        assert!(sizes(style, body).starts_with("300x150 in "), "{style}");
    }
}

#[test]
fn scripts_see_other_elements_from_the_canvas() {
    let page = "<!DOCTYPE html><h1>Title</h1><main id=m style='position: relative; padding: 10px'><canvas id=c></canvas>
        <div style='position: absolute; inset: 10px; display: flex'><p id=a style='flex: 1'></p><p id=b style='flex: 1'></p></div></main>
        <script>console.log([m, c, a, b].map((it) => it.getBoundingClientRect()).map(({ x, y }) => [x, y]).join(' '));
        c.getContext('2d').fillRect(0, 0, 9, 9)</script>";
    assert_eq!(logged(page, ""), "0,0 0,0 0,0 622,0");
}
