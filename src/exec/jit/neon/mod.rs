//! AArch64 with NEON. The code is a function of the standard calling convention:
//!
//! | Register | Holds |
//! |---|---|
//! | `x0` | the frame |
//! | `x1` | the shared words |
//! | `x2` | this pass's first lane of the outputs |
//! | `x3` to `x5` | the same for each bank of inputs |
//! | `x6` | the stack pointer to give up at |
//! | `x7` | the budget left |
//! | `x8` | the splats: shared words as whole vectors, since no one instruction broadcasts a word from an offset |
//! | `x9` to `x11`, `x16`, `x17` | scratch |
//!
//! Apple reserves `x18`, and wants `x29` to point at a frame record always. The stack holds those records, and the low
//! halves of `v8` to `v15`, which are the caller's.

mod arithmetic;
pub(super) mod encode;
mod memory;

use std::ops::Range;

use super::frame::{Address, Base, Frame};
use super::registers::Registers;
use super::target::{Link, MachineCode, Physical, Splats, Target, Zip};
use crate::exec::tape::{Register, Tape};
pub use encode::Reach;
use encode::{Access, Assembler, Binary, Condition, FRAME_POINTER, Gpr, STACK, ZERO};

const RESULT: Gpr = Gpr(0);
const BUDGET: Gpr = Gpr(7);
const SPLATS: Gpr = Gpr(8);
const ENTRY_STACK: Gpr = Gpr(6);
const WORD: Gpr = Gpr(9);

const VECTOR_BYTES: u32 = 16;
/// Each stands for itself and the next.
const CALLERS_VECTORS: [u8; 4] = [8, 10, 12, 14];

fn pointer(base: Base) -> Gpr {
    match base {
        Base::Frame => Gpr(0),
        Base::Shared => Gpr(1),
        Base::Outputs => Gpr(2),
        Base::Inputs(bank) => Gpr(3 + bank),
    }
}

pub struct Neon {
    asm: Assembler,
    splats: Splats,
    /// For each tape register, whether it never holds a signalling NaN.
    is_quiet: Vec<bool>,
}

impl Neon {
    pub fn new(reach: Reach, tape: &Tape) -> Self {
        let is_quiet = arithmetic::quiet_registers(tape);
        Self { asm: Assembler::new(reach), splats: Splats::default(), is_quiet }
    }

    fn access(&mut self, access: Access, Address { base, offset }: Address) {
        self.asm.access(access, pointer(base), offset);
    }

    fn leave(&mut self, result: u32) {
        self.asm.set(RESULT, result);
        CALLERS_VECTORS.into_iter().rev().for_each(|first| self.asm.pop_halves(first));
        self.end_function();
    }
}

impl Target for Neon {
    fn registers(&self, _: bool) -> Range<u8> {
        0..32
    }

    fn copy(&mut self, to: Physical, from: Physical) {
        self.asm.binary(Binary::Orr, to, from, from);
    }

    fn load(&mut self, to: Physical, from: Address) {
        self.access(Access::LoadVector(to), from);
    }

    fn load_shared(&mut self, to: Physical, word: u32) {
        let number = self.splats.number(word);
        self.asm.access(Access::LoadVector(to), SPLATS, number * VECTOR_BYTES);
    }

    fn store(&mut self, to: Address, from: Physical) {
        self.access(Access::StoreVector(from), to);
    }

    fn position(&self) -> usize {
        self.asm.position()
    }

    fn prologue(&mut self, frame: &Frame) -> usize {
        self.start_function();
        CALLERS_VECTORS.into_iter().for_each(|first| self.asm.push_halves(first));
        self.asm.add(ENTRY_STACK, STACK, 0);
        self.asm.add(SPLATS, pointer(Base::Shared), 4 * frame.first_splat_word());
        self.asm.set(BUDGET, crate::exec::BUDGET as u32);
        let call = self.call();
        self.leave(1);
        let giving_up = self.position();
        // The frame pointer must not be left below the stack, even for a moment.
        self.asm.add(FRAME_POINTER, ENTRY_STACK, CALLERS_VECTORS.len() as u32 * VECTOR_BYTES);
        self.asm.add(STACK, ENTRY_STACK, 0);
        self.leave(0);
        self.link(call, self.position());
        giving_up
    }

    fn start_function(&mut self) {
        self.asm.push_frame_record();
        self.asm.add(FRAME_POINTER, STACK, 0);
    }

    fn end_function(&mut self) {
        self.asm.pop_frame_record();
        self.asm.ret();
    }

    fn jump(&mut self) -> Link {
        self.asm.jump()
    }

    fn call(&mut self) -> Link {
        self.asm.call()
    }

    fn spend(&mut self, cost: u32) -> Link {
        self.asm.subtract(BUDGET, cost);
        self.asm.jump_if(Condition::Negative)
    }

    fn link(&mut self, link: Link, position: usize) {
        self.asm.link(link, position);
    }

    fn zero_word(&mut self, at: Address) {
        self.access(Access::StoreWord(ZERO), at);
    }

    fn increment_word(&mut self, at: Address) {
        self.access(Access::LoadWord(WORD), at);
        self.asm.add(WORD, WORD, 1);
        self.access(Access::StoreWord(WORD), at);
    }

    fn finish(self) -> Option<MachineCode> {
        Some(MachineCode { bytes: self.asm.finish()?, splats: self.splats.words })
    }

    fn jump_if_none(r: &mut Registers<'_, Self>, mask: Register) -> Link {
        let pieces = r.pin_all(mask);
        let mut any = r.in_register(pieces[0]);
        if pieces.len() > 1 {
            let union = r.temporary(true);
            for &piece in &pieces[1..] {
                let part = r.in_register(piece);
                r.target.asm.binary(Binary::Orr, union, any, part);
                any = union;
            }
            r.target.asm.binary(Binary::Umaxp, union, union, union);
        }
        r.target.asm.low_pair_to_gpr(WORD, any);
        r.target.asm.jump_if(Condition::Zero(WORD))
    }

    fn zip(&mut self, zip: Zip, to: Physical, first: Physical, second: Physical) {
        let opcode = match zip {
            Zip::LowWords => Binary::Zip1,
            Zip::HighWords => Binary::Zip2,
            Zip::LowPairs => Binary::Zip1Pairs,
            Zip::HighPairs => Binary::Zip2Pairs,
        };
        self.asm.binary(opcode, to, first, second);
    }
}
