// Rings that drift inwards. Each channel is a sawtooth of the distance from the middle, a third of a turn from the next.
const float RINGS = 4.0; // in one picture width
const float PERIOD = 16.0; // seconds

void mainImage(out vec4 color, in vec2 pixel) {
    float radius = distance(pixel, 0.5 * iResolution.xy) / iResolution.x;
    float turns = RINGS * radius + iTime / PERIOD;
    color = vec4(fract(turns + vec3(0.0, 1.0, 2.0) / 3.0), 1.0);
}
