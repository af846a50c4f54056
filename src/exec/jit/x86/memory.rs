//! Reads and writes at computed indices.

use super::arithmetic::{VPADDD, VPCMPEQD};
use super::encode::{self, Gpr, Length, Opcode, Operand, R10, RAX};
use super::{Extension, SHARED, VMOVUPS_LOAD, X86, address};
use crate::exec::jit::registers::Registers;
use crate::exec::jit::schedule::Piece;
use crate::exec::jit::target::{Element, Indexing, Physical};
use crate::exec::setup::Place;

const VGATHERDPS: Opcode = Opcode::p66(2, 0x92).covering(4);
const VINSERTF128: Opcode = Opcode::p66(3, 0x18).covering(16);
const VPSLLD_IMMEDIATE: Opcode = Opcode::p66(1, 0x72);
const VXORPS: Opcode = Opcode::plain(0x57);
const KXNORW: Opcode = Opcode::plain(0x46);

fn base(r: &mut Registers<'_, X86>, place: Option<Place>) -> Gpr {
    let Some(place) = place else { return SHARED };
    r.target.asm.move_pointer(R10, Operand::Memory(SHARED.at(4 * place.address())));
    R10
}

fn uniform_index(r: &mut Registers<'_, X86>, index: Piece) -> Gpr {
    let vector = r.in_register(index);
    r.target.asm.move_to_gpr(RAX, vector.number());
    RAX
}

fn gather(r: &mut Registers<'_, X86>, to: Piece, from: encode::Address, indices: Physical) {
    let result = r.temporary(false);
    let (mask, from) = (r.temporary(true).number(), Operand::Memory(from.gathered(indices.number())));
    // A gather merges into its destination, and would wait for what that held.
    r.target.vector(VXORPS, result.number(), result.number(), result.direct());
    if r.target.extension == Extension::Avx2 {
        r.target.vector(VPCMPEQD, mask, mask, Operand::Register(mask));
        r.target.vector(VGATHERDPS, result.number(), mask, from);
    } else {
        r.target.asm.vex(KXNORW, Length::Ymm, mask, 0, Operand::Register(0));
        r.target.asm.evex(VGATHERDPS, Length::Zmm, result.number(), 0, from, mask);
    }
    r.define(to, result);
}

/// How far each lane's element lies from this part of the first row, in words.
fn lane_offsets(r: &mut Registers<'_, X86>, Element { index, row_words, .. }: Element) -> Physical {
    /// Stands where the first register would, and picks the left shift from its group of opcodes.
    const LEFT: u8 = 6;
    let (indices, offsets) = (r.in_register(index), r.temporary(false));
    let shift = VPSLLD_IMMEDIATE.with(row_words.ilog2() as u8);
    r.target.vector(shift, LEFT, offsets.number(), indices.direct());
    r.target.vector(VPADDD, offsets.number(), offsets.number(), Operand::Memory(address(r.frame.lane_numbers())));
    offsets
}

/// This part of the element, where all lanes have the same index.
fn uniform_element(r: &mut Registers<'_, X86>, element: Element) -> encode::Address {
    if !element.follows_a_part {
        let rows = uniform_index(r, element.index);
        r.target.asm.shift_left(rows, element.row_words.ilog2() as u8);
    }
    r.pin(element.index);
    address(element.first).indexed(RAX)
}

impl Indexing for X86 {
    fn read(r: &mut Registers<'_, Self>, to: Piece, place: Option<Place>, first: u32, index: Piece) {
        let from = base(r, place).at(4 * first);
        if r.is_varying(index) {
            let indices = r.in_register(index);
            return gather(r, to, from, indices);
        }
        let from = from.indexed(uniform_index(r, index));
        let to = r.destination(to);
        r.target.broadcast(to, from);
    }

    fn read_texels(r: &mut Registers<'_, Self>, place: Place, index: Piece) -> [Physical; 4] {
        let (base, indices) = (base(r, Some(place)), r.in_register(index));
        r.target.store_at(address(r.frame.scratch(0, 0)), indices);
        r.release();
        let texels = [(); 4].map(|()| r.temporary(false));
        for lane in 0..r.frame.vector_lanes {
            let (register, quad) = (texels[lane as usize % 4].number(), lane as u8 / 4);
            let texel = Operand::Memory(base.at(0).indexed(RAX));
            r.target.asm.load_word(RAX, address(r.frame.scratch(0, lane)));
            match (quad, register) {
                (0, 0..16) => r.target.asm.vex(VMOVUPS_LOAD, Length::Xmm, register, 0, texel),
                (0, _) => r.target.asm.evex(VMOVUPS_LOAD, Length::Xmm, register, 0, texel, 0),
                _ => r.target.vector(VINSERTF128.with(quad), register, register, texel),
            }
        }
        texels
    }

    fn load_element(r: &mut Registers<'_, Self>, to: Piece, element: Element) {
        if r.is_varying(element.index) {
            let offsets = lane_offsets(r, element);
            return gather(r, to, address(element.first), offsets);
        }
        let from = uniform_element(r, element);
        let to = r.destination(to);
        r.target.move_to(to, Operand::Memory(from));
    }

    fn store_element(r: &mut Registers<'_, Self>, from: Physical, element: Element) {
        if !r.is_varying(element.index) {
            let to = uniform_element(r, element);
            return r.target.store_at(to, from);
        }
        let offsets = lane_offsets(r, element);
        r.target.store_at(address(r.frame.scratch(0, 0)), offsets);
        r.target.store_at(address(r.frame.scratch(1, 0)), from);
        for lane in 0..r.frame.vector_lanes {
            r.target.asm.load_word(RAX, address(r.frame.scratch(0, lane)));
            r.target.asm.load_word(R10, address(r.frame.scratch(1, lane)));
            r.target.asm.store_word(address(element.first).indexed(RAX), R10);
        }
    }
}
