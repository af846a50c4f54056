//! The stretch of the tape over which each register matters, and a slot of memory for it.

use super::{Instruction, Kind, Tape};

/// The JIT runs up to this many instructions for some lanes before it starts on the others, so a uniform slot is not
/// reused sooner.
pub const LONGEST_RUN: u32 = 16;

#[derive(Clone, Copy)]
pub struct Lifetime {
    pub first: u32,
    /// Past the last mention if a loop comes round to it again.
    pub last: u32,
}

pub struct Slots {
    pub lifetimes: Vec<Lifetime>,
    /// For each register, its place among the slots of its kind.
    pub slots: Vec<u32>,
    pub uniform_count: u32,
    pub varying_count: u32,
}

fn lifetimes(tape: &Tape) -> Vec<Lifetime> {
    let mut lifetimes = vec![Lifetime { first: u32::MAX, last: 0 }; tape.registers.len()];
    let mut loop_ends = vec![0; tape.labels as usize];
    for (instruction, position) in tape.instructions.iter().zip(0..) {
        if let Instruction::Repeat { label, .. } = instruction {
            loop_ends[label.0 as usize] = position;
        }
    }
    let mut open_loops: Vec<(u32, u32)> = Vec::new();
    for (instruction, position) in tape.instructions.iter().zip(0..) {
        match instruction {
            Instruction::Loop { label, .. } => open_loops.push((position, loop_ends[label.0 as usize])),
            Instruction::Repeat { .. } => drop(open_loops.pop()),
            _ => {}
        }
        for register in instruction.sources().iter().chain(instruction.destinations()) {
            let lifetime = &mut lifetimes[register.0 as usize];
            lifetime.first = lifetime.first.min(position);
            let outermost_around = open_loops.iter().find(|&&(start, _)| start > lifetime.first);
            lifetime.last = lifetime.last.max(outermost_around.map_or(position, |&(_, end)| end));
        }
    }
    for (lifetime, _) in lifetimes.iter_mut().zip(&tape.registers).filter(|(_, info)| info.is_pinned) {
        *lifetime = Lifetime { first: 0, last: u32::MAX };
    }
    lifetimes
}

#[derive(Default)]
struct Pool {
    free: Vec<u32>,
    count: u32,
}

impl Slots {
    /// Registers whose lifetimes are apart share a slot, unless they are in different functions.
    pub fn of(tape: &Tape) -> Self {
        let lifetimes = lifetimes(tape);
        let is_varying = |register: usize| tape.registers[register].kind == Kind::Varying;
        let released = |register: usize| {
            lifetimes[register].last.saturating_add(if is_varying(register) { 0 } else { LONGEST_RUN })
        };
        let mut starting: Vec<usize> = (0..lifetimes.len())
            .filter(|&register| matches!(tape.registers[register].kind, Kind::Uniform | Kind::Varying))
            .filter(|&register| lifetimes[register].first != u32::MAX)
            .collect();
        let mut ending = starting.clone();
        starting.sort_by_key(|&register| lifetimes[register].first);
        ending.sort_by_key(|&register| released(register));
        let (mut starting, mut ending) = (starting.into_iter().peekable(), ending.into_iter().peekable());

        let mut slots = vec![0; lifetimes.len()];
        let mut pools = [Pool::default(), Pool::default()];
        let mut function_start = 0;
        for (instruction, position) in tape.instructions.iter().zip(0..) {
            if let Instruction::Function(_) = instruction {
                pools.iter_mut().for_each(|pool| pool.free.clear());
                function_start = position;
            }
            while let Some(register) = starting.next_if(|&register| lifetimes[register].first <= position) {
                let pool = &mut pools[usize::from(is_varying(register))];
                slots[register] = pool.free.pop().unwrap_or_else(|| {
                    pool.count += 1;
                    pool.count - 1
                });
            }
            while let Some(register) = ending.next_if(|&register| released(register) <= position) {
                if lifetimes[register].first >= function_start {
                    pools[usize::from(is_varying(register))].free.push(slots[register]);
                }
            }
        }
        Self { lifetimes, slots, uniform_count: pools[0].count, varying_count: pools[1].count }
    }
}
