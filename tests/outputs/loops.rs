use std::f64::consts::TAU;

use crate::common::{Sandbox, assert_contains};
use crate::{error, shader};

/// The frames of a clip, and its length in seconds.
fn frames(sandbox: &Sandbox, line: &str) -> (Vec<Vec<u8>>, f64) {
    let said = sandbox.ok(&format!("render {line} --size 48x32 -o a.raw --json")).text();
    let after = said.split_once("\"fps\":").unwrap().1.trim_start();
    let fps: f64 =
        after[..after.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap()].parse().unwrap();
    let frames = Vec::from_iter(sandbox.read("a.raw").chunks(48 * 32 * 4).map(<[u8]>::to_vec));
    let seconds = frames.len() as f64 / fps;
    (frames, seconds)
}

#[track_caller]
fn assert_seamless(frames: &[Vec<u8>]) {
    let largest_step = frames.windows(2).map(|pair| error(&pair[0], &pair[1])).fold(0.0, f64::max);
    let seam = error(&frames[frames.len() - 1], &frames[0]);
    // Rounding to 8 bits makes equal steps differ a little.
    assert!(seam <= largest_step * 1.02, "a seam of {seam} among steps of up to {largest_step}");
}

#[test]
fn periods_are_found() {
    let sandbox = Sandbox::new();
    for (color, period, precision) in [
        (".5 + .5 * cos(t + u.xyx + vec3(0, 2, 4))", TAU, 0.001),
        (".4 + .4 * sin(t) * u, 0", TAU, 0.001),
        (".5 + .5 * sin(6.2831853 * (t / 3.1 + u)), 0", 3.1, 0.001),
        ("fract(4. * length(u) + vec3(0, 1, 2) / 3. + t / 16.)", 16.0, 0.001),
        ("vec3(.5 + .25 * sin(2. * t + u.x) + .25 * sin(3. * t + u.y))", TAU, 0.001),
        ("vec3(.5 + .25 * sin(t + u.x) + .25 * sin(1.1 * t + u.y))", 10.0 * TAU, 0.002),
        ("vec3(step(length(u - .5 - .3 * vec2(cos(t), sin(2. * t))), .05))", TAU, 0.002),
        ("step(mod(t, 2.5), 1.), step(mod(t + 8.5, 10.), .3), u.x", 10.0, 0.02),
        // Far quicker than the probes.
        ("vec3(.5 + .5 * sin(999. * sin(t + p.x * .37 + p.y * p.y * .011)))", TAU, 0.0001),
    ] {
        let (frames, seconds) = frames(sandbox.write("a.frag", shader(color)), "a.frag --duration loop");
        assert!((seconds - period).abs() < precision, "{color}: {seconds} s");
        assert_seamless(&frames);
    }
}

/// Of a picture large enough for a dot to lie between the probes.
fn period(sandbox: &Sandbox, color: &str, flags: &str) -> f64 {
    sandbox.write("a.frag", shader(color));
    let said = sandbox.ok(&format!("render a.frag --size 480x270 --duration loop {flags} -o a.png")).stderr;
    said.split_once("repeats every ").expect(&said).1.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_small_dot_counts_alone_and_in_a_busy_picture() {
    let sandbox = Sandbox::new();
    let dot = "step(distance(p, vec2(240, 135) + 2. * vec2(cos(t), sin(t))), 1.5)";
    for behind in ["0.", ".25 + .25 * sin(3. * t + 9. * u.x)"] {
        assert!((period(&sandbox, &format!("vec3(max({dot}, {behind}))"), "") - TAU).abs() < 0.005, "{behind}");
    }
}

#[test]
fn something_brief_counts_though_it_is_small_or_late() {
    let wave = ".25 + .25 * sin(6.2831853 * t + 9. * u.x)";
    let blink = "step(abs(p.x - 250.), 4.) * step(abs(p.y - 134.), 4.) * step(abs(mod(t, 5.) - 2.35), .05)";
    let flash = "step(abs(mod(t, 30.) - 25.), .1)";
    for (brief, behind, expected) in [(blink, wave, 5.0), (blink, "0.", 5.0), (flash, wave, 30.0)] {
        let found = period(&Sandbox::new(), &format!("vec3(max({brief}, {behind}))"), "");
        assert!((found - expected).abs() < 0.02, "{brief} over {behind}: {found}");
    }
}

#[test]
fn speckle_that_turns_on_how_the_time_is_rounded_does_not_hide_a_period() {
    let speckle = ".05 * fract(sin(dot(p, vec2(12.9, 78.2)) + sin(t)) * 4375850.)";
    let found = period(
        &Sandbox::new(),
        &format!("vec3(step(.5, fract(3. * u.x + sin(t) + u.y * cos(t))) * .9 + {speckle})"),
        "",
    );
    assert!((found - TAU).abs() < 0.005, "{found}");
}

#[test]
fn grain_does_not_hide_a_period() {
    let grain = ".1 * fract(sin(dot(p, vec2(12.9, 78.2)) + 7. * t * t) * 43758.5)";
    let found = period(&Sandbox::new(), &format!("vec3(.4 + .3 * sin(2. * t + 6. * u.x) + {grain})"), "");
    assert!((found - TAU / 2.0).abs() < 0.02, "{found}");
}

#[test]
fn speed_makes_a_long_period_a_short_loop() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", shader(".5 + .5 * sin(6.2831853 * (t / 120. + u)), 0"));
    let (frames, seconds) = frames(&sandbox, "a.frag --duration loop --speed 20");
    assert!((seconds - 6.0).abs() < 0.002 && frames.len() == 150, "{seconds} s");
    assert_seamless(&frames);
}

#[test]
fn a_picture_that_jumps_at_time_zero_gets_its_shortest_period() {
    let sandbox = Sandbox::new();
    for period in [1.5, 3.0, 8.0] {
        sandbox.write("a.frag", shader(&format!("vec3(step(u.x, fract(t / {period:?})))")));
        let (_, seconds) = frames(&sandbox, "a.frag --duration loop");
        assert!((seconds - period).abs() < 0.005, "{seconds} s for {period}");
    }
}

#[test]
fn with_no_period_it_says_what_else_to_try() {
    let sandbox = Sandbox::new();
    for color in [
        ".5 + .5 * sin(t + u.x), .5 + .5 * sin(sqrt(2.) * t + u.y), 0",
        "vec3(.5 + .5 * sin(u.x + t * t / 9.))",
        "vec3(fract(sin(p.x * 12.9 + p.y * 78.2 + t * t) * 43758.5))",
        "vec3(.5 + .25 * sin(t + u.x) + .2 * step(45., t))",
    ] {
        let said = sandbox.write("a.frag", shader(color)).fails(1, "render a.frag --duration loop");
        ["does not repeat within 64 s", "--crossfade", "--bounce"].iter().for_each(|part| assert_contains(&said, part));
    }
}

/// A red level that rises by 1 every 25th of a second, computed directly and by feedback.
fn ramps() -> (Sandbox, [&'static str; 2]) {
    let sandbox = Sandbox::new();
    sandbox.write("ramp.frag", shader("t * 25. / 255., 0, 0"));
    sandbox.write("count.frag", shader("texture(iChannel0, u).r + (iFrame > 0 ? 1. / 255. : 0.), 0, 0"));
    sandbox.write("show.frag", shader("texture(iChannel0, u).rgb"));
    (sandbox, ["ramp.frag", "show.frag --pass buffer-a=count.frag --texture iChannel0=buffer-a --feedback-rate 25"])
}

#[test]
fn speed_scales_time_from_the_start() {
    let (sandbox, inputs) = ramps();
    for input in inputs {
        for (flags, reds) in [("", &[10, 13, 16][..]), ("--bounce", &[10, 13, 16, 13])] {
            let (frames, _) = frames(&sandbox, &format!("{input} --start 0.4 --frames 3 --speed 3 {flags}"));
            assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame[0])), reds, "{input}");
        }
    }
}

#[test]
fn a_bounce_shows_neither_end_twice() {
    let (sandbox, inputs) = ramps();
    for input in inputs {
        let (frames, seconds) = frames(&sandbox, &format!("{input} --start 0.4 --frames 5 --bounce"));
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame[0])), [10, 11, 12, 13, 14, 13, 12, 11], "{input}");
        assert!((seconds - 0.32).abs() < 1e-9);
    }
}

#[test]
fn a_crossfade_ends_where_the_clip_began() {
    let (sandbox, inputs) = ramps();
    for input in inputs {
        let (frames, _) = frames(&sandbox, &format!("{input} --duration 4 --crossfade 2"));
        let reds = Vec::from_iter(frames.iter().map(|frame| frame[0]));
        assert_eq!((reds.len(), reds[0], reds[50], reds[75], reds[99]), (100, 50, 100, 75, 49), "{input}");
        assert_seamless(&frames);
    }
    assert_contains(&sandbox.fails(2, "render ramp.frag --duration 1 --crossfade 2"), "longer than the clip");
}
