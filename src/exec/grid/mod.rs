//! Runs a program of a column and a row over a grid of samples, in groups of 8x8, and in *bands* one group high.
//!
//! The first draws run the program whole. Later ones follow a [`Plan`], by which what columns, rows or draws have in
//! common is computed once. The words that come out are the same either way.

mod history;
mod lanes;
mod plan;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use super::{Engine, Runaway};
use crate::Result;
use crate::frame::Size;
use crate::ir::{self, Optimized, Processor, Program, SampleExpander};
use history::History;
pub use lanes::{SIDE, lane};
use plan::Plan;
pub use plan::{Draw, Outputs};

/// What one draw is given.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub size: Size,
    pub uniforms: &'a [u32],
    pub buffers: &'a [&'a [u32]],
    /// For each buffer, a number that changes whenever its words do.
    pub editions: &'a [u64],
}

pub struct GridKernel {
    program: Optimized,
    engine: Engine,
    whole: Plan,
    history: Mutex<History>,
}

impl GridKernel {
    /// The program's two inputs are a sample's column and its row, as floats.
    pub fn compile(program: &Program, samples: SampleExpander<'_>, engine: Engine) -> Result<Self> {
        ir::with_deep_stack(|| {
            let program = ir::optimize(program, Processor::Cpu(samples))?;
            Ok(Self { whole: Plan::whole(&program, engine)?, program, engine, history: Mutex::default() })
        })
    }

    /// `shade` asks the draw for each band. It is called again if the first attempt has to be given up.
    pub fn draw(
        &self,
        arguments: Arguments,
        mut shade: impl FnMut(&Draw) -> Result<(), Runaway>,
    ) -> Result<(), Runaway> {
        if let Some(plan) = self.plan_for(arguments) {
            if plan.draw(arguments).and_then(|draw| shade(&draw)).is_ok() {
                return Ok(());
            }
            // A stage goes where the program might not, so only the whole program can tell that a loop is endless.
            self.history().give_up();
        }
        shade(&self.whole.draw(arguments)?)
    }

    fn history(&self) -> std::sync::MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// While one thread makes a plan, the others draw without.
    fn plan_for(&self, arguments: Arguments) -> Option<Arc<Plan>> {
        let mut history = self.history();
        let Some(order) = history.record(arguments) else { return history.plan() };
        drop(history);
        let plan = ir::with_deep_stack(|| Plan::split(&self.program, &order, plan::allowances(&order), self.engine))
            .map(Arc::new);
        self.history().adopt(&order, plan.clone());
        plan
    }
}
