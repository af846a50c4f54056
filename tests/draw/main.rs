//! Passes, textures and the rasteriser, through the library, against values worked out from OpenGL's rules.

mod fragments;
mod passes;
mod primitives;
mod sampling;
mod scene;
mod textures;

use fragreel::glsl::{self, Code, Shader, Stage};

/// `body` follows the version and precision lines, which are line 1 and 2.
fn compile(stage: Stage, body: &str) -> Shader {
    let types = ["float", "int", "sampler3D", "sampler2DArray", "sampler2DShadow", "isampler2D"];
    let precisions = types.map(|name| format!("precision highp {name};")).concat();
    glsl::compile(&Code::new("test.glsl", format!("#version 300 es\n{precisions}\n{body}")), stage).unwrap()
}

/// Makes a test of each function on each device.
macro_rules! on_each_device {
    ($($test:ident),* $(,)?) => {
        mod cpu {
            $(#[test] fn $test() { super::$test(&fragreel::draw::Cpu::new(fragreel::exec::Engine::Auto)) })*
        }
    };
}
use on_each_device;
