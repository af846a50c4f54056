//! Hands a reel's frames to all that take them, in as few passes over the source as their rates allow.

use std::sync::Arc;

use rayon::prelude::*;

use super::Reel;
use crate::Result;
use crate::encode::{Clip, Frame};
use crate::host::Host;

type Write<'a> = Box<dyn FnMut(&[Arc<Frame>]) -> Result<()> + Send + 'a>;

/// What takes a clip's frames.
pub struct Taker<'a> {
    clip: Clip,
    picks: Option<Vec<usize>>,
    frames_left: usize,
    write: Write<'a>,
}

impl<'a> Taker<'a> {
    pub fn new(clip: &Clip, picks: Option<Vec<usize>>, write: Write<'a>) -> Self {
        Self { clip: clip.clone(), picks, frames_left: clip.part.len(), write }
    }

    fn take(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        let wanted = &frames[..frames.len().min(self.frames_left)];
        self.frames_left -= wanted.len();
        if wanted.is_empty() { Ok(()) } else { (self.write)(wanted) }
    }
}

/// One pass over the source serves all that have the same rate.
pub fn feed(mut takers: Vec<Taker<'_>>, reel: &Reel<'_>, host: &Host) -> Result<()> {
    takers.retain(|taker| taker.frames_left > 0);
    takers.sort_by(|a, b| a.clip.timeline.fps.total_cmp(&b.clip.timeline.fps));
    takers.chunk_by_mut(|a, b| a.clip.timeline.fps == b.clip.timeline.fps).try_for_each(|group| {
        let longest = group.iter().max_by_key(|taker| taker.frames_left).expect("a group has members").clip.clone();
        let picks: Option<Vec<_>> = group.iter().map(|taker| taker.picks.clone()).collect();
        reel.stream_picks(&longest, picks.map(|picks| picks.concat()).as_deref(), &host.reporter, |frames| {
            group.par_iter_mut().try_for_each(|taker| taker.take(frames))
        })
    })
}
