//! GLSL to IR: glslang makes SPIR-V, which is then lowered.

mod front;
mod interface;
mod liveness;
mod lower;

pub use front::*;
pub use interface::*;

pub fn compile(code: &Code, stage: Stage) -> Result<Shader, CompileError> {
    let blame =
        |error: lower::Unsupported| CompileError::on_line(code, error.line.map_or(0, |at| at.line), error.message);
    lower::lower(&to_spirv(code, stage)?, stage).map_err(blame)
}
