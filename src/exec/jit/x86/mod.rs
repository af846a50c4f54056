//! x86-64 with AVX2 or AVX-512. The code is a System V function, on every system:
//!
//! | Register | Holds |
//! |---|---|
//! | `rdi` | the frame |
//! | `rsi` | the shared words |
//! | `rdx` | this pass's first lane of the outputs |
//! | `rcx`, `r8`, `r9` | the same for each bank of inputs |
//! | `r11` | the budget left |
//! | `rax`, `r10`, `k0` | scratch |
//!
//! The stack holds only return addresses.

mod arithmetic;
pub(super) mod encode;
mod memory;

use std::ops::Range;

use super::frame::{Address, Base, Frame};
use super::registers::Registers;
use super::schedule::Piece;
use super::target::{Link, MachineCode, Physical, Splats, Target, Zip};
use crate::exec::tape::{Kind, Register};
use arithmetic::{KORW, VORPS};
use encode::{Assembler, Branch, Gpr, Length, Opcode, Operand, R8, R9, R11, RAX, RCX, RDI, RDX, RSI, RSP};

const SHARED: Gpr = RSI;
const BUDGET: Gpr = R11;

const VMOVUPS_LOAD: Opcode = Opcode::plain(0x10);
const VMOVUPS_STORE: Opcode = Opcode::plain(0x11);
const VMOVAPS: Opcode = Opcode::plain(0x28);
const VBROADCASTSS: Opcode = Opcode::p66(2, 0x18).covering(4);
const VUNPCKLPS: Opcode = Opcode::plain(0x14);
const VUNPCKHPS: Opcode = Opcode::plain(0x15);
const VSHUFPS: Opcode = Opcode::plain(0xc6);
const VTESTPS: Opcode = Opcode::p66(2, 0x0e);
const KMOVW_LOAD: Opcode = Opcode::plain(0x90);
const KMOVW_STORE: Opcode = Opcode::plain(0x91);
const KORTESTW: Opcode = Opcode::plain(0x98);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    /// Booleans are vectors.
    Avx2,
    /// Booleans are in mask registers.
    Avx512,
}

impl Physical {
    fn is_mask(self) -> bool {
        self.0 >= Self::FIRST_MASK
    }

    fn number(self) -> u8 {
        self.0 % Self::FIRST_MASK
    }

    fn direct(self) -> Operand {
        Operand::Register(self.number())
    }
}

fn address(Address { base, offset }: Address) -> encode::Address {
    match base {
        Base::Frame => RDI.at(offset),
        Base::Shared => SHARED.at(offset),
        Base::Inputs(bank) => [RCX, R8, R9][usize::from(bank)].at(offset),
        Base::Outputs => RDX.at(offset),
    }
}

/// The operand that may lie in memory.
fn anywhere(r: &mut Registers<'_, X86>, piece: Piece) -> Operand {
    let is_mask = r.is_bool(piece) && r.target.extension == Extension::Avx512;
    match (r.left_in_memory(piece).filter(|_| !is_mask), r.tape.kind(piece.register())) {
        (None, _) => r.in_register(piece).direct(),
        (Some(home), Kind::Shared(_)) if r.target.extension == Extension::Avx512 => Operand::Broadcast(address(home)),
        (Some(_), Kind::Shared(word)) => {
            let splat = r.frame.first_splat_word() + r.target.splats.number(word) * r.frame.vector_lanes;
            Operand::Memory(SHARED.at(4 * splat))
        }
        (Some(home), _) => Operand::Memory(address(home)),
    }
}

pub struct X86 {
    asm: Assembler,
    extension: Extension,
    splats: Splats,
}

impl X86 {
    pub fn new(extension: Extension) -> Self {
        Self { asm: Assembler::default(), extension, splats: Splats::default() }
    }

    /// An instruction on whole vectors. Give 0 for `second` where it has no such operand.
    fn vector(&mut self, opcode: Opcode, register: u8, second: u8, operand: Operand) {
        match self.extension {
            Extension::Avx2 => self.asm.vex(opcode, Length::Ymm, register, second, operand),
            Extension::Avx512 => self.asm.evex(opcode, Length::Zmm, register, second, operand, 0),
        }
    }

    fn move_to(&mut self, to: Physical, from: Operand) {
        match from {
            _ if to.is_mask() => self.asm.vex(KMOVW_LOAD, Length::Xmm, to.number(), 0, from),
            Operand::Register(_) => self.vector(VMOVAPS, to.number(), 0, from),
            _ => self.vector(VMOVUPS_LOAD, to.number(), 0, from),
        }
    }

    /// One word to every lane.
    fn broadcast(&mut self, to: Physical, from: encode::Address) {
        if to.is_mask() {
            self.move_to(to, Operand::Memory(from))
        } else {
            self.vector(VBROADCASTSS, to.number(), 0, Operand::Memory(from))
        }
    }

    fn store_at(&mut self, to: encode::Address, from: Physical) {
        if from.is_mask() {
            self.asm.vex(KMOVW_STORE, Length::Xmm, from.number(), 0, Operand::Memory(to));
        } else {
            self.vector(VMOVUPS_STORE, from.number(), 0, Operand::Memory(to));
        }
    }
}

impl Target for X86 {
    fn registers(&self, is_bool: bool) -> Range<u8> {
        match (self.extension, is_bool) {
            (Extension::Avx2, _) => 0..16,
            (Extension::Avx512, false) => 0..Physical::FIRST_MASK,
            // `k0` cannot mask.
            (Extension::Avx512, true) => Physical::FIRST_MASK + 1..Physical::COUNT as u8,
        }
    }

    fn copy(&mut self, to: Physical, from: Physical) {
        self.move_to(to, from.direct());
    }

    fn load(&mut self, to: Physical, from: Address) {
        self.move_to(to, Operand::Memory(address(from)));
    }

    fn load_shared(&mut self, to: Physical, word: u32) {
        self.broadcast(to, SHARED.at(4 * word));
    }

    fn store(&mut self, to: Address, from: Physical) {
        self.store_at(address(to), from);
    }

    fn position(&self) -> usize {
        self.asm.position()
    }

    fn prologue(&mut self, frame: &Frame) -> usize {
        let asm = &mut self.asm;
        let leave = |asm: &mut Assembler, result| {
            asm.set_word(RAX.direct(), result);
            asm.zero_upper();
            asm.ret();
        };
        asm.store_pointer(address(frame.entry_stack()), RSP);
        asm.set_word(BUDGET.direct(), crate::exec::BUDGET as u32);
        let call = asm.branch(Branch::Call);
        leave(asm, 1);
        let giving_up = asm.position();
        asm.move_pointer(RSP, Operand::Memory(address(frame.entry_stack())));
        leave(asm, 0);
        asm.link(call, asm.position());
        giving_up
    }

    fn start_function(&mut self) {}

    fn end_function(&mut self) {
        self.asm.ret();
    }

    fn jump(&mut self) -> Link {
        self.asm.branch(Branch::Always)
    }

    fn call(&mut self) -> Link {
        self.asm.branch(Branch::Call)
    }

    fn spend(&mut self, cost: u32) -> Link {
        self.asm.subtract(BUDGET, cost);
        self.asm.branch(Branch::IfNegative)
    }

    fn link(&mut self, link: Link, position: usize) {
        self.asm.link(link, position);
    }

    fn zero_word(&mut self, at: Address) {
        self.asm.set_word(Operand::Memory(address(at)), 0);
    }

    fn increment_word(&mut self, at: Address) {
        self.asm.increment_word(address(at));
    }

    fn finish(self) -> Option<MachineCode> {
        i32::try_from(self.position())
            .is_ok()
            .then_some(MachineCode { bytes: self.asm.code, splats: self.splats.words })
    }

    fn jump_if_none(r: &mut Registers<'_, Self>, mask: Register) -> Link {
        let (pieces, has_masks) = (r.pin_all(mask), r.target.extension == Extension::Avx512);
        let mut any = r.in_register(pieces[0]).number();
        let union = if !has_masks && pieces.len() > 1 { r.temporary(true).number() } else { 0 };
        for &piece in &pieces[1..] {
            let operand = anywhere(r, piece);
            r.target.asm.vex(if has_masks { KORW } else { VORPS }, Length::Ymm, union, any, operand);
            any = union;
        }
        let (opcode, length) = if has_masks { (KORTESTW, Length::Xmm) } else { (VTESTPS, Length::Ymm) };
        r.target.asm.vex(opcode, length, any, 0, Operand::Register(any));
        r.target.asm.branch(Branch::IfZero)
    }

    fn zip(&mut self, zip: Zip, to: Physical, first: Physical, second: Physical) {
        let opcode = match zip {
            Zip::LowWords => VUNPCKLPS,
            Zip::HighWords => VUNPCKHPS,
            Zip::LowPairs => VSHUFPS.with(0b01_00_01_00),
            Zip::HighPairs => VSHUFPS.with(0b11_10_11_10),
        };
        self.vector(opcode, to.number(), first.number(), second.direct());
    }
}
