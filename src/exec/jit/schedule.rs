//! The order in which the parts of the instructions are written, and when each piece of a register is next read.

use super::PARTS;
use crate::exec::tape::{Instruction, LONGEST_RUN, Register, Tape};

/// One vector of a tape register: a part of a varying one, or all of a uniform one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece(u32);

impl Piece {
    pub fn of(tape: &Tape, register: Register, part: u32) -> Self {
        Piece(register.0 * PARTS + if tape.kind(register).is_varying() { part } else { 0 })
    }

    pub fn count(tape: &Tape) -> usize {
        tape.registers.len() * PARTS as usize
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn register(self) -> Register {
        Register(self.0 / PARTS)
    }

    pub fn part(self) -> u32 {
        self.0 % PARTS
    }
}

/// One part of one instruction. A jump is a single turn, whatever it tests.
#[derive(Clone, Copy)]
pub struct Turn {
    pub position: u32,
    pub part: u32,
}

fn is_written_in_parts(tape: &Tape, instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Store { .. } => true,
        Instruction::Declare(_) => false,
        _ => instruction.destinations().first().is_some_and(|&to| tape.kind(to).is_varying()),
    }
}

/// Runs of arithmetic and reads are written one part after another, so that their temporaries take one register and not
/// one for each part. The CPU looks far enough ahead to overlap the runs.
pub fn turns(tape: &Tape) -> Vec<Turn> {
    let can_join_a_run =
        |instruction: &&Instruction| matches!(instruction, Instruction::Compute { .. } | Instruction::Read { .. });
    let mut turns = Vec::with_capacity(tape.instructions.len() * PARTS as usize);
    let mut start = 0;
    while start < tape.instructions.len() {
        let joining = tape.instructions[start..].iter().take(LONGEST_RUN as usize).take_while(can_join_a_run);
        let run = start..start + joining.count().max(1);
        for part in 0..PARTS {
            let has_part = |&position: &usize| part == 0 || is_written_in_parts(tape, &tape.instructions[position]);
            turns.extend(run.clone().filter(has_part).map(|position| Turn { position: position as u32, part }));
        }
        start = run.end;
    }
    turns
}

/// For each piece, the turns that read it, as linked lists.
pub struct Reads {
    heads: Vec<u32>,
    /// A turn, and the link to the next.
    links: Vec<(u32, u32)>,
}

pub const NEVER: u32 = u32::MAX;

impl Reads {
    pub fn of(tape: &Tape, turns: &[Turn]) -> Self {
        let mut reads = Self { heads: vec![0; Piece::count(tape)], links: vec![(NEVER, 0)] };
        for (time, turn) in turns.iter().enumerate().rev() {
            let instruction = &tape.instructions[turn.position as usize];
            let read_parts =
                if let Instruction::JumpIfNone(..) = instruction { 0..PARTS } else { turn.part..turn.part + 1 };
            for register in instruction.sources() {
                for part in read_parts.clone() {
                    let head = &mut reads.heads[Piece::of(tape, register, part).index()];
                    reads.links.push((time as u32, *head));
                    *head = reads.links.len() as u32 - 1;
                }
            }
        }
        reads
    }

    /// The first turn after `now` that reads the piece. `now` must never go back.
    pub fn next(&mut self, piece: Piece, now: u32) -> u32 {
        let head = &mut self.heads[piece.index()];
        loop {
            let (time, link) = self.links[*head as usize];
            if time > now {
                return time;
            }
            *head = link;
        }
    }
}
