//! A texture's images, one for each level of each face, and when they are complete.
//!
//! A page may give them in any order, with any sizes and formats. Those that form a chain of mipmaps share one store,
//! which is what a shader reads; if they did not come to share one as they were given, they are gathered into one.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::formats::Internal;
use super::sampling::Sampling;
use super::store::{Extent, Region, Shaping, SharedStore, Store};
use crate::Result;
use crate::browser::budget::Budget;
use crate::browser::deferred::Backlog;
use crate::browser::identity::Identity;
use crate::browser::webgl::constants::*;
use crate::browser::webgl::objects::Kind;
use crate::draw::Shape;
use crate::frame::Size;

pub const MOST_LEVELS: u32 = Size::MAX_SIDE.ilog2() + 1;

/// One level of a store.
#[derive(Clone)]
pub struct Storage {
    pub texels: SharedStore,
    /// For a format with both depth and stencil.
    pub stencil: Option<SharedStore>,
    pub level: u32,
}

impl Storage {
    fn new(shaping: Shaping, budget: &Budget) -> Result<Self> {
        let stencil = Shaping { format: Internal::known(STENCIL_INDEX8), ..shaping };
        let stencil = (shaping.format.base == DEPTH_STENCIL).then(|| Store::new(stencil, budget)).transpose()?;
        Ok(Self { texels: Store::new(shaping, budget)?, stencil, level: 0 })
    }

    pub fn stores(&self) -> impl Iterator<Item = &SharedStore> {
        [&self.texels].into_iter().chain(&self.stencil)
    }

    fn at(&self, level: u32) -> Result<Self> {
        self.stores().try_for_each(|store| store.borrow_mut().reach(level))?;
        Ok(Self { level, ..self.clone() })
    }
}

/// A level of a texture's face, or a renderbuffer's contents.
#[derive(Clone)]
pub struct Image {
    /// What the page called its format.
    pub given: u32,
    /// As if it were a first level.
    pub shaping: Shaping,
    /// `None` if it is empty.
    pub storage: Option<Storage>,
}

impl Image {
    pub fn new(given: u32, shaping: Shaping, budget: &Budget) -> Result<Self> {
        Ok(Self { given, shaping, storage: (!shaping.is_empty()).then(|| Storage::new(shaping, budget)).transpose()? })
    }
}

#[derive(Default)]
pub struct Texture {
    /// Fixed when it is first bound.
    pub shape: Option<Shape>,
    /// Level after level, each with all its faces.
    images: Vec<Option<Image>>,
    /// Set by `texStorage`.
    pub fixed_levels: Option<u32>,
    pub sampling: Sampling,
}

impl Kind for Texture {
    const NAME: &str = "a texture";
}

impl Texture {
    pub fn faces(&self) -> u32 {
        if self.shape == Some(Shape::Cube) { 6 } else { 1 }
    }

    pub fn image(&self, level: u32, face: u32) -> Option<&Image> {
        self.images.get(level as usize * self.faces() as usize + face as usize)?.as_ref()
    }

    fn set(&mut self, level: u32, face: u32, image: Option<Image>) {
        let index = (level * self.faces() + face) as usize;
        self.images.resize(self.images.len().max(index + 1), None);
        self.images[index] = image;
    }

    fn places(&self, levels: RangeInclusive<u32>) -> impl Iterator<Item = (u32, u32)> + use<> {
        let faces = self.faces();
        levels.flat_map(move |level| (0..faces).map(move |face| (level, face)))
    }

    /// Replaces an image with one whose texels are not yet given. They may be an older image's.
    pub fn define(&mut self, level: u32, face: u32, given: u32, shaping: Shaping, budget: &Budget) -> Result<&Image> {
        self.set(level, face, None);
        // A new first level starts a new store, so that the work behind the old one need never be done.
        let may_share = !shaping.is_empty() && (level > 0 || shaping.shape == Shape::Cube);
        let fitting = |(other_level, other_face)| {
            let storage = self.image(other_level, other_face)?.storage.as_ref()?;
            let (own, within) = (storage.texels.borrow().shaping, (storage.level + level).checked_sub(other_level)?);
            let fits =
                own.format == shaping.format && within < own.most_levels() && own.extent_at(within) == shaping.extent;
            fits.then(|| storage.at(within))
        };
        let image = match self.places(0..=MOST_LEVELS).filter(|_| may_share).find_map(fitting) {
            Some(storage) => Image { given, shaping, storage: Some(storage?) },
            None => Image::new(given, shaping, budget)?,
        };
        self.set(level, face, Some(image));
        Ok(self.image(level, face).expect("it has just been set"))
    }

    /// `texStorage`: all the levels at once, for good.
    pub fn fix(&mut self, shaping: Shaping, levels: u32, budget: &Budget) -> Result<()> {
        self.images.clear();
        self.fill(0..=levels - 1, &Image::new(shaping.format.name, shaping, budget)?)?;
        Ok(self.fixed_levels = Some(levels))
    }

    /// Makes each of `levels` the mipmap of `first` that lies in its store.
    fn fill(&mut self, levels: RangeInclusive<u32>, first: &Image) -> Result<()> {
        let (Some(storage), base) = (&first.storage, *levels.start()) else { return Ok(()) };
        storage.at(storage.level + levels.end() - base)?;
        for (level, face) in self.places(levels) {
            let shaping = Shaping { extent: first.shaping.extent_at(level - base), ..first.shaping };
            let storage = Some(storage.at(storage.level + level - base)?);
            self.set(level, face, Some(Image { given: first.given, shaping, storage }));
        }
        Ok(())
    }

    /// From the base level to the last that mipmaps may use, if the base level's faces are all there and alike.
    pub fn chain(&self) -> Option<RangeInclusive<u32>> {
        let [mut base, mut last] = self.sampling.levels();
        if let Some(levels) = self.fixed_levels {
            base = base.min(levels - 1);
            last = last.clamp(base, levels - 1);
        }
        let shaping = self.image(base, 0)?.shaping;
        let is_whole = !shaping.is_empty() && self.are_mipmaps(base..=base);
        is_whole.then(|| base..=last.min(base + shaping.most_levels() - 1))
    }

    /// Whether each of these levels is there, and is a mipmap of the first.
    pub fn are_mipmaps(&self, levels: RangeInclusive<u32>) -> bool {
        let base = *levels.start();
        let Some(first) = self.image(base, 0).map(|image| image.shaping) else { return false };
        let suits =
            |level: u32, own: Shaping| own.format == first.format && own.extent == first.extent_at(level - base);
        self.places(levels)
            .all(|(level, face)| self.image(level, face).is_some_and(|image| suits(level, image.shaping)))
    }

    /// For levels that are mipmaps: where the first lies, if they all lie in order in one store.
    pub fn storage(&self, levels: RangeInclusive<u32>) -> Option<&Storage> {
        let (base, at) = (*levels.start(), |level, face| self.image(level, face)?.storage.as_ref());
        let first = at(base, 0)?;
        let follows =
            |level, own: &Storage| Rc::ptr_eq(&own.texels, &first.texels) && own.level + base == first.level + level;
        self.places(levels).all(|(level, face)| at(level, face).is_some_and(|own| follows(level, own))).then_some(first)
    }

    /// Moves levels that are mipmaps into one store, unless they lie in one.
    pub fn gather(&mut self, levels: RangeInclusive<u32>, budget: &Budget) -> Result<()> {
        let base = *levels.start();
        let Some(first) = self.image(base, 0).filter(|_| self.storage(levels.clone()).is_none()) else { return Ok(()) };
        let gathered = Image::new(first.given, first.shaping, budget)?;
        let old: Vec<_> =
            self.places(levels.clone()).map(|(level, face)| (level, face, self.image(level, face).cloned())).collect();
        self.fill(levels, &gathered)?;
        for (level, face, image) in old {
            let Some(((from, extent), to)) =
                image.and_then(|it| it.storage.zip(Some(it.shaping.extent))).zip(gathered.storage.as_ref())
            else {
                continue;
            };
            for (source, target) in from.stores().zip(to.stores()) {
                let (content, from_level) = (source.borrow().content(), from.level);
                target.borrow_mut().edit(Identity::unique(), content.work.backlog(), move |texture| {
                    let source = content.into_texture()?;
                    for layer in face..face + extent[2] {
                        texture.layer_mut(level - base, layer).copy_from_slice(source.layer(from_level, layer));
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Makes each level of `chain` from the one before.
    pub fn generate_mipmaps(&mut self, chain: RangeInclusive<u32>, budget: &Budget) -> Result<()> {
        let base = *chain.start();
        self.gather(base..=base, budget)?;
        let Some(first) = self.image(base, 0).filter(|_| *chain.end() > base).cloned() else { return Ok(()) };
        let Some(storage) = &first.storage else { return Ok(()) };
        let made = storage.level + 1..=storage.level + chain.end() - base;
        self.fill(chain, &first)?;
        let recipe = Identity::of(("mipmaps", &made));
        storage.texels.borrow_mut().edit(recipe, Backlog::default(), move |texture| Ok(texture.generate_levels(made)))
    }
}

impl Image {
    /// A box within it, in its store's terms. `None` if that reaches outside.
    pub fn region(&self, face: u32, corner: [u32; 3], extent: Extent) -> Option<Region> {
        let fits = (0..3).all(|axis| corner[axis].saturating_add(extent[axis]) <= self.shaping.extent[axis]);
        let level = self.storage.as_ref().map_or(0, |storage| storage.level);
        fits.then_some(Region { level, corner: [corner[0], corner[1], corner[2] + face], extent })
    }
}
