//! What every stage does with a shader: wrap it in an entry function, specialise it to its textures, and bind it.

use std::cell::RefCell;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::{Sampler, Texture};
use crate::Result;
use crate::exec::{Bound, Engine, Kernel, Workspace};
use crate::glsl::{Shader, Varying};
use crate::ir::sampling::{self, Access, Descriptor};
use crate::ir::{Builder, Lookup, Program, Value};

/// The textures of one stage, by sampler.
pub(super) struct Textures<'a>(SmallVec<[Option<(&'a Texture, Sampler)>; 4]>);

pub(crate) type Accesses = SmallVec<[Option<Access>; 4]>;

impl<'a> Textures<'a> {
    /// Leaves out those that the shader does not read, or could not.
    pub fn new(shader: &Shader, bound: impl Fn(usize) -> Option<(&'a Texture, Sampler)>) -> Self {
        let usable = shader.samplers.iter().enumerate().map(|(index, declared)| {
            bound(index)
                .filter(|(texture, _)| declared.is_used && texture.shape() == declared.shape && texture.samples() == 1)
        });
        Self(usable.collect())
    }

    pub fn accesses(&self) -> Accesses {
        self.0.iter().map(|bound| bound.map(|(texture, sampler)| texture.access(&sampler))).collect()
    }

    pub fn bind(&self, kernel: &'a Kernel, shader: &Shader, uniforms: &[u32], extras: &[f32]) -> Bound<'a> {
        if self.0.is_empty() && extras.is_empty() {
            return kernel.bind(&uniforms[..uniforms.len().min(shader.uniform_words as usize)], &[]);
        }
        kernel.bind(&self.words(shader, uniforms, extras), &self.buffers())
    }

    /// A kernel's uniform words are the shader's own, then a descriptor for each sampler, then the stage's `extras`.
    pub fn words(&self, shader: &Shader, uniforms: &[u32], extras: &[f32]) -> SmallVec<[u32; 128]> {
        let own = shader.uniform_words as usize;
        let mut words = SmallVec::from_slice(&uniforms[..own.min(uniforms.len())]);
        words.resize(own, 0);
        for bound in &self.0 {
            let descriptor = bound.map(|(texture, sampler)| texture.descriptor(&sampler)).unwrap_or_default();
            words.extend_from_slice(bytemuck::cast_slice(&[descriptor]));
        }
        words.extend_from_slice(bytemuck::cast_slice(extras));
        words
    }

    pub fn buffers(&self) -> SmallVec<[&'a [u32]; 4]> {
        self.0.iter().map(|bound| bound.map_or(&[][..], |(texture, sampler)| texture.buffer(&sampler))).collect()
    }

    pub fn editions(&self) -> SmallVec<[u64; 4]> {
        self.0.iter().map(|bound| bound.map_or(0, |(texture, _)| texture.edition())).collect()
    }
}

/// The function around a shader's `main`, while it is being written.
pub(crate) struct Entry<'a> {
    pub b: Builder,
    shader: &'a Shader,
}

impl<'a> Entry<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        Self { b: Builder::new(), shader }
    }

    /// Where the stage's own uniform words begin.
    pub fn first_extra(shader: &Shader) -> u32 {
        shader.uniform_words + shader.samplers.len() as u32 * Descriptor::WORDS
    }

    pub fn extra(&self, word: u32) -> Value {
        self.b.uniform(Self::first_extra(self.shader) + word)
    }

    pub fn set(&self, input: &Varying, words: impl IntoIterator<Item = Value>) {
        for (word, value) in (0..input.ty.words()).zip(words) {
            self.b.store(input.variable, input.offset + word, value);
        }
    }

    /// Does nothing if the shader has no such input.
    pub fn set_builtin(&self, name: &str, words: impl IntoIterator<Item = Value>) {
        if let Some(input) = self.shader.inputs.iter().find(|input| input.name == name) {
            self.set(input, words);
        }
    }

    pub fn call_main(&self) {
        self.b.call(self.shader.program.entry(), Vec::new(), 0);
    }

    pub fn get(&self, output: &Varying, word: u32) -> Value {
        self.b.load(output.variable, output.offset + word)
    }

    /// What the shader wrote for the colour attachment at `location`.
    pub fn color(&self, location: u32) -> Option<[Value; 4]> {
        let (output, element) = color_output(self.shader, location)?;
        let rows = output.ty.rows;
        Some([0, 1, 2, 3].map(|channel| match channel < rows {
            true => self.get(output, element * rows + channel),
            false => self.b.constant(f32::from(channel == 3)),
        }))
    }

    pub fn is_discarded(&self) -> Value {
        self.shader.discarded.map_or(self.b.constant(false), |flag| self.b.is_nonzero(self.b.load(flag, 0)))
    }

    /// From 0 to 1; NaN gives 0.
    pub fn saturate(&self, channel: Value) -> Value {
        self.b.min_or_second(self.b.max_or_second(channel, 0.0), 1.0)
    }

    /// One word of four bytes, red first in memory, each rounded to the nearest level.
    pub fn pack(&self, color: [Value; 4]) -> Value {
        // Floats this large are whole numbers, so the sum's low byte is the rounded level.
        const WHOLE: f32 = (1 << 23) as f32;
        let b = &self.b;
        let [red, green, blue, alpha] = color.map(|channel| b.mul_add(self.saturate(channel), 255.0, WHOLE));
        let low = b.bit_or(b.bit_xor(red, b.bit_xor(b.shift_left(alpha, 24), WHOLE)), b.shift_left(green, 8));
        b.bit_or(low, b.shift_left(blue, 16))
    }

    pub fn finish(self, outputs: impl IntoIterator<Item = Value>) -> Program {
        (0..).zip(outputs).for_each(|(slot, value)| self.b.output(slot, value));
        let mut program = self.shader.program.clone();
        program.add_function(self.b.finish(Vec::new()));
        program
    }
}

/// The output that is written to `location`, and which of its elements.
pub(super) fn color_output(shader: &Shader, location: u32) -> Option<(&Varying, u32)> {
    let mut colors = shader.outputs.iter().filter(|output| output.is_used && !output.name.starts_with("gl_FragDepth"));
    colors.find_map(|output| {
        let element = location.checked_sub(output.location.unwrap_or(0))?;
        (element < output.ty.array_len.unwrap_or(1)).then_some((output, element))
    })
}

pub(super) fn expander(shader: &Shader, accesses: &Accesses) -> impl Fn(&Builder, &Lookup) -> [Value; 4] + Sync {
    |b, lookup| {
        let descriptor = shader.uniform_words + lookup.sampler * Descriptor::WORDS;
        sampling::expand(b, lookup, accesses[lookup.sampler as usize], descriptor)
    }
}

pub(super) fn compile(program: &Program, shader: &Shader, accesses: &Accesses, engine: Engine) -> Result<Kernel> {
    Kernel::compile(program, &expander(shader, accesses), engine)
}

/// The few specialisations of one shader, each made once. A list that only grows, so that readers take no lock.
pub(crate) struct Variants<K, V>(OnceLock<Box<Variant<K, V>>>);

struct Variant<K, V> {
    key: K,
    value: OnceLock<Result<V>>,
    rest: Variants<K, V>,
}

impl<K, V> Default for Variants<K, V> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<K: Clone + PartialEq, V> Variants<K, V> {
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<&V> {
        let mut list = self;
        loop {
            let new = || Box::new(Variant { key: key.clone(), value: OnceLock::new(), rest: Self::default() });
            let variant = list.0.get_or_init(new);
            if variant.key == *key {
                return variant.value.get_or_init(make).as_ref().map_err(Clone::clone);
            }
            list = &variant.rest;
        }
    }
}

/// `work` must not call rayon, which could start another task on this thread.
pub(super) fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());
    WORKSPACE.with_borrow_mut(work)
}
