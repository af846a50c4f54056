use crate::common::{Sandbox, assert_contains};
use crate::{play, shader};

/// The file's bytes, width, frames and hundredths of a second, and what was said.
fn export(sandbox: &Sandbox, line: &str) -> ([usize; 4], String) {
    let said = sandbox.ok(&format!("render {line} -o a.gif")).stderr;
    let (bytes, frames) = (sandbox.read("a.gif").len(), play(&sandbox.read("a.gif")));
    let length = frames.iter().map(|frame| frame.1 as usize).sum();
    ([bytes, frames[0].0.size().width as usize, frames.len(), length], said)
}

#[test]
fn quality_goes_first_then_frames_then_size() {
    let (sandbox, clip) = (Sandbox::new(), "a.frag --size 128x96 --duration 1");
    sandbox.write("a.frag", shader(".5 + .5 * sin(9. * u.xyx * u.yxx + vec3(5, 7, 9) * t)"));
    let whole = export(&sandbox, clip).0;
    assert_eq!(export(&sandbox, &format!("{clip} --max-size {}", whole[0])), (whole, String::new()));
    for (percent, keeps_width, keeps_frames) in [(90, true, true), (42, true, false), (10, false, false)] {
        let limit = whole[0] * percent / 100;
        let ([bytes, width, frames, length], said) = export(&sandbox, &format!("{clip} --max-size {limit}"));
        assert!((limit * 85 / 100..=limit).contains(&bytes), "{bytes} of {limit}");
        assert_eq!((width == 128, frames == 25, length), (keeps_width, keeps_frames, 100), "{said}");
        assert_contains(&said, &format!("{frames} fps and {width}x"));
    }
}

#[test]
fn text_and_clips_with_few_colors_land_near_the_limit_too() {
    let sandbox = Sandbox::new();
    sandbox.write("grey.frag", shader("vec3(.5 + .4 * sin(9. * u.x * u.y + 5. * t))"));
    for clip in ["rotating --mode ascii", "grey.frag --size 128 --duration 1"] {
        let whole = export(&sandbox, clip).0[0];
        for limit in [whole * 4 / 5, whole / 4] {
            let ([bytes, ..], said) = export(&sandbox, &format!("{clip} --max-size {limit}"));
            assert!((limit * 85 / 100..=limit).contains(&bytes), "{clip}: {bytes} of {limit}\n{said}");
        }
    }
}

#[test]
fn if_nothing_fits_nothing_is_written() {
    let sandbox = Sandbox::new();
    assert_contains(
        &sandbox.fails(1, "render rotating --size 64 --max-size 300 -o a.gif -o a.png"),
        "cannot fit in 300 bytes",
    );
    assert_contains(&sandbox.fails(2, "render rotating --max-size 1MB -o a.png"), "is for GIFs");
    assert_eq!(sandbox.list("."), [""; 0]);
}
