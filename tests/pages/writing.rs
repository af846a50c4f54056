//! Text on a 2D canvas: its fonts and its shaping.

use super::*;

/// The widths of a text at 2048 pixels, which are those in the font's tables.
fn widths(text: &str, fonts: &[&str]) -> String {
    let measure =
        format!("(font) => ((g.font = font.replace('#', '2048px')), Math.round(g.measureText('{text}').width))");
    format!("console.log({fonts:?}.map({measure}).join()); paint('red');")
}

#[test]
fn text_has_the_widths_of_arial_and_times_with_their_kerning() {
    let fonts = ["# Arial", "bold # sans-serif", "# Times New Roman", "# Unheard Of", "# Unheard Of, monospace"];
    assert_eq!(logged(&flat(&widths("iW", &fonts)), ""), "2388,2502,2502,2502,2466");
    assert_eq!(logged(&flat(&widths("AV", &fonts[..1])), ""), (2 * 1366 - 152).to_string());
}

#[test]
fn a_pages_own_font_is_used() {
    let script = "document.fonts.add(await new FontFace('Made', 'url(a.ttf)').load());";
    let sandbox = site(&format!(
        "{FLAT}<link rel=stylesheet href=css/a.css><script type=module>{script} {}</script>",
        widths("iW", &["# Made", "# Ruled"])
    ));
    sandbox
        .write("css/a.css", "@font-face { font-family: 'Ruled'; src: local(None), url(../a.ttf) format('truetype') }");
    sandbox.write("a.ttf", std::fs::read(common::project("fonts/DejaVuSansMono-ascii.ttf")).unwrap());
    common::assert_contains(&sandbox.ok("render index.html --console -o a.png").stderr, "console: 2466,2466");
}

#[test]
fn emoji_are_in_colour() {
    let [red, green, _] = rgb(&picture(&flat("g.font = '16px serif'; g.fillText('\\u{1f7e5}', 0, 14);"), ""), 8, 8);
    assert!(red > 200 && green < 80, "{red} {green}");
}

#[track_caller]
fn written(before: &str, script: &str) -> image::RgbaImage {
    let script = format!("g.font = '8px Arial'; g.textAlign = 'left'; {script}");
    picture(&format!("<meta charset=utf-8>{before}{}", flat(&script)), "--size 128")
}

#[test]
fn right_to_left_text_is_reordered_and_its_brackets_mirrored() {
    // An override of direction shows characters in the order in which they are stored.
    let [plain, reversed] = ["אב(ג)", "\\u202d(ג)בא"].map(|text| written("", &format!("g.fillText('{text}', 0, 9)")));
    assert_eq!(plain, reversed);
    assert_ne!(plain, written("", "g.fillText('\\u202dאב(ג)', 0, 9)"));
}

#[test]
fn the_direction_is_the_contexts_or_else_the_pages() {
    let at_right = written("", "g.textAlign = 'right'; g.fillText('!a', 16, 9)");
    let from_start = "g.textAlign = 'start'; g.fillText('a!', 16, 9)";
    assert_eq!(written("", &format!("g.direction = 'rtl'; {from_start}")), at_right);
    assert_eq!(written("<html dir=RTL>", from_start), at_right);
    let at_left = "g.fillText('a!', 0, 9)";
    assert_eq!(written("<html dir=rtl>", &format!("g.direction = 'ltr'; {at_left}")), written("", at_left));
}

#[test]
fn arabic_joins_and_devanagari_makes_conjuncts() {
    let width = |text: &str| logged(&flat(&widths(text, &["# Arial"])), "").parse::<u32>().unwrap();
    // A non-joiner keeps each letter's own form.
    assert!(width("\\u0628\\u0628\\u0628") < width("\\u0628\\u200c\\u0628\\u200c\\u0628") * 2 / 3);
    assert!(width("\\u0915\\u094d\\u0937") < width("\\u0915\\u094d\\u200c\\u0937") * 2 / 3);
}

#[test]
fn small_capitals_are_seven_tenths_of_the_size() {
    // An H is 1479 wide, and 1036 at 1434 pixels.
    assert_eq!(logged(&flat(&widths("Hh", &["small-caps # Arial"])), ""), "2515");
}

/// Its letters are bars a quarter of an em wide. `I` grows to three quarters from weight 400 to 900, and `ff` joins into
/// an eighth.
const BAR: &[u8] = include_bytes!("bar.ttf");

fn with_bar(descriptors: &str, script: &str) -> (String, image::RgbaImage) {
    let sandbox = site(&format!(
        "<style>@font-face {{ font-family: Bar; src: url(a.ttf); {descriptors} }}</style>{}",
        flat(script)
    ));
    (sandbox.write("a.ttf", BAR).ok("render index.html --console -o a.png").stderr, sandbox.image("a.png"))
}

#[test]
fn a_variable_font_takes_the_weight_that_is_asked_for_within_its_rule() {
    let script = widths("I", &["# Bar", "650 # Bar", "900 # Bar"]);
    common::assert_contains(&with_bar("", &script).0, "console: 512,1024,1536");
    common::assert_contains(&with_bar("font-weight: 400 650", &script).0, "console: 512,1024,1024");
    let (_, image) = with_bar("", "g.font = '900 16px Bar'; g.fillText('I', 0, 16)");
    assert_eq!([rgb(&image, 11, 8), rgb(&image, 12, 8)], [BLACK, WHITE]);
}

#[test]
fn letters_join_into_ligatures_unless_they_are_spaced() {
    common::assert_contains(&with_bar("", &widths("ff", &["# Bar"])).0, "console: 256");
    let spaced = format!("g.letterSpacing = '10px'; {}", widths("ff", &["# Bar"]));
    common::assert_contains(&with_bar("", &spaced).0, "console: 1044");
}

#[test]
fn the_first_character_that_no_font_has_is_named() {
    let sandbox = site(&flat("g.fillText('a\\u200d\\u1200', 0, 9); g.fillText('\\u1201', 0, 9)"));
    let said = sandbox.ok("render index.html -o a.png").stderr;
    common::assert_contains(&said, "no font has U+1200");
    assert_eq!(said.matches("no font has").count(), 1);
}
