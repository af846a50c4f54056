//! The texels of a texture, a renderbuffer or the canvas, as a value that is computed when something reads it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use glam::Vec4;

use super::formats::Internal;
use crate::Result;
use crate::browser::budget::{Budget, Reservation};
use crate::browser::deferred::{Backlog, Deferred};
use crate::browser::identity::Identity;
use crate::browser::webgl::repeats::History;
use crate::browser::webgl::state::SAMPLE_COUNT;
use crate::draw::{Format, Shape, Texture};
use crate::frame::Size;

/// One of the textures that a piece of work makes; a pass makes one for each attachment.
#[derive(Clone)]
pub struct Content {
    pub work: Deferred<Vec<Made>>,
    pub index: usize,
    pub identity: Identity,
}

impl Content {
    pub fn into_texture(self) -> Result<Arc<Texture>> {
        Ok(self.work.into_value()?[self.index].texture.take().expect("it is taken once"))
    }
}

/// A store's last texture that nothing needs any more. Fresh memory costs more than most of what is drawn in it.
pub type Spare = Arc<Mutex<Option<Texture>>>;

/// A texture that becomes its store's spare when it is dropped.
#[derive(Clone)]
pub struct Made {
    texture: Option<Arc<Texture>>,
    home: Spare,
}

impl From<(Arc<Texture>, Spare)> for Made {
    fn from((texture, home): (Arc<Texture>, Spare)) -> Self {
        Self { texture: Some(texture), home }
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        if let Some(texture) = self.texture.take().and_then(Arc::into_inner).filter(|texture| texture.levels() == 1) {
            *self.home.lock().expect("no panic while recycling") = Some(texture);
        }
    }
}

/// Width, height, and depth or layers.
pub type Extent = [u32; 3];

#[derive(Clone, Copy)]
pub struct Shaping {
    pub shape: Shape,
    pub format: &'static Internal,
    /// Of the first level. The depth of a cube is that of one face.
    pub extent: Extent,
    pub is_multisampled: bool,
}

impl Shaping {
    pub fn flat(format: &'static Internal, size: Size, is_multisampled: bool) -> Self {
        Self { shape: Shape::Flat, format, extent: [size.width, size.height, 1], is_multisampled }
    }

    pub fn extent_at(&self, level: u32) -> Extent {
        let [width, height, depth] = self.extent.map(|side| (side >> level).max(1));
        [width, height, if self.shape == Shape::Volume { depth } else { self.extent[2] }]
    }

    pub fn size_at(&self, level: u32) -> Size {
        let [width, height, _] = self.extent_at(level);
        Size::new(width, height)
    }

    pub fn layers_at(&self, level: u32) -> u32 {
        if self.shape == Shape::Cube { 6 } else { self.extent_at(level)[2] }
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// The levels of a whole chain of mipmaps.
    pub fn most_levels(&self) -> u32 {
        let [width, height, depth] = self.extent;
        width.max(height).max(if self.shape == Shape::Volume { depth } else { 1 }).ilog2() + 1
    }

    fn bytes(&self, levels: u32) -> usize {
        let texel = 4 * self.format.stored().words() * if self.is_multisampled { SAMPLE_COUNT as usize } else { 1 };
        (0..levels).map(|level| self.size_at(level).area() * self.layers_at(level) as usize * texel).sum()
    }

    /// Black, with the alpha of 1 that a format without any has; or the far plane.
    pub fn blank_texel(&self) -> Vec<u32> {
        let mut texel = vec![0; self.format.stored().words()];
        self.format
            .writer()
            .store(if self.format.stored() == Format::Depth { Vec4::ONE } else { Vec4::ZERO }, &mut texel);
        texel
    }

    /// One level of zeros.
    fn allocate(&self) -> Result<Texture> {
        match self.is_multisampled {
            true => Texture::multisampled(self.format.stored(), self.size_at(0)),
            false => Texture::new(self.shape, self.format.stored(), self.size_at(0), self.extent[2]),
        }
    }

    /// `is_used` says that these levels may hold more than zeros.
    fn make_blank(&self, texture: &mut Texture, levels: Range<u32>, is_used: bool) {
        let texel = self.blank_texel();
        for (level, layer) in levels.flat_map(|level| (0..self.layers_at(level)).map(move |layer| (level, layer))) {
            let words = texture.layer_mut(level, layer);
            if is_used || texel.iter().any(|&word| word != 0) {
                fill(words, &texel);
            }
        }
    }

    /// With `is_wiped`, its texels may be anything.
    fn blank(self, levels: u32, spare: &Spare, is_wiped: bool) -> Result<Content> {
        let (spare, Self { shape, format, extent, is_multisampled }) = (spare.clone(), self);
        let work = Deferred::new(Backlog::default(), move || {
            let used = spare.lock().expect("no panic while recycling").take();
            let is_used = used.is_some();
            let mut texture = used.map_or_else(|| self.allocate(), Ok)?;
            self.make_blank(&mut texture, u32::from(is_wiped)..levels, is_used);
            Ok(vec![Made::from((Arc::new(texture), spare))])
        })?;
        let identity = Identity::of(("blank", shape, format.name, extent, is_multisampled, levels));
        Ok(Content { work, index: 0, identity })
    }
}

/// A texel is one word or four.
pub fn fill(words: &mut [u32], texel: &[u32]) {
    match *texel {
        [red, green, blue, alpha] => words.as_chunks_mut().0.fill([red, green, blue, alpha]),
        _ => words.fill(texel[0]),
    }
}

/// A box of texels in one level. The third axis counts layers, or a cube's faces.
#[derive(Clone, Copy, Hash)]
pub struct Region {
    pub level: u32,
    pub corner: [u32; 3],
    pub extent: Extent,
}

impl Region {
    /// Calls `write` with each row's words, and its row and layer within the region.
    pub fn each_row(&self, texture: &mut Texture, mut write: impl FnMut(&mut [u32], usize, usize)) {
        let ([x, y, _], [width, height, depth]) =
            (self.corner.map(|at| at as usize), self.extent.map(|side| side as usize));
        let words = texture.format().words();
        let stride = texture.size(self.level).width as usize * words;
        for layer in 0..depth {
            let rows = texture.layer_mut(self.level, self.corner[2] + layer as u32).chunks_exact_mut(stride);
            for (row, texels) in rows.skip(y).take(height).enumerate() {
                write(&mut texels[x * words..][..width * words], row, layer);
            }
        }
    }
}

pub type SharedStore = Rc<RefCell<Store>>;

pub struct Store {
    pub shaping: Shaping,
    content: Content,
    levels: u32,
    pub is_blank: bool,
    pub history: History,
    pub spare: Spare,
    memory: Reservation,
}

impl Store {
    pub fn new(shaping: Shaping, budget: &Budget) -> Result<SharedStore> {
        let (history, spare) = Default::default();
        let (memory, content) = (budget.reserve(shaping.bytes(1))?, shaping.blank(1, &spare, false)?);
        Ok(Rc::new(RefCell::new(Self { shaping, content, levels: 1, is_blank: true, history, spare, memory })))
    }

    pub fn content(&self) -> Content {
        self.content.clone()
    }

    /// The same, for a pass that begins by setting every bit of one layer.
    pub fn content_to_wipe(&self) -> Result<Content> {
        if self.is_blank && self.is_one_layer() { self.shaping.blank(1, &self.spare, true) } else { Ok(self.content()) }
    }

    fn is_one_layer(&self) -> bool {
        self.levels == 1 && self.shaping.layers_at(0) == 1
    }

    pub fn blank(&self) -> Result<Content> {
        self.shaping.blank(self.levels, &self.spare, false)
    }

    pub fn set(&mut self, content: Content) {
        (self.content, self.is_blank) = (content, false);
    }

    pub fn reset(&mut self) -> Result<()> {
        if !self.is_blank {
            (self.content, self.is_blank) = (self.blank()?, true);
        }
        Ok(())
    }

    /// Adds blank levels, until `level` is one of them.
    pub fn reach(&mut self, level: u32) -> Result<()> {
        let (shaping, added) = (self.shaping, self.levels..level + 1);
        if added.is_empty() {
            return Ok(());
        }
        self.memory.resize(shaping.bytes(added.end))?;
        self.levels = added.end;
        if self.is_blank {
            return Ok(self.content = self.blank()?);
        }
        let recipe = Identity::of(("levels", self.levels));
        self.edit(recipe, Backlog::default(), move |texture| Ok(shaping.make_blank(texture, added, false)))
    }

    /// One layer of one level is about to be overwritten. If that is all there is, whatever led to it need never be done.
    pub fn supersede_layer(&mut self) -> Result<()> {
        if self.is_one_layer() { self.reset() } else { Ok(()) }
    }

    /// The same for a region.
    pub fn supersede(&mut self, region: &Region) -> Result<()> {
        let [width, height, _] = self.shaping.extent;
        if self.levels == 1 && region.extent == [width, height, self.shaping.layers_at(0)] {
            self.reset()
        } else {
            Ok(())
        }
    }

    /// `recipe` stands for all that decides what `edit` does, and `needs` is what it holds or depends on.
    pub fn edit(
        &mut self,
        recipe: Identity,
        needs: Backlog,
        edit: impl FnOnce(&mut Texture) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        // Nothing else may refer to the texture while it is edited, or it would have to be copied.
        let (blank, home) = (self.blank()?, self.spare.clone());
        let before = std::mem::replace(&mut self.content, blank);
        let identity = Identity::of(("edit", before.identity, recipe));
        let work = Deferred::new(before.work.backlog().max(needs).then(needs.bytes), || {
            let mut texture = Arc::unwrap_or_clone(before.into_texture()?);
            edit(&mut texture).map(|()| vec![Made::from((Arc::new(texture), home))])
        })?;
        Ok(self.set(Content { work, index: 0, identity }))
    }
}
