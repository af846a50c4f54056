//! glslang's SPIR-V to IR. Every composite becomes its words, in order, and a boolean is the word 1 or 0.

mod arithmetic;
mod builtins;
mod calls;
mod copies;
mod function;
mod globals;
mod images;
mod matrices;
mod module;
mod nans;
mod pointers;
mod structure;
mod survey;

use super::Shader;
use crate::ir::{SourceLine, with_deep_stack};
use copies::Copies;
use function::Context;
use globals::Globals;
use module::Module;
use survey::Survey;

/// A valid shader that asks for more than the engine has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    pub message: String,
    pub line: Option<SourceLine>,
}

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported<T>(message: impl Into<String>) -> Result<T> {
    Err(Unsupported { message: message.into(), line: None })
}

pub fn lower(words: &[u32]) -> Result<Shader> {
    with_deep_stack(|| {
        let module = Module::parse(words)?;
        let survey = Survey::of(&module)?;
        let mut globals = Globals::declare(&module, &survey)?;
        let context = Context { module: &module, survey: &survey, copies: &Copies::of(&module, &survey) };
        // The others are lowered where they are called, for the arrays that they are given there.
        for &id in survey.order.iter().filter(|&id| !calls::takes_arrays(&module, *id)) {
            function::lower(context, &mut globals, id, Vec::new(), 0)?;
        }
        Ok(globals.shader)
    })
}
