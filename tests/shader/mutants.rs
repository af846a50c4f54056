//! Damaged shaders give an error or a picture, never a crash, and the picture is the same on every engine.

use std::ops::Range;
use std::path::PathBuf;

use fastrand::Rng;
use rayon::prelude::*;
use regex_lite::Regex;
use walkdir::WalkDir;

use crate::common::{Run, Sandbox, project};

/// Names a folder of shaders to damage in place of the project's own.
const FOLDER_VARIABLE: &str = "FRAGREEL_FUZZ_FOLDER";

/// Words that can often stand for one another, so that many mutants still compile.
const FAMILIES: [&str; 9] = [
    "+ - * / %",
    "= += -= *= /=",
    "< > <= >= == !=",
    "&& || ^^",
    "sin cos tan asin acos exp log sqrt inversesqrt abs sign floor ceil round fract normalize dFdx fwidth tanh",
    "min max mod pow step atan reflect dot distance",
    "mix clamp smoothstep refract faceforward",
    "break continue discard return",
    "float int uint bool vec2 vec3 vec4 ivec2 mat2 mat3",
];
const NUMBERS: &str = "0 1 2 -1 31 0. 1. -0. 1e38 1e-44 1e99 (0./0.) 65536 2147483647 0x80000000 0u";
const STATEMENTS: &str = "break;|continue;|discard;|return;|if (gl_FragCoord.x > 3.) break;|if (gl_FragCoord.y > 3.) \
    continue;|if (gl_FragCoord.x > 5.) return;|if (gl_FragCoord.y < 2.) discard;|if (gl_FragCoord.x < 4.)|if (false)|\
    for (int n = 0; n < int(gl_FragCoord.x); n++)|do { break; } while (true);|\
    switch (int(gl_FragCoord.x)) { case 1: discard; case 2: default: break; }";
const SCRAPS: &str = "\n#version 300 es\n|\n#version 100\n|\n#version 450\n|\n#version\n|\n#if 0\n|\n#else\n|\n#endif\n|\
    \n#ifdef BUFFER_0\n|\n#define main\n|\n#line 2147483647\n|\n#include \"a.frag\"\n|\n#include \"\n|\n#pragma once\n|\
    \n#extension all : warn\n|\nuniform float iTime;\n|\nout vec4 o;\n|\nvarying vec3 vPos;\n|\nprecision lowp float;\n|\
    /*|*/|//|\\\n|\\|\r|\0|\u{a0}|\u{feff}|é|色|\"|#|{|}|(|[|;|mainImage|main|gl_FragColor|backbuffer|noise";

fn originals() -> Vec<String> {
    let own = || vec![project("presets"), project("benches")];
    let folders = std::env::var_os(FOLDER_VARIABLE).map_or_else(own, |folder| vec![PathBuf::from(folder)]);
    let files = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).map(Result::unwrap);
    let shaders =
        files.filter(|file| file.path().extension().is_some_and(|ending| ending == "frag" || ending == "glsl"));
    shaders.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect()
}

fn mutant(original: &str, rng: &mut Rng) -> String {
    let token = Regex::new(r"\d*\.\d+|\d+\.|\w+|[-+*/<>=!]=|&&|\|\||\s+|.").unwrap();
    let mut tokens: Vec<_> = token.find_iter(original).map(|found| found.as_str()).collect();
    let family_of = |token: &str| FAMILIES.into_iter().find(|family| family.split(' ').any(|word| word == token));
    let is_number = |token: &str| token.parse::<f32>().is_ok();
    let is_name = |token: &str| token.starts_with(char::is_alphabetic);
    for _ in 0..rng.u32(1..4) {
        let kind = rng.u32(..8);
        let mut place = |fits: &dyn Fn(&str) -> bool| {
            rng.choice(Vec::from_iter((0..tokens.len()).filter(|&at| fits(tokens[at])))).unwrap_or(0)
        };
        let (anywhere, name, other_name) = (place(&|_| true), place(&is_name), place(&is_name));
        let (word, number) = (place(&|token| family_of(token).is_some()), place(&is_number));
        let statement = place(&|token| token == ";") + 1;
        let mut one_of = |list: &'static str, separator| rng.choice(Vec::from_iter(list.split(separator))).unwrap();
        match kind {
            0 | 1 => tokens[word] = one_of(family_of(tokens[word]).unwrap_or(NUMBERS), ' '),
            2 | 3 => tokens[number] = one_of(NUMBERS, ' '),
            4 => tokens[name] = tokens[other_name],
            5 => tokens.insert(statement, one_of(STATEMENTS, '|')),
            6 => tokens.insert(anywhere, one_of(SCRAPS, '|')),
            _ => tokens[anywhere] = "",
        }
    }
    tokens.concat()
}

/// Returns whether the mutant rendered.
fn check(originals: &[String], seed: u64) -> bool {
    let (mut rng, sandbox) = (Rng::with_seed(seed), Sandbox::new());
    let text = mutant(rng.choice(originals).unwrap(), &mut rng);
    sandbox.write("a.frag", &text);
    let render =
        |backend| sandbox.run(&format!("render a.frag --size 8x8 --frames 2 --backend {backend} --format raw -o -"));
    let compiled = render("auto");
    let is_rendered = renders_or_is_refused(&compiled, &format!("seed {seed}:\n{text}"));
    assert!(
        !is_rendered || render("interpreter").stdout == compiled.stdout,
        "seed {seed}: the engines differ on\n{text}"
    );
    is_rendered
}

/// Whether it rendered. Anything but that or an error message is a failure.
pub fn renders_or_is_refused(run: &Run, input: &str) -> bool {
    let is_refused = matches!(run.status, Some(1 | 2)) && run.stderr.contains("error: ");
    let is_clean = (run.status == Some(0) || is_refused) && !run.stderr.contains("panicked");
    assert!(is_clean, "{:?}\n{}\n{input}", run.status, run.stderr);
    !is_refused
}

fn check_all(seeds: Range<u64>) {
    let (originals, count) = (originals(), seeds.clone().count());
    let rendered = seeds.into_par_iter().filter(|&seed| check(&originals, seed)).count();
    assert!(rendered > count / 8, "only {rendered} of {count} mutants got past the compiler");
}

#[test]
fn damaged_shaders_give_an_error_or_one_picture() {
    check_all(0..100);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_shaders_give_an_error_or_one_picture() {
    check_all(100..20_000);
}
