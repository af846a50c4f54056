//! Turns an array that is only ever filled with the same constants into a table, which no pixel has to fill.
//!
//! GLSL ES 1.00 has no way to write a constant array, so palettes, fonts and dither patterns are assigned word by word.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Function, Memory, Op, Program, Statement, VariableId};

/// What a run of stores leaves in a variable, by index.
type Filling = BTreeMap<u32, u32>;

#[derive(Default)]
struct Survey {
    fillings: FxHashMap<VariableId, Filling>,
    refused: FxHashSet<VariableId>,
    /// For each function so far, the variables that it loads without having filled them.
    expected: Vec<FxHashSet<VariableId>>,
}

/// Whether it found any. Their stores are left for dead code's removal.
pub(super) fn find(program: &mut Program) -> bool {
    let mut survey = Survey::default();
    for function in &program.functions {
        survey.expected.push(FxHashSet::default());
        survey.block(program, function, &function.body, &mut Vec::new());
    }
    survey.refused.extend(survey.expected.pop().into_iter().flatten());
    let mut tables = FxHashMap::default();
    for (variable, id) in program.variables.iter().zip((0..).map(VariableId)) {
        if let Some(filling) = survey.fillings.get(&id).filter(|_| !survey.refused.contains(&id)) {
            let mut words = vec![0; variable.len as usize];
            filling.iter().for_each(|(&index, &word)| words[index as usize] = word);
            tables.insert(id, program.tables.len() as u32);
            program.tables.push(words.into());
        }
    }
    for op in program.functions.iter_mut().flat_map(|function| &mut function.ops) {
        if let Op::Load(variable, index) = *op
            && let Some(&table) = tables.get(&variable)
        {
            *op = Op::Read(Memory::Table(table), index);
        }
    }
    !tables.is_empty()
}

impl Survey {
    /// `filled` holds the variables that have been filled on every way to the block.
    fn block(&mut self, program: &Program, function: &Function, block: &Block, filled: &mut Vec<VariableId>) {
        let (filled_before, mut runs) = (filled.len(), FxHashMap::<VariableId, Filling>::default());
        for statement in &block.statements {
            match *statement {
                Statement::Store { variable, index, value } => match [index, value].map(|it| function.op(it)) {
                    [Op::Const(index), Op::Const(word)] => {
                        runs.entry(variable).or_default().insert(index.min(program.variable(variable).len - 1), word);
                    }
                    _ => _ = self.refused.insert(variable),
                },
                Statement::Let(value) => {
                    if let Op::Load(variable, _) = function.op(value) {
                        self.end_runs(runs.remove_entry(&variable), filled);
                        self.expect(variable, filled);
                    }
                }
                _ => {
                    self.end_runs(runs.drain(), filled);
                    statement.blocks().iter().for_each(|inner| self.block(program, function, inner, filled));
                    if let Statement::Call(call) = statement {
                        let expected = self.expected[call.function.0 as usize].clone();
                        expected.into_iter().for_each(|variable| self.expect(variable, filled));
                    }
                }
            }
        }
        self.end_runs(runs, filled);
        filled.truncate(filled_before);
    }

    fn end_runs(&mut self, runs: impl IntoIterator<Item = (VariableId, Filling)>, filled: &mut Vec<VariableId>) {
        for (variable, filling) in runs {
            if *self.fillings.entry(variable).or_insert_with(|| filling.clone()) != filling {
                self.refused.insert(variable);
            } else if !filled.contains(&variable) {
                filled.push(variable);
            }
        }
    }

    fn expect(&mut self, variable: VariableId, filled: &[VariableId]) {
        if !filled.contains(&variable) {
            self.expected.last_mut().expect("a function is being surveyed").insert(variable);
        }
    }
}
