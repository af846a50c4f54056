use std::process::Command;

use mp4_atom::{Moov, ReadUntil};

use crate::common::{Run, Sandbox, assert_contains};
use crate::{error, shader};

pub fn tool(sandbox: &Sandbox, line: &str) -> Run {
    let (program, arguments) = line.split_once(' ').unwrap();
    let output = Command::new(program).args(arguments.split(' ')).current_dir(sandbox.path("")).output();
    output.expect("the video tests need ffmpeg").into()
}

pub fn without_ffmpeg(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.command(line).env("PATH", sandbox.path("")).env_remove("FRAGREEL_FFMPEG").output().unwrap().into()
}

fn decoded(sandbox: &Sandbox, file: &str) -> Vec<u8> {
    let flags = "-vf scale=flags=accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo -";
    tool(sandbox, &format!("ffmpeg -v error -i {file} {flags}")).stdout
}

/// An MP4's size and milliseconds.
fn facts(mut file: &[u8]) -> ([u16; 2], u64) {
    let movie = Moov::read_until(&mut file).unwrap();
    let track = &movie.trak[0].tkhd;
    ([track.width.integer(), track.height.integer()], track.duration * 1000 / u64::from(movie.mvhd.timescale))
}

#[test]
#[ignore = "needs ffmpeg"]
fn video_is_tagged_bt709_and_keeps_flat_colors_at_an_odd_size() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", shader("u.x < .5 ? vec3(.9, .1, .2) : vec3(.1, .8, .4)"));
    sandbox.ok("render a.frag --size 65x33 --frames 6 --fps 30 -o a.mp4 -o a.webm -o a.png");
    for (file, codec) in [("a.mp4", "h264"), ("a.webm", "vp9")] {
        let streams = tool(&sandbox, &format!("ffprobe -v error -show_streams {file}")).text();
        for line in [
            &format!("codec_name={codec}"),
            "pix_fmt=yuv420p",
            "color_space=bt709",
            "color_range=tv",
            "r_frame_rate=30/1",
        ] {
            assert_contains(&streams, line);
        }
        let pixels = decoded(&sandbox, file);
        assert_eq!(pixels.len(), 66 * 34 * 4 * 6);
        for x in [8, 56] {
            let (shown, source) =
                (&pixels[4 * (66 * 16 + x as usize)..][..4], sandbox.image("a.png").get_pixel(x, 16).0);
            assert!(
                shown.iter().zip(source).all(|(shown, source)| shown.abs_diff(source) <= 3),
                "{shown:?} {source:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn transparency_is_kept_in_webm_and_black_in_mp4() {
    let sandbox = Sandbox::new();
    sandbox.ok("render rotating --size 64x64 --frames 3 --background transparent -o a.mp4 -o a.webm");
    // ffmpeg's own VP9 decoder drops alpha.
    for (input, corner) in [("-c:v libvpx-vp9 -i a.webm", [0; 4]), ("-i a.mp4", [0, 0, 0, 255])] {
        let pixels = tool(&sandbox, &format!("ffmpeg -v error {input} -pix_fmt rgba -f rawvideo -")).stdout;
        assert_eq!(pixels.len(), 64 * 64 * 4 * 3);
        for frame in pixels.chunks(64 * 64 * 4) {
            assert!(frame.iter().zip(corner).all(|(shown, wanted)| shown.abs_diff(wanted) <= 6), "{input}");
            assert!(frame[4 * (64 * 32 + 32) + 3] >= 253, "{input}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn prores_keeps_colour_and_alpha() {
    let sandbox = Sandbox::new();
    for depth in [8, 16] {
        let clip = "rotating --size 65x33 --frames 3 --background transparent";
        sandbox.ok(&format!("render {clip} --depth {depth} -o a.mov -o a.raw"));
        let streams = tool(&sandbox, "ffprobe -v error -show_streams a.mov").text();
        ["profile=4444", "color_space=bt709"].iter().for_each(|line| assert_contains(&streams, line));
        assert!(error(&decoded(&sandbox, "a.mov"), &sandbox.read("a.raw")) < 1.0);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_plays_the_built_in_mp4_at_any_size_and_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", shader(".5 + .4 * sin(2. * u.xyx + vec3(5, 7, 9) * t)"));
    for (size, fps, rate) in [("64x36", 29.97, "2997/100"), ("720x404", 120.0, "120/1"), ("16x16", 0.5, "1/2")] {
        let line = format!("render a.frag --size {size} --fps {fps} --frames 7 -o a.mp4 -o a.raw");
        assert_eq!(without_ffmpeg(&sandbox, &line).status, Some(0));
        let streams = tool(&sandbox, "ffprobe -v error -show_streams a.mp4").text();
        [&format!("r_frame_rate={rate}"), "color_space=bt709"].iter().for_each(|line| assert_contains(&streams, line));
        let off = error(&decoded(&sandbox, "a.mp4"), &sandbox.read("a.raw"));
        assert!(off < if size == "16x16" { 4.0 } else { 2.0 }, "{size}: {off}");
    }
}

#[test]
fn an_mp4_needs_no_ffmpeg_and_its_bytes_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    for (size, shown) in [("801x500", [802, 500]), ("5x3", [24, 16])] {
        for threads in [1, 3] {
            let line = format!("render moving --size {size} --frames 5 --fps 10 --threads {threads} -o {threads}.mp4");
            assert_eq!(without_ffmpeg(&sandbox, &line).status, Some(0));
        }
        assert!(sandbox.read("1.mp4") == sandbox.read("3.mp4"));
        assert_eq!(facts(&sandbox.read("1.mp4")), (shown, 500));
    }
}

#[test]
fn a_missing_ffmpeg_is_explained() {
    let sandbox = Sandbox::new();
    for name in ["a.webm", "a.mov"] {
        let run = without_ffmpeg(&sandbox, &format!("render rotating -o {name}"));
        assert_contains(&run.stderr, "apt install ffmpeg");
        assert_eq!((run.status, sandbox.list(".").len()), (Some(1), 0));
    }
}

/// A shell script, which Windows cannot start as a program.
#[cfg(unix)]
fn with_ffmpeg_that_says(words: &str, status: u8, sandbox: &Sandbox, line: &str) -> Run {
    use std::os::unix::fs::PermissionsExt;

    sandbox.write("broken", format!("#!/bin/sh\necho \"{words}\" >&2\nexit {status}\n"));
    std::fs::set_permissions(sandbox.path("broken"), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.command(line).env("FRAGREEL_FFMPEG", sandbox.path("broken")).output().unwrap().into()
}

#[cfg(unix)]
#[test]
fn the_last_words_of_ffmpeg_are_shown() {
    let sandbox = Sandbox::new();
    let run = with_ffmpeg_that_says("No space left", 3, sandbox.write("a.mp4", "old"), "render rotating -o a.mp4");
    assert_contains(&run.stderr, "No space left");
    assert_eq!((run.status, sandbox.text("a.mp4").as_str()), (Some(1), "old"));
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_cannot_load_counts_as_missing() {
    let sandbox = Sandbox::new();
    for (words, status) in [("error while loading shared libraries: libx265.so", 127), ("dyld[7]: no libx265", 134)] {
        let run = |line| with_ffmpeg_that_says(words, status, &sandbox, line);
        assert_contains(&run("render rotating --size 16 --frames 9 --fps 10 -o a.mp4").stderr, "built-in encoder");
        assert_eq!(facts(&sandbox.read("a.mp4")), ([16; 2], 900));
        for line in ["render rotating --size 16 -o a.webm", "render a.mp4"] {
            let Run { status, stderr, .. } = run(line);
            assert_contains(&stderr, &format!("broken` cannot be run: {words}"));
            assert_eq!(status, Some(1));
        }
    }
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_lacks_an_encoder_is_said_to_and_an_mp4_is_made_anyway() {
    let sandbox = Sandbox::new();
    for (words, side) in [("Unknown encoder 'libx264'", 16), ("Unrecognized option 'preset'.", 400)] {
        let line = format!("render rotating --size {side} --frames 9 --fps 10 -o a.mp4");
        assert_contains(&with_ffmpeg_that_says(words, 3, &sandbox, &line).stderr, "no libx264 encoder");
        assert_eq!(facts(&sandbox.read("a.mp4")), ([side; 2], 900));
    }
    let run = with_ffmpeg_that_says("Unknown encoder 'libvpx-vp9'", 3, &sandbox, "render rotating --size 16 -o a.webm");
    assert_contains(&run.stderr, "no libvpx-vp9 encoder");
    assert_eq!(run.status, Some(1));
}
