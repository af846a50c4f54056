//! AVX2's vectors and AVX-512's. The types cannot be named outside this file, so their methods are reached only through
//! `with_avx2` and `with_avx512`, on a CPU that has them.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use super::{Floats, Ints, Task, moves};

pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt")
}

pub fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,bmi2,popcnt")]
pub fn with_avx2<T: Task>(task: T) -> T::Output {
    task.run::<I8>()
}

#[target_feature(enable = "avx512dq,avx512bw,avx512vl,bmi2,popcnt")]
pub fn with_avx512<T: Task>(task: T) -> T::Output {
    task.run::<I16>()
}

#[derive(Clone, Copy)]
struct I8(__m256i);

/// As a mask, only its signs count.
#[derive(Clone, Copy)]
struct F8(__m256);

#[derive(Clone, Copy)]
struct I16(__m512i);

#[derive(Clone, Copy)]
struct F16(__m512);

macro_rules! intrinsics {
    ($(fn $name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($arguments)*) -> $result {
            // SAFETY: the CPU has these instructions, as the module says, and none of them takes a pointer.
            unsafe { $body }
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident: $($type:ident $intrinsic:ident),+;)*) => {$($(
        impl $operator for $type {
            type Output = Self;
            intrinsics!(fn $name(self, other: Self) -> Self = Self($intrinsic(self.0, other.0)););
        }
    )+)*};
}

operators! {
    Add add: F8 _mm256_add_ps, F16 _mm512_add_ps, I8 _mm256_add_epi32, I16 _mm512_add_epi32;
    Mul mul: F8 _mm256_mul_ps, F16 _mm512_mul_ps, I8 _mm256_mullo_epi32, I16 _mm512_mullo_epi32;
    Sub sub: F8 _mm256_sub_ps, F16 _mm512_sub_ps;
    Div div: F8 _mm256_div_ps, F16 _mm512_div_ps;
    BitAnd bitand: F8 _mm256_and_ps;
    BitOr bitor: F8 _mm256_or_ps, I8 _mm256_or_si256, I16 _mm512_or_si512;
}

impl Floats for F8 {
    moves!(8, Self, |it: Self| it.0);

    intrinsics! {
        fn min_or_second(self, other: Self) -> Self = Self(_mm256_min_ps(self.0, other.0));
        fn max_or_second(self, other: Self) -> Self = Self(_mm256_max_ps(self.0, other.0));
    }
}

impl Floats for F16 {
    moves!(16, Self, |it: Self| it.0);

    intrinsics! {
        fn min_or_second(self, other: Self) -> Self = Self(_mm512_min_ps(self.0, other.0));
        fn max_or_second(self, other: Self) -> Self = Self(_mm512_max_ps(self.0, other.0));
    }
}

impl Ints for I8 {
    const LANES: usize = 8;
    type Floats = F8;
    type Mask = F8;

    intrinsics! {
        fn splat(value: i32) -> Self = Self(_mm256_set1_epi32(value));
        fn load(values: &[i32]) -> Self = Self(_mm256_castps_si256(F8::load(bytemuck::cast_slice(values)).0));
        fn pick(self, table: F8) -> F8 = F8(_mm256_permutevar8x32_ps(table.0, self.0));
        fn nudge(self, floats: F8) -> F8 = F8(_mm256_castsi256_ps((self + Self(_mm256_castps_si256(floats.0))).0));
        fn is_less(self, other: Self) -> F8 = F8(_mm256_castsi256_ps(_mm256_cmpgt_epi32(other.0, self.0)));
        fn less(a: F8, b: F8) -> F8 = F8(_mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0));
        fn less_equal(a: F8, b: F8) -> F8 = F8(_mm256_cmp_ps::<_CMP_LE_OQ>(a.0, b.0));
        fn select(mask: F8, yes: F8, no: F8) -> F8 = F8(_mm256_blendv_ps(no.0, yes.0, mask.0));
        fn bits(mask: F8) -> u16 = _mm256_movemask_ps(mask.0) as u16;
    }
}

impl Ints for I16 {
    const LANES: usize = 16;
    type Floats = F16;
    type Mask = __mmask16;

    intrinsics! {
        fn splat(value: i32) -> Self = Self(_mm512_set1_epi32(value));
        fn load(values: &[i32]) -> Self = Self(_mm512_castps_si512(F16::load(bytemuck::cast_slice(values)).0));
        fn pick(self, table: F16) -> F16 = F16(_mm512_permutexvar_ps(self.0, table.0));
        fn nudge(self, floats: F16) -> F16 = F16(_mm512_castsi512_ps((self + Self(_mm512_castps_si512(floats.0))).0));
        fn is_less(self, other: Self) -> u16 = _mm512_cmplt_epi32_mask(self.0, other.0);
        fn less(a: F16, b: F16) -> u16 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a.0, b.0);
        fn less_equal(a: F16, b: F16) -> u16 = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a.0, b.0);
        fn select(mask: u16, yes: F16, no: F16) -> F16 = F16(_mm512_mask_blend_ps(mask, no.0, yes.0));
    }

    #[inline(always)]
    fn bits(mask: u16) -> u16 {
        mask
    }
}
