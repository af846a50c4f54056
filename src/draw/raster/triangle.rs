//! The quantities that are linear over a triangle in the window.

use bytemuck::{Pod, Zeroable};

use super::Each;
use super::clip::Corner;
use super::columns::{Block, Columns};
use super::coverage::{SUBPIXELS, double_area};
use super::simd::Floats;
use crate::draw::Draw;

/// The step of a 24-bit depth buffer, which is the unit of polygon offset.
const DEPTH_STEP: f32 = 1.0 / (1 << 24) as f32;

/// One block of each corner of sixteen triangles.
pub struct Corners(pub [Columns<4>; 3]);

impl Corners {
    /// `block` takes a triangle and a corner.
    #[inline(always)]
    pub fn gather(block: impl Fn(usize, usize) -> Block) -> Self {
        macro_rules! corners {
            ($($corner:literal),*) => {
                [$(Columns::gather(#[inline(always)] |lane| block(lane, $corner))),*]
            };
        }
        Self(corners!(0, 1, 2))
    }

    /// If the blocks were their vertices' first.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Corner; 3] {
        [self.0[0].get(lane), self.0[1].get(lane), self.0[2].get(lane)]
    }

    #[inline(always)]
    pub fn positions(&self, lane: usize) -> [[i32; 2]; 3] {
        self.get(lane).each(|corner| corner.position)
    }
}

/// Of a quantity around a triangle's first corner: its slopes across and up, and its value there.
pub type Plane<F> = [F; 3];

/// `x` and `y` are in pixels from the first corner.
#[inline(always)]
pub fn value_at<F: Floats>([across, up, value]: Plane<F>, x: F, y: F) -> F {
    x * across + y * up + value
}

/// What depth and interpolation need of a triangle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Triangle {
    /// Its first corner, in pixels.
    pub origin: [f32; 2],
    pub depth: Plane<f32>,
    /// The slopes of the weights of its second and third corners.
    pub weights: [[f32; 2]; 2],
    pub inverse_w: [f32; 3],
    /// 1 or 0.
    pub is_front: u32,
}

/// What a draw's state says about its triangles.
#[derive(Clone, Copy)]
pub struct Facing {
    is_face: bool,
    front_is_clockwise: bool,
    polygon_offset: [f32; 2],
}

impl Facing {
    #[inline]
    pub fn of(draw: &Draw) -> Self {
        let is_face = draw.topology.corners() == 3;
        let polygon_offset = if is_face { draw.state.polygon_offset } else { [0.0; 2] };
        Self { is_face, front_is_clockwise: draw.state.front_is_clockwise, polygon_offset }
    }

    #[inline(always)]
    pub fn is_front(self, double_area: f32) -> bool {
        !self.is_face | ((double_area < 0.0) == self.front_is_clockwise)
    }
}

impl Triangle {
    pub const WORDS: usize = size_of::<Self>() / 4;

    #[inline(always)]
    pub fn new(facing: Facing, corners @ [a, b, c]: [Corner; 3]) -> Self {
        let area = double_area(corners.each(|corner| corner.position));
        let scale = SUBPIXELS as f32 / area;
        let side = |to: Corner| [0, 1].each(|axis| (to.position[axis] - a.position[axis]) as f32 * scale);
        let ([bx, by], [cx, cy]) = (side(b), side(c));
        let weights = [[cy, -cx], [-by, bx]];
        let slope = [0, 1].each(|axis| weights[0][axis] * (b.depth - a.depth) + weights[1][axis] * (c.depth - a.depth));
        let [factor, units] = facing.polygon_offset;
        let offset = factor * slope[0].abs().max_or_second(slope[1].abs()) + units * DEPTH_STEP;
        Self {
            origin: a.position.each(|subpixels| subpixels as f32 / SUBPIXELS as f32),
            depth: [slope[0], slope[1], a.depth + offset],
            weights,
            inverse_w: corners.each(|corner| corner.inverse_w),
            is_front: facing.is_front(area).into(),
        }
    }

    /// From its first corner to the bottom left of a pixel. It is exact, and so is any sample's place from there.
    #[inline(always)]
    pub fn offset(&self, x: i32, y: i32) -> [f32; 2] {
        [x as f32 - self.origin[0], y as f32 - self.origin[1]]
    }
}
