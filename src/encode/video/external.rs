//! Encoding through the user's ffmpeg.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Stdio;

use super::yuv::{self, Alpha};
use super::{Layout, TRACK_NAME};
use crate::encode::{Clip, Format};
use crate::frame::Sound;
use crate::host::staged::{Output, Spool};
use crate::media::ffmpeg::{self, Ffmpeg, Stop};
use crate::{Error, Result};

const COLORS: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";

pub enum Failure {
    /// It was built without the encoder of this name.
    Lacks(String),
    NeverRan(Error),
    Other(Error),
}

pub struct External {
    // First, so that it has stopped before its files are removed.
    ffmpeg: Ffmpeg,
    encoder: &'static str,
    file: PathBuf,
    /// The containers need seeking, so what is bound for a pipe goes to a file first.
    spool: Option<Spool>,
    _sound: Option<Spool>,
}

impl External {
    pub fn start(format: Format, clip: &Clip, layout: Layout, quality: f32, output: &Output) -> Result<Self> {
        // On Windows our lock on the staged file would keep ffmpeg out.
        let (file, spool) = match output.staged_path().filter(|_| cfg!(unix)) {
            Some(path) => (path.to_owned(), None),
            None => {
                let spool = Spool::new().map_err(|cause| output.error(cause))?;
                (spool.path().to_owned(), Some(spool))
            }
        };
        let mut command = ffmpeg::command();
        command.args(input(clip, layout).split_whitespace()).stdin(Stdio::piped());
        let sound = clip.sound.as_ref().map(spooled).transpose().map_err(|cause| output.error(cause))?;
        if let Some((Sound { rate, .. }, spool)) = clip.sound.as_ref().zip(sound.as_ref()) {
            command.args(format!("-f s16le -ar {rate} -ac 2 -i").split(' ')).arg(ffmpeg::file(spool.path()));
            command.args(sound_codec(format).split(' '));
        }
        let container = format!("{COLORS} -metadata:s:v handler_name={TRACK_NAME} -fflags +bitexact -f {format}");
        let (encoder, settings) = codec(format, clip, quality);
        command.args(["-c:v", encoder]).args(settings.split_whitespace()).args(container.split(' '));
        let ffmpeg = Ffmpeg::start(command.arg(ffmpeg::file(&file)), &format!("a .{format}"))?;
        Ok(Self { ffmpeg, encoder, file, spool, _sound: sound })
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        if self.ffmpeg.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.wait()?;
        Err(Failure::Other(Error::failed("ffmpeg stopped before the last frame")))
    }

    pub fn written(&self) -> u64 {
        self.file.metadata().map_or(0, |file| file.len())
    }

    pub fn wait(&mut self) -> Result<(), Failure> {
        let said = match self.ffmpeg.wait() {
            // Some versions report a full disk while closing the file, and still exit with 0.
            Ok(said) if !said.contains("Error writing trailer") && !said.contains("Error closing file") => {
                return Ok(());
            }
            Ok(said) | Err(Stop::Failed(said)) => said,
            Err(Stop::NeverRan(error)) => return Err(Failure::NeverRan(error)),
        };
        let unknown = said.split_once("Unknown encoder '").and_then(|(_, rest)| rest.split_once('\''));
        // An encoder's own options are checked before its name is.
        let by_option = said.contains("Unrecognized option").then_some(self.encoder);
        Err(match unknown.map(|(name, _)| name).or(by_option) {
            Some(encoder) => Failure::Lacks(encoder.to_owned()),
            None => Failure::Other(Error::failed(format!("ffmpeg failed:\n{said}"))),
        })
    }

    /// Once it has ended. Returns the file's length.
    pub fn deliver(self, output: &mut Output) -> io::Result<u64> {
        match &self.spool {
            Some(spool) => io::copy(&mut spool.open()?, output),
            None => Ok(self.file.metadata()?.len()),
        }
    }
}

fn spooled(sound: &Sound) -> io::Result<Spool> {
    let spool = Spool::new()?;
    let levels = sound.samples.as_flattened().iter().flat_map(|level| level.to_le_bytes());
    spool.fill(&Vec::from_iter(levels)).map(|()| spool)
}

fn input(clip: &Clip, layout: Layout) -> String {
    let (pixels, size, colors) = match layout {
        Layout::Yuv(Alpha::FourthPlane) => ("yuva420p", yuv::even(clip.size), COLORS),
        Layout::Yuv(_) => ("yuv420p", yuv::even(clip.size), COLORS),
        Layout::Rgba => ("rgba", clip.size, ""),
        Layout::DeepRgba => ("rgba64", clip.size, ""),
    };
    let fps = clip.timeline.fps;
    format!("-v error -y -f rawvideo -probesize 32 -pix_fmt {pixels} -s {size} -framerate {fps} {colors} -i pipe:0")
}

/// Quick settings, with rate factors two below each codec's usual "looks the same" to make up for them.
fn codec(format: Format, clip: &Clip, quality: f32) -> (&'static str, String) {
    const REALTIME: &str = "-row-mt 1 -deadline realtime -cpu-used 6 -lag-in-frames 0";
    const TO_BT709: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,\
                            setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";
    let loss = 100.0 - quality;
    match format {
        // H.264's 0 plays in few places.
        Format::Mp4 => ("libx264", format!("-preset veryfast -crf {:.1} -movflags +faststart", 8.0 + loss * 0.4)),
        Format::Webm => ("libvpx-vp9", format!("{REALTIME} -b:v 0 -crf {:.0}", 12.0 + loss * 0.5)),
        _ => {
            let pixels = if clip.transparent { "yuva444p10le" } else { "yuv444p10le" };
            // A fixed quantiser spares the search for a bit rate, which takes most of the time.
            let profile = "-profile:v 4444 -qscale:v 2 -movflags +faststart+write_colr";
            ("prores_ks", format!("{TO_BT709} -pix_fmt {pixels} {profile}"))
        }
    }
}

fn sound_codec(format: Format) -> &'static str {
    match format {
        Format::Mp4 => "-c:a aac -b:a 192k",
        Format::Webm => "-c:a libopus -ar 48000 -b:a 128k",
        _ => "-c:a pcm_s16le",
    }
}
