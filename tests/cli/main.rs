//! The program and the library, used from outside.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod batch;
#[cfg(feature = "page")]
mod class;
#[cfg(feature = "page")]
mod docs;
mod pipeline;
mod presets;
// Windows's pseudo-console redraws the screen in its own codes, so what was printed cannot be read back.
// They read a terminal's modes and send signals, and Windows has neither.
#[cfg(unix)]
mod preview;
#[cfg(feature = "page")]
mod programs;
mod render;
mod testing;
mod text;
mod trust;
