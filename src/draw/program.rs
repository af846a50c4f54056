//! A vertex shader and a fragment shader, linked, and the kernels that run them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::RenderTarget;
use super::kernels::{self, Accesses, Entry, Variants, color_output};
use crate::exec::{Engine, Kernel};
use crate::glsl::{Shader, Varying};
use crate::ir::Value;
use crate::{Error, Result};

/// One attribute's place in the vertex shader: an input, and a column of it if it is a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub input: usize,
    pub column: u32,
}

/// One word of one of the vertex shader's outputs. With no such output it is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputWord {
    pub output: Option<usize>,
    pub word: u32,
}

pub struct Program {
    id: u64,
    vertex: Arc<Shader>,
    fragment: Arc<Shader>,
    engine: Engine,
    attributes: Vec<Slot>,
    /// Indices of a vertex output and the fragment input that it feeds, with the flat ones last.
    links: Vec<(usize, usize)>,
    pub(super) varyings: Varyings,
    /// One bit for each colour attachment that is written.
    pub(super) colors: u8,
    pub(super) writes_depth: bool,
    vertex_kernels: Variants<Accesses, Kernel>,
    capture_kernels: Variants<(Accesses, Vec<OutputWord>), Kernel>,
    fragment_kernels: Variants<(Accesses, u8), Kernel>,
}

/// The words that a vertex hands on: `gl_PointCoord` if it is read, the other smooth ones, then the flat ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Varyings {
    pub point_coord: usize,
    pub smooth: usize,
    pub all: usize,
}

impl Varyings {
    /// How many blocks of four words a vertex takes in the rasteriser: one for its place, and then these.
    #[inline]
    pub fn blocks(self) -> usize {
        1 + self.all.div_ceil(4)
    }
}

/// The rows of the two kernels.
pub(super) mod rows {
    /// Vertex inputs. Each attribute has four rows.
    pub const VERTEX_ID: usize = 0;
    pub const INSTANCE_ID: usize = 1;
    pub const FIRST_ATTRIBUTE: usize = 2;

    /// Vertex outputs, after `gl_Position`.
    pub const POINT_SIZE: usize = 4;
    /// Fragment inputs, which begin with `gl_FragCoord`.
    pub const FRAG_COORD_Z: usize = 2;
    pub const FRONT_FACING: usize = 4;
    /// Vertex outputs and fragment inputs.
    pub const FIRST_VARYING: usize = 5;

    /// Fragment outputs. Each colour attachment has four rows, of which a packed one uses the first.
    pub const DISCARDED: usize = 0;
    pub const DEPTH: usize = 1;
    pub const FIRST_COLOR: usize = 2;
}

fn used<'a>(varyings: &'a [Varying], prefix: &str) -> Option<&'a Varying> {
    varyings.iter().find(|varying| varying.is_used && varying.name.starts_with(prefix))
}

/// Those that are used and not built in.
fn own(varyings: &[Varying]) -> impl Iterator<Item = (usize, &Varying)> {
    varyings.iter().enumerate().filter(|(_, varying)| varying.is_used && !varying.name.starts_with("gl_"))
}

fn links(vertex: &Shader, fragment: &Shader) -> Result<Vec<(usize, usize)>> {
    let link = |(index, input): (usize, &Varying)| {
        let name = &input.name;
        match vertex.outputs.iter().position(|output| output.name == *name) {
            Some(output) if vertex.outputs[output].ty == input.ty => Ok((output, index)),
            Some(_) => Err(Error::failed(format!("`{name}` has different types in the vertex and fragment shaders"))),
            None => Err(Error::failed(format!(
                "the fragment shader reads `{name}`, which the vertex shader does not declare"
            ))),
        }
    };
    let mut links = own(&fragment.inputs).map(link).collect::<Result<Vec<_>>>()?;
    links.sort_by_key(|&(_, input)| fragment.inputs[input].is_flat);
    Ok(links)
}

impl Program {
    /// Matches varyings by name. Code is generated at the first draw that needs it.
    pub fn link(vertex: Arc<Shader>, fragment: Arc<Shader>, engine: Engine) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let links = links(&vertex, &fragment)?;
        let point_coord = used(&fragment.inputs, "gl_PointCoord").map_or(0, |_| 2);
        let mut varyings = Varyings { point_coord, smooth: point_coord, all: point_coord };
        for input in links.iter().map(|&(_, input)| &fragment.inputs[input]) {
            varyings.all += input.ty.words() as usize;
            varyings.smooth = if input.is_flat { varyings.smooth } else { varyings.all };
        }
        let columns = |(input, varying): (usize, &Varying)| {
            (0..varying.ty.words() / varying.ty.rows).map(move |column| Slot { input, column })
        };
        let written =
            (0..RenderTarget::MAX_COLORS as u32).filter(|&location| color_output(&fragment, location).is_some());
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            attributes: own(&vertex.inputs).flat_map(columns).collect(),
            colors: written.fold(0, |bits, location| bits | 1 << location),
            writes_depth: used(&fragment.outputs, "gl_FragDepth").is_some(),
            vertex_kernels: Variants::default(),
            capture_kernels: Variants::default(),
            fragment_kernels: Variants::default(),
            vertex,
            fragment,
            engine,
            links,
            varyings,
        })
    }

    /// Tells it from every other program, in a [`Fault`](super::Fault).
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn vertex(&self) -> &Shader {
        &self.vertex
    }

    pub fn fragment(&self) -> &Shader {
        &self.fragment
    }

    /// The attributes that the vertex shader uses.
    pub fn attributes(&self) -> &[Slot] {
        &self.attributes
    }

    /// An entry function that has set the vertex shader's inputs and called it.
    fn vertex_entry(&self) -> Entry<'_> {
        let entry = Entry::new(&self.vertex);
        entry.set_builtin("gl_VertexID", inputs(&entry, rows::VERTEX_ID));
        entry.set_builtin("gl_InstanceID", inputs(&entry, rows::INSTANCE_ID));
        for (index, slot) in self.attributes.iter().enumerate() {
            let input = &self.vertex.inputs[slot.input];
            let first = input.offset + slot.column * input.ty.rows;
            for (row, value) in (0..input.ty.rows).zip(inputs(&entry, rows::FIRST_ATTRIBUTE + 4 * index)) {
                entry.b.store(input.variable, first + row, value);
            }
        }
        entry.call_main();
        entry
    }

    /// Its output rows are the `wanted` words.
    pub(super) fn capture_kernel(&self, accesses: Accesses, wanted: &[OutputWord]) -> Result<&Kernel> {
        let key = (accesses, wanted.to_vec());
        self.capture_kernels.get(&key, || {
            let (shader, entry) = (&self.vertex, self.vertex_entry());
            let value = |&OutputWord { output, word }| {
                output.map_or(entry.b.constant(0), |output| entry.get(&shader.outputs[output], word))
            };
            let outputs: Vec<_> = wanted.iter().map(value).collect();
            kernels::compile(&entry.finish(outputs), shader, &key.0, self.engine)
        })
    }

    pub(super) fn vertex_kernel(&self, accesses: Accesses) -> Result<&Kernel> {
        self.vertex_kernels.get(&accesses, || {
            let (shader, entry) = (&self.vertex, self.vertex_entry());
            let b = &entry.b;
            let builtin = |name, word| used(&shader.outputs, name).map_or(b.constant(0.0), |out| entry.get(out, word));
            let mut outputs: Vec<_> = (0..4).map(|word| builtin("gl_Position", word)).collect();
            outputs.push(builtin("gl_PointSize", 0));
            outputs.resize(rows::FIRST_VARYING + self.varyings.point_coord, b.constant(0.0));
            for output in self.links.iter().map(|&(output, _)| &shader.outputs[output]) {
                outputs.extend((0..output.ty.words()).map(|word| entry.get(output, word)));
            }
            kernels::compile(&entry.finish(outputs), shader, &accesses, self.engine)
        })
    }

    /// `packed` has a bit for each colour attachment whose colour is wanted as four bytes. The kernel's extra uniform
    /// words are the scale of `gl_FragCoord`.
    pub(super) fn fragment_kernel(&self, accesses: Accesses, packed: u8) -> Result<&Kernel> {
        let key = (accesses, packed);
        self.fragment_kernels.get(&key, || {
            let shader = &self.fragment;
            let entry = Entry::new(shader);
            let b = &entry.b;
            let position = [0, 1].map(|axis| b.mul(b.input(axis), entry.extra(axis)));
            entry.set_builtin("gl_FragCoord", position.into_iter().chain(inputs(&entry, 2)));
            entry.set_builtin("gl_FrontFacing", inputs(&entry, rows::FRONT_FACING));
            let mut row = rows::FIRST_VARYING;
            let linked = self.links.iter().map(|&(_, input)| &shader.inputs[input]);
            for input in used(&shader.inputs, "gl_PointCoord").into_iter().chain(linked) {
                entry.set(input, inputs(&entry, row));
                row += input.ty.words() as usize;
            }
            entry.call_main();
            let zero = b.constant(0);
            let depth = used(&shader.outputs, "gl_FragDepth").map_or(zero, |out| entry.saturate(entry.get(out, 0)));
            let mut outputs = vec![b.word_of(entry.is_discarded()), depth];
            for location in 0..u8::BITS - self.colors.leading_zeros() {
                let color = entry.color(location).unwrap_or([zero; 4]);
                outputs.extend(if packed >> location & 1 == 1 { [entry.pack(color), zero, zero, zero] } else { color });
            }
            kernels::compile(&entry.finish(outputs), shader, &key.0, self.engine)
        })
    }
}

/// The input rows from `first` on.
fn inputs<'a>(entry: &'a Entry, first: usize) -> impl Iterator<Item = Value> + 'a {
    (first as u32..).map(|row| entry.b.input(row))
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Program({})", self.id)
    }
}
