// A tight loop whose length differs from pixel to pixel.
void mainImage(out vec4 color, vec2 pixel) {
    vec2 z = 2.4 * (pixel - .5 * iResolution.xy) / iResolution.y, c = vec2(-.78, .14 + .02 * sin(iTime));
    int rounds = 0;
    for (; rounds < 200 && dot(z, z) < 16.; rounds++) z = vec2(z.x * z.x - z.y * z.y, 2. * z.x * z.y) + c;
    color = vec4(.5 - .5 * cos(.06 * float(rounds) * vec3(1, 1.3, 1.9)), 1);
}
