//! Reads attributes and runs the vertex shader.

use glam::Vec4;

use super::Each;
use super::assembly::Piece;
use super::clip::Projection;
use super::columns::{Block, Columns};
use super::simd::{self, WIDEST};
use crate::Result;
use crate::draw::kernels::{Accesses, Textures, with_workspace};
use crate::draw::program::rows;
use crate::draw::{Attribute, AttributeArray, Component, Draw, Fault, Reading};
use crate::exec::{Bound, Kernel, LANES, Row};
use crate::glsl::Stage;

/// Entries in the table that finds a vertex which was seen before: more than a chunk usually has.
const RECENT: usize = 4096;

/// The shaded vertices of some pieces of one draw. Its memory serves one draw after another.
#[derive(Default)]
pub struct Vertices {
    /// For each corner of each primitive, its vertex here.
    pub corners: Vec<u32>,
    /// In clip space, with the planes that each is outside of.
    pub positions: Vec<Block>,
    pub outside: Vec<u8>,
    pub point_sizes: Vec<f32>,
    /// Each vertex's index and instance.
    names: Vec<[u32; 2]>,
    /// Guesses, by index, at a place in `names`. They are checked, so they are never cleared.
    recent: Vec<u32>,
    inputs: Vec<Row>,
    outputs: Vec<Row>,
}

impl Vertices {
    /// Adds the vertices to `blocks`, as [`Geometry`](super::geometry::Geometry) holds them.
    pub fn shade(
        &mut self,
        draw: &Draw,
        pieces: &[Piece],
        projection: &Projection,
        blocks: &mut Vec<Block>,
    ) -> Result<(), Fault> {
        self.gather(draw, pieces);
        let (Self { positions, outside, point_sizes, names, inputs, outputs, .. }, program) = (self, &draw.program);
        let kernel = bind(draw, |accesses| program.vertex_kernel(accesses))?;
        let (kernel, stride) = (kernel.for_groups(names.len().div_ceil(LANES)), program.varyings.blocks());
        grow(inputs, rows::FIRST_ATTRIBUTE + 4 * program.attributes().len());
        grow(outputs, rows::FIRST_VARYING + 4 * (stride - 1));
        positions.clear();
        outside.clear();
        point_sizes.clear();
        blocks.reserve(stride * names.len().next_multiple_of(WIDEST));
        for names in names.chunks(LANES) {
            run(draw, kernel, names, inputs, outputs)?;
            point_sizes.extend_from_slice(bytemuck::cast_slice(&outputs[rows::POINT_SIZE].0[..names.len()]));
            simd::run(
                #[inline(always)]
                || {
                    for part in 0..names.len().div_ceil(WIDEST) {
                        let (clip, mut planes) = (Columns::of_rows(outputs, part), [0; WIDEST]);
                        for (lane, planes) in planes.iter_mut().enumerate() {
                            *planes = projection.outside(Vec4::from_array(clip.get(lane)));
                        }
                        positions.extend_from_slice(&clip.blocks());
                        outside.extend_from_slice(&planes);
                        let corners = Columns::<4>::of(
                            #[inline(always)]
                            |lane| projection.corner(Vec4::from_array(clip.get(lane))),
                        );
                        blocks.extend_from_slice(&corners.blocks());
                        for varyings in outputs[rows::FIRST_VARYING..].chunks(4).take(stride - 1) {
                            blocks.extend_from_slice(&Columns::of_rows(varyings, part).blocks());
                        }
                    }
                },
            );
        }
        outside.truncate(names.len());
        Ok(())
    }

    /// Lists the vertices, each once as far as the table remembers.
    fn gather(&mut self, draw: &Draw, pieces: &[Piece]) {
        let Self { corners, names, recent, .. } = self;
        corners.clear();
        names.clear();
        recent.resize(RECENT, 0);
        for piece in pieces {
            let (first, mut count) = (corners.len(), names.len());
            piece.list_corners(draw, corners);
            names.resize(count + corners.len() - first, [0; 2]);
            let (slots, recent) = (names.as_mut_slice(), &mut recent[..RECENT]);
            for corner in &mut corners[first..] {
                let (name, place) = ([*corner, piece.instance], &mut recent[*corner as usize % RECENT]);
                if *place as usize >= count || slots[*place as usize] != name {
                    (slots[count], *place) = (name, count as u32);
                    count += 1;
                }
                *corner = *place;
            }
            names.truncate(count);
        }
    }
}

/// A kernel of the vertex shader, with the draw's uniforms and textures.
pub fn bind<'a>(draw: &'a Draw, kernel: impl FnOnce(Accesses) -> Result<&'a Kernel>) -> Result<Bound<'a>> {
    let shader = draw.program.vertex();
    let bound = |sampler: usize| draw.textures.get(sampler)?.as_ref().map(|it| (&*it.texture, it.sampler));
    let textures = Textures::new(shader, bound);
    Ok(textures.bind(kernel(textures.accesses())?, shader, &draw.uniforms, &[]))
}

/// Shades one vertex in each lane. `names` has their indices and instances.
pub fn run(
    draw: &Draw,
    kernel: &Bound,
    names: &[[u32; 2]],
    inputs: &mut [Row],
    outputs: &mut [Row],
) -> Result<(), Fault> {
    load(draw, names, inputs);
    with_workspace(|workspace| kernel.run(workspace, inputs, outputs, names.len())).map_err(|runaway| Fault::Runaway {
        line: runaway.line,
        stage: Stage::Vertex,
        program: draw.program.id(),
    })
}

pub fn grow(rows: &mut Vec<Row>, len: usize) {
    rows.resize(len.max(rows.len()), Row::ZERO);
}

/// Spare lanes run too, so they repeat the first rather than hold something that might loop for ever.
#[inline]
fn pad(rows: &mut [Row], lanes: usize) {
    for Row(row) in rows {
        let first = row[0];
        row[lanes..].fill(first);
    }
}

fn load(draw: &Draw, names: &[[u32; 2]], inputs: &mut [Row]) {
    for (lane, &name) in names.iter().enumerate() {
        [inputs[rows::VERTEX_ID].0[lane], inputs[rows::INSTANCE_ID].0[lane]] = name;
    }
    pad(&mut inputs[..rows::FIRST_ATTRIBUTE], names.len());
    let slots = draw.program.attributes().iter().zip(inputs[rows::FIRST_ATTRIBUTE..].chunks_mut(4));
    for (index, (slot, rows)) in slots.enumerate() {
        let rows = &mut rows[..draw.program.vertex().inputs[slot.input].ty.rows as usize];
        let (mut constant, mut fetched) = ([0, 0, 0, 1f32.to_bits()], 0);
        match draw.attributes.get(index) {
            Some(Attribute::Constant(words)) => constant = *words,
            Some(Attribute::Array(array)) => {
                fetched = rows.len().min(array.components.into());
                array.fetch(names, &mut rows[..fetched]);
                pad(&mut rows[..fetched], names.len());
                constant[3] = if array.reading == Reading::Integer { 1 } else { constant[3] };
            }
            None => {}
        }
        rows.iter_mut().zip(constant).skip(fetched).for_each(|(row, word)| row.0.fill(word));
    }
}

impl AttributeArray {
    fn fetch(&self, names: &[[u32; 2]], rows: &mut [Row]) {
        let integer = |value: i64, largest: u32| match self.reading {
            Reading::Float => (value as f32).to_bits(),
            Reading::Normalized => (value as f32 / largest as f32).max(-1.0).to_bits(),
            Reading::Integer => value as u32,
        };
        macro_rules! integers {
            ($type:ty) => {
                self.fetch_as(names, rows, |bytes| integer(<$type>::from_le_bytes(bytes).into(), <$type>::MAX as u32))
            };
        }
        match self.component {
            Component::F32 => self.fetch_as(names, rows, u32::from_le_bytes),
            Component::F16 => self.fetch_as(names, rows, |bytes| half::f16::from_le_bytes(bytes).to_f32().to_bits()),
            Component::I8 => integers!(i8),
            Component::U8 => integers!(u8),
            Component::I16 => integers!(i16),
            Component::U16 => integers!(u16),
            Component::I32 => integers!(i32),
            Component::U32 => integers!(u32),
            Component::I10 | Component::U10 => {
                let is_signed = self.component == Component::I10;
                for (row, (shift, bits)) in rows.chunks_mut(1).zip([(0, 10), (10, 10), (20, 10), (30, 2)]) {
                    self.fetch_as(names, row, |bytes| {
                        let raised = u32::from_le_bytes(bytes) << (32 - shift - bits);
                        let field = if is_signed { i64::from(raised as i32) } else { raised.into() } >> (32 - bits);
                        integer(field, (1 << (bits - u32::from(is_signed))) - 1)
                    });
                }
            }
        }
    }

    fn fetch_as<const BYTES: usize>(&self, names: &[[u32; 2]], rows: &mut [Row], word: impl Fn([u8; BYTES]) -> u32) {
        let buffer = self.buffer.get(self.offset..).unwrap_or_default();
        let block = |[index, instance]: [u32; 2]| {
            let element = instance.checked_div(self.divisor).unwrap_or(index) as usize;
            let components = buffer.get(element.saturating_mul(self.stride)..).unwrap_or_default().as_chunks().0;
            match components.first_chunk::<4>() {
                Some(whole) => whole.each(&word),
                None => [0, 1, 2, 3].map(|component| components.get(component).map_or(0, |&bytes| word(bytes))),
            }
        };
        for (part, names) in names.chunks(WIDEST).enumerate() {
            let mut blocks = [[0; 4]; WIDEST];
            blocks.iter_mut().zip(names).for_each(|(words, &name)| *words = block(name));
            for (row, words) in rows.iter_mut().zip(Columns::gather(|lane| blocks[lane]).0) {
                row.0.as_chunks_mut().0[part] = words;
            }
        }
    }
}
