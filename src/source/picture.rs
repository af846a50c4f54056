//! An image, an animation or a video as a source.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, Vec4};
use rayon::prelude::*;

use super::{Host, Info, Source};
use crate::frame::{Background, Image, Lattice, Moment, Rgba8, Size, Sound, premultiply, quantize, zeroed};
use crate::host::Shown;
use crate::host::kinds;
use crate::media::Movie;
use crate::vectorized::vectorized;
use crate::{Error, Result};

struct Picture {
    movie: Movie,
    info: Info,
}

pub fn open(path: &Path, host: &Host) -> Result<Box<dyn Source>> {
    if kinds::SOUND.holds(path) {
        return Err(Error::usage(format!("{} is a sound, and has no picture", path.shown()))
            .hint("give it with --sound, to a shader that listens or to be a video's soundtrack"));
    }
    let movie = Movie::open(path, &host.files)?;
    let has_holes = movie.shows_through()?;
    let info = Info {
        period: movie.duration(),
        is_recorded: true,
        is_streamed: movie.is_streamed(),
        still: movie.duration().is_none(),
        tick: movie.interval(),
        background: has_holes.then_some(Background::Transparent),
        opaque: !has_holes && movie.duration().is_none(),
        ..Info::new(movie.size())
    };
    Ok(Box::new(Picture { movie, info }))
}

impl Picture {
    fn image(&self, moment: Moment, lattice: &Lattice) -> Result<Arc<Image>> {
        let cells = DVec2::new(lattice.picture.width.into(), lattice.picture.height.into()) / lattice.step;
        // Samples that do not lie on pixels need finer ones to take their means from.
        let enough = (if lattice.step == DVec2::ONE { cells } else { cells * 3.0 }).round().max(DVec2::ONE);
        self.movie.frame_for(self.movie.index_at(moment.time), Size::new(enough.x as u32, enough.y as u32))
    }
}

impl Source for Picture {
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let image = self.image(moment, lattice)?;
        match *lattice == Lattice::pixels(image.size()) {
            true => out.iter_mut().zip(image.pixels()).for_each(|(out, &pixel)| *out = premultiply(pixel)),
            false => resample(&image, lattice, out, quantize),
        }
        Ok(())
    }

    fn colors(&self, moment: Moment, lattice: &Lattice, out: &mut [Vec4]) -> Result<()> {
        self.image(moment, lattice).map(|image| resample(&image, lattice, out, |color| color))
    }

    /// Premultiplying in 8 bits would shift translucent colours.
    fn pixels_over(&self, background: Background, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        let image = self.image(moment, lattice)?;
        let is_opaque = || image.is_opaque();
        if *lattice == Lattice::pixels(image.size()) && (background == Background::Transparent || is_opaque()) {
            out.copy_from_slice(image.pixels());
            return Ok(());
        }
        self.pixels(moment, lattice, out).map(|()| background.flatten_all(out))
    }

    fn sound(&self, seconds: Range<f64>) -> Result<Option<Sound>> {
        self.movie.sound(seconds)
    }
}

/// The pixels under one sample, along one axis.
struct Footprint {
    first: usize,
    /// They sum to 1.
    weights: Vec<f32>,
}

/// Each sample is the mean of the area that is nearest to it, or of one pixel's area if that is more. So shrinking
/// misses nothing, and enlarging is bilinear.
fn footprints(origin: f64, step: f64, samples: u32, picture: u32, pixels: u32) -> Vec<Footprint> {
    let (scale, end) = (f64::from(pixels) / f64::from(picture), f64::from(pixels));
    let reach = (step * scale).max(1.0) / 2.0;
    let footprint = |index: u32| {
        let center = ((origin + f64::from(index) * step) * scale).clamp(0.0, end);
        let (low, high) = ((center - reach).max(0.0), (center + reach).min(end));
        let share = |pixel: usize| (high.min(pixel as f64 + 1.0) - low.max(pixel as f64)) / (high - low);
        let weights = (low as usize..high.ceil() as usize).map(|pixel| share(pixel) as f32).collect();
        Footprint { first: low as usize, weights }
    };
    (0..samples).map(footprint).collect()
}

/// Premultiplied.
fn resample<T: Send>(image: &Image, lattice: &Lattice, out: &mut [T], store: impl Fn(Vec4) -> T + Sync) {
    let (size, Lattice { picture, samples, origin, step }) = (image.size(), lattice);
    let columns = footprints(origin.x, step.x, samples.width, picture.width, size.width);
    let rows = footprints(origin.y, step.y, samples.height, picture.height, size.height);
    let width = size.width as usize;
    let lines = out.par_chunks_mut(columns.len()).zip(rows).with_min_len(4);
    lines.for_each_init(
        || zeroed::<[f32; 4]>(width),
        |sums, (line, row)| {
            sums.fill([0.0; 4]);
            for (pixels, &weight) in image.pixels()[row.first * width..].chunks(width).zip(&row.weights) {
                add_row(sums, pixels, weight);
            }
            for (out, column) in line.iter_mut().zip(&columns) {
                let parts = sums[column.first..].iter().zip(&column.weights);
                *out = store(parts.map(|(&sum, &weight)| Vec4::from_array(sum) * weight).sum());
            }
        },
    );
}

vectorized! {
    fn add_row(sums: &mut [[f32; 4]], pixels: &[Rgba8], weight: f32) {
        for (sum, pixel) in sums.iter_mut().zip(pixels) {
            let covered = f32::from(pixel[3]) * (weight / (255.0 * 255.0));
            let levels = [pixel[0], pixel[1], pixel[2], u8::MAX];
            *sum = std::array::from_fn(|channel| sum[channel] + f32::from(levels[channel]) * covered);
        }
    }
}
