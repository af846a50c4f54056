//! Ctrl-C, and requests to terminate.

use crate::encode::discard_unfinished;

/// What shells report for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

pub fn watch() {
    // Without a handler, outputs are still whole: only their hidden files stay until the next export.
    ctrlc::set_handler(|| stop()).ok();
}

/// Leaves at once, and takes unfinished outputs along.
pub fn stop() -> ! {
    discard_unfinished();
    std::process::exit(INTERRUPTED)
}
