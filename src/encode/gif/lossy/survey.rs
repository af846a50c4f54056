//! A sample of a frame decides its palette, its dither and how much error its pixels may have.

use super::frame::Pictures;
use super::palette::Palette;
use super::{Color, OPAQUE, distance, tune};
use crate::encode::region::Region;

/// Enough for 16 samples to each colour of a full palette.
const SAMPLES: usize = 4096;
pub const MOST_SOLIDS: usize = 3;

/// How one frame trades error for bytes.
#[derive(Clone, Copy)]
pub struct Terms {
    /// A phrase goes on while it is within this distance of the picture.
    pub tolerance: i32,
    /// Keeping the screen's pixel counts as this much nearer, since it tends to lead to long phrases.
    pub keep_bonus: i32,
    pub lasting_bonus: i32,
    /// The same where the source stood still, so that nothing flickers.
    pub still_bonus: i32,
    /// The tolerance where the source will stand still, and an error would be seen for long.
    pub lasting_tolerance: i32,
    /// Counted against a phrase that cannot go on afterwards.
    pub dead_end: i32,
    /// The same as `keep_bonus`, for the first pixel of a phrase.
    pub start_bonus: i32,
    /// How far all but the fastest of the changing pixels moved since the previous frame, in levels.
    pub drift: f32,
    /// A pixel this far from the whole palette gets a spare entry.
    pub stray: i32,
    /// The share of an error, in 128ths, that goes to the pixel below, and to those one and two to either side of it.
    pub diffusion: [i16; 3],
    /// Colours that fill much of the picture, such as a background's, or zero. They are exact, or shapes would leave
    /// trails on them.
    pub solids: [Color; MOST_SOLIDS],
}

/// `loss` is 1 at the default quality, and 0 at the highest.
#[inline(always)]
pub fn survey(pictures: &Pictures, region: &Region, loss: f32) -> (Palette, Terms) {
    let solids = solids(pictures);
    let required: Vec<Color> = solids.into_iter().filter(|&solid| solid != 0).collect();
    let mut places = changed_places(pictures, region);
    places.retain(|&place| !solids.contains(&pictures.color(place)));
    if places.is_empty() {
        places.push(0);
    }
    let mut samples: Vec<Color> = places.iter().map(|&place| pictures.color(place)).collect();
    let lasting = places.iter().filter(|&&place| pictures.lasts(place)).count() as f32 / places.len() as f32;
    let palette = Palette::choose(&mut samples, &required, tune("G", 3.0) * loss * (1.0 - tune("GL", 0.5) * lasting));

    // Bands show where the palette's steps are larger than the picture's own, and only there is dither worth its bytes.
    let (mut palette_error, mut banding, mut count) = (0.0, 0.0, 0.0);
    let (bk, bc) = (tune("BK", 20.0), tune("BC", 2.0));
    for &place in places.iter().step_by(8) {
        let color = pictures.color(place);
        let error = palette.distance(color) as f32;
        let steps = [1, pictures.width].map(|back| distance(color, pictures.color(place.saturating_sub(back))));
        palette_error += error;
        banding += error / (error + bk + bc * (steps[0] + steps[1]) as f32);
        count += 1.0;
    }
    let (palette_error, banding) = (palette_error / count, banding / count);
    let tolerance = tune("T", 100.0) * loss + tune("AD", 1.0) * palette_error.min(1000.0) * loss.min(1.0);
    let dither = (tune("U", 0.2) + tune("UA", 0.6) * banding + 0.4 * (1.0 - loss).max(0.0)).min(0.85);
    let (w0, w1, w2) = (tune("W0", 0.25), tune("W1", 0.25), tune("W2", 0.125));
    let terms = Terms {
        tolerance: tolerance as i32,
        keep_bonus: (tune("TB", 0.5) * tolerance) as i32,
        still_bonus: (tune("SB", 1.0) * tolerance) as i32,
        lasting_tolerance: (tune("STAY", 0.5) * tolerance) as i32,
        start_bonus: (tune("TS", 0.0) * tolerance) as i32,
        drift: drift(pictures, &places),
        lasting_bonus: (tune("LB", 0.01) * tolerance) as i32,
        dead_end: (tune("BH", 0.4) * tolerance) as i32,
        stray: (tune("ADD", 200.0) + 2.0 * tolerance + 8.0 * palette_error) as i32,
        diffusion: [w0, w1, w2].map(|share| (share / (w0 + 2.0 * (w1 + w2)) * dither * 128.0 + 0.5) as i16),
        solids,
    };
    (palette, terms)
}

fn drift(pictures: &Pictures, places: &[usize]) -> f32 {
    let mut changes: Vec<i32> = places.iter().step_by(4).map(|&place| pictures.change(place)).collect();
    let rank = (changes.len() as f32 * tune("PC", 0.85)) as usize;
    (*changes.select_nth_unstable(rank).1 as f32).sqrt()
}

impl Terms {
    pub fn pace(&mut self, lag: &mut f32, loss: f32) {
        let most = tune("CO", 6.0) * loss.sqrt();
        *lag += self.drift;
        if *lag <= most {
            let bonus = (tune("CB", 1.0) * self.tolerance as f32) as i32;
            (self.keep_bonus, self.start_bonus, self.still_bonus) = (bonus, bonus, bonus);
            self.lasting_bonus = bonus;
            self.start_bonus = (tune("CS", 1.0) * bonus as f32) as i32;
            self.diffusion = self.diffusion.map(|d| (f32::from(d) * tune("CD", 0.1)) as i16);
            self.lasting_tolerance = self.tolerance;
        } else {
            if *lag > self.drift {
                self.keep_bonus = (tune("RB", 0.0) * self.tolerance as f32) as i32;
                self.tolerance = (tune("RT", 0.7) * self.tolerance as f32) as i32;
                self.lasting_tolerance = self.tolerance;
                self.lasting_bonus = self.keep_bonus;
                self.still_bonus = (tune("RS", 0.5) * self.tolerance as f32) as i32;
                self.diffusion = self.diffusion.map(|d| (f32::from(d) * tune("RD", 1.0)) as i16);
            }
            *lag = 0.0;
        }
    }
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

/// Looks closer where little has changed.
fn changed_places(pictures: &Pictures, region: &Region) -> Vec<usize> {
    let mut stride = region.size().area().div_ceil(SAMPLES);
    loop {
        let mut places: Vec<_> =
            scatter(region, pictures.width, stride).filter(|&place| pictures.changed(place)).collect();
        if stride == 1 || places.len() >= SAMPLES / 4 {
            places.truncate(16 * SAMPLES);
            return places;
        }
        stride = stride.div_ceil(4);
    }
}

/// The commonest colours among those that each cover a 25th of the picture.
fn solids(pictures: &Pictures) -> [Color; MOST_SOLIDS] {
    let whole = Region::whole(pictures.now.size());
    let places = scatter(&whole, pictures.width, whole.size().area() / 512);
    let mut colors: Vec<Color> = places.map(|place| pictures.color(place)).collect();
    colors.sort_unstable();
    let share = tune("SOL", 25.0) as usize;
    let is_solid = |same: &&[Color]| same.len() * share >= colors.len() && same[0] >= OPAQUE;
    let mut common: Vec<_> = colors.chunk_by(|a, b| a == b).filter(is_solid).collect();
    common.sort_by_key(|same| std::cmp::Reverse(same.len()));
    std::array::from_fn(|rank| common.get(rank).map_or(0, |same| same[0]))
}
