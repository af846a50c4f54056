//! The Interactive Shader Format: GLSL after a comment of JSON that lists its inputs and passes.

mod equation;
mod header;

use std::collections::BTreeMap;
use std::sync::Arc;

use equation::{MAX_BYTES, evaluate};
use header::{Header, Pass};

use super::facts::{Evidence, Facts, Transparency, Wrapping, freed_names, mentions_any, undeclared};
use super::transition::PROGRESS;
use crate::Result;
use crate::draw::Format;
use crate::frame::Size;
use crate::glsl::Code;
use crate::source::shader::pipeline::{PICTURE, PassSource, Sizing};
use crate::source::shader::request::Request;
use crate::source::shader::setup::{Edges, Sampling, Smoothing};
use crate::source::shader::texture::{Channel, Feed, SoundLayout, StandIn};
use crate::source::shader::uniforms::{Context, Formula, Input};

const UNIFORMS: [(&str, &str); 5] = [
    ("uniform vec2", "RENDERSIZE"),
    ("uniform float", "TIME"),
    ("uniform float", "TIMEDELTA"),
    ("uniform vec4", "DATE"),
    ("uniform int", "FRAMEINDEX"),
];

const MACROS: &str = "#define isf_FragNormCoord fragreel_uv
#define vv_FragNormCoord fragreel_uv
#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, at) texture2D(image, at)
#define IMG_PIXEL(image, at) texture2D(image, (at) / IMG_SIZE(image))
#define IMG_THIS_PIXEL(image) texture2D(image, fragreel_uv)
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, fragreel_uv)
";

const VERTEX_HEAD: &str = "attribute vec4 a_position;
attribute vec2 a_texcoord;
varying vec2 fragreel_uv;
void isf_vertShaderInit() { gl_Position = a_position; fragreel_uv = a_texcoord; }
#define vv_vertShaderInit isf_vertShaderInit
";

pub static FACTS: Facts = Facts {
    name: "isf",
    recognize: |code, _| {
        let is_header = |json: &str| ["\"INPUTS\"", "\"ISFVSN\"", "\"PASSES\""].iter().any(|key| json.contains(key));
        let is_typical = || mentions_any(code, &["isf_FragNormCoord", "vv_FragNormCoord"]);
        (Header::text(code).is_some_and(|(json, _)| is_header(json) || code.mentions("RENDERSIZE")) || is_typical())
            .then_some(Evidence::Unique)
    },
    filtered: Some("inputImage"),
    transparency: |_| Transparency::Straight,
    images: Sampling::new(Smoothing::Linear, Edges::Clamp),
    uniforms: &[
        ("TIME", Input::Time),
        ("RENDERSIZE", Input::Resolution),
        ("FRAMEINDEX", Input::Frame(0)),
        ("TIMEDELTA", Input::Formula(&Formula::moving("the time since the last frame", time_step))),
        ("DATE", Input::Date { first_month: 1 }),
    ],
    lay_out,
    wrap: |user, _| vec![Wrapping::headed(head(user) + "varying vec2 fragreel_uv;")],
    vertex_head: |vertex| head(vertex) + VERTEX_HEAD,
    ..Facts::USUAL
};

fn head(user: &Code) -> String {
    format!("#version 330\n{}{}{MACROS}", undeclared(&UNIFORMS, user), freed_names(user))
}

fn time_step(context: &Context<'_>) -> Vec<f64> {
    vec![if context.clock.frame == 0 { 0.0 } else { 1.0 / context.clock.rate }]
}

fn lay_out(code: Code, request: Request<'_>) -> Result<Vec<PassSource>> {
    let header = Header::read(&code)?;
    let (mut declarations, mut channels, mut values) = (String::new(), BTreeMap::new(), BTreeMap::new());
    // Hosts draw at the size of the images, and shaders count on that.
    let size = request.options.size.map_or(Ok(FACTS.size), |asked| asked.resolve(FACTS.size))?;
    let mut numbers = BTreeMap::new();
    for input in &header.inputs {
        let name = input.name.clone();
        let channel = match input.kind.as_str() {
            "image" if name == "endImage" => Channel::lacking("an image", StandIn::OTHER_PHOTO.sized(size)),
            "image" => Channel::lacking("an image", StandIn::PHOTO.sized(size)),
            "audio" => Channel::sound(SoundLayout::Wave { width: input.samples() }),
            "audioFFT" => Channel::sound(SoundLayout::Spectrum { width: input.samples() }),
            _ => {
                declarations += &format!("uniform {} {name};\n", input.glsl_type(&code)?);
                let given = request.options.set.get(&name).map(|track| track.at(0.0));
                numbers.insert(name.clone(), given.unwrap_or_else(|| input.default())[0]);
                values.insert(name, Input::Default(input.default()));
                continue;
            }
        };
        channels.insert(name, channel);
    }
    if ["startImage", "endImage"].iter().all(|name| channels.contains_key(*name)) {
        values.entry("progress".to_owned()).and_modify(|value| *value = PROGRESS);
    }
    channels.extend(header.imported.iter().map(|(name, address)| (name.clone(), request.channel_at(address))));
    // A buffer that nothing has drawn yet is blank.
    channels.extend(header.passes.iter().filter_map(|pass| Some((pass.target.clone()?, Feed::Black.into()))));
    for name in channels.keys() {
        declarations += &format!("uniform sampler2D {name};\n#define _{name}_imgSize IMG_SIZE({name})\n");
        declarations += &format!("#define _{name}_imgRect vec4(0, 0, IMG_SIZE({name}))\n#define _{name}_flip false\n");
    }

    let vertex = request.vertex_beside()?;
    let count = header.passes.len();
    let is_scaled = header.passes.last().is_some_and(Pass::has_size);
    let name_of = |index: usize| match index + 1 == count && !is_scaled {
        true => PICTURE.to_owned(),
        false => format!("pass-{index}"),
    };
    let mut passes = Vec::new();
    for (index, described) in header.passes.iter().enumerate() {
        let declared = |code: &Code| Code::generated(&format!("{declarations}#define PASSINDEX {index}")).then(code);
        let mut pass = PassSource::new(&name_of(index), declared(&code));
        (pass.channels, pass.values, pass.vertex) = (channels.clone(), values.clone(), vertex.as_ref().map(declared));
        pass.branches_on_constants = true;
        pass.target.format = if described.is_float { Format::Float } else { Format::Rgba8 };
        pass.target.size = described.has_size().then(|| sizing(described, &numbers, &code)).transpose()?;
        // The last to draw into a buffer has the say: first those of the frame before, then those of this one.
        let drawn = header.passes.iter().enumerate().filter_map(|(at, pass)| Some((at, pass.target.as_ref()?)));
        let kept = drawn.clone().filter(|(at, target)| *at >= index && header.is_persistent(target));
        let latest = kept.chain(drawn.filter(|(at, _)| *at < index));
        pass.channels.extend(latest.map(|(at, target)| (target.clone(), Channel::of(&name_of(at)))));
        passes.push(pass);
    }
    passes.extend(is_scaled.then(|| PassSource::copy(PICTURE, &name_of(count - 1))));
    Ok(passes)
}

fn sizing(pass: &Pass, numbers: &BTreeMap<String, f64>, code: &Code) -> Result<Sizing> {
    let equations = [(&pass.width, "$WIDTH"), (&pass.height, "$HEIGHT")];
    let equations = equations.map(|(given, usual)| given.clone().unwrap_or_else(|| usual.to_owned()));
    let numbers = numbers.clone();
    let side = move |equation: &str, picture: Size| {
        let variable = |name: &str| match name {
            "WIDTH" => Some(picture.width.into()),
            "HEIGHT" => Some(picture.height.into()),
            _ => numbers.get(name).copied(),
        };
        evaluate(equation, &variable).map(|length| (length as u32).max(1))
    };
    if equations.iter().any(|equation| equation.len() > MAX_BYTES) {
        return Err(Header::fault(code, &format!("a size is longer than the limit of {MAX_BYTES} bytes")));
    }
    if let Some(wrong) = equations.iter().find(|equation| side(equation, FACTS.size).is_none()) {
        return Err(Header::fault(code, &format!("the size `{wrong}` is not an equation that can be worked out")));
    }
    Ok(Arc::new(move |picture| {
        let [width, height] = equations.each_ref().map(|equation| side(equation, picture).unwrap_or(1));
        Size::new(width, height)
    }))
}
