//! VS Code's Shader Toy extension, whose directives name a shader's inputs in its own text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::facts::{Evidence, Facts, Transparency, mentions_any, numbers_of, undeclared};
use super::shadertoy;
use crate::draw::Format;
use crate::glsl::Code;
use crate::host::Shown;
use crate::host::kinds;
use crate::host::paths::{folder_of, identity};
use crate::source::shader::pipeline::{PICTURE, PassSource};
use crate::source::shader::request::Request;
use crate::source::shader::setup::{Edges, Sampling, Smoothing};
use crate::source::shader::texture::{Channel, Feed};
use crate::source::shader::uniforms::Input;
use crate::{Error, Result};

const CHANNELS: usize = 10;
const MAX_PASSES: usize = 64;
const UNIFORMS: [(&str, &str); 3] =
    [("uniform vec4", "iMouseButton"), ("uniform mat4", "iViewMatrix"), ("uniform int", "iGlobalFrame")];

/// What `{}` stands for in the names of a cube map's faces.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

pub static FACTS: Facts = Facts {
    name: "vscode",
    recognize: |code, _| {
        let has_names = || UNIFORMS.iter().any(|(_, name)| code.uses_undeclared(name));
        (code.directive_lines().any(|(name, ..)| is_directive(name)) || has_names()).then_some(Evidence::Unique)
    },
    transparency: |_| Transparency::Ignored,
    images: Sampling::new(Smoothing::Linear, Edges::Repeat),
    uniforms: &[
        ("iGlobalFrame", Input::Frame(0)),
        ("iMouseButton", Input::Constant(&[0.0])),
        ("iViewMatrix", Input::Constant(&[1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.])),
    ],
    lay_out: |code, request| {
        let mut walk = Walk { request, names: vec![(identity(request.path), PICTURE.to_owned())], passes: Vec::new() };
        walk.add(PICTURE, request.path, &code)?;
        Ok(walk.passes)
    },
    wrap: |user, pass| {
        let head = format!("#define SHADER_TOY\n#define texture2D texture\n{}", undeclared(&UNIFORMS, user));
        shadertoy::wrappings(user, pass, CHANNELS, &(head + &keyboard(user)))
    },
    vertex_head: |vertex| {
        let uniforms = [("uniform float", "iTime"), ("uniform vec3", "iResolution"), ("uniform vec4", "iMouse")];
        undeclared(&uniforms, vertex)
    },
    ..Facts::USUAL
};

fn is_directive(name: &str) -> bool {
    name.starts_with("iChannel")
        || ["iUniform", "iKeyboard", "iVertex", "iFirstPersonControls", "StrictCompatibility"].contains(&name)
}

/// No key is ever pressed, so the keys' numbers do not matter.
fn keyboard(user: &Code) -> String {
    let tests = ["isKeyPressed", "isKeyReleased", "isKeyDown", "isKeyToggled"];
    if !mentions_any(user, &tests) {
        return String::new();
    }
    let mut keys = Vec::from_iter(user.words().filter(|word| word.starts_with("Key_")));
    keys.sort_unstable();
    keys.dedup();
    let keys = keys.into_iter().filter(|key| user.uses_undeclared(key)).zip(0..);
    let tests = tests.into_iter().filter(|test| user.uses_undeclared(test));
    let tests = tests.map(|test| format!("bool {test}(int key) {{ return false; }}\n"));
    keys.map(|(key, number)| format!("const int {key} = {number};\n")).chain(tests).collect()
}

/// Follows channels from file to file. A pass runs after those that it reads.
struct Walk<'a> {
    request: Request<'a>,
    /// Of each file that has been met.
    names: Vec<(PathBuf, String)>,
    passes: Vec<PassSource>,
}

impl Walk<'_> {
    fn add(&mut self, name: &str, path: &Path, code: &Code) -> Result<()> {
        let mut pass = PassSource::new(name, Code::default());
        pass.target.format = Format::Float;
        let (mut declarations, mut samplings) = (BTreeMap::new(), BTreeMap::<&str, Sampling>::new());
        for (directive, rest, line) in code.directive_lines().filter(|(name, ..)| is_directive(name)) {
            let wrong = |example: &str| code.error_on(line, format!("this directive is written as in {example}"));
            let quoted = || rest.split(['"', '\'']).nth(1).ok_or_else(|| wrong("#iChannel0 \"file://wood.png\""));
            let mut declaration = String::new();
            match directive {
                "iUniform" => {
                    let (kind, name, value) = uniform(rest).ok_or_else(|| wrong("#iUniform float speed = 1.0"))?;
                    declaration = format!("uniform {kind} {name};");
                    pass.values.insert(name.to_owned(), Input::Default(value));
                }
                "iVertex" => {
                    let file = folder_of(path).join(quoted()?.trim_start_matches("file://"));
                    pass.vertex = Some(self.request.read_companion(&file)?);
                }
                _ if !directive.starts_with("iChannel") => {}
                _ if rest.starts_with("::") => {
                    let example = "#iChannel0::WrapMode \"Repeat\"";
                    let sampling = samplings.entry(directive).or_default();
                    *sampling = setting(rest, quoted()?).ok_or_else(|| wrong(example))?.or(*sampling);
                }
                _ => _ = pass.channels.insert(directive.to_owned(), self.channel(name, path, quoted()?)?),
            }
            declarations.insert(line, declaration);
        }
        for (sampler, channel) in &mut pass.channels {
            channel.sampling = samplings.get(sampler.as_str()).copied().unwrap_or_default();
        }
        pass.code = code.with_directives(|_, _, line| declarations.remove(&line));
        self.passes.push(pass);
        Ok(())
    }

    fn channel(&mut self, own_name: &str, own_path: &Path, address: &str) -> Result<Channel> {
        let address = address.trim_start_matches("file://").trim_start_matches("buf://");
        let (request, path) = (Request { path: own_path, ..self.request }, folder_of(own_path).join(address));
        if address == "self" {
            return Ok(Channel::of(own_name));
        }
        if address.contains("{}") {
            let sets = FACE_NAMES.map(|set| set.map(|face| folder_of(own_path).join(address.replace("{}", face))));
            let found = sets.into_iter().find(|faces| faces.iter().all(|face| request.host.files.exists(face)));
            return Ok(found.map_or_else(|| request.channel_at(address), |it| Feed::Faces(it.into()).into()));
        }
        if !kinds::SHADER.holds(&path) || address.contains("://") {
            return Ok(request.channel_at(address));
        }
        if let Some((_, name)) = self.names.iter().find(|(known, _)| *known == identity(&path)) {
            return Ok(Channel::of(name));
        }
        if self.names.len() == MAX_PASSES {
            return Err(Error::failed(format!("{} has more than {MAX_PASSES} passes", self.request.path.shown())));
        }
        let mut name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        while self.names.iter().any(|(_, known)| *known == name) {
            name.push('_');
        }
        self.names.push((identity(&path), name.clone()));
        self.add(&name, &path, &request.read_companion(&path)?)?;
        Ok(Channel::of(&name))
    }
}

/// `float speed = 1.0 in { 0, 5 }`. Without a value it starts at the bottom of its range.
fn uniform(rest: &str) -> Option<(&str, &str, Vec<f64>)> {
    let rest = rest.split("//").next()?;
    let (declared, range) = rest.split_once('{').unwrap_or((rest, "0"));
    let (named, value) = declared.split_once('=').unwrap_or((declared, range.split_inclusive(')').next()?));
    let mut words = named.split_whitespace();
    let kind = words.next().map(|kind| if kind == "color3" { "vec3" } else { kind })?;
    let value = if value.contains('(') { value } else { value.split(',').next()? };
    Some((kind, words.next()?, numbers_of(value)?))
}

fn setting(rest: &str, value: &str) -> Option<Sampling> {
    let word = match value {
        _ if value.contains("MipMap") => "mipmap",
        "Linear" if rest.starts_with("::MagFilter") => "",
        "CubeMap" => "cube",
        "Texture2D" => "2d",
        word => word,
    };
    word.parse().ok()
}
