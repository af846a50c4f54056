use crate::common::{Sandbox, assert_contains};

#[test]
fn animations_are_compared_as_they_are_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", crate::shader("min(floor(t * 30. + .5), 3.) / 9., step(u.x, .5), 0"));
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 9 -o a.gif -o a.apng -o a/");
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 12 -o long.gif -o long/");
    sandbox.ok("render a.frag --size 8x8 --fps 30 --frames 9 --start 0.04 -o late.gif");
    let failures = |expected: &str, actual: &str| {
        let report = sandbox.run(&format!("diff {expected} {actual} --json")).json();
        let cases = report["cases"].as_array().unwrap();
        assert!(cases.len() >= 4);
        cases.iter().filter_map(|case| case["failure"].as_str().map(str::to_owned)).collect::<Vec<_>>()
    };
    for (expected, actual) in [("a.gif", "a.apng"), ("a.gif", "a"), ("a", "a.apng")] {
        assert_eq!(failures(expected, actual), [""; 0]);
    }
    assert_eq!(failures("a.gif", "late.gif").len(), 3);
    assert_eq!(failures("a.gif", "long.gif"), ["the length is 0.40 s in 4 frames, not 0.30 s in 4 frames"]);
    assert_eq!(failures("a", "long"), ["the length in frames is 12, not 9"]);
    assert!(!failures("a.gif", "long").is_empty());
}

#[test]
fn diff_fails_whatever_a_viewer_would_show_differently() {
    let sandbox = Sandbox::new();
    let png = |name: &str, depth, level: u16, tag: &dyn Fn(&mut png::Encoder<'_, &mut Vec<u8>>)| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_depth(depth);
        tag(&mut encoder);
        encoder.write_header().unwrap().write_image_data(&level.to_be_bytes()[..depth as usize / 8]).unwrap();
        sandbox.write(name, file);
    };
    let gamma =
        |value| move |png: &mut png::Encoder<'_, &mut Vec<u8>>| png.set_source_gamma(png::ScaledFloat::new(value));
    png("plain.png", png::BitDepth::Eight, 0x8000, &|_| ());
    png("usual.png", png::BitDepth::Eight, 0x8000, &gamma(0.45455));
    png("linear.png", png::BitDepth::Eight, 0x8000, &gamma(1.0));
    png("deep.png", png::BitDepth::Sixteen, 0x8080, &|_| ());
    png("deeper.png", png::BitDepth::Sixteen, 0x8090, &|_| ());
    for (folder, flags) in [("a", "--frames 3"), ("once", "--frames 3 --repeat 1"), ("short", "--frames 2")] {
        sandbox.ok(&format!("render moving --size 16 {flags} --format apng -o {folder}/x.png"));
        sandbox.ok(&format!("render moving --size 16 {flags} -o {folder}.gif"));
        sandbox.write(&format!("with-{folder}/x.png"), sandbox.read("plain.png"));
        sandbox.write(&format!("with-{folder}/y.gif"), sandbox.read(&format!("{folder}.gif")));
    }
    for (pair, why) in [
        ("plain.png linear.png", "tagged as gamma 1.00, not sRGB"),
        ("deep.png deeper.png", "by under 1 of 255"),
        ("a.gif once.gif", "it plays once, not for ever"),
        ("a once", "it plays once, not for ever"),
        ("a short", "the length is"),
        ("with-a with-short", "the length is"),
    ] {
        let run = sandbox.run(&format!("diff {pair}"));
        assert_eq!(run.status, Some(1), "{pair}");
        assert_contains(&run.text(), why);
    }
    for pair in ["plain.png usual.png", "plain.png deep.png", "deep.png deeper.png --tolerance 1", "a a"] {
        sandbox.ok(&format!("diff {pair}"));
    }
}

#[test]
fn an_image_that_only_one_folder_has_fails() {
    let sandbox = Sandbox::new();
    for folder in ["a", "b"] {
        sandbox.ok(&format!("render circle --size 8 -o {folder}/x.png -o {folder}/y.gif -o {folder}-gifs/y.gif"));
    }
    sandbox.write("a/._y.gif", "left by macOS").write("a/notes.txt", "no image");
    for (pair, summary) in [("a b", "2 passed, 0 failed"), ("a-gifs b-gifs", "1 passed, 0 failed")] {
        assert_contains(&sandbox.ok(&format!("diff {pair}")).text(), summary);
    }
    sandbox.ok("render circle --size 8 -o a/z.jpg");
    sandbox.write("a/w.tiff", "one").write("b/w.tiff", "another");
    for (pair, why) in [("a b", "b/z.jpg: it is missing"), ("b a", "a/z.jpg: it is not expected")] {
        let run = sandbox.run(&format!("diff {pair}"));
        assert_eq!(run.status, Some(1), "{pair}");
        [why, "w.tiff: its bytes differ", "2 passed, 2 failed"]
            .iter()
            .for_each(|part| assert_contains(&run.text(), part));
    }
}
