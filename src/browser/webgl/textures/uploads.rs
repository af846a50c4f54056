//! The calls that give textures their size and their texels.

use super::cube_face;
use super::formats::Internal;
use super::images::{Image, MOST_LEVELS, Storage, Texture};
use super::pixels::{Pixels, Request, image_at};
use super::store::{Extent, Region, Shaping, fill};
use super::transfer::Transfer;
use crate::Result;
use crate::browser::deferred::Backlog;
use crate::browser::identity::Identity;
use crate::browser::script::{Call, Fault, Outcome};
use crate::browser::webgl::Gl;
use crate::browser::webgl::constants::*;
use crate::browser::webgl::framebuffers::Source;
use crate::browser::webgl::methods::{BAD_ENUM, BAD_VALUE, Method, command, invalid, natural, require};
use crate::browser::webgl::objects::Held;
use crate::browser::webgl::state::LARGEST_LAYERS;
use crate::draw::Shape;
use crate::frame::Size;

pub const METHODS: &[Method] = &[
    command("texImage2D", |gl, call| define_image(gl, Arguments::flat(call))),
    command("texSubImage2D", |gl, call| change_image(gl, Arguments::flat(call))),
    command("copyTexImage2D", |gl, call| define_by_copy(gl, Arguments::flat(call))),
    command("copyTexSubImage2D", |gl, call| change_by_copy(gl, Arguments::flat(call))),
    command("compressedTexImage2D", compressed),
    command("compressedTexSubImage2D", compressed),
];

pub const METHODS_2: &[Method] = &[
    command("texImage3D", |gl, call| define_image(gl, Arguments::layered(call))),
    command("texSubImage3D", |gl, call| change_image(gl, Arguments::layered(call))),
    command("copyTexSubImage3D", |gl, call| change_by_copy(gl, Arguments::layered(call))),
    command("texStorage2D", |gl, call| allocate(gl, Arguments::flat(call))),
    command("texStorage3D", |gl, call| allocate(gl, Arguments::layered(call))),
    command("compressedTexImage3D", compressed),
    command("compressedTexSubImage3D", compressed),
];

/// A browser has some compressed formats, so going on without the texture would give a wrong picture.
fn compressed(_: &mut Gl, _: &Call) -> Outcome<()> {
    Err(Fault::unsupported("compressed textures"))
}

/// A call's arguments, read in order. The two- and three-dimensional calls differ only in how many numbers make a
/// position or a size.
struct Arguments<'a, 'c, 'js> {
    call: &'a Call<'c, 'js>,
    next: usize,
    has_layers: bool,
}

impl<'a, 'c, 'js> Arguments<'a, 'c, 'js> {
    fn flat(call: &'a Call<'c, 'js>) -> Self {
        Self { call, next: 0, has_layers: false }
    }

    fn layered(call: &'a Call<'c, 'js>) -> Self {
        Self { has_layers: true, ..Self::flat(call) }
    }

    fn name(&mut self) -> u32 {
        self.next += 1;
        self.call.uint(self.next - 1)
    }

    fn natural(&mut self) -> Outcome<u32> {
        self.next += 1;
        natural(self.call, self.next - 1)
    }

    /// `third` stands in for what a two-dimensional call lacks.
    fn triple(&mut self, third: u32) -> Outcome<[u32; 3]> {
        Ok([self.natural()?, self.natural()?, if self.has_layers { self.natural()? } else { third }])
    }

    /// Whether the call goes on with a format, a type and an image, and takes its size from that.
    fn lacks_size(&self) -> bool {
        /// A call with a size has at least this many.
        const FULL: usize = 9;
        self.call.count() < FULL
    }

    fn size_of_image(&self) -> Outcome<Extent> {
        let Size { width, height } = image_at(self.call, self.next + 2)?.ok_or(BAD_VALUE)?.size;
        Ok([width, height, 1])
    }

    fn request(&mut self, gl: &Gl, extent: Extent) -> Outcome<Request> {
        let transfer = Transfer::new(self.name(), self.name(), gl.features)?;
        Ok(Request { index: self.next, transfer, extent, has_layers: self.has_layers })
    }

    /// The corner of a framebuffer's rectangle, and its size.
    fn rectangle(&mut self) -> Outcome<([i32; 2], Extent)> {
        Ok(([self.name() as i32, self.name() as i32], [self.natural()?, self.natural()?, 1]))
    }
}

/// The image of a bound texture that a call names.
struct Place {
    texture: Held<Texture>,
    shape: Shape,
    face: u32,
    level: u32,
}

fn largest_side(shape: Shape) -> u32 {
    if shape == Shape::Volume { LARGEST_LAYERS } else { Size::MAX_SIDE }
}

impl Place {
    /// From a target and a level.
    fn new(gl: &Gl, arguments: &mut Arguments) -> Outcome<Self> {
        let target = arguments.name();
        let (target, shape, face) = match (arguments.has_layers, target, cube_face(target)) {
            (false, TEXTURE_2D, _) => (target, Shape::Flat, 0),
            (false, _, Some(face)) => (TEXTURE_CUBE_MAP, Shape::Cube, face),
            (true, TEXTURE_3D, _) => (target, Shape::Volume, 0),
            (true, TEXTURE_2D_ARRAY, _) => (target, Shape::FlatArray, 0),
            _ => return Err(BAD_ENUM),
        };
        let (texture, level) = (gl.bound_texture(target)?, arguments.natural()?);
        require(level < MOST_LEVELS && largest_side(shape) >> level > 0, BAD_VALUE)?;
        Ok(Self { texture, shape, face, level })
    }

    /// Checks that it may be given a new image like this.
    fn shaping(&self, gl: &Gl, format: &'static Internal, extent: Extent) -> Outcome<Shaping> {
        let shaping = Shaping { shape: self.shape, format, extent, is_multisampled: false };
        let ([width, height, depth], largest) = (extent, largest_side(self.shape) >> self.level);
        let deepest = if self.shape == Shape::Volume { largest } else { LARGEST_LAYERS };
        let may_be_a_mipmap = gl.is_second() || shaping.is_power_of_two() || shaping.is_empty();
        let fits = width.max(height) <= largest && depth <= deepest && (self.shape != Shape::Cube || width == height);
        require(fits && (self.level == 0 || may_be_a_mipmap), BAD_VALUE)?;
        require(self.texture.borrow().fixed_levels.is_none(), invalid("the texture's storage is fixed"))?;
        require(format.is_color() || self.shape != Shape::Volume, invalid("a volume cannot hold depth"))?;
        Ok(shaping)
    }

    /// Gives the new image's storage and all of its region, unless it is empty.
    fn define(&self, gl: &mut Gl, call: &Call, given: u32, shaping: Shaping) -> Result<Option<(Storage, Region)>> {
        gl.before_edit()?;
        let texture = &mut *self.texture.borrow_mut();
        let image = texture.define(self.level, self.face, given, shaping, &call.tab.budget)?;
        Ok(image.storage.clone().zip(image.region(self.face, [0; 3], shaping.extent)))
    }

    fn image(&self) -> Outcome<Image> {
        self.texture.borrow().image(self.level, self.face).cloned().ok_or(invalid("the texture has no such level"))
    }

    /// The framebuffer's colour, to copy from.
    fn source(&self, gl: &mut Gl, layer: u32) -> Outcome<Source> {
        let source = Source::color(gl)?;
        let is_itself = gl.framebuffers.reads_from(&self.texture, self.level, self.face + layer);
        require(!is_itself, invalid("an image is copied to itself")).map(|()| source)
    }
}

fn allocate(gl: &mut Gl, mut arguments: Arguments) -> Outcome<()> {
    let target = arguments.name();
    require(arguments.has_layers == matches!(target, TEXTURE_3D | TEXTURE_2D_ARRAY), BAD_ENUM)?;
    let texture = gl.bound_texture(target)?;
    let (levels, name, extent) = (arguments.natural()?, arguments.name(), arguments.triple(1)?);
    let format = Internal::sized(name).filter(|format| !format.types.is_empty()).ok_or(BAD_ENUM)?;
    require(levels > 0 && !extent.contains(&0), BAD_VALUE)?;
    let shape = texture.borrow().shape.expect("it is bound");
    let place = Place { texture, shape, face: 0, level: 0 };
    let shaping = place.shaping(gl, format, extent)?;
    require(levels <= shaping.most_levels(), invalid("a texture of that size cannot have so many levels"))?;
    gl.before_edit()?;
    Ok(place.texture.borrow_mut().fix(shaping, levels, &arguments.call.tab.budget)?)
}

fn define_image(gl: &mut Gl, mut arguments: Arguments) -> Outcome<()> {
    let (place, given) = (Place::new(gl, &mut arguments)?, arguments.name());
    let (extent, border) =
        if arguments.lacks_size() { (arguments.size_of_image()?, 0) } else { (arguments.triple(1)?, arguments.name()) };
    let request = arguments.request(gl, extent)?;
    let format = Internal::of_upload(given, request.transfer, gl.features)?;
    require(border == 0, BAD_VALUE)?;
    let (shaping, pixels) = (place.shaping(gl, format, extent)?, Pixels::read(gl, arguments.call, request)?);
    let is_plain = place.shape == Shape::Flat && place.level == 0 && pixels.is_none();
    require(format.is_color() || gl.is_second() || is_plain, invalid("WebGL 1 can only draw into a depth texture"))?;
    let Some((storage, region)) = place.define(gl, arguments.call, given, shaping)? else { return Ok(()) };
    Ok(pixels.map_or_else(|| blank(&storage, region), |pixels| pixels.upload(&storage, region))?)
}

fn blank(storage: &Storage, region: Region) -> Result<()> {
    for store in storage.stores().filter(|store| !store.borrow().is_blank) {
        let texel = store.borrow().shaping.blank_texel();
        store.borrow_mut().edit(Identity::of(("blank region", region)), Backlog::default(), move |texture| {
            Ok(region.each_row(texture, |row, _, _| fill(row, &texel)))
        })?;
    }
    Ok(())
}

fn change_image(gl: &mut Gl, mut arguments: Arguments) -> Outcome<()> {
    let (place, corner) = (Place::new(gl, &mut arguments)?, arguments.triple(0)?);
    let extent = if arguments.lacks_size() { arguments.size_of_image()? } else { arguments.triple(1)? };
    let (request, image) = (arguments.request(gl, extent)?, place.image()?);
    let has_no_array = request.transfer.array().is_none() && !arguments.call.is_number(request.index);
    require(!has_no_array, BAD_ENUM)?;
    let format = Internal::of_upload(image.given, request.transfer, gl.features)?;
    let suits = gl.is_second() || (format == image.shaping.format && format.is_color());
    require(suits, invalid("the type is not the one that the texture was made with"))?;
    let region = image.region(place.face, corner, extent).ok_or(BAD_VALUE)?;
    let pixels = Pixels::read(gl, arguments.call, request)?.ok_or(BAD_VALUE)?;
    gl.before_edit()?;
    Ok(image.storage.filter(|_| !extent.contains(&0)).map_or(Ok(()), |storage| pixels.upload(&storage, region))?)
}

fn define_by_copy(gl: &mut Gl, mut arguments: Arguments) -> Outcome<()> {
    let (place, given) = (Place::new(gl, &mut arguments)?, arguments.name());
    let ((corner, extent), border) = (arguments.rectangle()?, arguments.name());
    require(border == 0, BAD_VALUE)?;
    let source = place.source(gl, 0)?;
    let shaping = place.shaping(gl, Internal::of_copy(given, source.format, gl.features)?, extent)?;
    let Some((storage, region)) = place.define(gl, arguments.call, given, shaping)? else { return Ok(()) };
    blank(&storage, region)?;
    Ok(source.copy(corner, &storage.texels, region)?)
}

fn change_by_copy(gl: &mut Gl, mut arguments: Arguments) -> Outcome<()> {
    let (place, to) = (Place::new(gl, &mut arguments)?, arguments.triple(0)?);
    let ((corner, extent), image) = (arguments.rectangle()?, place.image()?);
    let region = image.region(place.face, to, extent).ok_or(BAD_VALUE)?;
    let source = place.source(gl, to[2])?;
    image.shaping.format.check_copy(source.format)?;
    Ok(image.storage.map_or(Ok(()), |storage| source.copy(corner, &storage.texels, region))?)
}
