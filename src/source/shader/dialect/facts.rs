//! All that can be said of a dialect, with the usual answers, and the tools that dialects share.

use crate::Result;
use crate::frame::Size;
use crate::glsl::{Code, CompileError};
use crate::source::shader::pipeline::PassSource;
use crate::source::shader::request::Request;
use crate::source::shader::setup::{Dimensions, Edges, Sampling, Smoothing};
use crate::source::shader::texture::Channel;
use crate::source::shader::uniforms::Input;

pub struct Facts {
    /// For `--dialect`.
    pub name: &'static str,
    pub recognize: fn(&Code, Request<'_>) -> Option<Evidence>,
    /// When none is asked for.
    pub size: Size,
    /// The sampler whose image it filters, and whose size it then takes instead.
    pub filtered: Option<&'static str>,
    pub transparency: fn(&Code) -> Transparency,
    /// How images are read, unless the shader or the job says.
    pub images: Sampling,
    /// How passes are read.
    pub buffers: Sampling,
    /// Whether Shadertoy's grey textures have one channel.
    pub greys_are_red: bool,
    /// Its own names, which come before those that all dialects share.
    pub uniforms: &'static [(&'static str, Input)],
    /// What a sampler reads when neither the shader nor the job says.
    pub channel: fn(&str) -> Option<Channel>,
    /// The text of an `#include <name>` that it has built in.
    pub chunk: fn(&str) -> Option<String>,
    /// The passes of one file, in the order that they run.
    pub lay_out: fn(Code, Request<'_>) -> Result<Vec<PassSource>>,
    /// What may go around a fragment shader, the likeliest first. The first that compiles is used.
    pub wrap: fn(&Code, &Wrapped<'_>) -> Vec<Wrapping>,
    /// What goes before a vertex shader.
    pub vertex_head: fn(&Code) -> String,
    /// The feature that we lack, if an error comes of that.
    pub lacks: fn(&CompileError) -> Option<&'static str>,
    /// What to do about an error, if the dialect knows.
    pub hint: fn(&CompileError) -> Option<&'static str>,
}

impl Facts {
    pub const USUAL: Self = Self {
        name: "",
        recognize: |_, _| None,
        size: Size::new(640, 360),
        filtered: None,
        transparency: |_| Transparency::Premultiplied,
        images: Sampling::new(Smoothing::Mipmap, Edges::Repeat),
        buffers: Sampling::new(Smoothing::Linear, Edges::Clamp),
        greys_are_red: false,
        uniforms: &[],
        channel: |_| None,
        chunk: |_| None,
        lay_out: super::book::lay_out,
        wrap: |_, _| vec![Wrapping::default()],
        vertex_head: super::three::vertex_head,
        lacks: |_| None,
        hint: |_| None,
    };
}

/// How sure a text makes it that it is in a dialect, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A header, directive or name that no other site has.
    Unique,
    /// The form of its entry.
    Entry,
    /// Names that are typical of the site.
    Names,
    /// Names that others use too.
    Hints,
    /// What the text leaves out.
    Omissions,
}

/// What the picture's alpha means on a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transparency {
    /// Nothing, unless a transparent background is asked for.
    Ignored,
    /// As on a WebGL canvas, so over black it changes nothing.
    Premultiplied,
    /// It scales the colour, over black too.
    Straight,
    /// Straight where a background other than black is asked for, as if the author had turned blending on.
    StraightIfAsked,
}

/// What a pass is, as far as its wrapping goes.
pub struct Wrapped<'a> {
    /// The type of a sampler that the site declares, by its name.
    pub dimensions: &'a dyn Fn(&str) -> Dimensions,
    pub is_cube: bool,
}

/// In order: `head`, the user's prelude, `opening`, the shader, `tail`.
#[derive(Clone, Default)]
pub struct Wrapping {
    pub head: String,
    pub opening: &'static str,
    pub tail: String,
    /// For the user, if this is the wrapping that is used.
    pub warning: Option<&'static str>,
}

impl Wrapping {
    pub fn headed(head: String) -> Self {
        Self { head, ..Self::default() }
    }

    pub fn around(&self, prelude: &Code, shader: &Code) -> Code {
        let ours = |text: &str| if text.is_empty() { Code::default() } else { Code::generated(text) };
        ours(&self.head).then(prelude).then(&ours(self.opening)).then(shader).then(&ours(&self.tail))
    }
}

pub fn mentions_any(code: &Code, words: &[&str]) -> bool {
    words.iter().any(|word| code.mentions(word))
}

pub fn declares_any(code: &Code, uniforms: &[&str]) -> bool {
    uniforms.iter().any(|name| code.declares_uniform(name))
}

/// The declarations of those names that `user` uses without declaring them.
pub fn undeclared(declarations: &[(&str, &str)], user: &Code) -> String {
    let needed = declarations.iter().filter(|(_, name)| user.uses_undeclared(name));
    needed.map(|(kind, name)| format!("{kind} {name};\n")).collect()
}

/// The paragraphs of `library` that `user` needs. Each opens with a comment that is the name it defines, and uses only
/// those before it.
pub fn needed_helpers(library: &str, user: &Code) -> String {
    let mut needed = String::new();
    let paragraphs: Vec<String> = library.replace('\r', "").split("\n\n").map(str::to_owned).collect();
    for paragraph in paragraphs.iter().rev() {
        let name = paragraph.trim_start_matches("// ").split([':', '\n']).next().unwrap_or_default();
        if user.uses_undeclared(name) || Code::generated(&needed).mentions(name) {
            needed = format!("{paragraph}\n{needed}");
        }
    }
    needed
}

/// Macros that let `user` define names that GLSL keeps for itself, as desktop drivers do.
pub fn freed_names(user: &Code) -> String {
    const KEPT: [&str; 14] = [
        "noise1",
        "noise2",
        "noise3",
        "noise4",
        "long",
        "short",
        "half",
        "fixed",
        "input",
        "output",
        "filter",
        "active",
        "common",
        "partition",
    ];
    let own = KEPT.iter().filter(|name| user.mentions(name) && !user.uses_undeclared(name));
    let own = own.filter(|name| !user.defines(name) && !user.declares_uniform(name));
    own.map(|name| format!("#define {name} fragreel_{name}\n")).collect()
}

/// The numbers of a constant such as `2.5`, `true` or `vec2(1, .5)`.
pub fn numbers_of(constant: &str) -> Option<Vec<f64>> {
    let list = match constant.split_once('(') {
        Some((_, rest)) => rest.split_once(')')?.0,
        None => constant.split_whitespace().next()?.trim_end_matches([';', ',']),
    };
    let number = |word: &str| match word.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        digits => digits.trim_end_matches(['f', 'u']).parse().ok(),
    };
    list.split(',').map(number).collect()
}
