//! Combines a fragment's colour with a sample's.

use glam::Vec4;

use super::Each;
use super::surface::{byte_mask, write_masked};
use crate::draw::{Blend, BlendFunction, Equation, Factor, Format, State, decode_texel, encode_texel};

impl Blend {
    #[inline(always)]
    fn apply(&self, source: Vec4, destination: Vec4, constant: Vec4) -> Vec4 {
        let weigh = |factor| match factor {
            Factor::Zero => Vec4::ZERO,
            Factor::One => Vec4::ONE,
            Factor::SourceColor => source,
            Factor::OneMinusSourceColor => 1.0 - source,
            Factor::SourceAlpha => Vec4::splat(source.w),
            Factor::OneMinusSourceAlpha => Vec4::splat(1.0 - source.w),
            Factor::DestinationColor => destination,
            Factor::OneMinusDestinationColor => 1.0 - destination,
            Factor::DestinationAlpha => Vec4::splat(destination.w),
            Factor::OneMinusDestinationAlpha => Vec4::splat(1.0 - destination.w),
            Factor::ConstantColor => constant,
            Factor::OneMinusConstantColor => 1.0 - constant,
            Factor::ConstantAlpha => Vec4::splat(constant.w),
            Factor::OneMinusConstantAlpha => Vec4::splat(1.0 - constant.w),
            Factor::SourceAlphaSaturate => Vec4::splat(source.w.min(1.0 - destination.w)).with_w(1.0),
        };
        let combine = |function: BlendFunction| {
            let (new, old) = (source * weigh(function.source), destination * weigh(function.destination));
            match function.equation {
                Equation::Add => new + old,
                Equation::Subtract => new - old,
                Equation::ReverseSubtract => old - new,
                Equation::Min => source.min(destination),
                Equation::Max => source.max(destination),
            }
        };
        let color = combine(self.color);
        if self.alpha == self.color { color } else { color.with_w(combine(self.alpha).w) }
    }
}

/// Writes `color` to the samples of one pixel that `coverage` names.
#[inline(always)]
pub fn write_pixel(state: &State, format: Format, color: [u32; 4], coverage: u16, samples: &mut [u32]) {
    let color = Vec4::from_array(color.each(f32::from_bits));
    let blended =
        |old: &[u32], range: fn(Vec4) -> Vec4| match state.blend.as_ref().filter(|_| format != Format::Integer) {
            Some(blend) => blend.apply(range(color), decode_texel(format, old), range(blend.constant)),
            None => color,
        };
    let is_covered = |sample: &usize| coverage >> sample & 1 == 1;
    if format.words() == 4 {
        for (_, old) in samples.as_chunks_mut().0.iter_mut().enumerate().filter(|(sample, _)| is_covered(sample)) {
            write_masked(old, blended(old, |color| color).to_array().each(f32::to_bits), state.color_mask);
        }
        return;
    }
    let mask = byte_mask(state.color_mask);
    // Away from edges a pixel's samples are all alike, and are blended once.
    let mut last = None;
    for (_, word) in samples.iter_mut().enumerate().filter(|(sample, _)| is_covered(sample)) {
        let new = match last {
            Some((old, new)) if old == *word => new,
            _ => {
                let mut new = [0];
                encode_texel(format, blended(&[*word], saturated), &mut new);
                last.insert((*word, *word & !mask | new[0] & mask)).1
            }
        };
        *word = new;
    }
}

/// NaN becomes 0.
#[inline(always)]
fn saturated(color: Vec4) -> Vec4 {
    color.map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 })
}
