//! The expected values follow from the Web Audio API's definition of an analyser, and from Bonzomatic's scaling.

use std::f64::consts::TAU;

use crate::common::{Sandbox, assert_contains};
use crate::soundtracks::heard;
use crate::wav;

/// The frequency of a bin, in hertz.
fn bin(index: u32) -> f64 {
    f64::from(index) * 44_100.0 / 2048.0
}

/// The red level of each pixel of one frame, top row first.
fn reds(sandbox: &Sandbox, line: &str) -> Vec<u8> {
    sandbox.ok(&format!("render {line} --frames 1 --format raw -o -")).stdout.into_iter().step_by(4).collect()
}

#[test]
fn shadertoy_gets_the_spectrum_in_decibels_under_the_wave() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.frag",
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iChannelResolution[0].xy); }",
    );
    for rate in [44_100, 48_000] {
        let tone = |time: f64| 0.05 * (TAU * bin(100) * time).sin();
        sandbox.write("a.wav", wav(rate, 3.0, tone));
        let rows = reds(&sandbox, "a.frag --texture iChannel0=a.wav --size 512x2 --start 2");
        let (wave, spectrum) = rows.split_at(512);
        // Blackman's window leaves 0.42 of half the amplitude in the tone's bin, and 0.25 of that in each neighbour.
        for (index, share) in [(99, 0.25), (100, 0.42), (101, 0.25)] {
            let level = (20.0 * (0.05_f64 / 2.0 * share).log10() + 100.0) * 255.0 / 70.0;
            assert!((f64::from(spectrum[index]) - level).abs() <= 1.5, "{} for {level}", spectrum[index]);
        }
        assert_eq!((spectrum[50], spectrum[300]), (0, 0));
        for (index, &level) in (0..).zip(wave) {
            let wanted = 128.0 * (1.0 + tone(2.0 + f64::from(index - 2048) / 44_100.0));
            assert!((f64::from(level) + 0.5 - wanted).abs() < 0.7, "{level} for {wanted}");
        }
    }
}

#[test]
fn bonzomatic_gets_amplitudes_that_are_smoothed_and_summed_sixty_times_a_second() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wav", wav(44_100, 3.0, |time| if time < 2.0 { 0.25 * (TAU * bin(40) * time).sin() } else { 0.0 }));
    let level = |sampler: &str, scale: f64, start: f64| {
        let head =
            format!("#version 410 core\nuniform vec2 v2Resolution; uniform sampler1D {sampler}; out vec4 color;");
        sandbox
            .write("a.glsl", format!("{head} void main() {{ color = texture({sampler}, 40.5 / 1024.) / {scale:?}; }}"));
        f64::from(reds(&sandbox, &format!("a.glsl --sound a.wav --size 1x1 --start {start}"))[0]) / 255.0 * scale
    };
    assert!((level("texFFT", 1.0, 1.9) - 0.5).abs() < 0.005 && level("texFFT", 1.0, 2.2) == 0.0);
    let [earlier, later] = [2.1, 2.2].map(|start| level("texFFTSmoothed", 0.5, start));
    assert!((later / earlier - 0.9_f64.powi(6)).abs() < 0.01, "{earlier} {later}");
    assert!((level("texFFTIntegrated", 100.0, 2.9) - 0.5 * 120.0).abs() < 0.5);
    assert_contains(&sandbox.fails(1, "render a.glsl"), "--sound FILE");
}

#[test]
#[ignore = "needs ffmpeg"]
fn what_a_shader_listens_to_is_its_soundtrack() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }");
    sandbox.write("a.wav", wav(8000, 1.0, |_| 0.5));
    sandbox.ok("render a.frag --texture iChannel0=a.wav --size 16 --duration 0.4 -o a.mov");
    assert_eq!(heard(&sandbox, "a.mov"), [16_384; 3200]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_sound_tab_is_the_soundtrack_in_either_of_its_forms() {
    const IMAGE: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(fract(iTime)); }";
    let sandbox = Sandbox::new();
    let numbered = "vec2 mainSound(int samp, float time) { return vec2(float(samp % 1000) / 32768., 0); }";
    let tabs = serde_json::json!([{"code": IMAGE, "type": "image"}, {"code": numbered, "type": "sound"}]);
    sandbox.write("a.json", serde_json::json!({"renderpass": tabs}).to_string());
    // Across the end of the first block of samples.
    sandbox.ok("render a.json --size 16 --start 5.8 --duration 0.4 -o a.mov");
    assert!(heard(&sandbox, "a.mov") == Vec::from_iter((255_780..273_420).map(|sample| (sample % 1000) as i16)));

    sandbox.write("a.frag", IMAGE).write("b.frag", "vec2 mainSound(float time) { return vec2(time - 5.); }");
    sandbox.ok("render a.frag --pass sound=b.frag --size 16 --start 5.5 --duration 1 -o a.mov");
    let samples = heard(&sandbox, "a.mov");
    assert_eq!((samples[0], samples[11_025], samples[40_000]), (16_384, 24_576, i16::MAX));
}

#[test]
fn a_broken_sound_tab_stops_only_what_would_be_heard() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.frag", "void mainImage(out vec4 c, vec2 p) { c = p.xyxy / 16.; }")
        .write("b.frag", "vec2 mainSound(");
    assert_eq!(sandbox.ok("render a.frag --pass sound=b.frag --size 16 -o a.gif").stderr, "");
    let video = "render a.frag --pass sound=b.frag --size 16 -o a.mp4";
    for flags in ["", "--mesh cube"] {
        let said = sandbox.fails(1, &format!("{video} {flags}"));
        assert_contains(&said, "--mute");
        assert!(!sandbox.path("a.mp4").exists());
    }
    sandbox.ok(&format!("{video} --mute"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_sound_tab_gets_the_uniforms_and_textures_that_the_job_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("common.frag", "uniform float level;");
    sandbox
        .write("a.frag", "uniform float own; void mainImage(out vec4 c, vec2 p) { c = own * texture(iChannel0, p); }");
    sandbox.write("b.frag", "vec2 mainSound(float time) { return vec2(level * texture(iChannel0, vec2(.5)).a); }");
    let given = "--set level=0.25 --set own=1 --texture iChannel0=black";
    sandbox.ok(&format!(
        "render a.frag --pass common=common.frag --pass sound=b.frag {given} --size 16 --duration 0.4 -o a.mov"
    ));
    assert!(heard(&sandbox, "a.mov") == [8192; 17_640]);
}
