//! The services that make and measure bitmaps.

use std::io::Cursor;
use std::rc::Rc;
use std::sync::Arc;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader};

use super::call::lacking;
use super::services::{size_at, with_context};
use super::{Call, Fault, Outcome, Reply};
use crate::Error;
use crate::browser::site::Purpose;
use crate::browser::surface::{Alpha, Bitmap};
use crate::frame::{Rgba8, Size};
use crate::media::{decode_dynamic, decode_image, in_srgb};

/// The pixels of the image or the canvas that an argument is.
pub fn bitmap_at(call: &Call, index: usize) -> Outcome<Arc<Bitmap>> {
    match call.object::<Arc<Bitmap>>(index) {
        Some(bitmap) => Ok(Arc::clone(&bitmap)),
        None => with_context(call, index, |context| Ok(context.bitmap(call.tab)?)),
    }
}

fn image_reply(call: &Call, size: Size, pixels: Vec<Rgba8>, alpha: Alpha) -> Outcome {
    Ok(Rc::new(Bitmap::new(size, pixels, alpha, &call.tab.budget)?).into())
}

/// After the address comes whether the image is only a background, which a page's picture can do without.
pub fn load_image(call: &Call) -> Outcome {
    let is_background = call.flag(1);
    let purpose = if is_background { Purpose::Background } else { Purpose::Image };
    let Some((_, resource)) = call.tab.read(&call.text(0), purpose) else { return Ok(Reply::Null) };
    let image = match decode_image(&resource.bytes, &resource.name) {
        Ok(image) => image,
        Err(error) => {
            match beyond_us(&resource.bytes, &error) {
                Some(ours) if !is_background => return Err(ours.into()),
                ours => call.tab.report(call.here(ours.unwrap_or(error))),
            }
            return Ok(Reply::Null);
        }
    };
    let bitmap = |pixels| Bitmap::new(image.size(), pixels, Alpha::Straight, &call.tab.budget);
    let mut shown = bitmap(image.pixels().to_vec())?;
    if is_deep_png(&resource.bytes) {
        let deep = decode_dynamic(&resource.bytes, &resource.name)?.into_rgba16().as_chunks().0.to_vec();
        let memory = call.tab.budget.reserve(size_of_val(&*deep))?;
        Arc::get_mut(&mut shown).expect("it has just been made").deep = Some((deep, memory));
    }
    if let Some(converted) = in_srgb(&resource.bytes, image.pixels()) {
        let unconverted = std::mem::replace(&mut shown, bitmap(converted)?);
        Arc::get_mut(&mut shown).expect("it has just been made").unconverted = Some(unconverted);
    }
    Ok(Rc::new(shown).into())
}

/// From its header. An illustration that cannot be had only takes no room, so nothing is said of it.
pub fn measure_image(call: &Call) -> Outcome {
    let measure = || {
        let (_, file) = call.tab.site.borrow().read(&call.text(0), Purpose::Background)?.ok()?;
        let (width, height) = dimensions_of(&file.bytes)?;
        Some(Reply::from_iter([width, height]))
    };
    Ok(measure().into())
}

fn dimensions_of(file: &[u8]) -> Option<(u32, u32)> {
    ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?.into_dimensions().ok()
}

/// Height maps come so.
fn is_deep_png(file: &[u8]) -> bool {
    /// After the signature, and the first chunk's length, name, width and height.
    const BIT_DEPTH_AT: usize = 24;
    file.starts_with(b"\x89PNG") && file.get(BIT_DEPTH_AT) == Some(&16)
}

/// The error to give for a file that a browser would have decoded.
fn beyond_us(file: &[u8], error: &Error) -> Option<Error> {
    let format = match image::guess_format(file).ok() {
        Some(ImageFormat::Avif) => "AVIF",
        Some(ImageFormat::Ico) => "ICO",
        None if memchr::memmem::find(file, b"<svg").is_some() => "SVG",
        _ => return dimensions_of(file).and_then(|(x, y)| Size::new(x, y).checked().err()).map(|_| error.clone()),
    };
    Some(lacking(format_args!("an image in the {format} format")))
}

pub fn image_from_bytes(call: &Call) -> Outcome {
    let size = size_at(call, 1);
    let pixels = call.bytes(0, |bytes, _| bytes.as_chunks().0.to_vec())?;
    if pixels.len() != size.area() || size.checked().is_err() {
        return Err(call.wrong(0, "four bytes for each pixel"));
    }
    image_reply(call, size, pixels, Alpha::Straight)
}

pub fn freeze_image(call: &Call) -> Outcome {
    let bitmap = bitmap_at(call, 0)?;
    if !call.flag(1) {
        return Ok(Rc::new(bitmap).into());
    }
    let flipped = bitmap.pixels(bitmap.alpha)?.rchunks(bitmap.size.width as usize).flatten().copied().collect();
    image_reply(call, bitmap.size, flipped, bitmap.alpha)
}

pub fn image_size(call: &Call) -> Outcome {
    let size = match call.object::<Arc<Bitmap>>(0) {
        Some(bitmap) => bitmap.size,
        None => with_context(call, 0, |context| Ok(context.surface().size))?,
    };
    Ok(Reply::from_iter([size.width, size.height]))
}

pub fn encode_png(call: &Call) -> Outcome {
    let (bitmap, mut png) = (bitmap_at(call, 0)?, Vec::new());
    let (pixels, Size { width, height }) = (bitmap.pixels(Alpha::Straight)?, bitmap.size);
    let written = PngEncoder::new(&mut png).write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8);
    written.map_err(|cause| Fault::Type(cause.to_string()))?;
    Ok(Reply::Bytes(png))
}
