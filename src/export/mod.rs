//! Jobs, and the pipeline that joins a source to its outputs.

mod assemble;
pub(crate) mod batch;
pub(crate) mod class;
mod feed;
mod fit;
mod input;
mod job;
mod looping;
mod macros;
mod preset;
mod reel;
pub(crate) mod reference;
pub(crate) mod resolved;
mod run;
mod spelling;
mod sweep;
mod timing;
mod values;

pub(crate) use input::Input;
pub use job::{Job, TestSettings};
pub use macros::Macro;
pub use preset::{Task, schema};
pub use reel::{Forms, Reel};
pub use run::Exported;
pub use sweep::Axis;
pub(crate) use timing::DEFAULT_FPS;
pub use timing::Playback;
pub use values::{ByteSize, Length, Named, Shard};

pub use crate::frame::Seconds;
