//! What each frame of a sequence says of its clip, so that `assemble` needs no flags and can tell runs apart.

use serde::{Deserialize, Serialize};

use super::codec::{HEADER_END, chunk};
use crate::encode::Clip;

const KEYWORD: &[u8] = b"fragreel clip\0";

/// JSON in a `tEXt` chunk, which follows the one that names the program. It holds no path, build or shard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClipRecord {
    pub fps: f64,
    pub frames: usize,
    pub transparent: bool,
    /// See [`Clip::run`].
    pub run: String,
}

impl ClipRecord {
    pub(super) fn of(clip: &Clip) -> Self {
        let (fps, frames) = (clip.timeline.fps, clip.timeline.frames);
        Self { fps, frames, transparent: clip.transparent, run: clip.run.clone() }
    }

    /// `png` is one of ours. Any record that it has is replaced.
    pub(super) fn add_to(&self, png: &mut Vec<u8>) {
        let mut own = Vec::new();
        chunk(&mut own, b"tEXt", &[KEYWORD, &serde_json::to_vec(self).expect("it is plain data")]);
        let after =
            |at: usize| png.get(at..).and_then(split_chunk).map_or(png.len(), |(.., rest)| png.len() - rest.len());
        let place = after(HEADER_END);
        let earlier = place..if Self::read(png).is_some() { after(place) } else { place };
        png.splice(earlier, own);
    }

    pub fn read(png: &[u8]) -> Option<Self> {
        let chunks = std::iter::successors(split_chunk(png.get(HEADER_END..)?), |(.., rest)| split_chunk(rest));
        let mut texts = chunks.take_while(|(name, ..)| *name != b"IDAT").filter(|(name, ..)| *name == b"tEXt");
        let record: Self = serde_json::from_slice(texts.find_map(|(_, data, _)| data.strip_prefix(KEYWORD))?).ok()?;
        (record.fps > 0.0).then_some(record)
    }
}

/// The first chunk's name and data, and the chunks after it.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8; 4], &[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (name, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    Some((name, data, rest.get(4..)?))
}
