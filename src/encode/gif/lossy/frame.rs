//! Codes one frame, a band of rows at a time.

use std::borrow::Cow;
use std::ops::Range;

use super::super::lzw::{CODE_BITS, Code, common_prefix};
use super::super::plan::Plan;
use super::super::{KEEP, Patch};
use super::dictionary::{Dictionary, FORBIDDEN, HIGHEST_LIMIT, Key, code_of};
use super::palette::Palette;
use super::row::{EXACT, Row, Stretch};
use super::survey::{Terms, survey};
use super::{Color, OPAQUE, distance};
use crate::frame::{Image, Rgba8};

/// An unchanged run is left alone if it has this many pixels in one aligned block. Shorter ones are mostly chance, and
/// stopping for them would break phrases.
const STILL_BLOCK: usize = 16;

/// The source around a frame.
pub struct Pictures<'a> {
    before: Option<Cow<'a, Image>>,
    pub now: Cow<'a, Image>,
    /// The frame itself if it lasts, and nothing if the clip ends with it.
    next: Option<Cow<'a, Image>>,
    pub width: usize,
    /// Or-ed into the source, so that alpha means nothing in an opaque clip.
    alpha: Color,
}

impl Pictures<'_> {
    pub fn color(&self, place: usize) -> Color {
        Color::from_le_bytes(self.now.pixels()[place]) | self.alpha
    }

    pub fn changed(&self, place: usize) -> bool {
        self.before.as_ref().is_none_or(|before| before.pixels()[place] != self.now.pixels()[place])
    }

    /// The distance from the picture before.
    pub fn change(&self, place: usize) -> i32 {
        let before = self.before.as_ref().map(|before| Color::from_le_bytes(before.pixels()[place]));
        before.map_or(i32::MAX, |before| distance(before, self.color(place)))
    }

    pub fn lasts(&self, place: usize) -> bool {
        self.next.as_ref().is_some_and(|next| next.pixels()[place] == self.now.pixels()[place])
    }
}

pub struct FrameCoder<'a> {
    plan: &'a Plan,
    pictures: Pictures<'a>,
    /// Stands in for a row of a picture that there is not.
    nothing: Vec<Rgba8>,
    row: Row,
    search: Search,
    is_blank: bool,
}

impl<'a> FrameCoder<'a> {
    pub fn new(plan: &'a Plan, loss: f32, transparent: bool) -> Self {
        let (shot, now) = (&plan.shot, plan.shot.picture.to_image());
        let width = now.size().width as usize;
        let next = if shot.is_lasting { Some(&shot.picture) } else { shot.next.as_ref() };
        let pictures = Pictures {
            before: plan.before.as_ref().map(|picture| picture.to_image()),
            now,
            next: next.map(|picture| picture.to_image()),
            width,
            alpha: if transparent { 0 } else { OPAQUE },
        };
        let (palette, terms) = survey(&pictures, &plan.region, loss);
        let dictionary = Dictionary::new(palette.table().len(), terms.dead_end);
        let search = Search { dictionary, palette, terms, phrase: None };
        Self { plan, pictures, nothing: vec![[0; 4]; width], row: Row::new(width), search, is_blank: true }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.search.terms
    }

    /// `band` is whole rows of the screen, from row `top`.
    pub fn code_band(&mut self, top: usize, band: &mut [Color]) {
        for (y, screen) in (top..).zip(band.chunks_mut(self.pictures.width)) {
            if let Some(wiped) = self.plan.wiped.as_ref().filter(|wiped| wiped.rows.contains(&y)) {
                screen[wiped.columns.clone()].fill(0);
            }
            if self.plan.region.rows.contains(&y) {
                self.code_row(y, screen);
            }
        }
    }

    fn code_row(&mut self, y: usize, screen: &mut [Color]) {
        let Pictures { before, now, next, width, alpha } = &self.pictures;
        let rows = [before.as_ref(), Some(now), next.as_ref()];
        let [row_before, now, next] =
            rows.map(|image| image.map_or(&self.nothing[..], |image| &image.pixels()[y * width..][..*width]));
        let Range { mut start, end } = self.plan.region.columns;
        while start < end {
            let still = if before.is_some() { next_still_run(row_before, now, start..end) } else { end..end };
            let moving = start..still.start;
            if !moving.is_empty() {
                let (before, now, next) = (&row_before[moving.clone()], &now[moving.clone()], &next[moving.clone()]);
                let (stretch, screen) =
                    (Stretch { columns: moving.clone(), before, now, next }, &mut screen[moving.clone()]);
                self.row.prepare(&stretch, screen, &self.search.terms, *alpha);
                self.search.paint(&mut self.row, now, screen);
                self.is_blank &= !self.row.show(moving, screen);
            }
            self.search.keep(&screen[still.clone()]);
            start = still.end;
            self.row.forget_errors(still);
        }
    }

    pub fn finish(self) -> Patch {
        let Search { dictionary, palette, phrase, .. } = self.search;
        let lzw = dictionary.finish(phrase.expect("a region is not empty"));
        Patch { table: palette.table().to_vec(), lzw, is_blank: self.is_blank }
    }
}

/// Empty, at the end of `columns`, if there is none.
#[inline(always)]
fn next_still_run(before: &[Rgba8], now: &[Rgba8], columns: Range<usize>) -> Range<usize> {
    let (before, now) = (&before[columns.clone()], &now[columns.clone()]);
    let mut blocks = before.as_chunks::<STILL_BLOCK>().0.iter().zip(now.as_chunks::<STILL_BLOCK>().0);
    let Some(block) = blocks.position(|(before, now)| before == now) else { return columns.end..columns.end };
    let found = block * STILL_BLOCK;
    let start = (0..found).rfind(|&x| before[x] != now[x]).map_or(0, |changed| changed + 1);
    columns.start + start..columns.start + found + common_prefix(&before[found..], &now[found..])
}

/// Chooses the phrases.
struct Search {
    dictionary: Dictionary,
    palette: Palette,
    terms: Terms,
    phrase: Option<Code>,
}

impl Search {
    /// Codes the stretch that `row` was prepared for.
    #[inline(never)]
    fn paint(&mut self, row: &mut Row, source: &[Rgba8], screen: &[Color]) {
        let count = source.len();
        let (targets, keeps, limits) = (&row.spread_targets[..count], &row.keeps[..count], &row.limits[..count]);
        let (painted, mut x) = (&mut row.painted[..count], 0);
        loop {
            let mut best = Key::MAX;
            if let Some(phrase) = &mut self.phrase {
                (x, best) = self.dictionary.follow(phrase, x, targets, keeps, limits, painted);
            }
            if x >= count {
                return;
            }
            painted[x] = if limits[x] == EXACT {
                self.exact(row.targets[x], screen[x])
            } else {
                let best = self.phrase.map_or(best, |phrase| best.min(self.dictionary.other_best(phrase, targets[x])));
                let keep = if keeps[x] == FORBIDDEN { i32::MAX / 2 } else { distance(screen[x], row.targets[x]) };
                self.decide(best, limits[x], row.targets[x], Color::from_le_bytes(source[x]), keep)
            };
            x += 1;
        }
    }

    /// For a pixel that no likely phrase suits. `keep` is the distance of the screen's. Returns what is painted.
    #[inline(always)]
    fn decide(&mut self, best: Key, limit: Key, target: Color, source: Color, keep: i32) -> Color {
        if best <= limit {
            return self.go_on(code_of(best));
        }
        let mut symbol = self.palette.nearest(target);
        let mut least = distance(self.palette.color(symbol), target);
        if least.min(keep) > self.terms.stray
            && self.palette.has_room()
            && self.palette.distance(source) > self.terms.stray
        {
            symbol = self.palette.add(source);
            least = distance(source, target);
        }
        // A new phrase would have an error too.
        if best <= (limit + (least.min(keep) << CODE_BITS)).min(HIGHEST_LIMIT) {
            return self.go_on(code_of(best));
        }
        self.start(if keep - self.terms.start_bonus <= least { KEEP } else { symbol })
    }

    /// Shows exactly `color`, which is on the screen already or in the palette.
    #[inline(always)]
    fn exact(&mut self, color: Color, shown: Color) -> Color {
        match self.phrase.and_then(|phrase| self.dictionary.exact(phrase, color, color == shown)) {
            Some(code) => self.go_on(code),
            None => self.start(if color == shown { KEEP } else { self.palette.nearest(color) }),
        }
    }

    /// Leaves these pixels of the screen as they are.
    #[inline(always)]
    fn keep(&mut self, screen: &[Color]) {
        let mut x = 0;
        while x < screen.len() {
            match self.phrase.map(|phrase| (phrase, self.dictionary.runs.room(phrase).min(screen.len() - x))) {
                Some((phrase, count @ 1..)) => {
                    self.phrase = Some(self.dictionary.runs.advance(phrase, count));
                    x += count;
                }
                _ => {
                    self.exact(screen[x], screen[x]);
                    x += 1;
                }
            }
        }
    }

    #[inline(always)]
    fn go_on(&mut self, code: Code) -> Color {
        self.phrase = Some(code);
        self.dictionary.color(code)
    }

    #[inline(always)]
    fn start(&mut self, symbol: u8) -> Color {
        let color = self.palette.color(symbol);
        if let Some(ended) = self.phrase.replace(symbol.into()) {
            self.dictionary.end_phrase(ended, color);
        }
        color
    }
}
