//! `color-dodge` and `color-burn`. The library divides by an estimate, which differs between CPUs.

use tiny_skia::{BlendMode, IntRect, Mask, Pixmap};

use crate::frame::{dequantize, quantize};

/// The blend function of Compositing and Blending Level 1, from the backdrop's level and the source's.
pub type Function = fn(f32, f32) -> f32;

pub fn function_of(mode: BlendMode) -> Option<Function> {
    match mode {
        BlendMode::ColorDodge => Some(dodge),
        BlendMode::ColorBurn => Some(|under, over| 1.0 - dodge(1.0 - under, 1.0 - over)),
        _ => None,
    }
}

fn dodge(under: f32, over: f32) -> f32 {
    if under <= 0.0 { 0.0 } else { (under / (1.0 - over).max(0.0)).min(1.0) }
}

pub fn lay(target: &mut Pixmap, layer: &Pixmap, at: IntRect, function: Function, mask: Option<&Mask>) {
    let width = target.width();
    let Some(shared) = IntRect::from_xywh(0, 0, width, target.height()).and_then(|whole| whole.intersect(&at)) else {
        return;
    };
    let (pixels, sources) = (target.data_mut().as_chunks_mut().0, layer.data().as_chunks().0);
    for (x, y) in (shared.top()..shared.bottom()).flat_map(|y| (shared.left()..shared.right()).map(move |x| (x, y))) {
        let index = y as usize * width as usize + x as usize;
        let source = dequantize(sources[(y - at.y()) as usize * layer.width() as usize + (x - at.x()) as usize]);
        let backdrop = dequantize(pixels[index]);
        let mut blended = source * (1.0 - backdrop.w) + backdrop * (1.0 - source.w);
        if source.w > 0.0 && backdrop.w > 0.0 {
            let mixed = [0, 1, 2].map(|channel| function(backdrop[channel] / backdrop.w, source[channel] / source.w));
            blended += glam::Vec3::from(mixed).extend(1.0) * (source.w * backdrop.w);
        }
        let coverage = mask.map_or(1.0, |mask| f32::from(mask.data()[index]) / 255.0);
        pixels[index] = quantize(backdrop.lerp(blended, coverage));
    }
}
