//! What the two kinds of canvas have in common, and the pixels that pass between them.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec2};
use tiny_skia::{BlendMode, FilterQuality, PixmapMut, PixmapPaint, PixmapRef, Transform};

use super::budget::{Budget, Reservation};
use super::deferred::{Backlog, Deferred};
use super::identity::Identity;
use super::tab::Tab;
use crate::frame::{Rgba8, Size, premultiply, unpremultiply, zeroed};
use crate::{Error, Result};

/// A canvas at one instant, perhaps not yet shaded.
pub trait Picture: Send + Sync {
    fn size(&self) -> Size;

    fn identity(&self) -> Identity;

    /// The work that painting it waits for.
    fn backlog(&self) -> Backlog;

    /// Premultiplied, top row first.
    fn paint(&self, out: &mut [Rgba8]) -> Result<()>;
}

/// Paints a picture at another size, as a browser stretches a canvas.
pub fn paint_at(picture: &dyn Picture, size: Size, quality: FilterQuality, out: &mut [Rgba8]) -> Result<()> {
    let own = picture.size();
    if own == size {
        return picture.paint(out);
    }
    let mut pixels: Vec<Rgba8> = zeroed(own.area());
    picture.paint(&mut pixels)?;
    let stretch = Transform::from_scale(size.width as f32 / own.width as f32, size.height as f32 / own.height as f32);
    let paint = PixmapPaint { quality, blend_mode: BlendMode::Source, opacity: 1.0 };
    let mut target =
        PixmapMut::from_bytes(out.as_flattened_mut(), size.width, size.height).expect("one pixel a sample");
    target.draw_pixmap(0, 0, pixmap(&pixels, own), &paint, stretch, None);
    Ok(())
}

pub fn are_opaque(pixels: &[Rgba8]) -> bool {
    /// Each run is tested without branches.
    const RUN: usize = 64;
    let shared_bits = |run: &[Rgba8]| run.iter().fold(u32::MAX, |bits, &pixel| bits & u32::from_le_bytes(pixel));
    pixels.chunks(RUN).all(|run| shared_bits(run).to_le_bytes()[3] == u8::MAX)
}

fn pixmap(pixels: &[Rgba8], size: Size) -> PixmapRef<'_> {
    PixmapRef::from_bytes(pixels.as_flattened(), size.width, size.height).expect("a picture is never empty")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Untouched,
    Cleared,
    Drawn,
}

/// The part of a context that is about its canvas.
pub struct Surface {
    /// How many contexts were made before this one.
    pub ordinal: u32,
    /// As the page sees it.
    pub size: Size,
    /// Pixels that are really kept, to one of the page's.
    zoom: DVec2,
    pub activity: Activity,
    /// Since the picture was last exported.
    pub has_changed: bool,
    /// The last that was asked for.
    bitmap: Option<Arc<Bitmap>>,
}

impl Surface {
    pub fn new(ordinal: u32, zoom: DVec2) -> Self {
        Self { ordinal, size: Size::new(1, 1), zoom, activity: Activity::Untouched, has_changed: false, bitmap: None }
    }

    /// An empty canvas still has one pixel, as WebGL's does.
    pub fn resize(&mut self, size: Size) -> Result<()> {
        self.size = Size::new(size.width.max(1), size.height.max(1));
        let refused = |error: Error| Error::failed(format!("the page's canvas of {}", error.message()));
        self.size.checked().and(self.resolution().checked()).map_err(refused)?;
        self.touch(Activity::Untouched);
        self.bitmap = None;
        Ok(())
    }

    pub fn resolution(&self) -> Size {
        let sides = (DVec2::new(self.size.width.into(), self.size.height.into()) * self.zoom).round().max(DVec2::ONE);
        Size::new(sides.x as u32, sides.y as u32)
    }

    /// The zoom, after rounding to whole pixels.
    pub fn scale(&self) -> Vec2 {
        let sides = |size: Size| Vec2::new(size.width as f32, size.height as f32);
        sides(self.resolution()) / sides(self.size)
    }

    #[inline]
    pub fn touch(&mut self, activity: Activity) {
        self.activity = self.activity.max(activity);
        self.has_changed = true;
    }
}

pub trait Context {
    fn surface(&mut self) -> &mut Surface;

    /// Clears it too.
    fn resize(&mut self, size: Size) -> Result<()>;

    fn picture(&mut self) -> Result<Arc<dyn Picture>>;

    /// Its canvas is in the document as an instant ends.
    fn show(&mut self, _: &Tab) {}

    /// What the page would read, which is not always what is shown.
    fn readable(&mut self, _: &Tab) -> Result<(Arc<dyn Picture>, Alpha)> {
        Ok((self.picture()?, Alpha::Premultiplied))
    }

    /// The same at the page's size. It is painted only if something reads it.
    fn bitmap(&mut self, tab: &Tab) -> Result<Arc<Bitmap>> {
        let ((picture, alpha), surface) = (self.readable(tab)?, self.surface());
        let (size, identity, budget) = (surface.size, picture.identity(), tab.budget.clone());
        if let Some(bitmap) = surface.bitmap.as_ref().filter(|bitmap| bitmap.identity == identity) {
            return Ok(bitmap.clone());
        }
        surface.bitmap = None;
        let pixels = Deferred::new(picture.backlog().then(0), move || {
            let mut pixels = zeroed(size.area());
            paint_at(&*picture, size, FilterQuality::Bilinear, &mut pixels)?;
            Pixels::new(pixels, &budget)
        })?;
        let bitmap = Bitmap { size, alpha, identity, unconverted: None, deep: None, pixels };
        Ok(surface.bitmap.insert(Arc::new(bitmap)).clone())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    Straight,
    Premultiplied,
}

/// Pixels, top row first, in whichever form they came.
pub struct Bitmap {
    pub size: Size,
    pub alpha: Alpha,
    pub identity: Identity,
    /// A file's own numbers, if its colour profile has changed them.
    pub unconverted: Option<Arc<Bitmap>>,
    /// The same pixels, straight, from a file that has 16 bits a channel.
    pub deep: Option<(Vec<[u16; 4]>, Reservation)>,
    pixels: Deferred<Pixels>,
}

struct Pixels {
    own: Vec<Rgba8>,
    /// Both forms are then the same.
    are_opaque: bool,
    /// Sprites are drawn many times.
    premultiplied: OnceLock<Vec<Rgba8>>,
    _memory: Reservation,
}

impl Pixels {
    fn new(own: Vec<Rgba8>, budget: &Budget) -> Result<Self> {
        let _memory = budget.reserve(size_of_val(&*own))?;
        Ok(Self { are_opaque: are_opaque(&own), own, premultiplied: OnceLock::new(), _memory })
    }
}

impl Bitmap {
    pub fn new(size: Size, pixels: Vec<Rgba8>, alpha: Alpha, budget: &Budget) -> Result<Arc<Self>> {
        let pixels = Pixels::new(pixels, budget)?;
        let pixels = Deferred::new(Backlog::default(), || Ok(pixels))?;
        Ok(Arc::new(Self { size, alpha, identity: Identity::unique(), unconverted: None, deep: None, pixels }))
    }

    pub fn backlog(&self) -> Backlog {
        self.pixels.backlog()
    }

    pub fn is_opaque(&self) -> Result<bool> {
        Ok(self.pixels.get()?.are_opaque)
    }

    pub fn pixels(&self, alpha: Alpha) -> Result<Cow<'_, [Rgba8]>> {
        let pixels = self.pixels.get()?;
        Ok(match alpha {
            _ if alpha == self.alpha || pixels.are_opaque => Cow::Borrowed(&pixels.own),
            Alpha::Straight => pixels.own.iter().copied().map(unpremultiply).collect(),
            Alpha::Premultiplied => Cow::Borrowed(self.premultiplied()?),
        })
    }

    fn premultiplied(&self) -> Result<&[Rgba8]> {
        let Pixels { own, are_opaque, premultiplied, .. } = self.pixels.get()?;
        let is_already = self.alpha == Alpha::Premultiplied || *are_opaque;
        Ok(if is_already { own } else { premultiplied.get_or_init(|| own.iter().copied().map(premultiply).collect()) })
    }

    pub fn pixmap(&self) -> Result<PixmapRef<'_>> {
        Ok(pixmap(self.premultiplied()?, self.size))
    }
}
