//! A small scalar intermediate representation with structured control flow.
//!
//! It describes what one pixel or vertex does. Vectors, matrices and structs are gone; masks are the back ends' affair.

mod builder;
mod formulas;
mod math;
mod op;
mod optimize;
mod program;
pub mod sampling;
mod simplify;
mod validate;

pub(crate) use builder::padded;
pub use builder::{Builder, Operand};
pub use op::{Axis, Math, Memory, Op, Primitive, Type, Value, VariableId};
pub(crate) use op::{primitives, truncate};
pub use optimize::{Optimized, Processor, SampleExpander, optimize, reuse};
pub use program::{
    Block, Call, End, Function, FunctionId, If, Label, Level, Lookup, Loop, Program, Query, Sample, Scope, SourceLine,
    Statement,
};

/// Runs `work` on a stack that holds the deepest nesting that lowering accepts.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const BYTES: usize = 64 << 20;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(BYTES).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
#[cfg(test)]
pub use optimize::no_samplers;
