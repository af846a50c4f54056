//! The depth and stencil tests.

use wide::{f32x4, i32x4};

use super::Each;
use super::coverage::{EIGHTHS, Parts, ROW, Strips, coverage, parts};
use super::shading::Pixels;
use super::simd::{Floats, Ints, WIDEST};
use super::surface::{Layout, Surface};
use super::triangle::{Triangle, value_at};
use crate::draw::{DepthTest, State, StencilOp, StencilTest};

impl<const SAMPLES: usize> Strips<SAMPLES> {
    /// With four samples a pixel, depth is found for a quad's first pixel and stepped to the others. For each sample:
    /// the x and y at which it is found, and the steps across and up.
    const DEPTH_PLACES: [[[f32; WIDEST]; 2]; 2] = {
        let (mut places, mut index) = ([[[0.0; WIDEST]; 2]; 2], 0);
        while index < 2 * WIDEST {
            let (axis, lane) = (index / WIDEST, index % WIDEST);
            places[0][axis][lane] = Self::PATTERN[axis][lane] as f32 / EIGHTHS as f32;
            places[(SAMPLES > 1) as usize][axis][lane] += Self::PIXELS[axis][lane] as f32;
            index += 1;
        }
        places
    };

    /// At the samples, from `lane` on, of the strip whose bottom left is `corner`.
    #[inline(always)]
    pub fn depths<F: Floats>(triangle: &Triangle, [x, y]: [i32; 2], lane: usize) -> F {
        let ([places, steps], [x, y]) = (&Self::DEPTH_PLACES, triangle.offset(x, y));
        let [xs, ys, across, up] = [&places[0], &places[1], &steps[0], &steps[1]].each(
            #[inline(always)]
            |row| F::load(bytemuck::cast_slice(&row[lane..])),
        );
        let plane = triangle.depth.each(F::splat);
        let depths = value_at(plane, xs + F::splat(x), ys + F::splat(y));
        if SAMPLES == 1 { depths } else { depths + (across * plane[0] + up * plane[1]) }.saturate()
    }
}

/// The tests of one draw, on the attachments that there are.
#[derive(Clone, Copy)]
pub struct Tests {
    depth: Option<DepthTest>,
    stencil: Option<[StencilTest; 2]>,
}

/// All ones in the lanes whose bit is set.
#[inline(always)]
pub fn lanes(bits: u16) -> f32x4 {
    let each = i32x4::from_array([1, 2, 4, 8]);
    bytemuck::cast((i32x4::splat(bits.into()) & each).simd_eq(each))
}

impl Tests {
    pub fn new(state: &State, layout: &Layout) -> Self {
        Self { depth: state.depth.filter(|_| layout.depth), stencil: state.stencil.filter(|_| layout.stencil) }
    }

    #[inline]
    pub fn are_off(&self) -> bool {
        self.depth.is_none() && self.stencil.is_none()
    }

    pub fn write(&self) -> bool {
        self.depth.is_some_and(|test| test.write) || self.stencil.is_some()
    }

    /// The quick way to test strips, unless there is a stencil or no depth.
    #[inline(always)]
    pub fn depth_alone<'a, I: Ints>(&self, surface: &'a mut Surface) -> Option<DepthAlone<'a, I>> {
        let (test, stride) = (self.depth.filter(|_| self.stencil.is_none())?, surface.width() * surface.samples);
        let first = surface.rect.min[1] as usize * stride + surface.rect.min[0] as usize * surface.samples;
        let (words, stride, first) = (surface.depth.as_mut()?, stride as u32, first as u32);
        Some(DepthAlone { words, stride, first, test, vectors: Vectors::new(test) })
    }

    /// Tests the strip at `corner` sample by sample, updates the surface, and gives the coverage that passed.
    #[inline(never)]
    pub fn apply_to_strip<const SAMPLES: usize>(
        &self,
        surface: &mut Surface,
        corner @ [x, y]: [i32; 2],
        coverage: u16,
        triangle: &Triangle,
    ) -> u16 {
        let (first, stride) = (surface.pixel(x, y) * SAMPLES, surface.width() * SAMPLES);
        filtered(coverage, |lane| {
            let depth = Strips::<SAMPLES>::depths(triangle, corner, lane);
            self.passes(surface, first + lane / ROW * stride + lane % ROW, depth, triangle.is_front != 0)
        })
    }

    /// The same for each lane's pixel. `depths` and `is_front` take a lane.
    #[inline(always)]
    pub fn apply_to_pixels<const SAMPLES: usize>(
        &self,
        surface: &mut Surface,
        pixels: &mut Pixels,
        depths: impl Fn(usize) -> [f32; SAMPLES],
        is_front: impl Fn(usize) -> bool,
    ) {
        let pixels = pixels.places.iter().zip(&mut pixels.coverages).enumerate();
        let Some(DepthAlone { words, vectors, .. }) = self.depth_alone::<i32x4>(surface) else {
            for (lane, (&place, coverage)) in pixels {
                *coverage = u32::from(filtered(*coverage as u16, |sample| {
                    self.passes(surface, place as usize * SAMPLES + sample, depths(lane)[sample], is_front(lane))
                }));
            }
            return;
        };
        for (lane, (&place, coverage)) in pixels {
            let (samples, mut stored) = (&mut words[place as usize * SAMPLES..][..SAMPLES], [0; 4]);
            stored[..SAMPLES].copy_from_slice(samples);
            let new = depths(lane);
            let new = f32x4::from_array([0, 1, 2, 3].each(|sample| new[sample % SAMPLES]));
            *coverage = i32x4::bits(vectors.apply(lanes(*coverage as u16), new, &mut stored)).into();
            samples.copy_from_slice(&stored[..SAMPLES]);
        }
    }

    #[inline(always)]
    fn passes(&self, surface: &mut Surface, sample: usize, new: f32, is_front: bool) -> bool {
        let depth = self.depth.zip(surface.depth.as_mut().map(|plane| &mut plane[sample]));
        let in_front = depth.as_ref().is_none_or(|(test, old)| test.compare.passes(new, f32::from_bits(**old)));
        let stencil = self.stencil.as_ref().zip(surface.stencil.as_mut().map(|plane| &mut plane[sample]));
        let passes = stencil.is_none_or(|(tests, old)| tests[usize::from(!is_front)].apply(old, in_front)) && in_front;
        if let Some((DepthTest { write: true, .. }, old)) = depth.filter(|_| passes) {
            *old = new.to_bits();
        }
        passes
    }
}

/// The bits that `keeps` holds for.
#[inline(always)]
fn filtered(mut bits: u16, mut keeps: impl FnMut(usize) -> bool) -> u16 {
    let mut kept = 0;
    while bits != 0 {
        kept |= u16::from(keeps(bits.trailing_zeros() as usize)) << bits.trailing_zeros();
        bits &= bits - 1;
    }
    kept
}

/// A depth test, in the form that vectors take.
struct Vectors<I: Ints> {
    /// For the usual tests, "less" and "less or equal": the steps up from a depth to the least that it passes against.
    gap: Option<I>,
    /// For less, equal and greater.
    outcomes: [I::Mask; 3],
    writes: I::Mask,
}

impl<I: Ints> Vectors<I> {
    #[inline(always)]
    fn new(test: DepthTest) -> Self {
        let [less, equal, greater] = test.compare.outcomes();
        let [outcomes @ .., writes] = [less, equal, greater, test.write].each(
            #[inline(always)]
            |truth| I::splat(0).is_less(I::splat(truth.into())),
        );
        Self { gap: (less && !greater).then_some(I::splat((!equal).into())), outcomes, writes }
    }

    /// Tests one vector of samples against the first of `stored`, updates those, and gives the ones that passed.
    #[inline(always)]
    fn apply(&self, covered: I::Mask, new: I::Floats, stored: &mut [u32]) -> I::Mask {
        let (old, [less, equal, greater]) = (I::Floats::load(stored), self.outcomes);
        let passes = if let Some(gap) = self.gap {
            covered & I::less_equal(gap.nudge(new), old)
        } else {
            std::hint::cold_path();
            let is_equal = I::less_equal(new, old) & I::less_equal(old, new);
            covered & (less & I::less(new, old) | equal & is_equal | greater & I::less(old, new))
        };
        I::select(passes & self.writes, new, old).store(stored);
        passes
    }
}

/// A depth test with no stencil, which is made a strip at a time.
pub struct DepthAlone<'a, I: Ints> {
    words: &'a mut [u32],
    /// The words in a row, and those that would come before the first if the plane began at the window's corner.
    stride: u32,
    first: u32,
    test: DepthTest,
    vectors: Vectors<I>,
}

impl<I: Ints> DepthAlone<'_, I> {
    /// Tests the strip at `corner`, updates the surface, and gives the coverage that passed.
    #[inline(always)]
    pub fn apply<const SAMPLES: usize>(
        &mut self,
        corner @ [x, y]: [i32; 2],
        mut masks: Parts<I::Mask>,
        triangle: &Triangle,
    ) -> u16 {
        let lower = (y as u32 * self.stride + x as u32 * SAMPLES as u32 - self.first) as usize;
        let stride = self.stride as usize;
        let depths = parts::<I, _>(
            #[inline(always)]
            |lane| Strips::<SAMPLES>::depths::<I::Floats>(triangle, corner, lane),
        );
        // A strip may reach past the end of its plane, though no sample of it that is covered does.
        let Some(span) = self.words.get_mut(lower..lower + stride + ROW) else {
            std::hint::cold_path();
            let mut new = [0; WIDEST];
            for part in 0..I::PARTS {
                depths[part].store(&mut new[part * I::LANES..]);
            }
            return filtered(coverage::<I>(masks), |lane| {
                let sample = &mut self.words[lower + lane / ROW * stride + lane % ROW];
                let passes = self.test.compare.passes(f32::from_bits(new[lane]), f32::from_bits(*sample));
                *sample = if passes && self.test.write { new[lane] } else { *sample };
                passes
            });
        };
        let mut stored = [0; WIDEST];
        stored[..ROW].copy_from_slice(&span[..ROW]);
        stored[ROW..].copy_from_slice(&span[stride..]);
        for part in 0..I::PARTS {
            masks[part] = self.vectors.apply(masks[part], depths[part], &mut stored[part * I::LANES..]);
        }
        // The upper row goes last, since in a narrow plane the lower one runs on into it.
        span[..ROW].copy_from_slice(&stored[..ROW]);
        span[stride..].copy_from_slice(&stored[ROW..]);
        coverage::<I>(masks)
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
