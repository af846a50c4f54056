//! `batch --submissions`.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::common::{Sandbox, assert_contains};

const MOVING: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, fract(iTime), 1); }";
const STILL: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0, 1); }";
const SQUARE: &str = "const g = c.getContext('2d'); g.fillRect(4, 4, 8, 8);";
const SLIDING: &str = "const g = c.getContext('2d'); let x = 0; setInterval(() => g.fillRect(x++, 4, 2, 8), 40);";
const MARK: &str = "batch class --submissions --frames 4 -o marks/";

fn page(script: &str) -> String {
    format!("<canvas id=c width=32 height=16></canvas>\n<script>{script}</script>")
}

/// Names and contents. `NAME -> TARGET` is a link.
type Entries<'a> = [(&'a str, &'a [u8])];

fn zip(entries: &Entries<'_>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        match name.split_once(" -> ") {
            Some((link, target)) => zip.add_symlink(link, target, SimpleFileOptions::default()).unwrap(),
            None => {
                zip.start_file(*name, SimpleFileOptions::default()).map(|()| zip.write_all(contents).unwrap()).unwrap()
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Each submission's result, by its name.
fn mark(sandbox: &Sandbox, line: &str) -> BTreeMap<String, Value> {
    let run = sandbox.run(&format!("{line} --json"));
    let jobs = run.json()["jobs"].as_array().unwrap_or_else(|| panic!("{}", run.stderr)).clone();
    jobs.into_iter().map(|job| (job["submission"].as_str().unwrap().to_owned(), job)).collect()
}

#[track_caller]
fn assert_verdicts(marks: &BTreeMap<String, Value>, expected: &[(&str, &str, &str)]) {
    assert_eq!(marks.len(), expected.len(), "{:?}", marks.keys());
    for (name, verdict, reason) in expected {
        let job = marks.get(*name).unwrap_or_else(|| panic!("no {name} among {:?}", marks.keys()));
        assert_eq!(job["verdict"], *verdict, "{job:#}");
        assert_contains(job["reason"].as_str().unwrap(), reason);
    }
}

fn mixed_class() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("class/ann/work/hw3/index.html", page(SLIDING))
        .write("class/ann/node_modules/x/index.html", page(""));
    sandbox.write("class/bob.zip", zip(&[("bob/a.frag", STILL.as_bytes()), ("__MACOSX/bob/._a.frag", b"\0")]));
    sandbox.write("class/cy.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, 0, 1); }");
    sandbox.write("class/di/index.html", page("\nmissing();")).write("class/.DS_Store", "");
    sandbox.write("class/ed/index.html", page(&format!("{SQUARE} setTimeout(() => oops(), 50);")));
    sandbox
        .write("class/flo/index.html", page(""))
        .write("class/gus/report.pdf", "%PDF")
        .write("class/hal.rar", "Rar!");
    sandbox.write("class/ivy/index.html", page("navigator.gpu.requestAdapter().then((it) => it.requestDevice())"));
    sandbox
}

#[test]
fn each_submission_gets_its_verdict_and_only_the_output_folder_changes() {
    let sandbox = mixed_class();
    let before = sandbox.list("class");
    let expected = [
        ("ann", "moving", "32x16"),
        ("bob", "still", "never changes"),
        ("cy.frag", "blank", "one flat colour, #000000"),
        ("di", "error", "index.html:3: "),
        ("ed", "error", "oops"),
        ("flo", "blank", ""),
        ("gus", "error", "only report.pdf"),
        ("hal.rar", "unsupported", "not a zip"),
        ("ivy", "unsupported", "WebGPU"),
    ];
    let marks = mark(&sandbox, MARK);
    assert_verdicts(&marks, &expected);
    assert_eq!(marks["ann"]["entry"], "work/hw3/index.html");
    assert_eq!([sandbox.list(""), sandbox.list("class")], [vec!["class".to_owned(), "marks".to_owned()], before]);

    let (table, gallery) = (sandbox.text("marks/results.csv"), sandbox.text("marks/index.html"));
    assert!(table.starts_with("submission,verdict,reason,"));
    expected.iter().for_each(|(name, verdict, _)| assert_contains(&table, &format!("\n{name},{verdict},")));
    assert!(gallery.find(">di<").unwrap() < gallery.find(">ann<").unwrap());
    assert!(sandbox.image("marks/class.png").width() > 500);
}

#[test]
fn a_second_run_does_only_what_changed_and_shards_share_the_class() {
    let sandbox = mixed_class();
    let ran = |line: &str| {
        Vec::from_iter(mark(&sandbox, line).into_iter().filter(|(_, job)| job["seconds"] != 0.0).map(|(name, _)| name))
    };
    assert_eq!(ran(&format!("{MARK} --shard 1/2")), ["ann", "cy.frag", "ed", "ivy"]);
    assert_eq!(ran(MARK), ["bob", "di", "flo"]);
    let table = sandbox.text("marks/results.csv");
    assert_eq!((ran(MARK), sandbox.text("marks/results.csv")), (vec![], table));
    sandbox.write("class/bob.zip", zip(&[("a.frag", MOVING.as_bytes())])).write("class/di/index.html", page(SQUARE));
    assert_eq!(ran(MARK), ["bob", "di"]);
    sandbox.write("marks/results.csv", "submission,verdict,reason,grade\nann,moving,,A\n");
    assert_contains(&sandbox.fails(2, MARK), "would be lost");
}

#[test]
fn an_endless_submission_times_out_and_is_not_run_again_until_it_changes() {
    let sandbox = Sandbox::new();
    sandbox
        .write("class/a/index.html", page("for (;;) [].concat(Array(1e5).fill(1)).sort();"))
        .write("class/b.frag", STILL);
    let line = format!("{MARK} --timeout 1");
    assert_eq!(mark(&sandbox, &line)["a"]["verdict"], "timeout");
    assert_eq!(mark(&sandbox, &line)["a"]["seconds"], 0.0);
    sandbox.write("class/a/index.html", page(SQUARE));
    assert_eq!(mark(&sandbox, MARK)["a"]["verdict"], "still");
}

#[test]
fn the_exports_of_course_sites_are_read_as_they_come() {
    let (html, hand_in) =
        ("<canvas id=c></canvas><script src=sketch.js></script>", zip(&[("hw/a.frag", MOVING.as_bytes())]));
    let metadata = "---\nsubmission_7:\n  :submitters:\n  - :name: Jane Doe\n    :sid: '1'\n";
    let exports: [(&Entries<'_>, [&str; 2]); 5] = [
        (
            &[
                ("doejane_LATE_12_345_index.html", html.as_bytes()),
                ("doejane_LATE_12_346_sketch-1.js", SLIDING.as_bytes()),
                ("roejo_13_347_my_hw.zip", &hand_in),
            ],
            ["doejane_LATE_12", "roejo_13"],
        ),
        (
            &[
                ("Jane Doe_12_assignsubmission_file_/hw.zip", &hand_in),
                ("Jane Doe_12_assignsubmission_onlinetext_/onlinetext.html", b"<p>Sorry it is late"),
                ("Jo Roe_13_assignsubmission_file_index.html", html.as_bytes()),
                ("Jo Roe_13_assignsubmission_file_sketch.js", SLIDING.as_bytes()),
            ],
            ["Jane Doe_12", "Jo Roe_13"],
        ),
        (
            &[
                ("assignment_5_export/submission_metadata.yml", metadata.as_bytes()),
                ("assignment_5_export/submission_7/a.frag", MOVING.as_bytes()),
                ("assignment_5_export/submission_8/hw.zip", &hand_in),
            ],
            ["submission_7", "submission_8"],
        ),
        (
            &[
                ("hw3-submissions\\hw3-jane\\a.frag", MOVING.as_bytes()),
                ("hw3-submissions\\hw3-jo\\src\\a.frag", MOVING.as_bytes()),
            ],
            ["hw3-jane", "hw3-jo"],
        ),
        (
            &[
                ("jane_index.html", html.as_bytes()),
                ("jane_sketch.js", SLIDING.as_bytes()),
                ("jo_a.frag", MOVING.as_bytes()),
            ],
            ["jane", "jo_a.frag"],
        ),
    ];
    for (entries, names) in exports {
        let sandbox = Sandbox::new();
        let marks = mark(sandbox.write("class.zip", zip(entries)), &MARK.replace("class", "class.zip"));
        assert_verdicts(&marks, &names.map(|name| (name, "moving", "")));
        marks.get("submission_7").inspect(|job| assert_eq!(job["student"], "Jane Doe"));
    }
}

#[test]
fn the_entry_that_was_taken_is_named_and_a_pattern_chooses_another() {
    let sandbox = Sandbox::new();
    sandbox.write("class/a/hw2/index.html", page(SQUARE)).write("class/a/repo/HW3/main.html", page(SLIDING));
    sandbox
        .write("class/b/a.frag", STILL)
        .write("class/b/Cargo.toml", "[package]")
        .write("class/b/p.toml", "input = 'a.frag'");
    let marks = mark(&sandbox, MARK);
    assert_contains(&marks["a"]["warnings"].to_string(), "took hw2/index.html, rather than repo/HW3/main.html");
    assert_eq!(marks["b"]["entry"], "p.toml");
    let marks = mark(&sandbox, &format!("{MARK} --entry hw3/*.html"));
    assert_verdicts(&marks, &[("a", "moving", ""), ("b", "error", "nothing in it matches --entry hw3/*.html")]);
}

#[test]
fn a_page_that_draws_nothing_gives_way_to_the_work_but_not_to_an_example() {
    let sandbox = Sandbox::new();
    let (unused, flat) = (page(""), page("c.getContext('2d').fillRect(0, 0, 32, 16)"));
    let files = [
        ("many/index.html", "<script src=menu.js></script>"),
        ("many/menu.js", ""),
        ("many/hw0/index.html", &unused),
        ("many/hw1/index.html", &flat),
        ("many/hw2/index.html", &page(SLIDING)),
        ("idle/index.html", &flat),
        ("idle/notes/index.html", &unused),
        ("idle/examples/index.html", &page(SLIDING)),
        ("broken/index.html", &page("oops()")),
        ("broken/earlier/index.html", &page(SLIDING)),
    ];
    files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("class/{name}"), text));
    for skipped in [0, 3] {
        assert_eq!(sandbox.run(&format!("{MARK} --json")).json()["skipped"], skipped);
    }
    let marks = mark(&sandbox, MARK);
    assert_verdicts(&marks, &[("many", "moving", ""), ("idle", "blank", ""), ("broken", "error", "oops")]);
    assert_eq!([&marks["many"]["entry"], &marks["idle"]["entry"]], ["hw2/index.html", "index.html"]);
    assert_contains(&marks["many"]["warnings"].to_string(), "nothing is drawn by index.html, hw0/index.html, hw1/");
    sandbox.write("class/many/hw1/index.html", page(SQUARE));
    assert_eq!(mark(&sandbox, MARK)["many"]["entry"], "hw1/index.html");
}

#[test]
fn a_submission_reaches_nothing_but_its_own_files() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".git/HEAD", "")
        .write("solution.glsl", format!("// CANARY\n{MOVING}"))
        .write("class/a/lib.js", "'CANARY'");
    sandbox.write("class/a/index.html", page(SQUARE)).write("class/b/a.frag", "#include \"../../solution.glsl\"");
    sandbox.write("class/c/index.html", "<canvas></canvas><script src=../a/lib.js></script>");
    sandbox.write("class/d/p.toml", "input = '../../solution.glsl'\nroot = '../..'\ninclude = '../..'");
    sandbox.write(
        "class/e/p.toml",
        "input = 'sphere'\noutput = ['../../stray.gif', '../../marks/a/clip.gif']\noutput-dir = '..'",
    );
    let escapes =
        ["../../../../../stray.frag", "/tmp/stray.frag", "..\\stray.frag", "link.frag -> ../../../../solution.glsl"];
    sandbox.write("class/f.zip", zip(&escapes.map(|name| (name, MOVING.as_bytes()))));
    #[cfg_attr(windows, expect(unused_mut, reason = "making a link needs a privilege there"))]
    let mut expected = vec![
        ("a", "still", "32x16"),
        ("b", "error", "outside the submission"),
        ("c", "error", "outside"),
        ("d", "error", "outside the submission"),
        ("e", "still", ""),
        ("f", "error", "it is empty"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../solution.glsl", sandbox.path("class/g.frag")).unwrap();
        sandbox.write("class/h/keep", "");
        std::os::unix::fs::symlink("../../solution.glsl", sandbox.path("class/h/a.frag")).unwrap();
        expected.extend([("g.frag", "error", "is a link"), ("h", "error", "")]);
    }
    let marks = mark(&sandbox, MARK);
    assert_verdicts(&marks, &expected);
    assert_contains(&marks["f"]["warnings"].to_string(), "4 links or unusable paths");
    assert!(!sandbox.text("marks/index.html").contains("CANARY"));
    assert_eq!(sandbox.list(""), [".git", "class", "marks", "solution.glsl"]);
    assert_eq!(sandbox.image("marks/a/clip.gif").width(), 32);
    assert_eq!(mark(&sandbox, &format!("{MARK} -I solution.glsl"))["b"]["verdict"], "moving");
}

#[test]
fn a_zip_past_a_limit_or_damaged_fails_alone() {
    let sandbox = Sandbox::new();
    let (good, deep) = (zip(&[("a.frag", STILL.as_bytes())]), "a/".repeat(50) + "a.frag");
    // The directory's record of the file has its unpacked size 24 bytes in.
    let resized = |size: u32| {
        let (mut zip, record) = (good.clone(), good.windows(4).position(|start| start == b"PK\x01\x02").unwrap());
        zip[record + 24..][..4].copy_from_slice(&size.to_le_bytes());
        zip
    };
    sandbox.write("class/bomb.zip", resized(3 << 30)).write("class/liar.zip", resized(9));
    sandbox.write("class/cut.zip", &good[..good.len() / 2]).write("class/deep.zip", zip(&[(&deep, b"")]));
    let nested = |depth| (1..depth).fold(good.clone(), |inner, _| zip(&[("inner.zip", &inner)]));
    sandbox.write("class/three.zip", nested(3)).write("class/four.zip", nested(4));
    let expected = [
        ("bomb", "error", "limit of 1 GiB"),
        ("liar", "error", "damaged"),
        ("cut", "error", "cannot unpack cut.zip"),
        ("deep", "error", "limit of 40 deep"),
        ("three", "still", ""),
        ("four", "error", "limit of 3 deep"),
    ];
    assert_verdicts(&mark(&sandbox, MARK), &expected);
}

#[test]
fn one_script_of_input_serves_everyone_and_a_missing_element_is_skipped() {
    let sandbox = Sandbox::new();
    let script = format!("{SQUARE} let x = 0; go.onclick = () => setInterval(() => g.fillRect(x++, 0, 1, 2), 20);");
    sandbox.write("class/a/index.html", format!("<button id=go></button>{}", page(&script)));
    sandbox.write("class/b/index.html", page(SQUARE)).write("class/all.toml", "click = '#go@0.02'");
    let marks = mark(&sandbox, &format!("{MARK} --preset class/all.toml"));
    assert_verdicts(&marks, &[("a", "moving", ""), ("b", "still", "")]);
    assert_contains(&marks["b"]["warnings"].to_string(), "#go");
}

#[test]
fn submissions_are_measured_against_the_reference_and_twins_are_marked() {
    let sandbox = Sandbox::new();
    let halves = |blue: &str| {
        format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4(step(.5, p.x / iResolution.x), 0, {blue}, 1); }}")
    };
    sandbox.write("model.frag", halves("0")).write("class/same.frag", halves("0. /* mine */"));
    sandbox.write("class/blue.frag", halves("1")).write("class/copy.frag", halves("2. - 1."));
    let marks = mark(&sandbox, &format!("{MARK} --reference model.frag"));
    // One channel of three is as far off as it can be.
    assert!((marks["blue.frag"]["difference"].as_f64().unwrap() - 100.0 / 3.0).abs() < 0.01);
    assert_eq!(marks["same.frag"]["difference"], 0.0);
    assert_eq!(
        (&marks["same.frag"]["identical_to"][0], &marks["blue.frag"]["identical_to"][0]),
        (&"reference".into(), &"copy.frag".into())
    );
    assert_contains(&sandbox.text("marks/index.html"), "33.3% from the reference");
    assert_contains(&sandbox.fails(1, &format!("{MARK} --reference none.frag")), "the reference cannot be rendered");
}

#[test]
fn names_and_messages_stay_text() {
    let sandbox = Sandbox::new();
    for name in ["=1+1", "@a;=b", "index.html.zip", "a&b #1"] {
        sandbox.write(&format!("class/{name}/index.html"), page("throw new Error('<img src=x>,\"')"));
    }
    sandbox.write("class/index.html.txt", STILL).write("class/results.csv/a.frag", STILL).fails(1, MARK);
    let mut table = csv::Reader::from_path(sandbox.path("marks/results.csv")).unwrap();
    let rows = Vec::from_iter(table.records().map(Result::unwrap));
    let names = ["'=1+1", "'@a;'=b", "a&b #1", "index.html.txt", "index.html.zip", "results.csv"];
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[0])), names);
    assert_contains(&rows[0][2], "<img src=x>,\"");
    assert!(!sandbox.text("marks/index.html").contains("<img src=x"));
}

#[test]
#[ignore = "needs Chromium and npm packages"]
fn a_copied_gallery_has_working_links_and_images_on_a_desk_and_on_a_phone() {
    let sandbox = mixed_class();
    sandbox.write("class/a&b #1%20/a.frag", MOVING).write("model.frag", STILL);
    sandbox.fails(1, &format!("{MARK} --reference model.frag"));
    std::fs::rename(sandbox.path("marks"), sandbox.path("copy")).unwrap();
    std::fs::remove_dir_all(sandbox.path("class")).unwrap();
    let script = crate::common::project("tests/cli/gallery.js");
    let run = crate::common::Run::from(
        std::process::Command::new("node").arg(script).arg(sandbox.path("copy/index.html")).output().unwrap(),
    );
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for (view, fewest_in_sight) in run.json().as_array().unwrap().iter().zip([11, 6]) {
        assert!(view["inSight"].as_u64() >= Some(fewest_in_sight) && view["overflows"] == false, "{view}");
        assert!(view["images"].as_u64() > Some(10) && view["links"].as_u64() > Some(4), "{view}");
        assert_eq!((&view["broken"], &view["errorsAlone"]), (&Value::Array(vec![]), &3.into()), "{view}");
    }
}

#[test]
fn no_student_is_lost_to_a_name_or_a_wrapper_that_only_looks_familiar() {
    let links = "<a href=ann/>ann</a> <a href=bob/>bob</a>";
    let classes: [(&[_], &[_]); 4] = [
        (&[("cs_480_1_ann.frag", STILL), ("cs_480_1_bob.frag", STILL)], &["cs_480_1_ann.frag", "cs_480_1_bob.frag"]),
        (&[("cs_480_1_ann.frag", STILL), ("cs_480_2_bob.frag", STILL)], &["cs_480_1_ann.frag", "cs_480_2_bob.frag"]),
        (
            &[("all/ann/a.frag", STILL), ("all/bob/a.frag", STILL), ("all/index.html", links)],
            &["ann", "bob", "index.html"],
        ),
        (&[("ann/hw/a.frag", STILL), ("ann/README.md", ""), ("ann/img/a.png", "")], &["ann"]),
    ];
    for (files, names) in classes {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("class/{name}"), text));
        assert_eq!(Vec::from_iter(mark(&sandbox, &format!("{MARK} --size 16")).into_keys()), names);
    }
}

#[test]
fn correct_work_is_not_marked_down_for_what_lies_beside_it_or_for_the_markers_options() {
    let sandbox = Sandbox::new();
    let files = [
        ("helper/a_noise.glsl", "// domain warping"),
        ("helper/common.frag", "float one() { return 1.; }"),
        ("helper/work.frag", MOVING),
        ("report/index.html", "<script src=https://example.org/mathjax.js></script>"),
        ("report/hw.frag", MOVING),
        ("tabs/Common.glsl", "float now(float time) { return time; }"),
        ("tabs/Image.glsl", &MOVING.replace("iTime", "now(iTime)")),
        ("tool/netlify.toml", "input = 'src'"),
        ("tool/index.html", &page(SLIDING)),
        ("roe_2_12_index.html", "<canvas id=c></canvas><script src=./js/main.js></script>"),
        ("roe_2_13_main.js", SLIDING),
        ("css/index.html", "<style>@keyframes turn {}</style>"),
        ("remote/index.html", "<canvas></canvas><script src=https://example.invalid/lib.js></script>"),
        ("channel/a.frag", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }"),
    ];
    files.iter().for_each(|(name, text)| _ = sandbox.write(&format!("class/{name}"), text));
    let moving = ["helper", "report", "tabs", "tool", "roe_2"].map(|name| (name, "moving", ""));
    let ours = [
        ("css", "unsupported", "CSS"),
        ("channel", "unsupported", "iChannel0"),
        ("remote", "unsupported", "no network"),
    ];
    let line = format!("{MARK} --size 32 --set k=1");
    assert_verdicts(&mark(&sandbox, &line), &[&moving[..], &ours].concat());

    sandbox.write("class/helper/work.frag", "void main() { oops }").fails(1, &line);
    assert_eq!(sandbox.list("marks/helper"), [""; 0]);
    sandbox.write("marks/results.csv", sandbox.text("marks/results.csv").replace("error", "fine"));
    assert_contains(&sandbox.fails(2, &line), "would be lost");
}
