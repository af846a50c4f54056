//! Nearest and linear lookups within one level.

use super::texels::{Color, Mip, Texels};
use super::{Format, Position, Wrap, choose};
use crate::ir::{Builder, Value};

/// GPUs weigh texels in steps of 1/256, so nearer than this to a texel's centre they read that texel alone. Feedback
/// shaders rely on it to keep their state exact, and it saves them three reads in four.
const CENTER_TOLERANCE: f32 = 1.0 / 512.0;

/// The two texels either side of a coordinate, and the second's share.
#[derive(Clone, Copy)]
pub struct Span {
    pub ends: [Value; 2],
    pub share: Value,
}

pub fn mix(b: &Builder, from: Color, to: Color, share: Value) -> Color {
    std::array::from_fn(|channel| b.mul_add(b.sub(to[channel], from[channel]), share, from[channel]))
}

pub fn level(texels: &Texels, position: &Position, level: Value, is_linear: Value) -> Color {
    let b = texels.b;
    let mip = texels.mip(level);
    let axes: Vec<_> = (0..position.coordinates.len()).map(|axis| Wrapped::new(texels, position, &mip, axis)).collect();
    let nearest = || {
        let layer = axes.get(2).map_or(position.layer, |axis| axis.nearest(b));
        texels.read(mip.index(b, [axes[0].nearest(b), axes[1].nearest(b), layer]))
    };
    let is_linear = match texels.access.format {
        Format::Integer => b.constant(false),
        Format::Float => {
            axes.iter().map(|axis| b.and(is_linear, axis.is_off_center(b))).reduce(|p, q| b.or(p, q)).unwrap()
        }
        _ => is_linear,
    };
    choose(b, is_linear, || linear(texels, position, &mip, &axes), nearest)
}

fn linear(texels: &Texels, position: &Position, mip: &Mip, axes: &[Wrapped]) -> Color {
    let b = texels.b;
    let [x, y] = [0, 1].map(|axis| if position.face.is_some() { axes[axis].open_span(b) } else { axes[axis].span(b) });
    let plane = |layer| {
        let corners = [0, 1, 2, 3].map(|corner| [x.ends[corner & 1], y.ends[corner >> 1], layer]);
        let [low_left, low_right, high_left, high_right] = read_corners(texels, position, mip, corners);
        mix(b, mix(b, low_left, low_right, x.share), mix(b, high_left, high_right, x.share), y.share)
    };
    match axes.get(2).map(|axis| axis.span(b)) {
        Some(z) => mix(b, plane(z.ends[0]), plane(z.ends[1]), z.share),
        None => plane(position.layer),
    }
}

fn read_corners(texels: &Texels, position: &Position, mip: &Mip, corners: [[Value; 3]; 4]) -> [Color; 4] {
    let b = texels.b;
    let within = || corners.map(|corner| mip.index(b, corner));
    let block = || texels.four_words(mip.index(b, corners[0]));
    let Some(face) = &position.face else {
        return if texels.access.in_blocks {
            block().map(|word| texels.decode(word))
        } else {
            within().map(|at| texels.read(at))
        };
    };
    // A cube's texels that lie off this face are taken from the next.
    let [x, y, _] = corners[0];
    let straddles = b.not(b.uint_less(b.uint_max(x, y), b.int_sub(mip.extent[0], 1)));
    let around = || corners.map(|[x, y, _]| mip.index(b, face.texel_towards(b, mip.extent[0], [x, y])));
    if texels.access.in_blocks {
        choose(b, straddles, || around().map(|at| texels.word(at)), block).map(|word| texels.decode(word))
    } else {
        choose(b, straddles, around, within).map(|at| texels.read(at))
    }
}

/// One coordinate, with whole repeats and mirrorings taken out.
struct Wrapped {
    coordinate: Value,
    side: Value,
    repeats: bool,
}

impl Wrapped {
    fn new(texels: &Texels, position: &Position, mip: &Mip, axis: usize) -> Self {
        let (b, side) = (texels.b, mip.extent[axis]);
        let mut coordinate = position.coordinates[axis];
        if let Some(&offset) = texels.lookup.offset.get(axis) {
            coordinate = b.add(coordinate, b.div(b.int_to_float(offset), b.int_to_float(side)));
        }
        let wrap = if position.face.is_some() { Wrap::Clamp } else { texels.access.filtering.wrap[axis] };
        let coordinate = match wrap {
            Wrap::Clamp => coordinate,
            Wrap::Repeat => b.fract(coordinate),
            Wrap::Mirror => b.abs(b.neg_mul_add(b.round_even(b.mul(coordinate, 0.5)), 2.0, coordinate)),
        };
        // This also turns NaN into zero.
        Self { coordinate: b.max_or_second(coordinate, 0.0), side, repeats: wrap == Wrap::Repeat }
    }

    fn last(&self, b: &Builder) -> Value {
        b.int_sub(self.side, 1)
    }

    fn nearest(&self, b: &Builder) -> Value {
        b.uint_min(b.to_int(b.mul(self.coordinate, b.int_to_float(self.side))), self.last(b))
    }

    /// In texels from the centre of the first.
    fn centered(&self, b: &Builder) -> Value {
        b.mul_add(self.coordinate, b.int_to_float(self.side), -0.5)
    }

    fn is_off_center(&self, b: &Builder) -> Value {
        let centered = self.centered(b);
        b.less(CENTER_TOLERANCE, b.abs(b.sub(centered, b.round_even(centered))))
    }

    /// Its ends may lie one texel outside.
    fn open_span(&self, b: &Builder) -> Span {
        span_at(b, self.centered(b))
    }

    fn span(&self, b: &Builder) -> Span {
        let last = self.last(b);
        if self.repeats {
            // As unsigned numbers, -1 and anything less than `side` minus `side` are huge.
            let Span { ends: [low, high], share } = self.open_span(b);
            return Span { ends: [b.uint_min(low, last), b.uint_min(high, b.int_sub(high, self.side))], share };
        }
        let inside = b.min_or_second(b.max_or_second(self.centered(b), 0.0), b.int_to_float(last));
        let Span { ends: [low, high], share } = span_at(b, inside);
        Span { ends: [low, b.int_min(high, last)], share }
    }
}

fn span_at(b: &Builder, centered: Value) -> Span {
    let low = b.to_int(b.floor(centered));
    Span { ends: [low, b.int_add(low, 1)], share: b.fract(centered) }
}
