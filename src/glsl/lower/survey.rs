//! What has to be known before lowering: the order of the functions, and how each variable is used.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::module::{Id, Instruction, Module};
use super::{Result, nans, unsupported};

#[derive(Clone, Copy, Default)]
struct Usage {
    stores: u32,
    calls: u32,
    /// A constant that is stored whole before anything else can mention the variable.
    first_constant: Option<Id>,
}

#[derive(Default)]
pub struct Survey {
    /// The functions that the entry can reach, each after those that it calls, and otherwise in the order of the calls.
    pub order: Vec<Id>,
    /// For the variables and pointer parameters that they mention.
    usages: FxHashMap<Id, Usage>,
    /// The results of arithmetic whose bits the shader may take.
    pub seen_as_bits: FxHashSet<Id>,
    pub takes_derivatives: bool,
    pub discards: bool,
}

impl Survey {
    pub fn of(module: &Module<'_>) -> Result<Self> {
        let mut survey =
            Self { order: callees_first(module)?, seen_as_bits: nans::seen_as_bits(module), ..Self::default() };
        survey.function(module, module.entry);
        Ok(survey)
    }

    pub fn is_mentioned(&self, variable: Id) -> bool {
        self.usages.contains_key(&variable)
    }

    pub fn is_stored(&self, variable: Id) -> bool {
        self.usages.get(&variable).is_some_and(|usage| usage.stores > 0)
    }

    /// Whether it is the argument of a call.
    pub fn is_passed(&self, variable: Id) -> bool {
        self.usages.get(&variable).is_some_and(|usage| usage.calls > 0)
    }

    /// The constant that the variable holds whenever it is read, if there is one.
    pub fn constant(&self, variable: Id) -> Option<Id> {
        self.usages.get(&variable).filter(|usage| usage.stores == 1 && usage.calls == 0)?.first_constant
    }

    /// The entry surveys the others, each at the first call that reaches it, so that what they mention counts from there.
    fn function(&mut self, module: &Module<'_>, id: Id) {
        let (mut roots, mut locals) = (FxHashMap::default(), FxHashSet::default());
        let (mut labels, mut surveyed) = (0, FxHashSet::default());
        let body = &module.functions[&id].body;
        for (at, &Instruction { op, operands, .. }) in body.iter().enumerate() {
            let root = |pointer: Id| roots.get(&pointer).copied().unwrap_or(pointer);
            match op {
                Op::Label => labels += 1,
                Op::Variable => _ = locals.insert(operands[1]),
                Op::AccessChain | Op::InBoundsAccessChain => _ = roots.insert(operands[1], root(operands[2])),
                Op::Load => _ = self.usages.entry(root(operands[2])).or_default(),
                Op::Store => {
                    let (variable, value) = (root(operands[0]), operands[1]);
                    // glslang copies a constant array to a variable of this name just before it indexes it.
                    let is_indexed = |next: &Instruction| next.op == Op::AccessChain && next.operands[2] == variable;
                    let comes_first = module.name((variable, None)) == "indexable"
                        && body.get(at + 1).is_some_and(is_indexed)
                        || labels == 1 && (id == module.entry || locals.contains(&variable));
                    let is_constant = variable == operands[0] && module.constants.contains_key(&value);
                    let first_constant = (comes_first && is_constant).then_some(value);
                    self.usages.entry(variable).or_insert(Usage { first_constant, ..Usage::default() }).stores += 1;
                }
                Op::FunctionCall => {
                    operands[3..].iter().for_each(|&id| self.usages.entry(root(id)).or_default().calls += 1);
                    while id == module.entry && !surveyed.contains(&operands[2]) {
                        let next = self.order[surveyed.len()];
                        surveyed.insert(next);
                        self.function(module, next);
                    }
                }
                Op::ExtInst if operands[3] == spirv::GlslStd450Op::Modf as u32 => {
                    self.usages.entry(root(operands[5])).or_default().stores += 1;
                }
                Op::Kill | Op::TerminateInvocation => self.discards = true,
                _ => {
                    self.takes_derivatives |= (Op::DPdx..=Op::FwidthCoarse).contains(&op)
                        || matches!(op, Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod)
                        || matches!(op, Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjDrefImplicitLod);
                }
            }
        }
    }
}

fn callees_first(module: &Module<'_>) -> Result<Vec<Id>> {
    let calls = |id: Id| match module.functions.get(&id) {
        Some(function) => Ok((id, function.body.iter().filter(|instruction| instruction.op == Op::FunctionCall))),
        None => unsupported("a function is called but has no body"),
    };
    let (mut order, mut is_finished) = (Vec::new(), FxHashMap::from_iter([(module.entry, false)]));
    let mut path = vec![calls(module.entry)?];
    while let Some((id, rest)) = path.last_mut() {
        let Some(call) = rest.next() else {
            order.push(*id);
            is_finished.insert(*id, true);
            path.pop();
            continue;
        };
        let callee = call.operands[2];
        match is_finished.get(&callee) {
            Some(true) => {}
            Some(false) => return unsupported("GLSL does not allow recursion").map_err(|error| call.blame(error)),
            None => {
                is_finished.insert(callee, false);
                path.push(calls(callee).map_err(|error| call.blame(error))?);
            }
        }
    }
    Ok(order)
}
