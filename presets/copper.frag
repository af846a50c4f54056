// A matcap: a ball of copper that fills the picture. The corners repeat its rim, so that filtering finds no seam.
uniform vec2 resolution;

void main() {
    vec2 p = 2. * gl_FragCoord.xy / resolution - 1.;
    p /= max(length(p), 1.);
    vec3 normal = vec3(p, sqrt(max(1. - dot(p, p), 0.)));
    vec3 mirrored = reflect(vec3(0, 0, -1), normal);
    vec3 key = normalize(vec3(-.5, .7, .6));

    vec3 copper = vec3(.95, .42, .2);
    vec3 light = copper * (.04 + .6 * max(dot(normal, key), 0.) + .2 * smoothstep(-.1, .2, mirrored.y));
    light += vec3(1, .9, .75) * pow(max(dot(mirrored, key), 0.), 40.);
    light += vec3(.15, .35, .6) * pow(1. - normal.z, 2.) * smoothstep(0., 1., dot(p, vec2(.8, -.6)));
    gl_FragColor = vec4(pow(light, vec3(1. / 2.2)), 1);
}
