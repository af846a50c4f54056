//! Video files, through the user's ffmpeg.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::ffmpeg::{self, Ffmpeg, Stop};
use super::hdr::Transfer;
use super::planar::{self, Matrix};
use super::schedule::Schedule;
use crate::frame::{Image, Rgba16, Size, zeroed};
use crate::{Error, Result};

/// Over four hours at 60 a second.
const MOST_FRAMES: usize = 1_000_000;
/// How the names of ffmpeg's pixel formats with alpha begin.
const ALPHA_FORMATS: [&str; 6] = ["yuva", "rgba", "argb", "bgra", "abgr", "gbrap"];

pub struct Video {
    /// One that the job may read.
    pub path: PathBuf,
    /// Upright, and with square pixels.
    pub size: Size,
    /// Of each frame, in seconds on ffmpeg's clock.
    times: Vec<f64>,
    /// ffmpeg's own VP8 and VP9 decoders drop alpha.
    decoder: Option<&'static str>,
    /// If it is in plain 4:2:0, which is converted here.
    matrix: Option<Matrix>,
    /// If it has a high dynamic range.
    transfer: Option<Transfer>,
    pub has_alpha: bool,
    pub has_sound: bool,
}

impl Video {
    /// Lists its packets, which decodes nothing. `refuse` words a cause.
    pub fn open(path: &Path, refuse: &impl Fn(&str) -> Error) -> Result<(Self, Schedule)> {
        let mut command = ffmpeg::reading(path, &["-nostats", "-v", "level+info"]);
        command.args("-map 0:V:0 -c copy -f framecrc -frames:v".split(' ')).arg((MOST_FRAMES + 1).to_string());
        let mut ffmpeg = Ffmpeg::start(command.arg("pipe:1"), "reading a video")?;
        let mut listing = String::new();
        ffmpeg.output().read_to_string(&mut listing).map_err(|cause| refuse(&cause.to_string()))?;
        let said = ffmpeg.wait().map_err(|stop| match stop {
            Stop::NeverRan(error) => error,
            Stop::Failed(_) => refuse(&stop.cause()),
        })?;
        if ["partial file", "ended prematurely", "corrupt input packet"].iter().any(|words| said.contains(words)) {
            return Err(refuse("it is cut short or damaged"));
        }
        let (times, last) = timing(&listing).ok_or_else(|| refuse("it has no frames"))?;
        if times.len() > MOST_FRAMES {
            return Err(refuse(&format!("it has more than the limit of {MOST_FRAMES} frames")));
        }
        let starts = Vec::from_iter(times.iter().map(|time| time - times[0]));
        let duration = starts[starts.len() - 1] + last;
        let decoders = [("#codec_id 0: vp9", "libvpx-vp9"), ("#codec_id 0: vp8", "libvpx")];
        let decoder = decoders.into_iter().find(|(line, _)| listing.contains(line)).map(|(_, decoder)| decoder);
        let has_side_alpha = said.to_ascii_lowercase().contains("alpha_mode");
        let size = shown_size(&listing, &said).unwrap_or(Size::new(0, 0));
        let video = Self {
            path: path.to_owned(),
            size: size.checked().map_err(|error| refuse(error.message()))?,
            times,
            decoder: decoder.filter(|_| has_side_alpha),
            matrix: plain_matrix(&said).filter(|_| !has_side_alpha),
            transfer: stream(&said).and_then(Transfer::named_in),
            has_alpha: has_side_alpha || ALPHA_FORMATS.iter().any(|format| said.contains(&format!(", {format}"))),
            has_sound: said.contains(": Audio: "),
        };
        Ok((video, Schedule::new(starts, duration)))
    }

    /// Its frames from `first` on, at this size. An error is the cause alone.
    pub fn frames(&self, first: usize, size: Size) -> Result<impl Iterator<Item = Result<Image, String>>, String> {
        // Renumbered, so that ffmpeg neither drops nor repeats any; and converted alike on every CPU.
        let filters = format!("settb=1,setpts=N,scale=s={size}:flags=area+accurate_rnd+full_chroma_int+bitexact");
        let seek = first.checked_sub(1).map(|before| ((self.times[before] + self.times[first]) / 2.0).to_string());
        let mut options = vec!["-v", "level+error", "-xerror"];
        options.extend(seek.iter().flat_map(|seconds| ["-ss", seconds]));
        options.extend(self.decoder.iter().flat_map(|decoder| ["-c:v", decoder]));
        let mut command = ffmpeg::reading(&self.path, &options);
        command.args(["-map", "0:V:0", "-vf", &filters]);
        let mut conversion = self.conversion(size);
        command.args(["-pix_fmt", conversion.pixel_format()]);
        command.args("-r 1 -threads 1 -f rawvideo pipe:1".split(' '));
        let mut ffmpeg = Ffmpeg::start(&mut command, "reading a video").map_err(|error| error.message().to_owned())?;
        let mut pipe = ffmpeg.output();
        Ok(std::iter::from_fn(move || {
            let mut image = Image::new(size);
            match conversion.read(&mut pipe, &mut image) {
                Ok(()) => Some(Ok(image)),
                Err(_) => ffmpeg.wait().err().map(|stop| Err(stop.cause())),
            }
        }))
    }

    fn conversion(&self, size: Size) -> Conversion {
        let is_plain = size == self.size && (size.width | size.height).is_multiple_of(2);
        match (self.transfer, self.matrix.filter(|_| is_plain)) {
            (Some(transfer), _) => Conversion::Hdr(transfer, zeroed(size.area())),
            (None, Some(matrix)) => Conversion::Planar(matrix, zeroed(size.area() * 3 / 2)),
            (None, None) => Conversion::None,
        }
    }
}

/// What is done here to ffmpeg's frames, with room for one.
enum Conversion {
    None,
    Planar(Matrix, Vec<u8>),
    Hdr(Transfer, Vec<Rgba16>),
}

impl Conversion {
    fn pixel_format(&self) -> &'static str {
        match self {
            Self::None => "rgba",
            Self::Planar(..) => "yuv420p",
            Self::Hdr(..) => "rgba64",
        }
    }

    fn read(&mut self, pipe: &mut impl Read, image: &mut Image) -> std::io::Result<()> {
        match self {
            Self::None => pipe.read_exact(image.pixels_mut().as_flattened_mut()),
            Self::Planar(matrix, planes) => pipe.read_exact(planes).map(|()| planar::convert(planes, *matrix, image)),
            Self::Hdr(transfer, signal) => pipe.read_exact(bytemuck::cast_slice_mut(signal)).map(|()| {
                image.pixels_mut().iter_mut().zip(signal).for_each(|(pixel, signal)| *pixel = transfer.show(*signal));
            }),
        }
    }
}

/// What ffmpeg's log says of the first video stream.
fn stream(said: &str) -> Option<&str> {
    said.split_once(": Video: ")?.1.lines().next()
}

/// A stream that names no matrix has BT.601's, as ffmpeg takes it.
fn plain_matrix(said: &str) -> Option<Matrix> {
    let format = stream(said)?.split_once(", yuv420p")?.1;
    let starts = |starts: &[&str]| starts.iter().any(|start| format.starts_with(start));
    match () {
        () if starts(&["(tv, bt709"]) => Some(Matrix::BT709),
        () if starts(&[",", "(progressive", "(tv, progressive", "(tv, smpte170m", "(tv, bt470bg"]) => {
            Some(Matrix::BT601)
        }
        () => None,
    }
}

/// From ffmpeg's `framecrc`, and from its log, where a phone's quarter turn is told.
fn shown_size(listing: &str, said: &str) -> Option<Size> {
    let [width, height] = header(listing, "#dimensions", 'x')?;
    let width = header(listing, "#sar", '/').filter(|ratio| ratio[0] > 0.0).map_or(width, |[a, b]| width * a / b);
    let turn = said.split_once("rotation of ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
    let is_on_its_side = turn.is_some_and(|degrees| (degrees.abs() % 180.0 - 90.0).abs() < 1.0);
    let [width, height] = if is_on_its_side { [height, width] } else { [width, height] };
    Some(Size::new(width.round() as u32, height.round() as u32))
}

/// The two numbers of a line such as `#tb 0: 1/90000`.
fn header(listing: &str, name: &str, separator: char) -> Option<[f64; 2]> {
    let (a, b) =
        listing.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" 0:")?.split_once(separator))?;
    Some([a.trim().parse().ok()?, b.trim().parse().ok()?])
}

/// From ffmpeg's `framecrc`: when each frame is shown, in order, and how long the last one is.
fn timing(listing: &str) -> Option<(Vec<f64>, f64)> {
    /// Such a packet is only there for later ones to be decoded from.
    const DISCARDED: u32 = 4;
    let tick = header(listing, "#tb", '/').map(|[ticks, scale]| ticks / scale)?;
    let packet = |line: &str| {
        let fields = Vec::from_iter(line.split(',').map(str::trim));
        let number = |index: usize| fields.get(index)?.parse::<i64>().ok().filter(|&ticks| ticks != i64::MIN);
        let flags = fields.iter().find_map(|field| u32::from_str_radix(field.strip_prefix("F=0x")?, 16).ok());
        let shown = number(2).or(number(1)).filter(|_| flags.unwrap_or(0) & DISCARDED == 0)?;
        Some((shown, number(3).unwrap_or(0)))
    };
    let mut packets = Vec::from_iter(listing.lines().filter(|line| !line.starts_with('#')).filter_map(packet));
    packets.sort_unstable();
    let (times, stated) = (Vec::from_iter(packets.iter().map(|it| it.0 as f64 * tick)), packets.last()?.1);
    let mean = (times[times.len() - 1] - times[0]) / (times.len() - 1).max(1) as f64;
    // A stated length is rounded to the file's ticks, which would put the whole clip's rate off.
    let last = if stated == 0 || (stated as f64 * tick - mean).abs() <= tick { mean } else { stated as f64 * tick };
    Some((times, if last > 0.0 { last } else { 0.04 }))
}
