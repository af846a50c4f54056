//! GLSL to IR.
