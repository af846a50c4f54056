//! A web page of a batch's results with their source. It has no scripts, and its folder holds everything that it shows.

mod card;
mod folder;
mod listing;
pub mod poster;

use std::path::Path;

use html_escape::encode_text as text;
use rayon::prelude::*;

pub use card::Card;
use card::Economy;
use folder::Folder;

use crate::host::{Files, Shown};
use crate::{Error, Result};

const STYLE: &str = include_str!("style.css");
/// How a later batch knows the page for its own.
const GENERATOR: &str = r#"<meta name="generator" content="fragreel">"#;

/// Fails if a page that is not a gallery is in the way.
pub fn claim(page: &Path) -> Result<()> {
    if page.exists() && !Files::default().read_text(page)?.contains(GENERATOR) {
        return Err(Error::usage(format!("the gallery would overwrite {}, which is not one", page.shown()))
            .hint("choose another --output-dir"));
    }
    Ok(())
}

pub fn write(page: &Path, title: &str, cards: &[Card<'_>]) -> Result<()> {
    let (folder, economy) = (Folder::of(page), Economy::of(cards));
    let articles = cards.par_iter().map(|card| card.html(&folder, economy)).collect::<Result<String>>()?;
    let body = format!("<header>\n<h1>{}</h1>\n{}</header>\n<main>\n{articles}</main>\n", text(title), filters(cards));
    Files::default().write(page, document(title, &body).as_bytes())
}

/// A button for each label with its count, which shows those cards alone.
fn filters(cards: &[Card<'_>]) -> String {
    let mut groups: Vec<(&str, String, usize)> = Vec::new();
    for card in cards {
        match groups.iter_mut().find(|(label, ..)| *label == card.label) {
            Some((.., count)) => *count += 1,
            None => groups.push((card.label, card.css_color(), 1)),
        }
    }
    let warned = cards.iter().filter(|card| !card.warnings.is_empty()).count();
    groups.extend((warned > 0).then(|| ("warned", "#8a6100".to_owned(), warned)));
    let mut buttons = format!("<label><input type=\"radio\" name=\"show\" checked>all {}</label>\n", cards.len());
    let mut rules = String::new();
    for (label, color, count) in groups {
        let input = format!(r#"<input type="radio" name="show" id="{label}">"#);
        buttons += &format!("<label style=\"--tint:{color}\">{input}{label} {count}</label>\n");
        rules += &format!("body:has(#{label}:checked) article:not([data-is~={label}]) {{ display: none; }}\n");
    }
    format!("<nav>\n{buttons}</nav>\n<style>\n{rules}</style>\n")
}

fn document(title: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{STYLE}</style>
<body>
{body}</html>
"#,
        text(title)
    )
}
