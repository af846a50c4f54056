//! GIF. Frames become [`Shot`]s, each shot a [`Plan`] of what to repaint, and each plan a coded [`Patch`]: exactly
//! while the clip has few enough colours and little shading, and lossily from then on.

mod container;
mod exact;
mod lossy;
mod lzw;
mod patch;
mod plan;
mod quality;
mod shading;
mod shots;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Clip, Destination, Finished, Frame, Options, Sink};
use crate::Result;
use crate::host::Files;
use crate::host::staged::Output;
pub(super) use container::COMMENT;
use container::Container;
use patch::{Color, MOST_COLORS, Patch};
use plan::{Plan, Planner};
use quality::Loss;
use shots::{Shot, Shots};

/// Turns frames into a GIF's bytes, in memory.
struct GifEncoder {
    shots: Shots,
    planner: Planner,
    /// Every colour so far, until the clip turns lossy.
    colors: Option<FxHashSet<Color>>,
    loss: Loss,
    lossy: lossy::Encoder,
    container: Container,
}

impl GifEncoder {
    fn new(clip: &Clip, options: Options) -> Self {
        let loss = Loss::at(options.quality);
        Self {
            shots: Shots::new(clip),
            planner: Planner::new(clip),
            colors: Some(FxHashSet::default()),
            loss,
            lossy: lossy::Encoder::new(clip, loss),
            container: Container::new(clip, options.repeat),
        }
    }

    /// Takes the next frames, and returns the next bytes of the file, which may lag a batch behind them.
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<Vec<u8>> {
        let ended = self.shots.push(frames)?;
        self.code(&ended);
        Ok(self.container.take())
    }

    /// Returns the last bytes of the file.
    fn finish(&mut self) -> Vec<u8> {
        let last = self.shots.finish();
        self.code(last.as_slice());
        self.lossy.finish().into_iter().for_each(|(plan, patch)| self.container.push(&plan, patch));
        self.container.finish()
    }

    fn code(&mut self, shots: &[Shot]) {
        let mut plans = self.planner.plan(shots);
        let tables = self.exact_tables(&plans);
        let rest = plans.split_off(tables.len());
        let exact: Vec<Patch> = plans.par_iter().zip(tables).map(|(plan, table)| exact::code(plan, table)).collect();
        let coded = plans.into_iter().zip(exact).chain(self.lossy.code(rest));
        coded.for_each(|(plan, patch)| self.container.push(&plan, patch));
    }

    /// The colour tables of the leading plans that can be coded exactly.
    fn exact_tables(&mut self, plans: &[Plan]) -> Vec<Vec<Color>> {
        let Some(known) = &mut self.colors else { return Vec::new() };
        let colors = |plan| exact::colors(plan).filter(|colors| !shading::is_dear(plan, colors.len(), self.loss));
        let needed: Vec<_> = plans.par_iter().map(colors).collect();
        let mut tables = Vec::new();
        for (plan, colors) in plans.iter().zip(needed) {
            known.extend(colors.iter().flatten().filter(|_| !plan.shot.is_indexed));
            let Some(colors) = colors.filter(|_| known.len() <= MOST_COLORS) else {
                self.colors = None;
                break;
            };
            tables.push(self.container.table_with(colors));
        }
        tables
    }
}

pub(super) struct Gif {
    output: Output,
    encoder: GifEncoder,
}

impl Gif {
    pub fn open(destination: &Destination, clip: &Clip, options: Options, files: &Files) -> Result<Self> {
        Ok(Self { output: files.create(destination.path())?, encoder: GifEncoder::new(clip, options) })
    }
}

impl Sink for Gif {
    fn write(&mut self, frames: &[Arc<Frame>]) -> Result<()> {
        self.output.put(&self.encoder.write(frames)?)
    }

    fn written(&self) -> u64 {
        self.output.written()
    }

    fn finish(mut self: Box<Self>) -> Result<Finished> {
        self.output.put(&self.encoder.finish())?;
        self.output.finish()
    }
}
