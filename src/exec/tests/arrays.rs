//! Arrays are passed, returned and zeroed as GLSL says, yet copied or cleared only where a program could tell.

use std::fmt::Write;

use fastrand::Rng;

use crate::exec::tape::{Instruction, Rows};
use crate::exec::tests::harness::{Words, engines, program, run};
use crate::exec::tests::optimizations::tape_of;
use crate::exec::{Kernel, LANES, Row, Workspace};
use crate::ir::no_samplers;

/// `A` is too long to be promoted or unrolled, so each store on the tape is one of the program's, a copy or a clear.
const PRELUDE: &str = "#define A uint[300]\n#define FILL(a, word) for (int i = 0; i < 300; i++) a[i] = word\n\
    struct Bag { uint count; A list; };\n";

/// How many stores are on the tape, and the answers for 1, 2 and 3 as `n`.
fn stores_and_answers(declarations: &str, body: &str) -> (usize, [u32; 3]) {
    let code =
        format!("{PRELUDE}{declarations}\nuint f(uint n) {{ {body} }}\nuvec4 run(uvec4 g) {{ return uvec4(f(g.x)); }}");
    let stores = tape_of(&code)
        .instructions
        .into_iter()
        .filter(|step| matches!(step, Instruction::Store { rows: Rows::Variables, .. }));
    // An earlier group leaves other words in the memory.
    let lanes: Vec<Words> = [9; 64].into_iter().chain(1..=3).map(|n| [n; 4]).collect();
    let answers = run(&code, &[], &lanes);
    (stores.count(), [64, 65, 66].map(|lane| answers[lane][0]))
}

#[test]
fn an_array_that_is_only_read_is_not_copied() {
    for (declarations, read) in [
        ("uint at(A a, uint n) { return a[n]; }", "return at(a, n);"),
        ("uint at(const A a, uint n) { return a[n]; }", "return at(a, n);"),
        ("uint at(A a, uint n) { return a[n]; } uint via(A a, uint n) { return at(a, n); }", "return via(a, n);"),
        ("", "A same = a, again = same; uint sum; for (uint i; i < n; i++) sum = again[i + 1u]; return sum;"),
        ("", "if (n > 0u) { A same = a; n = same[n]; } return n;"),
    ] {
        let body = format!("A a; FILL(a, n * uint(i)); {read}");
        assert_eq!(stores_and_answers(declarations, &body), (1, [1, 4, 9]), "{declarations} {read}");
    }
}

#[test]
fn a_struct_or_an_element_is_passed_where_it_lies() {
    let declarations =
        "uint at(A a, uint n) { return a[n]; } uint get(const Bag bag, uint n) { return at(bag.list, n); }";
    let body =
        "Bag bags[2]; bags[0].count = bags[1].count = 0u; FILL(bags[0].list, uint(i)); FILL(bags[1].list, uint(i + 10));
        return get(bags[n & 1u], n);";
    assert_eq!(stores_and_answers(declarations, body), (4, [11, 2, 13]));
}

#[test]
fn tables_and_uniforms_are_not_copied() {
    let table = format!("A({})", (0..300).map(|i| format!("{}u", i * i)).collect::<Vec<_>>().join(","));
    let at = "uint at(A a, uint n) { return a[n]; }";
    for (declarations, body) in [
        (format!("const A T = {table}; {at}"), "return at(T, n);".to_owned()),
        (format!("A squares() {{ return {table}; }}"), "return squares()[n];".to_owned()),
        (String::new(), format!("if (n == 0u) return 0u; A late = {table}; return late[n];")),
        (format!("uniform A U; {at}"), "return at(U, n) + n * n;".to_owned()),
        (format!("uniform Block {{ Bag bag; }}; {at}"), "return at(bag.list, n) + n * n;".to_owned()),
    ] {
        assert_eq!(stores_and_answers(&declarations, &body), (0, [1, 4, 9]), "{body:.60}");
    }
}

#[test]
fn an_array_is_written_where_the_caller_wants_it() {
    let fill = "void fill(out A a, uint n) { FILL(a, n * uint(i)); }";
    assert_eq!(stores_and_answers(fill, "Bag b; fill(b.list, n); return b.list[n];"), (1, [1, 4, 9]));
    let bump = format!("{fill} void bump(inout A a, uint n) {{ a[n]++; }}");
    assert_eq!(stores_and_answers(&bump, "A a; fill(a, n); bump(a, n); return a[n];"), (2, [2, 5, 10]));
    let make = "A make(uint n) { A a; FILL(a, n * uint(i)); return a; } A pass(uint n) { return make(n); }";
    assert_eq!(stores_and_answers(make, "A a = pass(n); return a[n];"), (1, [1, 4, 9]));
}

#[test]
fn a_copy_that_can_be_told_from_its_original_is_made() {
    for (declarations, body) in [
        ("uint spoil(A a, uint n) { return a[n] = 0u; }", "A a; a[n] = n; spoil(a, n); return a[n];"),
        ("A G; uint at(A a, uint n) { G[n] = 0u; return a[n]; }", "G[n] = n; return at(G, n);"),
        ("A G; uint at(inout A a, uint n) { a[n] = 0u; return G[n]; }", "G[n] = n; return at(G, n);"),
        ("uint at(A a, inout A b, uint n) { b[n] = 0u; return a[n]; }", "A a; a[n] = n; return at(a, a, n);"),
        ("uint at(inout A a, inout A b, uint n) { a[n] = 0u; return b[n]; }", "A a; a[n] = n; return at(a, a, n);"),
        ("A make(uint n) { A a; a[n] = n; return a; }", "A a = make(n), b = make(n + 1u); return a[n] + b[n];"),
        ("", "A a; a[n] = n; A b = a; uint x; for (uint i; i <= n; i++) { x = b[n]; a[n] = 0u; } return x;"),
        ("", "A a, b; a[n] = 7u; if (n > 5u) b = a; return n + b[n];"),
    ] {
        assert_eq!(stores_and_answers(declarations, body).1, [1, 2, 3], "{declarations} {body}");
    }
}

#[test]
fn an_array_is_cleared_if_a_word_may_be_read_before_it_is_written() {
    for body in [
        "A a; for (int i = 0; i < 300; i++) if (i != 3) a[i] = 7u; return a[n];",
        "A a; for (uint i; i < 300u; i++) { if (i == 3u && n < 9u) break; a[i] = 7u; } return a[n];",
        "A a; a[0] = 7u; for (int i = 1; i < 300; i++) a[i] = i == 3 ? a[i + 1] : 7u; return a[n];",
        "A a; if (n != 3u) FILL(a, 7u); return a[n];",
        "uint x; for (uint k; k < n; k++) { A a; if (k < 2u) FILL(a, 7u); x = a[n]; } return x;",
    ] {
        assert_eq!(stores_and_answers("", body).1, [7, 7, 0], "{body}");
    }
    let declarations = "void some(out A a, uint n) { if (n < 3u) a[n] = 7u; }";
    assert_eq!(stores_and_answers(declarations, "A a; FILL(a, 5u); some(a, n); return a[n];").1, [7, 7, 0]);
}

#[test]
fn an_out_array_that_is_never_written_is_zero_however_many_callers_there_are() {
    let names = ["a", "b", "c", "d", "e", "f", "h", "k"];
    let uses = names.map(|name| format!("uint {name}[2] = uint[](n, n); none({name}, n); sum += {name}[n & 1u];"));
    let none = format!("void none(out uint a[2], uint n) {{ {} }}", "n *= n;".repeat(20));
    assert_eq!(stores_and_answers(&none, &format!("uint sum = n; {} return sum;", uses.concat())).1, [1, 2, 3]);
}

#[test]
fn an_array_that_is_filled_first_is_not_cleared() {
    let again = "uint x; for (uint k; k < n; k++) { A a; FILL(a, n * uint(i)); x = a[n]; } return x;";
    assert_eq!(stores_and_answers("", again), (1, [1, 4, 9]));
    let from_itself = "A a; a[0] = 0u; for (int i = 1; i < 300; i++) a[i] = a[i - 1] + n; return a[n];";
    assert_eq!(stores_and_answers("", from_itself), (2, [1, 4, 9]));
    let one_member = "Pair p[300]; for (int i = 0; i < 300; i++) p[i].used = n * uint(i); return p[n].used;";
    assert_eq!(stores_and_answers("struct Pair { uint unused, used; };", one_member), (1, [1, 4, 9]));
}

#[test]
fn an_array_that_is_assigned_constants_is_read_from_a_table() {
    let palette = "uint p[4]; void fill() { p[0] = 9u; p[1] = 8u; p[3] = 6u; }";
    assert_eq!(stores_and_answers(palette, "fill(); return p[n];"), (0, [8, 0, 6]));
    let local = "uint pick(uint at) { uint p[4]; p[1] = 8u; p[2] = 7u; return p[at]; }";
    assert_eq!(stores_and_answers(local, "return n > 1u ? pick(n) : pick(n) + pick(n + 1u);"), (0, [15, 7, 0]));
    for (body, answers) in [
        ("if (n != 1u) fill(); return p[n];", [0, 0, 6]),
        ("uint before = p[n]; fill(); return before + p[n];", [8, 0, 6]),
        ("fill(); uint sum; for (uint k; k < n; k++) { sum += p[n]; p[3] = 1u; } return sum;", [8, 0, 8]),
        ("fill(); p[n] = 5u; return p[n | 1u];", [5, 6, 5]),
    ] {
        assert_eq!(stores_and_answers(palette, body).1, answers, "{body}");
    }
}

#[test]
fn a_long_array_is_cleared_only_as_far_as_it_was_written() {
    // Clearing all of it in each round would use up the pixel's budget.
    let body = "uint sum; for (uint k; k < 10000u; k++) { uint a[16000]; uint top = (n + k) & 31u;
        a[top] = 1u; sum += a[top] + a[(top + 31u) & 31u] + a[15999]; a[15999] = 5u; } return sum + n;";
    assert_eq!(stores_and_answers("", body).1, [10_001, 10_002, 10_003]);
}

#[test]
fn an_array_starts_as_zeros_whatever_ran_before() {
    let kernel = |body: &str, engine| {
        let code = format!("{PRELUDE}uvec4 run(uvec4 g) {{ A a; {body} return uvec4(a[g.y]); }}");
        Kernel::compile(&program(&code), &no_samplers, engine).unwrap()
    };
    for engine in engines() {
        let [fills, marks] = ["FILL(a, 7u);", "a[g.x] = 3u;"].map(|body| kernel(body, engine));
        let (mut workspace, mut outputs) = (Workspace::default(), [Row::ZERO; 4]);
        for (kernel, [x, y], expected) in
            [(&marks, [9, 9], 3), (&fills, [0, 200], 7), (&marks, [299, 200], 0), (&marks, [0, 299], 0)]
        {
            let inputs = [x, y, 0, 0].map(|word| Row([word; LANES]));
            kernel.bind(&[], &[]).run(&mut workspace, &inputs, &mut outputs, LANES).unwrap();
            assert_eq!(outputs[0], Row([expected; LANES]), "{engine:?} at {x}, {y}");
        }
    }
}

#[test]
fn code_grows_with_the_source_and_not_with_the_arrays_passed() {
    let level = |n| {
        format!("uint f{n}(uint a[2]) {{ uint b[2] = uint[](a[1], a[0] + 1u); return f{0}(a) + f{0}(b); }}\n", n - 1)
    };
    let levels: String = (1..=16).map(level).collect();
    let code = format!(
        "uint f0(uint a[2]) {{ return a[0] + a[1]; }}\n{levels}uvec4 run(uvec4 g) {{ return uvec4(f16(uint[](g.x, 0u))); }}"
    );
    assert!(tape_of(&code).instructions.len() < 20_000);
    // Half of the 16 steps add one, in the mean.
    assert_eq!(run(&code, &[], &[[2; 4]])[0][0], (2 + 8) << 16);
}

/// A program that moves arrays about at random, in terms of the type `A` and of `AT(a, i)`.
fn shuffling_program(seed: u64) -> String {
    fn statement(rng: &mut Rng, arrays: &[&str], callees: &[[&str; 2]], depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| arrays[rng.usize(..arrays.len())]);
        let readable = if rng.u32(..5) == 0 { "TABLE" } else { b };
        let inner = |rng: &mut Rng, arrays: &[&str]| -> String {
            (0..rng.u32(1..4)).map(|_| statement(rng, arrays, callees, depth - 1)).collect()
        };
        match rng.u32(..if depth == 0 { 8 } else { 13 }) {
            0 => format!("AT({a}, n + {}u) += n;", rng.u32(..4)),
            1 | 2 => format!("n = n * 5u + AT({readable}, n >> {}) + 1u;", rng.u32(..3)),
            3 => format!("{a} = {readable};"),
            4 => {
                format!("for (uint i = {}u; i < {}u; i++) AT({a}, i) = n + i;", rng.u32(..4) / 3, 4 - rng.u32(..4) / 3)
            }
            5..8 if callees.is_empty() => "n++;".to_owned(),
            5..8 => {
                let callee = rng.usize(..callees.len());
                let call =
                    format!("f{callee}({a}, {}, n)", if callees[callee][1].ends_with("out") { b } else { readable });
                if rng.bool() { format!("n += AT({call}, 1u);") } else { format!("{b} = {call};") }
            }
            8 => format!("if ((n & 2u) == 0u) {{ {} }} else {{ {} }}", inner(rng, arrays), inner(rng, arrays)),
            9 => format!("for (uint k = 0u, end = n & 3u; k < end; k++) {{ {} }}", inner(rng, arrays)),
            10 => format!("switch (n & 3u) {{ case 1u: {} default: {} }}", inner(rng, arrays), inner(rng, arrays)),
            _ => {
                let name = ["", "c1", "c2"][depth as usize];
                let value = if rng.u32(..4) == 0 { String::new() } else { format!("= {readable}") };
                format!("{{ A {name} {value}; {} n += AT({name}, n); }}", inner(rng, &[arrays, &[name]].concat()))
            }
        }
    }
    let (mut rng, mut callees) = (Rng::with_seed(seed), Vec::new());
    let mut text = "A G, H; const A TABLE = MAKE(3u, 1u, 4u, 1u);\n".to_owned();
    for index in 0..3 {
        let modes @ [first, second] = [(); 2].map(|()| ["in", "in", "inout", "out", "const"][rng.usize(..5)]);
        let writable =
            [("p", first), ("q", second)].into_iter().filter(|(_, mode)| *mode != "const").map(|(name, _)| name);
        let arrays: Vec<&str> =
            writable.chain(["own", "G", "H"]).filter(|&name| name == "own" || rng.u32(..3) > 0).collect();
        let body: String = (0..rng.u32(..4)).map(|_| statement(&mut rng, &arrays, &callees, 2)).collect();
        let result = ["own", "own", "G", "p", "TABLE"][rng.usize(..5)];
        let ending = format!("n = n * 3u + AT(p, n) + AT(q, n >> 1); return {result};");
        writeln!(text, "A f{index}({first} A p, {second} A q, inout uint n) {{ A own; {body} {ending} }}").unwrap();
        callees.push(modes);
    }
    let body: String = (0..8).map(|_| statement(&mut rng, &["a", "b", "G"], &callees, 2)).collect();
    text + &format!(
        "uvec4 run(uvec4 g) {{ uint n = g.x; A a, b = MAKE(n, 2u, n * n, 9u); {body} return uvec4(n, AT(a, n), AT(b, n), AT(G, n)); }}"
    )
}

/// Vectors are always copied, so they say what arrays must do.
fn check_against_vectors(seeds: std::ops::Range<u64>) {
    let lanes: Vec<Words> = (0..128).map(|lane| [lane * 7 + 1; 4]).collect();
    for seed in seeds {
        let text = shuffling_program(seed);
        let with = |ty: &str, make: &str, member: &str| {
            let head = format!("struct Bag {{ uint pad, list[4]; }};\n#define A {ty}\n#define MAKE(a, b, c, d) {make}");
            run(&format!("{head}\n#define AT(a, i) a{member}[(i) & 3u]\n{text}"), &[], &lanes)
        };
        let arrays = match seed % 2 {
            0 => with("uint[4]", "uint[](a, b, c, d)", ""),
            _ => with("Bag", "Bag(0u, uint[](a, b, c, d))", ".list"),
        };
        assert!(arrays == with("uvec4", "uvec4(a, b, c, d)", ""), "seed {seed}:\n{text}");
    }
}

#[test]
fn arrays_behave_as_vectors_do() {
    check_against_vectors(0..40);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_arrays_behave_as_vectors_do() {
    check_against_vectors(40..5000);
}
