//! Draws on the CPU.
