//! PNG stills, sequences and animations.

mod animation;
mod codec;
mod sequence;
mod sheet;

use std::path::Path;
use std::sync::Arc;

pub(super) use animation::Animation;
pub use codec::encode_png;
pub(super) use sequence::{FrameNames, Sequence};
pub(super) use sheet::Sheet;

use super::staged::Output;
use super::{Finished, Frame, Picture, Sink, Target, write_file};
use crate::Result;
use crate::frame::Image;

/// Writes a still that records this version, whole or not at all.
pub fn write_png(path: &Path, image: &Image) -> Result<()> {
    write_file(path, &encode_png(image))
}

impl Picture {
    /// A whole PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        match self {
            Self::Rgba(image) => encode_png(image),
            Self::Indexed(indexed) => codec::encode_indexed(indexed),
        }
    }
}

pub(super) struct Still {
    output: Output,
    is_taken: bool,
}

impl Still {
    pub fn open(target: &Target) -> Result<Self> {
        Ok(Self { output: Output::create(target.path())?, is_taken: false })
    }
}

impl Sink for Still {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        if let Some(first) = frames.first().filter(|_| !self.is_taken) {
            self.output.put(&first.picture()?.to_png())?;
            self.is_taken = true;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        self.output.finish()
    }
}
