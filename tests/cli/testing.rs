//! `test`, `diff`, `assemble` and the library's assertions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fragreel::{Host, Job, Scene};

use crate::common::{Run, Sandbox, assert_contains, project};

/// Changes one channel of one pixel of a PNG.
fn nudge(sandbox: &Sandbox, name: &str, channel: usize, levels: u8) {
    let mut image = sandbox.image(name);
    image.get_pixel_mut(3, 5)[channel] ^= levels;
    image.save(sandbox.path(name)).unwrap();
}

#[test]
fn the_projects_presets_match_their_references() {
    let report = Sandbox::new().ok(&format!("test '{}' --json", project("presets").display())).json();
    assert!(report["cases"].as_array().unwrap().len() >= 20, "{report}");
    fragreel::assert_preset(project("presets/spheres/rotating-ascii.toml"));
}

#[test]
fn a_report_replaces_nothing_but_an_earlier_report() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'circle'").write("mine/report.html", "homework");
    for call in ["test a.toml --junit a.toml", "test a.toml --report mine"] {
        assert_contains(&sandbox.fails(2, call), "is not an earlier report");
    }
    assert_eq!(
        (sandbox.text("a.toml"), sandbox.text("mine/report.html")),
        ("input = 'circle'".into(), "homework".into())
    );
    sandbox.ok("test a.toml --update --size 8 --junit results.xml");
    sandbox.ok("test a.toml --size 8 --junit results.xml");
}

#[test]
fn a_single_wrong_pixel_fails_and_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'rotating'\nsize = 16\ntest.at = [0, '1500ms']").ok("test . --update");
    assert_eq!(sandbox.list(""), ["a.0s.png", "a.1.5s.png", "a.toml"]);
    assert_eq!(sandbox.ok("test a.toml").text(), "2 passed, 0 failed\n");

    nudge(&sandbox, "a.1.5s.png", 1, 1);
    let run = sandbox.run("test a.toml --json --junit results.xml");
    assert_eq!(run.status, Some(1));
    let case = &run.json()["cases"][1];
    assert_eq!(
        (&case["difference"]["differing"], &case["difference"]["first"]),
        (&1.into(), &[3, 5].as_slice().into())
    );
    assert_eq!(sandbox.image(case["pictures"]["expected"].as_str().unwrap()), sandbox.image("a.1.5s.png"));
    assert_contains(&sandbox.text("output/test/report.html"), "type=\"range\"");
    assert_contains(&sandbox.text("results.xml"), r#"tests="2" failures="1""#);

    sandbox.ok("test a.toml --tolerance 1");
    sandbox.ok("test a.toml --share 0.004");
    sandbox.fails(1, "test a.toml --share 0.003");
    assert_eq!(sandbox.ok("test a.toml --update").text(), "wrote a.1.5s.png\n1 written, 1 unchanged, 0 failed\n");
}

#[test]
fn the_default_references_are_the_first_and_middle_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'moving'\nsize = 16\nstart = 1\nduration = 2\nbackend = 'gpu'");
    assert_eq!(sandbox.ok("test a.toml --update").stderr, "");
    for (name, time) in [("first", 1), ("middle", 2)] {
        sandbox.ok(&format!("render moving --size 16 --start {time} -o still.png"));
        assert_eq!(sandbox.image(&format!("a.{name}.png")), sandbox.image("still.png"));
    }
}

#[test]
fn references_show_a_loop_as_the_export_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'moving'\nsize = 16\nframes = 10\ncrossfade = 0.3").ok("test a.toml --update");
    sandbox.ok("render a.toml -o frames/");
    assert_eq!(sandbox.image("a.middle.png"), sandbox.image("frames/frame_0005.png"));
}

#[test]
fn a_missing_reference_a_broken_preset_and_an_empty_run_all_fail() {
    let sandbox = Sandbox::new();
    let failure = |line| Some(sandbox.run(line)).filter(|run| run.status == Some(1)).unwrap().text();
    assert_contains(&failure("test ."), "nothing was compared");
    sandbox.write("a.toml", "input = 'sphere'\nsize = 8");
    assert_contains(&failure("test ."), "make it with `fragreel test --update`");
    sandbox.write("b.toml", "input = 'gone.frag'");
    assert_contains(&failure("test . --update"), "cannot read");
}

#[test]
fn diff_compares_images_animations_and_folders() {
    let sandbox = Sandbox::new();
    sandbox.ok("render rotating --mode ascii --grid 12 --frames 4 --fps 5 -o a.gif -o a/ -o b/");
    sandbox.ok("diff a.gif b");
    nudge(&sandbox, "b/frame_0002.png", 3, 1);
    assert_eq!(sandbox.run("diff a b --json").json()["failures"], 1);
    sandbox.fails(1, "diff a/frame_0002.png b/frame_0002.png --report shown");
    assert!(sandbox.path("shown/report.html").exists());
    sandbox.ok("diff a b --tolerance 1");
    assert_contains(&sandbox.fails(2, "diff a b --share 5"), "`share` must be");
}

#[test]
fn the_library_asserts_that_a_scene_matches_its_reference() {
    let sandbox = Sandbox::new();
    let scene = Scene::new(|time| move |p: fragreel::glam::Vec2| p.extend(time).extend(1.0));
    let (output, output_dir) = (vec![sandbox.path("a.png")], Some(sandbox.path("out")));
    let job = Job { output, output_dir, size: "16".parse().ok(), start: "0.5".parse().ok(), ..Job::default() };
    let complaint = || {
        let outcome = catch_unwind(AssertUnwindSafe(|| job.assert_matches(&scene, sandbox.path("a.png"))));
        outcome.err().map(|panic| *panic.downcast::<String>().unwrap())
    };
    assert_contains(&complaint().unwrap(), "FRAGREEL_UPDATE=1");
    job.export_source(&scene, &Host::default()).unwrap();
    assert_eq!(complaint(), None);
    nudge(&sandbox, "a.png", 0, 1);
    assert_contains(&complaint().unwrap(), "1 of 256 pixels");
}

#[test]
fn assembled_frames_are_the_frames_of_a_direct_export() {
    let sandbox = Sandbox::new();
    for (look, folder) in [("--size 24", "opaque"), ("--size 24 --background transparent", "clear")] {
        sandbox
            .ok(&format!("render moving {look} --frames 12 --fps 10 -o {folder}/f%d.png -o direct.raw -o direct.gif"));
        sandbox.ok(&format!("assemble {folder}/ --fps 10 -o joined.raw -o joined.gif"));
        assert!(sandbox.read("joined.raw") == sandbox.read("direct.raw"), "{look}");
        assert!(sandbox.read("joined.gif") == sandbox.read("direct.gif"), "{look}");
    }
    let output = &sandbox.ok("assemble opaque/ --size 12 --json").json()["outputs"][0];
    assert_eq!((&output["height"], &output["frames"]), (&12.into(), &12.into()));
    assert!(sandbox.path("output/opaque.gif").exists());
}

#[test]
fn assemble_names_a_gap_or_another_size_and_spares_its_frames() {
    let sandbox = Sandbox::new();
    sandbox.ok("render moving --size 8 --frames 4 -o f/");
    assert_contains(&sandbox.fails(2, "assemble f --size 4 -o f/"), "would overwrite the input");
    sandbox.ok("render moving --size 9 -o f/frame_0003.png");
    assert_contains(&sandbox.fails(1, "assemble f"), "frame_0003.png is 9x9");
    sandbox.ok("render moving --size 8 --frames 4 -o f/");
    std::fs::remove_file(sandbox.path("f/frame_0001.png")).unwrap();
    assert_contains(&sandbox.fails(1, "assemble f"), "frame 1 is missing");
}

#[test]
fn a_gif_whose_frames_were_all_merged_matches_its_sequence() {
    let sandbox = Sandbox::new();
    sandbox.ok("render sphere --mode ascii --grid 9 --frames 10 -o a.gif -o a/");
    sandbox.ok("diff a.gif a/");
}

#[test]
fn the_size_flag_overrides_a_presets_test_size_and_a_spare_shard_passes() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'sphere'\ntest.size = 16").ok("test a.toml --update --size 20");
    assert_eq!(sandbox.image("a.first.png").width(), 20);
    sandbox.ok("test a.toml --shard 2/2");
}

#[test]
fn assemble_needs_every_shard_unless_it_is_told_otherwise() {
    for (shard, numbers) in [("1/2", "numbered 0 to 2"), ("2/2", "numbered 3 to 5")] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("render moving --size 8 --frames 6 --shard {shard} -o f/"));
        assert_contains(&sandbox.fails(1, "assemble f"), &format!("3 of its clip's 6 frames, {numbers}"));
        let partial = sandbox.command("assemble . --partial --json").current_dir(sandbox.path("f")).output();
        assert_eq!(Run::from(partial.unwrap()).json()["outputs"][0]["frames"], 3);
        assert_eq!(sandbox.list("f/output"), ["f.gif"]);
    }
}

const TINTED: &str = "uniform float k; void mainImage(out vec4 c, vec2 p) { c = vec4(p / 8., k + sin(iTime), 1); }";

#[test]
fn assemble_refuses_frames_of_runs_that_differ_in_a_setting_or_a_file() {
    let sandbox = Sandbox::new();
    let shard = |part: &str, flags: &str| {
        sandbox.ok(&format!("render a.frag --size 8 --frames 4 --shard {part} {flags} -o f/"))
    };
    sandbox.write("a.frag", TINTED);
    shard("1/2", "");
    shard("2/2", "--set k=0.5");
    assert_contains(&sandbox.fails(1, "assemble f --partial"), "frames of different runs");
    sandbox.write("a.frag", TINTED.replace("sin", "cos"));
    shard("2/2", "");
    assert_contains(&sandbox.fails(1, "assemble f"), "frames of different runs");
}

#[cfg(feature = "page")]
#[test]
fn a_file_that_a_page_loads_late_counts_in_every_shard() {
    let sandbox = Sandbox::new();
    let script = "const g = c.getContext('2d'); setInterval(() => g.fillRect(0, 0, 8, 8), 100);
        setTimeout(async () => g.fillStyle = await (await fetch('ink.txt')).text(), 2500);";
    sandbox.write("a.html", format!("<canvas id=c width=8 height=8></canvas><script>{script}</script>"));
    let render = |flags: &str| sandbox.ok(&format!("render a.html --fps 1 --frames 6 {flags}"));
    sandbox.write("ink.txt", "red");
    render("-o whole/");
    (1..=3).for_each(|shard| _ = render(&format!("--shard {shard}/3 -o f/")));
    for name in sandbox.list("whole") {
        assert!(sandbox.read(&format!("whole/{name}")) == sandbox.read(&format!("f/{name}")), "{name}");
    }
    assert_eq!(sandbox.image("f/frame_0005.png")[(0, 0)].0, [255, 0, 0, 255]);
    sandbox.ok("assemble f");
    sandbox.write("ink.txt", "blue");
    render("--shard 3/3 -o f/");
    assert_contains(&sandbox.fails(1, "assemble f"), "frames of different runs");
}

#[test]
fn frames_have_the_same_bytes_wherever_and_however_their_files_are_saved() {
    let sandbox = Sandbox::new();
    let text = TINTED.replace("; ", ";\n");
    sandbox.write("a.frag", &text).write("b/other.glsl", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    sandbox.write("b/p.toml", "input = 'other.glsl'\nsize = 8\nframes = 2\nthreads = 1\nbackend = 'interpreter'");
    sandbox.ok("render a.frag --size 8 --frames 2 -o one/");
    sandbox.ok("render b/p.toml --shard 2/2 -o two/");
    assert!(sandbox.read("one/frame_0001.png") == sandbox.read("two/frame_0001.png"));
}

#[test]
fn assemble_needs_no_flag_to_give_what_one_run_would_have() {
    let sandbox = Sandbox::new();
    for look in
        ["--fps 12", "--duration loop", "--frames 3 --samples 2 --background transparent", "--mode ascii --grid 9"]
    {
        sandbox.ok(&format!("render rotating --size 32 {look} -o f/ -o direct.gif -o direct.apng"));
        sandbox.ok("assemble f -o joined.gif -o joined.apng");
        sandbox.ok("diff direct.gif joined.gif");
        sandbox.ok("diff direct.apng joined.apng");
    }
}

#[test]
fn frames_with_no_record_assemble_at_the_rate_that_is_given() {
    let sandbox = Sandbox::new();
    for frame in 0..3 {
        sandbox.ok(&format!("render moving --size 8 --start {frame} -o f/{frame}.png"));
    }
    for (flags, fps) in [("", 25.0), ("--fps 4", 4.0)] {
        let output = &sandbox.ok(&format!("assemble f {flags} --json")).json()["outputs"][0];
        assert_eq!((&output["frames"], &output["fps"]), (&3.into(), &fps.into()));
    }
}

#[test]
fn a_reference_that_is_no_longer_compared_fails_and_is_never_deleted() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.frag", TINTED).write("d/a.toml", "input = 'a.frag'\nsize = 8\nsweep.k = [0, 0.5]");
    sandbox.write("d/a-b.toml", "input = 'sphere'\nsize = 8").ok("test d --update");
    sandbox.ok("render sphere --size 8 -o d/picture.png");
    let (before, failures) = (sandbox.list("d"), |line| {
        let report = sandbox.run(&format!("{line} --json")).json();
        let failed = report["cases"].as_array().unwrap().iter().filter(|case| case["failure"].is_string());
        Vec::from_iter(failed.map(|case| case["name"].as_str().unwrap().to_owned()))
    });
    assert_eq!([failures("test d"), failures("test d/a.toml"), failures("test d --shard 2/2")], [[""; 0]; 3]);

    sandbox
        .write("d/a.toml", "input = 'a.frag'\nsize = 8\nsweep.k = [0]")
        .write("d/a.frag", TINTED.replace("iTime", "0."));
    let left = ["d/a-k-0.5.first.png", "d/a-k-0.5.middle.png", "d/a-k-0.middle.png"];
    assert_eq!(failures("test d/a.toml"), left);
    std::fs::rename(sandbox.path("d/a-b.toml"), sandbox.path("d/a-b.toml.bak")).unwrap();
    assert_eq!(failures("test d"), [&["d/a-b.first.png"][..], &left].concat());
    assert_contains(&sandbox.ok("test d --update").stderr, "a-k-0.middle.png: it was not compared");
    assert_eq!(sandbox.list("d").len(), before.len());
}

#[test]
fn a_test_width_keeps_the_presets_proportions_or_those_of_its_stored_references() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", TINTED).write("a.toml", "input = 'a.frag'\nsize = '64x64'\ntest = { size = 16, at = 0 }");
    sandbox.ok("test a.toml --update");
    assert_eq!(sandbox.image("a.0s.png").dimensions(), (16, 16));
    sandbox.ok("render a.frag --size 16 -o a.0s.png");
    sandbox.ok("test a.toml");
    sandbox.ok("test a.toml --update");
    assert_eq!(sandbox.image("a.0s.png").dimensions(), (16, 9));
}

#[test]
fn frames_of_sixteen_bits_keep_them() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", TINTED).ok("render a.frag --size 30 --frames 2 --depth 16 -o f/ -o one.png");
    assert_eq!(sandbox.ok("assemble f -o two.png").stderr, "");
    assert!(sandbox.read("one.png") == sandbox.read("two.png"));
}

#[test]
fn names_in_the_current_folder_have_no_dot_before_them() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'circle'\nsize = 8");
    assert_eq!(sandbox.ok("test . --update --json").json()["updated"][0], "a.first.png");
    assert_eq!(sandbox.ok("batch . --json").json()["jobs"][0]["name"], "a.toml");
    let cases = sandbox.write("b.first.png", sandbox.read("a.first.png")).run("test . --json").json()["cases"].take();
    assert_eq!([&cases[0]["name"], &cases[1]["name"]], ["a.first.png", "b.first.png"]);
}
