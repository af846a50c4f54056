//! Finds the values that can differ between lanes, and the scopes and loops that lanes can leave at different times.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Function, Label, Op, Program, Statement, Value};

pub(super) struct Spread {
    wide: Vec<bool>,
    divergent: FxHashSet<Label>,
}

impl Spread {
    pub fn is_wide(&self, value: Value) -> bool {
        self.wide[value.index()]
    }

    pub fn is_divergent(&self, label: Label) -> bool {
        self.divergent.contains(&label)
    }

    /// For each function. Starts with nothing spread, and sweeps until nothing more is.
    pub fn of(program: &Program) -> Vec<Spread> {
        let inputs = |function: &Function| function.ops.iter().map(|op| matches!(op, Op::Input(_))).collect();
        let mut all: Vec<_> = program
            .functions
            .iter()
            .map(|function| Spread { wide: inputs(function), divergent: FxHashSet::default() })
            .collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, function) in program.functions.iter().enumerate().rev() {
                let mut sweep =
                    Sweep { program, index, all: &mut all, targets: FxHashMap::default(), has_grown: false };
                sweep.block(&function.body, &[], 0);
                has_grown |= sweep.has_grown;
            }
        }
        all
    }
}

struct Sweep<'a> {
    program: &'a Program,
    index: usize,
    all: &'a mut [Spread],
    /// Each label's results, and how many times the lanes have split by its body.
    targets: FxHashMap<Label, (&'a [Value], u32)>,
    has_grown: bool,
}

impl<'a> Sweep<'a> {
    fn is_wide(&self, value: Value) -> bool {
        self.all[self.index].is_wide(value)
    }

    fn widen_in(&mut self, function: usize, value: Value, is_wide: bool) {
        let flag = &mut self.all[function].wide[value.index()];
        self.has_grown |= is_wide && !*flag;
        *flag |= is_wide;
    }

    fn hand_on(&mut self, values: &[Value], receivers: &[Value], is_split: bool) {
        for (&value, &receiver) in values.iter().zip(receivers) {
            self.widen_in(self.index, receiver, is_split || self.is_wide(value));
        }
    }

    fn block(&mut self, block: &'a Block, receivers: &[Value], splits: u32) {
        block.statements.iter().for_each(|statement| self.statement(statement, splits));
        let Some(label) = block.end.exit else { return self.hand_on(&block.end.values, receivers, false) };
        let (results, splits_there) = self.targets[&label];
        if splits > splits_there {
            self.has_grown |= self.all[self.index].divergent.insert(label);
        }
        self.hand_on(&block.end.values, results, splits > splits_there);
    }

    fn labelled(&mut self, label: Label, body: &'a Block, results: &'a [Value], receivers: &[Value], splits: u32) {
        let splits = splits + u32::from(self.all[self.index].is_divergent(label));
        self.targets.insert(label, (results, splits));
        self.block(body, receivers, splits);
    }

    fn statement(&mut self, statement: &'a Statement, splits: u32) {
        match statement {
            Statement::Let(value) => {
                let op = self.program.functions[self.index].op(*value);
                let is_wide = matches!(op, Op::Load(..)) || op.operands().iter().any(|&operand| self.is_wide(operand));
                self.widen_in(self.index, *value, is_wide);
            }
            Statement::If(branch) => {
                let is_split = self.is_wide(branch.condition);
                branch.results.iter().for_each(|&result| self.widen_in(self.index, result, is_split));
                branch.arms.iter().for_each(|arm| self.block(arm, &branch.results, splits + u32::from(is_split)));
            }
            Statement::Scope(scope) => self.labelled(scope.label, &scope.body, &scope.results, &scope.results, splits),
            Statement::Loop(repeat) => {
                self.hand_on(&repeat.initial, &repeat.params, false);
                self.labelled(repeat.label, &repeat.body, &repeat.results, &repeat.params, splits);
            }
            Statement::Call(call) => {
                let (index, callee) = (call.function.0 as usize, self.program.function(call.function));
                for (&argument, &param) in call.arguments.iter().zip(&callee.params) {
                    self.widen_in(index, param, self.is_wide(argument));
                }
                for (&result, &given) in call.results.iter().zip(&callee.body.end.values) {
                    self.widen_in(self.index, result, self.all[index].is_wide(given));
                }
            }
            Statement::Store { .. } | Statement::Output { .. } | Statement::Sample(_) => {}
        }
    }
}
