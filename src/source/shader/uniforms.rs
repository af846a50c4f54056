//! What each uniform is bound to, by its name and type, and its value at a moment.

use std::fmt;

use glam::DVec2;

use super::mesh::{Pose, Role};
use super::opening::Opening;
use super::pipeline::PassSource;
use super::pointer::Pointer;
use super::request::Request;
use crate::frame::{Moment, Size};
use crate::glsl::{Scalar, Shader, Uniform};
use crate::source::{Options, Track};
use crate::{Error, Result};

/// The course's camera stands this far from the picture.
const FOCAL_LENGTH: f64 = 3.0;
const SAMPLE_RATE: f64 = 44_100.0;

#[derive(Clone)]
pub enum Input {
    Time,
    TimeStep,
    Rate,
    /// Counted from this number.
    Frame(u8),
    Date {
        first_month: u8,
    },
    Resolution,
    Pointer(PointerUnits),
    /// The sizes of the textures on these samplers.
    TextureSizes(Vec<String>),
    /// How far each of these samplers has played, if it plays.
    PlayedTimes(Vec<Option<String>>),
    CubeFace,
    Scene(Role),
    /// One number fills the uniform.
    Constant(&'static [f64]),
    /// The same, from the shader's own header or comments.
    Default(Vec<f64>),
    Formula(&'static Formula),
    Set(Track),
    /// What its declaration gives it.
    Initial,
    Unset,
}

/// A value that one dialect has.
pub struct Formula {
    pub meaning: &'static str,
    pub changes: bool,
    /// The seconds after which it repeats.
    pub period: Option<f64>,
    pub value: fn(&Context<'_>) -> Vec<f64>,
}

impl Formula {
    pub const fn steady(meaning: &'static str, value: fn(&Context<'_>) -> Vec<f64>) -> Self {
        Self { meaning, changes: false, period: None, value }
    }

    pub const fn moving(meaning: &'static str, value: fn(&Context<'_>) -> Vec<f64>) -> Self {
        Self { changes: true, ..Self::steady(meaning, value) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerUnits {
    Shadertoy,
    Pixels,
    /// From 0 to 1, and this much on both axes when no pointer is given.
    Share {
        is_centred: bool,
    },
    /// From -1 to 1, then the button.
    Cursor,
}

/// All that uniforms may depend on.
pub struct Context<'a> {
    pub options: &'a Options,
    pub clock: Clock,
    pub resolution: Size,
    pub pose: &'a Pose,
    pub cube_face: u32,
    /// By the sampler's name.
    pub texture_size: &'a dyn Fn(&str) -> Option<[u32; 3]>,
    /// The same for the seconds after which a movie starts again.
    pub texture_duration: &'a dyn Fn(&str) -> Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// In seconds.
    pub time: f64,
    pub frame: i64,
    /// Frames a second.
    pub rate: f64,
}

impl Clock {
    pub fn step(frame: i64, rate: f64) -> Self {
        Self { time: frame as f64 / rate, frame, rate }
    }
}

impl From<Moment> for Clock {
    fn from(moment: Moment) -> Self {
        Self { time: moment.time, frame: moment.frame_number(), rate: moment.fps }
    }
}

impl Input {
    pub fn of(uniform: &Uniform, shader: &Shader, pass: &PassSource, opening: Opening<'_>) -> Result<Self> {
        let (pipeline, Request { options, setup, .. }) = (opening.pipeline, opening.request);
        let name = uniform.name.as_str();
        if let Some(track) = options.set.get(name) {
            let (given, wanted) = (track.components(), uniform.ty.words() as usize);
            if given != wanted && (given != 1 || uniform.ty.columns > 1) {
                return Err(Error::usage(format!(
                    "`{name}` is a {}, and takes {wanted} values, not {given}",
                    uniform.ty
                )));
            }
            return Ok(Self::Set(track.clone()));
        }
        if let Some(value) = pass.values.get(name) {
            return Ok(value.clone());
        }
        if let Some(role) = Role::of_uniform(uniform, setup.mesh.as_ref()) {
            return Ok(Self::Scene(role));
        }
        let own = pipeline.dialect.facts().uniforms.iter().find(|(known, _)| *known == name);
        if let Some((_, input)) = own.filter(|_| uniform.initial.is_none()) {
            return Ok(input.clone());
        }
        let sized = name
            .strip_suffix("Resolution")
            .filter(|sampler| shader.samplers.iter().any(|known| known.name == *sampler));
        if let Some(sampler) = sized {
            return Ok(Self::TextureSizes(vec![sampler.to_owned()]));
        }
        let is_scalar = uniform.ty.words() == 1;
        let is_vector = !is_scalar && uniform.ty.words() == uniform.ty.rows;
        let channels = || (0..uniform.ty.array_len.unwrap_or(1)).map(|index| format!("iChannel{index}"));
        Ok(match name {
            "iTime" | "iGlobalTime" | "uTime" | "u_time" | "time" if is_scalar => Self::Time,
            "iTimeDelta" | "iGlobalDelta" | "u_delta" if is_scalar => Self::TimeStep,
            "iFrameRate" if is_scalar => Self::Rate,
            "iFrame" | "u_frame" | "frame" if is_scalar => Self::Frame(0),
            "iDate" | "u_date" if is_vector => Self::Date { first_month: 0 },
            "iResolution" | "uResolution" | "u_resolution" | "resolution" if is_vector => Self::Resolution,
            "iMouse" if is_vector => Self::Pointer(PointerUnits::Shadertoy),
            "u_mouse" if is_vector => Self::Pointer(PointerUnits::Pixels),
            "mouse" | "uMouse" if is_vector => Self::Pointer(PointerUnits::Share { is_centred: false }),
            "uCursor" | "u_cursor" if is_vector => Self::Pointer(PointerUnits::Cursor),
            "iChannelResolution" => Self::TextureSizes(channels().collect()),
            "uFL" | "u_fl" if is_scalar => Self::Constant(&[FOCAL_LENGTH]),
            "iSampleRate" => Self::Constant(&[SAMPLE_RATE]),
            "iChannelTime" => {
                let playing = |name: String| pipeline.channel(pass, &name, options, setup).plays().then_some(name);
                Self::PlayedTimes(channels().map(playing).collect())
            }
            "isOrthographic" | "gl_DepthRange.near" => Self::Constant(&[0.0]),
            "gl_DepthRange.far" | "gl_DepthRange.diff" => Self::Constant(&[1.0]),
            "fragreel_face" => Self::CubeFace,
            _ if uniform.initial.is_some() => Self::Initial,
            _ => Self::Unset,
        })
    }

    /// Whether it can differ from one frame to the next, apart from a mesh's spin.
    pub fn changes(&self, options: &Options) -> bool {
        match self {
            Self::Time | Self::Frame(_) | Self::Date { .. } => true,
            Self::Formula(formula) => formula.changes,
            Self::PlayedTimes(samplers) => samplers.iter().any(Option::is_some),
            Self::Pointer(_) => options.mouse.as_ref().is_some_and(|path| !path.is_constant()),
            Self::Set(track) => !track.is_constant(),
            _ => false,
        }
    }

    /// Numbers past the uniform's end are dropped, and missing ones are zero.
    fn value(&self, uniform: &Uniform, context: &Context<'_>) -> Vec<f64> {
        let Clock { time, frame, rate } = context.clock;
        let size = DVec2::new(context.resolution.width.into(), context.resolution.height.into());
        let filling = |values: &[f64]| match values {
            [only] => vec![*only; uniform.ty.words() as usize],
            _ => values.to_vec(),
        };
        match self {
            Self::Time => vec![time],
            Self::TimeStep => vec![1.0 / rate],
            Self::Rate => vec![rate],
            Self::Frame(first) => vec![frame as f64 + f64::from(*first)],
            Self::Date { first_month } => {
                let date = context.options.date.after(time);
                vec![date.year.into(), f64::from(date.month - 1 + first_month), date.day.into(), date.seconds]
            }
            Self::Resolution => vec![size.x, size.y, 1.0, 1.0],
            Self::Pointer(units) => {
                units.convert(context.options.mouse.as_ref().map(Pointer::new), size, context.clock)
            }
            Self::TextureSizes(samplers) => {
                let sizes = samplers.iter().map(|sampler| (context.texture_size)(sampler).unwrap_or_default());
                sizes.flat_map(|size| size.map(f64::from)).collect()
            }
            Self::PlayedTimes(samplers) => {
                let played = |name: &str| (context.texture_duration)(name).map_or(time, |all| time.rem_euclid(all));
                samplers.iter().map(|sampler| sampler.as_deref().map_or(0.0, played)).collect()
            }
            Self::CubeFace => vec![context.cube_face.into()],
            Self::Scene(role) => context.pose.value(*role, uniform.ty).into_iter().map(f64::from).collect(),
            Self::Constant(values) => filling(values),
            Self::Default(values) => filling(values),
            Self::Formula(formula) => (formula.value)(context),
            Self::Set(track) => filling(&track.at(time)),
            Self::Initial | Self::Unset => Vec::new(),
        }
    }
}

impl PointerUnits {
    fn convert(self, pointer: Option<Pointer<'_>>, size: DVec2, clock: Clock) -> Vec<f64> {
        let Some(pointer) = pointer else {
            return if self == (Self::Share { is_centred: true }) { vec![0.5; 2] } else { Vec::new() };
        };
        let (position, button) = (pointer.position(clock.time), f64::from(u8::from(pointer.is_down(clock.time))));
        match self {
            Self::Shadertoy => {
                (pointer.dragged(clock.time, 1.0 / clock.rate) * size.extend(size.x).extend(size.y)).to_array().into()
            }
            Self::Pixels => (position * size).extend(button).to_array().into(),
            Self::Share { .. } => position.extend(button).to_array().into(),
            Self::Cursor => (position * 2.0 - 1.0).extend(button).to_array().into(),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |values: &[f64]| Vec::from_iter(values.iter().map(f64::to_string)).join(", ");
        out.write_str(match self {
            Self::Time => "the time, in seconds",
            Self::TimeStep => "the time between frames",
            Self::Rate => "frames a second",
            Self::Frame(_) => "the frame's number",
            Self::Date { .. } => "the date",
            Self::Resolution => "the size, in pixels",
            Self::Pointer(PointerUnits::Shadertoy | PointerUnits::Pixels) => "the pointer, in pixels",
            Self::Pointer(PointerUnits::Share { .. }) => "the pointer, from 0 to 1",
            Self::Pointer(PointerUnits::Cursor) => "the pointer, from -1 to 1",
            Self::TextureSizes(_) => "the texture's size",
            Self::PlayedTimes(_) => "how far each sound or video has played",
            Self::CubeFace => "the cube map's face",
            Self::Scene(role) => return role.fmt(out),
            Self::Constant(values) => return out.write_str(&listed(values)),
            Self::Default(values) => return write!(out, "{}, its default", listed(values)),
            Self::Formula(formula) => formula.meaning,
            Self::Set(track) if track.is_constant() => {
                return out.write_str(&listed(&track.at(0.0)));
            }
            Self::Set(track) => return write!(out, "{} keyframes", track.keyframes().len()),
            Self::Initial => "its initial value",
            Self::Unset => "nothing, so zero",
        })
    }
}

/// The uniform words of a shader.
pub fn pack(bound: &[(Uniform, Input)], word_count: u32, context: &Context<'_>) -> Vec<u32> {
    let mut words = vec![0; word_count as usize];
    for (uniform, input) in bound {
        let own = &mut words[uniform.offset as usize..][..uniform.ty.words() as usize];
        if let (Input::Initial, Some(initial)) = (input, &uniform.initial) {
            own.copy_from_slice(initial);
        }
        for (word, value) in own.iter_mut().zip(input.value(uniform, context)) {
            *word = match uniform.ty.scalar {
                Scalar::Float => (value as f32).to_bits(),
                Scalar::Int => (value.round() as i32).cast_unsigned(),
                Scalar::Uint => value.round() as u32,
                Scalar::Bool => u32::from(value >= 0.5),
            };
        }
    }
    words
}
