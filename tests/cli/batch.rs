//! Batches, galleries and shards.

use std::fs;

use crate::common::{Sandbox, assert_contains};
use crate::presets::LEVEL;
use crate::render::RED;

const SMALL: &str = "size = 8\nframes = 2\n";
const ENDLESS: &str = "input = 'rotating'\nframes = 1000000\nsize = 64\n";

fn statuses(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let report = sandbox.run(&format!("{line} --json")).json();
    report["jobs"].as_array().unwrap().iter().map(|job| job["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn only_what_changed_is_rendered_again() {
    let sandbox = Sandbox::new();
    sandbox.write("p/common.toml", SMALL).write("p/red.glsl", RED).write("p/a.frag", "#include \"red.glsl\"\n");
    sandbox.write("p/a.toml", "extends = 'common.toml'\ninput = 'a.frag'");
    sandbox.write("p/b.toml", "extends = 'common.toml'\ninput = 'moving'\nformat = 'sequence'");
    let again = |flags: &str| statuses(&sandbox, &format!("batch p {flags}"));
    assert_eq!(again(""), ["rendered", "rendered"]);
    sandbox.write("p/red.glsl", RED).write("p/common.toml", format!("# The same.\n{SMALL}"));
    assert_eq!(again("--threads 1"), ["skipped", "skipped"]);
    sandbox.write("p/red.glsl", RED.replace("1, 0, 0", "0, 1, 0"));
    assert_eq!(again(""), ["rendered", "skipped"]);
    assert_eq!(sandbox.image("output/p/a.gif").get_pixel(0, 0).0, [0, 255, 0, 255]);
    fs::remove_file(sandbox.path("output/p/b/frame_0001.png")).unwrap();
    assert_eq!(again(""), ["skipped", "rendered"]);
    sandbox.ok("render p/a.toml --size 20");
    assert_eq!(again(""), ["rendered", "skipped"]);
    assert_eq!(again("--force"), ["rendered", "rendered"]);
    assert_eq!(again("--fps 10"), ["rendered", "rendered"]);
}

#[test]
fn submissions_share_a_preset_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("alice/hw.frag", LEVEL).write("bob/hw.frag", LEVEL).write("common.toml", "size = 4\nset.level = 9");
    sandbox.ok("batch alice/hw.frag bob/hw.frag ./bob/hw.frag --preset common.toml --format png -o marks/");
    for name in ["marks/alice/hw.png", "marks/bob/hw.png"] {
        assert_eq!((sandbox.image(name).width(), sandbox.image(name).get_pixel(0, 0)[0]), (4, 9));
    }
}

#[test]
fn two_jobs_with_one_output_stop_the_batch_before_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("p/a.toml", "input = 'sphere'\noutput = 'x/same.gif'").write("p/0.toml", "input = 'sphere'");
    sandbox.write("p/q/b.toml", "input = 'circle'\noutput = '../x/./same.gif'");
    assert_contains(&sandbox.fails(2, "batch p --shard 1/3"), "would both write");
    assert_eq!(sandbox.list(""), ["p"]);
    assert_contains(&Sandbox::new().fails(2, "batch ."), "no preset");
}

#[test]
fn no_job_may_write_over_anothers_input_or_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("wood.png", "mine").write("a.toml", "input = 'a.frag'\ntexture.iChannel0 = 'wood.png'");
    sandbox.write("b.toml", "input = 'sphere'\noutput = 'wood.png'");
    assert_contains(&sandbox.fails(2, "batch a.toml b.toml"), "b.toml would overwrite the input wood.png");
    sandbox.write("c.toml", "input = 'moving'\noutput = 'f/'");
    sandbox.write("d.toml", "input = 'moving'\noutput = 'f/frame_%04d.png'");
    assert_contains(&sandbox.fails(2, "batch c.toml d.toml"), "would both write");
    sandbox.write("e.toml", "input = 'sphere'\nsweep.k = [1, 2, 1.0]");
    assert_contains(&sandbox.fails(2, "render e.toml"), "would both write");
}

#[test]
fn an_output_folder_may_have_a_dot_in_its_name() {
    let sandbox = Sandbox::new();
    sandbox.ok("batch sphere circle --size 8 -o hw1.2/");
    assert_eq!(sandbox.list("hw1.2"), [".fragreel", "circle.gif", "sphere.gif"]);
}

/// Windows has no `cp -a`, which keeps the files' times.
#[cfg(all(unix, feature = "page"))]
#[test]
fn a_copied_folder_is_judged_by_its_own_scripts() {
    let sandbox = Sandbox::new();
    let paint = |color| format!("g = c.getContext('2d'); g.fillStyle = '{color}'; g.fillRect(0, 0, 8, 8);");
    sandbox.write("p/a.html", "<canvas id=c width=8 height=8></canvas><script src=a.js></script>");
    sandbox.write("p/a.js", paint("red"));
    let batch_in = |folder| sandbox.command("batch a.html").current_dir(sandbox.path(folder)).output().unwrap();
    batch_in("p");
    std::process::Command::new("cp").args(["-a", "p", "q"]).current_dir(sandbox.path("")).status().unwrap();
    assert_contains(&String::from_utf8_lossy(&batch_in("q").stdout), "1 skipped");
    sandbox.write("q/a.js", paint("blue"));
    batch_in("q");
    assert_eq!(sandbox.image("q/output/a.gif").get_pixel(0, 0).0, [0, 0, 255, 255]);
}

#[test]
fn broken_and_overlong_jobs_are_failed_rows_and_the_rest_go_on() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p/a.toml", "input = ")
        .write("p/b.toml", "input = 'b.frag'")
        .write("p/b.frag", "void main() { oops; }");
    sandbox.write("p/c.toml", SMALL).write("p/d.toml", format!("input = 'sphere'\n{SMALL}"));
    assert_eq!(statuses(&sandbox, "batch p --gallery"), ["failed", "failed", "failed", "rendered"]);
    assert_eq!(sandbox.text("output/index.html").matches("class=\"failed\"").count(), 3);
    assert_contains(&sandbox.fails(1, "batch p"), "b.frag:1:");

    let run = sandbox.write("slow.toml", ENDLESS).run("batch slow.toml p/d.toml --timeout 0.3");
    assert_eq!(run.status, Some(1));
    assert_contains(&run.text(), "passed the timeout of 0.3 s");
    assert_contains(&run.text(), "0 rendered, 1 skipped, 1 failed");
    assert_eq!(sandbox.list("output"), [".fragreel", "index.html", "p"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_is_a_failed_row_and_a_killed_batch_leaves_no_worker() {
    use crate::common::{Run, signal, wait_until};

    let sandbox = Sandbox::new();
    sandbox.write("a.toml", ENDLESS).write("b.toml", format!("input = 'sphere'\n{SMALL}")).write("output/mine", "");
    let start = |line| {
        let batch = sandbox.command(line).stdout(std::process::Stdio::piped()).spawn().unwrap();
        wait_until("the export to begin", || sandbox.list("output").iter().any(|name| name.ends_with(".part")));
        batch
    };
    let mut batch = start("batch a.toml");
    batch.kill().unwrap();
    batch.wait().unwrap();
    wait_until("the worker to clear up", || sandbox.list("output") == ["mine"]);

    let batch = start("batch a.toml b.toml --threads 1");
    let is_child = |process: &u32| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        status.contains(&format!("\nPPid:\t{}\n", batch.id()))
    };
    let processes =
        std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    signal("ABRT", processes.filter(is_child).min().unwrap());
    let run = Run::from(batch.wait_with_output().unwrap());
    assert_contains(&run.text(), "it crashed");
    assert_contains(&run.text(), "1 rendered, 0 skipped, 1 failed");
}

#[test]
fn the_gallery_keeps_titles_and_source_as_text_and_holds_all_that_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("a #1.frag", format!("// </pre><script>alert(1)</script>\n{RED}"));
    sandbox.write("a.toml", format!("title = '\"><b>&'\ninput = 'a #1.frag'\noutput = 'away/é #%.gif'\n{SMALL}"));
    for _rendered_then_skipped in 0..2 {
        sandbox.ok("batch a.toml --gallery");
        let page = sandbox.text("output/index.html");
        assert!(!page.contains("<script") && !page.contains("<b>"), "{page}");
        assert_contains(&page, "// &lt;/pre&gt;&lt;script&gt;alert(1)");
        assert_contains(&page, r#"<img src="_copies/away/%C3%A9%20%23%25.gif" alt="&quot;&gt;&lt;b&gt;&amp;""#);
        assert_eq!(sandbox.read("output/_copies/away/é #%.gif"), sandbox.read("away/é #%.gif"));
    }
    assert_contains(&sandbox.write("index.html", "mine").fails(2, "batch a.toml --gallery -o ."), "would overwrite");
    assert_eq!(sandbox.text("index.html"), "mine");
}

#[test]
fn shards_divide_a_batch_without_gap_or_overlap() {
    let sandbox = Sandbox::new();
    let line = "batch circle sphere diffuse ambient gradient --size 8";
    let shard = |index| statuses(&sandbox, &format!("{line} --shard {index}/3"));
    assert_eq!([shard(1), shard(2), shard(3)].concat(), ["rendered"; 5]);
    assert_eq!(statuses(&sandbox, line), ["skipped"; 5]);
}

#[test]
fn shards_of_a_clip_are_byte_for_byte_the_frames_of_one_run() {
    let sandbox = Sandbox::new();
    for (frames, shards) in [(10, 3), (2, 4)] {
        let line = format!("render moving --size 32 --frames {frames}");
        sandbox.ok(&format!("{line} -o whole/"));
        (1..=shards).rev().for_each(|index| drop(sandbox.ok(&format!("{line} -o parts/ --shard {index}/{shards}"))));
        assert_eq!((sandbox.list("parts").len(), sandbox.list("parts")), (frames, sandbox.list("whole")));
        for name in sandbox.list("whole") {
            assert!(sandbox.read(&format!("whole/{name}")) == sandbox.read(&format!("parts/{name}")), "{name}");
        }
    }
}

#[test]
fn a_pattern_is_expanded_where_the_shell_leaves_it() {
    let sandbox = Sandbox::new();
    ["a.frag", "b.FRAG", ".c.frag", "[d]/e.frag"].iter().for_each(|name| _ = sandbox.write(name, RED));
    assert_eq!(statuses(&sandbox, "batch *.frag [d]/?.frag --size 8"), ["rendered"; 3]);
    assert_contains(&sandbox.ok("render a*.frag --size 8").text(), "a.gif");
    assert_contains(&sandbox.fails(2, "render *.frag"), "matches 2 files");
    assert_contains(&sandbox.fails(2, "test *.glsl"), "nothing matches");
}

#[test]
fn other_tools_toml_files_are_passed_over_but_a_preset_with_a_slip_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = 'a'\n[dependencies]").write("rustfmt.toml", "max_width = 120");
    sandbox
        .write("site/hugo.toml", "title = 'A'\nbaseURL = '/'\n[params]")
        .write("a.toml", "input = 'sphere'\nsize = 8");
    assert_contains(&sandbox.ok("batch .").text(), "1 rendered");
    assert_contains(&sandbox.ok("test . --update").text(), "1 written, 0 unchanged");
    assert_contains(&sandbox.fails(2, "render Cargo.toml"), "unknown key");
    sandbox.write("b.toml", "imput = 'sphere'").fails(1, "test .");
}
