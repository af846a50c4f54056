//! Ten drifting spheres under two lights.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3, Vec4, vec3};
use libm::{cos, sin, sinf};

use super::lighting::{AMBIENT, facing};

/// Sphere radii from the picture's middle to its edge.
const REACH: f32 = 5.0;

struct Ball {
    center: Vec3,
    color: Vec3,
}

impl Ball {
    fn new(index: usize, time: f32) -> Self {
        let (index, drift) = (index as f64, 0.3 * f64::from(time));
        let (across, around) = (11.8 * index + 100.3 + drift, 10.3 * index + 200.6 + drift);
        Self {
            center: 4.0 * vec3(-sin(across) as f32, -sin(around) as f32, cos(around) as f32),
            color: 0.5 + 0.5 * (vec3(1.0, 4.0, 5.0) * index as f32).map(sinf),
        }
    }
}

/// `as_printed` keeps the tutorial's two slips: the first sphere hit hides the rest, and the first light scales the
/// second.
pub fn scene(time: f32, as_printed: bool) -> impl Fn(Vec2) -> Vec4 {
    let balls: [Ball; 10] = std::array::from_fn(|index| Ball::new(index, time));
    let swinging = vec3(sinf(2.0 * time), 1.0, 0.0).normalize();
    let fixed = vec3(-1.0, -0.1, 0.0).normalize();
    #[inline(always)]
    move |position| {
        let Some((color, normal)) = visible(&balls, position * REACH, as_printed) else { return Vec4::ZERO };
        let strength = |to_light| 0.4 * facing(normal, to_light) * facing(normal, to_light);
        let first = strength(swinging);
        let second = if as_printed { 0.4 * first * normal.dot(fixed).abs() } else { strength(fixed) };
        let light = vec3(0.2, 0.5, 1.0) * (first + second) + AMBIENT;
        (color * light).map(f32::sqrt).extend(1.0)
    }
}

/// The colour and normal of the ball that is seen. With no branches and no choice of ball, it can be vectorised.
#[inline(always)]
fn visible<const COUNT: usize>(balls: &[Ball; COUNT], position: Vec2, first_hit: bool) -> Option<(Vec3, Vec3)> {
    let (mut nearest, mut color, mut normal) = (f32::NEG_INFINITY, Vec3::ZERO, Vec3::ZERO);
    for ball in balls {
        let offset = position - ball.center.truncate();
        let depth_squared = 1.0 - offset.length_squared();
        let point = offset.extend(depth_squared.sqrt());
        let height = ball.center.z + point.z;
        let is_seen = (depth_squared > 0.0) & (height >= nearest);
        let pick = |new: f32, old: f32| select_unpredictable(is_seen, new, old);
        let pick_each = |new: Vec3, old: Vec3| vec3(pick(new.x, old.x), pick(new.y, old.y), pick(new.z, old.z));
        nearest = pick(if first_hit { f32::INFINITY } else { height }, nearest);
        (color, normal) = (pick_each(ball.color, color), pick_each(point, normal));
    }
    (nearest > f32::NEG_INFINITY).then_some((color, normal))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_surface_hides_the_others() {
        let ball = |x, z| Ball { center: vec3(x, 0.0, z), color: Vec3::splat(z) };
        // The second centre is nearer, but at x = 0 its surface (0.5 + 0.44) is behind the first's (0 + 1).
        let balls = [ball(0.0, 0.0), ball(0.9, 0.5)];
        let seen = |x| visible(&balls, Vec2::new(x, 0.0), false).unwrap().0.x;
        assert_eq!((seen(0.0), seen(0.5)), (0.0, 0.5));
    }
}
