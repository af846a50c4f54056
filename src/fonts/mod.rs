//! The fonts, and their glyphs as outlines and as pixels, for all that draws text.

pub mod bundled;
pub mod emoji;
pub mod mono;
pub mod outline;
