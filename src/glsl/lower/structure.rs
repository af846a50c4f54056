//! Turns SPIR-V's blocks and merge instructions back into nested statements.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::function::Lowering;
use super::module::{Function, Id, Instruction};
use super::{Result, unsupported};
use crate::ir::{Block, End, If, Label, Loop, Scope, Statement, Value};

/// Each `else if` is one level.
const DEEPEST_NESTING: u32 = 1000;

pub struct Flow {
    /// Where each block's label stands in the function.
    starts: FxHashMap<Id, usize>,
    /// The blocks that `break` and `continue` go to, and the statements that this leaves.
    exits: FxHashMap<Id, Label>,
    returning: Label,
    pub depth: u32,
    /// How many places so far can discard.
    pub discards: u32,
}

impl Flow {
    pub fn new(function: &Function<'_>, returning: Label, depth: u32) -> Self {
        let labels = function.body.iter().enumerate().filter(|(_, instruction)| instruction.op == Op::Label);
        let starts = labels.map(|(position, label)| (label.operands[0], position)).collect();
        Self { starts, exits: FxHashMap::default(), returning, depth, discards: 0 }
    }
}

/// No block has this id.
const NOWHERE: Id = 0;

/// Where control goes after a block.
enum Next {
    Block(Id),
    End(End),
}

impl<'a> Lowering<'a> {
    /// The function's return value.
    pub fn body(&mut self) -> Result<Vec<Value>> {
        let (first, zeros) = (self.function.body[0].operands[0], self.no_result()?);
        let mut body = self.nested(|this| this.run(first, NOWHERE))?;
        let results = self.b.bounds(zeros.len());
        if body.end.exit.is_none() {
            body.end.values = zeros;
        }
        self.b.push(Statement::Scope(Box::new(Scope { label: self.flow.returning, body, results: results.clone() })));
        Ok(results)
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<End>) -> Result<Block> {
        self.flow.depth += 1;
        if self.flow.depth > DEEPEST_NESTING {
            return unsupported(format!("statements are nested more than {DEEPEST_NESTING} deep"));
        }
        self.b.open();
        let end = write(self)?;
        self.flow.depth -= 1;
        Ok(self.b.close(end))
    }

    /// A scope that a branch to `exit` leaves.
    fn scope_until(&mut self, exit: Id, write: impl FnOnce(&mut Self) -> Result<End>) -> Result<()> {
        let label = self.b.label();
        self.flow.exits.insert(exit, label);
        let body = self.nested(write)?;
        self.flow.exits.remove(&exit);
        self.b.push(Statement::Scope(Box::new(Scope { label, body, results: Vec::new() })));
        Ok(())
    }

    /// After the label, up to and with the instruction that ends the block.
    fn instructions(&self, block: Id) -> &'a [Instruction<'a>] {
        let rest = &self.function.body[self.flow.starts[&block] + 1..];
        &rest[..rest.iter().position(|instruction| instruction.op == Op::Label).unwrap_or(rest.len())]
    }

    /// Lowers blocks from `block` on, until control reaches `stop` or leaves.
    fn run(&mut self, block: Id, stop: Id) -> Result<End> {
        self.follow(Next::Block(block), stop)
    }

    fn follow(&mut self, mut next: Next, stop: Id) -> Result<End> {
        loop {
            let block = match next {
                Next::Block(block) if block == stop => return Ok(End::default()),
                Next::Block(block) => block,
                Next::End(end) => return Ok(end),
            };
            next = match (self.flow.exits.get(&block), self.instructions(block)) {
                (Some(&label), _) => Next::End(End::leaving(label, Vec::new())),
                (_, [.., merge, _]) if merge.op == Op::LoopMerge => {
                    self.repeat(block, merge).map_err(|error| merge.blame(error))?
                }
                _ => self.block(block, stop)?,
            };
        }
    }

    /// Gives the φs of `to` their values for the edge from `from`.
    fn edge(&mut self, from: Id, to: Id) -> Result<Next> {
        for phi in self.instructions(to).iter().take_while(|instruction| instruction.op == Op::Phi) {
            if let Some(pair) = phi.operands[2..].chunks(2).find(|pair| pair[1] == from) {
                let variable = self.variable(phi.operands[1], phi.operands[0])?;
                self.assign(variable, pair[0])?;
            }
        }
        Ok(Next::Block(to))
    }

    fn arm(&mut self, from: Id, to: Id, stop: Id) -> Result<Block> {
        self.nested(|this| {
            let next = this.edge(from, to)?;
            this.follow(next, stop)
        })
    }

    fn block(&mut self, block: Id, stop: Id) -> Result<Next> {
        let (last, rest) = self.instructions(block).split_last().expect("a block has an end");
        let mut merge = None;
        for &instruction in rest {
            match instruction.op {
                Op::SelectionMerge => merge = Some(instruction.operands[0]),
                Op::LoopMerge => {}
                _ => self.instruction(instruction).map_err(|error| instruction.blame(error))?,
            }
        }
        self.ending(block, *last, merge, stop).map_err(|error| last.blame(error))
    }

    fn ending(&mut self, block: Id, last: Instruction<'_>, merge: Option<Id>, stop: Id) -> Result<Next> {
        Ok(match (last.op, last.operands, merge) {
            (Op::Branch, &[to], _) => self.edge(block, to)?,
            (Op::BranchConditional, &[condition, yes, no, ..], _) => {
                let condition = self.b.is_nonzero(self.words(condition)?[0]);
                if let Some(merge) = merge {
                    let arms = [self.arm(block, yes, merge)?, self.arm(block, no, merge)?];
                    self.b.push(Statement::If(Box::new(If { condition, arms, results: Vec::new() })));
                    return Ok(Next::Block(merge));
                }
                // A loop's test, whose second way leaves.
                let leaving = self.arm(block, no, stop)?;
                self.b.push(Statement::when(self.b.not(condition), leaving));
                self.edge(block, yes)?
            }
            (Op::Switch, &[selector, default, ref cases @ ..], Some(merge)) => {
                let selector = self.words(selector)?[0];
                self.scope_until(merge, |this| this.switch(selector, default, cases, merge))?;
                Next::Block(merge)
            }
            (Op::ReturnValue, &[value], _) if self.copies.returned(self.id).is_none() => {
                Next::End(End::leaving(self.flow.returning, self.words(value)?.to_vec()))
            }
            (Op::Return | Op::ReturnValue | Op::Unreachable, ..) => Next::End(self.bare_return()?),
            (Op::Kill | Op::TerminateInvocation, ..) => {
                self.flow.discards += 1;
                self.globals.shader.discarded.iter().for_each(|&flag| self.b.store(flag, 0, 1));
                // The pixel runs on while its neighbours may need it for a derivative.
                Next::End(if self.survey.takes_derivatives { End::default() } else { self.bare_return()? })
            }
            (op, ..) => return unsupported(format!("the operation {op:?} is not supported")),
        })
    }

    fn no_result(&self) -> Result<Vec<Value>> {
        Ok(vec![self.b.constant(0); self.result_words(self.id)?])
    }

    fn bare_return(&self) -> Result<End> {
        Ok(End::leaving(self.flow.returning, self.no_result()?))
    }

    fn leave_if_discarded(&self, End { exit, values }: End) {
        if let (Some(flag), Some(label)) = (self.globals.shader.discarded, exit) {
            self.b.leave_if(self.b.is_nonzero(self.b.load(flag, 0)), label, values);
        }
    }

    pub fn after_possible_discard(&mut self) -> Result<()> {
        self.flow.discards += 1;
        if !self.survey.takes_derivatives {
            self.leave_if_discarded(self.bare_return()?);
        }
        Ok(())
    }

    /// A row of `if`s, each of which also takes the lanes that fall out of the one before.
    fn switch(&mut self, selector: Value, default: Id, cases: &[u32], merge: Id) -> Result<End> {
        let b = self.b;
        // glslang numbers the cases' blocks in the order of the text.
        let mut blocks: Vec<Id> =
            cases.chunks(2).map(|case| case[1]).chain([default]).filter(|&block| block != merge).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let matches = |chosen: &dyn Fn(Id) -> bool| {
            let labels = cases.chunks(2).filter(|case| chosen(case[1]));
            labels.fold(b.constant(false), |any, case| b.or(any, b.int_equal(selector, case[0])))
        };
        let mut falls_in = b.constant(false);
        for (position, &block) in blocks.iter().enumerate() {
            let starts_here = if block == default {
                b.not(matches(&|other| other != block))
            } else {
                matches(&|other| other == block)
            };
            let condition = b.or(falls_in, starts_here);
            let arm = self.nested(|this| this.run(block, blocks.get(position + 1).copied().unwrap_or(NOWHERE)))?;
            falls_in = if arm.end.exit.is_none() { condition } else { b.constant(false) };
            b.push(Statement::when(condition, arm));
        }
        Ok(End::default())
    }

    /// Zeroes the variables that a loop's body declares, on every round. SPIR-V moves them all to the top of the
    /// function, but glslang numbers them where they are declared, and so after the loop's header.
    fn clear_locals(&mut self, header: Id, after: Id) -> Result<()> {
        let body = &self.function.body[self.flow.starts[&header]..self.flow.starts[&after]];
        let mut mentioned: Vec<Id> = (body.iter())
            .filter_map(|instruction| match instruction.op {
                Op::Load | Op::AccessChain => Some(instruction.operands[2]),
                _ => None,
            })
            // A shader's own variable may have the name of glslang's copies, but is never passed itself.
            .filter(|&id| id > header && !(self.module.is_argument_copy(id) && self.survey.is_passed(id)))
            .collect();
        mentioned.sort_unstable();
        mentioned.dedup();
        mentioned.into_iter().try_for_each(|id| self.clear_local(id))
    }

    fn repeat(&mut self, header: Id, merge: &Instruction<'_>) -> Result<Next> {
        let (after, continuing) = (merge.operands[0], merge.operands[1]);
        let (label, discards) = (self.b.label(), self.flow.discards);
        self.flow.exits.insert(after, label);
        let body = self.nested(|this| {
            this.clear_locals(header, after)?;
            this.scope_until(continuing, |this| {
                let next = this.block(header, continuing)?;
                this.follow(next, continuing)
            })?;
            if this.survey.takes_derivatives && this.flow.discards > discards {
                this.leave_if_discarded(End::leaving(label, Vec::new()));
            }
            this.run(continuing, header)
        })?;
        self.flow.exits.remove(&after);
        let (params, initial, results, line) = (Vec::new(), Vec::new(), Vec::new(), merge.source_line());
        self.b.push(Statement::Loop(Box::new(Loop { label, params, initial, body, results, line })));
        Ok(Next::Block(after))
    }
}
