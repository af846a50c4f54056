//! The textures of a shader, each loaded once and ready for a device.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::moving::Moving;
use super::{Feed, SoundLayout};
use crate::draw::{Shape, Texture};
use crate::frame::Sound;
use crate::media::Movie;
use crate::source::shader::unit::Slot;
use crate::source::{Host, Info};
use crate::{Error, Result};

/// In all of a shader's textures: thirty-two of 4096x4096.
const MOST_TEXELS: u64 = 1 << 29;

pub struct Loaded<T> {
    content: Content<T>,
    pub extent: [u32; 3],
    key: Key,
}

enum Content<T> {
    Fixed(Arc<T>),
    Moving(Box<Moving<T>>),
}

/// What the stored texels depend on: the feed, the shape, the flip, sRGB, whether red is alone, and a sound's layout.
type Key = (Feed, Shape, Option<bool>, Option<bool>, bool, SoundLayout);

fn key(Slot { channel, shape, .. }: &Slot) -> Key {
    (channel.feed.clone(), *shape, channel.sampling.flip, channel.sampling.srgb, channel.is_red, channel.sound)
}

impl<T> Loaded<T> {
    pub fn serves(&self, slot: &Slot) -> bool {
        self.key == key(slot)
    }

    fn moving(&self) -> Option<&Moving<T>> {
        match &self.content {
            Content::Fixed(_) => None,
            Content::Moving(moving) => Some(moving),
        }
    }

    pub fn moves(&self) -> bool {
        self.moving().is_some()
    }

    /// The seconds after which a movie starts again.
    pub fn duration(&self) -> Option<f64> {
        self.moving()?.movie()?.duration()
    }

    pub fn at(&self, seconds: f64, upload: impl FnOnce(Texture) -> Result<T>) -> Result<Arc<T>> {
        match &self.content {
            Content::Fixed(texture) => Ok(texture.clone()),
            Content::Moving(moving) => moving.at(seconds, upload),
        }
    }
}

/// Loads what `slots` read, other than passes, each once.
pub fn load_all<'a, T: Send + Sync>(
    slots: impl Iterator<Item = &'a Slot>,
    host: &Host,
    upload: impl Fn(Texture) -> Result<T> + Sync,
) -> Result<Vec<Loaded<T>>> {
    let mut distinct: Vec<(&Slot, bool)> = Vec::new();
    for slot in slots.filter(|slot| !matches!(slot.channel.feed, Feed::Pass(_))) {
        match distinct.iter_mut().find(|(known, _)| key(known) == key(slot)) {
            Some((_, has_mipmaps)) => *has_mipmaps |= slot.channel.has_mipmaps(),
            None => distinct.push((slot, slot.channel.has_mipmaps())),
        }
    }
    let load = |&(slot, has_mipmaps): &(&Slot, bool)| {
        if let Some(moving) = Moving::open(&slot.channel, slot.shape, has_mipmaps, host)? {
            let extent = [moving.size().width, moving.size().height, 1];
            return Ok(Loaded { content: Content::Moving(moving.into()), extent, key: key(slot) });
        }
        let mut texture = slot.channel.load(slot.shape, host)?;
        if has_mipmaps {
            texture.generate_mipmaps();
        }
        let depth = if slot.shape == Shape::Cube { 1 } else { texture.layers(0) };
        let extent = [texture.size(0).width, texture.size(0).height, depth];
        Ok(Loaded { content: Content::Fixed(upload(texture)?.into()), extent, key: key(slot) })
    };
    let texels = AtomicU64::new(0);
    let count = |more: u64| match texels.fetch_add(more, Ordering::Relaxed) + more {
        ..=MOST_TEXELS => Ok(()),
        _ => Err(Error::failed(format!("the shader's textures pass the limit of {MOST_TEXELS} texels in all"))),
    };
    let counted = |wanted| {
        let loaded: Loaded<T> = count(0).and_then(|()| load(wanted))?;
        count(loaded.extent.into_iter().map(u64::from).product()).map(|()| loaded)
    };
    distinct.par_iter().map(counted).collect::<Vec<_>>().into_iter().collect()
}

/// What a shader knows of itself, from what it would with textures that stand still. One that would be a still only
/// filters its movie, and so has that movie's length and rate.
pub fn in_motion<T>(images: &[Loaded<T>], info: Info) -> Info {
    let moving = Vec::from_iter(images.iter().filter_map(Loaded::moving));
    let filtered = match moving[..] {
        [] => return info,
        [only] => only.movie().filter(|_| info.still),
        _ => None,
    };
    Info {
        still: false,
        period: filtered.and_then(Movie::duration),
        tick: filtered.and_then(Movie::interval),
        is_recorded: filtered.is_some(),
        is_streamed: moving.iter().filter_map(|moving| moving.movie()).any(Movie::is_streamed),
        ..info
    }
}

/// That of the first sound file, or else of the first video that has any.
pub fn sound_of<T>(images: &[Loaded<T>], seconds: Range<f64>) -> Result<Option<Sound>> {
    let mut moving = Vec::from_iter(images.iter().filter_map(Loaded::moving));
    moving.sort_by_key(|moving| moving.movie().is_some());
    moving.into_iter().find_map(|moving| moving.sound(seconds.clone()).transpose()).transpose()
}
