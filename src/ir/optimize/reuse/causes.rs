//! What each value depends on, through data and through control.

use std::ops::{BitOr, BitOrAssign};

use rustc_hash::FxHashMap;

use super::super::trips::{self, Trips};
use super::{Changes, Stage};
use crate::ir::{Block, Function, Label, Memory, Op, Program, Statement, Value};

/// Longer loops count as having no known end.
const MOST_COUNTED_ROUNDS: u32 = 2048;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Causes(u8);

impl Causes {
    const NONE: Self = Self(0);
    const COLUMN: Self = Self(1);
    const ROW: Self = Self(2);
    const TIME: Self = Self(4);
    /// It comes out of a branch, a loop or memory, and so is not worked out by the setup.
    const CONTROL: Self = Self(8);
    /// A derivative of it would show which lanes were idle where it was made, and keeping it would hide that.
    const UNSETTLED: Self = Self(16);
    const SAMPLE: Self = Self(Self::COLUMN.0 | Self::ROW.0);
    const ALL: Self = Self(Self::SAMPLE.0 | Self::TIME.0);

    fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn is_varying(self) -> bool {
        self.has(Self::SAMPLE)
    }

    pub fn is_in_setup(self) -> bool {
        !self.has(Self::SAMPLE | Self::CONTROL)
    }

    /// Whether the stage can compute it.
    pub fn suits(self, stage: Stage) -> bool {
        !self.has(match stage {
            Stage::Column => Self::ROW,
            Stage::Row => Self::COLUMN,
            Stage::Still => Self::TIME,
            Stage::Draw => Self::SAMPLE,
        })
    }

    /// The stage that can keep it in the least memory.
    pub fn stage(self) -> Option<Stage> {
        let stage = [Stage::Draw, Stage::Row, Stage::Column, Stage::Still].into_iter().find(|&it| self.suits(it));
        stage.filter(|_| !self.has(Self::UNSETTLED))
    }
}

impl BitOr for Causes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Causes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Of one function. A parameter counts as having no cause, and each call adds its arguments' causes to its results.
#[derive(Default)]
pub struct Analysis {
    /// In a loop: given the round, and leaving aside whether that round is reached.
    values: Vec<Causes>,
    /// What decides how each scope or loop is left.
    controls: FxHashMap<Label, Causes>,
    trips: FxHashMap<Label, Trips>,
    /// The arguments of all calls to it, and what decides whether they are made.
    callers: Causes,
}

impl Analysis {
    pub fn causes(&self, value: Value) -> Causes {
        self.values[value.index()]
    }

    pub fn control(&self, label: Label) -> Causes {
        self.controls.get(&label).copied().unwrap_or_default()
    }

    pub(super) fn trips(&self, label: Label) -> Option<&Trips> {
        self.trips.get(&label)
    }

    /// Of the entry. Starts with no causes, and sweeps until there are no more.
    pub fn of(program: &Program, changes: &Changes) -> Self {
        let mut all: Vec<_> = program.functions.iter().map(|function| Self::of_leaves(function, changes)).collect();
        let mut has_derivatives = false;
        for function in &program.functions {
            function.body.walk(&mut |statement| {
                has_derivatives |=
                    matches!(*statement, Statement::Let(it) if matches!(function.op(it), Op::Derivative(..)));
            });
        }
        // A load counts as varying, which decides where derivatives are taken, so it has to stay a load.
        let mut variables = vec![if has_derivatives { Causes::ALL } else { Causes::CONTROL }; program.variables.len()];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, function) in program.functions.iter().enumerate() {
                let (callees, rest) = all.split_at_mut(index);
                let (own, variables, open) = (&mut rest[0], &mut variables[..], Vec::new());
                let callers = own.callers;
                let mut sweep =
                    Sweep { program, changes, function, own, callees, variables, open, has_derivatives, has_grown };
                sweep.block(&function.body, &[], Reach { all: callers, since_label: Causes::NONE, is_nested: false });
                has_grown = sweep.has_grown;
            }
        }
        all.pop().expect("there is an entry")
    }

    fn of_leaves(function: &Function, changes: &Changes) -> Self {
        let leaf = |op: &Op| match *op {
            Op::Input(0) => Causes::COLUMN,
            Op::Input(1) => Causes::ROW,
            Op::Input(_) => Causes::ALL,
            Op::Uniform(word) => changing(changes.uniforms, word..word + 1),
            Op::Bound => Causes::CONTROL,
            _ => Causes::NONE,
        };
        let mut analysis = Self { values: function.ops.iter().map(leaf).collect(), ..Self::default() };
        function.body.walk(&mut |statement| {
            if let Statement::Loop(repeat) = statement {
                let trips = trips::count(function, repeat, &|it| trips::constant(function, it), MOST_COUNTED_ROUNDS);
                analysis.trips.extend(trips.map(|trips| (repeat.label, trips)));
            }
        });
        analysis
    }
}

fn changing(flags: &[bool], range: std::ops::Range<u32>) -> Causes {
    let is_steady = flags.get(range.start as usize..range.end as usize).is_some_and(|flags| !flags.contains(&true));
    if is_steady { Causes::NONE } else { Causes::TIME }
}

/// What decides whether a block is reached.
#[derive(Clone, Copy)]
struct Reach {
    all: Causes,
    /// From the start of the innermost scope or loop.
    since_label: Causes,
    is_nested: bool,
}

struct Open<'a> {
    label: Label,
    results: &'a [Value],
    /// What decides whether it is reached, from the start of the one around it.
    reach: Causes,
}

struct Sweep<'a> {
    program: &'a Program,
    changes: &'a Changes<'a>,
    function: &'a Function,
    own: &'a mut Analysis,
    callees: &'a mut [Analysis],
    variables: &'a mut [Causes],
    open: Vec<Open<'a>>,
    has_derivatives: bool,
    has_grown: bool,
}

/// Whether that changed anything.
fn grow(causes: &mut Causes, more: Causes) -> bool {
    std::mem::replace(causes, *causes | more) != *causes
}

impl<'a> Sweep<'a> {
    fn of(&self, values: &[Value]) -> Causes {
        values.iter().fold(Causes::NONE, |causes, &value| causes | self.own.causes(value))
    }

    fn add(&mut self, value: Value, causes: Causes) {
        self.has_grown |= grow(&mut self.own.values[value.index()], causes);
    }

    /// Passes on all causes but one: whether a receiver is settled follows from where it stands.
    fn hand_on(&mut self, values: &[Value], receivers: &[Value]) {
        for (&value, &receiver) in values.iter().zip(receivers) {
            self.receive(receiver, self.own.causes(value));
        }
    }

    fn receive(&mut self, receiver: Value, causes: Causes) {
        self.add(receiver, Causes(causes.0 & !Causes::UNSETTLED.0));
    }

    fn unsettle(&mut self, receivers: &[Value]) {
        for &receiver in receivers {
            if self.has_derivatives && self.own.causes(receiver).is_varying() {
                self.add(receiver, Causes::UNSETTLED);
            }
        }
    }

    fn add_control(&mut self, label: Label, causes: Causes) {
        self.has_grown |= grow(self.own.controls.entry(label).or_default(), causes);
    }

    fn block(&mut self, block: &'a Block, receivers: &[Value], reach: Reach) {
        for statement in &block.statements {
            self.statement(statement, reach);
            if reach.is_nested && !matches!(statement, Statement::Let(_)) {
                self.unsettle(statement.results());
            }
        }
        let Some(label) = block.end.exit else { return self.hand_on(&block.end.values, receivers) };
        let target = self.open.iter().rposition(|open| open.label == label).expect("an exit lies within its target");
        self.hand_on(&block.end.values, self.open[target].results);
        // All that an exit crosses share one control, so that a stage has either all of their exits or none.
        let crossed = self.open[target + 1..].iter().map(|open| open.reach | self.own.control(open.label));
        let control = crossed.fold(reach.since_label | self.own.control(label), BitOr::bitor);
        (target..self.open.len()).for_each(|at| self.add_control(self.open[at].label, control));
    }

    fn labelled(&mut self, label: Label, body: &'a Block, results: &'a [Value], receivers: &[Value], reach: Reach) {
        self.open.push(Open { label, results, reach: reach.since_label });
        let all = reach.all | self.own.control(label);
        self.block(body, receivers, Reach { all, since_label: Causes::NONE, is_nested: true });
        self.open.pop();
        results.iter().for_each(|&result| self.receive(result, self.own.control(label)));
    }

    fn operation(&self, op: Op, reach: Reach) -> Causes {
        let is_entry = self.callees.len() + 1 == self.program.functions.len();
        self.of(op.operands())
            | match op {
                Op::Load(variable, _) => self.variables[variable.0 as usize],
                Op::Derivative(..) if is_entry => Causes::SAMPLE | reach.all,
                Op::Derivative(..) => Causes::ALL,
                Op::Read(Memory::Uniforms { first, len }, _) => changing(self.changes.uniforms, first..first + len),
                Op::Read(Memory::Buffer(buffer) | Memory::Texels { buffer, .. }, _) => {
                    changing(self.changes.buffers, buffer..buffer + 1)
                }
                _ => Causes::NONE,
            }
    }

    fn statement(&mut self, statement: &'a Statement, reach: Reach) {
        match statement {
            &Statement::Let(value) => self.add(value, self.operation(self.function.op(value), reach)),
            &Statement::Store { variable, index, value } => {
                let causes = self.of(&[index, value]) | reach.all;
                self.has_grown |= grow(&mut self.variables[variable.0 as usize], causes);
            }
            Statement::If(branch) => {
                let condition = self.own.causes(branch.condition);
                let within =
                    Reach { all: reach.all | condition, since_label: reach.since_label | condition, is_nested: true };
                branch.arms.iter().for_each(|arm| self.block(arm, &branch.results, within));
                branch.results.iter().for_each(|&result| self.receive(result, condition));
            }
            Statement::Scope(scope) => self.labelled(scope.label, &scope.body, &scope.results, &scope.results, reach),
            Statement::Loop(repeat) => {
                if self.own.trips(repeat.label).is_none() {
                    // It might not end, if it ran where the program does not reach it.
                    self.add_control(repeat.label, reach.all);
                }
                self.hand_on(&repeat.initial, &repeat.params);
                self.unsettle(&repeat.params);
                self.labelled(repeat.label, &repeat.body, &repeat.results, &repeat.params, reach);
            }
            Statement::Call(call) => {
                let (index, arguments) = (call.function.0 as usize, self.of(&call.arguments));
                self.has_grown |= grow(&mut self.callees[index].callers, arguments | reach.all);
                for (&result, &given) in call.results.iter().zip(&self.program.functions[index].body.end.values) {
                    self.receive(result, arguments | self.callees[index].causes(given));
                }
            }
            Statement::Output { .. } => {}
            Statement::Clear { .. } | Statement::Sample(_) => unreachable!("the optimiser expands them"),
        }
    }
}
