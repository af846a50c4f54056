//! The user's part: the pointer, clicks, fields and keys.

mod overlay;

use serde::Deserialize;

pub use overlay::show;

use super::script::{Call, Outcome, Part, modules};
use super::shell_word;
use crate::Error;
use crate::error::printable;

pub const PART: Part = Part {
    modules: modules!("input": "input.js" "keys.js" "labels.js" "pointer.js" "script.js"),
    services: &[
        ("pointer", pointer),
        ("pressesButton", |call| Ok((call.tab.viewing.button == Button::Pressed).into())),
        ("missElement", miss_element),
    ],
};

/// What a run does about a page that draws nothing, and has one obvious button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Sought,
    Pressed,
    Left,
}

/// What waits to be clicked, by its labels.
#[derive(Deserialize)]
pub struct Clickable {
    pub obvious: Option<String>,
    all: Vec<String>,
}

impl Clickable {
    pub fn hint_at(&self, error: Error) -> Error {
        match &self.all[..] {
            [] => error,
            [first, others @ ..] => {
                let error = error.hint(format!("if it waits for a click, pass --click {}", shell_word(first)));
                listing(error, "it also has", others)
            }
        }
    }
}

fn pointer(call: &Call) -> Outcome {
    Ok(call.tab.visit.setup.mouse.iter().flat_map(|track| track.at(call.number(0))).collect())
}

fn miss_element(call: &Call) -> Outcome {
    let (message, visit) = (call.text(0), &call.tab.visit);
    if !visit.setup.skips_missing {
        return Err(listing(Error::usage(message), "it has", &call.texts(1)?).into());
    }
    Ok(visit.host.reporter.warn(format!("{}, so this step is skipped", printable(&message))).into())
}

fn listing(error: Error, lead: &str, labels: &[String]) -> Error {
    const MOST: usize = 12;
    let words = Vec::from_iter(labels.iter().take(MOST).map(|label| shell_word(label)));
    if words.is_empty() { error } else { error.hint(format!("{lead} {}", words.join(", "))) }
}
