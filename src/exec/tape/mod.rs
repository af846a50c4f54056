//! A program as a flat list of vector instructions, with control flow turned into masks and jumps.

mod chains;
mod control;
mod lifetimes;
mod memory;
mod uniformity;
mod writer;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::BANKS;
use super::setup::Place;
use crate::ir::{Primitive, SourceLine, VariableId};
pub(super) use lifetimes::{LONGEST_RUN, Slots};
pub(super) use writer::write;

pub(super) struct Tape {
    /// The entry comes first.
    pub instructions: Vec<Instruction>,
    pub registers: Vec<RegisterInfo>,
    pub labels: u32,
    /// The rows that the variables in memory take.
    pub memory_rows: u32,
    pub shared_words: u32,
    pub summary: Summary,
}

#[derive(Default)]
pub(super) struct Summary {
    /// The rows that are operands, and not loaded.
    pub inputs: Vec<InputRow>,
    /// By bank.
    pub input_rows: [usize; BANKS],
    pub output_rows: usize,
    pub uses_derivatives: bool,
    /// By counter.
    pub loops: Vec<SourceLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct RegisterInfo {
    pub kind: Kind,
    pub is_bool: bool,
    pub constant: Option<u32>,
    /// A parameter or result of a function, which lives throughout.
    pub is_pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// This word of the setup's.
    Shared(u32),
    /// The same in every lane, such as a loop's counter, and so computed once for all.
    Uniform,
    Varying,
    Input(InputRow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct InputRow {
    pub bank: u8,
    pub row: u32,
}

/// The memory that has a word for each lane. Only variables take a varying index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rows {
    Variables,
    /// Of this bank.
    Inputs(u8),
    Outputs,
}

/// Where a program's inputs lie, and those of its variables that are not its own.
#[derive(Default)]
pub(super) struct Layout {
    /// Of the first inputs. Past these, input n is row n of the first bank.
    pub inputs: &'static [InputRow],
    /// With their first rows.
    pub variables: FxHashMap<VariableId, (Rows, u32)>,
}

impl Kind {
    pub fn is_varying(self) -> bool {
        matches!(self, Kind::Varying | Kind::Input(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Left,
    Right,
    Lower,
    Upper,
}

impl Side {
    /// The lane of the quad that each of its lanes takes.
    pub fn lanes(self) -> [u8; 4] {
        match self {
            Side::Left => [0, 0, 2, 2],
            Side::Right => [1, 1, 3, 3],
            Side::Lower => [0, 1, 0, 1],
            Side::Upper => [2, 3, 2, 3],
        }
    }
}

/// Every index has been clamped by earlier instructions.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    /// Never `Not`, which is written as `Xor`.
    Compute {
        primitive: Primitive,
        to: Register,
        from: [Register; 3],
    },
    Move {
        to: Register,
        from: Register,
    },
    /// Starts the life of a register that is then written a few lanes at a time.
    Declare(Register),
    /// Each lane takes the one of its row or column that is on this side of its quad.
    Swizzle {
        to: Register,
        from: Register,
        side: Side,
    },
    /// From a table or buffer, or with none from the shared words. The index counts from word `first`.
    Read {
        to: Register,
        place: Option<Place>,
        first: u32,
        index: Register,
    },
    /// Four words from a varying index on.
    ReadTexel {
        to: [Register; 4],
        place: Place,
        index: Register,
    },
    Load {
        to: Register,
        rows: Rows,
        row: u32,
        index: Option<Register>,
    },
    /// In every lane.
    Store {
        from: Register,
        rows: Rows,
        row: u32,
        index: Option<Register>,
    },
    /// Jumped to from earlier instructions only.
    Label(Label),
    Jump(Label),
    JumpIfNone(Register, Label),
    /// The start of a loop, which also zeroes its counter of rounds.
    Loop {
        label: Label,
        counter: u32,
    },
    /// The jump back, which takes `cost` from the budget.
    Repeat {
        label: Label,
        counter: u32,
        cost: u32,
    },
    Function(Label),
    Call {
        label: Label,
        cost: u32,
    },
    Return,
}

impl Instruction {
    pub fn sources(&self) -> SmallVec<[Register; 4]> {
        use Instruction::*;
        match *self {
            Compute { primitive, from, .. } => SmallVec::from_slice(&from[..primitive.arity()]),
            Move { from, .. } | Swizzle { from, .. } | JumpIfNone(from, _) => SmallVec::from_slice(&[from]),
            Read { index, .. } | ReadTexel { index, .. } => SmallVec::from_slice(&[index]),
            Load { index, .. } => index.into_iter().collect(),
            Store { from, index, .. } => index.into_iter().chain([from]).collect(),
            _ => SmallVec::new(),
        }
    }

    pub fn destinations(&self) -> &[Register] {
        use Instruction::*;
        match self {
            Compute { to, .. }
            | Move { to, .. }
            | Declare(to)
            | Swizzle { to, .. }
            | Read { to, .. }
            | Load { to, .. } => std::slice::from_ref(to),
            ReadTexel { to, .. } => to,
            _ => &[],
        }
    }
}

impl Tape {
    pub fn info(&self, register: Register) -> RegisterInfo {
        self.registers[register.0 as usize]
    }

    pub fn kind(&self, register: Register) -> Kind {
        self.info(register).kind
    }
}
