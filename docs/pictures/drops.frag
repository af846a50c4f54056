// Five drops that melt into one another, as Shadertoy would save it.
float surface(vec3 p) {
    float sum = 0.;
    for (float i = 0.; i < 5.; i++) {
        vec3 centre = vec3(.95, .55, .5) * sin(iTime * (1. + mod(i + vec3(0, 1, 0), 2.)) + i * vec3(1.3, 2.6, 3.9));
        sum += exp(-6. * (distance(p, centre) - .3 - .04 * i));
    }
    return -log(sum) / 6.;
}

void mainImage(out vec4 color, vec2 pixel) {
    vec2 uv = (pixel - .5 * iResolution.xy) / iResolution.y;
    vec3 p = vec3(0, 0, 4), ray = normalize(vec3(uv, -1.5));
    for (int i = 0; i < 64 && p.z > -2.; i++) p += ray * surface(p);
    color = vec4(.06, .07, .12, 1);
    if (p.z <= -2.) return;

    vec2 e = vec2(.002, 0);
    vec3 normal = normalize(vec3(surface(p + e.xyy), surface(p + e.yxy), surface(p + e.yyx)) - surface(p));
    vec3 light = normalize(vec3(-1, 2, 2));
    float rim = 1. + dot(normal, ray);
    vec3 film = .62 + .38 * cos(2.2 * rim - .9 * normal.y - .7 * p.x + vec3(.6, 2.4, 4.));
    float shine = pow(max(dot(reflect(ray, normal), light), 0.), 40.);
    color.rgb = film * (.65 + .35 * dot(normal, light)) + .8 * shine;
}
