//! Wavefront OBJ files: their vertices, faces, lines and smoothing groups.

use std::ops::Range;
use std::path::Path;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, MAX_TRIANGLES};
use crate::host::Shown;
use crate::{Error, Result};

/// Cutting a concave face takes time in the square of its corners, at best. Modelling programs stay far below this.
const MAX_CONCAVE_CORNERS: usize = 1024;

/// The statements of free-form surfaces, which modelling programs export as faces if asked.
const CURVES: [&str; 3] = ["surf", "curv", "curv2"];

/// Indices from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// Corners at one place share a normal if they are in the same part and smoothing group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Smoothing {
    Group {
        part: u32,
        group: u32,
    },
    /// A face by itself, by its number.
    Flat(usize),
}

struct Element {
    is_face: bool,
    corners: Range<usize>,
    smoothing: Smoothing,
    /// Where its statement is in the file.
    bytes: Range<usize>,
}

#[derive(Default)]
struct Model {
    positions: Vec<Vec3>,
    /// No longer than the last vertex with a colour needs.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    corners: Vec<Corner>,
    elements: Vec<Element>,
    part: u32,
    /// A file that never says, as from a scanner, is smooth.
    group: Option<u32>,
    has_curves: bool,
}

pub fn read(path: &Path, text: &str) -> Result<Geometry> {
    // Old Macs end lines with a carriage return alone.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let refusal = |why: &str| format!("cannot read the mesh {}: {why}", path.shown());
    let refuse = |why: String, bytes| Error::failed(refusal(&why)).at(path.shown(), text, bytes);
    let (mut model, mut start, mut end) = (Model { group: Some(1), ..Model::default() }, 0, 0);
    let uncommented = |line| str::split(line, '#').next().unwrap_or_default().trim_end();
    for line in text.split_inclusive('\n') {
        end += line.len();
        if uncommented(line).ends_with('\\') && end < text.len() {
            continue;
        }
        let words =
            text[start..end].lines().flat_map(|line| uncommented(line).trim_end_matches('\\').split_whitespace());
        model.take(words, start..end).map_err(|why| refuse(why, start..end))?;
        start = end;
    }
    let geometry = model.assemble().map_err(|(why, bytes)| refuse(why, bytes))?;
    match () {
        () if !geometry.positions.is_empty() => Ok(geometry),
        () if model.has_curves => {
            Err(Error::unsupported(refusal("it has only curved surfaces")).hint("export it as a polygon mesh"))
        }
        () => Err(Error::failed(refusal("it has no faces; it must be a Wavefront OBJ file"))),
    }
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>, least: usize) -> Result<Vec<f32>, String> {
    let number = |word: &str| match word.parse::<f32>() {
        // Far below where lengths overflow.
        Ok(number) if number.abs() < 1e18 => Ok(number),
        Ok(_) => Err(format!("`{word}` is not a finite number of a usable size")),
        Err(_) if word.contains(',') => Err(format!("`{word}` is not a number: it has a comma for its point")),
        Err(_) => Err(format!("`{word}` is not a number")),
    };
    let numbers: Vec<f32> = words.map(number).collect::<Result<_, _>>()?;
    if numbers.len() < least { Err(format!("this needs {least} numbers")) } else { Ok(numbers) }
}

impl Model {
    /// Materials and whatever else does not shape the mesh are passed over.
    fn take<'a>(&mut self, mut words: impl Iterator<Item = &'a str>, bytes: Range<usize>) -> Result<(), String> {
        match words.next().unwrap_or_default() {
            "v" => {
                // A fourth number alone is a weight, which only curves use.
                let numbers = numbers(words, 3)?;
                if let Some(color) = numbers.get(3..6).map(Vec3::from_slice) {
                    self.colors.resize(self.positions.len(), Vec3::ONE);
                    self.colors.push(color);
                }
                self.positions.push(Vec3::from_slice(&numbers));
            }
            "vt" => {
                let numbers = numbers(words, 1)?;
                self.uvs.push(Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or(0.0)));
            }
            // Exporters write `nan` for the normal of a face with no area.
            "vn" => {
                let words = words.map(|word| if word.to_ascii_lowercase().contains("nan") { "0" } else { word });
                self.normals.push(Vec3::from_slice(&numbers(words, 3)?));
            }
            kind @ ("f" | "fo" | "l" | "p") => {
                let (first, is_face) = (self.corners.len(), kind.starts_with('f'));
                for word in words {
                    let corner = self.corner(word)?;
                    self.corners.push(corner);
                }
                let (corners, flat) = (first..self.corners.len(), Smoothing::Flat(self.elements.len()));
                if is_face && corners.len() < 3 {
                    return Err("a face needs three corners".to_owned());
                }
                let smoothing = self.group.map_or(flat, |group| Smoothing::Group { part: self.part, group });
                let element = |corners| Element { is_face, corners, smoothing, bytes: bytes.clone() };
                match kind {
                    "p" => self.elements.extend(corners.map(|corner| element(corner..corner + 1))),
                    _ => self.elements.push(element(corners)),
                }
            }
            "s" => {
                let word = words.next().unwrap_or("off");
                self.group = Some(word.parse().unwrap_or(u32::from(word == "on"))).filter(|group| *group > 0);
            }
            "o" => self.part += 1,
            word => self.has_curves |= CURVES.contains(&word),
        }
        Ok(())
    }

    /// `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back from the latest.
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let wrong = || format!("`{word}` is not a corner: vertices count from 1, or back from -1");
        let mut parts = word.split('/');
        let mut index = |count: usize| match parts.next().filter(|part| !part.is_empty()).map(str::parse::<i64>) {
            None => Ok(None),
            Some(Ok(number)) => {
                let index = if number < 0 { count as i64 + number } else { number - 1 };
                u32::try_from(index).map(Some).map_err(|_| wrong())
            }
            Some(Err(_)) => Err(wrong()),
        };
        let position = index(self.positions.len())?.ok_or_else(wrong)?;
        Ok(Corner { position, uv: index(self.uvs.len())?, normal: index(self.normals.len())? })
    }

    fn assemble(&self) -> Result<Geometry, (String, Range<usize>)> {
        let (mut geometry, mut vertices) = (Geometry::default(), FxHashMap::default());
        // Faces count by their areas, and by place, so that a seam in a texture leaves no crease.
        let (mut sums, mut computed) = (FxHashMap::<_, Vec3>::default(), Vec::new());
        let place = |position: Vec3| position.to_array().map(f32::to_bits);
        let has_faces = self.elements.iter().any(|element| element.is_face);
        // Loose edges must not change how a model with faces is fitted.
        for element in self.elements.iter().filter(|element| element.is_face == has_faces) {
            let mut vertex = |corner: &Corner| {
                let key = (*corner, corner.normal.is_none().then_some(element.smoothing));
                if let Some(known) = vertices.get(&key) {
                    return Ok(*known);
                }
                let index = geometry.positions.len() as u32;
                self.add_vertex(*corner, &mut geometry)?;
                computed.extend(key.1.map(|smoothing| (index as usize, smoothing)));
                vertices.insert(key, index);
                Ok(index)
            };
            let at_fault = |why: String| (why, element.bytes.clone());
            let corners = &self.corners[element.corners.clone()];
            let indices: Vec<u32> = corners.iter().map(&mut vertex).collect::<Result<_, _>>().map_err(at_fault)?;
            if !element.is_face {
                geometry.lines.extend(indices.windows(2).map(|pair| [pair[0], pair[1]]));
                continue;
            }
            let points = Vec::from_iter(indices.iter().map(|&index| geometry.positions[index as usize]));
            for triangle in triangulate(&points).map_err(at_fault)? {
                let [a, b, c] = triangle.map(|corner| points[corner]);
                for corner in triangle.into_iter().filter(|&corner| corners[corner].normal.is_none()) {
                    *sums.entry((place(points[corner]), element.smoothing)).or_default() += (b - a).cross(c - a);
                }
                geometry.triangles.push(triangle.map(|corner| indices[corner]));
            }
            if geometry.triangles.len() as u64 > MAX_TRIANGLES {
                return Err(at_fault(format!("it has more than the limit of {MAX_TRIANGLES} triangles")));
            }
        }
        for (index, smoothing) in computed {
            let sum = sums.get(&(place(geometry.positions[index]), smoothing));
            geometry.normals[index] = sum.map_or(Vec3::Z, |sum| sum.normalize_or(Vec3::Z));
        }
        if self.elements.is_empty() {
            // A cloud of points.
            (0..self.positions.len() as u32)
                .try_for_each(|position| self.add_vertex(Corner { position, uv: None, normal: None }, &mut geometry))
                .expect("the positions exist");
        }
        Ok(geometry)
    }

    fn add_vertex(&self, corner: Corner, geometry: &mut Geometry) -> Result<(), String> {
        fn pick<T: Copy>(list: &[T], index: u32, kind: &str) -> Result<T, String> {
            let absent = || format!("this names `{kind}` {}, and the file has {}", u64::from(index) + 1, list.len());
            list.get(index as usize).copied().ok_or_else(absent)
        }
        geometry.positions.push(pick(&self.positions, corner.position, "v")?);
        geometry.uvs.push(corner.uv.map_or(Ok(Vec2::ZERO), |index| pick(&self.uvs, index, "vt"))?);
        geometry.normals.push(corner.normal.map_or(Ok(Vec3::Z), |index| pick(&self.normals, index, "vn"))?);
        if !self.colors.is_empty() {
            geometry.colors.push(self.colors.get(corner.position as usize).copied().unwrap_or(Vec3::ONE));
        }
        Ok(())
    }
}

/// A convex face becomes a fan; a concave one has its ears clipped.
fn triangulate(points: &[Vec3]) -> Result<Vec<[usize; 3]>, String> {
    let fan = |left: &[usize]| Vec::from_iter(left[1..].windows(2).map(|pair| [left[0], pair[0], pair[1]]));
    let mut left = Vec::from_iter(0..points.len());
    let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let normal = fan(&left).into_iter().map(area).sum::<Vec3>().normalize_or_zero();
    let turn = |corners| area(corners).dot(normal);
    let around = |left: &[usize], at: usize| [left.len() - 1, 0, 1].map(|step| left[(at + step) % left.len()]);
    if fan(&left).into_iter().all(|triangle| turn(triangle) >= 0.0) {
        return Ok(fan(&left));
    }
    if points.len() > MAX_CONCAVE_CORNERS {
        return Err(format!("this concave face has more than the limit of {MAX_CONCAVE_CORNERS} corners"));
    }
    let (mut triangles, mut at, mut misses) = (Vec::new(), 0, 0);
    // A face that crosses itself runs out of ears.
    while left.len() > 3 && misses < left.len() {
        at %= left.len();
        let ear @ [a, b, c] = around(&left, at);
        let is_inside = |&other: &usize| {
            [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(|side| turn(side) >= 0.0)
                && ear.iter().all(|&corner| points[corner] != points[other])
        };
        if turn(ear) > 0.0 && !left.iter().any(is_inside) {
            triangles.push(ear);
            left.remove(at);
            misses = 0;
        } else {
            (at, misses) = (at + 1, misses + 1);
        }
    }
    triangles.extend(fan(&left));
    Ok(triangles)
}
