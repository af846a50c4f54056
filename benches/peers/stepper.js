// Goes before a page's own scripts, and plays it as fast as Chromium can: its clock is stepped in one loop, and each
// frame is read back but goes nowhere.
/* global document, window, CanvasRenderingContext2D */

const { width, height, frames, fps } = JSON.parse(document.currentScript?.dataset.job ?? '');
let now = 0;
/** @type {(milliseconds: number) => void} */
let drawFrame = () => {};

Date.now = window.performance.now = () => now;
Object.assign(window, {
  innerWidth: width,
  innerHeight: height,
  requestAnimationFrame: (/** @type {typeof drawFrame} */ callback) => (drawFrame = callback),
  setInterval: (/** @type {typeof drawFrame} */ callback) => (drawFrame = callback),
});

// Just after `load`, on which p5.js starts.
window.addEventListener('pageshow', () => {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
  const zoom = [width / canvas.width, height / canvas.height];
  Object.assign(canvas, { width, height });
  const pen = canvas.getContext('webgl') ?? canvas.getContext('2d');
  if (!pen) return;
  if (pen instanceof CanvasRenderingContext2D) pen.scale(zoom[0], zoom[1]);
  else pen.viewport(0, 0, width, height);
  const pixels = new Uint8Array(4 * width * height);
  let drawn = 0;
  for (let frame = 0; frame < frames; frame++) {
    now = (1000 * (frame + 1)) / fps;
    drawFrame(now);
    if (pen instanceof CanvasRenderingContext2D) pixels.set(pen.getImageData(0, 0, width, height).data);
    else pen.readPixels(0, 0, width, height, pen.RGBA, pen.UNSIGNED_BYTE, pixels);
    drawn += Number(pixels.some((level) => level > 0));
  }
  document.title = String(drawn);
});
