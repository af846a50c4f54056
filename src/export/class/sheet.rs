//! The whole class in one PNG.

use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;

use super::Mark;
use crate::compare::read_image;
use crate::encode::encode_png;
use crate::export::batch::gallery::poster;
use crate::frame::{Image, Size};
use crate::host::Files;
use crate::text::Font;

/// Tiles shrink so that a large class makes no larger a picture, down to where names would not be legible.
const PIXELS: u32 = 5_000_000;
const SIDES: std::ops::RangeInclusive<u32> = 56..=240;
const GAP: u32 = 6;
const PAPER: Rgba<u8> = Rgba([236, 236, 236, 255]);
const EMPTY: Rgba<u8> = Rgba([32, 32, 32, 255]);

pub fn draw(marks: &[&Mark<'_>]) -> Vec<u8> {
    let count = marks.len().max(1) as u32;
    let side = (PIXELS / count).isqrt().clamp(*SIDES.start(), *SIDES.end());
    let (font, font_size) = (Font::default(), if side < 120 { 9.0 } else { 13.0 });
    let (picture, line) = (Size::new(side, side * 3 / 4), font.cell(font_size).height);
    let pitch = Size::new(side + GAP, picture.height + 2 * line + GAP);
    let columns = (count * 3 / 2).isqrt().clamp(1, count);
    let mut sheet =
        RgbaImage::from_pixel(GAP + columns * pitch.width, GAP + count.div_ceil(columns) * pitch.height, PAPER);

    let tile = |mark: &&Mark<'_>| {
        let [red, green, blue] = mark.verdict.color();
        let mut tile = RgbaImage::from_pixel(side, picture.height + 2 * line, Rgba([red, green, blue, 255]));
        imageops::replace(&mut tile, &RgbaImage::from_pixel(side, picture.height, EMPTY), 0, 0);
        match mark.poster().and_then(|poster| read_image(&poster, &Files::default()).ok()) {
            Some(poster) => {
                let Size { width, height } = poster.size();
                let small = poster::shrunk(&poster, side.min(picture.height * width.max(height) / height));
                let (left, top) = ((side - small.width()) / 2, picture.height.saturating_sub(small.height()) / 2);
                imageops::replace(&mut tile, &small, left.into(), top.into());
            }
            None => {
                let lines = wrapped(&mark.reason, ((side - 4) / font.cell(font_size).width) as usize);
                for (text, top) in lines.zip((2..picture.height - line).step_by(line as usize)) {
                    font.label(&mut tile, text, font_size, [2, top], [200; 3]);
                }
            }
        }
        font.label(&mut tile, &mark.title(), font_size, [2, picture.height], [255; 3]);
        font.label(&mut tile, mark.verdict.name(), font_size, [2, picture.height + line], [255; 3]);
        tile
    };
    for (row, marks) in (0..).zip(marks.chunks(columns as usize)) {
        for (column, tile) in (0..).zip(marks.par_iter().map(tile).collect::<Vec<_>>()) {
            imageops::replace(
                &mut sheet,
                &tile,
                (GAP + column * pitch.width).into(),
                (GAP + row * pitch.height).into(),
            );
        }
    }
    encode_png(&Image::from(sheet))
}

/// Broken between words, where one is short enough.
fn wrapped(mut text: &str, columns: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let full = text.char_indices().nth(columns).map(|(at, _)| at);
        let end = full.map_or(text.len(), |at| text[..text.ceil_char_boundary(at + 1)].rfind(' ').unwrap_or(at));
        let (line, rest) = text.split_at(end);
        text = rest.trim_start();
        (!line.is_empty()).then_some(line)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reason_is_broken_between_its_words() {
        let lines = Vec::from_iter(super::wrapped("`é` is not declared in fragment.glsl", 10));
        assert_eq!(lines, ["`é` is not", "declared", "in", "fragment.g", "lsl"]);
    }
}
