//! A picture as positions in a palette.

use std::sync::Arc;

use super::{Image, Rgba8, Size};

/// Top row first, with at most 255 colours, so that a GIF has one left for transparency.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indexed {
    pub size: Size,
    pub indices: Vec<u8>,
    pub palette: Arc<[Rgba8]>,
}

impl Indexed {
    pub fn to_image(&self) -> Image {
        Image::from_pixels(self.size, self.indices.iter().map(|&index| self.palette[usize::from(index)]).collect())
    }
}
