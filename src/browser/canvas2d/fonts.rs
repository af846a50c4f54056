//! The faces that text is drawn in: the page's own, and those that are built in. None is the machine's.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use harfrust::font::Blob;
use svgtypes::FontFamily;
use ttf_parser::{Face, Tag};

use super::shapers::Shapers;
use crate::browser::budget::Reservation;
use crate::browser::script::{Call, Method, Outcome};
use crate::fonts::bundled;

macro_rules! files {
    ($family:literal: $($style:literal)*) => {
        [$(Blob::Static(include_bytes!(concat!("../../../fonts/", $family, $style, ".ttf")))),*]
    };
}

static SANS: [Blob; 4] = files!("LiberationSans-": "Regular" "Bold" "Italic" "BoldItalic");
static SERIF: [Blob; 4] = files!("LiberationSerif-": "Regular" "Bold" "Italic" "BoldItalic");
static MONO: Blob = Blob::Static(bundled::MONO);
static EMOJI: Blob = Blob::Static(bundled::EMOJI);
static FALLBACKS: [Blob; 3] = [Blob::Static(bundled::SANS), Blob::Static(bundled::MONO), Blob::Static(bundled::CJK)];
/// These make sense only when they are shaped, which text modes do not do.
static INDIC_AND_THAI: [Blob; 9] =
    files!("NotoSans": "Devanagari" "Bengali" "Gujarati" "Gurmukhi" "Kannada" "Malayalam" "Tamil" "Telugu" "Thai");

const WEIGHT_AXIS: Tag = Tag::from_bytes(b"wght");
const NORMAL: u16 = 400;
/// The least weight that is bold.
const BOLD: u16 = 600;

#[derive(Clone, Copy)]
enum BuiltIn {
    Sans,
    Serif,
    Mono,
}

/// Families whose letters are as wide as those of the one that is built in.
const ALIKE: [(BuiltIn, &[&str]); 3] = [
    (BuiltIn::Sans, &["arial", "helvetica", "liberation sans", "arimo", "system-ui"]),
    (BuiltIn::Serif, &["times", "times new roman", "liberation serif", "tinos"]),
    (BuiltIn::Mono, &["courier", "courier new", "menlo", "monaco", "dejavu sans mono"]),
];
/// Parts of the names of others that laptops have. A browser would use them, and not go on to its default, a serif.
const AKIN: [(BuiltIn, &[&str]); 3] = [
    (BuiltIn::Mono, &["mono", "consol", "courier"]),
    (
        BuiltIn::Sans,
        &["sans", "arial", "helvetica", "verdana", "tahoma", "trebuchet", "calibri", "segoe", "impact", "futura"],
    ),
    (BuiltIn::Serif, &["georgia", "garamond", "palatino", "cambria", "baskerville"]),
];

/// What a `font` asks for, but for its size.
pub struct Request {
    pub families: Vec<FontFamily>,
    pub weight: u16,
    pub is_italic: bool,
}

/// A font file, and what must be added to its glyphs for want of a bold or an italic one.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub file: &'a Blob,
    /// For a variable font.
    pub weight: u16,
    pub is_thickened: bool,
    pub is_slanted: bool,
}

impl<'a> Choice<'a> {
    fn unchanged(file: &'a Blob) -> Self {
        Self { file, weight: NORMAL, is_thickened: false, is_slanted: false }
    }

    pub fn emoji() -> Self {
        Self::unchanged(&EMOJI)
    }

    /// No file is dropped before its page is, so an address tells them apart.
    pub fn identity(&self) -> (usize, u16) {
        (self.file.as_ptr().addr(), self.weight)
    }

    pub fn face(&self) -> Face<'a> {
        let mut face = Face::parse(self.file, 0).expect("it was parsed when it was loaded");
        face.set_variation(WEIGHT_AXIS, self.weight.into());
        face
    }
}

#[derive(Default)]
pub struct Fonts {
    own: Vec<Loaded>,
    pub shapers: RefCell<Shapers>,
    /// Whether the user has been told of a character that none has.
    pub has_warned: bool,
}

struct Loaded {
    family: String,
    weights: RangeInclusive<u16>,
    is_italic: bool,
    file: Blob,
    _memory: Reservation,
}

pub const METHODS: &[Method<Fonts>] = &[("add", Fonts::add)];

impl Fonts {
    /// Takes a file, its family, its least and greatest weights or else zeros, and whether it is italic.
    /// False if it is no font.
    fn add(&mut self, call: &Call) -> Outcome {
        let file = call.bytes(0, |bytes, _| bytes.to_vec())?;
        let is_packed = file.starts_with(b"wOF");
        // Both kinds of WOFF state their unpacked length here.
        let stated = file.get(16..20).and_then(|bytes| bytes.try_into().ok()).filter(|_| is_packed);
        let _memory = call.tab.budget.reserve(stated.map_or(file.len(), |bytes| u32::from_be_bytes(bytes) as usize))?;
        let bytes = match file.get(..4) {
            Some(b"wOFF") => wuff::decompress_woff1(&file).ok(),
            Some(b"wOF2") => wuff::decompress_woff2(&file).ok(),
            _ => Some(file),
        };
        let file = Blob::from(bytes.unwrap_or_default());
        let (Ok(face), Some(_)) = (Face::parse(&file, 0), harfrust::Font::new(file.clone(), 0)) else {
            return Ok(false.into());
        };
        let weights = match [2, 3].map(|index| call.number(index) as u16) {
            [0, _] | [_, 0] => {
                let axis = face.variation_axes().into_iter().find(|axis| axis.tag == WEIGHT_AXIS);
                axis.map_or([NORMAL; 2], |axis| [axis.min_value as u16, axis.max_value as u16])
            }
            stated => stated,
        };
        let weights = weights[0].min(weights[1])..=weights[0].max(weights[1]);
        self.own.push(Loaded { family: call.text(1), weights, is_italic: call.flag(4), file, _memory });
        Ok(true.into())
    }

    /// In the order in which they are searched for a character.
    pub fn choices(&self, request: &Request) -> Vec<Choice<'_>> {
        let Request { weight, is_italic, .. } = *request;
        let plain = |file| Choice { is_thickened: weight >= BOLD, is_slanted: is_italic, ..Choice::unchanged(file) };
        let style = usize::from(weight >= BOLD) + 2 * usize::from(is_italic);
        let built_in = |family| match family {
            BuiltIn::Sans => Choice::unchanged(&SANS[style]),
            BuiltIn::Serif => Choice::unchanged(&SERIF[style]),
            BuiltIn::Mono => plain(&MONO),
        };
        let mut choices = Vec::new();
        for family in &request.families {
            // A family may be split among files by its scripts, so all of them are searched.
            let mut own = Vec::from_iter(self.of_family(family));
            let distance = |range: &RangeInclusive<u16>| {
                range.start().saturating_sub(weight).max(weight.saturating_sub(*range.end()))
            };
            own.sort_by_key(|font| (font.is_italic != is_italic, distance(&font.weights)));
            choices.extend(own.iter().map(|font| Choice {
                file: &font.file,
                weight: weight.clamp(*font.weights.start(), *font.weights.end()),
                is_thickened: weight >= BOLD && *font.weights.end() < BOLD,
                is_slanted: is_italic && !font.is_italic,
            }));
            choices.extend(alike(family).or_else(|| akin(family)).map(built_in));
        }
        choices.push(built_in(BuiltIn::Serif));
        choices.extend(FALLBACKS.iter().chain(&INDIC_AND_THAI).map(plain));
        choices
    }

    /// The first family that was asked for, if its text will not have the widths that the author saw.
    pub fn lacking<'a>(&self, request: &'a Request) -> Option<&'a FontFamily> {
        request.families.first().filter(|family| alike(family).is_none() && self.of_family(family).next().is_none())
    }

    /// p5.js quotes a name twice.
    fn of_family(&self, family: &FontFamily) -> impl Iterator<Item = &Loaded> {
        self.own
            .iter()
            .filter(move |font| matches!(family, FontFamily::Named(name) if name.trim_matches('\'').eq_ignore_ascii_case(&font.family)))
    }
}

fn alike(family: &FontFamily) -> Option<BuiltIn> {
    match family {
        FontFamily::SansSerif => Some(BuiltIn::Sans),
        FontFamily::Serif => Some(BuiltIn::Serif),
        FontFamily::Monospace => Some(BuiltIn::Mono),
        FontFamily::Named(name) => {
            let is_named = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
            ALIKE.into_iter().find(|(_, names)| is_named(names)).map(|(family, _)| family)
        }
        FontFamily::Cursive | FontFamily::Fantasy => None,
    }
}

fn akin(family: &FontFamily) -> Option<BuiltIn> {
    let FontFamily::Named(name) = family else { return Some(BuiltIn::Sans) };
    let name = name.to_lowercase();
    AKIN.into_iter().find(|(_, parts)| parts.iter().any(|part| name.contains(part))).map(|(family, _)| family)
}
