//! Lowers one function: its variables and composites.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::calls::{Callee, References};
use super::copies::{Copies, Elision};
use super::globals::Globals;
use super::module::{Function, Id, Instruction, Module};
use super::pointers::{Pointer, Root};
use super::structure::Flow;
use super::survey::Survey;
use super::{Result, nans, unsupported};
use crate::ir::{Builder, Value, VariableId};

/// Words made in all, which bounds the time that copying large arrays can take.
const MOST_WORK: u64 = 1 << 22;

pub type Words = Rc<[Value]>;

/// What is known about the whole module.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module<'a>,
    pub survey: &'a Survey,
    pub copies: &'a Copies,
}

pub struct Lowering<'a> {
    pub module: &'a Module<'a>,
    pub survey: &'a Survey,
    pub copies: &'a Copies,
    pub globals: &'a mut Globals,
    pub b: &'a Builder,
    pub id: Id,
    pub function: &'a Function<'a>,
    pub flow: Flow,
    /// The variables that are zero each time the function is entered.
    owned: Vec<VariableId>,
    /// With their types.
    values: FxHashMap<Id, (Id, Words)>,
    /// The values that are left where they lie.
    pub views: FxHashMap<Id, Pointer>,
    pub pointers: FxHashMap<Id, Pointer>,
    /// The factors of each product, for the sum that it may be fused into.
    pub factors: FxHashMap<Id, [Words; 2]>,
}

/// `depth` is how deeply the statements are nested that are being lowered meanwhile.
pub fn lower(
    context: Context<'_>,
    globals: &mut Globals,
    id: Id,
    references: References,
    depth: u32,
) -> Result<Callee> {
    let Context { module, survey, copies } = context;
    let (b, function) = (Builder::new(), &module.functions[&id]);
    let mut lowering = Lowering {
        module,
        survey,
        copies,
        globals,
        b: &b,
        id,
        function,
        flow: Flow::new(function, b.label(), depth),
        owned: Vec::new(),
        values: FxHashMap::default(),
        views: FxHashMap::default(),
        pointers: FxHashMap::default(),
        factors: FxHashMap::default(),
    };
    if id == module.entry {
        for (pointer, constant) in std::mem::take(&mut lowering.globals.initialised) {
            lowering.store(pointer, &lowering.words(constant)?);
        }
    }
    let results = lowering.with_params(&references).map_err(|error| function.body[0].blame(error))?;
    let Lowering { owned, flow, .. } = lowering;
    let program = &mut globals.shader.program;
    let callee = Callee { id: program.add_function(b.finish(results)), discards: flow.discards > 0 };
    owned.into_iter().for_each(|variable| program.variables[variable.0 as usize].owner = Some(callee.id));
    globals.callees.insert(id, references, callee);
    Ok(callee)
}

impl<'a> Lowering<'a> {
    pub fn context(&self) -> Context<'a> {
        Context { module: self.module, survey: self.survey, copies: self.copies }
    }

    /// The local variable for `id`, made on first use.
    pub fn variable(&mut self, id: Id, ty: Id) -> Result<Pointer> {
        if let Some(&pointer) = self.pointers.get(&id) {
            return Ok(pointer);
        }
        let root = self.globals.place(self.module, self.survey, id, ty)?;
        if let Root::Variable(variable) = root {
            self.owned.push(variable);
        }
        Ok(*self.pointers.entry(id).or_insert(Pointer::to(root, ty)))
    }

    /// A local variable that holds the function's result, and so outlives the call. Every version of the function shares it.
    fn result_variable(&mut self, id: Id, ty: Id) -> Result<Pointer> {
        let pointer = match self.globals.pointers.get(&id) {
            Some(&pointer) => pointer,
            None => Pointer::to(self.globals.place(self.module, self.survey, id, ty)?, ty),
        };
        self.globals.pointers.insert(id, pointer);
        self.pointers.insert(id, pointer);
        self.clear_local(id).map(|()| pointer)
    }

    /// Where a value that holds an array lies, if it is a view or a constant.
    pub fn view(&mut self, id: Id) -> Option<Pointer> {
        let constant = self.module.constants.get(&id).filter(|(ty, _)| self.module.holds_array(*ty));
        let table = constant.map(|&(ty, _)| Pointer::to(self.globals.table(self.module, id), ty));
        table.or_else(|| self.views.get(&id).copied())
    }

    /// Keeps a value that lies at `pointer`: as a view if it may be one, or else as its words.
    fn define_from(&mut self, id: Id, ty: Id, pointer: Pointer) -> Result<()> {
        if !self.copies.is_view(id) {
            return self.define(id, ty, self.load(pointer)?);
        }
        self.views.insert(id, pointer);
        Ok(())
    }

    pub fn pointer(&self, id: Id) -> Result<Pointer> {
        if let Some(&pointer) = self.pointers.get(&id).or_else(|| self.globals.pointers.get(&id)) {
            return Ok(pointer);
        }
        // Only a variable whose type is not supported has no place, and its type says why.
        let locals = self.function.body.iter().filter(|instruction| instruction.op == Op::Variable);
        let globals = self.module.globals.iter().map(|global| (global.id, global.ty));
        let mut all = locals.map(|local| (local.operands[1], self.module.pointee(local.operands[0]))).chain(globals);
        all.find(|&(variable, _)| variable == id).map(|(_, ty)| self.module.words(ty)).transpose()?;
        unsupported("this kind of variable is not supported")
    }

    pub fn typed(&self, id: Id) -> Result<(Id, Words)> {
        if let Some(&view) = self.views.get(&id) {
            return Ok((view.ty, self.load(view)?.into()));
        }
        match (self.values.get(&id), self.module.constants.get(&id)) {
            (Some(value), _) => Ok(value.clone()),
            (_, Some((ty, words))) => Ok((*ty, words.iter().map(|&word| self.b.constant(word)).collect())),
            _ => unsupported("this value has a type that is not supported, such as double or a very large array"),
        }
    }

    pub fn words(&self, id: Id) -> Result<Words> {
        Ok(self.typed(id)?.1)
    }

    pub fn all_words(&self, ids: &[Id]) -> Result<Vec<Words>> {
        ids.iter().map(|&id| self.words(id)).collect()
    }

    pub fn zeros(&self, ty: Id) -> Result<Vec<Value>> {
        Ok(vec![self.b.constant(0); self.module.words(ty)? as usize])
    }

    pub fn count_work(&mut self, words: usize) -> Result<()> {
        self.globals.work += words as u64;
        if self.globals.work > MOST_WORK {
            return unsupported(format!(
                "the shader is too large: it computes or copies more than {MOST_WORK} numbers"
            ));
        }
        Ok(())
    }

    pub fn define(&mut self, id: Id, ty: Id, words: Vec<Value>) -> Result<()> {
        self.module.words(ty)?;
        self.count_work(words.len())?;
        self.values.insert(id, (ty, words.into()));
        Ok(())
    }

    /// Any instruction but those that end a block.
    pub fn instruction(&mut self, instruction: Instruction<'_>) -> Result<()> {
        match (instruction.op, instruction.operands) {
            (Op::Variable, &[ty, id, ..]) if self.module.words(self.module.pointee(ty)).is_ok() => {
                let (ty, is_result) = (self.module.pointee(ty), self.copies.returned(self.id) == Some(id));
                let pointer = if is_result { self.result_variable(id, ty)? } else { self.variable(id, ty)? };
                instruction.operands.get(3).map_or(Ok(()), |&initial| self.assign(pointer, initial))
            }
            (Op::Variable | Op::Nop, _) => Ok(()),
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ref indices @ ..]) => {
                let pointer = self.access(self.pointer(base)?, &self.all_words(indices)?.concat())?;
                self.pointers.insert(id, pointer);
                Ok(())
            }
            (Op::Store, &[pointer, value, ..]) => self.assign_unless_elided(pointer, value),
            (Op::Load, &[ty, id, pointer, ..]) => self.define_from(id, ty, self.pointer(pointer)?),
            (Op::CompositeExtract, &[ty, id, whole, ref path @ ..]) if let Some(&view) = self.views.get(&whole) => {
                let indices: Vec<Value> = path.iter().map(|&index| self.b.constant(index)).collect();
                self.define_from(id, ty, self.access(view, &indices)?)
            }
            (Op::FunctionCall, &[ty, id, callee, ref arguments @ ..]) => {
                let words = self.call(callee, arguments)?;
                let Some(root) = self.copies.returned(callee) else { return self.define(id, ty, words) };
                let pointer = self.view(root).map_or_else(|| self.pointer(root), Ok)?;
                self.define_from(id, ty, pointer)
            }
            (op, &[ty, id, ref operands @ ..]) => {
                let mut words = self.value(op, ty, id, operands)?;
                if self.survey.seen_as_bits.contains(&id) {
                    words.iter_mut().for_each(|word| *word = nans::with_one_nan(self.b, *word));
                }
                self.define(id, ty, words)
            }
            (op, _) => unsupported(format!("the operation {op:?} is not supported")),
        }
    }

    /// Does nothing unless `id` is a local variable with a place of its own.
    pub fn clear_local(&self, id: Id) -> Result<()> {
        let pointer =
            self.pointers.get(&id).filter(|&&pointer| Self::is_writable(pointer) && !self.copies.is_alias(id));
        pointer.map_or(Ok(()), |&pointer| self.clear(pointer))
    }

    fn assign_unless_elided(&mut self, pointer: Id, value: Id) -> Result<()> {
        match self.copies.elision(pointer, value) {
            Some(Elision::Skipped) => Ok(()),
            Some(Elision::Alias { variable, whole }) if let Some(view) = self.view(whole) => {
                self.pointers.insert(variable, view);
                Ok(())
            }
            _ => self.assign(self.pointer(pointer)?, value),
        }
    }

    pub fn assign(&mut self, pointer: Pointer, value: Id) -> Result<()> {
        if Self::is_writable(pointer) {
            let words = self.words(value)?;
            self.count_work(words.len())?;
            self.store(pointer, &words);
        }
        Ok(())
    }

    fn value(&mut self, op: Op, ty: Id, id: Id, operands: &[u32]) -> Result<Vec<Value>> {
        let b = self.b;
        Ok(match (op, operands) {
            (Op::Undef, _) => self.zeros(ty)?,
            (Op::Phi, _) => {
                let variable = self.variable(id, ty)?;
                self.load(variable)?
            }
            (Op::CopyObject | Op::CopyLogical | Op::Bitcast | Op::Image | Op::CompositeConstruct, parts) => {
                self.all_words(parts)?.concat()
            }
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let (ty, words) = self.typed(whole)?;
                words[self.module.span(ty, path)?].to_vec()
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => {
                let mut words = self.words(whole)?.to_vec();
                words[self.module.span(ty, path)?].copy_from_slice(&self.words(part)?);
                words
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = self.all_words(&[first, second])?.concat();
                picks.iter().map(|&pick| both.get(pick as usize).copied().unwrap_or_else(|| b.constant(0))).collect()
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (words, index) = (self.words(vector)?, self.words(index)?[0]);
                vec![
                    words
                        .iter()
                        .zip(0..)
                        .skip(1)
                        .fold(words[0], |lower, (&word, at)| b.select(b.int_less(index, at), lower, word)),
                ]
            }
            (Op::VectorInsertDynamic, &[vector, part, index]) => {
                let (part, index) = (self.words(part)?[0], self.words(index)?[0]);
                self.words(vector)?
                    .iter()
                    .zip(0..)
                    .map(|(&word, at)| b.select(b.int_equal(index, at), part, word))
                    .collect()
            }
            (Op::ExtInst, &[_, function, ref arguments @ ..]) => self.builtin(function, arguments)?,
            _ if (Op::ImageSampleImplicitLod..=Op::ImageQuerySamples).contains(&op) => self.lookup(op, ty, operands)?,
            _ => self.arithmetic(op, ty, id, operands)?,
        })
    }
}
