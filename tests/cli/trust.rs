//! Someone else's preset can neither spoil nor reveal the user's files.

use crate::common::{Sandbox, assert_contains};

const PLAIN: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / 8., 0, 1); }";
const TEXTURED: &str = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / 8.); }";
const SMALL: &str = "--size 8 --frames 2";

fn foreign_image(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    sandbox.write(name, "");
    image::RgbaImage::from_fn(4, 4, |x, y| [60 * x as u8, 60 * y as u8, 9, 255].into())
        .save(sandbox.path(name))
        .unwrap();
    sandbox.read(name)
}

#[test]
fn a_job_in_a_batch_reads_nothing_outside_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("private/notes.txt", "CANARY").write("private/lib.glsl", "CANARY").write("private/a.obj", "CANARY");
    sandbox.write("class/plain.frag", PLAIN).write("class/textured.frag", TEXTURED).write("class/.env", "CANARY");
    sandbox.write("class/prying.frag", format!("#include \"../private/lib.glsl\"\n{PLAIN}"));
    foreign_image(&sandbox, "private/photo.png");
    let presets = [
        "input = '../private/notes.txt'",
        "input = '..\\PRIVATE\\lib.glsl'",
        "input = '.env'",
        "extends = '../private/notes.txt'",
        "input = 'prying.frag'",
        "input = 'prying.frag'\nroot = '..'\ninclude = '..'",
        "input = 'plain.frag'\nvertex = '../private/lib.glsl'",
        "input = 'plain.frag'\nmesh.shape = '../private/a.obj'",
        "input = 'plain.frag'\npass.common = '../private/lib.glsl'",
        "input = 'textured.frag'\ntexture.iChannel0 = '../private/photo.png'",
        "input = 'sphere'\nmode = 'ascii'\nfont = '../private/notes.txt'",
    ];
    presets.iter().enumerate().for_each(|(index, preset)| _ = sandbox.write(&format!("class/{index}.toml"), preset));
    let batch = sandbox.run(&format!("batch class {SMALL} --gallery --json"));
    for job in batch.json()["jobs"].as_array().unwrap() {
        let error = job["error"].as_str().unwrap_or_default();
        assert!(error.contains("leads outside class") || error.contains("hidden file"), "{job}");
    }
    let test = sandbox.run("test class --update");
    for said in [batch.text(), batch.stderr, test.text(), test.stderr, sandbox.text("output/index.html")] {
        assert!(!said.contains("CANARY"), "{said}");
    }
    assert_contains(&sandbox.fails(1, "batch class/9.toml"), "pass --root or -I");
    for flag in ["--root .", "-I private", "--texture iChannel0=private/photo.png"] {
        sandbox.ok(&format!("batch class/9.toml {SMALL} --force {flag}"));
    }
    sandbox.fails(1, &format!("batch class/9.toml {SMALL}"));
    sandbox.ok(&format!("render class/9.toml {SMALL}"));
}

#[test]
fn a_job_borrows_usual_files_from_its_repository_and_the_gallery_lists_none_of_them() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "").write("lib/tint.glsl", "// BORROWED\n").write("lib/notes.txt", PLAIN);
    sandbox.write("week/a.frag", format!("#include \"../lib/tint.glsl\"\n// OWN\n{PLAIN}"));
    sandbox.write("week/a.toml", "input = 'a.frag'").ok(&format!("batch week {SMALL} --gallery"));
    let page = sandbox.text("output/index.html");
    assert!(page.contains("OWN") && !page.contains("BORROWED"), "{page}");
    sandbox.write("other/.git/HEAD", "").write("other/b.frag", PLAIN);
    for input in ["../lib/notes.txt", "../other/b.frag"] {
        assert_contains(
            &sandbox.write("week/a.toml", format!("input = '{input}'")).fails(1, "batch week"),
            "leads outside",
        );
    }
}

#[test]
fn a_job_in_a_batch_writes_only_in_its_folder_and_the_output_folder() {
    let sandbox = Sandbox::new();
    #[cfg_attr(windows, expect(unused_mut, reason = "making a link needs a privilege there"))]
    let mut places =
        vec!["output = '../a.gif'", "output-dir = '../elsewhere'", "output = '../f/'", "output = '.git/a.gif'"];
    sandbox.write("class/keep", "").write("private/keep", "");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private", sandbox.path("class/link")).unwrap();
        places.extend(["output = 'link/a.gif'", "output = 'new/../link/a.gif'"]);
    }
    for place in places {
        sandbox.write("class/a.toml", format!("input = 'sphere'\n{place}"));
        assert_contains(&sandbox.fails(1, &format!("batch class {SMALL}")), "cannot write");
    }
    assert_eq!([sandbox.list(""), sandbox.list("private")], [vec!["class", "private"], vec!["keep"]]);
    sandbox.write("class/a.toml", "input = 'sphere'\noutput = ['a.gif', '../marks/b.gif']");
    sandbox.ok(&format!("batch class {SMALL} -o marks/"));
}

#[test]
fn a_presets_output_replaces_only_what_could_be_an_earlier_export() {
    let sandbox = Sandbox::new();
    let kept = ["wood.png", "wood.gif", "f/frame_0001.png"].map(|name| (name, foreign_image(&sandbox, name)));
    sandbox.write("lib.glsl", PLAIN);
    let outputs = ["'wood.png'", "'wood.gif'", "'f/'", "'wood.png'\nformat = 'gif'", "'lib.glsl'\nformat = 'txt'"];
    for output in outputs {
        sandbox.write("a.toml", format!("input = 'moving'\noutput = {output}"));
        assert_contains(&sandbox.fails(2, "render a.toml --size 40 --frames 2"), "would replace");
    }
    sandbox.write("wood.toml", "input = 'sphere'");
    assert_contains(&sandbox.fails(1, "batch wood.toml --size 8 --format png -o ."), "would replace");
    assert!(kept.iter().all(|(name, bytes)| sandbox.read(name) == *bytes) && sandbox.text("lib.glsl") == PLAIN);
    sandbox.ok("render a.toml --size 8 -o wood.png");

    for (scene, mode) in [("sphere", "pixel"), ("moving", "pixel"), ("sphere", "ascii")] {
        let output = "['a.gif', 'a.png', 'a.apng', 'g/', 'a.raw']";
        sandbox
            .write("b.toml", format!("input = '{scene}'\nmode = '{mode}'\nsize = 40\nframes = 2\noutput = {output}"));
        sandbox.ok("render b.toml");
        sandbox.ok("render b.toml");
    }
}

#[test]
fn no_output_replaces_an_input_of_the_call_whether_it_is_used_or_not() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.frag", PLAIN).ok("render sphere --size 8 -o wood.first.png");
    let before = sandbox.read("wood.first.png");
    let unused = "render sphere --texture iChannel0=wood.first.png -o wood.first.png";
    assert_contains(&sandbox.fails(2, unused), "would overwrite the input");
    sandbox.write("wood.toml", "input = 'plain.frag'\nsize = 8");
    sandbox.write("z.toml", "input = 'sphere'\nsize = 8\ntexture.iChannel0 = 'wood.first.png'");
    for shard in ["1/1", "1/2"] {
        assert_contains(&sandbox.run(&format!("test . --update --shard {shard}")).text(), "would overwrite the input");
    }
    #[cfg(feature = "page")]
    {
        let script = "const image = new Image(); image.onload = () => c.getContext('2d').drawImage(image, 0, 0);";
        sandbox
            .write("z.html", format!("<canvas id=c></canvas><script>{script} image.src = 'wood.first.png'</script>"));
        assert_contains(&sandbox.write("z.toml", "input = 'z.html'").run("test . --update").text(), "would overwrite");
    }
    assert!(sandbox.read("wood.first.png") == before);
}

#[test]
fn paths_work_as_they_do_on_windows_and_macos() {
    let sandbox = Sandbox::new();
    foreign_image(&sandbox, "img/wood.png");
    sandbox.write("src/a.frag", format!("#include \"Lib\\Empty.glsl\"\n{TEXTURED}")).write("src/lib/empty.glsl", "");
    sandbox.write("a.toml", "input = 'SRC\\a.frag'\ntexture.iChannel0 = 'Img\\Wood.PNG'\noutput = 'out\\a.gif'");
    sandbox.ok(&format!("batch A.toml {SMALL}"));
    assert_eq!(sandbox.list("out"), ["a.gif"]);
    // Only where two names can differ by case alone.
    if !sandbox.path("img/WOOD.png").exists() {
        foreign_image(&sandbox, "img/WOOD.png");
        assert_contains(&sandbox.fails(1, "render a.toml"), "Wood.PNG");
    }
}

#[test]
fn a_path_that_ends_in_one_of_our_words_is_a_file() {
    let sandbox = Sandbox::new();
    let png = foreign_image(&sandbox, "a.png");
    sandbox.write("p/noise", png).write("p/a.frag", TEXTURED);
    let pixels = |texture: &str| {
        sandbox.write("p/a.toml", format!("input = 'a.frag'\nsize = '8x8'\ntexture.iChannel0 = '{texture}'"));
        sandbox.ok("render p/a.toml --format raw -o -").stdout
    };
    assert!(pixels("./noise") == pixels("../a.png") && pixels("./noise") != pixels("noise"));
}

#[test]
fn a_jobs_warnings_stay_with_its_result_when_it_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", PLAIN).write("a.toml", "input = 'a.frag'\nsize = 8\nseed = 3");
    for status in ["rendered", "skipped"] {
        let job = &sandbox.ok("batch a.toml --gallery --json").json()["jobs"][0];
        assert_eq!(
            (&job["status"], &job["warnings"][0]),
            (&status.into(), &"`seed` has no effect: it is for web pages".into())
        );
        assert_contains(&sandbox.text("output/index.html"), "`seed` has no effect");
    }
    assert_contains(&sandbox.ok("batch a.toml").text(), "warning: `seed` has no effect");
}

#[test]
fn an_option_that_does_not_apply_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", PLAIN);
    for flag in ["--seed 1", "--console", "--repeat 2", "--quality 9", "--font-size 9", "--script-timeout 1"] {
        let name = flag[2..].split(' ').next().unwrap();
        let said = sandbox.ok(&format!("render a.frag --size 8 {flag} -o a.png")).stderr;
        assert_contains(&said, &format!("warning: `{name}` has no effect"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn another_build_of_the_program_renders_again() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "input = 'sphere'\nsize = 8").ok("batch a.toml");
    // Copied by another process: a test that forks while we hold the copy open for writing would keep it busy.
    let copied = std::process::Command::new("cp").arg(crate::common::PROGRAM).arg(sandbox.path("other")).status();
    assert!(copied.unwrap().success());
    let status = || {
        let run = std::process::Command::new(sandbox.path("other"))
            .args(["batch", "a.toml"])
            .current_dir(sandbox.path(""))
            .output();
        String::from_utf8(run.unwrap().stdout).unwrap()
    };
    assert_contains(&status(), "0 rendered, 1 skipped");
    let grown = std::process::Command::new("sh").args(["-c", "echo >> other"]).current_dir(sandbox.path("")).status();
    assert!(grown.unwrap().success());
    assert_contains(&status(), "1 rendered, 0 skipped");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_reaches_a_worker() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    let folder = sandbox.path("class").join(std::ffi::OsStr::from_bytes(b"Jos\xe9"));
    sandbox.write("class/a/a.frag", PLAIN).write("class/a/a.toml", "input = 'a.frag'");
    std::fs::rename(sandbox.path("class/a"), folder).unwrap();
    for status in ["1 rendered", "1 skipped"] {
        assert_contains(&sandbox.ok(&format!("batch class {SMALL}")).text(), status);
    }
}

#[test]
fn a_jobs_threads_leave_the_global_pool_alone() {
    use fragreel::glam::Vec4;
    let (sandbox, seen) = (Sandbox::new(), std::sync::Mutex::new(Vec::new()));
    let scene = fragreel::Scene::new(|_| {
        seen.lock().unwrap().push(rayon::current_num_threads());
        |_| Vec4::ONE
    });
    let job = fragreel::Job { output: vec![sandbox.path("a.png")], threads: Some(17), ..Default::default() };
    job.export_source(&scene, &fragreel::Host::default()).unwrap();
    assert_eq!(*seen.lock().unwrap(), [17]);
    assert_ne!(rayon::current_num_threads(), 17);
}

#[test]
fn in_another_jobs_folder_a_preset_replaces_only_what_is_known_to_be_ours() {
    let sandbox = Sandbox::new();
    sandbox
        .write("all/bob/a.toml", "input = 'sphere'")
        .write("all/bob/notes.txt", "mine")
        .write("all/grades.csv", "a,90");
    for output in ["'../bob/notes.txt'", "'../grades.csv'\nformat = 'raw'\nsize = '1x1'"] {
        sandbox.write("all/eve/a.toml", format!("input = 'sphere'\noutput = {output}"));
        assert_contains(&sandbox.fails(1, "batch all --frames 1"), "would replace");
    }
    assert_eq!([sandbox.text("all/bob/notes.txt"), sandbox.text("all/grades.csv")], ["mine", "a,90"]);
    sandbox.write("all/eve/a.toml", "input = 'moving'\noutput = ['../bob/a.gif', '../bob/a.mp4']");
    (0..2).for_each(|_| _ = sandbox.ok("batch all --size 32 --frames 2 --force"));
}

#[test]
fn the_shared_preset_lends_the_files_that_it_names_and_no_folder() {
    let sandbox = Sandbox::new();
    foreign_image(&sandbox, "wood.png");
    sandbox
        .write("all.toml", "include = '.'\nassets = '.'\ntexture.iChannel0 = 'wood.png'")
        .write("model.frag", TEXTURED);
    sandbox.write("class/a.frag", TEXTURED).ok(&format!("batch class/a.frag --preset all.toml {SMALL}"));
    sandbox.write("class/a.frag", "#include \"../model.frag\"");
    assert_contains(&sandbox.fails(1, "batch class/a.frag --preset all.toml"), "leads outside");
}

/// Runs a preset whose output is each of these files, which must all survive.
#[track_caller]
fn assert_spared(sandbox: &Sandbox, names: &[&str]) {
    for name in names {
        let before = sandbox.read(name);
        sandbox.write("a.toml", format!("input = 'moving'\nsize = 40\nframes = 2\noutput = '{name}'"));
        assert_contains(&sandbox.fails(2, "render a.toml"), "not known to be fragreel's own");
        assert!(sandbox.read(name) == before, "{name}");
    }
}

#[test]
fn a_preset_spares_other_peoples_animations_notes_and_recordings() {
    let (sandbox, mut file) = (Sandbox::new(), Vec::new());
    let mut encoder = gif::Encoder::new(&mut file, 2, 1, &[0, 0, 0, 255, 255, 255]).unwrap();
    for pixels in [[0, 1], [1, 0]] {
        encoder.write_frame(&gif::Frame { delay: 4, ..gif::Frame::from_indexed_pixels(2, 1, pixels, None) }).unwrap();
    }
    drop(encoder);
    sandbox.write("cat.gif", file).write("notes.txt", "Marks so far\n\nAnn 90\nBob 85\n").write("photo.raw", [7; 1000]);
    sandbox.write("demo.cast", "{\"version\": 2, \"width\": 80, \"height\": 24}\n[0.25, \"o\", \"$ \"]\n");
    assert_spared(&sandbox, &["cat.gif", "notes.txt", "photo.raw", "demo.cast"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_preset_spares_other_peoples_videos_and_replaces_those_of_earlier_versions() {
    let sandbox = Sandbox::new();
    let ffmpeg = |flags: &str| {
        let line = format!("-v error -f lavfi -i testsrc=s=32x32:d=0.2 {flags}");
        let mut command = std::process::Command::new("ffmpeg");
        assert!(command.args(line.split(' ')).current_dir(sandbox.path("")).status().unwrap().success());
    };
    ffmpeg("-preset veryfast -movflags +faststart film.mp4 film.webm film.gif film.apng");
    assert_spared(&sandbox, &["film.mp4", "film.webm", "film.gif", "film.apng"]);
    // As version 0.1 ran it.
    ffmpeg("-c:v libx264 -preset veryfast -movflags +faststart -fflags +bitexact old.mp4");
    ffmpeg("-c:v libvpx-vp9 -deadline realtime -fflags +bitexact old.webm");
    sandbox.write("a.toml", "input = 'moving'\nsize = 40\nframes = 2\noutput = ['old.mp4', 'old.webm']");
    (0..2).for_each(|_| _ = sandbox.ok("render a.toml"));
}

#[test]
fn a_preset_replaces_its_own_outputs_whatever_has_changed_and_gifs_that_lack_our_name() {
    let sandbox = Sandbox::new();
    let looks = ["frames = 1\nsize = 40", "frames = 3\nsize = 60", "frames = 1\nsize = 90\nbackground = 'transparent'"];
    for mode in ["pixel", "ascii", "braille"] {
        let outputs = if mode == "pixel" { "'a.gif', 'a.raw'" } else { "'a.gif', 'a.txt', 'a.cast'" };
        for look in looks {
            sandbox.write("a.toml", format!("input = 'moving'\nmode = '{mode}'\n{look}\noutput = [{outputs}]"));
            sandbox.ok("render a.toml");
            let (mut gif, comment) = (sandbox.read("a.gif"), b"\x21\xfe\x08fragreel\0");
            let at = gif.windows(comment.len()).position(|bytes| bytes == comment).unwrap();
            gif.drain(at..at + comment.len());
            sandbox.write("a.gif", gif);
        }
    }
}
