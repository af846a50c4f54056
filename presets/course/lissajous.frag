#version 300 es
// A dim light from a point that travels a Lissajous figure.
precision highp float;

uniform float uTime;
uniform float uReach; // the figure's half width
in vec3 vPos;
out vec4 fragColor;

const float SPEED = 0.75;
const float AMBIENT = 0.05;

void main() {
    float phase = SPEED * uTime;
    vec2 light = uReach * vec2(cos(phase - 1.0), sin(phase + 1.0));
    fragColor = vec4(vec3(max(dot(vPos.xy, light), AMBIENT)), 1.0);
}
