//! Fills a kernel's lanes from one draw's strips, runs it, and writes what it gives.

use wide::f32x4;

use super::band::{Kept, Strip};
use super::blend;
use super::coverage::Strips;
use super::depth_stencil::lanes;
use super::fragment::{Rules, Stage};
use super::geometry::Geometry;
use super::interpolation::Table;
use super::lanes::{Lane, List};
use super::simd::{self, Floats, Ints, Task};
use super::surface::Surface;
use super::vertex::grow;
use crate::draw::kernels::with_workspace;
use crate::draw::program::rows;
use crate::draw::{Draw, Fault, RenderTarget, State};
use crate::exec::{LANES, Row};
use crate::glsl;

/// Memory that serves one draw after another.
#[derive(Default)]
pub struct Scratch {
    list: List,
    table: Table,
    inputs: Vec<Row>,
    outputs: Vec<Row>,
}

pub struct Shading<'a, 'b> {
    pub draw: &'a Draw,
    pub stage: &'a Stage<'b>,
    pub rules: &'a Rules,
    pub triangles: &'a [Kept],
    pub geometry: &'a [Geometry],
}

struct Shade<'a, 'b, 's, const SAMPLES: usize>(&'a Shading<'a, 'b>, &'a [Strip], &'a mut Scratch, &'a mut Surface<'s>);

impl<const SAMPLES: usize> Task for Shade<'_, '_, '_, SAMPLES> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run<I: Ints>(self) -> Self::Output {
        let Self(shading, strips, Scratch { list, table, inputs, outputs }, surface) = self;
        let Shading { draw, stage, rules, .. } = *shading;
        grow(inputs, rows::FIRST_VARYING + draw.program.varyings.all);
        grow(outputs, rows::FIRST_COLOR + 4 * RenderTarget::MAX_COLORS);
        let (count, groups, visible) = list.fill::<SAMPLES>(strips, stage.needs_quads);
        let kernel = stage.kernel.for_groups(groups.len());
        // Of the visible triangles: those in the table, and the first of the group.
        let (mut tabulated, mut first) = (0..0, 0);
        for (index, group) in groups.iter().enumerate() {
            first += group[0].triangle_after(first);
            if first + group[LANES - 1].triangle_after(first) >= tabulated.end {
                tabulated = first..first + shading.tabulate::<I>(&visible[first..], table);
            }
            shading.interpolate::<I>(group, (table, tabulated.start), surface.rect.min[1], inputs);
            let filled = LANES.min(count - index * LANES);
            with_workspace(|workspace| kernel.run(workspace, inputs, outputs, filled)).map_err(|runaway| {
                Fault::Runaway { line: runaway.line, stage: glsl::Stage::Fragment, program: draw.program.id() }
            })?;
            let mut pixels = Pixels::of(group, filled, surface);
            if rules.thins {
                shading.thin::<SAMPLES>(&mut pixels, outputs);
            }
            if rules.tests_late {
                shading.test_late::<SAMPLES>(&mut pixels, group, (table, tabulated.start), [inputs, outputs], surface);
            }
            let is_whole = SAMPLES == 1 && filled == LANES && !(stage.needs_quads | rules.thins | rules.tests_late);
            shading.write::<I, SAMPLES>(&pixels, is_whole, outputs, surface);
        }
        Ok(())
    }
}

impl Shading<'_, '_> {
    pub fn shade(&self, strips: &[Strip], scratch: &mut Scratch, surface: &mut Surface) -> Result<(), Fault> {
        match surface.samples {
            1 => simd::run(Shade::<1>(self, strips, scratch, surface)),
            _ => simd::run(Shade::<4>(self, strips, scratch, surface)),
        }
    }

    /// Takes out the pixels that were discarded, and the samples that are masked.
    #[inline(always)]
    fn thin<const SAMPLES: usize>(&self, pixels: &mut Pixels, outputs: &[Row]) {
        let (state, discarded) = (&self.draw.state, outputs[rows::DISCARDED]);
        for (coverage, discarded) in pixels.coverages.iter_mut().zip(&discarded.0) {
            *coverage &= discarded.wrapping_sub(1);
        }
        if SAMPLES > 1 && (state.alpha_to_coverage || state.sample_mask != State::ALL_SAMPLES) {
            for (lane, coverage) in pixels.coverages.iter_mut().enumerate() {
                let alpha = match self.stage.packed & 1 == 1 {
                    _ if !state.alpha_to_coverage || self.draw.program.colors & 1 == 0 => 1.0,
                    true => (outputs[rows::FIRST_COLOR].0[lane] >> 24) as f32 / 255.0,
                    false => f32::from_bits(outputs[rows::FIRST_COLOR + 3].0[lane]),
                };
                *coverage &= u32::from(State::samples_for(alpha) & state.sample_mask);
            }
        }
    }

    /// Takes out the samples that fail tests which had to wait.
    #[inline(always)]
    fn test_late<const SAMPLES: usize>(
        &self,
        pixels: &mut Pixels,
        group: &[Lane; LANES],
        (table, first): (&Table, usize),
        [inputs, outputs]: [&[Row]; 2],
        surface: &mut Surface,
    ) {
        let (writes_depth, bottom) = (self.draw.program.writes_depth, surface.rect.min[1]);
        let at_centers = if writes_depth { &outputs[rows::DEPTH] } else { &inputs[rows::FRAG_COORD_Z] };
        self.rules.tests.apply_to_pixels(
            surface,
            pixels,
            #[inline(always)]
            |index| {
                if SAMPLES == 1 || writes_depth {
                    return [f32::from_bits(at_centers.0[index]).saturate(); SAMPLES];
                }
                let lane = group[index];
                let (x, y) = (lane.x(), bottom + lane.row());
                let (triangle, pixel) = (table.triangle(lane.triangle_after(first)), (y & 1) * 2 + (x & 1));
                let depths: f32x4 = Strips::<SAMPLES>::depths(&triangle, [x & !1, y & !1], pixel as usize * SAMPLES);
                *depths.as_array().first_chunk().expect("a pixel has no more than four samples")
            },
            |index| inputs[rows::FRONT_FACING].0[index] != 0,
        );
        surface.any_passed |= self.draw.state.is_counted && pixels.coverages != [0; LANES];
    }

    /// `is_whole` says that every lane is known to cover its pixel.
    #[inline(always)]
    fn write<I: Ints, const SAMPLES: usize>(
        &self,
        pixels: &Pixels,
        is_whole: bool,
        outputs: &[Row],
        surface: &mut Surface,
    ) {
        for (location, plane) in surface.colors.iter_mut().enumerate() {
            let Some((format, words)) = plane.as_mut().filter(|_| self.rules.colors >> location & 1 == 1) else {
                continue;
            };
            let channels = outputs[rows::FIRST_COLOR + 4 * location..].first_chunk().expect("the rows were grown");
            if self.draw.state.blend.is_some() && !surface.any_translucent {
                let is_opaque = |(&alpha, &coverage)| (f32::from_bits(alpha) >= 1.0) | (coverage == 0);
                let alphas = &outputs[rows::FIRST_COLOR + 4 * location + 3].0;
                surface.any_translucent =
                    !alphas.iter().zip(&pixels.coverages).fold(true, |all, lane| all & is_opaque(lane));
            }
            match self.stage.packed >> location & 1 == 1 {
                true => pixels.write_packed::<SAMPLES>(is_whole, &channels[0], words),
                false => blend::write::<I, SAMPLES>(&self.draw.state, *format, pixels, channels, words),
            }
        }
    }
}

/// For each lane, its pixel's place in the surface and the samples that it changes.
#[repr(align(64))]
pub struct Pixels {
    pub places: [u32; LANES],
    pub coverages: [u32; LANES],
}

impl Pixels {
    #[inline(always)]
    fn of(group: &[Lane; LANES], filled: usize, surface: &Surface) -> Self {
        let (width, left) = (surface.width() as i32, surface.rect.min[0]);
        let mut pixels = Self { places: [0; LANES], coverages: [0; LANES] };
        for (index, lane) in group.iter().enumerate() {
            let coverage = if (index as u32) < filled as u32 { lane.coverage() } else { 0 };
            // Any place in the plane will do for a lane that changes nothing.
            pixels.places[index] = if coverage == 0 { 0 } else { (lane.row() * width + lane.x() - left) as u32 };
            pixels.coverages[index] = coverage.into();
        }
        pixels
    }

    /// Stores colours as they are. Which samples a lane has cannot be predicted, so the others are stored again.
    #[inline(always)]
    fn write_packed<const SAMPLES: usize>(&self, is_whole: bool, colors: &Row, words: &mut [u32]) {
        let pixels = words.as_chunks_mut::<SAMPLES>().0;
        if is_whole || self.coverages.iter().fold(u32::MAX, |all, coverage| all & coverage) == (1 << SAMPLES) - 1 {
            for (places, colors) in self.places.as_chunks::<8>().0.iter().zip(colors.0.as_chunks::<8>().0) {
                for (&place, &color) in places.iter().zip(colors) {
                    pixels[place as usize] = [color; SAMPLES];
                }
            }
            return;
        }
        for ((&place, &coverage), &color) in self.places.iter().zip(&self.coverages).zip(&colors.0) {
            let samples = &mut pixels[place as usize];
            if SAMPLES == 1 {
                *std::hint::select_unpredictable(coverage != 0, &mut samples[0], &mut 0) = color;
            } else {
                let new = f32x4::splat(f32::from_bits(color));
                lanes(coverage as u16).bitselect(new, f32x4::load(samples)).store(samples);
            }
        }
    }
}
