//! What a source is opened with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Date, Track};
use crate::exec::Engine;
use crate::frame::{Background, SizeRequest};

/// What runs the shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The fastest CPU engine.
    #[default]
    Auto,
    Jit,
    /// The JIT, held to AVX2 on a machine with AVX-512.
    JitAvx2,
    Interpreter,
    Gpu,
}

impl Backend {
    /// `None` for the GPU.
    pub(crate) fn engine(self) -> Option<Engine> {
        match self {
            Self::Auto => Some(Engine::Auto),
            Self::Jit => Some(Engine::Jit),
            Self::JitAvx2 => Some(Engine::JitAvx2),
            Self::Interpreter => Some(Engine::Interpreter),
            Self::Gpu => None,
        }
    }
}

/// The inputs common to all kinds of source. The rate comes with each [`Moment`](crate::frame::Moment), because it
/// may depend on what the opened source says of itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Frames will be asked for at `size.resolve(info.size)`.
    pub size: Option<SizeRequest>,
    /// What the frames will be laid over; `None` is the source's own, or else black. Over black, a source may write
    /// alpha 1 and call itself opaque, which saves a pass.
    pub background: Option<Background>,
    /// Uniforms, and the parameters of built-in scenes.
    pub set: BTreeMap<String, Track>,
    pub textures: BTreeMap<String, PathBuf>,
    /// `x, y` from 0 to 1 from the top left, and optionally a third number: the button is down while it is 1.
    pub mouse: Option<Track>,
    /// The date at time 0.
    pub date: Date,
    /// Where to look for the textures that a Shadertoy export names.
    pub assets: Option<PathBuf>,
    pub backend: Backend,
    /// Steps a second of feedback buffers.
    pub feedback_rate: Option<f64>,
}
