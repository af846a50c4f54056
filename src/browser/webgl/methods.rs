//! How a context's methods are declared, and what becomes of a call that WebGL refuses.

use super::Gl;
use super::constants::*;
use crate::Error;
use crate::browser::script::{Call, Fault, Members, Outcome, Reply};

pub const BAD_ENUM: Fault = Fault::Invalid(INVALID_ENUM, "an argument is not one of the constants that it may be");
pub const BAD_VALUE: Fault = Fault::Invalid(INVALID_VALUE, "an argument is out of range");

pub const fn invalid(reason: &'static str) -> Fault {
    Fault::Invalid(INVALID_OPERATION, reason)
}

#[inline]
pub fn require(holds: bool, otherwise: Fault) -> Outcome<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// A count or a position of 32 bits, which may not be negative.
#[inline]
pub fn natural(call: &Call, index: usize) -> Outcome<u32> {
    u32::try_from(call.int(index)).map_err(|_| BAD_VALUE)
}

/// A buffer's offset or size, which has 64 bits and may not be negative.
#[inline]
pub fn byte_count(call: &Call, index: usize) -> Outcome<usize> {
    let number = call.number(index);
    usize::try_from(if number.is_finite() { number as i64 } else { 0 }).map_err(|_| BAD_VALUE)
}

#[derive(Clone, Copy)]
enum Body {
    Command(fn(&mut Gl, &Call) -> Outcome<()>),
    Query(fn(&mut Gl, &Call) -> Outcome),
}

#[derive(Clone, Copy)]
pub struct Method {
    name: &'static str,
    body: Body,
    refusal: Refusal,
}

/// A refused call records its error, changes nothing, and still returns.
#[derive(Clone, Copy)]
struct Refusal {
    reply: fn() -> Reply,
    /// The first draw to be refused may be why there is no picture.
    is_remembered: bool,
    /// Whether a lost context refuses it, without an error.
    needs_context: bool,
}

const UNDEFINED: Refusal = Refusal { reply: || Reply::Undefined, is_remembered: false, needs_context: true };

/// A method that returns nothing.
pub const fn command(name: &'static str, body: fn(&mut Gl, &Call) -> Outcome<()>) -> Method {
    Method { name, body: Body::Command(body), refusal: UNDEFINED }
}

pub const fn draw_command(name: &'static str, body: fn(&mut Gl, &Call) -> Outcome<()>) -> Method {
    Method { name, body: Body::Command(body), refusal: Refusal { is_remembered: true, ..UNDEFINED } }
}

/// A method that returns something, or `null` if it is refused.
pub const fn query(name: &'static str, body: fn(&mut Gl, &Call) -> Outcome) -> Method {
    Method { name, body: Body::Query(body), refusal: Refusal { reply: || Reply::Null, ..UNDEFINED } }
}

/// A method that returns a flag, which is false if it is refused.
pub const fn predicate(name: &'static str, body: fn(&mut Gl, &Call) -> Outcome) -> Method {
    query(name, body).or(|| false.into())
}

impl Method {
    /// What it returns if it is refused.
    pub const fn or(self, reply: fn() -> Reply) -> Self {
        Self { refusal: Refusal { reply, ..self.refusal }, ..self }
    }

    /// It works on a lost context too.
    pub const fn when_lost(self) -> Self {
        Self { refusal: Refusal { needs_context: false, ..self.refusal }, ..self }
    }

    pub fn define(self, target: &Members) -> Outcome<()> {
        let Self { name, body, refusal } = self;
        target.define(name, move |call| {
            refusal.guard(call, name, |gl| match body {
                Body::Command(body) => body(gl, call).map(Reply::from),
                Body::Query(body) => body(gl, call),
            })
        })
    }
}

pub fn define_command(
    target: &Members,
    name: &str,
    body: impl Fn(&mut Gl, &Call) -> Outcome<()> + 'static,
) -> Outcome<()> {
    target.define(name, move |call| UNDEFINED.guard(call, "", |gl| body(gl, call).map(Reply::from)))
}

impl Refusal {
    #[inline]
    fn guard(self, call: &Call, name: &str, body: impl FnOnce(&mut Gl) -> Outcome) -> Outcome {
        call.on_this(|gl: &mut Gl| {
            if gl.is_lost && self.needs_context {
                return Ok((self.reply)());
            }
            let outcome = body(gl);
            let Err(Fault::Invalid(code, reason)) = outcome else { return outcome };
            if !gl.errors.contains(&code) {
                gl.errors.push(code);
            }
            if self.is_remembered {
                let error = || call.here(Error::failed(format!("WebGL refuses {name}: {reason}")));
                call.tab.refused_draw.borrow_mut().get_or_insert_with(error);
            }
            Ok((self.reply)())
        })
    }
}
