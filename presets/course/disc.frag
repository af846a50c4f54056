#version 300 es
// The part of a red hemisphere that stands above a level, on white.
precision highp float;

uniform float uTime;
uniform vec2 uCenter;
uniform float uLevel; // where the hemisphere is cut, from 0 to 1
uniform float uSwell; // how far the level rises, once in π seconds
in vec3 vPos;
out vec4 fragColor;

void main() {
    vec2 offset = vPos.xy - uCenter;
    float height = sqrt(max(1.0 - dot(offset, offset), 0.0));
    float level = uLevel + uSwell * abs(sin(uTime));
    fragColor = height > level ? vec4(height, 0.0, 0.0, 1.0) : vec4(1.0);
}
