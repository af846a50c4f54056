//! Runs the tape an instruction at a time, each over all 64 lanes, in loops that the compiler vectorises.
//!
//! Everything lies in the workspace, in words: the loops' counters, the shared words, the uniform slots, then rows for
//! the inputs, the varying slots and the variables.

use rustc_hash::FxHashMap;

use super::tape::{InputRow, Instruction, Kind, Register, Rows, Slots, Tape};
use super::{BUDGET, Banks, Bound, LANES, Row, Workspace};
use crate::ir::{Primitive, primitives};

/// The lanes of one AVX2 vector, or of two on Arm.
const CHUNK: usize = 8;

pub(super) struct Interpreter {
    steps: Vec<Step>,
    /// The instructions that are not plain arithmetic, with offsets in place of registers and steps in place of labels.
    others: Vec<Other>,
    shared: usize,
    shared_words: usize,
    inputs: usize,
    variables: usize,
    words: usize,
}

#[derive(Clone, Copy)]
struct Step {
    /// None for one of [`Interpreter::others`], which `to` then numbers.
    primitive: Option<Primitive>,
    /// Bit i is set if operand i is varying.
    shape: u8,
    to: u32,
    from: [u32; 3],
}

/// A register's first word, and whether it has a word for each lane.
#[derive(Clone, Copy)]
struct Operand {
    at: usize,
    is_varying: bool,
}

impl Operand {
    #[inline(always)]
    fn lanes(self, memory: &[u32]) -> [u32; LANES] {
        if self.is_varying { *memory[self.at..].first_chunk().expect("a row") } else { [memory[self.at]; LANES] }
    }

    #[inline(always)]
    fn set(self, memory: &mut [u32], lanes: [u32; LANES]) {
        if self.is_varying { memory[self.at..][..LANES].copy_from_slice(&lanes) } else { memory[self.at] = lanes[0] }
    }
}

struct Other {
    instruction: Instruction,
    to: [Operand; 4],
    from: [Operand; 2],
    /// The step that it jumps to.
    target: usize,
}

impl Interpreter {
    pub fn compile(tape: &Tape) -> Self {
        let slots = Slots::of(tape);
        let shared = tape.summary.loops.len();
        let uniform = shared + tape.shared_words as usize;
        let inputs = (uniform + slots.uniform_count as usize).next_multiple_of(LANES);
        let varying = inputs + tape.summary.inputs.len() * LANES;
        let input_places: FxHashMap<_, _> = tape.summary.inputs.iter().copied().zip(0..).collect();
        let variables = varying + slots.varying_count as usize * LANES;
        let operand = |register: Register| {
            let (kind, slot) = (tape.kind(register), slots.slots[register.0 as usize] as usize);
            let at = match kind {
                Kind::Shared(word) => shared + word as usize,
                Kind::Uniform => uniform + slot,
                Kind::Input(input) => inputs + input_places[&input] * LANES,
                Kind::Varying => varying + slot * LANES,
            };
            Operand { at, is_varying: kind.is_varying() }
        };
        fn padded<const N: usize>(registers: &[Register], operand: impl Fn(Register) -> Operand) -> [Operand; N] {
            std::array::from_fn(|at| {
                registers.get(at).map_or(Operand { at: 0, is_varying: false }, |&register| operand(register))
            })
        }

        let (mut steps, mut others, mut label_steps) = (Vec::new(), Vec::new(), vec![0; tape.labels as usize]);
        for &instruction in &tape.instructions {
            match instruction {
                Instruction::Declare(_) => {}
                Instruction::Label(label) | Instruction::Function(label) => label_steps[label.0 as usize] = steps.len(),
                Instruction::Compute { primitive, to, from } => {
                    let from = from.map(operand);
                    let shape = (0..primitive.arity()).map(|at| u8::from(from[at].is_varying) << at).sum::<u8>();
                    let shape = if shape == 0 && operand(to).is_varying { BROADCASTING } else { shape };
                    steps.push(Step {
                        primitive: Some(primitive),
                        shape,
                        to: operand(to).at as u32,
                        from: from.map(|from| from.at as u32),
                    });
                }
                _ => {
                    steps.push(Step { primitive: None, shape: 0, to: others.len() as u32, from: [0; 3] });
                    let (to, from) =
                        (padded(instruction.destinations(), operand), padded(&instruction.sources(), operand));
                    others.push(Other { instruction, to, from, target: 0 });
                    if let Instruction::Loop { label, .. } = instruction {
                        label_steps[label.0 as usize] = steps.len();
                    }
                }
            }
        }
        for other in &mut others {
            use Instruction::{Call, Jump, JumpIfNone, Repeat};
            if let Jump(label) | JumpIfNone(_, label) | Repeat { label, .. } | Call { label, .. } = other.instruction {
                other.target = label_steps[label.0 as usize];
            }
        }
        Self {
            steps,
            others,
            shared,
            shared_words: tape.shared_words as usize,
            inputs,
            variables,
            words: variables + tape.memory_rows as usize * LANES,
        }
    }

    /// False if the budget ran out.
    pub fn run(&self, bound: &Bound<'_>, workspace: &mut Workspace, inputs: Banks, outputs: &mut [Row]) -> bool {
        let memory = workspace.words(self.words);
        memory[..self.shared].fill(0);
        memory[self.shared..][..self.shared_words].copy_from_slice(&bound.words()[..self.shared_words]);
        for (place, &InputRow { bank, row }) in bound.kernel.summary.inputs.iter().enumerate() {
            memory[self.inputs + place * LANES..][..LANES].copy_from_slice(&inputs[usize::from(bank)][row as usize].0);
        }
        #[cfg(target_arch = "x86_64")]
        if super::jit::has_avx2() {
            // SAFETY: the CPU has the features.
            return unsafe { self.run_with_avx2(bound, memory, inputs, outputs) };
        }
        self.run_steps(bound, memory, inputs, outputs)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn run_with_avx2(&self, bound: &Bound<'_>, memory: &mut [u32], inputs: Banks, outputs: &mut [Row]) -> bool {
        self.run_steps(bound, memory, inputs, outputs)
    }

    #[inline(always)]
    fn run_steps(&self, bound: &Bound<'_>, memory: &mut [u32], inputs: Banks, outputs: &mut [Row]) -> bool {
        let (mut next, mut budget, mut returns) = (0, BUDGET, Vec::new());
        loop {
            let step = &self.steps[next];
            next += 1;
            if let Some(primitive) = step.primitive {
                // SAFETY: `compile` laid every operand out within `self.words`, which `memory` holds.
                unsafe { compute(primitive, step, memory.as_mut_ptr()) };
                continue;
            }
            let other = &self.others[step.to as usize];
            match other.instruction {
                Instruction::Jump(_) => next = other.target,
                Instruction::JumpIfNone(..) => {
                    if other.from[0].lanes(memory).iter().fold(0, |any, lane| any | lane) == 0 {
                        next = other.target;
                    }
                }
                Instruction::Loop { counter, .. } => memory[counter as usize] = 0,
                Instruction::Repeat { counter, cost, .. } => {
                    memory[counter as usize] += 1;
                    (next, budget) = (other.target, budget - i64::from(cost));
                }
                Instruction::Call { cost, .. } => {
                    returns.push(next);
                    (next, budget) = (other.target, budget - i64::from(cost));
                }
                Instruction::Return => match returns.pop() {
                    Some(caller) => next = caller,
                    None => return true,
                },
                _ => self.transfer(other, bound, memory, inputs, outputs),
            }
            if budget < 0 {
                return false;
            }
        }
    }

    #[inline(always)]
    fn transfer(
        &self,
        &Other { instruction, to, from, .. }: &Other,
        bound: &Bound<'_>,
        memory: &mut [u32],
        inputs: Banks,
        outputs: &mut [Row],
    ) {
        let row_at =
            |row: u32, index: u32| Operand { at: self.variables + (row + index) as usize * LANES, is_varying: true };
        let uniform_index = |index: Option<Register>| if index.is_some() { memory[from[0].at] } else { 0 };
        match instruction {
            Instruction::Move { .. } => to[0].set(memory, from[0].lanes(memory)),
            Instruction::Swizzle { side, .. } => {
                let (lanes, taken) = (from[0].lanes(memory), side.lanes());
                to[0].set(memory, std::array::from_fn(|lane| lanes[lane & !3 | usize::from(taken[lane & 3] & 3)]));
            }
            Instruction::Read { place, first, .. } => {
                let words =
                    &place.map_or(bound.words(), |place| bound.memories[place.number as usize])[first as usize..];
                if to[0].is_varying {
                    to[0].set(memory, from[0].lanes(memory).map(|index| words[index as usize]));
                } else {
                    memory[to[0].at] = words[memory[from[0].at] as usize];
                }
            }
            Instruction::ReadTexel { place, .. } => {
                let (words, indices) = (bound.memories[place.number as usize], from[0].lanes(memory));
                let texels: [[u32; 4]; LANES] =
                    indices.map(|index| *words[index as usize..].first_chunk().expect("a texel"));
                (0..4).for_each(|channel| to[channel].set(memory, texels.map(|texel| texel[channel])));
            }
            Instruction::Load { rows: Rows::Inputs(bank), row, index, .. } => {
                to[0].set(memory, inputs[usize::from(bank)][(row + uniform_index(index)) as usize].0);
            }
            Instruction::Store { rows: Rows::Outputs, row, index, .. } => {
                outputs[(row + uniform_index(index)) as usize].0 = from[usize::from(index.is_some())].lanes(memory);
            }
            Instruction::Load { row, index: Some(_), .. } if from[0].is_varying => {
                let indices = from[0].lanes(memory);
                to[0].set(memory, std::array::from_fn(|lane| memory[row_at(row, indices[lane]).at + lane]));
            }
            Instruction::Load { row, index, .. } => to[0].set(memory, row_at(row, uniform_index(index)).lanes(memory)),
            Instruction::Store { row, index: Some(_), .. } if from[0].is_varying => {
                let (indices, values) = (from[0].lanes(memory), from[1].lanes(memory));
                (0..LANES).for_each(|lane| memory[row_at(row, indices[lane]).at + lane] = values[lane]);
            }
            Instruction::Store { row, index, .. } => {
                let (to, values) =
                    (row_at(row, uniform_index(index)), from[usize::from(index.is_some())].lanes(memory));
                to.set(memory, values);
            }
            _ => unreachable!("the other instructions move no data"),
        }
    }
}

/// The shape of a step whose operands are uniform and whose result is varying.
const BROADCASTING: u8 = 8;

macro_rules! define_compute {
    ([$($names:ident)*] $($name:ident $operands:tt -> $result:ident = $meaning:expr;)*) => {
        /// # Safety
        /// The step's operands lie within `memory`.
        #[inline(always)]
        unsafe fn compute(primitive: Primitive, step: &Step, memory: *mut u32) {
            // SAFETY: as the caller promises.
            unsafe {
                match primitive {
                    $(Primitive::$name => shaped::<{ Primitive::$name.arity() }>(step, memory, #[inline(always)] |operands| Primitive::$name.apply(operands)),)*
                }
            }
        }
    };
}
primitives!(define_compute);

#[inline(always)]
unsafe fn shaped<const ARITY: usize>(step: &Step, memory: *mut u32, apply: impl Fn([u32; 3]) -> u32) {
    // SAFETY: as for `compute`.
    unsafe {
        match step.shape {
            0 => *memory.add(step.to as usize) = apply(step.from.map(|at| *memory.add(at as usize))),
            1 => lanes::<1>(step, memory, apply),
            2 if ARITY > 1 => lanes::<2>(step, memory, apply),
            3 if ARITY > 1 => lanes::<3>(step, memory, apply),
            4 if ARITY > 2 => lanes::<4>(step, memory, apply),
            5 if ARITY > 2 => lanes::<5>(step, memory, apply),
            6 if ARITY > 2 => lanes::<6>(step, memory, apply),
            7 if ARITY > 2 => lanes::<7>(step, memory, apply),
            _ => lanes::<0>(step, memory, apply),
        }
    }
}

#[inline(always)]
unsafe fn lanes<const SHAPE: u8>(step: &Step, memory: *mut u32, apply: impl Fn([u32; 3]) -> u32) {
    // SAFETY: as for `compute`. A chunk is read whole before it is written, so the result may be an operand.
    unsafe {
        let to = memory.add(step.to as usize).cast::<[u32; CHUNK]>();
        let [a, b, c] =
            [memory.add(step.from[0] as usize), memory.add(step.from[1] as usize), memory.add(step.from[2] as usize)];
        let uniform = [*a, *b, *c];
        for chunk in 0..LANES / CHUNK {
            let a = if SHAPE & 1 != 0 { *a.cast::<[u32; CHUNK]>().add(chunk) } else { [uniform[0]; CHUNK] };
            let b = if SHAPE & 2 != 0 { *b.cast::<[u32; CHUNK]>().add(chunk) } else { [uniform[1]; CHUNK] };
            let c = if SHAPE & 4 != 0 { *c.cast::<[u32; CHUNK]>().add(chunk) } else { [uniform[2]; CHUNK] };
            let mut results = [0; CHUNK];
            for lane in 0..CHUNK {
                results[lane] = apply([a[lane], b[lane], c[lane]]);
            }
            *to.add(chunk) = results;
        }
    }
}
