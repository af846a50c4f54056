//! The JIT of the machine that runs the tests, at the edges of its instructions.

mod cycles;
mod disassembly;
mod tools;

use super::Isa;
use crate::exec::tape::{self, Layout, Tape};
use crate::exec::tests::harness::{Words, engines, try_run};
use crate::ir::{
    Builder, Memory, Primitive, Processor, Program, SourceLine, Type, Value, no_samplers, optimize, primitives,
};

macro_rules! list_primitives {
    ([$($names:ident)*] $($name:ident $operands:tt -> $result:ident = $meaning:expr;)*) => {
        const PRIMITIVES: &[Primitive] = &[$(Primitive::$name),*];
    };
}
primitives!(list_primitives);

fn program_of(outputs: impl FnOnce(&Builder, &mut Program) -> Vec<Value>) -> Program {
    let (b, mut program) = (Builder::new(), Program::default());
    outputs(&b, &mut program).into_iter().zip(0..).for_each(|(value, slot)| b.output(slot, value));
    program.add_function(b.finish(Vec::new()));
    program
}

fn tape_of(program: &Program) -> Tape {
    tape::write(&optimize(program, Processor::Cpu(&no_samplers)).unwrap(), Layout::default()).unwrap().0
}

/// With words for booleans: a negative one is true going in, and all ones is true coming out.
fn applied(b: &Builder, primitive: Primitive, words: [Value; 3]) -> Value {
    let operand = |(word, ty): (Value, &Type)| if *ty == Type::Bool { b.int_less(word, 0) } else { word };
    let result =
        b.primitive(primitive, &words.into_iter().zip(primitive.operand_types()).map(operand).collect::<Vec<_>>());
    if primitive.gives_bool() { b.select(result, u32::MAX, 0) } else { result }
}

/// Which NaN arithmetic gives is left open.
fn is_same(primitive: Primitive, expected: u32, actual: u32) -> bool {
    use Primitive::*;
    let is_arithmetic = matches!(primitive, Add | Sub | Mul | Div | MulAdd | MulSub | NegMulAdd | Sqrt)
        || matches!(primitive, Floor | Ceil | Trunc | RoundEven);
    expected == actual || is_arithmetic && [expected, actual].iter().all(|&word| f32::from_bits(word).is_nan())
}

fn edges() -> Vec<u32> {
    let floats = [0.0, 0.5, 1.5, 2.5, 1e-40, 2_147_483_520.0, 2_147_483_648.0, 1e30, f32::INFINITY, f32::NAN];
    const SIGNALLING_NAN: u32 = 0x7f80_0001;
    let counts = [1, 31, 32, 33, 128, 255, 256, 257, i32::MAX as u32, u32::MAX, SIGNALLING_NAN];
    floats.into_iter().flat_map(|x| [x.to_bits(), (-x).to_bits()]).chain(counts).collect()
}

#[test]
fn every_primitive_gives_its_scalar_meaning_at_the_edges() {
    let edges = edges();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let lanes: Vec<Words> = pairs.zip(edges.iter().cycle().step_by(3)).map(|((a, b), &c)| [a, b, c, 0]).collect();
    for &primitive in PRIMITIVES {
        let program = program_of(|b, _| vec![applied(b, primitive, [0, 1, 2].map(|slot| b.input(slot)))]);
        for engine in engines() {
            for (lane, answer) in lanes.iter().zip(try_run(&program, engine, &[], &lanes).unwrap()) {
                let mut operands = [lane[0], lane[1], lane[2]];
                for (word, _) in operands.iter_mut().zip(primitive.operand_types()).filter(|(_, ty)| **ty == Type::Bool)
                {
                    *word = (*word as i32 >> 31) as u32;
                }
                let expected = primitive.apply(operands);
                assert!(
                    is_same(primitive, expected, answer[0]),
                    "{engine:?}: {primitive:?} of {lane:x?} is {:x}",
                    answer[0]
                );
            }
        }
    }
}

#[test]
fn the_shorter_instructions_beside_a_constant_give_the_same_bits() {
    use Primitive::*;
    let lanes: Vec<Words> = edges().into_iter().map(|word| [word; 4]).collect();
    for primitive in [MinOrSecond, MaxOrSecond, BitAnd, BitXor, ShiftLeft, ShiftRight, ShiftRightSigned] {
        for constant in edges() {
            // Each way round, beside any word and beside a result of arithmetic.
            let both = |b: &Builder, x| {
                [[x, b.constant(constant)], [b.constant(constant), x]].map(|pair| b.primitive(primitive, &pair))
            };
            let program = program_of(|b, _| [both(b, b.input(0)), both(b, b.trunc(b.input(0)))].concat());
            let mut answers = engines().map(|engine| (engine, try_run(&program, engine, &[], &lanes).unwrap()));
            let (_, interpreted) = answers.next().unwrap();
            for (engine, answers) in answers {
                for ((lane, expected), actual) in lanes.iter().zip(&interpreted).zip(answers) {
                    // Whether rounding quiets a NaN is left open.
                    let compared = if lane[0] == 0x7f80_0001 { 2 } else { 4 };
                    assert_eq!(
                        actual[..compared],
                        expected[..compared],
                        "{engine:?}: {primitive:?} of {:x} and {constant:x}",
                        lane[0]
                    );
                }
            }
        }
    }
}

/// A loop around a branch around `steps` operations, each with a constant of its own.
fn long_program(steps: u32) -> Program {
    program_of(|b, _| {
        b.repeat(SourceLine::default(), vec![b.constant(0), b.input(0)], 1, |label, params| {
            b.leave_if(b.int_equal(params[0], b.input(1)), label, vec![params[1]]);
            let stirred = || {
                vec![
                    (0..steps)
                        .fold(params[1], |word, step| stir(step, word, |x, y| b.int_add(x, y), |x, y| b.bit_xor(x, y))),
                ]
            };
            vec![b.int_add(params[0], 1), b.branch(b.int_less(0, b.input(2)), stirred, || vec![params[1]])[0]]
        })
    })
}

fn stir<T>(step: u32, word: T, add: impl Fn(T, u32) -> T, xor: impl Fn(T, u32) -> T) -> T {
    if step.is_multiple_of(2) { add(word, step * 77 + 1) } else { xor(word, step * 77) }
}

#[test]
fn a_kernel_longer_than_a_short_branch_reaches_runs() {
    const STEPS: u32 = 50_000;
    let program = long_program(STEPS);
    let (code, _) = Isa::Neon.translate(&tape_of(&program)).unwrap();
    assert!(code.bytes.len() > 1 << 20 && code.splats.len() > 1 << 12, "it is past both of Arm's reaches");
    // The later passes jump over the arm.
    let lanes: Vec<Words> = (0..64).map(|lane| [lane, lane % 3, u32::from(lane < 8), 0]).collect();
    let stirred = |word| (0..STEPS).fold(word, |word, step| stir(step, word, u32::wrapping_add, |x, y| x ^ y));
    let expected = lanes
        .iter()
        .map(|&[word, rounds, taken, _]| [(0..rounds * taken).fold(word, |word, _| stirred(word)), 0, 0, 0]);
    let expected: Vec<Words> = expected.collect();
    // The interpreter has no reach to speak of.
    engines().skip(1).for_each(|engine| assert_eq!(try_run(&program, engine, &[], &lanes).unwrap(), expected));
}

#[test]
fn memory_beyond_a_short_offset_is_reached() {
    const FAR: u32 = 5000;
    let program = program_of(|b, program| {
        let ([near, far], lane) = ([(); 2].map(|()| program.add_variable(FAR, None)), b.input(0));
        program.tables.push((0..FAR).collect());
        for variable in [near, far] {
            b.store(variable, b.int_add(lane, FAR - 100), b.int_mul(lane, 3));
        }
        b.store(far, b.uniform(FAR), b.read(Memory::Table(0), b.int_add(lane, 4000)));
        b.store(far, FAR - 1, b.read(Memory::Uniforms { first: FAR - 64, len: 64 }, lane));
        let own = [near, far].map(|variable| b.load(variable, b.int_add(lane, FAR - 100)));
        vec![own[0], own[1], b.load(far, b.uniform(FAR)), b.load(far, FAR - 1)]
    });
    let uniforms: Vec<u32> = (0..=FAR).rev().collect();
    let lanes: Vec<Words> = (0..64).map(|lane| [lane; 4]).collect();
    let expected: Vec<Words> = (0..64).map(|lane| [3 * lane, 3 * lane, 4000 + lane, 64 - lane]).collect();
    engines().for_each(|engine| assert_eq!(try_run(&program, engine, &uniforms, &lanes).unwrap(), expected));
}

#[test]
fn a_kernel_that_runs_out_of_budget_returns_to_its_caller() {
    let program = program_of(|b, _| {
        b.repeat(SourceLine { line: 7 }, vec![b.input(0)], 1, |label, params| {
            b.leave_if(b.int_equal(params[0], 0), label, vec![b.input(1)]);
            // Much arithmetic in an arm that is jumped over spends the budget in few rounds.
            let costly = || vec![(0..2000).fold(params[0], |x, _| b.sqrt(x))];
            b.branch(b.int_equal(b.input(2), 1), costly, || params.to_vec())
        })
    });
    for engine in engines() {
        assert_eq!(try_run(&program, engine, &[], &[[1, 5, 0, 0]]).unwrap_err().line.line, 7);
        assert_eq!(try_run(&program, engine, &[], &[[0, 5, 0, 0]]).unwrap(), [[5, 0, 0, 0]]);
    }
}
