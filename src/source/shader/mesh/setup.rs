//! A preset's `[mesh]` table: the shape, the camera that looks at it, and its spin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Triangles to draw the shader on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mesh {
    /// `torus`, `sphere`, `cube`, `plane` or an OBJ file.
    pub shape: PathBuf,
    /// How far the shape reaches from its centre; for a torus, to the middle of its tube.
    pub radius: f32,
    /// The radius of a torus's tube; 0.4 of `radius` by default.
    pub tube: Option<f32>,
    /// How finely a torus, sphere or plane is divided, in each direction.
    pub segments: [u32; 2],
    /// The colour of vertices that have none.
    pub color: [f32; 3],
    /// Whether an OBJ is centred, and scaled to `radius`.
    pub fit: bool,
    /// Degrees about x, y and z at time 0.
    pub rotation: [f64; 3],
    /// Degrees a second about x, y and z.
    pub spin: [f64; 3],
    /// Where the camera stands. By default it is on the z axis, far enough to see all of the shape.
    pub camera: Option<[f32; 3]>,
    /// What the camera looks at.
    pub look_at: [f32; 3],
    /// The vertical field of view, in degrees.
    pub fov: f32,
    pub draw: Primitives,
    /// Which faces are left out.
    pub cull: Cull,
    /// Whether fragments are blended by their alpha.
    pub blend: bool,
    /// Whether edges are smoothed, with four samples a pixel.
    pub antialias: bool,
    /// What the shader's own names for attributes and matrices mean.
    pub names: BTreeMap<String, Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Primitives {
    Triangles,
    Lines,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cull {
    None,
    Back,
    Front,
}

/// What an attribute or a uniform says of the mesh or the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Position,
    Normal,
    Uv,
    Color,
    Model,
    InverseModel,
    View,
    Projection,
    ModelView,
    ViewProjection,
    ModelViewProjection,
    NormalMatrix,
    Camera,
}

impl Default for Mesh {
    fn default() -> Self {
        Self {
            shape: "sphere".into(),
            radius: 1.0,
            tube: None,
            segments: [64, 32],
            color: [1.0; 3],
            fit: true,
            rotation: [0.0; 3],
            spin: [0.0; 3],
            camera: None,
            look_at: [0.0; 3],
            fov: 45.0,
            draw: Primitives::Triangles,
            cull: Cull::None,
            blend: false,
            antialias: true,
            names: BTreeMap::new(),
        }
    }
}

impl Mesh {
    pub(super) const SHAPES: [&str; 4] = ["torus", "sphere", "cube", "plane"];

    /// Makes the path of an OBJ relative to `folder`.
    pub fn rebase(&mut self, folder: &Path) {
        if !Self::SHAPES.iter().any(|shape| self.shape == Path::new(shape)) {
            self.shape = folder.join(&self.shape);
        }
    }
}
