//! A fragment shader's inputs: varyings with perspective, and `gl_FragCoord`.
//!
//! A vector's lanes belong to consecutive triangles, so one load and one permutation give each lane its own triangle's
//! number, however small the triangles are.

use std::mem::offset_of;

use super::Each;
use super::columns::{Block, Columns, padded};
use super::lanes::Lane;
use super::shading::Shading;
use super::simd::{Floats, Ints, WIDEST};
use super::triangle::{Corners, Facing, Triangle, value_at};
use crate::draw::program::rows;
use crate::exec::{LANES, Row};

/// Enough for several groups of lanes, and few enough to stay in the first-level cache.
const MOST_TRIANGLES: usize = 2 * LANES;
/// The vectors that are interpolated side by side.
const TOGETHER: usize = LANES / WIDEST;

/// Some of a draw's visible triangles, side by side: a row for each word of a [`Triangle`], then three for each
/// varying. Those are its value at the first corner and how much more it is at the others, or only the flat value.
#[derive(Default)]
pub struct Table(Vec<TableRow>);

/// With room to load a vector from any triangle on.
type TableRow = [u32; MOST_TRIANGLES + WIDEST];

impl Table {
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> Triangle {
        let mut words = [0; Triangle::WORDS];
        words.iter_mut().zip(&self.0[..Triangle::WORDS]).for_each(|(word, row)| *word = row[index]);
        bytemuck::cast(words)
    }
}

impl Shading<'_, '_> {
    /// Takes the first of `visible`, and says how many.
    #[inline(always)]
    pub(super) fn tabulate<I: Ints>(&self, visible: &[u16], Table(table): &mut Table) -> usize {
        let (layout, facing) = (self.draw.program.varyings, Facing::of(self.draw));
        table.resize(table.len().max(Triangle::WORDS + 3 * layout.all), [0; _]);
        let (own, varyings) = table.split_at_mut(Triangle::WORDS);
        let (varyings, visible) =
            (&mut varyings.as_chunks_mut::<3>().0[..layout.all], &visible[..MOST_TRIANGLES.min(visible.len())]);
        for (first, visible) in (0..MOST_TRIANGLES).step_by(WIDEST).zip(visible.chunks(WIDEST)) {
            let mut vertices: [(&[Block], [u32; 3]); WIDEST] = [(&[], [0; 3]); WIDEST];
            for (vertices, kept) in vertices.iter_mut().zip(padded(visible)) {
                let kept = self.triangles[usize::from(kept)];
                *vertices = (&self.geometry[kept.chunk as usize].vertices, kept.corners);
            }
            for block in 0..layout.blocks() {
                let corners = Corners::gather(
                    #[inline(always)]
                    |lane, corner| vertices[lane].0[vertices[lane].1[corner] as usize + block * WIDEST],
                );
                if block == 0 {
                    let triangles = Columns::<{ Triangle::WORDS }>::of(
                        #[inline(always)]
                        |lane| Triangle::new(facing, corners.get(lane)),
                    );
                    for (row, words) in own.iter_mut().zip(&triangles.0) {
                        row[first..][..WIDEST].copy_from_slice(words);
                    }
                    continue;
                }
                for (word, rows) in varyings.iter_mut().enumerate().skip(4 * (block - 1)).take(4) {
                    let [a, b, c] = [&corners.0[0].0[word % 4], &corners.0[1].0[word % 4], &corners.0[2].0[word % 4]];
                    rows[0][first..][..WIDEST].copy_from_slice(if word < layout.smooth { a } else { c });
                    for (row, corner) in rows[1..].iter_mut().zip([b, c]) {
                        for lane in (0..I::PARTS).map(|part| part * I::LANES) {
                            let difference = I::Floats::load(&corner[lane..]) - I::Floats::load(&a[lane..]);
                            difference.store(&mut row[first + lane..]);
                        }
                    }
                }
            }
        }
        visible.len()
    }

    /// `first` is the visible triangle that `table` begins with, and `bottom` the y of the band.
    #[inline(always)]
    pub(super) fn interpolate<I: Ints>(
        &self,
        group: &[Lane; LANES],
        (Table(table), first): (&Table, usize),
        bottom: i32,
        inputs: &mut [Row],
    ) {
        let (mut centers, mut triangles) = ([Row::ZERO; 2], [0; LANES]);
        for (index, lane) in group.iter().enumerate() {
            centers[0].0[index] = (lane.x() as f32 + 0.5).to_bits();
            centers[1].0[index] = ((bottom + lane.row()) as f32 + 0.5).to_bits();
            triangles[index] = lane.triangle_after(first) as i32;
        }
        // With large triangles, one load from each row serves the whole group.
        if triangles[LANES - 1] - triangles[0] < I::LANES as i32 {
            self.interpolate_from::<I, true>(table, &centers, &triangles, inputs);
        } else {
            self.interpolate_from::<I, false>(table, &centers, &triangles, inputs);
        }
    }

    #[inline(always)]
    fn interpolate_from<I: Ints, const ARE_FEW: bool>(
        &self,
        table: &[TableRow],
        centers: &[Row; 2],
        triangles: &[i32; LANES],
        inputs: &mut [Row],
    ) {
        let layout = self.draw.program.varyings;
        let (own, varyings) = table.split_first_chunk::<{ Triangle::WORDS }>().expect("the table is filled");
        let (smooth, flat) = varyings[..3 * layout.all].split_at(3 * layout.smooth);
        let (builtins, inputs) = inputs.split_at_mut(rows::FIRST_VARYING);
        let (zero, needs_builtins) = (I::Floats::splat(0.0), self.stage.reads_builtins || self.rules.tests_late);
        // Each vector's weights take long to find, so several are found before any is used.
        for start in (0..LANES).step_by(TOGETHER * I::LANES) {
            let mut vectors = [(Picker { first: 0, lanes: I::splat(0) }, [zero; 2]); TOGETHER];
            for (index, vector) in vectors.iter_mut().enumerate() {
                let lane = start + index * I::LANES;
                let picker = Picker::<I>::new(triangles[if ARE_FEW { 0 } else { lane }], &triangles[lane..]);
                macro_rules! picked {
                    ($field:ident[$word:literal]) => {
                        picker.pick(&own[offset_of!(Triangle, $field) / 4 + $word])
                    };
                }
                let center = [I::Floats::load(&centers[0].0[lane..]), I::Floats::load(&centers[1].0[lane..])];
                let (x, y) = (center[0] - picked!(origin[0]), center[1] - picked!(origin[1]));
                let second = value_at([picked!(weights[0]), picked!(weights[1]), zero], x, y);
                let third = value_at([picked!(weights[2]), picked!(weights[3]), zero], x, y);
                let [a, b, c] = [picked!(inverse_w[0]), picked!(inverse_w[1]), picked!(inverse_w[2])];
                let inverse_w = value_at([b - a, c - a, a], second, third);
                let w = I::Floats::splat(1.0) / inverse_w;
                *vector = (picker, [second * b * w, third * c * w]);
                if needs_builtins {
                    let depth = value_at([picked!(depth[0]), picked!(depth[1]), picked!(depth[2])], x, y);
                    for (row, value) in builtins.iter_mut().zip([center[0], center[1], depth, inverse_w]) {
                        value.store(&mut row.0[lane..]);
                    }
                    picked!(is_front[0]).store(&mut builtins[rows::FRONT_FACING].0[lane..]);
                }
            }
            for (input, [a, to_b, to_c]) in inputs.iter_mut().zip(smooth.as_chunks().0) {
                let values = vectors.each(
                    #[inline(always)]
                    |(picker, [second, third])| {
                        value_at([picker.pick(to_b), picker.pick(to_c), picker.pick(a)], second, third)
                    },
                );
                for (index, value) in values.iter().enumerate() {
                    value.store(&mut input.0[start + index * I::LANES..]);
                }
            }
            for (input, value) in inputs[layout.smooth..].iter_mut().zip(flat.iter().step_by(3)) {
                for (index, (picker, _)) in vectors.iter().enumerate() {
                    picker.pick(value).store(&mut input.0[start + index * I::LANES..]);
                }
            }
        }
    }
}

/// Takes from a row of the table the word of each lane's triangle.
#[derive(Clone, Copy)]
struct Picker<I> {
    first: usize,
    lanes: I,
}

impl<I: Ints> Picker<I> {
    #[inline(always)]
    fn new(first: i32, triangles: &[i32]) -> Self {
        Self { first: first as usize, lanes: I::load(triangles) + I::splat(-first) }
    }

    #[inline(always)]
    fn pick(self, row: &TableRow) -> I::Floats {
        self.lanes.pick(I::Floats::load(&row[self.first % MOST_TRIANGLES..]))
    }
}
