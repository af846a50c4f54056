//! The operations, and the plain scalar meaning of each primitive.

/// A 32-bit word (float, int or uint, as the operation reads it) or a boolean, within one function.
///
/// Booleans exist only between operations: variables, arguments and results hold words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Word,
    Bool,
}

/// A run of words that each lane has to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

/// Words that all lanes share and none writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// One of [`Program::tables`](super::Program::tables).
    Table(u32),
    /// A run of the uniform words.
    Uniforms { first: u32, len: u32 },
    /// A bound buffer.
    Buffer(u32),
    /// One word of each four-word texel of a bound buffer; the index counts texels.
    Texels { buffer: u32, channel: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

/// How a value is made. Operations with fewer than three operands repeat their first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u32),
    Bool(bool),
    /// A word that is the same for the whole draw.
    Uniform(u32),
    /// A word given to each lane.
    Input(u32),
    /// A parameter, or a result of a statement.
    Bound,
    Primitive(Primitive, [Value; 3]),
    Math(Math, [Value; 3]),
    /// The right lane of the quad less the left, or the upper less the lower.
    Derivative(Axis, Value),
    /// The index is clamped, as an unsigned number.
    Read(Memory, Value),
    /// The index is clamped, as an unsigned number.
    Load(VariableId, Value),
}

impl Op {
    /// Leaves are valid anywhere in their function, with no `Let`.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Op::Const(_) | Op::Bool(_) | Op::Uniform(_) | Op::Input(_))
    }

    pub fn gives_bool(&self) -> bool {
        matches!(self, Op::Bool(_)) || matches!(self, Op::Primitive(primitive, _) if primitive.gives_bool())
    }

    pub fn operands(&self) -> &[Value] {
        match self {
            Op::Primitive(primitive, operands) => &operands[..primitive.arity()],
            Op::Math(math, operands) => &operands[..math.arity()],
            Op::Derivative(_, value) | Op::Read(_, value) | Op::Load(_, value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub fn map_operands(self, mut map: impl FnMut(Value) -> Value) -> Op {
        match self {
            Op::Primitive(primitive, operands) => Op::Primitive(primitive, operands.map(map)),
            Op::Math(math, operands) => Op::Math(math, operands.map(map)),
            Op::Derivative(axis, value) => Op::Derivative(axis, map(value)),
            Op::Read(memory, index) => Op::Read(memory, map(index)),
            Op::Load(variable, index) => Op::Load(variable, map(index)),
            leaf => leaf,
        }
    }

    /// Roughly, the machine instructions that it takes.
    pub fn cost(&self) -> u32 {
        match self {
            Op::Primitive(Primitive::Div | Primitive::Sqrt, _) | Op::Derivative(..) => 3,
            Op::Primitive(..) | Op::Load(..) => 1,
            Op::Math(math, _) => math.cost(),
            Op::Read(..) => 8,
            _ => 0,
        }
    }
}

/// Calls the macro `$with` on the table of primitives, each as `Name(operands) -> result = scalar meaning`.
///
/// The meaning is an expression in the operands as words (`$a`, `$b`, `$c`) or as floats (`$x`, `$y`, `$z`).
/// A boolean is all ones or all zeros.
macro_rules! primitives {
    ($with:ident) => {
        $with! { [a b c x y z]
            Add(Word, Word) -> Word = (x + y).to_bits();
            Sub(Word, Word) -> Word = (x - y).to_bits();
            Mul(Word, Word) -> Word = (x * y).to_bits();
            Div(Word, Word) -> Word = (x / y).to_bits();
            MulAdd(Word, Word, Word) -> Word = x.mul_add(y, z).to_bits();
            MulSub(Word, Word, Word) -> Word = x.mul_add(y, -z).to_bits();
            NegMulAdd(Word, Word, Word) -> Word = (-x).mul_add(y, z).to_bits();
            Sqrt(Word) -> Word = x.sqrt().to_bits();
            Floor(Word) -> Word = x.floor().to_bits();
            Ceil(Word) -> Word = x.ceil().to_bits();
            Trunc(Word) -> Word = x.trunc().to_bits();
            RoundEven(Word) -> Word = x.round_ties_even().to_bits();
            MinOrSecond(Word, Word) -> Word = if x < y { a } else { b };
            MaxOrSecond(Word, Word) -> Word = if x > y { a } else { b };
            ToInt(Word) -> Word = $crate::ir::truncate(x) as u32;
            FromInt(Word) -> Word = (a as i32 as f32).to_bits();
            IntAdd(Word, Word) -> Word = a.wrapping_add(b);
            IntSub(Word, Word) -> Word = a.wrapping_sub(b);
            IntMul(Word, Word) -> Word = a.wrapping_mul(b);
            IntMin(Word, Word) -> Word = (a as i32).min(b as i32) as u32;
            IntMax(Word, Word) -> Word = (a as i32).max(b as i32) as u32;
            UintMin(Word, Word) -> Word = a.min(b);
            UintMax(Word, Word) -> Word = a.max(b);
            BitAnd(Word, Word) -> Word = a & b;
            BitOr(Word, Word) -> Word = a | b;
            BitXor(Word, Word) -> Word = a ^ b;
            ShiftLeft(Word, Word) -> Word = a.unbounded_shl(b);
            ShiftRight(Word, Word) -> Word = a.unbounded_shr(b);
            ShiftRightSigned(Word, Word) -> Word = ((a as i32) >> b.min(31)) as u32;
            Select(Bool, Word, Word) -> Word = (a & b) | (!a & c);
            Less(Word, Word) -> Bool = u32::from(x < y).wrapping_neg();
            LessEqual(Word, Word) -> Bool = u32::from(x <= y).wrapping_neg();
            Equal(Word, Word) -> Bool = u32::from(x == y).wrapping_neg();
            NotEqual(Word, Word) -> Bool = u32::from(x != y).wrapping_neg();
            IntEqual(Word, Word) -> Bool = u32::from(a == b).wrapping_neg();
            IntLess(Word, Word) -> Bool = u32::from((a as i32) < (b as i32)).wrapping_neg();
            And(Bool, Bool) -> Bool = a & b;
            AndNot(Bool, Bool) -> Bool = a & !b;
            Or(Bool, Bool) -> Bool = a | b;
            Xor(Bool, Bool) -> Bool = a ^ b;
            Not(Bool) -> Bool = !a;
        }
    };
}
pub(crate) use primitives;

macro_rules! define_primitives {
    (
        [$a:ident $b:ident $c:ident $x:ident $y:ident $z:ident]
        $($name:ident($($operand:ident),+) -> $result:ident = $meaning:expr;)*
    ) => {
        /// What one SIMD instruction does, to the bit, on every CPU.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive { $($name),* }

        impl Primitive {
            pub const fn operand_types(self) -> &'static [Type] {
                match self { $(Primitive::$name => &[$(Type::$operand),+]),* }
            }

            pub fn result_type(self) -> Type {
                match self { $(Primitive::$name => Type::$result),* }
            }

            #[inline(always)]
            pub fn apply(self, [$a, $b, $c]: [u32; 3]) -> u32 {
                let ($x, $y, $z) = (f32::from_bits($a), f32::from_bits($b), f32::from_bits($c));
                match self { $(Primitive::$name => $meaning),* }
            }
        }
    };
}
primitives!(define_primitives);

impl Primitive {
    pub const fn arity(self) -> usize {
        self.operand_types().len()
    }

    pub fn gives_bool(self) -> bool {
        self.result_type() == Type::Bool
    }

    /// Whether the first two operands can change places.
    pub fn is_commutative(self) -> bool {
        use Primitive::*;
        matches!(self, Add | Mul | MulAdd | MulSub | NegMulAdd | IntAdd | IntMul | IntMin | IntMax | UintMin | UintMax)
            || matches!(self, BitAnd | BitOr | BitXor | Equal | NotEqual | IntEqual | And | Or | Xor)
    }
}

/// Rounds towards zero. NaN and overflow give `i32::MIN`, as x86 does.
#[inline(always)]
pub(crate) fn truncate(x: f32) -> i32 {
    const LIMIT: f32 = 2_147_483_648.0;
    let in_range = if x.abs() < LIMIT { x } else { -LIMIT };
    // SAFETY: the value was just brought into range. `as` would not vectorise, since it saturates.
    unsafe { in_range.to_int_unchecked() }
}

/// Functions that a GPU has in hardware, and that are expanded to primitives for the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Neg,
    Abs,
    /// With one NaN, the other operand.
    Min,
    Max,
    InverseSqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    /// Of y and x.
    Atan2,
    Exp2,
    Log2,
    Pow,
    /// Exact at both ends. With a constant share of 0 or 1 it is one operand, whatever the other holds.
    Mix,
    ToUint,
    FromUint,
    /// Rounds towards zero. Division by zero gives a fixed value.
    IntDiv,
    UintDiv,
}

impl Math {
    pub fn arity(self) -> usize {
        use Math::*;
        match self {
            Mix => 3,
            Min | Max | Atan2 | Pow | IntDiv | UintDiv => 2,
            _ => 1,
        }
    }

    fn cost(self) -> u32 {
        use Math::*;
        match self {
            Neg | Abs => 1,
            Min | Max | Mix => 2,
            InverseSqrt | ToUint | FromUint => 6,
            Sin | Cos | Exp2 => 14,
            Asin | Acos | Log2 => 20,
            Tan | Atan2 | Pow | IntDiv | UintDiv => 30,
        }
    }
}
