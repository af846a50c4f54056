//! Paints one band: tests triangles' samples in order, and keeps a list of the quads that are still to be shaded.

use super::clip::Corner;
use super::coverage::{self, SUBPIXELS};
use super::depth_stencil::Plane;
use super::fragment::Rules;
use super::geometry::{Geometry, Item};
use super::shading::{Lanes, Shading};
use super::surface::Surface;
use super::{Batch, Each};
use crate::draw::{Command, Draw, Fault};

/// Quads are shaded when this many wait: several layers of a wide band, and still within the cache.
const MOST_WAITING: usize = 1 << 15;
/// The step of a 24-bit depth buffer, which is the unit of polygon offset.
const DEPTH_STEP: f32 = 1.0 / (1 << 24) as f32;

/// What interpolation needs of a triangle.
#[derive(Clone, Copy)]
pub struct Triangle {
    /// Its first corner, in pixels.
    pub origin: [f32; 2],
    pub depth: Plane,
    /// The slopes of the weights of its second and third corners.
    pub weights: [[f32; 2]; 2],
    pub is_front: bool,
    /// Its chunk in the batch, and its corners there.
    pub chunk: u32,
    pub corners: [u32; 3],
}

#[derive(Clone, Copy)]
pub struct Quad {
    pub x: u16,
    pub y: u16,
    pub coverage: u16,
    pub triangle: u32,
}

/// The quads of one draw, from `start` to the next run's.
struct Run {
    command: u32,
    start: usize,
    rules: Rules,
}

/// Its memory serves one band after another.
#[derive(Default)]
pub struct Painter {
    triangles: Vec<Triangle>,
    quads: Vec<Quad>,
    runs: Vec<Run>,
    /// For each quad of the band, the samples that something later covers.
    hidden: Vec<u16>,
    lanes: Lanes,
}

impl Triangle {
    #[inline(always)]
    fn new(draw: &Draw, chunk: usize, item: Item, [a, b, c]: [Corner; 3]) -> Self {
        let area = coverage::double_area([a.position, b.position, c.position]);
        let scale = SUBPIXELS as f32 / area as f32;
        let side = |to: Corner| [0, 1].each(|axis| (to.position[axis] - a.position[axis]) as f32 * scale);
        let ([bx, by], [cx, cy]) = (side(b), side(c));
        let weights = [[cy, -cx], [-by, bx]];
        let slope = [0, 1].each(|axis| weights[0][axis] * (b.depth - a.depth) + weights[1][axis] * (c.depth - a.depth));
        let is_face = draw.topology.corners() == 3;
        let [factor, units] = if is_face { draw.state.polygon_offset } else { [0.0; 2] };
        let offset = factor * slope[0].abs().max(slope[1].abs()) + units * DEPTH_STEP;
        Self {
            origin: a.position.each(|subpixels| subpixels as f32 / SUBPIXELS as f32),
            depth: Plane { value: a.depth + offset, slope },
            weights,
            is_front: !is_face || (area < 0) == draw.state.front_is_clockwise,
            chunk: chunk as u32,
            corners: item.corners,
        }
    }

    /// From its first corner to the bottom left of a pixel.
    #[inline(always)]
    pub fn offset(&self, x: i32, y: i32) -> [f32; 2] {
        [x as f32 - self.origin[0], y as f32 - self.origin[1]]
    }
}

impl Painter {
    pub(super) fn paint(&mut self, batch: &Batch, band: usize, surface: &mut Surface) -> Result<(), Fault> {
        if surface.samples == 1 {
            self.paint_with::<1>(batch, band, surface)
        } else {
            self.paint_with::<4>(batch, band, surface)
        }
    }

    fn paint_with<const SAMPLES: usize>(
        &mut self,
        batch: &Batch,
        band: usize,
        surface: &mut Surface,
    ) -> Result<(), Fault> {
        for (chunk, geometry) in batch.geometry.iter().enumerate() {
            for &item in &geometry.bins[band].items {
                let draw = match &batch.stages.commands[item.command as usize] {
                    Command::Draw(draw) => draw,
                    Command::Clear(clear) => {
                        self.flush::<SAMPLES>(batch, surface)?;
                        surface.clear(clear);
                        continue;
                    }
                };
                if self.runs.last().is_none_or(|run| run.command != item.command) {
                    let rules = Rules::new(draw, batch.layout);
                    if !rules.tests_late && self.runs.last().is_some_and(|run| run.rules.tests_late) {
                        self.flush::<SAMPLES>(batch, surface)?;
                    }
                    self.runs.pop_if(|run| run.start == self.quads.len() && !run.rules.tests_late);
                    self.runs.push(Run { command: item.command, start: self.quads.len(), rules });
                }
                self.add::<SAMPLES>(draw, chunk, geometry, item, surface);
                if self.quads.len() >= MOST_WAITING {
                    self.flush::<SAMPLES>(batch, surface)?;
                }
            }
        }
        self.flush::<SAMPLES>(batch, surface)
    }

    #[inline]
    fn add<const SAMPLES: usize>(
        &mut self,
        draw: &Draw,
        chunk: usize,
        geometry: &Geometry,
        item: Item,
        surface: &mut Surface,
    ) {
        let Some(Run { rules, .. }) = self.runs.last() else { return };
        let corners = item.corners.each(|corner| geometry.corners[corner as usize]);
        let triangle = Triangle::new(draw, chunk, item, corners);
        let (index, before) = (self.triangles.len() as u32, self.quads.len());
        let tests_now = !rules.tests_late && !rules.tests.are_off();
        let is_shaded = rules.colors != 0 || rules.tests_late;
        let (positions, area) = (corners.each(|corner| corner.position), rules.area.intersection(surface.rect));
        coverage::for_each_quad::<SAMPLES>(positions, area, |x, y, mut coverage| {
            if tests_now {
                let depths = triangle.depth.depths::<SAMPLES>(triangle.offset(x, y));
                coverage = rules.tests.apply(surface, surface.pixel(x, y), coverage, depths, triangle.is_front);
            }
            if coverage != 0 && is_shaded {
                self.quads.push(Quad { x: x as u16, y: y as u16, coverage, triangle: index });
            }
        });
        if self.quads.len() > before {
            self.triangles.push(triangle);
        }
    }

    /// Takes from each quad the samples that a later opaque one will overwrite.
    fn drop_hidden(&mut self, surface: &Surface) {
        let columns = surface.width().div_ceil(2);
        self.hidden.clear();
        self.hidden.resize(columns * surface.height().div_ceil(2), 0);
        let [left, bottom] = surface.rect.min.each(|edge| edge as usize);
        let mut end = self.quads.len();
        for run in self.runs.iter().rev() {
            // A late test writes depth whether or not its colour shows.
            let quads = if run.rules.tests_late { &mut [] } else { &mut self.quads[run.start..end] };
            let hides = if run.rules.is_opaque { u16::MAX } else { 0 };
            for quad in quads.iter_mut().rev() {
                let hidden =
                    &mut self.hidden[(usize::from(quad.y) - bottom) / 2 * columns + (usize::from(quad.x) - left) / 2];
                quad.coverage &= !*hidden;
                *hidden |= quad.coverage & hides;
            }
            end = run.start;
        }
    }

    fn flush<const SAMPLES: usize>(&mut self, batch: &Batch, surface: &mut Surface) -> Result<(), Fault> {
        if self.triangles.len() > 1 {
            self.drop_hidden(surface);
        }
        let ends = self.runs.iter().skip(1).map(|run| run.start).chain([self.quads.len()]);
        let shaded = self.runs.iter().zip(ends).try_for_each(|(run, end)| {
            let quads = &self.quads[run.start..end];
            if quads.iter().all(|quad| quad.coverage == 0) {
                return Ok(());
            }
            let (draw, stage) = batch.stages.get(run.command)?;
            let shading =
                Shading { draw, stage, rules: &run.rules, triangles: &self.triangles, geometry: &batch.geometry };
            shading.shade::<SAMPLES>(quads, &mut self.lanes, surface)
        });
        self.triangles.clear();
        self.quads.clear();
        self.runs.clear();
        shaded
    }
}
