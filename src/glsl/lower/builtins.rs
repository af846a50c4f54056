//! GLSL's built-in functions, by the formulas of its specification.

use std::f32::consts::{LOG2_E, PI};

use spirv::GlslStd450Op as Function;

use super::arithmetic::{bit_count, componentwise};
use super::function::{Lowering, Words};
use super::matrices::Matrix;
use super::module::Id;
use super::{Result, unsupported};
use crate::ir::{Builder, Math, Value, padded};

impl Lowering<'_> {
    pub fn builtin(&mut self, number: u32, arguments: &[Id]) -> Result<Vec<Value>> {
        let b = self.b;
        let Some(function) = Function::from_u32(number) else { return unsupported("this function is not supported") };
        if let Function::Modf | Function::ModfStruct = function {
            let words = self.words(arguments[0])?;
            let wholes: Vec<Value> = words.iter().map(|&x| b.trunc(x)).collect();
            let mut fractions: Vec<Value> = words.iter().zip(&wholes).map(|(&x, &whole)| b.sub(x, whole)).collect();
            match arguments.get(1) {
                Some(&pointer) => self.store(self.pointer(pointer)?, &wholes),
                None => fractions.extend(wholes),
            }
            return Ok(fractions);
        }
        let arguments = self.all_words(arguments)?;
        let words = (geometric(b, function, &arguments).or_else(|| packing(b, function, &arguments[0])))
            .or_else(|| componentwise(&arguments, |operands| component(b, function, padded(operands))));
        words.map_or_else(|| unsupported(format!("the function {function:?} is not supported")), Ok)
    }
}

fn component(b: &Builder, function: Function, [x, y, z]: [Value; 3]) -> Option<Value> {
    Some(match function {
        Function::Round | Function::RoundEven => b.round_even(x),
        Function::Trunc => b.trunc(x),
        Function::Floor => b.floor(x),
        Function::Ceil => b.ceil(x),
        Function::Fract => b.fract(x),
        Function::FAbs => b.abs(x),
        Function::SAbs => b.int_max(x, b.int_sub(0, x)),
        Function::FSign => b.sign(x),
        Function::SSign => b.int_min(b.int_max(x, -1), 1),
        Function::Radians => b.mul(x, PI / 180.0),
        Function::Degrees => b.mul(x, 180.0 / PI),
        Function::Sin => b.sin(x),
        Function::Cos => b.cos(x),
        Function::Tan => b.math(Math::Tan, &[x]),
        Function::Asin => b.math(Math::Asin, &[x]),
        Function::Acos => b.math(Math::Acos, &[x]),
        Function::Atan => b.atan2(x, 1.0),
        Function::Atan2 => b.atan2(x, y),
        Function::Sinh => b.mul(b.sub(b.exp(x), b.exp(b.neg(x))), 0.5),
        Function::Cosh => b.mul(b.add(b.exp(x), b.exp(b.neg(x))), 0.5),
        // In this form a large x gives 1, not infinity over infinity.
        Function::Tanh => b.sub(1.0, b.div(2.0, b.add(b.exp2(b.mul(x, 2.0 * LOG2_E)), 1.0))),
        Function::Asinh => b.times_sign(b.log(b.add(b.abs(x), b.sqrt(b.mul_add(x, x, 1.0)))), x),
        Function::Acosh => b.log(b.add(x, b.sqrt(b.mul_sub(x, x, 1.0)))),
        Function::Atanh => b.mul(b.log(b.div(b.add(1.0, x), b.sub(1.0, x))), 0.5),
        Function::Pow => b.pow(x, y),
        Function::Exp => b.exp(x),
        Function::Log => b.log(x),
        Function::Exp2 => b.exp2(x),
        Function::Log2 => b.log2(x),
        Function::Sqrt => b.sqrt(x),
        Function::InverseSqrt => b.inverse_sqrt(x),
        Function::FMin | Function::NMin => b.min(x, y),
        Function::FMax | Function::NMax => b.max(x, y),
        Function::FClamp | Function::NClamp => b.clamp(x, y, z),
        Function::SMin => b.int_min(x, y),
        Function::SMax => b.int_max(x, y),
        Function::SClamp => b.int_min(b.int_max(x, y), z),
        Function::UMin => b.uint_min(x, y),
        Function::UMax => b.uint_max(x, y),
        Function::UClamp => b.uint_min(b.uint_max(x, y), z),
        Function::FMix => b.mix(x, y, z),
        Function::Step => b.select(b.less_equal(x, y), 1.0, 0.0),
        Function::SmoothStep => b.smoothstep(x, y, z),
        Function::Fma => b.mul_add(x, y, z),
        Function::Ldexp => b.mul(x, b.exp2(b.int_to_float(y))),
        Function::FindILsb => highest_bit(b, b.bit_and(x, b.int_sub(0, x))),
        Function::FindUMsb => highest_bit(b, x),
        Function::FindSMsb => highest_bit(b, b.bit_xor(x, b.shift_right_signed(x, 31))),
        _ => return None,
    })
}

/// -1 for zero.
fn highest_bit(b: &Builder, word: Value) -> Value {
    b.int_sub(bit_count(b, [1, 2, 4, 8, 16].iter().fold(word, |word, &by| b.bit_or(word, b.shift_right(word, by)))), 1)
}

fn length(b: &Builder, vector: &[Value]) -> Value {
    if let [x] = vector { b.abs(*x) } else { b.sqrt(b.dot(vector, vector)) }
}

fn geometric(b: &Builder, function: Function, arguments: &[Words]) -> Option<Vec<Value>> {
    let [u, v, w] = padded(&arguments.iter().map(|words| &words[..]).collect::<Vec<_>>());
    let pairs = || u.iter().copied().zip(v.iter().copied());
    Some(match function {
        Function::Length => vec![length(b, u)],
        Function::Distance => vec![length(b, &pairs().map(|(x, y)| b.sub(x, y)).collect::<Vec<_>>())],
        Function::Normalize => u.iter().map(|&x| b.mul(x, b.inverse_sqrt(b.dot(u, u)))).collect(),
        Function::Cross => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| b.sub(b.mul(u[i], v[j]), b.mul(u[j], v[i]))).to_vec(),
        Function::FaceForward => u.iter().map(|&x| b.select(b.less(b.dot(w, v), 0.0), x, b.neg(x))).collect(),
        Function::Reflect => pairs().map(|(ray, normal)| b.neg_mul_add(b.mul(b.dot(u, v), 2.0), normal, ray)).collect(),
        Function::Refract => {
            let (ratio, cosine) = (w[0], b.dot(u, v));
            let k = b.neg_mul_add(b.mul(ratio, ratio), b.neg_mul_add(cosine, cosine, 1.0), 1.0);
            let along = b.mul_add(ratio, cosine, b.sqrt(k));
            pairs()
                .map(|(ray, normal)| b.select(b.less(k, 0.0), 0.0, b.neg_mul_add(along, normal, b.mul(ratio, ray))))
                .collect()
        }
        Function::Determinant => vec![Matrix::square(u).determinant(b)],
        Function::MatrixInverse => Matrix::square(u).inverse(b).words(),
        Function::FrexpStruct => {
            let unless_zero = |x, value| b.select(b.equal(x, 0.0), 0, value);
            let mantissas = u.iter().map(|&x| unless_zero(x, b.bit_or(b.bit_and(x, 0x807f_ffff_u32), 0.5)));
            mantissas.chain(u.iter().map(|&x| unless_zero(x, b.int_sub(b.shift_right(b.abs(x), 23), 126)))).collect()
        }
        _ => return None,
    })
}

/// How a float is kept in a field of a word.
#[derive(Clone, Copy)]
enum Field {
    Signed(u32),
    Unsigned(u32),
    Half,
}

fn packing(b: &Builder, function: Function, words: &[Value]) -> Option<Vec<Value>> {
    let field = match function {
        Function::PackSnorm4x8 | Function::UnpackSnorm4x8 => Field::Signed(8),
        Function::PackUnorm4x8 | Function::UnpackUnorm4x8 => Field::Unsigned(8),
        Function::PackSnorm2x16 | Function::UnpackSnorm2x16 => Field::Signed(16),
        Function::PackUnorm2x16 | Function::UnpackUnorm2x16 => Field::Unsigned(16),
        Function::PackHalf2x16 | Function::UnpackHalf2x16 => Field::Half,
        _ => return None,
    };
    let (bits, low, one) = match field {
        Field::Signed(bits) => (bits, -1.0, ((1 << (bits - 1)) - 1) as f32),
        Field::Unsigned(bits) => (bits, 0.0, ((1 << bits) - 1) as f32),
        Field::Half => (16, 0.0, 0.0),
    };
    let (offsets, mask) = ((0..32).step_by(bits as usize), (1u32 << bits) - 1);
    if let [word] = *words {
        let unpacked = |offset: u32| match field {
            Field::Half => b.half_to_float(b.bit_and(b.shift_right(word, offset), mask)),
            Field::Unsigned(_) => b.div(b.int_to_float(b.bit_and(b.shift_right(word, offset), mask)), one),
            Field::Signed(_) => b.max(
                b.div(b.int_to_float(b.shift_right_signed(b.shift_left(word, 32 - bits - offset), 32 - bits)), one),
                low,
            ),
        };
        return Some(offsets.map(unpacked).collect());
    }
    let packed = |x| match field {
        Field::Half => b.float_to_half(x),
        _ => b.bit_and(b.to_int(b.round_even(b.mul(b.clamp(x, low, 1.0), one))), mask),
    };
    Some(vec![
        words
            .iter()
            .zip(offsets)
            .fold(b.constant(0), |word, (&x, offset)| b.bit_or(word, b.shift_left(packed(x), offset))),
    ])
}
