//! The plainest reading of the IR: one lane, one statement at a time.

use std::cell::Cell;

use crate::exec::tests::harness::Words;
use crate::ir::{Block, Builder, Function, FunctionId, Label, Memory, Op, Primitive, Program, Statement, Value};

struct Lane<'a> {
    program: &'a Program,
    uniforms: &'a [u32],
    inputs: Words,
    outputs: Words,
    variables: Vec<Vec<u32>>,
    is_open: Cell<bool>,
}

struct Frame<'a> {
    function: &'a Function,
    words: Vec<u32>,
}

/// The label being left, if any, and the words handed on.
type Outcome = (Option<Label>, Vec<u32>);

/// The outputs, and whether they may change if a zero turns out to be constant.
pub fn evaluate(program: &Program, uniforms: &[u32], inputs: Words) -> (Words, bool) {
    let variables = program.variables.iter().map(|variable| vec![0; variable.len as usize]).collect();
    let mut lane = Lane { program, uniforms, inputs, outputs: [0; 4], variables, is_open: Cell::new(false) };
    lane.call(program.entry(), &[]);
    (lane.outputs, lane.is_open.get())
}

fn clamped(words: &[u32], index: u32) -> usize {
    (index as usize).min(words.len() - 1)
}

/// Whether the result shows the sign of a zero, or multiplies zero by infinity or NaN.
fn leans_on_zero(primitive: Primitive, words: [u32; 3]) -> bool {
    let [x, y, _] = words.map(f32::from_bits);
    match primitive {
        Primitive::Div => y == 0.0 && x != 0.0 && !x.is_nan(),
        Primitive::Mul | Primitive::MulAdd | Primitive::MulSub | Primitive::NegMulAdd => {
            (x == 0.0 || y == 0.0) && (x * y).is_nan()
        }
        _ => false,
    }
}

impl Frame<'_> {
    fn bind(&mut self, values: &[Value], words: &[u32]) {
        assert_eq!(values.len(), words.len());
        values.iter().zip(words).for_each(|(value, &word)| self.words[value.index()] = word);
    }
}

impl Lane<'_> {
    fn call(&mut self, id: FunctionId, arguments: &[u32]) -> Vec<u32> {
        for (words, variable) in self.variables.iter_mut().zip(&self.program.variables) {
            if variable.owner == Some(id) {
                words.fill(0);
            }
        }
        let function = self.program.function(id);
        let mut frame = Frame { function, words: vec![0xdead_beef; function.ops.len()] };
        frame.bind(&function.params, arguments);
        self.block(&mut frame, &function.body).1
    }

    fn word(&self, frame: &Frame<'_>, value: Value) -> u32 {
        match frame.function.op(value) {
            Op::Const(word) => word,
            Op::Bool(truth) => u32::from(truth).wrapping_neg(),
            Op::Uniform(word) => self.uniforms[word as usize],
            Op::Input(slot) => self.inputs[slot as usize],
            _ => frame.words[value.index()],
        }
    }

    fn words(&self, frame: &Frame<'_>, values: &[Value]) -> Vec<u32> {
        values.iter().map(|&value| self.word(frame, value)).collect()
    }

    fn operation(&self, frame: &Frame<'_>, op: Op) -> u32 {
        let element = |words: &[u32], index| words[clamped(words, self.word(frame, index))];
        match op {
            Op::Primitive(primitive, operands) => {
                let words = operands.map(|operand| self.word(frame, operand));
                self.is_open.update(|is_open| is_open || leans_on_zero(primitive, words));
                primitive.apply(words)
            }
            Op::Math(function, operands) => {
                let b = Builder::new();
                b.known(b.math(function, &operands.map(|operand| b.constant(self.word(frame, operand))))).unwrap()
            }
            Op::Load(variable, index) => element(&self.variables[variable.0 as usize], index),
            Op::Read(Memory::Table(table), index) => element(&self.program.tables[table as usize], index),
            Op::Read(Memory::Uniforms { first, len }, index) => {
                element(&self.uniforms[first as usize..][..len as usize], index)
            }
            _ => panic!("one lane cannot evaluate {op:?}"),
        }
    }

    fn block(&mut self, frame: &mut Frame<'_>, block: &Block) -> Outcome {
        for statement in &block.statements {
            match self.statement(frame, statement) {
                (None, words) => frame.bind(statement.results(), &words),
                leaving => return leaving,
            }
        }
        (block.end.exit, self.words(frame, &block.end.values))
    }

    fn statement(&mut self, frame: &mut Frame<'_>, statement: &Statement) -> Outcome {
        let arriving = |(exit, words): Outcome, label| (exit.filter(|&exit| exit != label), words);
        match statement {
            Statement::Let(value) => (None, vec![self.operation(frame, frame.function.op(*value))]),
            &Statement::Store { variable, index, value } => {
                let (index, word) = (self.word(frame, index), self.word(frame, value));
                let words = &mut self.variables[variable.0 as usize];
                let index = clamped(words, index);
                words[index] = word;
                (None, Vec::new())
            }
            Statement::Clear { variable, words } => {
                self.variables[variable.0 as usize][words.start as usize..words.end as usize].fill(0);
                (None, Vec::new())
            }
            &Statement::Output { slot, value } => {
                self.outputs[slot as usize] = self.word(frame, value);
                (None, Vec::new())
            }
            Statement::If(branch) => {
                self.block(frame, &branch.arms[usize::from(self.word(frame, branch.condition) == 0)])
            }
            Statement::Scope(scope) => arriving(self.block(frame, &scope.body), scope.label),
            Statement::Loop(repeat) => {
                let mut outcome = (None, self.words(frame, &repeat.initial));
                while outcome.0.is_none() {
                    frame.bind(&repeat.params, &outcome.1);
                    outcome = self.block(frame, &repeat.body);
                }
                arriving(outcome, repeat.label)
            }
            Statement::Call(call) => (None, self.call(call.function, &self.words(frame, &call.arguments))),
            Statement::Sample(_) => panic!("one lane cannot sample"),
        }
    }
}
