//! Reading a framebuffer: into the page's array, a buffer or a texture.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec4};

use super::completeness::INCOMPLETE;
use crate::Result;
use crate::browser::deferred::Backlog;
use crate::browser::identity::Identity;
use crate::browser::script::{Call, Outcome};
use crate::browser::webgl::Gl;
use crate::browser::webgl::constants::*;
use crate::browser::webgl::methods::{BAD_ENUM, BAD_VALUE, Method, byte_count, command, invalid, natural, require};
use crate::browser::webgl::pass::{Plane, Planes};
use crate::browser::webgl::textures::{Class, Content, Internal, Packing, Region, SharedStore, Transfer};
use crate::draw::{Format, Rect, Texture, decode_texel};
use crate::frame::Size;

pub const METHODS: &[Method] = &[command("readPixels", read_pixels)];

/// A plane as it is now.
pub struct Source {
    pub format: &'static Internal,
    content: Content,
    level: u32,
    layer: u32,
    /// Its pixels to one of the page's.
    pub(super) scale: Vec2,
    /// In the page's pixels.
    pub(super) size: Size,
}

/// The same, computed, with one sample a pixel.
pub(super) struct Texels {
    texture: Arc<Texture>,
    level: u32,
    layer: u32,
    scale: Vec2,
    /// A canvas without alpha may hold anything there.
    ignores_alpha: bool,
}

impl Gl {
    /// Which plane colours are read from.
    pub(super) fn read_place(&self) -> Option<usize> {
        self.framebuffers.read.as_ref().map_or(self.canvas.gives_color.then_some(0), |it| it.borrow().read)
    }

    /// With everything that has been drawn to them.
    pub(super) fn read_planes(&mut self) -> Outcome<Planes> {
        self.before_edit()?;
        match &self.framebuffers.read {
            Some(framebuffer) => framebuffer.borrow().planes(self.features).map_err(|_| INCOMPLETE),
            None => Ok(self.canvas.sealed_planes(&self.blame)?),
        }
    }
}

impl Source {
    /// `plane` is of the framebuffer that is read from.
    pub(super) fn new(gl: &Gl, plane: &Plane) -> Self {
        let (scale, size) = match gl.framebuffers.read {
            Some(_) => (Vec2::ONE, plane.size()),
            None => (gl.canvas.fit().scale, gl.canvas.surface.size),
        };
        Self {
            format: plane.format,
            content: plane.store.borrow().content(),
            level: plane.level,
            layer: plane.layer,
            scale,
            size,
        }
    }

    pub fn color(gl: &mut Gl) -> Outcome<Self> {
        let planes = gl.read_planes()?;
        let plane =
            gl.read_place().and_then(|place| planes[place].as_ref()).ok_or(invalid("there is no colour to read"))?;
        let must_be_resolved = gl.framebuffers.read.is_some() && plane.is_multisampled();
        require(!must_be_resolved, invalid("a multisampled framebuffer can be read only by blitFramebuffer"))?;
        Ok(Self::new(gl, plane))
    }

    pub(super) fn identity(&self) -> Identity {
        let scale = self.scale.to_array().map(f32::to_bits);
        Identity::of(("plane", self.content.identity, self.format.name, self.level, self.layer, scale))
    }

    pub(super) fn backlog(&self) -> Backlog {
        self.content.work.backlog()
    }

    pub(super) fn texels(self) -> Result<Texels> {
        let Self { format, level, layer, scale, .. } = self;
        let texture = self.content.into_texture()?;
        let texture = if texture.samples() > 1 { Arc::new(texture.resolved()) } else { texture };
        Ok(Texels { texture, level, layer, scale, ignores_alpha: format.name == RGB8 })
    }

    /// The part of a rectangle that lies within it, counted from the rectangle's corner.
    fn within(&self, [x, y]: [i32; 2], [width, height, _]: [u32; 3]) -> Rect {
        let Size { width: right, height: top } = self.size;
        let own = Rect::new(x.saturating_neg(), y.saturating_neg(), right as i32, top as i32);
        own.intersection(Rect::new(0, 0, width as i32, height as i32))
    }

    /// Whatever part of `region` has no pixel of the framebuffer for it is left alone.
    pub fn copy(self, corner: [i32; 2], store: &SharedStore, region: Region) -> Result<()> {
        let (inside, store) = (self.within(corner, region.extent), &mut *store.borrow_mut());
        if inside.is_empty() {
            return Ok(());
        }
        let (first, size) = (IVec2::from(inside.min), (IVec2::from(inside.max) - IVec2::from(inside.min)).as_uvec2());
        let [x, y, layer] = region.corner;
        let region =
            Region { corner: [x + first.x as u32, y + first.y as u32, layer], extent: [size.x, size.y, 1], ..region };
        let (format, corner) = (store.shaping.format, IVec2::from(corner) + first);
        store.supersede(&region)?;
        store.edit(Identity::of(("copy", self.identity(), corner, region)), self.backlog(), move |texture| {
            let (raw, writer, texels) = (self.format.stored_raw(), format.writer(), self.texels()?);
            Ok(region.each_row(texture, |row, y, _| {
                for (x, texel) in row.chunks_exact_mut(format.stored().words()).enumerate() {
                    writer.store(texels.of_pixel(corner + IVec2::new(x as i32, y as i32), raw), texel);
                }
            }))
        })
    }
}

impl Texels {
    pub fn format(&self) -> Format {
        self.texture.format()
    }

    /// Whether its words can be copied as they are.
    pub fn is_plain(&self) -> bool {
        self.scale == Vec2::ONE && !self.ignores_alpha
    }

    /// The words from a texel to the end of the layer. Past an edge, it is the texel at that edge.
    #[inline]
    pub fn words_from(&self, texel: IVec2) -> &[u32] {
        let Size { width, height } = self.texture.size(self.level);
        let IVec2 { x, y } = texel.clamp(IVec2::ZERO, IVec2::new(width as i32, height as i32) - 1);
        &self.texture.layer(self.level, self.layer)
            [(y as usize * width as usize + x as usize) * self.format().words()..]
    }

    #[inline]
    pub fn color(&self, texel: IVec2, format: Format) -> Vec4 {
        let color = decode_texel(format, &self.words_from(texel)[..format.words()]);
        if self.ignores_alpha { color.with_w(1.0) } else { color }
    }

    /// At the centre of one of the page's pixels.
    #[inline]
    fn of_pixel(&self, pixel: IVec2, format: Format) -> Vec4 {
        self.color(((pixel.as_vec2() + 0.5) * self.scale).as_ivec2(), format)
    }
}

/// There is a usual format and type for each kind of number, and each internal format has its own too.
fn can_be_read_as(format: &Internal, transfer: Transfer) -> bool {
    let usual = match format.class {
        Class::Float => (RGBA, FLOAT),
        Class::Int => (RGBA_INTEGER, INT),
        Class::Uint => (RGBA_INTEGER, UNSIGNED_INT),
        _ => (RGBA, UNSIGNED_BYTE),
    };
    [usual, (format.base, format.types[0])].contains(&(transfer.format, transfer.kind))
}

fn read_pixels(gl: &mut Gl, call: &Call) -> Outcome<()> {
    const PIXELS: usize = 6;
    let to_buffer = gl.is_second() && call.is_number(PIXELS);
    let has_buffer = gl.is_second() && gl.bound_buffer(PIXEL_PACK_BUFFER)?.is_some();
    require(to_buffer == has_buffer, invalid("pixels go to the pack buffer if one is bound, and only then"))?;
    require(!call.is_absent(PIXELS), BAD_VALUE)?;
    let (corner, extent) = ([call.int(0), call.int(1)], [natural(call, 2)?, natural(call, 3)?, 1]);
    let transfer = Transfer::new(call.uint(4), call.uint(5), gl.features)?;
    let is_for_textures = matches!(transfer.format, DEPTH_COMPONENT | DEPTH_STENCIL | LUMINANCE | LUMINANCE_ALPHA)
        || matches!(transfer.kind, UNSIGNED_INT_24_8 | FLOAT_32_UNSIGNED_INT_24_8_REV);
    require(!is_for_textures, BAD_ENUM)?;
    let source = Source::color(gl)?;
    require(
        can_be_read_as(source.format, transfer),
        invalid("the framebuffer cannot be read as that format and type"),
    )?;
    let packing = Packing::for_packing(&gl.parameters, extent, transfer.pixel)?;
    let (inside, raw) = (source.within(corner, extent), source.format.stored_raw());
    let texels = source.texels()?;
    let read = move |bytes: &mut [u8]| {
        let bytes = bytes.get_mut(..packing.end)?;
        for y in (inside.min[1]..inside.max[1]).filter(|_| !inside.is_empty()) {
            let columns = inside.min[0] as usize * transfer.pixel..inside.max[0] as usize * transfer.pixel;
            let (row, first) =
                (&mut bytes[packing.row(y as usize, 0)][columns], IVec2::from(corner) + IVec2::new(inside.min[0], y));
            if transfer.is_bytes() && raw == Format::Rgba8 && texels.is_plain() {
                row.copy_from_slice(&bytemuck::cast_slice(texels.words_from(first))[..row.len()]);
                continue;
            }
            for (x, pixel) in (0..).zip(row.chunks_exact_mut(transfer.pixel)) {
                transfer.encode(texels.of_pixel(first + IVec2::new(x, 0), raw), pixel);
            }
        }
        Some(())
    };
    let done = if to_buffer {
        let (buffer, offset) = (gl.usable_buffer(PIXEL_PACK_BUFFER)?, byte_count(call, PIXELS)?);
        require(offset % transfer.element == 0, invalid("the offset does not suit the type"))?;
        gl.edit_buffer(&buffer, |bytes| read(bytes.get_mut(offset..)?))
    } else {
        let (suits, skip) = (call.element(PIXELS) == transfer.array(), gl.part(call, PIXELS + 1).skip);
        let has_offset = call.bytes(PIXELS, |bytes, element| skip <= bytes.len() / element)?;
        require(has_offset, BAD_VALUE)?;
        call.bytes(PIXELS, |bytes, element| read(bytes.get_mut(skip * element..).filter(|_| suits)?))?
    };
    done.ok_or(invalid("the pixels' place is too small, or of the wrong type"))
}
