//! Libraries on this machine, sketches, folders, and sources written for a bundler.

use super::*;
use crate::common::{assert_contains, project};

/// A package `hue` in `folder`, whose script and module both give `color`.
fn install(sandbox: &Sandbox, folder: &str, version: &str, color: &str) {
    let exports = r#"{".": "./src/hue.js", "./addons/*": "./extra/*"}"#;
    let manifest =
        format!(r#"{{"name": "hue", "version": "{version}", "unpkg": "dist/hue.js", "exports": {exports}}}"#);
    sandbox
        .write(&format!("{folder}/package.json"), manifest)
        .write(&format!("{folder}/dist/hue.js"), format!("var hue = '{color}';"))
        .write(&format!("{folder}/src/hue.js"), format!("export const hue = '{color}'; export class Tint {{}}"))
        .write(&format!("{folder}/extra/make.js"), "import { Tint } from 'hue'; export const tint = new Tint();");
}

fn using(address: &str) -> String {
    format!("<script src='{address}'></script>{}", flat("paint(hue)"))
}

fn module(script: &str) -> String {
    format!("{FLAT}<script type=module>{script}</script>")
}

#[track_caller]
fn color(sandbox: &Sandbox, arguments: &str) -> [u8; 3] {
    rgb(&still(sandbox, arguments), 0, 0)
}

#[test]
fn an_address_on_a_cdn_is_found_in_node_modules_above_the_page() {
    let sandbox = Sandbox::new();
    install(&sandbox, "node_modules/hue", "1.2.3", "lime");
    for address in [
        "https://cdn.jsdelivr.net/npm/hue@1.2.3/dist/hue.min.js",
        "//unpkg.com/hue@^1.1",
        "https://cdnjs.cloudflare.com/ajax/libs/hue/1.2.3/hue.js",
        "node_modules/hue/dist/hue.js",
    ] {
        assert_eq!(color(sandbox.write("a/b/index.html", using(address)), "a/b/index.html"), GREEN, "{address}");
    }
}

#[test]
fn the_version_must_be_one_that_the_address_allows() {
    let sandbox = site(&using("https://unpkg.com/hue@2/dist/hue.js"));
    install(&sandbox, "node_modules/hue", "1.2.3", "red");
    assert_contains(&sandbox.fails(1, "render index.html"), "hue 1.2.3 is installed, but is not the version");
    install(&sandbox, "shelf/hue@2.1.0", "2.1.0", "lime");
    for include in ["shelf", "shelf/hue@2.1.0"] {
        assert_eq!(color(&sandbox, &format!("index.html -I {include}")), GREEN);
    }
}

#[test]
fn a_malformed_package_json_is_named_unless_a_sound_copy_will_do() {
    for (page, folder, flags) in [
        (using("https://unpkg.com/hue@1"), "node_modules/hue/", ""),
        (using("https://cdnjs.cloudflare.com/ajax/libs/hue/1.2.3/hue.js"), "node_modules/hue-1/", ""),
        (module("import { hue } from 'hue'; paint(hue);"), "shelf/hue/", "-I shelf"),
        (module("import { hue } from 'hue'; paint(hue);"), "", ""),
    ] {
        let sandbox = site(&page);
        sandbox.write(&format!("{folder}package.json"), "{\n\"name\": \"hue\",\n}");
        let error = sandbox.fails(1, &format!("render index.html {flags}")).replace('\\', "/");
        assert_contains(&error, &format!("{folder}package.json is malformed: trailing comma at line 3"));
        install(&sandbox, "sound/hue", "1.2.3", "lime");
        assert_eq!(color(&sandbox, &format!("index.html {flags} -I sound")), GREEN, "{folder}");
    }
}

#[test]
fn a_module_is_loaded_once_however_it_is_named() {
    for (name, addon) in [
        ("hue", "hue/addons/make.js"),
        ("https://esm.sh/hue@1", "https://cdn.skypack.dev/hue@1.2/extra/make"),
        ("https://unpkg.com/hue/src/hue.js", "https://cdn.jsdelivr.net/npm/hue@1/addons/make.js/+esm"),
    ] {
        let script = format!("import {{ Tint, hue }} from '{name}'; import {{ tint }} from '{addon}';");
        let sandbox = site(&module(&format!("{script} paint(tint instanceof Tint ? hue : 'red');")));
        install(&sandbox, "node_modules/hue", "1.2.3", "lime");
        assert_eq!(color(&sandbox, "index.html"), GREEN, "{name}");
    }
}

#[test]
fn common_js_is_imported_whole_and_by_name() {
    let sandbox = site(&module("import old, { hue } from 'old'; paint(old.hue === hue ? hue : 'red');"));
    sandbox
        .write(
            "node_modules/old/package.json",
            r#"{"name": "old", "version": "1.0.0", "dependencies": {"end": "npm:tail@1"}}"#,
        )
        .write("node_modules/old/index.js", "require('fs'); exports.hue = require('./start').text + require('end');")
        .write("node_modules/old/start.json", r#"{"text": "li"}"#)
        .write("node_modules/old/node_modules/end/package.json", r#"{"name": "tail", "version": "1.0.0"}"#)
        .write("node_modules/old/node_modules/end/index.js", "module.exports = process.env.NODE_ENV && 'me';");
    assert_eq!(color(&sandbox, "index.html"), GREEN);
}

#[test]
fn a_batch_takes_no_library_from_beyond_its_reach_whatever_a_preset_says() {
    let sandbox = Sandbox::new();
    install(&sandbox, "node_modules/hue", "1.2.3", "lime");
    sandbox.write("class/index.html", using("https://unpkg.com/hue"));
    sandbox.write("class/job.toml", "input = 'index.html'\nroot = '..'\ninclude = '../node_modules'\nformat = 'png'");
    let run = sandbox.run("batch class");
    assert_contains(&(run.text() + &run.stderr), "not on this machine");
    sandbox.ok("batch class -I node_modules");
}

#[test]
fn a_package_gives_no_file_that_is_hidden_or_lies_outside_it() {
    let sandbox = Sandbox::new();
    install(&sandbox, "node_modules/hue", "1.2.3", "lime");
    sandbox.write("node_modules/hue/.own.js", "var hue = 'red';").write("own.js", "var hue = 'red';");
    for path in [".own.js", "..%2f..%2fown.js", "dist/..%5c..%5c..%5cown.js"] {
        sandbox.write("page/index.html", using(&format!("https://unpkg.com/hue/{path}")));
        sandbox.fails(1, "render page/index.html");
    }
}

#[test]
fn sources_for_vite_run_as_they_are() {
    let sandbox = site(&format!("{FLAT}<script type=module src=/src/main.js></script>"));
    let main = "import './style.css'; import { sum } from './util'; import shader from './a.glsl';
        import raw from './a.glsl?raw'; import { count } from '../data.json'; import picture from './tile.png';
        const text = await (await fetch('/note.txt')).text();
        console.log(sum, JSON.stringify([shader, raw]), count, picture.endsWith('/src/tile.png'), text, import.meta.env.BASE_URL);
        paint('lime');";
    sandbox
        .write("src/main.js", main)
        .write("src/style.css", "canvas { width: 32px }")
        .write("src/util/index.js", "export const sum = 3;")
        .write("src/a.glsl", "#include ./b;\n#include <fog>")
        .write("src/b.glsl", "float b;")
        .write("data.json", r#"{"count": 4}"#)
        .write("public/note.txt", "public");
    let log = sandbox.ok("render index.html --console -o a.png").stderr;
    assert_contains(&log, r##"3 ["float b;\n#include <fog>","#include ./b;\n#include <fog>"] 4 true public /"##);
    assert_eq!(sandbox.image("a.png").width(), 32);
    assert_contains(&sandbox.write("src/b.glsl", "#include a.glsl").fails(1, "render index.html"), "includes itself");
}

#[test]
fn typescript_and_unbuilt_bundles_are_told_to_be_built() {
    for html in
        [&module("import './main'"), "<script type=module src=main.ts></script>", &using("dist/bundle.js"), "<canvas>"]
    {
        let sandbox = site(html);
        sandbox.write("main.ts", "let a: number;").write("package.json", r#"{"scripts": {"build": "webpack"}}"#);
        assert_contains(&sandbox.fails(1, "render index.html"), "build it first");
    }
}

#[test]
fn paths_stop_at_the_root_of_the_site() {
    for reference in ["../js/hue.js", "../../../js/hue.js", "/js/hue.js", "/published/here/js/hue.js"] {
        let sandbox = Sandbox::new();
        sandbox.write("site/index.html", using(reference)).write("site/js/hue.js", "var hue = 'lime';");
        assert_eq!(color(&sandbox, "site/index.html"), GREEN, "{reference}");
    }
}

#[test]
fn a_repository_lends_styles_shaders_and_models_but_not_settings() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "").write("shared/style.css", "canvas { width: 32px }");
    let page = |file: &str| {
        let script = format!("fetch('../{file}').then((it) => it.text()).then(paint)");
        sandbox
            .write(file, "lime")
            .write("hw/index.html", format!("<link rel=stylesheet href=../shared/style.css>{}", flat(&script)))
    };
    for file in ["shared/a.frag", "shared/a.obj", "shared/a.ttf", "models/a.json"] {
        let image = still(page(file), "hw/index.html");
        assert_eq!((rgb(&image, 0, 0), image.width()), (GREEN, 32), "{file}");
    }
    for file in ["keys.json", "Cargo.toml", "marks.csv"] {
        assert_contains(&page(file).fails(1, "render hw/index.html"), "--root");
    }
}

#[test]
fn a_folder_runs_its_own_page_and_not_a_librarys_example() {
    let sandbox = Sandbox::new();
    for other in ["node_modules/a/index.html", "__MACOSX/index.html", "lib/index.html", "examples/index.html"] {
        sandbox.write(&format!("hw.3/{other}"), flat("paint('red')"));
    }
    sandbox.write("hw.3/index.html", "<a href=src/work.html>my work</a>").write("hw.3/lib/hue.js", "var hue = 'lime';");
    sandbox.write("hw.3/src/work.html", using("../lib/hue.js"));
    assert_contains(&sandbox.ok("render hw.3/ --format png").stderr, "work.html");
    assert_eq!(rgb(&sandbox.image("output/hw.3.png"), 0, 0), GREEN);
    assert_contains(&sandbox.write("empty/notes.txt", "").fails(2, "render empty"), "no page or sketch");
}

#[test]
fn a_script_runs_in_the_page_that_loads_it() {
    let sandbox = site(&using("js/my%20hue.js"));
    assert_eq!(color(sandbox.write("js/my hue.js", "var hue = 'lime';"), "'js/my hue.js'"), GREEN);
    assert_contains(&sandbox.write("lone.js", "var hue;").fails(2, "render lone.js"), "not a p5.js sketch");
}

fn npm() -> String {
    format!("-I '{}'", project("node_modules").display())
}

#[test]
#[ignore = "needs npm packages"]
fn a_sketch_runs_in_the_p5_that_it_was_written_for() {
    let draw =
        "function draw() { background('blue'); noStroke(); fill('lime'); rect(frameCount < 30 ? 0 : 20, 0, 20, 20); }";
    for (setup, version) in [("function preload() {} \nfunction setup()", "1."), ("async function setup()", "2.")] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "my sketch.js",
            format!("{setup} {{ createCanvas(40, 20); console.log('p5', p5.VERSION); }}\n{draw}"),
        );
        let log = sandbox.ok(&format!("render 'my sketch.js' {} --console --start 1 -o a.png", npm())).stderr;
        assert_contains(&log, &format!("console: p5 {version}"));
        let image = sandbox.image("a.png");
        assert_eq!((image.dimensions(), rgb(&image, 10, 10), rgb(&image, 30, 10)), ((40, 20), BLUE, GREEN));
    }
}

#[test]
#[ignore = "needs npm packages"]
fn p5_is_imported_by_name_and_draws_in_3d() {
    let sandbox = Sandbox::new();
    let sketch = "import p5 from 'p5';
        new p5((p) => { p.setup = () => p.createCanvas(40, 40, p.WEBGL);
        p.draw = () => { p.background('blue'); p.noStroke(); p.fill('lime'); p.box(16); }; });";
    let image = still(sandbox.write("work/sketch.js", sketch), &format!("work {} --start 0.1", npm()));
    assert_eq!((rgb(&image, 20, 20), rgb(&image, 1, 1)), (GREEN, BLUE));
}

#[test]
#[ignore = "needs npm packages"]
fn three_and_its_addons_come_from_a_cdn_or_by_name() {
    let scene = "<script type=module>import * as THREE from 'three';
        import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
        const renderer = new THREE.WebGLRenderer(), scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera();
        renderer.setSize(40, 40); document.body.append(renderer.domElement); camera.position.z = 3;
        new OrbitControls(camera, renderer.domElement).update();
        scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: 'lime' })));
        renderer.render(scene, camera);</script>";
    let map = r#"<script type=importmap>{"imports": {"three": "https://unpkg.com/three/build/three.module.js",
        "three/addons/": "https://unpkg.com/three/examples/jsm/"}}</script>"#;
    for map in [map, ""] {
        let image = picture(&format!("{map}<body>{scene}"), &npm());
        assert_eq!((rgb(&image, 20, 20), rgb(&image, 1, 1)), (GREEN, BLACK));
    }
}

#[test]
#[ignore = "needs npm packages"]
fn p5_2_writes_in_a_loaded_font_with_no_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ttf", std::fs::read(project("fonts/DejaVuSansMono-ascii.ttf")).unwrap());
    let sketch =
        "async function setup() { createCanvas(40, 20); textFont(await loadFont('a.ttf'), 20); text('i', 9, 18);
        console.log(Math.round(drawingContext.measureText('iiiii').width)); }";
    let run = sandbox.write("sketch.js", sketch).ok(&format!("render sketch.js {} --console -o a.png", npm()));
    assert_contains(&run.stderr, "console: 60");
    assert!(!run.stderr.contains("warning") && !run.stderr.contains("brings no font"), "{}", run.stderr);
}
