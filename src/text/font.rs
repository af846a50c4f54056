//! The monospace font, which gives cells their shape.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use fontdue::FontSettings;

use crate::frame::Size;
use crate::source::Files;
use crate::{Error, Result};

pub struct Font {
    name: Cow<'static, str>,
    /// A cell's width and height, in ems.
    cell: (f32, f32),
    /// `None` is the bundled font.
    outlines: Option<fontdue::Font>,
}

/// Parsing all of the bundled font takes longer than a small export, so it waits for a glyph that the subset lacks.
static BUNDLED: LazyLock<fontdue::Font> =
    LazyLock::new(|| parse(include_bytes!("../../fonts/DejaVuSansMono.ttf")).expect("the font is valid"));
static BUNDLED_ASCII: LazyLock<fontdue::Font> =
    LazyLock::new(|| parse(include_bytes!("../../fonts/DejaVuSansMono-ascii.ttf")).expect("the subset is valid"));

impl Default for Font {
    fn default() -> Self {
        Self { name: "DejaVu Sans Mono".into(), cell: (1233.0 / 2048.0, 2384.0 / 2048.0), outlines: None }
    }
}

impl Font {
    /// Pixels to the em at which the bundled font's cell is 10x20, so that a sphere on a 41x21 grid is round.
    pub const DEFAULT_SIZE: f32 = 17.0;

    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let name = path.display().to_string();
        let refuse = |why: &str| Error::failed(format!("cannot use {name} as a font: {why}"));
        let outlines = parse(&files.read(path)?).map_err(|why| refuse(why).hint("give a TrueType or OpenType file"))?;
        let cell = measure(&outlines).ok_or_else(|| refuse("it has no horizontal metrics"))?;
        Ok(Self { name: name.into(), cell, outlines: outlines.into() })
    }

    pub fn cell(&self, size: f32) -> Size {
        let pixels = |ems: f32| ((ems * size).round() as u32).max(2);
        Size::new(pixels(self.cell.0), pixels(self.cell.1))
    }

    /// The largest size at which a cell is no larger than `room`.
    pub(super) fn size_to_fit(&self, room: Size) -> f32 {
        (room.width as f32 / self.cell.0).min(room.height as f32 / self.cell.1)
    }

    /// The glyph's coverage of each pixel of a cell, from 0 to 1.
    pub(crate) fn coverage(&self, symbol: char, size: f32) -> Result<Vec<f32>> {
        let cell = self.cell(size);
        let mut coverage = vec![0.0; cell.area()];
        if symbol == ' ' {
            return Ok(coverage);
        }
        let outlines =
            self.outlines.as_ref().unwrap_or_else(|| if symbol.is_ascii() { &BUNDLED_ASCII } else { &BUNDLED });
        if !outlines.has_glyph(symbol) {
            let message = format!("the font {} has no {symbol:?}", self.name);
            return Err(Error::failed(message).hint("choose another --ramp or --font"));
        }
        let baseline = outlines.horizontal_line_metrics(size).map_or(size, |line| line.ascent + line.line_gap / 2.0);
        let (glyph, bitmap) = outlines.rasterize(symbol, size);
        let left = glyph.xmin + ((cell.width as f32 - glyph.advance_width) / 2.0).round() as i32;
        let top = baseline.round() as i32 - glyph.ymin - glyph.height as i32;
        for (index, &level) in bitmap.iter().enumerate() {
            let (x, y) = (left + (index % glyph.width) as i32, top + (index / glyph.width) as i32);
            if (0..cell.width as i32).contains(&x) && (0..cell.height as i32).contains(&y) {
                coverage[(y * cell.width as i32 + x) as usize] = f32::from(level) / 255.0;
            }
        }
        Ok(coverage)
    }
}

fn parse(bytes: &[u8]) -> Result<fontdue::Font, &'static str> {
    fontdue::Font::from_bytes(bytes, FontSettings { load_substitutions: false, ..FontSettings::default() })
}

fn measure(outlines: &fontdue::Font) -> Option<(f32, f32)> {
    let cell = (outlines.metrics('M', 1.0).advance_width, outlines.horizontal_line_metrics(1.0)?.new_line_size);
    (cell.0 > 0.0 && cell.1 > 0.0).then_some(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_cell_is_the_one_in_the_font_file() {
        let font = Font::default();
        assert_eq!(measure(&BUNDLED), Some(font.cell));
        assert_eq!(font.cell(Font::DEFAULT_SIZE), Size::new(10, 20));
    }
}
