//! MP4, WebM and ProRes. The user's ffmpeg encodes them, and an MP4 is made here if it cannot.

mod builtin;
mod external;
mod flac;
mod h264;
mod mp4;
mod yuv;

use std::sync::Arc;

use rayon::prelude::*;

use super::{Clip, Destination, Finished, Format, Frame, Options, Sink};
use crate::host::Files;
use crate::host::staged::Output;
use crate::media::ffmpeg;
use crate::{Error, Result};
use builtin::Builtin;
use external::{External, Failure};
use yuv::Alpha;

/// The name of the video track, by which a file is known to be ours.
pub(super) const TRACK_NAME: &str = "fragreel";

/// How frames are handed to an encoder.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Yuv(Alpha),
    Rgba,
    /// Sixteen bits a channel, in this machine's byte order.
    DeepRgba,
}

enum Encoder {
    External(External),
    Builtin(Box<Builtin>),
}

pub(super) struct Video {
    // First, so that ffmpeg has stopped before its file is removed.
    encoder: Encoder,
    output: Output,
    format: Format,
    clip: Clip,
    quality: f32,
    layout: Layout,
    /// An ffmpeg shows that it is broken, or lacks an encoder, only after the first frames, so an MP4 keeps those.
    opening: Option<Vec<Vec<u8>>>,
    notes: Vec<String>,
}

impl Video {
    pub fn open(destination: &Destination, clip: &Clip, options: Options, files: &Files) -> Result<Self> {
        let (output, format, quality) = (files.create(destination.path())?, destination.format(), options.quality);
        let layout = match (format, clip.transparent) {
            (Format::Mov, _) if options.is_deep && clip.grid.is_none() => Layout::DeepRgba,
            (Format::Mov, _) => Layout::Rgba,
            (_, false) => Layout::Yuv(Alpha::Opaque),
            (Format::Webm, true) => Layout::Yuv(Alpha::FourthPlane),
            (_, true) => Layout::Yuv(Alpha::OverBlack),
        };
        let (size, mut notes) = (yuv::even(clip.size), Vec::new());
        if size != clip.size && format != Format::Mov {
            notes.push(format!("the video is {size}, with its last row or column repeated: video needs even sizes"));
        }
        if layout == Layout::Yuv(Alpha::OverBlack) {
            notes.push("the MP4 has a black background: it cannot be transparent, but WebM, WebP and .mov can".into());
        }
        let encoder = match External::start(format, clip, layout, quality, &output) {
            Ok(external) => Encoder::External(external),
            Err(error) => {
                notes.extend(do_without_ffmpeg(format, error)?);
                Encoder::Builtin(Builtin::new(clip, quality)?.into())
            }
        };
        let opening = (format == Format::Mp4 && matches!(encoder, Encoder::External(_))).then(Vec::new);
        Ok(Self { encoder, output, format, clip: clip.clone(), quality, layout, opening, notes })
    }

    fn lay_out(&self, frame: &Frame) -> Result<Vec<u8>> {
        Ok(match self.layout {
            Layout::Yuv(alpha) => yuv::planes(&frame.picture()?.to_image(), alpha),
            Layout::Rgba => frame.picture()?.to_image().bytes().to_vec(),
            Layout::DeepRgba => bytemuck::cast_slice(&frame.deep_pixels()?).to_vec(),
        })
    }

    fn encode(&mut self, frame: Vec<u8>) -> Result<()> {
        /// More frames than ffmpeg reads ahead, and more bytes than a pipe holds.
        const OPENING: (usize, usize) = (4, 4 << 20);
        let fed = match &mut self.encoder {
            Encoder::Builtin(builtin) => return builtin.encode(&frame),
            Encoder::External(external) => external.feed(&frame),
        };
        self.opening.take_if(|kept| kept.len() > OPENING.0 + OPENING.1 / frame.len());
        if let Some(kept) = &mut self.opening {
            kept.push(frame);
        }
        fed.or_else(|failure| self.fall_back(failure))
    }

    fn fall_back(&mut self, failure: Failure) -> Result<()> {
        let note = match failure {
            Failure::Lacks(encoder) if self.opening.is_some() => Some(format!(
                "this ffmpeg has no {encoder} encoder, so the built-in one is used, whose files are larger"
            )),
            Failure::Lacks(encoder) => {
                return Err(Error::failed(format!(
                    "this ffmpeg has no {encoder} encoder, which a .{} needs",
                    self.format
                ))
                .hint("install a full build of ffmpeg, or write .mp4 or .webp, which need no other program"));
            }
            Failure::NeverRan(error) if self.opening.is_some() || self.format != Format::Mp4 => {
                do_without_ffmpeg(self.format, error)?
            }
            Failure::NeverRan(error) | Failure::Other(error) => return Err(error),
        };
        self.notes.extend(note);
        self.encoder = Encoder::Builtin(Builtin::new(&self.clip, self.quality)?.into());
        self.opening.take().into_iter().flatten().try_for_each(|frame| self.encode(frame))
    }
}

/// Only an MP4 can. Returns the note, if the user asked for an ffmpeg by name.
fn do_without_ffmpeg(format: Format, error: Error) -> Result<Option<String>> {
    match format {
        Format::Mp4 => Ok(ffmpeg::is_named().then(|| format!("{}; the built-in encoder is used", error.message()))),
        _ => Err(error.hint(".mp4, .webp, .gif and .apng need no other program")),
    }
}

impl Sink for Video {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        let laid_out = frames.par_iter().map(|frame| self.lay_out(frame)).collect::<Result<Vec<_>>>()?;
        laid_out.into_iter().try_for_each(|frame| self.encode(frame))
    }

    fn written(&self) -> u64 {
        match &self.encoder {
            Encoder::External(external) => external.written(),
            Encoder::Builtin(builtin) => builtin.written(),
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Finished> {
        if let Encoder::External(external) = &mut self.encoder {
            external.wait().or_else(|failure| self.fall_back(failure))?;
        }
        let bytes = match self.encoder {
            Encoder::External(external) => external.deliver(&mut self.output),
            Encoder::Builtin(builtin) => builtin.deliver(&mut self.output),
        };
        let bytes = bytes.map_err(|cause| self.output.error(cause))?;
        let mut finished = self.output.finish()?.with_notes(self.notes);
        finished.bytes = bytes;
        Ok(finished)
    }
}
