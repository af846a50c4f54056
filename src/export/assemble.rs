//! A folder of PNG frames as a source, so that it can become any output.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::codecs::png::PngDecoder;
use image::imageops::{FilterType, resize};
use image::{ImageBuffer, ImageDecoder, Rgba};
use rayon::prelude::*;

use super::timing::DEFAULT_FPS;
use super::{Exported, Job, Length};
use crate::compare::{numbered_frames, read_image};
use crate::frame::{Background, Lattice, Moment, Rgba8, Size, premultiply};
use crate::source::{Files, Host, Info, Source};
use crate::{Error, Result};

impl Job {
    /// Exports the numbered PNGs in `folder`, taking them to be at the job's rate.
    pub fn assemble(&self, folder: &Path, host: &Host) -> Result<Vec<Exported>> {
        // The default output is named after the folder, and `.` has no name.
        let named = if folder.file_name().is_some() { None } else { folder.canonicalize().ok() };
        let name = named.as_deref().and_then(Path::file_name).map_or(folder, Path::new);
        let job = Self { input: Some(name.components().collect()), ..self.clone() };
        job.prepare()?;
        job.targets()?;
        let frames = Frames::open(folder, self.fps.unwrap_or(DEFAULT_FPS), host)?;
        let skipped = self.start.map_or(0.0, |start| start.0);
        let rest = frames.info.period.map(|whole| Length::Seconds((whole - skipped).max(1.0 / frames.fps)));
        job.over(Self { duration: rest, ..Self::default() }).export_source(&frames, host)
    }
}

struct Frames {
    files: Vec<PathBuf>,
    fps: f64,
    info: Info,
}

impl Frames {
    fn open(folder: &Path, fps: f64, host: &Host) -> Result<Self> {
        let (files, first) = numbered_frames(folder)?;
        if first > 1 {
            host.reporter.warn(format!("{} begins at frame {first}: is a shard missing?", folder.display()));
        }
        let surveys: Vec<_> = files.par_iter().map(|file| survey(file, &host.files)).collect::<Result<_>>()?;
        let (size, _) = surveys[0];
        if let Some((file, (other, _))) = files.iter().zip(&surveys).find(|(_, (other, _))| *other != size) {
            let (file, first) = (file.display(), files[0].display());
            return Err(Error::failed(format!("{file} is {other}, but {first} is {size}")));
        }
        let shows_through =
            |file: &Path| read_image(file).is_ok_and(|image| image.pixels().iter().any(|pixel| pixel[3] < 255));
        let opaque = !files.par_iter().zip(&surveys).any(|(file, &(_, has_alpha))| has_alpha && shows_through(file));
        let info = Info {
            period: Some(files.len() as f64 / fps),
            background: Some(Background::Transparent),
            opaque,
            pixels_only: true,
            ..Info::new(size)
        };
        Ok(Self { files, fps, info })
    }
}

/// A frame's size, and whether it has an alpha channel.
fn survey(file: &Path, record: &Files) -> Result<(Size, bool)> {
    let unreadable = |cause: String| Error::failed(format!("cannot read {} as a PNG: {cause}", file.display()));
    let decoder = PngDecoder::new(Cursor::new(record.read(file)?)).map_err(|cause| unreadable(cause.to_string()))?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width, height).checked().map_err(|error| unreadable(error.message().to_owned()))?;
    Ok((size, decoder.color_type().has_alpha()))
}

impl Source for Frames {
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let number = Moment { fps: self.fps, ..moment }.frame_number().rem_euclid(self.files.len() as i64);
        let mut image = read_image(&self.files[number as usize])?;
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
}
