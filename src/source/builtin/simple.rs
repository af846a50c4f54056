//! The scenes with at most one sphere.

use std::f32::consts::SQRT_2;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use libm::{cosf, sinf};

use super::lighting::{daylight, facing, surface};

pub fn circle(position: Vec2) -> Vec4 {
    /// The middle of the default ramp's `+`.
    const GREY: f32 = 4.5 / 11.0;
    if position.length() <= 1.0 { Vec3::splat(GREY).extend(1.0) } else { Vec4::ZERO }
}

pub fn gradient(position: Vec2) -> Vec4 {
    (position.extend(0.0) * -0.5 + 0.5).extend(1.0)
}

pub fn sphere(position: Vec2) -> Vec4 {
    ball(position, 1.0, |point| vec3(point.z, 0.0, point.z))
}

pub fn diffuse(position: Vec2) -> Vec4 {
    ball(position, 1.0, |point| Vec3::splat(0.5 * facing(point, Vec3::ONE)))
}

pub fn ambient(position: Vec2) -> Vec4 {
    ball(position, 1.0, |point| daylight(point, Vec3::ONE))
}

pub fn rotating(time: f32) -> impl Fn(Vec2) -> Vec4 {
    sunlit(time, Vec2::ZERO, 1.0)
}

pub fn moving(time: f32) -> impl Fn(Vec2) -> Vec4 {
    let center = -0.5 * vec2(sinf(2.5 * time), sinf(3.5 * time));
    sunlit(time, center, 0.3 + 0.2 * sinf(2.0 * time))
}

/// A ball under a light that circles it.
fn sunlit(time: f32, center: Vec2, radius: f32) -> impl Fn(Vec2) -> Vec4 {
    let angle = 2.5 * time;
    let to_light = vec3(SQRT_2 * cosf(angle), 1.0, SQRT_2 * sinf(angle));
    move |position| ball(position - center, radius, |point| daylight(point, to_light))
}

#[inline]
fn ball(position: Vec2, radius: f32, color: impl Fn(Vec3) -> Vec3) -> Vec4 {
    surface(position, radius).map_or(Vec4::ZERO, |point| color(point).extend(1.0))
}
