//! What the register allocator and the translator of control flow need of a CPU.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::frame::{Address, Frame};
use super::registers::Registers;
use super::schedule::Piece;
use crate::exec::setup::Place;
use crate::exec::tape::{Register, Side};
use crate::ir::Primitive;

/// A machine register: vectors are 0 to 31, and AVX-512's masks follow them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Physical(pub u8);

impl Physical {
    pub const COUNT: usize = 40;
    pub const FIRST_MASK: u8 = 32;
}

/// A branch whose offset is yet to be written. Only its target knows what the number means.
#[derive(Clone, Copy)]
pub struct Link(pub usize);

pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub splats: Vec<u32>,
}

/// The shared words that the code expects again after the others, each repeated to fill a vector.
#[derive(Default)]
pub struct Splats {
    pub words: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
}

impl Splats {
    /// Which of the vectors holds this word.
    pub fn number(&mut self, word: u32) -> u32 {
        *self.numbers.entry(word).or_insert_with(|| {
            self.words.push(word);
            self.words.len() as u32 - 1
        })
    }
}

/// An assembler for one instruction set.
pub trait Target: Arithmetic + Indexing {
    /// The registers that can hold a boolean, or a word.
    fn registers(&self, is_bool: bool) -> Range<u8>;
    fn copy(&mut self, to: Physical, from: Physical);
    fn load(&mut self, to: Physical, from: Address);
    /// One of the shared words, to every lane.
    fn load_shared(&mut self, to: Physical, word: u32);
    fn store(&mut self, to: Address, from: Physical);

    /// In bytes.
    fn position(&self) -> usize;
    /// The way in, which calls the function that follows it. Gives where to go when the budget runs out.
    fn prologue(&mut self, frame: &Frame) -> usize;
    fn start_function(&mut self);
    fn end_function(&mut self);
    fn jump(&mut self) -> Link;
    fn call(&mut self) -> Link;
    /// Takes from the budget, and branches if that runs out.
    fn spend(&mut self, cost: u32) -> Link;
    fn link(&mut self, link: Link, position: usize);
    fn zero_word(&mut self, at: Address);
    fn increment_word(&mut self, at: Address);
    /// None if some branch does not reach.
    fn finish(self) -> Option<MachineCode>;

    /// Tests all the parts.
    fn jump_if_none(r: &mut Registers<'_, Self>, mask: Register) -> Link;

    fn zip(&mut self, zip: Zip, to: Physical, first: Physical, second: Physical);
}

/// Each function writes one part of a tape instruction, and asks the allocator for the registers that it needs.
pub trait Arithmetic: Sized {
    fn compute(r: &mut Registers<'_, Self>, primitive: Primitive, to: Piece, from: [Piece; 3]);
    fn swizzle(r: &mut Registers<'_, Self>, to: Piece, from: Piece, side: Side);
}

/// The same, for the instructions that reach memory at a computed index.
pub trait Indexing: Sized {
    fn read(r: &mut Registers<'_, Self>, to: Piece, place: Option<Place>, first: u32, index: Piece);
    /// Gives four registers, of which the nth holds the nth texel of each quad.
    fn read_texels(r: &mut Registers<'_, Self>, place: Place, index: Piece) -> [Physical; 4];
    fn load_element(r: &mut Registers<'_, Self>, to: Piece, element: Element);
    fn store_element(r: &mut Registers<'_, Self>, from: Physical, element: Element);
}

/// One part of the row that an index picks.
#[derive(Clone, Copy)]
pub struct Element {
    /// This part of row 0.
    pub first: Address,
    pub row_words: u32,
    pub index: Piece,
    /// The same instruction has just been written for the part before.
    pub follows_a_part: bool,
}

/// Within each quad, takes from two vectors in turn.
#[derive(Clone, Copy)]
pub enum Zip {
    LowWords,
    HighWords,
    LowPairs,
    HighPairs,
}
