//! `render` and the small commands: defaults, mistakes and interruptions.

use std::f64::consts::PI;
use std::io::Read;
use std::process::Stdio;

use crate::common::{Run, Sandbox, assert_contains};

pub const RED: &str = "void mainImage(out vec4 color, vec2 pixel) { color = vec4(1, 0, 0, 1); }\n";

#[test]
fn the_default_clip_is_one_period_one_frame_or_five_seconds() {
    let sandbox = Sandbox::new();
    let clip = |arguments: &str| {
        let output = &sandbox.ok(&format!("render {arguments} --size 8 --json")).json()["outputs"][0];
        (output["frames"].as_u64().unwrap(), output["fps"].as_f64().unwrap())
    };
    let (frames, fps) = clip("rotating");
    assert!(frames == 63 && (63.0 / fps - 0.8 * PI).abs() < 1e-9);
    assert_eq!(clip("sphere"), (1, 25.0));
    assert_eq!(clip("multi-light"), (125, 25.0));
    assert_eq!(clip("multi-light -o a.png"), (1, 25.0));
    assert_eq!(clip("multi-light --duration 2s --fps 30"), (60, 30.0));
    assert_eq!(clip("multi-light --duration loop").0, 1571);
}

#[test]
fn a_gif_above_fifty_fps_is_made_at_fifty_and_other_outputs_are_not() {
    let run = Sandbox::new().ok("render rotating --size 8 --fps 60 --duration 1 -o a.gif -o a.raw --json");
    let frames = |index: usize| run.json()["outputs"][index]["frames"].as_u64().unwrap();
    assert_eq!((frames(0), frames(1)), (50, 60));
    assert_contains(&run.stderr, "made at 50");
}

#[test]
fn default_outputs_mirror_their_inputs_and_are_never_shared() {
    let sandbox = Sandbox::new();
    sandbox.write("alice/hw.frag", RED).write("bob/hw.frag", RED).write("bob/hw.glsl", RED).write("-é 50%.FRAG", RED);
    let written = |input: &str| sandbox.ok(&format!("render --size 4 --frames 1 {input}")).text().replace('\\', "/");
    assert_eq!(written("alice/hw.frag"), "output/alice/hw.gif\n");
    assert_eq!(written("bob/hw.frag"), "output/bob/hw.frag.gif\n");
    assert_eq!(written("bob/hw.glsl --format png"), "output/bob/hw.glsl.png\n");
    assert_eq!(written("bob/../alice/hw.frag"), "output/bob/_up/alice/hw.gif\n");
    assert_eq!(written("-- '-é 50%.FRAG'"), "output/-é 50%.gif\n");
    assert_eq!(written("Sphere"), "output/Sphere.gif\n");
    sandbox.write("sphere.frag", RED).write("alice/hw.toml", "input = 'hw.frag'");
    assert_eq!(written("./sphere.frag"), "output/sphere.frag.gif\n");
    assert_eq!(written("alice/hw.toml"), "output/alice/hw.gif\n");
    assert_eq!(written("alice/hw.frag"), "output/alice/hw.frag.gif\n");
}

#[test]
fn glyphs_that_would_fill_the_memory_are_refused() {
    let sandbox = Sandbox::new();
    let noise = "c = vec4(step(0.5, fract(sin(dot(p, vec2(12.9, 78.2)) + iTime) * 437.5)));";
    sandbox.write("noise.glsl", format!("void mainImage(out vec4 c, vec2 p) {{ {noise} }}"));
    let message = sandbox.fails(2, "render noise.glsl --mode braille --grid 4x2 --size 8000");
    assert_contains(&message, "pass the limit of 268435456 pixels");
}

#[test]
fn absurd_values_are_refused_in_one_message_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--size 0", "`0` is not a size"),
        ("--size 640x0", "from 1 up"),
        ("--size 20000", "a size of 20000 is too large"),
        ("--size -640", "not a size"),
        ("--size 99999999999x1", "not a size"),
        ("--size 16384x16384", "too large"),
        ("--size 16000", "too large"),
        ("--mode ascii --grid 0x5", "from 1 up"),
        ("--mode ascii --grid 99999", "a grid of 99999 passes the limit of 2048"),
        ("--mode ascii --grid 5000x5", "limit of 2048"),
        ("--mode ascii --grid 2000x2000", "too large"),
        ("--mode ascii --font-size NaN", "`font-size` must be"),
        ("--frames 0", "`frames` must be from 1 to 1000000, not 0"),
        ("--frames 99999999999", "`frames` must be"),
        ("--fps 0", "`fps` must be"),
        ("--fps -25", "`fps` must be"),
        ("--fps NaN", "`fps` must be"),
        ("--fps inf", "`fps` must be"),
        ("--duration 0", "`duration` must be"),
        ("--duration nan", "not a duration"),
        ("--duration 900000", "limit of 1000000 frames"),
        ("--duration 1 --frames 1", "not both"),
        ("--start 1e300", "`start` must be"),
        ("--samples 1000", "`samples` must be"),
        ("--motion-blur 0", "`motion-blur` must be"),
        ("--threads 0", "`threads` must be"),
        ("--quality 101", "`quality` must be"),
        ("--shard 3/2", "not a shard"),
        ("--shard 1/2", "cannot hold a part"),
        ("--mouse 320,180", "not in pixels"),
        ("--set speed", "needs a name and a value"),
        ("--set speed=nan", "finite"),
        ("--ramp x", "from 2 to 256"),
        ("--mode asci", "choose from"),
        ("--mode pixel -o a.txt", "pixel mode"),
        ("-o a.tif", "cannot tell the format"),
        ("-o a.gif -o a.gif", "twice"),
    ] {
        let message = sandbox.fails(2, &format!("render rotating {flags}"));
        assert_contains(&message, cause);
        assert_eq!(message.matches("error").count(), 1, "{message}");
    }
    assert!(sandbox.list("").is_empty());
}

#[test]
fn a_missing_input_or_an_unwritable_output_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    assert_contains(&sandbox.fails(1, "render missing.frag"), "cannot read missing.frag");
    assert_contains(&sandbox.fails(1, "render rotatin"), "did you mean `rotating`?");
    assert_contains(&sandbox.fails(1, "render sphere -o file/a.png"), "cannot write file/a.png");
    assert_contains(sandbox.run("render missing.frag --json").json()["error"].as_str().unwrap(), "missing.frag");
}

#[test]
fn an_export_never_overwrites_one_of_its_inputs() {
    let sandbox = Sandbox::new();
    let preset = "input = 'a.frag'\nformat = 'txt'\noutput = 'a.toml'\n";
    sandbox.write("a.frag", RED).write("a.toml", preset);
    assert_contains(&sandbox.fails(2, "render a.frag --format txt -o ./a.frag"), "would overwrite the input");
    assert_contains(&sandbox.fails(2, "render a.toml"), "would overwrite the input");
    assert_contains(&sandbox.fails(2, "batch a.toml"), "would overwrite the input");
    assert_eq!((sandbox.text("a.frag"), sandbox.text("a.toml")), (RED.to_owned(), preset.to_owned()));
}

#[test]
fn options_that_would_have_no_effect_are_pointed_out() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.ok("render sphere --size 8 --grid 40").stderr, "add --mode ascii");
    assert_contains(&sandbox.ok("render moving --size 8 --frames 3 -o a.png").stderr, "first frame alone");
    assert_contains(&sandbox.ok("render sphere --size 8 --mesh torus").stderr, "`mesh` has no effect");
}

#[cfg(feature = "gpu")]
#[test]
fn a_source_that_the_gpu_cannot_run_says_so_and_runs_on_the_cpu() {
    let sandbox = Sandbox::new();
    let run = sandbox.ok("render sphere --size 8 --backend gpu --format raw -o -");
    assert_contains(&run.stderr, "runs on the CPU");
    assert_eq!(run.stdout, sandbox.ok("render sphere --size 8 --format raw -o -").stdout);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    for look in
        ["--size 150x90 --samples 2 --format raw", "--size 64 --format gif", "--mode braille --color --format txt"]
    {
        let bytes = |threads| sandbox.ok(&format!("render moving --frames 70 {look} -o - --threads {threads}")).stdout;
        assert!(bytes(1) == bytes(5), "{look}");
    }
}

#[test]
fn a_closed_pipe_ends_the_export_without_a_panic() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("render rotating --frames 1000000 --format raw -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 16]).unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!(run.status, Some(1));
    assert_contains(&run.stderr, "cannot write standard output");
}

/// Windows has no signals to send.
#[cfg(unix)]
#[test]
fn an_interrupted_or_killed_export_leaves_the_previous_one() {
    use crate::common::{signal, wait_until};

    let sandbox = Sandbox::new();
    sandbox.write("a.gif", "earlier");
    for (name, status, files) in [("INT", Some(130), 1), ("TERM", Some(130), 1), ("KILL", None, 2)] {
        let mut child = sandbox.command("render rotating --size 64 --frames 1000000 -o a.gif").spawn().unwrap();
        wait_until("the export to begin", || sandbox.list("").len() == 2);
        signal(name, child.id());
        assert_eq!(child.wait().unwrap().code(), status);
        assert_eq!((sandbox.text("a.gif").as_str(), sandbox.list("").len()), ("earlier", files));
    }
    sandbox.ok("render sphere --size 8 -o a.gif");
    assert_eq!(sandbox.list(""), ["a.gif"]);
}

/// Windows has no signals to send.
#[cfg(unix)]
#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let sandbox = Sandbox::new();
    let mut command = std::process::Command::new("nohup");
    command.args([crate::common::PROGRAM, "render", "rotating", "--size=200", "--format=raw", "--output=-"]);
    let mut child = command.current_dir(sandbox.path("")).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 16]).unwrap();
    crate::common::signal("HUP", child.id());
    let rest = child.wait_with_output().unwrap();
    assert_eq!((rest.status.code(), rest.stdout.len() + 16), (Some(0), 63 * 200 * 200 * 4));
}

#[test]
fn a_percent_sign_in_an_inputs_name_is_no_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("100%d.frag", RED).ok("render 100%d.frag --size 8 --format png");
    assert_eq!(sandbox.list("output"), ["100%25d.png"]);
}

#[test]
fn new_writes_a_shader_that_renders_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("new 'my ball'");
    assert_eq!(sandbox.ok("render 'my ball.toml' --size 32 -o a.png").stderr, "");
    let (middle, corner) = (sandbox.image("a.png").get_pixel(16, 16).0, sandbox.image("a.png").get_pixel(0, 0).0);
    assert!(middle[2] > middle[0] && middle[0] > 0 && corner == [0, 0, 0, 255], "{middle:?} {corner:?}");
    sandbox.write("my ball.frag", "mine");
    assert_contains(&sandbox.fails(1, "new 'my ball'"), "exists already");
    assert_eq!(sandbox.text("my ball.frag"), "mine");
    sandbox.ok("new week2/");
    assert_eq!(sandbox.list("week2"), ["shader.frag", "shader.toml"]);
}

#[test]
fn help_completions_and_the_manual_know_the_options() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.ok("render --help").text(), "Time:\n      --start");
    assert_contains(&sandbox.ok("completions bash").text(), "--motion-blur");
    assert_contains(&sandbox.ok("man").text(), ".TH fragreel 1");
    sandbox.ok("man pages");
    assert_contains(&sandbox.text("pages/fragreel-render.1"), r"\-\-motion\-blur");
    assert_eq!(sandbox.ok("list").text().lines().count(), 8);
}

#[test]
fn what_is_no_shader_or_no_command_is_named_for_what_it_is() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let bytes = [b"PK\x03\x04".to_vec(), Vec::from_iter((0..2000).map(|_| random.u8(..)))].concat();
    sandbox.write("class.zip", &bytes).write("shader.docx", &bytes);
    assert_contains(&sandbox.fails(2, "render class.zip"), "is an archive");
    assert_contains(&sandbox.fails(1, "render shader.docx"), "is not text");
    assert_contains(&sandbox.fails(2, "homework.frag"), "fragreel render homework.frag");
}

#[test]
fn the_starter_shader_draws_without_its_preset() {
    let sandbox = Sandbox::new();
    sandbox.ok("new ball");
    sandbox.ok("render ball.frag --size 16 -o a.png");
    assert!(sandbox.image("a.png")[(8, 8)][1] > 64);
}

#[test]
fn only_commands_that_run_pages_offer_downloads() {
    let sandbox = Sandbox::new();
    let offers = |command: &&str| sandbox.ok(&format!("{command} --help")).text().contains("--download");
    assert!(["render", "check", "batch", "test", "preview"].iter().all(offers));
    assert!(!["list", "new", "diff", "assemble", "schema"].iter().any(offers));
}
