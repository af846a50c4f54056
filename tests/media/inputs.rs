use image::RgbaImage;

use crate::common::{Run, Sandbox, assert_contains};
use crate::{BLUE, GREEN, RED, colors, counting_video, counts, ffmpeg, gif};

#[test]
fn an_image_comes_out_as_it_went_in() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let image = RgbaImage::from_fn(13, 7, |_, _| [0; 4].map(|_| random.u8(1..)).into());
    image.save(sandbox.path("Photo.PNG")).unwrap();
    sandbox.ok("render Photo.PNG -o a.png");
    assert_eq!(sandbox.image("a.png"), image);
    assert_contains(&sandbox.fails(2, "render Photo.PNG -o Photo.PNG"), "would overwrite the input");
}

#[test]
fn a_photos_colour_profile_is_applied() {
    use image::ImageEncoder;

    let (sandbox, mut file) = (Sandbox::new(), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    // sRGB's red, in Display P3.
    encoder.write_image(&[234, 51, 35], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
    let [red, green, blue, _] = colors(sandbox.write("a.png", file), "a.png")[0];
    assert!(red > 252 && green.max(blue) < 6, "{red} {green} {blue}");
}

#[test]
fn shrinking_takes_the_mean_of_every_pixel() {
    let sandbox = Sandbox::new();
    let stripes = RgbaImage::from_fn(30, 10, |x, _| if x % 5 == 0 { [250, 0, 0, 255] } else { BLUE }.into());
    stripes.save(sandbox.path("a.png")).unwrap();
    sandbox.ok("render a.png --size 6 -o b.png");
    assert_eq!(sandbox.image("b.png"), RgbaImage::from_pixel(6, 2, [50, 0, 204, 255].into()));
}

#[test]
fn a_photo_becomes_text() {
    let sandbox = Sandbox::new();
    image::GrayImage::from_fn(80, 40, |x, _| [if x < 40 { 0 } else { 255 }].into())
        .save(sandbox.path("a.jpg"))
        .unwrap();
    let text = sandbox.ok("render a.jpg --grid 8x2 --theme paper --ramp '#.' --format txt -o -").text();
    assert_eq!(text, "####....\n####....\n");
}

#[test]
fn an_animation_keeps_its_length_and_its_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("a.gif", gif(&[(RED, 200), (GREEN, 200), (BLUE, 200)]));
    sandbox.ok("render a.gif -o a.apng -o a.webp");
    for name in ["a.gif", "a.apng", "a.webp"] {
        assert_eq!(colors(&sandbox, name), [RED, GREEN, BLUE], "{name}");
        assert_eq!(colors(&sandbox, &format!("{name} --start 0.2")), [GREEN, BLUE], "{name}");
        assert_eq!(colors(&sandbox, &format!("{name} --duration 1")), [RED, GREEN, BLUE, RED, GREEN], "{name}");
    }
    assert_eq!(colors(sandbox.write("long.gif", gif(&[(RED, 15_000), (BLUE, 15_000)])), "long.gif"), [RED, BLUE]);
}

#[test]
fn uneven_delays_are_played_as_a_browser_plays_them() {
    let sandbox = Sandbox::new();
    let file = gif(&[(RED, 0), (GREEN, 300), (BLUE, 10)]);
    // With no trailer, too.
    for file in [&file[..], &file[..file.len() - 1]] {
        assert_eq!(colors(sandbox.write("a.gif", file), "a.gif --fps 10"), [RED, GREEN, GREEN, GREEN, BLUE]);
    }
}

#[test]
fn damaged_and_oversized_pictures_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.gif", gif(&[(RED, 200), (GREEN, 200), (BLUE, 200)]))
        .ok("render a.gif -o a.apng -o a.webp -o a.jpg");
    for name in ["a.gif", "a.apng", "a.webp", "a.jpg"] {
        let file = sandbox.read(name);
        for length in [0, 9, file.len() / 2] {
            let said = sandbox.write(&format!("cut-{name}"), &file[..length]).fails(1, &format!("render cut-{name}"));
            assert_contains(&said, &format!("cannot read the image cut-{name}"));
        }
    }
    let mut vast = gif(&[(RED, 100); 200]);
    vast[6..10].copy_from_slice(&[0, 32, 0, 32]);
    assert_contains(
        &sandbox.write("vast.gif", vast).fails(1, "render vast.gif"),
        "200 frames of 8192x8192 pass the limit",
    );
    assert_contains(&sandbox.write("a.tif", "II*\0").fails(1, "render a.tif"), "not a PNG, JPEG, WebP, GIF or BMP");
    assert_contains(&sandbox.write("a.mp3", "").fails(2, "render a.mp3"), "--sound");
}

#[test]
fn a_video_needs_ffmpeg() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("a.mp4", [0; 32]).command("render a.mp4");
    let run = Run::from(command.env("PATH", sandbox.path("")).env_remove("FRAGREEL_FFMPEG").output().unwrap());
    assert_contains(&run.stderr, "reading a video needs ffmpeg");
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_frame_of_a_video_is_shown_once_in_any_container_and_direction() {
    let sandbox = Sandbox::new();
    for (name, flags) in
        [("a.mp4", "-pix_fmt yuv420p -g 12 -crf 5"), ("a.mkv", "-c:v ffv1"), ("a.avi", "-c:v mjpeg -q:v 1")]
    {
        counting_video(&sandbox, name, flags);
        assert_eq!(counts(&sandbox, name), Vec::from_iter(0..50), "{name}");
        assert_eq!(counts(&sandbox, &format!("{name} --start 4.7 --frames 5")), [47, 48, 49, 0, 1], "{name}");
        assert_eq!(
            counts(&sandbox, &format!("{name} --frames 30 --bounce"))[28..],
            Vec::from_iter([28].into_iter().chain((1..30).rev()))
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_keeps_its_own_times_when_trimmed_or_uneven() {
    let sandbox = Sandbox::new();
    counting_video(&sandbox, "a.mp4", "-pix_fmt yuv420p -crf 5");
    ffmpeg(&sandbox, "-ss 4.5 -i a.mp4 -c copy trimmed.mp4");
    assert_eq!(counts(&sandbox, "trimmed.mp4"), [45, 46, 47, 48, 49]);
    counting_video(&sandbox, "uneven.mkv", "-c:v ffv1 -vf select=lt(n\\,2)+gt(n\\,39)");
    assert_eq!(counts(&sandbox, "uneven.mkv --fps 1 --frames 5"), [0, 1, 1, 1, 40]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_is_upright_with_its_colours_and_alpha() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(.9, .1, .2, 1); }");
    sandbox.ok("render a.frag --size 32x16 --frames 2 -o a.mp4");
    let shown = colors(&sandbox, "a.mp4")[0];
    assert!(shown.iter().zip([230, 26, 51]).all(|(shown, wanted)| shown.abs_diff(wanted) <= 2), "{shown:?}");
    // A quarter turn, in the matrix of the track's header.
    let mut turned = sandbox.read("a.mp4");
    let matrix = turned.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    turned[matrix..][..20].copy_from_slice([0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).as_flattened());
    sandbox.write("turned.mp4", turned).ok("render turned.mp4 -o a.png");
    assert_eq!(sandbox.image("a.png").dimensions(), (16, 32));
    sandbox.ok("render rotating --size 64 --frames 2 --background transparent -o a.webm");
    sandbox.ok("render a.webm -o b.png");
    assert!(sandbox.image("b.png").get_pixel(0, 0)[3] < 6 && sandbox.image("b.png").get_pixel(32, 32)[3] > 250);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_has_the_colours_that_ffmpeg_gives_it_in_each_matrix_and_range() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = .5 + .5 * sin(p.xyxy / 20. + vec4(0, 2, 4, 0)); }");
    sandbox.ok("render a.frag --size 96x64 -o a.png");
    for flags in ["", "-colorspace bt709 -color_range tv", "-colorspace bt2020nc", "-colorspace bt709 -color_range pc"]
    {
        ffmpeg(&sandbox, &format!("-i a.png -pix_fmt yuv420p -qp 0 {flags} a.mp4"));
        let wanted =
            ffmpeg(&sandbox, "-i a.mp4 -vf scale=flags=accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo -");
        let shown = sandbox.ok("render a.mp4 --format raw -o -").stdout;
        let worst = shown.iter().zip(&wanted).map(|(shown, wanted)| shown.abs_diff(*wanted)).max();
        assert!(shown.len() == wanted.len() && worst <= Some(5), "{flags}: {worst:?}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_damaged_video_or_a_playlist_is_refused() {
    let sandbox = Sandbox::new();
    for (name, flags) in [("a.mp4", ""), ("b.mp4", "-movflags +faststart"), ("a.mkv", "-c:v ffv1")] {
        counting_video(&sandbox, name, flags);
        let file = sandbox.read(name);
        let said = sandbox
            .write(&format!("cut-{name}"), &file[..file.len() * 9 / 10 - 200])
            .fails(1, &format!("render cut-{name}"));
        assert_contains(&said, "damaged");
    }
    sandbox.write("list.mp4", "ffconcat version 1.0\nfile a.mp4\n");
    assert_contains(&sandbox.fails(1, "render list.mp4"), "not in a video's container");
}

#[test]
#[ignore = "needs ffmpeg"]
fn hdr_video_looks_as_it_would_in_an_ordinary_range() {
    let sandbox = Sandbox::new();
    // ITU-R BT.2408's signals for black, an 18% grey card and white paper; and a red that BT.709 lacks.
    for (transfer, grey, white) in [("arib-std-b67", 0.38, 0.75), ("smpte2084", 0.38, 0.58)] {
        let frames = [[0.0; 3], [grey; 3], [white; 3], [1.0; 3], [grey, 0.0, 0.0]];
        let bytes = frames.map(|color| color.map(|level: f32| ((level * 65535.0) as u16).to_le_bytes()).concat());
        sandbox.write("in.raw", bytes.map(|pixel| pixel.repeat(16 * 16)).concat());
        let tags = format!("setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc={transfer}");
        let coding = format!("-vf scale=out_color_matrix=bt2020,{tags} -pix_fmt yuv420p10le -c:v ffv1");
        let named = format!("-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}");
        ffmpeg(&sandbox, &format!("-f rawvideo -pix_fmt rgb48le -s 16x16 -r 10 -i in.raw {coding} {named} a.mkv"));
        let [black, grey, white, peak, red] = colors(&sandbox, "a.mkv")[..] else { panic!("five frames") };
        // The card has 26 of white's 203 candelas, which is level 100.
        assert!(black[1] < 2 && grey[1].abs_diff(100) < 4 && white[1] > 225 && peak[1] > 248, "{grey:?} {white:?}");
        assert!(red[0] > 105 && red[1] < 8 && red[2] < 8, "{red:?}");
    }
}

#[test]
fn a_radiance_file_is_linear_light() {
    let (sandbox, mut file) = (Sandbox::new(), Vec::new());
    image::codecs::hdr::HdrEncoder::new(&mut file).encode(&[image::Rgb([0.5, 0.25, 0.0])], 1, 1).unwrap();
    assert_eq!(colors(sandbox.write("sky.hdr", file), "sky.hdr"), [[188, 137, 0, 255]]);
}

/// Of one pixel a frame.
fn apng(colors: &[[u8; 4]], profile: Option<Vec<u8>>) -> Vec<u8> {
    let (mut info, mut file) = (png::Info::with_size(1, 1), Vec::new());
    (info.color_type, info.icc_profile) = (png::ColorType::Rgba, profile.map(Into::into));
    let mut encoder = png::Encoder::with_info(&mut file, info).unwrap();
    encoder.set_animated(colors.len() as u32, 0).and_then(|()| encoder.set_frame_delay(1, 10)).unwrap();
    let mut writer = encoder.write_header().unwrap();
    colors.iter().for_each(|color| writer.write_image_data(color).unwrap());
    writer.finish().unwrap();
    file
}

#[test]
fn an_animation_that_starts_opaque_keeps_its_later_transparency() {
    let (sandbox, frames) = (Sandbox::new(), [RED, GREEN, [0; 4]]);
    assert_eq!(colors(sandbox.write("a.apng", apng(&frames, None)), "a.apng"), frames);
}

#[test]
fn an_animations_colour_profile_is_applied() {
    let (sandbox, profile) = (Sandbox::new(), moxcms::ColorProfile::new_display_p3().encode().ok());
    let [red, green, blue, _] =
        colors(sandbox.write("a.apng", apng(&[BLUE, [234, 51, 35, 255]], profile)), "a.apng")[1];
    assert!(red > 250 && green < 12 && blue < 12, "{red} {green} {blue}");
}
