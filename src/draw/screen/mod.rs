//! Passes on the CPU. There are no triangles here: a kernel's words go straight into the picture.

pub(crate) mod entry;
mod groups;

use glam::Vec4;

use super::kernels::{self, Accesses, Textures, Variants};
use super::{Alpha, Device, Fault, Format, Inputs, Texture};
use crate::Result;
use crate::exec::Engine;
use crate::exec::grid::{Arguments, GridKernel};
use crate::frame::{Lattice, Rgba8};
use crate::glsl::{Shader, Stage};
use entry::{Destination, Encoding};
use groups::{Rows, Texel};

#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    engine: Engine,
}

pub struct Pass {
    shader: Shader,
    alpha: Alpha,
    kernels: Variants<(Encoding, Destination, Accesses), GridKernel>,
}

impl Cpu {
    pub fn new(engine: Engine) -> Self {
        Self { engine }
    }

    fn shade<T: Texel>(
        &self,
        pass: &Pass,
        inputs: &Inputs<Texture>,
        lattice: &Lattice,
        destination: Destination,
        out: &mut [T],
    ) -> Result<(), Fault> {
        assert_eq!(out.len(), lattice.samples.area());
        let shader = &pass.shader;
        let textures = Textures::new(shader, |sampler| *inputs.textures.get(sampler)?);
        let key = (T::ENCODING, destination, textures.accesses());
        let compile = || {
            GridKernel::compile(&entry::program(shader, key.0, key.1), &kernels::expander(shader, &key.2), self.engine)
        };
        let kernel = pass.kernels.get(&key, compile)?;
        let arguments = Arguments {
            size: lattice.samples,
            uniforms: &textures.words(shader, inputs.uniforms, &entry::extras(lattice, inputs.varyings)),
            buffers: &textures.buffers(),
            editions: &textures.editions(),
        };
        let is_texture = destination == Destination::Texture;
        let rows = Rows {
            width: lattice.samples.width as usize,
            top_first: !is_texture,
            keeps_discarded: is_texture && shader.discarded.is_some(),
        };
        kernel.draw(arguments, |draw| rows.shade(draw, out)).map_err(|runaway| Fault::Runaway {
            line: runaway.line,
            stage: Stage::Fragment,
            program: 0,
        })
    }
}

impl Device for Cpu {
    type Pass = Pass;
    type Texture = Texture;

    fn pass(&self, shader: Shader, alpha: Alpha) -> Pass {
        Pass { shader, alpha, kernels: Variants::default() }
    }

    fn upload(&self, texture: Texture) -> Result<Texture> {
        Ok(texture)
    }

    fn generate_mipmaps(&self, texture: &mut Texture) -> Result<()> {
        texture.generate_mipmaps();
        Ok(())
    }

    fn render(&self, pass: &Pass, inputs: &Inputs<Texture>, target: &mut Texture, layer: u32) -> Result<(), Fault> {
        let (lattice, format) = (Lattice::pixels(target.size(0)), target.format());
        let words = target.layer_mut(0, layer);
        match format {
            Format::Float => {
                self.shade::<Vec4>(pass, inputs, &lattice, Destination::Texture, bytemuck::cast_slice_mut(words))
            }
            _ => self.shade::<Rgba8>(pass, inputs, &lattice, Destination::Texture, bytemuck::cast_slice_mut(words)),
        }
    }

    fn pixels(&self, pass: &Pass, inputs: &Inputs<Texture>, lattice: &Lattice, out: &mut [Rgba8]) -> Result<(), Fault> {
        self.shade(pass, inputs, lattice, Destination::Picture(pass.alpha), out)
    }

    fn colors(&self, pass: &Pass, inputs: &Inputs<Texture>, lattice: &Lattice, out: &mut [Vec4]) -> Result<(), Fault> {
        self.shade(pass, inputs, lattice, Destination::Picture(pass.alpha), out)
    }
}
