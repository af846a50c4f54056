//! `new`: a shader and a preset to start from.

mod scenes;

use std::path::{PathBuf, is_separator};

use clap::Args;
use serde_json::json;

use super::console::Console;
use crate::host::{Files, Host, Message, Shown};
use crate::source::builtin;
use crate::{Error, Result};

const DEFAULT_NAME: &str = "shader";

const SHADER: &str = "\
#version 300 es
precision highp float;

uniform float uTime; // seconds
uniform vec3 uColor; // set in the preset
in vec3 vPos;        // from -1 to 1, y up
out vec4 fragColor;

void main() {
    vec2 p = vPos.xy / 0.8;
    float depth = 1.0 - dot(p, p);
    vec3 normal = vec3(p, sqrt(max(depth, 0.0)));

    float angle = uTime * radians(90.0); // one turn in 4 s
    vec3 light = normalize(vec3(cos(angle), sin(angle), 1.0));
    vec3 paint = uColor == vec3(0.0) ? vec3(0.8) : uColor; // grey without the preset
    vec3 color = paint * (0.15 + 0.85 * max(dot(normal, light), 0.0));

    float inside = clamp(depth / fwidth(depth), 0.0, 1.0);
    fragColor = vec4(color * inside, inside);
}
";

const PRESET: &str = "
size = \"480x480\"
duration = 4

[set]
uColor = [0.4, 0.7, 1.0]
";

#[derive(Args)]
pub struct New {
    /// NAME.frag and NAME.toml are written
    #[arg(default_value = DEFAULT_NAME)]
    name: PathBuf,
    /// Write a text shader, NAME.recho.js, in place of GLSL
    #[arg(long, conflicts_with = "from")]
    text: bool,
    /// Start from a built-in scene, as GLSL
    #[arg(long, value_name = "SCENE")]
    from: Option<String>,
}

impl New {
    pub fn run(&self, console: &Console) -> Result<()> {
        let (ending, code, settings) = self.starter()?;
        let is_folder = self.name.is_dir() || self.name.to_string_lossy().ends_with(is_separator);
        let mut stem = if is_folder { self.name.join(DEFAULT_NAME) } else { self.name.clone() };
        for endings in [&["frag", "glsl", "toml", "js"][..], &["recho"]] {
            if stem.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known)) {
                stem.set_extension("");
            }
        }
        let (shader, preset) = (stem.with_added_extension(ending), stem.with_added_extension("toml"));
        let Some(input) = shader.file_name().and_then(|name| name.to_str()) else {
            return Err(Error::usage(format!("`{}` is not a name for a shader", self.name.shown())));
        };
        if let Some(taken) = [&shader, &preset].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::failed(format!("{} exists already", taken.shown())).hint("choose another name"));
        }
        Files::default().write(&shader, code.as_bytes())?;
        Files::default().write(&preset, format!("input = {}{settings}", toml::Value::from(input)).as_bytes())?;
        console.show(Message::Note(&format!("`fragreel render {}` makes the GIF", preset.shown())));
        let (shader, preset) = (shader.shown(), preset.shown());
        console.result(&format!("{shader}\n{preset}\n"), json!({"shader": shader, "preset": preset}))
    }

    /// The shader's ending and code, and what follows the input in its preset.
    fn starter(&self) -> Result<(&'static str, String, String)> {
        if self.text {
            return Ok(("recho.js", include_str!("text.recho.js").into(), "\nduration = 4\n".into()));
        }
        let Some(name) = &self.from else { return Ok(("frag", SHADER.into(), PRESET.into())) };
        let Some((scene, code)) = builtin::find(name).and_then(|scene| Some((scene, scenes::glsl(scene.name)?))) else {
            let names = Vec::from_iter(builtin::SCENES.iter().map(|scene| scene.name)).join(", ");
            return Err(Error::usage(format!("`{name}` is not a built-in scene")).hint(format!("they are {names}")));
        };
        let source = scene.open(builtin::Style { switches: &Default::default(), is_smooth: false }, &Host::default());
        let period = source.info().period.map(|period| format!("duration = {period:.4} # one period\n"));
        Ok(("frag", code, format!("\nsize = \"{}\"\n{}", source.info().size, period.unwrap_or_default())))
    }
}
