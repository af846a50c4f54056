// A ray-marched sphere that takes its whole look from a picture of a lit ball.
uniform vec2 resolution;
uniform float time;
uniform sampler2D matcap;

const float TURN = 6.2831853;

float distanceToSphere(vec3 p) {
    float angle = time * TURN / 4.;
    return length(p - vec3(.9 * sin(angle), .25 * sin(2. * angle), .6 * cos(angle))) - 1.;
}

// The slope of the distance, from differences around the point that the ray hit.
vec3 normalAt(vec3 p) {
    vec2 e = vec2(.002, 0);
    return normalize(vec3(
        distanceToSphere(p + e.xyy) - distanceToSphere(p - e.xyy),
        distanceToSphere(p + e.yxy) - distanceToSphere(p - e.yxy),
        distanceToSphere(p + e.yyx) - distanceToSphere(p - e.yyx)));
}

// The normal as this ray sees it, so that the outline is the matcap's rim anywhere in the picture.
vec2 matcapCoordinates(vec3 normal, vec3 ray) {
    vec3 right = normalize(cross(ray, vec3(0, 1, 0)));
    return .5 + .49 * vec2(dot(normal, right), dot(normal, cross(right, ray)));
}

void main() {
    vec3 ray = normalize(vec3((2. * gl_FragCoord.xy - resolution) / resolution.y, -2.6));
    vec3 p = vec3(0, 0, 5);
    for (int i = 0; i < 100; i++) {
        float gap = distanceToSphere(p);
        if (gap < .001 || p.z < -5.) break;
        p += ray * gap;
    }
    vec3 color = texture2D(matcap, matcapCoordinates(normalAt(p), ray)).rgb;
    gl_FragColor = distanceToSphere(p) < .01 ? vec4(color, 1) : vec4(0);
}
