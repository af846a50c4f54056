//! One picture, with all that decides how a viewer shows it.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder};

use super::tags::color_space;
use crate::frame::{Image, Size};
use crate::host::{Files, Shown};
use crate::media::{Animation, decode_dynamic};
use crate::{Error, Result};

pub struct Still {
    pub image: Image,
    /// The same pixels, if the file has more than 8 bits a channel.
    pub deep: Option<Vec<[u16; 4]>>,
    /// What its numbers mean, unless that is sRGB.
    pub color_space: Option<String>,
    /// It is only the first frame of its file.
    pub moves_on: bool,
    /// The file that holds this frame and no other.
    pub file: Option<PathBuf>,
    /// How long an animation shows it.
    pub seconds: Option<f64>,
}

impl From<Image> for Still {
    fn from(image: Image) -> Self {
        Self { image, deep: None, color_space: None, moves_on: false, file: None, seconds: None }
    }
}

impl Still {
    pub fn read(path: &Path, files: &Files) -> Result<Self> {
        let bytes = files.read(path)?;
        let still = Self::decode(path, &bytes)?;
        let moves_on = Animation::of(&bytes).is_ok_and(|animation| animation.is_some());
        Ok(Self { color_space: color_space(&bytes), moves_on, file: Some(path.into()), ..still })
    }

    fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let png = PngDecoder::new(Cursor::new(bytes)).ok();
        if let Some(decoder) = png.filter(|decoder| decoder.color_type() == ColorType::Rgb8) {
            return widened(path, checked(path, decoder)?).map(Self::from);
        }
        let image = decode_dynamic(bytes, path.shown())?;
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        let deep = is_deep.then(|| image.to_rgba16().pixels().map(|pixel| pixel.0).collect());
        Ok(Self { deep, ..Image::from(image.into_rgba8()).into() })
    }
}

/// Any depth and kind of colour becomes 8-bit RGBA.
pub fn read_image(path: &Path, files: &Files) -> Result<Image> {
    Ok(Still::decode(path, &files.read(path)?)?.image)
}

/// The usual case is widened in place: for a large image, a second buffer costs as much as decoding does.
fn widened(path: &Path, decoder: impl ImageDecoder) -> Result<Image> {
    let (width, height) = decoder.dimensions();
    let mut image = Image::new(Size::new(width, height));
    let (area, bytes) = (image.size().area(), image.pixels_mut().as_flattened_mut());
    decoder.read_image(&mut bytes[area..]).map_err(|cause| unreadable(path, cause))?;
    let mut narrow = vec![[0; 3]; width as usize];
    for first in (0..area).step_by(narrow.len()) {
        narrow.as_flattened_mut().copy_from_slice(&bytes[area + 3 * first..][..3 * width as usize]);
        for (wide, &[red, green, blue]) in bytes[4 * first..].as_chunks_mut().0.iter_mut().zip(&narrow) {
            *wide = [red, green, blue, 255];
        }
    }
    Ok(image)
}

fn checked<D: ImageDecoder>(path: &Path, decoder: D) -> Result<D> {
    let (width, height) = decoder.dimensions();
    Size::new(width, height).checked().map(|_| decoder).map_err(|error| unreadable(path, error.message()))
}

pub(super) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::unreadable("image", path.shown(), cause)
}
