//! Still images.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageReader};
use moxcms::{ColorProfile, Layout, Transform8BitExecutor};

use super::hdr;
use crate::frame::{Image, Rgba8, Size};
use crate::{Error, Result};

/// A PNG, JPEG, WebP, GIF or BMP, turned as its EXIF orientation says. `name` is for messages.
pub fn decode_dynamic(bytes: &[u8], name: impl Display) -> Result<DynamicImage> {
    let broken = |cause: &dyn Display| Error::unreadable("image", &name, cause);
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or_else(|| broken(&"it is not a PNG, JPEG, WebP, GIF or BMP file"))?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(|e| broken(&e))?;
    let (width, height) = decoder.dimensions();
    Size::new(width, height).checked().map_err(|error| broken(&error.message()))?;
    let orientation = decoder.orientation().map_err(|error| broken(&error))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| broken(&error))?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// The same in 8 bits.
pub fn decode_image(bytes: &[u8], name: impl Display) -> Result<Image> {
    Ok(decode_dynamic(bytes, name)?.into_rgba8().into())
}

/// The same in sRGB, as a viewer shows it.
pub(super) fn decode_shown(bytes: &[u8], name: impl Display) -> Result<Image> {
    let image = match decode_dynamic(bytes, name)? {
        DynamicImage::ImageRgb32F(light) => {
            let pixels = light.pixels().map(|pixel| hdr::show_light(pixel.0.into())).collect();
            return Ok(Image::from_pixels(Size::new(light.width(), light.height()), pixels));
        }
        other => Image::from(other.into_rgba8()),
    };
    Ok(Profile::apply(Profile::of(bytes).as_ref(), image))
}

/// The pixels as a viewer shows them, if the file has a colour profile, as screenshots and phones' photographs do.
pub fn in_srgb(file: &[u8], pixels: &[Rgba8]) -> Option<Vec<Rgba8>> {
    Profile::of(file)?.convert(pixels)
}

/// From a file's colours to sRGB.
pub(super) struct Profile(Arc<Transform8BitExecutor>);

impl Profile {
    pub fn of(file: &[u8]) -> Option<Self> {
        let mut decoder = ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?.into_decoder().ok()?;
        let (from, to) = (ColorProfile::new_from_slice(&decoder.icc_profile().ok()??).ok()?, ColorProfile::new_srgb());
        from.create_transform_8bit(Layout::Rgba, &to, Layout::Rgba, Default::default()).ok().map(Self)
    }

    pub fn apply(profile: Option<&Self>, image: Image) -> Image {
        let converted = profile.and_then(|profile| profile.convert(image.pixels()));
        converted.map(|pixels| Image::from_pixels(image.size(), pixels)).unwrap_or(image)
    }

    fn convert(&self, pixels: &[Rgba8]) -> Option<Vec<Rgba8>> {
        let mut converted = pixels.to_vec();
        self.0.transform(pixels.as_flattened(), converted.as_flattened_mut()).ok()?;
        // An sRGB profile of the file's own changes nothing but the rounding.
        let differs = |(old, new): (&u8, &u8)| old.abs_diff(*new) > 1;
        pixels.as_flattened().iter().zip(converted.as_flattened()).any(differs).then_some(converted)
    }
}

impl From<image::RgbaImage> for Image {
    fn from(image: image::RgbaImage) -> Self {
        let size = Size::new(image.width(), image.height());
        let pixels = bytemuck::try_cast_vec(image.into_raw()).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Self::from_pixels(size, pixels)
    }
}
