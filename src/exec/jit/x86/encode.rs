//! Encodes the few x86-64 instructions that kernels use, after Intel's manual, volume 2, chapter 2.
//!
//! Assembler crates are either without AVX-512 or too slow for a first frame.

use crate::exec::jit::target::Link;

/// A general register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Gpr(u8);

pub const RAX: Gpr = Gpr(0);
pub const RCX: Gpr = Gpr(1);
pub const RDX: Gpr = Gpr(2);
pub const RSP: Gpr = Gpr(4);
pub const RSI: Gpr = Gpr(6);
pub const RDI: Gpr = Gpr(7);
pub const R8: Gpr = Gpr(8);
pub const R9: Gpr = Gpr(9);
pub const R10: Gpr = Gpr(10);
pub const R11: Gpr = Gpr(11);

#[derive(Clone, Copy)]
pub struct Address {
    base: Gpr,
    /// A general or vector register, which counts words.
    index: Option<u8>,
    offset: i32,
}

impl Gpr {
    pub fn at(self, offset: u32) -> Address {
        Address { base: self, index: None, offset: offset as i32 }
    }

    pub fn direct(self) -> Operand {
        Operand::Register(self.0)
    }
}

impl Address {
    pub fn indexed(self, words: Gpr) -> Address {
        self.gathered(words.0)
    }

    pub fn gathered(self, vector: u8) -> Address {
        Address { index: Some(vector), ..self }
    }
}

/// The operand that may lie in memory.
#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Memory(Address),
    /// One word for every lane. Only EVEX has it.
    Broadcast(Address),
}

impl Operand {
    /// Bits 3 and 4 of the index, and of the base or register.
    fn high_bits(self) -> (u8, u8) {
        match self {
            Operand::Register(register) => (0, register >> 3),
            Operand::Memory(address) | Operand::Broadcast(address) => {
                (address.index.unwrap_or(0) >> 3, address.base.0 >> 3)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Opcode {
    /// 1 for 0F, 2 for 0F38, 3 for 0F3A.
    map: u8,
    /// 0 for none, 1 for 66, 2 for F3.
    prefix: u8,
    byte: u8,
    immediate: Option<u8>,
    /// The bytes that the memory operand covers if not a whole vector, by which EVEX scales short offsets.
    memory_bytes: Option<u8>,
}

impl Opcode {
    pub const fn plain(byte: u8) -> Self {
        Self { map: 1, prefix: 0, byte, immediate: None, memory_bytes: None }
    }

    pub const fn p66(map: u8, byte: u8) -> Self {
        Self { map, prefix: 1, ..Self::plain(byte) }
    }

    pub const fn pf3(byte: u8) -> Self {
        Self { prefix: 2, ..Self::plain(byte) }
    }

    pub const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    pub const fn covering(self, bytes: u8) -> Self {
        Self { memory_bytes: Some(bytes), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Xmm,
    Ymm,
    Zmm,
}

#[derive(Clone, Copy)]
pub enum Branch {
    Always,
    IfZero,
    IfNegative,
    Call,
}

#[derive(Default)]
pub struct Assembler {
    pub code: Vec<u8>,
}

impl Assembler {
    pub fn position(&self) -> usize {
        self.code.len()
    }

    fn operands(&mut self, register: u8, operand: Operand, offset_scale: i32) {
        let register = (register & 7) << 3;
        let Address { base, index, offset } = match operand {
            Operand::Register(other) => return self.code.push(0xc0 | register | other & 7),
            Operand::Memory(address) | Operand::Broadcast(address) => address,
        };
        let short = i8::try_from(offset / offset_scale).ok().filter(|_| offset % offset_scale == 0);
        let mode = if short.is_some() { 0x40 } else { 0x80 };
        match index {
            Some(index) => self.code.extend([mode | register | 4, 0x80 | (index & 7) << 3 | base.0 & 7]),
            None => self.code.push(mode | register | base.0 & 7),
        }
        match short {
            Some(short) => self.code.push(short as u8),
            None => self.code.extend(offset.to_le_bytes()),
        }
    }

    pub fn vex(&mut self, opcode: Opcode, length: Length, register: u8, second: u8, operand: Operand) {
        let (index, base) = operand.high_bits();
        let last = (!second & 15) << 3 | u8::from(length != Length::Xmm) << 2 | opcode.prefix;
        if opcode.map == 1 && index | base == 0 {
            self.code.extend([0xc5, (!register & 8) << 4 | last, opcode.byte]);
        } else {
            let first = (!register & 8) << 4 | (!index & 1) << 6 | (!base & 1) << 5 | opcode.map;
            self.code.extend([0xc4, first, last, opcode.byte]);
        }
        self.operands(register, operand, 1);
        self.code.extend(opcode.immediate);
    }

    /// Mask 0 is none.
    pub fn evex(&mut self, opcode: Opcode, length: Length, register: u8, second: u8, operand: Operand, mask: u8) {
        let (index, base) = operand.high_bits();
        let x = if let Operand::Register(_) = operand { base >> 1 } else { index };
        let first = (!register & 8) << 4 | (!x & 1) << 6 | (!base & 1) << 5 | !register & 16 | opcode.map;
        let fifth_bit = (second >> 4 | index >> 1) & 1;
        let is_broadcast = matches!(operand, Operand::Broadcast(_));
        let last = (length as u8) << 5 | u8::from(is_broadcast) << 4 | (fifth_bit ^ 1) << 3 | mask;
        self.code.extend([0x62, first, (!second & 15) << 3 | 4 | opcode.prefix, last, opcode.byte]);
        let covered = if is_broadcast { 4 } else { opcode.memory_bytes.map_or(16 << length as u8, i32::from) };
        self.operands(register, operand, covered);
        self.code.extend(opcode.immediate);
    }

    fn legacy(&mut self, is_64_bit: bool, byte: u8, register: u8, operand: Operand) {
        let (index, base) = operand.high_bits();
        let rex = u8::from(is_64_bit) << 3 | (register >> 3) << 2 | index << 1 | base;
        self.code.extend((rex != 0).then_some(0x40 | rex));
        self.code.push(byte);
        self.operands(register, operand, 1);
    }

    pub fn load_word(&mut self, to: Gpr, from: Address) {
        self.legacy(false, 0x8b, to.0, Operand::Memory(from));
    }

    pub fn store_word(&mut self, to: Address, from: Gpr) {
        self.legacy(false, 0x89, from.0, Operand::Memory(to));
    }

    pub fn move_pointer(&mut self, to: Gpr, from: Operand) {
        self.legacy(true, 0x8b, to.0, from);
    }

    pub fn store_pointer(&mut self, to: Address, from: Gpr) {
        self.legacy(true, 0x89, from.0, Operand::Memory(to));
    }

    pub fn set_word(&mut self, to: Operand, word: u32) {
        self.legacy(false, 0xc7, 0, to);
        self.code.extend(word.to_le_bytes());
    }

    pub fn increment_word(&mut self, at: Address) {
        self.legacy(false, 0xff, 0, Operand::Memory(at));
    }

    pub fn subtract(&mut self, from: Gpr, amount: u32) {
        self.legacy(true, 0x81, 5, from.direct());
        self.code.extend(amount.to_le_bytes());
    }

    pub fn shift_left(&mut self, register: Gpr, bits: u8) {
        self.legacy(false, 0xc1, 4, register.direct());
        self.code.push(bits);
    }

    pub fn move_to_gpr(&mut self, to: Gpr, vector: u8) {
        const VMOVD: Opcode = Opcode::p66(1, 0x7e);
        match vector {
            0..16 => self.vex(VMOVD, Length::Xmm, vector, 0, to.direct()),
            _ => self.evex(VMOVD, Length::Xmm, vector, 0, to.direct(), 0),
        }
    }

    pub fn zero_upper(&mut self) {
        self.code.extend([0xc5, 0xf8, 0x77]);
    }

    pub fn ret(&mut self) {
        self.code.push(0xc3);
    }

    /// The link is the end of the instruction.
    pub fn branch(&mut self, branch: Branch) -> Link {
        self.code.extend_from_slice(match branch {
            Branch::Always => &[0xe9],
            Branch::IfZero => &[0x0f, 0x84],
            Branch::IfNegative => &[0x0f, 0x88],
            Branch::Call => &[0xe8],
        });
        self.code.extend([0; 4]);
        Link(self.position())
    }

    pub fn link(&mut self, Link(end): Link, target: usize) {
        self.code[end - 4..end].copy_from_slice(&(target.wrapping_sub(end) as u32).to_le_bytes());
    }
}
