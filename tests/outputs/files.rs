use std::io::Cursor;

use image::AnimationDecoder;

use crate::common::Sandbox;

#[test]
fn an_apng_holds_every_frame_exactly() {
    let sandbox = Sandbox::new();
    for flags in ["", "--background transparent", "--mode ascii --grid 12"] {
        sandbox.ok(&format!("render moving --size 120 --fps 7.5 --frames 6 -o a.apng -o a.raw {flags}"));
        let decoder = image::codecs::png::PngDecoder::new(Cursor::new(sandbox.read("a.apng"))).unwrap();
        let frames = decoder.apng().unwrap().into_frames().collect_frames().unwrap();
        assert!(frames.iter().all(|frame| frame.delay().numer_denom_ms() == (400, 3)));
        assert!(frames.iter().flat_map(|frame| frame.buffer().as_raw()).eq(&sandbox.read("a.raw")), "{flags}");
    }
}

#[test]
fn a_shorter_sequence_removes_our_stale_frames_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.ok("render rotating --size 8 --frames 6 -o f/ -o f/other_%d.png");
    image::RgbImage::new(8, 8).save(sandbox.path("f/frame_0004.png")).unwrap();
    sandbox.write("f/frame_0009.png", "not ours").write("f/frame_00001.png", sandbox.read("f/frame_0001.png"));
    sandbox.ok("render rotating --size 8 --frames 2 -o f/");
    let (frames, others) =
        ([0, 1, 4, 9].map(|n| format!("frame_000{n}.png")), (0..6).map(|n| format!("other_{n}.png")));
    assert_eq!(sandbox.list("f"), Vec::from_iter(frames.into_iter().chain(others)));
}

#[test]
fn stills_that_only_look_like_frames_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.ok("render sphere --size 8 -o f/1.png -o f/2024.png -o f/003.png");
    sandbox.ok("render rotating --size 8 --frames 103 -o f/%02d.png");
    sandbox.ok("render rotating --size 8 --frames 2 -o f/%02d.png");
    assert_eq!(sandbox.list("f"), ["00.png", "003.png", "01.png", "1.png", "2024.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_fails_at_its_end_holds_back_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("a.gif", "old").fails(1, "render rotating --size 8 --frames 2 --format gif -o a.gif -o /dev/full");
    assert_eq!(sandbox.text("a.gif"), "old");
}

/// Windows has no `ulimit`.
#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_previous_file() {
    let sandbox = Sandbox::new();
    for (output, file) in [("a.gif", "a.gif"), ("a.apng", "a.apng"), (".", "frame_0000.png")] {
        sandbox.write(&format!("out/{file}"), "old");
        // A limit on file sizes fails a write as a full disk does.
        let script =
            format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" render rotating --size 200 --frames 9 -o out/{output}");
        let mut shell = std::process::Command::new("sh");
        let run = shell.args(["-c", &script, crate::common::PROGRAM]).current_dir(sandbox.path("")).output().unwrap();
        assert_eq!(run.status.code(), Some(1));
        crate::common::assert_contains(&String::from_utf8_lossy(&run.stderr), "cannot write out/");
        assert_eq!(sandbox.text(&format!("out/{file}")), "old");
    }
    assert_eq!(sandbox.list("out"), ["a.apng", "a.gif", "frame_0000.png"]);
}

/// On Windows, making a link needs a privilege.
#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("real.png", sandbox.write("real.png", "old").path("link.png")).unwrap();
    sandbox.ok("render sphere --size 8 -o link.png");
    assert!(sandbox.path("link.png").is_symlink());
    assert_eq!(sandbox.image("real.png").width(), 8);
}

#[test]
fn an_asciicast_replays_the_text_frames_on_time() {
    let sandbox = Sandbox::new();
    sandbox.ok("render rotating --grid 21x11 --fps 4 --frames 3 -o a.cast -o a.txt");
    let lines: Vec<serde_json::Value> = sandbox.text("a.cast").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines[0], serde_json::json!({"version": 2, "width": 21, "height": 11}));
    assert_eq!(Vec::from_iter(lines[1..].iter().map(|event| event[0].as_f64().unwrap())), [0.0, 0.0, 0.25, 0.5, 0.75]);
    let mut screen = vec![""; 11];
    for (event, frame) in lines[2..].iter().zip(sandbox.text("a.txt").split("\x0c\n")) {
        for [place, line] in event[2].as_str().unwrap().split("\x1b[").collect::<Vec<_>>()[1..].as_chunks().0 {
            screen[place.trim_end_matches('H').parse::<usize>().unwrap() - 1] = line.strip_prefix("2K").unwrap();
        }
        assert_eq!(screen, Vec::from_iter(frame.lines()));
    }
}

#[test]
fn a_contact_sheet_spans_the_clip_and_labels_its_frames() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.frag", crate::shader("t * 25. / 255., 0, 0"))
        .ok("render a.frag --size 80x50 --frames 32 --format sheet -o a.png");
    let sheet = sandbox.image("a.png");
    assert_eq!(sheet.dimensions(), (10 + 4 * 90, 10 + 4 * 80));
    for tile in 0..16 {
        let (left, top) = (10 + tile % 4 * 90, 10 + tile / 4 * 80);
        assert_eq!(sheet.get_pixel(left + 40, top + 25).0, [2 * tile as u8, 0, 0, 255]);
        assert!((0..60).any(|x| sheet.get_pixel(left + x, top + 60).0[0] < 100));
    }
}
