// Cellular noise in octaves: integer hashes, and short loops that unroll.
vec2 hash(ivec2 cell) {
    uint n = uint(cell.x) * 747796405u + uint(cell.y) * 2891336453u;
    n = (n ^ n >> 15) * 277803737u;
    return vec2(n >> 16, n & 65535u) / 65535.;
}

float nearest(vec2 p) {
    float best = 9.;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            ivec2 cell = ivec2(floor(p)) + ivec2(x, y);
            best = min(best, distance(p, vec2(cell) + .5 + .4 * sin(iTime + 6.2832 * hash(cell))));
        }
    return best;
}

void mainImage(out vec4 color, vec2 pixel) {
    float sum = 0.;
    for (float scale = 4.; scale < 20.; scale *= 2.) sum += 2.4 * nearest(scale * pixel / iResolution.y) / scale;
    color = vec4(pow(vec3(sum), vec3(2.2, 1.2, .7)), 1);
}
