//! Vertices and triangles: the built-in shapes, and OBJ files.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use glam::{Vec2, Vec3};

use super::Mesh;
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
                geometry = Self::read_obj(&mesh.shape, host)?;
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
        let mut edges: Vec<_> = sides.map(|[from, to]| [from.min(to), from.max(to)]).collect();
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

    fn read_obj(path: &Path, host: &Host) -> Result<Self> {
        let refuse =
            |why: &dyn std::fmt::Display| Error::failed(format!("cannot read the mesh {}: {why}", path.display()));
        let text = host.files.read_text(path).map_err(|error| match path.extension() {
            Some(_) => error,
            None => error.hint(format!("a shape is an OBJ file, or one of {}", Mesh::SHAPES.join(", "))),
        })?;
        let text = text.replace('\r', "\n");
        let no_materials = |_: &Path| Ok(Default::default());
        let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, no_materials)
            .map_err(|error| refuse(&error))?;
        let mut geometry = Self::default();
        models.iter().for_each(|model| geometry.add_part(&model.mesh));
        match geometry.triangles.len() as u64 {
            0 => Err(refuse(&"it has no faces; it must be a Wavefront OBJ file")),
            1..=MAX_TRIANGLES if geometry.positions.iter().all(|position| position.length().is_finite()) => {
                Ok(geometry)
            }
            1..=MAX_TRIANGLES => Err(refuse(&"a vertex is not at a finite position")),
            _ => Err(refuse(&format_args!("it has more than the limit of {MAX_TRIANGLES} triangles"))),
        }
    }

    fn add_part(&mut self, part: &tobj::Mesh) {
        let vectors = |numbers: &[f32]| numbers.as_chunks().0.iter().copied().map(Vec3::from).collect::<Vec<_>>();
        let (positions, triangles) = (vectors(&part.positions), part.indices.as_chunks::<3>().0);
        let (first, end) = (self.positions.len(), self.positions.len() + positions.len());
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| corner + first as u32)));
        let has_normals = part.normals.len() == part.positions.len();
        self.normals.extend(if has_normals { vectors(&part.normals) } else { smooth_normals(&positions, triangles) });
        if part.texcoords.len() == 2 * positions.len() {
            self.uvs.extend(part.texcoords.as_chunks().0.iter().copied().map(Vec2::from));
        }
        self.uvs.resize(end, Vec2::ZERO);
        if !part.vertex_color.is_empty() || !self.colors.is_empty() {
            self.colors.resize(first, Vec3::ONE);
            self.colors.extend(vectors(&part.vertex_color));
            self.colors.resize(end, Vec3::ONE);
        }
        self.positions.extend(positions);
    }

    fn fit(&mut self, radius: f32) {
        let bound = |pick: fn(Vec3, Vec3) -> Vec3| self.positions.iter().copied().reduce(pick).unwrap_or_default();
        let centre = bound(Vec3::min).midpoint(bound(Vec3::max));
        self.positions.iter_mut().for_each(|position| *position -= centre);
        let reach = self.reach();
        self.positions.iter_mut().for_each(|position| *position = *position / reach * radius);
    }
}

/// Faces count by their areas. Vertices that share a place share a normal, so a seam in a texture leaves no crease.
fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let place = |position: Vec3| position.to_array().map(f32::to_bits);
    let mut sums = rustc_hash::FxHashMap::<_, Vec3>::default();
    for corners in triangles.iter().map(|corners| corners.map(|corner| positions[corner as usize])) {
        let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        corners.into_iter().for_each(|corner| *sums.entry(place(corner)).or_default() += area);
    }
    positions
        .iter()
        .map(|&position| sums.get(&place(position)).map_or(Vec3::Z, |sum| sum.normalize_or(Vec3::Z)))
        .collect()
}
