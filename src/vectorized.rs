//! Loops that the compiler vectorises, at the width of the CPU that runs them.

/// Defines a function that is compiled twice on x86-64, and uses AVX2 where there is any.
macro_rules! vectorized {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident $(<$generic:ident>)? ($($argument:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        $(#[$doc])*
        #[inline]
        $visibility fn $name $(<$generic>)? ($($argument: $kind),*) $(-> $result)? {
            #[inline(never)]
            fn portable $(<$generic>)? ($($argument: $kind),*) $(-> $result)? $body

            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                #[target_feature(enable = "avx2")]
                fn with_avx2 $(<$generic>)? ($($argument: $kind),*) $(-> $result)? $body

                // SAFETY: the CPU has AVX2.
                return unsafe { with_avx2($($argument),*) };
            }
            portable($($argument),*)
        }
    };
}

pub(crate) use vectorized;
