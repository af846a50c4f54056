//! Random programs give the same words unoptimised, optimised, interpreted and compiled.

use std::ops::Range;

use fastrand::Rng;

use crate::exec::tests::generator::{Generator, UNIFORM_WORDS};
use crate::exec::tests::harness::{Words, engines, program, try_run};
use crate::exec::tests::reference::evaluate;
use crate::ir::{Processor, no_samplers, optimize};

/// Returns how many lanes could be compared with the unoptimised program.
fn check(seed: u64) -> u64 {
    let (text, mut rng) = (Generator::program(seed), Rng::with_seed(seed));
    let written = program(&text);
    let mut uniforms: [u32; UNIFORM_WORDS] = std::array::from_fn(|_| rng.u32(0..6));
    uniforms[rng.usize(..UNIFORM_WORDS)] = 1.5f32.to_bits();
    // The second group is nearly uniform, so that whole branches are jumped over.
    let lane = |lane| std::array::from_fn(|_| if lane < 64 || lane == 100 { rng.u32(0..9) } else { 3 });
    let lanes: Vec<Words> = (0..128).map(lane).collect();
    let [for_cpu, for_gpu] = [Processor::Cpu(&no_samplers), Processor::Gpu].map(|on| optimize(&written, on).unwrap());
    let mut compared = 0;
    for &lane in lanes.iter().step_by(4) {
        let (expected, is_open) = evaluate(&written, &uniforms, lane);
        if !is_open {
            let answers = [&for_cpu, &for_gpu].map(|program| evaluate(program, &uniforms, lane).0);
            assert!(
                unsigned_zeros(&answers) == unsigned_zeros(&[expected; 2]),
                "seed {seed}: optimising changes\n{text}"
            );
            compared += 1;
        }
    }
    let expected: Vec<_> = lanes.iter().map(|&lane| evaluate(&for_cpu, &uniforms, lane).0).collect();
    for engine in engines() {
        let actual = try_run(&written, engine, &uniforms, &lanes).unwrap();
        assert!(actual == expected, "seed {seed}: {engine:?} is wrong on\n{text}");
    }
    compared
}

fn unsigned_zeros(answers: &[Words]) -> Vec<Words> {
    answers.iter().map(|words| words.map(|word| if word == 1 << 31 { 0 } else { word })).collect()
}

fn check_all(seeds: Range<u64>) {
    let compared: u64 = seeds.clone().map(check).sum();
    assert!(compared > 16 * (seeds.end - seeds.start), "most lanes are compared with the unoptimised program");
}

#[test]
fn nested_control_flow_gives_the_same_words_everywhere() {
    check_all(0..100);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn fuzzed_programs_give_the_same_words_everywhere() {
    check_all(100..10_000);
}
