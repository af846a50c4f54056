//! Combines a fragment's colour with a sample's.

use glam::Vec4;

use super::Each;
use super::shading::Pixels;
use super::simd::{Floats, Ints};
use super::surface::{byte_mask, write_masked};
use crate::draw::{Blend, BlendFunction, Equation, Factor, Format, State, decode_texel, encode_texel};
use crate::exec::{LANES, Row};
use crate::frame::{dequantize, quantize};

/// Red, green, blue and alpha, of one pixel or of a vector of them.
type Color<F> = [F; 4];

/// A colour, from an expression for each channel.
macro_rules! channels {
    (|$channel:ident| $value:expr) => {
        [0, 1, 2, 3].each(
            #[inline(always)]
            |$channel: usize| $value,
        )
    };
}

impl Factor {
    #[inline(always)]
    fn weights<F: Floats>(self, [source, destination, constant]: [Color<F>; 3]) -> Color<F> {
        let one = F::splat(1.0);
        match self {
            Factor::Zero => [F::splat(0.0); 4],
            Factor::One => [one; 4],
            Factor::SourceColor => source,
            Factor::OneMinusSourceColor => channels!(|at| one - source[at]),
            Factor::SourceAlpha => [source[3]; 4],
            Factor::OneMinusSourceAlpha => [one - source[3]; 4],
            Factor::DestinationColor => destination,
            Factor::OneMinusDestinationColor => channels!(|at| one - destination[at]),
            Factor::DestinationAlpha => [destination[3]; 4],
            Factor::OneMinusDestinationAlpha => [one - destination[3]; 4],
            Factor::ConstantColor => constant,
            Factor::OneMinusConstantColor => channels!(|at| one - constant[at]),
            Factor::ConstantAlpha => [constant[3]; 4],
            Factor::OneMinusConstantAlpha => [one - constant[3]; 4],
            Factor::SourceAlphaSaturate => {
                let least = source[3].min_or_second(one - destination[3]);
                [least, least, least, one]
            }
        }
    }
}

impl BlendFunction {
    #[inline(always)]
    fn apply<F: Floats>(self, colors @ [source, destination, _]: [Color<F>; 3]) -> Color<F> {
        let weights = [self.source.weights(colors), self.destination.weights(colors)];
        let new = channels!(|at| source[at] * weights[0][at]);
        let old = channels!(|at| destination[at] * weights[1][at]);
        match self.equation {
            Equation::Add => channels!(|at| new[at] + old[at]),
            Equation::Subtract => channels!(|at| new[at] - old[at]),
            Equation::ReverseSubtract => channels!(|at| old[at] - new[at]),
            Equation::Min => channels!(|at| source[at].min_or_second(destination[at])),
            Equation::Max => channels!(|at| source[at].max_or_second(destination[at])),
        }
    }
}

/// `is_normalized` says that the target holds only numbers from 0 to 1.
#[inline(always)]
fn blended<F: Floats>(blend: Option<&Blend>, source: Color<F>, destination: Color<F>, is_normalized: bool) -> Color<F> {
    let Some(blend) = blend else { return source };
    let mut colors = [source, destination, channels!(|at| F::splat(blend.constant.to_array()[at]))];
    if is_normalized {
        colors = [channels!(|at| source[at].saturate()), destination, channels!(|at| colors[2][at].saturate())];
    }
    let mut color = blend.color.apply(colors);
    if blend.alpha != blend.color {
        color[3] = blend.alpha.apply(colors)[3];
    }
    color
}

/// Writes each lane's colour to the samples that it covers.
#[inline(always)]
pub fn write<I: Ints, const SAMPLES: usize>(
    state: &State,
    format: Format,
    pixels: &Pixels,
    channels: &[Row; 4],
    words: &mut [u32],
) {
    let color = |lane: usize| channels!(|at| f32::from_bits(channels[at].0[lane]));
    if format != Format::Rgba8 {
        let stride = SAMPLES * format.words();
        for lane in (0..LANES).filter(|&lane| pixels.coverages[lane] != 0) {
            let samples = &mut words[pixels.places[lane] as usize * stride..][..stride];
            write_pixel(state, format, color(lane), pixels.coverages[lane], samples);
        }
        return;
    }
    // All lanes are blended at once with one sample of each. That will do for every sample that still holds the same.
    let (words, mut old) = (words.as_chunks_mut::<SAMPLES>().0, Row::ZERO);
    old.0.iter_mut().zip(&pixels.places).for_each(|(old, &place)| *old = words[place as usize][0]);
    let new = blended_bytes::<I>(state, channels, &old, &pixels.coverages);
    for lane in 0..LANES {
        let (samples, coverage) = (&mut words[pixels.places[lane] as usize], pixels.coverages[lane]);
        let is_all_or_none = SAMPLES == 1 || (coverage == 0) | (coverage == (1 << SAMPLES) - 1);
        if is_all_or_none && *samples == [old.0[lane]; SAMPLES] {
            *samples = [new.0[lane]; SAMPLES];
            continue;
        }
        let mut left = coverage;
        for (index, sample) in samples.iter_mut().enumerate() {
            let is_done = (left >> index & 1 == 1) & (*sample == old.0[lane]);
            *sample = std::hint::select_unpredictable(is_done, new.0[lane], *sample);
            left ^= u32::from(is_done) << index;
        }
        if left != 0 {
            write_pixel(state, format, color(lane), left, samples);
        }
    }
}

/// A lane with no coverage keeps what it had.
#[inline(always)]
fn blended_bytes<I: Ints>(state: &State, channels: &[Row; 4], old: &Row, coverages: &[u32; LANES]) -> Row {
    let (mut rows, mut new, mask) = ([Row::ZERO; 4], Row::ZERO, byte_mask(state.color_mask));
    for (lane, word) in old.0.iter().enumerate() {
        [rows[0].0[lane], rows[1].0[lane], rows[2].0[lane], rows[3].0[lane]] =
            dequantize(word.to_le_bytes()).to_array().each(f32::to_bits);
    }
    for lane in (0..LANES / I::LANES).map(|vector| vector * I::LANES) {
        let source = channels!(|at| I::Floats::load(&channels[at].0[lane..]));
        let color = blended(state.blend.as_ref(), source, channels!(|at| Floats::load(&rows[at].0[lane..])), true);
        for (row, channel) in rows.iter_mut().zip(color) {
            channel.store(&mut row.0[lane..]);
        }
    }
    for (lane, new) in new.0.iter_mut().enumerate() {
        let color = Vec4::from_array(channels!(|at| f32::from_bits(rows[at].0[lane])));
        let mask = if coverages[lane] == 0 { 0 } else { mask };
        *new = old.0[lane] & !mask | u32::from_le_bytes(quantize(color)) & mask;
    }
    new
}

/// Writes `color` to the samples of one pixel that `coverage` names.
#[inline(never)]
fn write_pixel(state: &State, format: Format, color: Color<f32>, coverage: u32, samples: &mut [u32]) {
    let blend = state.blend.as_ref().filter(|_| format != Format::Integer);
    let over = |old: &[u32]| blended(blend, color, decode_texel(format, old).to_array(), format.words() == 1);
    let is_covered = |sample: &usize| coverage >> sample & 1 == 1;
    if format.words() == 4 {
        for (_, old) in samples.as_chunks_mut().0.iter_mut().enumerate().filter(|(sample, _)| is_covered(sample)) {
            write_masked(old, over(old).each(f32::to_bits), state.color_mask);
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
                encode_texel(format, Vec4::from_array(over(&[*word])), &mut new);
                last.insert((*word, *word & !mask | new[0] & mask)).1
            }
        };
        *word = new;
    }
}
