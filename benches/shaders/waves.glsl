// Cheap: moving the pixels costs as much as shading them.
void mainImage(out vec4 color, vec2 pixel) {
    vec2 p = pixel / iResolution.y;
    float wave = sin(9. * p.x + iTime) * cos(7. * p.y - iTime);
    color = vec4(.5 + .4 * wave, p.y, .6 - .3 * wave, 1);
}
