//! Keeps pieces in machine registers, in one pass: when one is needed, the piece that is read furthest ahead gives way.

use smallvec::SmallVec;

use super::PARTS;
use super::frame::{Address, Base, Frame};
use super::schedule::{NEVER, Piece, Reads, Turn};
use super::target::{Physical, Target};
use crate::exec::tape::{InputRow, Kind, Register, Rows, Slots, Tape};

/// The turns within which a second read makes a piece worth a register.
const SOON: u32 = 12;
/// A piece that a loop first reads later than this would be pushed out before then.
const SOON_IN_A_LOOP: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Held {
    piece: Piece,
    /// Whether its slot is out of date.
    is_dirty: bool,
}

/// What every register holds at one point of the code.
#[derive(Clone, Copy)]
pub struct Contents([Option<Held>; Physical::COUNT]);

impl Contents {
    pub const EMPTY: Contents = Contents([None; Physical::COUNT]);

    fn held(&self) -> impl Iterator<Item = (Physical, Held)> + use<> {
        self.0.into_iter().zip(0..).filter_map(|(held, number)| Some((Physical(number), held?)))
    }

    fn find(&self, piece: Piece) -> Option<(Physical, Held)> {
        self.held().find(|(_, held)| held.piece == piece)
    }
}

pub struct Registers<'a, T> {
    pub target: T,
    pub tape: &'a Tape,
    pub frame: Frame,
    slots: &'a Slots,
    reads: Reads,
    contents: Contents,
    /// The inverse of `contents`.
    places: Vec<Option<Physical>>,
    /// When each register's piece is next read.
    next_reads: [u32; Physical::COUNT],
    /// For each tape register, whether a loop or a caller reads it after the last instruction that does.
    outlives_reads: Vec<bool>,
    /// A bit for each register that this turn is using.
    in_use: u64,
    now: u32,
    turn: Turn,
}

impl<'a, T: Target> Registers<'a, T> {
    pub fn new(target: T, tape: &'a Tape, slots: &'a Slots, frame: Frame, turns: &[Turn]) -> Self {
        let mut last_reads = vec![0; tape.registers.len()];
        for (instruction, position) in tape.instructions.iter().zip(0..) {
            let mentioned = instruction.sources().into_iter().chain(instruction.destinations().iter().copied());
            mentioned.for_each(|register| last_reads[register.0 as usize] = position);
        }
        Self {
            target,
            tape,
            frame,
            slots,
            reads: Reads::of(tape, turns),
            contents: Contents::EMPTY,
            places: vec![None; Piece::count(tape)],
            next_reads: [NEVER; Physical::COUNT],
            outlives_reads: slots
                .lifetimes
                .iter()
                .zip(last_reads)
                .map(|(lifetime, read)| lifetime.last > read)
                .collect(),
            in_use: 0,
            now: 0,
            turn: turns[0],
        }
    }

    pub fn begin(&mut self, now: u32, turn: Turn) {
        (self.now, self.turn) = (now, turn);
    }

    /// Ends the use of the registers taken so far, and frees those whose pieces are done with.
    pub fn release(&mut self) {
        while self.in_use != 0 {
            let register = Physical(self.in_use.trailing_zeros() as u8);
            self.in_use &= self.in_use - 1;
            if self.is_expendable(register) {
                self.forget(register);
            }
        }
    }

    fn home(&self, piece: Piece) -> Address {
        let slot = self.slots.slots[piece.register().0 as usize];
        match self.tape.kind(piece.register()) {
            Kind::Shared(word) => Base::Shared.at(4 * word),
            Kind::Input(InputRow { bank, row }) => self.frame.row(Rows::Inputs(bank), row, piece.part()),
            Kind::Uniform => self.frame.uniform_slot(slot),
            Kind::Varying => self.frame.varying_slot(slot, piece.part()),
        }
    }

    pub fn is_varying(&self, piece: Piece) -> bool {
        self.tape.kind(piece.register()).is_varying()
    }

    pub fn is_bool(&self, piece: Piece) -> bool {
        self.tape.info(piece.register()).is_bool
    }

    fn is_alive_at(&self, piece: Piece, position: u32) -> bool {
        self.slots.lifetimes[piece.register().0 as usize].last >= position
    }

    /// Whether nothing after this turn reads what the register holds.
    pub fn is_expendable(&self, register: Physical) -> bool {
        self.contents.0[usize::from(register.0)].is_none_or(|held| {
            self.next_reads[usize::from(register.0)] == NEVER && !self.outlives_reads[held.piece.register().0 as usize]
        })
    }

    pub fn place(&self, piece: Piece) -> Option<Physical> {
        self.places[piece.index()]
    }

    fn forget(&mut self, register: Physical) {
        if let Some(held) = self.contents.0[usize::from(register.0)].take() {
            self.places[held.piece.index()] = None;
        }
    }

    fn hold(&mut self, register: Physical, held: Held) {
        self.contents.0[usize::from(register.0)] = Some(held);
        self.places[held.piece.index()] = Some(register);
        self.next_reads[usize::from(register.0)] = self.reads.next(held.piece, self.now);
    }

    fn write_back(&mut self, register: Physical) {
        if let Some(Held { piece, is_dirty: true }) = self.contents.0[usize::from(register.0)] {
            self.target.store(self.home(piece), register);
            self.contents.0[usize::from(register.0)] = Some(Held { piece, is_dirty: false });
        }
    }

    /// Puts a copy of the piece in the register.
    pub fn fill(&mut self, register: Physical, piece: Piece) {
        match self.place(piece) {
            Some(from) => self.target.copy(register, from),
            None => self.fill_from_home(register, piece),
        }
    }

    fn fill_from_home(&mut self, register: Physical, piece: Piece) {
        match self.tape.kind(piece.register()) {
            Kind::Shared(word) => self.target.load_shared(register, word),
            _ => self.target.load(register, self.home(piece)),
        }
    }

    /// A register that holds the piece's value and may be overwritten: its own if it is spent, or else a copy.
    pub fn expendable(&mut self, piece: Piece) -> Physical {
        self.pin(piece).filter(|&register| self.is_expendable(register)).unwrap_or_else(|| {
            let register = self.temporary(self.is_bool(piece));
            self.fill(register, piece);
            register
        })
    }

    /// An empty register, for this turn.
    pub fn temporary(&mut self, is_bool: bool) -> Physical {
        let (mut best, mut best_distance) = (None, 0);
        for number in self.target.registers(is_bool).filter(|number| self.in_use >> number & 1 == 0) {
            let Some(held) = self.contents.0[usize::from(number)] else {
                best = Some(number);
                break;
            };
            // A clean piece needs no store, so it gives way sooner.
            let distance =
                u64::from(self.next_reads[usize::from(number)].saturating_sub(self.now)) << u8::from(!held.is_dirty);
            if distance >= best_distance {
                (best, best_distance) = (Some(number), distance);
            }
        }
        let register = Physical(best.expect("no turn uses every register"));
        self.write_back(register);
        self.forget(register);
        self.in_use |= 1 << register.0;
        register
    }

    /// Keeps the piece where it is for this turn, if it is in a register.
    pub fn pin(&mut self, piece: Piece) -> Option<Physical> {
        let register = self.place(piece)?;
        self.in_use |= 1 << register.0;
        self.next_reads[usize::from(register.0)] = self.reads.next(piece, self.now);
        Some(register)
    }

    pub fn in_register(&mut self, piece: Piece) -> Physical {
        self.pin(piece).unwrap_or_else(|| {
            let register = self.temporary(self.is_bool(piece));
            self.fill_from_home(register, piece);
            self.hold(register, Held { piece, is_dirty: false });
            register
        })
    }

    /// Where the piece lies in memory, unless it is in a register or is worth loading into one.
    pub fn left_in_memory(&mut self, piece: Piece) -> Option<Address> {
        // A shared word is never stored, so it is not worth pushing anything out for.
        let is_shared = matches!(self.tape.kind(piece.register()), Kind::Shared(_));
        let has_room =
            || !is_shared || self.target.registers(false).any(|at| self.contents.0[usize::from(at)].is_none());
        let is_read_soon = self.reads.next(piece, self.now) <= self.now + SOON;
        let stays = self.place(piece).is_none() && !(is_read_soon && has_room());
        stays.then(|| self.home(piece))
    }

    /// All the pieces of a register, which stay where they are for this turn.
    pub fn pin_all(&mut self, register: Register) -> SmallVec<[Piece; PARTS as usize]> {
        let parts = if self.tape.kind(register).is_varying() { PARTS } else { 1 };
        let pieces: SmallVec<_> = (0..parts).map(|part| Piece::of(self.tape, register, part)).collect();
        pieces.iter().for_each(|&piece| _ = self.pin(piece));
        pieces
    }

    /// A register for `piece`, which may be that of an operand that this turn has finished with.
    pub fn destination(&mut self, piece: Piece) -> Physical {
        let is_bool = self.is_bool(piece);
        let spent = |&register: &Physical| self.in_use >> register.0 & 1 == 1 && self.is_expendable(register);
        let reused = self.place(piece).or_else(|| self.target.registers(is_bool).map(Physical).find(spent));
        let register = reused.unwrap_or_else(|| self.temporary(is_bool));
        self.define(piece, register);
        register
    }

    /// Records that the register now holds a new value of the piece.
    pub fn define(&mut self, piece: Piece, register: Physical) {
        self.place(piece).into_iter().chain([register]).for_each(|old| self.forget(old));
        self.hold(register, Held { piece, is_dirty: true });
        self.in_use |= 1 << register.0;
    }

    pub fn contents(&self) -> Contents {
        self.contents
    }

    /// Goes on from a point where the registers hold `contents`, less what is dead.
    pub fn resume(&mut self, contents: Contents) {
        (0..Physical::COUNT as u8).for_each(|number| self.forget(Physical(number)));
        for (register, held) in contents.held() {
            if self.is_alive_at(held.piece, self.turn.position) {
                self.hold(register, held);
            }
        }
    }

    /// Settles what the registers hold each time round a loop that ends at turn `end`: only what it soon reads, and
    /// dirty only if the loop writes it.
    pub fn enter_loop(&mut self, end: u32, is_written: impl Fn(Register) -> bool) {
        for (register, held) in self.contents.held() {
            let is_written = is_written(held.piece.register());
            let is_kept = self.next_reads[usize::from(register.0)] <= end.min(self.now + SOON_IN_A_LOOP);
            if !is_kept || !is_written {
                self.write_back(register);
            }
            match (is_kept, is_written) {
                (false, _) => self.forget(register),
                (true, is_dirty) => self.hold(register, Held { is_dirty, ..held }),
            }
        }
    }

    /// Writes the code that gets from one set of contents to another, for what is alive at `position`.
    pub fn conform(&mut self, from: Contents, to: Contents, position: u32) {
        let mut moves: SmallVec<[(Physical, Physical, Piece); 8]> = SmallVec::new();
        let mut loads: SmallVec<[(Physical, Piece); 16]> = to
            .held()
            .filter(|(_, held)| from.find(held.piece).is_none())
            .map(|(register, held)| (register, held.piece))
            .collect();
        for (register, Held { piece, is_dirty }) in from.held() {
            let there = to.find(piece);
            if is_dirty && self.is_alive_at(piece, position) && there.is_none_or(|(_, held)| !held.is_dirty) {
                self.target.store(self.home(piece), register);
            }
            moves.extend(there.filter(|&(target, _)| target != register).map(|(target, _)| (target, register, piece)));
        }
        while !moves.is_empty() {
            match moves.iter().position(|&(target, ..)| moves.iter().all(|&(_, source, _)| source != target)) {
                Some(free) => {
                    let (target, source, _) = moves.swap_remove(free);
                    self.target.copy(target, source);
                }
                None => {
                    // A cycle, which one piece leaves by way of its home.
                    let (target, source, piece) = moves.swap_remove(0);
                    if from.find(piece).is_some_and(|(_, held)| held.is_dirty) {
                        self.target.store(self.home(piece), source);
                    }
                    loads.push((target, piece));
                }
            }
        }
        loads.into_iter().for_each(|(register, piece)| self.fill_from_home(register, piece));
    }
}
