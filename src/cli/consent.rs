//! The question of whether to download.

use std::io::{self, IsTerminal, Write};

use super::console::say;
use crate::host::Shown;
use crate::host::cache;

/// A question that nobody sees would wait for ever.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn ask(addresses: &[String]) -> bool {
    const MOST_LISTED: usize = 12;
    say("Not on this machine, and needed:");
    addresses.iter().take(MOST_LISTED).for_each(|address| say(format!("  {address}")));
    if addresses.len() > MOST_LISTED {
        say(format!("  and {} more", addresses.len() - MOST_LISTED));
    }
    let folder = cache::folder().unwrap_or_default();
    write!(io::stderr(), "Download this and any other library or font needed, into {}? [y/N] ", folder.shown()).ok();
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
