//! Recorded marks, and how they are painted.

use std::sync::Arc;

use glam::Vec2;
use tiny_skia::{
    BlendMode, FillRule, FilterQuality, IntRect, Mask, Paint, Path, PathSegment, Pattern, Pixmap, PixmapPaint,
    PixmapRef, Rect, Shader, SpreadMode, Stroke, Transform,
};

use super::dividing;
use super::filter::{Filter, Shadow};
use crate::Result;
use crate::browser::surface::Bitmap;
use crate::frame::Size;

pub enum Ink {
    Shader(Shader<'static>),
    Image { bitmap: Arc<Bitmap>, spread: SpreadMode, quality: FilterQuality, opacity: f32, transform: Transform },
}

pub enum Manner {
    Fill(FillRule),
    Stroke(Stroke),
    /// A fill that replaces what is under it, and touches nothing else.
    Replace,
}

/// In the canvas's pixels.
pub struct Clip {
    pub path: Path,
    pub rule: FillRule,
    pub outer: Option<Arc<Clip>>,
    /// How many clips there are, with this one.
    pub depth: u32,
}

pub struct Mark {
    pub path: Path,
    pub manner: Manner,
    pub ink: Ink,
    /// From the path and the ink to the canvas's pixels.
    pub transform: Transform,
    pub blend: BlendMode,
    pub clip: Option<Arc<Clip>>,
    pub shadow: Option<Shadow>,
    pub filters: Option<Arc<[Filter]>>,
}

impl Mark {
    /// One that no style applies to.
    pub fn replacing(path: Path, ink: Ink, transform: Transform, clip: Option<Arc<Clip>>) -> Self {
        Self {
            path,
            manner: Manner::Replace,
            ink,
            transform,
            blend: BlendMode::Source,
            clip,
            shadow: None,
            filters: None,
        }
    }

    /// What keeping it costs.
    pub fn bytes(&self) -> usize {
        let image = match &self.ink {
            // One that others hold costs nothing more.
            Ink::Image { bitmap, .. } if Arc::strong_count(bitmap) <= 2 => bitmap.size.area() * 4,
            _ => 0,
        };
        size_of::<Self>() + size_of_val(self.path.points()) + image
    }

    pub fn image(&self) -> Option<&Bitmap> {
        if let Ink::Image { bitmap, .. } = &self.ink { Some(bitmap) } else { None }
    }

    /// The image that it lays plainly over the whole of a pixmap, pixel for pixel.
    fn whole_image(&self, size: Size, scale: Vec2) -> Option<&Bitmap> {
        let Ink::Image { bitmap, opacity: 1.0, transform, .. } = &self.ink else { return None };
        let whole = Rect::from_xywh(0.0, 0.0, size.width as f32, size.height as f32)?;
        let fits = bitmap.size == size && scale == Vec2::ONE && transform.is_identity() && self.transform.is_identity();
        let is_plain = matches!(self.blend, BlendMode::SourceOver | BlendMode::Source)
            && (self.clip.is_none() && self.shadow.is_none() && self.filters.is_none());
        (fits && is_plain && self.filled_rectangle() == Some(whole)).then_some(bitmap)
    }

    fn draw(&self, pixmap: &mut Pixmap, transform: Transform, blend_mode: BlendMode, mask: Option<&Mask>) {
        let shader = match &self.ink {
            Ink::Shader(shader) => shader.clone(),
            Ink::Image { bitmap, spread, quality, opacity, transform } => {
                Pattern::new(bitmap.pixmap().expect("`paint` has had it"), *spread, *quality, *opacity, *transform)
            }
        };
        // The library's faster arithmetic rounds up, which tints whatever is blended again and again.
        let is_blended = !shader.is_opaque() || !matches!(blend_mode, BlendMode::SourceOver | BlendMode::Source);
        let paint = Paint { shader, blend_mode, force_hq_pipeline: is_blended, ..Paint::default() };
        match &self.manner {
            Manner::Fill(rule) => pixmap.fill_path(&self.path, &paint, *rule, transform, mask),
            Manner::Replace => pixmap.fill_path(&self.path, &paint, FillRule::Winding, transform, mask),
            Manner::Stroke(stroke) => pixmap.stroke_path(&self.path, &paint, stroke, transform, mask),
        }
    }

    /// These modes also erase what the mark does not cover.
    fn reaches_everywhere(&self) -> bool {
        use BlendMode::{DestinationAtop, DestinationIn, Source, SourceIn, SourceOut};
        !matches!(self.manner, Manner::Replace)
            && matches!(self.blend, Source | SourceIn | SourceOut | DestinationIn | DestinationAtop)
    }

    /// The mark alone, filtered, on a layer with `margin` around it but no larger than what can reach `canvas`.
    fn layer(&self, canvas: Rect, offset: [f32; 2], margin: f32, scale: Vec2) -> Option<(Pixmap, IntRect)> {
        /// In the canvas's pixels. A shadow from further off is cut short, so that the layer has a bounded size.
        const FURTHEST: f32 = 1024.0;
        let moved = self.transform.post_translate(offset[0], offset[1]).post_scale(scale.x, scale.y);
        let line = match &self.manner {
            Manner::Stroke(stroke) => stroke.width * stroke.miter_limit.max(2.0) / 2.0,
            _ => 0.0,
        };
        let mut filters = self.filters.iter().flat_map(|filters| filters.iter());
        let reach = margin + filters.clone().map(|filter| filter.reach(scale)).sum::<f32>();
        let reach = reach.min(FURTHEST * scale.max_element()) + 1.0;
        let own = self.path.bounds().outset(line, line)?.transform(moved)?.outset(reach, reach)?;
        let bounds = own.intersect(&canvas.outset(reach, reach)?)?.round_out()?;
        let mut layer = Pixmap::new(bounds.width(), bounds.height())?;
        self.draw(
            &mut layer,
            moved.post_translate(-bounds.x() as f32, -bounds.y() as f32),
            BlendMode::SourceOver,
            None,
        );
        Some((filters.try_fold(layer, |layer, filter| filter.apply(layer, scale))?, bounds))
    }

    fn paint(&self, pixmap: &mut Pixmap, scale: Vec2, mask: Option<&Mask>) {
        let canvas = Rect::from_xywh(0.0, 0.0, pixmap.width() as f32, pixmap.height() as f32).expect("a pixmap's size");
        let lay = |target: &mut Pixmap, (layer, at): (Pixmap, IntRect), blend_mode, mask| {
            if let Some(function) = dividing::function_of(blend_mode) {
                return dividing::lay(target, &layer, at, function, mask);
            }
            let paint = PixmapPaint { blend_mode, ..PixmapPaint::default() };
            target.draw_pixmap(at.x(), at.y(), layer.as_ref(), &paint, Transform::identity(), mask);
        };
        let cast = self.shadow.and_then(|shadow| {
            let (layer, at) = self.layer(canvas, shadow.offset, shadow.spread(scale), scale)?;
            Some((shadow.cast_by(&layer, scale)?, at))
        });
        if let Some(cast) = cast {
            lay(pixmap, cast, self.blend, mask);
        }
        let (transform, alone) =
            (self.transform.post_scale(scale.x, scale.y), || self.layer(canvas, [0.0; 2], 0.0, scale));
        if self.reaches_everywhere() {
            let mut whole = Pixmap::new(pixmap.width(), pixmap.height()).expect("a pixmap's size");
            alone().into_iter().for_each(|layer| lay(&mut whole, layer, BlendMode::Source, None));
            lay(pixmap, (whole, canvas.round().expect("it is whole")), self.blend, mask);
        } else if self.filters.is_some() || dividing::function_of(self.blend).is_some() {
            alone().into_iter().for_each(|layer| lay(pixmap, layer, self.blend, mask));
        } else if let Some(color) = self.veil(canvas, transform).filter(|_| mask.is_none()) {
            lay_veil(pixmap.data_mut(), color);
        } else {
            self.draw(pixmap, transform, self.blend, mask);
        }
    }

    fn filled_rectangle(&self) -> Option<Rect> {
        let (points, bounds) = (self.path.points(), self.path.bounds());
        let corners = [
            (bounds.left(), bounds.top()),
            (bounds.right(), bounds.top()),
            (bounds.right(), bounds.bottom()),
            (bounds.left(), bounds.bottom()),
        ];
        let is_straight = |segment| matches!(segment, PathSegment::LineTo(_) | PathSegment::Close);
        let is_rectangle =
            points.iter().map(|point| (point.x, point.y)).eq(corners) && self.path.segments().skip(1).all(is_straight);
        (is_rectangle && !matches!(self.manner, Manner::Stroke(_))).then_some(bounds)
    }

    /// The premultiplied colour of a rectangle over the whole canvas, with which pages fade their trails on every frame.
    fn veil(&self, canvas: Rect, transform: Transform) -> Option<[u8; 4]> {
        let Ink::Shader(Shader::SolidColor(color)) = &self.ink else { return None };
        let is_veil = self.blend == BlendMode::SourceOver && !color.is_opaque() && !transform.has_skew();
        let color = color.premultiply().to_color_u8();
        (is_veil && self.filled_rectangle()?.transform(transform)?.intersect(&canvas)? == canvas).then_some([
            color.red(),
            color.green(),
            color.blue(),
            color.alpha(),
        ])
    }
}

/// Rounds to the nearest level, as the library's slower arithmetic does.
fn lay_veil(pixels: &mut [u8], color: [u8; 4]) {
    const RUN: usize = 64;
    let added: [u16; RUN] = std::array::from_fn(|at| u16::from(color[at % 4]) * 255 + 128);
    let kept = u16::from(255 - color[3]);
    for run in pixels.chunks_mut(RUN) {
        for (level, added) in run.iter_mut().zip(&added) {
            let sum = u16::from(*level) * kept + added;
            *level = ((sum + (sum >> 8)) >> 8) as u8;
        }
    }
}

/// The last opaque image that hides all before it, and the marks that follow. Sketches show a canvas of their own so.
pub fn last_cover(marks: &[Mark], size: Size, scale: Vec2) -> Result<Option<(PixmapRef<'_>, &[Mark])>> {
    for (index, mark) in marks.iter().enumerate().rev() {
        if let Some(image) = mark.whole_image(size, scale)
            && image.is_opaque()?
        {
            return Ok(Some((image.pixmap()?, &marks[index + 1..])));
        }
    }
    Ok(None)
}

/// `scale` is the pixmap's pixels to one of the canvas's.
pub fn paint(pixmap: &mut Pixmap, marks: &[Mark], scale: Vec2) -> Result<()> {
    marks.iter().filter_map(Mark::image).try_for_each(|image| image.pixmap().map(drop))?;
    let zoom = Transform::from_scale(scale.x, scale.y);
    let same_clip = |a: &Mark, b: &Mark| a.clip.as_ref().map(Arc::as_ptr) == b.clip.as_ref().map(Arc::as_ptr);
    for marks in marks.chunk_by(same_clip) {
        let mask = marks[0].clip.as_deref().map(|clip| {
            let mut mask = Mask::new(pixmap.width(), pixmap.height()).expect("a pixmap's size");
            mask.fill_path(&clip.path, clip.rule, true, zoom);
            let outer = std::iter::successors(clip.outer.as_deref(), |clip| clip.outer.as_deref());
            outer.for_each(|clip| mask.intersect_path(&clip.path, clip.rule, true, zoom));
            mask
        });
        marks.iter().for_each(|mark| mark.paint(pixmap, scale, mask.as_ref()));
    }
    Ok(())
}
