//! Writes a function. Operations are folded, shared and lifted out of loops as they are added.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    Axis, Block, Call, End, Function, FunctionId, If, Label, Lookup, Loop, Math, Memory, Op, Primitive, Sample,
    SourceLine, Statement, Value, VariableId, math, simplify,
};

/// A value, or a constant written as a Rust number.
pub trait Operand: Copy {
    fn value(self, builder: &Builder) -> Value;
}

impl Operand for Value {
    fn value(self, _: &Builder) -> Value {
        self
    }
}

impl Operand for u32 {
    fn value(self, builder: &Builder) -> Value {
        builder.emit(Op::Const(self))
    }
}

impl Operand for i32 {
    fn value(self, builder: &Builder) -> Value {
        (self as u32).value(builder)
    }
}

impl Operand for f32 {
    fn value(self, builder: &Builder) -> Value {
        self.to_bits().value(builder)
    }
}

impl Operand for bool {
    fn value(self, builder: &Builder) -> Value {
        builder.emit(Op::Bool(self))
    }
}

/// Its methods take `&self`, so that calls nest: `b.add(b.mul(x, 2.0), y)`.
pub struct Builder {
    state: RefCell<State>,
    expands_math: bool,
}

struct State {
    ops: Vec<Op>,
    homes: Vec<Home>,
    known: FxHashMap<Op, Value>,
    open: Vec<OpenBlock>,
    params: Vec<Value>,
    serials: u32,
}

/// The block in which a value was made.
#[derive(Clone, Copy)]
struct Home {
    depth: u32,
    serial: u32,
    is_draw_invariant: bool,
}

struct OpenBlock {
    serial: u32,
    is_loop: bool,
    statements: Vec<Statement>,
}

impl State {
    fn define(&mut self, op: Op, depth: usize, is_draw_invariant: bool) -> Value {
        self.ops.push(op);
        self.homes.push(Home { depth: depth as u32, serial: self.open[depth].serial, is_draw_invariant });
        Value(self.ops.len() as u32 - 1)
    }

    fn is_visible(&self, value: Value) -> bool {
        let home = self.homes[value.index()];
        self.open.get(home.depth as usize).is_some_and(|block| block.serial == home.serial)
    }

    fn insert(&mut self, op: Op) -> Value {
        let is_load = matches!(op, Op::Load(..));
        if !is_load && let Some(&value) = self.known.get(&op).filter(|&&value| self.is_visible(value)) {
            return value;
        }
        let (mut earliest, mut is_draw_invariant) =
            (0, !matches!(op, Op::Input(_) | Op::Load(..) | Op::Derivative(..)));
        for operand in op.operands() {
            let home = self.homes[operand.index()];
            earliest = earliest.max(home.depth as usize);
            is_draw_invariant &= home.is_draw_invariant;
        }
        let innermost = self.open.len() - 1;
        let depth = match op {
            _ if is_draw_invariant || op.is_leaf() => earliest.min(innermost),
            Op::Load(..) | Op::Derivative(..) => innermost,
            _ => (earliest..innermost).find(|&depth| self.open[depth + 1].is_loop).unwrap_or(innermost),
        };
        let value = self.define(op, depth, is_draw_invariant);
        if !op.is_leaf() {
            self.open[depth].statements.push(Statement::Let(value));
        }
        self.known.insert(op, value);
        value
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! operations {
    ($kind:ident: $($method:ident $name:ident($($operand:ident),+);)*) => {$(
        pub fn $method(&self, $($operand: impl Operand),+) -> Value {
            self.emit(Op::$kind($kind::$name, padded(&[$($operand.value(self)),+])))
        }
    )*};
}

/// Three operands, the first standing in for those that are missing.
pub(crate) fn padded<T: Copy>(operands: &[T]) -> [T; 3] {
    std::array::from_fn(|position| *operands.get(position).unwrap_or(&operands[0]))
}

impl Builder {
    pub fn new() -> Self {
        let outermost = OpenBlock { serial: 0, is_loop: false, statements: Vec::new() };
        let state = State {
            ops: Vec::new(),
            homes: Vec::new(),
            known: FxHashMap::default(),
            open: vec![outermost],
            params: Vec::new(),
            serials: 0,
        };
        Self { state: RefCell::new(state), expands_math: false }
    }

    /// A builder that writes each [`Math`] function as primitives.
    pub(super) fn expanding_math() -> Self {
        Self { expands_math: true, ..Self::new() }
    }

    pub fn finish(self, results: Vec<Value>) -> Function {
        let body = self.close(End::yielding(results));
        let State { ops, params, .. } = self.state.into_inner();
        Function { ops, params, body }
    }

    pub fn emit(&self, op: Op) -> Value {
        let op = simplify::canonical(self, op);
        if let Some(value) = simplify::simplified(self, op) {
            return value;
        }
        match op {
            Op::Math(function, operands) if self.expands_math => math::expand(self, function, operands),
            _ => self.state.borrow_mut().insert(op),
        }
    }

    pub fn primitive(&self, primitive: Primitive, operands: &[Value]) -> Value {
        self.emit(Op::Primitive(primitive, padded(operands)))
    }

    pub fn math(&self, function: Math, operands: &[Value]) -> Value {
        self.emit(Op::Math(function, padded(operands)))
    }

    pub fn op(&self, value: Value) -> Op {
        self.state.borrow().ops[value.index()]
    }

    /// The word, if it is known already; all ones for true.
    pub fn known(&self, value: Value) -> Option<u32> {
        match self.op(value) {
            Op::Const(word) => Some(word),
            Op::Bool(truth) => Some(u32::from(truth).wrapping_neg()),
            _ => None,
        }
    }

    /// Whether the value is the same for a whole draw: it depends on nothing but constants, uniforms and textures.
    pub(super) fn is_draw_invariant(&self, value: Value) -> bool {
        self.state.borrow().homes[value.index()].is_draw_invariant
    }

    /// Whether the value can be used in the open block.
    pub(super) fn is_visible(&self, value: Value) -> bool {
        self.state.borrow().is_visible(value)
    }

    pub fn constant(&self, constant: impl Operand) -> Value {
        constant.value(self)
    }

    pub fn uniform(&self, word: u32) -> Value {
        self.emit(Op::Uniform(word))
    }

    pub fn input(&self, slot: u32) -> Value {
        self.emit(Op::Input(slot))
    }

    pub fn read(&self, memory: Memory, index: impl Operand) -> Value {
        self.emit(Op::Read(memory, index.value(self)))
    }

    pub fn load(&self, variable: VariableId, index: impl Operand) -> Value {
        self.emit(Op::Load(variable, index.value(self)))
    }

    pub fn derivative(&self, axis: Axis, value: Value) -> Value {
        self.emit(Op::Derivative(axis, value))
    }

    operations! { Primitive:
        add Add(x, y); sub Sub(x, y); mul Mul(x, y); div Div(x, y); sqrt Sqrt(x);
        mul_add MulAdd(x, y, z); mul_sub MulSub(x, y, z); neg_mul_add NegMulAdd(x, y, z);
        floor Floor(x); ceil Ceil(x); trunc Trunc(x); round_even RoundEven(x);
        min_or_second MinOrSecond(x, y); max_or_second MaxOrSecond(x, y);
        to_int ToInt(x); int_to_float FromInt(a);
        int_add IntAdd(a, b); int_sub IntSub(a, b); int_mul IntMul(a, b);
        int_min IntMin(a, b); int_max IntMax(a, b); uint_min UintMin(a, b); uint_max UintMax(a, b);
        bit_and BitAnd(a, b); bit_or BitOr(a, b); bit_xor BitXor(a, b);
        shift_left ShiftLeft(a, b); shift_right ShiftRight(a, b); shift_right_signed ShiftRightSigned(a, b);
        select Select(condition, yes, no);
        less Less(x, y); less_equal LessEqual(x, y); equal Equal(x, y); not_equal NotEqual(x, y);
        int_equal IntEqual(a, b); int_less IntLess(a, b);
        and And(p, q); and_not AndNot(p, q); or Or(p, q); xor Xor(p, q); not Not(p);
    }

    operations! { Math:
        neg Neg(x); abs Abs(x); min Min(x, y); max Max(x, y); inverse_sqrt InverseSqrt(x);
        sin Sin(x); cos Cos(x); atan2 Atan2(y, x); exp2 Exp2(x); log2 Log2(x); pow Pow(x, y);
        mix Mix(x, y, share);
        to_uint ToUint(x); uint_to_float FromUint(a); int_div IntDiv(a, b); uint_div UintDiv(a, b);
    }

    pub fn param(&self) -> Value {
        let value = self.bound();
        self.state.borrow_mut().params.push(value);
        value
    }

    /// A new parameter or result, visible in the innermost open block.
    pub fn bound(&self) -> Value {
        let mut state = self.state.borrow_mut();
        let depth = state.open.len() - 1;
        state.define(Op::Bound, depth, false)
    }

    pub fn bounds(&self, count: usize) -> Vec<Value> {
        (0..count).map(|_| self.bound()).collect()
    }

    pub fn label(&self) -> Label {
        let mut state = self.state.borrow_mut();
        state.serials += 1;
        Label(state.serials)
    }

    /// Starts a block, which [`close`](Self::close) returns.
    pub fn open(&self) {
        self.open_block(false);
    }

    pub fn open_loop(&self) {
        self.open_block(true);
    }

    fn open_block(&self, is_loop: bool) {
        let serial = self.label().0;
        self.state.borrow_mut().open.push(OpenBlock { serial, is_loop, statements: Vec::new() });
    }

    pub fn close(&self, end: End) -> Block {
        let block = self.state.borrow_mut().open.pop().expect("a block is open");
        Block { statements: block.statements, end }
    }

    pub fn push(&self, statement: Statement) {
        self.state.borrow_mut().open.last_mut().expect("a block is open").statements.push(statement);
    }

    /// Moves a statement of a closed block into the open one.
    pub(super) fn adopt(&self, statement: Statement) {
        let mut state = self.state.borrow_mut();
        let depth = state.open.len() - 1;
        let home = Home { depth: depth as u32, serial: state.open[depth].serial, is_draw_invariant: false };
        statement.results().iter().for_each(|value| state.homes[value.index()] = home);
        state.open[depth].statements.push(statement);
    }

    pub fn store(&self, variable: VariableId, index: impl Operand, value: impl Operand) {
        self.push(Statement::Store { variable, index: index.value(self), value: value.value(self) });
    }

    pub fn clear(&self, variable: VariableId, words: Range<u32>) {
        self.push(Statement::Clear { variable, words });
    }

    pub fn output(&self, slot: u32, value: impl Operand) {
        self.push(Statement::Output { slot, value: value.value(self) });
    }

    pub fn call(&self, function: FunctionId, arguments: Vec<Value>, result_count: usize) -> Vec<Value> {
        let results = self.bounds(result_count);
        self.push(Statement::Call(Box::new(Call { function, arguments, results: results.clone() })));
        results
    }

    pub fn sample(&self, lookup: Lookup) -> [Value; 4] {
        let results = std::array::from_fn(|_| self.bound());
        self.push(Statement::Sample(Box::new(Sample { lookup, results: results.to_vec() })));
        results
    }

    /// `if` with `else`, each giving the same number of words. An arm that no lane takes is jumped over.
    pub fn branch(
        &self,
        condition: Value,
        yes: impl FnOnce() -> Vec<Value>,
        no: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        if let Some(truth) = self.known(condition) {
            return if truth != 0 { yes() } else { no() };
        }
        self.open();
        let yes = self.close(End::yielding(yes()));
        self.open();
        let no = self.close(End::yielding(no()));
        let results = self.bounds(yes.end.values.len());
        self.push(Statement::If(Box::new(If { condition, arms: [yes, no], results: results.clone() })));
        results
    }

    /// Leaves `label`, with `values` as its results, in the lanes where `condition` holds.
    pub fn leave_if(&self, condition: Value, label: Label, values: Vec<Value>) {
        self.push(Statement::leave_if(condition, label, values));
    }

    /// A loop whose `body` takes its label and parameters, and gives the next parameters.
    pub fn repeat(
        &self,
        line: SourceLine,
        initial: Vec<Value>,
        result_count: usize,
        body: impl FnOnce(Label, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let label = self.label();
        self.open_loop();
        let params = self.bounds(initial.len());
        let body = self.close(End::yielding(body(label, &params)));
        let results = self.bounds(result_count);
        self.push(Statement::Loop(Box::new(Loop { label, params, initial, body, results: results.clone(), line })));
        results
    }
}
