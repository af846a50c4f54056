//! Which file of a folder is the one to run.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::host::paths::{folder_of, is_aside, is_in_library, is_under, resolved};
use crate::host::{Files, Host, Shown, kinds};
use crate::{Error, Result};

/// Far above any sketch, and below the libraries that lie beside one.
const LARGEST_SKETCH: u64 = 300_000;
/// A build may be older than its sources.
const BUILDS: &[&str] = &["dist", "build"];

/// Whether a script is a p5.js sketch, in global or instance mode.
pub fn is_sketch(script: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let global = r"(?m:^)[ \t]*(async\s+)?function\s+(setup|draw)\s*\(\s*\)";
        let assigned = r"\b(setup|draw)\s*=[^;]*\bcreateCanvas\s*\(";
        Regex::new(&format!(r"{global}|{assigned}|\bnew\s+p5\s*\(")).expect("a valid pattern")
    });
    // A plain canvas script has a `draw` too.
    SIGNS.is_match(script) && (script.contains("createCanvas") || !script.contains("getContext"))
}

/// The pages and sketches in `folder`, however deep, the likeliest first. A sketch that a page loads is left out.
pub fn entries_in(folder: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let mut found = files.walk(folder)?;
    let inside = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    found.retain(|path| !is_in_library(&inside(path)));
    let files = files.unrecorded();
    let with_text = |path: &PathBuf| Some((path.clone(), files.read_text(path).ok()?));
    let pages = Vec::from_iter(found.iter().filter(|path| kinds::PAGE.holds(path)).filter_map(with_text));
    let loaded = Vec::from_iter(pages.iter().flat_map(|(page, html)| scripts_of(page, html)));
    let is_loose = |path: &&PathBuf| {
        kinds::SCRIPT.holds(path)
            && files.stamp(path).is_some_and(|(bytes, _)| bytes <= LARGEST_SKETCH)
            && !loaded.contains(&resolved(path))
    };
    let sketches = found.iter().filter(is_loose).filter_map(with_text).filter(|(_, script)| is_sketch(script));
    let sketches = sketches.map(|(path, _)| (Promise::Sketch, path));
    let mut ranked =
        Vec::from_iter(pages.iter().map(|(page, html)| (promise(page, html), page.clone())).chain(sketches));
    ranked.sort_by_cached_key(|(promise, path)| {
        let (path, stem) = (inside(path), path.file_stem().unwrap_or_default().to_ascii_lowercase());
        let is_usual = stem == "index" || stem == "sketch";
        let place = (is_aside(&path), *promise, is_under(&path, BUILDS), path.components().count());
        (*promise == Promise::None, place, !is_usual)
    });
    Ok(ranked.into_iter().map(|(_, path)| path).collect())
}

/// The page or sketch to run for what the user named: a folder's likeliest, or the page that loads a script.
pub fn entry_for(named: &Path, host: &Host) -> Result<PathBuf> {
    let (entry, others) = if named.is_dir() {
        let mut entries = entries_in(named, &host.files)?.into_iter();
        let none = || {
            Error::usage(format!("{} is a folder with no page or sketch in it", named.shown()))
                .hint("name a file in it; `fragreel batch` takes folders of presets, `fragreel assemble` of frames")
        };
        (entries.next().ok_or_else(none)?, entries.len())
    } else {
        let page = kinds::SCRIPT.holds(named).then(|| page_that_loads(named, &host.files)).flatten();
        let Some(page) = page else { return Ok(named.to_owned()) };
        (page, 0)
    };
    let among =
        if others > 0 { format!(", the likeliest of {}; name another to choose it", others + 1) } else { "".into() };
    host.reporter.note(format!("running {}{among}", entry.shown()));
    Ok(entry)
}

/// Beside the script, or in the folder above.
fn page_that_loads(script: &Path, files: &Files) -> Option<PathBuf> {
    let beside = script.with_file_name("");
    let above = if beside.file_name().is_some() { beside.with_file_name("") } else { beside.join("..") };
    let mut pages = files.list(&beside).unwrap_or_default();
    pages.sort_by_key(|page| page.file_stem().is_none_or(|stem| !stem.eq_ignore_ascii_case("index")));
    pages.push(above.join("index.html"));
    let loads = |page: &PathBuf| {
        let html = (kinds::PAGE.holds(page) && files.exists(page)).then(|| files.unrecorded().read_text(page).ok());
        html.flatten().is_some_and(|html| scripts_of(page, &html).contains(&resolved(script)))
    };
    pages.into_iter().find(loads)
}

/// How likely a file is to draw, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// A page with a canvas, or with scripts of its own.
    Page,
    Sketch,
    /// A page whose scripts are all in its text, or on other hosts.
    Faint,
    /// A list of links, or a page that must be built first.
    None,
}

fn promise(page: &Path, html: &str) -> Promise {
    let (html, scripts) = (html.to_ascii_lowercase(), scripts_of(page, html));
    if !html.contains("<script") || scripts.iter().any(|script| kinds::UNBUILT.holds(script)) {
        Promise::None
    } else if ["canvas", "webglrenderer"].iter().any(|sign| html.contains(sign)) || !scripts.is_empty() {
        Promise::Page
    } else {
        Promise::Faint
    }
}

/// The files that a page's `<script>`s name.
fn scripts_of(page: &Path, html: &str) -> Vec<PathBuf> {
    let sources = super::dom::script_sources(html);
    let sources = sources.iter().filter_map(|source| source.split(['?', '#']).next());
    let local = sources.filter(|source| !source.contains("//")).map(|source| source.trim().trim_start_matches('/'));
    let file = |source| folder_of(page).join(&*percent_encoding::percent_decode_str(source).decode_utf8_lossy());
    local.map(|source| resolved(&crate::host::paths::located(&file(source)))).collect()
}
