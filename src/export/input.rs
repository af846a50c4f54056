//! What kind of thing an input is, how it is opened, and where its outputs go by default.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::spelling::nearest;
use super::{Job, Named};
use crate::encode::{Format, Target};
use crate::frame::Background;
use crate::source::builtin::{self, Builtin};
use crate::source::{Backend, Host, Options, Source, shader};
use crate::text::Mode;
use crate::{Error, Result};

/// The usual endings of shaders and pages.
pub(super) const ENDINGS: [&str; 7] = ["frag", "glsl", "fs", "fsh", "json", "html", "htm"];

#[derive(Clone, Copy)]
pub enum Input {
    Builtin(&'static Builtin),
    Preset,
    Page,
    /// GLSL, or a Shadertoy export.
    Shader,
}

impl Input {
    /// A scene's name always means the scene: a file of that name is `./name`.
    pub fn of(path: &Path) -> Self {
        let ends_in = |ending| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
        match path.to_str().and_then(builtin::find) {
            Some(scene) => Self::Builtin(scene),
            None if ends_in("toml") => Self::Preset,
            None if ends_in("html") || ends_in("htm") => Self::Page,
            None => Self::Shader,
        }
    }
}

impl Job {
    /// Reads and compiles the input.
    pub fn open(&self, host: &Host) -> Result<Box<dyn Source>> {
        self.prepare()?;
        let path = self.input_path()?;
        let (input, mut options) = (Input::of(path), self.source_options());
        if options.backend == Backend::Gpu && !matches!(input, Input::Shader) {
            host.reporter.note("the GPU runs shader files only, so this runs on the CPU");
            options.backend = Backend::Auto;
        }
        match input {
            Input::Builtin(scene) => Ok(scene.open(&options, host)),
            Input::Preset => {
                Err(Error::usage(format!("the input {} is a preset", path.display()))
                    .hint("name it in `extends` instead"))
            }
            Input::Page => self.open_page(path, &options, host),
            Input::Shader => {
                refuse_non_file(path)?;
                shader::open(path, &options, &self.shader_setup(), host)
            }
        }
    }

    pub(crate) fn input_path(&self) -> Result<&Path> {
        let missing = || Error::usage("there is no input").hint("add a line such as: input = \"shader.frag\"");
        self.input.as_deref().ok_or_else(missing)
    }

    pub(crate) fn source_options(&self) -> Options {
        Options {
            size: self.size,
            // Text leaves a cell blank where nothing was drawn, so it needs the alpha.
            background: if self.mode() == Mode::Pixel { self.background } else { Some(Background::Transparent) },
            set: by_name(&self.set),
            textures: by_name(&self.texture),
            mouse: self.mouse.clone(),
            date: self.date.unwrap_or_default(),
            assets: self.assets.clone(),
            backend: self.backend.unwrap_or_default(),
            feedback_rate: self.feedback_rate,
        }
    }

    pub(crate) fn shader_setup(&self) -> shader::Setup {
        shader::Setup {
            dialect: self.dialect,
            passes: by_name(&self.pass),
            samplers: by_name(&self.sampler),
            vertex: self.vertex.clone(),
            mesh: self.mesh.clone(),
        }
    }

    #[cfg(feature = "page")]
    fn open_page(&self, path: &Path, options: &Options, host: &Host) -> Result<Box<dyn Source>> {
        let setup = crate::source::page::Setup {
            root: self.root.clone(),
            map: self.map.clone(),
            canvas: self.canvas.clone(),
            click: self.click.clone(),
            field: self.field.clone(),
            key: self.key.clone(),
            seed: self.seed.unwrap_or_default(),
            script_timeout: self.script_timeout.map(|seconds| seconds.0),
            script_memory: self.script_memory.map(|bytes| bytes.0),
            console: self.console.unwrap_or_default(),
        };
        crate::source::page::open(path, options, &setup, host)
    }

    #[cfg(not(feature = "page"))]
    fn open_page(&self, path: &Path, _: &Options, _: &Host) -> Result<Box<dyn Source>> {
        Err(Error::usage(format!("cannot run {}: this build has no `page` feature", path.display())))
    }

    /// The mode that was asked for, or the one that the outputs imply.
    pub fn mode(&self) -> Mode {
        let is_text = |path| Target::new(path, self.format).is_ok_and(|target| target.format().is_text());
        let wants_text = self.format.is_some_and(Format::is_text) || self.output.iter().any(is_text);
        self.mode.unwrap_or(if wants_text { Mode::Ascii } else { Mode::Pixel })
    }

    pub fn targets(&self) -> Result<Vec<Target>> {
        if self.output.is_empty() {
            return Ok(vec![Target::new(self.default_output(self.input_path()?), self.format)?]);
        }
        self.output.iter().map(|path| Target::new(path, self.format)).collect()
    }

    /// The folder of outputs that are not named.
    pub fn output_folder(&self) -> &Path {
        self.output_dir.as_deref().unwrap_or(Path::new("output"))
    }

    pub(super) fn default_output(&self, input: &Path) -> PathBuf {
        let mut path = self.output_folder().join(confine(&stem(input)));
        path.as_mut_os_string().push(self.format.unwrap_or(Format::Gif).ending());
        // A `%d` in the input's name must not turn a still into a sequence.
        if self.format == Some(Format::Png) && Target::new(&path, None).is_ok_and(|it| it.format() == Format::Sequence)
        {
            path.set_file_name(path.file_name().unwrap_or_default().to_string_lossy().replace('%', "%25"));
        }
        path
    }
}

fn by_name<T: Clone>(entries: &[Named<T>]) -> BTreeMap<String, T> {
    entries.iter().map(|entry| (entry.name.clone(), entry.value.clone())).collect()
}

/// Any path as one that stays inside the folder that it is joined to. Different paths stay different.
pub(super) fn confine(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let parts = path.strip_prefix(here).unwrap_or(path).components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_owned()),
        Component::CurDir => None,
        Component::ParentDir => Some("_up".into()),
        Component::RootDir => Some("_root".into()),
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], "_").into()),
    });
    parts.collect()
}

/// Without its ending, unless a neighbour or a built-in scene would then share the name. A preset comes first.
pub(super) fn stem(input: &Path) -> PathBuf {
    let is_neighbour = |ending: &&str| {
        input.extension().is_some_and(|own| !own.eq_ignore_ascii_case(ending)) && input.with_extension(ending).is_file()
    };
    let bare = input.with_extension("");
    let is_shared = matches!(Input::of(&confine(&bare)), Input::Builtin(_))
        || !matches!(Input::of(input), Input::Preset) && ENDINGS.iter().chain(&["toml"]).any(is_neighbour);
    if is_shared { input.to_owned() } else { bare }
}

/// Says more than "cannot read" where the likely slip is known.
fn refuse_non_file(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::usage(format!("{} is a folder", path.display()))
            .hint("name a file in it; `fragreel batch` takes folders of presets, `fragreel assemble` of frames"));
    }
    if path.extension().is_some() || path.exists() {
        return Ok(());
    }
    let error = Error::failed(format!("`{}` is neither a file nor a built-in scene", path.display()));
    Err(match nearest(&path.to_string_lossy(), builtin::SCENES.iter().map(|scene| scene.name)) {
        Some(name) => error.hint(format!("did you mean `{name}`?")),
        None => error.hint("`fragreel list` shows the scenes"),
    })
}
