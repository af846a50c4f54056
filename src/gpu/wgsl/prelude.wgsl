// What every generated shader starts with. `UNIFORM_VECTORS`, `BUDGET`, `shade` and the textures follow it.

diagnostic(off, derivative_uniformity);

struct Uniforms {
    width: u32,
    first_row: u32,
    rows: u32,
    zero: u32,
    @align(16) words: array<vec4u, UNIFORM_VECTORS>,
}

struct Results {
    // One more than the number of a loop that did not end.
    runaway: atomic<u32>,
    @align(16) words: array<u32>,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var<storage, read_write> results: Results;
@group(0) @binding(2) var<storage> tables: array<u32>;

// The sample's column, and its row from the bottom of the band.
var<private> place: vec2u;
var<private> budget: i32 = BUDGET;
var<private> runaway: u32;

// WGSL refuses a constant that is not finite, and a division by a constant zero.
fn opaque(word: u32) -> u32 {
    return word;
}

// Logic is done on integers that the compiler cannot see through. Where a whole warp agrees on `a || b`, and its inverse
// is wanted too, NVIDIA's driver 580 makes both with one UPLOP3 instruction and leaves the second's truth table empty.
fn mask(truth: bool) -> u32 {
    return select(uniforms.zero, ~uniforms.zero, truth);
}

// GPUs divide by multiplying with a reciprocal, so 6 / 3 may fall short of 2. One more step rounds as the CPU does.
fn quotient(x: f32, y: f32) -> f32 {
    let rough = x / y;
    let better = fma(fma(-rough, y, x), 1.0 / y, rough);
    return select(better, rough, is_nan(better));
}

fn is_nan(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

// Where the sample's words go: the band is stored top row first.
fn result_index() -> u32 {
    return (uniforms.rows - 1u - place.y) * uniforms.width + place.x;
}

fn is_in_band() -> bool {
    return place.x < uniforms.width && place.y < uniforms.rows;
}
