// Runs a scene from scene.py on WebGL 2, as llvmpipe.py does on OpenGL, and leaves the last picture in the page.
/* global document, atob, btoa */

/**
 * @typedef {{unit: number, kind: string, source: string, filter: string, wrap: string}} Channel
 * @typedef {{name: string, code: string, channels: Channel[]}} Pass
 * @typedef {{shape: number[], kind: string, base64: string}} Texels
 * @typedef {{passes: Pass[], images: Record<string, Texels>, vertex: string, size: number[], steps: number}} Job
 * @typedef {{name: WebGLTexture, target: number, faces: number[], size: number[], isStale: boolean}} Texture
 */

const RATE = 60;
const CUBE_SIDE = 1024;
const gl = /** @type {WebGL2RenderingContext} */ (document.createElement('canvas').getContext('webgl2'));

/**
 * @param {string} kind
 * @param {number[]} shape Layers, rows and columns.
 * @param {Uint8Array | null} texels
 * @param {number} storage
 * @returns {Texture}
 */
function texture(kind, [layers, height, width], texels, storage) {
  const target = { cubemap: gl.TEXTURE_CUBE_MAP, volume: gl.TEXTURE_3D }[kind] ?? gl.TEXTURE_2D;
  const faces = kind === 'cubemap' ? [0, 1, 2, 3, 4, 5].map((face) => gl.TEXTURE_CUBE_MAP_POSITIVE_X + face) : [target];
  const name = gl.createTexture();
  const type = storage === gl.RGBA8 ? gl.UNSIGNED_BYTE : gl.FLOAT;
  gl.bindTexture(target, name);
  faces.forEach((face, index) => {
    const layer = texels?.subarray(index * width * height * 4) ?? null;
    if (kind === 'volume') gl.texImage3D(face, 0, storage, width, height, layers, 0, gl.RGBA, type, layer);
    else gl.texImage2D(face, 0, storage, width, height, 0, gl.RGBA, type, layer);
  });
  return { name, target, faces, size: [width, height, kind === 'volume' ? layers : 1], isStale: true };
}

/** @param {string[]} texts The vertex shader, then the fragment shader. */
function link(texts) {
  const program = gl.createProgram();
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((stage, index) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
    gl.shaderSource(shader, texts[index]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error('it does not link');
  return program;
}

/**
 * @param {Texture} source
 * @param {Channel} channel
 */
function bind(source, { unit, filter, wrap }) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(source.target, source.name);
  if (filter === 'mipmap' && source.isStale) {
    gl.generateMipmap(source.target);
    source.isStale = false;
  }
  const sampler = gl.createSampler();
  const magnify = filter === 'nearest' ? gl.NEAREST : gl.LINEAR;
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, magnify);
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, filter === 'mipmap' ? gl.LINEAR_MIPMAP_LINEAR : magnify);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
    gl.samplerParameteri(sampler, axis, wrap === 'repeat' ? gl.REPEAT : gl.CLAMP_TO_EDGE);
  }
  gl.bindSampler(unit, sampler);
}

/** @param {Job} job */
function run({ passes, images, vertex, size: [width, height], steps }) {
  gl.getExtension('EXT_color_buffer_float');
  gl.getExtension('OES_texture_float_linear');
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const blank = (/** @type {string} */ name) =>
    name === 'cube'
      ? texture('cubemap', [6, CUBE_SIDE, CUBE_SIDE], null, gl.RGBA32F)
      : texture('texture', [1, height, width], null, name === 'image' ? gl.RGBA8 : gl.RGBA32F);
  const textures = Object.fromEntries(passes.map(({ name }) => [name, blank(name)]));
  for (const [key, { kind, shape, base64 }] of Object.entries(images)) {
    const texels = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    textures[key] = texture(kind, shape, texels, gl.RGBA8);
  }
  const runners = passes.map((pass) => ({ ...pass, program: link([vertex, pass.code]), spare: blank(pass.name) }));
  for (let step = 0; step < steps; step++) {
    for (const runner of runners) {
      const where = (/** @type {string} */ name) => gl.getUniformLocation(runner.program, name);
      const target = runner.spare;
      gl.useProgram(runner.program);
      const numbers = { iTime: step / RATE, iTimeDelta: 1 / RATE, iFrameRate: RATE, iSampleRate: 44100 };
      for (const [name, value] of Object.entries(numbers)) gl.uniform1f(where(name), value);
      gl.uniform1i(where('iFrame'), step);
      gl.uniform4f(where('iDate'), 2025, 0, 1, step / RATE);
      gl.uniform3fv(where('iResolution'), target.size);
      for (let unit = 0; unit < 4; unit++) {
        gl.uniform1i(where(`iChannel${unit}`), unit);
        gl.activeTexture(gl.TEXTURE0 + unit);
        for (const kind of [gl.TEXTURE_2D, gl.TEXTURE_CUBE_MAP, gl.TEXTURE_3D]) gl.bindTexture(kind, null);
      }
      for (const channel of runner.channels) {
        bind(textures[channel.source], channel);
        gl.uniform3fv(where(`iChannelResolution[${channel.unit}]`), textures[channel.source].size);
      }
      gl.viewport(0, 0, target.size[0], target.size[1]);
      target.faces.forEach((face, index) => {
        gl.uniform1i(where('peer_face'), index);
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, face, target.name, 0);
        if (runner.name === 'image') gl.clear(gl.COLOR_BUFFER_BIT);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      });
      target.isStale = true;
      [runner.spare, textures[runner.name]] = [textures[runner.name], target];
    }
  }
  const pixels = new Uint8Array(width * height * 4);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return btoa(Array.from(pixels, (level) => String.fromCharCode(level)).join(''));
}

const holder = /** @type {HTMLElement} */ (document.getElementById('job'));
const job = JSON.parse(holder.textContent ?? '');
holder.remove();
document.title = run(job);
