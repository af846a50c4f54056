//! The fonts for what the monospace one lacks. They are large, so only the glyphs that are used are read.

use std::mem::replace;

use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{Vec2, Vec4};
use ttf_parser::{Face, GlyphId};

use super::{SHADES, level};
use crate::fonts::outline::{Step, trace};
use crate::fonts::{bundled, emoji};
use crate::frame::{Size, dequantize};

pub fn coverage(symbol: char, font_size: f32, room: Size) -> Option<Vec<f32>> {
    [bundled::SANS, bundled::CJK].iter().find_map(|bytes| {
        let face = parse(bytes);
        let glyph = face.glyph_index(symbol)?;
        Some(Placing::new(&face, glyph, font_size, room).fill(&face, glyph))
    })
}

/// Premultiplied colours. A sequence that the font does not join shows its first emoji.
pub fn emoji(text: &str, room: Size) -> Option<Vec<Vec4>> {
    let face = parse(bundled::EMOJI);
    let glyph = emoji::glyph(&face, text)?;
    let placing = Placing::new(&face, glyph, 0.95 * room.height as f32, room);
    let mut colors = vec![Vec4::ZERO; room.area()];
    for (outline, [red, green, blue, alpha]) in emoji::layers(&face, glyph)? {
        let (ink, strength) = (dequantize([red, green, blue, 255]), f32::from(alpha) / 255.0 / f32::from(SHADES));
        for (color, share) in colors.iter_mut().zip(placing.fill(&face, outline)) {
            *color = color.lerp(ink, f32::from(level(share)) * strength);
        }
    }
    Some(colors)
}

fn parse(bytes: &[u8]) -> Face<'_> {
    Face::parse(bytes, 0).expect("the bundled fonts are valid")
}

/// From a font's units to pixels, so that a glyph lies in the middle of its room and is no wider.
struct Placing {
    room: Size,
    scale: f32,
    origin: Vec2,
}

impl Placing {
    fn new(face: &Face<'_>, glyph: GlyphId, font_size: f32, room: Size) -> Self {
        let (width, height) = (room.width as f32, room.height as f32);
        let advance = f32::from(face.glyph_hor_advance(glyph).unwrap_or(0));
        let scale = (font_size / f32::from(face.units_per_em())).min(width / advance);
        let middle = f32::from(face.ascender() + face.descender()) / 2.0;
        // An accent has no advance, and reaches back over the letter before it.
        let left = if advance > 0.0 { (width - advance * scale) / 2.0 } else { width };
        Self { room, scale, origin: Vec2::new(left, height / 2.0 + middle * scale) }
    }

    fn fill(&self, face: &Face<'_>, glyph: GlyphId) -> Vec<f32> {
        // The spare column takes the edges that lie on the right side.
        let (width, height) = (self.room.width as usize + 1, self.room.height as usize);
        let (room, scale) =
            (Vec2::new(self.room.width as f32, self.room.height as f32), Vec2::new(self.scale, -self.scale));
        let (mut raster, point) = (Rasterizer::new(width, height), |at: Vec2| point(at.x, at.y));
        let (mut start, mut pen) = (Vec2::ZERO, Vec2::ZERO);
        let draw = |step| match step {
            Step::Move(to) => (start, pen) = (to, to),
            Step::Line(to) => raster.draw_line(point(replace(&mut pen, to)), point(to)),
            Step::Quadratic([a, to]) => raster.draw_quad(point(replace(&mut pen, to)), point(a), point(to)),
            Step::Cubic([a, b, to]) => raster.draw_cubic(point(replace(&mut pen, to)), point(a), point(b), point(to)),
            Step::Close => raster.draw_line(point(pen), point(start)),
        };
        trace(face, glyph, |at| (self.origin + at * scale).clamp(Vec2::ZERO, room), draw);
        let mut coverage = Vec::with_capacity(self.room.area());
        raster.for_each_pixel(|index, share| coverage.extend((index % width < width - 1).then_some(share)));
        coverage
    }
}
