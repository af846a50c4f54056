//! Draws on wgpu.
