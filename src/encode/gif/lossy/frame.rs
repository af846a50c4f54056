//! Codes one frame, a band of rows at a time.

use std::ops::Range;

use super::super::Patch;
use super::super::lzw::common_prefix;
use super::super::plan::Plan;
use super::super::shots::{Shared, SharedImage};
use super::dictionary::Memory;
use super::row::{Row, Stretch};
use super::search::Search;
use super::{Color, OPAQUE, distance};
use crate::frame::Rgba8;

/// An unchanged run is left alone if it has this many pixels in one aligned block. Shorter ones are mostly chance, and
/// stopping for them would break phrases.
const STILL_BLOCK: usize = 16;

/// The source around a frame.
pub struct Pictures {
    before: Option<SharedImage>,
    pub now: SharedImage,
    /// The frame itself if it lasts, and nothing if the clip ends with it.
    next: Option<SharedImage>,
    pub width: usize,
    /// Or-ed into the source, so that alpha means nothing in an opaque clip.
    alpha: Color,
}

impl Pictures {
    pub fn new(plan: &Plan) -> Self {
        let (shot, now) = (&plan.shot, plan.shot.picture.image());
        let next = if shot.is_lasting { Some(&shot.picture) } else { shot.next.as_ref() };
        Self {
            before: plan.before.as_ref().map(Shared::image),
            next: next.map(Shared::image),
            width: now.size().width as usize,
            alpha: if plan.transparent { 0 } else { OPAQUE },
            now,
        }
    }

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

pub struct FrameCoder {
    plan: Plan,
    pictures: Pictures,
    /// Stands in for a row of a picture that there is not.
    nothing: Vec<Rgba8>,
    row: Row,
    search: Search,
    is_blank: bool,
}

impl FrameCoder {
    pub fn new(plan: Plan, pictures: Pictures, search: Search) -> Self {
        let (width, terms) = (pictures.width, search.terms);
        Self {
            plan,
            pictures,
            nothing: vec![[0; 4]; width],
            row: Row::new(width, terms.checker),
            search,
            is_blank: true,
        }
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
                    (Stretch { y, columns: moving.clone(), before, now, next }, &mut screen[moving.clone()]);
                self.row.prepare(&stretch, screen, &self.search.terms, *alpha);
                self.search.paint(&mut self.row, now, screen);
                self.is_blank &= !self.row.show(moving, screen);
            }
            self.search.keep(&screen[still.clone()]);
            start = still.end;
            self.row.forget_errors(still);
        }
    }

    pub fn finish(self) -> ((Plan, Patch), Memory) {
        let (table, lzw, memory) = self.search.finish();
        ((self.plan, Patch { table, lzw, is_blank: self.is_blank, is_exact: false }), memory)
    }
}

/// Empty, at the end of `columns`, if there is none.
#[inline(always)]
fn next_still_run(before: &[Rgba8], now: &[Rgba8], columns: Range<usize>) -> Range<usize> {
    let (before, now) = (&before[columns.clone()], &now[columns.clone()]);
    let mut blocks = before.as_chunks::<STILL_BLOCK>().0.iter().zip(now.as_chunks::<STILL_BLOCK>().0);
    let Some(block) = blocks.position(|(before, now)| before == now) else {
        return columns.end..columns.end;
    };
    let found = block * STILL_BLOCK;
    let start = (0..found).rfind(|&x| before[x] != now[x]).map_or(0, |changed| changed + 1);
    columns.start + start..columns.start + found + common_prefix(&before[found..], &now[found..])
}
