//! Reads and writes at computed indices. NEON has no gather, so each lane's index goes through a general register.

use super::encode::{Access, Binary, Gpr, Shift};
use super::{Neon, WORD, pointer};
use crate::exec::jit::frame::Base;
use crate::exec::jit::registers::Registers;
use crate::exec::jit::schedule::Piece;
use crate::exec::jit::target::{Element, Indexing, Physical};
use crate::exec::setup::Place;

const BASE: Gpr = Gpr(10);
const ELEMENT: Gpr = Gpr(11);

const LANES: u8 = 4;
const WORD_BYTES: u32 = 4;

impl Neon {
    fn base(&mut self, place: Option<Place>) -> Gpr {
        let Some(place) = place else { return pointer(Base::Shared) };
        self.access(Access::LoadPointer(BASE), Base::Shared.at(WORD_BYTES * place.address()));
        BASE
    }

    /// The address of one lane's element. Elements are `stride` bytes apart.
    fn element(&mut self, base: Gpr, indices: Physical, lane: u8, stride: u32) -> Gpr {
        self.asm.lane_to_gpr(WORD, indices, lane);
        self.asm.add_shifted(ELEMENT, base, WORD, stride.ilog2());
        ELEMENT
    }
}

fn gather(r: &mut Registers<'_, Neon>, to: Piece, base: Gpr, indices: Physical) {
    let result = r.temporary(false);
    for lane in 0..LANES {
        match (lane, r.target.element(base, indices, lane, WORD_BYTES)) {
            // This does not wait for what the register held.
            (0, word) => r.target.asm.access(Access::LoadFirstLane(result), word, 0),
            (_, word) => r.target.asm.load_lane(result, lane, word),
        }
    }
    r.define(to, result);
}

/// The address of `first`, and how many words from it each lane's element lies.
fn lane_offsets(r: &mut Registers<'_, Neon>, Element { first, row_words, index, .. }: Element) -> (Gpr, Physical) {
    let (indices, [offsets, lanes]) = (r.in_register(index), [(); 2].map(|()| r.temporary(false)));
    r.target.access(Access::LoadVector(lanes), r.frame.lane_numbers());
    let asm = &mut r.target.asm;
    asm.shift(Shift::Shl, offsets, indices, row_words.ilog2());
    asm.binary(Binary::Add, offsets, offsets, lanes);
    asm.add(BASE, pointer(first.base), first.offset);
    (BASE, offsets)
}

/// What takes the place of `first`'s base, where all lanes have the same index.
fn uniform_base(r: &mut Registers<'_, Neon>, Element { first, row_words, index, .. }: Element) -> Gpr {
    let indices = r.in_register(index);
    r.target.element(pointer(first.base), indices, 0, WORD_BYTES * row_words)
}

impl Indexing for Neon {
    fn read(r: &mut Registers<'_, Self>, to: Piece, place: Option<Place>, first: u32, index: Piece) {
        let (mut base, indices) = (r.target.base(place), r.in_register(index));
        if first > 0 {
            r.target.asm.add(BASE, base, WORD_BYTES * first);
            base = BASE;
        }
        if r.is_varying(index) {
            return gather(r, to, base, indices);
        }
        let (word, to) = (r.target.element(base, indices, 0, WORD_BYTES), r.destination(to));
        r.target.asm.load_to_all_lanes(to, word);
    }

    fn read_texels(r: &mut Registers<'_, Self>, place: Place, index: Piece) -> [Physical; 4] {
        let (base, indices) = (r.target.base(Some(place)), r.in_register(index));
        [0, 1, 2, 3].map(|lane| {
            let (texel, to) = (r.target.element(base, indices, lane, WORD_BYTES), r.temporary(false));
            r.target.asm.access(Access::LoadVector(to), texel, 0);
            to
        })
    }

    fn load_element(r: &mut Registers<'_, Self>, to: Piece, element: Element) {
        if r.is_varying(element.index) {
            let (base, offsets) = lane_offsets(r, element);
            return gather(r, to, base, offsets);
        }
        let (base, to) = (uniform_base(r, element), r.destination(to));
        r.target.asm.access(Access::LoadVector(to), base, element.first.offset);
    }

    fn store_element(r: &mut Registers<'_, Self>, from: Physical, element: Element) {
        if !r.is_varying(element.index) {
            let base = uniform_base(r, element);
            return r.target.asm.access(Access::StoreVector(from), base, element.first.offset);
        }
        let (base, offsets) = lane_offsets(r, element);
        for lane in 0..LANES {
            let word = r.target.element(base, offsets, lane, WORD_BYTES);
            r.target.asm.store_lane(word, from, lane);
        }
    }
}
