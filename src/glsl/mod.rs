//! GLSL to IR: glslang makes SPIR-V, which is then lowered.

mod front;
mod interface;

pub use front::*;
pub use interface::*;
