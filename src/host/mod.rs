//! An export's ways to the outside: the gate for files, messages to whoever runs it, and their consent to downloads.

#![allow(clippy::disallowed_methods, reason = "this is the gate, which the rest of the crate must use")]

pub(crate) mod cache;
mod consent;
mod files;
pub(crate) mod kinds;
pub(crate) mod paths;
pub(crate) mod portable;
mod reach;
mod reporter;
mod shown;
pub(crate) mod staged;
pub(crate) mod unpacked;

pub use consent::Consent;
pub use files::Files;
pub(crate) use files::{FileRecord, FileStamp, overwrites_input};
pub(crate) use reach::Reach;
pub use reporter::{Message, Reporter};
pub(crate) use shown::Shown;

/// An export's ways to the outside. Clones share their state.
#[derive(Clone, Default)]
pub struct Host {
    /// Reads and writes files, and records what was read.
    pub files: Files,
    /// Passes on warnings, notes and progress.
    pub reporter: Reporter,
    /// Whether libraries may be downloaded.
    pub consent: Consent,
}
