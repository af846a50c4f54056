//! Fragment functions written in Rust.

use glam::{DVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::{Info, Source, smooth};
use crate::Result;
use crate::frame::{Lattice, Moment, Rgba8, Size, quantize};
use crate::vectorized::vectorized;

/// Fewer samples than this are not worth handing to another thread.
const SAMPLES_PER_TASK: usize = 8192;

/// For any kind of scene, which has an `info`.
macro_rules! timing_setters {
    () => {
        /// It repeats after this many seconds.
        pub fn period(mut self, seconds: f64) -> Self {
            self.info.period = Some(seconds);
            self
        }

        /// It never changes, so one frame is enough.
        pub fn still(mut self) -> Self {
            self.info.still = true;
            self
        }
    };
}
pub(super) use timing_setters;

/// A function of time, in seconds, that returns a function of position, so that a frame's own work is done once.
///
/// The position runs from -1 to 1 across the picture's shorter side, with y up. The result is sRGB with straight
/// alpha.
pub struct Scene<F> {
    function: F,
    info: Info,
    stretched: bool,
    is_smooth: bool,
}

impl<F, G> Scene<F>
where
    F: Fn(f32) -> G + Send + Sync,
    G: Fn(Vec2) -> Vec4 + Sync,
{
    /// It is 640x640 unless the job gives a size.
    pub fn new(function: F) -> Self {
        Self { function, info: Info::new(Size::new(640, 640)), stretched: false, is_smooth: false }
    }

    timing_setters!();

    /// The width of its text grid when none is asked for.
    pub fn columns(mut self, columns: u32) -> Self {
        self.info.columns = Some(columns);
        self
    }

    /// The position runs from -1 to 1 on both axes, whatever the picture's shape.
    pub fn stretched(mut self) -> Self {
        self.stretched = true;
        self
    }

    /// Pixels on an edge are the mean of 16 samples.
    pub(crate) fn smooth(self, is_smooth: bool) -> Self {
        Self { is_smooth, ..self }
    }

    fn shade<T: Send>(
        &self,
        moment: Moment,
        lattice: &Lattice,
        out: &mut [T],
        store: impl Fn(Vec4) -> T + Sync,
        edges: fn(&[T], usize) -> Vec<bool>,
    ) {
        let fragment = (self.function)(moment.time as f32);
        let aspect = if self.stretched { 1.0 } else { lattice.picture.aspect() };
        let scale = DVec2::new(aspect, aspect.recip()).max(DVec2::ONE);
        let position = |column, row| (lattice.normalized(column, row) * scale).as_vec2();
        let xs: Vec<f32> = (0..lattice.samples.width).map(|column| position(column, 0).x).collect();
        let rows = out.par_chunks_mut(xs.len()).with_min_len(SAMPLES_PER_TASK.div_ceil(xs.len()));
        rows.enumerate().for_each(|(row, samples)| {
            shade_row(&fragment, &xs, position(0, row as u32).y, &store, samples);
        });
        if self.is_smooth && lattice.step == DVec2::ONE {
            let (edges, pixel) = (edges(out, xs.len()), position(1, 1) - position(0, 0));
            let rows = out.par_chunks_mut(xs.len()).zip(edges.par_chunks(xs.len())).enumerate();
            rows.with_min_len(SAMPLES_PER_TASK.div_ceil(xs.len())).for_each(|(row, (samples, edges))| {
                for column in memchr::memchr_iter(1, bytemuck::cast_slice(edges)) {
                    samples[column] = store(smooth::mean(&fragment, position(column as u32, row as u32), pixel));
                }
            });
        }
    }
}

vectorized! {
    /// A fragment function that inlines and has no branches is run on eight samples at once.
    fn shade_row<T>(fragment: &impl Fn(Vec2) -> Vec4, xs: &[f32], y: f32, store: &impl Fn(Vec4) -> T, samples: &mut [T]) {
        for (sample, &x) in samples.iter_mut().zip(xs) {
            let color = fragment(Vec2::new(x, y));
            let alpha = color.w.clamp(0.0, 1.0);
            *sample = store((color.truncate() * alpha).extend(alpha));
        }
    }
}

impl<F, G> Source for Scene<F>
where
    F: Fn(f32) -> G + Send + Sync,
    G: Fn(Vec2) -> Vec4 + Sync,
{
    fn info(&self) -> &Info {
        &self.info
    }

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()> {
        self.shade(moment, lattice, out, quantize, smooth::edges);
        Ok(())
    }

    fn colors(&self, moment: Moment, lattice: &Lattice, out: &mut [Vec4]) -> Result<()> {
        self.shade(moment, lattice, out, |color| color, smooth::edges_of_colors);
        Ok(())
    }
}
