//! What answers "the picture at this time, on this lattice".

pub mod builtin;
mod date;
mod files;
mod options;
#[cfg(feature = "page")]
pub mod page;
mod reporter;
mod scene;
pub mod shader;
mod track;

use glam::Vec4;

pub use date::Date;
pub use files::{FileRecord, Files};
pub use options::{Backend, Options};
pub use reporter::{Message, Reporter};
pub use scene::Scene;
pub use track::{Keyframe, Track};

use crate::Result;
use crate::frame::{Background, Lattice, Moment, Rgba8, Size, dequantize, zeroed};

/// An animated picture.
///
/// Colours are sRGB with **premultiplied** alpha, as on a WebGL canvas; the caller lays them over the background.
/// `out` has one element for each sample, top row first. It holds an earlier frame, so write all of it.
///
/// A source spreads a frame over the rayon pool itself. Unless it is [`Info::stateful`], it is also asked for several
/// frames at once, from that pool's threads: hold no lock across a rayon call.
pub trait Source: Send + Sync {
    fn info(&self) -> &Info;

    fn pixels(&self, moment: Moment, lattice: &Lattice, out: &mut [Rgba8]) -> Result<()>;

    /// Refuses a moment that it would never reach, before any time is spent on the way there.
    fn check_moment(&self, _: Moment) -> Result<()> {
        Ok(())
    }

    /// The same before clamping and rounding, where the source has more than 8 bits.
    fn colors(&self, moment: Moment, lattice: &Lattice, out: &mut [Vec4]) -> Result<()> {
        let mut pixels = zeroed(out.len());
        self.pixels(moment, lattice, &mut pixels)?;
        out.iter_mut().zip(pixels).for_each(|(color, pixel)| *color = dequantize(pixel));
        Ok(())
    }
}

/// What a source knows of itself. Times are in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    /// The size when none is asked for, and the proportions when only a width is.
    pub size: Size,
    /// The width of a text grid when none is asked for.
    pub columns: Option<u32>,
    pub period: Option<f64>,
    /// The picture never changes.
    pub still: bool,
    /// The interval of the timer that it draws on. The default rate is a whole number of these a frame.
    pub tick: Option<f64>,
    /// Where a clip begins when no start is given.
    pub start: f64,
    /// What lies behind it when no background is asked for.
    pub background: Option<Background>,
    /// Alpha is always 1, so nothing need be composited.
    pub opaque: bool,
    /// It is only ever given [`Lattice::pixels`]; other lattices are averaged from that.
    pub pixels_only: bool,
    /// It is asked for one frame at a time, from a thread outside the rayon pool, normally in rising time. An earlier
    /// time, or another picture size, must restart it.
    pub stateful: bool,
}

impl Info {
    /// A stateless, moving, translucent source that takes any lattice.
    pub fn new(size: Size) -> Self {
        Self {
            size,
            columns: None,
            period: None,
            still: false,
            tick: None,
            start: 0.0,
            background: None,
            opaque: false,
            pixels_only: false,
            stateful: false,
        }
    }
}

/// A source's ways to the outside. Clones share their state.
#[derive(Clone, Default)]
pub struct Host {
    pub files: Files,
    pub reporter: Reporter,
}
