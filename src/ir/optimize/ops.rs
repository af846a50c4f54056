//! Adds operations to a finished function. Unlike a [`Builder`](crate::ir::Builder), it folds, shares and moves nothing.

use crate::ir::{Op, Primitive, Statement, Value, padded};

/// One function's operations. A method that takes `out` also adds the statement that computes its value there.
pub(super) struct Ops<'a>(pub &'a mut Vec<Op>);

impl Ops<'_> {
    pub fn get(&self, value: Value) -> Op {
        self.0[value.index()]
    }

    /// Gives what made the value before.
    pub fn replace(&mut self, value: Value, op: Op) -> Op {
        std::mem::replace(&mut self.0[value.index()], op)
    }

    pub fn add(&mut self, op: Op) -> Value {
        self.0.push(op);
        Value(self.0.len() as u32 - 1)
    }

    pub fn constant(&mut self, word: u32) -> Value {
        self.add(Op::Const(word))
    }

    /// For anything but a leaf, a parameter or a result.
    pub fn compute(&mut self, op: Op, out: &mut Vec<Statement>) -> Value {
        let value = self.add(op);
        out.push(Statement::Let(value));
        value
    }

    pub fn primitive(&mut self, primitive: Primitive, operands: &[Value], out: &mut Vec<Statement>) -> Value {
        self.compute(Op::Primitive(primitive, padded(operands)), out)
    }

    pub fn with_constant(&mut self, primitive: Primitive, value: Value, word: u32, out: &mut Vec<Statement>) -> Value {
        let constant = self.constant(word);
        self.primitive(primitive, &[value, constant], out)
    }
}
