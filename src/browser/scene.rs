//! What is seen of a page at one instant: canvases over one another, and the backdrop behind them.

use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tiny_skia::{FilterQuality, Paint, Pattern, Pixmap, Rect, SpreadMode, Transform};

use super::canvas2d::effects;
use super::identity::Identity;
use super::surface::{Picture, are_opaque, paint_at};
use crate::Result;
use crate::frame::{Rgba8, Size, premultiply};

const WHOLE: [f64; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

/// As `dom/js/stage.js` gives it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// Its top edge, its left edge and the corner where they start, each as x and y in shares of the picture.
    place: [f64; 6],
    /// Those that it is in, outermost first.
    groups: Vec<Group>,
    /// The canvas's own CSS background.
    color: Rgba8,
    pixelated: bool,
    /// It is no canvas of the page's, but CSS backgrounds.
    backdrop: bool,
}

impl Default for Placement {
    fn default() -> Self {
        Self { place: WHOLE, groups: Vec::new(), color: [0; 4], pixelated: false, backdrop: false }
    }
}

/// An element whose layers are painted together, and then filtered, faded and blended as one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Group {
    /// Tells it from a neighbour with the same effects.
    id: u32,
    filter: String,
    /// The picture's size in the filter's pixels.
    extent: [f32; 2],
    /// Its background goes on beyond the picture.
    spills: bool,
    opacity: f32,
    blend: String,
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
        let layers = scene.0.iter().map(|layer| (layer.picture.identity(), layer.placement.clone())).collect();
        let is_repeat = self.last.replace(Request { size, with_backdrop, layers }) == self.last;
        if is_repeat && !self.pixels.is_empty() {
            return Ok(out.copy_from_slice(&self.pixels));
        }
        self.pixels.clear();
        let shown = Vec::from_iter(scene.0.iter().filter(|layer| with_backdrop || !layer.placement.backdrop));
        paint_groups(&shown, 0, size, out)?;
        Ok(self.pixels.extend_from_slice(if is_repeat { out } else { &[] }))
    }
}

/// `layers` share their first `depth` groups.
fn paint_groups(layers: &[&Layer], depth: usize, size: Size, out: &mut [Rgba8]) -> Result<()> {
    if layers.iter().all(|layer| layer.group(depth).is_none()) {
        return paint_downwards(layers, size, out);
    }
    let mut whole = blank(size);
    for members in layers.chunk_by(|lower, upper| lower.group(depth) == upper.group(depth)) {
        let (mut part, group) = (blank(size), members[0].group(depth));
        paint_groups(members, depth + 1, size, pixels_of(&mut part))?;
        if let Some(group) = group {
            part = group.applied_to(part);
        }
        match group.and_then(|group| effects::blend_mode(&group.blend)) {
            Some(mode) => effects::blend(&mut whole, &part, mode),
            None => {
                let pairs = pixels_of(&mut whole).iter_mut().zip(pixels_of(&mut part));
                pairs.for_each(|(pixel, above)| *pixel = over(*above, *pixel));
            }
        }
    }
    Ok(out.copy_from_slice(pixels_of(&mut whole)))
}

/// From the top down, so that what an opaque canvas hides is never shaded.
fn paint_downwards(layers: &[&Layer], size: Size, out: &mut [Rgba8]) -> Result<()> {
    let mut layers = layers.iter().rev().peekable();
    match layers.next_if(|layer| layer.placement.place == WHOLE && layer.placement.color[3] == 0) {
        Some(top) => paint_at(&*top.picture, size, top.quality(), out)?,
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

impl Group {
    /// Its filter and its opacity.
    fn applied_to(&self, part: Pixmap) -> Pixmap {
        let size = Size::new(part.width(), part.height());
        let scale = Vec2::new(size.width as f32, size.height as f32) / Vec2::from(self.extent).max(Vec2::ONE);
        let mut part = effects::filtered(part, &self.filter, scale, self.spills).unwrap_or_else(|| blank(size));
        let opacity = (self.opacity.clamp(0.0, 1.0) * 255.0).round() as u8;
        part.data_mut().iter_mut().for_each(|level| *level = times(*level, opacity));
        part
    }
}

impl Layer {
    fn group(&self, depth: usize) -> Option<&Group> {
        self.placement.groups.get(depth)
    }

    fn quality(&self) -> FilterQuality {
        if self.placement.pixelated { FilterQuality::Nearest } else { FilterQuality::Bilinear }
    }

    /// On its own background.
    fn painted(&self, size: Size) -> Result<Pixmap> {
        let (mut painted, color) = (blank(size.checked()?), premultiply(self.placement.color));
        paint_at(&*self.picture, size, self.quality(), pixels_of(&mut painted))?;
        if color[3] > 0 {
            pixels_of(&mut painted).iter_mut().for_each(|pixel| *pixel = over(*pixel, color));
        }
        Ok(painted)
    }

    fn paint_under(&self, size: Size, out: &mut [Rgba8]) -> Result<()> {
        let shares = self.placement.place;
        let place: [f64; 6] = std::array::from_fn(|at| shares[at] * f64::from([size.width, size.height][at % 2]));
        // An upright layer keeps to whole pixels. Of a larger one, only what shows is worth stretching.
        let (mut painted, left, top) = match shares {
            [0.0..=1.0, 0.0, 0.0, 0.0..=1.0, ..] => {
                let [width, _, _, height, left, top] = place.map(|length| length.round() as i32);
                (self.painted(Size::new(width.max(1) as u32, height.max(1) as u32))?, left, top)
            }
            _ => (self.transformed(place, size)?, 0, 0),
        };
        let (width, skipped) = (painted.width() as usize, |start: i32| start.min(0).unsigned_abs() as usize);
        let rows = out.chunks_mut(size.width as usize).skip(top.max(0) as usize);
        for (row, source) in rows.zip(pixels_of(&mut painted).chunks(width).skip(skipped(top))) {
            let columns = row.iter_mut().skip(left.max(0) as usize);
            columns.zip(source.iter().skip(skipped(left))).for_each(|(pixel, &below)| *pixel = over(*pixel, below));
        }
        Ok(())
    }

    /// `place` is in pixels.
    fn transformed(&self, place: [f64; 6], size: Size) -> Result<Pixmap> {
        let (own, mut whole) = (self.painted(self.picture.size())?, blank(size));
        let [a, b, c, d, e, f] = place.map(|length| length as f32);
        let (width, height) = (own.width() as f32, own.height() as f32);
        let transform = Transform::from_row(a / width, b / width, c / height, d / height, e, f);
        let shader = Pattern::new(own.as_ref(), SpreadMode::Pad, self.quality(), 1.0, Transform::identity());
        let edges = Rect::from_xywh(0.0, 0.0, width, height).expect("a picture is never empty");
        whole.fill_rect(edges, &Paint { shader, ..Paint::default() }, transform, None);
        Ok(whole)
    }
}

fn blank(size: Size) -> Pixmap {
    Pixmap::new(size.width, size.height).expect("the size has been checked")
}

fn pixels_of(pixmap: &mut Pixmap) -> &mut [Rgba8] {
    pixmap.data_mut().as_chunks_mut().0
}

fn times(channel: u8, share: u8) -> u8 {
    ((u16::from(channel) * u16::from(share) + 127) / 255) as u8
}

/// Both are premultiplied.
fn over(upper: Rgba8, lower: Rgba8) -> Rgba8 {
    std::array::from_fn(|at| upper[at].saturating_add(times(lower[at], u8::MAX - upper[3])))
}
