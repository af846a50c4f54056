//! Results on standard output; progress, notes and errors on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::source::{Host, Message, Reporter};
use crate::{Error, Result};

/// Clones share their state.
#[derive(Clone)]
pub struct Console(Arc<State>);

struct State {
    json: bool,
    quiet: bool,
    /// On a terminal only.
    bar: Option<ProgressBar>,
    messages: Mutex<Vec<String>>,
    /// An export is going to standard output, so results go to standard error.
    stdout_taken: AtomicBool,
}

impl Console {
    pub fn new(json: bool, quiet: bool) -> Self {
        let bar = (!quiet && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {wide_msg}");
            ProgressBar::no_length().with_style(style.expect("the template is valid"))
        });
        Self(Arc::new(State { json, quiet, bar, messages: Mutex::default(), stdout_taken: AtomicBool::new(false) }))
    }

    /// Shows what an export reports.
    pub fn host(&self) -> Host {
        let console = self.clone();
        Host { reporter: Reporter::new(move |message| console.show(message)), ..Host::default() }
    }

    pub fn show(&self, message: Message<'_>) {
        match (message, &self.0.bar) {
            (Message::Warning(text), _) => self.remark(format!("warning: {text}"), true),
            (Message::Note(text), _) => self.remark(format!("note: {text}"), !self.0.quiet),
            (Message::Status(text), Some(bar)) => bar.set_message(printable(text)),
            (Message::Progress { done, total }, Some(bar)) => {
                if done == 0 {
                    bar.reset();
                    bar.set_length(total as u64);
                }
                bar.set_position(done as u64);
            }
            (_, None) => {}
        }
    }

    fn remark(&self, line: String, shown: bool) {
        if shown {
            self.say(&line);
        }
        self.0.messages.lock().expect("no panic while remarking").push(line);
    }

    /// A line on standard error, above the progress bar.
    pub fn say(&self, line: impl Display) {
        match &self.0.bar {
            Some(bar) => bar.suspend(|| say(line)),
            None => say(line),
        }
    }

    pub fn leave_stdout(&self) {
        self.0.stdout_taken.store(true, Ordering::Relaxed);
    }

    /// A command's result, as lines or as a JSON object, which gains the warnings and notes.
    pub fn result(&self, lines: &str, mut object: Value) -> Result<()> {
        self.clear_bar();
        object["messages"] = json!(*self.0.messages.lock().expect("no panic while remarking"));
        let text = if self.0.json { format!("{object:#}\n") } else { printable(lines) };
        if !self.0.stdout_taken.load(Ordering::Relaxed) {
            return print(text);
        }
        io::stderr().write_all(text.as_bytes()).ok();
        Ok(())
    }

    pub fn fail(&self, error: &Error) {
        self.clear_bar();
        say(error);
        if self.0.json {
            self.result("", json!({"error": error.to_string()})).ok();
        }
    }

    fn clear_bar(&self) {
        self.0.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Unlike `print!`, survives a closed pipe.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|cause| Error::io("write", Path::new("standard output"), cause))
}

/// A line on standard error. If that is closed, there is nobody to tell.
pub fn say(line: impl Display) {
    writeln!(io::stderr(), "{}", printable(&line.to_string())).ok();
}

/// Rows in aligned columns.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [_; N] = std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Messages quote other people's files and names, whose control characters must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
