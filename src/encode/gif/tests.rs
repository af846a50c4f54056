use std::sync::Arc;

use super::GifEncoder;
use crate::encode::{Clip, Frame, Options};
use crate::frame::{Image, Timeline};

use crate::testing::{error, paint, play};

fn clip(frames: &[Image], fps: f64) -> Clip {
    Clip::new(frames[0].size(), Timeline { start: 0.0, fps, frames: frames.len() })
}

fn encode_as(frames: &[Image], clip: &Clip, quality: f32, batch: usize) -> Vec<u8> {
    let mut encoder = GifEncoder::new(clip, Options { quality, ..Options::default() });
    let frames: Vec<Arc<Frame>> = frames.iter().map(|image| Arc::new(image.clone().into())).collect();
    let mut bytes: Vec<u8> = frames.chunks(batch).flat_map(|batch| encoder.write(batch).unwrap()).collect();
    bytes.extend(encoder.finish());
    bytes
}

fn encode(frames: &[Image]) -> Vec<u8> {
    encode_as(frames, &clip(frames, 25.0), Options::default().quality, 3)
}

/// One picture for each frame of a clip at 25 fps.
fn shown(gif: &[u8]) -> Vec<Image> {
    play(gif).into_iter().flat_map(|(image, delay)| vec![image; delay as usize / 4]).collect()
}

fn plasma(frame: u32, x: u32, y: u32) -> [u8; 4] {
    let wave = |phase: u32| (127.5 + 127.0 * (f64::from(phase) / 70.0).sin()) as u8;
    [wave(x + 9 * frame), wave(2 * y + 5 * frame), wave(x + y), 255]
}

fn plasmas(count: u32) -> Vec<Image> {
    (0..count).map(|frame| paint(160, 140, |x, y| plasma(frame, x, y))).collect()
}

/// A shaded ball that crosses a backdrop.
fn ball(backdrop: impl Fn(u32, u32) -> [u8; 4]) -> Vec<Image> {
    let pixel = |frame: u32, x: u32, y: u32| {
        let is_inside = x.abs_diff(20 + 9 * frame).pow(2) + y.abs_diff(30).pow(2) < 400;
        if is_inside { plasma(frame, 4 * x, 4 * y) } else { backdrop(x, y) }
    };
    (0..12).map(|frame| paint(150, 64, |x, y| pixel(frame, x, y))).collect()
}

/// A dark, smooth light that moves so many pixels a frame.
fn glow(speed: f64, tint: [f64; 3]) -> Vec<Image> {
    let pixel = |frame: u32, x: u32, y: u32| {
        let distance = (f64::from(x) - 70.0 - speed * f64::from(frame)).hypot(f64::from(y) - 60.0);
        let [red, green, blue] = tint.map(|most| (8.0 + most * (-distance / 70.0).exp() + f64::from(y) / 20.0) as u8);
        [red, green, if tint[0] == tint[2] { blue } else { blue + (x / 9) as u8 }, 255]
    };
    (0..16).map(|frame| paint(240, 160, |x, y| pixel(frame, x, y))).collect()
}

/// Every hue at once, which no palette can hold, drifting by so many levels a frame at most.
fn rainbow(speed: f64) -> Vec<Image> {
    let wave =
        |phase: f64, frame: u32| (127.5 + 100.0 * (phase / 200.0 + speed * f64::from(frame) / 100.0).sin()) as u8;
    let pixel = |frame, x: f64, y: f64| [wave(x, frame), wave(y + 400.0, frame), wave(x - y + 800.0, frame), 255];
    (0..16).map(|frame| paint(240, 160, |x, y| pixel(frame, x.into(), y.into()))).collect()
}

/// `a - b`, averaged over tiles of this size, for each channel.
fn tiled_difference(a: &Image, b: &Image, [across, down]: [u32; 2]) -> Vec<f64> {
    let tiles = (0..a.size().height / down).flat_map(|y| (0..a.size().width / across).map(move |x| (x, y)));
    let mean = |(left, top): (u32, u32), channel: usize| {
        let places = (0..across * down).map(|at| (left * across + at % across, top * down + at / across));
        let differences = places.map(|(x, y)| f64::from(a.pixel(x, y)[channel]) - f64::from(b.pixel(x, y)[channel]));
        differences.sum::<f64>() / f64::from(across * down)
    };
    tiles.flat_map(|tile| [0, 1, 2].map(|channel| mean(tile, channel))).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn every_frame_shows_its_share_of_a_slow_motion() {
    let purple = [70.0, 40.0, 90.0];
    for (case, frames) in [glow(2.0, purple), glow(0.7, purple), rainbow(2.0), rainbow(0.4)].iter().enumerate() {
        for (source, shown) in frames.windows(2).zip(shown(&encode(frames)).windows(2)) {
            let [wanted, seen] = [source, shown].map(|pair| tiled_difference(&pair[1], &pair[0], [8, 8]));
            let share = dot(&wanted, &seen) / dot(&wanted, &wanted);
            assert!((0.6..1.3).contains(&share), "case {case}: {share}");
        }
    }
}

#[test]
fn errors_do_not_line_up_along_rows() {
    for (case, frames) in [glow(2.0, [70.0, 40.0, 90.0]), rainbow(2.0), plasmas(4)].iter().enumerate() {
        for (source, shown) in frames.iter().zip(shown(&encode(frames))) {
            let [rows, columns] = [[8, 1], [1, 8]].map(|tile| tiled_difference(&shown, source, tile));
            let ratio = (dot(&rows, &rows) / dot(&columns, &columns)).sqrt();
            assert!((0.7..1.3).contains(&ratio), "case {case}: {ratio}");
        }
    }
}

#[test]
fn a_backdrop_that_stays_is_dithered_more_finely_than_one_that_moves() {
    let moving = plasmas(2);
    let [brief, lasting] = [&moving[..], &moving[..1]].map(|frames| {
        let errors = tiled_difference(&shown(&encode(frames))[0], &frames[0], [4, 4]);
        dot(&errors, &errors).sqrt()
    });
    assert!(lasting < 0.85 * brief, "{lasting} and {brief}");
}

#[test]
fn thin_lines_on_a_backdrop_keep_their_smooth_edges() {
    let inks = [[200.0, 60.0, 160.0], [250.0, 240.0, 40.0], [30.0, 90.0, 255.0]];
    let pixel = |x: u32, y: u32| {
        let line = (y / 160) as usize;
        let distance = f64::from(y % 160) - 80.0 - 40.0 * (f64::from(x) / 90.0).sin();
        let cover = (1.5 - distance.abs() / 1.5).clamp(0.0, 1.0);
        let [red, green, blue] = [0, 1, 2].map(|at| (40.0 + (inks[line][at] - 40.0) * cover) as u8);
        [red, green, blue, 255]
    };
    let source = paint(640, 480, pixel);
    let shown = &shown(&encode(std::slice::from_ref(&source)))[0];
    let worst = source.bytes().iter().zip(shown.bytes()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst < Some(12), "{worst:?}");
}

#[test]
fn moving_grey_shading_is_exact_only_at_the_highest_quality() {
    let frames = glow(5.0, [230.0; 3]);
    let [usual, best] = [80.0, 100.0].map(|quality| encode_as(&frames, &clip(&frames, 25.0), quality, 4));
    assert!(shown(&best) == frames);
    assert!(2 * usual.len() < best.len(), "{} and {}", usual.len(), best.len());
    assert!(shown(&encode(&frames[..1])) == frames[..1], "a still picture is paid for once");
}

#[test]
fn text_and_flat_art_stay_exact_as_rgba() {
    let mut random = fastrand::Rng::with_seed(4);
    let glyph = Vec::from_iter((0..8 * 16).map(|_| random.u32(..5)));
    let cell = |frame: u32, x: u32, y: u32| x / 8 + y / 16 + frame;
    let letters = |frame, x: u32, y: u32, inks: u32, step: u32| {
        let level = (glyph[(x % 8 + y % 16 * 8) as usize] * (step + cell(frame, x, y) % inks)) as u8;
        [level, level, level / 2, 255]
    };
    let pictures: [&dyn Fn(u32, u32, u32) -> [u8; 4]; 3] = [
        &|frame, x, y| letters(frame, x, y, 25, 36),
        // So dim that its steps are as small as shading's.
        &|frame, x, y| letters(frame, x + frame, y, 1, 2),
        // Blocks, each a level from the next.
        &|frame, x, y| [cell(frame, x, 3 * y) as u8, 40, 40, 255],
    ];
    for (case, picture) in pictures.iter().enumerate() {
        let frames = Vec::from_iter((0..5).map(|frame| paint(200, 96, |x, y| picture(frame, x, y))));
        for quality in [80.0, 70.0] {
            assert!(shown(&encode_as(&frames, &clip(&frames, 25.0), quality, 2)) == frames, "case {case}");
        }
    }
}

#[test]
fn bytes_rise_with_the_quality_all_the_way() {
    for (case, frames) in [glow(2.0, [70.0, 40.0, 90.0]), glow(5.0, [230.0; 3]), plasmas(6)].iter().enumerate() {
        let sizes = [1, 20, 40, 55, 65, 75, 79, 81, 85, 90, 95, 100]
            .map(|quality| encode_as(frames, &clip(frames, 25.0), quality as f32, 8).len());
        assert!(sizes.is_sorted(), "case {case}: {sizes:?}");
    }
}

#[test]
fn a_clip_of_up_to_255_scattered_colors_is_exact() {
    let mut random = fastrand::Rng::with_seed(1);
    for (colors, width, height) in [(1, 1, 1), (2, 1, 40), (3, 37, 1), (4, 300, 200), (17, 90, 70), (255, 200, 150)] {
        let mut frames = vec![paint(width, height, |_, _| [0, 0, 0, 255])];
        for sparseness in [1, 50, 1, 2, 5000] {
            let mut next = frames[frames.len() - 1].clone();
            for pixel in next.pixels_mut() {
                let color = random.u8(..colors);
                *pixel = if random.u32(..sparseness) == 0 {
                    [color.wrapping_mul(37), color / 2, color % 7, 255]
                } else {
                    *pixel
                };
            }
            frames.push(next);
        }
        assert!(shown(&encode(&frames)) == frames, "{colors} colours");
    }
}

#[test]
fn any_picture_stays_near_its_source() {
    let mut random = fastrand::Rng::with_seed(2);
    for (width, height) in [(1, 400), (400, 1), (17, 33), (130, 90)] {
        let mut noise = || paint(width, height, |_, _| [random.u8(..), random.u8(..), random.u8(..), 255]);
        let frames = [noise(), paint(width, height, |_, _| [255; 4]), noise(), noise()];
        for (shown, source) in shown(&encode(&frames)).iter().zip(&frames) {
            // An even palette of 216 colours would be 12.7 levels from such noise.
            assert!(error(shown.bytes(), source.bytes()) < 12.7, "{width}x{height}");
        }
    }
}

#[test]
fn higher_quality_is_nearer_and_larger() {
    let frames = plasmas(8);
    let outcome = |quality| {
        let gif = encode_as(&frames, &clip(&frames, 25.0), quality, 8);
        (gif.len(), shown(&gif).iter().zip(&frames).map(|(a, b)| error(a.bytes(), b.bytes())).sum::<f64>() / 8.0)
    };
    let outcomes = [1.0, 40.0, 80.0, 100.0].map(outcome);
    assert!(outcomes.is_sorted_by(|lower, higher| lower.0 < higher.0), "{outcomes:?}");
    assert!(outcomes[..3].is_sorted_by(|lower, higher| lower.1 > higher.1), "{outcomes:?}");
    assert!(outcomes[2].1 < 6.0 && outcomes[3].1 < 6.0, "{outcomes:?}");
}

#[test]
fn errors_do_not_pile_up_in_a_slow_fade() {
    let frames = Vec::from_iter((0..120).map(|frame| paint(64, 48, |x, y| [(x + frame) as u8, y as u8, 90, 255])));
    for (shown, source) in shown(&encode(&frames)).iter().zip(&frames) {
        assert!(error(shown.bytes(), source.bytes()) < 5.0);
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_batches() {
    let frames = [ball(|_, _| [9, 9, 9, 255])[..1].to_vec(), ball(|x, y| plasma(0, x, y))].concat();
    let with = |threads, batch| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| encode_as(&frames, &clip(&frames, 25.0), 80.0, batch))
    };
    assert!(with(1, 1) == with(7, 13) && with(1, 1) == with(3, 4));
}

#[test]
fn a_shape_leaves_no_trail_on_a_flat_or_transparent_backdrop() {
    for backdrop in [[30, 60, 90, 255], [0; 4]] {
        let frames = ball(|_, _| backdrop);
        let clip = Clip { transparent: backdrop[3] == 0, ..clip(&frames, 25.0) };
        let shown = shown(&encode_as(&frames, &clip, 80.0, 5));
        assert_eq!(shown.len(), frames.len());
        for (shown, source) in shown.iter().zip(&frames) {
            assert!(error(shown.bytes(), source.bytes()) < 4.0);
            for (shown, source) in shown.pixels().iter().zip(source.pixels()) {
                assert_eq!(shown[3], source[3]);
                assert!(*source != backdrop || source[3] == 0 || shown == source);
            }
        }
    }
}

#[test]
fn black_and_transparent_pixels_are_told_apart() {
    let mut random = fastrand::Rng::with_seed(3);
    let frames = Vec::from_iter((0..6).map(|_| paint(40, 30, |_, _| [0, 0, 0, 255 * random.u8(..2)])));
    let clip = Clip { transparent: true, ..clip(&frames, 25.0) };
    for quality in [80.0, 50.0] {
        for (shown, source) in shown(&encode_as(&frames, &clip, quality, 2)).iter().zip(&frames) {
            assert!(shown.pixels().iter().zip(source.pixels()).all(|(shown, source)| shown[3] == source[3]));
        }
    }
}

#[test]
fn dither_stays_still_where_the_picture_does() {
    let shown = shown(&encode(&ball(|x, y| plasma(0, x, y))));
    assert!(shown.iter().all(|frame| frame.pixels()[150 * 52..] == shown[0].pixels()[150 * 52..]));
}

#[test]
fn a_rare_color_that_comes_late_is_not_lost() {
    let mut frames =
        Vec::from_iter((0..4).map(|frame| paint(300, 300, |x, y| [0, (x + 20 * frame) as u8 / 4, y as u8 / 4, 255])));
    frames[3].pixels_mut()[12_345] = [255, 0, 0, 255];
    assert_eq!(shown(&encode(&frames))[3].pixels()[12_345], [255, 0, 0, 255]);
}

#[test]
fn a_gif_lasts_as_long_as_its_clip_with_no_delay_that_browsers_stretch() {
    for fps in [10, 24, 25, 30, 50, 60, 144] {
        let frames = Vec::from_iter((0..fps).map(|frame| paint(2, 2, |_, _| [frame as u8, 0, 0, 255])));
        let delays = Vec::from_iter(
            play(&encode_as(&frames, &clip(&frames, fps as f64), 80.0, 7)).into_iter().map(|frame| frame.1),
        );
        assert_eq!((delays.len(), delays.iter().sum::<u32>()), (fps.min(50), 100), "{fps} fps");
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
}

#[test]
fn equal_frames_merge_even_past_the_longest_delay() {
    let frames = vec![paint(2, 2, |_, _| [1, 2, 3, 255]); 1000];
    let delays =
        |fps| Vec::from_iter(play(&encode_as(&frames, &clip(&frames, fps), 80.0, 64)).into_iter().map(|frame| frame.1));
    assert_eq!((delays(25.0), delays(1.0)), (vec![4000], vec![50_000, 50_000]));
}
