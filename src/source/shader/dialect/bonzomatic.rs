//! Bonzomatic, the editor of the demoscene's live coding.

use std::collections::BTreeMap;

use regex_lite::Regex;

use super::facts::{Evidence, Facts, Transparency, Wrapping, declares_any, freed_names};
use crate::host::paths::folder_of;
use crate::source::shader::pipeline::{PICTURE, PassSource};
use crate::source::shader::request::Request;
use crate::source::shader::setup::{Edges, Sampling, Smoothing};
use crate::source::shader::texture::{Channel, Look, SoundLayout, StandIn};
use crate::source::shader::uniforms::Input;

/// As they come with the program.
const TEXTURES: [(&str, &str, StandIn); 6] = [
    ("texChecker", "textures/checker.png", StandIn::square(Look::Checker, 256, [255; 3])),
    ("texNoise", "textures/noise.png", StandIn::square(Look::Clouds, 512, [128; 3])),
    ("texTex1", "textures/tex1.jpg", StandIn::square(Look::Stone, 1024, [150, 130, 110])),
    ("texTex2", "textures/tex2.jpg", StandIn::square(Look::Tiles, 1024, [130, 125, 120])),
    ("texTex3", "textures/tex3.jpg", StandIn::square(Look::Wood, 1024, [150, 105, 65])),
    ("texTex4", "textures/tex4.jpg", StandIn::square(Look::Pebbles, 1024, [140, 130, 115])),
];

/// A spectrum is kept as a texture of one row.
const ONE_ROW: &str = "#define sampler1D sampler2D
vec4 texture(sampler2D row, float x) { return texture(row, vec2(x, .5)); }
vec4 texture(sampler2D row, float x, float bias) { return texture(row, vec2(x, .5)); }
vec4 textureLod(sampler2D row, float x, float level) { return textureLod(row, vec2(x, .5), level); }
vec4 texelFetch(sampler2D row, int x, int level) { return texelFetch(row, ivec2(x, 0), level); }
#define texture1D texture
#define texture2D texture
";

const READING: Sampling = Sampling::new(Smoothing::Linear, Edges::Repeat);

pub static FACTS: Facts = Facts {
    name: "bonzomatic",
    recognize: |code, _| {
        // A port to Shadertoy may keep these declarations in an `#if`.
        let is_port = code.mentions("mainImage") && !code.has_version();
        (declares_any(code, &["fGlobalTime", "v2Resolution"]) && !is_port).then_some(Evidence::Unique)
    },
    transparency: |_| Transparency::Ignored,
    images: Sampling { flip: Some(false), srgb: Some(true), ..READING },
    buffers: READING,
    uniforms: &[("fGlobalTime", Input::Time), ("fFrameTime", Input::TimeStep), ("v2Resolution", Input::Resolution)],
    channel: |name| match name {
        "texPreviousFrame" => Some(Channel::of(PICTURE)),
        "texFFT" => Some(Channel::sound(SoundLayout::Bonzomatic)),
        "texFFTSmoothed" => Some(Channel::sound(SoundLayout::BonzomaticSmoothed)),
        "texFFTIntegrated" => Some(Channel::sound(SoundLayout::BonzomaticIntegrated)),
        _ => None,
    },
    lay_out: |code, request| {
        let mut pass = PassSource::new(PICTURE, code);
        pass.target.is_opaque = !request.options.keeps_alpha && pass.code.mentions("texPreviousFrame");
        for (name, address, stand_in) in TEXTURES {
            pass.channels.insert(name.to_owned(), request.channel_at(address).or_standing_in(stand_in));
        }
        pass.channels.extend(configured_textures(request));
        Ok(vec![pass])
    },
    wrap: |user, _| vec![Wrapping::headed(freed_names(user) + ONE_ROW)],
    lacks: |error| error.message.starts_with("only 2D").then_some("the compute textures of Bonzomatic's forks"),
    ..Facts::USUAL
};

/// From a `config.json` beside the shader. It is seldom strict JSON: the program's own has trailing commas.
fn configured_textures(request: Request<'_>) -> BTreeMap<String, Channel> {
    let (files, path) = (&request.host.files, folder_of(request.path).join("config.json"));
    let text = files.exists(&path).then(|| files.read_text(&path).ok()).flatten().unwrap_or_default();
    let table = text.split_once("\"textures\"").and_then(|(_, rest)| rest.split('}').next()).unwrap_or_default();
    let entry = Regex::new(r#""(\w+)"\s*:\s*"([^"]+)""#).expect("it is valid");
    let others = entry.captures_iter(table).filter(|it| !TEXTURES.iter().any(|own| (own.0, own.1) == (&it[1], &it[2])));
    others.map(|entry| (entry[1].to_owned(), request.channel_at(&entry[2]))).collect()
}
