//! The Book of Shaders, with its two programs: glslCanvas, and glslViewer, which adds a camera, a light and passes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::facts::{Evidence, Facts, declares_any};
use crate::Result;
use crate::draw::Format;
use crate::frame::Size;
use crate::glsl::Code;
use crate::host::kinds;
use crate::source::shader::pipeline::{PICTURE, PassSource, Sizing};
use crate::source::shader::request::Request;
use crate::source::shader::setup::{Edges, Sampling, Smoothing};
use crate::source::shader::texture::Channel;
use crate::source::shader::uniforms::Input;

/// glslViewer has no limit, but a shader with more is unheard of.
const MAX_BUFFERS: usize = 32;
/// Of glslViewer's camera, at f/16, 1/125 s and ISO 100.
const EXPOSURE: f64 = 1.0 / 38_400.0;

pub static FACTS: Facts = Facts {
    name: "book",
    recognize: |code, _| {
        declares_any(code, &["u_resolution", "u_mouse", "u_tex0", "u_time", "u_light"]).then_some(Evidence::Names)
    },
    images: Sampling::new(Smoothing::Linear, Edges::Repeat),
    uniforms: &[
        ("u_camera", Input::Constant(&[0.0, 0.0, 2.0])),
        ("u_cameraTarget", Input::Constant(&[0.0])),
        ("u_cameraDistance", Input::Constant(&[2.0])),
        ("u_cameraNearClip", Input::Constant(&[0.01])),
        ("u_cameraFarClip", Input::Constant(&[1000.0])),
        ("u_cameraExposure", Input::Constant(&[EXPOSURE])),
        ("u_cameraEv100", Input::Constant(&[14.9658])),
        ("u_cameraAperture", Input::Constant(&[16.0])),
        ("u_cameraShutterSpeed", Input::Constant(&[1.0 / 125.0])),
        ("u_cameraSensitivity", Input::Constant(&[100.0])),
        ("u_cameraChange", Input::Constant(&[0.0])),
        ("u_resolutionChange", Input::Constant(&[0.0])),
        ("u_iblLuminance", Input::Constant(&[30_000.0 * EXPOSURE])),
        ("u_light", Input::Constant(&[0.0, 1000.0, 1000.0])),
        ("u_lightColor", Input::Constant(&[1.0])),
        ("u_lightIntensity", Input::Constant(&[1.0])),
        ("u_lightFalloff", Input::Constant(&[0.0])),
        ("u_pixelDensity", Input::Constant(&[1.0])),
        ("u_play", Input::Constant(&[1.0])),
        ("u_view2d", Input::Constant(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0])),
    ],
    lay_out: |code, request| lay_out(viewer_macros(&code, request).then(&code), request),
    ..Facts::USUAL
};

/// What glslViewer defines for the things that are loaded.
fn viewer_macros(code: &Code, Request { options, setup, .. }: Request<'_>) -> Code {
    let has_mesh = setup.mesh.is_some();
    let macros = [
        ("MODEL_VERTEX_TEXCOORD", "v_texcoord", code.declares_input("v_texcoord")),
        ("MODEL_VERTEX_NORMAL", "v_normal", has_mesh),
        ("MODEL_VERTEX_COLOR", "v_color", has_mesh),
        ("MODEL_VERTEX_TANGENT", "v_tangent", has_mesh),
        ("SCENE_CUBEMAP", "u_cubeMap", options.textures.contains_key("u_cubeMap")),
    ];
    let held = macros.iter().filter(|(name, _, holds)| *holds && code.mentions(name) && !code.defines(name));
    held.fold(Code::default(), |all, (name, value, _)| all.then(&Code::generated(&format!("#define {name} {value}"))))
}

/// The same text runs once more for each section that it tests for, with that macro defined. Shaders from elsewhere
/// are laid out so too, since they borrow these names and the Sandbox's `backbuffer`.
pub fn lay_out(code: Code, request: Request<'_>) -> Result<Vec<PassSource>> {
    let comments = sampler_comments(&code);
    let mut channels = BTreeMap::from([("backbuffer".to_owned(), Channel::of(PICTURE))]);
    for (sampler, address) in &comments {
        if kinds::IMAGE.holds(Path::new(address)) || kinds::VIDEO.holds(Path::new(address)) {
            channels.insert(sampler.clone(), request.channel_at(address));
        }
    }
    let defining = |name: &str| Code::generated(&format!("#define {name} 1")).then(&code);
    let mut passes = Vec::new();
    let sections = [("BUFFER", "u_buffer"), ("DOUBLE_BUFFER", "u_doubleBuffer")];
    for (section, sampler) in sections.into_iter().filter(|_| code.bare().contains("BUFFER_")) {
        for index in 0..MAX_BUFFERS {
            let (section, sampler) = (format!("{section}_{index}"), format!("{sampler}{index}"));
            if code.mentions(&section) && code.mentions(&sampler) {
                let mut pass = PassSource::new(&section.to_lowercase().replace('_', "-"), defining(&section));
                pass.target.size = comments.get(&sampler).and_then(|comment| sizing(comment));
                channels.insert(sampler, Channel::of(&pass.name));
                passes.push(pass);
            }
        }
    }
    if code.mentions("POSTPROCESSING") && code.declares_uniform("u_scene") {
        let mut scene = PassSource::new("scene", code.clone());
        scene.target.format = Format::Rgba8;
        channels.insert("u_scene".to_owned(), Channel::of(&scene.name));
        let picture = PassSource { post_processes: true, ..PassSource::new(PICTURE, defining("POSTPROCESSING")) };
        passes.extend([scene, picture]);
    } else {
        passes.push(PassSource::new(PICTURE, code));
    }
    Ok(passes.into_iter().map(|pass| PassSource { channels: channels.clone(), ..pass }).collect())
}

/// The first word of the comment in each `uniform sampler2D name; // word`.
fn sampler_comments(code: &Code) -> BTreeMap<String, String> {
    let commented = |line: &str| {
        let (name, after) = line.trim_start().strip_prefix("sampler2D")?.split_once(';')?;
        let word = after.trim_start().strip_prefix("//")?.split_whitespace().next()?;
        Some((name.trim().to_owned(), word.to_owned()))
    };
    code.lines_after("uniform").filter_map(commented).collect()
}

/// `512x512`, or a share of the picture such as `0.5`.
fn sizing(word: &str) -> Option<Sizing> {
    if let Some((width, height)) = word.split_once('x') {
        let size = Size::new(width.parse().ok()?, height.parse().ok()?);
        return Some(Arc::new(move |_| size));
    }
    let share: f64 = word.parse().ok().filter(|share| *share > 0.0)?;
    let scaled = move |side: u32| ((f64::from(side) * share) as u32).max(1);
    Some(Arc::new(move |picture| Size::new(scaled(picture.width), scaled(picture.height))))
}
