//! Runs a text program until it is known how it prints.

use super::stage::{Facts, Stage, Stretch};
use crate::browser::time::Millis;
use crate::{Error, Result};

pub struct Sighting {
    pub start: Millis,
    pub first: Vec<Stretch>,
    pub facts: Facts,
    pub is_still: bool,
    pub fault: Option<Error>,
}

/// Runs up to the first output, which is no earlier than `time`.
pub fn first_output(stage: &Stage, mut time: Millis) -> Result<Sighting> {
    while time <= Millis::PATIENCE {
        let first = stage.frame(time).map_err(|error| with_cause(error, stage))?;
        let next = stage.next_time(time + Millis::PATIENCE)?;
        if let Some(first) = first {
            let fault = stage.show_problems();
            return Ok(Sighting {
                start: time,
                first,
                facts: stage.ask("facts")?,
                is_still: next == Millis::NEVER,
                fault,
            });
        }
        // A program that follows the clock is looked at as often as a browser would run it.
        time = if next == Millis::NEVER { next } else { Millis(next.0.min(time.0 + 1000.0 / 60.0)) };
    }
    let never = format!("{} prints nothing in {} s", stage.tab.visit.name, Millis::PATIENCE.seconds());
    Err(with_cause(Error::failed(never), stage))
}

/// What went wrong before it, such as a missing file, is the likely cause.
fn with_cause(error: Error, stage: &Stage) -> Error {
    match stage.tab.take_problems().into_iter().next() {
        Some(first) => first.hint(format!("then: {}", error.message())),
        None => error,
    }
}

/// A `<pre>` that a page's scripts write to.
pub struct Animated {
    pub index: usize,
    pub start: Millis,
    /// Between its changes, if they are regular.
    pub tick: Option<Millis>,
}

/// The `<pre>` that keeps changing, or else the longest that a script wrote. `None` if the page has a canvas.
pub fn animated_pre(stage: &Stage) -> Result<Option<Animated>> {
    /// The first is often written at once, off the beat.
    const CHANGES: usize = 4;
    let mut seen: Vec<(String, Vec<Millis>)> = Vec::new();
    while let Some(time) = Some(stage.next_time(Millis::NEVER)?).filter(|&time| time <= Millis::PATIENCE) {
        stage.step(time, time)?;
        if stage.ask::<Facts>("facts")?.has_canvas {
            return Ok(None);
        }
        let texts: Vec<String> = stage.ask("texts")?;
        seen.resize_with(texts.len(), Default::default);
        for ((known, changes), text) in seen.iter_mut().zip(texts).filter(|((known, _), text)| known != text) {
            let is_from_html = changes.is_empty() && stage.tab.html.contains(text.trim());
            changes.extend((!is_from_html).then_some(time));
            *known = text;
        }
        if seen.iter().any(|(_, changes)| changes.len() >= CHANGES) {
            break;
        }
    }
    let written = seen.iter().enumerate().filter(|(_, (_, changes))| !changes.is_empty());
    let Some((index, (_, changes))) = written.max_by_key(|(_, (text, changes))| (changes.len() > 1, text.len())) else {
        return Ok(None);
    };
    Ok(Some(Animated { index, start: changes[0], tick: Millis::beat_of(changes) }))
}
