//! Rewrites branches, scopes and loops. Scalars that differ between the ways into a point become results there.

use rustc_hash::FxHashMap;

use super::super::mem2reg::{Mark, Scalar};
use super::super::{flatten, trips};
use super::{Frame, Rewriter};
use crate::ir::{Block, End, If, Label, Loop, Scope, Statement, Value};

/// A scope or loop being written, and the ways out of it so far.
pub(super) struct Join {
    label: Label,
    start: Mark,
    ways: Vec<Way>,
}

/// What one path brings to a join.
struct Way {
    values: Vec<Value>,
    changes: Vec<(Scalar, Value)>,
}

/// What the ways into a join differ in.
struct Merge {
    /// For each result, its value on each way.
    columns: Vec<Vec<Value>>,
    values: Vec<Merged>,
    scalars: Vec<(Scalar, Merged)>,
}

#[derive(Clone, Copy)]
enum Merged {
    Same(Value),
    Result(usize),
}

impl Merge {
    fn handed_on(&self, way: usize) -> Vec<Value> {
        self.columns.iter().map(|column| column[way]).collect()
    }

    /// Gives each exit from `label` its values; returns how many there are.
    fn fill_exits(&self, body: &mut Block, label: Label) -> usize {
        let mut way = 0;
        body.walk_ends_mut(&mut |end| {
            if end.exit == Some(label) {
                end.values = self.handed_on(way);
                way += 1;
            }
        });
        way
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn leave(&mut self, join: usize, values: Vec<Value>) -> End {
        let join = &mut self.joins[join];
        join.ways.push(Way { values, changes: self.definitions.changes(join.start) });
        End::leaving(join.label, Vec::new())
    }

    /// Call it with the blocks closed, and the scalars as they were before them.
    fn merge(&self, ways: &[Way]) -> Merge {
        let mut columns = Vec::new();
        let mut positions = FxHashMap::default();
        let mut merged = |column: Vec<Value>| {
            if column.iter().all(|&value| value == column[0]) && self.b.is_visible(column[0]) {
                return Merged::Same(column[0]);
            }
            Merged::Result(*positions.entry(column).or_insert_with_key(|column| {
                columns.push(column.clone());
                columns.len() - 1
            }))
        };
        let count = ways.first().map_or(0, |way| way.values.len());
        let values = (0..count).map(|at| merged(ways.iter().map(|way| way.values[at]).collect())).collect();
        let mut changed: Vec<Scalar> =
            ways.iter().flat_map(|way| way.changes.iter().map(|&(scalar, _)| scalar)).collect();
        changed.sort_unstable();
        changed.dedup();
        let held = |way: &Way, scalar| match way.changes.binary_search_by_key(&scalar, |&(scalar, _)| scalar) {
            Ok(at) => way.changes[at].1,
            Err(_) => self.definitions.get(scalar),
        };
        let scalars =
            changed.into_iter().map(|scalar| (scalar, merged(ways.iter().map(|way| held(way, scalar)).collect())));
        Merge { scalars: scalars.collect(), values, columns }
    }

    /// Goes on after a join that has these results.
    fn resume(&mut self, merge: &Merge, results: &[Value]) -> End {
        let resolved = |merged| match merged {
            Merged::Same(value) => value,
            Merged::Result(position) => results[position],
        };
        merge.scalars.iter().for_each(|&(scalar, merged)| self.definitions.set(scalar, resolved(merged)));
        End::yielding(merge.values.iter().map(|&merged| resolved(merged)).collect())
    }

    /// Writes a block of its own, and takes back what it did to the scalars.
    fn apart(&mut self, write: impl FnOnce(&mut Self) -> End) -> (Block, Way) {
        let start = self.definitions.mark();
        self.b.open();
        let End { exit, values } = write(self);
        let changes = if exit.is_none() { self.definitions.changes(start) } else { Vec::new() };
        self.definitions.undo(start);
        (self.b.close(End { exit, values: Vec::new() }), Way { values, changes })
    }

    /// Makes a block that was written apart a part of the open one after all.
    fn splice(&mut self, block: Block, way: Way) -> End {
        block.statements.into_iter().for_each(|statement| self.b.adopt(statement));
        way.changes.into_iter().for_each(|(scalar, value)| self.definitions.set(scalar, value));
        End { exit: block.end.exit, values: way.values }
    }

    /// An arm that leaves becomes the only arm of its `If`, and the other follows it.
    pub(super) fn branch(&mut self, frame: &mut Frame<'a>, branch: &'a If) -> End {
        let b = self.b;
        let condition = self.value(frame, branch.condition);
        if let Some(truth) = b.known(condition) {
            return self.block(frame, &branch.arms[usize::from(truth == 0)]);
        }
        // An exit's way is recorded in the order of the text, so the arms are swapped before either is written.
        let [first, second] = &branch.arms;
        let is_swapped = first.end.exit.is_none() && second.end.exit.is_some();
        let (condition, first, second) =
            if is_swapped { (b.not(condition), second, first) } else { (condition, first, second) };
        let (mut yes, yes_way) = self.apart(|this| this.block(frame, first));
        if yes.end.exit.is_some() {
            b.push(Statement::when(condition, yes));
            return self.block(frame, second);
        }
        let (mut no, no_way) = self.apart(|this| this.block(frame, second));
        let is_cheap = no.end.exit.is_none() && flatten::is_cheap_arm(b, &yes) && flatten::is_cheap_arm(b, &no);
        let merge = if no.end.exit.is_some() { self.merge(&[yes_way]) } else { self.merge(&[yes_way, no_way]) };
        if is_cheap {
            yes.statements.into_iter().chain(no.statements).for_each(|statement| b.adopt(statement));
            let results: Vec<_> =
                merge.columns.iter().map(|column| b.select(condition, column[0], column[1])).collect();
            return self.resume(&merge, &results);
        }
        yes.end.values = merge.handed_on(0);
        if no.end.exit.is_none() {
            no.end.values = merge.handed_on(1);
        }
        let results = b.bounds(merge.columns.len());
        b.push(Statement::If(Box::new(If { condition, arms: [yes, no], results: results.clone() })));
        self.resume(&merge, &results)
    }

    fn open_join(&mut self, frame: &mut Frame<'a>, old: Label) -> Label {
        let label = self.b.label();
        frame.joins.insert(old, self.joins.len());
        self.joins.push(Join { label, start: self.definitions.mark(), ways: Vec::new() });
        label
    }

    pub(super) fn scope(
        &mut self,
        frame: &mut Frame<'a>,
        old: Label,
        write: impl FnOnce(&mut Self, &mut Frame<'a>) -> End,
    ) -> End {
        let label = self.open_join(frame, old);
        let (mut body, mut last_way) = self.apart(|this| write(this, frame));
        let mut ways = self.joins.pop().expect("the join was pushed").ways;
        if body.end.exit == Some(label) {
            body.end.exit = None;
            last_way = ways.pop().expect("the exit was recorded");
        }
        if ways.is_empty() {
            return self.splice(body, last_way);
        }
        let yields = body.end.exit.is_none();
        ways.extend(yields.then_some(last_way));
        let merge = self.merge(&ways);
        let exits = merge.fill_exits(&mut body, label);
        if yields {
            body.end.values = merge.handed_on(exits);
        }
        if flatten::is_cheap_scope(self.b, &body, label) {
            let results = flatten::flatten_scope(self.b, body);
            return self.resume(&merge, &results);
        }
        let results = self.b.bounds(merge.columns.len());
        self.b.push(Statement::Scope(Box::new(Scope { label, body, results: results.clone() })));
        self.resume(&merge, &results)
    }

    pub(super) fn repeat(&mut self, frame: &mut Frame<'a>, repeat: &'a Loop) -> End {
        let mut initial = self.values(frame, &repeat.initial);
        if repeat.body.end.exit.is_some() || self.pays_for_unrolling(frame, repeat) {
            return self.scope(frame, repeat.label, |this, frame| {
                loop {
                    frame.bind(&repeat.params, &initial);
                    let end = this.block(frame, &repeat.body);
                    if end.exit.is_some() {
                        return end;
                    }
                    initial = end.values;
                }
            });
        }
        let b = self.b;
        let label = self.open_join(frame, repeat.label);
        let stored = self.decisions.promotion.scalars_in(self.decisions.source, frame.function, &repeat.body, true);
        initial.extend(stored.iter().map(|&scalar| self.definitions.get(scalar)));
        b.open_loop();
        let params = b.bounds(initial.len());
        for (at, (old, next)) in repeat.params.iter().zip(&repeat.body.end.values).enumerate() {
            let never_changes = old == next || repeat.initial[at] == *next;
            frame.rewritten[old.index()] = if never_changes { initial[at] } else { params[at] };
        }
        stored
            .iter()
            .zip(&params[repeat.params.len()..])
            .for_each(|(&scalar, &param)| self.definitions.set(scalar, param));
        let mut end = self.block(frame, &repeat.body);
        if end.exit.is_none() {
            end.values.extend(stored.iter().map(|&scalar| self.definitions.get(scalar)));
        }
        let mut body = b.close(end);
        let Join { start, ways, .. } = self.joins.pop().expect("the join was pushed");
        self.definitions.undo(start);
        let merge = self.merge(&ways);
        merge.fill_exits(&mut body, label);
        let (results, line) = (b.bounds(merge.columns.len()), repeat.line.clone());
        b.push(Statement::Loop(Box::new(Loop { label, params, initial, body, results: results.clone(), line })));
        if ways.is_empty() {
            // What follows is never reached, but needs its operands.
            return End::yielding(vec![b.constant(0); repeat.results.len()]);
        }
        self.resume(&merge, &results)
    }

    fn pays_for_unrolling(&mut self, frame: &Frame<'a>, repeat: &Loop) -> bool {
        if self.unroll_budget == 0 {
            return false;
        }
        let cost = trips::worth_unrolling(frame.function, repeat, &|value| self.b.known(self.value(frame, value)));
        let left = cost.and_then(|cost| self.unroll_budget.checked_sub(cost));
        left.inspect(|&left| self.unroll_budget = left).is_some()
    }
}
