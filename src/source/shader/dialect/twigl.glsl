// PI
const float PI = 3.141592653589793;

// PI2
const float PI2 = 6.283185307179586;

// F4: the skew of the four-dimensional simplex lattice.
const float F4 = .309016994374947451;

// hsv
vec3 hsv(float hue, float saturation, float value) {
    vec3 pure = clamp(abs(fract(hue + vec3(3, 2, 1) / 3.) * 6. - 3.) - 1., 0., 1.);
    return value * mix(vec3(1), pure, saturation);
}

// rotate2D: anticlockwise, for a vector on its right.
mat2 rotate2D(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

// rotate3D: Rodrigues' formula.
mat3 rotate3D(float angle, vec3 axis) {
    vec3 a = normalize(axis), s = a * sin(angle);
    float c = cos(angle);
    return outerProduct(a, a) * (1. - c) + mat3(c, s.z, -s.y, -s.z, c, s.x, s.y, -s.x, c);
}

// fsnoise: white noise from 0 to 1.
float fsnoise(vec2 seed) { return fract(sin(dot(seed, vec2(12.9898, 78.233))) * 43758.5453); }

// fsnoiseDigits: the same, for seeds that are large.
float fsnoiseDigits(vec2 seed) { return fract(sin(dot(seed, vec2(.129898, .78233))) * 437.585453); }

// fragreel_bump: what one corner of a simplex adds, along a direction that is hashed from its place.
float fragreel_bump(vec4 corner, vec4 offset, vec4 axes) {
    uint hash = 0u;
    for (int axis = 0; axis < 4; axis++) {
        hash = (hash ^ uint(int(corner[axis]))) * 0x9e3779b1u + 0x7f4a7c15u;
        hash ^= hash >> 15;
    }
    vec4 direction = (vec4((uvec4(hash * 0x85ebca6bu) >> uvec4(0, 8, 16, 24)) & 255u) - 127.5) * axes;
    float falloff = max(.5 - dot(offset, offset), 0.);
    return falloff * falloff * falloff * falloff * dot(normalize(direction), offset);
}

// fragreel_simplex: simplex noise in the first `n` coordinates, for which `axes` has ones.
float fragreel_simplex(vec4 point, vec4 axes, int n) {
    float root = sqrt(float(n + 1)), skew = (root - 1.) / float(n), unskew = (1. - 1. / root) / float(n);
    vec4 cell = floor(point + dot(point, axes) * skew) * axes;
    vec4 offset = (point - cell + dot(cell, axes) * unskew) * axes;
    // The walk from corner to corner takes the axes in falling order of offset.
    vec4 v = mix(vec4(-9), offset, axes);
    vec4 rank = vec4(vec4(greaterThan(v.yzwx, v)).xyz, v.x >= v.w)
        + vec4(v.z > v.x, v.w > v.y, v.x >= v.z, v.y >= v.w) + vec4(v.w > v.x, greaterThanEqual(v.xyz, v.yzw));
    float sum = 0.;
    for (int steps = 0; steps <= n; steps++) {
        vec4 moved = vec4(lessThan(rank, vec4(steps)));
        sum += fragreel_bump(cell + moved, (offset - moved + float(steps) * unskew) * axes, axes);
    }
    return sum * 99.;
}

// snoise2D: smooth noise from -1 to 1.
float snoise2D(vec2 point) { return fragreel_simplex(vec4(point, 0, 0), vec4(1, 1, 0, 0), 2); }

// snoise3D
float snoise3D(vec3 point) { return fragreel_simplex(vec4(point, 0), vec4(1, 1, 1, 0), 3); }

// snoise4D
float snoise4D(vec4 point) { return fragreel_simplex(point, vec4(1), 4); }
