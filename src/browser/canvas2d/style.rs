//! The state that `save` and `restore` keep: colours, gradients, patterns, lines, shadows and fonts.

use std::cell::RefCell;
use std::sync::Arc;

use tiny_skia::{
    BlendMode, Color, FillRule, FilterQuality, GradientStop, LineCap, LineJoin, LinearGradient, PathBuilder, Point,
    RadialGradient, Rect, Shader, SpreadMode, Stroke, StrokeDash, SweepGradient, Transform,
};

use super::color::Solid;
use super::filter::{self, Filter, Shadow};
use super::paint::{Clip, Ink};
use super::text::Font;
use crate::browser::script::{self, Call, Fault, Method, Outcome, Reply};
use crate::browser::surface::Bitmap;

#[derive(Clone)]
pub struct Style {
    pub transform: Transform,
    pub clip: Option<Arc<Clip>>,
    pub fill: Brush,
    pub stroke: Brush,
    pub alpha: f32,
    pub blend: BlendMode,
    pub line: Stroke,
    pub dashes: Vec<f32>,
    pub dash_offset: f32,
    pub shadow: Shadow,
    pub font: Font,
    pub quality: FilterQuality,
    pub filters: Option<Arc<[Filter]>>,
}

#[derive(Clone)]
pub enum Brush {
    Color(Solid),
    /// Stops may be added after it is chosen.
    Gradient(std::rc::Rc<RefCell<Gradient>>),
    Pattern(std::rc::Rc<RefCell<Pattern>>),
}

pub struct Pattern {
    bitmap: Arc<Bitmap>,
    /// Across, and down.
    repeats: [bool; 2],
    transform: Transform,
}

pub const PATTERN_METHODS: &[Method<Pattern>] = &[("setMatrix", |pattern, call| {
    Ok(Some(super::matrix(call, 0)).filter(Transform::is_finite).map(|matrix| pattern.transform = matrix).into())
})];

pub struct Gradient {
    /// Four for a linear one, six for a radial and three for a conic.
    geometry: Vec<f32>,
    stops: Vec<(f32, Color)>,
}

pub const GRADIENT_METHODS: &[Method<Gradient>] = &[("addColorStop", |gradient, call| {
    /// Far more than any gradient has.
    const MOST_STOPS: usize = 1 << 12;
    let offset = Some(call.float(0))
        .filter(|offset| (0.0..=1.0).contains(offset))
        .ok_or_else(|| call.wrong(0, "from 0 to 1"))?;
    let solid = Solid::parse(&call.text(1)).ok_or_else(|| call.wrong(1, "a colour"))?;
    if gradient.stops.len() == MOST_STOPS {
        return Err(Fault::unsupported(format!("a gradient of more than {MOST_STOPS} stops")));
    }
    let place = gradient.stops.partition_point(|(earlier, _)| *earlier <= offset);
    Ok(gradient.stops.insert(place, (offset, solid.color)).into())
})];

pub fn create_gradient(call: &Call) -> Outcome {
    let count = match call.text(0).as_str() {
        "linear" => 4,
        "radial" => 6,
        _ => 3,
    };
    let geometry: Vec<f32> = call.numbers(1)?.into_iter().take(count).map(|number| number as f32).collect();
    if geometry.len() < count || !geometry.iter().all(|number| number.is_finite()) {
        return Err(Fault::Type(format!("a gradient needs {count} finite numbers")));
    }
    Ok(Reply::cell(Gradient { geometry, stops: Vec::new() }))
}

pub fn create_pattern(call: &Call) -> Outcome {
    let repeats = match call.text(1).as_str() {
        "repeat" => [true, true],
        "repeat-x" => [true, false],
        "repeat-y" => [false, true],
        "no-repeat" => [false, false],
        _ => return Err(call.wrong(1, "repeat, repeat-x, repeat-y or no-repeat")),
    };
    Ok(Reply::cell(Pattern { bitmap: script::bitmap_at(call, 0)?, repeats, transform: Transform::identity() }))
}

/// CSS needs the `#` that the library lets a hexadecimal colour do without.
impl Gradient {
    fn shader(&self, transform: Transform) -> Option<Shader<'static>> {
        let stops = self.stops.iter().map(|&(offset, color)| GradientStop::new(offset, color)).collect();
        let (point, pad) = (Point::from_xy, SpreadMode::Pad);
        match self.geometry[..] {
            [x0, y0, x1, y1] => LinearGradient::new(point(x0, y0), point(x1, y1), stops, pad, transform),
            [x0, y0, r0, x1, y1, r1] => {
                RadialGradient::new(point(x0, y0), r0, point(x1, y1), r1, stops, pad, transform)
            }
            [angle, x, y] => SweepGradient::new(
                point(x, y),
                0.0,
                360.0,
                stops,
                pad,
                transform.pre_rotate_at(angle.to_degrees(), x, y),
            ),
            _ => None,
        }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self {
            transform: Transform::identity(),
            clip: None,
            fill: Brush::Color(Solid::BLACK),
            stroke: Brush::Color(Solid::BLACK),
            alpha: 1.0,
            blend: BlendMode::SourceOver,
            line: Stroke { miter_limit: 10.0, ..Stroke::default() },
            dashes: Vec::new(),
            dash_offset: 0.0,
            shadow: Shadow { color: Color::TRANSPARENT, blur: 0.0, offset: [0.0; 2] },
            font: Font::default(),
            quality: FilterQuality::Bilinear,
            filters: None,
        }
    }
}

impl Style {
    /// Sets the property that a call names to its second argument. `None` if that is not a value for it.
    pub fn assign(&mut self, call: &Call) -> Option<()> {
        let number = |is_allowed: fn(f32) -> bool| {
            Some(call.float(1)).filter(|number| number.is_finite() && is_allowed(*number))
        };
        let color = || Solid::parse(&call.text(1));
        let brush = || {
            let pattern = || call.object(1).map(Brush::Pattern);
            call.object(1).map(Brush::Gradient).or_else(pattern).or_else(|| color().map(Brush::Color))
        };
        match call.text(0).as_str() {
            "fillStyle" => self.fill = brush()?,
            "strokeStyle" => self.stroke = brush()?,
            "globalAlpha" => self.alpha = number(|alpha| (0.0..=1.0).contains(&alpha))?,
            "globalCompositeOperation" => self.blend = named(call, OPERATORS).or_else(|| named(call, BLEND_MODES))?,
            "lineWidth" => self.line.width = number(|width| width > 0.0)?,
            "miterLimit" => self.line.miter_limit = number(|limit| limit > 0.0)?,
            "lineDashOffset" => self.dash_offset = number(|_| true)?,
            "lineCap" => {
                self.line.line_cap =
                    named(call, &[("butt", LineCap::Butt), ("round", LineCap::Round), ("square", LineCap::Square)])?
            }
            "lineJoin" => {
                self.line.line_join =
                    named(call, &[("miter", LineJoin::Miter), ("round", LineJoin::Round), ("bevel", LineJoin::Bevel)])?
            }
            "shadowColor" => self.shadow.color = color()?.color,
            "shadowBlur" => self.shadow.blur = number(|blur| blur >= 0.0)?,
            "shadowOffsetX" => self.shadow.offset[0] = number(|_| true)?,
            "shadowOffsetY" => self.shadow.offset[1] = number(|_| true)?,
            "filter" => {
                let filters = filter::parse(&call.text(1))?;
                self.filters = (!filters.is_empty()).then(|| filters.into());
            }
            "imageSmoothingEnabled" => {
                self.quality = if call.flag(1) { FilterQuality::Bilinear } else { FilterQuality::Nearest }
            }
            name => self.font.assign(name, &call.text(1))?,
        }
        Some(())
    }

    pub fn dashed_line(&self) -> Stroke {
        Stroke { dash: StrokeDash::new(self.dashes.clone(), self.dash_offset), ..self.line.clone() }
    }

    /// `transform` takes the brush's coordinates to those of the path. `None` where it paints nothing.
    pub fn ink(&self, brush: &Brush, transform: Transform) -> Option<Ink> {
        let mut shader = match brush {
            Brush::Color(solid) => Shader::SolidColor(solid.color),
            Brush::Gradient(gradient) => gradient.try_borrow().ok()?.shader(transform)?,
            Brush::Pattern(pattern) => {
                let Pattern { bitmap, repeats, transform: own } = &*pattern.try_borrow().ok()?;
                let spread = if *repeats == [false; 2] { SpreadMode::Pad } else { SpreadMode::Repeat };
                return Some(self.image_ink(bitmap.clone(), spread, transform.pre_concat(*own)));
            }
        };
        shader.apply_opacity(self.alpha);
        Some(Ink::Shader(shader))
    }

    /// The clip, narrowed to the row or column that a pattern keeps to.
    pub fn clip_for(&self, brush: &Brush) -> Option<Arc<Clip>> {
        /// In the pattern's pixels.
        const FAR: f32 = 65_536.0;
        let band = || {
            let Brush::Pattern(pattern) = brush else { return None };
            let pattern = pattern.try_borrow().ok().filter(|pattern| pattern.repeats != [true; 2])?;
            let span = |axis: usize, side: u32| if pattern.repeats[axis] { (-FAR, FAR) } else { (0.0, side as f32) };
            let ((left, right), (top, bottom)) =
                (span(0, pattern.bitmap.size.width), span(1, pattern.bitmap.size.height));
            let path = PathBuilder::from_rect(Rect::from_ltrb(left, top, right, bottom)?);
            let path = path.transform(self.transform.pre_concat(pattern.transform))?;
            Some(Arc::new(Clip { path, rule: FillRule::Winding, outer: self.clip.clone(), depth: 0 }))
        };
        band().or_else(|| self.clip.clone())
    }

    pub fn image_ink(&self, bitmap: Arc<Bitmap>, spread: SpreadMode, transform: Transform) -> Ink {
        Ink::Image { bitmap, spread, quality: self.quality, opacity: self.alpha, transform }
    }
}

fn named<T: Copy>(call: &Call, choices: &[(&str, T)]) -> Option<T> {
    let name = call.text(1);
    choices.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

const OPERATORS: &[(&str, BlendMode)] = &[
    ("source-over", BlendMode::SourceOver),
    ("source-in", BlendMode::SourceIn),
    ("source-out", BlendMode::SourceOut),
    ("source-atop", BlendMode::SourceAtop),
    ("destination-over", BlendMode::DestinationOver),
    ("destination-in", BlendMode::DestinationIn),
    ("destination-out", BlendMode::DestinationOut),
    ("destination-atop", BlendMode::DestinationAtop),
    ("lighter", BlendMode::Plus),
    ("copy", BlendMode::Source),
    ("xor", BlendMode::Xor),
];

pub const BLEND_MODES: &[(&str, BlendMode)] = &[
    ("multiply", BlendMode::Multiply),
    ("screen", BlendMode::Screen),
    ("overlay", BlendMode::Overlay),
    ("darken", BlendMode::Darken),
    ("lighten", BlendMode::Lighten),
    ("color-dodge", BlendMode::ColorDodge),
    ("color-burn", BlendMode::ColorBurn),
    ("hard-light", BlendMode::HardLight),
    ("soft-light", BlendMode::SoftLight),
    ("difference", BlendMode::Difference),
    ("exclusion", BlendMode::Exclusion),
    ("hue", BlendMode::Hue),
    ("saturation", BlendMode::Saturation),
    ("color", BlendMode::Color),
    ("luminosity", BlendMode::Luminosity),
];
