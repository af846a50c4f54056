//! Texture lookups.

use spirv::{ImageOperands, Op};

use super::function::Lowering;
use super::module::{Id, Shape};
use super::{Result, unsupported};
use crate::glsl::SamplerShape;
use crate::ir::{Level, Lookup, Query, Value};

impl Lowering<'_> {
    pub fn lookup(&mut self, op: Op, ty: Id, operands: &[u32]) -> Result<Vec<Value>> {
        let (b, (sampler_type, sampler)) = (self.b, self.typed(operands[0])?);
        let Shape::Sampler(wanted) = *self.module.shape(sampler_type) else { return unsupported("this is no sampler") };
        let lookup = self.question(op, wanted.shape, &operands[1..])?;
        let len = self.module.words(ty)? as usize;
        // A parameter may be any sampler of its type. Inlining leaves one.
        let mut results = self.zeros(ty)?;
        for (number, &(word, candidate)) in self.globals.samplers.iter().enumerate() {
            if candidate == wanted && self.globals.shader.samplers[number].is_used {
                let sample = || b.sample(Lookup { sampler: number as u32, ..lookup.clone() })[..len].to_vec();
                results = b.branch(b.int_equal(sampler[0], word), sample, || results.clone());
            }
        }
        Ok(results)
    }

    fn question(&self, op: Op, shape: SamplerShape, operands: &[u32]) -> Result<Lookup> {
        let b = self.b;
        let (query, is_projected, has_reference) = match op {
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => (Query::Filtered, false, false),
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => (Query::Filtered, false, true),
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (Query::Filtered, true, false),
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => (Query::Filtered, true, true),
            Op::ImageFetch => (Query::Fetch, false, false),
            Op::ImageQuerySizeLod => (Query::Size, false, false),
            _ => return unsupported("only the texture functions of GLSL ES 3.00 are supported"),
        };
        let mut operands = operands.iter().copied();
        let first = self.words(operands.next().unwrap_or_default())?;
        let level =
            if query == Query::Filtered { Level::Automatic { bias: None } } else { Level::Explicit(b.constant(0)) };
        let mut lookup =
            Lookup { sampler: 0, query, coordinates: Vec::new(), level, offset: Vec::new(), reference: None };
        if query == Query::Size {
            return Ok(Lookup { level: Level::Explicit(first[0]), ..lookup });
        }
        let count = if shape == SamplerShape::Flat { 2 } else { 3 };
        let projected = |x: Value| if is_projected { b.div(x, first[count]) } else { x };
        lookup.coordinates = first[..count].iter().map(|&x| projected(x)).collect();
        if has_reference {
            lookup.reference = Some(projected(self.words(operands.next().unwrap_or_default())?[0]));
        }
        let present = ImageOperands::from_bits_retain(operands.next().unwrap_or(0));
        let mut next = || Ok(self.words(operands.next().unwrap_or_default())?.to_vec());
        if present.contains(ImageOperands::BIAS) {
            lookup.level = Level::Automatic { bias: Some(next()?[0]) };
        } else if present.contains(ImageOperands::LOD) {
            lookup.level = Level::Explicit(next()?[0]);
        } else if present.contains(ImageOperands::GRAD) {
            lookup.level = Level::Gradients { x: next()?, y: next()? };
        }
        if present.intersects(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET) {
            lookup.offset = next()?;
        }
        Ok(lookup)
    }
}
