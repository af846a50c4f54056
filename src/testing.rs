//! Pictures and damaged texts for unit tests, and other decoders to read ours back with.

#[path = "../tests/common/damage.rs"]
mod damage;

use std::io::Cursor;

pub use damage::{damaged, try_seeds};
use image::AnimationDecoder;

use crate::frame::{Image, Rgba8, Size};

pub fn paint(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> Rgba8) -> Image {
    Image::from_pixels(Size::new(width, height), (0..width * height).map(|at| pixel(at % width, at / width)).collect())
}

/// Each frame of a GIF as it is shown, with its delay in hundredths of a second.
pub fn play(gif: &[u8]) -> Vec<(Image, u32)> {
    let frames = image::codecs::gif::GifDecoder::new(Cursor::new(gif)).unwrap().into_frames().map(Result::unwrap);
    frames.map(|frame| (frame.buffer().clone().into(), frame.delay().numer_denom_ms().0 / 10)).collect()
}

/// The root of the mean squared difference, in levels.
pub fn error(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    (a.iter().zip(b).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum::<f64>() / a.len() as f64).sqrt()
}
