//! Sources that give their own characters.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::scene::timing_setters;
use super::{Grain, Info, Source};
use crate::frame::{Cell, Cells, Lattice, Moment, Rgba8, Sheet, Size};
use crate::{Error, Result};

impl Info {
    /// For a moving source with this sheet.
    pub fn of_sheet(sheet: Sheet) -> Self {
        let size = Size::new(sheet.grid.width * Sheet::CELL.width, sheet.grid.height * Sheet::CELL.height);
        Self { sheet: Some(sheet), grain: Grain::Pixels, opaque: true, ..Self::new(size) }
    }
}

/// Each cell as one flat colour, which differs as the cells do: enough to search for a period by.
pub(super) fn blots(cells: &Cells, grid: Size, size: Size, out: &mut [Rgba8]) {
    let scaled = |at: usize, from: u32, to: u32| at * to as usize / from as usize;
    for (y, line) in out.chunks_mut(size.width as usize).enumerate() {
        let mut row = vec![Cell::BLANK; grid.width as usize];
        let placed = cells.row(scaled(y, size.height, grid.height) as u32, grid.width);
        placed.for_each(|placed| row[placed.column as usize] = placed.cell);
        for (x, pixel) in line.iter_mut().enumerate() {
            let Cell { symbol, ink, paper, .. } = row[scaled(x, size.width, grid.width)];
            let shape = rustc_hash::FxBuildHasher.hash_one(symbol).to_le_bytes();
            let (ink, paper) = (ink.unwrap_or_default(), paper.unwrap_or_default());
            let [red, green, blue] = [0, 1, 2].map(|at| shape[at] / 3 + ink[at] / 3 + paper[at] / 3);
            *pixel = [red, green, blue, 255];
        }
    }
}

pub(super) fn no_cells() -> Error {
    Error::usage("this source gives pixels, not characters")
}

/// A [`Scene`](super::Scene) that chooses its own characters: the function of position returns a `char` or a [`Cell`].
///
/// The position runs from -1 to 1 between the first and last cells of the grid's shorter side, with y up, and takes a
/// cell to be twice as tall as it is wide.
pub struct TextScene<F> {
    function: F,
    sheet: Sheet,
    info: Info,
}

impl<F, G, C> TextScene<F>
where
    F: Fn(f32) -> G + Send + Sync,
    G: Fn(Vec2) -> C,
    C: Into<Cell>,
{
    /// It has 61 columns and 31 rows, which is a square, unless the job gives a grid or a size.
    pub fn new(function: F) -> Self {
        let sheet = Sheet { grid: Size::new(61, 31), is_elastic: true, ink: None };
        Self { function, sheet, info: Info::of_sheet(sheet) }
    }

    timing_setters!();
}

impl<F, G, C> Source for TextScene<F>
where
    F: Fn(f32) -> G + Send + Sync,
    G: Fn(Vec2) -> C,
    C: Into<Cell>,
{
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        self.cells(moment, self.sheet.grid).map(|cells| blots(&cells, self.sheet.grid, lattice.samples, out))
    }

    fn cells(&self, moment: Moment, grid: Size) -> Result<Arc<Cells>> {
        let (fragment, mut cells) = ((self.function)(moment.time as f32), Cells::default());
        let lattice = Lattice::edge_to_edge(grid, grid);
        let extent = DVec2::new(f64::from(grid.width) - 1.0, 2.0 * (f64::from(grid.height) - 1.0)).max(DVec2::ONE);
        for row in 0..grid.height {
            let mut column = 0;
            while column < grid.width {
                let position = lattice.normalized(column, row) * (extent / extent.min_element());
                column += cells.push(fragment(position.as_vec2()).into());
            }
            cells.end_row();
        }
        Ok(Arc::new(cells))
    }
}
