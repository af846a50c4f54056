//! Takes out of a program over a grid of samples the work that many samples, or many draws, would repeat.
//!
//! A wave that depends on x alone is the same down a column, and a still scene's ray march is the same in every frame.
//! Such values are *kept*: a program of their own, a *stage*, computes and stores them, and the rest of the program
//! loads them. The operations are the same, and so are the bits.
//!
//! `causes` finds what each value depends on, `choice` finds those that pay for their memory, and `split` writes the
//! programs.

mod causes;
mod choice;
mod split;

use super::Optimized;
use crate::ir::VariableId;
use causes::Analysis;
use choice::Choice;
use split::Numbered;

/// How often a kept value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// For each column of each draw. The column is input 0.
    Column,
    /// For each row of each draw. The row is input 1.
    Row,
    /// For each sample, once for all draws.
    Still,
    /// Once a draw, for all samples: what follows from a loop's counter and the uniforms.
    Draw,
}

impl Stage {
    pub const ALL: [Stage; 4] = [Stage::Column, Stage::Row, Stage::Still, Stage::Draw];
}

/// What differs from one draw to the next.
pub struct Changes<'a> {
    /// By uniform word. One past the end counts as changing.
    pub uniforms: &'a [bool],
    /// The same by buffer.
    pub buffers: &'a [bool],
}

/// What a stage may keep.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The cost of loading one word, in operations.
    pub price: f32,
    pub most_words: u32,
    /// How many runs of the rest one run of the stage serves.
    pub sharers: f32,
}

/// A variable that lies in a stage's memory, from word `first` on.
#[derive(Clone, Copy)]
pub struct Kept {
    pub variable: VariableId,
    pub stage: Stage,
    pub first: u32,
}

pub struct Split {
    /// Loads the kept variables, but reads the words of [`Stage::Draw`] as uniforms, after the program's own.
    pub rest: Optimized,
    /// By stage: the program that stores its variables, and how many words they take.
    pub stages: [Option<(Optimized, u32)>; 4],
    pub kept: Vec<Kept>,
}

/// Less of a saving than this does not repay compiling.
const LEAST_SAVING: f32 = 0.04;
/// By how much a stage's price rises while it keeps too much, and the price at which it keeps nothing.
const PRICE_STEP: f32 = 2.5;
const HIGHEST_PRICE: f32 = 2000.0;

/// None if there is little to gain. It needs a deep stack.
pub fn split(program: &Optimized, changes: &Changes, allowances: [Allowance; 4]) -> Option<Split> {
    let (analysis, mut allowances) = (Analysis::of(program, changes), allowances);
    let numbered = Numbered::of(program, &analysis);
    loop {
        let choice = Choice::of(program, &analysis, &allowances);
        let used = numbered.used(&choice);
        let mut fits = true;
        for (stage, allowance) in Stage::ALL.into_iter().zip(&mut allowances) {
            let words = used.iter().filter(|pick| pick.stage == stage).map(|pick| u64::from(pick.words));
            if words.sum::<u64>() > allowance.most_words.into() {
                (allowance.price, fits) = (allowance.price * PRICE_STEP, false);
                allowance.most_words *= u32::from(allowance.price < HIGHEST_PRICE);
            }
        }
        if fits {
            let split = (!used.is_empty()).then(|| numbered.split(&used))?;
            return (choice.share_left(program, &split.rest, &used) < 1.0 - LEAST_SAVING).then_some(split);
        }
    }
}
