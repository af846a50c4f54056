//! Web pages, through the command line.
#![cfg(all(feature = "cli", feature = "page"))]

#[path = "../common/mod.rs"]
mod common;

mod browser;
mod canvas2d;
mod dom;
mod downloads;
mod errors;
mod examples;
mod input;
mod layout;
mod libraries;
mod mirror;
mod notebooks;
mod sandbox;
mod seen;
mod sizes;
mod webgl;
mod writing;

use common::Sandbox;
use image::RgbaImage;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];

/// Two lines that give a page a 16x16 canvas `c`, its 2D context `g`, and `paint(color)`.
const FLAT: &str = "<canvas id=c width=16 height=16></canvas>
<script>const g = c.getContext('2d'), paint = (color) => { g.fillStyle = color; g.fillRect(0, 0, 16, 16); };</script>
";

fn flat(script: &str) -> String {
    format!("{FLAT}<script>{script}</script>")
}

/// A folder with `index.html` in it.
fn site(html: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("index.html", html);
    sandbox
}

#[track_caller]
fn still(sandbox: &Sandbox, arguments: &str) -> RgbaImage {
    sandbox.ok(&format!("render {arguments} -o still.png"));
    sandbox.image("still.png")
}

/// Most of these pages answer with one flat colour, on purpose.
#[track_caller]
fn assert_no_warning(messages: &str) {
    assert!(messages.lines().all(|line| !line.contains("warning") || line.contains("one flat colour")), "{messages}");
}

/// The picture of a page that gives no warning.
#[track_caller]
fn picture(html: &str, flags: &str) -> RgbaImage {
    let sandbox = site(html);
    let run = sandbox.ok(&format!("render index.html {flags} -o still.png"));
    assert_no_warning(&run.stderr);
    sandbox.image("still.png")
}

/// What a page logs, joined by `|`.
#[track_caller]
fn logged(html: &str, flags: &str) -> String {
    let run = site(html).ok(&format!("render index.html --console {flags} -o still.png"));
    assert_no_warning(&run.stderr);
    run.stderr.lines().filter_map(|line| Some(line.split_once("console: ")?.1)).collect::<Vec<_>>().join("|")
}

fn rgb(image: &RgbaImage, x: u32, y: u32) -> [u8; 3] {
    let [red, green, blue, _] = image.get_pixel(x, y).0;
    [red, green, blue]
}

#[track_caller]
fn assert_near(actual: [u8; 3], expected: [u8; 3], levels: u8) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= levels), "{actual:?} is not {expected:?}");
}
