//! The passes of a shader as its files and options describe them, before anything is compiled.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::request::Request;
use super::texture::{Channel, Feed, Lack};
use super::uniforms::Input;
use super::{Dialect, Setup, shadertoy};
use crate::draw::{Format, Shape};
use crate::frame::Size;
use crate::glsl::Code;
use crate::host::Shown;
use crate::host::kinds;
use crate::source::Options;
use crate::{Error, Result};

pub const PICTURE: &str = "image";
pub const CUBE: &str = "cube-a";
pub const BUFFERS: [&str; 4] = ["buffer-a", "buffer-b", "buffer-c", "buffer-d"];
pub const SOUND: &str = "sound";
const COMMON: &str = "common";

/// Shadertoy's.
const CUBE_SIZE: Size = Size::new(1024, 1024);

const COPY: &str = "#version 300 es
uniform sampler2D kept;
uniform vec2 resolution;
out vec4 color;
void main() {
    bool is_alike = textureSize(kept, 0) == ivec2(resolution);
    color = is_alike ? texelFetch(kept, ivec2(gl_FragCoord.xy), 0) : textureLod(kept, gl_FragCoord.xy / resolution, 0.);
}";

/// Whether a texture's value is a word of ours, such as `noise` or `buffer-a`, rather than a file's path.
pub fn is_texture_word(path: &Path) -> bool {
    let is_numbered = |word: &str| {
        let number = word.trim_start_matches("double-").strip_prefix("buffer-");
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    };
    let is_pass = |word: &str| [PICTURE, CUBE].contains(&word) || BUFFERS.contains(&word) || is_numbered(word);
    !matches!(Feed::named(path, is_pass), Feed::File(_))
}

/// A buffer's size, from the picture's.
pub type Sizing = Arc<dyn Fn(Size) -> Size + Send + Sync>;

/// The texture that a pass draws into. The last pass draws the picture instead, unless that is read too.
#[derive(Clone)]
pub struct Target {
    pub shape: Shape,
    pub format: Format,
    /// The picture's, if none.
    pub size: Option<Sizing>,
    /// Which of the shader's outputs it takes.
    pub location: u32,
    /// It has no alpha channel.
    pub is_opaque: bool,
}

pub struct PassSource {
    pub name: String,
    pub target: Target,
    /// Not yet wrapped.
    pub code: Code,
    /// The code is ours, and is not to be wrapped.
    pub is_ours: bool,
    pub vertex: Option<Code>,
    /// What the files themselves bind, by the sampler's name.
    pub channels: BTreeMap<String, Channel>,
    /// What they give to uniforms.
    pub values: BTreeMap<String, Input>,
    /// Its code holds the other passes' too, so only the optimiser can tell which buffers it reads.
    pub branches_on_constants: bool,
    /// It covers the picture even where the pass before it is drawn on triangles.
    pub post_processes: bool,
}

pub struct Pipeline {
    pub dialect: Dialect,
    /// In the order that they run. The picture is last.
    pub passes: Vec<PassSource>,
    /// Shadertoy's sound tab.
    pub sound: Option<PassSource>,
    /// In an export, a channel with nothing bound is as its author left it, and reads as black.
    pub is_export: bool,
    pub prelude: Code,
}

impl Pipeline {
    pub fn read(request: Request<'_>) -> Result<Self> {
        let Request { path, setup, .. } = request;
        let prelude = setup.prelude.as_ref().map(|path| request.read_code(path)).transpose()?.unwrap_or_default();
        if kinds::JSON.holds(path) {
            if !setup.passes.is_empty() {
                return Err(Error::usage("--pass cannot be used with a Shadertoy export, which has its own passes"));
            }
            return Ok(Self::of_tabs(Dialect::SHADERTOY, shadertoy::read(request)?, true, prelude));
        }
        if kinds::ARCHIVE.holds(path) {
            return Err(Error::usage(format!("{} is an archive", path.shown()))
                .hint("unpack it and name a file in it; `fragreel batch --submissions` takes a class's zip"));
        }
        let code = request.read_code(path)?;
        if is_binary(code.bare()) {
            return Err(Error::failed(format!("{} is not text, nor any picture that fragreel reads", path.shown()))
                .hint("a shader must be saved as plain text"));
        }
        if code.bare().trim().is_empty() {
            return Err(Error::failed(format!("{} has no code in it", path.shown())));
        }
        let dialect_of = |code: &Code| setup.dialect.unwrap_or_else(|| Dialect::recognize(code, request));
        if !setup.passes.is_empty() {
            let passes = tabs(code, request)?;
            return Ok(Self::of_tabs(dialect_of(&passes[passes.len() - 1].code), passes, false, prelude));
        }
        let dialect = dialect_of(&code);
        Ok(Self { dialect, passes: (dialect.facts().lay_out)(code, request)?, sound: None, is_export: false, prelude })
    }

    fn of_tabs(dialect: Dialect, mut passes: Vec<PassSource>, is_export: bool, prelude: Code) -> Self {
        let sound = passes.extract_if(.., |pass| pass.name == SOUND).next();
        Self { dialect, passes, sound, is_export, prelude }
    }

    pub fn picture(&self) -> &PassSource {
        self.passes.last().expect("there is a picture")
    }

    /// The first pass, if it can be drawn on triangles: no other comes after it but to post-process it.
    pub fn scene(&self) -> Option<&PassSource> {
        match &self.passes[..] {
            [scene] | [scene, PassSource { post_processes: true, .. }] => Some(scene),
            _ => None,
        }
    }

    /// What `sampler` reads in `pass`: the options have the last word, but a texture given for all passes does not
    /// displace a buffer or the keyboard.
    pub fn channel(&self, pass: &PassSource, sampler: &str, options: &Options, setup: &Setup) -> Channel {
        let (qualified, facts) = (format!("{}:{sampler}", pass.name), self.dialect.facts());
        let own = pass.channels.get(sampler).cloned().or_else(|| (facts.channel)(sampler));
        let own =
            own.unwrap_or_else(|| if self.is_export { Feed::Black } else { Feed::Missing(Lack::default()) }.into());
        let is_wired = self.is_export && matches!(own.feed, Feed::Pass(_) | Feed::Keyboard);
        let given = options.textures.get(&qualified).or(options.textures.get(sampler).filter(|_| !is_wired));
        let is_pass = |name: &str| self.passes.iter().any(|pass| pass.name == name);
        let is_red = facts.greys_are_red && given.is_none() && own.is_red;
        let feed = given.map_or(own.feed, |path| Feed::named(path, is_pass));
        let own = Channel { feed, ..own }.listening(options.sound.as_deref());
        let asked = [&qualified, sampler].map(|key| setup.samplers.get(key).copied().unwrap_or_default());
        Channel {
            sampling: asked[0].or(asked[1]).or(own.sampling).or(own.feed.default_sampling(facts)),
            is_red: is_red || facts.greys_are_red && own.feed.is_grey_stock(),
            ..own
        }
    }
}

/// Such as a word processor's file. Outside its comments, a shader has hardly any of these characters.
fn is_binary(bare: &str) -> bool {
    const MOST_STRAYS: usize = 16;
    let is_stray =
        |symbol: &char| *symbol == char::REPLACEMENT_CHARACTER || (symbol.is_control() && !symbol.is_whitespace());
    bare.chars().take(4096).filter(is_stray).count() > MOST_STRAYS
}

/// Shadertoy's tabs, each saved as a file.
fn tabs(image: Code, request: Request<'_>) -> Result<Vec<PassSource>> {
    let known: Vec<&str> = [COMMON].into_iter().chain(BUFFERS).chain([CUBE, SOUND]).collect();
    if let Some(name) = request.setup.passes.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(Error::usage(format!("`{name}` is not a pass: choose from {}", known.join(", "))));
    }
    let read = |name: &str| request.setup.passes.get(name).map(|path| request.read_code(path)).transpose();
    let common = read(COMMON)?.unwrap_or_default();
    let mut passes = Vec::new();
    for name in &known[1..] {
        passes.extend(read(name)?.map(|code| PassSource::new(name, common.clone().then(&code))));
    }
    passes.push(PassSource::new(PICTURE, common.then(&image)));
    Ok(passes)
}

impl Target {
    pub fn size(&self, picture: Size) -> Size {
        self.size.as_ref().map_or(picture, |sizing| sizing(picture))
    }
}

impl PassSource {
    pub fn new(name: &str, code: Code) -> Self {
        let target = Target {
            shape: if name == CUBE { Shape::Cube } else { Shape::Flat },
            format: if name == PICTURE { Format::Rgba8 } else { Format::Float },
            size: (name == CUBE).then(|| Arc::new(|_| CUBE_SIZE) as Sizing),
            location: 0,
            is_opaque: false,
        };
        let (name, channels, values) = (name.to_owned(), BTreeMap::new(), BTreeMap::new());
        Self {
            name,
            target,
            code,
            is_ours: false,
            vertex: None,
            channels,
            values,
            branches_on_constants: false,
            post_processes: false,
        }
    }

    /// Draws what the pass called `source` holds.
    pub fn copy(name: &str, source: &str) -> Self {
        let channels = BTreeMap::from([("kept".to_owned(), Channel::of(source))]);
        Self { channels, is_ours: true, ..Self::new(name, Code::generated(COPY)) }
    }
}
