//! A glyph's outline, as the steps of a pen.

use glam::Vec2;
use ttf_parser::{Face, GlyphId, OutlineBuilder};

/// A curve has its control points first.
pub enum Step {
    Move(Vec2),
    Line(Vec2),
    Quadratic([Vec2; 2]),
    Cubic([Vec2; 3]),
    Close,
}

/// `place` takes each point from the font's units, where y is up.
pub fn trace(face: &Face<'_>, glyph: GlyphId, place: impl Fn(Vec2) -> Vec2, take: impl FnMut(Step)) {
    face.outline_glyph(glyph, &mut Pen { place: |x, y| place(Vec2::new(x, y)), take });
}

struct Pen<P, T> {
    place: P,
    take: T,
}

impl<P: Fn(f32, f32) -> Vec2, T: FnMut(Step)> OutlineBuilder for Pen<P, T> {
    fn move_to(&mut self, x: f32, y: f32) {
        (self.take)(Step::Move((self.place)(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        (self.take)(Step::Line((self.place)(x, y)));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        (self.take)(Step::Quadratic([(x1, y1), (x, y)].map(|(x, y)| (self.place)(x, y))));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        (self.take)(Step::Cubic([(x1, y1), (x2, y2), (x, y)].map(|(x, y)| (self.place)(x, y))));
    }

    fn close(&mut self) {
        (self.take)(Step::Close);
    }
}
