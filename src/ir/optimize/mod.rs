//! The optimiser: three rewrites through the folding [`Builder`], with dead code dropped after each.
//!
//! 1. Inline calls, and promote variables to values (mem2reg). Of those left in memory, clear only what needs it.
//! 2. Unroll short loops.
//! 3. Promote the arrays whose indices have turned constant; expand mathematics and sampling for the CPU.
//!
//! Nothing is reassociated, so a function gives the same bits wherever it is called.

mod clears;
mod dead;
mod flatten;
mod inline;
mod marks;
mod mem2reg;
mod ops;
pub mod reuse;
mod rewrite;
mod tables;
mod trips;

use super::validate::validate;
use super::{Builder, Lookup, Program, Value, with_deep_stack};
use crate::Result;
use rewrite::{Pass, rewrite};

/// Writes a texture lookup as arithmetic and reads.
pub type SampleExpander<'a> = &'a (dyn Fn(&Builder, &Lookup) -> [Value; 4] + Sync);

/// The expander for a program without samplers.
#[cfg(test)]
pub fn no_samplers(builder: &Builder, _: &Lookup) -> [Value; 4] {
    [builder.constant(0); 4]
}

#[derive(Clone, Copy)]
pub enum Processor<'a> {
    /// Leaves no `Math` and no `Sample`.
    Cpu(SampleExpander<'a>),
    /// Keeps both whole.
    Gpu,
}

/// A valid program that stores to each variable before it loads from it. For the CPU, it may instead count on a variable
/// being zero at the start, and then leaves it so. Only [`optimize`] makes one, so the back ends check nothing again.
pub struct Optimized(Program);

impl std::ops::Deref for Optimized {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

/// Validates the program, and gives an equal one. Every pass keeps it valid, which debug builds check.
pub fn optimize(program: &Program, target: Processor<'_>) -> Result<Optimized> {
    with_deep_stack(|| {
        validate(program)?;
        let step = |program: &Program, pass| {
            let mut program = rewrite(program, pass);
            dead::remove(&mut program);
            debug_assert_eq!(validate(&program).err().map(|error| error.to_string()), None);
            program
        };
        let mut inlined = step(program, Pass::Inline);
        clears::remove_unseen(&mut inlined);
        let mut unrolled = step(&inlined, Pass::Unroll);
        if let Processor::Cpu(_) = target {
            marks::add(&mut unrolled);
        }
        let mut finished = step(&unrolled, Pass::Finish(target));
        // Last, so that a word that it holds is not folded into other bits than the array gave.
        if matches!(target, Processor::Cpu(_)) && tables::find(&mut finished) {
            dead::remove(&mut finished);
        }
        Ok(Optimized(finished))
    })
}
