//! A PNG file for each frame.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{ClipRecord, is_our_png_at};
use crate::Result;
use crate::encode::{Clip, Destination, Finished, Frame, Sink};
use crate::host::Files;
use crate::host::paths::{folder_of, resolved};
use crate::host::staged::Stage;

const FEWEST_DIGITS: usize = 4;

/// How a sequence's files are named. Numbers start at 0.
pub struct FrameNames {
    pub folder: PathBuf,
    prefix: String,
    digits: usize,
    suffix: String,
    /// The padding follows from the clip's length, so an earlier clip's may differ.
    is_padded_to_fit: bool,
}

impl FrameNames {
    /// From `name_%04d.png`, or from a folder, whose numbers are padded so that names sort in order.
    pub fn new(path: &Path, frames: usize) -> Self {
        Self::from_pattern(path).unwrap_or_else(|| Self {
            folder: path.to_owned(),
            prefix: "frame_".to_owned(),
            digits: frames.saturating_sub(1).to_string().len().max(FEWEST_DIGITS),
            suffix: ".png".to_owned(),
            is_padded_to_fit: true,
        })
    }

    pub fn is_pattern(path: &Path) -> bool {
        Self::from_pattern(path).is_some()
    }

    /// `%d`, `%4d` or `%04d`. Any other `%`, as in `50%dark.png`, is part of the name.
    fn from_pattern(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|name| path.to_string_lossy().ends_with(name))?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, suffix) = name[at + 1..].split_once('d')?;
            let digits = match width {
                "" if !suffix.starts_with(char::is_alphabetic) => 1,
                _ => width.parse::<u8>().ok().filter(|&digits| digits < 20)?.into(),
            };
            Some(Self {
                folder: folder_of(path).to_owned(),
                prefix: name[..at].to_owned(),
                digits,
                suffix: suffix.into(),
                is_padded_to_fit: false,
            })
        })
    }

    pub fn name(&self, frame: usize) -> String {
        format!("{}{frame:0digits$}{}", self.prefix, self.suffix, digits = self.digits)
    }

    /// The frame that a file's name stands for, and how many digits it has, if a clip of some length would name it so.
    fn number(&self, file: &Path) -> Option<(usize, usize)> {
        let digits = file.file_name()?.to_str()?.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?;
        let frame: usize = digits.parse().ok()?;
        let padding = if self.is_padded_to_fit { digits.len().max(FEWEST_DIGITS) } else { self.digits };
        (digits == format!("{frame:0padding$}")).then_some((frame, digits.len()))
    }

    /// Whether it is one of these frames, or a link that is or leads to one.
    pub fn covers(&self, file: &Path) -> bool {
        let is_frame = |file: &Path| {
            self.number(file).is_some() && same_file::is_same_file(folder_of(file), &self.folder).unwrap_or(false)
        };
        is_frame(file) || is_frame(&resolved(file))
    }

    /// The files that only an earlier clip would have, if this one has so many frames.
    fn left_over(&self, frames: usize) -> Result<Vec<PathBuf>> {
        let files = Files::default().list(&self.folder)?;
        let mut numbered = Vec::from_iter(files.into_iter().filter_map(|file| Some((self.number(&file)?, file))));
        numbered.sort();
        let mut next = frames;
        numbered.retain(|&((frame, digits), _)| {
            if self.is_padded_to_fit {
                return frame >= frames || digits != self.digits;
            }
            // A number that outgrows the padding, such as a year, is a frame only if the frames run up to it.
            let is_left_over = frame == next || (frame > next && digits == self.digits);
            next = if is_left_over { frame + 1 } else { next };
            is_left_over
        });
        Ok(numbered.into_iter().map(|(_, file)| file).collect())
    }
}

/// Frames gather in a hidden folder and move out together. Each shard has its own.
pub struct Sequence {
    names: FrameNames,
    record: ClipRecord,
    stage: Stage,
    files: Files,
    written: Range<usize>,
    bytes: u64,
}

impl Sequence {
    pub fn open(destination: &Destination, clip: &Clip, files: &Files) -> Result<Self> {
        let (names, first) = (FrameNames::new(destination.path(), clip.timeline.frames), clip.part.start);
        let key = format!("{}/{first}/{}", names.prefix, names.suffix);
        let stage = files.stage_beside(&names.folder.join(names.name(first)), &key)?;
        Ok(Self { names, record: ClipRecord::of(clip), stage, files: files.clone(), written: first..first, bytes: 0 })
    }

    /// Our frames of an earlier export that this clip does not replace.
    fn stale(&self) -> Result<Vec<PathBuf>> {
        let mut stale = self.names.left_over(self.record.frames)?;
        stale.retain(|file| !file.is_symlink() && is_our_png_at(file, &self.files));
        Ok(stale)
    }
}

impl Sink for Sequence {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        let sizes = frames.par_iter().enumerate().map(|(offset, frame)| {
            let mut png = frame.to_png()?;
            self.record.add_to(&mut png);
            self.stage.put(&self.names.name(self.written.end + offset), &png).map(|()| png.len() as u64)
        });
        self.bytes += sizes.sum::<Result<u64>>()?;
        self.written.end += frames.len();
        Ok(())
    }

    fn rename_run(&mut self, run: &str) -> Result<()> {
        self.record.run = run.to_owned();
        self.written.clone().into_par_iter().try_for_each(|frame| {
            let name = self.names.name(frame);
            let mut png = self.stage.get(&name)?;
            self.record.add_to(&mut png);
            self.stage.put(&name, &png)
        })
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        let stale = self.stale()?;
        Ok(Finished::new(self.bytes, move || {
            self.stage.publish_folder(self.written.clone().map(|frame| self.names.name(frame)), &stale)
        }))
    }
}
