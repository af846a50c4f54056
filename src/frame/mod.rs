//! Images, sizes, colours and the timeline.

mod color;
mod image;
mod indexed;
mod lattice;
mod memory;
mod size;
mod timeline;
mod units;

pub use self::image::Image;
pub use color::{
    Background, Rgb8, Rgba8, dequantize, linear_to_srgb, premultiply, quantize, srgb_to_linear, srgb8_to_linear,
    unpremultiply,
};
pub use indexed::Indexed;
pub use lattice::Lattice;
pub(crate) use memory::zeroed;
pub use size::{Size, SizeRequest};
pub use timeline::{Moment, Timeline};
pub use units::Seconds;
pub(crate) use units::quantity;
