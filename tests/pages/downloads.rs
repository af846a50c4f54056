//! Consent, the cache and the limits of downloads. No test reaches a host but its own mirror.

use super::*;
use crate::common::assert_contains;
use crate::mirror::{Answer, Mirror};

const ADDRESS: &str = "https://cdnjs.cloudflare.com/ajax/libs/hue/1.2.3/hue.js";
const PATH: &str = "cdnjs.cloudflare.com/ajax/libs/hue/1.2.3/hue.js";
const RENDER: &str = "render index.html -o a.png";
const DOWNLOAD: &str = "render index.html -o a.png --download";

fn library() -> Answer {
    Answer::File("var hue = 'lime';".into())
}

fn page(address: &str) -> Sandbox {
    site(&format!("<script src='{address}'></script>{}", flat("paint(hue)")))
}

#[test]
fn nothing_is_asked_of_the_network_without_consent_and_a_preset_cannot_give_it() {
    let (mirror, sandbox) = (Mirror::new(vec![(PATH, library())]), page(ADDRESS));
    let error = mirror.run(&sandbox, 1, RENDER);
    for part in [ADDRESS, "--download", "npm install hue@1.2.3"] {
        assert_contains(&error, part);
    }
    sandbox.write("job.toml", "input = 'index.html'\ndownload = true");
    assert_contains(&mirror.run(&sandbox, 2, "render job.toml"), "unknown key `download`");
    assert!(mirror.requests().is_empty());
}

#[test]
fn a_download_is_made_once_and_again_only_if_its_copy_is_damaged() {
    let (mirror, sandbox) = (Mirror::new(vec![(PATH, library())]), page(&ADDRESS.replace("https:", "")));
    mirror.run(&sandbox, 0, DOWNLOAD);
    assert_eq!(mirror.requests(), [format!("GET /{PATH}")]);
    for line in [RENDER, DOWNLOAD, "batch index.html --format png"] {
        mirror.run(&sandbox, 0, line);
    }
    assert_eq!((rgb(&sandbox.image("a.png"), 0, 0), mirror.requests().len()), (GREEN, 0));

    let copy = format!(".cache/libraries/{}", sandbox.list(".cache/libraries")[0]);
    sandbox.write(&copy, sandbox.text(&copy).replace("lime", "blue"));
    assert_contains(&mirror.run(&sandbox, 1, RENDER), "--download");
    mirror.run(&sandbox, 0, DOWNLOAD);
    assert_eq!(rgb(&sandbox.image("a.png"), 0, 0), GREEN);
}

#[test]
fn a_batch_redoes_a_page_that_drew_without_its_library_once_it_may_download() {
    let mirror = Mirror::new(vec![(PATH, library())]);
    let sandbox = site(&format!("<script src={ADDRESS}></script>{}", flat("paint(window.hue ?? 'red')")));
    for (flag, color) in [("", RED), ("--download", GREEN)] {
        mirror.run(&sandbox, 0, &format!("batch index.html --format png {flag}"));
        assert_eq!(rgb(&sandbox.image("output/index.png"), 0, 0), color);
    }
}

#[test]
fn a_google_font_is_needed_only_by_a_canvas_that_writes_in_it() {
    let link = "<link rel=stylesheet href='https://fonts.googleapis.com/css2?family=Big+Caps:wght@400'>";
    let (mirror, page) = (Mirror::new(vec![]), |font: &str| {
        site(&(link.to_owned() + &flat(&format!("g.font = '9px {font}'; g.fillText('a', 1, 9)"))))
    });
    assert_eq!(mirror.run(&page("serif"), 0, RENDER), "");
    assert_contains(&mirror.run(&page("Big Caps"), 0, RENDER), "--download");

    let sheet = "@font-face { font-family: 'Big Caps'; src: url(https://fonts.gstatic.com/s/a.ttf) }";
    let mirror = Mirror::new(vec![("fonts.googleapis.com/css2?family=Big+Caps:wght@400", Answer::File(sheet.into()))]);
    for (font, requests) in [("serif", 1), ("Big Caps", 2)] {
        mirror.run(&page(font), 0, DOWNLOAD);
        assert_eq!(mirror.requests().len(), requests, "{font}");
    }
}

#[test]
fn a_bare_import_is_downloaded_at_the_projects_version_and_is_then_offline() {
    let mirror = Mirror::new(vec![
        ("cdn.jsdelivr.net/npm/hue@1.x/package.json", Answer::File(r#"{"name": "hue", "version": "1.4.0"}"#.into())),
        ("cdn.jsdelivr.net/npm/hue@1.4.0/index.js", Answer::File("export { hue } from './parts';".into())),
        ("cdn.jsdelivr.net/npm/hue@1.4.0/parts/index.js", Answer::File("export const hue = 'lime';".into())),
    ]);
    let sandbox = site(&format!("{FLAT}<script type=module>import {{ hue }} from 'hue'; paint(hue);</script>"));
    sandbox.write("package.json", r#"{"dependencies": {"hue": "1.x"}}"#);
    mirror.run(&sandbox, 0, DOWNLOAD);
    mirror.requests();
    mirror.run(&sandbox, 0, RENDER);
    assert_eq!((rgb(&sandbox.image("a.png"), 0, 0), mirror.requests().len()), (GREEN, 0));
}

#[test]
fn only_the_listed_hosts_are_asked_even_by_a_redirect() {
    let mirror = Mirror::new(vec![
        ("threejs.org/moved.js", Answer::Redirect(ADDRESS)),
        ("threejs.org/away.js", Answer::Redirect("https://elsewhere.invalid/hue.js")),
        ("threejs.org/plain.js", Answer::Redirect("http://threejs.org/moved.js")),
        ("threejs.org/circle.js", Answer::Redirect("circle.js")),
        (PATH, library()),
    ]);
    mirror.run(&page("https://threejs.org/moved.js"), 0, DOWNLOAD);
    mirror.requests();
    for (address, cause, requests) in [
        ("https://elsewhere.invalid/hue.js", "--map", 0),
        ("https://threejs.org.invalid/hue.js", "--map", 0),
        ("https://threejs.org/away.js", "it leads to https://elsewhere.invalid", 1),
        ("https://threejs.org/plain.js", "it leads to http://", 1),
        ("https://threejs.org/circle.js", "redirected more than 5 times", 6),
    ] {
        assert_contains(&mirror.run(&page(address), 1, DOWNLOAD), cause);
        assert_eq!(mirror.requests().len(), requests, "{address}");
    }
}

#[test]
fn a_failed_or_endless_download_leaves_nothing_in_the_cache() {
    for (answer, cause) in [(Answer::Status(503), "503"), (Answer::Endless, "limit of 64 MiB")] {
        let sandbox = page(ADDRESS);
        assert_contains(&Mirror::new(vec![(PATH, answer)]).run(&sandbox, 1, DOWNLOAD), cause);
        assert!(!sandbox.path(".cache").exists());
    }
}

#[test]
fn a_caller_learns_which_addresses_were_needed() {
    let address = "https://threejs.org/in-nobodys-cache.js";
    let sandbox = page(address);
    let job = fragreel::Job { input: Some(sandbox.path("index.html")), ..Default::default() };
    assert_eq!(job.open(&fragreel::Host::default()).err().unwrap().needs(), [address]);
}

/// Wine has no pseudo-terminal to answer in.
#[cfg(unix)]
#[test]
fn a_terminal_is_asked_once_even_for_a_whole_class() {
    use std::io::{Read, Write};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    let other = "threejs.org/other.js";
    let mirror = Mirror::new(vec![(PATH, library()), (other, Answer::File(String::new()))]);
    let html = format!("<script src={ADDRESS}></script><script src=//{other}></script>{}", flat("paint(hue)"));
    let class = "batch class --submissions --threads 1";
    for (line, answer, requests) in [(RENDER, "\n", 0), (RENDER, "y\n", 2), (class, "\n", 0), (class, "y\n", 2)] {
        let sandbox = site(&html);
        sandbox.write("class/a/index.html", &html).write("class/b/index.html", &html);
        let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(common::PROGRAM);
        command.args(line.split(' '));
        command.cwd(sandbox.path(""));
        command.env("FRAGREEL_CACHE", sandbox.path(".cache"));
        command.env("FRAGREEL_MIRROR", &mirror.address);
        let mut program = terminal.slave.spawn_command(command).unwrap();
        drop(terminal.slave);
        let mut keys = terminal.master.take_writer().unwrap();
        keys.write_all(answer.as_bytes()).unwrap();
        let mut screen = Vec::new();
        _ = terminal.master.try_clone_reader().unwrap().read_to_end(&mut screen);
        let screen = String::from_utf8_lossy(&screen);
        assert_contains(&screen, ADDRESS);
        assert_eq!(screen.matches("[y/N]").count(), 1, "{screen}");
        let (has_passed, is_class) = (program.wait().unwrap().success(), line == class);
        assert_eq!((has_passed, mirror.requests().len()), (requests > 0 && !is_class, requests));
        if is_class {
            assert_contains(&screen, if requests > 0 { "2 blank" } else { "2 unsupported" });
        }
    }
}
