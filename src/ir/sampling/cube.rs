//! Cube maps: the face that a direction meets, and the texels beyond its edges.

use crate::ir::{Builder, Value};

pub struct Face {
    /// It is a z face; failing that, a y face; failing that, an x face.
    is_z: Value,
    is_y: Value,
    /// The direction's largest component.
    major: Value,
    direction: [Value; 3],
}

impl Face {
    pub fn towards(b: &Builder, direction: &[Value]) -> Self {
        let direction @ [x, y, z] = [direction[0], direction[1], direction[2]];
        let is_z = b.less_equal(b.max_or_second(b.abs(x), b.abs(y)), b.abs(z));
        let is_y = b.and_not(b.less_equal(b.abs(x), b.abs(y)), is_z);
        Self { is_z, is_y, major: b.select(is_z, z, b.select(is_y, y, x)), direction }
    }

    pub fn layer(&self, b: &Builder) -> Value {
        b.int_add(b.select(self.is_z, 4, b.select(self.is_y, 2, 0)), b.shift_right(self.major, 31))
    }

    /// A vector along the face's s, t and outward normal, over the direction's own outward part.
    fn project(&self, b: &Builder, vector: &[Value]) -> [Value; 3] {
        let (x, y, z) = (vector[0], vector[1], vector[2]);
        let signed = |value| b.times_sign(value, self.major);
        let s = b.select(self.is_y, x, signed(b.select(self.is_z, x, b.neg(z))));
        let t = b.select(self.is_y, signed(z), b.neg(y));
        let outward = signed(b.select(self.is_z, z, b.select(self.is_y, y, x)));
        [s, t, outward].map(|part| b.mul(part, b.div(1.0, b.abs(self.major))))
    }

    pub fn coordinates(&self, b: &Builder) -> [Value; 2] {
        let [s, t, _] = self.project(b, &self.direction);
        [s, t].map(|part| b.mul_add(part, 0.5, 0.5))
    }

    /// How the coordinates change when the direction changes by `change`.
    pub fn gradient(&self, b: &Builder, change: &[Value]) -> Vec<Value> {
        let (at, change) = (self.project(b, &self.direction), self.project(b, change));
        (0..2).map(|axis| b.mul(b.neg_mul_add(at[axis], change[2], change[axis]), 0.5)).collect()
    }

    /// The texel that lies in the direction of the centre of `texel`, were this face to go on that far.
    pub fn texel_towards(&self, b: &Builder, side: Value, texel: [Value; 2]) -> [Value; 3] {
        let width = b.int_to_float(side);
        let [s, t] = texel.map(|index| b.sub(b.mul_add(b.int_to_float(index), 2.0, 1.0), width));
        let signed = |value| b.times_sign(value, self.major);
        let direction = [
            b.select(self.is_y, s, signed(b.select(self.is_z, s, width))),
            b.select(self.is_y, signed(width), b.neg(t)),
            signed(b.select(self.is_z, width, b.select(self.is_y, t, b.neg(s)))),
        ];
        let face = Self::towards(b, &direction);
        let [x, y] = face.coordinates(b).map(|part| b.uint_min(b.to_int(b.mul(part, width)), b.int_sub(side, 1)));
        [x, y, face.layer(b)]
    }
}
