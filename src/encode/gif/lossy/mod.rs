//! Lossy coding. Each frame gets a palette of its own and is coded against a model of the viewer's screen, so errors
//! never pile up; an LZW phrase goes on for as long as some entry of the dictionary is close enough to the picture.
//!
//! Distances are sums of squares over red, green and blue, in 8-bit levels. All arithmetic that chooses anything is
//! integer or plain IEEE, so every machine writes the same bytes.

mod dictionary;
mod frame;
mod palette;
mod row;
mod survey;
mod wavefront;

use rayon::prelude::*;

use super::plan::Plan;
use super::{Color, Patch};
use crate::encode::{Clip, Options};
use crate::frame::Size;
use frame::FrameCoder;

pub fn tune(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// A frame can start on a band of the screen once the one before it has left. Thin bands let many frames run at once;
/// this many pixels make handing one over cheap.
const BAND_PIXELS: usize = 8192;

pub struct Encoder {
    size: Size,
    transparent: bool,
    /// How much error is accepted, relative to the default quality.
    loss: f32,
    lag: f32,
    /// Empty until the first frame.
    screen: Vec<Color>,
}

impl Encoder {
    pub fn new(clip: &Clip, quality: f32) -> Self {
        let amplitude = (100.0 - quality.clamp(1.0, 100.0)) / f32::from(100 - Options::DEFAULT_QUALITY);
        Self {
            size: clip.size,
            transparent: clip.transparent,
            loss: amplitude * amplitude,
            lag: 0.0,
            screen: Vec::new(),
        }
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
        let mut coders: Vec<_> =
            plans.par_iter().map(|plan| FrameCoder::new(plan, self.loss, self.transparent)).collect();
        coders.iter_mut().for_each(|coder| coder.terms().pace(&mut self.lag, self.loss));
        let width = self.size.width as usize;
        let rows = BAND_PIXELS.div_ceil(width);
        let bands = self.screen.chunks_mut(rows * width).collect();
        wavefront::run(&mut coders, bands, |coder, index, band| coder.code_band(index * rows, band));
        coders.into_iter().map(FrameCoder::finish).collect()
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
