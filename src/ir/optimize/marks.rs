//! Clears a large variable only as far as it has been written: a stack for 64 rays seldom holds more than three.
//!
//! Such a variable is given a *mark*, the highest index stored to since it was last cleared. It is all zero when the
//! program starts, and is cleared once more at the end, which leaves it so for the next run in the same memory.

use std::collections::{BTreeMap, BTreeSet};

use super::inline::call_counts;
use super::mem2reg::Promotion;
use super::ops::Ops;
use crate::ir::{Block, End, Label, Loop, Op, Primitive, Program, SourceLine, Statement, VariableId};

/// Up to here, a store to every word costs less than keeping the mark and testing it.
const LONGEST_UNMARKED: u32 = 128;
/// The words cleared between tests of the mark.
const WORDS_A_ROUND: u32 = 8;

struct Marked {
    mark: VariableId,
    len: u32,
    /// Words with stores of their own, as a count after its array has. They would only push the mark up.
    fixed: BTreeSet<u32>,
}

/// It leaves the marks in memory, for the next pass to promote.
pub(super) fn add(program: &mut Program) {
    let is_long_clear = |statement: &Statement| {
        matches!(statement, Statement::Clear { variable, words }
            if words.len() as u32 == program.variable(*variable).len && words.end > LONGEST_UNMARKED)
    };
    let (mut cleared, mut fixed) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<u32>>::new());
    for function in &program.functions {
        function.body.walk(&mut |statement| match *statement {
            Statement::Clear { variable, .. } if is_long_clear(statement) => _ = cleared.insert(variable),
            Statement::Store { variable, index, .. } if let Op::Const(index) = function.op(index) => {
                fixed.entry(variable).or_default().insert(index);
            }
            _ => {}
        });
    }
    if cleared.is_empty() {
        return;
    }
    let (promotion, mut marked) = (Promotion::of(program, &call_counts(program)), BTreeMap::new());
    for variable in cleared.into_iter().filter(|&variable| !promotion.is_promoted(variable)) {
        let (len, fixed) = (program.variable(variable).len, fixed.remove(&variable).unwrap_or_default());
        if fixed.len() as u32 <= LONGEST_UNMARKED / 2 {
            marked.insert(variable, Marked { mark: program.add_variable(1, None), len, fixed });
        }
    }
    let last_clears = marked.iter().map(|(&variable, it)| Statement::Clear { variable, words: 0..it.len });
    program.entry_mut().body.statements.extend(last_clears);
    for function in &mut program.functions {
        Marker { ops: Ops(&mut function.ops), marked: &marked }.block(&mut function.body);
    }
}

struct Marker<'a> {
    ops: Ops<'a>,
    marked: &'a BTreeMap<VariableId, Marked>,
}

impl Marker<'_> {
    fn block(&mut self, block: &mut Block) {
        let out = &mut block.statements;
        for mut statement in std::mem::take(out) {
            statement.blocks_mut().iter_mut().for_each(|inner| self.block(inner));
            match statement {
                Statement::Store { variable, index, .. }
                    if let Some(&Marked { mark, .. }) = self.marked.get(&variable)
                        && !matches!(self.ops.get(index), Op::Const(_)) =>
                {
                    let zero = self.ops.constant(0);
                    let highest = self.ops.compute(Op::Load(mark, zero), out);
                    let value = self.ops.primitive(Primitive::UintMax, &[highest, index], out);
                    out.extend([statement, Statement::Store { variable: mark, index: zero, value }]);
                }
                Statement::Clear { variable, ref words }
                    if let Some(marked) = self.marked.get(&variable).filter(|it| *words == (0..it.len)) =>
                {
                    self.clear(variable, marked, out);
                }
                _ => out.push(statement),
            }
        }
    }

    fn clear(&mut self, variable: VariableId, marked: &Marked, out: &mut Vec<Statement>) {
        // The loop holds no other, so any label that is not in use will do.
        let (label, mut round) = (Label(u32::MAX), Vec::new());
        let (zero, last) = (self.ops.constant(0), self.ops.constant(marked.len - 1));
        let highest = self.ops.compute(Op::Load(marked.mark, zero), out);
        let highest = self.ops.primitive(Primitive::UintMin, &[highest, last], out);
        let first = self.ops.add(Op::Bound);
        let condition = self.ops.primitive(Primitive::IntLess, &[highest, first], &mut round);
        round.push(Statement::leave_if(condition, label, Vec::new()));
        let (mut index, one) = (first, self.ops.constant(1));
        for _ in 0..WORDS_A_ROUND {
            round.push(Statement::Store { variable, index, value: zero });
            index = self.ops.primitive(Primitive::IntAdd, &[index, one], &mut round);
        }
        let (body, line) = (Block { statements: round, end: End::yielding(vec![index]) }, SourceLine::default());
        let (params, initial) = (vec![first], vec![zero]);
        out.push(Statement::Loop(Box::new(Loop { label, params, initial, body, results: Vec::new(), line })));
        out.extend(marked.fixed.iter().map(|&word| Statement::Store {
            variable,
            index: self.ops.constant(word),
            value: zero,
        }));
        out.push(Statement::Store { variable: marked.mark, index: zero, value: zero });
    }
}
