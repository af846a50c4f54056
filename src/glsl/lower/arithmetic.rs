//! Operators, comparisons, conversions and derivatives.

use spirv::Op;

use super::function::{Lowering, Words};
use super::matrices::Matrix;
use super::module::Id;
use super::{Result, unsupported};
use crate::ir::{Axis, Builder, Value, padded};

/// Applies `one` to each component; a scalar serves for all. None if `one` does not know the operation.
pub fn componentwise(arguments: &[Words], one: impl Fn(&[Value]) -> Option<Value>) -> Option<Vec<Value>> {
    let len = arguments.iter().map(|words| words.len()).max()?;
    let component = |at: usize| arguments.iter().map(|words| words[at.min(words.len() - 1)]).collect::<Vec<_>>();
    (0..len).map(|at| one(&component(at))).collect()
}

impl Lowering<'_> {
    pub fn arithmetic(&mut self, op: Op, ty: Id, id: Id, operands: &[Id]) -> Result<Vec<Value>> {
        let (b, arguments) = (self.b, self.all_words(operands)?);
        let matrix = |position: usize| -> Result<Matrix> {
            let (ty, words) = self.typed(operands[position])?;
            Ok(Matrix::new(&words, self.module.elements(ty).map_or(1, |(_, columns)| columns as usize)))
        };
        let truths = || arguments[0].iter().map(|&word| b.is_nonzero(word));
        let words = match op {
            Op::Dot => Some(vec![b.dot(&arguments[0], &arguments[1])]),
            Op::Any => truths().reduce(|p, q| b.or(p, q)).map(|any| vec![b.word_of(any)]),
            Op::All => truths().reduce(|p, q| b.and(p, q)).map(|all| vec![b.word_of(all)]),
            Op::Transpose => Some(matrix(0)?.transposed().words()),
            Op::MatrixTimesMatrix => Some(matrix(0)?.times(b, &matrix(1)?).words()),
            Op::MatrixTimesVector => Some(matrix(0)?.times(b, &Matrix::new(&arguments[1], 1)).words()),
            Op::VectorTimesMatrix => Some(Matrix::new(&arguments[0], 1).transposed().times(b, &matrix(1)?).words()),
            Op::OuterProduct => {
                Some(Matrix::new(&arguments[0], 1).times(b, &Matrix::new(&arguments[1], 1).transposed()).words())
            }
            Op::FAdd | Op::FSub if let Some(fused) = self.fused(op, operands, &arguments) => Some(fused),
            _ => componentwise(&arguments, |operands| component(b, op, operands)),
        };
        if let (Op::FMul | Op::VectorTimesScalar, [x, y]) = (op, &arguments[..]) {
            self.factors.insert(id, [x.clone(), y.clone()]);
        }
        self.module.words(ty)?;
        words.map_or_else(|| unsupported(format!("the operation {op:?} is not supported")), Ok)
    }

    /// Fusing is decided here, from the text alone, so that a function gives the same bits wherever it is inlined: hashed
    /// noise tears otherwise. A difference of two products is left alone, so that it is zero when they are equal.
    fn fused(&self, op: Op, operands: &[Id], arguments: &[Words]) -> Option<Vec<Value>> {
        let (factors, other, position) = match [0, 1].map(|position| self.factors.get(&operands[position])) {
            [Some(_), Some(_)] if op == Op::FSub => return None,
            [_, Some(factors)] => (factors, &arguments[0], 1),
            [Some(factors), _] => (factors, &arguments[1], 0),
            [None, None] => return None,
        };
        let fuse = match (op, position) {
            (Op::FAdd, _) => Builder::mul_add,
            (_, 0) => Builder::mul_sub,
            _ => Builder::neg_mul_add,
        };
        componentwise(&[factors[0].clone(), factors[1].clone(), other.clone()], |v| {
            Some(fuse(self.b, v[0], v[1], v[2]))
        })
    }
}

fn component(b: &Builder, op: Op, operands: &[Value]) -> Option<Value> {
    let [x, y, z] = padded(operands);
    // GPUs use the low five bits of a shift's count.
    let count = || b.bit_and(y, 31);
    Some(match op {
        Op::FNegate => b.neg(x),
        Op::FAdd => b.add(x, y),
        Op::FSub => b.sub(x, y),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => b.mul(x, y),
        Op::FDiv => b.div(x, y),
        Op::FMod => b.modulo(x, y),
        Op::SNegate => b.int_sub(0, x),
        Op::IAdd => b.int_add(x, y),
        Op::ISub => b.int_sub(x, y),
        Op::IMul => b.int_mul(x, y),
        Op::SDiv => b.int_div(x, y),
        Op::UDiv => b.uint_div(x, y),
        // GLSL leaves negative operands open, and most GPUs give C's remainder.
        Op::SMod | Op::SRem => b.int_sub(x, b.int_mul(b.int_div(x, y), y)),
        Op::UMod => b.int_sub(x, b.int_mul(b.uint_div(x, y), y)),
        Op::ShiftLeftLogical => b.shift_left(x, count()),
        Op::ShiftRightLogical => b.shift_right(x, count()),
        Op::ShiftRightArithmetic => b.shift_right_signed(x, count()),
        Op::BitwiseAnd => b.bit_and(x, y),
        Op::BitwiseOr => b.bit_or(x, y),
        Op::BitwiseXor => b.bit_xor(x, y),
        Op::Not => b.bit_xor(x, u32::MAX),
        Op::BitCount => bit_count(b, x),
        Op::BitReverse => bit_reverse(b, x),
        Op::BitFieldUExtract => b.shift_right(field_at_top(b, x, y, z), b.int_sub(32, z)),
        Op::BitFieldSExtract => {
            b.select(b.int_equal(z, 0), 0, b.shift_right_signed(field_at_top(b, x, y, z), b.int_sub(32, z)))
        }
        Op::BitFieldInsert => {
            let field = b.shift_left(b.int_sub(b.shift_left(1, operands[3]), 1), z);
            b.bit_xor(x, b.bit_and(b.bit_xor(x, b.shift_left(y, z)), field))
        }
        Op::ConvertFToS => b.to_int(x),
        Op::ConvertFToU => b.to_uint(x),
        Op::ConvertSToF => b.int_to_float(x),
        Op::ConvertUToF => b.uint_to_float(x),
        Op::Select => b.select(b.is_nonzero(x), y, z),
        Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => b.derivative(Axis::X, x),
        Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => b.derivative(Axis::Y, x),
        Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => {
            b.add(b.abs(b.derivative(Axis::X, x)), b.abs(b.derivative(Axis::Y, x)))
        }
        _ => b.word_of(truth(b, op, x, y)?),
    })
}

fn truth(b: &Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    Some(match op {
        Op::FOrdEqual => b.equal(x, y),
        Op::FUnordNotEqual | Op::FOrdNotEqual => b.not_equal(x, y),
        Op::FOrdLessThan => b.less(x, y),
        Op::FOrdGreaterThan => b.less(y, x),
        Op::FOrdLessThanEqual => b.less_equal(x, y),
        Op::FOrdGreaterThanEqual => b.less_equal(y, x),
        Op::IsNan => b.is_nan(x),
        Op::IsInf => b.equal(b.abs(x), f32::INFINITY),
        Op::IEqual => b.int_equal(x, y),
        Op::INotEqual => b.not(b.int_equal(x, y)),
        Op::SLessThan => b.int_less(x, y),
        Op::SGreaterThan => b.int_less(y, x),
        Op::SLessThanEqual => b.not(b.int_less(y, x)),
        Op::SGreaterThanEqual => b.not(b.int_less(x, y)),
        Op::ULessThan => b.uint_less(x, y),
        Op::UGreaterThan => b.uint_less(y, x),
        Op::ULessThanEqual => b.not(b.uint_less(y, x)),
        Op::UGreaterThanEqual => b.not(b.uint_less(x, y)),
        Op::LogicalNot => b.not(b.is_nonzero(x)),
        Op::LogicalAnd => b.and(b.is_nonzero(x), b.is_nonzero(y)),
        Op::LogicalOr => b.or(b.is_nonzero(x), b.is_nonzero(y)),
        Op::LogicalNotEqual => b.xor(b.is_nonzero(x), b.is_nonzero(y)),
        Op::LogicalEqual => b.not(b.xor(b.is_nonzero(x), b.is_nonzero(y))),
        _ => return None,
    })
}

fn field_at_top(b: &Builder, word: Value, offset: Value, bits: Value) -> Value {
    b.shift_left(word, b.int_sub(32, b.int_add(offset, bits)))
}

/// Each pair is a width, and the lower halves of all the fields twice as wide.
const HALVES: [(u32, u32); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

pub fn bit_count(b: &Builder, word: Value) -> Value {
    HALVES
        .iter()
        .fold(word, |sums, &(width, low)| b.int_add(b.bit_and(sums, low), b.bit_and(b.shift_right(sums, width), low)))
}

fn bit_reverse(b: &Builder, word: Value) -> Value {
    HALVES.iter().fold(word, |word, &(width, low)| {
        b.bit_or(b.shift_left(b.bit_and(word, low), width), b.bit_and(b.shift_right(word, width), low))
    })
}
