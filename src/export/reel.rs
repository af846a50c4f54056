//! A source as a job shows it: sampled, laid over its background or set as text, and streamed in batches.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use glam::{DVec2, Vec4};
use rayon::prelude::*;

use super::Job;
use super::average::{Exposure, PIXELS_PER_TASK};
use crate::encode::{Clip, Frame, Picture};
use crate::frame::{Background, Image, Lattice, Moment, Rgba8, Size, Timeline, dequantize, zeroed};
use crate::source::{Files, Reporter, Source};
use crate::text::{Font, Layout, Mode, Painter, Style, Theme, Typesetter};
use crate::{Error, Result};

/// A large picture is averaged a band at a time, so that its sums, at 16 bytes a pixel, stay in the cache.
const BAND_PIXELS: u32 = 1 << 19;

/// The forms in which frames are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Forms {
    pub picture: bool,
    pub text: bool,
}

impl Forms {
    pub const PICTURE: Self = Self { picture: true, text: false };
    pub const TEXT: Self = Self { picture: false, text: true };
}

pub struct Reel<'a> {
    source: &'a dyn Source,
    lattice: Lattice,
    background: Background,
    /// Along each axis.
    samples: u32,
    times: u32,
    text: Option<Text>,
    /// Written frames, whose memory is used again: for a cheap shader, fresh pages cost more than shading does.
    spare: Mutex<Vec<Image>>,
}

struct Text {
    typesetter: Typesetter,
    painter: Option<Painter>,
    /// The source's own background, which is part of the picture unless the theme's stands for it.
    backdrop: Option<Background>,
    wanted: bool,
    screen: Size,
}

impl<'a> Reel<'a> {
    pub fn new(source: &'a dyn Source, job: &Job, forms: Forms, files: &Files) -> Result<Self> {
        let (info, mode) = (source.info(), job.mode());
        let (lattice, background, text) = if mode == Mode::Pixel {
            if forms.text {
                return Err(Error::usage("text cannot be written in pixel mode").hint("add --mode ascii"));
            }
            let size = job.size.map_or(info.size.checked(), |size| size.resolve(info.size))?;
            (Lattice::pixels(size), job.background.or(info.background).unwrap_or(Background::BLACK), None)
        } else {
            let font = job.font.as_ref().map_or(Ok(Font::default()), |path| Font::open(path, files))?;
            let layout = Layout::new(mode, info, &font, job.size, job.grid, job.font_size)?;
            let behind = job.background.or(info.background);
            let theme = job.theme.or(behind.and_then(Theme::legible_on)).unwrap_or(Theme::Paper);
            let backdrop = info.background.filter(|&own| job.background.is_none() && own != theme.background());
            let background = job.background.unwrap_or(theme.background());
            let (ramp, color) = (job.ramp.clone().unwrap_or_default(), job.color.unwrap_or(mode == Mode::Blocks));
            let typesetter = Typesetter::new(Style { mode, ramp, theme, color, background }, layout);
            let painter = forms.picture.then(|| typesetter.painter(&font)).transpose()?;
            let screen = Size::new(layout.grid.width * mode.columns_per_cell(), layout.grid.height);
            (layout.lattice, background, Some(Text { typesetter, painter, backdrop, wanted: forms.text, screen }))
        };
        let (samples, times) = (job.samples.unwrap_or(1), job.motion_blur.unwrap_or(1));
        let reel = Self { source, lattice, background, samples, times, text, spare: Mutex::default() };
        if info.pixels_only {
            reel.enlarged()
                .checked()
                .map_err(|error| error.hint("this source is shaded at --samples times its size"))?;
        }
        Ok(reel)
    }

    /// In a text mode, the terminal columns and rows that a frame fills.
    pub fn screen(&self) -> Option<Size> {
        self.text.as_ref().map(|text| text.screen)
    }

    /// What a sink is told to expect.
    pub fn clip(&self, timeline: Timeline) -> Clip {
        let size = self.text.as_ref().map_or(self.lattice.samples, |text| text.typesetter.layout().canvas);
        let shows_through = self.text.is_some() || !self.source.info().opaque;
        Clip {
            transparent: self.background == Background::Transparent && shows_through,
            grid: self.screen(),
            ..Clip::new(size, timeline)
        }
    }

    /// Hands `write` the frames of `clip.part` in order, a batch at a time, while the next batch is shaded. At most two
    /// batches exist at once, and up to one more that `write` holds on to.
    pub fn stream(
        &self,
        clip: &Clip,
        reporter: &Reporter,
        write: impl FnMut(&[Arc<Frame>]) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream_picks(clip, None, reporter, write)
    }

    /// The same, but frames that are not among `picks`, if there are any, are left empty.
    pub(super) fn stream_picks(
        &self,
        clip: &Clip,
        picks: Option<&[usize]>,
        reporter: &Reporter,
        mut write: impl FnMut(&[Arc<Frame>]) -> Result<()> + Send,
    ) -> Result<()> {
        let (info, done) = (self.source.info(), AtomicUsize::new(0));
        reporter.progress(0, clip.part.len());
        let unchanging = info.still.then(|| self.frame(clip.timeline.moment(0)).map(Arc::new)).transpose()?;
        let shade = |index: usize| {
            let frame = match &unchanging {
                Some(frame) => Ok(frame.clone()),
                None if picks.is_some_and(|picks| !picks.contains(&index)) => Ok(Arc::default()),
                None => self.frame(clip.timeline.moment(index)).map(Arc::new),
            };
            reporter.progress(done.fetch_add(1, Ordering::Relaxed) + 1, clip.part.len());
            frame
        };
        let shade_batch = |batch: Range<usize>| -> Result<Vec<_>> {
            if info.stateful { batch.map(shade).collect() } else { batch.into_par_iter().map(shade).collect() }
        };
        let mut run = || {
            let (mut ready, mut lent, length) = (Vec::new(), Vec::new(), clip.batch_len());
            for first in clip.part.clone().step_by(length) {
                let mut written = Ok(());
                let next = rayon::in_place_scope(|scope| {
                    if !ready.is_empty() {
                        scope.spawn(|_| written = write(&ready).map(|()| self.recycle(&mut ready, &mut lent, length)));
                    }
                    shade_batch(first..clip.part.end.min(first + length))
                });
                ready = written.and(next)?;
            }
            if ready.is_empty() { Ok(()) } else { write(&ready) }
        };
        // Inside the pool, no thread sleeps between batches.
        if info.stateful { run() } else { rayon::scope(|_| run()) }
    }

    pub fn frame(&self, moment: Moment) -> Result<Frame> {
        let Some(Text { typesetter, painter, backdrop, wanted, .. }) = &self.text else {
            return self.pixels(moment).map(Frame::from);
        };
        let mut colors = self.colors(moment)?;
        if let Some(behind) = backdrop.map(|backdrop| dequantize(backdrop.pixel())) {
            colors.iter_mut().for_each(|color| *color += behind * (1.0 - color.w));
        }
        Ok(Frame {
            picture: painter.as_ref().map(|painter| Picture::Indexed(typesetter.paint(painter, &colors))),
            text: wanted.then(|| typesetter.text(&colors)),
        })
    }

    /// One frame as a PNG of it would hold it.
    pub fn image(&self, moment: Moment) -> Result<Image> {
        match self.frame(moment)?.picture {
            Some(Picture::Rgba(image)) => Ok(image),
            Some(Picture::Indexed(indexed)) => Ok(indexed.to_image()),
            None => Err(Error::usage("this reel makes text alone")),
        }
    }

    /// An animation's sink holds on to its latest frames, so those wait in `lent` for a later call.
    fn recycle(&self, written: &mut Vec<Arc<Frame>>, lent: &mut Vec<Arc<Frame>>, batch_len: usize) {
        lent.append(written);
        let held = lent.iter().rev().take(batch_len + 2).filter(|frame| Arc::strong_count(frame) > 1).count();
        let images = lent.drain(..lent.len() - held).filter_map(|frame| match Arc::into_inner(frame)?.picture? {
            Picture::Rgba(image) => Some(image),
            Picture::Indexed(_) => None,
        });
        self.spare.lock().expect("no panic while recycling").extend(images);
    }

    fn pixels(&self, moment: Moment) -> Result<Image> {
        let spare = self.spare.lock().expect("no panic while recycling").pop();
        let mut image = spare.unwrap_or_else(|| Image::new(self.lattice.samples));
        if self.samples * self.times == 1 {
            self.shade_over(self.background, moment, &self.lattice, image.pixels_mut())?;
        } else {
            let Size { width, height } = self.lattice.samples;
            let info = self.source.info();
            let rows =
                if info.pixels_only || info.stateful { height } else { (BAND_PIXELS / width).next_multiple_of(8) };
            // From the bottom, so that quads lie where they do in a whole picture.
            let mut end = height;
            for band in image.pixels_mut().rchunks_mut(rows as usize * width as usize) {
                let start = end.saturating_sub(rows);
                self.expose(self.background, moment, self.lattice.rows(start..end))?.write_pixels(band);
                end = start;
            }
        }
        Ok(image)
    }

    fn colors(&self, moment: Moment) -> Result<Vec<Vec4>> {
        if self.source.info().pixels_only {
            return Ok(self.expose(Background::Transparent, moment, self.lattice)?.colors());
        }
        let mut colors = zeroed(self.lattice.samples.area());
        if self.samples * self.times == 1 {
            self.source.colors(moment, &self.lattice, &mut colors)?;
            return Ok(colors);
        }
        let mut exposure = Exposure::new(self.lattice.samples);
        for (moment, lattice) in self.layers(moment, self.lattice) {
            self.source.colors(moment, &lattice, &mut colors)?;
            exposure.add_colors(&colors);
        }
        Ok(exposure.colors())
    }

    /// Averages the layers as each would be seen.
    fn expose(&self, background: Background, moment: Moment, lattice: Lattice) -> Result<Exposure> {
        let (mut exposure, mut pixels) = (Exposure::new(lattice.samples), Vec::new());
        for (moment, lattice) in self.layers(moment, lattice) {
            pixels.resize(lattice.samples.area(), [0; 4]);
            self.shade_over(background, moment, &lattice, &mut pixels)?;
            exposure.add_pixels(&pixels, lattice.samples);
        }
        Ok(exposure)
    }

    /// The times and places that a frame is the mean of. The shutter is open until the next frame.
    fn layers(&self, Moment { time, fps }: Moment, lattice: Lattice) -> impl Iterator<Item = (Moment, Lattice)> {
        let lattices: Vec<_> = if self.source.info().pixels_only {
            vec![Lattice::pixels(self.enlarged())]
        } else {
            let offset = |index: u32| (f64::from(index) + 0.5) / f64::from(self.samples) - 0.5;
            let shift = |index| DVec2::new(offset(index % self.samples), offset(index / self.samples));
            (0..self.samples * self.samples).map(|index| lattice.shifted(shift(index))).collect()
        };
        (0..self.times).flat_map(move |index| {
            let moment = Moment { time: time + f64::from(index) / f64::from(self.times) / fps, fps };
            lattices.clone().into_iter().map(move |lattice| (moment, lattice))
        })
    }

    /// A source that cannot be sampled between pixels is given more of them.
    fn enlarged(&self) -> Size {
        Size::new(self.lattice.picture.width * self.samples, self.lattice.picture.height * self.samples)
    }

    fn shade_over(&self, background: Background, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        self.source.pixels(moment, lattice, out)?;
        if !self.source.info().opaque {
            out.par_chunks_mut(4 * PIXELS_PER_TASK).for_each(|pixels| match background {
                Background::BLACK => pixels.iter_mut().for_each(|pixel| {
                    *pixel = (u32::from_le_bytes(*pixel) | 0xff00_0000).to_le_bytes();
                }),
                _ => pixels.iter_mut().for_each(|pixel| *pixel = background.flatten(*pixel)),
            });
        }
        Ok(())
    }
}
