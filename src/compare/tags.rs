//! What an image's header tells a viewer, beside its pixels.

use std::io::Cursor;

use image::{ImageDecoder, ImageReader};
use moxcms::{ColorProfile, Layout};

/// In words, unless it is sRGB, which a file with no tag is taken to be. A PNG's tags count in the standard's order.
pub fn color_space(file: &[u8]) -> Option<String> {
    /// ITU-T H.273's numbers for sRGB's primaries and transfer function.
    const SRGB_CODES: (u8, u8) = (1, 13);
    let png = png_header(file);
    let info = png.as_ref().map(png::Reader::info);
    if let Some(codes) = info.and_then(|info| info.coding_independent_code_points) {
        let (primaries, transfer) = (codes.color_primaries, codes.transfer_function);
        let is_srgb = (primaries, transfer) == SRGB_CODES && codes.is_video_full_range_image;
        return (!is_srgb).then(|| format!("H.273 primaries {primaries} with transfer {transfer}"));
    }
    let profile = match info {
        Some(info) => info.icc_profile.as_ref().map(|profile| profile.to_vec()),
        None => {
            ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?.into_decoder().ok()?.icc_profile().ok()?
        }
    };
    match profile {
        Some(profile) => {
            (!is_like_srgb(&profile)).then(|| format!("ICC profile {:.8}", blake3::hash(&profile).to_hex()))
        }
        None => info.filter(|info| info.srgb.is_none()).and_then(gamma_and_primaries),
    }
}

fn png_header(file: &[u8]) -> Option<png::Reader<Cursor<&[u8]>>> {
    png::Decoder::new(Cursor::new(file)).read_info().ok()
}

/// Editors write sRGB as these two tags, rounded in their own ways.
fn gamma_and_primaries(info: &png::Info<'_>) -> Option<String> {
    /// White, red, green and blue, each as x and y.
    const SRGB: [f32; 8] = [0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];
    let is_near = |value: f32, expected: f32| (value - expected).abs() < 0.005;
    let gamma = info.gamma().map(png::ScaledFloat::into_value).filter(|&gamma| !is_near(gamma, 1.0 / 2.2));
    let points = |it: png::SourceChromaticities| [it.white, it.red, it.green, it.blue].map(|(x, y)| [x, y]);
    let primaries = info.chromaticities().map(|it| points(it).concat().into_iter().map(png::ScaledFloat::into_value));
    let primaries = primaries.map(Vec::from_iter).filter(|own| !own.iter().zip(SRGB).all(|(&a, b)| is_near(a, b)));
    let parts = [gamma.map(|it| format!("gamma {:.2}", it.recip())), primaries.map(|it| format!("primaries {it:.3?}"))];
    parts.into_iter().flatten().reduce(|first, second| format!("{first} with {second}"))
}

/// Whether converting from it changes nothing but the rounding. Viewers ignore a profile that they cannot read.
fn is_like_srgb(profile: &[u8]) -> bool {
    let Ok(from) = ColorProfile::new_from_slice(profile) else { return true };
    let is_grey = from.color_space == moxcms::DataColorSpace::Gray;
    let levels = [16, 64, 128, 192, 240];
    let colors = levels.iter().flat_map(|&level| [[level; 3], [level, 96, 160], [160, level, 96], [96, 160, level]]);
    let colors = Vec::from_iter(colors.filter(|color| !is_grey || *color == [color[0]; 3]));
    let (layout, given) = if is_grey {
        (Layout::Gray, colors.iter().map(|color| color[0]).collect())
    } else {
        (Layout::Rgb, colors.concat())
    };
    let mut shown = vec![0; 3 * colors.len()];
    let transform = from.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, Default::default());
    transform.and_then(|transform| transform.transform(&given, &mut shown)).is_ok()
        && shown.iter().zip(colors.as_flattened()).all(|(shown, given)| shown.abs_diff(*given) <= 1)
}
