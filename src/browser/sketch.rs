//! A p5.js sketch that has no page gets one.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::entry::is_sketch;
use super::library::NPM;
use super::site::Site;
use crate::host::{Files, Shown};
use crate::{Error, Result};

/// Where the p5.js editors put the library.
const COPIES: [&str; 4] = ["p5.min.js", "p5.js", "libraries/p5.min.js", "libraries/p5.js"];
/// What only one of the major versions has.
const ONLY_IN_1: &[&str] = &["preload", "curveVertex(", "quadraticVertex(", "curvePoint(", "curveTightness("];
const ONLY_IN_2: &[&str] = &[
    "async function setup",
    "setup = async",
    "splineVertex(",
    "bezierOrder(",
    "textWeight(",
    "OKLCH",
    "Shader().modify(",
];
const SOUND: &[&str] =
    &["loadSound(", "p5.Oscillator", "p5.FFT", "p5.Amplitude", "p5.AudioIn", "Synth(", "userStartAudio("];

pub fn page_for(path: &Path, script: &str, site: &Site, files: &Files) -> Result<String> {
    if !is_sketch(script) {
        return Err(Error::usage(format!("{} is not a p5.js sketch, and no page beside it loads it", path.shown()))
            .hint("name its page; a sketch has a `function setup()` or a `function draw()`"));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string().replace("%2E", ".");
    let is_module = script.lines().any(|line| line.starts_with("import "));
    let mut libraries = Vec::new();
    if !["'p5'", "\"p5\""].iter().any(|name| is_module && script.contains(name)) {
        let has = |signs: &[&str]| signs.iter().any(|sign| script.contains(sign));
        let is_installed = |major| site.libraries.installed_versions("p5").iter().any(|it| it.starts_with(major));
        let is_first = has(ONLY_IN_1) || (!has(ONLY_IN_2) && (is_installed("1.") || !is_installed("2.")));
        let (p5, sound) = match is_first {
            true => ("p5@1/lib/p5.min.js", "p5@1/lib/addons/p5.sound.min.js"),
            false => ("p5@2/lib/p5.min.js", "p5.sound/dist/p5.sound.min.js"),
        };
        let copy = COPIES.into_iter().find(|copy| files.exists(&path.with_file_name(copy)));
        libraries.push(copy.map_or_else(|| format!("{NPM}/{p5}"), str::to_owned));
        libraries.extend(has(SOUND).then(|| format!("{NPM}/{sound}")));
    }
    let libraries = String::from_iter(libraries.iter().map(|address| format!("<script src='{address}'></script>")));
    let kind = if is_module { "module" } else { "text/javascript" };
    let style = "<style>body { margin: 0 } canvas { display: block }</style>";
    Ok(format!("<!doctype html>{style}{libraries}<body><main></main><script type={kind} src='./{name}'></script>"))
}
