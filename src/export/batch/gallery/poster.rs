//! Small stills that stand for clips.

use image::{ImageBuffer, Rgba, RgbaImage, imageops};

use crate::encode::jpeg;
use crate::frame::{Background, Image, Size, premultiply};

/// Twice a card's picture, for dense screens.
const LONGEST_SIDE: u32 = 400;
const QUALITY: f32 = 70.0;

/// Over black, and with no side longer than `longest`.
pub fn shrunk(image: &Image, longest: u32) -> RgbaImage {
    let Size { width, height } = image.size();
    let scaled = |side: u32| (side * longest).div_ceil(width.max(height)).min(side);
    let over_black = |pixel| Background::BLACK.flatten(premultiply(pixel));
    let laid = (!image.is_opaque()).then(|| Vec::from_iter(image.pixels().iter().copied().map(over_black)));
    let view =
        ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, laid.as_deref().unwrap_or(image.pixels()).as_flattened());
    imageops::thumbnail(&view.expect("four bytes a pixel"), scaled(width), scaled(height))
}

/// A JPEG.
pub fn encode(image: &Image) -> Vec<u8> {
    jpeg::encode(&shrunk(image, LONGEST_SIDE).into(), QUALITY, false).expect("it is small, and memory takes any bytes")
}
