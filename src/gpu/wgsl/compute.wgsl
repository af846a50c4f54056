// Lanes follow a Z curve through 8x8 samples, so that each four are a quad.
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let bits = vec2u(lane, lane >> 1u);
    place = group.xy * 8u + ((bits & vec2u(1u)) | ((bits >> vec2u(1u)) & vec2u(2u)) | ((bits >> vec2u(2u)) & vec2u(4u)));
    if all((place & vec2u(~1u)) < vec2u(uniforms.width, uniforms.rows)) {
        shade();
    }
}
