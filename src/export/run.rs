//! Runs a job: every output is opened first, then fed from as few passes over the source as their rates allow.

use std::path::absolute;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fit::fit;
use super::{ByteSize, Forms, Job, Playback, Reel};
use crate::encode::{self, Clip, Finished, Format, Frame, Sink, Target};
use crate::source::{Files, Host, Source};
use crate::{Error, Result};

/// An output that has been written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    /// As it is shown; `-` is standard output.
    pub path: String,
    pub format: String,
    pub bytes: u64,
    pub width: u32,
    pub height: u32,
    pub frames: usize,
    pub start: f64,
    pub fps: f64,
}

impl Exported {
    fn new(target: &Target, clip: &Clip, bytes: u64) -> Self {
        Self {
            path: target.path().display().to_string(),
            format: target.format().to_string(),
            bytes,
            width: clip.size.width,
            height: clip.size.height,
            frames: clip.part.len(),
            start: clip.timeline.start,
            fps: clip.timeline.fps,
        }
    }
}

struct Output {
    target: Target,
    clip: Clip,
    sink: Box<dyn Sink>,
    frames_left: usize,
}

impl Output {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        let wanted = &frames[..frames.len().min(self.frames_left)];
        self.frames_left -= wanted.len();
        if wanted.is_empty() { Ok(()) } else { self.sink.write(wanted) }
    }

    /// Whether one pass over the source serves both.
    fn keeps_pace_with(&self, other: &Self) -> bool {
        self.clip.timeline.fps == other.clip.timeline.fps
    }
}

impl Job {
    /// Opens the input and writes the outputs.
    pub fn export(&self, host: &Host) -> Result<Vec<Exported>> {
        self.targets()?;
        self.export_source(&*self.open(host)?, host)
    }

    /// Writes the outputs from a source of the caller's own, in place of the input.
    pub fn export_source(&self, source: &dyn Source, host: &Host) -> Result<Vec<Exported>> {
        self.prepare()?;
        let targets = self.targets()?;
        refuse_to_overwrite(&targets, &host.files)?;
        let is_text = |target: &Target| target.format().is_text();
        let forms = Forms { picture: !targets.iter().all(is_text), text: targets.iter().any(is_text) };
        let limit = |target: &Target| self.max_size.filter(|_| target.format() == Format::Gif);
        if self.max_size.is_some() && targets.iter().all(|target| limit(target).is_none()) {
            return Err(Error::usage("`max-size` is for GIFs, and no output is one"));
        }
        let playback = Playback::new(self, source, &host.reporter)?;
        let source = playback.source();
        let reel = Reel::new(source, self, forms, &host.files)?;
        self.warn_of_unused_options(&targets, &host.reporter);

        let open = |target: &Target| {
            let mut clip = reel.clip(playback.timeline_for(target.format())?);
            clip.part = self.shard.map_or(clip.part, |shard| shard.part(clip.timeline.frames));
            if let Some(ByteSize(limit)) = limit(target).filter(|_| clip.part.len() == clip.timeline.frames) {
                let (clip, fitted) = fit(self, source, target, &clip, limit, host)?;
                return Ok(Output { target: target.clone(), frames_left: 0, clip, sink: Box::new(fitted) });
            }
            let sink = encode::open(target, &clip, self.encoding())?;
            Ok(Output { target: target.clone(), frames_left: clip.part.len(), clip, sink })
        };
        // Fitting takes whole exports of its own, so any other output that cannot be written is found first.
        let (plain, fitted): (Vec<_>, Vec<_>) = targets.iter().partition(|target| limit(target).is_none());
        let mut outputs = plain.into_iter().chain(fitted).map(open).collect::<Result<Vec<_>>>()?;
        outputs.sort_by(|a, b| a.clip.timeline.fps.total_cmp(&b.clip.timeline.fps));
        for group in outputs.chunk_by_mut(Output::keeps_pace_with) {
            let unfinished = group.iter().filter(|output| output.frames_left > 0);
            let Some(longest) = unfinished.max_by_key(|output| output.frames_left).map(|output| output.clip.clone())
            else {
                continue;
            };
            let picks: Option<Vec<_>> = group.iter().map(|output| output.sink.picks()).collect();
            reel.stream_picks(&longest, picks.map(|picks| picks.concat()).as_deref(), &host.reporter, |frames| {
                group.par_iter_mut().try_for_each(|output| output.write(frames))
            })?;
        }

        // A page reads files as it runs.
        refuse_to_overwrite(&targets, &host.files)?;
        outputs.sort_by_key(|output| targets.iter().position(|target| *target == output.target));
        // All are whole before any is in its place, so that a failure replaces none.
        let finish = |Output { target, clip, sink, .. }| Ok((target, clip, sink.finish()?));
        let finished = outputs.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
        let publish = |(target, clip, finished): (Target, Clip, Finished)| {
            finished.notes.iter().for_each(|note| host.reporter.note(note));
            let exported = Exported::new(&target, &clip, finished.bytes);
            finished.publish().map(|()| exported)
        };
        finished.into_iter().map(publish).collect()
    }

    /// Checks the job, and sizes the thread pool before anything starts it.
    pub(super) fn prepare(&self) -> Result<()> {
        self.check()?;
        if !self.sweep.is_empty() {
            return Err(Error::usage("a sweep is several jobs").hint("`Task::expand` lists them"));
        }
        if let Some(threads) = self.threads {
            // A pool that is running already keeps its size.
            rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global().ok();
        }
        Ok(())
    }

    pub(super) fn encoding(&self) -> encode::Options {
        let default = encode::Options::default();
        encode::Options {
            quality: self.quality.map_or(default.quality, |quality| quality as f32),
            repeat: self.repeat.unwrap_or(default.repeat),
        }
    }
}

pub(super) fn refuse_to_overwrite(targets: &[Target], files: &Files) -> Result<()> {
    for (position, target) in targets.iter().enumerate() {
        if targets[..position].iter().any(|earlier| absolute(earlier.path()).ok() == absolute(target.path()).ok()) {
            return Err(Error::usage(format!("{target} is named as an output twice")));
        }
        if let Some(input) = files.records().iter().find(|file| file.hash.is_some() && target.covers(&file.path)) {
            return Err(Error::usage(format!("writing {target} would overwrite the input {}", input.path.display()))
                .hint("choose another output"));
        }
    }
    Ok(())
}
