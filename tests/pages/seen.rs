//! Canvases over one another, and the backgrounds behind them.

use super::*;

/// A blue canvas of 40x40, and another with `attributes` that has a red square of 4x4 in its corner.
fn pair(around: &str, attributes: &str) -> String {
    format!(
        "<!DOCTYPE html><h1>Title</h1><div style='{around}'><canvas id=a width=40 height=40></canvas><canvas id=b {attributes}></canvas></div>
        <script>for (const [canvas, color, side] of [[a, 'blue', 40], [b, 'red', 4]])
        Object.assign(canvas.getContext('2d'), {{ fillStyle: color }}).fillRect(0, 0, side, side);</script>"
    )
}

#[test]
fn canvases_that_css_lays_over_each_other_are_composited() {
    for (attributes, point, color) in [
        ("width=40 height=40 style='position: absolute; left: 0; top: 0'", (1, 1), RED),
        ("width=30 height=30 style='position: absolute; left: 10px; top: 5px'", (11, 6), RED),
        ("width=30 height=30 style='position: absolute; left: 10px; top: 5px'", (9, 6), BLUE),
        ("width=40 height=40 style='position: absolute; left: 0; top: 0; z-index: -1'", (1, 1), BLUE),
        ("width=40 height=40 style='position: absolute; left: 0; top: 0; opacity: 0.6'", (1, 1), [153, 0, 102]),
        ("width=40 height=40 style='margin-left: -40px'", (1, 1), RED),
        ("width=40 height=40", (1, 1), BLUE),
    ] {
        assert_eq!(rgb(&picture(&pair("position: relative", attributes), ""), point.0, point.1), color, "{attributes}");
    }
}

#[test]
fn stacked_canvases_are_zoomed_together_unless_one_is_named() {
    let page = pair("position: relative", "width=40 height=40 style='position: absolute; left: 0; top: 0'");
    let image = picture(&page, "--size 160");
    assert_eq!([rgb(&image, 15, 15), rgb(&image, 16, 16)], [RED, BLUE]);
    assert_eq!(rgb(&picture(&page, "--canvas #a"), 1, 1), BLUE);
}

#[test]
fn a_small_panel_is_left_out_without_a_word() {
    let sandbox = site(&pair("position: relative", "width=8 height=8 style='position: absolute; left: 0; top: 0'"));
    assert!(!sandbox.ok("render index.html -o still.png").stderr.contains("note"));
    assert_eq!(rgb(&sandbox.image("still.png"), 1, 1), BLUE);
}

#[test]
fn gradients_and_images_show_through_the_canvas() {
    for (style, point, color) in [
        ("canvas { background: linear-gradient(to right, red 50%, blue 50%) }", (12, 2), BLUE),
        ("canvas { background: linear-gradient(black, white) }", (8, 11), [183; 3]),
        ("canvas { background: radial-gradient(circle closest-side, red 50%, transparent 50%), lime }", (14, 8), GREEN),
        ("canvas { background: repeating-linear-gradient(90deg, red 0 2px, blue 2px 4px) }", (10, 8), BLUE),
        (
            "body { margin: 0; height: 100vh; display: grid; place-items: center; background: linear-gradient(red 50%, blue 0) }",
            (8, 6),
            RED,
        ),
        (
            "body { margin: 0; height: 100vh; display: grid; place-items: center; background: linear-gradient(red 50%, blue 0) }",
            (8, 9),
            BLUE,
        ),
        ("body { background: url(tile.png) }", (1, 5), BLUE),
        ("canvas { background: url(tile.png) right / 4px no-repeat lime }", (3, 8), GREEN),
    ] {
        let sandbox = site(&format!("<!DOCTYPE html><style>{style}</style>{}", flat("g.fillRect(0, 0, 1, 1);")));
        let tile =
            RgbaImage::from_fn(3, 3, |x, _| image::Rgba(if x == 0 { [0, 0, 255, 255] } else { [255, 0, 0, 255] }));
        tile.save(sandbox.path("tile.png")).unwrap();
        assert_near(rgb(&still(&sandbox, "index.html"), point.0, point.1), color, 1);
        assert_eq!(rgb(&still(&sandbox, "index.html --background white"), point.0, point.1), WHITE);
    }
}

#[test]
fn styles_keep_to_their_side_of_a_shadow_root() {
    let page = "<!DOCTYPE html><style>canvas { width: 30px } #sized { width: 50px }</style>
        <div id=host><canvas id=slotted></canvas><canvas id=unslotted slot=none></canvas></div><div id=sized></div>";
    let script = "const shadow = host.attachShadow({ mode: 'open' }), other = sized.attachShadow({ mode: 'closed' });
        shadow.innerHTML = `<style>:host { width: 70px } :host(#host) > canvas { height: 9px !important }
            canvas { height: 5px } ::slotted(canvas) { height: 7px }</style><canvas id=c width=20></canvas><slot></slot>`;
        const sheet = new CSSStyleSheet(), inner = shadow.getElementById('c');
        sheet.replaceSync(':host { width: 1px; height: 3px }');
        other.adoptedStyleSheets = [sheet];
        console.log([c, inner, slotted, unslotted, host, sized].map((it) => it.clientWidth).join());
        console.log([c, inner, slotted, sized].map((it) => it.clientHeight).join());
        console.log([host.children.length, document.querySelectorAll('canvas').length, inner.getRootNode().host.id].join());
        paint('red');";
    assert_eq!(logged(&format!("{page}{}", flat(script)), "--canvas #c"), "30,20,30,0,70,50|30,9,7,3|2,3,host");
}

#[test]
fn a_canvas_and_its_button_are_found_in_a_shadow_root() {
    let page = "<body bgcolor=blue><style>canvas { background: red }</style><my-art></my-art><script>
        customElements.define('my-art', class extends HTMLElement { connectedCallback() {
            const shadow = this.attachShadow({ mode: 'closed' });
            shadow.innerHTML = '<canvas width=8 height=8></canvas><button>Start</button>';
            shadow.lastChild.onclick = () => shadow.firstChild.getContext('2d').fillRect(0, 0, 4, 4);
        } });</script>";
    let image = picture(page, "");
    assert_eq!([rgb(&image, 1, 1), rgb(&image, 6, 6)], [BLACK, BLUE]);
}
