//! Texture storage and image files.

use std::io::Cursor;

use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use crate::draw::{Format, Shape, Texture};
use crate::frame::Size;
use crate::media::decode_image;

fn reds(texture: &Texture, level: u32, layer: u32) -> Vec<u8> {
    texture.layer(level, layer).iter().map(|&word| word as u8).collect()
}

#[test]
fn mipmaps_average_down_to_one_texel() {
    let mut texture = Texture::new(Shape::Flat, Format::Rgba8, Size::new(4, 2), 1).unwrap();
    texture.layer_mut(0, 0).copy_from_slice(&[0, 40, 100, 100, 80, 120, 200, 200]);
    texture.generate_mipmaps();
    assert_eq!((texture.levels(), reds(&texture, 1, 0), reds(&texture, 2, 0)), (3, vec![60, 150], vec![105]));
}

#[test]
fn mipmaps_mix_the_layers_of_a_volume_only() {
    for (shape, expected) in [(Shape::Volume, 150), (Shape::FlatArray, 100)] {
        let mut texture = Texture::new(shape, Format::Rgba8, Size::new(2, 2), 2).unwrap();
        texture.layer_mut(0, 0).fill(100);
        texture.layer_mut(0, 1).fill(200);
        texture.generate_mipmaps();
        assert_eq!(reds(&texture, 1, 0), [expected]);
    }
}

#[test]
fn a_photograph_is_turned_as_its_exif_says() {
    // A TIFF header, and one entry: orientation 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let left_half_white: Vec<u8> = (0..16 * 8).map(|index| if index % 16 < 8 { 255 } else { 0 }).collect();
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.write_image(&left_half_white, 16, 8, ExtendedColorType::L8).unwrap();
    let image = decode_image(&file, "photo.jpg").unwrap();
    assert_eq!(image.size(), Size::new(8, 16));
    assert!(image.pixel(4, 2)[0] > 250 && image.pixel(4, 13)[0] < 5);
}

#[test]
fn broken_and_enormous_images_are_named() {
    let mut png = Cursor::new(Vec::new());
    image::GrayImage::new(20_000, 1).write_to(&mut png, ImageFormat::Png).unwrap();
    let png = png.into_inner();
    for (bytes, cause) in [(&png[..], "20000x1 is too large"), (&png[..20], "cannot read"), (b"<html>", "not a PNG")] {
        let message = decode_image(bytes, "wall.png").unwrap_err().to_string();
        assert!(message.contains("wall.png") && message.contains(cause), "{message}");
    }
    assert!(Texture::new(Shape::Volume, Format::Float, Size::new(4096, 4096), 4096).is_err());
}
