//! Animated GIF, APNG and WebP.

use std::io::Cursor;
use std::sync::Arc;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::LoopCount;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageReader};

use super::gif::{self as gifs, Player};
use super::still::Profile;
use crate::frame::{Image, Size};

pub struct Animation {
    bytes: Arc<[u8]>,
    format: ImageFormat,
    pub size: Size,
    /// In seconds, as browsers play them. There is at least one.
    pub delays: Vec<f64>,
    /// Whether a later frame could show through where the first does not.
    pub may_open_holes: bool,
}

impl Animation {
    /// Reads the frames' headers alone. Nothing, for a file that has no times. An error is the cause alone.
    pub fn of(bytes: &[u8]) -> Result<Option<Self>, String> {
        let mut takes_back = false;
        let (format, mut delays) = match image::guess_format(bytes) {
            Ok(format @ ImageFormat::Gif) => {
                (format, gifs::delays(bytes, &mut takes_back).map_err(|cause| cause.to_string())?)
            }
            Ok(format @ ImageFormat::Png) => (format, png_delays(bytes)?),
            Ok(format @ ImageFormat::WebP) => (format, webp_delays(bytes)?),
            _ => return Ok(None),
        };
        if delays.is_empty() {
            return Ok(None);
        }
        delays.iter_mut().filter(|delay| **delay < 0.011).for_each(|delay| *delay = 0.1);
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
        let decoder = decoder.map_err(|cause| cause.to_string())?;
        let may_open_holes = if format == ImageFormat::Gif { takes_back } else { decoder.color_type().has_alpha() };
        let (width, height) = decoder.dimensions();
        let size = Size::new(width, height).checked().map_err(|error| error.message().to_owned())?;
        Ok(Some(Self { bytes: bytes.into(), format, size, delays, may_open_holes }))
    }

    /// How often it plays, unless for ever.
    pub fn plays(&self) -> Option<u32> {
        let count = match self.format {
            // A GIF counts the plays after the first, and `image` takes one that has no count for endless.
            ImageFormat::Gif => {
                let gif::Repeat::Finite(again) = gif::Decoder::new(&*self.bytes).ok()?.repeat() else { return None };
                return Some(u32::from(again) + 1);
            }
            ImageFormat::Png => PngDecoder::new(Cursor::new(&self.bytes)).ok()?.apng().ok()?.loop_count(),
            _ => WebPDecoder::new(Cursor::new(&self.bytes)).ok()?.loop_count(),
        };
        if let LoopCount::Finite(plays) = count { Some(plays.get()) } else { None }
    }

    /// Each frame in sRGB, whatever the file's colour profile.
    pub(super) fn frames_in_srgb(&self) -> Result<impl Iterator<Item = Result<Image, String>> + use<>, String> {
        let profile = Profile::of(&self.bytes);
        Ok(self.frames()?.map(move |frame| frame.map(|image| Profile::apply(profile.as_ref(), image))))
    }

    /// Each frame, laid over those before it.
    pub fn frames(&self) -> Result<Box<dyn Iterator<Item = Result<Image, String>>>, String> {
        let file = Cursor::new(self.bytes.clone());
        let frames = match self.format {
            ImageFormat::Gif => {
                let mut player = Player::new(self.bytes.clone(), self.size)?;
                return Ok(Box::new(std::iter::from_fn(move || player.next_frame().transpose())));
            }
            ImageFormat::Png => PngDecoder::new(file).and_then(PngDecoder::apng).map(AnimationDecoder::into_frames),
            _ => WebPDecoder::new(file).map(AnimationDecoder::into_frames),
        };
        let frames = frames.map_err(|cause| cause.to_string())?;
        Ok(Box::new(frames.map(|frame| frame.map(|it| it.into_buffer().into()).map_err(|cause| cause.to_string()))))
    }
}

const CUT_SHORT: &str = "it is cut short";

fn png_delays(bytes: &[u8]) -> Result<Vec<f64>, String> {
    let (mut rest, mut delays, mut is_animated) = (&bytes[8..], Vec::new(), false);
    while let Some((&[a, b, c, d, ref name @ ..], after)) = rest.split_first_chunk::<8>() {
        let length = u32::from_be_bytes([a, b, c, d]) as usize;
        match (name, after.get(..length)) {
            (b"IEND", _) => return Ok(delays),
            (b"IDAT", _) if !is_animated => return Ok(Vec::new()),
            (b"acTL", _) => is_animated = true,
            (b"fcTL", Some(&[.., a, b, c, d, _, _])) => {
                let parts = u16::from_be_bytes([c, d]);
                delays.push(f64::from(u16::from_be_bytes([a, b])) / f64::from(if parts == 0 { 100 } else { parts }));
            }
            _ => {}
        }
        rest = after.get(length.saturating_add(4)..).unwrap_or_default();
    }
    Err(CUT_SHORT.into())
}

fn webp_delays(bytes: &[u8]) -> Result<Vec<f64>, String> {
    let stated = u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]) as usize;
    let (mut rest, mut delays) = (bytes[8..].get(4..stated).ok_or(CUT_SHORT)?, Vec::new());
    while let Some((&[ref name @ .., a, b, c, d], after)) = rest.split_first_chunk::<8>() {
        if let (b"ANMF", Some(&[low, middle, high])) = (name, after.get(12..15)) {
            delays.push(f64::from(u32::from_le_bytes([low, middle, high, 0])) / 1000.0);
        }
        rest = after.get((u32::from_le_bytes([a, b, c, d]) as usize).next_multiple_of(2)..).unwrap_or_default();
    }
    Ok(delays)
}
