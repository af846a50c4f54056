//! Runs a job: every output is opened first, then all are fed, and then all are published.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::feed::{Taker, feed};
use super::fit::fit;
use super::resolved::{Deliverable, Look, Resolved, Subject};
use super::{Forms, Job, Playback, Reel};
use crate::encode::{self, Clip, Destination, Format, Frame, Sink};
use crate::host::paths::identity;
use crate::host::staged::Finished;
use crate::host::{Files, Host, Reporter, Shown, overwrites_input};
use crate::source::Source;
use crate::text::Mode;
use crate::{Error, Result};

/// An output that has been written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    /// As it is shown; `-` is standard output.
    pub path: String,
    /// As `--format` names it.
    pub format: String,
    /// Of all its files.
    pub bytes: u64,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// How many were written.
    pub frames: usize,
    /// The first frame's time, in seconds.
    pub start: f64,
    /// Frames a second.
    pub fps: f64,
}

impl Exported {
    fn new(destination: &Destination, clip: &Clip, bytes: u64) -> Self {
        Self {
            path: destination.path().shown(),
            format: destination.format().to_string(),
            bytes,
            width: clip.size.width,
            height: clip.size.height,
            frames: clip.part.len(),
            start: clip.timeline.start,
            fps: clip.timeline.fps,
        }
    }
}

/// An output while it is written.
struct Output {
    destination: Destination,
    clip: Clip,
    sink: Box<dyn Sink>,
    /// It has had its frames already.
    is_fitted: bool,
}

/// Something that sees a clip's frames as they are exported.
pub(super) trait Onlooker: Send {
    fn begin(&mut self, clip: &Clip);
    fn see(&mut self, frames: &[Arc<Frame>]);
    /// `blankness` describes a clip of one flat colour.
    fn end(&mut self, blankness: Option<String>);
}

impl Job {
    /// Opens the input and writes the outputs.
    pub fn export(&self, host: &Host) -> Result<Vec<Exported>> {
        self.resolve()?.export(host)
    }

    /// Writes the outputs from a source of the caller's own, in place of the input.
    pub fn export_source(&self, source: &dyn Source, host: &Host) -> Result<Vec<Exported>> {
        // The input is still what the job's options are for, if the caller opened it.
        let job = self.resolve_with(self.input.as_deref().map(super::Input::of), self.destinations()?)?;
        job.in_pool(|| job.export_source(source, host))
    }

    /// Reads and compiles the input.
    pub fn open(&self, host: &Host) -> Result<Box<dyn Source>> {
        self.resolve_unwritten()?.open(host)
    }
}

impl Resolved {
    pub fn export(&self, host: &Host) -> Result<Vec<Exported>> {
        let host = &Host { files: host.files.for_one_job(), ..host.clone() };
        self.in_pool(|| self.export_source(&*self.open(host)?, host))
    }

    pub fn open(&self, host: &Host) -> Result<Box<dyn Source>> {
        self.announce(host);
        self.subject.as_ref().ok_or_else(|| Error::usage("there is no input"))?.open(host)
    }

    fn announce(&self, host: &Host) {
        self.warnings.iter().for_each(|warning| host.reporter.warn(warning));
        self.inputs.iter().for_each(|input| host.files.protect(input));
    }

    /// Runs `work` on as many threads as the job asks for. The global pool belongs to the program that calls us.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        /// As a main thread has on Linux.
        const STACK_BYTES: usize = 8 << 20;
        let Some(threads) = self.threads.map(|threads| threads as usize) else { return work() };
        if threads == rayon::current_num_threads() {
            return work();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        pool.map_err(|cause| Error::failed(format!("cannot start {threads} threads: {cause}")))?.install(work)
    }

    pub fn export_source(&self, source: &dyn Source, host: &Host) -> Result<Vec<Exported>> {
        self.export_before(None, source, host)
    }

    pub(super) fn export_before(
        &self,
        mut onlooker: Option<&mut dyn Onlooker>,
        original: &dyn Source,
        host: &Host,
    ) -> Result<Vec<Exported>> {
        self.announce(host);
        self.refuse_to_overwrite(&host.files)?;
        let formats = || self.outputs.iter().map(|output| output.destination.format());
        let forms = Forms {
            picture: onlooker.is_some() || !formats().all(Format::is_text),
            text: formats().any(Format::is_text),
        };
        let run = if formats().any(|it| it == Format::Sequence) { self.pixel_hash(&host.files) } else { String::new() };
        let playback = Playback::of(self.time, &self.look, original, &host.reporter)?;
        let source = playback.source();
        let look = &self.look_for(source, &playback, host)?;
        let reel = Reel::of(source, look, forms, &host.files)?;
        if self.look.is_deep && !reel.has_depth() {
            host.reporter.note("this source is drawn in 8 bits, so `depth` adds no precision");
        }

        let open = |wanted: &Deliverable| {
            let destination = wanted.destination.clone();
            let mut clip = Clip { run: run.clone(), ..reel.clip(playback.timeline_for(destination.format())?) };
            clip.part = self.shard.map_or(clip.part, |shard| shard.part(clip.timeline.frames));
            clip.sound = wanted.soundtrack.of(&playback, clip.timeline, &host.files)?;
            if wanted.is_guarded {
                encode::refuse_to_replace_others(&destination, &clip, wanted.is_guest, &host.files)?;
            }
            if let Some(limit) = wanted.max_bytes.filter(|_| clip.part.len() == clip.timeline.frames) {
                let (clip, fitted) = fit(&reel, look, source, wanted, &clip, limit, host)?;
                return Ok(Output { destination, is_fitted: true, clip, sink: Box::new(fitted) });
            }
            let sink = encode::open(&destination, &clip, wanted.encoding, &host.files)?;
            Ok(Output { destination, is_fitted: false, clip, sink })
        };
        // Fitting takes whole exports of its own, so any other output that cannot be written is found first.
        let (plain, fitted): (Vec<_>, Vec<_>) = self.outputs.iter().partition(|output| output.max_bytes.is_none());
        let mut outputs = plain.into_iter().chain(fitted).map(open).collect::<Result<Vec<_>>>()?;
        let mut takers = Vec::new();
        for Output { clip, sink, .. } in outputs.iter_mut().filter(|output| !output.is_fitted) {
            takers.push(Taker::new(clip, sink.picks().map(<[_]>::to_vec), Box::new(|frames| sink.write(frames))));
        }
        if let Some(onlooker) = onlooker.as_deref_mut() {
            let clip = reel.clip(playback.timeline_for(Format::Gif)?);
            onlooker.begin(&clip);
            let see = |frames: &[Arc<Frame>]| {
                onlooker.see(frames);
                Ok(())
            };
            takers.push(Taker::new(&clip, None, Box::new(see)));
        }
        feed(takers, &reel, host)?;
        // A shard may hold just the dark start of a clip.
        let blankness = reel.blankness().filter(|_| self.shard.is_none()).map(|flat| match original.why_blank() {
            Some(why) => format!("{flat}: {why}"),
            None => flat,
        });
        blankness.iter().for_each(|warning| host.reporter.warn(warning));
        onlooker.into_iter().for_each(|onlooker| onlooker.end(blankness.clone()));

        self.hash_late_reads(&mut outputs, &reel, &host.files)?;
        // A page reads files as it runs.
        self.refuse_to_overwrite(&host.files)?;
        outputs.sort_by_key(|output| self.outputs.iter().position(|wanted| wanted.destination == output.destination));
        publish(outputs, host)
    }

    /// The frames' hash must cover all that a page reads in the whole clip, so a shard runs it on to the end.
    fn hash_late_reads(&self, outputs: &mut [Output], reel: &Reel<'_>, files: &Files) -> Result<()> {
        let reads_on = self.subject.as_ref().is_some_and(Subject::reads_on);
        for Output { clip, sink, .. } in
            outputs.iter_mut().filter(|it| reads_on && it.destination.format() == Format::Sequence)
        {
            let frames = clip.timeline.frames;
            if clip.part.end < frames {
                reel.stream(&Clip { part: frames - 1..frames, ..clip.clone() }, &Reporter::default(), |_| Ok(()))?;
            }
            let run = self.pixel_hash(files);
            if run != clip.run {
                sink.rename_run(&run)?;
            }
        }
        Ok(())
    }

    /// Only the opened source says whether it is a text program, and only its frames how large they are.
    fn look_for(&self, source: &dyn Source, playback: &Playback<'_>, host: &Host) -> Result<Look> {
        if source.info().sheet.is_none() {
            self.warnings_for_pixels.iter().for_each(|warning| host.reporter.warn(warning));
            return Ok(self.look.clone());
        }
        if self.look.text.as_ref().is_some_and(|text| text.mode != Mode::Ascii) {
            host.reporter.warn("`mode` has no effect: a text program chooses its own characters");
        }
        let formats = self.outputs.iter().map(|output| output.destination.format());
        let timelines: Vec<_> = formats.map(|format| playback.timeline_for(format)).collect::<Result<_>>()?;
        self.look.measured(source, timelines.iter().flat_map(|it| (0..it.frames).map(|frame| it.moment(frame))))
    }

    fn refuse_to_overwrite(&self, files: &Files) -> Result<()> {
        let (inputs, mut places) = (files.inputs(), Vec::new());
        for destination in self.outputs.iter().map(|output| &output.destination) {
            let place = destination.files(1).first().map(|first| identity(first));
            if places.contains(&place) {
                return Err(Error::usage(format!("{destination} is named as an output twice")));
            }
            places.push(place);
            if let Some(input) = inputs.iter().find(|input| destination.covers(input)) {
                return Err(overwrites_input(destination, input));
            }
        }
        Ok(())
    }
}

/// All are whole before any is in its place, so that a failure replaces none.
fn publish(outputs: Vec<Output>, host: &Host) -> Result<Vec<Exported>> {
    let finish = |Output { destination, clip, sink, .. }| Ok((destination, clip, sink.finish()?));
    let finished = outputs.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
    let publish = |(destination, clip, finished): (Destination, Clip, Finished)| {
        finished.notes.iter().for_each(|note| host.reporter.note(note));
        let exported = Exported::new(&destination, &clip, finished.bytes);
        finished.publish().map(|()| exported)
    };
    finished.into_iter().map(publish).collect()
}
