//! Sorts a chunk's triangles into the bands that they touch.

use super::BAND_ROWS;
use crate::draw::Rect;

/// A triangle, or a clear.
#[derive(Clone, Copy, Default)]
pub struct Item {
    pub command: u32,
    /// Where its vertices begin among the chunk's blocks.
    pub corners: [u32; 3],
}

#[derive(Clone, Copy)]
struct Bin {
    start: u32,
    end: u32,
    columns: [i32; 2],
}

pub struct Bins {
    items: Vec<Item>,
    bins: Vec<Bin>,
}

impl Bins {
    /// A counting sort. Each item comes with the pixels that it may touch, which are some.
    pub fn new(listed: &[(Item, Rect)], height: u32) -> Self {
        let bands = |bounds: &Rect| [bounds.min[1], bounds.max[1] - 1].map(|y| y as u32 as usize / BAND_ROWS);
        let mut bins = vec![Bin { start: 0, end: 0, columns: [i32::MAX, 0] }; (height as usize).div_ceil(BAND_ROWS)];
        // At first they count the items that start and end in each band.
        for (_, bounds) in listed {
            let [first, last] = bands(bounds);
            bins[first].start += 1;
            bins[last].end += 1;
        }
        let (mut total, mut open) = (0, 0);
        for bin in &mut bins {
            let count = open + bin.start;
            open = count - bin.end;
            (bin.start, bin.end, total) = (total, total, total + count);
        }
        let mut items = vec![Item::default(); total as usize];
        for (item, bounds) in listed {
            let [first, last] = bands(bounds);
            for bin in &mut bins[first..last + 1] {
                items[bin.end as usize] = *item;
                bin.end += 1;
                bin.columns = [bin.columns[0].min(bounds.min[0]), bin.columns[1].max(bounds.max[0])];
            }
        }
        Self { items, bins }
    }

    #[inline]
    pub fn items(&self, band: usize) -> &[Item] {
        &self.items[self.bins[band].start as usize..self.bins[band].end as usize]
    }

    /// The first column that the band's items touch, and the one past the last.
    pub fn columns(&self, band: usize) -> Option<[i32; 2]> {
        Some(self.bins[band].columns).filter(|_| !self.items(band).is_empty())
    }
}
