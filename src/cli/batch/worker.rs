//! The process that runs a batch's jobs, one after another, so that start-up is paid once.
//!
//! It is this program with the batch's own arguments. It reads a line of JSON for each [`Order`], answers with
//! [`Event`]s, and stops at once when its standard input closes, which also happens if the batch is killed.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use crate::cli::console::print;
use crate::cli::interrupt;
use crate::export::batch::{Outcome, export_and_stamp};
use crate::export::{Job, Task};
use crate::source::{Files, Host, Message, Reporter};
use crate::{Error, Result};

pub const VARIABLE: &str = "FRAGREEL_BATCH_WORKER";

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub origin: OsString,
    pub position: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Percent(usize),
    Warning(String),
    Note(String),
    Done(Outcome),
}

pub fn is_wanted() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

pub fn serve(flags: &Job, defaults: &Job) -> ! {
    let (sender, orders) = crossbeam_channel::unbounded::<Order>();
    std::thread::spawn(move || {
        for order in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            sender.send(order).ok();
        }
        interrupt::stop()
    });
    // Kept, or a sweep would be expanded again for each of its jobs.
    let mut expanded: Option<(OsString, Result<Vec<Task>>)> = None;
    for Order { origin, position } in orders {
        expanded.take_if(|(last, _)| *last != origin);
        let expand = || (origin.clone(), Task::expand(Path::new(&origin), flags, defaults, &Files::default()));
        let outcome = match expanded.get_or_insert_with(expand).1.as_ref().map(|tasks| tasks.get(position)) {
            Ok(Some(task)) => export_and_stamp(&task.job, &Host { reporter: relay(), ..Host::default() }),
            Ok(None) => Outcome::failed(&Error::failed("its preset changed during the batch")),
            Err(error) => Outcome::failed(error),
        };
        send(&Event::Done(outcome));
    }
    interrupt::stop()
}

fn relay() -> Reporter {
    let last = AtomicUsize::new(0);
    Reporter::new(move |message| match message {
        Message::Warning(text) => send(&Event::Warning(text.to_owned())),
        Message::Note(text) => send(&Event::Note(text.to_owned())),
        Message::Progress { done, total } => {
            let percent = 100 * done / total.max(1);
            if last.fetch_max(percent, Ordering::Relaxed) < percent {
                send(&Event::Percent(percent));
            }
        }
        Message::Status(_) => {}
    })
}

/// If nobody listens, standard input has closed too.
fn send(event: &Event) {
    print(format!("{}\n", serde_json::json!(event))).ok();
}
