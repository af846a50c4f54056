//! CSS's `filter` and `mix-blend-mode`, which do to a whole element what a canvas's own do to a mark.

use glam::Vec2;
use tiny_skia::{BlendMode, FilterQuality, IntRect, Paint, Pattern, Pixmap, PixmapPaint, SpreadMode, Transform};

use super::style::BLEND_MODES;
use super::{dividing, filter};

/// `scale` is the layer's pixels to one of CSS's. As in a browser, a filter that does not parse does nothing.
/// A layer that `spills` goes on beyond its edges as it is at them.
pub fn filtered(layer: Pixmap, css: &str, scale: Vec2, spills: bool) -> Option<Pixmap> {
    let filters = filter::parse(css).unwrap_or_default();
    let apply = |layer| filters.iter().try_fold(layer, |layer, filter| filter.apply(layer, scale));
    // A blur carries some of what it has spread beyond an edge back inside.
    let (width, height) = (layer.width(), layer.height());
    let margin =
        (filters.iter().map(|filter| filter.reach(scale)).sum::<f32>().ceil() as u32).min(width.min(height) / 2);
    if margin == 0 {
        return apply(layer);
    }
    let (mut padded, corner) = (Pixmap::new(width + 2 * margin, height + 2 * margin)?, margin as i32);
    let (shift, whole) =
        (Transform::from_translate(margin as f32, margin as f32), IntRect::from_xywh(corner, corner, width, height)?);
    let shader = Pattern::new(layer.as_ref(), SpreadMode::Pad, FilterQuality::Nearest, 1.0, shift);
    let covered = if spills { whole.make_outset(corner, corner)? } else { whole };
    padded.fill_rect(covered.to_rect(), &Paint { shader, ..Paint::default() }, Transform::identity(), None);
    apply(padded)?.clone_rect(whole)
}

/// `None` for `normal`, and for what is no mode.
pub fn blend_mode(css: &str) -> Option<BlendMode> {
    let mut modes = BLEND_MODES.iter().chain(&[("plus-lighter", BlendMode::Plus)]);
    modes.find(|(name, _)| name.eq_ignore_ascii_case(css)).map(|(_, mode)| *mode)
}

/// The two are of one size.
pub fn blend(target: &mut Pixmap, layer: &Pixmap, blend_mode: BlendMode) {
    if let Some(function) = dividing::function_of(blend_mode) {
        let whole = IntRect::from_xywh(0, 0, layer.width(), layer.height()).expect("a pixmap is never empty");
        return dividing::lay(target, layer, whole, function, None);
    }
    let paint = PixmapPaint { blend_mode, ..PixmapPaint::default() };
    target.draw_pixmap(0, 0, layer.as_ref(), &paint, Transform::identity(), None);
}
