//! Text on a canvas: its style, its measures and its outlines.

use std::rc::Rc;

use glam::{Affine2, Vec2};
use svgtypes::{FontFamily, FontShorthand, Length, LengthUnit};
use tiny_skia::{Color, Path, PathBuilder};
use ttf_parser::{Face, GlyphId};

use super::fonts::{Fonts, Request};
use super::shaping::{Glyph, Line, Setting};
use crate::fonts::emoji;
use crate::fonts::outline::{Step, trace};

/// Skia's slant and added weight for a face that has no italic or bold, in ems.
const SLANT: f32 = 0.25;
const THICKENING: f32 = 1.0 / 28.0;
/// Chromium's size for a face that has no small capitals, which it rounds to whole pixels.
const SMALL_CAPITAL: f32 = 0.7;

#[derive(Clone)]
pub struct Font {
    pub request: Rc<Request>,
    pixels: f32,
    align: Align,
    baseline: Baseline,
    letter_spacing: Length,
    word_spacing: Length,
    is_kerned: bool,
    /// By `font`, and by `fontVariantCaps`.
    has_small_capitals: [bool; 2],
    is_right_to_left: bool,
}

#[derive(Clone, Copy)]
enum Align {
    Start,
    End,
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy)]
enum Baseline {
    Top,
    Hanging,
    Middle,
    Alphabetic,
    Ideographic,
    Bottom,
}

/// In the coordinates that are current.
#[derive(Default)]
pub struct Outlines {
    pub letters: Option<Path>,
    /// The layers of emoji, from the bottom.
    pub colored: Vec<(Path, Color)>,
    /// The first character that no font has.
    pub missing: Option<char>,
}

impl Default for Font {
    fn default() -> Self {
        Self {
            request: Rc::new(Request { families: vec![FontFamily::SansSerif], weight: 400, is_italic: false }),
            pixels: 10.0,
            align: Align::Start,
            baseline: Baseline::Alphabetic,
            letter_spacing: Length::zero(),
            word_spacing: Length::zero(),
            is_kerned: true,
            has_small_capitals: [false; 2],
            is_right_to_left: false,
        }
    }
}

/// A CSS length in pixels.
pub fn pixels_of(Length { number, unit }: Length, em: f32) -> Option<f32> {
    let pixels = match unit {
        LengthUnit::None if number != 0.0 => return None,
        LengthUnit::None | LengthUnit::Px => 1.0,
        LengthUnit::Em => em,
        LengthUnit::Ex => em / 2.0,
        LengthUnit::Percent => em / 100.0,
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc => 16.0,
    };
    Some(number as f32 * pixels).filter(|pixels| pixels.is_finite())
}

impl Font {
    pub fn assign(&mut self, property: &str, value: &str) -> Option<()> {
        let length = || value.parse().ok().filter(|&length| pixels_of(length, 1.0).is_some());
        match (property, value) {
            ("font", _) => self.parse(value)?,
            ("letterSpacing", _) => self.letter_spacing = length()?,
            ("wordSpacing", _) => self.word_spacing = length()?,
            ("fontKerning", "auto" | "normal" | "none") => self.is_kerned = value != "none",
            ("fontVariantCaps", "normal" | "small-caps") => self.has_small_capitals[1] = value != "normal",
            ("direction", "ltr" | "rtl") => self.is_right_to_left = value == "rtl",
            ("textAlign", "start") => self.align = Align::Start,
            ("textAlign", "end") => self.align = Align::End,
            ("textAlign", "left") => self.align = Align::Left,
            ("textAlign", "center") => self.align = Align::Center,
            ("textAlign", "right") => self.align = Align::Right,
            ("textBaseline", "top") => self.baseline = Baseline::Top,
            ("textBaseline", "hanging") => self.baseline = Baseline::Hanging,
            ("textBaseline", "middle") => self.baseline = Baseline::Middle,
            ("textBaseline", "alphabetic") => self.baseline = Baseline::Alphabetic,
            ("textBaseline", "ideographic") => self.baseline = Baseline::Ideographic,
            ("textBaseline", "bottom") => self.baseline = Baseline::Bottom,
            _ => return None,
        }
        Some(())
    }

    fn parse(&mut self, shorthand: &str) -> Option<()> {
        /// A page's own text, which `em` and `rem` refer to.
        const MEDIUM: f32 = 16.0;
        /// As in Chromium.
        const LARGEST: f32 = 10_000.0;
        const NAMED_SIZES: [(&str, f32); 7] = [
            ("xx-small", 9.0),
            ("x-small", 10.0),
            ("small", 13.0),
            ("medium", 16.0),
            ("large", 18.0),
            ("x-large", 24.0),
            ("xx-large", 32.0),
        ];
        // The parser is for SVG, which has no `rem`, no capitals, and only weights in hundreds.
        let lower = shorthand.to_ascii_lowercase().replacen("rem ", "em ", 1).replacen("/normal", "", 1);
        let mut words = lower.split_whitespace().skip_while(|word| word.starts_with(char::is_alphabetic));
        let number = words.next().and_then(|word| Some((word, word.parse().ok()?)));
        let number = number.filter(|(_, weight)| (1.0..=1000.0_f32).contains(weight));
        let lower = number.map_or(lower.clone(), |(word, _)| lower.replacen(word, "400", 1));
        let FontShorthand { font_style, font_variant, font_weight, font_size, font_family, .. } =
            FontShorthand::from_str(&lower).ok()?;
        let named = NAMED_SIZES.into_iter().find(|(name, _)| *name == font_size).map(|(_, pixels)| pixels);
        let pixels = named.or_else(|| pixels_of(font_size.parse().ok()?, MEDIUM))?;
        let weight = match font_weight {
            Some("bold" | "bolder") => 700,
            Some("lighter") => 100,
            _ => number.map_or(400, |(_, weight)| weight as u16),
        };
        let families = svgtypes::parse_font_families(&shorthand[shorthand.len() - font_family.len()..]).ok()?;
        self.request = Rc::new(Request { families, weight, is_italic: font_style.is_some() });
        self.pixels = pixels.min(LARGEST);
        self.has_small_capitals[0] = font_variant.is_some();
        Some(())
    }

    /// The share of the text's width that lies left of the anchor.
    fn share_before(&self) -> f32 {
        match (self.align, self.is_right_to_left) {
            (Align::Left, _) | (Align::Start, false) | (Align::End, true) => 0.0,
            (Align::Center, _) => 0.5,
            (Align::Right, _) | (Align::Start, true) | (Align::End, false) => 1.0,
        }
    }

    /// The numbers of a `TextMetrics`, in the order of its members.
    pub fn measure(&self, text: &str, fonts: &Fonts) -> [f32; 12] {
        let line = self.shape(text, fonts);
        let (width, heights) = (line.width * self.pixels, Heights::of(&line, self.pixels));
        let corners = line.glyphs.iter().flat_map(|&Glyph { face, id, origin, unit }| {
            let bounds = line.faces[face].1.glyph_bounding_box(id).into_iter();
            bounds
                .flat_map(|it| [(it.x_min, it.y_min), (it.x_max, it.y_max)])
                .map(move |(x, y)| (origin + Vec2::new(x.into(), y.into()) * unit) * self.pixels)
        });
        let extent = corners.map(|at| (at, at)).reduce(|(low, high), (at, _)| (low.min(at), high.max(at)));
        let ((low, high), before, raised) =
            (extent.unwrap_or_default(), width * self.share_before(), heights.at(self.baseline));
        let above = |baseline| heights.at(baseline) - raised;
        [
            width,
            before - low.x,
            high.x - before,
            heights.ascent - raised,
            heights.descent + raised,
            high.y - raised,
            raised - low.y,
            above(Baseline::Top),
            -above(Baseline::Bottom),
            above(Baseline::Hanging),
            above(Baseline::Alphabetic),
            above(Baseline::Ideographic),
        ]
    }

    /// The text is narrowed to `widest`, unless that is NaN.
    pub fn trace(&self, text: &str, fonts: &Fonts, anchor: Vec2, widest: f32, is_filled: bool) -> Outlines {
        let line = self.shape(text, fonts);
        let natural = line.width * self.pixels;
        let squeeze = if widest < natural { widest.max(0.0) / natural } else { 1.0 };
        let origin = anchor
            + Vec2::new(-natural * squeeze * self.share_before(), Heights::of(&line, self.pixels).at(self.baseline));
        let from_ems = Affine2::from_cols(Vec2::X * self.pixels * squeeze, -Vec2::Y * self.pixels, origin);
        let (mut letters, mut colored) = (PathBuilder::new(), Vec::new());
        for &Glyph { face, id, origin, unit } in &line.glyphs {
            let (choice, font) = &line.faces[face];
            let upright = Vec2::new(if choice.is_slanted { SLANT } else { 0.0 }, 1.0);
            let placed = |shift| from_ems * Affine2::from_cols(Vec2::X * unit, upright * unit, origin + shift);
            if let Some(layers) = emoji::layers(font, id) {
                colored.extend(layers.into_iter().filter_map(|(layer, [red, green, blue, alpha])| {
                    let mut outline = PathBuilder::new();
                    add_glyph(&mut outline, font, layer, placed(Vec2::ZERO));
                    Some((outline.finish()?, Color::from_rgba8(red, green, blue, alpha)))
                }));
                continue;
            }
            let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
            for shift in if choice.is_thickened && is_filled { &corners[..] } else { &[Vec2::ZERO] } {
                add_glyph(&mut letters, font, id, placed(shift * THICKENING / 2.0));
            }
        }
        Outlines { letters: letters.finish(), colored, missing: line.missing }
    }

    fn shape<'a>(&self, text: &str, fonts: &'a Fonts) -> Line<'a> {
        let ems =
            |length| pixels_of(length, self.pixels).filter(|&pixels| pixels != 0.0).map_or(0.0, |it| it / self.pixels);
        let setting = Setting {
            letter_spacing: ems(self.letter_spacing),
            word_spacing: ems(self.word_spacing),
            is_kerned: self.is_kerned,
            small_capitals: (self.has_small_capitals.contains(&true))
                .then(|| (self.pixels * SMALL_CAPITAL).round() / self.pixels.max(1.0)),
            is_right_to_left: self.is_right_to_left,
        };
        Line::new(text, &fonts.choices(&self.request), setting, &mut fonts.shapers.borrow_mut())
    }
}

/// A line of our own in the default font, from the left end of its baseline, and its width.
pub fn caption(text: &str, pixels: f32, start: Vec2) -> (Option<Path>, f32) {
    let (font, fonts) = (Font { pixels, ..Font::default() }, Fonts::default());
    (font.trace(text, &fonts, start, f32::NAN, true).letters, font.measure(text, &fonts)[0])
}

/// In pixels from the alphabetic baseline, as Chromium takes them from a font.
struct Heights {
    ascent: f32,
    descent: f32,
    em: f32,
    /// The share of the em that lies above.
    top: f32,
}

impl Heights {
    fn of(line: &Line, pixels: f32) -> Self {
        let face = &line.faces[0].1;
        let rounded = |units: i16| (f32::from(units) / f32::from(face.units_per_em()) * pixels).round();
        let typographic = face.typographic_ascender().zip(face.typographic_descender()).filter(|(above, _)| *above > 0);
        let (above, below) = typographic.unwrap_or((face.ascender(), face.descender()));
        let top = f32::from(above) / (f32::from(above) - f32::from(below)).max(1.0);
        Self { ascent: rounded(face.ascender()), descent: -rounded(face.descender()), em: pixels, top }
    }

    fn at(&self, baseline: Baseline) -> f32 {
        match baseline {
            Baseline::Top => self.em * self.top,
            Baseline::Hanging => self.ascent * 0.8,
            Baseline::Middle => self.em * (self.top - 0.5),
            Baseline::Alphabetic => 0.0,
            Baseline::Ideographic => -self.descent,
            Baseline::Bottom => self.em * (self.top - 1.0),
        }
    }
}

fn add_glyph(path: &mut PathBuilder, face: &Face, glyph: GlyphId, placed: Affine2) {
    let add = |step| match step {
        Step::Move(to) => path.move_to(to.x, to.y),
        Step::Line(to) => path.line_to(to.x, to.y),
        Step::Quadratic([a, to]) => path.quad_to(a.x, a.y, to.x, to.y),
        Step::Cubic([a, b, to]) => path.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
        Step::Close => path.close(),
    };
    trace(face, glyph, |at| placed.transform_point2(at), add);
}
