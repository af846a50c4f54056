//! The stage of a program that all of a draw's lanes share: what follows from its loops' counters and its uniforms.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::tape::{InputRow, Layout, Rows};
use super::{Bound, Engine, Kernel, Row, Runaway, Workspace};
use crate::Result;
use crate::ir::reuse::{self, Allowance, Changes, Split, Stage};
use crate::ir::{Optimized, Statement};

/// While it is filled, each word takes a row.
const MOST_BYTES: usize = 4 << 20;
/// Filling a table costs about as much as running two groups without it.
const FEWEST_GROUPS: usize = 3;

pub struct Table {
    kernel: Kernel,
    words: usize,
    /// The program's own, which the table's words follow.
    uniform_words: usize,
}

/// The kernel that stores a stage's words as its outputs, if the stage has any.
pub fn stage_kernel(
    split: &Split,
    stage: Stage,
    inputs: &'static [InputRow],
    engine: Engine,
) -> Result<Option<(Kernel, usize)>> {
    let Some((program, words)) = &split.stages[stage as usize] else { return Ok(None) };
    let variables = split.kept.iter().map(|kept| (kept.variable, (Rows::Outputs, kept.first))).collect();
    Ok(Some((Kernel::of(program, Layout { inputs, variables }, engine)?, *words as usize)))
}

impl Table {
    /// For draws of this many groups.
    pub fn allowance(groups: usize) -> Allowance {
        Allowance { price: 0.4, most_words: (MOST_BYTES / size_of::<Row>()) as u32, sharers: groups as f32 }
    }

    pub fn of(whole: &Optimized, split: &Split, engine: Engine) -> Result<Option<Self>> {
        let uniform_words = whole.uniform_words() as usize;
        Ok(stage_kernel(split, Stage::Draw, &[], engine)?.map(|(kernel, words)| Self { kernel, words, uniform_words }))
    }

    /// The uniforms, and then the table.
    pub fn after(&self, uniforms: &[u32], buffers: &[&[u32]]) -> Result<Vec<u32>, Runaway> {
        let (mut rows, mut words) = (vec![Row::ZERO; self.words], uniforms.to_vec());
        self.kernel.bind(uniforms, buffers).run(&mut Workspace::default(), &[], &mut rows, 1)?;
        words.resize(self.uniform_words, 0);
        words.extend(rows.iter().map(|row| row.0[0]));
        Ok(words)
    }

    #[cfg(test)]
    pub fn words(&self) -> usize {
        self.words
    }
}

/// A program whose lanes lie anywhere, as a table and the kernel that reads it.
pub struct Tabled {
    pub table: Table,
    rest: Kernel,
}

impl Tabled {
    /// None unless it pays.
    pub fn of(whole: &Optimized, engine: Engine) -> Option<Self> {
        const USUAL_GROUPS: usize = 16;
        let mut has_loops = false;
        whole.function(whole.entry()).body.walk(&mut |statement| has_loops |= matches!(statement, Statement::Loop(_)));
        let usual = has_loops.then(|| Table::allowance(USUAL_GROUPS))?;
        let allowances =
            Stage::ALL.map(|stage| if stage == Stage::Draw { usual } else { Allowance { most_words: 0, ..usual } });
        let split = reuse::split(whole, &Changes { uniforms: &[], buffers: &[] }, allowances)?;
        let table = Table::of(whole, &split, engine).ok()??;
        Some(Self { table, rest: Kernel::of(&split.rest, Layout::default(), engine).ok()? })
    }
}

/// One draw's table, which is not filled until the draw has enough groups to repay that.
pub struct LazyTable<'a> {
    tabled: &'a Tabled,
    buffers: Vec<&'a [u32]>,
    groups: AtomicUsize,
    /// None if the table never ends. Only the whole kernel can tell whether a lane gets that far.
    rest: OnceLock<Option<Bound<'a>>>,
}

impl<'a> LazyTable<'a> {
    pub fn new(tabled: &'a Tabled, buffers: &[&'a [u32]]) -> Self {
        Self { tabled, buffers: buffers.to_vec(), groups: AtomicUsize::new(0), rest: OnceLock::new() }
    }

    /// Counts `groups` more, and gives the kernel that reads the table if there have been enough. `shared` are the
    /// whole kernel's words, which begin with the uniforms.
    pub fn rest_for(&self, groups: usize, shared: &[u32]) -> Option<&Bound<'a>> {
        let Tabled { table, rest } = self.tabled;
        let is_repaid = self.groups.fetch_add(groups, Ordering::Relaxed) + groups >= FEWEST_GROUPS;
        let fill = || Some(rest.bind(&table.after(&shared[..table.uniform_words], &self.buffers).ok()?, &self.buffers));
        is_repaid.then(|| self.rest.get_or_init(fill))?.as_ref()
    }
}
