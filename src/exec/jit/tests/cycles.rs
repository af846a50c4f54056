//! The NEON JIT against gcc, by `llvm-mca`'s model of Apple's M1, on any machine. gcc is given the same tape, as C.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use super::tape_of;
use super::tools::{listing, piped};
use crate::exec::jit::Isa;
use crate::exec::tape::{Instruction, Kind, Register, Rows, Tape};
use crate::exec::tests::harness;
use crate::host::Files;
use crate::ir::Primitive;

const PARTS: u32 = 4;

const PRELUDE: &str = "#include <arm_neon.h>
typedef uint32x4_t U; typedef int32x4_t S; typedef float32x4_t F;
#define ANY(m) vgetq_lane_u64((uint64x2_t)vpmaxq_u32(m, m), 0)
void kernel(const U *restrict shared, const U *restrict in, U *restrict out, U *restrict memory) {
";

/// In `a`, `b` and `c`, which as floats are `x`, `y` and `z`.
fn meaning(primitive: Primitive) -> &'static str {
    use Primitive::*;
    match primitive {
        Add => "x + y",
        Sub => "x - y",
        Mul => "x * y",
        Div => "x / y",
        MulAdd => "vfmaq_f32(z, x, y)",
        MulSub => "vfmaq_f32(-z, x, y)",
        NegMulAdd => "vfmsq_f32(z, x, y)",
        Sqrt => "vsqrtq_f32(x)",
        Floor => "vrndmq_f32(x)",
        Ceil => "vrndpq_f32(x)",
        Trunc => "vrndq_f32(x)",
        RoundEven => "vrndnq_f32(x)",
        MinOrSecond => "vbslq_u32((U)(x < y), a, b)",
        MaxOrSecond => "vbslq_u32((U)(x > y), a, b)",
        ToInt => "vbslq_u32(vcaltq_f32(x, vdupq_n_f32(0x1p31f)), (U)vcvtq_s32_f32(x), vdupq_n_u32(1u << 31))",
        FromInt => "vcvtq_f32_s32((S)a)",
        IntAdd => "a + b",
        IntSub => "a - b",
        IntMul => "a * b",
        IntMin => "vminq_s32((S)a, (S)b)",
        IntMax => "vmaxq_s32((S)a, (S)b)",
        UintMin => "vminq_u32(a, b)",
        UintMax => "vmaxq_u32(a, b)",
        BitAnd | And => "a & b",
        BitOr | Or => "a | b",
        BitXor | Xor => "a ^ b",
        AndNot => "a & ~b",
        Not => "~a",
        ShiftLeft => "a << b",
        ShiftRight => "a >> b",
        ShiftRightSigned => "(S)a >> (S)b",
        Select => "vbslq_u32(a, b, c)",
        Less => "x < y",
        LessEqual => "x <= y",
        Equal => "x == y",
        NotEqual => "x != y",
        IntEqual => "a == b",
        IntLess => "(S)a < (S)b",
    }
}

/// Comments that reach the assembly mark each loop's top, and the end of one that holds no other.
fn as_c(tape: &Tape) -> String {
    let value = |register: Register, part: u32| match (tape.info(register).constant, tape.info(register).kind) {
        (Some(word), _) => format!("vdupq_n_u32({word}u)"),
        (_, Kind::Shared(word)) => format!("shared[{word}]"),
        (_, Kind::Input(input)) => format!("in[{}]", input.row * PARTS + part),
        (_, Kind::Uniform) => format!("r{}_0", register.0),
        (_, Kind::Varying) => format!("r{}_{part}", register.0),
    };
    let parts = |register: Register| 0..if tape.info(register).kind.is_varying() { PARTS } else { 1 };
    let each = |register, write: &dyn Fn(u32) -> String| String::from_iter(parts(register).map(write));
    // `copy` is given a place in memory and one in the register: a vector's, or each lane's if the index varies.
    let access = |register, rows, row: u32, index: Option<Register>, copy: fn(String, String) -> String| {
        let memory = if rows == Rows::Outputs { "out" } else { "memory" };
        let place = |index: String, part| format!("{memory}[({row} + {index}) * {PARTS} + {part}]");
        String::from_iter((0..PARTS).map(|part| {
            match index {
                None => copy(place("0".into(), part), value(register, part)),
                Some(index) if parts(index).len() == 1 => {
                    copy(place(value(index, 0) + "[0]", part), value(register, part))
                }
                Some(index) => String::from_iter(
                    ["[0]", "[1]", "[2]", "[3]"]
                        .map(|lane| copy(place(value(index, part) + lane, part) + lane, value(register, part) + lane)),
                ),
            }
        }))
    };
    let (mut text, mut innermost) = (PRELUDE.to_owned(), None);
    (0..tape.registers.len()).for_each(|r| writeln!(text, "U r{r}_0, r{r}_1, r{r}_2, r{r}_3;").unwrap());
    for &instruction in &tape.instructions {
        text += &match instruction {
            Instruction::Compute { primitive, to, from } => each(to, &|part| {
                let ([a, b, c], to) = (from.map(|from| value(from, part)), value(to, part));
                let operands = format!("U a = {a}, b = {b}, c = {c}; F x = (F)a, y = (F)b, z = (F)c;");
                format!("{{ {operands} {to} = (U)({}); }}\n", meaning(primitive))
            }),
            Instruction::Move { to, from } => each(to, &|part| format!("{} = {};", value(to, part), value(from, part))),
            Instruction::Load { to, rows, row, index } => access(to, rows, row, index, |at, to| to + "=" + &at + ";"),
            Instruction::Store { from, rows, row, index } => {
                access(from, rows, row, index, |at, from| at + "=" + &from + ";")
            }
            Instruction::Label(label) => format!("L{}:;", label.0),
            Instruction::Jump(label) => format!("goto L{};", label.0),
            Instruction::JumpIfNone(mask, label) => {
                let any = Vec::from_iter(parts(mask).map(|part| value(mask, part))).join(" | ");
                format!("if (!ANY({any})) goto L{};", label.0)
            }
            Instruction::Loop { label, .. } => {
                innermost = Some(label);
                format!("L{}: asm volatile(\"//BEGIN\");", label.0)
            }
            Instruction::Repeat { label, .. } if innermost == Some(label) => {
                format!("asm volatile(\"//END\"); goto L{};", label.0)
            }
            Instruction::Repeat { label, .. } => format!("goto L{};", label.0),
            Instruction::Declare(_) | Instruction::Return => String::new(),
            other => panic!("{other:?} has no C here"),
        };
    }
    text + "}\n"
}

/// The innermost loops, or else the whole kernel.
fn compiled_by_gcc(tape: &Tape) -> Vec<Vec<String>> {
    // So that no loop is turned, and its top stays at its comment.
    let flags = "-O2 -ffp-contract=off -fno-reorder-blocks -fno-tree-ch -w -S -o - -x c -";
    let text = piped(Command::new("aarch64-linux-gnu-gcc").args(flags.split(' ')), &as_c(tape));
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let is_instruction = |line: &&str| line.starts_with(char::is_alphabetic) && !line.ends_with(':');
    let instructions =
        |at: Vec<usize>| at.iter().map(|&at| lines[at]).filter(is_instruction).map(str::to_owned).collect();
    let tops = (0..lines.len()).filter(|&at| lines[at] == "//BEGIN");
    let loops = Vec::from_iter(tops.map(|top| round(&lines, top)).filter(|round| !round.is_empty()).map(instructions));
    if loops.is_empty() { vec![instructions((0..lines.len()).collect())] } else { loops }
}

/// The lines on any way from `top` to its loop's end that meets no other loop. gcc may lay others among them.
fn round(lines: &[&str], top: usize) -> Vec<usize> {
    let next = |at: usize| {
        let (name, operands) = lines[at].split_once('\t').unwrap_or((lines[at], ""));
        let label = operands.rsplit(' ').next().filter(|label| label.starts_with(".L") && name != "adrp");
        let target = label.and_then(|label| lines.iter().position(|line| line.strip_suffix(':') == Some(label)));
        let falls = !matches!(name, "b" | "ret" | "//END");
        Vec::from_iter(target.into_iter().chain(falls.then_some(at + 1)).filter(|&to| lines[to] != "//BEGIN"))
    };
    let (mut reached, mut waiting) = (BTreeMap::new(), vec![top]);
    while let Some(at) = waiting.pop() {
        reached.entry(at).or_insert_with(|| next(at).into_iter().inspect(|&to| waiting.push(to)).collect::<Vec<_>>());
    }
    let mut round = BTreeSet::new();
    while let Some(&at) = reached.iter().rev().find_map(|(at, next)| {
        (!round.contains(at) && (lines[*at] == "//END" || next.iter().any(|to| round.contains(to)))).then_some(at)
    }) {
        round.insert(at);
    }
    round.range(top..).chain(round.range(..top)).copied().collect()
}

/// The same, from the JIT's listing. A loop ends by testing the budget, and jumping back.
fn innermost(listing: &[String]) -> Vec<Vec<String>> {
    let ends = (1..listing.len()).filter(|&at| listing[at - 1].starts_with("b.mi"));
    let back = |at: usize| Some(at - listing[at].strip_prefix("b #-")?.parse::<usize>().unwrap() / 4..at + 1);
    let loops = Vec::from_iter(ends.filter_map(back));
    let inner = loops.iter().filter(|this| !loops.iter().any(|other| this.start < other.start && other.end < this.end));
    if loops.is_empty() { vec![listing.to_vec()] } else { inner.map(|range| listing[range.clone()].to_vec()).collect() }
}

fn cycles(instructions: &[String]) -> f64 {
    const ROUNDS: f64 = 20.0;
    let flags = format!("-mtriple=aarch64 -mcpu=apple-m1 -iterations={ROUNDS} -all-views=false -summary-view");
    // A kernel with no loop is taken whole, but for calls and the saving of its caller's registers.
    let convention = Regex::new(r"^(bl\s|ret|(stp|ldp|str|ldr)\s(d\d+|x29),.*\[sp)").unwrap();
    let instructions = Vec::from_iter(instructions.iter().filter(|line| !convention.is_match(line)).cloned());
    // gcc's labels are left out, so its branches and constants are given one that is there.
    let text = Regex::new(r"\.L\w+").unwrap().replace_all(&instructions.join("\n"), "top").into_owned();
    let report = piped(Command::new("llvm-mca").args(flags.split(' ')), &format!("top:\n{text}\n"));
    let total = report.lines().find_map(|line| line.strip_prefix("Total Cycles:")).expect("it reports its cycles");
    total.trim().parse::<f64>().unwrap() / ROUNDS
}

/// `FRAGREEL_CYCLES_FOLDER` names other shaders with a `mainImage`, and `--nocapture` shows the figures.
#[test]
#[ignore = "needs LLVM, and gcc for Arm"]
fn neon_loops_take_at_most_a_quarter_more_cycles_than_gccs() {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/shaders");
    let (folder, files) =
        (std::env::var_os("FRAGREEL_CYCLES_FOLDER").map_or_else(own, PathBuf::from), Files::default());
    let mut ratios = Vec::new();
    for path in files.list(&folder).unwrap().into_iter().filter(|path| path.is_file()) {
        let program = harness::program(&format!(
            "uniform float iTime; uniform vec3 iResolution;\n{}
            uvec4 run(uvec4 g) {{ vec4 color; mainImage(color, vec2(ivec2(g))); return uvec4(ivec4(color * 255.)); }}",
            String::from_utf8(files.read(&path).unwrap()).unwrap()
        ));
        let [ours, theirs] = [innermost(&listing(Isa::Neon, &program)), compiled_by_gcc(&tape_of(&program))];
        assert_eq!(ours.len(), theirs.len(), "the loops of {path:?}");
        for (ours, theirs) in ours.iter().zip(&theirs).map(|(ours, theirs)| (cycles(ours), cycles(theirs))) {
            println!("{:?}: {ours:.0} cycles against {theirs:.0}, {:.2}x", path.file_name().unwrap(), ours / theirs);
            ratios.push(ours / theirs);
        }
    }
    assert!(!ratios.is_empty() && ratios.iter().all(|&ratio| ratio <= 1.25), "{ratios:.2?}");
}
