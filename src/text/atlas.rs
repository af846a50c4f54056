//! Each glyph rasterised once, to a few coverage levels, and painted straight into palette indices.

use std::sync::Arc;

use glam::Vec2;

use super::cells::Cell;
use super::{Font, Layout, Mode, Style};
use crate::frame::{Background, Rgb8, Rgba8, Size, zeroed};
use crate::{Error, Result};

/// Coverage levels above none: enough to look smooth, and few enough to compress well.
const SHADES: u8 = 4;

/// More than all 256 Braille patterns take at the largest `--font-size`.
const MOST_LEVELS: usize = 1 << 28;

pub struct Atlas {
    /// A cell of levels from 0 to [`SHADES`] for each glyph.
    levels: Vec<u8>,
}

impl Atlas {
    pub fn new(style: &Style, layout: &Layout, symbols: &[char], font: &Font) -> Result<Self> {
        let Layout { cell, canvas, font_size, .. } = *layout;
        canvas.checked().map_err(|error| error.hint("use a smaller --grid or --font-size"))?;
        if symbols.len() * cell.area() > MOST_LEVELS {
            let message = format!("{} glyphs of {cell} pass the limit of {MOST_LEVELS} pixels in all", symbols.len());
            return Err(Error::usage(message).hint("use a larger --grid or a smaller --size"));
        }
        let mut levels = Vec::with_capacity(symbols.len() * cell.area());
        for (glyph, &symbol) in symbols.iter().enumerate() {
            let coverage = match style.mode {
                Mode::Pixel | Mode::Ascii => font.coverage(symbol, font_size)?,
                // fontdue has no colour glyphs and most fonts no Braille, so these are drawn as shapes.
                Mode::Emoji => shapes(cell, style.mode.dots(), glyph.min(1), rounded_square),
                Mode::Blocks => shapes(cell, style.mode.dots(), glyph, |_, _| 1.0),
                Mode::Braille => shapes(cell, style.mode.dots(), glyph, disc),
            };
            levels.extend(coverage.iter().map(|share| (share * f32::from(SHADES) + 0.5) as u8));
        }
        Ok(Self { levels })
    }

    /// The background, then each ink at each level.
    pub fn palette(&self, inks: &[Rgb8], background: Background) -> Arc<[Rgba8]> {
        let shade = |ink: Rgb8, level: u8| {
            let mix = |from: u8, to: u8| {
                let sum = u32::from(from) * u32::from(SHADES - level) + u32::from(to) * u32::from(level);
                ((sum + u32::from(SHADES / 2)) / u32::from(SHADES)) as u8
            };
            match background {
                Background::Color(page) => [mix(page[0], ink[0]), mix(page[1], ink[1]), mix(page[2], ink[2]), 255],
                Background::Transparent => [ink[0], ink[1], ink[2], mix(0, 255)],
            }
        };
        let shades = inks.iter().flat_map(|&ink| (1..=SHADES).map(move |level| shade(ink, level)));
        std::iter::once(background.pixel()).chain(shades).collect()
    }

    pub fn paint(&self, layout: &Layout, cells: &[Cell]) -> Vec<u8> {
        let mut indices = zeroed(layout.canvas.area());
        let (width, height) = (layout.cell.width as usize, layout.cell.height as usize);
        let columns = layout.grid.width as usize;
        for (y, line) in layout.lines(&mut indices).enumerate() {
            let row = &cells[y / height * columns..][..columns];
            for (cell, pixels) in row.iter().zip(line.chunks_exact_mut(width)).filter(|(cell, _)| cell.glyph != 0) {
                pixels
                    .copy_from_slice(&self.levels[(usize::from(cell.glyph) * height + y % height) * width..][..width]);
                if cell.ink != 0 {
                    pixels.iter_mut().for_each(|index| *index += if *index == 0 { 0 } else { cell.ink * SHADES });
                }
            }
        }
        indices
    }
}

/// Draws `shape` in each of the cell's dots whose bit is set. It is given a pixel's offset from the dot's middle, and
/// half the dot's size.
fn shapes(cell: Size, dots: Size, bits: usize, shape: impl Fn(Vec2, Vec2) -> f32) -> Vec<f32> {
    let pitch = Vec2::new(cell.width as f32 / dots.width as f32, cell.height as f32 / dots.height as f32);
    let coverage = |index: u32| {
        let position = Vec2::new((index % cell.width) as f32, (index / cell.width) as f32) + 0.5;
        let dot = (position / pitch).floor();
        let raised = bits >> (dot.y as u32 * dots.width + dot.x as u32) & 1 == 1;
        if raised { shape(position - (dot + 0.5) * pitch, pitch / 2.0).clamp(0.0, 1.0) } else { 0.0 }
    };
    (0..cell.width * cell.height).map(coverage).collect()
}

fn disc(offset: Vec2, half: Vec2) -> f32 {
    0.5 + 0.8 * half.min_element() - offset.length()
}

fn rounded_square(offset: Vec2, half: Vec2) -> f32 {
    let corner = 0.2 * half.min_element();
    0.5 + corner - (offset.abs() - (0.9 * half - corner)).max(Vec2::ZERO).length()
}
