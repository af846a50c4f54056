//! Runs IR on the CPU, 64 lanes at a time.
//!
//! A program is optimised, its uniform-only work is split off (`setup`), and the rest becomes a `tape` of masked vector
//! instructions. The interpreter runs that tape, and the JIT translates it, so the two agree to the bit.

mod backend;
pub mod grid;
mod interpreter;
mod jit;
mod setup;
mod table;
mod tape;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};

use crate::ir::{self, Optimized, Processor, Program, SampleExpander, SourceLine};
use crate::{Error, Result};
pub use backend::{Backend, Engine};
use interpreter::Interpreter;
use setup::Setup;
use table::{LazyTable, Tabled};
use tape::{InputRow, Layout, Summary, Tape};

/// Lanes 4q to 4q + 3 are a quad: (x, y), (x + 1, y), (x, y + 1) and (x + 1, y + 1).
pub const LANES: usize = 64;

/// The instructions that a pixel may take: a second or two of an endless loop, and far above what real shaders need.
/// The unit tests spend it on every engine, under emulation too, so they have less.
const BUDGET: i64 = if cfg!(test) { 1 << 24 } else { 1 << 29 };

/// One word for each lane.
#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Row(pub [u32; LANES]);

impl Row {
    pub const ZERO: Row = Row([0; LANES]);
}

/// A kernel's input rows can lie in this many places, its *banks*.
const BANKS: usize = 3;

type Banks<'a> = [&'a [Row]; BANKS];

/// A pixel or vertex used up its budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runaway {
    /// The loop that went round most often. Its line is 0 if only calls took the time.
    pub line: SourceLine,
}

/// A thread's scratch memory, for any kernel.
#[derive(Default)]
pub struct Workspace {
    rows: Vec<Row>,
    /// The kernel that last ran here to its end.
    tenant: Option<u64>,
}

impl Workspace {
    fn words(&mut self, count: usize) -> &mut [u32] {
        let rows = count.div_ceil(LANES);
        if self.rows.len() < rows {
            self.rows.resize(rows, Row::ZERO);
        }
        bytemuck::cast_slice_mut(&mut self.rows)
    }
}

pub struct Kernel {
    id: u64,
    /// They must be zero when it first runs in a workspace.
    has_variables: bool,
    setup: Setup,
    summary: Summary,
    code: Code,
    /// The same program, with a table of what its loops would compute for every group.
    tabled: Option<Box<Tabled>>,
}

enum Code {
    Interpreted(Interpreter),
    Native(jit::Native),
}

impl Code {
    fn of(tape: &mut Tape, engine: Engine) -> Result<Self> {
        Ok(match engine.isa() {
            Ok(Some(isa)) => {
                tape.interleave_chains(isa.most_held());
                Code::Native(jit::Native::compile(tape, isa)?)
            }
            Err(cause) if engine != Engine::Auto => return Err(Error::usage(cause).hint("leave out --backend")),
            _ => Code::Interpreted(Interpreter::compile(tape)),
        })
    }
}

impl Kernel {
    pub fn compile(program: &Program, samples: SampleExpander<'_>, engine: Engine) -> Result<Self> {
        ir::with_deep_stack(|| {
            let program = ir::optimize(program, Processor::Cpu(samples))?;
            let whole = Self::of(&program, Layout::default(), engine)?;
            Ok(Self { tabled: Tabled::of(&program, engine).map(Box::new), ..whole })
        })
    }

    /// It needs a deep stack.
    fn of(program: &Optimized, layout: Layout, engine: Engine) -> Result<Self> {
        let (mut tape, setup) = tape::write(program, layout)?;
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (id, has_variables) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), tape.memory_rows > 0);
        Ok(Self { id, has_variables, code: Code::of(&mut tape, engine)?, setup, summary: tape.summary, tabled: None })
    }

    /// Whether anything that the outputs depend on reads this input.
    pub fn reads_input(&self, slot: u32) -> bool {
        self.summary.inputs.contains(&InputRow { bank: 0, row: slot })
    }

    /// If not, lanes need not be quads.
    pub fn uses_derivatives(&self) -> bool {
        self.summary.uses_derivatives
    }

    /// Does the work that all lanes share. Missing uniform words and buffers read as zero.
    pub fn bind<'a>(&'a self, uniforms: &[u32], buffers: &[&'a [u32]]) -> Bound<'a> {
        let count = match &self.code {
            Code::Interpreted(_) => self.setup.word_count() as usize,
            Code::Native(native) => native.shared_words(),
        };
        let mut shared = vec![Row::ZERO; count.div_ceil(LANES)];
        let words = bytemuck::cast_slice_mut(&mut shared);
        let memories = self.setup.run(uniforms, buffers, words);
        if let Code::Native(native) = &self.code {
            native.bind(words);
        }
        let table = self.tabled.as_deref().map(|tabled| Box::new(LazyTable::new(tabled, buffers)));
        Bound { kernel: self, shared, memories, table }
    }
}

/// A kernel with its uniforms and buffers.
pub struct Bound<'a> {
    kernel: &'a Kernel,
    /// The shared words, in rows so that a vector of them lies in one line of the cache.
    shared: Vec<Row>,
    memories: Memories<'a>,
    table: Option<Box<LazyTable<'a>>>,
}

/// The tables and buffers that a kernel reads, none of them empty.
type Memories<'a> = Vec<&'a [u32]>;

impl Bound<'_> {
    fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.shared)
    }

    /// What to run the draw's next `groups` groups of lanes on. The words that come out are the same.
    pub fn for_groups(&self, groups: usize) -> &Self {
        self.table.as_ref().and_then(|table| table.rest_for(groups, self.words())).unwrap_or(self)
    }

    /// Runs at least the first `lanes` lanes, and perhaps all. There is no mask: give idle lanes a real quad's inputs.
    ///
    /// # Panics
    /// If an input or output that the program names is missing.
    pub fn run(
        &self,
        workspace: &mut Workspace,
        inputs: &[Row],
        outputs: &mut [Row],
        lanes: usize,
    ) -> Result<(), Runaway> {
        self.run_on_banks(workspace, [inputs, &[], &[]], outputs, lanes)
    }

    #[inline]
    fn run_on_banks(
        &self,
        workspace: &mut Workspace,
        inputs: Banks,
        outputs: &mut [Row],
        lanes: usize,
    ) -> Result<(), Runaway> {
        let summary = &self.kernel.summary;
        assert!(inputs.iter().zip(summary.input_rows).all(|(bank, rows)| bank.len() >= rows));
        assert!(outputs.len() >= summary.output_rows && lanes <= LANES);
        if workspace.tenant.take() != Some(self.kernel.id) && self.kernel.has_variables {
            workspace.rows.clear();
        }
        let has_ended = match &self.kernel.code {
            Code::Interpreted(interpreter) => interpreter.run(self, workspace, inputs, outputs),
            // SAFETY: `bind` made the words for this kernel, and borrows the memories whose addresses they hold.
            // The rows were just counted.
            Code::Native(native) => unsafe { native.run(self.words(), workspace, inputs, outputs, lanes) },
        };
        if has_ended {
            workspace.tenant = Some(self.kernel.id);
            return Ok(());
        }
        // Both engines count each loop's rounds at the start of the workspace.
        let rounds = workspace.words(summary.loops.len()).iter().zip(&summary.loops);
        Err(Runaway {
            line: rounds.max_by_key(|(rounds, _)| **rounds).map(|(_, line)| line.clone()).unwrap_or_default(),
        })
    }
}
