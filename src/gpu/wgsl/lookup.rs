//! Texture lookups, on the GPU's own texture units.

use super::binding;
use super::statement::FunctionWriter;
use crate::draw::{Format, Shape};
use crate::ir::sampling::Access;
use crate::ir::{Axis, Level, Lookup, Op, Query, Sample, Value};
use crate::{Error, Result};

pub fn declaration(sampler: u32, access: Access) -> Result<String> {
    if !matches!(access.format, Format::Rgba8 | Format::Srgb8 | Format::Float) {
        return Err(Error::failed("the shader reads an integer or depth texture"));
    }
    let shape = match access.shape {
        Shape::Flat => "2d",
        Shape::FlatArray => "2d_array",
        Shape::Volume => "3d",
        Shape::Cube => "cube",
    };
    let first = binding::texture(sampler);
    Ok(format!(
        "@group(0) @binding({first}) var t{sampler}: texture_{shape}<f32>;\n@group(0) @binding({}) var s{sampler}: sampler;\n",
        first + 1
    ))
}

fn vector(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    format!("vec{}({})", parts.len(), parts.join(", "))
}

impl FunctionWriter<'_> {
    pub fn sample(&mut self, Sample { lookup, results }: &Sample) {
        let words = match self.accesses[lookup.sampler as usize] {
            None => format!("vec4u(0u, 0u, 0u, {}u)", 1f32.to_bits()),
            Some(access) => {
                self.needs.samplers.insert(lookup.sampler);
                // A binding that is not mentioned would be left out of the layout.
                self.line(format!("_ = s{};", lookup.sampler));
                match (lookup.query, &lookup.level) {
                    (Query::Size, &Level::Explicit(level)) => format!("{}.xyzz", self.extent(lookup, access, level)),
                    (Query::Fetch, &Level::Explicit(level)) => {
                        format!("bitcast<vec4u>({})", self.fetch(lookup, access, level))
                    }
                    _ => format!("bitcast<vec4u>({})", self.filtered(lookup, access)),
                }
            }
        };
        let Some(Value(first)) = results.first() else { return };
        self.line(format!("let r{first} = {words};"));
        self.unpack(results, &format!("r{first}"));
    }

    /// A level's width, height, and depth or layers.
    fn extent(&mut self, lookup: &Lookup, access: Access, level: Value) -> String {
        let (texture, level) = (format!("t{}", lookup.sampler), self.word(level));
        let halved =
            |axes| format!("max(textureDimensions({texture}) >> vec{axes}u(min({level}, 31u)), vec{axes}u(1u))");
        match access.shape {
            Shape::Volume => halved(3),
            Shape::FlatArray => format!("vec3u({}, textureNumLayers({texture}))", halved(2)),
            Shape::Flat | Shape::Cube => format!("vec3u({}, 1u)", halved(2)),
        }
    }

    fn fetch(&mut self, lookup: &Lookup, access: Access, level: Value) -> String {
        let (texture, extent, level) =
            (format!("t{}", lookup.sampler), self.extent(lookup, access, level), self.word(level));
        let mut part =
            |values: &[Value], axis: usize| values.get(axis).map_or("0u".to_owned(), |&value| self.word(value));
        let place = vector(
            (0..3).map(|axis| format!("opaque({}) + {}", part(&lookup.coordinates, axis), part(&lookup.offset, axis))),
        );
        let held = format!("min({place}, {extent} - 1u)");
        let arguments = match access.shape {
            Shape::Volume => held,
            Shape::FlatArray => format!("{held}.xy, {held}.z"),
            Shape::Flat | Shape::Cube => format!("{held}.xy"),
        };
        let last = format!("(textureNumLevels({texture}) - 1u)");
        let texel = format!("textureLoad({texture}, {arguments}, min({level}, {last}))");
        format!("select(vec4f(), {texel}, all({place} < {extent}) & ({level} <= {last}))")
    }

    fn filtered(&mut self, lookup: &Lookup, access: Access) -> String {
        let is_array = access.shape == Shape::FlatArray;
        let coordinates = &lookup.coordinates[..lookup.coordinates.len() - usize::from(is_array)];
        let mut arguments = format!("t{0}, s{0}, {1}", lookup.sampler, self.floats(coordinates));
        if is_array {
            arguments += &format!(", i32(max({} + 0.5, 0.0))", self.float(lookup.coordinates[2]));
        }
        // GLSL makes an offset a constant, and WGSL holds it to this range.
        let constant =
            |&value: &Value| if let Op::Const(word) = self.function.op(value) { (word as i32).clamp(-8, 7) } else { 0 };
        let offsets = lookup.offset.iter().map(|value| format!("{}i", constant(value)));
        let offset = if lookup.offset.is_empty() { String::new() } else { format!(", {}", vector(offsets)) };
        let filtering = access.filtering;
        let [across, up] = match &lookup.level {
            _ if filtering.mipmap.is_none() && filtering.magnify == filtering.minify => {
                return format!("textureSampleLevel({arguments}, 0f{offset})");
            }
            &Level::Explicit(level) => {
                return format!("textureSampleLevel({arguments}, {}{offset})", self.float(level));
            }
            Level::Gradients { x, y } => [self.floats(x), self.floats(y)],
            Level::Automatic { bias } => [Axis::X, Axis::Y].map(|axis| {
                let scale =
                    bias.map_or(String::new(), |bias| format!(" * exp2(bitcast<f32>(opaque({})))", self.word(bias)));
                vector(coordinates.iter().map(|&value| self.derivative(axis, value))) + &scale
            }),
        };
        format!("textureSampleGrad({arguments}, {across}, {up}{offset})")
    }

    fn floats(&mut self, values: &[Value]) -> String {
        vector(values.iter().map(|&value| self.float(value)))
    }
}
