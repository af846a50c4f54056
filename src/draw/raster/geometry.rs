//! Turns one chunk's primitives into triangles in the window, sorted into bands.

use std::cell::Cell;

use glam::{IVec2, Vec2, Vec4};
use smallvec::SmallVec;

use super::Each;
use super::assembly::Chunk;
use super::bins::{Bins, Item};
use super::clip::{Corner, NOT_FINITE, Projection};
use super::columns::{Block, Columns, padded};
use super::coverage::{self, SUBPIXELS};
use super::simd::{self, WIDEST};
use super::surface::Layout;
use super::triangle::{Corners, Facing};
use super::vertex::Vertices;
use crate::draw::{Command, Draw, Fault, Rect, State};

/// In the pixels that shaders see: what desktop browsers allow.
pub const POINT_SIZES: [f32; 2] = [1.0, 1024.0];
/// Half the side of a point in the target's pixels, at most: the room around the guard band.
const WIDEST_REACH: f32 = 4096.0;

pub struct Geometry {
    /// In sets of sixteen: each one's [`Corner`], then each one's first four varyings, and so on. A vertex is named by
    /// the place of its corner.
    pub vertices: Vec<Block>,
    pub bins: Bins,
}

/// Memory that serves one chunk after another.
#[derive(Default)]
struct Scratch {
    shaded: Vertices,
    listed: Vec<(Item, Rect)>,
}

impl Geometry {
    pub fn build(commands: &[Command], chunk: &Chunk, layout: &Layout) -> Result<Self, Fault> {
        thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        let (mut scratch, mut vertices) = (SCRATCH.take().unwrap_or_default(), Vec::new());
        let Scratch { shaded, listed } = &mut *scratch;
        listed.clear();
        for pieces in chunk.chunk_by(|a, b| a.command == b.command) {
            let command = pieces[0].command as u32;
            let draw = match &commands[command as usize] {
                Command::Draw(draw) => draw,
                Command::Clear(clear) => {
                    let whole = Rect::from(layout.size);
                    let area = whole.intersection(clear.scissor.unwrap_or(whole));
                    listed.extend((!area.is_empty()).then_some((Item { command, corners: [0; 3] }, area)));
                    continue;
                }
            };
            let area = drawn_area(&draw.state, layout);
            if area.is_empty() {
                continue;
            }
            let (first, projection) = (vertices.len() as u32, Projection::new(&draw.state));
            shaded.shade(draw, pieces, &projection, &mut vertices)?;
            let (vertices, blocks) = (&mut vertices, draw.program.varyings.blocks() as u32);
            let is_culled = [draw.state.cull_back, draw.state.cull_front].map(|is| is && draw.topology.corners() == 3);
            let culling = Culling { facing: Facing::of(draw), is_culled, area, samples: layout.samples };
            let count = shaded.point_sizes.len() as u32;
            Primitives { vertices, listed, draw, command, culling, projection, shaded, first, blocks, count }.add_all();
        }
        let bins = Bins::new(listed, layout.size.height);
        SCRATCH.set(Some(scratch));
        Ok(Self { vertices, bins })
    }
}

/// The pixels that a draw may touch.
pub fn drawn_area(state: &State, layout: &Layout) -> Rect {
    let [x, y, width, height] = state.viewport;
    let rounded = |edges: [f32; 2]| edges.map(|edge| (edge + 0.5) as i32);
    let viewport = Rect { min: rounded([x, y]), max: rounded([x + width, y + height]) };
    viewport.intersection(layout.size.into()).intersection(state.scissor.unwrap_or(viewport))
}

/// Which faces a draw keeps, and where.
#[derive(Clone, Copy)]
struct Culling {
    facing: Facing,
    /// Back faces, then front faces.
    is_culled: [bool; 2],
    area: Rect,
    samples: usize,
}

impl Culling {
    /// The pixels that a triangle may touch.
    #[inline(always)]
    fn bounds(self, corners: [Corner; 3]) -> Rect {
        let positions = corners.each(|corner| corner.position);
        let (area, bounds) = (coverage::double_area(positions), coverage::bounds(positions, self.samples));
        let (Rect { min, max }, is_front) = (bounds.intersection(self.area), self.facing.is_front(area));
        let is_culled = (is_front & self.is_culled[1]) | (!is_front & self.is_culled[0]) | (area == 0.0);
        Rect { min, max: [if is_culled { min[0] } else { max[0] }, max[1]] }
    }
}

/// Adds the primitives of one draw.
struct Primitives<'a> {
    vertices: &'a mut Vec<Block>,
    listed: &'a mut Vec<(Item, Rect)>,
    draw: &'a Draw,
    command: u32,
    culling: Culling,
    projection: Projection,
    shaded: &'a Vertices,
    /// Where the first of `shaded` begins among `vertices`, and how many blocks each takes.
    first: u32,
    blocks: u32,
    /// The shaded vertices, and those made from them.
    count: u32,
}

impl Primitives<'_> {
    fn add_all(&mut self) {
        if self.draw.topology.corners() == 3 {
            return simd::run(
                #[inline(always)]
                || self.add_faces(),
            );
        }
        for primitive in self.shaded.corners.chunks_exact(self.draw.topology.corners()) {
            match *primitive {
                _ if self.add_if_outside(primitive) => {}
                [from, to] => self.add_line(self.start(from), self.start(to)),
                _ => self.add_point(self.start(primitive[0]), self.shaded.point_sizes[primitive[0] as usize]),
            }
        }
    }

    #[inline(always)]
    fn add_faces(&mut self) {
        let Self { command, culling, shaded, .. } = *self;
        let any_is_outside = shaded.outside.iter().fold(0, |any, planes| any | planes) != 0;
        for faces in shaded.corners.as_chunks::<3>().0.chunks(WIDEST) {
            let mut starts = padded(faces);
            for vertex in starts.as_flattened_mut() {
                *vertex = self.start(*vertex);
            }
            let vertices = self.vertices.as_slice();
            let corners = Corners::gather(
                #[inline(always)]
                |lane, corner| vertices[starts[lane][corner] as usize],
            );
            let bounds = Columns::<4>::of(
                #[inline(always)]
                |lane| culling.bounds(corners.get(lane)),
            );
            for ((face, &corners), bounds) in faces.iter().zip(&starts).zip(&bounds.blocks()) {
                if !(any_is_outside && self.add_if_outside(face)) {
                    self.list(Item { command, corners }, bytemuck::cast(*bounds));
                }
            }
        }
    }

    /// Where one of the draw's vertices begins.
    #[inline(always)]
    fn start(&self, vertex: u32) -> u32 {
        let place = vertex % WIDEST as u32;
        self.first + (vertex - place) * self.blocks + place
    }

    fn corner(&self, start: u32) -> Corner {
        bytemuck::cast(self.vertices[start as usize])
    }

    /// Whether it is kept cannot be predicted.
    #[inline(always)]
    fn list(&mut self, item: Item, bounds @ Rect { min, max }: Rect) {
        let kept = self.listed.len() + usize::from((min[0] < max[0]) & (min[1] < max[1]));
        self.listed.push((item, bounds));
        self.listed.truncate(kept);
    }

    /// If any vertex is outside a plane, adds what clipping leaves, and says so.
    #[inline(always)]
    fn add_if_outside(&mut self, primitive: &[u32]) -> bool {
        let planes = primitive.iter().map(|&vertex| self.shaded.outside[vertex as usize]);
        let (any, all) = planes.fold((0, u8::MAX), |(any, all), planes| (any | planes, all & planes));
        if any != 0 && all == 0 && any & NOT_FINITE == 0 {
            self.add_clipped(primitive, any);
        }
        any != 0
    }

    #[cold]
    fn add_clipped(&mut self, primitive: &[u32], planes: u8) {
        let position = |&vertex: &u32| bytemuck::cast::<_, Vec4>(self.shaded.positions[vertex as usize]);
        let polygon = self.projection.clip(&primitive.iter().map(position).collect::<SmallVec<[_; 3]>>(), planes);
        let starts: SmallVec<[_; 3]> = primitive.iter().map(|&vertex| self.start(vertex)).collect();
        let mut cuts = SmallVec::<[u32; 10]>::new();
        for cut in &polygon {
            let start = self.add_vertex(starts[starts.len() - 1], self.projection.corner(cut.position));
            let words: &mut [f32] = bytemuck::cast_slice_mut(&mut self.vertices[WIDEST..]);
            for word in 0..self.draw.program.varyings.smooth {
                let place = |start: u32| 4 * (start as usize + word / 4 * WIDEST) + word % 4;
                let parts =
                    starts.iter().zip(cut.weights.to_array()).map(|(&from, weight)| words[place(from)] * weight);
                words[place(start)] = parts.sum();
            }
            cuts.push(start);
        }
        match cuts[..] {
            [from, to] if primitive.len() == 2 => self.add_line(from, to),
            _ => (2..cuts.len()).for_each(|last| self.add_triangle([cuts[0], cuts[last - 1], cuts[last]])),
        }
    }

    /// One with the varyings of the vertex at `like`. Gives where it begins.
    fn add_vertex(&mut self, like: u32, corner: Corner) -> u32 {
        let (start, blocks) = (self.start(self.count), self.blocks as usize);
        if self.count.is_multiple_of(WIDEST as u32) {
            self.vertices.resize(self.vertices.len() + WIDEST * blocks, [0; 4]);
        }
        self.count += 1;
        self.vertices[start as usize] = bytemuck::cast(corner);
        for offset in (1..blocks).map(|block| block * WIDEST) {
            self.vertices[start as usize + offset] = self.vertices[like as usize + offset];
        }
        start
    }

    fn add_triangle(&mut self, corners: [u32; 3]) {
        let bounds = self.culling.bounds(corners.each(|start| self.corner(start)));
        self.list(Item { command: self.command, corners }, bounds);
    }

    /// Four vertices, each moved from one that exists; the last two are where flat varyings come from.
    fn add_strip(&mut self, moves: [(u32, Vec2); 4]) -> [u32; 4] {
        let starts @ [a, b, c, d] = moves.map(|(from, pixels)| {
            let corner = self.corner(from);
            let reach = pixels.clamp(Vec2::splat(-WIDEST_REACH), Vec2::splat(WIDEST_REACH)) * SUBPIXELS as f32;
            let position = IVec2::from(corner.position) + (reach + 0.5 * reach.signum()).as_ivec2();
            self.add_vertex(from, Corner { position: position.into(), ..corner })
        });
        self.add_triangle([a, b, c]);
        self.add_triangle([b, c, d]);
        starts
    }

    /// A rectangle when multisampled; otherwise one pixel in each column or row, whichever it crosses more of.
    fn add_line(&mut self, from: u32, to: u32) {
        let [start, end] = [from, to].each(|start| IVec2::from(self.corner(start).position));
        let Some(along) = (end - start).as_vec2().try_normalize() else { return };
        let across = match (self.culling.samples, along.x.abs() >= along.y.abs()) {
            (1, true) => Vec2::Y,
            (1, false) => Vec2::X,
            _ => along.perp(),
        };
        let reach = across * (0.5 / self.draw.state.frag_coord_scale).max(Vec2::splat(0.5));
        self.add_strip([(from, -reach), (from, reach), (to, -reach), (to, reach)]);
    }

    fn add_point(&mut self, center: u32, size: f32) {
        const SIDES: [Vec2; 4] = [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];
        let size = if size.is_nan() { POINT_SIZES[0] } else { size.clamp(POINT_SIZES[0], POINT_SIZES[1]) };
        let reach = 0.5 * size / self.draw.state.frag_coord_scale;
        let starts = self.add_strip(SIDES.each(|side| (center, side * reach)));
        if self.draw.program.varyings.point_coord > 0 {
            for (start, side) in starts.into_iter().zip(SIDES) {
                let [x, y, ..] = &mut self.vertices[start as usize + WIDEST];
                [*x, *y] = [0.5 + 0.5 * side.x, 0.5 - 0.5 * side.y].each(f32::to_bits);
            }
        }
    }
}
