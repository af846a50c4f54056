//! Output formats, and the frames that they take. A sink takes a clip's frames in order, a batch at a time, and writes
//! one destination.
//!
//! Sinks spread a batch over rayon's threads and never wait for each other, so a pipeline is one `rayon::join` of
//! shading the next batch and writing this one. The bytes depend neither on the batches nor on the threads.

mod body;
mod destination;
mod format;
mod gif;
pub(crate) mod jpeg;
mod png;
mod recognize;
mod region;
mod still;
mod stream;
#[cfg(test)]
mod tests;
mod video;
mod webp;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::png::{ClipRecord, encode_png, is_our_png, is_our_png_at};
pub(crate) use destination::Destination;
pub use format::{Element, Format};
pub(crate) use recognize::refuse_to_replace_others;

use crate::frame::{Image, Indexed, Rgba16, Size, Sound, Timeline};
use crate::host::Files;
use crate::host::staged::Finished;
use crate::{Error, Result};

/// A frame as an image.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// With straight alpha.
    Rgba(Image),
    /// Painted from a glyph atlas. A GIF stores it exactly.
    Indexed(Indexed),
}

impl Picture {
    /// With a colour for each pixel.
    pub fn to_image(&self) -> Cow<'_, Image> {
        match self {
            Self::Rgba(image) => Cow::Borrowed(image),
            Self::Indexed(indexed) => Cow::Owned(indexed.to_image()),
        }
    }
}

/// One frame, in the forms that its sinks need: see [`Format::is_text`].
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The image.
    pub picture: Option<Picture>,
    /// Lines that each end in a line feed, perhaps with ANSI colours.
    pub text: Option<String>,
    /// The picture's pixels in 16 bits, where the job asks for that depth.
    pub deep: Option<Vec<Rgba16>>,
}

impl Frame {
    fn picture(&self) -> Result<&Picture> {
        self.picture.as_ref().ok_or_else(|| Error::usage("this format needs frames with pixels"))
    }

    fn deep_pixels(&self) -> Result<Cow<'_, [Rgba16]>> {
        let widen = |pixel: &[u8; 4]| pixel.map(|level| u16::from(level) * 257);
        Ok(match &self.deep {
            Some(pixels) => pixels.into(),
            None => self.picture()?.to_image().pixels().iter().map(widen).collect(),
        })
    }

    fn text(&self) -> Result<&str> {
        self.text.as_deref().ok_or_else(|| Error::usage("this format needs a text mode").hint("add --mode ascii"))
    }
}

impl From<Image> for Frame {
    fn from(image: Image) -> Self {
        Self { picture: Some(Picture::Rgba(image)), ..Self::default() }
    }
}

/// What a sink is about to be given.
#[derive(Clone, Debug)]
pub struct Clip {
    /// Of every picture, in pixels.
    pub size: Size,
    /// When each frame is sampled.
    pub timeline: Timeline,
    /// The frames that this run makes: all of them, unless it is a shard of a PNG sequence.
    pub part: Range<usize>,
    /// Whether any pixel may be less than opaque.
    pub transparent: bool,
    /// In a text mode, the terminal columns and rows that a frame fills.
    pub grid: Option<Size>,
    /// A hash of what decides the pixels, by which a sequence's frames know one another.
    pub run: String,
    /// A video's soundtrack, as long as the clip.
    pub sound: Option<Sound>,
}

impl Clip {
    /// Whole, opaque and in pixels.
    pub fn new(size: Size, timeline: Timeline) -> Self {
        Self {
            size,
            timeline,
            part: 0..timeline.frames,
            transparent: false,
            grid: None,
            run: String::new(),
            sound: None,
        }
    }

    /// How many frames to hand over at once: enough to occupy every thread, in bounded memory.
    pub fn batch_len(&self) -> usize {
        /// 64 MB as RGBA, for each 8 threads.
        const MOST_PIXELS: usize = 1 << 24;
        /// Below this, handing over a batch costs as much as encoding it.
        const FEWEST_PIXELS: usize = 1 << 20;
        let (threads, area) = (rayon::current_num_threads(), self.size.area().max(1));
        // A text frame takes far less work and memory than its pixels suggest.
        let fewest = if self.grid.is_some() { 8 * FEWEST_PIXELS } else { FEWEST_PIXELS };
        let wanted = (2 * threads).max((fewest / area).min(64));
        let (most, frames) = (wanted.min(MOST_PIXELS * threads.div_ceil(8) / area).max(1), self.part.len().max(1));
        // Evenly, so that the last batch is no shorter than the rest.
        frames.div_ceil(frames.div_ceil(most))
    }
}

/// How often an animation plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    /// It never stops.
    #[default]
    Forever,
    /// In all, so 1 plays once and stops.
    Times(std::num::NonZeroU16),
}

impl Repeat {
    /// As APNG and WebP store it, with 0 for no end.
    fn plays(self) -> u16 {
        match self {
            Self::Forever => 0,
            Self::Times(plays) => plays.get(),
        }
    }
}

impl fmt::Display for Repeat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forever => out.write_str("forever"),
            Self::Times(plays) => plays.fmt(out),
        }
    }
}

impl FromStr for Repeat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("forever") {
            return Ok(Self::Forever);
        }
        let wrong = |_| Error::usage(format!("`{text}` is not a number of plays: write forever, or 1 to 65535"));
        text.parse().map(Self::Times).map_err(wrong)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Options {
    /// From 1 to 100.
    pub quality: f32,
    pub repeat: Repeat,
    /// Frames come with [`Frame::deep`].
    pub is_deep: bool,
}

impl Options {
    pub const DEFAULT_QUALITY: u8 = 80;
}

impl Default for Options {
    fn default() -> Self {
        Self { quality: Self::DEFAULT_QUALITY.into(), repeat: Repeat::Forever, is_deep: false }
    }
}

/// Nothing appears at the destination until it is published: dropping a sink leaves the previous export as it was.
pub(crate) trait Sink: Send {
    /// The only frames that it looks at, if not all. The others may be empty.
    fn picks(&self) -> Option<&[usize]> {
        None
    }

    /// Takes the next frames of [`Clip::part`].
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()>;

    /// Replaces [`Clip::run`] in what it has written.
    fn rename_run(&mut self, _run: &str) -> Result<()> {
        Ok(())
    }

    /// Its bytes so far, which may lag behind the frames. A size limit gives up early by them.
    fn written(&self) -> u64 {
        0
    }

    fn finish(self: Box<Self>) -> Result<Finished>;
}

/// Fails now, before anything is shaded, if the destination cannot be written. Makes missing folders.
pub(crate) fn open(destination: &Destination, clip: &Clip, options: Options, files: &Files) -> Result<Box<dyn Sink>> {
    if clip.part != (0..clip.timeline.frames) && destination.format() != Format::Sequence {
        return Err(Error::usage(format!("{destination} cannot hold a part of a clip"))
            .hint("write each shard to one folder of PNG frames, then join them with `fragreel assemble`"));
    }
    Ok(match destination.format() {
        Format::Gif => Box::new(gif::Gif::open(destination, clip, options, files)?),
        Format::Png | Format::Jpeg => Box::new(still::Still::open(destination, clip, options, files)?),
        Format::Webp => Box::new(webp::Webp::open(destination, clip, options, files)?),
        Format::Sequence => Box::new(png::Sequence::open(destination, clip, files)?),
        Format::Apng => Box::new(png::Animation::open(destination, clip, options, files)?),
        Format::Mp4 | Format::Webm | Format::Mov => Box::new(video::Video::open(destination, clip, options, files)?),
        Format::Raw => Box::new(stream::Raw::open(destination, files)?),
        Format::Txt => Box::new(stream::Txt::open(destination, files)?),
        Format::Cast => Box::new(stream::Cast::open(destination, clip, files)?),
        Format::Sheet => Box::new(png::Sheet::open(destination, clip, files)?),
    })
}
