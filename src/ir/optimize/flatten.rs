//! Turns cheap control flow into selections, which cost less than masks and jumps.

use crate::ir::{Block, Builder, Label, Statement, Value};

/// What is computed needlessly, at most, rather than test whether any lane needs it.
const SPECULATED_COST: u32 = 20;

/// The cost of the statements, if they are only operations and conditional exits from `label`.
fn speculated_cost(b: &Builder, statements: &[Statement], label: Option<Label>) -> Option<u32> {
    let mut cost = 0;
    for statement in statements {
        cost += match statement {
            Statement::Let(value) => b.op(*value).cost(),
            Statement::If(branch) if label.is_some() && branch.results.is_empty() => {
                let arm_cost = |arm: &Block| {
                    (arm.end.exit.is_none() || arm.end.exit == label).then_some(())?;
                    speculated_cost(b, &arm.statements, label)
                };
                arm_cost(&branch.arms[0])? + arm_cost(&branch.arms[1])?
            }
            _ => return None,
        };
        if cost > 2 * SPECULATED_COST {
            return None;
        }
    }
    Some(cost)
}

pub(super) fn is_cheap_arm(b: &Builder, arm: &Block) -> bool {
    speculated_cost(b, &arm.statements, None).is_some_and(|cost| cost <= SPECULATED_COST)
}

/// Whether all that follows the first branch of a scope's body can be computed by every lane.
pub(super) fn is_cheap_scope(b: &Builder, body: &Block, label: Label) -> bool {
    let first_branch = body.statements.iter().take_while(|statement| matches!(statement, Statement::Let(_))).count();
    body.end.exit.is_none() && speculated_cost(b, &body.statements[first_branch..], Some(label)).is_some()
}

/// Writes a cheap scope's body into the open block, and gives its results.
pub(super) fn flatten_scope(b: &Builder, body: Block) -> Vec<Value> {
    let mut exits = Vec::new();
    speculate(b, body.statements, b.constant(true), &mut exits);
    // The first exit taken decides.
    exits.into_iter().rev().fold(body.end.values, |later, (is_taken, values)| {
        values.into_iter().zip(later).map(|(value, later)| b.select(is_taken, value, later)).collect()
    })
}

fn speculate(b: &Builder, statements: Vec<Statement>, is_reached: Value, exits: &mut Vec<(Value, Vec<Value>)>) {
    for statement in statements {
        let Statement::If(branch) = statement else {
            b.adopt(statement);
            continue;
        };
        let conditions = [b.and(is_reached, branch.condition), b.and_not(is_reached, branch.condition)];
        for (arm, is_taken) in branch.arms.into_iter().zip(conditions) {
            speculate(b, arm.statements, is_taken, exits);
            if arm.end.exit.is_some() {
                exits.push((is_taken, arm.end.values));
            }
        }
    }
}
