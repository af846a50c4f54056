//! Writes reads of tables, buffers and uniforms, and the loads and stores of variables, with every index clamped.

use super::writer::Writer;
use super::{InputRow, Instruction, Kind, Register, Rows};
use crate::exec::setup::{Origin, Place, Step};
use crate::ir::{Memory, Op, Primitive, Statement, Value, VariableId};

/// 64 MiB a thread.
pub const MOST_MEMORY_ROWS: u32 = 1 << 18;
/// How far to look for the other channels of a texel.
const TEXEL_WINDOW: usize = 64;

/// A row, and a clamped index from it.
#[derive(Clone, Copy)]
pub struct Element {
    rows: Rows,
    row: u32,
    index: Option<Register>,
}

impl Writer<'_> {
    pub fn read(&mut self, memory: Memory, index: Value, rest: &[Statement]) -> Register {
        let given = self.value(index);
        let origin = match memory {
            Memory::Uniforms { first, len } => {
                let clamped = self.clamped(index, len);
                return self.read_word(None, first, clamped);
            }
            Memory::Table(table) => Origin::Table(self.program.tables[table as usize].clone()),
            Memory::Buffer(slot) => Origin::Buffer { slot, record: 1 },
            Memory::Texels { buffer, .. } => Origin::Buffer { slot: buffer, record: 4 },
        };
        let place = self.setup.place(origin);
        let last = self.leaf(Kind::Shared(place.last_record()), false);
        let record = self.compute(Primitive::UintMin, &[given, last]);
        let Memory::Texels { buffer, channel } = memory else { return self.read_word(Some(place), 0, record) };
        let first_word = self.compute_with(Primitive::ShiftLeft, record, 2);

        let function = self.function();
        let same_texel = |statement: &Statement| match statement {
            Statement::Let(value) => match function.op(*value) {
                Op::Read(Memory::Texels { buffer: other, channel }, at) if (other, at) == (buffer, index) => {
                    Some((*value, channel))
                }
                _ => None,
            },
            _ => None,
        };
        let channels: Vec<_> = rest.iter().take(TEXEL_WINDOW).filter_map(same_texel).collect();
        if channels.len() == 1 || !self.tape.kind(given).is_varying() {
            return self.read_word(Some(place), channel.into(), first_word);
        }
        let to = [(); 4].map(|()| self.temporary(true, false));
        self.push(Instruction::ReadTexel { to, place, index: first_word });
        for (value, channel) in channels {
            self.values[value.index()] = Some(to[usize::from(channel)]);
            self.unsettled[value.index()] = self.unsettled[index.index()];
        }
        to[usize::from(channel)]
    }

    fn read_word(&mut self, place: Option<Place>, first: u32, index: Register) -> Register {
        if let Some(index) = self.shared_word(index) {
            let word = self.setup.derive(Step::Read { place, first, index });
            return self.leaf(Kind::Shared(word), false);
        }
        let to = self.temporary(self.tape.kind(index).is_varying(), false);
        self.push(Instruction::Read { to, place, first, index });
        to
    }

    /// The index, as one below `len`. Nothing that a valid program indexes is empty.
    fn clamped(&mut self, index: Value, len: u32) -> Register {
        let (function, given) = (self.function(), self.value(index));
        match function.op(index) {
            Op::Primitive(Primitive::UintMin, [_, last, _]) if matches!(function.op(last), Op::Const(it) if it < len) => {
                given
            }
            _ => self.compute_with(Primitive::UintMin, given, len - 1),
        }
    }

    pub fn element(&mut self, variable: VariableId, index: Value) -> Element {
        let len = self.program.variable(variable).len;
        let (rows, row) = *self.layout.variables.entry(variable).or_insert_with(|| {
            // One more row takes the stores of idle lanes. Past the limit, `write` refuses the tape.
            let first = self.tape.memory_rows.min(MOST_MEMORY_ROWS);
            self.tape.memory_rows = first + len + 1;
            (Rows::Variables, first)
        });
        self.reach(rows, row + len);
        if let Op::Const(index) = self.function().op(index) {
            return Element { rows, row: row + index.min(len - 1), index: None };
        }
        Element { rows, row, index: Some(self.clamped(index, len)) }
    }

    pub fn load(&mut self, Element { rows, row, index }: Element) -> Register {
        if let (Rows::Inputs(bank), None) = (rows, index) {
            return self.leaf(Kind::Input(InputRow { bank, row }), false);
        }
        let to = self.temporary(true, false);
        self.push(Instruction::Load { to, rows, row, index });
        to
    }

    pub fn store(&mut self, variable: VariableId, index: Value, value: Value) {
        let element @ Element { rows, row, mut index } = self.element(variable, index);
        let mut from = self.value(value);
        // An output is stored once, and takes the idle lanes too, since a derivative may read them.
        if !self.is_converged() && rows == Rows::Variables {
            if let Some(varying) = index.filter(|&index| self.tape.kind(index).is_varying()) {
                let spare = self.constant(self.program.variable(variable).len);
                index = Some(self.compute(Primitive::Select, &[self.mask(), varying, spare]));
            } else {
                let old = self.load(element);
                from = self.compute(Primitive::Select, &[self.mask(), from, old]);
            }
        }
        self.push(Instruction::Store { from, rows, row, index });
    }
}
