//! From clip space to the window: the planes that bound a primitive, and the viewport.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::coverage::SUBPIXELS;
use super::simd::Floats;
use crate::draw::State;
use crate::ir::truncate;

/// Primitives are cut only where they leave this range of pixels, which holds any target; the viewport is a scissor.
/// With the widest point added it is 2^15 across, which keeps edge functions within 32 bits.
const GUARD_BAND: [f32; 2] = [-4096.0, 20_480.0];

/// Marks a vertex that has no place at all; the lower bits are the planes that it is outside of.
pub const NOT_FINITE: u8 = 1 << 7;

/// A vertex in the window.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Corner {
    /// In [`SUBPIXELS`].
    pub position: [i32; 2],
    pub depth: f32,
    pub inverse_w: f32,
}

/// A vertex that clipping kept or made, with the weights of the primitive's own vertices in it.
#[derive(Clone, Copy)]
pub struct Cut {
    pub position: Vec4,
    pub weights: glam::Vec3,
}

pub struct Projection {
    scale: Vec2,
    center: Vec2,
    depth_range: [f32; 2],
    /// The guard band's corners, in normalised device coordinates.
    guard: [Vec2; 2],
}

impl Projection {
    const PLANES: usize = 7;

    pub fn new(state: &State) -> Self {
        let [x, y, width, height] = state.viewport;
        let scale = Vec2::new(width, height) / 2.0;
        let center = Vec2::new(x, y) + scale;
        Self { scale, center, depth_range: state.depth_range, guard: GUARD_BAND.map(|edge| (edge - center) / scale) }
    }

    /// Negative outside each plane. The last keeps w from zero, where the others all meet.
    #[inline(always)]
    fn distances(&self, Vec4 { x, y, z, w }: Vec4) -> [f32; Self::PLANES] {
        let [low, high] = self.guard;
        [w + z, w - z, x - low.x * w, high.x * w - x, y - low.y * w, high.y * w - y, w - 1e-30]
    }

    #[inline(always)]
    pub fn outside(&self, position @ Vec4 { x, y, z, w }: Vec4) -> u8 {
        let (distances, mut bits) = (self.distances(position), 0);
        for (plane, distance) in distances.iter().enumerate() {
            bits |= u8::from(*distance < 0.0) << plane;
        }
        if x.is_finite() & y.is_finite() & z.is_finite() & w.is_finite() { bits } else { NOT_FINITE }
    }

    #[inline(always)]
    pub fn corner(&self, position: Vec4) -> Corner {
        let device = position.truncate() / position.w;
        let window = device.truncate() * self.scale + self.center;
        // To the nearest, and a half upwards.
        let snapped = |pixels: f32| {
            let subpixels = pixels.max_or_second(GUARD_BAND[0]).min_or_second(GUARD_BAND[1]) * SUBPIXELS as f32;
            let whole = truncate(subpixels);
            let rest = subpixels - whole as f32;
            whole + i32::from(rest >= 0.5) - i32::from(rest < -0.5)
        };
        let [near, far] = self.depth_range;
        let depth = device.z * ((far - near) / 2.0) + (near + far) / 2.0;
        Corner { position: [snapped(window.x), snapped(window.y)], depth, inverse_w: position.w.recip() }
    }

    /// What is left of a line or a triangle, cut by the `planes` that its vertices are outside of.
    pub fn clip(&self, positions: &[Vec4], planes: u8) -> SmallVec<[Cut; 10]> {
        let whole = positions.iter().zip(glam::Vec3::AXES).map(|(&position, weights)| Cut { position, weights });
        let mut polygon: SmallVec<[Cut; 10]> = whole.collect();
        for plane in (0..Self::PLANES).filter(|plane| planes >> plane & 1 == 1) {
            let before = std::mem::take(&mut polygon);
            let distance = |cut: Cut| self.distances(cut.position)[plane];
            for (index, &from) in before.iter().enumerate() {
                let to = before[(index + 1) % before.len()];
                if distance(from) >= 0.0 {
                    polygon.push(from);
                }
                let closes_line = positions.len() == 2 && index == 1;
                if (distance(from) >= 0.0) != (distance(to) >= 0.0) && !closes_line {
                    // Always from the inside, so that two triangles cut their common edge at the same point.
                    let (inner, outer) = if distance(from) >= 0.0 { (from, to) } else { (to, from) };
                    let share = distance(inner) / (distance(inner) - distance(outer));
                    let position = inner.position + (outer.position - inner.position) * share;
                    polygon.push(Cut { position, weights: inner.weights.lerp(outer.weights, share) });
                }
            }
        }
        polygon
    }
}
