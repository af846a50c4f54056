// fragreel_slope: the ramp that a lattice point carries, in one of many directions.
float fragreel_slope(vec3 corner, vec3 point) {
    vec3 seed = fract(mod(corner, 251.) * vec3(.1371, .2113, .1657) + .31);
    seed += dot(seed, seed.zxy + 27.19);
    return dot(fract((seed.xyz + seed.yzx) * seed.zxy) * 2. - 1., point - corner);
}

// noise: gradient noise, smooth, zero at whole coordinates and within about -0.7 to 0.7.
float noise(vec3 point) {
    vec3 cell = floor(point), ease = smoothstep(0., 1., point - cell);
    vec2 to = vec2(0, 1);
    vec4 near = vec4(fragreel_slope(cell, point), fragreel_slope(cell + to.yxx, point),
        fragreel_slope(cell + to.xyx, point), fragreel_slope(cell + to.yyx, point));
    vec4 far = vec4(fragreel_slope(cell + to.xxy, point), fragreel_slope(cell + to.yxy, point),
        fragreel_slope(cell + to.xyy, point), fragreel_slope(cell + to.yyy, point));
    vec4 face = mix(near, far, ease.z);
    vec2 edge = mix(face.xy, face.zw, ease.y);
    return mix(edge.x, edge.y, ease.x);
}
