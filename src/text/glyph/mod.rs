//! Characters as pixels: drawn as shapes where they must join or no font has them, and otherwise from a font.

mod boxes;
mod fallback;
mod font;
pub(super) mod shapes;

pub(crate) use font::Font;
use glam::Vec4;

use crate::frame::{Rgba8, Size, quantize};
use crate::{Error, Result};

/// Coverage levels above none: enough to look smooth, and few enough to compress well.
pub const SHADES: u8 = 4;

/// One of a glyph's colours.
#[derive(Clone, Copy, PartialEq)]
pub enum Shade {
    /// The cell's ink, at a level up to [`SHADES`].
    Ink(u8),
    /// An emoji's own, premultiplied.
    Own(Rgba8),
}

/// A cell's pixels, or two cells', as positions in a few shades.
pub struct Glyph {
    pub pixels: Vec<u8>,
    pub shades: Vec<Shade>,
}

impl Glyph {
    /// `text` is one character as a reader counts them, and takes `columns` cells.
    pub fn new(text: &str, columns: u32, bold: bool, font: &Font, font_size: f32) -> Result<Self> {
        let cell = font.cell(font_size);
        let room = Size::new(cell.width * columns, cell.height);
        let mut symbols = text.chars();
        let symbol = symbols.next().expect("a cell is not empty");
        if let Some(coverage) = shapes::coverage(symbol, room).or_else(|| boxes::coverage(symbol, room)) {
            return Ok(Self::inked(&coverage));
        }
        // A wide emoji is one in colour, whatever a text font has for it.
        let emoji = || fallback::emoji(text, room).map(|colors| Self::colored(&colors));
        if let Some(glyph) = (columns > 1).then(emoji).flatten() {
            return Ok(glyph);
        }
        let outline =
            |symbol| font.coverage(symbol, font_size, columns).or_else(|| fallback::coverage(symbol, font_size, room));
        let Some(mut coverage) = outline(symbol) else { return emoji().ok_or_else(|| missing(symbol, font)) };
        for mark in symbols.filter(|mark| !is_invisible(*mark)) {
            let accent = outline(mark).ok_or_else(|| missing(mark, font))?;
            coverage.iter_mut().zip(accent).for_each(|(share, more)| *share = share.max(more));
        }
        if bold {
            embolden(&mut coverage, room.width as usize, font_size);
        }
        keep_visible(&mut coverage);
        Ok(Self::inked(&coverage))
    }

    fn inked(coverage: &[f32]) -> Self {
        Self::of(coverage.iter().map(|&share| Shade::Ink(level(share))))
    }

    /// Large emoji have more blends along their edges than a glyph has shades, so those are rounded further.
    fn colored(colors: &[Vec4]) -> Self {
        let rounded =
            |steps: f32| Self::of(colors.iter().map(|&color| Shade::Own(quantize((color * steps).round() / steps))));
        [255.0, 15.0, 3.0].into_iter().map(rounded).find(|glyph| glyph.shades.len() <= 256).expect("4⁴ colours fit")
    }

    fn of(pixels: impl Iterator<Item = Shade>) -> Self {
        let mut shades = Vec::new();
        let position = |shade| {
            shades.iter().position(|&known| known == shade).unwrap_or_else(|| {
                shades.push(shade);
                shades.len() - 1
            }) as u8
        };
        Self { pixels: pixels.map(position).collect(), shades }
    }
}

fn level(share: f32) -> u8 {
    (share.min(1.0) * f32::from(SHADES) + 0.5) as u8
}

/// In a cell of a few pixels, a glyph may be too faint for any of them. Its darkest pixel then takes all of its ink.
fn keep_visible(coverage: &mut [f32]) {
    let ink = coverage.iter().sum();
    if let Some(darkest) = coverage.iter_mut().max_by(|a, b| a.total_cmp(b)).filter(|share| level(**share) == 0) {
        *darkest = ink;
    }
}

/// Joiners and variation selectors.
fn is_invisible(symbol: char) -> bool {
    matches!(symbol, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e01ef}')
}

/// Smears each row to the right, by about the difference between a bold stem and a plain one.
fn embolden(coverage: &mut [f32], width: usize, font_size: f32) {
    let reach = (font_size / Font::DEFAULT_SIZE).round().max(1.0) as usize;
    for row in coverage.chunks_exact_mut(width) {
        for x in (1..width).rev() {
            row[x] = row[x.saturating_sub(reach)..=x].iter().copied().fold(0.0, f32::max);
        }
    }
}

fn missing(symbol: char, font: &Font) -> Error {
    let code = u32::from(symbol);
    Error::failed(format!("the font {} has no {symbol:?} (U+{code:04X}), nor has any fallback font", font.name))
        .hint("name a font that has it with --font, or write to .txt or .cast")
}
