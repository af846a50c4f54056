//! What answers "the picture at this time, on this lattice".

pub mod builtin;
#[cfg(feature = "page")]
pub mod page;
pub mod shader;
