//! Dead store elimination for the zeroing of variables in memory, which most shaders fill before they read them.
//!
//! It follows every path with the set of words that may still hold a clear's zero. Loops with known counters are run
//! round by round, which shows that `for (int i = 0; i < 32; i++) a[i] = ...` leaves none.

use rustc_hash::FxHashMap;

use super::mem2reg::mentioned_variable;
use super::trips::constant;
use crate::ir::{Block, Function, FunctionId, Label, Loop, Op, Primitive, Program, Statement, Value, VariableId};

/// Statements followed in a whole program: enough to fill the largest array, and some tens of milliseconds.
const MOST_STEPS: usize = 1 << 21;
/// After this many rounds that overwrite nothing new, a loop is taken not to be filling the variable.
const MOST_IDLE_ROUNDS: u32 = 8;

pub(super) fn remove_unseen(program: &mut Program) {
    let mut cleared = Vec::new();
    for function in &program.functions {
        function.body.walk(&mut |statement| {
            if let Statement::Clear { variable, .. } = statement {
                cleared.push(*variable);
            }
        });
    }
    cleared.sort_unstable();
    cleared.dedup();
    let mut steps_left = MOST_STEPS;
    cleared.retain(|&variable| Search::is_unseen(program, variable, &mut steps_left));
    if cleared.is_empty() {
        return;
    }
    program.functions.iter_mut().for_each(|function| drop_clears(&mut function.body, &cleared));
    // Such a derivative can read a neighbour that skipped the stores, and must not find an earlier pixel's words there.
    if may_take_divergent_derivatives(program) {
        let clear = |&variable: &VariableId| Statement::Clear { variable, words: 0..program.variable(variable).len };
        let clears: Vec<_> = cleared.iter().map(clear).collect();
        cleared.iter().for_each(|variable| program.variables[variable.0 as usize].owner = None);
        program.entry_mut().body.statements.splice(..0, clears);
    }
}

fn drop_clears(block: &mut Block, variables: &[VariableId]) {
    block.statements.retain_mut(|statement| {
        statement.blocks_mut().iter_mut().for_each(|inner| drop_clears(inner, variables));
        !matches!(statement, Statement::Clear { variable, .. } if variables.binary_search(variable).is_ok())
    });
}

fn may_take_divergent_derivatives(program: &Program) -> bool {
    let (entry, callees) = program.functions.split_last().expect("there is an entry");
    let nested = entry.body.statements.iter().flat_map(Statement::blocks).map(|block| (entry, block));
    let mut is_found = false;
    for (function, block) in nested.chain(callees.iter().map(|callee| (callee, &callee.body))) {
        block.walk(&mut |statement| {
            is_found |= match statement {
                Statement::Let(value) => matches!(function.op(*value), Op::Derivative(..)),
                Statement::Sample(sample) => matches!(sample.lookup.level, crate::ir::Level::Automatic { .. }),
                _ => false,
            }
        });
    }
    is_found
}

/// The words that may still hold a clear's zero.
#[derive(Clone)]
struct Zeros {
    bits: Vec<u64>,
    count: u32,
}

impl Zeros {
    fn contains(&self, word: u32) -> bool {
        self.bits[word as usize / 64] >> (word % 64) & 1 == 1
    }

    fn set(&mut self, word: u32, is_zero: bool) {
        if self.contains(word) != is_zero {
            self.bits[word as usize / 64] ^= 1 << (word % 64);
            self.count = if is_zero { self.count + 1 } else { self.count - 1 };
        }
    }

    /// Where two paths meet. None is no path.
    fn union(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|mut all, other| {
            all.bits.iter_mut().zip(other.bits).for_each(|(bits, more)| *bits |= more);
            Self { count: all.bits.iter().map(|bits| bits.count_ones()).sum(), ..all }
        })
    }
}

/// A load may see a zero, or the steps ran out before that was known.
struct Seen;

/// What goes on to the next statement; None if every path has left.
type Onward = Result<Option<Zeros>, Seen>;

/// What a block and its callees do to the variable.
#[derive(Clone, Copy, Default)]
struct Uses {
    any: bool,
    clears: bool,
}

struct Search<'a> {
    program: &'a Program,
    variable: VariableId,
    len: u32,
    /// By function.
    uses: Vec<Uses>,
    steps_left: &'a mut usize,
}

struct Frame<'a> {
    function: &'a Function,
    known: Vec<Option<u32>>,
    exits: FxHashMap<Label, Zeros>,
}

/// The indices from `first` to `last`, in steps of `stride`.
struct Indices {
    first: u32,
    last: u32,
    stride: u32,
}

impl Frame<'_> {
    fn word(&self, value: Value) -> Option<u32> {
        match self.function.op(value) {
            Op::Bool(truth) => Some(u32::from(truth).wrapping_neg()),
            _ => constant(self.function, value).or(self.known[value.index()]),
        }
    }

    fn words(&self, values: &[Value]) -> Vec<Option<u32>> {
        values.iter().map(|&value| self.word(value)).collect()
    }

    /// The values for which `words` has nothing become unknown.
    fn bind(&mut self, values: &[Value], words: &[Option<u32>]) {
        values.iter().enumerate().for_each(|(at, value)| self.known[value.index()] = *words.get(at).unwrap_or(&None));
    }

    /// Knows the form in which lowering indexes an array: a clamp, times a stride, plus a member's offset.
    fn indices(&self, index: Value, depth: u32) -> Option<Indices> {
        if let Some(word) = self.word(index) {
            return Some(Indices { first: word, last: word, stride: 1 });
        }
        let Op::Primitive(primitive, [inner, amount, _]) = self.function.op(index) else { return None };
        let amount = self.word(amount)?;
        let (factor, offset) = match (primitive, self.function.op(inner)) {
            (Primitive::IntMin, Op::Primitive(Primitive::IntMax, [_, low, _])) if self.word(low) == Some(0) => {
                return Some(Indices { first: 0, last: amount, stride: 1 });
            }
            (Primitive::IntAdd, _) => (1, amount),
            (Primitive::IntMul, _) => (amount, 0),
            (Primitive::ShiftLeft, _) => (1_u32.checked_shl(amount)?, 0),
            _ => return None,
        };
        let Indices { first, last, stride } = self.indices(inner, depth.checked_sub(1)?)?;
        let scaled = |index: u32| index.checked_mul(factor)?.checked_add(offset);
        Some(Indices { first: scaled(first)?, last: scaled(last)?, stride: stride.checked_mul(factor)?.max(1) })
    }
}

impl<'a> Search<'a> {
    fn is_unseen(program: &'a Program, variable: VariableId, steps_left: &'a mut usize) -> bool {
        let (len, start) = (program.variable(variable).len, program.variable(variable).owner);
        let mut search = Self { program, variable, len, uses: Vec::new(), steps_left };
        for function in &program.functions {
            let Ok(uses) = search.uses_in(function, &function.body) else { return false };
            search.uses.push(uses);
        }
        let none = Zeros { bits: vec![0; len.div_ceil(64) as usize], count: 0 };
        search.call(start.unwrap_or(program.entry()), &[], none).is_ok()
    }

    fn spend(&mut self, steps: usize) -> Result<(), Seen> {
        *self.steps_left = self.steps_left.saturating_sub(steps);
        if *self.steps_left == 0 { Err(Seen) } else { Ok(()) }
    }

    fn uses_in(&mut self, function: &Function, block: &Block) -> Result<Uses, Seen> {
        self.spend(1)?;
        let (mut uses, mut steps) = (Uses::default(), 0);
        block.walk(&mut |statement| {
            let is_mentioned = mentioned_variable(function, statement) == Some(self.variable);
            let own = match statement {
                Statement::Call(call) => self.uses[call.function.0 as usize],
                _ => Uses { any: is_mentioned, clears: is_mentioned && matches!(statement, Statement::Clear { .. }) },
            };
            uses = Uses { any: uses.any || own.any, clears: uses.clears || own.clears };
            steps += 1;
        });
        self.spend(steps).map(|()| uses)
    }

    fn call(&mut self, id: FunctionId, arguments: &[Option<u32>], zeros: Zeros) -> Onward {
        let (function, uses) = (self.program.function(id), self.uses[id.0 as usize]);
        if !uses.clears && (!uses.any || zeros.count == 0) {
            return Ok(Some(zeros));
        }
        let mut frame = Frame { function, known: vec![None; function.ops.len()], exits: FxHashMap::default() };
        frame.bind(&function.params, arguments);
        self.block(&mut frame, &function.body, zeros)
    }

    fn block(&mut self, frame: &mut Frame<'_>, block: &Block, mut zeros: Zeros) -> Onward {
        self.spend(1 + block.statements.len())?;
        for statement in &block.statements {
            let Some(onward) = self.statement(frame, statement, zeros)? else { return Ok(None) };
            zeros = onward;
        }
        let Some(label) = block.end.exit else { return Ok(Some(zeros)) };
        let leaving = Zeros::union(frame.exits.remove(&label), Some(zeros));
        frame.exits.extend(leaving.map(|zeros| (label, zeros)));
        Ok(None)
    }

    fn load(&mut self, frame: &Frame<'_>, index: Value, zeros: &Zeros) -> Result<(), Seen> {
        const DEEPEST_INDEX: u32 = 4;
        if zeros.count == 0 {
            return Ok(());
        }
        let indices = frame.indices(index, DEEPEST_INDEX).filter(|indices| indices.last < self.len).ok_or(Seen)?;
        self.spend(((indices.last - indices.first) / indices.stride) as usize)?;
        let mut words = (indices.first..=indices.last).step_by(indices.stride as usize);
        if words.any(|word| zeros.contains(word)) { Err(Seen) } else { Ok(()) }
    }

    fn statement(&mut self, frame: &mut Frame<'_>, statement: &Statement, mut zeros: Zeros) -> Onward {
        frame.bind(statement.results(), &[]);
        match statement {
            Statement::Let(value) => match frame.function.op(*value) {
                Op::Load(variable, index) if variable == self.variable => self.load(frame, index, &zeros)?,
                Op::Primitive(primitive, operands) => {
                    if let [Some(a), Some(b), Some(c)] = operands.map(|operand| frame.word(operand)) {
                        frame.known[value.index()] = Some(primitive.apply([a, b, c]));
                    }
                }
                _ => {}
            },
            &Statement::Store { variable, index, .. } if variable == self.variable => {
                frame.word(index).into_iter().for_each(|word| zeros.set(word.min(self.len - 1), false));
            }
            Statement::Clear { variable, words } if *variable == self.variable => {
                self.spend(words.len())?;
                words.clone().for_each(|word| zeros.set(word, true));
            }
            Statement::If(branch) => {
                if let Some(truth) = frame.word(branch.condition) {
                    return self.block(frame, &branch.arms[usize::from(truth == 0)], zeros);
                }
                self.spend(zeros.bits.len() / 8)?;
                let yes = self.block(frame, &branch.arms[0], zeros.clone())?;
                return Ok(Zeros::union(yes, self.block(frame, &branch.arms[1], zeros)?));
            }
            Statement::Scope(scope) => {
                let yielded = self.block(frame, &scope.body, zeros)?;
                return Ok(Zeros::union(yielded, frame.exits.remove(&scope.label)));
            }
            Statement::Loop(repeat) => {
                self.repeat(frame, repeat, zeros)?;
                return Ok(frame.exits.remove(&repeat.label));
            }
            Statement::Call(call) => return self.call(call.function, &frame.words(&call.arguments), zeros),
            _ => {}
        }
        Ok(Some(zeros))
    }

    fn repeat(&mut self, frame: &mut Frame<'_>, repeat: &Loop, mut zeros: Zeros) -> Result<(), Seen> {
        let uses = self.uses_in(frame.function, &repeat.body)?;
        let (mut params, mut idle_rounds) = (frame.words(&repeat.initial), 0);
        while uses.any && !uses.clears && zeros.count > 0 && idle_rounds < MOST_IDLE_ROUNDS {
            frame.bind(&repeat.params, &params);
            let before = zeros.count;
            let Some(next) = self.block(frame, &repeat.body, zeros)? else { return Ok(()) };
            idle_rounds = if next.count < before { 0 } else { idle_rounds + 1 };
            (zeros, params) = (next, frame.words(&repeat.body.end.values));
        }
        // One round with unknown counters stands for all the rest, unless it leaves more zeros than it found.
        loop {
            frame.bind(&repeat.params, &[]);
            let before = zeros.count;
            let next = self.block(frame, &repeat.body, zeros.clone())?;
            match Zeros::union(Some(zeros), next) {
                Some(more) if more.count > before => zeros = more,
                _ => return Ok(()),
            }
        }
    }
}
