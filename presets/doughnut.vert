// Lit at the vertices, by one far light and an even glow.
attribute vec3 position, normal, color;
uniform mat4 modelViewMatrix, projectionMatrix;
uniform mat3 normalMatrix;
uniform vec3 light, ambient;
varying vec3 shade;

void main() {
    float facing = dot(normalize(normalMatrix * normal), normalize(vec3(0, .3, 1)));
    shade = color * light * max(facing, 0.) + ambient;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}
