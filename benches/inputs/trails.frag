// Feedback: a dot that leaves a fading trail.
precision highp float;
uniform float time;
uniform vec2 resolution;
uniform sampler2D backbuffer;

void main() {
    vec2 p = gl_FragCoord.xy / resolution;
    float dot = smoothstep(.05, .04, distance(p, .5 + .35 * sin(time * vec2(2, 3))));
    gl_FragColor = vec4(max(vec3(dot), texture2D(backbuffer, p).rgb * vec3(.98, .95, .9)), 1);
}
