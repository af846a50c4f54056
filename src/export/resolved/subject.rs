//! A job's input, with the settings of its kind, and how it is opened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::export::{Input, Job, Named};
use crate::frame::Background;
use crate::host::Shown;
use crate::host::paths::located;
use crate::host::portable;
use crate::source::{Backend, Host, Options, Source, Track, builtin, shader};
use crate::suggestion::among_choices;
use crate::text::Mode;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is one for each job")]
pub(crate) enum Subject {
    Scene {
        name: String,
        switches: BTreeMap<String, Track>,
        /// It smooths its own edges, as the job does not say how to sample it.
        is_smooth: bool,
        wants_gpu: bool,
    },
    Picture(#[serde(with = "portable")] PathBuf),
    Shader {
        #[serde(with = "portable")]
        path: PathBuf,
        options: Options,
        setup: shader::Setup,
    },
    #[cfg(feature = "page")]
    Page {
        #[serde(with = "portable")]
        path: PathBuf,
        setup: crate::browser::Setup,
        notebook: crate::browser::teletype::Options,
        background: Option<Background>,
        wants_gpu: bool,
    },
}

impl Subject {
    pub(super) fn of(job: &Job, input: Input) -> Result<Self> {
        let mut job = job.clone();
        job.inputs_mut().for_each(|path| *path = located(path));
        let (path, wants_gpu) = (job.input_path()?.to_owned(), job.backend == Some(Backend::Gpu));
        // Text leaves a cell blank where nothing was drawn, so it needs the alpha.
        let background = if job.mode() == Mode::Pixel { job.background } else { Some(Background::Transparent) };
        match input {
            Input::Builtin(scene) => {
                let is_smooth = job.samples.is_none() && job.mode() == Mode::Pixel;
                Ok(Self::Scene { name: scene.name.into(), switches: by_name(job.set), is_smooth, wants_gpu })
            }
            Input::Preset => {
                Err(Error::usage(format!("the input {} is a preset", path.shown()))
                    .hint("name it in `extends` instead"))
            }
            Input::Picture => Ok(Self::Picture(path)),
            Input::Shader => Ok(Self::shader(path, job, background)),
            #[cfg(feature = "page")]
            Input::Page => {
                let notebook = crate::browser::teletype::Options { echo: job.echo, set: by_name(job.set.clone()) };
                Ok(Self::Page { path, setup: page_setup(job), notebook, background, wants_gpu })
            }
            #[cfg(not(feature = "page"))]
            Input::Page => {
                Err(Error::unsupported(format!("cannot run {}: this build has no `page` feature", path.shown())))
            }
        }
    }

    fn shader(path: PathBuf, job: Job, background: Option<Background>) -> Self {
        let options = Options {
            size: job.size,
            background,
            keeps_alpha: job.background == Some(Background::Transparent),
            set: by_name(job.set),
            textures: by_name(job.texture),
            sound: job.sound,
            webcam: job.webcam,
            mouse: job.mouse,
            date: job.date.unwrap_or_default(),
            assets: job.assets,
            include: job.include,
            backend: job.backend.unwrap_or_default(),
            feedback_rate: job.feedback_rate,
        };
        let setup = shader::Setup {
            dialect: job.dialect,
            passes: by_name(job.pass),
            samplers: by_name(job.sampler),
            defines: job.define.into_iter().map(|define| (define.name, define.value.0)).collect(),
            prelude: job.prelude,
            skips_missing: false,
            stand_ins: job.stand_ins.unwrap_or_default(),
            vertex: job.vertex,
            mesh: job.mesh,
        };
        Self::Shader { path, options, setup }
    }

    /// If the input is a folder, in which a page is to be found.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            #[cfg(feature = "page")]
            Self::Page { path, .. } if path.is_dir() => Some(path),
            _ => None,
        }
    }

    /// Whether it may read more files as it runs.
    pub fn reads_on(&self) -> bool {
        match self {
            #[cfg(feature = "page")]
            Self::Page { .. } => true,
            _ => false,
        }
    }

    /// Reads and compiles it.
    pub fn open(&self, host: &Host) -> Result<Box<dyn Source>> {
        let note_cpu = |wants_gpu: bool| {
            if wants_gpu {
                host.reporter.note("the GPU runs shader files only, so this runs on the CPU");
            }
        };
        match self {
            Self::Scene { name, switches, is_smooth, wants_gpu } => {
                note_cpu(*wants_gpu);
                let style = builtin::Style { switches, is_smooth: *is_smooth };
                Ok(builtin::find(name).expect("it was found by this name").open(style, host))
            }
            Self::Picture(path) => crate::source::picture::open(path, host),
            Self::Shader { path, options, setup } => {
                refuse_non_file(&host.files.admit(path)?)?;
                shader::open(path, options, setup, host)
            }
            #[cfg(feature = "page")]
            Self::Page { path, setup, notebook, background, wants_gpu } => {
                note_cpu(*wants_gpu);
                crate::source::page::open(path, setup, notebook, *background, host)
            }
        }
    }

    /// Clears what has no say in the pixels, and puts what `stand_in` gives in place of each path.
    pub(super) fn strip(&mut self, stand_in: impl Fn(&Path) -> PathBuf) {
        let replace = |path: &mut PathBuf| *path = stand_in(path);
        match self {
            Self::Scene { wants_gpu, .. } => *wants_gpu = false,
            Self::Picture(path) => replace(path),
            Self::Shader { path, options, setup } => {
                (options.assets, options.include) = (None, Vec::new());
                // The CPU's engines give the same bits.
                if options.backend != Backend::Gpu {
                    options.backend = Backend::Auto;
                }
                let textures = options.textures.values_mut().filter(|path| !shader::is_texture_word(path));
                let mesh = setup.mesh.as_mut().and_then(shader::Mesh::file_mut);
                let parts = setup.passes.values_mut().chain(&mut setup.vertex).chain(&mut setup.prelude).chain(mesh);
                let media = options.sound.iter_mut().chain(&mut options.webcam);
                textures.chain(media).chain(parts).chain([path]).for_each(replace);
            }
            #[cfg(feature = "page")]
            Self::Page { path, setup, wants_gpu, .. } => {
                (*wants_gpu, setup.backend, setup.console) = (false, Backend::Auto, false);
                (setup.root, setup.include, setup.script_timeout, setup.script_memory) = (None, Vec::new(), None, None);
                setup
                    .map
                    .iter_mut()
                    .map(|mapping| &mut mapping.path)
                    .chain(&mut setup.webcam)
                    .chain([path])
                    .for_each(replace);
            }
        }
    }
}

#[cfg(feature = "page")]
fn page_setup(job: Job) -> crate::browser::Setup {
    let both_sides = |size: crate::frame::SizeRequest| Some(crate::frame::Size::new(size.width, size.height?));
    crate::browser::Setup {
        root: job.root,
        map: job.map,
        canvas: job.canvas,
        window: job.window.and_then(both_sides),
        fitted_to: job.size.and_then(both_sides),
        click: job.click,
        field: job.field,
        key: job.key,
        shows_input: job.show_input.unwrap_or_default(),
        skips_missing: false,
        seed: job.seed.unwrap_or_default(),
        script_timeout: job.script_timeout.map(|seconds| seconds.0),
        script_memory: job.script_memory.map(|bytes| bytes.0),
        console: job.console.unwrap_or_default(),
        mouse: job.mouse,
        webcam: job.webcam,
        date: job.date.unwrap_or_default(),
        include: job.include,
        backend: job.backend.filter(|&backend| backend != Backend::Gpu).unwrap_or_default(),
    }
}

fn by_name<T>(entries: Vec<Named<T>>) -> BTreeMap<String, T> {
    entries.into_iter().map(|entry| (entry.name, entry.value)).collect()
}

/// Says more than "cannot read" where the likely slip is known.
fn refuse_non_file(path: &Path) -> Result<()> {
    if path.extension().is_some() || path.exists() {
        return Ok(());
    }
    let error = Error::failed(format!("`{}` is neither a file nor a built-in scene", path.shown()));
    Err(match among_choices(&path.to_string_lossy(), builtin::SCENES.iter().map(|scene| scene.name)) {
        Some(name) => error.hint(format!("did you mean `{name}`?")),
        None => error.hint("`fragreel list` shows the scenes"),
    })
}
