//! Files as textures: one image, the faces of a cube map, or the slices of a volume.

use std::path::{Path, PathBuf};

use image::{ColorType, DynamicImage, GenericImageView};
use rayon::prelude::*;

use crate::draw::{Format, Shape, Texture};
use crate::frame::Size;
use crate::host::Shown;
use crate::media::decode_dynamic;
use crate::source::Host;
use crate::source::shader::setup::Dimensions;
use crate::{Error, Result};

/// The column and row of +x, -x, +y, -y, +z and -z in a cross that is four faces wide.
const CROSS: [(u32, u32); 6] = [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)];

/// What a file is, where no declaration says.
pub fn dimensions(path: &Path) -> Dimensions {
    if is_volume_file(path) {
        Dimensions::Volume
    } else if (1..6).all(|face| face_path(path, face).is_file()) && !face_path(path, 6).is_file() {
        Dimensions::Cube
    } else {
        Dimensions::Flat
    }
}

/// Images of 8 bits get the format `bytes`; deeper ones become floats.
pub fn load(path: &Path, shape: Shape, bytes: Format, flip: bool, host: &Host) -> Result<Texture> {
    let refuse = |why: &str| Error::failed(format!("cannot use {} as a texture: {why}", path.shown()));
    if is_volume_file(path) {
        return volume(&host.files.read(path)?, shape).map_err(|error| refuse(error.message()));
    }
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("dds")) {
        let texture = super::dds::read(&host.files.read(path)?, shape);
        return texture.map_err(|error| refuse(error.message()).because(error.cause()));
    }
    let read = |path: &Path| decode_dynamic(&host.files.read(path)?, path.shown());
    let first = read(path)?;
    let (width, height) = first.dimensions();
    let side = width.min(height);
    let cut = |side: u32, (column, row): (u32, u32)| first.crop_imm(column * side, row * side, side, side);
    let strip =
        || (0..width.max(height) / side).map(|index| cut(side, if width > height { (index, 0) } else { (0, index) }));
    let has_other_faces = || {
        (1..6).for_each(|face| host.files.vouch(path, &face_path(path, face)));
        host.files.exists(&face_path(path, 1))
    };
    let layers: Vec<DynamicImage> = match shape {
        Shape::Flat => vec![first],
        Shape::Cube if width == height && has_other_faces() => {
            let others: Result<Vec<_>> = (1..6).into_par_iter().map(|face| read(&face_path(path, face))).collect();
            [first].into_iter().chain(others?).collect()
        }
        Shape::Cube if width.max(height) == side * 6 => strip().collect(),
        Shape::Cube if width * 3 == height * 4 => CROSS.map(|place| cut(width / 4, place)).into(),
        Shape::Cube => {
            let [second, last] = [1, 5].map(|face| face_path(Path::new(path.file_name().unwrap_or_default()), face));
            return Err(refuse("a cube map needs six square faces").hint(format!(
                "give a strip of 6x1 faces, a cross of 4x3, or the first face with {} to {} beside it",
                second.shown(),
                last.shown()
            )));
        }
        Shape::Volume | Shape::FlatArray if width.max(height) % side == 0 => strip().collect(),
        Shape::Volume | Shape::FlatArray => return Err(refuse("it must be one row or column of square slices")),
    };
    stack(layers, shape, bytes, flip).map_err(|error| refuse(error.message()))
}

pub fn load_faces(paths: &[PathBuf], bytes: Format, flip: bool, host: &Host) -> Result<Texture> {
    let faces: Vec<_> = paths.par_iter().map(|path| decode_dynamic(&host.files.read(path)?, path.shown())).collect();
    stack(faces.into_iter().collect::<Result<_>>()?, Shape::Cube, bytes, flip)
        .map_err(|error| Error::failed(format!("cannot use {} as a texture: {}", paths[0].shown(), error.message())))
}

fn is_volume_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("bin"))
}

/// Shadertoy's names: `sky.png`, then `sky_1.png` to `sky_5.png`.
fn face_path(first: &Path, face: u32) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{face}."));
    name.push(first.extension().unwrap_or_default());
    first.with_file_name(name)
}

fn stack(layers: Vec<DynamicImage>, shape: Shape, bytes: Format, flip: bool) -> Result<Texture> {
    let (width, height) = layers[0].dimensions();
    if layers.iter().any(|layer| layer.dimensions() != (width, height)) {
        return Err(Error::failed("its faces differ in size"));
    }
    let is_deep = !matches!(layers[0].color(), ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8);
    let format = if is_deep { Format::Float } else { bytes };
    let mut texture = Texture::new(shape, format, Size::new(width, height), layers.len() as u32)?;
    for (index, mut layer) in (0..).zip(layers) {
        if flip {
            layer.apply_orientation(image::metadata::Orientation::FlipVertical);
        }
        let words = texture.layer_mut(0, index);
        match is_deep {
            true => bytemuck::cast_slice_mut(words).copy_from_slice(&layer.into_rgba32f()),
            false => bytemuck::cast_slice_mut(words).copy_from_slice(&layer.into_rgba8()),
        }
    }
    Ok(texture)
}

/// Shadertoy's volume: `BIN` and a byte, three lengths of 32 bits, bytes for the channels and the layout, and 16 bits
/// for the format, which is 0 for bytes and 10 for floats. The texels follow.
fn volume(file: &[u8], shape: Shape) -> Result<Texture> {
    let Some((header, data)) = file.split_first_chunk::<20>().filter(|(header, _)| header.starts_with(b"BIN")) else {
        return Err(Error::failed("it is not a Shadertoy volume"));
    };
    if !matches!(shape, Shape::Volume | Shape::FlatArray) {
        return Err(Error::failed("it is a volume, and the sampler is not a sampler3D"));
    }
    let [width, height, depth] = [1, 2, 3].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
    let (format, channel_bytes, opaque) = match (header[16], header[18]) {
        (1..=4, 0) => (Format::Rgba8, 1, &[u8::MAX][..]),
        (1..=4, 10) => (Format::Float, 4, &1_f32.to_le_bytes()[..]),
        _ => return Err(Error::failed("its texels must be one to four bytes or floats")),
    };
    let texel_bytes = usize::from(header[16]) * channel_bytes;
    if [width, height, depth].map(u128::from).iter().product::<u128>() * texel_bytes as u128 != data.len() as u128 {
        return Err(Error::failed(format!("its length does not fit its size of {width}x{height}x{depth}")));
    }
    let mut texture = Texture::new(shape, format, Size::new(width, height), depth)?;
    let mut texels = data.chunks_exact(texel_bytes);
    for layer in 0..depth {
        let stored: &mut [u8] = bytemuck::cast_slice_mut(texture.layer_mut(0, layer));
        for (stored, texel) in stored.chunks_exact_mut(4 * channel_bytes).zip(&mut texels) {
            stored[3 * channel_bytes..].copy_from_slice(opaque);
            stored[..texel_bytes].copy_from_slice(texel);
        }
    }
    Ok(texture)
}
