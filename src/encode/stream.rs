//! Formats that are just their frames, one after another: raw pixels, plain text and asciicasts.

use std::sync::Arc;

use serde_json::json;

use super::{Clip, Destination, Finished, Frame, Sink};
use crate::frame::Timeline;
use crate::host::Files;
use crate::host::staged::Output;
use crate::{Error, Result};

/// A line with a form feed, since a picture can have blank lines.
pub(super) const FRAME_BREAK: &str = "\x0c\n";
/// Hides the cursor, and clears the screen.
const CAST_OPENING: &str = "\x1b[?25l\x1b[2J";

/// A recording of a real terminal never starts at once.
pub(super) fn is_our_cast(start: &[u8]) -> bool {
    start.split_inclusive(|&byte| byte == b'\n').nth(1) == Some(event(0.0, CAST_OPENING).as_bytes())
}

fn event(seconds: f64, printed: &str) -> String {
    format!("[{seconds:.6}, \"o\", {}]\n", json!(printed))
}

pub(super) struct Raw(Output);

impl Raw {
    pub fn open(destination: &Destination, files: &Files) -> Result<Self> {
        files.create(destination.path()).map(Self)
    }
}

impl Sink for Raw {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        frames.iter().try_for_each(|frame| self.0.put(frame.picture()?.to_image().bytes()))
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        self.0.finish()
    }
}

pub(super) struct Txt {
    output: Output,
    separator: &'static str,
}

impl Txt {
    pub fn open(destination: &Destination, files: &Files) -> Result<Self> {
        Ok(Self { output: files.create(destination.path())?, separator: "" })
    }
}

impl Sink for Txt {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        for frame in frames {
            self.output.put(std::mem::replace(&mut self.separator, FRAME_BREAK).as_bytes())?;
            self.output.put(frame.text()?.as_bytes())?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        self.output.finish()
    }
}

/// Asciicast version 2, which every player reads. Each event repaints the lines that changed.
pub(super) struct Cast {
    output: Output,
    timeline: Timeline,
    next: usize,
    screen: Vec<String>,
}

impl Cast {
    pub fn open(destination: &Destination, clip: &Clip, files: &Files) -> Result<Self> {
        let grid = clip.grid.ok_or_else(|| Error::usage("an asciicast needs a text mode").hint("add --mode ascii"))?;
        let mut output = files.create(destination.path())?;
        output.put(format!("{}\n", json!({"version": 2, "width": grid.width, "height": grid.height})).as_bytes())?;
        let mut cast = Self { output, timeline: clip.timeline, next: 0, screen: Vec::new() };
        cast.event(CAST_OPENING)?;
        Ok(cast)
    }

    fn event(&mut self, printed: &str) -> Result<()> {
        self.output.put(event(self.next as f64 / self.timeline.fps, printed).as_bytes())
    }
}

impl Sink for Cast {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        for frame in frames {
            let lines: Vec<String> = frame.text()?.lines().map(str::to_owned).collect();
            let changed = lines.iter().enumerate().filter(|&(row, line)| self.screen.get(row) != Some(line));
            // Erasing after a full line would take its last character too.
            let printed: String = changed.map(|(row, line)| format!("\x1b[{}H\x1b[2K{line}", row + 1)).collect();
            if !printed.is_empty() {
                self.event(&printed)?;
            }
            self.screen = lines;
            self.next += 1;
        }
        Ok(())
    }

    /// The closing event gives the last frame its time on screen.
    fn finish(mut self: Box<Self>) -> Result<Finished> {
        self.event("\x1b[0m\x1b[?25h")?;
        self.output.finish()
    }
}
