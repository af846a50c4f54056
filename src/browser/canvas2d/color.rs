//! CSS colours, with the precision that browsers give them. It shows where a faint colour is laid on every frame.

use std::borrow::Cow;

use tiny_skia::Color;

pub fn parse_color(text: &str) -> Option<csscolorparser::Color> {
    let is_bare = text.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    csscolorparser::parse(&with_small_hue(text)).ok().filter(|_| !is_bare)
}

fn is_one_of(text: &str, functions: &[&str]) -> bool {
    let name = text.split('(').next().unwrap_or_default().trim_start();
    functions.iter().any(|function| function.eq_ignore_ascii_case(name))
}

/// Pages take hues from `Date.now()`, and the parser's 32 bits would leave nothing of one but whole turns.
fn with_small_hue(text: &str) -> Cow<'_, str> {
    /// Only a hue can usefully be larger, and a smaller one loses under a hundredth of a degree.
    const LARGE: f64 = 1e5;
    if !is_one_of(text, &["hsl", "hsla", "hwb", "lch", "oklch"]) {
        return text.into();
    }
    let mut words = text.split(['(', ' ', ',', '/', ')']).map(|word| word.trim_end_matches("deg"));
    let hue = words.find_map(|word| Some((word, word.parse().ok().filter(|hue: &f64| hue.abs() > LARGE)?)));
    hue.map_or(text.into(), |(word, hue)| text.replacen(word, &hue.rem_euclid(360.0).to_string(), 1).into())
}

#[derive(Clone, Copy)]
pub struct Solid {
    pub color: Color,
    /// It was beyond sRGB.
    is_wide: bool,
}

impl Solid {
    pub const BLACK: Self = Self { color: Color::BLACK, is_wide: false };

    /// Alpha has eight bits, except in the functions of CSS Color 4.
    pub fn parse(text: &str) -> Option<Self> {
        let parsed = parse_color(text)?;
        let [red, green, blue, alpha] = parsed.to_rgba8();
        let mut color = Color::from_rgba8(red, green, blue, alpha);
        let is_modern = is_one_of(text, &["color", "lab", "lch", "oklab", "oklch"]);
        if is_modern {
            color.set_alpha(parsed.a);
        }
        let is_outside = [parsed.r, parsed.g, parsed.b].iter().any(|level| !(0.0..=1.0).contains(level));
        Some(Self { color, is_wide: is_modern && is_outside })
    }

    /// Chromium hands the GPU a rectangle's colour as premultiplied bytes, unless it is too wide for them.
    pub fn for_rectangle(self, opacity: f32) -> Color {
        let mut color = self.color;
        color.apply_opacity(opacity);
        if self.is_wide || color.is_opaque() {
            return color;
        }
        let bytes = color.premultiply().to_color_u8();
        let straight = |level: u8| f32::from(level) / f32::from(bytes.alpha().max(1));
        let alpha = f32::from(bytes.alpha()) / 255.0;
        Color::from_rgba(straight(bytes.red()), straight(bytes.green()), straight(bytes.blue()), alpha).unwrap_or(color)
    }
}
