//! Images drawn on a canvas, and its pixels read and written.

use tiny_skia::{FillRule, FilterQuality, PathBuilder, Rect, SpreadMode, Transform};

use super::paint::{Ink, Manner, Mark};
use super::{Canvas2d, rectangle};
use crate::browser::script::{self, Call, Outcome};
use crate::browser::surface::{Activity, Alpha, Context};
use crate::frame::unpremultiply;

impl Canvas2d {
    /// Takes an image, the rectangle to read, and the one to fill.
    pub(super) fn paint_image(&mut self, call: &Call) -> Outcome {
        let ([left, top, width, height], [x, y, across, down]) = (call.floats(1), call.floats(5));
        let bitmap = script::bitmap_at(call, 0)?;
        let whole = Rect::from_xywh(0.0, 0.0, bitmap.size.width as f32, bitmap.size.height as f32);
        let (Some(from), Some(to)) = (rectangle([left, top, width, height]), rectangle([x, y, across, down])) else {
            return Ok(().into());
        };
        let (from, to) = (from.bounds(), to.bounds());
        let placement = Transform::from_translate(-from.x(), -from.y())
            .post_scale(to.width() / from.width(), to.height() / from.height());
        let path = whole.and_then(|whole| whole.intersect(&from)).map(PathBuilder::from_rect);
        let ink = self.style.image_ink(bitmap, SpreadMode::Pad, Transform::identity());
        let transform = placement.post_translate(to.x(), to.y()).post_concat(self.style.transform);
        self.mark(path.zip(Some(ink)), Manner::Fill(FillRule::Winding), transform, self.style.clip.clone())
    }

    pub(super) fn read_image(&mut self, call: &Call) -> Outcome {
        let (left, top, width) = (i64::from(call.int(1)), i64::from(call.int(2)), call.uint(3).max(1) as usize);
        let bitmap = self.bitmap(call.tab)?;
        let (pixels, size) = (bitmap.pixels(Alpha::Premultiplied)?, bitmap.size);
        let inside = |at: i64, side: u32| usize::try_from(at).ok().filter(|&at| at < side as usize);
        call.bytes(0, |out, _| {
            for (index, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
                let place = inside(left + (index % width) as i64, size.width)
                    .zip(inside(top + (index / width) as i64, size.height));
                *out = place.map_or([0; 4], |(x, y)| unpremultiply(pixels[y * size.width as usize + x]));
            }
        })?;
        Ok(().into())
    }

    /// Takes an image, where it goes, and the part of it to write. No style applies.
    pub(super) fn write_image(&mut self, call: &Call) -> Outcome {
        let bitmap = script::bitmap_at(call, 0)?;
        let [x, y, part @ ..] = call.floats::<6>(1).map(f32::trunc);
        let whole = Rect::from_xywh(0.0, 0.0, bitmap.size.width as f32, bitmap.size.height as f32);
        let Some(part) = rectangle(part).and_then(|part| part.bounds().intersect(&whole?)) else {
            return Ok(().into());
        };
        if (x, y, bitmap.size) == (0.0, 0.0, self.surface.size) && Some(part) == whole {
            self.erase(Activity::Drawn);
        }
        let ink = Ink::Image {
            bitmap,
            spread: SpreadMode::Pad,
            quality: FilterQuality::Nearest,
            opacity: 1.0,
            transform: Transform::identity(),
        };
        let (path, transform) = (PathBuilder::from_rect(part), Transform::from_translate(x, y));
        self.record(Mark::replacing(path, ink, transform, None), Activity::Drawn)
    }
}
