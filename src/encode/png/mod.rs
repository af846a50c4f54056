//! PNG stills, sequences and animations.

mod animation;
mod codec;
mod deep;
mod record;
mod sequence;
mod sheet;

use std::path::Path;

pub(super) use animation::Animation;
pub use codec::{encode_png, is_our_png};
pub use record::ClipRecord;
pub(super) use sequence::{FrameNames, Sequence};
pub(super) use sheet::Sheet;

use super::{Frame, Picture};
use crate::Result;
use crate::host::Files;

/// Whether there is a file that `files` may replace, and any version of this program wrote it.
pub fn is_our_png_at(path: &Path, files: &Files) -> bool {
    /// Past the chunk that names the program.
    const START: u64 = 128;
    files.peek(path, START).is_some_and(|start| is_our_png(&start))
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

impl Frame {
    /// A whole PNG file, of 16 bits if the frame has them.
    pub(super) fn to_png(&self) -> Result<Vec<u8>> {
        Ok(match (self.picture()?, &self.deep) {
            (Picture::Rgba(image), Some(pixels)) => deep::encode(pixels, image.size()),
            (picture, _) => picture.to_png(),
        })
    }
}
