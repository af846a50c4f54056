//! Transform feedback: what the vertex shader gives, with nothing drawn.

use rayon::prelude::*;

use super::vertex::{bind, grow, run};
use crate::draw::program::{OutputWord, rows};
use crate::draw::{Draw, Fault};
use crate::exec::LANES;

/// Enough to be worth a task.
const TASK_VERTICES: usize = 64 * LANES;

/// The `wanted` words of each vertex in turn, instance after instance. Indices and the topology play no part.
pub fn capture(draw: &Draw, wanted: &[OutputWord]) -> Result<Vec<u32>, Fault> {
    let (program, count, stride) = (&draw.program, draw.count as usize, wanted.len());
    let mut words = vec![0; count * draw.instances as usize * stride];
    if words.is_empty() {
        return Ok(words);
    }
    let kernel = bind(draw, |accesses| program.capture_kernel(accesses, wanted))?;
    let kernel = kernel.for_groups(words.len().div_ceil(LANES * stride));
    words.par_chunks_mut(TASK_VERTICES * stride).enumerate().try_for_each(|(task, words)| {
        let (mut inputs, mut outputs, mut names) = (Vec::new(), Vec::new(), Vec::new());
        grow(&mut inputs, rows::FIRST_ATTRIBUTE + 4 * program.attributes().len());
        grow(&mut outputs, stride);
        let mut places = task * TASK_VERTICES..;
        for words in words.chunks_mut(LANES * stride) {
            names.clear();
            let places = places.by_ref().take(words.len() / stride);
            names.extend(places.map(|place| [draw.first.wrapping_add((place % count) as u32), (place / count) as u32]));
            run(draw, kernel, &names, &mut inputs, &mut outputs)?;
            for (lane, vertex) in words.chunks_exact_mut(stride).enumerate() {
                vertex.iter_mut().zip(&outputs).for_each(|(word, row)| *word = row.0[lane]);
            }
        }
        Ok::<(), Fault>(())
    })?;
    Ok(words)
}
