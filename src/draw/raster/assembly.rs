//! Cuts commands into chunks of primitives, and says which vertices make up each primitive.

use std::ops::Range;

use crate::Error;
use crate::draw::{Command, Draw, Fault, Indices, Topology};

/// Enough work to be worth a task, and few enough vertices to stay in the cache.
const CHUNK_PRIMITIVES: u32 = 2048;
/// What is shaded before any of it is rasterised: this bounds the memory of a draw of any size.
const BATCH_CHUNKS: usize = 256;
/// Setting up a command costs about as much as this many primitives.
const COMMAND_COST: u32 = 8;
/// Minutes of work, and a hundred times the largest meshes in use.
const MOST_VERTICES: u64 = 1 << 30;

/// Some primitives of one unbroken run of vertices, in one instance; or a clear.
#[derive(Clone)]
pub struct Piece {
    pub command: usize,
    pub instance: u32,
    run: Range<u32>,
    primitives: Range<u32>,
}

pub type Chunk = Vec<Piece>;

impl Topology {
    pub fn corners(self) -> usize {
        match self {
            Topology::Points => 1,
            Topology::Lines | Topology::LineLoop | Topology::LineStrip => 2,
            Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan => 3,
        }
    }

    fn primitives(self, vertices: u32) -> u32 {
        match self {
            Topology::Points | Topology::Lines | Topology::Triangles => vertices / self.corners() as u32,
            Topology::LineLoop if vertices > 1 => vertices,
            _ => vertices.saturating_sub(self.corners() as u32 - 1),
        }
    }
}

impl Piece {
    /// Adds the vertex of each corner of each primitive. A primitive's last is the one that flat varyings come from.
    pub fn list_corners(&self, draw: &Draw, list: &mut Vec<u32>) {
        let (primitives, corners, first) = (self.primitives.clone(), draw.topology.corners() as u32, list.len());
        match draw.topology {
            Topology::Points | Topology::Lines | Topology::Triangles => {
                let positions = self.run.start + primitives.start * corners..self.run.start + primitives.end * corners;
                return match &draw.indices {
                    Some(indices) => indices.append(positions, list),
                    None => list.extend(positions),
                };
            }
            Topology::LineLoop | Topology::LineStrip => {
                list.extend(primitives.flat_map(|i| [i, (i + 1) % self.run.len() as u32]));
            }
            Topology::TriangleStrip => list.extend(primitives.flat_map(|i| [i + (i & 1), i + 1 - (i & 1), i + 2])),
            Topology::TriangleFan => list.extend(primitives.flat_map(|i| [0, i + 1, i + 2])),
        }
        let added = list[first..].iter_mut();
        match &draw.indices {
            Some(indices) => added.for_each(|position| *position = indices.get(self.run.start + *position)),
            None => added.for_each(|position| *position += self.run.start),
        }
    }
}

impl Indices {
    fn len(&self) -> u32 {
        (self.buffer.len() / usize::from(self.width)).try_into().unwrap_or(u32::MAX)
    }

    fn append(&self, positions: Range<u32>, list: &mut Vec<u32>) {
        let range = positions.start as usize..positions.end as usize;
        match self.width {
            1 => list.extend(positions.map(|position| self.get(position))),
            2 => list.extend(self.buffer.as_chunks().0[range].iter().map(|&it| u32::from(u16::from_le_bytes(it)))),
            _ => list.extend(self.buffer.as_chunks().0[range].iter().map(|&it| u32::from_le_bytes(it))),
        }
    }

    #[inline(always)]
    fn get(&self, position: u32) -> u32 {
        match self.width {
            1 => self.buffer[position as usize].into(),
            2 => u16::from_le_bytes(self.buffer.as_chunks().0[position as usize]).into(),
            _ => u32::from_le_bytes(self.buffer.as_chunks().0[position as usize]),
        }
    }
}

/// The positions between restarts that hold a primitive.
fn runs(draw: &Draw, runs: &mut Vec<Range<u32>>) {
    runs.clear();
    let end = draw.first.saturating_add(draw.count).min(draw.indices.as_ref().map_or(u32::MAX, Indices::len));
    let mut start = draw.first.min(end);
    if let Some(indices) = draw.indices.as_ref().filter(|indices| indices.restart) {
        let restart = u32::MAX >> (32 - 8 * u32::from(indices.width));
        for position in (start..end).filter(|&position| indices.get(position) == restart) {
            runs.push(start..position);
            start = position + 1;
        }
    }
    runs.push(start..end);
    runs.retain(|run| draw.topology.primitives(run.len() as u32) > 0);
}

/// Whether [`for_each_batch`] is sure to give one batch.
pub fn is_one_batch(commands: &[Command]) -> bool {
    let cost = |command: &Command| match command {
        Command::Clear(_) => 0,
        Command::Draw(draw) => u64::from(draw.topology.primitives(draw.count)) * u64::from(draw.instances),
    };
    let total = commands.iter().map(cost).fold(commands.len() as u64 * u64::from(COMMAND_COST), u64::saturating_add);
    total < u64::from(CHUNK_PRIMITIVES) * BATCH_CHUNKS as u64
}

/// Calls `flush` at least once.
pub fn for_each_batch(commands: &[Command], mut flush: impl FnMut(&[Chunk]) -> Result<(), Fault>) -> Result<(), Fault> {
    let (mut chunks, mut room, mut draw_runs) = (Vec::<Chunk>::new(), 0, Vec::new());
    let mut add = |mut rest: Piece, mut cost: u32| loop {
        if room == 0 {
            if chunks.len() == BATCH_CHUNKS {
                flush(&std::mem::take(&mut chunks))?;
            }
            chunks.push(Chunk::new());
            room = CHUNK_PRIMITIVES;
        }
        let taken = room.min(rest.primitives.len() as u32);
        let primitives = rest.primitives.start..rest.primitives.start + taken;
        rest.primitives.start += taken;
        room = room.saturating_sub(taken + std::mem::take(&mut cost));
        chunks.last_mut().expect("one was added").push(Piece { primitives, ..rest.clone() });
        if rest.primitives.is_empty() {
            return Ok::<(), Fault>(());
        }
    };
    for (command, what) in commands.iter().enumerate() {
        let Command::Draw(draw) = what else {
            add(Piece { command, instance: 0, run: 0..0, primitives: 0..0 }, COMMAND_COST)?;
            continue;
        };
        let vertices = u64::from(draw.count) * u64::from(draw.instances);
        if vertices > MOST_VERTICES {
            return Err(
                Error::failed(format!("a draw of {vertices} vertices is past the limit of {MOST_VERTICES}")).into()
            );
        }
        runs(draw, &mut draw_runs);
        let mut cost = COMMAND_COST;
        for instance in 0..if draw_runs.is_empty() { 0 } else { draw.instances } {
            for run in draw_runs.iter().cloned() {
                let primitives = 0..draw.topology.primitives(run.len() as u32);
                add(Piece { command, instance, run, primitives }, std::mem::take(&mut cost))?;
            }
        }
    }
    flush(&chunks)
}

pub fn commands_in(chunks: &[Chunk]) -> Range<usize> {
    let mut commands = chunks.iter().flatten().map(|piece| piece.command);
    commands.next().map_or(0..0, |first| first..commands.next_back().unwrap_or(first) + 1)
}
