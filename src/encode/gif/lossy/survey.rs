//! A sample of a frame, which decides how it is coded.

use super::distance::distance;
use super::palette::Palette;
use super::pictures::Pictures;
use super::terms::MOST_SOLIDS;
use crate::encode::gif::patch::{Color, OPAQUE};
use crate::encode::region::Region;

/// Enough for 16 samples to each colour of a full palette.
const SAMPLES: usize = 4096;
/// For a frame that mostly stays, such as a backdrop. It is surveyed once and seen for long, and a thin line needs
/// samples of all its shades.
const LASTING_SAMPLES: usize = 8 * SAMPLES;
/// [`Palette::choose`] takes no more.
const MOST_SAMPLES: usize = 1 << 16;
/// Means are taken over an eighth as many.
const FEW: usize = SAMPLES / 8;
/// Slopes are taken over so many pixels, since 8-bit steps hide a gentle one between neighbours.
const RUN: usize = 4;

/// The size of a frame at the full tolerance, fitted to four dozen clips, to within a fifth. A pixel costs half a byte
/// where the picture changes by so many levels a pixel...
const HALF_BYTE_SLOPE: f32 = 12.0;
/// ...and dither costs as much as a slope of this share of the palette's error.
const DITHER_SLOPE: f32 = 0.4;

/// As a distance: a palette's steps are not seen below this, even on a smooth slope.
const UNSEEN_STEP: f32 = 20.0;
/// A texture hides steps of twice its own.
const MASKING: f32 = 2.0;

pub struct Survey {
    /// Of the pixels that changed, but for the solids.
    samples: Vec<Color>,
    /// A few of them, each with its distance from the pixels to the left and above.
    textures: Vec<(Color, f32)>,
    /// Along the rows at a few pixels that changed, in levels a pixel. Those that settle are paid for once, and left out.
    slopes: Vec<f32>,
    /// The share of the picture that each of those stands for.
    slope_weight: f32,
    /// The share of the changed pixels that will be the same in the next frame.
    pub lasting: f32,
    /// The share that also [`Pictures::settles`].
    pub settling: f32,
    /// Colours that fill much of the picture, such as a background's, or zero.
    pub solids: [Color; MOST_SOLIDS],
}

impl Survey {
    pub fn new(pictures: &Pictures, region: &Region) -> Self {
        let solids = solids(pictures);
        let mut places = changed_places(pictures, region, &solids, SAMPLES);
        if places.is_empty() {
            places.push(0);
        }
        let few = || places.iter().copied().step_by(SAMPLES / FEW);
        let step =
            |place: usize, back| distance(pictures.color(place), pictures.color(place.saturating_sub(back))) as f32;
        let stride = region.size().area().div_ceil(FEW);
        let is_moving = |&place: &usize| pictures.changed(place) && !pictures.settles(place);
        let moving = scatter(region, pictures.width, stride).filter(is_moving);
        let settling = mean(few().map(|place| f32::from(pictures.settles(place))));
        let closer = (settling > 0.5).then(|| changed_places(pictures, region, &solids, LASTING_SAMPLES));
        let sampled = closer.as_ref().filter(|closer| closer.len() > places.len()).unwrap_or(&places);
        Self {
            samples: sampled.iter().map(|&place| pictures.color(place)).collect(),
            textures: few().map(|at| (pictures.color(at), step(at, 1) + step(at, pictures.width))).collect(),
            slopes: moving.map(|place| step(place, RUN).sqrt() / RUN as f32).collect(),
            slope_weight: stride as f32 / pictures.now.size().area() as f32,
            lasting: mean(few().map(|place| f32::from(pictures.lasts(place)))),
            settling,
            solids,
        }
    }

    /// Has the solids, and as few other colours as bring the mean distance down to `goal`, up to `most`.
    pub fn palette(&mut self, goal: f32, most: usize) -> Palette {
        let required: Vec<Color> = self.solids.into_iter().filter(|&solid| solid != 0).collect();
        Palette::choose(&mut self.samples, &required, goal, most)
    }

    pub fn fit(&self, palette: &Palette) -> Fit {
        let errors: Vec<f32> = self.textures.iter().map(|&(color, _)| palette.distance(color) as f32).collect();
        let banding = |(error, (_, texture)): (&f32, &(Color, f32))| error / (error + UNSEEN_STEP + MASKING * texture);
        Fit { error: mean(errors.iter().copied()), banding: mean(errors.iter().zip(&self.textures).map(banding)) }
    }

    /// An estimate for the whole picture, with a palette at this mean distance from it.
    pub fn bytes_per_pixel(&self, palette_error: f32) -> f32 {
        let dither = DITHER_SLOPE * palette_error.sqrt();
        let bytes = |slope: &f32| (slope + dither) / (slope + dither + HALF_BYTE_SLOPE);
        self.slopes.iter().map(bytes).sum::<f32>() * self.slope_weight
    }
}

/// How well a palette suits a frame.
#[derive(Clone, Copy)]
pub struct Fit {
    /// The mean distance between them.
    pub error: f32,
    /// From 0 to 1, how far the palette's steps exceed the picture's own, so that they would show as bands.
    pub banding: f32,
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    values.sum::<f32>() / count
}

/// One place in each stretch of `stride` pixels of the region, at an offset that follows no pattern.
fn scatter(region: &Region, width: usize, stride: usize) -> impl Iterator<Item = usize> {
    let (columns, stride) = (region.columns.len() as u32, stride.max(1) as u32);
    (0..region.size().area() as u32 / stride).map(move |stretch| {
        let noise = (stretch.wrapping_mul(0x9e37_79b9) ^ 0x5bd1_e995).wrapping_mul(0x85eb_ca6b);
        let at = stretch * stride + ((u64::from(noise) * u64::from(stride)) >> 32) as u32;
        (region.rows.start + (at / columns) as usize) * width + region.columns.start + (at % columns) as usize
    })
}

/// Looks closer where little has changed to anything but a solid.
fn changed_places(pictures: &Pictures, region: &Region, solids: &[Color], wanted: usize) -> Vec<usize> {
    let mut stride = region.size().area().div_ceil(wanted);
    loop {
        let mut places: Vec<_> = scatter(region, pictures.width, stride).collect();
        keep_only(&mut places, |place| pictures.changed(place));
        keep_only(&mut places, |place| !solids.contains(&pictures.color(place)));
        if stride == 1 || places.len() >= wanted / 4 {
            places.truncate(MOST_SAMPLES);
            return places;
        }
        stride = stride.div_ceil(4);
    }
}

/// Like `retain`, with no branch: each test waits for memory, and this way many wait at once.
fn keep_only(places: &mut Vec<usize>, test: impl Fn(usize) -> bool) {
    let passes: Vec<bool> = places.iter().map(|&place| test(place)).collect();
    let mut kept = 0;
    for (at, passes) in passes.into_iter().enumerate() {
        places[kept] = places[at];
        kept += usize::from(passes);
    }
    places.truncate(kept);
}

/// The commonest colours among those that each cover a 25th of the picture.
fn solids(pictures: &Pictures) -> [Color; MOST_SOLIDS] {
    let whole = Region::whole(pictures.now.size());
    let places = scatter(&whole, pictures.width, whole.size().area() / 512);
    let mut colors: Vec<Color> = places.map(|place| pictures.color(place)).collect();
    colors.sort_unstable();
    let is_solid = |same: &&[Color]| same.len() * 25 >= colors.len() && same[0] >= OPAQUE;
    let mut common: Vec<_> = colors.chunk_by(|a, b| a == b).filter(is_solid).collect();
    common.sort_by_key(|same| std::cmp::Reverse(same.len()));
    std::array::from_fn(|rank| common.get(rank).map_or(0, |same| same[0]))
}
