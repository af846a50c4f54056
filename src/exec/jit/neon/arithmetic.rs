//! Chooses the instructions for each primitive. Minima, maxima, conversions and shifts are defined as x86 does them, and
//! take several here.

use super::Neon;
use super::encode::{Binary, Shift, Unary};
use crate::exec::jit::registers::Registers;
use crate::exec::jit::schedule::Piece;
use crate::exec::jit::target::Arithmetic;
use crate::exec::tape::{Instruction, Register, Side, Tape};
use crate::ir::Primitive;

const SIGN: u32 = 1 << 31;

/// For each register, whether it holds only results of arithmetic, which are never signalling NaNs.
pub fn quiet_registers(tape: &Tape) -> Vec<bool> {
    use Primitive::*;
    let mut is_quiet: Vec<bool> =
        tape.registers.iter().map(|info| info.constant.is_some_and(|word| !f32::from_bits(word).is_nan())).collect();
    for instruction in &tape.instructions {
        let Instruction::Compute { primitive, to, from: [a, b, _] } = *instruction else { continue };
        let quiet = |register: Register| is_quiet[register.0 as usize];
        // Only moves and selections write a register twice, so one pass is enough.
        is_quiet[to.0 as usize] = match primitive {
            Add | Sub | Mul | Div | MulAdd | MulSub | NegMulAdd | Sqrt | Floor | Ceil | Trunc | RoundEven | FromInt => {
                true
            }
            MinOrSecond | MaxOrSecond => quiet(b),
            BitAnd => quiet(a) && tape.info(b).constant == Some(!SIGN),
            BitXor => quiet(a) && tape.info(b).constant == Some(SIGN),
            _ => false,
        };
    }
    is_quiet
}

fn constant(r: &Registers<'_, Neon>, piece: Piece) -> Option<u32> {
    r.tape.info(piece.register()).constant
}

impl Arithmetic for Neon {
    fn compute(r: &mut Registers<'_, Self>, primitive: Primitive, to: Piece, [a, b, c]: [Piece; 3]) {
        match primitive {
            Primitive::Add => binary(r, Binary::Fadd, to, a, b),
            Primitive::Sub => binary(r, Binary::Fsub, to, a, b),
            Primitive::Mul => binary(r, Binary::Fmul, to, a, b),
            Primitive::Div => binary(r, Binary::Fdiv, to, a, b),
            Primitive::MulAdd => accumulate(r, Binary::Fmla, to, [a, b], c),
            Primitive::NegMulAdd => accumulate(r, Binary::Fmls, to, [a, b], c),
            Primitive::MulSub => {
                let ([a, b, c], sum) = ([a, b, c].map(|piece| r.in_register(piece)), r.temporary(false));
                r.target.asm.unary(Unary::Fneg, sum, c);
                r.target.asm.binary(Binary::Fmla, sum, a, b);
                r.define(to, sum);
            }
            Primitive::Sqrt => unary(r, Unary::Fsqrt, to, a),
            Primitive::Floor => unary(r, Unary::Frintm, to, a),
            Primitive::Ceil => unary(r, Unary::Frintp, to, a),
            Primitive::Trunc => unary(r, Unary::Frintz, to, a),
            Primitive::RoundEven => unary(r, Unary::Frintn, to, a),
            Primitive::MinOrSecond | Primitive::MaxOrSecond => or_second(r, primitive, to, a, b),
            Primitive::ToInt => truncate(r, to, a),
            Primitive::FromInt => unary(r, Unary::Scvtf, to, a),
            Primitive::IntAdd => binary(r, Binary::Add, to, a, b),
            Primitive::IntSub => binary(r, Binary::Sub, to, a, b),
            Primitive::IntMul => binary(r, Binary::Mul, to, a, b),
            Primitive::IntMin => binary(r, Binary::Smin, to, a, b),
            Primitive::IntMax => binary(r, Binary::Smax, to, a, b),
            Primitive::UintMin => binary(r, Binary::Umin, to, a, b),
            Primitive::UintMax => binary(r, Binary::Umax, to, a, b),
            // These need no register for the constant, and change only the bits that they should, even in a NaN.
            Primitive::BitAnd if constant(r, b) == Some(!SIGN) => unary(r, Unary::Fabs, to, a),
            Primitive::BitXor if constant(r, b) == Some(SIGN) => unary(r, Unary::Fneg, to, a),
            Primitive::BitXor | Primitive::Xor if constant(r, b) == Some(u32::MAX) => unary(r, Unary::Mvn, to, a),
            Primitive::BitAnd | Primitive::And => binary(r, Binary::And, to, a, b),
            Primitive::BitOr | Primitive::Or => binary(r, Binary::Orr, to, a, b),
            Primitive::BitXor | Primitive::Xor => binary(r, Binary::Eor, to, a, b),
            Primitive::AndNot => binary(r, Binary::Bic, to, a, b),
            Primitive::ShiftLeft => shift(r, Shift::Shl, to, a, b),
            Primitive::ShiftRight => shift(r, Shift::Ushr, to, a, b),
            Primitive::ShiftRightSigned => shift(r, Shift::Sshr, to, a, b),
            Primitive::Select => select(r, to, a, b, c),
            Primitive::Less => binary(r, Binary::Fcmgt, to, b, a),
            Primitive::LessEqual => binary(r, Binary::Fcmge, to, b, a),
            Primitive::Equal => binary(r, Binary::Fcmeq, to, a, b),
            Primitive::NotEqual => {
                binary(r, Binary::Fcmeq, to, a, b);
                let equal = r.in_register(to);
                r.target.asm.unary(Unary::Mvn, equal, equal);
            }
            Primitive::IntEqual => binary(r, Binary::Cmeq, to, a, b),
            Primitive::IntLess => binary(r, Binary::Cmgt, to, b, a),
            Primitive::Not => unreachable!("the tape writes it as Xor"),
        }
    }

    fn swizzle(r: &mut Registers<'_, Self>, to: Piece, from: Piece, side: Side) {
        let opcode = match side {
            Side::Left => Binary::Trn1,
            Side::Right => Binary::Trn2,
            Side::Lower => Binary::Zip1Pairs,
            Side::Upper => Binary::Zip2Pairs,
        };
        binary(r, opcode, to, from, from);
    }
}

fn unary(r: &mut Registers<'_, Neon>, opcode: Unary, to: Piece, from: Piece) {
    let (from, to) = (r.in_register(from), r.destination(to));
    r.target.asm.unary(opcode, to, from);
}

fn binary(r: &mut Registers<'_, Neon>, opcode: Binary, to: Piece, first: Piece, second: Piece) {
    let (first, second, to) = (r.in_register(first), r.in_register(second), r.destination(to));
    r.target.asm.binary(opcode, to, first, second);
}

/// An instruction that reads its destination, which starts as `overwritten`.
fn accumulate(r: &mut Registers<'_, Neon>, opcode: Binary, to: Piece, operands: [Piece; 2], overwritten: Piece) {
    let [first, second] = operands.map(|piece| r.in_register(piece));
    let result = if overwritten == to { r.in_register(to) } else { r.expendable(overwritten) };
    r.target.asm.binary(opcode, result, first, second);
    r.define(to, result);
}

/// There is a form that overwrites each operand. One that is spent, or has to be loaded anyway, needs no copy.
fn select(r: &mut Registers<'_, Neon>, to: Piece, condition: Piece, yes: Piece, no: Piece) {
    let is_spent = |piece| piece == to || r.place(piece).is_some_and(|register| r.is_expendable(register));
    let choices = [no, yes, condition];
    let chosen = choices.into_iter().find(|&piece| is_spent(piece));
    match chosen.or(choices.into_iter().find(|&piece| r.place(piece).is_none())) {
        Some(piece) if piece == condition => accumulate(r, Binary::Bsl, to, [yes, no], condition),
        Some(piece) if piece == yes => accumulate(r, Binary::Bif, to, [no, condition], yes),
        _ => accumulate(r, Binary::Bit, to, [yes, condition], no),
    }
}

/// Arm's own minima and maxima order the two zeros, and treat a NaN alike in both operands. They serve only beside a
/// constant that rules out a difference.
fn or_second(r: &mut Registers<'_, Neon>, primitive: Primitive, to: Piece, a: Piece, b: Piece) {
    let is_min = primitive == Primitive::MinOrSecond;
    let (keeping_nan, dropping_nan) =
        if is_min { (Binary::Fmin, Binary::Fminnm) } else { (Binary::Fmax, Binary::Fmaxnm) };
    // Of two zeros the second must win, as this one does on Arm. The other loses, and so may stand first.
    let winning_zero = if is_min { SIGN } else { 0 };
    let is_number_but =
        |piece, zero| constant(r, piece).is_some_and(|word| word != zero && !f32::from_bits(word).is_nan());
    let is_quiet = |piece: Piece| r.target.is_quiet[piece.register().0 as usize];
    if is_number_but(a, winning_zero) && is_quiet(b) {
        return binary(r, keeping_nan, to, a, b);
    }
    if is_number_but(b, winning_zero ^ SIGN) && is_quiet(a) {
        return binary(r, dropping_nan, to, a, b);
    }
    let (a, b, result) = (r.in_register(a), r.in_register(b), r.temporary(false));
    let (greater, lesser) = if is_min { (b, a) } else { (a, b) };
    r.target.asm.binary(Binary::Fcmgt, result, greater, lesser);
    r.target.asm.binary(Binary::Bsl, result, a, b);
    r.define(to, result);
}

/// Arm saturates, and gives 0 for NaN, where the primitive gives `i32::MIN`. So that replaces what does not fit.
fn truncate(r: &mut Registers<'_, Neon>, to: Piece, from: Piece) {
    let (from, [lowest, result]) = (r.in_register(from), [(); 2].map(|()| r.temporary(false)));
    let asm = &mut r.target.asm;
    asm.fill(lowest, (i32::MIN as f32).to_bits());
    asm.binary(Binary::Facgt, result, lowest, from);
    asm.binary(Binary::Bsl, result, from, lowest);
    asm.unary(Unary::Fcvtzs, result, result);
    r.define(to, result);
}

/// Arm reads only the low byte of a count, and shifts right if that is negative.
fn shift(r: &mut Registers<'_, Neon>, kind: Shift, to: Piece, from: Piece, count: Piece) {
    let from = r.in_register(from);
    if let Some(bits @ 1..32) = constant(r, count) {
        let to = r.destination(to);
        return r.target.asm.shift(kind, to, from, bits);
    }
    let (count, result) = (r.in_register(count), r.temporary(false));
    let asm = &mut r.target.asm;
    asm.fill(result, u32::BITS);
    asm.binary(Binary::Umin, result, result, count);
    if kind != Shift::Shl {
        asm.unary(Unary::Neg, result, result);
    }
    asm.binary(if kind == Shift::Sshr { Binary::Sshl } else { Binary::Ushl }, result, from, result);
    r.define(to, result);
}
