//! Exports shaders as GIFs, PNGs and video, with no GPU, browser or display.
//!
#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "batches and reports are the program's"))]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[cfg(feature = "page")]
mod browser;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compare;
mod draw;
pub mod encode;
mod error;
mod exec;
pub mod export;
mod fonts;
pub mod frame;
pub mod glsl;
#[cfg(feature = "gpu")]
mod gpu;
mod host;
mod ir;
mod media;
#[cfg(all(windows, target_env = "gnu"))]
mod mingw;
pub mod source;
mod suggestion;
#[cfg(test)]
mod testing;
pub mod text;
mod vectorized;

use error::Cause;
pub use error::{Error, ErrorKind, Result};
pub use export::Job;
pub use export::reference::assert_preset;
pub use glam;
pub use source::{Host, Scene, TextScene};
pub use text::Mode;
