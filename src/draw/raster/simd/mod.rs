//! Vectors as wide as the CPU's: `wide`'s four lanes on any, and AVX2's eight or AVX-512's sixteen where there are any.
//!
//! `wide` chooses its instructions when it is compiled, and the compiler does not keep plain arrays in vectors through
//! loops as tangled as the rasteriser's. All kinds give the same bits.

#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use wide::{f32x4, i32x4};

/// The lanes of the widest vector.
pub const WIDEST: usize = 16;

pub trait Floats: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    fn splat(value: f32) -> Self;
    /// From the first lanes of `words`, and to them.
    fn load(words: &[u32]) -> Self;
    fn store(self, words: &mut [u32]);
    fn min_or_second(self, other: Self) -> Self;
    fn max_or_second(self, other: Self) -> Self;

    /// From 0 to 1. NaN gives 0.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.max_or_second(Self::splat(0.0)).min_or_second(Self::splat(1.0))
    }
}

pub trait Ints: Copy + Add<Output = Self> + Mul<Output = Self> + BitOr<Output = Self> {
    const LANES: usize;
    /// How many of them make up [`WIDEST`] lanes.
    const PARTS: usize = WIDEST / Self::LANES;
    type Floats: Floats;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    fn splat(value: i32) -> Self;
    fn load(values: &[i32]) -> Self;
    /// The lanes of `table` that it names.
    fn pick(self, table: Self::Floats) -> Self::Floats;
    /// Adds it to the bits of `floats`.
    fn nudge(self, floats: Self::Floats) -> Self::Floats;
    fn is_less(self, other: Self) -> Self::Mask;
    fn less(a: Self::Floats, b: Self::Floats) -> Self::Mask;
    fn less_equal(a: Self::Floats, b: Self::Floats) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self::Floats, no: Self::Floats) -> Self::Floats;
    /// One bit for each lane.
    fn bits(mask: Self::Mask) -> u16;
}

/// Work that is written once for all kinds. All that it does with them must be inlined into `run`.
pub trait Task {
    type Output;
    fn run<I: Ints>(self) -> Self::Output;
}

/// Plain loops, for the compiler to vectorise. The closure must be `#[inline(always)]`.
impl<T, Work: FnMut() -> T> Task for Work {
    type Output = T;

    #[inline(always)]
    fn run<I: Ints>(mut self) -> T {
        self()
    }
}

pub fn run<T: Task>(task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    {
        let allows = |lanes: usize| {
            cfg_select! {
                test => lanes <= MOST_LANES.get(),
                _ => lanes <= WIDEST,
            }
        };
        if allows(16) && x86::has_avx512() {
            // SAFETY: the CPU has what it asks for.
            return unsafe { x86::with_avx512(task) };
        }
        if allows(8) && x86::has_avx2() {
            // SAFETY: the same.
            return unsafe { x86::with_avx2(task) };
        }
    }
    task.run::<i32x4>()
}

/// Asks for memory that will soon be read.
#[inline(always)]
pub fn prefetch<T>(#[cfg_attr(not(target_arch = "x86_64"), expect(unused))] address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has it, and no address makes it fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

#[cfg(test)]
thread_local!(pub static MOST_LANES: std::cell::Cell<usize> = const { std::cell::Cell::new(WIDEST) });

/// `splat`, `load` and `store`, for a type that is `$wrap` around a plain vector of `$lanes`.
macro_rules! moves {
    ($lanes:literal, $wrap:expr, $unwrap:expr) => {
        #[inline(always)]
        fn splat(value: f32) -> Self {
            $wrap(bytemuck::cast([value; $lanes]))
        }

        #[inline(always)]
        fn load(words: &[u32]) -> Self {
            $wrap(bytemuck::cast::<[u32; $lanes], _>(*words.first_chunk().expect("a word for each lane")))
        }

        #[inline(always)]
        fn store(self, words: &mut [u32]) {
            *words.first_chunk_mut().expect("a word for each lane") = bytemuck::cast::<_, [u32; $lanes]>($unwrap(self));
        }
    };
}
#[cfg(target_arch = "x86_64")]
use moves;

macro_rules! inlined {
    ($(fn $name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($arguments)*) -> $result {
            $body
        }
    )*};
}

impl Floats for f32 {
    moves!(1, std::convert::identity, std::convert::identity);

    inlined! {
        fn min_or_second(self, other: Self) -> Self = if self < other { self } else { other };
        fn max_or_second(self, other: Self) -> Self = if self > other { self } else { other };
    }
}

impl Floats for f32x4 {
    moves!(4, std::convert::identity, std::convert::identity);

    inlined! {
        fn min_or_second(self, other: Self) -> Self = self.simd_lt(other).bitselect(self, other);
        fn max_or_second(self, other: Self) -> Self = self.simd_gt(other).bitselect(self, other);
    }
}

impl Ints for i32x4 {
    const LANES: usize = 4;
    type Floats = f32x4;
    type Mask = f32x4;

    inlined! {
        fn splat(value: i32) -> Self = i32x4::splat(value);
        fn load(values: &[i32]) -> Self = i32x4::from_array(*values.first_chunk().expect("a value for each lane"));
        fn pick(self, table: f32x4) -> f32x4 = table.shuffle(bytemuck::cast(self));
        fn nudge(self, floats: f32x4) -> f32x4 = bytemuck::cast(self + bytemuck::cast::<_, Self>(floats));
        fn is_less(self, other: Self) -> f32x4 = bytemuck::cast(self.simd_lt(other));
        fn less(a: f32x4, b: f32x4) -> f32x4 = a.simd_lt(b);
        fn less_equal(a: f32x4, b: f32x4) -> f32x4 = a.simd_le(b);
        fn select(mask: f32x4, yes: f32x4, no: f32x4) -> f32x4 = mask.bitselect(yes, no);
        fn bits(mask: f32x4) -> u16 = mask.to_bitmask() as u16;
    }
}
