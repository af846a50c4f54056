//! Shader files, from their text to their pixels.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/damage.rs"]
mod damage;
mod dialects;
#[cfg(feature = "gpu")]
mod gpu;
mod headers;
mod libraries;
mod meshes;
mod mutants;
mod passes;
mod sites;
mod stand_ins;
mod textures;

use common::Sandbox;

/// The pixels of one frame, top row first.
#[track_caller]
fn frame(sandbox: &Sandbox, arguments: &str) -> Vec<[u8; 4]> {
    sandbox.ok(&format!("render {arguments} --frames 1 --format raw -o -")).stdout.as_chunks().0.to_vec()
}

/// One frame of a shader that needs no other file.
#[track_caller]
fn shade(text: &str, arguments: &str) -> Vec<[u8; 4]> {
    frame(Sandbox::new().write("a.frag", text), &format!("a.frag {arguments}"))
}

fn reds(pixels: &[[u8; 4]]) -> Vec<u8> {
    pixels.iter().map(|pixel| pixel[0]).collect()
}

/// A Shadertoy pass that writes `levels`, a `vec3` from 0 to 255.
fn showing(levels: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4(vec3({levels}) / 255., 0); }}")
}

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(width, height, |x, y| pixel(x, y).into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
