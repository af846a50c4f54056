use std::fs;

use super::Library;
use super::{Code, CompileError, Stage, to_spirv};

fn attempt(text: &str) -> Result<Vec<u32>, CompileError> {
    to_spirv(&Code::new("ball.frag", text), Stage::Fragment)
}

#[track_caller]
fn assert_compiles(text: &str) {
    assert_eq!(attempt(text).unwrap()[0], spirv::MAGIC_NUMBER);
}

#[track_caller]
fn assert_refused(text: &str, line: Option<u32>, words: &str) {
    let error = attempt(text).expect_err("it must not compile");
    assert!(error.line == line && error.message.contains(words), "{error}");
}

/// The first of `files` is the shader.
fn attempt_files(files: &[(&str, &str)]) -> Result<Vec<u32>, CompileError> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let library = Library { files: &Default::default(), folders: &[], chunk: |_| None };
    to_spirv(&library.read(&folder.path().join(files[0].0)).unwrap(), Stage::Fragment)
}

#[test]
fn each_version_sees_its_own_macros() {
    for (line, condition) in [
        ("", "defined(GL_ES) && __VERSION__ == 100"),
        ("#version 300 es", "GL_ES == 1 && __VERSION__ == 300 && __LINE__ == 2"),
        ("#version 120", "!defined(GL_ES) && __VERSION__ == 120 && __LINE__ == 2"),
        ("#version 330 core", "!defined(GL_ES) && __VERSION__ == 330"),
    ] {
        assert_compiles(&format!("{line}\n#if {condition} && !defined(VULKAN)\nvoid main() {{}}\n#endif"));
    }
}

#[test]
fn an_es_shader_that_needs_desktop_rules_still_sees_es_macros() {
    assert_compiles("#version 300 es\n#if GL_ES && __VERSION__ == 300\nvoid main() { float x = 1; }\n#endif");
}

#[test]
fn names_that_later_versions_take_are_free_in_es_100() {
    assert_compiles(
        "uniform sampler2D texture; float round(float x) { return x; } mat2 inverse(mat2 m) { return m; }
        void main() { float sample = 1., smooth = 2., layout = round(3.); gl_FragColor = texture2D(texture, vec2(layout)); }",
    );
}

#[test]
fn old_and_new_words_can_be_mixed() {
    assert_compiles(
        "varying vec2 v; uniform sampler2D s; void main() { gl_FragColor = texture2D(s, v) + texture(s, v); }",
    );
}

#[test]
fn stray_semicolons_are_forgiven_but_needed_ones_stay() {
    assert_compiles(
        "#version 300 es\n#define ONE 1.;\nstruct S { float x; };; const float one = ONE;\nvoid main() { for (;;) break; };",
    );
}

#[test]
fn what_browsers_take_and_glslang_does_not_is_mended() {
    let text =
        "#version 300 es\nconst mat2 A = mat2(2), B = inverse(A);\nconst mat2 C = B * 2.;;\n#pragma optimize(off);
        #define ONE(unused) 1.\nstruct Ray { float length; } ray; int list[2];
        void main() { const int N = 2; float x[N]; ray.length = ONE() + length(C[0]) + float(list.length()); }";
    assert_compiles(text);
    assert_refused(&format!("{text}\nfloat late = missing;"), Some(8), "`missing`");
}

#[test]
fn a_macro_needs_no_space_after_its_name() {
    assert_compiles("#define LOW-1\n#define END; }\nvoid main() { int x = LOW END");
}

#[test]
fn text_as_people_save_it_compiles() {
    assert_compiles(
        "\u{feff}// 着色器\r\n\r\n  #version 300 es\r\nout\u{a0}vec4 c;\rvoid main()\u{200b} { c = vec4(1); }\0",
    );
}

#[test]
fn an_error_shows_the_users_line_and_what_to_do() {
    let error = attempt("varying vec2 uv;\r\nvoid main() {\r\n    vec4 c = texture2D(matcap, uv);\r\n}").unwrap_err();
    let expected = "\
error: `matcap` is not declared
  ┌─ ball.frag:3:24
  │
3 │     vec4 c = texture2D(matcap, uv);
  │                        ^^^^^^
  │
  = add `uniform sampler2D matcap;` and pass --texture matcap=FILE";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn errors_name_their_cause() {
    assert_refused("void main() {\nfloat x = 1.\nfloat y; }", Some(3), "`float` is not expected");
    assert_refused("void main() {\nvec3 x = vec2(1); }", Some(2), "from `vec2` to `vec3`");
    assert_refused("void main() {\nfloat x = 1. − 2.; }", Some(2), "U+2212");
    assert_refused("\nvoid main() {\nif (true) {\n}", Some(2), "`}` is missing");
    assert_refused("\n#version 301\nvoid main() {}", Some(2), "no GLSL `301`");
    assert_refused("#line 900\nvoid main() { y; }", Some(2), "`y` is not declared");
    assert_refused("float f() { return 1.; }", None, "has no `main`");
    assert_refused("\nint f(int x) { return f(x); }\nvoid main() { f(1); }", Some(2), "recursion");
}

#[test]
fn a_syntax_error_points_at_its_token_even_at_the_end_of_a_line() {
    for (statement, column, hint) in [
        ("k = 1.:", 7, Some("did you mean `;`?")),
        ("float j = k: // note", 12, Some("did you mean `;`?")),
        ("for (int i = 0: i < 2; i++) k++;", 15, Some("did you mean `;`?")),
        ("k = 1. other", 8, Some("a `;` may be missing before it")),
        ("k = (1.));", 9, None),
        ("k = 1. + *", 10, None),
    ] {
        let shown = attempt(&format!("void main() {{ float k;\n{statement}\n}}")).unwrap_err().to_string();
        assert!(shown.contains(&format!("ball.frag:2:{column}\n")), "{shown}");
        assert_eq!(shown.split_once("\n  = ").map(|(_, hint)| hint), hint, "{shown}");
    }
}

#[test]
fn a_condition_takes_unsigned_numbers_which_stay_unsigned_in_the_code() {
    let text = "#version 300 es\n#define COUNT 4u\n#define MASK \\\n (0xFFu << 010U)\n#define EVEN(n) ((n) % 2u == 0u)
        #if COUNT != 4 || 1u > 2u\nwrong\n#elif EVEN(COUNT) && EVEN(6u) && MASK == 65280 && defined(COUNT) && EVEN(NONE)
        uint list[COUNT == 4u && MASK == 65280u ? COUNT : 0u];\nvoid main() { list[0] = COUNT; }\n#endif";
    assert_compiles(text);
    assert_refused(&format!("{text}\nfloat late = missing;"), Some(12), "`missing`");
    assert_refused("#define COUNT 4u\n#if COUNT > 1.5\n#endif\nvoid main() {}", Some(2), "bad expression");
}

#[test]
fn a_backslash_continues_a_comment_in_every_version() {
    for version in ["", "#version 100", "#version 120", "#version 300 es"] {
        let text = format!("{version}\n// art /\\\n#error swallowed \\\nso is this\n/* \\\n*/ void main() {{}}");
        assert_compiles(&text);
        assert_refused(&format!("{text}\nfloat late = missing;"), Some(7), "`missing`");
    }
    // A later version would take over if ES 1.00 failed, so here the swallowed line is valid.
    let words = |next: &str| attempt(&format!("void main() {{ // \\\n{next}\n}}")).unwrap().len();
    assert_eq!(words("gl_FragColor = vec4(1);"), words(""));
}

#[test]
fn a_row_of_stars_in_a_line_comment_opens_no_comment() {
    let code = Code::new("ball.fs", "//*****\n/*{}*/\nvoid main() {} /* late */");
    assert_eq!(code.opening_comment(), Some(("{}", 2)));
}

#[test]
fn the_reading_that_gets_furthest_is_reported() {
    assert_refused("void main() {\nint i = 7 % 2;\nfloat f = 1;\nmissing = f; }", Some(4), "`missing`");
}

#[test]
fn a_long_sum_compiles() {
    assert_compiles(&format!("uniform float u; void main() {{ gl_FragColor.x = u{}; }}", "+u".repeat(20_000)));
}

#[test]
fn brackets_nested_thousands_deep_are_refused() {
    assert_refused(&format!("void main() {{ {}1{}; }}", "(".repeat(20_000), ")".repeat(20_000)), Some(1), "nested");
}

#[test]
fn a_macro_that_explodes_is_stopped_and_the_next_shader_compiles() {
    let doublings: String = (1..60).map(|n| format!("#define M{n}(x) M{}(M{0}(x))\n", n - 1)).collect();
    assert_refused(&format!("#define M0(x) x x\n{doublings}void main() {{ M59(;) }}"), None, "limit");
    assert_compiles("void main() {}");
}

#[test]
fn includes_are_relative_to_their_file_and_read_once() {
    let main = "#include \"lib/a.glsl\"\n#include \"lib/b.glsl\" // again\n#if 0\n#include \"absent.glsl\"\n#endif\nvoid main() { b(); }";
    attempt_files(&[("main.frag", main), ("lib/a.glsl", "#include \"b.glsl\""), ("lib/b.glsl", "void b() {}")])
        .unwrap();
}

#[test]
fn errors_in_and_after_an_include_are_at_their_own_lines() {
    let main = ("main.frag", "\n#include \"a.glsl\"\nvoid main() { late; }");
    let inside = attempt_files(&[main, ("a.glsl", "\n\n\n\nfloat x = early;")]).unwrap_err();
    assert!(inside.to_string().contains("a.glsl:5:11"), "{inside}");
    let after = attempt_files(&[main, ("a.glsl", "\n\n\n\n")]).unwrap_err();
    assert!(after.to_string().contains("main.frag:3:15"), "{after}");
}

#[test]
fn an_include_cycle_is_an_error_unless_it_is_guarded() {
    let (main, b) = (("main.frag", "#include \"a.glsl\"\nvoid main() {}"), ("b.glsl", "\n#include \"a.glsl\""));
    let error = attempt_files(&[main, ("a.glsl", "#include \"b.glsl\""), b]).unwrap_err();
    assert!(error.message.contains("cycle") && error.line == Some(2), "{error}");
    let guarded = ("a.glsl", "#ifndef A\n#define A\n#include \"b.glsl\"\n#endif");
    attempt_files(&[main, guarded, b]).unwrap();
}

#[test]
fn guarded_headers_that_include_each_other_are_written_out_once() {
    for (opening, closing) in [("#ifndef H@\n#define H@\n", "#endif\n"), ("#pragma once\n", "")] {
        let header = |number: usize| {
            let includes: String = (0..number).map(|earlier| format!("#include \"{earlier}.h\"\n")).collect();
            let text = format!("{opening}{includes}void f@() {{}}\n{closing}").replace('@', &number.to_string());
            (format!("{number}.h"), text)
        };
        let headers: Vec<_> = (0..40).map(header).collect();
        let main = "#if 0\n#include \"39.h\"\n#endif\n#if 1\n#include \"20.h\"\n#endif\n#include \"39.h\"\n\
                    void main() { f0(); f20(); f39(); }";
        let mut files = vec![("main.frag", main)];
        files.extend(headers.iter().map(|(name, text)| (&**name, &**text)));
        attempt_files(&files).unwrap();
    }
}

#[test]
fn a_guard_that_something_else_sets_or_clears_is_left_to_the_preprocessor() {
    let outer = ("outer.h", "#ifndef OUTER\n#define OUTER\n#include \"inner.h\"\n#endif");
    let inner = ("inner.h", "#ifndef INNER\n#define INNER\nvoid NAME() {}\n#endif");
    let mains = [
        "#define OUTER\n#define NAME b\n#include \"outer.h\"\n#include \"inner.h\"\nvoid main() { b(); }",
        "#include \"outer.h\"\n#undef INNER\n#define NAME b\n#include \"inner.h\"\nvoid main() { b(); }",
    ];
    mains.into_iter().for_each(|main| _ = attempt_files(&[("main.frag", main), outer, inner]).unwrap());
}

#[test]
fn only_shader_files_can_be_included() {
    let error = attempt_files(&[("main.frag", "#include \"notes.txt\""), ("notes.txt", "private words")]).unwrap_err();
    assert!(error.message.contains("cannot include") && !error.to_string().contains("private"), "{error}");
    assert_refused("#include \"Cargo.toml\"\nvoid main() {}", Some(1), "#include");
}
