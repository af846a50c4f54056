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
fn what_stands_beside_a_canvas_takes_the_room_that_a_browser_gives_it() {
    let [row, column] =
        ["body { display: flex } header { flex: 0 0 240px }", "body { display: flex; flex-flow: column }"];
    for (style, header, size) in [
        (row, "<img src=missing.png width=120>", "1040x1024"),
        (row, &"漢字".repeat(40), "1040x1024"),
        (row, &format!("<p style='display: flex'>{}</p>", "<input style='width: 100%'>".repeat(3)), "1040x1024"),
        (column, "x", "1280x1006"),
        (column, "<p>One</p><p style='line-height: 2'>Two</p><input type=hidden>", "1280x974"),
        (column, "<p style='margin: 9px'>One</p><p style='margin-block: 20px 0'>Two</p>", "1280x959"),
        (column, "<details><summary>Help</summary><p>Long</p>text</details>", "1280x1006"),
        (column, "<div style='max-height: 0; overflow: hidden'>Folded</div>", "1280x1024"),
    ] {
        let style =
            format!("body {{ height: 100vh }} main {{ flex: 1 }} canvas {{ width: 100%; height: 100% }} {style}");
        let body =
            format!("<meta charset=utf-8><div style='display: contents'><header>{header}</header><main>C</main></div>");
        assert_eq!(sizes(&style, &body), format!("{size} in {size}"), "{header}");
    }
}

#[test]
fn a_change_of_style_reaches_the_sizes_that_depend_on_it_and_their_observers() {
    let page = "<!DOCTYPE html><body style='margin: 0; display: flex'><div><p><i id=i style='display: block; width: var(--w)'></i></div>
        <main id=m style='flex: 1; padding: 10px'><canvas id=c></canvas></main><script>
        new ResizeObserver(([{ contentRect }]) => console.log(contentRect.width)).observe(m);
        setTimeout(() => i.parentNode.style.setProperty('--w', '100px'), 100);
        setTimeout(() => i.style.width = '200px', 200);
        c.getContext('2d').fillRect(0, 0, 9, 9)</script>";
    assert_eq!(logged(page, "--start 1"), "1260|1160|1060");
}

#[test]
fn a_canvas_that_is_an_item_is_stretched_only_as_a_browser_stretches_it() {
    for (style, size) in [
        ("body { display: flex; height: 100vh; align-items: center }", "300x150"),
        ("body { display: flex; min-height: 100vh }", "300x1024"),
        ("body { display: flex; flex-wrap: wrap } canvas { max-width: 100%; max-height: 80vh }", "300x150"),
        ("body { display: flex } canvas { flex: 1 }", "1080x540"),
        (
            "body { display: flex; flex-flow: column; align-items: center } canvas { max-width: 100%; border: 9px solid }",
            "300x150",
        ),
        (
            "body { display: grid; place-items: center } canvas { max-width: 100%; border: 9px solid; box-sizing: border-box }",
            "300x150",
        ),
        ("body { display: grid; grid-template-columns: 1fr 1fr } canvas { width: calc(100% - 40px) }", "600x300"),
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
        <div style='position: absolute; inset: 10px; display: flex'><i id=a style='flex: 1'></i><i id=b style='flex: 1'></i></div></main>
        <script>console.log([m, c, a, b].map((it) => it.getBoundingClientRect()).map(({ x, y }) => [x, y]).join(' '));
        c.getContext('2d').fillRect(0, 0, 9, 9)</script>";
    assert_eq!(logged(page, ""), "0,0 0,0 0,0 622,0");
}

#[test]
fn a_size_with_both_sides_is_given_to_a_canvas_beside_a_panel() {
    for (style, seen) in
        [("width: 100%; height: 100%", "940,640,360"), ("width: 500px; height: 1000px", "1280,500,1000")]
    {
        let page = format!(
            "<!DOCTYPE html><body style='margin: 0; display: flex; height: 100vh'><aside style='width: 300px'></aside>
            <main style='flex: 1'><canvas id=c style='display: block; {style}'></canvas></main><script>
            const fillStyle = [innerWidth, c.clientWidth, c.clientHeight] == '{seen}' ? 'lime' : 'red';
            Object.assign(c.getContext('2d'), {{ fillStyle }}).fillRect(0, 0, 99, 99)</script>"
        );
        assert_eq!(rgb(&picture(&page, "--size 640x360"), 1, 1), GREEN, "{style}");
    }
}
