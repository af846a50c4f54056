//! That each optimisation still happens, by what is left on the tape. Other tests hold that the results are right.

use crate::exec::tape::{self, Instruction, Kind, Rows, Tape};
use crate::exec::tests::harness::{program, run};
use crate::exec::{Engine, Kernel, LANES, Row, Workspace};
use crate::ir::{Primitive, Processor, no_samplers, optimize};

pub fn tape_of(code: &str) -> Tape {
    tape::write(&optimize(&program(code), Processor::Cpu(&no_samplers)).unwrap(), tape::Layout::default()).unwrap().0
}

/// The tape as a word for each instruction. Arithmetic that is done once for all lanes is in brackets.
fn outline(declarations: &str, body: &str) -> String {
    let tape = tape_of(&format!(
        "uniform float u; uniform int n; {declarations}
        uvec4 run(uvec4 g) {{ float x = uintBitsToFloat(g.x), y = uintBitsToFloat(g.y); {body} return uvec4(floatBitsToUint(x)); }}"
    ));
    let word = |instruction: &Instruction| {
        Some(match *instruction {
            Instruction::Compute { primitive, to, .. } if tape.kind(to) == Kind::Uniform => format!("({primitive:?})"),
            Instruction::Compute { primitive, .. } => format!("{primitive:?}"),
            Instruction::Read { .. } => "read".into(),
            Instruction::Load { .. } => "load".into(),
            Instruction::Store { rows: Rows::Variables, .. } => "store".into(),
            Instruction::JumpIfNone(..) => "skip".into(),
            Instruction::Loop { .. } => "loop".into(),
            Instruction::Repeat { .. } => "repeat".into(),
            Instruction::Call { .. } => "call".into(),
            _ => return None,
        })
    };
    // Taking the result's bits gives each NaN the same ones.
    tape.instructions.iter().filter_map(word).collect::<Vec<_>>().join(" ").replace(" NotEqual Select", "")
}

#[test]
fn constants_fold_and_identities_vanish() {
    assert_eq!(outline("", "float two = 2.; x = (x * 1. + 0.) / sqrt(two * two);"), "Mul");
}

#[test]
fn a_product_is_fused_into_its_sum() {
    assert_eq!(outline("", "x = y - x * (x * y + 2.);"), "MulAdd NegMulAdd");
}

#[test]
fn equal_operations_are_shared_and_unused_ones_dropped() {
    assert_eq!(outline("", "float unused = sin(x); x = sqrt(x + y) / sqrt(y + x);"), "Add Sqrt Div");
}

#[test]
fn calls_are_inlined_and_structs_promoted() {
    let declarations = "struct S { vec2 v; float w; }; void grow(inout S s) { s.v *= s.w; }";
    assert_eq!(outline(declarations, "S s = S(vec2(x), y); grow(s); grow(s); x = s.v.y;"), "Mul Mul");
}

#[test]
fn a_large_function_that_is_called_often_is_written_once() {
    let large = format!("float f(float x) {{ {} return x; }}", "x = sqrt(x);".repeat(1000));
    let tape = tape_of(&format!("{large} uvec4 run(uvec4 g) {{ return uvec4(f(f(f(f(float(g.x)))))); }}"));
    let is_root = |step: &&Instruction| matches!(step, Instruction::Compute { primitive: Primitive::Sqrt, .. });
    assert_eq!(tape.instructions.iter().filter(is_root).count(), 1000);
}

#[test]
fn a_short_loop_is_unrolled_and_its_array_leaves_memory() {
    let body = "float a[3]; for (int i = 0; i < 3; i++) a[i] = x = sqrt(x); x = a[0] + a[2];";
    assert_eq!(outline("", body), "Sqrt Sqrt Sqrt Add");
}

#[test]
fn what_depends_on_uniforms_alone_is_done_once_a_draw() {
    assert_eq!(outline("", "x /= sin(u) + exp(u * 3.);"), "Div");
}

#[test]
fn a_loop_counts_once_for_all_lanes_and_its_invariants_are_hoisted() {
    let found = outline("", "for (int i = 0; i < n; i++) x /= sqrt(y);");
    assert_eq!(found, "Sqrt loop (IntLess) (Xor) skip Div (IntAdd) repeat");
}

#[test]
fn a_cheap_branch_becomes_a_selection_and_a_costly_one_is_jumped_over() {
    assert_eq!(outline("", "if (x < y) x += y;"), "Less Add Select");
    assert!(outline("", "if (x < y) x = sin(cos(x));").starts_with("Less And skip"));
}

#[test]
fn a_constant_array_is_read_from_a_table() {
    let found = outline("const float T[4] = float[](3., 1., 4., 1.);", "x = T[g.z];");
    assert_eq!(found, "IntMax IntMin UintMin read");
}

const COUNTED_SUM: &str = "uniform uint seed; uvec4 run(uvec4 g) { uint sum = 0u;
    for (int i = 0; i < 99; i++) sum += g.x * (((uint(i) ^ seed) * 77u + 5u) * uint(i | 3) + seed); return uvec4(sum); }";

fn counted_sum(seed: u32) -> u32 {
    (0..99).map(|i| ((i ^ seed) * 77 + 5) * (i | 3) + seed).sum()
}

#[test]
fn a_kernel_reads_what_follows_from_a_counter_from_a_table() {
    let kernel = Kernel::compile(&program(COUNTED_SUM), &no_samplers, Engine::Auto).unwrap();
    assert_eq!(kernel.tabled.map(|tabled| tabled.table.words()), Some(100));
    assert_eq!(run(COUNTED_SUM, &[6], &[[1; 4], [2; 4]]), [[counted_sum(6); 4], [2 * counted_sum(6); 4]]);
}

#[test]
fn a_draw_fills_its_table_only_once_it_has_enough_groups() {
    let kernel = Kernel::compile(&program(COUNTED_SUM), &no_samplers, Engine::Auto).unwrap();
    let (whole, mut workspace) = (kernel.bind(&[6], &[]), Workspace::default());
    let reads_table = [(); 4].map(|()| {
        let (bound, mut outputs) = (whole.for_groups(1), [Row::ZERO; 4]);
        bound.run(&mut workspace, &[Row([1; LANES]); 4], &mut outputs, LANES).unwrap();
        assert_eq!(outputs[0], Row([counted_sum(6); LANES]));
        bound.kernel.id != kernel.id
    });
    assert_eq!(reads_table, [false, false, true, true]);
}
