// A mipmapped texture, from magnified to minified.
void mainImage(out vec4 color, vec2 pixel) {
    vec2 p = (pixel - .5 * iResolution.xy) / iResolution.y;
    color = texture(iChannel0, vec2(atan(p.y, abs(p.x)), .4 / length(p) + iTime));
}
