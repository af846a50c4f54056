//! Sound files, decoded as far as they are played.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;

use super::ffmpeg::{self, Ffmpeg};
use crate::frame::Sound;
use crate::host::{Files, Shown, kinds};
use crate::{Error, Result};

/// Higher rates are brought down by a whole factor: an MP4 counts them in 16 bits.
const HIGHEST_RATE: u32 = 48_000;

/// Appends the next samples, and says whether there may be more. An error is the cause alone.
type Decoder = Box<dyn FnMut(&mut Vec<[i16; 2]>) -> Result<bool, String> + Send>;

/// It plays again and again from time 0.
pub struct Recording {
    /// For messages.
    name: String,
    rate: u32,
    /// In samples, if it is cut or padded to keep step with pictures.
    length: Option<usize>,
    tape: Mutex<Tape>,
}

struct Tape {
    samples: Vec<[i16; 2]>,
    /// Until the file has ended.
    decoder: Option<Decoder>,
}

impl Recording {
    /// MP3, WAV, FLAC, Ogg Vorbis and AAC are read here. Opus and the sound of a video need ffmpeg.
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let (file, name) = (files.open(path)?, path.shown());
        let recording = match builtin(file) {
            Ok((rate, decoder)) => Self::new(name, rate, decoder),
            Err(Fault::Unsupported(_)) if kinds::VIDEO.holds(path) || may_be_opus(path) => {
                Self::through_ffmpeg(&files.admit(path)?, name)?
            }
            Err(Fault::Unsupported(_)) => {
                return Err(Error::unreadable("sound", &name, "it is not an MP3, WAV, FLAC, Ogg or AAC file"));
            }
            Err(fault) => return Err(Error::unreadable("sound", &name, fault)),
        };
        recording.samples(0..1).map(|_| recording)
    }

    pub(super) fn through_ffmpeg(path: &Path, name: String) -> Result<Self> {
        let mut command = ffmpeg::reading(path, &["-v", "level+error"]);
        // Silence is put before a track that starts late.
        command.args("-map 0:a:0 -af aresample=first_pts=0 -ac 2 -f s16le -ar".split(' '));
        let mut ffmpeg =
            Ffmpeg::start(command.args([&HIGHEST_RATE.to_string(), "pipe:1"]), &format!("reading {name}"))?;
        let mut pipe = ffmpeg.output();
        let decoder = move |samples: &mut Vec<[i16; 2]>| {
            let mut bytes = Vec::new();
            (&mut pipe).take(1 << 16).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
            let pairs = bytes.as_chunks().0.iter();
            samples.extend(pairs.map(|&[a, b, c, d]| [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])]));
            if bytes.is_empty() { ffmpeg.wait().map(|_| false).map_err(|stop| stop.cause()) } else { Ok(true) }
        };
        Ok(Self::new(name, HIGHEST_RATE, Box::new(decoder)))
    }

    fn new(name: String, rate: u32, decoder: Decoder) -> Self {
        Self { name, rate, length: None, tape: Mutex::new(Tape { samples: Vec::new(), decoder: Some(decoder) }) }
    }

    pub(super) fn lasting(self, seconds: Option<f64>) -> Self {
        Self { length: seconds.map(|seconds| (seconds * f64::from(self.rate)).round().max(1.0) as usize), ..self }
    }

    /// Samples a second.
    pub(super) fn rate(&self) -> u32 {
        self.rate
    }

    pub fn stretch(&self, seconds: Range<f64>) -> Result<Sound> {
        Ok(Sound { rate: self.rate, samples: self.samples(Sound::span(seconds, self.rate)?)?.into() })
    }

    /// There is silence before sample 0.
    pub(super) fn samples(&self, span: Range<i64>) -> Result<Vec<[i16; 2]>> {
        let mut tape = self.tape.lock().unwrap_or_else(PoisonError::into_inner);
        let Tape { samples, decoder } = &mut *tape;
        let needed = (span.end.max(1) as usize).min(self.length.unwrap_or(usize::MAX));
        while let Some(decode) = decoder.as_mut().filter(|_| samples.len() < needed) {
            if samples.len() as f64 > Sound::LONGEST * f64::from(self.rate) {
                return Err(Error::unreadable(
                    "sound",
                    &self.name,
                    format!("only its first {} s can be played", Sound::LONGEST),
                ));
            }
            if !decode(samples).map_err(|cause| Error::unreadable("sound", &self.name, cause))? {
                *decoder = None;
            }
        }
        let length = self.length.unwrap_or(samples.len());
        if length == 0 {
            return Err(Error::unreadable("sound", &self.name, "it has no sound in it"));
        }
        let sample = |index: i64| usize::try_from(index).ok().and_then(|index| samples.get(index % length).copied());
        Ok(span.map(|index| sample(index).unwrap_or_default()).collect())
    }
}

fn may_be_opus(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["opus", "ogg", "oga", "m4a"].iter().any(|it| ending.eq_ignore_ascii_case(it)))
}

/// With its rate.
fn builtin(file: std::fs::File) -> Result<(u32, Decoder), Fault> {
    let stream = MediaSourceStream::new(Box::new(file), MediaSourceStreamOptions::default());
    let probe = symphonia::default::get_probe();
    let mut reader = probe.probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())?;
    let track = reader.default_track(TrackType::Audio).ok_or(Fault::Unsupported("no sound"))?;
    let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(Fault::Unsupported("no sound"))?;
    let rate = parameters.sample_rate.filter(|rate| (1000..=768_000).contains(rate));
    let rate = rate.ok_or(Fault::DecodeError("its rate is not from 1 to 768 kHz"))?;
    let mut codec = symphonia::default::get_codecs().make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    let (id, factor) = (track.id, rate.div_ceil(HIGHEST_RATE) as usize);
    let (mut levels, mut pending) = (Vec::<i16>::new(), Vec::new());
    let decoder = move |samples: &mut Vec<[i16; 2]>| {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(packet) => return Ok(packet.is_some()),
            // Streams are often saved with no length in their header, or stop within a packet.
            Err(Fault::IoError(cause)) if cause.kind() == std::io::ErrorKind::UnexpectedEof => return Ok(false),
            Err(fault) => return Err(fault.to_string()),
        };
        let decoded = match codec.decode(&packet) {
            Ok(decoded) => decoded,
            // As players do: an MP3 that was cut from another begins with packets that refer to lost ones.
            Err(Fault::DecodeError(_)) => return Ok(true),
            Err(fault) => return Err(fault.to_string()),
        };
        decoded.copy_to_vec_interleaved(&mut levels);
        pending.extend(levels.chunks_exact(decoded.spec().channels().count().max(1)).map(stereo));
        let mean = |run: &[[i32; 2]], side: usize| (run.iter().map(|it| it[side]).sum::<i32>() / factor as i32) as i16;
        samples.extend(pending.chunks_exact(factor).map(|run| [mean(run, 0), mean(run, 1)]));
        pending.drain(..pending.len() / factor * factor);
        Ok(true)
    };
    Ok((rate / factor as u32, Box::new(decoder)))
}

/// The first two channels are left and right. Any others go to both, or surround sound would lose its voices.
fn stereo(channels: &[i16]) -> [i32; 2] {
    let (sides, others) = channels.split_at(channels.len().min(2));
    let shared: i32 = others.iter().copied().map(i32::from).sum();
    [sides[0], sides[sides.len() - 1]].map(|side| (2 * i32::from(side) + shared) / (2 + others.len() as i32))
}
