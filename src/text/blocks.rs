//! Coloured blocks: each cell is two flat colours, one above the other.

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::{Layer, Layout, RESET, Style, push_color};
use crate::frame::{Background, Indexed, Rgb8, Rgba8, quantize, zeroed};

/// Levels a channel, tried in turn until a frame's colours fit a palette. The last always does.
const DEPTHS: [u32; 11] = [256, 128, 64, 48, 32, 24, 16, 12, 10, 8, 6];
const PALETTE_LENGTH: usize = 255;

pub fn text(style: &Style, layout: &Layout, colors: &[Vec4]) -> String {
    let (halves, columns) = (flat_colors(style, colors), layout.grid.width as usize);
    let mut text = String::new();
    for row in halves.chunks(2 * columns) {
        let (mut foreground, mut background) = (None, None);
        for (&upper, &lower) in row[..columns].iter().zip(&row[columns..]) {
            let (symbol, ink, behind) = match (upper, lower) {
                _ if upper == lower => (' ', foreground, upper),
                (None, _) => ('▄', lower, None),
                _ => ('▀', upper, lower),
            };
            if std::mem::replace(&mut foreground, ink) != ink {
                push_color(&mut text, Layer::Foreground, ink);
            }
            if std::mem::replace(&mut background, behind) != behind {
                push_color(&mut text, Layer::Background, behind);
            }
            text.push(symbol);
        }
        text.push_str(RESET);
        text.push('\n');
    }
    text
}

pub fn paint(style: &Style, layout: &Layout, colors: &[Vec4]) -> Indexed {
    let halves = flat_colors(style, colors);
    let fitted = DEPTHS.iter().find_map(|&depth| index(&halves, depth, style.background));
    let (numbers, palette) = fitted.expect("216 colours fit");
    let mut indices = zeroed(layout.canvas.area());
    let columns = layout.grid.width as usize;
    for (y, line) in layout.lines(&mut indices).enumerate() {
        let row = &numbers[2 * y / layout.cell.height as usize * columns..][..columns];
        line.chunks_exact_mut(layout.cell.width as usize).zip(row).for_each(|(pixels, &number)| pixels.fill(number));
    }
    Indexed { size: layout.canvas, indices, palette: palette.into() }
}

fn flat_colors(style: &Style, colors: &[Vec4]) -> Vec<Option<Rgb8>> {
    let flatten = |&sample: &Vec4| {
        let premultiplied = quantize(sample);
        let [red, green, blue, _] = match style.background {
            // In 8 bits, a sample that is barely covered has lost its hue.
            Background::Transparent => quantize(sample / sample.max_element().min(1.0)),
            color => color.flatten(premultiplied),
        };
        (premultiplied != [0; 4]).then_some([red, green, blue])
    };
    colors.iter().map(flatten).collect()
}

fn index(halves: &[Option<Rgb8>], depth: u32, background: Background) -> Option<(Vec<u8>, Vec<Rgba8>)> {
    let round = |level: u8| ((u32::from(level) * (depth - 1) + 127) / 255 * 255 / (depth - 1)) as u8;
    let mut palette = vec![background.pixel()];
    let mut known = FxHashMap::from_iter([(palette[0], 0)]);
    let mut numbers = Vec::with_capacity(halves.len());
    for half in halves {
        let color = half.map_or(palette[0], |[red, green, blue]| [round(red), round(green), round(blue), 255]);
        numbers.push(*known.entry(color).or_insert_with(|| {
            palette.push(color);
            (palette.len() - 1) as u8
        }));
        if palette.len() > PALETTE_LENGTH {
            return None;
        }
    }
    Some((numbers, palette))
}
