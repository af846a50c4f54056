//! Programs: functions made of structured statements, as one lane runs them.

use std::ops::Range;
use std::sync::Arc;

use super::{Memory, Op, Value, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// Names a `Scope` or `Loop` within one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// Where a loop stands in the text that was compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceLine {
    pub line: u32,
}

/// A function calls only those before it, and the last is the entry, with no parameters or results.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub tables: Vec<Arc<[u32]>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub len: u32,
    /// The variable is zero each time this function is entered; with none, when the program starts.
    pub owner: Option<FunctionId>,
}

impl Program {
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        self.entry()
    }

    pub fn add_variable(&mut self, len: u32, owner: Option<FunctionId>) -> VariableId {
        self.variables.push(Variable { len, owner });
        VariableId(self.variables.len() as u32 - 1)
    }

    pub fn entry(&self) -> FunctionId {
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn entry_mut(&mut self) -> &mut Function {
        self.functions.last_mut().expect("there is an entry")
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> Variable {
        self.variables[id.0 as usize]
    }

    /// One past the last uniform word that it may read.
    pub fn uniform_words(&self) -> u32 {
        let ends = self.functions.iter().flat_map(|function| &function.ops).map(|op| match *op {
            Op::Uniform(word) => word + 1,
            Op::Read(Memory::Uniforms { first, len }, _) => first + len,
            _ => 0,
        });
        ends.max().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// What makes each value. Those that no statement mentions are dead.
    pub ops: Vec<Op>,
    pub params: Vec<Value>,
    /// Yields the function's results.
    pub body: Block,
}

impl Function {
    pub fn op(&self, value: Value) -> Op {
        self.ops[value.index()]
    }
}

/// Values made in a block are not visible after it.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub end: End,
}

/// How a block ends, and the words that it hands on.
#[derive(Clone, Debug, Default)]
pub struct End {
    /// The enclosing `Scope` or `Loop` to leave, with `values` as its results. With none, the block yields
    /// `values` to the statement that holds it.
    pub exit: Option<Label>,
    pub values: Vec<Value>,
}

impl End {
    pub fn yielding(values: Vec<Value>) -> Self {
        Self { exit: None, values }
    }

    pub fn leaving(label: Label, values: Vec<Value>) -> Self {
        Self { exit: Some(label), values }
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// Computes the value here.
    Let(Value),
    /// The index is clamped, as an unsigned number.
    Store {
        variable: VariableId,
        index: Value,
        value: Value,
    },
    /// Stores zero to these words. The optimiser drops it, or leaves stores in its place.
    Clear {
        variable: VariableId,
        words: Range<u32>,
    },
    /// Only in the outermost block of the entry.
    Output {
        slot: u32,
        value: Value,
    },
    If(Box<If>),
    Scope(Box<Scope>),
    Loop(Box<Loop>),
    Call(Box<Call>),
    Sample(Box<Sample>),
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Value,
    /// For true, then for false.
    pub arms: [Block; 2],
    pub results: Vec<Value>,
}

/// A block that can be left early: `return`, `continue` and `switch`.
#[derive(Clone, Debug)]
pub struct Scope {
    pub label: Label,
    pub body: Block,
    pub results: Vec<Value>,
}

/// Repeats until it is left. What the body yields are the parameters of the next round.
#[derive(Clone, Debug)]
pub struct Loop {
    pub label: Label,
    pub params: Vec<Value>,
    pub initial: Vec<Value>,
    pub body: Block,
    pub results: Vec<Value>,
    pub line: SourceLine,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: FunctionId,
    pub arguments: Vec<Value>,
    pub results: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub lookup: Lookup,
    /// Always four.
    pub results: Vec<Value>,
}

/// A question to a texture. Projection has been divided out.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// Which of the shader's samplers.
    pub sampler: u32,
    pub query: Query,
    /// As many as the sampler's shape takes, an array's layer last; integers for `Fetch`, none for `Size`.
    pub coordinates: Vec<Value>,
    pub level: Level,
    /// In texels, as integers; empty if there is none.
    pub offset: Vec<Value>,
    /// The depth that a shadow sampler compares with.
    pub reference: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// `texture` and its kin.
    Filtered,
    /// `texelFetch`; the level is an explicit integer.
    Fetch,
    /// `textureSize`; the level is an explicit integer, and so are the results.
    Size,
}

#[derive(Clone, Debug)]
pub enum Level {
    /// From the derivatives of the coordinates, plus a bias.
    Automatic {
        bias: Option<Value>,
    },
    Explicit(Value),
    Gradients {
        x: Vec<Value>,
        y: Vec<Value>,
    },
}

impl Lookup {
    pub fn operands(&self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.clone().for_each_operand(|value| operands.push(*value));
        operands
    }

    pub fn for_each_operand(&mut self, mut visit: impl FnMut(&mut Value)) {
        match &mut self.level {
            Level::Automatic { bias } => bias.iter_mut().for_each(&mut visit),
            Level::Explicit(level) => visit(level),
            Level::Gradients { x, y } => x.iter_mut().chain(y).for_each(&mut visit),
        }
        self.coordinates.iter_mut().chain(&mut self.offset).chain(&mut self.reference).for_each(visit);
    }
}

impl Statement {
    /// An `If` with one arm, and no results.
    pub fn when(condition: Value, arm: Block) -> Self {
        Self::If(Box::new(If { condition, arms: [arm, Block::default()], results: Vec::new() }))
    }

    /// Leaves `label`, with `values` as its results, in the lanes where `condition` holds.
    pub fn leave_if(condition: Value, label: Label, values: Vec<Value>) -> Self {
        Self::when(condition, Block { statements: Vec::new(), end: End::leaving(label, values) })
    }

    pub fn blocks(&self) -> &[Block] {
        match self {
            Statement::If(branch) => &branch.arms,
            Statement::Scope(scope) => std::slice::from_ref(&scope.body),
            Statement::Loop(repeat) => std::slice::from_ref(&repeat.body),
            _ => &[],
        }
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        match self {
            Statement::If(branch) => &mut branch.arms,
            Statement::Scope(scope) => std::slice::from_mut(&mut scope.body),
            Statement::Loop(repeat) => std::slice::from_mut(&mut repeat.body),
            _ => &mut [],
        }
    }

    /// The values that it makes visible to the statements after it.
    pub fn results(&self) -> &[Value] {
        match self {
            Statement::Let(value) => std::slice::from_ref(value),
            Statement::Store { .. } | Statement::Clear { .. } | Statement::Output { .. } => &[],
            Statement::If(branch) => &branch.results,
            Statement::Scope(scope) => &scope.results,
            Statement::Loop(repeat) => &repeat.results,
            Statement::Call(call) => &call.results,
            Statement::Sample(sample) => &sample.results,
        }
    }

    pub fn results_mut(&mut self) -> &mut [Value] {
        match self {
            Statement::Let(value) => std::slice::from_mut(value),
            Statement::Store { .. } | Statement::Clear { .. } | Statement::Output { .. } => &mut [],
            Statement::If(branch) => &mut branch.results,
            Statement::Scope(scope) => &mut scope.results,
            Statement::Loop(repeat) => &mut repeat.results,
            Statement::Call(call) => &mut call.results,
            Statement::Sample(sample) => &mut sample.results,
        }
    }
}

impl Block {
    /// Visits every statement at any depth, each before those that it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        for statement in &self.statements {
            visit(statement);
            statement.blocks().iter().for_each(|block| block.walk(visit));
        }
    }

    /// Visits the end of every block at any depth, in the order of the text.
    pub fn walk_ends<'a>(&'a self, visit: &mut impl FnMut(&'a End)) {
        self.statements.iter().flat_map(Statement::blocks).for_each(|block| block.walk_ends(visit));
        visit(&self.end);
    }

    pub fn walk_ends_mut(&mut self, visit: &mut impl FnMut(&mut End)) {
        self.statements.iter_mut().flat_map(Statement::blocks_mut).for_each(|block| block.walk_ends_mut(visit));
        visit(&mut self.end);
    }
}
