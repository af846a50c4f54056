//! Shadertoy's JSON, as its API gives it and as its site exports it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::pipeline::{BUFFERS, CUBE, PICTURE, PassSource, SOUND};
use super::request::Request;
use super::setup::{Dimensions, Sampling};
use super::texture::{Channel, Feed, SoundLayout, StandIn};
use crate::glsl::Code;
use crate::host::Shown;
use crate::{Error, Result};

/// The ids of buffers A to D and of Cube A: the API's, then the site's.
const PASS_IDS: [(u64, &str); 5] = [(257, "4dXGR8"), (258, "XsXGR8"), (259, "4sXGR8"), (260, "XdfGR8"), (41, "4dX3Rr")];

#[derive(Deserialize)]
struct RenderPass {
    code: String,
    #[serde(default)]
    name: String,
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(default)]
    inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    id: Value,
}

#[derive(Deserialize)]
struct Input {
    #[serde(default)]
    id: Value,
    channel: u32,
    ctype: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    src: Option<String>,
    filepath: Option<String>,
    #[serde(default)]
    sampler: Value,
}

pub fn read(request: Request<'_>) -> Result<Vec<PassSource>> {
    let Request { path, host, .. } = request;
    let tabs = parse(path, &host.files.read_text(path)?)?;
    let code_of = |tab: &RenderPass| {
        let title = if tab.name.is_empty() { &tab.kind } else { &tab.name };
        Code::new(format_args!("{} ({title})", path.shown()), &tab.code)
    };
    let common =
        tabs.iter().filter(|tab| tab.kind == "common").fold(Code::default(), |all, tab| all.then(&code_of(tab)));
    if let Some(tab) = tabs.iter().find(|tab| tab.pass_name().is_none() && tab.kind != "common") {
        let RenderPass { name, kind, .. } = tab;
        return Err(Error::failed(format!(
            "{}: the pass `{name}` of type `{kind}` is none of Shadertoy's",
            path.shown()
        )));
    }
    // The site runs its buffers in the order in which they were added, whatever their letters.
    let mut order = BUFFERS;
    order.sort_by_key(|name| tabs.iter().position(|tab| tab.pass_name() == Some(name)));
    let mut passes = Vec::new();
    for name in order.into_iter().chain([CUBE, SOUND, PICTURE]) {
        if let Some(tab) = tabs.iter().find(|tab| tab.pass_name() == Some(name)) {
            let channels =
                tab.inputs.iter().map(|input| (format!("iChannel{}", input.channel), input.channel(request)));
            passes.push(PassSource {
                channels: channels.collect(),
                ..PassSource::new(name, common.clone().then(&code_of(tab)))
            });
        }
    }
    if passes.last().is_none_or(|pass| pass.name != PICTURE) {
        return Err(Error::failed(format!("{} has no Image pass", path.shown())));
    }
    Ok(passes)
}

fn parse(path: &Path, text: &str) -> Result<Vec<RenderPass>> {
    let refuse =
        |why: &dyn std::fmt::Display| Error::failed(format!("{} is not a Shadertoy export: {why}", path.shown()));
    let whole: Value = serde_json::from_str(text).map_err(|error| {
        let rest = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let wrong = &rest[rest.floor_char_boundary(error.column().saturating_sub(1))..];
        refuse(&error).hint_at_pasted(&wrong[..wrong.ceil_char_boundary(1)])
    })?;
    let shader = match whole.get("Shader").or(whole.get("shaders")).unwrap_or(&whole) {
        Value::Array(shaders) if shaders.len() == 1 => &shaders[0],
        Value::Array(shaders) => {
            return Err(refuse(&format_args!("it holds {} shaders, not one", shaders.len()))
                .hint("export one shader to a file"));
        }
        shader => shader,
    };
    let tabs = shader.get("renderpass").ok_or_else(|| match shader["Error"].as_str() {
        Some(answer) => refuse(&format_args!("it is the site's answer \"{answer}\"")),
        None => refuse(&"it has no `renderpass`"),
    })?;
    Vec::deserialize(tabs).map_err(|error| refuse(&error))
}

fn pass_with_id(id: &Value) -> Option<&'static str> {
    let index = PASS_IDS.iter().position(|&(number, text)| *id == number || *id == text)?;
    Some(BUFFERS.get(index).copied().unwrap_or(CUBE))
}

impl RenderPass {
    fn pass_name(&self) -> Option<&'static str> {
        match self.kind.as_str() {
            "image" | "" => Some(PICTURE),
            "cubemap" => Some(CUBE),
            "sound" => Some(SOUND),
            "buffer" => self.outputs.first().and_then(|output| pass_with_id(&output.id)).or_else(|| {
                BUFFERS.into_iter().find(|buffer| self.name.to_lowercase().ends_with(&buffer[buffer.len() - 1..]))
            }),
            _ => None,
        }
    }
}

impl Input {
    fn channel(&self, request: Request<'_>) -> Channel {
        let kind = self.ctype.as_deref().or(self.kind.as_deref()).unwrap_or("texture");
        let address = self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default();
        let live = |stand_in| Channel::lacking(&format!("Shadertoy's {kind} input"), stand_in);
        let channel = match (kind, pass_with_id(&self.id)) {
            ("buffer" | "cubemap", Some(pass)) => Channel::of(pass),
            ("keyboard", _) => Feed::Keyboard.into(),
            ("texture" | "cubemap" | "volume", _) => request.stock_channel(address, None),
            ("video", _) => request.stock_channel(address, Some(StandIn::VIDEO)),
            ("music", _) => request.stock_channel(address, Some(StandIn::beat(SoundLayout::Shadertoy))),
            ("musicstream" | "mic", _) => live(StandIn::beat(SoundLayout::Shadertoy)),
            ("webcam", _) if let Some(path) = &request.options.webcam => Feed::File(path.clone()).into(),
            _ => live(StandIn::VIDEO),
        };
        let word = |key: &str| self.sampler[key].as_str().and_then(|word| word.parse().ok()).unwrap_or_default();
        let flag = |key: &str| self.sampler.get(key).map(|value| *value == true || *value == "true");
        let dimensions = Some(match kind {
            "cubemap" => Dimensions::Cube,
            "volume" => Dimensions::Volume,
            _ => Dimensions::Flat,
        });
        let stated = Sampling { flip: flag("vflip"), srgb: flag("srgb"), dimensions, ..Sampling::default() };
        Channel { sampling: stated.or(word("filter")).or(word("wrap")), ..channel }
    }
}
