//! A folder of PNG frames as a source, so that it can become any output.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::Vec4;
use image::codecs::png::PngDecoder;
use image::imageops::{FilterType, resize};
use image::{ImageBuffer, ImageDecoder, Rgba};
use rayon::prelude::*;

use super::timing::DEFAULT_FPS;
use super::{Exported, Job, Length};
use crate::compare::{Still, read_image};
use crate::encode::{ClipRecord, is_our_png};
use crate::frame::{Background, Image, Lattice, Moment, Rgba8, Size, dequantize, premultiply, zeroed};
use crate::host::Shown;
use crate::host::paths::resolved;
use crate::media::numbered_frames;
use crate::source::{Files, Grain, Host, Info, Source};
use crate::{Error, Result};

const PARTIAL: &str = "render the missing shards, or pass --partial to join the frames that are there";

impl Job {
    /// Exports the numbered PNGs in `folder`. The job's rate, if it has one, replaces the one that they record.
    pub(crate) fn assemble(&self, folder: &Path, is_partial: bool, host: &Host) -> Result<Vec<Exported>> {
        // The default output is named after the folder, and `.` has no name.
        let real = resolved(folder);
        let name = if folder.file_name().is_some() { folder } else { real.file_name().map_or(folder, Path::new) };
        let job = Self { input: Some(name.components().collect()), ..self.clone() };
        job.resolve_with(None, job.destinations()?)?.in_pool(|| {
            let frames = Frames::open(folder, self.fps, is_partial, host)?;
            let skipped = self.start.map_or(0.0, |start| start.0);
            let rest = frames.info.period.map(|whole| Length::Seconds((whole - skipped).max(1.0 / frames.fps)));
            let holds_depth = job.destinations()?.iter().any(|output| output.format().can_be_deep());
            let depth = (frames.info.is_deep && holds_depth).then_some(16);
            let job = job.clone().over(Self { duration: rest, depth, fps: Some(frames.fps), ..Self::default() });
            job.resolve_with(None, job.destinations()?)?.export_source(&frames, host)
        })
    }
}

struct Frames {
    paths: Vec<PathBuf>,
    fps: f64,
    info: Info,
    files: Files,
}

/// What a frame's header says.
struct Header {
    size: Size,
    has_alpha: bool,
    is_deep: bool,
    is_ours: bool,
    record: Option<ClipRecord>,
}

impl Frames {
    fn open(folder: &Path, fps: Option<f64>, is_partial: bool, host: &Host) -> Result<Self> {
        let (paths, numbers): (Vec<_>, Vec<_>) = numbered_frames(folder, &host.files)?.into_iter().unzip();
        let headers: Vec<_> = paths.par_iter().map(|path| Header::read(path, &host.files)).collect::<Result<_>>()?;
        let record = one_run(&paths, &headers)?;
        if !is_partial {
            refuse_gaps(folder, &paths, &numbers, record)?;
            if numbers[0] > 1 && record.is_none() {
                host.reporter.warn(format!("{} begins at frame {}: is a shard missing?", folder.shown(), numbers[0]));
            }
        }
        let shows_through = |(path, header): (&PathBuf, &Header)| {
            let has_holes = |image: Image| image.pixels().iter().any(|pixel| pixel[3] < 255);
            header.has_alpha && read_image(path, &host.files).is_ok_and(has_holes)
        };
        let transparent = record.is_some_and(|it| it.transparent) || paths.par_iter().zip(&headers).any(shows_through);
        let fps = fps.or(record.map(|record| record.fps)).unwrap_or(DEFAULT_FPS);
        let info = Info {
            period: Some(paths.len() as f64 / fps),
            background: Some(Background::Transparent),
            opaque: !transparent,
            grain: Grain::Pixels,
            is_deep: headers.iter().all(|header| header.is_deep),
            ..Info::new(headers[0].size)
        };
        Ok(Self { paths, fps, info, files: host.files.clone() })
    }

    fn path(&self, moment: Moment) -> &Path {
        let number = Moment { fps: self.fps, ..moment }.frame_number().rem_euclid(self.paths.len() as i64);
        &self.paths[number as usize]
    }

    fn image(&self, moment: Moment) -> Result<Image> {
        read_image(self.path(moment), &self.files)
    }
}

/// The record that the frames share. A frame that an editor has saved has none, and belongs where it is put.
fn one_run<'a>(paths: &[PathBuf], headers: &'a [Header]) -> Result<Option<&'a ClipRecord>> {
    let frames = || paths.iter().map(|path| path.shown()).zip(headers);
    if let Some((path, other)) = frames().find(|(_, header)| header.size != headers[0].size) {
        return Err(Error::failed(format!(
            "{path} is {}, but {} is {}",
            other.size,
            paths[0].shown(),
            headers[0].size
        )));
    }
    let Some((first, Header { record, .. })) = frames().find(|(_, header)| header.record.is_some()) else {
        return Ok(None);
    };
    match frames().find(|(_, other)| other.record != *record && (other.is_ours || other.record.is_some())) {
        Some((other, _)) => Err(Error::failed(format!("{first} and {other} are frames of different runs"))
            .hint("render every shard again, with the same files and options")),
        None => Ok(record.as_ref()),
    }
}

fn refuse_gaps(folder: &Path, paths: &[PathBuf], numbers: &[u64], record: Option<&ClipRecord>) -> Result<()> {
    let problem = match (numbers.array_windows().position(|[earlier, later]| later - earlier > 1), record) {
        (Some(gap), _) => {
            let (earlier, later) = (paths[gap].shown(), paths[gap + 1].shown());
            format!("frame {} is missing, between {earlier} and {later}", numbers[gap] + 1)
        }
        (None, Some(ClipRecord { frames, .. })) if paths.len() < *frames => {
            let (folder, count, first, last) = (folder.shown(), paths.len(), numbers[0], numbers[paths.len() - 1]);
            format!("{folder} has {count} of its clip's {frames} frames, numbered {first} to {last}")
        }
        _ => return Ok(()),
    };
    Err(Error::failed(problem).hint(PARTIAL))
}

impl Header {
    fn read(path: &Path, files: &Files) -> Result<Self> {
        let unreadable = |cause: String| Error::failed(format!("cannot read {} as a PNG: {cause}", path.shown()));
        let png = files.read(path)?;
        let decoder = PngDecoder::new(Cursor::new(&png)).map_err(|cause| unreadable(cause.to_string()))?;
        let (width, height) = decoder.dimensions();
        let size = Size::new(width, height).checked().map_err(|error| unreadable(error.message().to_owned()))?;
        let has_alpha = decoder.color_type().has_alpha();
        let is_deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
        Ok(Self { size, has_alpha, is_deep, is_ours: is_our_png(&png), record: ClipRecord::read(&png) })
    }
}

impl Source for Frames {
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let mut image = self.image(moment)?;
        if !self.info.opaque {
            image.pixels_mut().iter_mut().for_each(|pixel| *pixel = premultiply(*pixel));
        }
        let (from, to) = (image.size(), lattice.samples);
        if from == to {
            out.copy_from_slice(image.pixels());
        } else {
            let view =
                ImageBuffer::<Rgba<u8>, _>::from_raw(from.width, from.height, image.bytes()).expect("its own size");
            out.as_flattened_mut().copy_from_slice(&resize(&view, to.width, to.height, FilterType::Triangle));
        }
        Ok(())
    }

    fn colors(&self, moment: Moment, lattice: &Lattice, out: &mut [Vec4]) -> Result<()> {
        match Still::read(self.path(moment), &self.files)?.deep.filter(|_| lattice.samples == self.info.size) {
            Some(deep) => out.iter_mut().zip(deep).for_each(|(color, pixel)| {
                let straight = Vec4::from_array(pixel.map(f32::from)) / 65535.0;
                *color = (straight * straight.w).with_w(straight.w);
            }),
            None => {
                let mut pixels = zeroed(out.len());
                self.pixels(moment, lattice, &mut pixels)?;
                out.iter_mut().zip(pixels).for_each(|(color, pixel)| *color = dequantize(pixel));
            }
        }
        Ok(())
    }

    /// Premultiplying in 8 bits would shift translucent colours.
    fn pixels_over(&self, background: Background, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        if lattice.samples == self.info.size && (self.info.opaque || background == Background::Transparent) {
            out.copy_from_slice(self.image(moment)?.pixels());
            return Ok(());
        }
        self.pixels(moment, lattice, out).map(|()| background.flatten_all(out))
    }
}
