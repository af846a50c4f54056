//! The stand-ins that are made of letters: Shadertoy's font atlas, and a terminal's screen.

use glam::IVec2;
use rayon::prelude::*;

use crate::draw::Texture;
use crate::fonts::mono::Mono;

/// The atlas has 16 x 16 such cells, in the order of their characters' codes from the top left.
const CELL: i32 = 64;

const SCREEN: &str = "\
~/shaders $ ls
bloom.glsl    crt.glsl      dither.glsl   stars.glsl
glow.glsl     rain.glsl     snow.glsl     water.glsl
~/shaders $ cat glow.glsl
void mainImage(out vec4 color, in vec2 position) {
    vec2 uv = position / iResolution.xy;
    color = texture(iChannel0, uv);
    color.rgb *= 1.2 + 0.1 * sin(iTime);
}
~/shaders $ git log --oneline
4f2a91c Soften the scan lines
b07e3d5 Add rain
91cc20e Begin
~/shaders $ make
building 8 shaders ... done in 0.42 s
~/shaders $";

/// `at` is from the top left.
fn put(texture: &mut Texture, flip: bool, at: IVec2, texel: [u8; 4]) {
    let [width, height] = [texture.size(0).width, texture.size(0).height].map(u32::cast_signed);
    if (0..width).contains(&at.x) && (0..height).contains(&at.y) {
        let row = if flip { height - 1 - at.y } else { at.y };
        texture.layer_mut(0, 0)[(row * width + at.x) as usize] = u32::from_le_bytes(texel);
    }
}

pub fn draw_terminal(texture: &mut Texture, flip: bool) {
    const PAPER: [u8; 3] = [16, 18, 24];
    texture.layer_mut(0, 0).fill(u32::from_le_bytes([PAPER[0], PAPER[1], PAPER[2], u8::MAX]));
    for (row, line) in (0..).zip(SCREEN.lines()) {
        let color: [u8; 3] = if line.starts_with('~') { [130, 220, 140] } else { [225, 228, 235] };
        for (column, symbol) in (0..).zip(line.chars()) {
            for (at, level) in Mono::bundled_for(symbol).ink(symbol, 16.5) {
                let mixed = |channel: usize| {
                    PAPER[channel] + (u16::from(color[channel] - PAPER[channel]) * u16::from(level) / 255) as u8
                };
                let origin = IVec2::new(10 + 10 * column, 35 + 20 * row);
                put(texture, flip, origin + at, [mixed(0), mixed(1), mixed(2), u8::MAX]);
            }
        }
    }
}

pub fn draw_atlas(texture: &mut Texture, flip: bool) {
    texture.layer_mut(0, 0).fill(u32::from_le_bytes([0, 128, 128, u8::MAX]));
    let cells: Vec<_> = (b'!'..=b'~').into_par_iter().map(|code| (i32::from(code), cell(code.into()))).collect();
    for (code, texels) in cells {
        let corner = IVec2::new(code % 16, code / 16) * CELL;
        places().zip(texels).for_each(|(at, texel)| put(texture, flip, corner + at, texel));
    }
}

fn places() -> impl Iterator<Item = IVec2> {
    (0..CELL * CELL).map(|index| IVec2::new(index % CELL, index / CELL))
}

/// Red is coverage; green and blue the gradient of the distance to the outline; alpha that distance, in cells, from 0.5.
fn cell(symbol: char) -> Vec<[u8; 4]> {
    let index = |at: IVec2| (at.y.clamp(0, CELL - 1) * CELL + at.x.clamp(0, CELL - 1)) as usize;
    let mut coverage = vec![0; places().count()];
    Mono::bundled_for(symbol)
        .ink(symbol, 46.0)
        .for_each(|(at, level)| coverage[index(IVec2::new(18, 48) + at)] = level);
    let is_inside = |at: IVec2| coverage[index(at)] >= 128;
    let is_border =
        |at: &IVec2| is_inside(*at) && IVec2::AXES.iter().any(|&by| !is_inside(at + by) || !is_inside(at - by));
    let border: Vec<IVec2> = places().filter(is_border).collect();
    let distance = |at: IVec2| {
        let level = coverage[index(at)];
        let nearest = || (border.iter().map(|on| on.distance_squared(at)).min().unwrap_or(CELL * CELL) as f32).sqrt();
        match level {
            0 => nearest() - 0.5,
            u8::MAX => -nearest() - 0.5,
            _ => 0.5 - f32::from(level) / 255.0,
        }
    };
    let distances: Vec<f32> = places().map(distance).collect();
    let level = |around_half: f32| (127.5 + 255.0 * around_half).round() as u8;
    let texel = |at: IVec2| {
        let [across, down] = IVec2::AXES.map(|by| level((distances[index(at + by)] - distances[index(at - by)]) / 4.0));
        [coverage[index(at)], across, down, level(distances[index(at)] / CELL as f32)]
    };
    places().map(texel).collect()
}
