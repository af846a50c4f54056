//! GLSL to IR: glslang makes SPIR-V, which is then lowered.

mod interface;

pub use interface::*;
