//! Sixteen records side by side, a row for each word, so that the compiler can work on all of them at once.

use bytemuck::Pod;
use wide::f32x4;

use super::Each;
use super::simd::WIDEST;
use crate::exec::Row;

/// Four words, which move as one.
pub type Block = [u32; 4];

#[repr(align(64))]
pub struct Columns<const WORDS: usize>(pub [[u32; WIDEST]; WORDS]);

impl<const WORDS: usize> Columns<WORDS> {
    /// `record` must be inlined, with no branch that cannot become a selection.
    #[inline(always)]
    pub fn of<T: Pod>(record: impl Fn(usize) -> T) -> Self {
        let mut columns = Self([[0; WIDEST]; WORDS]);
        for lane in 0..WIDEST {
            columns.set(lane, record(lane));
        }
        columns
    }

    #[inline(always)]
    pub fn set<T: Pod>(&mut self, lane: usize, record: T) {
        let words: [u32; WORDS] = bytemuck::cast(record);
        for (row, word) in self.0.iter_mut().zip(&words) {
            row[lane] = *word;
        }
    }

    #[inline(always)]
    pub fn get<T: Pod>(&self, lane: usize) -> T {
        let mut words = [0; WORDS];
        for (word, row) in words.iter_mut().zip(&self.0) {
            *word = row[lane % WIDEST];
        }
        bytemuck::cast(words)
    }
}

/// Up to sixteen things, with the first repeated in the place of those that are missing.
#[inline(always)]
pub fn padded<T: Copy>(some: &[T]) -> [T; WIDEST] {
    some.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|lane| *some.get(lane).unwrap_or(&some[0])))
}

#[inline(always)]
fn transposed(blocks: [Block; 4]) -> [Block; 4] {
    bytemuck::cast(f32x4::transpose(bytemuck::cast(blocks)))
}

impl Columns<4> {
    /// Sixteen lanes of the first four rows.
    #[inline(always)]
    pub fn of_rows(rows: &[Row], part: usize) -> Self {
        Self([0, 1, 2, 3].each(|row| rows[row].0.as_chunks().0[part]))
    }

    /// From blocks that lie anywhere, with one load for each.
    #[inline(always)]
    pub fn gather(block: impl Fn(usize) -> Block) -> Self {
        let mut rows = [[[0; 4]; 4]; 4];
        #[expect(clippy::needless_range_loop, reason = "it indexes within the rows")]
        for quad in 0..4 {
            let blocks = [block(4 * quad), block(4 * quad + 1), block(4 * quad + 2), block(4 * quad + 3)];
            [rows[0][quad], rows[1][quad], rows[2][quad], rows[3][quad]] = transposed(blocks);
        }
        Self(bytemuck::cast(rows))
    }

    /// The reverse.
    #[inline(always)]
    pub fn blocks(&self) -> [Block; WIDEST] {
        let rows: &[[Block; 4]; 4] = bytemuck::cast_ref(&self.0);
        bytemuck::cast([0, 1, 2, 3].each(
            #[inline(always)]
            |quad| transposed([rows[0][quad], rows[1][quad], rows[2][quad], rows[3][quad]]),
        ))
    }
}
