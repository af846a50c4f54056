//! Runs a piece of GLSL on lists of words, on each engine.

use crate::exec::{Engine, Kernel, LANES, Row, Runaway, Workspace};
use crate::glsl::{self, Code, Stage};
use crate::ir::{Builder, Program, Value, no_samplers};

/// What one lane takes, or gives.
pub type Words = [u32; 4];

pub fn engines() -> impl Iterator<Item = Engine> {
    [Engine::Interpreter, Engine::JitAvx2, Engine::Jit].into_iter().filter(|engine| engine.is_available())
}

/// `code` defines `uvec4 run(uvec4)`.
pub fn program(code: &str) -> Program {
    program_given(code, Builder::input)
}

/// The same, with each word of the argument made by `given`.
pub fn program_given(code: &str, given: impl Fn(&Builder, u32) -> Value) -> Program {
    let text = format!(
        "#version 300 es\nprecision highp float; precision highp int; flat in uvec4 given; out uvec4 answer;\n\
         {code}\nvoid main() {{ answer = run(given); }}"
    );
    let shader = glsl::compile(&Code::new("test.frag", &text), Stage::Fragment)
        .unwrap_or_else(|error| panic!("{}\n{text}", crate::Error::from(error)));
    let (b, mut program) = (Builder::new(), shader.program);
    (0..4).for_each(|word| b.store(shader.inputs[0].variable, word, given(&b, word)));
    b.call(program.entry(), Vec::new(), 0);
    (0..4).for_each(|word| b.output(word, b.load(shader.outputs[0].variable, word)));
    program.add_function(b.finish(Vec::new()));
    program
}

pub fn try_run(program: &Program, engine: Engine, uniforms: &[u32], lanes: &[Words]) -> Result<Vec<Words>, Runaway> {
    let kernel = Kernel::compile(program, &no_samplers, engine).unwrap();
    let (bound, mut workspace, mut answers) = (kernel.bind(uniforms, &[]), Workspace::default(), Vec::new());
    // As in a large draw, so that a kernel with a table reads it.
    let bound = bound.for_groups(1000);
    for group in lanes.chunks(LANES) {
        let inputs = [0, 1, 2, 3].map(|word| Row(std::array::from_fn(|lane| group[lane % group.len()][word])));
        let mut outputs = [Row::ZERO; 4];
        bound.run(&mut workspace, &inputs, &mut outputs, group.len())?;
        answers.extend((0..group.len()).map(|lane| outputs.map(|row| row.0[lane])));
    }
    Ok(answers)
}

/// The answers, on which every engine has to agree.
pub fn run(code: &str, uniforms: &[u32], lanes: &[Words]) -> Vec<Words> {
    let program = program(code);
    let mut all = engines().map(|engine| (engine, try_run(&program, engine, uniforms, lanes).unwrap()));
    let (_, first) = all.next().unwrap();
    for (engine, answers) in all {
        assert!(answers == first, "{engine:?} differs from the interpreter on\n{code}");
    }
    first
}
