//! One compiled stage, with its uniforms and samplers bound.

use super::texture::Channel;
use super::uniforms::{self, Context, Input};
use crate::Error;
use crate::draw::{Fault, Shape};
use crate::error::Cause;
use crate::glsl::{Code, Uniform};
use crate::source::Options;

pub struct Slot {
    pub name: String,
    pub shape: Shape,
    pub channel: Channel,
    /// Whether the shader reads it, or asks for its size.
    pub is_needed: bool,
}

pub struct Unit {
    /// The name of its pass.
    pub name: String,
    pub code: Code,
    /// Those that are used.
    pub uniforms: Vec<(Uniform, Input)>,
    /// The names of those that are not.
    pub unused: Vec<String>,
    pub uniform_words: u32,
    /// One for each of the shader's samplers.
    pub slots: Vec<Slot>,
}

impl Unit {
    pub fn needed_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.is_needed)
    }

    pub fn uniform_words(&self, context: &Context<'_>) -> Vec<u32> {
        uniforms::pack(&self.uniforms, self.uniform_words, context)
    }

    pub fn has_changing_uniforms(&self, options: &Options) -> bool {
        self.uniforms.iter().any(|(_, input)| input.changes(options))
    }

    /// The period of its one uniform that changes, if that has one.
    pub fn period(&self, options: &Options) -> Option<f64> {
        match &Vec::from_iter(self.uniforms.iter().filter(|(_, input)| input.changes(options)))[..] {
            [(_, Input::Formula(formula))] => formula.period,
            _ => None,
        }
    }

    pub fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Runaway { line, .. } => self.code.error_at(&line, "this loop does not end").because(Cause::Overtime),
            Fault::Other(error) => error,
        }
    }
}
