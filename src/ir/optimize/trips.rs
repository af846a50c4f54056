//! Counts a loop's rounds by running its counters, and decides which loops to unroll.

use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::own_cost;
use super::mem2reg::access;
use crate::ir::{Block, Function, Loop, Op, Primitive, Statement, Value};

const MOST_UNROLLED_ROUNDS: u32 = 64;
/// The cost that a loop may unroll to when every lane makes every round.
const UNROLLED_COST: u64 = 1500;
/// When lanes leave on their own, each copy needs its masks, and little is saved.
const UNROLLED_COST_WITH_EXITS: u64 = 150;
/// Arrays whose indices turn constant leave memory, which is worth more code.
const UNROLLED_COST_WITH_ARRAYS: u64 = 3000;
/// Counters are a few operations away from their tests.
const DEEPEST_COUNTER: u32 = 6;

pub(super) struct Trips {
    /// The rounds completed before a counter ends the loop.
    pub most: u32,
    /// Whether nothing else can end it.
    pub is_exact: bool,
}

/// The word that a value from outside the loop is known to hold.
pub(super) type Outside<'a> = &'a dyn Fn(Value) -> Option<u32>;

pub(super) fn constant(function: &Function, value: Value) -> Option<u32> {
    match function.op(value) {
        Op::Const(word) => Some(word),
        _ => None,
    }
}

struct Counters<'a> {
    function: &'a Function,
    outside: Outside<'a>,
    inside: FxHashSet<Value>,
    params: FxHashMap<Value, u32>,
}

impl Counters<'_> {
    fn word(&self, value: Value, depth: u32) -> Option<u32> {
        if !self.inside.contains(&value) {
            return (self.outside)(value);
        }
        let Op::Primitive(primitive, operands) = self.function.op(value) else {
            return self.params.get(&value).copied();
        };
        let depth = depth.checked_sub(1)?;
        let mut words = [Some(0); 3];
        (0..primitive.arity()).for_each(|position| words[position] = self.word(operands[position], depth));
        match (primitive, words) {
            (_, [Some(a), Some(b), Some(c)]) => Some(primitive.apply([a, b, c])),
            (Primitive::And, [Some(0), ..] | [_, Some(0), _]) => Some(0),
            (Primitive::AndNot, [Some(0), ..] | [_, Some(u32::MAX), _]) => Some(0),
            (Primitive::Or, [Some(u32::MAX), ..] | [_, Some(u32::MAX), _]) => Some(u32::MAX),
            _ => None,
        }
    }
}

/// None if no counter ends the loop within `limit` rounds.
pub(super) fn count(function: &Function, repeat: &Loop, outside: Outside<'_>, limit: u32) -> Option<Trips> {
    let body = &repeat.body;
    let tests: Vec<Value> = (body.statements.iter())
        .filter_map(|statement| match statement {
            Statement::If(branch) if branch.arms[0].end.exit.is_some() => Some(branch.condition),
            _ => None,
        })
        .collect();
    let mut exits = 0;
    body.walk_ends(&mut |end| exits += usize::from(end.exit == Some(repeat.label)));
    let mut is_exact = exits <= 1;

    let inside = body.statements.iter().flat_map(Statement::results).chain(&repeat.params).copied().collect();
    let params = repeat.params.iter().zip(&repeat.initial).filter_map(|(&p, &first)| Some((p, outside(first)?)));
    let mut counters = Counters { function, outside, inside, params: params.collect() };
    for most in 0..=limit {
        for &test in &tests {
            match counters.word(test, DEEPEST_COUNTER) {
                Some(0) => {}
                Some(_) => return Some(Trips { most, is_exact }),
                None => is_exact = false,
            }
        }
        let next = (repeat.params.iter().zip(&body.end.values))
            .filter(|(param, _)| counters.params.contains_key(param))
            .filter_map(|(&param, &next)| Some((param, counters.word(next, DEEPEST_COUNTER)?)));
        counters.params = next.collect();
        if counters.params.is_empty() {
            break;
        }
    }
    None
}

/// The cost of the loop unrolled, if that is worth doing.
pub(super) fn worth_unrolling(function: &Function, repeat: &Loop, outside: Outside<'_>) -> Option<u64> {
    let trips = count(function, repeat, outside, MOST_UNROLLED_ROUNDS)?;
    let mut has_arrays = false;
    repeat.body.walk(&mut |statement| {
        has_arrays |= access(function, statement).is_some_and(|(_, index)| constant(function, index).is_none());
    });
    let limit = match (has_arrays, trips.is_exact) {
        (true, _) => UNROLLED_COST_WITH_ARRAYS,
        (false, true) => UNROLLED_COST,
        (false, false) => UNROLLED_COST_WITH_EXITS,
    };
    let cost = u64::from(trips.most) * unrolled_cost(function, &repeat.body);
    (cost <= limit || trips.most <= 1).then_some(cost)
}

fn unrolled_cost(function: &Function, block: &Block) -> u64 {
    let cost = |statement: &Statement| {
        if let Statement::Loop(inner) = statement
            && let Some(trips) = count(function, inner, &|value| constant(function, value), MOST_UNROLLED_ROUNDS)
        {
            let once = unrolled_cost(function, &inner.body);
            return Some(once * u64::from(trips.most)).filter(|&all| all <= UNROLLED_COST).unwrap_or(once);
        }
        own_cost(function, statement)
            + statement.blocks().iter().map(|inner| unrolled_cost(function, inner)).sum::<u64>()
    };
    block.statements.iter().map(cost).sum()
}
