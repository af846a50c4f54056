//! Paints one band: tests triangles' samples in order, and keeps a list of the strips that are still to be shaded.

use std::cell::Cell;

use super::Batch;
use super::bins::Item;
use super::columns::{Columns, padded};
use super::coverage::{Outline, Parts, ROW, Window, coverage};
use super::fragment::Rules;
use super::geometry::Geometry;
use super::lanes::Lane;
use super::shading::{Scratch, Shading};
use super::simd::{self, Ints, Task, WIDEST};
use super::surface::Surface;
use super::triangle::{Corners, Facing, Triangle};
use crate::draw::{Command, Draw, Fault, Rect};

/// Strips are shaded when this many wait: several layers of a wide band, and still within the cache.
const MOST_WAITING: usize = 1 << 15;

/// A triangle that has strips: its chunk in the batch, and its corners there.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub chunk: u32,
    pub corners: [u32; 3],
}

/// A triangle's samples in a strip.
#[derive(Clone, Copy, Default)]
pub struct Strip {
    /// Its bottom left pixel.
    pub corner: Lane,
    pub coverage: u16,
    /// Among the kept ones, which are no more than the strips that waited before it.
    pub triangle: u16,
}

/// The strips of one draw, from `start` to the next run's.
struct Run {
    command: u32,
    start: usize,
    rules: Rules,
}

/// Its memory serves one band after another.
#[derive(Default)]
pub struct Painter {
    triangles: Vec<Kept>,
    /// Only the first `waiting` count. The rest are room for a triangle's.
    strips: Vec<Strip>,
    waiting: usize,
    runs: Vec<Run>,
    /// For each strip of the band, the samples that something later covers.
    hidden: Vec<u16>,
    scratch: Scratch,
}

/// What is left of one chunk's bin, which begins with triangles of `draw`.
struct Binned<'a> {
    draw: &'a Draw,
    chunk: usize,
    geometry: &'a Geometry,
    items: &'a [Item],
}

/// Adds triangles of the last run until enough strips wait, and says how many it took.
struct Cover<'a, 's, const SAMPLES: usize> {
    painter: &'a mut Painter,
    triangles: Binned<'a>,
    surface: &'a mut Surface<'s>,
}

impl<const SAMPLES: usize> Task for Cover<'_, '_, SAMPLES> {
    type Output = usize;

    #[inline(always)]
    fn run<I: Ints>(self) -> usize {
        let Self { painter, triangles, surface } = self;
        let rules = &painter.runs.last().expect("a run is open").rules;
        let (tests, area) = (
            Some(rules.tests).filter(|tests| !rules.tests_late && !tests.are_off()),
            rules.area.intersection(surface.rect),
        );
        if let Some(tests) = tests
            && let Some(mut depth) = tests.depth_alone::<I>(surface)
        {
            return painter.add::<I, SAMPLES>(
                triangles,
                area,
                #[inline(always)]
                |corner, covered, triangle| depth.apply::<SAMPLES>(corner, covered, triangle),
            );
        }
        painter.add::<I, SAMPLES>(
            triangles,
            area,
            #[inline(always)]
            |corner, covered, triangle| match (&tests, coverage::<I>(covered)) {
                (Some(tests), coverage @ 1..) => tests.apply_to_strip::<SAMPLES>(surface, corner, coverage, triangle),
                (_, coverage) => coverage,
            },
        )
    }
}

/// The first step's results have left the near caches. This asks for the next chunk's corners, and the items after.
fn prefetch(later: &[Geometry], band: usize) {
    /// Their corners fit in the first-level cache.
    const MOST_ITEMS: usize = 256;
    if let Some(geometry) = later.get(1) {
        geometry.bins.items(band).iter().take(MOST_ITEMS).step_by(4).for_each(|item| simd::prefetch(item));
    }
    if let Some(Geometry { vertices, bins }) = later.first() {
        for corner in bins.items(band).iter().take(MOST_ITEMS).flat_map(|item| [item.corners[0], item.corners[2]]) {
            simd::prefetch(vertices.as_ptr().wrapping_add(corner as usize));
        }
    }
}

impl Painter {
    /// `test` gives the coverage of a strip, from the samples that are within its triangle.
    #[inline(always)]
    fn add<I: Ints, const SAMPLES: usize>(
        &mut self,
        Binned { draw, chunk, geometry, items }: Binned,
        area: Rect,
        mut test: impl FnMut([i32; 2], Parts<I::Mask>, &Triangle) -> u16,
    ) -> usize {
        let Self { triangles: kept, strips, runs, .. } = self;
        let Run { command, rules, .. } = runs.last().expect("a run is open");
        let is_shaded = rules.colors != 0 || rules.tests_late;
        let (window, facing, vertices) = (Window::<I, SAMPLES>::new(area), Facing::of(draw), &geometry.vertices[..]);
        let (mut taken, mut waiting) = (0, self.waiting);
        let count = match items.last() {
            Some(last) if last.command == *command => items.len(),
            _ => items.partition_point(|item| item.command == *command),
        };
        'items: for items in items[..count].chunks(WIDEST) {
            let whole = padded(items);
            let corners = Corners::gather(
                #[inline(always)]
                |lane, corner| vertices[whole[lane].corners[corner] as usize],
            );
            let mut outlines = Columns::<{ size_of::<Outline>() / 4 }>::of(
                #[inline(always)]
                |lane| window.outline(corners.positions(lane), 0),
            );
            let triangles = Columns::<{ Triangle::WORDS }>::of(
                #[inline(always)]
                |lane| Triangle::new(facing, corners.get(lane)),
            );
            if strips.len() < MOST_WAITING.min(waiting + WIDEST * window.strips()) + window.strips() {
                strips.resize(
                    MOST_WAITING.min(2 * (waiting + WIDEST * window.strips())) + window.strips(),
                    Strip::default(),
                );
            }
            let (strips, mut index) = (strips.as_mut_slice(), kept.len());
            kept.resize(index + WIDEST, Kept::default());
            for (lane, item) in items.iter().enumerate() {
                if waiting >= MOST_WAITING {
                    kept.truncate(index);
                    break 'items;
                }
                let (triangle, before) = (triangles.get(lane), waiting);
                loop {
                    let outline: Outline = outlines.get(lane);
                    window.for_each_strip(
                        outline,
                        #[inline(always)]
                        |corner, covered| {
                            let coverage = test(corner, covered, &triangle);
                            // Whether it is kept cannot be predicted either.
                            strips[waiting] = Strip { corner: Lane::at(corner), coverage, triangle: index as u16 };
                            waiting += usize::from(coverage != 0);
                        },
                    );
                    if outline.right == outline.end {
                        break;
                    }
                    std::hint::cold_path();
                    outlines.set(lane, window.outline(corners.positions(lane), outline.right));
                }
                waiting = if is_shaded { waiting } else { before };
                kept[index] = Kept { chunk: chunk as u32, corners: item.corners };
                index += usize::from(waiting > before);
                taken += 1;
            }
            kept.truncate(index);
        }
        self.waiting = waiting;
        taken
    }

    pub(super) fn paint(batch: &Batch, band: usize, surface: &mut Surface) -> Result<(), Fault> {
        thread_local!(static PAINTER: Cell<Option<Box<Painter>>> = const { Cell::new(None) });
        let mut painter = PAINTER.take().unwrap_or_default();
        painter.paint_items(batch, band, surface)?;
        PAINTER.set(Some(painter));
        Ok(())
    }

    fn paint_items(&mut self, batch: &Batch, band: usize, surface: &mut Surface) -> Result<(), Fault> {
        for (chunk, geometry) in batch.geometry.iter().enumerate() {
            prefetch(&batch.geometry[chunk + 1..], band);
            let mut items = geometry.bins.items(band);
            while let Some(&Item { command, .. }) = items.first() {
                let taken = match &batch.stages.commands[command as usize] {
                    Command::Draw(draw) => {
                        self.open_run(batch, command, draw, surface)?;
                        let triangles = Binned { draw, chunk, geometry, items };
                        match surface.samples {
                            1 => simd::run(Cover::<1> { painter: self, triangles, surface }),
                            _ => simd::run(Cover::<4> { painter: self, triangles, surface }),
                        }
                    }
                    Command::Clear(clear) => {
                        self.flush(batch, surface)?;
                        surface.clear(clear);
                        1
                    }
                };
                items = &items[taken..];
                if self.waiting >= MOST_WAITING {
                    self.flush(batch, surface)?;
                }
            }
        }
        self.flush(batch, surface)
    }

    /// Unless the last is of that command.
    fn open_run(&mut self, batch: &Batch, command: u32, draw: &Draw, surface: &mut Surface) -> Result<(), Fault> {
        if self.runs.last().is_none_or(|run| run.command != command) {
            let rules = Rules::new(draw, batch.layout);
            if !rules.tests_late && self.runs.last().is_some_and(|run| run.rules.tests_late) {
                self.flush(batch, surface)?;
            }
            self.runs.pop_if(|run| run.start == self.waiting && !run.rules.tests_late);
            self.runs.push(Run { command, start: self.waiting, rules });
        }
        Ok(())
    }

    /// Takes from each strip the samples that a later opaque one will overwrite.
    fn drop_hidden(&mut self, surface: &Surface) {
        let shift = (ROW / surface.samples).ilog2();
        let columns = (surface.width() >> shift) + 1;
        self.hidden.clear();
        self.hidden.resize(columns * surface.height().div_ceil(2), 0);
        let left = surface.rect.min[0];
        let (mut end, hidden) = (self.waiting, self.hidden.as_mut_slice());
        for run in self.runs.iter().rev() {
            // A late test writes depth whether or not its colour shows.
            let strips = if run.rules.tests_late { &mut [] } else { &mut self.strips[run.start..end] };
            let hides = if run.rules.is_opaque { u16::MAX } else { 0 };
            for strip in strips.iter_mut().rev() {
                let place = strip.corner.row() as usize / 2 * columns + ((strip.corner.x() - left) as usize >> shift);
                let hidden = &mut hidden[place];
                strip.coverage &= !*hidden;
                *hidden |= strip.coverage & hides;
            }
            end = run.start;
        }
    }

    fn flush(&mut self, batch: &Batch, surface: &mut Surface) -> Result<(), Fault> {
        if self.triangles.len() > 1 {
            self.drop_hidden(surface);
        }
        let ends = self.runs.iter().skip(1).map(|run| run.start).chain([self.waiting]);
        let shaded = self.runs.iter().zip(ends).try_for_each(|(run, end)| {
            let strips = &self.strips[run.start..end];
            if strips.iter().all(|strip| strip.coverage == 0) {
                return Ok(());
            }
            let (draw, stage) = batch.stages.get(run.command)?;
            let shading =
                Shading { draw, stage, rules: &run.rules, triangles: &self.triangles, geometry: &batch.geometry };
            shading.shade(strips, &mut self.scratch, surface)
        });
        self.triangles.clear();
        self.waiting = 0;
        self.runs.clear();
        shaded
    }
}
