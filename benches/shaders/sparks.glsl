// Many lights whose places are the same for every pixel, and an array with computed indices.
void mainImage(out vec4 color, vec2 pixel) {
    vec2 p = (pixel - .5 * iResolution.xy) / iResolution.y;
    float glow[6];
    for (int i = 0; i < 120; i++) {
        float n = float(i);
        vec2 spark = vec2(.8 * sin(n * 1.7 + .3 * iTime), .45 * cos(n * 2.3 + .5 * iTime));
        glow[i % 6] += .00012 / dot(p - spark, p - spark);
    }
    int band = int(pixel.x / 40.) % 2 * 3;
    color = vec4(sqrt(vec3(glow[band], glow[band + 1], glow[band + 2])), 1);
}
