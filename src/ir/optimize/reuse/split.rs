//! Writes the stages, which store the picked values, and the rest, which loads them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::ops::Ops;
use super::super::{Optimized, dead};
use super::causes::Analysis;
use super::choice::{Choice, Pick};
use super::{Kept, Split, Stage};
use crate::ir::validate::validate;
use crate::ir::{Block, End, Label, Memory, Op, Primitive, Program, Statement, Value, VariableId, padded};

/// The program, with a number for each round of the loops whose rounds are known: a kept value's index.
pub struct Numbered<'a> {
    program: Program,
    analysis: &'a Analysis,
    /// For each loop, the index in its body, and whether this is the last round that it can have.
    rounds: FxHashMap<Label, (Value, Value)>,
}

fn entry_of(program: &mut Program) -> (Ops<'_>, &mut Block) {
    let entry = program.entry_mut();
    (Ops(&mut entry.ops), &mut entry.body)
}

fn finished(mut program: Program, stored: &[VariableId]) -> Optimized {
    dead::remove_all_unused(&mut program, stored);
    debug_assert_eq!(validate(&program).err().map(|error| error.to_string()), None);
    Optimized(program)
}

/// Each picked value's variable, and for [`Stage::Draw`] its first uniform word.
type Homes = FxHashMap<Value, (Pick, VariableId, u32)>;

impl<'a> Numbered<'a> {
    pub fn of(program: &Program, analysis: &'a Analysis) -> Self {
        let (mut program, mut rounds) = (program.clone(), FxHashMap::default());
        let (mut ops, body) = entry_of(&mut program);
        let zero = ops.constant(0);
        number(&mut ops, body, (zero, 1), analysis, &mut rounds);
        Self { program, analysis, rounds }
    }

    /// The picks that the rest would load.
    pub fn used(&self, choice: &Choice) -> Vec<Pick> {
        let (program, homes, _) = self.with_homes(&choice.picks);
        let (rest, mut made) = (self.rest(program, &homes), FxHashSet::default());
        rest.function(rest.entry()).body.walk(&mut |statement| {
            if let &Statement::Let(value) = statement {
                made.insert(value);
            }
        });
        choice.picks.iter().filter(|pick| made.contains(&pick.value)).copied().collect()
    }

    pub fn split(&self, picks: &[Pick]) -> Split {
        let (program, homes, kept) = self.with_homes(picks);
        let stages = Stage::ALL.map(|stage| {
            let own: Vec<_> = kept.iter().filter(|kept| kept.stage == stage).map(|kept| kept.variable).collect();
            let words = own.iter().map(|&variable| program.variable(variable).len).sum();
            (words > 0).then(|| {
                let mut program = program.clone();
                let (ops, body) = entry_of(&mut program);
                let mut writer = StageWriter { ops, numbered: self, homes: &homes, stage };
                let zero = writer.ops.constant(0);
                writer.block(body, zero, 0);
                (finished(program, &own), words)
            })
        });
        Split { rest: self.rest(program, &homes), stages, kept }
    }

    fn with_homes(&self, picks: &[Pick]) -> (Program, Homes, Vec<Kept>) {
        let (mut program, mut homes, mut kept) = (self.program.clone(), Homes::default(), Vec::new());
        let (mut words, uniform_words) = ([0u32; 4], program.uniform_words());
        for &pick in picks {
            let (variable, first) = (program.add_variable(pick.words, None), words[pick.stage as usize]);
            // Picks that only others use can be many, and are not laid out in the end.
            words[pick.stage as usize] = first.saturating_add(pick.words).min(1 << 20);
            homes.insert(pick.value, (pick, variable, uniform_words + first));
            kept.push(Kept { variable, stage: pick.stage, first });
        }
        (program, homes, kept)
    }

    fn rest(&self, mut program: Program, homes: &Homes) -> Optimized {
        let (mut ops, body) = entry_of(&mut program);
        let zero = ops.constant(0);
        self.load_picks(&mut ops, body, zero, homes);
        finished(program, &[])
    }

    fn index_within(&self, statement: &Statement, outer: Value) -> Value {
        let Statement::Loop(repeat) = statement else { return outer };
        self.rounds.get(&repeat.label).map_or(outer, |&(index, _)| index)
    }

    fn load_picks(&self, ops: &mut Ops, block: &mut Block, index: Value, homes: &Homes) {
        for mut statement in std::mem::take(&mut block.statements) {
            let inner_index = self.index_within(&statement, index);
            statement.blocks_mut().iter_mut().for_each(|inner| self.load_picks(ops, inner, inner_index, homes));
            let mut loads = Vec::new();
            for result in statement.results_mut() {
                let Some(&(pick, variable, first)) = homes.get(result) else { continue };
                let mut load = match pick.stage {
                    Stage::Draw => Op::Read(Memory::Uniforms { first, len: pick.words }, index),
                    _ => Op::Load(variable, index),
                };
                if ops.get(pick.value).gives_bool() {
                    let operands = [ops.constant(0), ops.compute(load, &mut loads)];
                    load = Op::Primitive(Primitive::IntLess, padded(&operands));
                }
                // The statement goes on making its result, for nobody.
                let made = ops.replace(pick.value, load);
                *result = ops.add(made);
                loads.push(Statement::Let(pick.value));
            }
            block.statements.push(statement);
            block.statements.append(&mut loads);
        }
    }
}

/// `outer` is the index in this block, and how many values it can take.
fn number(
    ops: &mut Ops,
    block: &mut Block,
    outer: (Value, u32),
    analysis: &Analysis,
    rounds: &mut FxHashMap<Label, (Value, Value)>,
) {
    for mut statement in std::mem::take(&mut block.statements) {
        let mut inner = Some(outer);
        if let Statement::Loop(repeat) = &mut statement {
            let most = analysis.trips(repeat.label).map(|trips| trips.most);
            inner = most.and_then(|most| Some((most, outer.1.checked_mul(most + 1)?))).map(|(most, count)| {
                let (before, counter, mut start) = (&mut block.statements, ops.add(Op::Bound), Vec::new());
                let first = ops.with_constant(Primitive::IntMul, outer.0, most + 1, before);
                let last = ops.with_constant(Primitive::IntAdd, first, most, before);
                let index = ops.with_constant(Primitive::UintMin, counter, count - 1, &mut start);
                let is_last = ops.primitive(Primitive::IntEqual, &[counter, last], &mut start);
                repeat.body.statements.splice(..0, start);
                repeat.params.push(counter);
                repeat.initial.push(first);
                repeat.body.end.values.push(ops.with_constant(
                    Primitive::IntAdd,
                    counter,
                    1,
                    &mut repeat.body.statements,
                ));
                rounds.insert(repeat.label, (index, is_last));
                (index, count)
            });
        }
        if let Some(inner) = inner {
            statement.blocks_mut().iter_mut().for_each(|block| number(ops, block, inner, analysis, rounds));
        }
        block.statements.push(statement);
    }
}

/// Where the stage cannot tell which way the program goes, it goes all ways: through both arms, past every exit, and
/// round a loop as often as that can go. What it cannot compute is then needed by nothing, and is dropped as dead.
struct StageWriter<'a> {
    ops: Ops<'a>,
    numbered: &'a Numbered<'a>,
    homes: &'a Homes,
    stage: Stage,
}

impl StageWriter<'_> {
    fn can_follow(&self, label: Label) -> bool {
        self.numbered.analysis.control(label).suits(self.stage)
    }

    /// If the block no longer leaves, it has to yield `yielded` words.
    fn block(&mut self, block: &mut Block, index: Value, yielded: usize) {
        for statement in std::mem::take(&mut block.statements) {
            self.statement(statement, index, &mut block.statements);
        }
        if block.end.exit.is_some_and(|label| !self.can_follow(label)) {
            block.end = End::yielding(vec![self.ops.constant(0); yielded]);
        }
    }

    fn statement(&mut self, mut statement: Statement, index: Value, out: &mut Vec<Statement>) {
        let is_followed = match &statement {
            Statement::Output { .. } => return,
            Statement::If(branch) => self.numbered.analysis.causes(branch.condition).suits(self.stage),
            Statement::Scope(scope) => self.can_follow(scope.label),
            Statement::Loop(repeat) => self.can_follow(repeat.label),
            _ => true,
        };
        let (inner_index, results) = (self.numbered.index_within(&statement, index), statement.results().to_vec());
        let yielded = if let Statement::Loop(repeat) = &statement { repeat.params.len() } else { results.len() };
        statement.blocks_mut().iter_mut().for_each(|inner| self.block(inner, inner_index, yielded));
        if is_followed {
            out.push(statement);
            return results.into_iter().for_each(|result| self.store(result, index, out));
        }
        results.into_iter().for_each(|result| _ = self.ops.replace(result, Op::Const(0)));
        let Statement::Loop(mut repeat) = statement else {
            return statement.blocks_mut().iter_mut().for_each(|inner| out.append(&mut inner.statements));
        };
        if let Some(&(_, condition)) = self.numbered.rounds.get(&repeat.label) {
            repeat.body.statements.push(Statement::leave_if(condition, repeat.label, Vec::new()));
            repeat.results.clear();
            out.push(Statement::Loop(repeat));
        }
    }

    fn store(&mut self, mut value: Value, index: Value, out: &mut Vec<Statement>) {
        let Some(&(_, variable, _)) = self.homes.get(&value).filter(|(pick, ..)| pick.stage == self.stage) else {
            return;
        };
        if self.ops.get(value).gives_bool() {
            let operands = [value, self.ops.constant(1), self.ops.constant(0)];
            value = self.ops.primitive(Primitive::Select, &operands, out);
        }
        out.push(Statement::Store { variable, index, value });
    }
}
