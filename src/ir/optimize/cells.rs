//! Variables that are kept in values rather than in memory. A cell is one word of such a variable.

use crate::ir::{Block, Function, FunctionId, Op, Program, Statement, Value, VariableId};

/// Longer variables stay in memory, since each of their words can become a parameter of every loop and call.
pub(super) const LONGEST_IN_CELLS: u32 = 256;

pub(super) type Cell = u32;

/// Where each variable's cells are, and which cells each function shares with its callers.
pub(super) struct Layout {
    first_cells: Vec<Option<Cell>>,
    owners: Vec<Option<FunctionId>>,
    /// For each function, the cells that it or its callees mention, other than their own.
    pub mentioned: Vec<Vec<Cell>>,
    /// Those of them that are stored to.
    pub stored: Vec<Vec<Cell>>,
}

/// The variable and index of a load or store.
pub(super) fn access(function: &Function, statement: &Statement) -> Option<(VariableId, Value)> {
    match *statement {
        Statement::Store { variable, index, .. } => Some((variable, index)),
        Statement::Let(value) if let Op::Load(variable, index) = function.op(value) => Some((variable, index)),
        _ => None,
    }
}

impl Layout {
    /// Takes the short variables whose indices are all constant.
    pub fn of(program: &Program, calls: &[u32]) -> Self {
        let mut fits = vec![None; program.variables.len()];
        for (function, _) in program.functions.iter().zip(calls).filter(|(_, calls)| **calls > 0) {
            function.body.walk(&mut |statement| {
                if let Some((variable, index)) = access(function, statement) {
                    *fits[variable.0 as usize].get_or_insert(true) &= matches!(function.op(index), Op::Const(_));
                }
            });
        }
        let mut layout =
            Self { first_cells: Vec::new(), owners: Vec::new(), mentioned: Vec::new(), stored: Vec::new() };
        for (variable, fits) in program.variables.iter().zip(fits) {
            let is_kept = fits == Some(true) && variable.len <= LONGEST_IN_CELLS;
            layout.first_cells.push(is_kept.then_some(layout.owners.len() as Cell));
            layout.owners.extend((0..if is_kept { variable.len } else { 0 }).map(|_| variable.owner));
        }
        for (index, function) in program.functions.iter().enumerate() {
            let shared = |stores_only| {
                let mut cells = layout.cells_in(program, function, &function.body, stores_only);
                cells.retain(|&cell| layout.owner(cell) != Some(FunctionId(index as u32)));
                cells
            };
            let (mentioned, stored) = (shared(false), shared(true));
            layout.mentioned.push(mentioned);
            layout.stored.push(stored);
        }
        layout
    }

    pub fn count(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, cell: Cell) -> Option<FunctionId> {
        self.owners[cell as usize]
    }

    pub fn is_in_cells(&self, variable: VariableId) -> bool {
        self.first_cells[variable.0 as usize].is_some()
    }

    pub fn cell(&self, program: &Program, variable: VariableId, index: Op) -> Option<Cell> {
        let Op::Const(index) = index else { return None };
        Some(self.first_cells[variable.0 as usize]? + index.min(program.variable(variable).len - 1))
    }

    /// The cells that the block and its callees mention, in order.
    pub fn cells_in(&self, program: &Program, function: &Function, block: &Block, stores_only: bool) -> Vec<Cell> {
        let (mut cells, mut callees) = (Vec::new(), Vec::new());
        block.walk(&mut |statement| match statement {
            Statement::Call(call) => callees.push(call.function.0 as usize),
            Statement::Let(_) if stores_only => {}
            _ => cells.extend(access(function, statement).and_then(|(v, at)| self.cell(program, v, function.op(at)))),
        });
        callees.sort_unstable();
        callees.dedup();
        let shared = if stores_only { &self.stored } else { &self.mentioned };
        cells.extend(callees.iter().flat_map(|&callee| &shared[callee]));
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}

/// What each cell holds at the point being written, with a trail for going back.
pub(super) struct Contents {
    values: Vec<Value>,
    trail: Vec<(Cell, Value)>,
}

/// A point on the trail.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Contents {
    pub fn new(count: usize, zero: Value) -> Self {
        Self { values: vec![zero; count], trail: Vec::new() }
    }

    pub fn get(&self, cell: Cell) -> Value {
        self.values[cell as usize]
    }

    pub fn set(&mut self, cell: Cell, value: Value) {
        let old = std::mem::replace(&mut self.values[cell as usize], value);
        if old != value {
            self.trail.push((cell, old));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    /// The cells set since the mark, in order, with what they hold now.
    pub fn changes(&self, since: Mark) -> Vec<(Cell, Value)> {
        let mut changes: Vec<_> = self.trail[since.0..].iter().map(|&(cell, _)| (cell, self.get(cell))).collect();
        changes.sort_unstable();
        changes.dedup();
        changes
    }

    pub fn undo(&mut self, to: Mark) {
        for (cell, old) in self.trail.drain(to.0..).rev() {
            self.values[cell as usize] = old;
        }
    }

    /// Undoes the changes to the cells that `is_dropped` picks, and keeps one step for each of the others.
    pub fn drop_changes(&mut self, since: Mark, is_dropped: impl Fn(Cell) -> bool) {
        let changes = self.changes(since);
        self.undo(since);
        changes.into_iter().filter(|&(cell, _)| !is_dropped(cell)).for_each(|(cell, value)| self.set(cell, value));
    }
}
