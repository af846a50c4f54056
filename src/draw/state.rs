//! The fixed-function state of a draw, with OpenGL ES 3.0's meanings. Window y runs up from the bottom row.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::Compare;
use crate::frame::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    /// x, y, width and height.
    pub viewport: [f32; 4],
    pub depth_range: [f32; 2],
    pub scissor: Option<Rect>,
    pub front_is_clockwise: bool,
    pub cull_front: bool,
    pub cull_back: bool,
    pub depth: Option<DepthTest>,
    /// Factor and units.
    pub polygon_offset: [f32; 2],
    /// For front faces, then back faces.
    pub stencil: Option<[StencilTest; 2]>,
    /// With four samples a pixel: a fragment keeps as large a share of them as its alpha.
    pub alpha_to_coverage: bool,
    /// With four samples a pixel: one bit for each that may be drawn.
    pub sample_mask: u8,
    /// Whether its samples count towards [`Rendered::any_passed`](super::Rendered::any_passed).
    pub is_counted: bool,
    pub blend: Option<Blend>,
    pub color_mask: [bool; 4],
    /// The pixels that shaders see to one of the target's: `gl_FragCoord` is multiplied by it, and the sizes of points
    /// and lines are divided.
    pub frag_coord_scale: Vec2,
}

impl State {
    pub const ALL_SAMPLES: u8 = 0b1111;

    /// The mask of the first samples that make up `share` of a pixel, to the nearest.
    #[inline]
    pub fn samples_for(share: f32) -> u8 {
        (1 << ((share * 4.0 + 0.5) as u8).min(4)) - 1
    }

    /// OpenGL's initial state, on a target of `size`.
    pub fn new(size: Size) -> Self {
        Self {
            viewport: [0.0, 0.0, size.width as f32, size.height as f32],
            depth_range: [0.0, 1.0],
            scissor: None,
            front_is_clockwise: false,
            cull_front: false,
            cull_back: false,
            depth: None,
            polygon_offset: [0.0; 2],
            stencil: None,
            alpha_to_coverage: false,
            sample_mask: Self::ALL_SAMPLES,
            is_counted: false,
            blend: None,
            color_mask: [true; 4],
            frag_coord_scale: Vec2::ONE,
        }
    }
}

/// The pixels from `min` up to, but not including, `max`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Rect {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Rect {
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { min: [x, y], max: [x.saturating_add(width), y.saturating_add(height)] }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        let min = [self.min[0].max(other.min[0]), self.min[1].max(other.min[1])];
        Self { min, max: [self.max[0].min(other.max[0]), self.max[1].min(other.max[1])] }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min[0] >= self.max[0] || self.min[1] >= self.max[1]
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Self::new(0, 0, size.width as i32, size.height as i32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepthTest {
    pub compare: Compare,
    pub write: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilTest {
    pub compare: Compare,
    pub reference: u8,
    pub read_mask: u8,
    pub write_mask: u8,
    pub on_fail: StencilOp,
    pub on_depth_fail: StencilOp,
    pub on_pass: StencilOp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    Increment,
    IncrementWrap,
    Decrement,
    DecrementWrap,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub color: BlendFunction,
    pub alpha: BlendFunction,
    pub constant: Vec4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendFunction {
    pub equation: Equation,
    pub source: Factor,
    pub destination: Factor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColor,
    OneMinusDestinationColor,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SourceAlphaSaturate,
}
