//! HarfBuzz's shaping of one piece of text. Its fonts and plans are kept, since they cost far more than a word does.

use harfrust::{Buffer, Direction, Feature, Font, GlyphInfo, GlyphPosition, Script, ShapeOptions, ShapePlan};
use harfrust::{ShaperFont, Tag};
use rustc_hash::FxHashMap;

use super::fonts::Choice;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Features {
    pub is_kerned: bool,
    pub has_ligatures: bool,
    pub has_small_capitals: bool,
}

type Manner = (Direction, Option<Script>, Features);

#[derive(Default)]
pub struct Shapers {
    fonts: FxHashMap<(usize, u16), Shaper>,
    buffer: Buffer,
}

struct Shaper {
    font: Font,
    plans: FxHashMap<Manner, ShapePlan>,
}

impl Shapers {
    /// The glyphs from the left, in the font's units.
    pub fn shape(
        &mut self,
        choice: Choice,
        text: &str,
        manner: Manner,
    ) -> impl Iterator<Item = (&GlyphInfo, &GlyphPosition)> {
        /// A page may go through every weight of every font that it has.
        const MOST_FONTS: usize = 64;
        if self.fonts.len() > MOST_FONTS {
            self.fonts.clear();
        }
        let (direction, script, features) = manner;
        self.buffer.clear();
        self.buffer.push_str(text);
        self.buffer.set_direction(direction);
        self.buffer.set_script(script);
        let Shaper { font, plans } = self.fonts.entry(choice.identity()).or_insert_with(|| {
            let font = Font::new(choice.file.clone(), 0).expect("it was parsed when it was loaded");
            let font = font.instance_builder().variations([("wght", f32::from(choice.weight))]).build();
            Shaper { font, plans: FxHashMap::default() }
        });
        let plan =
            plans.entry(manner).or_insert_with(|| ShapePlan::new(font, direction, script, None, &features.list()));
        harfrust::shape(&ShaperFont::new(font), &mut self.buffer, ShapeOptions::new().plan(Some(plan)))
            .expect("the plan was made for this buffer");
        self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions())
    }
}

impl Features {
    /// Those that differ from HarfBuzz's defaults.
    fn list(self) -> Vec<Feature> {
        let changes = [
            (!self.is_kerned, b"kern", 0),
            (!self.has_ligatures, b"liga", 0),
            (!self.has_ligatures, b"clig", 0),
            (!self.has_ligatures, b"calt", 0),
            (self.has_small_capitals, b"smcp", 1),
        ];
        let wanted = changes.into_iter().filter(|(is_wanted, ..)| *is_wanted);
        Vec::from_iter(wanted.map(|(_, tag, value)| Feature::new(Tag::new(tag), value, ..)))
    }
}
