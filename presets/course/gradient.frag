#version 300 es
// Position as colour: red grows to the right, and green upwards.
precision highp float;

in vec3 vPos;
out vec4 fragColor;

void main() {
    fragColor = vec4(mix(vec3(0.5), vec3(1.0), vPos), 1.0);
}
