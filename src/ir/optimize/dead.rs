//! Drops what no output depends on: operations, stores, results, parameters and whole statements.

use rustc_hash::{FxHashMap, FxHashSet};

use super::trips;
use crate::ir::{Block, Function, Label, Op, Program, Statement, Value, VariableId};

/// An unused loop goes only if it is seen to end, so that an endless one is still reported.
const LONGEST_DROPPED_LOOP: u32 = 1024;

#[derive(Default)]
struct Needs {
    values: Vec<bool>,
    /// The scopes and loops that must stay.
    labels: FxHashSet<Label>,
    results: Vec<bool>,
    params: Vec<bool>,
    /// Whether a call matters even if its results do not: it stores what is loaded, or may not end.
    has_effects: bool,
}

pub(super) fn remove(program: &mut Program) {
    let needs = program.functions.iter().map(|function| initial_needs(function, unending_loops(function))).collect();
    prune(program, needs, &[]);
}

/// Also drops the unused loops that may not end, and keeps the stores to `stored`, which are read elsewhere.
pub(super) fn remove_all_unused(program: &mut Program, stored: &[VariableId]) {
    let needs = program.functions.iter().map(|function| initial_needs(function, FxHashSet::default())).collect();
    prune(program, needs, stored);
}

fn prune(program: &mut Program, mut needs: Vec<Needs>, stored: &[VariableId]) {
    let mut is_loaded = vec![false; program.variables.len()];
    stored.iter().for_each(|variable| is_loaded[variable.0 as usize] = true);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (index, function) in program.functions.iter().enumerate().rev() {
            let (callees, rest) = needs.split_at_mut(index);
            let targets = FxHashMap::default();
            let mut sweep =
                Sweep { function, own: &mut rest[0], callees, is_loaded: &mut is_loaded, targets, has_grown: false };
            sweep.function();
            has_grown |= sweep.has_grown;
        }
    }
    for (function, own) in program.functions.iter_mut().zip(&needs) {
        let mut pruner = Pruner { own, all: &needs, is_loaded: &is_loaded, targets: FxHashMap::default() };
        pruner.block(&mut function.body, &own.results);
        keep(&mut function.params, &own.params);
    }
}

fn unending_loops(function: &Function) -> FxHashSet<Label> {
    let mut labels = FxHashSet::default();
    function.body.walk(&mut |statement| {
        if let Statement::Loop(repeat) = statement
            && trips::count(function, repeat, &|value| trips::constant(function, value), LONGEST_DROPPED_LOOP).is_none()
        {
            labels.insert(repeat.label);
        }
    });
    labels
}

fn initial_needs(function: &Function, labels: FxHashSet<Label>) -> Needs {
    Needs {
        values: vec![false; function.ops.len()],
        has_effects: !labels.is_empty(),
        labels,
        results: vec![false; function.body.end.values.len()],
        params: vec![false; function.params.len()],
    }
}

/// One backward pass over a function, which marks what the needs found so far need in turn.
struct Sweep<'a> {
    function: &'a Function,
    own: &'a mut Needs,
    callees: &'a mut [Needs],
    is_loaded: &'a mut [bool],
    targets: FxHashMap<Label, &'a [Value]>,
    /// Whether something was marked that this pass had already gone by.
    has_grown: bool,
}

fn raise(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

impl<'a> Sweep<'a> {
    fn function(&mut self) {
        let function = self.function;
        for (value, &is_needed) in function.body.end.values.iter().zip(&self.own.results) {
            self.own.values[value.index()] |= is_needed;
        }
        self.block(&function.body, &[]);
        for (param, is_needed) in function.params.iter().zip(&mut self.own.params) {
            self.has_grown |= self.own.values[param.index()] && raise(is_needed);
        }
    }

    fn need(&mut self, value: Value) {
        self.own.values[value.index()] = true;
    }

    fn effect_if(&mut self, is_effect: bool) -> bool {
        self.has_grown |= is_effect && raise(&mut self.own.has_effects);
        is_effect
    }

    fn count_needed(&self, values: &[Value]) -> usize {
        values.iter().filter(|value| self.own.values[value.index()]).count()
    }

    fn hand_on(&mut self, values: &[Value], receivers: &[Value]) {
        for (value, receiver) in values.iter().zip(receivers) {
            self.own.values[value.index()] |= self.own.values[receiver.index()];
        }
    }

    /// Whether the block matters beyond what it yields to `receivers`.
    fn block(&mut self, block: &'a Block, receivers: &[Value]) -> bool {
        let receivers = block.end.exit.map_or(receivers, |label| self.targets[&label]);
        self.hand_on(&block.end.values, receivers);
        let leaves = block.end.exit.is_some_and(|label| self.own.labels.contains(&label));
        block.statements.iter().rev().fold(leaves, |matters, statement| self.statement(statement) | matters)
    }

    fn labelled(&mut self, label: Label, body: &'a Block, results: &'a [Value], receivers: &[Value]) -> bool {
        self.targets.insert(label, results);
        if self.count_needed(results) > 0 {
            self.own.labels.insert(label);
        }
        if self.block(body, receivers) {
            self.has_grown |= self.own.labels.insert(label);
        }
        self.own.labels.contains(&label)
    }

    /// Whether the statement keeps the statements around it, whatever becomes of their results.
    fn statement(&mut self, statement: &'a Statement) -> bool {
        let is_used = self.count_needed(statement.results()) > 0;
        match statement {
            Statement::Let(_) | Statement::Sample(_) if !is_used => false,
            Statement::Let(value) => {
                let op = self.function.op(*value);
                op.operands().iter().for_each(|&operand| self.need(operand));
                if let Op::Load(variable, _) = op {
                    self.has_grown |= raise(&mut self.is_loaded[variable.0 as usize]);
                }
                false
            }
            Statement::Sample(sample) => {
                sample.lookup.operands().into_iter().for_each(|operand| self.need(operand));
                false
            }
            Statement::Store { variable, index, value } => {
                let is_loaded = self.is_loaded[variable.0 as usize];
                if is_loaded {
                    self.need(*index);
                    self.need(*value);
                }
                self.effect_if(is_loaded)
            }
            Statement::Clear { variable, .. } => self.effect_if(self.is_loaded[variable.0 as usize]),
            Statement::Output { value, .. } => {
                self.need(*value);
                true
            }
            Statement::If(branch) => {
                let matters =
                    self.block(&branch.arms[0], &branch.results) | self.block(&branch.arms[1], &branch.results);
                if matters || is_used {
                    self.need(branch.condition);
                }
                matters
            }
            Statement::Scope(scope) => self.labelled(scope.label, &scope.body, &scope.results, &scope.results),
            Statement::Loop(repeat) => {
                let carried = self.count_needed(&repeat.params);
                let matters = self.labelled(repeat.label, &repeat.body, &repeat.results, &repeat.params);
                self.has_grown |= self.count_needed(&repeat.params) > carried;
                self.hand_on(&repeat.initial, &repeat.params);
                matters
            }
            Statement::Call(call) => {
                let callee = &mut self.callees[call.function.0 as usize];
                for (result, is_needed) in call.results.iter().zip(&mut callee.results) {
                    *is_needed |= self.own.values[result.index()];
                }
                if is_used || callee.has_effects {
                    for (argument, &is_needed) in call.arguments.iter().zip(&callee.params) {
                        self.own.values[argument.index()] |= is_needed;
                    }
                }
                self.effect_if(self.callees[call.function.0 as usize].has_effects)
            }
        }
    }
}

fn keep(values: &mut Vec<Value>, flags: &[bool]) {
    let mut flags = flags.iter();
    values.retain(|_| flags.next() == Some(&true));
}

struct Pruner<'a> {
    own: &'a Needs,
    all: &'a [Needs],
    is_loaded: &'a [bool],
    targets: FxHashMap<Label, Vec<bool>>,
}

impl Pruner<'_> {
    /// Drops the unneeded values, and says which stayed.
    fn keep_needed(&self, values: &mut Vec<Value>) -> Vec<bool> {
        let flags: Vec<bool> = values.iter().map(|value| self.own.values[value.index()]).collect();
        keep(values, &flags);
        flags
    }

    fn block(&mut self, block: &mut Block, yielded: &[bool]) {
        keep(&mut block.end.values, block.end.exit.map_or(yielded, |label| &self.targets[&label]));
        block.statements.retain_mut(|statement| self.statement(statement));
    }

    /// Whether the statement stays.
    fn statement(&mut self, statement: &mut Statement) -> bool {
        let is_used = statement.results().iter().any(|value| self.own.values[value.index()]);
        match statement {
            Statement::Let(_) | Statement::Sample(_) => is_used,
            Statement::Store { variable, .. } | Statement::Clear { variable, .. } => {
                self.is_loaded[variable.0 as usize]
            }
            Statement::Output { .. } => true,
            Statement::If(branch) => {
                let kept = self.keep_needed(&mut branch.results);
                branch.arms.iter_mut().for_each(|arm| self.block(arm, &kept));
                is_used || branch.arms.iter().any(|arm| !arm.statements.is_empty() || arm.end.exit.is_some())
            }
            Statement::Scope(scope) if self.own.labels.contains(&scope.label) => {
                let kept = self.keep_needed(&mut scope.results);
                self.targets.insert(scope.label, kept.clone());
                self.block(&mut scope.body, &kept);
                true
            }
            Statement::Loop(repeat) if self.own.labels.contains(&repeat.label) => {
                let carried = self.keep_needed(&mut repeat.params);
                keep(&mut repeat.initial, &carried);
                self.targets.insert(repeat.label, self.keep_needed(&mut repeat.results));
                self.block(&mut repeat.body, &carried);
                true
            }
            Statement::Scope(_) | Statement::Loop(_) => false,
            Statement::Call(call) => {
                let callee = &self.all[call.function.0 as usize];
                keep(&mut call.arguments, &callee.params);
                keep(&mut call.results, &callee.results);
                is_used || callee.has_effects
            }
        }
    }
}
