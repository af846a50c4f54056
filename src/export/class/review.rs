//! What a worker makes of a submission's frames as they go by: whether they move, their hash, and small pictures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::encode::{Clip, Format, Frame, encode_png};
use crate::export::Exported;
use crate::export::batch::gallery::poster;
use crate::export::resolved::{Resolved, Subject};
use crate::export::run::Onlooker;
use crate::frame::{Size, Timeline};
use crate::host::{Host, portable};

/// A canvas that fills a window would make a large GIF, slowly, and show a marker no more.
const WIDEST: u32 = 800;
/// The frames that are compared with the reference's, this many seconds apart.
pub const GLIMPSES: u32 = 8;
const GLIMPSE_SECONDS: f64 = 0.6;
const GLIMPSE_SIDE: u32 = 96;

/// How a submission is run, beside its job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Viewing {
    /// Its own folder of the output.
    #[serde(with = "portable")]
    pub folder: PathBuf,
    /// The file that is run, from the top of the submission.
    pub entry: Option<String>,
    /// After which it is killed.
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Review {
    /// Describes a clip of one flat colour.
    pub blankness: Option<String>,
    pub moves: bool,
    /// Of every frame.
    pub hash: String,
}

impl Viewing {
    pub fn clip(folder: &Path, format: Format) -> PathBuf {
        folder.join(format!("clip{}", format.ending()))
    }

    /// The middle frame, small.
    pub fn poster(folder: &Path) -> PathBuf {
        folder.join("poster.jpg")
    }

    /// The glimpses, side by side.
    pub fn strip(folder: &Path) -> PathBuf {
        folder.join("frames.png")
    }

    /// Also gives the first error that the submission survived.
    pub fn export(&self, job: &Resolved, host: &Host) -> Result<(Vec<Exported>, Review, Option<crate::Error>)> {
        let mut job = job.clone();
        if let Some(Subject::Shader { setup, .. }) = &mut job.subject {
            setup.skips_missing = true;
        }
        #[cfg(feature = "page")]
        if let Some(Subject::Page { setup, .. }) = &mut job.subject {
            // A little before the kill, so that an endless loop is named by its line.
            setup.script_timeout = setup.script_timeout.or(Some(0.8 * self.seconds));
            setup.skips_missing = true;
        }
        job.clone().in_pool(|| {
            let source = job.open(host)?;
            if job.look.size.is_none() && job.look.text.is_none() && source.info().size.width > WIDEST {
                job.look.size = Some(crate::frame::SizeRequest { width: WIDEST, height: None });
            }
            let mut reviewer = Reviewer::default();
            let outputs = job.export_before(Some(&mut reviewer), &*source, host)?;
            host.files.write(&Self::strip(&self.folder), &encode_png(&reviewer.strip().into()))?;
            host.files.write(&Self::poster(&self.folder), &reviewer.poster)?;
            let review = Review { hash: reviewer.hashes.finalize().to_string(), ..reviewer.review };
            Ok((outputs, review, source.replay().and_then(|replay| replay.fault())))
        })
    }
}

#[derive(Default)]
struct Reviewer {
    review: Review,
    /// The frames to keep: the glimpses', then the poster's.
    picks: Vec<usize>,
    seen: usize,
    first: Option<blake3::Hash>,
    hashes: blake3::Hasher,
    glimpses: Vec<(usize, RgbaImage)>,
    poster: Vec<u8>,
}

impl Reviewer {
    fn strip(&self) -> RgbaImage {
        let (width, height) = self.glimpses.first().map_or((1, 1), |(_, glimpse)| glimpse.dimensions());
        let mut strip = RgbaImage::from_pixel(GLIMPSES * width, height, Rgba([0, 0, 0, 255]));
        for (place, glimpse) in &self.glimpses {
            imageops::replace(&mut strip, glimpse, *place as i64 * i64::from(width), 0);
        }
        strip
    }
}

impl Onlooker for Reviewer {
    /// A clip that is shorter than the glimpses goes round again, as its GIF does.
    fn begin(&mut self, clip: &Clip) {
        let (Timeline { fps, frames, .. }, Size { width, height }) = (clip.timeline, clip.size);
        let glimpses =
            (0..GLIMPSES).map(|glimpse| (f64::from(glimpse) * GLIMPSE_SECONDS * fps).round() as usize % frames);
        self.picks = glimpses.chain([frames / 2]).collect();
        self.hashes.update(&[width.to_le_bytes(), height.to_le_bytes()].concat());
    }

    fn see(&mut self, frames: &[Arc<Frame>]) {
        let images = Vec::from_iter(frames.iter().filter_map(|frame| frame.picture.as_ref()));
        let hashes: Vec<_> = images.par_iter().map(|picture| blake3::hash(picture.to_image().bytes())).collect();
        for hash in hashes {
            self.review.moves |= *self.first.get_or_insert(hash) != hash;
            self.hashes.update(hash.as_bytes());
        }
        for (place, pick) in self.picks.iter().enumerate() {
            let Some(picture) = pick.checked_sub(self.seen).and_then(|offset| images.get(offset)) else { continue };
            if place < GLIMPSES as usize {
                self.glimpses.push((place, poster::shrunk(&picture.to_image(), GLIMPSE_SIDE)));
            } else {
                self.poster = poster::encode(&picture.to_image());
            }
        }
        self.seen += frames.len();
    }

    fn end(&mut self, blankness: Option<String>) {
        self.review.blankness = blankness;
    }
}
