// A ray marcher with shadows: long chains of arithmetic, in loops that pixels leave at different times.
float distanceToScene(vec3 p) {
    vec3 cell = abs(mod(p, 3.) - 1.5);
    float struts = min(length(cell.xy), min(length(cell.yz), length(cell.zx))) - .12;
    return min(struts, length(cell) - .45 - .1 * sin(iTime));
}

float trace(vec3 from, vec3 along, float far) {
    float travelled = .02;
    for (int i = 0; i < 80 && travelled < far; i++) {
        float gap = distanceToScene(from + travelled * along);
        if (gap < .002) return travelled;
        travelled += gap;
    }
    return far;
}

void mainImage(out vec4 color, vec2 pixel) {
    vec3 eye = vec3(.4 * sin(iTime), .3, iTime), sun = normalize(vec3(2, 3, -1));
    vec3 ray = normalize(vec3((pixel - .5 * iResolution.xy) / iResolution.y, .8));
    float depth = trace(eye, ray, 25.);
    vec3 p = eye + depth * ray, normal;
    for (int axis = 0; axis < 3; axis++) {
        vec3 beside = p;
        beside[axis] += .01;
        normal[axis] = distanceToScene(beside) - distanceToScene(p);
    }
    float light = max(dot(normalize(normal), sun), 0.) * trace(p, sun, 4.) / 4.;
    color = vec4(mix(vec3(.7, .8, .9), vec3(.9, .5, .2) * (.2 + light), exp(-.012 * depth * depth)), 1);
}
