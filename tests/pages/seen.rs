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
            canvas { height: 5px } ::slotted(canvas) { height: 7px }</style><canvas id=c width=20 height=9></canvas><slot></slot>`;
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

/// A canvas `a` that is blue with a lime left half, and a canvas `b` with a red square of 10x10 in its corner.
fn styled(style: &str, body: &str) -> String {
    let body = body.replace('A', "<canvas id=a width=80 height=40></canvas>");
    let body = body.replace('B', "<canvas id=b width=40 height=40></canvas>");
    format!(
        "<!DOCTYPE html><style>{style}</style><body>{body}<script>
        const fill = (canvas, fillStyle, ...box) => canvas && Object.assign(canvas.getContext('2d'), {{ fillStyle }}).fillRect(...box);
        fill(a, 'blue', 0, 0, 80, 40); fill(a, 'lime', 0, 0, 40, 40); fill(window.b, 'red', 0, 0, 10, 10);</script>"
    )
}

const STACKED: &str = "canvas { position: absolute; left: 8px; top: 8px }";

/// The left and top of the red square.
fn red_corner(image: &RgbaImage) -> Option<(u32, u32)> {
    image.enumerate_pixels().find(|(.., pixel)| pixel.0[..3] == RED).map(|(x, y, _)| (x, y))
}

#[test]
fn a_transformed_canvas_is_exported_as_it_is_seen() {
    for (style, size, lime, blue) in [
        ("#a { transform: scaleX(-1) }", (80, 40), (40, 0), (39, 39)),
        ("div { -webkit-transform: rotateY(180deg) }", (80, 40), (40, 0), (39, 39)),
        ("#a { rotate: 0.25turn }", (40, 80), (0, 39), (39, 40)),
        ("#a { rotate: 0 0 1 90deg }", (40, 80), (0, 39), (39, 40)),
        ("#a { rotate: y 180deg }", (80, 40), (40, 0), (39, 39)),
        ("#a { transform: translate(-50%, 3em) scale(2); image-rendering: pixelated }", (160, 80), (79, 0), (80, 79)),
        ("#a { scale: 50% }", (80, 40), (39, 0), (40, 39)),
        ("#a { transform: scale(0); animation: grow 1s forwards }", (80, 40), (39, 0), (40, 39)),
    ] {
        let image = picture(&styled(style, "<div>A</div>"), "");
        let colors = [lime, blue].map(|(x, y)| rgb(&image, x, y));
        assert_eq!((image.dimensions(), colors), (size, [GREEN, BLUE]), "{style}");
    }
    let image = picture(&styled("#a { rotate: 45deg; background: black } body { background: red }", "A"), "");
    assert_eq!((image.dimensions(), rgb(&image, 0, 0), rgb(&image, 30, 30)), ((85, 85), RED, GREEN));
}

#[test]
fn a_transformed_canvas_lies_over_another_where_it_is_seen() {
    for (style, corner) in [
        ("#b { transform: scale(-1, 1) }", Some((30, 0))),
        ("#b { transform: rotate(180deg) translateX(-20px) }", Some((50, 30))),
        ("#b { scale: -1 1; transform-origin: right }", Some((70, 0))),
        ("#b { scale: -1 1; transform-origin: left }", None),
        ("#a { scale: -1 1 } #b { z-index: 1 }", Some((0, 0))),
        ("#b { width: 20px; transform: translateX(5px) scale(2); transform-origin: 0 0 }", Some((5, 0))),
    ] {
        assert_eq!(red_corner(&picture(&styled(&format!("{STACKED} {style}"), "AB"), "")), corner, "{style}");
    }
}

#[test]
fn filters_opacity_and_blending_apply_to_a_canvas_and_to_what_holds_it() {
    for (style, point, color) in [
        ("#a { filter: invert(1) }", (60, 20), [255, 255, 0]),
        ("#a { filter: grayscale(100%) }", (20, 20), [182; 3]),
        ("#a { filter: blur(4px) }", (44, 20), [0, 35, 220]),
        ("#a { filter: blur(4px) }", (0, 20), [115, 255, 115]),
        ("#a { filter: sparkle(1) }", (60, 20), BLUE),
        ("div { filter: invert(1) }", (5, 5), [0, 255, 255]),
        ("div { opacity: 0.5 } body { background: black }", (5, 5), [128, 0, 0]),
        ("#a { opacity: 0.5; background: red } body { background: black }", (60, 20), [0, 0, 128]),
        ("#b { mix-blend-mode: screen }", (5, 5), [255, 255, 0]),
        ("#b { mix-blend-mode: multiply }", (5, 5), BLACK),
        ("#a { mix-blend-mode: difference } body { background: white }", (60, 20), [255, 255, 0]),
        ("#a { mix-blend-mode: difference } body { background: white } div { isolation: isolate }", (60, 20), BLUE),
    ] {
        let page = styled(&format!("{STACKED} #a, #b {{ left: 0; top: 0 }} {style}"), "<div>AB</div>");
        assert_near(rgb(&picture(&page, ""), point.0, point.1), color, 3);
    }
}

#[test]
fn a_background_that_a_script_changes_is_followed() {
    let page = flat("g.fillRect(0, 0, 1, 1); setTimeout(() => document.body.style.background = 'red', 500);");
    assert_eq!(["--start 0.4", "--start 0.6"].map(|flags| rgb(&picture(&page, flags), 8, 8)), [WHITE, RED]);
}

#[test]
fn floats_tables_and_boxes_that_fit_their_content_put_canvases_where_a_browser_does() {
    let held = "div, td { position: relative } canvas { position: absolute }";
    let over = "#b { position: absolute; top: 0; right: 0 } div { position: relative }";
    for (style, body, corner) in [
        (&*format!("{held} div {{ float: left; width: 80px }}"), "<div>A</div><div>B</div>", None),
        (held, "<table><tr><td width=80>A<td width=80>B</table>", None),
        ("#a { float: right } #b { position: absolute; left: 8px; top: 8px }", "AB", None),
        ("#a { float: right } #b { position: absolute; right: 8px; top: 8px }", "AB", Some((40, 0))),
        ("#b { position: absolute; left: 130px; top: 20px }", "<table><tr><td width=100><td>A</table>B", Some((15, 9))),
        (
            "#b { position: absolute; left: 110px; top: 8px }",
            "<div style='float: left; width: 100px; height: 9px'></div>AB",
            Some((2, 0)),
        ),
        (
            &format!("{over} div {{ display: inline-block }} body {{ text-align: center }}"),
            "<div>AB</div>",
            Some((40, 0)),
        ),
        (&format!("{over} body {{ display: flex; justify-content: center }}"), "<div>AB</div>", Some((40, 0))),
        (over, "<table align=center><tr><td>text<td><div>AB</div></table>", Some((40, 0))),
        (&format!("{over} div {{ float: left }} #b {{ width: 100%; height: 40px }}"), "<div>AB</div>", Some((0, 0))),
        ("#b { margin-left: -44px }", "A\nB", Some((40, 0))),
    ] {
        let image = picture(&styled(style, body), "");
        assert_eq!((image.dimensions(), red_corner(&image)), ((80, 40), corner), "{style} {body}");
    }
}

#[test]
fn an_illustration_takes_its_room_but_need_not_be_there() {
    let body =
        "<img src=https://example.test/logo.png><img src=logo.svg><img src=gone.png><img src=bar.png height=3>AB";
    let sandbox = site(&styled("#b { position: absolute; left: 40px; top: 8px }", body));
    RgbaImage::new(20, 2).save(sandbox.write("logo.svg", "<svg/>").path("bar.png")).unwrap();
    assert_no_warning(&sandbox.ok("render index.html -o still.png").stderr);
    assert_eq!(red_corner(&sandbox.image("still.png")), Some((2, 0)));
}

#[test]
fn long_chains_of_variables_are_followed_and_explosive_ones_cut_short() {
    let chain = String::from_iter((0..60).map(|n| format!("--v{}: var(--v{n});", n + 1)));
    let explosive = String::from_iter((0..60).map(|n| format!("--x{}: {};", n + 1, format!("var(--x{n}) ").repeat(9))));
    let style = format!("<style>canvas {{ --v0: lime; {chain} {explosive} background: var(--v60) }}</style>");
    assert_eq!(rgb(&picture(&(style + &flat("g.fillRect(0, 0, 1, 1)")), ""), 8, 8), GREEN);
}

#[test]
fn a_background_that_a_blurred_container_has_reaches_the_edges() {
    let style = "div { background: black; padding: 50px; filter: blur(4px) }";
    let page = styled(style, "<div>A</div>") + "<script>a.getContext('2d').clearRect(0, 0, 40, 40)</script>";
    assert_eq!(rgb(&picture(&page, ""), 0, 0), BLACK);
}

#[test]
fn an_element_looks_as_its_animations_leave_it() {
    const FRAMES: &str = "@keyframes In { from { opacity: 0.6 } 50% { opacity: 0.9 } to { opacity: 1; filter: none } }";
    for (style, color) in [
        ("opacity: 0.2; filter: blur(20px); animation: In 1s forwards", BLUE),
        ("opacity: 0.2; animation-name: other, In; animation-fill-mode: both", BLUE),
        ("opacity: 0.2; animation: In 1s reverse both", [102, 102, 255]),
        ("opacity: 0.2; animation: In 1s", [204, 204, 255]),
        ("opacity: 0.2; animation: none", [204, 204, 255]),
    ] {
        assert_eq!(rgb(&picture(&styled(&format!("{FRAMES} #a {{ {style} }}"), "A"), ""), 79, 0), color, "{style}");
    }
}

#[test]
fn a_canvas_that_a_script_fades_out_or_moves_is_followed() {
    let later = |style, script| {
        let page =
            styled(style, "<div id=d>A</div>") + &format!("<script>setTimeout(() => {{ {script} }}, 100)</script>");
        ["0", "0.2"].map(|start| rgb(&picture(&page, &format!("--start {start}")), 60, 20))
    };
    assert_eq!(later("body { background: red }", "d.style.opacity = 0"), [BLUE, RED]);
    let halves = "body { background: linear-gradient(to right, red 50%, lime 0) } #a { position: absolute }";
    assert_eq!(
        later(halves, "a.width = 80; a.getContext('2d').fillRect(0, 0, 1, 1); a.style.left = '900px'")[1],
        GREEN
    );
}
