//! Spheres seen head on, and the light on them.

use glam::{Vec2, Vec3, vec3};

pub const AMBIENT: Vec3 = vec3(0.2, 0.1, 0.05);

/// The visible point of a sphere at the origin, which is also its normal times its radius.
#[inline]
pub fn surface(position: Vec2, radius: f32) -> Option<Vec3> {
    let depth_squared = radius * radius - position.length_squared();
    (depth_squared > 0.0).then(|| position.extend(depth_squared.sqrt()))
}

/// Lambert's law.
#[inline]
pub fn facing(normal: Vec3, to_light: Vec3) -> f32 {
    normal.dot(to_light).max(0.0)
}

/// A blue sky light over the ambient one.
#[inline]
pub fn daylight(normal: Vec3, to_light: Vec3) -> Vec3 {
    vec3(0.5, 0.85, 1.5) * (0.5 * facing(normal, to_light)) + AMBIENT
}
