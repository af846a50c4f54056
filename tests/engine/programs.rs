//! Random programs give the same words unoptimised, optimised, interpreted and compiled.

use fastrand::Rng;
use fragreel::ir::{Target, no_samplers, optimize};

use crate::generator::{Generator, UNIFORM_WORDS};
use crate::harness::{Words, comparable, engines, program, try_run};
use crate::reference::evaluate;

fn check(seed: u64) {
    let (text, mut rng) = (Generator::program(seed), Rng::with_seed(seed));
    let written = program(&text);
    let mut uniforms: [u32; UNIFORM_WORDS] = std::array::from_fn(|_| rng.u32(0..6));
    uniforms[rng.usize(..UNIFORM_WORDS)] = 1.5f32.to_bits();
    // The second group is nearly uniform, so that whole branches are jumped over.
    let lane = |lane| std::array::from_fn(|_| if lane < 64 || lane == 100 { rng.u32(0..9) } else { 3 });
    let lanes: Vec<Words> = (0..128).map(lane).collect();
    let answers =
        |program| comparable(&lanes[..104].iter().map(|&lane| evaluate(program, &uniforms, lane)).collect::<Vec<_>>());
    let expected = answers(&written);
    let optimised = [optimize(&written, Target::Gpu), optimize(&written, Target::Cpu(&no_samplers))];
    assert!(optimised.iter().all(|program| answers(program) == expected), "seed {seed}: optimising changes\n{text}");
    for engine in engines() {
        let actual = comparable(&try_run(&written, engine, &uniforms, &lanes).unwrap());
        assert!(actual[..expected.len()] == expected, "seed {seed}: {engine:?} is wrong on\n{text}");
    }
}

#[test]
fn nested_control_flow_gives_the_same_words_everywhere() {
    (0..120).for_each(check);
}

#[test]
#[ignore = "a fuzzer: runs for minutes"]
fn many_more_programs_give_the_same_words_everywhere() {
    (120..40_000).for_each(check);
}
