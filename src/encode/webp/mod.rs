//! WebP, still or animated. Each frame is cropped to what changed and coded by itself, so all are coded side by side.

mod codec;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::region::Region;
use super::{Clip, Destination, Finished, Frame, Options, Sink};
use crate::frame::Image;
use crate::host::Files;
use crate::host::staged::Output;
use crate::{Error, Result};
use codec::Coding;

const LONGEST_SIDE: u32 = 16_383;
/// In milliseconds, as 24 bits hold.
const LONGEST_DELAY: u64 = (1 << 24) - 1;
/// Flat art of so few colours is smaller without loss.
const FEW_COLORS: usize = 32;
/// The XMP that ends the file, before and after the version.
const SOFTWARE: [&str; 2] = [
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\
     <rdf:Description xmlns:xmp='http://ns.adobe.com/xap/1.0/' xmp:CreatorTool='fragreel ",
    "'/></rdf:RDF></x:xmpmeta>",
];

/// Whether any version of this program wrote this whole file. Editors drop or rewrite what says so.
pub(super) fn is_ours(file: &[u8]) -> bool {
    memchr::memmem::rfind(file, SOFTWARE[0].as_bytes()).is_some()
}

/// A coded rectangle, and the frame from which it shows.
struct Patch {
    region: Region,
    chunks: Vec<u8>,
    first: usize,
}

pub(super) struct Webp {
    output: Output,
    body: Body,
    clip: Clip,
    options: Options,
    last: Option<Arc<Frame>>,
    frames_seen: usize,
    /// It lasts until the picture next changes.
    shown: Option<Patch>,
}

impl Webp {
    pub fn open(destination: &Destination, clip: &Clip, options: Options, files: &Files) -> Result<Self> {
        if clip.size.width.max(clip.size.height) > LONGEST_SIDE {
            return Err(Error::usage(format!("a WebP has at most {LONGEST_SIDE} pixels a side, not {}", clip.size)));
        }
        let (output, body, clip) = (files.create(destination.path())?, Body::new()?, clip.clone());
        Ok(Self { output, body, clip, options, last: None, frames_seen: 0, shown: None })
    }

    fn coding(&self, image: &Image) -> Coding {
        let quality = self.options.quality;
        let is_flat = || quality >= Options::DEFAULT_QUALITY.into() && has_few_colors(image);
        if quality >= 100.0 || self.clip.grid.is_some() || is_flat() {
            return Coding::Lossless;
        }
        // libwebp's own 80 leaves blocks in dark gradients, so our default is its 90.
        Coding::Lossy((quality * 1.125).min(50.0 + quality / 2.0))
    }

    /// Nothing, if the frame is the same as the one before it.
    fn patch(&self, before: Option<&Arc<Frame>>, frame: &Frame, first: usize) -> Result<Option<Patch>> {
        let (image, size) = (frame.picture()?.to_image(), self.clip.size);
        let changed = match before {
            Some(before) => Region::changed(before.picture()?.to_image().pixels(), image.pixels(), size),
            None => Some(Region::whole(size)),
        };
        let Some(Region { columns, rows }) = changed else { return Ok(None) };
        // Offsets are stored halved.
        let region = Region { columns: columns.start & !1..columns.end, rows: rows.start & !1..rows.end };
        let chunks = codec::encode(region.cut(image.pixels(), size.width), region.size(), self.coding(&image))?;
        Ok(Some(Patch { region, chunks, first }))
    }

    /// Writes the patch that shows until frame `end`. Rounding times rather than delays keeps the clip's length.
    fn put_shown(&mut self, end: usize) -> Result<()> {
        /// It replaces what lies under it, alpha too, and stays.
        const NO_BLENDING: u8 = 2;
        let Some(Patch { region, chunks, first }) = self.shown.take() else { return Ok(()) };
        let milliseconds = |frame: usize| (frame as f64 * 1000.0 / self.clip.timeline.fps).round() as u64;
        let (mut left, size) = (milliseconds(end) - milliseconds(first), region.size());
        let corner = [region.columns.start, region.rows.start].map(|offset| offset as u32 / 2);
        while left > 0 {
            let delay = left.min(LONGEST_DELAY);
            let fields = [corner[0], corner[1], size.width - 1, size.height - 1, delay as u32].map(three_bytes);
            self.body.put(&chunk(b"ANMF", &[fields.as_flattened(), &[NO_BLENDING], &chunks]))?;
            left -= delay;
        }
        Ok(())
    }

    fn is_animated(&self) -> bool {
        self.clip.timeline.frames > 1
    }

    /// The chunks before the frames.
    fn header(&self) -> Vec<u8> {
        const ALPHA: u8 = 0x10;
        const XMP: u8 = 0x04;
        const ANIMATION: u8 = 0x02;
        let flags = XMP | (u8::from(self.clip.transparent) * ALPHA) | (u8::from(self.is_animated()) * ANIMATION);
        let size = [self.clip.size.width - 1, self.clip.size.height - 1].map(three_bytes);
        let mut header = chunk(b"VP8X", &[&[flags, 0, 0, 0], size.as_flattened()]);
        if self.is_animated() {
            header.extend(chunk(b"ANIM", &[&[0; 4], &self.options.repeat.plays().to_le_bytes()]));
        }
        header
    }
}

impl Sink for Webp {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        let patches = frames.par_iter().enumerate().map(|(index, frame)| {
            let before = index.checked_sub(1).map_or(self.last.as_ref(), |before| frames.get(before));
            self.patch(before, frame, self.frames_seen + index)
        });
        for patch in patches.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            self.put_shown(patch.first)?;
            self.shown = Some(patch);
        }
        self.frames_seen += frames.len();
        self.last = frames.last().or(self.last.as_ref()).cloned();
        stated_length(self.body.len()).map(drop)
    }

    fn written(&self) -> u64 {
        self.body.len()
    }

    fn finish(mut self: Box<Self>) -> Result<Finished> {
        match &self.shown {
            Some(only) if !self.is_animated() => self.body.put(&only.chunks)?,
            _ => self.put_shown(self.frames_seen)?,
        }
        self.body.put(&chunk(b"XMP ", &[SOFTWARE.join(env!("CARGO_PKG_VERSION")).as_bytes()]))?;
        let header = self.header();
        let length = stated_length(4 + header.len() as u64 + self.body.len())?;
        let start = [b"RIFF", &length.to_le_bytes()[..], b"WEBP", &header].concat();
        self.output.put(&start)?;
        self.body.copy_to(&mut self.output).map_err(|cause| self.output.error(cause))?;
        self.output.finish()
    }
}

fn stated_length(bytes: u64) -> Result<u32> {
    u32::try_from(bytes).map_err(|_| Error::failed("a WebP cannot be larger than 4 GB").hint("write a video instead"))
}

fn has_few_colors(image: &Image) -> bool {
    let mut seen = FxHashSet::default();
    image.pixels().chunk_by(|a, b| a == b).all(|run| !seen.insert(run[0]) || seen.len() <= FEW_COLORS)
}

fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let data = parts.concat();
    [name, &(data.len() as u32).to_le_bytes()[..], &data, &[0][..data.len() % 2]].concat()
}

fn three_bytes(value: u32) -> [u8; 3] {
    let [low, middle, high, _] = value.to_le_bytes();
    [low, middle, high]
}
