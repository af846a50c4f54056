//! Where things lie in the memory that a kernel is given.

use super::PARTS;
use crate::exec::LANES;
use crate::exec::tape::{Rows, Slots, Tape};

/// The pointers that a kernel is called with. Each target keeps them in registers.
#[derive(Clone, Copy)]
pub enum Base {
    Frame,
    Shared,
    /// Of this bank.
    Inputs(u8),
    Outputs,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Base,
    /// In bytes.
    pub offset: u32,
}

impl Base {
    pub fn at(self, offset: u32) -> Address {
        Address { base: self, offset }
    }
}

/// Holds loop counters, a stack pointer, lane numbers, scratch, uniform slots, varying slots and variables. Offsets are in bytes.
#[derive(Clone, Copy)]
pub struct Frame {
    pub vector_lanes: u32,
    shared_words: u32,
    counters: u32,
    lane_numbers: u32,
    scratch: u32,
    uniform: u32,
    varying: u32,
    variables: u32,
    end: u32,
}

impl Frame {
    pub fn new(vector_lanes: u32, tape: &Tape, slots: &Slots) -> Self {
        let (counters, vector) = (tape.summary.loops.len() as u32, 4 * vector_lanes);
        let lane_numbers = (4 * counters + 8).next_multiple_of(64);
        let scratch = lane_numbers + vector;
        let uniform = scratch + 2 * vector;
        let varying = uniform + slots.uniform_count * vector;
        let variables = varying + slots.varying_count * PARTS * vector;
        let end = variables + tape.memory_rows * PARTS * vector;
        Self {
            vector_lanes,
            shared_words: tape.shared_words,
            counters,
            lane_numbers,
            scratch,
            uniform,
            varying,
            variables,
            end,
        }
    }

    pub fn words(&self) -> usize {
        self.end as usize / 4
    }

    /// In one pass.
    pub fn lanes(&self) -> u32 {
        PARTS * self.vector_lanes
    }

    pub fn vector_bytes(&self) -> u32 {
        4 * self.vector_lanes
    }

    /// Where [`MachineCode::splats`](super::target::MachineCode::splats) lie among the shared words.
    pub fn first_splat_word(&self) -> u32 {
        self.shared_words.next_multiple_of(self.vector_lanes)
    }

    pub fn prepare(&self, frame: &mut [u32]) {
        if self.counters > 0 {
            frame[..self.counters as usize].fill(0);
        }
        if self.end > self.variables {
            frame[self.lane_numbers as usize / 4..]
                .iter_mut()
                .zip(0..self.vector_lanes)
                .for_each(|(word, lane)| *word = lane);
        }
    }

    pub fn counter(&self, counter: u32) -> Address {
        Base::Frame.at(4 * counter)
    }

    /// For a target to keep the stack pointer that it gives up at.
    pub fn entry_stack(&self) -> Address {
        Base::Frame.at(self.lane_numbers - 8)
    }

    pub fn lane_numbers(&self) -> Address {
        Base::Frame.at(self.lane_numbers)
    }

    /// A lane of the first or second scratch vector.
    pub fn scratch(&self, vector: u32, lane: u32) -> Address {
        Base::Frame.at(self.scratch + vector * self.vector_bytes() + 4 * lane)
    }

    pub fn uniform_slot(&self, slot: u32) -> Address {
        Base::Frame.at(self.uniform + slot * self.vector_bytes())
    }

    pub fn varying_slot(&self, slot: u32, part: u32) -> Address {
        Base::Frame.at(self.varying + (slot * PARTS + part) * self.vector_bytes())
    }

    /// A part of a row.
    pub fn row(&self, rows: Rows, row: u32, part: u32) -> Address {
        let offset = 4 * row * self.row_words(rows) + part * self.vector_bytes();
        match rows {
            Rows::Variables => Base::Frame.at(self.variables + offset),
            Rows::Inputs(bank) => Base::Inputs(bank).at(offset),
            Rows::Outputs => Base::Outputs.at(offset),
        }
    }

    /// From one row to the next.
    pub fn row_words(&self, rows: Rows) -> u32 {
        if rows == Rows::Variables { self.lanes() } else { LANES as u32 }
    }
}
