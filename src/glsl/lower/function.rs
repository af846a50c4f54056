//! Lowers one function: its parameters, calls, variables and composites.
//!
//! A pointer parameter becomes a copy that is passed in and, if the function stores to it, handed back as a result.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::globals::{Callee, Globals};
use super::module::{Function, Id, Instruction, Module, Shape};
use super::pointers::{Pointer, Root};
use super::structure::Flow;
use super::survey::Survey;
use super::{Result, unsupported};
use crate::ir::{Builder, FunctionId, Value};

/// Words made in all, which bounds the time that copying large arrays can take.
const MOST_WORK: u64 = 1 << 22;

pub type Words = Rc<[Value]>;

pub struct Lowering<'a> {
    pub module: &'a Module<'a>,
    pub survey: &'a Survey,
    pub globals: &'a mut Globals,
    pub b: &'a Builder,
    pub function: &'a Function<'a>,
    pub flow: Flow,
    id: FunctionId,
    /// With their types.
    values: FxHashMap<Id, (Id, Words)>,
    pointers: FxHashMap<Id, Pointer>,
    /// The factors of each product, for the sum that it may be fused into.
    pub factors: FxHashMap<Id, [Words; 2]>,
}

pub fn lower(module: &Module<'_>, survey: &Survey, globals: &mut Globals, id: Id) -> Result<()> {
    let (b, function) = (Builder::new(), &module.functions[&id]);
    let mut lowering = Lowering {
        id: FunctionId(globals.shader.program.functions.len() as u32),
        module,
        survey,
        globals,
        b: &b,
        function,
        flow: Flow::new(function, b.label()),
        values: FxHashMap::default(),
        pointers: FxHashMap::default(),
        factors: FxHashMap::default(),
    };
    if id == module.entry {
        for (pointer, constant) in std::mem::take(&mut lowering.globals.initialised) {
            lowering.store(pointer, &lowering.words(constant)?);
        }
    }
    let results = lowering.with_params().map_err(|error| function.body[0].blame(error))?;
    let discards = lowering.flow.discards > 0;
    let lowered = globals.shader.program.add_function(b.finish(results));
    globals.callees.insert(id, Callee { id: lowered, discards });
    Ok(())
}

impl Lowering<'_> {
    fn with_params(&mut self) -> Result<Vec<Value>> {
        for &(ty, id) in &self.function.params {
            let words: Vec<Value> = (0..self.module.words(self.module.pointee(ty))?).map(|_| self.b.param()).collect();
            if let Shape::Pointer(pointee) = *self.module.shape(ty) {
                let copy = self.variable(id, pointee)?;
                self.store(copy, &words);
            } else {
                self.define(id, ty, words)?;
            }
        }
        let mut results = self.body()?;
        for &(_, id) in self.function.params.iter().filter(|&&(_, id)| self.survey.is_stored(id)) {
            results.extend(self.load(self.pointer(id)?)?);
        }
        Ok(results)
    }

    /// The local variable for `id`, made on first use.
    pub fn variable(&mut self, id: Id, ty: Id) -> Result<Pointer> {
        let (len, program) = (self.module.words(ty)?.max(1), &mut self.globals.shader.program);
        let new = || Pointer::to(Root::Variable(program.add_variable(len, Some(self.id))), ty);
        Ok(*self.pointers.entry(id).or_insert_with(new))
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

    fn count_work(&mut self, words: usize) -> Result<()> {
        self.globals.work += words as u64;
        if self.globals.work > MOST_WORK {
            return unsupported(format!(
                "the shader is too large: it computes or copies more than {MOST_WORK} numbers"
            ));
        }
        Ok(())
    }

    fn define(&mut self, id: Id, ty: Id, words: Vec<Value>) -> Result<()> {
        self.module.words(ty)?;
        self.count_work(words.len())?;
        self.values.insert(id, (ty, words.into()));
        Ok(())
    }

    /// Any instruction but those that end a block.
    pub fn instruction(&mut self, instruction: Instruction<'_>) -> Result<()> {
        match (instruction.op, instruction.operands) {
            (Op::Variable, &[ty, id, ..]) if self.module.words(self.module.pointee(ty)).is_ok() => {
                let ty = self.module.pointee(ty);
                let pointer = Pointer::to(self.globals.place(self.module, self.survey, id, ty, Some(self.id))?, ty);
                self.pointers.insert(id, pointer);
                instruction.operands.get(3).map_or(Ok(()), |&initial| self.assign(pointer, initial))
            }
            (Op::Variable | Op::Nop, _) => Ok(()),
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ref indices @ ..]) => {
                let pointer = self.access(self.pointer(base)?, &self.all_words(indices)?.concat())?;
                self.pointers.insert(id, pointer);
                Ok(())
            }
            (Op::Store, &[pointer, value, ..]) => self.assign(self.pointer(pointer)?, value),
            (op, &[ty, id, ref operands @ ..]) => {
                let words = self.value(op, ty, id, operands)?;
                self.define(id, ty, words)
            }
            (op, _) => unsupported(format!("the operation {op:?} is not supported")),
        }
    }

    /// Does nothing unless `id` is a local variable.
    pub fn clear(&mut self, id: Id) -> Result<()> {
        let Some(pointer) = self.pointers.get(&id).copied().filter(|&pointer| Self::is_writable(pointer)) else {
            return Ok(());
        };
        let zeros = self.zeros(pointer.ty)?;
        self.store(pointer, &zeros);
        self.count_work(zeros.len())
    }

    pub fn assign(&mut self, pointer: Pointer, value: Id) -> Result<()> {
        if Self::is_writable(pointer) {
            let words = self.words(value)?;
            self.count_work(words.len())?;
            self.store(pointer, &words);
        }
        Ok(())
    }

    /// The words of a composite that a path of constant indices leads to.
    fn span(&self, mut ty: Id, path: &[u32]) -> Result<std::ops::Range<usize>> {
        let mut first = 0;
        for &index in path {
            let (part, offset) = self.module.part(ty, index)?;
            (ty, first) = (part, first + offset as usize);
        }
        Ok(first..first + self.module.words(ty)? as usize)
    }

    fn value(&mut self, op: Op, ty: Id, id: Id, operands: &[u32]) -> Result<Vec<Value>> {
        let b = self.b;
        Ok(match (op, operands) {
            (Op::Undef, _) => self.zeros(ty)?,
            (Op::Load, &[pointer, ..]) => self.load(self.pointer(pointer)?)?,
            (Op::Phi, _) => {
                let variable = self.variable(id, ty)?;
                self.load(variable)?
            }
            (Op::FunctionCall, &[callee, ref arguments @ ..]) => self.call(ty, callee, arguments)?,
            (Op::CopyObject | Op::CopyLogical | Op::Bitcast | Op::Image | Op::CompositeConstruct, parts) => {
                self.all_words(parts)?.concat()
            }
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let (ty, words) = self.typed(whole)?;
                words[self.span(ty, path)?].to_vec()
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => {
                let mut words = self.words(whole)?.to_vec();
                words[self.span(ty, path)?].copy_from_slice(&self.words(part)?);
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

    fn call(&mut self, ty: Id, callee: Id, arguments: &[Id]) -> Result<Vec<Value>> {
        let (mut words, mut handed_back) = (Vec::new(), Vec::new());
        for (&argument, &(param_type, param)) in arguments.iter().zip(&self.module.functions[&callee].params) {
            if !matches!(self.module.shape(param_type), Shape::Pointer(_)) {
                words.extend_from_slice(&self.words(argument)?);
                continue;
            }
            let pointer = self.pointer(argument)?;
            // glslang stores nothing to the copy for an `out` parameter, which starts at zero on every call.
            let is_out = self.module.name((argument, None)) == "param"
                && Self::is_writable(pointer)
                && !self.survey.is_stored(argument);
            words.extend(if is_out { self.zeros(pointer.ty)? } else { self.load(pointer)? });
            if self.survey.is_stored(param) {
                handed_back.push((pointer, self.module.words(pointer.ty)? as usize));
            }
        }
        self.count_work(words.len())?;
        let (Callee { id, discards }, returned) = (self.globals.callees[&callee], self.module.words(ty)? as usize);
        let mut results = self.b.call(id, words, returned + handed_back.iter().map(|(_, len)| len).sum::<usize>());
        for (pointer, len) in handed_back.into_iter().rev() {
            self.store(pointer, &results.split_off(results.len() - len));
        }
        if discards {
            self.after_possible_discard()?;
        }
        Ok(results)
    }
}
