//! What each shot has to repaint. It follows from the source alone, so frames can be coded side by side.

use rayon::prelude::*;

use super::shots::{Shared, Shot};
use crate::encode::region::Region;
use crate::encode::{Clip, Picture};
use crate::frame::{Image, Size};

pub struct Plan {
    pub shot: Shot,
    /// Whether alpha means anything in this clip.
    pub transparent: bool,
    /// What a perfect viewer has on screen just before. Nothing, at the start of an opaque clip.
    pub before: Option<Shared>,
    /// The part of the screen that the previous shot wiped.
    pub wiped: Option<Region>,
    pub region: Region,
    /// The region is made transparent afterwards: a GIF has no other way to take a pixel back.
    pub wipes: bool,
}

pub struct Planner {
    size: Size,
    transparent: bool,
    is_first: bool,
    shown: Option<Shared>,
    wiped: Option<Region>,
}

impl Planner {
    pub fn new(clip: &Clip) -> Self {
        let shown = clip.transparent.then(|| Image::new(clip.size).into());
        Self { size: clip.size, transparent: clip.transparent, is_first: true, shown, wiped: None }
    }

    pub fn plan(&mut self, shots: &[Shot]) -> Vec<Plan> {
        if self.transparent {
            return shots.iter().map(|shot| self.plan_transparent(shot)).collect();
        }
        let before: Vec<_> = shots.iter().map(|shot| self.shown.replace(shot.picture.clone())).collect();
        let plan = |(shot, before): (&Shot, _)| {
            let region = self.changed(&before, shot).unwrap_or(Region::CORNER);
            Plan { shot: shot.clone(), transparent: false, before, wiped: None, region, wipes: false }
        };
        shots.par_iter().zip(before).map(plan).collect()
    }

    fn changed(&self, before: &Option<Shared>, shot: &Shot) -> Option<Region> {
        match (before.as_deref(), &*shot.picture) {
            (None, _) => Some(Region::whole(self.size)),
            (Some(Picture::Indexed(before)), Picture::Indexed(after)) => {
                Region::changed(&before.indices, &after.indices, self.size)
            }
            (Some(before), after) => Region::changed(before.to_image().pixels(), after.to_image().pixels(), self.size),
        }
    }

    fn plan_transparent(&mut self, shot: &Shot) -> Plan {
        let (before, image) = (self.shown.take(), shot.picture.to_image());
        let vanishing = shot.next.as_ref().and_then(|next| {
            let next = next.to_image();
            let vanishes: Vec<bool> =
                image.pixels().iter().zip(next.pixels()).map(|(now, next)| now[3] > next[3]).collect();
            Region::changed(&vec![false; vanishes.len()], &vanishes, self.size)
        });
        let wipes = vanishing.is_some();
        // Some viewers take the first frame's bounds for the picture's.
        let whole = self.is_first.then(|| Region::whole(self.size));
        self.is_first = false;
        let parts = [self.changed(&before, shot), vanishing, whole];
        let region = parts.into_iter().flatten().reduce(Region::union).unwrap_or(Region::CORNER);
        self.shown = Some(shot.picture.clone());
        if wipes {
            let mut left = image.into_owned();
            let rows = left.pixels_mut().chunks_mut(self.size.width as usize);
            rows.take(region.rows.end).skip(region.rows.start).for_each(|row| row[region.columns.clone()].fill([0; 4]));
            self.shown = Some(left.into());
        }
        let wiped = std::mem::replace(&mut self.wiped, wipes.then(|| region.clone()));
        Plan { shot: shot.clone(), transparent: true, before, wiped, region, wipes }
    }
}
