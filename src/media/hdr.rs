//! High dynamic range as an ordinary screen shows it. Phones film in it by default, and taken for sRGB it is washed out.
//!
//! The curves and primaries are ITU-R BT.2100's. Light is counted in whites: that of a sheet of paper is 1.

use std::sync::LazyLock;

use glam::{Mat3, Vec3};

use crate::frame::{Rgba8, Rgba16, linear_to_srgb};

/// In candelas a square metre, by ITU-R BT.2408.
const WHITE: f32 = 203.0;
/// Of the screen for which HLG is made.
const HLG_PEAK: f32 = 1000.0;
/// Light up to here is kept, and all above it shares the rest of the screen's range.
const KNEE: f32 = 0.6;
const LUMINANCE: Vec3 = Vec3::new(0.2627, 0.678, 0.0593);
const TO_SRGB_PRIMARIES: Mat3 =
    Mat3::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);

#[derive(Clone, Copy)]
pub enum Transfer {
    Hlg,
    Pq,
}

impl Transfer {
    /// From ffmpeg's description of a stream.
    pub fn named_in(stream: &str) -> Option<Self> {
        let names = [("arib-std-b67", Self::Hlg), ("smpte2084", Self::Pq)];
        names.into_iter().find(|(name, _)| stream.contains(name)).map(|(_, transfer)| transfer)
    }

    pub fn show(self, [red, green, blue, alpha]: Rgba16) -> Rgba8 {
        static HLG: LazyLock<Curve> = LazyLock::new(|| Curve::new(hlg_scene_light));
        static HLG_GAIN: LazyLock<Curve> =
            LazyLock::new(|| Curve::new(|root| HLG_PEAK / WHITE * libm::powf(root, 0.4)));
        static PQ: LazyLock<Curve> = LazyLock::new(|| Curve::new(pq_light));
        let signal = Vec3::from([red, green, blue].map(f32::from)) / 65535.0;
        let light = match self {
            Self::Hlg => {
                let scene = signal.map(|level| HLG.at(level));
                scene * HLG_GAIN.at(scene.dot(LUMINANCE).sqrt())
            }
            Self::Pq => signal.map(|level| PQ.at(level)),
        };
        let [red, green, blue, _] = show_light(TO_SRGB_PRIMARIES * light);
        [red, green, blue, (alpha >> 8) as u8]
    }
}

/// From linear light in sRGB's primaries. Highlights are dimmed as a whole, which keeps their hue.
pub fn show_light(light: Vec3) -> Rgba8 {
    static SRGB: LazyLock<Curve> = LazyLock::new(|| Curve::new(|root| 255.0 * linear_to_srgb(root * root) + 0.5));
    let (light, room) = (light.max(Vec3::ZERO), 1.0 - KNEE);
    let excess = light.max_element() - KNEE;
    let dimming = if excess > 0.0 { (KNEE + room * excess / (room + excess)) / (KNEE + excess) } else { 1.0 };
    let [red, green, blue] = (light * dimming).to_array().map(|share| SRGB.at(share.sqrt()) as u8);
    [red, green, blue, u8::MAX]
}

fn hlg_scene_light(signal: f32) -> f32 {
    const A: f32 = 0.178_832_77;
    const B: f32 = 1.0 - 4.0 * A;
    const C: f32 = 0.559_910_7;
    if signal <= 0.5 { signal * signal / 3.0 } else { (libm::expf((signal - C) / A) + B) / 12.0 }
}

fn pq_light(signal: f32) -> f32 {
    const M: [f32; 2] = [2610.0 / 16384.0, 2523.0 / 32.0];
    const C: [f32; 3] = [3424.0 / 4096.0, 2413.0 / 128.0, 2392.0 / 128.0];
    let root = libm::powf(signal, M[1].recip());
    10_000.0 / WHITE * libm::powf((root - C[0]).max(0.0) / (C[1] - C[2] * root), M[0].recip())
}

/// A function on 0 to 1, in 12 bits. One that is steep at 0 takes the square root of its argument.
struct Curve(Vec<f32>);

impl Curve {
    const LAST: usize = 4095;

    fn new(function: fn(f32) -> f32) -> Self {
        Self((0..=Self::LAST).map(|step| function(step as f32 / Self::LAST as f32)).collect())
    }

    fn at(&self, argument: f32) -> f32 {
        self.0[((argument * Self::LAST as f32 + 0.5) as usize).min(Self::LAST)]
    }
}
