// A class library in the course's manner: it starts late, draws on a timer, never clears, splices code into the
// fragment shader, only logs what fails to compile, and makes some calls that WebGL refuses.

const HELPERS = `
float ring(vec2 p, float radius) { return step(length(p), radius); }`;

let gl;

function set_uniform(type, name, a, b, c) {
  gl['uniform' + type](gl.getUniformLocation(gl.program, name), a, b, c);
}

function gl_start(canvas, scene) {
  setTimeout(() => {
    gl = canvas.getContext('webgl2');
    gl.program = gl.createProgram();
    const cut = scene.fragment_shader.indexOf('float;') + 'float;'.length;
    const fragment = scene.fragment_shader.slice(0, cut) + HELPERS + scene.fragment_shader.slice(cut);
    for (const [type, source] of [
      [gl.VERTEX_SHADER, scene.vertex_shader],
      [gl.FRAGMENT_SHADER, fragment],
    ]) {
      shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) console.log(gl.getShaderInfoLog(shader));
      gl.attachShader(gl.program, shader);
    }
    gl.linkProgram(gl.program);
    gl.useProgram(gl.program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.enable(gl.DEPTH_TEST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.LINEAR_MIPMAP_NEAREST);
    for (const name of ['a_pos', 'a_absent']) {
      const location = gl.getAttribLocation(gl.program, name);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    }
    setInterval(() => {
      scene.update();
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, 1, 0, 1, 1, 0, -1, -1, 0, 1, -1, 0]), gl.STATIC_DRAW);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    }, 30);
  }, 100);
}
