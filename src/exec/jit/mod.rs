//! Translates the tape to machine code: AVX2 or AVX-512 on x86-64, and NEON on AArch64.
//!
//! One pass of a kernel covers several vectors of lanes, its *parts*. Their instructions are interleaved, so that the
//! CPU always has independent work: the spills that this costs are cheaper than the latency that it hides.
//!
//! The order of the code (`schedule`), register allocation (`registers`) and control flow (`control`) are written once,
//! against [`Target`](target::Target). `x86` and `neon` choose and encode the instructions. Both are plain Rust that
//! builds on any machine, so either can be tested on the other.

mod control;
mod executable;
mod frame;
mod neon;
mod registers;
mod schedule;
mod target;
#[cfg(test)]
mod tests;
mod x86;

use std::sync::OnceLock;

use super::tape::{Slots, Tape};
use super::{Banks, LANES, Row, Workspace};
use crate::{Error, Result};
use executable::Executable;
use frame::Frame;
use neon::{Neon, Reach};
use target::MachineCode;
use x86::{Extension, X86};

/// Measured best with AVX2 and AVX-512: 2 leave the CPU waiting, and 8 spill too much and diverge more.
const PARTS: u32 = 4;

/// Takes the frame, the shared words, and this pass's first lane of the outputs and of each bank of inputs. Gives 1, or
/// 0 if the budget ran out.
#[cfg(target_arch = "x86_64")]
type Entry = unsafe extern "sysv64" fn(*mut u32, *const u32, *mut u32, *const u32, *const u32, *const u32) -> u32;
#[cfg(not(target_arch = "x86_64"))]
type Entry = unsafe extern "C" fn(*mut u32, *const u32, *mut u32, *const u32, *const u32, *const u32) -> u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Isa {
    Avx2,
    Avx512,
    Neon,
}

#[cfg(target_arch = "x86_64")]
pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

impl Isa {
    pub const BEST_FIRST: [Isa; 3] = [Isa::Avx512, Isa::Avx2, Isa::Neon];

    pub fn runs_here(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => has_avx2(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => {
                has_avx2()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            _ => self == Isa::Neon && cfg!(all(target_arch = "aarch64", target_endian = "little", unix)),
        }
    }

    /// About half of the vector registers.
    pub fn most_held(self) -> u32 {
        if self == Isa::Avx2 { 8 } else { 14 }
    }

    fn lanes(self) -> u32 {
        match self {
            Isa::Avx2 => 8,
            Isa::Avx512 => 16,
            Isa::Neon => 4,
        }
    }

    /// None if the code is longer than a branch can reach.
    fn translate(self, tape: &Tape) -> Option<(MachineCode, Frame)> {
        let slots = Slots::of(tape);
        let frame = Frame::new(self.lanes(), tape, &slots);
        let code = match self {
            Isa::Avx2 => control::translate(X86::new(Extension::Avx2), tape, &slots, frame),
            Isa::Avx512 => control::translate(X86::new(Extension::Avx512), tape, &slots, frame),
            Isa::Neon => [Reach::Near, Reach::Far]
                .into_iter()
                .find_map(|reach| control::translate(Neon::new(reach, tape), tape, &slots, frame)),
        };
        Some((code?, frame))
    }
}

/// Why the system will not run generated code, if it will not. It is asked once.
pub(super) fn refusal() -> Option<&'static str> {
    static REFUSAL: OnceLock<Option<String>> = OnceLock::new();
    let ask = || Executable::new(&[0; 4]).err().map(|cause| format!("the system refuses executable memory: {cause}"));
    REFUSAL.get_or_init(ask).as_deref()
}

pub(super) struct Native {
    code: Executable,
    splats: Vec<u32>,
    frame: Frame,
}

impl Native {
    /// # Panics
    /// Unless this CPU runs `isa`.
    pub fn compile(tape: &Tape, isa: Isa) -> Result<Self> {
        assert!(isa.runs_here());
        let failed = |message: String| Error::failed(message).hint("--backend interpreter gives the same picture");
        let (MachineCode { bytes, splats }, frame) =
            isa.translate(tape).ok_or_else(|| failed("the shader's machine code is too long".into()))?;
        let code = Executable::new(&bytes)
            .map_err(|cause| failed(format!("the system gives no more executable memory: {cause}")))?;
        Ok(Self { code, splats, frame })
    }

    /// How many shared words the code reads: the setup's, and then the splats.
    pub fn shared_words(&self) -> usize {
        self.frame.first_splat_word() as usize + self.splats.len() * self.frame.vector_lanes as usize
    }

    /// Adds to the setup's words those that the code loads as whole vectors.
    pub fn bind(&self, words: &mut [u32]) {
        let (own, splats) = words[..self.shared_words()].split_at_mut(self.frame.first_splat_word() as usize);
        for (splat, &word) in splats.chunks_exact_mut(self.frame.vector_lanes as usize).zip(&self.splats) {
            splat.fill(own[word as usize]);
        }
    }

    /// False if the budget ran out.
    ///
    /// # Safety
    /// `words` come from the setup of the same tape and from [`bind`](Self::bind), and the memories that they point to
    /// are alive. There are as many inputs and outputs as the tape names.
    #[inline]
    pub unsafe fn run(
        &self,
        words: &[u32],
        workspace: &mut Workspace,
        inputs: Banks,
        outputs: &mut [Row],
        lanes: usize,
    ) -> bool {
        let frame = workspace.words(self.frame.words());
        self.frame.prepare(frame);
        // SAFETY: the mapping holds a whole function with this signature, for this CPU.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.code.as_ptr()) };
        let (inputs, outputs) = (inputs.map(|bank| bank.as_ptr().cast::<u32>()), outputs.as_mut_ptr().cast::<u32>());
        (0..lanes.min(LANES)).step_by(self.frame.lanes() as usize).all(|first| {
            let [a, b, c] = inputs.map(|bank| bank.wrapping_add(first));
            // SAFETY: the code reaches its frame and rows at fixed offsets, and all else through indices that the tape
            // has clamped, as `ir::validate` ensures that it can. The lanes of a pass divide a row.
            unsafe { entry(frame.as_mut_ptr(), words.as_ptr(), outputs.wrapping_add(first), a, b, c) != 0 }
        })
    }
}
