//! A plan gives the words that the whole program does, and keeps what it should.

use std::ops::Range;

use fastrand::Rng;

use super::history::History;
use super::plan::allowances;
use super::*;
use crate::exec::Workspace;
use crate::exec::tests::generator::{Generator, UNIFORM_WORDS};
use crate::exec::tests::harness::{Words, engines, program_given};
use crate::ir::no_samplers;
use crate::ir::reuse::Allowance;

/// With part of a group at the right, and half of one at the top.
const SIZE: Size = Size::new(19, 11);

/// `code` defines `uvec4 run(uvec4)`, which is given the column and the row: as integers, then as floats.
fn kernel(code: &str, engine: Engine) -> GridKernel {
    let program = program_given(code, |b, word| if word < 2 { b.to_int(b.input(word)) } else { b.input(word - 2) });
    GridKernel::compile(&program, &no_samplers, engine).unwrap()
}

fn arguments(uniforms: &[u32]) -> Arguments<'_> {
    Arguments { size: SIZE, uniforms, buffers: &[], editions: &[] }
}

fn words(draw: &Draw, size: Size) -> Result<Vec<Words>, Runaway> {
    let mut words = Vec::new();
    for band in 0..(size.height as usize).div_ceil(SIDE) {
        let lanes = Vec::from_iter(
            (0..SIDE.min(size.height as usize - band * SIDE)).flat_map(|y| (0..SIDE).map(move |x| lane(x, y))),
        );
        let of_group = |rows: &Outputs| Vec::from_iter(lanes.iter().map(|&at| [0, 1, 2, 3].map(|row| rows[row].0[at])));
        draw.band(band, &mut Workspace::default(), |_, groups| words.extend(groups.iter().flat_map(of_group)))?;
    }
    Ok(words)
}

fn drawn_by(plan: &Plan, arguments: Arguments) -> Vec<Words> {
    words(&plan.draw(arguments).unwrap(), arguments.size).unwrap()
}

/// The plan after these draws, which it has to get right. With no `price`, those of a usual picture hold.
fn checked_plan(kernel: &GridKernel, draws: &[&[u32]], price: Option<f32>, what: &str) -> Option<Plan> {
    let mut history = History::default();
    draws.iter().for_each(|uniforms| _ = history.record(arguments(uniforms)));
    let order = (0..).find_map(|_| history.record(arguments(draws[0]))).unwrap();
    let mut larger = order.clone();
    larger.size = Size::new(640, 360);
    let allowances = allowances(&larger)
        .map(|usual| price.map_or(usual, |price| Allowance { price, most_words: 4096, sharers: f32::INFINITY }));
    let plan = ir::with_deep_stack(|| Plan::split(&kernel.program, &order, allowances, kernel.engine))?;
    for uniforms in draws {
        assert!(drawn_by(&plan, arguments(uniforms)) == drawn_by(&kernel.whole, arguments(uniforms)), "{what}");
    }
    Some(plan)
}

fn words_by_stage(Plan { words: [column, row, still], table, .. }: Plan) -> [usize; 4] {
    [column, row, still, table.map_or(0, |table| table.words())]
}

/// The words that each stage keeps: for a column, a row, a sample and a draw. `body` sets `result`.
fn kept(body: &str) -> [usize; 4] {
    let code = format!(
        "uniform float time, steady;
        float wave(float x) {{ return sin(x) * cos(3. * x) + exp2(sin(5. * x)); }}
        uvec4 run(uvec4 g) {{ float x = uintBitsToFloat(g.z), y = uintBitsToFloat(g.w), result = 0.; {body}
        return uvec4(floatBitsToUint(result)); }}"
    );
    let draws = [1.0f32, 2.5].map(|time| [time.to_bits(), 7f32.to_bits()]);
    let plan = |engine| checked_plan(&kernel(&code, engine), &[&draws[0], &draws[1]], None, body);
    engines().map(plan).last().unwrap().map_or([0; 4], words_by_stage)
}

#[test]
fn what_depends_on_one_coordinate_is_kept_for_its_column_or_row() {
    assert_eq!(kept("result = wave(x + time) * y;"), [1, 0, 0, 0]);
    assert_eq!(kept("result = wave(y + time) * x;"), [0, 1, 0, 0]);
}

#[test]
fn a_still_scene_under_a_moving_light_is_marched_once() {
    let march = "float t = 0., d; do { d = length(vec3(x, y, steady) * t * .1 - 1.) - 1.5; t += d; } while (d > .01 && t < 9.);";
    assert_eq!(kept(&format!("{march} result = t * sin(time);")), [0, 0, 1, 0]);
}

#[test]
fn what_follows_from_a_counter_is_kept_for_each_round_though_lanes_leave_early() {
    let particles =
        "for (int i = 0; i < 99; i++) { result += x * y * wave(float(i) + time); if (result > 200.) break; }";
    assert_eq!(kept(particles), [0, 0, 0, 100]);
}

#[test]
fn nothing_is_kept_that_is_quicker_to_compute() {
    assert_eq!(kept("result = wave(x * y + time);"), [0; 4]);
}

#[test]
fn a_loop_that_would_not_end_is_not_run_ahead_of_its_guard() {
    assert_eq!(kept("if (time < 0.) { while (result != -1.) result = wave(x * y + result) + 9.; }")[2], 0);
}

#[test]
fn a_uniform_that_starts_to_change_late_is_seen_in_that_very_draw() {
    let code = "uniform float time, late;
        uvec4 run(uvec4 g) { return floatBitsToUint(sin(vec4(g.x * g.y) * late + vec4(1, 2, 3, 4)) * cos(float(g.x + g.y)) + time); }";
    let (kernel, mut planned) = (kernel(code, Engine::Auto), Vec::new());
    for frame in 0..16u32 {
        let uniforms = [(frame as f32).to_bits(), ((frame / 6 + 1) as f32).to_bits()];
        let (arguments, mut shown) = (Arguments { size: Size::new(480, 480), ..arguments(&uniforms) }, Vec::new());
        kernel.draw(arguments, |draw| words(draw, arguments.size).map(|words| shown = words)).unwrap();
        assert!(shown == drawn_by(&kernel.whole, arguments), "frame {frame}");
        planned.push(kernel.history().plan().is_some_and(|plan| plan.outlasts_a_draw()));
    }
    assert!(planned[5] && !planned[6], "{planned:?}");
}

fn check_all(seeds: Range<u64>) {
    let mut stages_used = [0; 4];
    for seed in seeds.clone() {
        let (text, mut rng) = (Generator::grid_program(seed), Rng::with_seed(seed));
        let first: [u32; UNIFORM_WORDS] = std::array::from_fn(|_| rng.u32(0..6));
        let second = first.map(|word| if rng.u32(0..4) == 0 { word + 1 } else { word });
        let engine = rng.choice(Vec::from_iter(engines())).unwrap();
        let (kernel, what) = (kernel(&text, engine), format!("seed {seed} on {engine:?}:\n{text}"));
        let plan = checked_plan(&kernel, &[&first, &second], Some(rng.f32() * rng.f32()), &what);
        let words = plan.map_or([0; 4], words_by_stage);
        stages_used.iter_mut().zip(words).for_each(|(used, words)| *used += u64::from(words > 0));
    }
    assert!(stages_used.iter().all(|&used| used > (seeds.end - seeds.start) / 20), "{stages_used:?}");
}

#[test]
fn random_programs_give_the_same_words_in_stages() {
    check_all(0..150);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_programs_give_the_same_words_in_stages() {
    check_all(150..15_000);
}
