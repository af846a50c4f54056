//! GLSL text to SPIR-V, through glslang.
//!
//! glslang refuses to *target* SPIR-V from GLSL ES 1.00 and 3.00, but with no target set it parses them as a browser
//! does, and its SPIR-V writer takes the resulting tree. Their built-in tables are also far smaller than those of any
//! version that it does target, and building those tables is most of a first compile.

mod casts;
mod code;
mod contain;
mod declarations;
mod diagnostic;
mod glslang;
mod glslify;
mod guards;
mod include;
mod reading;
mod repair;
mod scan;
#[cfg(test)]
mod tests;

pub use code::Code;
pub use contain::serve_if_compiler;
pub use diagnostic::CompileError;
pub use include::Library;
#[cfg(feature = "page")]
pub(crate) use scan::line_bytes;

use super::Stage;
use contain::Stop;
use diagnostic::Complaint;

/// Above the largest shaders that people generate, which hold images or meshes as constants.
const MAX_SOURCE_BYTES: usize = 16 << 20;

/// Builds the compiler's tables for the shaders that a page's HTML holds, if any, ahead of their use.
#[cfg(all(unix, feature = "page"))]
pub fn anticipate(html: &str) {
    if html.contains("gl_Position") {
        contain::prepare(reading::Reading::Es(if html.contains("#version 300 es") { 300 } else { 100 }).version());
    }
}

/// Tries each version that the text may be written in. If none takes it, the one that got furthest has the say.
pub fn to_spirv(code: &Code, stage: Stage) -> Result<Vec<u32>, CompileError> {
    if code.text().len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Err(CompileError::about(code, &format!("is longer than the limit of {limit} MiB")));
    }
    let (readings, body) = reading::plan(code)?;
    let mut furthest: Option<Complaint> = None;
    for reading in readings {
        let complaint = match contain::compile(reading.version(), &reading.wrap(&body, stage), stage) {
            Ok(Ok(words)) => return Ok(words),
            Ok(Err(log)) => Complaint::first_in(&log),
            Err(Stop::Crash | Stop::Stack) if furthest.is_some() => break,
            Err(stop) => return Err(stopped(code, &stop)),
        };
        if furthest.as_ref().is_none_or(|best| complaint.progress() > best.progress()) {
            furthest = Some(complaint);
        }
    }
    Err(furthest.expect("there is always a reading").explain(code))
}

fn stopped(code: &Code, stop: &Stop) -> CompileError {
    const GROWTH: &str = "look for a macro that expands without bound, or for a huge constant array";
    let (what, hint) = match stop {
        Stop::Time => (format!("takes more than the limit of {} s to compile", contain::MAX_SECONDS), GROWTH),
        Stop::Memory => (format!("takes more than the limit of {} MiB to compile", contain::MAX_BYTES >> 20), GROWTH),
        Stop::Stack => (
            "is nested more deeply than the GLSL compiler can take".to_owned(),
            "look for an expression or macro that is many thousands of terms long or deep",
        ),
        Stop::Crash => (
            "crashed the GLSL compiler".to_owned(),
            "this is a fault in glslang: take parts of the shader out to find the one that trips it, and report it",
        ),
        Stop::Killed(signal) => (
            format!("could not be compiled: the compiler's process was ended from outside, by signal {signal}"),
            "the system does this when it runs out of memory",
        ),
        Stop::Silent => (
            format!("could not be compiled: the compiler gave no answer in {} s", contain::PATIENCE_SECONDS),
            "the machine may be overloaded: try again",
        ),
        Stop::System(cause) => return CompileError::about(code, &format!("could not be compiled: {cause}")),
    };
    CompileError::about(code, &what).hint(hint)
}
