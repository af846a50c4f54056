//! Which sample of a group each lane is.

use crate::exec::{LANES, Row};

pub const SIDE: usize = 8;

/// Lanes follow a Z curve, so that 4, 16 and 32 of them are blocks of 2x2, 4x4 and 8x4. This is the lane of a
/// sample in the bottom row; twice it is the lane of one in the left column.
const SPREAD: [usize; SIDE] = [0, 1, 4, 5, 16, 17, 20, 21];

pub const fn lane(x: usize, y: usize) -> usize {
    SPREAD[x] + 2 * SPREAD[y]
}

/// Each lane's column, and each lane's row, within the group.
const OFFSETS: [[f32; LANES]; 2] = {
    let mut offsets = [[0.0; LANES]; 2];
    let mut sample = 0;
    while sample < LANES {
        let (x, y) = (sample % SIDE, sample / SIDE);
        (offsets[0][lane(x, y)], offsets[1][lane(x, y)]) = (x as f32, y as f32);
        sample += 1;
    }
    offsets
};

/// Each lane's column, in a grid of this width.
pub fn columns(group: usize, width: u32) -> Row {
    place(&OFFSETS[0], group * SIDE, width as usize)
}

/// Each lane's row, in a grid of this height.
pub fn rows(band: usize, height: u32) -> Row {
    place(&OFFSETS[1], band * SIDE, height as usize)
}

/// Quads wholly past the grid's edge repeat the last one that is not.
fn place(offsets: &[f32; LANES], first: usize, end: usize) -> Row {
    let (count, first) = (end - first, first as f32);
    if count >= SIDE {
        return Row(offsets.map(|offset| (first + offset).to_bits()));
    }
    let within = |offset: usize| (offset & !1).min((count - 1) & !1) + (offset & 1);
    Row(offsets.map(|offset| (first + within(offset as usize) as f32).to_bits()))
}
