//! The best clip that fits in `--max-size`. A smaller, clean picture that moves evenly is preferred to a large one
//! that is grainy or jerks.

mod search;

use std::io;
use std::sync::Arc;

use super::resolved::{Deliverable, Look};
use super::{Forms, Reel};
use crate::encode::{self, Clip, Destination, Format, Frame, Sink};
use crate::frame::{Size, Timeline};
use crate::host::staged::{Finished, Output, Spool};
use crate::source::{Files, Host, Source};
use crate::{Error, Result};

/// The places of the settings in a choice.
const QUALITY: usize = 0;
const FRAMES: usize = 1;
const SCALE: usize = 2;
/// Bytes fall no faster than the frames do, or the area: fewer frames and fewer pixels are each less alike.
const POWERS: [Option<i32>; 3] = [None, Some(1), Some(2)];
/// The search counts quality in these parts of a point, since near 100 a whole point is a large step in bytes.
const QUALITY_PARTS: f32 = 4.0;
/// In frames a second: what still looks fluid, what still reads as motion, and the least.
const RATES: [f64; 3] = [25.0, 50.0 / 3.0, 10.0];
/// In pixels: the picture's width, or the height of a line of text.
const LEAST_WIDTH: u32 = 32;
const LEAST_LINE: u32 = 6;
/// About this many ems make a line of text.
const LINE_SPACING: f32 = 1.17;
/// A clip of up to so many pixels, 256 MB of them, is shaded once for all the qualities that are tried.
const MOST_PIXELS_KEPT: usize = 1 << 26;

/// A sink that needs no frames, since it has its bytes already.
pub struct Fitted(Output, Vec<String>);

impl Sink for Fitted {
    fn write(&mut self, _: &[Arc<Frame>]) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        Ok(self.0.finish()?.with_notes(self.1))
    }
}

/// Exports the best that could be wanted, and then as many smaller clips as it takes.
pub fn fit(
    reel: &Reel<'_>,
    look: &Look,
    source: &dyn Source,
    wanted: &Deliverable,
    asked: &Clip,
    limit: u64,
    host: &Host,
) -> Result<(Clip, Fitted)> {
    let destination = &wanted.destination;
    let mut output = host.files.create(destination.path())?;
    let fitter = Fitter { reel, look, wanted, source, asked, limit, host };
    let asked_for = fitter.choice(wanted.encoding.quality);
    let top = if wanted.is_quality_given || fitter.is_exact() { asked_for } else { fitter.choice(100.0) };
    let (mut best, mut kept) = (None, None);
    let (choice, size) = search::search(top, &fitter.steps(), POWERS, limit, |choice| {
        let (size, file) = fitter.attempt(choice, &mut kept)?;
        best = file.or(best.take());
        Ok(size)
    })?;

    let chosen = fitter.describe(choice, &fitter.reel(choice[SCALE])?.clip(fitter.timeline(choice[FRAMES])));
    let Trial { clip, file, notes } = best.ok_or_else(|| {
        let (limit, size) = (bytes(limit), bytes(size));
        Error::failed(format!("{destination} cannot fit in {limit}: even at {chosen} it takes about {size}"))
            .hint(if moves(asked) { "shorten the clip with --duration, or allow more" } else { "allow more" })
    })?;
    if choice != asked_for {
        host.reporter.note(format!("to fit in {}, {destination} is made at {chosen}: {}", bytes(limit), bytes(size)));
    }
    file.open().and_then(|mut file| io::copy(&mut file, &mut output)).map_err(|cause| output.error(cause))?;
    Ok((clip, Fitted(output, notes)))
}

fn moves(clip: &Clip) -> bool {
    clip.timeline.frames > 1
}

fn bytes(count: u64) -> String {
    match count {
        0..10_000 => format!("{count} bytes"),
        10_000..1_000_000 => format!("{} kB", count / 1000),
        _ => format!("{} MB", (count / 10_000) as f64 / 100.0),
    }
}

struct Fitter<'a> {
    reel: &'a Reel<'a>,
    look: &'a Look,
    wanted: &'a Deliverable,
    source: &'a dyn Source,
    asked: &'a Clip,
    limit: u64,
    host: &'a Host,
}

/// An export that fits.
struct Trial {
    clip: Clip,
    file: Spool,
    notes: Vec<String>,
}

/// The batches of a whole clip.
struct Kept {
    of: (Size, Timeline),
    batches: Vec<Vec<Arc<Frame>>>,
}

impl Fitter<'_> {
    fn format(&self) -> Format {
        self.wanted.destination.format()
    }

    /// Whether quality has no say, as text is stored exactly.
    fn is_exact(&self) -> bool {
        self.asked.grid.is_some() && matches!(self.format(), Format::Gif | Format::Webp)
    }

    /// The clip as it was asked for, at this quality.
    fn choice(&self, quality: f32) -> [u32; 3] {
        [(quality * QUALITY_PARTS) as u32, self.asked.timeline.frames as u32, self.full_scale()]
    }

    /// What is given up, in order.
    fn steps(&self) -> Vec<(usize, u32)> {
        // Down to the first, a picture looks clean. Video hides its losses best.
        let qualities = if self.format().is_video() { [45.0, 20.0] } else { [65.0, 45.0] };
        let [clean, lowest] = qualities.map(|quality| self.choice(quality)[QUALITY]);
        let [fluid, moving, fewest] = RATES.map(|rate| (self.asked.timeline.duration() * rate - 1e-6).ceil() as u32);
        let least = if self.asked.grid.is_some() { LEAST_LINE } else { LEAST_WIDTH };
        let share = |parts: u32| (self.full_scale() / parts).max(least);
        let steps = [
            (QUALITY, clean),
            (FRAMES, fluid),
            (SCALE, share(2)),
            (FRAMES, moving),
            (SCALE, share(4)),
            (FRAMES, fewest),
            (QUALITY, lowest),
            (SCALE, least),
        ];
        steps.into_iter().filter(|&(setting, _)| setting != QUALITY || !self.is_exact()).collect()
    }

    fn describe(&self, choice: [u32; 3], clip: &Clip) -> String {
        let quality = (!self.is_exact()).then(|| format!("quality {}", choice[QUALITY] / QUALITY_PARTS as u32));
        let rate = moves(clip).then(|| format!("{} fps", (clip.timeline.fps * 10.0).round() / 10.0));
        match Vec::from_iter(quality.into_iter().chain(rate)).join(", ") {
            others if others.is_empty() => clip.size.to_string(),
            others => format!("{others} and {}", clip.size),
        }
    }

    /// The picture's width, or the height of a line of text: a text mode keeps its grid.
    fn full_scale(&self) -> u32 {
        self.asked.grid.map_or(self.asked.size.width, |grid| self.asked.size.height / grid.height)
    }

    fn reel(&self, scale: u32) -> Result<Reel<'_>> {
        let mut look = self.look.clone();
        match self.asked.grid.zip(look.text.as_mut()) {
            _ if scale == self.full_scale() => {}
            None => {
                let Size { width, height } = self.asked.size.with_width(scale);
                let side = |side: u32| if self.format().is_video() { side.next_multiple_of(2) } else { side };
                look.size = Some(Size::new(side(width), side(height)).into());
            }
            Some((mut grid, text)) => {
                grid.width /= text.columns_per_cell();
                (look.size, text.grid, text.font_size) = (None, Some(grid.into()), Some(scale as f32 / LINE_SPACING));
            }
        }
        Reel::of(self.source, &look, Forms::PICTURE, &self.host.files).map(|reel| reel.on_behalf_of(self.reel))
    }

    /// The length stays the same, so a loop stays one.
    fn timeline(&self, frames: u32) -> Timeline {
        let (asked, frames) = (self.asked.timeline, frames as usize);
        Timeline { frames, fps: asked.fps * (frames as f64 / asked.frames as f64), ..asked }
    }

    /// The bytes of an export, and the export if it fits. One that is well over is given up, and its bytes estimated.
    fn attempt(&self, choice: [u32; 3], kept: &mut Option<Kept>) -> Result<(u64, Option<Trial>)> {
        let reel = self.reel(choice[SCALE])?;
        let clip = Clip { sound: self.asked.sound.clone(), ..reel.clip(self.timeline(choice[FRAMES])) };
        self.host.reporter.status(format!("trying {}", self.describe(choice, &clip)));
        let file = Spool::new().map_err(Error::in_temp_folder)?;
        let options = encode::Options { quality: choice[QUALITY] as f32 / QUALITY_PARTS, ..self.wanted.encoding };
        let scratch = Destination::new(file.path(), Some(self.format()))?;
        let mut sink = encode::open(&scratch, &clip, options, &Files::default())?;
        let (mut done, mut estimate) = (0, None);
        let streamed = self.stream(&reel, &clip, kept, |batch| {
            sink.write(batch)?;
            done += batch.len();
            let is_hopeless = done < clip.timeline.frames && sink.written() / 3 > self.limit / 2;
            estimate = is_hopeless.then(|| sink.written() * clip.timeline.frames as u64 / done as u64);
            estimate.map_or(Ok(()), |_| Err(Error::failed("over the limit")))
        });
        if let Some(size) = estimate {
            return Ok((size, None));
        }
        let mut finished = streamed.and_then(|()| sink.finish())?;
        let (size, notes) = (finished.bytes, std::mem::take(&mut finished.notes));
        let trial = (size <= self.limit).then(|| finished.publish().map(|()| Trial { clip, file, notes }));
        Ok((size, trial.transpose()?))
    }

    /// From `kept` if that is the same clip; otherwise it is shaded, and kept if it is small.
    fn stream(
        &self,
        reel: &Reel<'_>,
        clip: &Clip,
        kept: &mut Option<Kept>,
        mut write: impl FnMut(&[Arc<Frame>]) -> Result<()> + Send,
    ) -> Result<()> {
        let of = (clip.size, clip.timeline);
        kept.take_if(|kept| kept.of != of);
        if let Some(kept) = kept {
            return kept.batches.iter().try_for_each(|batch| write(batch));
        }
        let mut batches = (clip.size.area() * clip.timeline.frames <= MOST_PIXELS_KEPT).then(Vec::new);
        reel.stream(clip, &self.host.reporter, |batch| {
            batches.iter_mut().for_each(|batches| batches.push(batch.to_vec()));
            write(batch)
        })?;
        *kept = batches.map(|batches| Kept { of, batches });
        Ok(())
    }
}
