//! Monospace glyphs as pixels, for text modes, labels and stand-ins.
//!
//! These are fontdue's, which users' references hold: another rasteriser rounds a few pixels the other way. It reads a
//! whole font at once, so the large fonts go through [`outline`](super::outline) instead.

use std::sync::LazyLock;

use fontdue::FontSettings;
use glam::{IVec2, Vec2};

use super::bundled;

pub struct Mono(fontdue::Font);

impl Mono {
    pub fn parse(bytes: &[u8]) -> Result<Self, &'static str> {
        fontdue::Font::from_bytes(bytes, FontSettings { load_substitutions: false, ..FontSettings::default() })
            .map(Self)
    }

    /// Reading all of it takes longer than a small export, so ASCII comes from a subset.
    pub fn bundled_for(symbol: char) -> &'static Self {
        static WHOLE: LazyLock<Mono> = LazyLock::new(|| Mono::parse(bundled::MONO).expect("the font is valid"));
        static ASCII: LazyLock<Mono> = LazyLock::new(|| Mono::parse(bundled::MONO_ASCII).expect("the subset is valid"));
        if symbol.is_ascii() { &ASCII } else { &WHOLE }
    }

    pub fn has(&self, symbol: char) -> bool {
        self.0.has_glyph(symbol)
    }

    /// In ems.
    pub fn cell(&self) -> Option<Vec2> {
        let cell = Vec2::new(self.advance('M', 1.0), self.0.horizontal_line_metrics(1.0)?.new_line_size);
        cell.cmpgt(Vec2::ZERO).all().then_some(cell)
    }

    /// In pixels, at so many to the em.
    pub fn advance(&self, symbol: char, size: f32) -> f32 {
        self.0.metrics(symbol, size).advance_width
    }

    /// From the top of a cell.
    pub fn baseline(&self, size: f32) -> f32 {
        self.0.horizontal_line_metrics(size).map_or(size, |line| line.ascent + line.line_gap / 2.0)
    }

    /// Each pixel around a glyph, from its origin with y down, and its coverage.
    pub fn ink(&self, symbol: char, size: f32) -> impl Iterator<Item = (IVec2, u8)> + use<> {
        let (glyph, bitmap) = self.0.rasterize(symbol, size);
        let (corner, width) = (IVec2::new(glyph.xmin, -glyph.ymin - glyph.height as i32), glyph.width as i32);
        (0..).zip(bitmap).map(move |(index, level)| (corner + IVec2::new(index % width, index / width), level))
    }
}
