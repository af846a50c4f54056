//! The monospace font, which gives cells their shape.

use std::borrow::Cow;
use std::path::Path;

use glam::{IVec2, Vec2};
use image::RgbaImage;

use crate::fonts::mono::Mono;
use crate::frame::{Background, Rgb8, Size, premultiply};
use crate::host::Shown;
use crate::source::Files;
use crate::{Error, Result};

/// In pixels, each way.
const SMALLEST_CELL: u32 = 2;

pub struct Font {
    pub(super) name: Cow<'static, str>,
    /// A cell's width and height, in ems.
    cell: Vec2,
    /// `None` is the bundled font.
    outlines: Option<Mono>,
}

impl Default for Font {
    fn default() -> Self {
        Self { name: "DejaVu Sans Mono".into(), cell: Vec2::new(1233.0, 2384.0) / 2048.0, outlines: None }
    }
}

impl Font {
    /// Pixels to the em at which the bundled font's cell is 10x20, so that a sphere on a 41x21 grid is round.
    pub const DEFAULT_SIZE: f32 = 17.0;

    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let name = path.shown();
        let refuse = |why: &str| Error::failed(format!("cannot use {name} as a font: {why}"));
        let outlines =
            Mono::parse(&files.read(path)?).map_err(|why| refuse(why).hint("give a TrueType or OpenType file"))?;
        let cell = outlines.cell().ok_or_else(|| refuse("it has no horizontal metrics"))?;
        Ok(Self { name: name.into(), cell, outlines: outlines.into() })
    }

    pub fn cell(&self, size: f32) -> Size {
        let pixels = |ems: f32| ((ems * size).round() as u32).max(SMALLEST_CELL);
        Size::new(pixels(self.cell.x), pixels(self.cell.y))
    }

    /// The largest size at which a cell is no larger than `room`, or than the smallest cell.
    pub fn size_to_fit(&self, room: Size) -> f32 {
        let [width, height] = [room.width, room.height].map(|side| side.max(SMALLEST_CELL) as f32);
        (width / self.cell.x).min(height / self.cell.y)
    }

    /// Prints a line in the monospace font alone, with `?` for what it lacks. What falls outside the image is cut off.
    pub fn label(&self, image: &mut RgbaImage, text: &str, size: f32, [left, top]: [u32; 2], ink: Rgb8) {
        let cell = self.cell(size);
        for (left, symbol) in (left..image.width()).step_by(cell.width as usize).zip(text.chars()) {
            let coverage = self.coverage(symbol, size, 1).or_else(|| self.coverage('?', size, 1));
            for (at, share) in (0..).zip(coverage.unwrap_or_default()) {
                if let Some(pixel) = image.get_pixel_mut_checked(left + at % cell.width, top + at / cell.width) {
                    let [red, green, blue, _] = pixel.0;
                    let inked = premultiply([ink[0], ink[1], ink[2], (share * 255.0) as u8]);
                    pixel.0 = Background::Color([red, green, blue]).flatten(inked);
                }
            }
        }
    }

    /// The glyph's coverage of each pixel of `columns` cells, from 0 to 1. What the user's font lacks comes from the
    /// bundled one.
    pub(crate) fn coverage(&self, symbol: char, size: f32, columns: u32) -> Option<Vec<f32>> {
        let cell = self.cell(size);
        let cell = Size::new(cell.width * columns, cell.height);
        let mut coverage = vec![0.0; cell.area()];
        if symbol.is_whitespace() {
            return Some(coverage);
        }
        let outlines =
            self.outlines.as_ref().filter(|own| own.has(symbol)).unwrap_or_else(|| Mono::bundled_for(symbol));
        if !outlines.has(symbol) {
            return None;
        }
        let origin = [(cell.width as f32 - outlines.advance(symbol, size)) / 2.0, outlines.baseline(size)];
        let origin = IVec2::from(origin.map(|pixels| pixels.round() as i32));
        for (at, level) in outlines.ink(symbol, size) {
            let IVec2 { x, y } = origin + at;
            if (0..cell.width as i32).contains(&x) && (0..cell.height as i32).contains(&y) {
                coverage[(y * cell.width as i32 + x) as usize] = f32::from(level) / 255.0;
            }
        }
        Some(coverage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_cell_is_the_one_in_the_font_file() {
        let font = Font::default();
        assert_eq!(Mono::bundled_for('é').cell(), Some(font.cell));
        assert_eq!(font.cell(Font::DEFAULT_SIZE), Size::new(10, 20));
    }
}
