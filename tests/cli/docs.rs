//! Holds the manual against the program.
//!
//! Each page is followed from the top, in a folder of its own:
//!
//! | On the page | Here |
//! |---|---|
//! | A fence with a name after its language | Is saved under that name. A `toml` one must be a valid preset |
//! | `sh`, `sh fails` | Its commands run, and must exit with 0, or with 1 |
//! | `text printed` | The commands before it printed each of its lines |
//! | An image in `pictures/PAGE/` | Is the one whose path ends so, among those that the commands wrote |

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fragreel::Job;
use fragreel::source::Files;
use regex_lite::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use crate::common::{PROGRAM, Run, Sandbox, assert_contains, project, words};

const SHADER: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, .5 + .5 * sin(iTime), 1); }";
const HTML: &str =
    "<canvas id=c width=64 height=64></canvas><script>c.getContext('2d').fillRect(8, 8, 16, 16)</script>";

struct Page {
    path: PathBuf,
    text: String,
}

struct Fence<'a> {
    language: &'a str,
    name: &'a str,
    body: &'a str,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap().replace('\r', ""), path }
    }

    fn all() -> Vec<Self> {
        let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
        let docs = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
        docs.chain(["README.md", "CHANGELOG.md"].map(project)).map(Self::read).collect()
    }

    fn fences(&self) -> impl Iterator<Item = Fence<'_>> {
        self.text.split("\n```").skip(1).step_by(2).map(|fence| {
            let (heading, body) = fence.split_once('\n').unwrap();
            let (language, name) = heading.split_once(' ').unwrap_or((heading, "unnamed"));
            Fence { language, name, body }
        })
    }

    fn prose(&self) -> String {
        self.text.split("\n```").step_by(2).collect()
    }

    fn links(&self) -> Vec<String> {
        found(r"\]\(([^):]+)\)", &self.prose())
    }

    /// As GitHub names its headings.
    fn anchors(&self) -> Vec<String> {
        let anchor = |heading: &String| {
            let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
            kept.collect::<String>().to_lowercase().replace(' ', "-")
        };
        found(r"(?m)^#+ (.*)", &self.prose()).iter().map(anchor).collect()
    }
}

/// The first group of each match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|groups| groups[1].to_owned()).collect()
}

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

/// Stands in for the reader's own files.
fn provide(sandbox: &Sandbox, line: &str) {
    let words = words(line);
    for (flag, word) in words.iter().zip(&words[1..]).filter(|(flag, _)| !["-o", ">", "--entry"].contains(flag)) {
        let name = word.rsplit('=').next().unwrap();
        if sandbox.path(name).exists() {
            continue;
        }
        match name.rsplit('.').next() {
            Some("frag" | "glsl") => drop(sandbox.write(name, SHADER)),
            Some("html") => drop(sandbox.write(name, HTML)),
            Some("png") if *flag == "--texture" => drop(sandbox.ok(&format!("render gradient --size 8 -o {name}"))),
            Some("class") => drop(sandbox.write("class/alice/hw3/rings.frag", SHADER)),
            _ => {}
        }
    }
}

fn run(sandbox: &Sandbox, line: &str) -> Run {
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let path = std::env::join_paths([Path::new(PROGRAM).parent().unwrap().to_owned()].into_iter().chain(folders));
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    cfg_select! {
        windows => { std::os::windows::process::CommandExt::raw_arg(shell.arg("/c"), line); }
        _ => { shell.args(["-c", line]); }
    }
    Run::from(shell.env("PATH", path.unwrap()).current_dir(sandbox.path("")).output().unwrap())
}

fn needs_another_program(line: &str) -> bool {
    ["parallel ", ".webm", ".mov"].iter().any(|sign| line.contains(sign))
}

/// How many commands it ran.
fn follow(page: &Page, has_other_programs: bool) -> usize {
    let (sandbox, mut commands, mut printed) = (Sandbox::new(), 0, String::new());
    for file in files_under(&project("presets")).filter(|_| page.text.contains("presets/")) {
        sandbox.write(file.strip_prefix(project("")).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    for Fence { language, name, body } in page.fences() {
        match (language, name) {
            ("sh", _) => {
                printed.clear();
                let is_ours = |line: &&str| line.trim_start_matches("parallel ").starts_with("fragreel ");
                for line in
                    body.lines().filter(is_ours).filter(|line| has_other_programs || !needs_another_program(line))
                {
                    provide(&sandbox, line);
                    let run = run(&sandbox, line);
                    printed += &(run.text() + &run.stderr);
                    // The preview's own tests give it a terminal; here its arguments are checked.
                    let is_fine =
                        run.status == Some((name == "fails").into()) || run.stderr.contains("needs a terminal");
                    assert!(is_fine, "{}: {line}\n{printed}", page.path.display());
                    commands += 1;
                }
            }
            ("text", "printed") => body.lines().for_each(|line| assert_contains(&printed, line.trim())),
            _ => drop(sandbox.write(name, body)),
        }
        if language == "toml" && name != "Cargo.toml" {
            Job::from_preset(sandbox.path(name), &Files::default())
                .unwrap_or_else(|error| panic!("{}: {error}", page.path.display()));
        }
    }
    check_pictures(page, &sandbox);
    commands
}

fn check_pictures(page: &Page, sandbox: &Sandbox) {
    let folder = format!("pictures/{}/", page.path.file_stem().unwrap().display());
    for link in page.links() {
        let Some(ending) = link.strip_prefix(&folder) else { continue };
        let made =
            files_under(&sandbox.path("")).find(|file| file.to_str().unwrap().replace('\\', "/").ends_with(ending));
        let (made, shown) = (made.unwrap_or_else(|| panic!("no command makes {link}")), project("docs").join(&link));
        if std::env::var_os("FRAGREEL_UPDATE").is_some() {
            fs::create_dir_all(shown.parent().unwrap()).unwrap();
            fs::copy(&made, &shown).unwrap();
        }
        let compared = sandbox.command("diff").args([shown, made]).output().unwrap();
        assert!(compared.status.success(), "docs/{link} is out of date: run this test with FRAGREEL_UPDATE=1");
    }
}

#[test]
fn the_manual_shows_what_its_commands_do() {
    assert!(Page::all().iter().map(|page| follow(page, false)).sum::<usize>() > 20);
}

#[test]
#[ignore = "needs ffmpeg and GNU parallel"]
fn commands_that_use_other_programs_work_too() {
    let pages = Page::all().into_iter().filter(|page| page.fences().any(|fence| needs_another_program(fence.body)));
    assert!(pages.map(|page| follow(&page, true)).sum::<usize>() > 0);
}

/// cmd has neither single quotes nor comments, and each shell continues a line in its own way.
#[test]
fn commands_are_written_for_any_shell() {
    for page in Page::all() {
        let fenced = page.fences().filter(|fence| fence.language == "sh").flat_map(|fence| fence.body.lines());
        let inline = found(r"`((?:fragreel |--)[^`]*)`", &page.prose());
        for command in fenced.chain(inline.iter().map(String::as_str)) {
            let unquoted: String = command.split('"').step_by(2).collect();
            let is_plain = !unquoted.contains(['\'', '#', ';', '$']) && !command.ends_with('\\');
            assert!(is_plain, "{}: {command}", page.path.display());
        }
    }
}

/// Those of every table in a JSON Schema.
fn keys(schema: &Value) -> Vec<&String> {
    let own = schema["properties"].as_object().into_iter().flat_map(|table| table.keys());
    let parts = schema.as_object().into_iter().flat_map(|fields| fields.values());
    own.chain(parts.chain(schema.as_array().into_iter().flatten()).flat_map(keys)).collect()
}

#[test]
fn every_flag_and_key_is_documented() {
    let sandbox = Sandbox::new();
    let pages = Page::all().into_iter().filter(|page| page.path.starts_with(project("docs")));
    let manual: String = pages.map(|page| page.text).collect();
    let commands = found(r"(?m)^  ([a-z]+)  ", &sandbox.ok("--help").text());
    let help: String = commands.iter().map(|command| sandbox.ok(&format!("help {command}")).text()).collect();
    let flags = BTreeSet::from_iter(found(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", &help));
    let written = BTreeSet::from_iter(found(r"(--[a-z-]+)", &manual));
    assert!(flags.len() > 50, "{help}");
    assert_eq!(flags.difference(&written).collect::<Vec<_>>(), [] as [&String; 0]);

    for key in keys(&sandbox.ok("schema").json()) {
        let spellings = [format!("`{key}`"), format!("`[{key}]`"), format!("{key} = ")];
        assert!(flags.contains(&format!("--{key}")) || spellings.iter().any(|text| manual.contains(text)), "{key}");
    }
}

#[test]
fn links_lead_to_a_file_and_its_heading() {
    for page in Page::all() {
        for link in page.links() {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
            let is_there =
                target.exists() && (anchor.is_empty() || Page::read(target).anchors().contains(&anchor.into()));
            assert!(is_there, "{}: {link}", page.path.display());
        }
    }
}
