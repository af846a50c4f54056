//! What is seen of a page at one instant: canvases over one another, and the backdrop behind them.

use std::sync::Arc;

use serde::Deserialize;
use tiny_skia::FilterQuality;

use super::identity::Identity;
use super::surface::{Picture, are_opaque, paint_at};
use crate::Result;
use crate::frame::{Rgba8, Size, premultiply, zeroed};

/// As `dom/js/stage.js` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// Left, top, width and height, as shares of the main canvas.
    place: [f64; 4],
    opacity: f32,
    /// The canvas's own CSS background.
    color: Rgba8,
    pixelated: bool,
    /// It is no canvas of the page's, but its gradients and images.
    backdrop: bool,
}

impl Default for Placement {
    fn default() -> Self {
        Self { place: [0.0, 0.0, 1.0, 1.0], opacity: 1.0, color: [0; 4], pixelated: false, backdrop: false }
    }
}

#[derive(Clone)]
pub struct Layer {
    /// The [`Surface::ordinal`](super::surface::Surface::ordinal) of its canvas.
    pub ordinal: u32,
    pub placement: Placement,
    pub picture: Arc<dyn Picture>,
}

/// Lowest first. Empty until the page draws.
#[derive(Clone, Default)]
pub struct Scene(pub Vec<Layer>);

/// Paints one scene after another, and does not shade one again that stays as it is.
#[derive(Default)]
pub struct Easel {
    last: Option<Request>,
    /// Kept only once it has been asked for twice, so that a page that moves copies nothing.
    pixels: Vec<Rgba8>,
}

#[derive(PartialEq)]
struct Request {
    size: Size,
    with_backdrop: bool,
    layers: Vec<(Identity, Placement)>,
}

impl Easel {
    pub fn paint(&mut self, scene: &Scene, size: Size, with_backdrop: bool, out: &mut [Rgba8]) -> Result<()> {
        let layers = scene.0.iter().map(|layer| (layer.picture.identity(), layer.placement)).collect();
        let is_repeat = self.last.replace(Request { size, with_backdrop, layers }) == self.last;
        if is_repeat && !self.pixels.is_empty() {
            return Ok(out.copy_from_slice(&self.pixels));
        }
        self.pixels.clear();
        scene.paint(size, with_backdrop, out)?;
        Ok(self.pixels.extend_from_slice(if is_repeat { out } else { &[] }))
    }
}

impl Scene {
    /// From the top down, so that what an opaque canvas hides is never shaded.
    fn paint(&self, size: Size, with_backdrop: bool, out: &mut [Rgba8]) -> Result<()> {
        let mut layers = self.0.iter().rev().filter(|layer| with_backdrop || !layer.placement.backdrop).peekable();
        let is_plain = |layer: &&Layer| Placement { pixelated: false, ..layer.placement } == Placement::default();
        match layers.next_if(is_plain) {
            Some(top) => top.paint(size, out)?,
            None => out.fill([0; 4]),
        }
        for layer in layers {
            if are_opaque(out) {
                break;
            }
            layer.paint_under(size, out)?;
        }
        Ok(())
    }
}

impl Layer {
    fn paint(&self, size: Size, out: &mut [Rgba8]) -> Result<()> {
        let quality = if self.placement.pixelated { FilterQuality::Nearest } else { FilterQuality::Bilinear };
        paint_at(&*self.picture, size, quality, out)
    }

    fn paint_under(&self, size: Size, out: &mut [Rgba8]) -> Result<()> {
        let Placement { place, opacity, color, .. } = self.placement;
        let [left, top, width, height]: [i64; 4] =
            std::array::from_fn(|at| (place[at] * f64::from([size.width, size.height][at % 2])).round() as i64);
        let own = Size::new(width.max(1) as u32, height.max(1) as u32).checked()?;
        let mut pixels = zeroed(own.area());
        self.paint(own, &mut pixels)?;
        let (color, opacity) = (premultiply(color), (opacity.clamp(0.0, 1.0) * 255.0).round() as u8);
        let rows = out.chunks_mut(size.width as usize).skip(top.max(0) as usize);
        for (row, source) in rows.zip(pixels.chunks(own.width as usize).skip((-top).max(0) as usize)) {
            let columns = row.iter_mut().skip(left.max(0) as usize);
            for (pixel, &below) in columns.zip(source.iter().skip((-left).max(0) as usize)) {
                *pixel = over(*pixel, over(below, color).map(|channel| times(channel, opacity)));
            }
        }
        Ok(())
    }
}

fn times(channel: u8, share: u8) -> u8 {
    ((u16::from(channel) * u16::from(share) + 127) / 255) as u8
}

/// Both are premultiplied.
fn over(upper: Rgba8, lower: Rgba8) -> Rgba8 {
    std::array::from_fn(|at| upper[at].saturating_add(times(lower[at], u8::MAX - upper[3])))
}
