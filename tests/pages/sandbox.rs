//! A page is untrusted: what it may read, and that it reaches nothing else.

use std::net::TcpListener;

use super::*;
use crate::common::assert_contains;

const SECRET: &str = "hunter2";

/// `class/alice` is the page's folder.
fn class(html: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["class/marks.txt", "class/marks.js", "class/alice/.env", "class/alice/.private/notes.js"] {
        sandbox.write(name, format!("console.log('{SECRET}'); paint('lime');"));
    }
    sandbox.write("class/alice/index.html", html);
    sandbox
}

fn fetching(reference: &str) -> String {
    flat(&format!("fetch('{reference}').then((r) => r.text()).then(console.log).catch(() => {{}}); paint('red');"))
}

fn running(reference: &str) -> String {
    format!("{FLAT}<script src='{reference}'></script>")
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cause: &str) {
    let error = sandbox.fails(1, "render class/alice/index.html --console");
    assert_contains(&error, cause);
    assert!(!error.contains(SECRET), "{error}");
}

#[test]
fn nothing_outside_the_root_is_read_by_any_route() {
    for reference in ["../marks.js", "%2e%2e/marks.js", "..%2fmarks.js", "sub/../../marks.js", "../absent.js"] {
        for html in [
            fetching(reference),
            running(reference),
            format!("<script type=module>import('./{reference}')</script>"),
            flat(&format!("const image = new Image(); image.onload = paint; image.src = '{reference}';")),
        ] {
            assert_refused(&class(&html), "--root");
        }
    }
    let sandbox = class("");
    let address = url::Url::from_file_path(sandbox.path("class/marks.txt")).unwrap();
    assert_refused(sandbox.write("class/alice/index.html", fetching(address.as_str())), "--root");
}

#[test]
fn root_widens_what_is_read() {
    assert_eq!(rgb(&still(&class(&running("../marks.js")), "class/alice/index.html --root class"), 0, 0), GREEN);
}

#[test]
fn hidden_files_are_not_read() {
    for html in [fetching(".env"), fetching("%2Eenv"), running(".private/notes.js")] {
        assert_refused(&class(&html), "hidden");
    }
}

/// On Windows, making a link needs a privilege.
#[cfg(unix)]
#[test]
fn links_lead_nowhere_that_a_name_could_not() {
    for (target, reference, cause) in
        [("../marks.txt", "link", "--root"), ("..", "link/marks.txt", "--root"), (".env", "link", "hidden")]
    {
        let sandbox = class(&fetching(reference));
        std::os::unix::fs::symlink(target, sandbox.path("class/alice/link")).unwrap();
        assert_refused(&sandbox, cause);
    }
    let sandbox = class("");
    std::fs::remove_file(sandbox.path("class/alice/index.html")).unwrap();
    std::os::unix::fs::symlink("../marks.txt", sandbox.path("class/alice/index.html")).unwrap();
    assert_refused(&sandbox, "--root");
}

#[test]
fn a_repository_shares_its_scripts_and_nothing_else() {
    let in_repository = |html: &str| {
        let sandbox = class(html);
        sandbox
            .write("class/.git/HEAD", "")
            .write("class/bob/.git/HEAD", "")
            .write("class/bob/own.js", "paint('red');");
        sandbox
    };
    assert_eq!(rgb(&still(&in_repository(&running("../marks.js")), "class/alice/index.html"), 0, 0), GREEN);
    for html in [fetching("../marks.js"), running("../marks.txt"), running("../bob/own.js"), fetching("../.git/HEAD")] {
        assert_refused(&in_repository(&html), "--root");
    }
}

#[test]
fn a_shader_includes_no_file() {
    let sandbox = class("");
    let script = format!(
        "const gl = c.getContext('webgl'), shader = gl.createShader(gl.VERTEX_SHADER);
        gl.shaderSource(shader, '#extension GL_GOOGLE_include_directive : enable\\n#include \"' + {:?} + '\"\\nvoid main() {{}}');
        gl.compileShader(shader); console.log(gl.getShaderInfoLog(shader));",
        sandbox.path("class/marks.txt")
    );
    assert_refused(
        sandbox.write("class/alice/index.html", format!("<canvas id=c></canvas><script>{script}</script>")),
        "#include",
    );
}

#[test]
fn a_page_has_no_network_and_writes_nothing() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    let sandbox = site(&flat(&format!(
        "fetch('http://{address}/').catch(() => paint('lime')); new WebSocket('ws://{address}/');
        fetch('written.txt', {{ method: 'PUT', body: 'x' }}); localStorage.setItem('a', 'b');
        console.log(typeof std, typeof os, typeof native, typeof require);"
    )));
    assert_contains(
        &sandbox.ok("render index.html --console -o a.png").stderr,
        "undefined undefined undefined undefined",
    );
    assert_eq!(rgb(&sandbox.image("a.png"), 0, 0), GREEN);
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    assert_eq!(sandbox.list("."), ["a.png", "index.html"]);
}

#[test]
fn the_browsers_own_modules_cannot_be_imported() {
    assert_refused(&class("<script type=module>import 'fragreel:native.js';</script>"), "no import map names");
}
