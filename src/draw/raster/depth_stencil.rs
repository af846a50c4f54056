//! The depth and stencil tests.

use wide::{f32x4, i32x4};

use super::Each;
use super::coverage::{EIGHTHS, pattern};
use super::surface::{Layout, Surface};
use crate::draw::{DepthTest, State, StencilOp, StencilTest};

/// A quantity that is linear in the window, such as depth, around a triangle's first corner.
#[derive(Clone, Copy)]
pub struct Plane {
    pub value: f32,
    pub slope: [f32; 2],
}

impl Plane {
    /// `x` and `y` are in pixels from that corner.
    #[inline(always)]
    pub fn at(&self, x: f32x4, y: f32x4) -> f32x4 {
        x * self.slope[0] + y * self.slope[1] + self.value
    }

    /// At a quad's samples, in the order of its coverage; `corner` is the quad's, from the triangle's.
    #[inline(always)]
    pub fn depths<const SAMPLES: usize>(&self, corner: [f32; 2]) -> [f32x4; SAMPLES] {
        let [xs, ys] = pattern(SAMPLES).each(|axis| f32x4::from_array(axis.each(|at| at as f32 / EIGHTHS as f32)));
        let first = self.at(xs + corner[0], ys + corner[1]);
        let [across, up] = self.slope;
        let rises = [0.0, across, up, across + up];
        std::array::from_fn(|pixel| (first + rises[pixel]).fast_max(f32x4::ZERO).fast_min(f32x4::ONE))
    }
}

/// The tests of one draw, on the attachments that there are.
#[derive(Clone, Copy)]
pub struct Tests {
    depth: Option<DepthTest>,
    stencil: Option<[StencilTest; 2]>,
    /// The depth test's outcomes for less, equal and greater, as masks.
    outcomes: [f32x4; 3],
}

/// All ones in the lanes whose bit is set.
#[inline(always)]
pub fn lanes(bits: u16) -> f32x4 {
    let each = i32x4::from_array([1, 2, 4, 8]);
    bytemuck::cast((i32x4::splat(bits.into()) & each).simd_eq(each))
}

impl Tests {
    pub fn new(state: &State, layout: &Layout) -> Self {
        let depth = state.depth.filter(|_| layout.depth);
        let outcomes = depth.map_or([true; 3], |test| test.compare.outcomes());
        let outcomes = outcomes.map(|passes| lanes(if passes { 0b1111 } else { 0 }));
        Self { depth, stencil: state.stencil.filter(|_| layout.stencil), outcomes }
    }

    pub fn are_off(&self) -> bool {
        self.depth.is_none() && self.stencil.is_none()
    }

    pub fn write(&self) -> bool {
        self.depth.is_some_and(|test| test.write) || self.stencil.is_some()
    }

    /// Tests the quad whose bottom left is `pixel`, updates the surface, and gives the coverage that passed.
    #[inline(always)]
    pub fn apply<const SAMPLES: usize>(
        &self,
        surface: &mut Surface,
        pixel: usize,
        coverage: u16,
        depths: [f32x4; SAMPLES],
        is_front: bool,
    ) -> u16 {
        let width = surface.width();
        match (&mut surface.depth, self.depth, &self.stencil) {
            (Some(plane), Some(test), None) if (pixel + width + 2) * SAMPLES <= plane.len() && width > 1 => {
                let (lower, upper) = plane[pixel * SAMPLES..].split_at_mut(width * SAMPLES);
                let rows = [&mut lower[..2 * SAMPLES], &mut upper[..2 * SAMPLES]];
                self.apply_depth(rows, coverage, depths, test.write)
            }
            _ => self.apply_singly(surface, pixel, coverage, bytemuck::cast_slice(&depths), is_front),
        }
    }

    #[inline(always)]
    fn apply_depth<const SAMPLES: usize>(
        &self,
        [lower, upper]: [&mut [u32]; 2],
        coverage: u16,
        depths: [f32x4; SAMPLES],
        writes: bool,
    ) -> u16 {
        let [less, equal, greater] = self.outcomes;
        let mut passed = 0;
        let mut test = |group: usize, stored: &mut [u32; 4]| {
            let (new, old): (f32x4, f32x4) = (depths[group], bytemuck::cast(*stored));
            let passes = (new.simd_lt(old) & less) | (new.simd_eq(old) & equal) | (new.simd_gt(old) & greater);
            let passes = passes & lanes(coverage >> (4 * group));
            if writes {
                *stored = bytemuck::cast(passes.bitselect(new, old));
            }
            passed |= (passes.to_bitmask() as u16) << (4 * group);
        };
        if SAMPLES == 1 {
            let mut stored = [lower[0], lower[1], upper[0], upper[1]];
            test(0, &mut stored);
            [lower[0], lower[1], upper[0], upper[1]] = stored;
        } else {
            for (row, words) in [lower, upper].into_iter().enumerate() {
                (0..2).for_each(|column| test(2 * row + column, &mut words.as_chunks_mut().0[column]));
            }
        }
        passed
    }

    fn apply_singly(&self, surface: &mut Surface, pixel: usize, coverage: u16, depths: &[f32], is_front: bool) -> u16 {
        let (samples, width) = (surface.samples, surface.width());
        let covered = (0..depths.len()).filter(|bit| coverage >> bit & 1 == 1);
        let passed = covered.filter(|&bit| {
            let index = (pixel + bit / (2 * samples) * width) * samples + bit % (2 * samples);
            let depth = self.depth.zip(surface.depth.as_mut().map(|plane| &mut plane[index]));
            let in_front =
                depth.as_ref().is_none_or(|(test, old)| test.compare.passes(depths[bit], f32::from_bits(**old)));
            let stencil = self.stencil.zip(surface.stencil.as_mut().map(|plane| &mut plane[index]));
            let passes =
                stencil.is_none_or(|(tests, old)| tests[usize::from(!is_front)].apply(old, in_front)) && in_front;
            if let Some((DepthTest { write: true, .. }, old)) = depth.filter(|_| passes) {
                *old = depths[bit].to_bits();
            }
            passes
        });
        passed.fold(0, |bits, bit| bits | 1 << bit)
    }
}

impl StencilTest {
    fn apply(&self, stored: &mut u32, depth_passes: bool) -> bool {
        let old = *stored as u8;
        let passes = self.compare.passes(self.reference & self.read_mask, old & self.read_mask);
        let on_stencil_pass = if depth_passes { self.on_pass } else { self.on_depth_fail };
        let new = match if passes { on_stencil_pass } else { self.on_fail } {
            StencilOp::Keep => old,
            StencilOp::Zero => 0,
            StencilOp::Replace => self.reference,
            StencilOp::Increment => old.saturating_add(1),
            StencilOp::IncrementWrap => old.wrapping_add(1),
            StencilOp::Decrement => old.saturating_sub(1),
            StencilOp::DecrementWrap => old.wrapping_sub(1),
            StencilOp::Invert => !old,
        };
        *stored = (old & !self.write_mask | new & self.write_mask).into();
        passes
    }
}
