//! Writes operations and calls to the tape. What depends only on shared words goes to the setup.

use rustc_hash::FxHashMap;

use super::control::{Exit, Region};
use super::memory::MOST_MEMORY_ROWS;
use super::uniformity::Uniformity;
use super::{InputRow, Instruction, Kind, Label, Layout, Register, RegisterInfo, Rows, Side, Summary, Tape};
use crate::exec::setup::{Setup, Step};
use crate::ir::{self, Axis, Call, Function, FunctionId, Op, Optimized, Primitive, Program, Statement, Value};
use crate::{Error, Result};

/// Keeps every offset within 32 bits, and compiling within seconds.
const MOST_INSTRUCTIONS: usize = 1 << 21;

/// Takes a program that has been optimised for the CPU.
pub(in crate::exec) fn write(program: &Optimized, layout: Layout) -> Result<(Tape, Setup)> {
    let uniformities = Uniformity::of(program);
    let tape = Tape {
        instructions: Vec::new(),
        registers: Vec::new(),
        labels: 0,
        memory_rows: 0,
        shared_words: 0,
        summary: Summary::default(),
    };
    let mut writer = Writer {
        program,
        uniformities: &uniformities,
        tape,
        setup: Setup::new(program),
        leaves: FxHashMap::default(),
        layout,
        signatures: FxHashMap::default(),
        current: program.entry(),
        values: Vec::new(),
        unsettled: Vec::new(),
        regions: Vec::new(),
        targets: FxHashMap::default(),
    };
    for id in (0..program.functions.len() as u32).rev().map(FunctionId) {
        if id == program.entry() || writer.signatures.contains_key(&id) {
            writer.write_function(id);
        }
    }
    let Writer { mut tape, setup, .. } = writer;
    tape.shared_words = setup.word_count();
    if tape.memory_rows > MOST_MEMORY_ROWS {
        return Err(Error::failed(format!("the shader's arrays hold more than {MOST_MEMORY_ROWS} numbers in all")));
    }
    if tape.instructions.len() > MOST_INSTRUCTIONS {
        return Err(Error::failed(format!("the shader compiles to more than {MOST_INSTRUCTIONS} instructions")));
    }
    Ok((tape, setup))
}

/// There is no recursion, so a function has one set of registers.
#[derive(Clone)]
struct Signature {
    label: Label,
    mask: Register,
    params: Vec<Register>,
    results: Vec<Register>,
    cost: u32,
}

pub(super) struct Writer<'a> {
    pub program: &'a Program,
    uniformities: &'a [Uniformity],
    pub tape: Tape,
    pub setup: Setup,
    /// Shared words and inputs, and whether each is read as a boolean.
    leaves: FxHashMap<(Kind, bool), Register>,
    /// Gains the variables as they are met.
    pub layout: Layout,
    signatures: FxHashMap<FunctionId, Signature>,

    current: FunctionId,
    pub values: Vec<Option<Register>>,
    /// Values whose idle lanes depend on the jumps that other quads made.
    pub unsettled: Vec<bool>,
    pub regions: Vec<Region>,
    pub targets: FxHashMap<ir::Label, Exit>,
}

impl<'a> Writer<'a> {
    pub fn function(&self) -> &'a Function {
        self.program.function(self.current)
    }

    pub fn uniformity(&self) -> &'a Uniformity {
        &self.uniformities[self.current.0 as usize]
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.tape.instructions.push(instruction);
    }

    pub fn label(&mut self) -> Label {
        self.tape.labels += 1;
        Label(self.tape.labels - 1)
    }

    fn register(&mut self, kind: Kind, is_bool: bool) -> Register {
        self.tape.registers.push(RegisterInfo { kind, is_bool, constant: None, is_pinned: false });
        Register(self.tape.registers.len() as u32 - 1)
    }

    pub fn temporary(&mut self, is_varying: bool, is_bool: bool) -> Register {
        self.register(if is_varying { Kind::Varying } else { Kind::Uniform }, is_bool)
    }

    pub fn leaf(&mut self, kind: Kind, is_bool: bool) -> Register {
        if let Some(&register) = self.leaves.get(&(kind, is_bool)) {
            return register;
        }
        if let Kind::Input(input) = kind {
            self.tape.summary.inputs.push(input);
            self.reach(Rows::Inputs(input.bank), input.row + 1);
        }
        let register = self.register(kind, is_bool);
        self.leaves.insert((kind, is_bool), register);
        register
    }

    /// Records that the caller has to give this many rows.
    pub fn reach(&mut self, rows: Rows, end: u32) {
        let count = match rows {
            Rows::Variables => return,
            Rows::Inputs(bank) => &mut self.tape.summary.input_rows[usize::from(bank)],
            Rows::Outputs => &mut self.tape.summary.output_rows,
        };
        *count = (*count).max(end as usize);
    }

    fn literal(&mut self, constant: u32, is_bool: bool) -> Register {
        let word = self.setup.constant(constant);
        let register = self.leaf(Kind::Shared(word), is_bool);
        self.tape.registers[register.0 as usize].constant = Some(constant);
        register
    }

    pub fn constant(&mut self, word: u32) -> Register {
        self.literal(word, false)
    }

    fn truth(&mut self, truth: bool) -> Register {
        self.literal(u32::from(truth).wrapping_neg(), true)
    }

    pub fn value(&mut self, value: Value) -> Register {
        match self.function().op(value) {
            Op::Const(word) => self.constant(word),
            Op::Bool(truth) => self.truth(truth),
            Op::Uniform(word) => self.leaf(Kind::Shared(word), false),
            Op::Input(slot) => {
                let row = self.layout.inputs.get(slot as usize).copied().unwrap_or(InputRow { bank: 0, row: slot });
                self.leaf(Kind::Input(row), false)
            }
            _ => self.values[value.index()].expect("a value is made before it is used"),
        }
    }

    /// Registers for parameters or results. They are settled if every lane gives them a value.
    pub fn receivers(&mut self, values: &[Value], are_settled: bool) -> Vec<Register> {
        let mut receiver = |&value: &Value| {
            let is_varying = self.uniformity().is_varying(value);
            let register = self.temporary(is_varying, false);
            self.values[value.index()] = Some(register);
            self.unsettled[value.index()] = is_varying && !are_settled;
            register
        };
        values.iter().map(&mut receiver).collect()
    }

    pub fn mask(&self) -> Register {
        self.regions.last().expect("a function is a region").mask
    }

    /// Whether every lane is sure to be running.
    pub fn is_converged(&self) -> bool {
        !self.tape.kind(self.mask()).is_varying()
    }

    pub fn shared_word(&self, register: Register) -> Option<u32> {
        match self.tape.kind(register) {
            Kind::Shared(word) => Some(word),
            _ => None,
        }
    }

    pub fn compute_into(&mut self, to: Register, primitive: Primitive, from: &[Register]) {
        self.push(Instruction::Compute { primitive, to, from: ir::padded(from) });
    }

    pub fn compute(&mut self, primitive: Primitive, from: &[Register]) -> Register {
        if primitive == Primitive::Not {
            let all = self.truth(true);
            return self.compute(Primitive::Xor, &[from[0], all]);
        }
        if let [Some(a), Some(b), Some(c)] = ir::padded(from).map(|register| self.shared_word(register)) {
            let word = self.setup.derive(Step::Compute(primitive, [a, b, c]));
            return self.leaf(Kind::Shared(word), primitive.gives_bool());
        }
        let is_varying = from.iter().any(|&register| self.tape.kind(register).is_varying());
        let to = self.temporary(is_varying, primitive.gives_bool());
        self.compute_into(to, primitive, from);
        to
    }

    pub fn compute_with(&mut self, primitive: Primitive, register: Register, constant: u32) -> Register {
        let constant = self.constant(constant);
        self.compute(primitive, &[register, constant])
    }

    fn write_function(&mut self, id: FunctionId) {
        self.current = id;
        let function = self.function();
        self.values = vec![None; function.ops.len()];
        self.unsettled = vec![false; function.ops.len()];
        let (mask, results) = match self.signatures.get(&id).cloned() {
            Some(signature) => {
                self.push(Instruction::Function(signature.label));
                for (param, register) in function.params.iter().zip(signature.params) {
                    (self.values[param.index()], self.unsettled[param.index()]) = (Some(register), true);
                }
                (signature.mask, signature.results)
            }
            None => (self.truth(true), Vec::new()),
        };
        self.function_body(mask, &results);
        self.push(Instruction::Return);
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(value) if self.values[value.index()].is_some() => {}
                Statement::Let(value) => self.operation(*value, &statements[position..]),
                &Statement::Store { variable, index, value } => self.store(variable, index, value),
                &Statement::Output { slot, value } => {
                    self.reach(Rows::Outputs, slot + 1);
                    let from = self.value(value);
                    self.push(Instruction::Store { from, rows: Rows::Outputs, row: slot, index: None });
                }
                Statement::If(branch) => self.branch(branch),
                Statement::Scope(scope) => self.scope(scope),
                Statement::Loop(repeat) => self.repeat(repeat),
                Statement::Call(call) => self.call(call),
                Statement::Sample(_) | Statement::Clear { .. } => unreachable!("the optimiser expands them"),
            }
        }
    }

    fn operation(&mut self, value: Value, rest: &[Statement]) {
        let op = self.function().op(value);
        self.unsettled[value.index()] = op.operands().iter().any(|operand| self.unsettled[operand.index()]);
        self.values[value.index()] = Some(match op {
            Op::Primitive(primitive, operands) => {
                let from = operands.map(|operand| self.value(operand));
                self.compute(primitive, &from[..primitive.arity()])
            }
            Op::Derivative(axis, of) => self.derivative(axis, of),
            Op::Read(memory, index) => self.read(memory, index, rest),
            Op::Load(variable, index) => {
                let element = self.element(variable, index);
                self.load(element)
            }
            _ => unreachable!("the optimiser expands mathematics, and leaves need no statement"),
        });
    }

    /// Zero where the other pixel is idle and holds nothing meaningful, so that the quad alone decides.
    fn derivative(&mut self, axis: Axis, of: Value) -> Register {
        let from = self.value(of);
        if !self.tape.kind(from).is_varying() {
            return self.compute(Primitive::BitXor, &[from, from]);
        }
        self.tape.summary.uses_derivatives = true;
        let ends = |this: &mut Self, from| {
            let sides = if axis == Axis::X { [Side::Right, Side::Left] } else { [Side::Upper, Side::Lower] };
            sides.map(|side| {
                let to = this.temporary(true, false);
                this.push(Instruction::Swizzle { to, from, side });
                to
            })
        };
        let values = ends(self, from);
        let difference = self.compute(Primitive::Sub, &values);
        if self.is_converged() || !self.unsettled[of.index()] {
            return difference;
        }
        let choice = [self.mask(), self.constant(u32::MAX), self.constant(0)];
        let running = self.compute(Primitive::Select, &choice);
        let running = ends(self, running);
        let both_run = self.compute(Primitive::BitAnd, &running);
        self.compute(Primitive::BitAnd, &[difference, both_run])
    }

    fn signature(&mut self, id: FunctionId) -> Signature {
        if let Some(signature) = self.signatures.get(&id) {
            return signature.clone();
        }
        let (function, uniformity) = (self.program.function(id), &self.uniformities[id.0 as usize]);
        let first = self.tape.registers.len();
        let [params, results] = [&function.params, &function.body.end.values]
            .map(|values| values.iter().map(|&value| self.temporary(uniformity.is_varying(value), false)).collect());
        let mut cost = 0;
        function.body.walk(&mut |_| cost += 1);
        let signature = Signature { label: self.label(), mask: self.temporary(true, true), params, results, cost };
        self.tape.registers[first..].iter_mut().for_each(|info| info.is_pinned = true);
        self.signatures.insert(id, signature.clone());
        signature
    }

    fn call(&mut self, call: &Call) {
        let Signature { label, mask, params, results, cost } = self.signature(call.function);
        self.push(Instruction::Move { to: mask, from: self.mask() });
        self.hand_on(&call.arguments, &params, None);
        self.push(Instruction::Call { label, cost });
        for (to, from) in self.receivers(&call.results, self.is_converged()).into_iter().zip(results) {
            self.push(Instruction::Move { to, from });
        }
    }
}
