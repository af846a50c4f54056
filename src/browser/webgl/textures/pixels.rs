//! The pixels of an upload: from an array, a buffer or an image, with how they were to be unpacked when they were given.

use std::sync::Arc;

use glam::Vec4;

use super::formats::{Class, Internal};
use super::images::Storage;
use super::packing::{Packing, Window};
use super::store::{Extent, Region};
use super::transfer::Transfer;
use crate::Result;
use crate::browser::deferred::Backlog;
use crate::browser::identity::Identity;
use crate::browser::script::{Call, Outcome, bitmap_at};
use crate::browser::surface::{Alpha, Bitmap};
use crate::browser::webgl::Gl;
use crate::browser::webgl::constants::*;
use crate::browser::webgl::methods::{byte_count, invalid, require};
use crate::draw::Texture;
use crate::frame::{Rgba8, dequantize};

#[derive(Clone)]
pub enum Pixels {
    Bytes { bytes: Arc<Vec<u8>>, packing: Packing, transfer: Transfer, flips: bool, premultiplies: bool },
    Image { bitmap: Arc<Bitmap>, window: Window, transfer: Transfer, flips: bool, alpha: Alpha },
}

/// What an upload's call says of its pixels.
#[derive(Clone, Copy)]
pub struct Request {
    /// The argument that they are.
    pub index: usize,
    pub transfer: Transfer,
    pub extent: Extent,
    pub has_layers: bool,
}

/// The image that an argument is, if it is one.
pub fn image_at(call: &Call, index: usize) -> Outcome<Option<Arc<Bitmap>>> {
    call.native(index).map(|_| bitmap_at(call, index)).transpose()
}

impl Pixels {
    /// `None` for `null`.
    pub fn read(gl: &Gl, call: &Call, request: Request) -> Outcome<Option<Self>> {
        let Request { index, transfer, extent, has_layers } = request;
        let from_buffer = gl.is_second() && call.is_number(index);
        let has_buffer = gl.is_second() && gl.bound_buffer(PIXEL_UNPACK_BUFFER)?.is_some();
        require(
            from_buffer == has_buffer,
            invalid("pixels come from the unpack buffer if one is bound, and only then"),
        )?;
        if call.is_absent(index) {
            return Ok(None);
        }
        let window = Window::for_unpacking(&gl.parameters, extent, has_layers);
        let [flips, premultiplies] =
            [UNPACK_FLIP_Y_WEBGL, UNPACK_PREMULTIPLY_ALPHA_WEBGL].map(|name| gl.parameters.flag(name));
        if let Some(bitmap) = image_at(call, index)? {
            return Self::of_image(gl, call, request, bitmap, window).map(Some);
        }
        require(
            !((flips || premultiplies) && (from_buffer || has_layers)),
            invalid("such pixels cannot be flipped or premultiplied"),
        )?;
        require(
            !has_layers || window.skip[1] + extent[1] <= window.image_height,
            invalid("the rows pass a layer's end"),
        )?;
        let (packing, range) =
            Packing::new(window, gl.parameters.number(UNPACK_ALIGNMENT), extent, transfer.pixel)?.without_skips();
        let bytes = if from_buffer {
            let (buffer, offset) = (gl.usable_buffer(PIXEL_UNPACK_BUFFER)?, byte_count(call, index)?);
            require(offset % transfer.element == 0, invalid("the offset does not suit the type"))?;
            buffer.borrow().bytes.get(offset..).and_then(|rest| rest.get(range)).map(<[u8]>::to_vec)
        } else {
            let skip = gl.part(call, index + 1).skip.saturating_mul(transfer.element);
            let bytes = call.bytes(index, |bytes, _| Some(bytes.get(skip..)?.get(range)?.to_vec()))?;
            bytes.filter(|_| call.element(index).is_some_and(|element| Some(element) == transfer.array()))
        };
        let bytes = Arc::new(bytes.ok_or(invalid("the pixels are too few, or of the wrong type"))?);
        Ok(Some(Self::Bytes { bytes, packing, transfer, flips, premultiplies: premultiplies && !transfer.is_integer }))
    }

    /// An `ImageBitmap` has settled its own orientation, colours and alpha. The next argument is then whether that is
    /// premultiplied.
    fn of_image(gl: &Gl, call: &Call, request: Request, bitmap: Arc<Bitmap>, window: Window) -> Outcome<Self> {
        let Request { index, transfer, extent: [width, height, depth], .. } = request;
        let takes_images = !matches!(transfer.format, DEPTH_COMPONENT | DEPTH_STENCIL)
            && match transfer.kind {
                UNSIGNED_BYTE => true,
                BYTE | SHORT | UNSIGNED_SHORT | INT | UNSIGNED_INT | UNSIGNED_INT_5_9_9_9_REV => false,
                _ => !transfer.is_integer,
            };
        require(takes_images, invalid("an image cannot be uploaded with that format and type"))?;
        let [x, y, z] = window.skip.map(u64::from);
        let rows = y + (z + u64::from(depth.max(1)) - 1) * u64::from(window.image_height) + u64::from(height);
        let fits = x + u64::from(width) <= bitmap.size.width.into() && rows <= bitmap.size.height.into();
        require(fits, invalid("the part that is asked for reaches outside the image"))?;

        let is_settled = !call.is_absent(index + 1);
        let flips = !is_settled && gl.parameters.flag(UNPACK_FLIP_Y_WEBGL);
        let premultiplies =
            if is_settled { call.flag(index + 1) } else { gl.parameters.flag(UNPACK_PREMULTIPLY_ALPHA_WEBGL) };
        let converts = is_settled || gl.parameters.flag(UNPACK_COLORSPACE_CONVERSION_WEBGL);
        let bitmap = bitmap.unconverted.clone().filter(|_| !converts).unwrap_or(bitmap);
        let alpha = if premultiplies { Alpha::Premultiplied } else { Alpha::Straight };
        Ok(Self::Image { bitmap, window, transfer, flips, alpha })
    }

    pub fn upload(self, storage: &Storage, region: Region) -> Result<()> {
        let (recipe, needs) = match &self {
            Self::Bytes { bytes, .. } => (Identity::unique(), Backlog::default().then(bytes.len())),
            Self::Image { bitmap, window, transfer, flips, alpha } => {
                let manner = (window.skip, window.image_height, transfer.format, transfer.kind, flips, alpha);
                let recipe = Identity::of(("image", bitmap.identity, manner, region));
                (recipe, bitmap.backlog().then(bitmap.size.area() * size_of::<Rgba8>()))
            }
        };
        for store in storage.stores() {
            let store = &mut *store.borrow_mut();
            let (pixels, format) = (self.clone(), store.shaping.format);
            store.supersede(&region)?;
            store.edit(recipe, needs, move |texture| pixels.write(texture, format, region))?;
        }
        Ok(())
    }

    fn write(&self, texture: &mut Texture, format: &Internal, region: Region) -> Result<()> {
        let (writer, words) = (format.writer(), format.stored().words());
        let [width, height, _] = region.extent.map(|side| side as usize);
        match *self {
            Self::Bytes { ref bytes, packing, transfer, flips, premultiplies } => {
                region.each_row(texture, |texels, row, layer| {
                    let pixels = &bytes[packing.row(if flips { height - 1 - row } else { row }, layer)];
                    let are_floats = transfer.kind == FLOAT && transfer.format == RGBA;
                    if ((transfer.is_bytes() && format.is_bytes()) || are_floats) && !premultiplies {
                        return bytemuck::cast_slice_mut(texels).copy_from_slice(pixels);
                    }
                    for (texel, pixel) in texels.chunks_exact_mut(words).zip(pixels.chunks_exact(transfer.pixel)) {
                        let color = transfer.decode(pixel);
                        match (format.class, format.depth_bits()) {
                            (Class::DepthOrStencil, 0) => texel[0] = transfer.stencil(pixel).into(),
                            (Class::DepthOrStencil, _) => writer.store(color.clamp(Vec4::ZERO, Vec4::ONE), texel),
                            _ if premultiplies => writer.store((color * color.w).with_w(color.w), texel),
                            _ => writer.store(color, texel),
                        }
                    }
                })
            }
            Self::Image { ref bitmap, window, transfer, flips, alpha } => {
                let (all, [x, y, z]) = (bitmap.pixels(alpha)?, window.skip.map(|skip| skip as usize));
                region.each_row(texture, |texels, row, layer| {
                    // The whole image is flipped, and then the part is chosen.
                    let row = y + (z + layer) * window.image_height as usize + row;
                    let row = if flips { bitmap.size.height as usize - 1 - row } else { row };
                    let first = row * bitmap.size.width as usize + x;
                    if let Some((deep, _)) = bitmap.deep.as_ref().filter(|_| transfer.kind != UNSIGNED_BYTE) {
                        for (texel, pixel) in texels.chunks_exact_mut(words).zip(&deep[first..]) {
                            let color = Vec4::from_array(pixel.map(f32::from)) / f32::from(u16::MAX);
                            let color =
                                if alpha == Alpha::Straight { color } else { (color * color.w).with_w(color.w) };
                            writer.store(narrowed(color, transfer), texel);
                        }
                        return;
                    }
                    let pixels = &all[first..][..width];
                    if transfer.is_bytes() && format.is_bytes() {
                        return bytemuck::cast_slice_mut(texels).copy_from_slice(pixels);
                    }
                    texels
                        .chunks_exact_mut(words)
                        .zip(pixels)
                        .for_each(|(texel, &pixel)| writer.store(converted(pixel, transfer), texel));
                });
            }
        }
        Ok(())
    }
}

/// An image's pixel is first made into one of the call's format and type, which may have fewer bits.
#[inline]
fn converted(pixel: Rgba8, transfer: Transfer) -> Vec4 {
    if transfer.is_integer {
        return Vec4::from_array(pixel.map(|level| f32::from_bits(level.into())));
    }
    narrowed(dequantize(pixel), transfer)
}

#[inline]
fn narrowed(color: Vec4, transfer: Transfer) -> Vec4 {
    if !transfer.is_packed() {
        return color;
    }
    let mut packed = [0; 4];
    transfer.encode(color, &mut packed);
    transfer.decode(&packed)
}
