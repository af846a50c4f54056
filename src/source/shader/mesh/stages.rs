//! The two shaders of a mesh, and what the vertex shader's attributes mean.

use super::{Mesh, Role};
use crate::glsl::{Code, Shader, Stage, Type, Varying};
use crate::source::shader::opening::Opening;
use crate::source::shader::passes::graph::compile_fragment;
use crate::source::shader::pipeline::PassSource;
use crate::source::shader::unit::Unit;
use crate::source::shader::varyings::{self, Meaning};
use crate::{Error, Result};

/// Vertex, then fragment.
pub struct Stages {
    pub units: [Unit; 2],
    pub shaders: [Shader; 2],
    /// For each of the vertex shader's inputs, unless it is built in or unused.
    pub attributes: Vec<Option<Role>>,
}

impl Stages {
    /// Those of the scene, then those of any pass that post-processes it.
    pub fn compile(opening: Opening<'_>) -> Result<Vec<Self>> {
        if opening.pipeline.scene().is_none() {
            return Err(Error::usage(
                "a shader with buffers covers the picture: it takes no mesh and no vertex shader",
            ));
        }
        let all: Vec<_> = opening.pipeline.passes.iter().map(|pass| Self::of(pass, opening)).collect::<Result<_>>()?;
        opening.check_names(&Vec::from_iter(all.iter().flat_map(|stages| &stages.units)))?;
        for (name, role) in opening.request.setup.mesh.iter().flat_map(|mesh| &mesh.names) {
            let (kind, is_there) = if role.is_attribute() {
                ("attribute", all[0].shaders[0].inputs.iter().any(|input| input.name == *name))
            } else {
                let mut uniforms = all.iter().flat_map(|stages| &stages.shaders).flat_map(|shader| &shader.uniforms);
                ("uniform", uniforms.any(|uniform| uniform.name == *name))
            };
            if !is_there {
                return Err(Error::usage(format!(
                    "[mesh.names] says that `{name}` is {role}, but there is no such {kind}"
                )));
            }
        }
        Ok(all)
    }

    fn of(pass: &PassSource, opening: Opening<'_>) -> Result<Self> {
        let (fragment_unit, fragment) = compile_fragment(opening, pass)?;
        let code = match &pass.vertex {
            Some(code) => opening.wrap_vertex(code),
            None => {
                plain_vertex_shader(&varyings::bind(&fragment, &fragment_unit.code, &opening.request.host.reporter)?)
            }
        };
        let (vertex_unit, vertex) = opening.compile(pass, code, Stage::Vertex)?;
        let mesh = opening.request.setup.mesh.as_ref();
        let attributes =
            vertex.inputs.iter().map(|input| attribute_role(input, &vertex_unit.code, mesh)).collect::<Result<_>>()?;
        Ok(Self { units: [vertex_unit, fragment_unit], shaders: [vertex, fragment], attributes })
    }
}

fn attribute_role(input: &Varying, code: &Code, mesh: Option<&Mesh>) -> Result<Option<Role>> {
    let name = &input.name;
    if !input.is_used || name.starts_with("gl_") {
        return Ok(None);
    }
    Ok(Some(match (mesh.and_then(|mesh| mesh.names.get(name)), Meaning::named(name)) {
        (Some(role), _) => *role,
        (_, Some(Meaning::Position | Meaning::Surface)) => Role::Position,
        (_, Some(Meaning::Normal)) => Role::Normal,
        (_, Some(Meaning::Tangent | Meaning::TangentFrame)) => Role::Tangent,
        (_, Some(Meaning::Bitangent)) => Role::Bitangent,
        (_, Some(Meaning::Uv)) => Role::Uv,
        (_, Some(Meaning::Color)) => Role::Color,
        (None, None) => {
            let hint = format!(
                "in a preset's [mesh.names], set `{name}` to \"position\", \"normal\", \"tangent\", \"uv\" or \"color\""
            );
            return Err(code.error_at_use(name, format!("the mesh has no attribute `{name}`")).hint(hint));
        }
    }))
}

/// Passes on what the fragment shader asks for: positions in the model's own space, and normals in the camera's.
fn plain_vertex_shader(wanted: &[varyings::Bound]) -> Code {
    let (mut outputs, mut body) = (String::new(), String::new());
    for varyings::Bound { varying: Varying { name, ty, .. }, meaning } in
        wanted.iter().filter(|bound| bound.varying.is_used)
    {
        let value = match meaning {
            Meaning::Position => "_position",
            Meaning::Uv => "_uv",
            Meaning::Surface => "_uv - vec4(.5, .5, 0, 0)",
            Meaning::Normal => "vec4(normalize(_normalMatrix * _normal.xyz), 0)",
            Meaning::Tangent => "vec4(normalize(_normalMatrix * _tangent.xyz), _tangent.w)",
            Meaning::Bitangent => "vec4(normalize(_normalMatrix * _bitangent), 0)",
            Meaning::TangentFrame => "_normalMatrix * mat3(_tangent.xyz, _bitangent, _normal.xyz)",
            Meaning::Color => "_color",
        };
        let (element, length) = (Type { array_len: None, ..*ty }, ty.array_len.map(|length| format!("[{length}]")));
        outputs += &format!("varying {element} {name}{};\n", length.as_deref().unwrap_or_default());
        for index in 0..ty.array_len.unwrap_or(1) {
            let index = if length.is_some() { format!("[{index}]") } else { String::new() };
            body += &format!("{name}{index} = {element}({value});\n");
        }
    }
    // The underscores keep these names clear of the user's.
    Code::generated(&format!(
        "attribute vec4 _position, _normal, _tangent, _uv, _color;\nattribute vec3 _bitangent;\n\
         uniform mat4 _modelViewProjection;\nuniform mat3 _normalMatrix;\n\
         {outputs}void main() {{\n{body}gl_PointSize = 2.;\ngl_Position = _modelViewProjection * _position;\n}}"
    ))
}
