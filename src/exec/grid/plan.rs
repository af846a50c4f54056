//! The kernels of a program's stages, and the memory that they fill for the rest of it.
//!
//! A kernel's three banks of inputs are, in the order of [`Stage`]:
//!
//! | Bank | One for each | Holds | Lasts |
//! |---|---|---|---|
//! | Column | column of groups | the lanes' columns, then the kept rows | a draw |
//! | Row | band | the lanes' rows, then the kept rows | a band |
//! | Still | group | the kept rows | as long as the plan |

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::history::Order;
use super::{Arguments, SIDE, lanes};
use crate::Result;
use crate::exec::table::{Table, stage_kernel};
use crate::exec::tape::{InputRow, Layout, Rows};
use crate::exec::{Bound, Engine, Kernel, LANES, Row, Runaway, Workspace};
use crate::frame::Size;
use crate::ir::Optimized;
use crate::ir::reuse::{self, Allowance, Changes, Kept, Stage};

/// What all the plans of a process may keep between draws.
const MOST_STILL_BYTES: usize = 128 << 20;
static STILL_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Groups are shaded this many at a time, and stored afterwards, so that a store does not wait for its own kernel.
const GROUPS_AT_ONCE: usize = 8;

/// The lanes' columns and their rows, each at the start of its bank.
const INPUTS: &[InputRow] =
    &[InputRow { bank: Stage::Column as u8, row: 0 }, InputRow { bank: Stage::Row as u8, row: 0 }];

/// What a group's kernel gives.
pub type Outputs = [Row; 5];

/// The prices are about what a load costs from the cache that each stage's memory fits in.
pub fn allowances(order: &Order) -> [Allowance; 4] {
    const COLUMN_BYTES: usize = 2 << 20;
    const ROW_BYTES: usize = 256 << 10;
    /// More would come from main memory, which is slower than computing most things again.
    const MOST_STILL_WORDS: u32 = 16;
    const USUAL_FRAMES: usize = 50;
    const SAMPLES_IN_CACHE: usize = 1 << 20;
    let (groups, bands) = extent(order.size);
    let words = |bytes: usize, groups: usize| (bytes / groups / size_of::<Row>()) as u32;
    let spare =
        if order.height_varies { 0 } else { MOST_STILL_BYTES.saturating_sub(STILL_BYTES.load(Ordering::Relaxed)) };
    let still_price = if order.size.area() <= SAMPLES_IN_CACHE { 14.0 } else { 28.0 };
    let allow = |price, most_words, sharers: usize| Allowance { price, most_words, sharers: sharers as f32 };
    Stage::ALL.map(|stage| match stage {
        Stage::Column => allow(2.0, words(COLUMN_BYTES, groups), bands),
        Stage::Row => allow(1.0, words(ROW_BYTES, 1), groups),
        Stage::Still => allow(still_price, words(spare, groups * bands).min(MOST_STILL_WORDS), USUAL_FRAMES),
        Stage::Draw => Table::allowance(groups * bands),
    })
}

/// In groups.
fn extent(size: Size) -> (usize, usize) {
    ((size.width as usize).div_ceil(SIDE), (size.height as usize).div_ceil(SIDE))
}

/// Each band's rows, from when it is first drawn.
#[derive(Default)]
struct StillMemory {
    bands: Vec<OnceLock<Result<Vec<Row>, Runaway>>>,
    bytes: usize,
}

impl StillMemory {
    fn new(size: Size, words: usize) -> Self {
        let (groups, bands) = extent(size);
        let bytes = groups * bands * words * size_of::<Row>();
        STILL_BYTES.fetch_add(bytes, Ordering::Relaxed);
        Self { bands: vec![OnceLock::new(); bands], bytes }
    }
}

impl Drop for StillMemory {
    fn drop(&mut self) {
        STILL_BYTES.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

pub struct Plan {
    rest: Kernel,
    /// By bank.
    stages: [Option<Kernel>; 3],
    pub words: [usize; 3],
    pub table: Option<Table>,
    still: StillMemory,
}

impl Plan {
    /// With no stages.
    pub fn whole(program: &Optimized, engine: Engine) -> Result<Self> {
        let rest = Kernel::of(program, Layout { inputs: INPUTS, ..Layout::default() }, engine)?;
        Ok(Self { rest, stages: Default::default(), words: [0; 3], table: None, still: StillMemory::default() })
    }

    /// None if it would gain little, or cannot be compiled.
    pub fn split(program: &Optimized, order: &Order, allowances: [Allowance; 4], engine: Engine) -> Option<Self> {
        let changes = Changes { uniforms: &order.uniforms.has_changed, buffers: &order.editions.has_changed };
        let split = reuse::split(program, &changes, allowances)?;
        let (mut stages, mut words) = (<[Option<Kernel>; 3]>::default(), [0; 3]);
        for (bank, stage) in [Stage::Column, Stage::Row, Stage::Still].into_iter().enumerate() {
            if let Some((kernel, count)) = stage_kernel(&split, stage, INPUTS, engine).ok()? {
                (stages[bank], words[bank]) = (Some(kernel), count);
            }
        }
        let home = |kept: &Kept| (Rows::Inputs(kept.stage as u8), kept.first + u32::from(kept.stage != Stage::Still));
        let variables = split.kept.iter().map(|kept| (kept.variable, home(kept))).collect();
        let rest = Kernel::of(&split.rest, Layout { inputs: INPUTS, variables }, engine).ok()?;
        let table = Table::of(program, &split, engine).ok()?;
        Some(Self { rest, stages, words, table, still: StillMemory::new(order.size, words[Stage::Still as usize]) })
    }

    /// Whether it counts on what has not changed so far.
    pub fn outlasts_a_draw(&self) -> bool {
        self.stages[Stage::Still as usize].is_some()
    }

    /// Does the work that all bands share.
    pub fn draw<'a>(&'a self, arguments: Arguments<'a>) -> Result<Draw<'a>, Runaway> {
        let workspace = &mut Workspace::default();
        let Arguments { size, uniforms, buffers, .. } = arguments;
        let [column, row, still] = self.stages.each_ref().map(|it| Some(it.as_ref()?.bind(uniforms, buffers)));
        let rest = match &self.table {
            Some(table) => self.rest.bind(&table.after(uniforms, buffers)?, buffers),
            None => self.rest.bind(uniforms, buffers),
        };
        let each = 1 + self.words[Stage::Column as usize];
        let mut columns = vec![Row::ZERO; extent(size).0 * each];
        for (group, bank) in columns.chunks_exact_mut(each).enumerate() {
            bank[0] = lanes::columns(group, size.width);
            if let (Some(column), (own, kept)) = (&column, bank.split_at_mut(1)) {
                column.run(workspace, own, kept, LANES)?;
            }
        }
        Ok(Draw { plan: self, size, rest, row, still, columns })
    }
}

pub struct Draw<'a> {
    plan: &'a Plan,
    size: Size,
    rest: Bound<'a>,
    row: Option<Bound<'a>>,
    still: Option<Bound<'a>>,
    columns: Vec<Row>,
}

impl Draw<'_> {
    /// Hands `store` the band's groups from the left, a few at a time, with the column at which they begin.
    pub fn band(
        &self,
        band: usize,
        workspace: &mut Workspace,
        mut store: impl FnMut(usize, &[Outputs]),
    ) -> Result<(), Runaway> {
        let [column_words, row_words, still_words] = self.plan.words;
        let lanes = if self.size.height as usize - band * SIDE <= SIDE / 2 { LANES / 2 } else { LANES };
        let mut rows = vec![lanes::rows(band, self.size.height); 1 + row_words];
        if let (Some(row), (own, kept)) = (&self.row, rows.split_at_mut(1)) {
            row.run_on_banks(workspace, [&[], own, &[]], kept, lanes)?;
        }
        let columns = || self.columns.chunks_exact(1 + column_words);
        let mut still_rows: &[Row] = &[];
        if let Some(still) = &self.still {
            let fill = || {
                let mut kept = vec![Row::ZERO; columns().len() * still_words];
                for (columns, kept) in columns().zip(kept.chunks_exact_mut(still_words)) {
                    still.run_on_banks(workspace, [columns, &rows, &[]], kept, lanes)?;
                }
                Ok(kept)
            };
            still_rows = self.plan.still.bands[band].get_or_init(fill).as_ref().map_err(Runaway::clone)?;
        }
        let (mut outputs, mut groups) = ([[Row::ZERO; _]; GROUPS_AT_ONCE], columns().enumerate());
        for first in (0..columns().len()).step_by(GROUPS_AT_ONCE) {
            let outputs = &mut outputs[..groups.len().min(GROUPS_AT_ONCE)];
            for (outputs, (group, columns)) in outputs.iter_mut().zip(&mut groups) {
                self.rest.run_on_banks(
                    workspace,
                    [columns, &rows, &still_rows[group * still_words..]],
                    outputs,
                    lanes,
                )?;
            }
            store(first * SIDE, outputs);
        }
        Ok(())
    }
}
