//! Exports shaders as GIFs, PNGs and video, with no GPU, browser or display.
//!
#![doc = include_str!("../docs/library.md")]

#[cfg(feature = "cli")]
pub mod cli;
pub mod compare;
pub mod draw;
pub mod encode;
mod error;
pub mod exec;
pub mod export;
pub mod frame;
pub mod glsl;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod ir;
pub mod source;
pub mod text;
mod vectorized;

pub use error::{Error, ErrorKind, Result};
pub use export::Job;
pub use export::reference::assert_preset;
pub use glam;
pub use source::{Host, Scene};
pub use text::Mode;
