//! Buffers the size of a picture.

use bytemuck::Zeroable;

/// Zeros, in huge pages where Linux has them. Touching a 4K frame's 8,000 small pages takes longer than shading it.
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    let buffer = bytemuck::zeroed_vec(len);
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(&buffer);
    buffer
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(buffer: &[T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_ptr().cast::<u8>().cast_mut();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies within the buffer, and the advice changes none of its bytes. A refusal is harmless.
        unsafe { libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}
