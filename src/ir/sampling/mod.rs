//! Texture lookups as arithmetic and gathers, following section 3.8 of the OpenGL ES 3.0 specification.
//!
//! A texture is one buffer of texels: row after row, layer after layer, and each level at its [`level_start`].

mod cube;
mod filter;
mod state;
mod texels;

pub use state::{Access, Compare, Descriptor, Filter, Filtering, Format, Shape, Wrap, level_start};

use super::{Axis, Builder, Level, Lookup, Query, Value};
use cube::Face;
use texels::{Color, Texels};

/// The code for one lookup, in the buffer numbered as its sampler, whose [`Descriptor`] is at uniform word
/// `descriptor`. With no texture it gives opaque black.
pub fn expand(b: &Builder, lookup: &Lookup, access: Option<Access>, descriptor: u32) -> Color {
    let Some(access) = access else {
        return [0.0, 0.0, 0.0, 1.0].map(|channel: f32| b.constant(channel));
    };
    let texels = Texels { b, lookup, access, descriptor };
    match (lookup.query, &lookup.level) {
        (Query::Size, &Level::Explicit(level)) => {
            let [width, height, layers] = texels.mip(b.int_add(texels.base_level(), level)).extent;
            [width, height, layers, layers]
        }
        (Query::Fetch, &Level::Explicit(level)) => fetch(&texels, level),
        _ => filtered(&texels),
    }
}

/// Outside the texture it gives zero, as WebGL requires.
fn fetch(texels: &Texels, level: Value) -> Color {
    let Texels { b, lookup, .. } = *texels;
    let mip = texels.mip(b.int_add(texels.base_level(), level));
    let at_most = |value, last| b.int_equal(b.uint_min(value, last), value);
    let mut is_inside = at_most(level, b.int_sub(texels.last_level(), texels.base_level()));
    let mut place = [b.constant(0); 3];
    for (axis, &coordinate) in lookup.coordinates.iter().enumerate() {
        place[axis] = lookup.offset.get(axis).map_or(coordinate, |&offset| b.int_add(coordinate, offset));
        is_inside = b.and(is_inside, at_most(place[axis], b.int_sub(mip.extent[axis], 1)));
    }
    texels.normalize(texels.read(mip.index(b, place))).map(|channel| b.select(is_inside, channel, 0))
}

/// Where a lookup falls, whatever the level.
struct Position {
    /// From 0 to 1, before wrapping: two, or three in a volume.
    coordinates: Vec<Value>,
    /// An array's layer or a cube's face.
    layer: Value,
    face: Option<Face>,
}

impl Position {
    fn of(texels: &Texels) -> Self {
        let (b, given) = (texels.b, &texels.lookup.coordinates);
        match texels.access.shape {
            Shape::Flat | Shape::Volume => Self { coordinates: given.clone(), layer: b.constant(0), face: None },
            Shape::FlatArray => {
                let last = b.int_to_float(b.int_sub(texels.extent()[2], 1));
                let layer = b.to_int(b.clamp(b.add(given[2], 0.5), 0.0, last));
                Self { coordinates: given[..2].to_vec(), layer, face: None }
            }
            Shape::Cube => {
                let face = Face::towards(b, given);
                Self { coordinates: face.coordinates(b).to_vec(), layer: face.layer(b), face: Some(face) }
            }
        }
    }
}

fn filtered(texels: &Texels) -> Color {
    let (b, Filtering { magnify, minify, mipmap, .. }) = (texels.b, texels.access.filtering);
    let position = Position::of(texels);
    let base = texels.base_level();
    let is_magnified = matches!(texels.lookup.level, Level::Explicit(level)
        if b.known(level).is_some_and(|word| f32::from_bits(word) <= 0.0));
    if is_magnified || (mipmap.is_none() && magnify == minify) {
        let is_linear = b.constant(magnify == Filter::Linear);
        return texels.normalize(filter::level(texels, &position, base, is_linear));
    }

    let [lowest, highest] = texels.lod_range();
    let lod = b.clamp(level_of_detail(texels, &position), lowest, highest);
    let is_linear = match (magnify, minify) {
        (Filter::Linear, Filter::Nearest) => b.less_equal(lod, 0.0),
        (Filter::Nearest, Filter::Linear) => b.less(0.0, lod),
        _ => b.constant(magnify == Filter::Linear),
    };
    let lod = b.clamp(lod, 0.0, b.int_to_float(b.int_sub(texels.last_level(), base)));
    let at = |above_base| filter::level(texels, &position, b.int_add(base, above_base), is_linear);
    texels.normalize(match mipmap {
        None => at(b.constant(0)),
        Some(Filter::Nearest) => at(b.to_int(b.ceil(b.sub(lod, 0.5)))),
        Some(Filter::Linear) => {
            let (level, share) = (b.to_int(lod), b.fract(lod));
            let finer = at(level);
            let between = || filter::mix(b, finer, at(b.int_add(level, 1)), share);
            choose(b, b.less(0.0, share), between, || finer)
        }
    })
}

/// A branch, for work that whole groups of lanes often do not need.
fn choose(b: &Builder, condition: Value, yes: impl FnOnce() -> Color, no: impl FnOnce() -> Color) -> Color {
    let results = b.branch(condition, || yes().to_vec(), || no().to_vec());
    std::array::from_fn(|channel| results[channel])
}

fn level_of_detail(texels: &Texels, position: &Position) -> Value {
    let Texels { b, lookup, .. } = *texels;
    let (gradients, bias) = match &lookup.level {
        Level::Explicit(level) => return *level,
        Level::Gradients { x, y } => ([x.clone(), y.clone()], None),
        Level::Automatic { bias } => {
            let along = |axis| lookup.coordinates.iter().map(|&value| b.derivative(axis, value)).collect();
            ([Axis::X, Axis::Y].map(along), *bias)
        }
    };
    let extent = texels.mip(texels.base_level()).extent;
    let [across, up] = gradients.map(|gradient: Vec<Value>| {
        let gradient = position.face.as_ref().map_or_else(|| gradient.clone(), |face| face.gradient(b, &gradient));
        let in_texels: Vec<_> =
            (0..position.coordinates.len()).map(|axis| b.mul(gradient[axis], b.int_to_float(extent[axis]))).collect();
        b.dot(&in_texels, &in_texels)
    });
    b.mul_add(rough_log2(b, b.max_or_second(across, up)), 0.5, bias.unwrap_or(b.constant(0.0)))
}

/// A float's bits are a straight line between powers of two; one parabola bends it to within 0.008. NaN counts as 0.
fn rough_log2(b: &Builder, x: Value) -> Value {
    let straight = b.mul_add(b.int_to_float(b.max_or_second(x, 0.0)), 1.0 / (1 << 23) as f32, -127.0);
    let part = b.fract(straight);
    b.mul_add(b.neg_mul_add(part, part, part), 0.3466, straight)
}
