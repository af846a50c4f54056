//! A web page of a batch's results with their source. Its folder holds everything that it shows.

use std::fs;
use std::path::Path;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::conflicts::{identity, resolved};
use super::{Entry, Outcome};
use crate::encode::{Format, Target, write_file};
use crate::export::{Exported, Input, input};
use crate::source::Files;
use crate::{Error, Result};

const STYLE: &str = include_str!("gallery.css");
/// How a later batch knows the page for its own.
const GENERATOR: &str = r#"<meta name="generator" content="fragreel">"#;
/// Anything longer is a library or data, not the author's work.
const LONGEST_LISTING: usize = 200_000;
const SOURCE_ENDINGS: [&str; 4] = ["vert", "vs", "js", "mjs"];
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Fails if a page that is not a gallery is in the way.
pub fn claim(page: &Path) -> Result<()> {
    if page.exists() && !Files::default().read_text(page)?.contains(GENERATOR) {
        return Err(Error::usage(format!("the gallery would overwrite {}, which is not one", page.display()))
            .hint("choose another --output-dir"));
    }
    Ok(())
}

pub fn write<'a>(page: &Path, results: impl IntoIterator<Item = (&'a Entry, &'a Outcome)>) -> Result<()> {
    let folder = page.parent().unwrap_or(Path::new(""));
    let cards = results.into_iter().map(|(entry, outcome)| card(folder, entry, outcome)).collect::<Result<String>>()?;
    let html = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gallery</title>
<style>
{STYLE}</style>
<main>
{cards}</main>
</html>
"#
    );
    write_file(page, html.as_bytes())
}

fn card(folder: &Path, entry: &Entry, outcome: &Outcome) -> Result<String> {
    let job = entry.task.as_ref().ok().map(|task| &task.job);
    let title = job.and_then(|job| job.title.clone()).unwrap_or_else(|| entry.name());
    let mut card = format!("<article>\n<h2>{}</h2>\n", text(&title));
    if let Some(error) = &outcome.error {
        card += &format!("<pre class=\"failed\">{}</pre>\n", text(error));
    }
    let targets = job.and_then(|job| job.targets().ok()).unwrap_or_default();
    for (target, output) in targets.iter().zip(&outcome.outputs) {
        card += &figure(folder, target, output, &title)?;
    }
    let named = [Some(&*entry.origin), job.and_then(|job| job.input.as_deref())].into_iter().flatten();
    let mut sources: Vec<&Path> = Vec::new();
    for path in named.chain(outcome.inputs.iter().map(Path::new).filter(|path| is_source(path))) {
        if !matches!(Input::of(path), Input::Builtin(_)) && sources.iter().all(|seen| identity(seen) != identity(path))
        {
            sources.push(path);
        }
    }
    card.extend(sources.into_iter().filter_map(listing));
    Ok(card + "</article>\n")
}

fn figure(folder: &Path, target: &Target, output: &Exported, title: &str) -> Result<String> {
    let Some(file) = target.files(output.frames).into_iter().next() else { return Ok(String::new()) };
    let (address, Exported { width, height, frames, .. }) = (address(folder, &file)?, output);
    let shown = match target.format() {
        Format::Gif | Format::Png | Format::Apng | Format::Sheet | Format::Sequence => {
            format!(r#"<img src="{address}" alt="{}" loading="lazy">"#, attribute(title))
        }
        Format::Mp4 | Format::Webm => format!(r#"<video src="{address}" controls autoplay loop muted></video>"#),
        Format::Txt if *frames == 1 => {
            let plain = Files::default().read_text(&file).ok().filter(|frame| !frame.contains('\x1b'));
            plain.map(|frame| format!("<pre>\n{}</pre>", text(&frame))).unwrap_or_default()
        }
        Format::Txt | Format::Cast | Format::Raw => String::new(),
    };
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let facts = format!("{width}x{height}, {frames} frame{}", if *frames == 1 { "" } else { "s" });
    Ok(format!("<figure>{shown}<figcaption><a href=\"{address}\">{}</a> {facts}</figcaption></figure>\n", text(&name)))
}

/// A relative URL. A file from outside the folder is copied in, so that the folder can be handed in alone.
fn address(folder: &Path, file: &Path) -> Result<String> {
    let inside = match resolved(file).strip_prefix(resolved(&folder.join("."))) {
        Ok(inside) => inside.to_owned(),
        Err(_) => {
            let inside = Path::new("_copies").join(input::confine(file));
            write_file(&folder.join(&inside), &fs::read(file).map_err(|cause| Error::io("read", file, cause))?)?;
            inside
        }
    };
    let parts = inside.iter().map(|part| percent_encode(part.as_encoded_bytes(), UNRESERVED).to_string());
    Ok(parts.collect::<Vec<_>>().join("/"))
}

fn is_source(path: &Path) -> bool {
    let mut endings = input::ENDINGS.iter().chain(&SOURCE_ENDINGS);
    path.extension().is_some_and(|own| endings.any(|ending| own.eq_ignore_ascii_case(ending)))
}

fn listing(path: &Path) -> Option<String> {
    // Reading a pipe could wait for ever.
    path.is_file().then_some(())?;
    let source = Files::default().read_text(path).ok().filter(|source| source.len() <= LONGEST_LISTING)?;
    let name = path.file_name()?.to_string_lossy();
    Some(format!("<details><summary>{}</summary><pre>\n{}</pre></details>\n", text(&name), text(&source)))
}
