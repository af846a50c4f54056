//! The part of a frame that an animation has to repaint.

use std::ops::Range;

use crate::frame::Size;

/// A rectangle of pixels that is not empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Region {
    /// Stands in where nothing changed, since a frame cannot be empty.
    pub const CORNER: Self = Self { columns: 0..1, rows: 0..1 };

    pub fn whole(size: Size) -> Self {
        Self { columns: 0..size.width as usize, rows: 0..size.height as usize }
    }

    /// The bounds of the pixels that differ.
    pub fn changed<P: PartialEq>(before: &[P], after: &[P], size: Size) -> Option<Self> {
        let width = size.width as usize;
        let row = |y: usize| (&before[y * width..][..width], &after[y * width..][..width]);
        let differs = |&y: &usize| row(y).0 != row(y).1;
        let top = (0..size.height as usize).find(differs)?;
        let rows = top..(top..size.height as usize).rfind(differs)? + 1;
        let (mut left, mut right) = (width, 0);
        // Only the margins can widen the bounds, and comparing them as slices is far quicker than searching them.
        for (before, after) in rows.clone().map(row) {
            if before[..left] != after[..left] {
                left = (0..left).find(|&x| before[x] != after[x])?;
            }
            if before[right..] != after[right..] {
                right = (right..width).rfind(|&x| before[x] != after[x])? + 1;
            }
        }
        Some(Self { columns: left..right, rows })
    }

    pub fn union(self, other: Self) -> Self {
        let span = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self { columns: span(self.columns, other.columns), rows: span(self.rows, other.rows) }
    }

    pub fn size(&self) -> Size {
        Size::new(self.columns.len() as u32, self.rows.len() as u32)
    }

    /// Its rows, out of a picture of this width.
    pub fn cut<'a, P>(&self, pixels: &'a [P], width: u32) -> impl Iterator<Item = &'a [P]> {
        self.rows.clone().map(move |y| &pixels[y * width as usize..][self.columns.clone()])
    }
}
