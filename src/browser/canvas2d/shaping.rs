//! From characters to glyphs in a row. Text is cut into pieces of one direction, script and face, which are shaped.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Direction, Script, unicode};
use ttf_parser::{Face, GlyphId, Tag};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::fonts::Choice;
use super::shapers::{Features, Shapers};
use crate::fonts::emoji;

pub struct Line<'a> {
    /// The first is the one that gives the line its height.
    pub faces: Vec<(Choice<'a>, Face<'a>)>,
    pub glyphs: Vec<Glyph>,
    /// In ems, as all lengths are here.
    pub width: f32,
    /// The first character that no face has.
    pub missing: Option<char>,
}

pub struct Glyph {
    /// Its place in `faces`.
    pub face: usize,
    pub id: GlyphId,
    /// With y up.
    pub origin: Vec2,
    /// The length of its font's unit.
    pub unit: f32,
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub letter_spacing: f32,
    pub word_spacing: f32,
    pub is_kerned: bool,
    /// With their size in a face that has none of its own.
    pub small_capitals: Option<f32>,
    pub is_right_to_left: bool,
}

struct Piece {
    range: Range<usize>,
    face: usize,
    /// Digits and punctuation have none.
    script: Option<Script>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letters,
    /// Small letters that are drawn as shrunken capitals.
    Shrunken,
    /// Browsers shape each word alone.
    Space,
    Emoji(GlyphId),
}

impl<'a> Line<'a> {
    pub fn new(text: &str, choices: &[Choice<'a>], setting: Setting, shapers: &mut Shapers) -> Self {
        /// Text is one line, and far less than this fits on a canvas.
        const MOST: usize = 1 << 14;
        let symbols = text[..text.floor_char_boundary(MOST)].chars();
        let spaced = symbols.map(|symbol| if symbol.is_ascii_whitespace() { ' ' } else { symbol });
        let text = String::from_iter(spaced.filter(|symbol| !symbol.is_control()));
        let mut line = Self { faces: Vec::new(), glyphs: Vec::new(), width: 0.0, missing: None };
        line.open(choices[0]);
        for (range, direction) in runs(&text, setting.is_right_to_left) {
            let text = &text[range];
            let mut pieces = line.cut(text, choices, setting);
            if direction == Direction::RightToLeft {
                pieces.reverse();
            }
            pieces.iter().for_each(|piece| line.put(text, piece, direction, setting, shapers));
        }
        line
    }

    fn cut(&mut self, text: &str, choices: &[Choice<'a>], setting: Setting) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for (start, cluster) in text.grapheme_indices(true) {
            let (face, kind) = self.emoji(cluster).unwrap_or_else(|| {
                let face = self.face_for(cluster, choices);
                let is_small = setting.small_capitals.is_some() && cluster.starts_with(char::is_lowercase);
                let is_shrunken = is_small && !has_small_capitals(&self.faces[face].1);
                (
                    face,
                    if cluster == " " {
                        Kind::Space
                    } else if is_shrunken {
                        Kind::Shrunken
                    } else {
                        Kind::Letters
                    },
                )
            });
            let mut scripts = cluster.chars().map(|symbol| unicode::script(symbol.into()));
            let script = scripts.find(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script));
            let joins = |last: &&mut Piece| {
                (last.face, last.kind) == (face, kind)
                    && matches!(kind, Kind::Letters | Kind::Shrunken)
                    && last.script.zip(script).is_none_or(|(last, this)| last == this)
            };
            match pieces.last_mut().filter(joins) {
                Some(last) => (last.range.end, last.script) = (start + cluster.len(), last.script.or(script)),
                None => pieces.push(Piece { range: start..start + cluster.len(), face, script, kind }),
            }
        }
        pieces
    }

    fn put(&mut self, text: &str, piece: &Piece, direction: Direction, setting: Setting, shapers: &mut Shapers) {
        let Piece { face, script, kind, .. } = *piece;
        let (choice, font) = &self.faces[face];
        let size = setting.small_capitals.filter(|_| kind == Kind::Shrunken).unwrap_or(1.0);
        let unit = size / f32::from(font.units_per_em());
        if let Kind::Emoji(id) = kind {
            self.glyphs.push(Glyph { face, id, origin: Vec2::X * self.width, unit });
            self.width += f32::from(font.glyph_hor_advance(id).unwrap_or(0)) * unit + setting.letter_spacing;
            return;
        }
        // Letters that join are not parted.
        let spacing = if script == Some(Script::ARABIC) { 0.0 } else { setting.letter_spacing };
        let features = Features {
            is_kerned: setting.is_kerned,
            has_ligatures: spacing == 0.0,
            has_small_capitals: setting.small_capitals.is_some(),
        };
        let text = &text[piece.range.clone()];
        let text = if kind == Kind::Shrunken { &text.to_uppercase() } else { text };
        let mut shaped = shapers.shape(*choice, text, (direction, script, features)).iter().peekable();
        while let Some((glyph, position)) = shaped.next() {
            let origin = Vec2::X * self.width + Vec2::new(position.x_offset as f32, position.y_offset as f32) * unit;
            self.glyphs.push(Glyph { face, id: GlyphId(glyph.glyph_id as u16), origin, unit });
            let ends_cluster = shaped.peek().is_none_or(|(next, _)| next.cluster != glyph.cluster);
            self.width += position.x_advance as f32 * unit + if ends_cluster { spacing } else { 0.0 };
        }
        self.width += if kind == Kind::Space { setting.word_spacing } else { 0.0 };
    }

    fn open(&mut self, choice: Choice<'a>) -> usize {
        self.faces.iter().position(|(open, _)| open.identity() == choice.identity()).unwrap_or_else(|| {
            self.faces.push((choice, choice.face()));
            self.faces.len() - 1
        })
    }

    /// The first that has the letter with its accents, or else the letter. Joiners and selectors need no glyph.
    fn face_for(&mut self, cluster: &str, choices: &[Choice<'a>]) -> usize {
        let is_seen = |symbol: &char| symbol.width() != Some(0) || unicode::combining_class((*symbol).into()) != 0;
        let seen = cluster.chars().filter(is_seen);
        let having = |count| {
            choices.iter().find_map(|&choice| {
                let face = self.open(choice);
                seen.clone().take(count).all(|symbol| self.faces[face].1.glyph_index(symbol).is_some()).then_some(face)
            })
        };
        let found = [usize::MAX, 1].into_iter().find_map(having);
        self.missing = self.missing.or(cluster.chars().next().filter(|_| found.is_none()));
        found.unwrap_or(0)
    }

    /// Those that are shown in colour are the ones that a terminal gives two columns.
    fn emoji(&mut self, cluster: &str) -> Option<(usize, Kind)> {
        (cluster.width() == 2).then_some(())?;
        let face = self.open(Choice::emoji());
        Some((face, Kind::Emoji(emoji::glyph(&self.faces[face].1, cluster)?)))
    }
}

/// The stretches of one direction, from the left.
fn runs(text: &str, is_right_to_left: bool) -> Vec<(Range<usize>, Direction)> {
    if text.is_empty() || text.is_ascii() && !is_right_to_left {
        return vec![(0..text.len(), Direction::LeftToRight)];
    }
    let paragraph = ParagraphBidiInfo::new(text, Some(if is_right_to_left { Level::rtl() } else { Level::ltr() }));
    let (levels, runs) = paragraph.visual_runs(0..text.len());
    let direction = |start: usize| if levels[start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
    Vec::from_iter(runs.into_iter().map(|run| (run.clone(), direction(run.start))))
}

fn has_small_capitals(face: &Face) -> bool {
    face.tables().gsub.is_some_and(|gsub| gsub.features.into_iter().any(|it| it.tag == Tag::from_bytes(b"smcp")))
}
