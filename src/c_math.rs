//! C's mathematical functions, the same on every platform.
//!
//! glslang folds constants with them, QuickJS computes `**`, and Rust's `f32::sin` and its like call them in every other
//! dependency. Each platform's own differ in the last bit. The linker takes the program's definitions first.

/// Each is for doubles, and then for floats. Going through doubles rounds a float almost always correctly, as glibc does.
macro_rules! define {
    ($($double:ident $float:ident($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $double($($argument: f64),*) -> f64 {
            portable::$double($($argument),*)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $float($($argument: f32),*) -> f32 {
            portable::$double($($argument.into()),*) as f32
        }

        // Graphics drivers, which are loaded later, keep the platform's.
        #[cfg(target_os = "linux")]
        std::arch::global_asm!(concat!(".hidden ", stringify!($double), ", ", stringify!($float)));
    )*};
}

mod portable {
    pub use libm::*;

    /// Most powers in scripts are squares.
    pub fn pow(base: f64, exponent: f64) -> f64 {
        if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
    }
}

define! {
    sin sinf(x); cos cosf(x); tan tanf(x); asin asinf(x); acos acosf(x); atan atanf(x); atan2 atan2f(y, x);
    sinh sinhf(x); cosh coshf(x); tanh tanhf(x); asinh asinhf(x); acosh acoshf(x); atanh atanhf(x);
    exp expf(x); exp2 exp2f(x); expm1 expm1f(x); log logf(x); log2 log2f(x); log10 log10f(x); log1p log1pf(x);
    pow powf(x, y); hypot hypotf(x, y);
}

/// Compilers join the sine and cosine of one angle into one call.
macro_rules! define_joined {
    ($($name:ident $apple:ident $float:ty;)*) => {$(
        #[cfg(not(target_vendor = "apple"))]
        #[unsafe(no_mangle)]
        extern "C" fn $name(x: $float, sine: &mut std::mem::MaybeUninit<$float>, cosine: &mut std::mem::MaybeUninit<$float>) {
            sine.write(libm::sin(x.into()) as $float);
            cosine.write(libm::cos(x.into()) as $float);
        }

        #[cfg(target_os = "linux")]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));

        #[cfg(target_vendor = "apple")]
        #[unsafe(no_mangle)]
        extern "C" fn $apple(x: $float) -> Both<$float> {
            Both(libm::sin(x.into()) as $float, libm::cos(x.into()) as $float)
        }
    )*};
}

#[cfg(target_vendor = "apple")]
#[repr(C)]
struct Both<T>(T, T);

define_joined! {
    sincos __sincos_stret f64;
    sincosf __sincosf_stret f32;
}
