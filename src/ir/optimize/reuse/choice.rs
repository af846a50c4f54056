//! Which values are cheaper to load than to compute.

use super::causes::Analysis;
use super::{Allowance, Stage};
use crate::ir::{Block, Function, Op, Program, Statement, Value};

/// A guess at the rounds of a loop that can end early.
const USUAL_ROUNDS: u32 = 24;
/// A uniform operation is made once for the four vectors of a pass.
const UNIFORM_SHARE: f32 = 0.25;
/// With its share of the stores that fill the array.
const LOAD_COST: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Pick {
    pub value: Value,
    pub stage: Stage,
    /// One for each round of the loops around it.
    pub words: u32,
    /// Of loading it.
    cost: f32,
}

/// Costs are in operations for one sample, over all the times that a value is made.
pub struct Choice<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    allowances: [Allowance; 4],
    /// Among them are some that only other picks use.
    pub picks: Vec<Pick>,
    /// Of each value's own operation.
    own_costs: Vec<f32>,
    /// Of getting each value the cheaper way, with its share of its operands.
    least_costs: Vec<f32>,
    uses: Vec<u32>,
    /// Of one call to each function.
    call_costs: Vec<f32>,
    /// By stage, of all the operations so far that suit it.
    totals: [f32; 4],
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Nesting {
    /// How often it is likely to run.
    runs: f32,
    /// How often it can run, if that is known.
    most_runs: Option<u32>,
}

fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.ops.len()];
    let mut count = |values: &[Value]| values.iter().for_each(|value| uses[value.index()] += 1);
    function.body.walk_ends(&mut |end| count(&end.values));
    function.body.walk(&mut |statement| match statement {
        &Statement::Let(value) => count(function.op(value).operands()),
        &Statement::Store { index, value, .. } => count(&[index, value]),
        &Statement::Output { value, .. } => count(&[value]),
        Statement::If(branch) => count(&[branch.condition]),
        Statement::Loop(repeat) => count(&repeat.initial),
        Statement::Call(call) => count(&call.arguments),
        _ => {}
    });
    uses
}

fn block_cost(function: &Function, block: &Block, call_costs: &[f32]) -> f32 {
    let cost = |statement: &Statement| match statement {
        &Statement::Let(value) => function.op(value).cost() as f32,
        Statement::Loop(repeat) => USUAL_ROUNDS as f32 * block_cost(function, &repeat.body, call_costs),
        Statement::Call(call) => call_costs[call.function.0 as usize],
        _ => statement.blocks().iter().map(|inner| block_cost(function, inner, call_costs)).sum(),
    };
    block.statements.iter().map(cost).sum::<f32>().min(f32::MAX.sqrt())
}

impl<'a> Choice<'a> {
    pub fn of(program: &'a Program, analysis: &'a Analysis, allowances: &[Allowance; 4]) -> Self {
        let entry = program.function(program.entry());
        let mut call_costs = Vec::new();
        for function in &program.functions {
            call_costs.push(block_cost(function, &function.body, &call_costs));
        }
        let mut choice = Self {
            program,
            analysis,
            allowances: *allowances,
            picks: Vec::new(),
            own_costs: vec![0.0; entry.ops.len()],
            least_costs: vec![0.0; entry.ops.len()],
            uses: count_uses(entry),
            call_costs,
            totals: [0.0; 4],
        };
        choice.block(&entry.body, Nesting { runs: 1.0, most_runs: Some(1) });
        choice
    }

    /// The cost of `rest`, which loads the `used` picks, over that of the whole.
    pub fn share_left(&self, whole: &Program, rest: &Program, used: &[Pick]) -> f32 {
        let mut costs = self.own_costs.clone();
        let total = |program: &Program, costs: &[f32]| {
            let mut total = 0.0;
            program.function(program.entry()).body.walk(&mut |statement| {
                total += statement.results().iter().filter_map(|value| costs.get(value.index())).sum::<f32>();
            });
            total
        };
        let before = total(whole, &costs);
        used.iter().for_each(|pick| costs[pick.value.index()] = pick.cost);
        total(rest, &costs) / before
    }

    fn share_of(&self, operands: &[Value]) -> f32 {
        operands.iter().map(|it| self.least_costs[it.index()] / self.uses[it.index()] as f32).sum()
    }

    fn spend(&mut self, value: Value, cost: f32) -> f32 {
        let causes = self.analysis.causes(value);
        self.own_costs[value.index()] = cost;
        for stage in Stage::ALL.into_iter().filter(|&stage| causes.suits(stage)) {
            self.totals[stage as usize] += cost;
        }
        cost
    }

    /// `computing` gives the cost of computing it, for the stage that would keep it.
    fn decide(&mut self, value: Value, nesting: Nesting, computing: impl Fn(Option<Stage>) -> f32) {
        let stage = self.analysis.causes(value).stage();
        let mut least = computing(stage);
        if let (Some(stage), Some(words)) = (stage, nesting.most_runs) {
            let Allowance { price, most_words, sharers } = self.allowances[stage as usize];
            // A boolean is kept as a word, and has to be compared again.
            let is_bool = self.program.function(self.program.entry()).op(value).gives_bool();
            let comparing = if stage == Stage::Draw { UNIFORM_SHARE } else { 1.0 };
            let cost = (price + if is_bool { comparing } else { 0.0 }) * nesting.runs;
            // The stage goes through every round and arm, however few of them the rest takes.
            let storing = least * words as f32 / nesting.runs / sharers;
            if cost + storing < least && words <= most_words {
                self.picks.push(Pick { value, stage, words, cost });
                least = cost;
            }
        }
        self.least_costs[value.index()] = least;
    }

    fn block(&mut self, block: &Block, nesting: Nesting) {
        block.statements.iter().for_each(|statement| self.statement(statement, nesting));
    }

    fn statement(&mut self, statement: &Statement, nesting: Nesting) {
        let (before, results) = (self.totals, statement.results());
        let mut given = 0.0;
        match statement {
            &Statement::Let(value) => return self.operation(value, nesting),
            Statement::If(branch) => {
                given = self.share_of(&[branch.condition]);
                branch.arms.iter().for_each(|arm| self.block(arm, Nesting { runs: nesting.runs / 2.0, ..nesting }));
            }
            Statement::Scope(scope) => self.block(&scope.body, nesting),
            Statement::Loop(repeat) => {
                let trips = self.analysis.trips(repeat.label);
                let rounds =
                    trips.map_or(USUAL_ROUNDS, |it| if it.is_exact { it.most } else { it.most.min(USUAL_ROUNDS) });
                let most_runs = trips.and_then(|trips| nesting.most_runs?.checked_mul(trips.most + 1));
                self.block(&repeat.body, Nesting { runs: nesting.runs * rounds as f32, most_runs });
            }
            Statement::Call(call) => {
                let each = nesting.runs * self.call_costs[call.function.0 as usize] / results.len() as f32;
                results.iter().for_each(|&result| _ = self.spend(result, each));
            }
            _ => {}
        }
        let after = self.totals;
        for &result in results {
            let inside = |stage: Stage| after[stage as usize] - before[stage as usize];
            self.decide(result, nesting, |stage| {
                nesting.runs + (given + stage.map_or(0.0, inside)) / results.len() as f32
            });
        }
    }

    fn operation(&mut self, value: Value, nesting: Nesting) {
        let (op, causes) = (self.program.function(self.program.entry()).op(value), self.analysis.causes(value));
        let once = match op {
            _ if causes.is_in_setup() => return,
            Op::Load(..) => LOAD_COST,
            _ if causes.is_varying() => op.cost() as f32,
            Op::Read(..) => UNIFORM_SHARE,
            _ => op.cost() as f32 * UNIFORM_SHARE,
        };
        let computing = self.spend(value, once * nesting.runs) + self.share_of(op.operands());
        self.decide(value, nesting, |_| computing);
    }
}
