// One triangle over a blank attachment of the band's size. The results are stored as the compute stage stores them.

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(select(-1.0, 3.0, corner == 1u), select(-1.0, 3.0, corner == 2u), 0.0, 1.0);
}

@fragment
fn main(@builtin(position) position: vec4f) {
    place = vec2u(position.xy);
    shade();
}

fn across(x: f32) -> f32 {
    return dpdxFine(x);
}

fn up(x: f32) -> f32 {
    return dpdyFine(x);
}
