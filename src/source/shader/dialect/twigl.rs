//! twigl.app, in its twelve modes: classic, geek, geeker and geekest, each in ES 1.00, in 3.00, and with two outputs.

use super::facts::{Evidence, Facts, Transparency, Wrapping, declares_any, mentions_any, needed_helpers};
use crate::draw::Format;
use crate::glsl::Code;
use crate::source::shader::pipeline::{PICTURE, PassSource};
use crate::source::shader::request::Request;
use crate::source::shader::texture::Channel;
use crate::source::shader::uniforms::{Input, PointerUnits};

const UNIFORMS: [(&str, &str); 8] = [
    ("vec2", "r"),
    ("vec2", "m"),
    ("float", "t"),
    ("float", "f"),
    ("float", "s"),
    ("sampler2D", "b"),
    ("sampler2D", "b0"),
    ("sampler2D", "b1"),
];

pub static FACTS: Facts = Facts {
    name: "twigl",
    recognize,
    transparency: |_| Transparency::Ignored,
    uniforms: &[
        ("t", Input::Time),
        ("r", Input::Resolution),
        ("m", Input::Pointer(PointerUnits::Share { is_centred: false })),
        ("f", Input::Frame(1)),
        ("frame", Input::Frame(1)),
        ("s", Input::Constant(&[0.0])),
        ("sound", Input::Constant(&[0.0])),
    ],
    channel: |name| match name {
        "b" | "b0" | "backbuffer" | "backbuffer0" => Some(Channel::of(PICTURE)),
        "b1" | "backbuffer1" => Some(Channel::of("last-second")),
        _ => None,
    },
    lay_out: |code, _| {
        let mut picture = PassSource::new(PICTURE, code.clone());
        picture.target.format = Format::Float;
        if !has_two_outputs(&code) || !mentions_any(&code, &["b1", "backbuffer1"]) {
            return Ok(vec![picture]);
        }
        // Each output is a pass, and both must see the second output of the step before.
        let mut second = PassSource::new("second", code);
        second.target.location = 1;
        Ok(vec![PassSource::copy("last-second", "second"), second, picture])
    },
    // A text that only looks like a geeker's may have globals with the uniforms' names.
    wrap: |user, _| {
        vec![wrapping(user, |_| true), wrapping(user, |name| user.uses_undeclared(name)), wrapping(user, |_| false)]
    },
    ..Facts::USUAL
};

fn recognize(code: &Code, _: Request<'_>) -> Option<Evidence> {
    let writes_short_name = code.uses_alone("o") || code.uses_alone("o0");
    if !code.mentions("main") {
        return (writes_short_name || code.mentions("gl_FragColor") && !code.mentions("void"))
            .then_some(Evidence::Entry);
    }
    let is_bare = !mentions_any(code, &["uniform", "varying", "precision", "version", "iTime", "iResolution"]);
    let is_free = |name| code.uses_alone(name) && code.uses_undeclared(name);
    let is_geeker = is_bare && ["o", "o0", "r", "t", "FC"].into_iter().any(is_free);
    let has_size = code.declares_uniform("r")
        && code
            .lines_after("vec2")
            .any(|names| names.split(';').next().is_some_and(|names| names.split(',').any(|name| name.trim() == "r")));
    let is_geek = has_size && !code.has_version() && !code.declares_uniform("resolution");
    let is_classic = !code.has_version()
        && ["outColor", "outColor0"].iter().any(|name| code.declares_output(name))
        && declares_any(code, &["time", "resolution"]);
    let has_long_names =
        declares_any(code, &["u_resolution", "u_time", "uTime"]) || mentions_any(code, &["vUv", "vPos", "v_pos"]);
    ((is_geeker || is_geek || is_classic) && !has_long_names).then_some(Evidence::Names)
}

fn has_two_outputs(code: &Code) -> bool {
    code.declares_output("outColor1") || code.declares_output("o1") || code.uses_undeclared("o0")
}

fn wrapping(user: &Code, is_wanted: impl Fn(&str) -> bool) -> Wrapping {
    let is_es_100 = user.mentions("gl_FragColor");
    let mut head = if is_es_100 { "" } else { "#version 300 es\n#define texture2D texture\n" }.to_owned();
    // The classic and geek modes declare their own.
    if !declares_any(user, &["r", "t", "m", "resolution", "time", "mouse"]) {
        let is_left_to_us = |name: &str| !user.declares_uniform(name) && (name.len() == 1 || has_two_outputs(user));
        let ours = UNIFORMS.iter().filter(|(_, name)| is_left_to_us(name) && is_wanted(name));
        head.extend(ours.map(|(kind, name)| format!("uniform {kind} {name};\n")));
    }
    if !is_es_100 && !["o", "o0", "outColor", "outColor0"].iter().any(|name| user.declares_output(name)) {
        head += match has_two_outputs(user) {
            true => "layout(location = 0) out vec4 o0;\nlayout(location = 1) out vec4 o1;\n",
            false if user.uses_alone("o") => "out vec4 o;\n",
            false => "",
        };
    }
    if !user.defines("FC") {
        head += "#define FC gl_FragCoord\n";
    }
    head += &needed_helpers(include_str!("twigl.glsl"), user);
    let (opening, tail) = if user.defines_main() { ("", "") } else { ("void main() {", "}") };
    Wrapping { opening, tail: tail.to_owned(), ..Wrapping::headed(head) }
}
