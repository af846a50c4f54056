//! Vertices and triangles: the built-in shapes, and OBJ files.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::{Mesh, Primitives, obj};
use crate::host::Shown;
use crate::host::kinds;
use crate::source::Host;
use crate::{Error, Result};

/// A scanned model has a few million.
pub const MAX_TRIANGLES: u64 = 10_000_000;

/// The proportions of a doughnut.
const TUBE_SHARE: f32 = 0.4;

/// Triangles run anticlockwise, seen from outside.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Empty if the vertices have none.
    pub colors: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Of a model that has no faces.
    pub lines: Vec<[u32; 2]>,
}

impl Geometry {
    pub fn of(mesh: &Mesh, host: &Host) -> Result<Self> {
        let (radius, mut geometry) = (mesh.radius, Self::default());
        let around = |turns: f32| Vec2::from(libm::sincosf(turns.fract() * TAU));
        match mesh.shape.to_str().unwrap_or_default() {
            // About the y axis.
            "torus" => geometry.add_sheet(mesh.segments, |uv| {
                let (outwards, section) = (around(uv.x), around(uv.y));
                let outwards = Vec3::new(outwards.x, 0.0, outwards.y);
                let normal = outwards * section.y + Vec3::Y * section.x;
                (outwards * radius + normal * mesh.tube.unwrap_or(radius * TUBE_SHARE), normal)
            }),
            // The middle of its texture faces the camera.
            "sphere" => geometry.add_sheet(mesh.segments, |uv| {
                let (outwards, (ring, depth)) = (-around(uv.x), libm::sincosf(uv.y * PI));
                let normal = Vec3::new(outwards.x * ring.max(0.0), -depth, outwards.y * ring.max(0.0));
                (normal * radius, normal)
            }),
            "plane" => geometry.add_sheet(mesh.segments, |uv| ((uv * 2.0 - 1.0).extend(0.0) * radius, Vec3::Z)),
            "cube" => {
                let sides = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].map(|normal| (normal, Vec3::Y));
                for (normal, up) in sides.into_iter().chain([(Vec3::Y, -Vec3::Z), (-Vec3::Y, Vec3::Z)]) {
                    let point = |along: Vec2| (normal + up.cross(normal) * along.x + up * along.y) * radius;
                    geometry.add_sheet([1, 1], |uv| (point(uv * 2.0 - 1.0), normal));
                }
            }
            _ => {
                geometry = Self::read_obj(mesh, host)?;
                if mesh.fit {
                    geometry.fit(radius);
                }
            }
        }
        Ok(geometry)
    }

    /// The distance of the farthest vertex from the origin.
    pub fn reach(&self) -> f32 {
        self.positions.iter().map(|position| position.length()).fold(f32::MIN_POSITIVE, f32::max)
    }

    /// Each edge once.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<_> =
            sides.chain(self.lines.iter().copied()).map(|[from, to]| [from.min(to), from.max(to)]).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// `point` gives the position and the normal at texture coordinates.
    fn add_sheet(&mut self, [columns, rows]: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) {
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = point(uv);
            if column < columns && row < rows {
                let here = self.positions.len() as u32;
                let above = here + columns + 1;
                self.triangles.extend([[here, here + 1, above], [here + 1, above + 1, above]]);
            }
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
        }
    }

    fn read_obj(mesh: &Mesh, host: &Host) -> Result<Self> {
        let path = &mesh.shape;
        if kinds::MODEL.holds(path) && path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("obj")) {
            let message = format!("cannot read the mesh {}: only OBJ files are read", path.shown());
            return Err(Error::unsupported(message).hint("export it as Wavefront OBJ"));
        }
        let text = host.files.read_text(path).map_err(|error| match path.extension() {
            Some(_) => error,
            None => error.hint(format!("a shape is an OBJ file, or one of {}", Mesh::SHAPES.join(", "))),
        })?;
        let geometry = obj::read(path, &text)?;
        let has_lines = mesh.draw == Primitives::Lines && !geometry.lines.is_empty();
        if geometry.triangles.is_empty() && mesh.draw != Primitives::Points && !has_lines {
            let kind = if geometry.lines.is_empty() { "points" } else { "lines" };
            let error = Error::failed(format!("cannot read the mesh {}: it has no faces", path.shown()));
            return Err(error.hint(format!("to see its {kind}, set draw = \"{kind}\" in a preset's [mesh]")));
        }
        Ok(geometry)
    }

    /// The direction in which u grows, at right angles to the normal. `w` is -1 where the texture is mirrored.
    pub fn tangents(&self) -> Vec<Vec4> {
        let mut sums = vec![[Vec3::ZERO; 2]; self.positions.len()];
        for corners in self.triangles.iter().map(|corners| corners.map(|corner| corner as usize)) {
            let [first, second] = [1, 2].map(|to| self.positions[corners[to]] - self.positions[corners[0]]);
            let [one, two] = [1, 2].map(|to| self.uvs[corners[to]] - self.uvs[corners[0]]);
            let sign = one.perp_dot(two).signum();
            for corner in corners {
                sums[corner][0] += (first * two.y - second * one.y) * sign;
                sums[corner][1] += (second * one.x - first * two.x) * sign;
            }
        }
        let tangent = |([along_u, along_v], normal): ([Vec3; 2], &Vec3)| {
            let normal = normal.normalize_or(Vec3::Z);
            let tangent = along_u.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            tangent.extend(if normal.cross(tangent).dot(along_v) < 0.0 { -1.0 } else { 1.0 })
        };
        sums.into_iter().zip(&self.normals).map(tangent).collect()
    }

    /// The direction in which v grows.
    pub fn bitangents(&self) -> Vec<Vec3> {
        let pairs = self.tangents().into_iter().zip(&self.normals);
        pairs.map(|(tangent, normal)| normal.cross(tangent.truncate()) * tangent.w).collect()
    }

    fn fit(&mut self, radius: f32) {
        let bound = |pick: fn(Vec3, Vec3) -> Vec3| self.positions.iter().copied().reduce(pick).unwrap_or_default();
        let centre = bound(Vec3::min).midpoint(bound(Vec3::max));
        self.positions.iter_mut().for_each(|position| *position -= centre);
        let reach = self.reach();
        self.positions.iter_mut().for_each(|position| *position = *position / reach * radius);
    }
}
