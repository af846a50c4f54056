//! Pictures, animations, video and sound, as files hold them.

mod analyser;
mod animation;
pub(crate) mod ffmpeg;
mod folder;
mod gif;
mod hdr;
mod movie;
mod planar;
mod recording;
mod schedule;
mod still;
mod video;

pub use analyser::{Analyser, Hearing};
pub use animation::Animation;
pub use folder::{is_png, numbered_frames, pngs_in};
pub use movie::Movie;
pub use recording::Recording;
pub use still::{decode_dynamic, decode_image, in_srgb};
