//! Lossy coding. Each frame gets a palette of its own and is coded against a model of the viewer's screen, so errors
//! never pile up; an LZW phrase goes on for as long as some entry of the dictionary is close enough to the picture.
//!
//! Distances are sums of squares over red, green and blue, in 8-bit levels. All arithmetic that chooses anything is
//! integer or plain IEEE, so every machine writes the same bytes.

mod dictionary;
mod frame;
mod palette;
mod row;
mod search;
mod survey;
mod terms;
mod wavefront;

use rayon::prelude::*;

use super::plan::Plan;
use super::{Color, Patch};
use crate::encode::Clip;
use crate::frame::Size;
use dictionary::Memory;
use frame::{FrameCoder, Pictures};
use search::Search;
use survey::Survey;
use terms::Budget;

/// A frame can start on a band of the screen once the one before it has left. Thin bands let many frames run at once;
/// this many pixels make handing one over cheap.
const BAND_PIXELS: usize = 4096;

pub struct Encoder {
    size: Size,
    budget: Budget,
    spare: Vec<Memory>,
    /// Empty until the first frame.
    screen: Vec<Color>,
}

impl Encoder {
    pub fn new(clip: &Clip, quality: f32) -> Self {
        Self { size: clip.size, budget: Budget::new(quality), spare: Vec::new(), screen: Vec::new() }
    }

    pub fn code(&mut self, plans: &[Plan]) -> Vec<Patch> {
        let Some(first) = plans.first() else { return Vec::new() };
        if self.screen.is_empty() {
            // Any earlier frames were exact.
            self.screen = match &first.before {
                Some(before) => before.to_image().pixels().iter().map(|&pixel| Color::from_le_bytes(pixel)).collect(),
                None => vec![0; self.size.area()],
            };
        }
        let survey = |plan| {
            let pictures = Pictures::new(plan);
            (Survey::new(&pictures, &plan.region, &self.budget), pictures, plan)
        };
        let surveys: Vec<_> = plans.par_iter().map(survey).collect();
        let mut setups = Vec::new();
        for (survey, pictures, plan) in surveys {
            setups.push((plan, pictures, self.budget.terms(&survey, plan), survey.palette, self.spare.pop()));
        }
        let mut coders: Vec<_> = setups
            .into_par_iter()
            .map(|(plan, pictures, terms, palette, memory)| {
                FrameCoder::new(plan, pictures, Search::new(palette, terms, memory.unwrap_or_default()))
            })
            .collect();
        let width = self.size.width as usize;
        let rows = BAND_PIXELS.div_ceil(width);
        let bands = self.screen.chunks_mut(rows * width).collect();
        wavefront::run(&mut coders, bands, |coder, index, band| coder.code_band(index * rows, band));
        let (patches, memories): (_, Vec<_>) = coders.into_iter().map(FrameCoder::finish).unzip();
        self.spare.extend(memories);
        patches
    }
}

#[inline(always)]
fn channels(color: Color) -> [i32; 3] {
    [color as i32 & 255, (color >> 8) as i32 & 255, (color >> 16) as i32 & 255]
}

#[inline(always)]
fn dot(a: [i32; 3], b: [i32; 3]) -> i32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn distance(a: Color, b: Color) -> i32 {
    let (a, b) = (channels(a), channels(b));
    let difference = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dot(difference, difference)
}

const OPAQUE: Color = 0xff00_0000;
