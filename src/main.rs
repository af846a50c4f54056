// Microsoft's runtime may define the same names in an object that is linked anyway, which would stop the build.
#[cfg(not(target_env = "msvc"))]
mod c_math;

use std::env;

fn main() -> std::process::ExitCode {
    fragreel::glsl::serve_if_compiler();
    // With no desktop, a layer of Mesa's that orders GPUs prints an "error" about Wayland whenever Vulkan starts.
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].iter().all(|name| env::var_os(name).is_none())
    {
        // SAFETY: no other thread has been started.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    fragreel::cli::main()
}
