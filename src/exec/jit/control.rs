//! Walks the tape, and joins up its jumps, loops and calls.
//!
//! The code that runs into a label decides what the registers hold there. A jump that arrives with anything else goes by
//! way of a detour at the end of the code, so a jump that is not taken costs nothing.

use super::frame::Frame;
use super::registers::{Contents, Registers};
use super::schedule::{self, Piece, Turn};
use super::target::{Element, Link, MachineCode, Physical, Target, Zip};
use crate::exec::tape::{Instruction, Label, Slots, Tape};

#[derive(Default)]
struct JumpSite {
    /// Where it is in the code, where on the tape, and what the registers hold there.
    arrival: Option<Box<(usize, u32, Contents)>>,
    jumps: Vec<(Link, Contents)>,
    /// For a loop, its last turn.
    end: u32,
}

struct Translator<'a, T> {
    registers: Registers<'a, T>,
    sites: Vec<JumpSite>,
    /// For each tape register, the last instruction that writes it.
    last_writes: Vec<u32>,
    overruns: Vec<Link>,
    /// False after a jump that is always taken.
    is_reached: bool,
}

pub fn translate(mut target: impl Target, tape: &Tape, slots: &Slots, frame: Frame) -> Option<MachineCode> {
    let turns = schedule::turns(tape);
    let mut sites: Vec<_> = (0..tape.labels).map(|_| JumpSite::default()).collect();
    let mut last_writes = vec![0; tape.registers.len()];
    for (turn, now) in turns.iter().zip(0..) {
        let instruction = &tape.instructions[turn.position as usize];
        instruction.destinations().iter().for_each(|to| last_writes[to.0 as usize] = turn.position);
        if let Instruction::Repeat { label, .. } = instruction {
            sites[label.0 as usize].end = now;
        }
    }
    let giving_up = target.prologue(&frame);
    target.start_function();
    let registers = Registers::new(target, tape, slots, frame, &turns);
    let mut translator = Translator { registers, sites, last_writes, overruns: Vec::new(), is_reached: true };
    for (&turn, now) in turns.iter().zip(0..) {
        translator.registers.begin(now, turn);
        translator.turn(turn);
        translator.registers.release();
    }
    translator.finish(giving_up)
}

impl<T: Target> Translator<'_, T> {
    fn target(&mut self) -> &mut T {
        &mut self.registers.target
    }

    fn finish(mut self, giving_up: usize) -> Option<MachineCode> {
        for link in std::mem::take(&mut self.overruns) {
            self.target().link(link, giving_up);
        }
        for JumpSite { arrival, jumps, .. } in std::mem::take(&mut self.sites) {
            for (link, contents) in jumps {
                let &(address, position, expected) = arrival.as_deref().expect("every label is placed");
                let detour = self.target().position();
                self.registers.conform(contents, expected, position);
                let target = self.target();
                if target.position() == detour {
                    target.link(link, address);
                } else {
                    target.link(link, detour);
                    let back = target.jump();
                    target.link(back, address);
                }
            }
        }
        self.registers.target.finish()
    }

    fn turn(&mut self, Turn { position, part }: Turn) {
        let registers = &mut self.registers;
        let (tape, frame) = (registers.tape, registers.frame);
        let piece = |register| Piece::of(tape, register, part);
        let element = |rows, row, index| Element {
            first: frame.row(rows, row, part),
            row_words: frame.row_words(rows),
            index: piece(index),
            follows_a_part: part > 0,
        };
        match tape.instructions[position as usize] {
            Instruction::Compute { primitive, to, from } => {
                let from = from.map(piece);
                from.iter().for_each(|&operand| _ = registers.pin(operand));
                T::compute(registers, primitive, piece(to), from);
            }
            Instruction::Move { to, from } => {
                let register = registers.expendable(piece(from));
                registers.define(piece(to), register);
            }
            Instruction::Declare(_) => {}
            Instruction::Swizzle { to, from, side } => T::swizzle(registers, piece(to), piece(from), side),
            Instruction::Read { to, place, first, index } => T::read(registers, piece(to), place, first, piece(index)),
            Instruction::ReadTexel { to, place, index } => {
                let texels = T::read_texels(registers, place, piece(index));
                transpose(registers, texels, to.map(piece));
            }
            Instruction::Load { to, rows, row, index: Some(index) } => {
                T::load_element(registers, piece(to), element(rows, row, index));
            }
            Instruction::Load { to, rows, row, index: None } => {
                let to = registers.destination(piece(to));
                registers.target.load(to, frame.row(rows, row, part));
            }
            Instruction::Store { from, rows, row, index } => {
                index.into_iter().for_each(|index| _ = registers.pin(piece(index)));
                let from = registers.in_register(piece(from));
                match index {
                    Some(index) => T::store_element(registers, from, element(rows, row, index)),
                    None => registers.target.store(frame.row(rows, row, part), from),
                }
            }
            Instruction::Label(label) => {
                let jumped = self.sites[label.0 as usize].jumps.first().filter(|_| !self.is_reached);
                registers.resume(jumped.map_or(registers.contents(), |&(_, contents)| contents));
                self.is_reached |= jumped.is_some();
                self.arrive(label, position);
            }
            Instruction::Jump(label) => {
                let link = registers.target.jump();
                self.depart(link, label);
                self.is_reached = false;
            }
            Instruction::JumpIfNone(mask, label) => {
                let link = T::jump_if_none(registers, mask);
                self.depart(link, label);
            }
            Instruction::Loop { label, counter } => {
                registers.enter_loop(self.sites[label.0 as usize].end, |register| {
                    self.last_writes[register.0 as usize] > position
                });
                self.target().zero_word(frame.counter(counter));
                self.arrive(label, position);
            }
            Instruction::Repeat { label, counter, cost } => {
                let &(address, _, expected) =
                    self.sites[label.0 as usize].arrival.as_deref().expect("a loop starts first");
                registers.conform(registers.contents(), expected, position);
                self.target().increment_word(frame.counter(counter));
                self.spend(cost);
                let back = self.target().jump();
                self.target().link(back, address);
                self.is_reached = false;
            }
            Instruction::Function(label) => {
                self.is_reached = true;
                self.arrive(label, position);
                self.target().start_function();
            }
            Instruction::Call { label, cost } => {
                self.empty_registers(position);
                self.spend(cost);
                let link = self.target().call();
                self.depart(link, label);
            }
            Instruction::Return => {
                self.empty_registers(position);
                self.target().end_function();
            }
        }
    }

    fn empty_registers(&mut self, position: u32) {
        self.registers.conform(self.registers.contents(), Contents::EMPTY, position);
        self.registers.resume(Contents::EMPTY);
    }

    fn arrive(&mut self, label: Label, position: u32) {
        let arrival = (self.target().position(), position, self.registers.contents());
        self.sites[label.0 as usize].arrival = Some(Box::new(arrival));
    }

    fn depart(&mut self, link: Link, label: Label) {
        let jump = (link, self.registers.contents());
        self.sites[label.0 as usize].jumps.push(jump);
    }

    fn spend(&mut self, cost: u32) {
        let overrun = self.target().spend(cost);
        self.overruns.push(overrun);
    }
}

/// Turns four vectors of texels into four of channels, which is several times as fast as gathering each channel.
fn transpose<T: Target>(registers: &mut Registers<'_, T>, [a, b, c, d]: [Physical; 4], channels: [Piece; 4]) {
    let (e, target) = (registers.temporary(false), &mut registers.target);
    target.zip(Zip::LowWords, e, a, b);
    target.zip(Zip::HighWords, a, a, b);
    target.zip(Zip::LowWords, b, c, d);
    target.zip(Zip::HighWords, c, c, d);
    target.zip(Zip::LowPairs, d, e, b);
    target.zip(Zip::HighPairs, e, e, b);
    target.zip(Zip::LowPairs, b, a, c);
    target.zip(Zip::HighPairs, a, a, c);
    channels.into_iter().zip([d, e, b, a]).for_each(|(piece, register)| registers.define(piece, register));
}
