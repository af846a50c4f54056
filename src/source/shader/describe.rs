//! What was recognised in a shader, and what each of its inputs is bound to.

use std::fmt;

use serde::Serialize;

use super::mesh::Stages;
use super::passes::graph::Node;
use super::texture::Feed;
use super::unit::Unit;
use super::{Dialect, Setup};
use crate::draw::Shape;
use crate::glsl::Varying;
use crate::host::Shown;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Description {
    pub dialect: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<String>,
    pub passes: Vec<PassDescription>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PassDescription {
    pub name: String,
    /// Only those that the shader uses.
    pub inputs: Vec<InputDescription>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InputDescription {
    /// `uniform`, `varying` or `attribute`.
    pub kind: &'static str,
    #[serde(rename = "type")]
    pub ty: String,
    pub name: String,
    pub bound_to: String,
}

impl Description {
    pub(super) fn of_passes(dialect: Dialect, nodes: &[Node]) -> Self {
        let pass = |node: &Node| {
            let used = node.varyings.iter().filter(|bound| bound.varying.is_used);
            let varyings = used.map(|bound| input("varying", &bound.varying, bound.meaning.describe()));
            PassDescription {
                name: node.unit.name.clone(),
                inputs: node.units().flat_map(uniforms).chain(varyings).collect(),
            }
        };
        Self { dialect: dialect.to_string(), mesh: None, passes: nodes.iter().map(pass).collect() }
    }

    pub(super) fn of_mesh(dialect: Dialect, all: &[Stages], setup: &Setup) -> Self {
        let (stages, later) = all.split_first().expect("there is a scene");
        let [vertex, fragment] = &stages.units;
        let roles = stages.shaders[0].inputs.iter().zip(&stages.attributes);
        let attributes = roles.filter_map(|(attribute, role)| Some(input("attribute", attribute, (*role)?)));
        let mut passes = vec![
            PassDescription { name: "vertex".to_owned(), inputs: uniforms(vertex).chain(attributes).collect() },
            PassDescription { name: "fragment".to_owned(), inputs: uniforms(fragment).collect() },
        ];
        passes.extend(later.iter().map(|Stages { units: [_, fragment], .. }| PassDescription {
            name: "postprocessing".to_owned(),
            inputs: uniforms(fragment).collect(),
        }));
        let shape = setup.mesh.as_ref().map_or("a plane that fills the picture".to_owned(), |mesh| mesh.shape.shown());
        Self { dialect: dialect.to_string(), mesh: Some(shape), passes }
    }
}

fn input(kind: &'static str, varying: &Varying, bound_to: impl fmt::Display) -> InputDescription {
    InputDescription { kind, ty: varying.ty.to_string(), name: varying.name.clone(), bound_to: bound_to.to_string() }
}

fn uniforms(unit: &Unit) -> impl Iterator<Item = InputDescription> {
    let uniform =
        |ty: String, name: &str, bound_to| InputDescription { kind: "uniform", ty, name: name.to_owned(), bound_to };
    let numbers =
        unit.uniforms.iter().map(move |(known, input)| uniform(known.ty.to_string(), &known.name, input.to_string()));
    let samplers = unit.needed_slots().map(move |slot| {
        let ty = match slot.shape {
            Shape::Flat => "sampler2D",
            Shape::FlatArray => "sampler2DArray",
            Shape::Volume => "sampler3D",
            Shape::Cube => "samplerCube",
        };
        let sampling = super::Sampling {
            dimensions: None,
            srgb: slot.channel.sampling.srgb.filter(|is| *is),
            ..slot.channel.sampling
        };
        let bound_to = match &slot.channel.feed {
            feed @ Feed::Missing(_) => format!("{feed}: pass --texture {}=FILE", slot.name),
            feed => format!("{feed} ({sampling})"),
        };
        uniform(ty.to_owned(), &slot.name, bound_to)
    });
    numbers.chain(samplers)
}

impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "dialect: {}", self.dialect)?;
        if let Some(mesh) = &self.mesh {
            write!(out, "\nmesh: {mesh}")?;
        }
        let declaration = |input: &InputDescription| format!("{} {} {}", input.kind, input.ty, input.name);
        let width =
            self.passes.iter().flat_map(|pass| &pass.inputs).map(|input| declaration(input).len()).max().unwrap_or(0);
        for pass in &self.passes {
            write!(out, "\n{}:{}", pass.name, if pass.inputs.is_empty() { " no inputs" } else { "" })?;
            pass.inputs
                .iter()
                .try_for_each(|input| write!(out, "\n  {:width$}  {}", declaration(input), input.bound_to))?;
        }
        Ok(())
    }
}
