//! The pointer, clicks, fields and keys.

use super::*;
use crate::common::assert_contains;

#[test]
fn a_page_that_waits_for_a_click_says_so_and_then_takes_one() {
    let page = format!("<button id=start onclick=\"paint('red')\"></button>{FLAT}");
    assert_contains(&site(&page).fails(1, "render index.html"), "--click '#start@0'");
    assert_eq!(rgb(&picture(&page, "--click #start@0.5"), 0, 0), RED);
    assert_eq!(rgb(&picture(&page, "--click #start@0.5 --start 0.49"), 0, 0), WHITE);
    assert_contains(&site(&page).fails(2, "render index.html --click #stop@1"), "#stop");
}

#[test]
fn a_click_on_the_canvas_has_its_place_and_bubbles() {
    let page = flat(
        "for (const type of ['mousedown', 'mouseup', 'click']) addEventListener(type, (event) =>
            console.log(type, event.target.id, event.clientX - c.getBoundingClientRect().left, event.offsetY, event.buttons));
        paint('red');",
    );
    assert_eq!(logged(&page, "--click 0.25,0.75@0"), "mousedown c 4 12 1|mouseup c 4 12 0|click c 4 12 0");
}

#[test]
fn a_resting_pointer_reaches_a_listener_that_comes_late() {
    let page = flat(
        "let x = 0; setTimeout(() => { c.onmousemove = (event) => (x = event.offsetX);
        setInterval(() => paint(`rgb(${x}, 0, 0)`), 30); }, 100);",
    );
    assert_eq!(rgb(&picture(&page, "--mouse 0.5,0.5"), 0, 0), [8, 0, 0]);
}

#[test]
fn fields_are_filled_before_scripts_read_them_and_announce_changes() {
    let controls = "<input id=count type=range max=50 value=3><input id=on type=checkbox>
        <select id=kind><option>a<option value=b>B</select>";
    let script = "console.log(count.value, on.checked, kind.selectedIndex);
        count.oninput = () => console.log(count.value, performance.now()); paint('red');";
    let flags = "--field #count=20 --field #on=true --field #kind=b --field #count=99@0.5 --start 1";
    assert_eq!(logged(&format!("{controls}{}", flat(script)), flags), "20 true 1|20 0|50 500");
}

#[test]
fn keys_go_down_and_up_with_their_codes() {
    let page = flat(
        "document.onkeydown = onkeyup = (e) => console.log(e.type, e.key, e.code, e.keyCode, performance.now()); paint('red');",
    );
    let expected =
        "keydown ArrowLeft ArrowLeft 37 100|keydown a KeyA 65 200|keyup a KeyA 65 250|keyup ArrowLeft ArrowLeft 37 500";
    assert_eq!(logged(&page, "--key ArrowLeft@0.1..0.5 --key a@0.2..0.25 --start 1"), expected);
}
