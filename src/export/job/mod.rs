//! The description of an export. Flags, presets and the library all fill the same [`Job`].

mod files;
mod layers;
mod ranges;
mod scope;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::spelling::{self, OneOrMany, ShapeOrMesh};
use super::{Axis, ByteSize, Length, Macro, Named, Seconds, Shard};
#[cfg(feature = "page")]
use crate::browser as page;
use crate::encode::{Format, Repeat};
use crate::frame::{Background, SizeRequest};
use crate::source::{Backend, Date, Dialect, Mesh, Sampling, Track};
use crate::text::{AsciiStyle, Mode, Ramp, Theme};

/// An export. Whatever is left out has a default that suits the source and the output.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct Job {
    /// A built-in scene's name, a GLSL file, a Shadertoy .json export, an .html page, an image or a video
    #[cfg_attr(feature = "cli", arg(skip))]
    pub input: Option<PathBuf>,
    /// A preset whose values fill whatever this one leaves out
    #[cfg_attr(feature = "cli", arg(skip))]
    pub extends: Option<PathBuf>,
    /// Lists of values for uniforms, and under `define` for macros; each combination is exported under its own name
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(deserialize_with = "super::sweep::table")]
    #[schemars(with = "super::sweep::Table")]
    pub sweep: Vec<Named<Axis>>,
    /// What `fragreel test` compares
    #[cfg_attr(feature = "cli", arg(skip))]
    pub test: TestSettings,
    /// The outputs may replace only what fragreel wrote, in the same format.
    /// [`Job::from_preset`] sets it where a preset says where they go
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub guarded: bool,

    /// Where to write, by its ending: .gif, .webp, .apng, .png, .jpg, .mp4, .webm, .mov, .txt, .cast, folder/,
    /// name_%04d.png, or - for standard output. Several outputs are shaded once
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "PATH"))]
    #[serde(deserialize_with = "spelling::list")]
    #[schemars(with = "OneOrMany<PathBuf>")]
    pub output: Vec<PathBuf>,
    /// The folder for outputs that are not named [default: output]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FOLDER"))]
    pub output_dir: Option<PathBuf>,
    /// gif, png, sequence, apng, sheet, jpeg, webp, mp4, webm, mov, txt, cast or raw, whatever the ending
    #[cfg_attr(feature = "cli", arg(long))]
    pub format: Option<Format>,
    /// Of a GIF, WebP, JPEG, MP4 or WebM, from 1 to 100. A WebP at 100 is lossless
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub quality: Option<u32>,
    /// Make the best GIF, WebP, JPEG, MP4 or WebM that fits, as in 8MB
    #[cfg_attr(feature = "cli", arg(long, value_name = "BYTES"))]
    pub max_size: Option<ByteSize>,
    /// Bits a channel of a PNG, or of the frames of a .mov: 8 or 16 [default: 8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "BITS"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub depth: Option<u32>,
    /// How often an animation plays: a number, or forever [default: forever]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub repeat: Option<Repeat>,
    /// A sound file, for shaders to listen to and as a video's soundtrack
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub sound: Option<PathBuf>,
    /// Give a video no soundtrack
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub mute: Option<bool>,
    /// The heading in a batch's gallery
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,

    /// When the clip begins [default: 0, or a page's first draw]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    pub start: Option<Seconds>,
    /// The clip's length, or loop for one period [default: a known period of up to 20 s, or else 5]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    pub duration: Option<Length>,
    /// The clip's length in frames
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub frames: Option<u64>,
    /// Frames a second [default: 25]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RATE"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub fps: Option<f64>,
    /// The source's seconds in each second of the clip: 0.5 is slow motion [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FACTOR"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub speed: Option<f64>,
    /// Make any clip loop, by fading its end into its start for this long
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    pub crossfade: Option<Seconds>,
    /// Make any clip loop, by playing it forwards and then backwards
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub bounce: Option<bool>,

    /// In pixels; a width alone keeps the proportions
    #[cfg_attr(feature = "cli", arg(long, value_name = "WxH"))]
    pub size: Option<SizeRequest>,
    /// What lies behind: a CSS colour, or transparent
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLOR"))]
    pub background: Option<Background>,
    /// Average N x N samples a pixel [default: 1, but a built-in scene smooths its edges]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub samples: Option<u32>,
    /// Average N times a frame
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub motion_blur: Option<u32>,

    /// pixel, ascii, emoji, blocks or braille [default: pixel, or ascii for .txt and .cast]
    #[cfg_attr(feature = "cli", arg(long))]
    pub mode: Option<Mode>,
    /// Columns and rows; columns alone keep the proportions
    #[cfg_attr(feature = "cli", arg(long, value_name = "CxR"))]
    pub grid: Option<SizeRequest>,
    /// The characters of ascii mode, from dark to light [default: "@%#*+=~-:. "]
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHARACTERS", allow_hyphen_values = true))]
    pub ramp: Option<Ramp>,
    /// How ascii mode picks a character: ramp, by its grey, or shape, which also follows edges and lines [default: ramp]
    #[cfg_attr(feature = "cli", arg(long, value_name = "STYLE"))]
    pub ascii_style: Option<AsciiStyle>,
    /// paper (dark on light) or terminal (light on dark) [default: the one that suits the picture]
    #[cfg_attr(feature = "cli", arg(long))]
    pub theme: Option<Theme>,
    /// Colour the characters [default: only in blocks mode and text programs]
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub color: Option<bool>,
    /// A monospace TrueType or OpenType font [default: DejaVu Sans Mono]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub font: Option<PathBuf>,
    /// Pixels to the em [default: 17]
    #[cfg_attr(feature = "cli", arg(long, value_name = "PIXELS"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub font_size: Option<f32>,

    /// A uniform's value: 2, true, "1,0.5,0" or "#ff8000"; or keyframes, as in "0@0s;1@2s"
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=VALUE"))]
    #[serde(deserialize_with = "spelling::table")]
    #[schemars(with = "BTreeMap<String, Track>")]
    pub set: Vec<Named<Track>>,
    /// The image, animation, video or sound for a sampler
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=FILE"))]
    #[serde(deserialize_with = "spelling::table")]
    #[schemars(with = "BTreeMap<String, PathBuf>")]
    pub texture: Vec<Named<PathBuf>>,
    /// How a texture is read, as in iChannel0=nearest,clamp
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=WORDS"))]
    #[serde(deserialize_with = "spelling::table")]
    #[schemars(with = "BTreeMap<String, Sampling>")]
    pub sampler: Vec<Named<Sampling>>,
    /// Another Shadertoy tab: common, buffer-a to buffer-d, cube-a or sound
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=FILE"))]
    #[serde(deserialize_with = "spelling::table")]
    #[schemars(with = "BTreeMap<String, PathBuf>")]
    pub pass: Vec<Named<PathBuf>>,
    /// Whose conventions the shader follows [default: recognised from its text]
    #[cfg_attr(feature = "cli", arg(long))]
    pub dialect: Option<Dialect>,
    /// Define a macro, in place of the shader's own #define of it; NAME alone is 1
    #[cfg_attr(feature = "cli", arg(short = 'D', long, value_name = "NAME=VALUE"))]
    #[serde(deserialize_with = "spelling::table")]
    #[schemars(with = "BTreeMap<String, Macro>")]
    pub define: Vec<Named<Macro>>,
    /// GLSL to put before the shader, such as a class's own noise and phong
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub prelude: Option<PathBuf>,
    /// Fill each missing texture, video or sound with one that fragreel makes. The picture is then not the author's
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub stand_ins: Option<bool>,
    /// A vertex shader
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub vertex: Option<PathBuf>,
    /// What to draw the shader on: torus, sphere, cube, plane or an OBJ file. A preset can add a camera and spin
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHAPE", value_parser = spelling::default_mesh))]
    #[serde(deserialize_with = "spelling::mesh")]
    #[schemars(with = "ShapeOrMesh")]
    pub mesh: Option<Mesh>,
    /// The pointer, from 0 to 1 from the top left; a third number is 1 while its button is down. Takes keyframes
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y"))]
    pub mouse: Option<Track>,
    /// The date at time 0 [default: 2025-01-01T00:00:00]
    #[cfg_attr(feature = "cli", arg(long))]
    pub date: Option<Date>,
    /// An image, animation or video that stands in for the camera
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub webcam: Option<PathBuf>,
    /// Where the textures that a Shadertoy export names are kept
    #[cfg_attr(feature = "cli", arg(long, value_name = "FOLDER"))]
    pub assets: Option<PathBuf>,
    /// Steps a second of feedback buffers [default: 60]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RATE"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub feedback_rate: Option<f64>,

    /// The folder that a page may read [default: its own]. As a flag of batch or test, any job may read and write there
    #[cfg_attr(feature = "cli", arg(long, value_name = "FOLDER"))]
    pub root: Option<PathBuf>,
    /// A folder of libraries, for includes and imports. As a flag of batch or test, any job may read there
    #[cfg_attr(feature = "cli", arg(short = 'I', long, value_name = "FOLDER"))]
    #[serde(deserialize_with = "spelling::list")]
    #[schemars(with = "OneOrMany<PathBuf>")]
    pub include: Vec<PathBuf>,

    /// A local file that stands in for an address
    #[cfg(feature = "page")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL=FILE"))]
    #[serde(deserialize_with = "spelling::parsed_list")]
    #[schemars(with = "OneOrMany<String>")]
    pub map: Vec<page::Mapping>,
    /// Which canvas to record: a CSS selector, or its position from 1 [default: the largest]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SELECTOR"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub canvas: Option<String>,
    /// The size of a page's window [default: 1280x1024]
    #[cfg_attr(feature = "cli", arg(long, value_name = "WxH"))]
    pub window: Option<SizeRequest>,
    /// Click an element, by its label or a selector, or a point: Start, "#start@0.5" or "0.3,0.6@1"
    #[cfg(feature = "page")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TARGET@SECONDS"))]
    #[serde(deserialize_with = "spelling::parsed_list")]
    #[schemars(with = "OneOrMany<String>")]
    pub click: Vec<page::Click>,
    /// Fill in a field, by its label or a selector: Speed=20 or "#count=20@1.5"
    #[cfg(feature = "page")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FIELD=VALUE"))]
    #[serde(deserialize_with = "spelling::parsed_list")]
    #[schemars(with = "OneOrMany<String>")]
    pub field: Vec<page::Field>,
    /// Press a key, as in a@0.5, or hold it, as in ArrowLeft@0.5..2
    #[cfg(feature = "page")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY@SECONDS"))]
    #[serde(deserialize_with = "spelling::parsed_list")]
    #[schemars(with = "OneOrMany<String>")]
    pub key: Vec<page::Key>,
    /// Draw the pointer, clicks and keys over the picture
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub show_input: Option<bool>,
    /// Which of a Recho notebook's cells that echo to record, from 1 [default: the last that moves]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub echo: Option<u32>,
    /// For Math.random [default: 0]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub seed: Option<u64>,
    /// How long scripts may run without letting the page's clock advance
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    pub script_timeout: Option<Seconds>,
    /// How much memory a page may take, as in 2GB
    #[cfg_attr(feature = "cli", arg(long, value_name = "BYTES"))]
    pub script_memory: Option<ByteSize>,
    /// Show what the page logs
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub console: Option<bool>,

    /// auto (the fastest CPU engine), jit, jit-avx2, interpreter or gpu [default: auto]
    #[cfg_attr(feature = "cli", arg(long))]
    pub backend: Option<Backend>,
    /// How many cores to use [default: all]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub threads: Option<u32>,
    /// This machine's part of a batch, or of one clip's PNG frames
    #[cfg_attr(feature = "cli", arg(long, value_name = "K/N"))]
    pub shard: Option<Shard>,
}

/// Which frames are compared with their references, and how closely.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct TestSettings {
    /// Times in seconds [default: the first and middle frames]
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(deserialize_with = "spelling::list")]
    #[schemars(with = "OneOrMany<Seconds>")]
    pub at: Vec<Seconds>,
    /// The size of the references, where the job's own would make them large
    #[cfg_attr(feature = "cli", arg(skip))]
    pub size: Option<SizeRequest>,
    /// By how many levels of 255 a channel may differ before its pixel counts [default: 0]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LEVELS"))]
    #[serde(deserialize_with = "spelling::plain")]
    pub tolerance: Option<u8>,
    /// The share of pixels, from 0 to 1, that may differ [default: 0]
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "spelling::plain")]
    pub share: Option<f64>,
    /// Do not count pixels on antialiased edges
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL"))]
    pub ignore_antialiasing: Option<bool>,
}
