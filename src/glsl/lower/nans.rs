//! Which NaN arithmetic gives depends on the CPU, and on the order of the operands. Only the few functions that take a
//! float's bits can tell, so the results that reach one of them are given one NaN, and no others pay for it.
//!
//! A float that is only copied keeps its bits, since shaders pack integers into floats.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{GlslStd450Op as Function, Op};

use super::module::{Id, Instruction, Module};
use crate::glsl::Scalar;
use crate::ir::{Builder, Value};

/// The one that x86 makes.
const NAN: u32 = 0xffc0_0000;

pub fn with_one_nan(b: &Builder, float: Value) -> Value {
    b.select(b.is_nan(float), NAN, float)
}

/// The results of arithmetic whose bits the shader may take. A variable counts as one whole, whenever it is written.
pub fn seen_as_bits(module: &Module<'_>) -> FxHashSet<Id> {
    let instructions = || module.functions.values().flat_map(|function| &function.body);
    let mut pending: Vec<Id> = instructions().filter_map(|instruction| takes_bits(module, instruction)).collect();
    if pending.is_empty() {
        return FxHashSet::default();
    }
    let (mut sources, mut seen) = (copies(module), FxHashSet::default());
    while let Some(id) = pending.pop() {
        seen.insert(id);
        pending.extend(sources.remove(&id).into_iter().flatten());
    }
    let results = instructions().filter(|instruction| is_arithmetic(module, instruction));
    results.map(|instruction| instruction.operands[1]).filter(|id| seen.contains(id)).collect()
}

fn function(instruction: &Instruction<'_>) -> Option<Function> {
    Function::from_u32(*instruction.operands.get(3).filter(|_| instruction.op == Op::ExtInst)?)
}

fn holds_floats(module: &Module<'_>, ty: Id) -> bool {
    match module.elements(ty) {
        Some((element, _)) => holds_floats(module, element),
        None => module.scalar(ty) == Some(Scalar::Float),
    }
}

fn takes_bits(module: &Module<'_>, instruction: &Instruction<'_>) -> Option<Id> {
    match (instruction.op, function(instruction), instruction.operands) {
        (Op::Bitcast, _, &[ty, _, operand]) if !holds_floats(module, ty) => Some(operand),
        (_, Some(Function::PackHalf2x16 | Function::FrexpStruct), &[.., operand]) => Some(operand),
        _ => None,
    }
}

fn is_arithmetic(module: &Module<'_>, instruction: &Instruction<'_>) -> bool {
    let &Instruction { op, operands, .. } = instruction;
    let computes = match function(instruction) {
        Some(Function::ModfStruct) => return true,
        Some(function) => !matches!(function, Function::FAbs | Function::UnpackHalf2x16),
        None => (Op::IAdd..=Op::Dot).contains(&op) || (Op::DPdx..=Op::FwidthCoarse).contains(&op),
    };
    computes && holds_floats(module, operands[0])
}

/// For each value, pointer and function, those whose bits it may hold, but for the sign.
fn copies(module: &Module<'_>) -> FxHashMap<Id, Vec<Id>> {
    let mut sources: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    let mut link = |to: Id, from: &[Id]| sources.entry(to).or_default().extend(from);
    for (&owner, body) in module.functions.iter().map(|(id, function)| (id, &function.body)) {
        for instruction in body {
            match (instruction.op, instruction.operands) {
                (Op::Store, &[pointer, value, ..]) => link(pointer, &[value]),
                (Op::ReturnValue, value) => link(owner, value),
                (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ..]) => {
                    link(id, &[base]);
                    link(base, &[id]);
                }
                (Op::FunctionCall, &[_, id, callee, ref arguments @ ..]) => {
                    link(id, &[callee]);
                    let params = module.functions.get(&callee).into_iter().flat_map(|callee| &callee.params);
                    for (&(_, param), &argument) in params.zip(arguments) {
                        link(param, &[argument]);
                        link(argument, &[param]);
                    }
                }
                (Op::Load | Op::CompositeExtract | Op::VectorExtractDynamic, &[_, id, whole, ..]) => link(id, &[whole]),
                (Op::CompositeInsert | Op::VectorInsertDynamic | Op::VectorShuffle, &[_, id, first, second, ..]) => {
                    link(id, &[first, second])
                }
                (
                    Op::CompositeConstruct
                    | Op::CopyObject
                    | Op::CopyLogical
                    | Op::Transpose
                    | Op::Select
                    | Op::Phi
                    | Op::FNegate,
                    &[_, id, ref parts @ ..],
                ) => link(id, parts),
                (_, &[_, id, _, _, operand]) if function(instruction) == Some(Function::FAbs) => link(id, &[operand]),
                _ => {}
            }
        }
    }
    sources
}
