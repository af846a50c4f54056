//! HarfBuzz's shaping of one piece of text. Fonts, plans and words are kept, since a page writes much the same in each frame.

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

/// A few megabytes.
const MOST_HELD: usize = 1 << 16;
/// What a plan and its font count as.
const PLAN_GLYPHS: usize = 1 << 9;

type Manner = (Direction, Option<Script>, Features);

#[derive(Default)]
pub struct Shapers {
    fonts: FxHashMap<(usize, u16), Shaper>,
    /// In glyphs.
    held: usize,
}

struct Shaper {
    font: Font,
    manners: FxHashMap<Manner, Known>,
}

struct Known {
    plan: ShapePlan,
    words: FxHashMap<String, Shaped>,
}

type Shaped = Vec<(GlyphInfo, GlyphPosition)>;

impl Shapers {
    /// The glyphs from the left, in the font's units.
    pub fn shape(&mut self, choice: Choice, text: &str, manner: Manner) -> &Shaped {
        let (direction, script, features) = manner;
        // A page may go through every weight of every font that it has, and never write a word twice.
        if self.held > MOST_HELD {
            (self.fonts, self.held) = Default::default();
        }
        let Shaper { font, manners } = self.fonts.entry(choice.identity()).or_insert_with(|| {
            let font = Font::new(choice.file.clone(), 0).expect("it was parsed when it was loaded");
            let font = font.instance_builder().variations([("wght", f32::from(choice.weight))]).build();
            Shaper { font, manners: FxHashMap::default() }
        });
        let Known { plan, words } = manners.entry(manner).or_insert_with(|| {
            self.held += PLAN_GLYPHS;
            Known { plan: ShapePlan::new(font, direction, script, None, &features.list()), words: FxHashMap::default() }
        });
        if !words.contains_key(text) {
            let mut buffer = Buffer::new();
            buffer.push_str(text);
            buffer.set_direction(direction);
            buffer.set_script(script);
            harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new().plan(Some(plan)))
                .expect("the plan was made for this buffer");
            let shaped =
                Vec::from_iter(buffer.glyph_infos().iter().copied().zip(buffer.glyph_positions().iter().copied()));
            self.held += text.len().max(shaped.len());
            words.insert(text.to_owned(), shaped);
        }
        &words[text]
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
