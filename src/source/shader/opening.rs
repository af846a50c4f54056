//! Compiles a shader's stages, and binds their uniforms and samplers.

use std::cell::LazyCell;

use super::Dialect;
use super::dialect::{Transparency, Wrapping};
use super::pipeline::{PassSource, Pipeline};
use super::request::Request;
use super::texture::{Feed, StandIn};
use super::uniforms::Input;
use super::unit::{Slot, Unit};
use crate::draw::Alpha;
use crate::error::Cause;
use crate::frame::Background;
use crate::glsl::{self, Code, CompileError, Shader, Stage, Uniform};
use crate::suggestion::among_choices;
use crate::{Error, Result};

/// All that is known of a shader before its passes are compiled.
#[derive(Clone, Copy)]
pub struct Opening<'a> {
    pub pipeline: &'a Pipeline,
    pub request: Request<'a>,
}

impl Opening<'_> {
    /// Compiles a stage of `pass` that needs no guesses.
    pub fn compile(&self, pass: &PassSource, code: Code, stage: Stage) -> Result<(Unit, Shader)> {
        let shader = glsl::compile(&code, stage).map_err(|error| explain(error, self.pipeline.dialect))?;
        Ok((self.bind(pass, code, &shader)?, shader))
    }

    /// The whole text of a stage. `-D` takes the place of the text's own definitions.
    pub fn wrap(&self, wrapping: &Wrapping, code: &Code) -> Code {
        let (whole, defines) = (wrapping.around(&self.pipeline.prelude, code), &self.request.setup.defines);
        if defines.is_empty() {
            return whole;
        }
        let definition = |name: &str| Some(defines.get(name)?.as_ref().map(|value| format!("#define {name} {value}")));
        let own = |directive: &str, rest: &str, _| {
            let name = rest.split([' ', '\t', '\\']).next().filter(|_| directive == "define")?;
            definition(name).map(Option::unwrap_or_default)
        };
        let first = Vec::from_iter(defines.keys().filter_map(|name| definition(name)?)).join("\n");
        Code::generated(&first).then(&whole.with_directives(own))
    }

    pub fn wrap_vertex(&self, code: &Code) -> Code {
        let head = (self.pipeline.dialect.facts().vertex_head)(code);
        // The prelude is for fragments, and may use what only they have.
        let pipeline = &Pipeline { prelude: Code::default(), passes: Vec::new(), sound: None, ..*self.pipeline };
        Opening { pipeline, ..*self }.wrap(&Wrapping::headed(head), code)
    }

    pub fn transparency(&self) -> Transparency {
        (self.pipeline.dialect.facts().transparency)(&self.pipeline.picture().code)
    }

    /// How the picture is written. Where alpha is kept it is written as it is, and `Translucent` gives it its meaning.
    pub fn alpha(&self) -> Alpha {
        match (self.transparency(), self.request.options.background.unwrap_or(Background::BLACK)) {
            _ if self.request.options.keeps_alpha => Alpha::Premultiplied,
            (Transparency::Straight, _) => Alpha::Straight,
            (Transparency::Ignored, _) | (_, Background::BLACK) => Alpha::Ignored,
            (Transparency::StraightIfAsked, _) => Alpha::Straight,
            (Transparency::Premultiplied, _) => Alpha::Premultiplied,
        }
    }

    pub fn bind(&self, pass: &PassSource, code: Code, shader: &Shader) -> Result<Unit> {
        let Self { pipeline, request: Request { options, setup, .. } } = *self;
        let (used, unused): (Vec<_>, Vec<_>) = shader.uniforms.iter().partition(|uniform| uniform.is_used);
        let bind = |uniform: &Uniform| Ok((uniform.clone(), Input::of(uniform, shader, pass, *self)?));
        let uniforms: Vec<_> = used.into_iter().map(bind).collect::<Result<_>>()?;
        let sized = uniforms.iter().filter_map(|(_, input)| match input {
            Input::TextureSizes(samplers) => Some(samplers),
            _ => None,
        });
        let sized: Vec<_> = sized.flatten().collect();
        // This runs the optimiser, so it is asked only before a missing image would be an error.
        let is_live = LazyCell::new(|| shader.live_samplers());
        let slots = shader.samplers.iter().enumerate().map(|(index, sampler)| {
            let mut channel = pipeline.channel(pass, &sampler.name, options, setup);
            let is_needed = match &channel.feed {
                Feed::Missing(lack) if setup.stand_ins => {
                    let stand_in = lack.stand_in.unwrap_or_else(|| StandIn::suiting(&sampler.name, sampler.shape));
                    let is_measured = !lack.what.is_empty() && sized.contains(&&sampler.name);
                    channel.feed = Feed::StandIn(lack.clone(), stand_in);
                    is_measured || sampler.is_used && is_live[index]
                }
                Feed::Missing(_) => sampler.is_used && is_live[index],
                Feed::Pass(_) if pass.branches_on_constants => sampler.is_used && is_live[index],
                Feed::Black => sampler.is_used,
                _ => sampler.is_used || sized.contains(&&sampler.name),
            };
            Slot { name: sampler.name.clone(), shape: sampler.shape, channel, is_needed }
        });
        let unused = unused.into_iter().map(|uniform| uniform.name.clone()).collect();
        let slots = slots.collect();
        Ok(Unit { name: pass.name.clone(), code, slots, uniforms, unused, uniform_words: shader.uniform_words })
    }

    /// Refuses options that name what none of `units` has.
    pub fn check_names(&self, units: &[&Unit]) -> Result<()> {
        let used = units.iter().flat_map(|unit| unit.uniforms.iter().map(|(uniform, _)| uniform.name.clone()));
        let uniforms: Vec<String> = used.chain(units.iter().flat_map(|unit| unit.unused.clone())).collect();
        let spellings = |unit: &Unit, slot: &Slot| [slot.name.clone(), format!("{}:{}", unit.name, slot.name)];
        let samplers: Vec<String> =
            units.iter().flat_map(|unit| unit.slots.iter().flat_map(|slot| spellings(unit, slot))).collect();
        let check = |kind: &str, name: &String, known: &[String]| {
            if known.contains(name) {
                return Ok(());
            }
            let error = Error::usage(format!("{} has no {kind} `{name}`", units[units.len() - 1].code.name()));
            if self.request.setup.skips_missing {
                self.request.host.reporter.warn(error.message());
                return Ok(());
            }
            Err(match among_choices(name, known.iter().map(String::as_str)) {
                Some(nearest) => error.hint(format!("the nearest is `{nearest}`; `fragreel check` lists them")),
                None => error.hint("`fragreel check` lists those that it has"),
            })
        };
        let passes = || self.pipeline.passes.iter().flat_map(|pass| pass.vertex.iter().chain([&pass.code]));
        let is_mentioned = |name: &str| passes().chain([&self.pipeline.prelude]).any(|code| code.mentions(name));
        for name in
            self.request.setup.defines.keys().filter(|name| self.request.setup.vertex.is_none() && !is_mentioned(name))
        {
            self.request.host.reporter.warn(format!("-D {name} has no effect: the shader never mentions it"));
        }
        if let Some(name) =
            self.request.options.set.keys().find(|name| !uniforms.contains(name) && passes().any(|it| it.defines(name)))
        {
            let hint = format!("pass -D {name}=VALUE; a preset has [define] and [sweep.define]");
            return Err(Error::usage(format!("`{name}` is a macro, not a uniform")).hint(hint));
        }
        self.request.options.set.keys().try_for_each(|name| check("uniform", name, &uniforms))?;
        self.request
            .options
            .textures
            .keys()
            .chain(self.request.setup.samplers.keys())
            .try_for_each(|name| check("sampler", name, &samplers))
    }
}

/// Says what the dialect knows of the cause.
pub fn explain(error: CompileError, dialect: Dialect) -> Error {
    match (dialect.facts().lacks)(&error) {
        Some(feature) => Error::from(error).hint(format!("fragreel lacks {feature}")).because(Cause::OurGap),
        None => with_dialect_hint(error, dialect).into(),
    }
}

fn with_dialect_hint(error: CompileError, dialect: Dialect) -> CompileError {
    if let Some(hint) = (dialect.facts().hint)(&error) {
        return error.hint(hint);
    }
    let kind = match error.undeclared.as_deref() {
        Some("u_time" | "uTime" | "time") => "float",
        Some("u_resolution" | "resolution" | "u_mouse" | "mouse") => "vec2",
        Some("uCursor") => "vec3",
        Some("gl_Position") => {
            return error.hint("this is a vertex shader: give it with --vertex, beside a fragment shader");
        }
        Some("iTime" | "iResolution" | "iMouse" | "iFrame") => {
            return error.hint(format!("this was read as the {dialect} dialect; --dialect shadertoy declares it"));
        }
        _ => return error,
    };
    let name = error.undeclared.clone().unwrap_or_default();
    error.hint(format!("add `uniform {kind} {name};`, which is then set for you"))
}
