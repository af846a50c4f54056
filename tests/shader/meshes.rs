use crate::common::{Sandbox, assert_contains, project};
use crate::{frame, reds};

const WHITE: &str = "void main() { gl_FragColor = vec4(1); }";

/// A preset for a picture of 100x100, seen from 4 away with a field of view that spans 8 units there.
fn scene(fragment: &str, mesh: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let preset = format!("input = 'a.frag'\nsize = '100x100'\n[mesh]\ncamera = [0, 0, 4]\nfov = 90\n{mesh}");
    sandbox.write("a.frag", fragment).write("a.toml", preset);
    sandbox
}

/// In pixels.
fn area(sandbox: &Sandbox, arguments: &str) -> f32 {
    reds(&frame(sandbox, &format!("a.toml {arguments}"))).into_iter().map(|level| f32::from(level) / 255.0).sum()
}

#[test]
fn shapes_cover_what_perspective_says_and_face_outwards() {
    // A unit at distance d is 50 / d pixels. A sphere's outline has the radius r / sqrt(d² - r²).
    for (shape, expected) in
        [("plane", 25.0 * 25.0), ("cube", 10_000.0 / 9.0), ("sphere", std::f32::consts::PI * 2500.0 / 15.0)]
    {
        let covered = area(&scene(WHITE, &format!("shape = '{shape}'\ncull = 'back'")), "");
        assert!((covered / expected - 1.0).abs() < 0.02, "{shape}: {covered}, not {expected}");
    }
    assert_eq!(area(&scene(WHITE, "shape = 'plane'\ncull = 'front'"), ""), 0.0);
}

#[test]
fn a_preset_may_give_a_shape_alone_as_the_flag_does() {
    let sandbox = scene("void main() { gl_FragColor = vec4(1); }", "shape = 'cube'");
    sandbox.write("b.toml", "extends = 'a.toml'\nmesh = 'sphere'");
    assert_eq!(frame(&sandbox, "b.toml"), frame(&sandbox, "a.toml --mesh sphere"));
    assert_ne!(frame(&sandbox, "b.toml"), frame(&sandbox, "a.toml"));
}

#[test]
fn the_nearest_face_is_seen_and_its_normal_points_at_the_camera() {
    let text = "varying vec3 vNormal; void main() { gl_FragColor = vec4(gl_FrontFacing, vNormal.z, 0, 1); }";
    for shape in ["sphere", "cube", "torus"] {
        let [is_front, facing, ..] = frame(&scene(text, &format!("shape = '{shape}'")), "a.toml")[50 * 100 + 50];
        assert!(is_front == 255 && facing > 250, "{shape}: {is_front} {facing}");
    }
}

#[test]
fn a_spin_turns_the_mesh_and_gives_the_clip_its_period() {
    let sandbox = scene(WHITE, "shape = 'plane'\nspin = [0, 180, 0]");
    assert_eq!(area(&sandbox, "--start 0.5"), 0.0);
    assert_eq!(sandbox.ok("render a.toml --size 1x1 --fps 10 --format raw -o -").stdout.len(), 20 * 4);
}

#[test]
fn an_obj_as_people_save_it_is_fitted_and_gets_normals() {
    let sandbox =
        scene("varying vec3 vNor; void main() { gl_FragColor = vec4(vNor.z); }", "shape = 'Ö model.OBJ'\nradius = 2");
    let square = "\u{feff}# a square\r\nmtllib absent.mtl\r\nusemtl paint\r\nv 10 0 0\r\nv 16 0 0\r\nv 16 6 0\r\nv 10 6 0\r\nf -4 -3 -2 -1\r\n";
    sandbox.write("Ö model.OBJ", square);
    assert!((area(&sandbox, "") / 1250.0 - 1.0).abs() < 0.02);
    for (text, cause) in [
        ("v 0 0 0\nf 1 2 9", "model.OBJ"),
        ("solid stl", "no faces"),
        ("v 0 nan 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "finite"),
    ] {
        assert_contains(&sandbox.write("Ö model.OBJ", text).fails(1, "render a.toml"), cause);
    }
}

#[test]
fn a_vertex_shader_gets_the_usual_names_or_the_presets() {
    let three = "void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position * 2., 1); }";
    let own = "attribute vec3 where; uniform mat4 all; void main() { gl_Position = all * vec4(where * 2., 1); }";
    let sandbox = scene(WHITE, "shape = 'plane'");
    assert_eq!(area(sandbox.write("a.vert", three), "--vertex a.vert"), 2500.0);
    assert_contains(&sandbox.write("a.vert", own).fails(1, "render a.toml --vertex a.vert"), "[mesh.names]");
    let renamed = scene(WHITE, "shape = 'plane'\nnames = { where = 'position', all = 'model-view-projection' }");
    assert_eq!(area(renamed.write("a.vert", own), "--vertex a.vert"), 2500.0);
}

#[test]
fn a_vertex_shader_without_a_mesh_gets_a_plane_that_fills_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.vert",
        "attribute vec3 aPos; varying float x; void main() { x = aPos.x; gl_Position = vec4(aPos, 1); }",
    );
    sandbox.write("a.frag", "varying float x; void main() { gl_FragColor = vec4(vec3(x + 1.) * 100. / 255., 1); }");
    assert_eq!(reds(&frame(&sandbox, "a.frag --vertex a.vert --size 2x1")), [50, 150]);
    assert_eq!(reds(&frame(&sandbox, "a.frag --size 2x1")), [50, 150], "it is found by its name");
    assert_contains(&sandbox.write("b.frag", sandbox.read("a.frag")).fails(1, "render b.frag"), "--vertex");
}

#[test]
fn absurd_meshes_are_refused() {
    for key in ["segments = [100000, 100000]", "segments = [0, 4]", "radius = nan", "spin = [inf, 0, 0]"] {
        assert_contains(&scene(WHITE, key).fails(2, "render a.toml"), key.split(' ').next().unwrap());
    }
}

#[test]
fn the_matcap_image_is_the_one_that_its_preset_renders() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("render '{}' -o copper.png", project("presets/copper.toml").display()));
    assert!(sandbox.image("copper.png") == image::open(project("presets/copper.png")).unwrap().into_rgba8());
}

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";

#[test]
fn an_obj_may_have_comments_continued_lines_weights_and_any_kind_of_corner() {
    let sandbox = scene(WHITE, "shape = 'a.obj'\nradius = 2");
    let expected = area(sandbox.write("a.obj", format!("{SQUARE}f 1 2 3 4")), "");
    for text in [
        "v -1 -1 0 1 # weight\nv\t1 -1 \\\n 0\nv 1 1 0\nv -1 1 0\nv 9 9 9\nl 1 5\nf 1 2 \\\r\n3 4 # front".to_owned(),
        format!("f 1/1 2//1 3/1/1 4/\r{SQUARE}vt .5\nvn -nan 0 1\ng a b\ns off\nvp 1 2\nusemtl #1"),
    ] {
        assert_eq!(area(sandbox.write("a.obj", &text), ""), expected, "{text}");
    }
    // A dart, which a fan from its first corner would fill in.
    let dart = area(sandbox.write("a.obj", format!("{SQUARE}v 0 0 0\nf 4 1 2 3 5")), "");
    assert!((dart / expected - 0.75).abs() < 0.03, "{dart}");
}

#[test]
fn a_damaged_obj_is_refused_at_its_line() {
    let sandbox = scene(WHITE, "shape = 'a.obj'");
    for (line, cause) in [
        ("f 1 2 9", "`v` 9, and the file has 4"),
        ("f 1/3 2 3", "`vt` 3"),
        ("f 0 1 2", "count from 1"),
        ("f -5 1 2", "count from 1"),
        ("f 1 2", "three corners"),
        ("v 1,5 2 3", "comma"),
        ("v 1 2", "3 numbers"),
        (&format!("f {}", "1 2 4 3 2 ".repeat(5000)), "limit of 1024"),
    ] {
        let error = sandbox.write("a.obj", format!("{SQUARE}{line}")).fails(1, "render a.toml");
        ["a.obj:5:", cause].iter().for_each(|part| assert_contains(&error, part));
    }
}

#[test]
fn smoothing_groups_decide_computed_normals() {
    let sandbox = scene("varying vec3 vNor; void main() { gl_FragColor = vec4(vNor.z); }", "shape = 'a.obj'");
    let roof = "v -1 -1 0\nv 0 -1 1\nv 0 1 1\nv -1 1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3 4\nf 2 5 6 3";
    let brightest = |group| {
        sandbox.write("a.obj", format!("s {group}\n{roof}"));
        reds(&frame(&sandbox, "a.toml --size 40x40")).into_iter().max().unwrap()
    };
    assert!(brightest("off") == 180 && brightest("1") > 230);
}

#[test]
fn tangents_follow_the_texture_coordinates() {
    let text = "varying vec4 vTangent; varying mat3 vTBN; void main() { gl_FragColor = vec4(vTangent.y, -vTangent.w, vTBN[1].x, 1); }";
    let sandbox = scene(text, "shape = 'a.obj'");
    // u grows upwards and v to the right, which is a mirror image.
    sandbox.write("a.obj", format!("{SQUARE}vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4"));
    assert_eq!(frame(&sandbox, "a.toml --size 9x9")[40], [255; 4]);
}

#[test]
fn glslviewers_postprocessing_covers_the_picture_of_a_mesh() {
    let text = "uniform sampler2D u_scene; uniform vec3 u_camera; uniform float tint;
        varying vec2 v_texcoord;
        void main() {
        #ifdef POSTPROCESSING
            gl_FragColor = vec4(1. - texture2D(u_scene, v_texcoord).r, tint / 255., u_camera.z / 255., 1);
        #else
            gl_FragColor = vec4(step(.5, v_texcoord.y));
        #endif
        }";
    let sandbox = scene(text, "shape = 'plane'");
    let doubling = "varying vec2 v_texcoord;
        void main() { v_texcoord = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position * 2., 1); }";
    sandbox.write("double.vert", doubling);
    // The plane reaches 12.5 pixels from the middle, or 25 when doubled, and its upper half is white.
    for (flags, reds) in [("", [255, 255, 0, 255]), ("--vertex double.vert", [255, 0, 0, 255])] {
        let picture = frame(&sandbox, &format!("a.toml --set tint=7 {flags}"));
        assert_eq!([0, 30, 45, 55].map(|row| picture[row * 100 + 50]), reds.map(|red| [red, 7, 4, 255]), "{flags}");
    }
}
