// Goes before a page's own scripts. It gives them fragreel's clock and random numbers, and sends the largest canvas to
// pages.py at each of the times that are asked for.
/* global document, window, performance, HTMLCanvasElement, MessageChannel */

// A block keeps our names apart from the page's.
'use strict';
{
  /** @type {number[]} In milliseconds. */
  const shots = JSON.parse(document.currentScript?.dataset.shots ?? '');
  const FRAME = 1000 / 60;
  const SHORTEST_INTERVAL = 4;
  const EPOCH = Date.UTC(2025, 0, 1);

  /** @typedef {{ id: number, due: number, run: Function, every?: number }} Alarm */
  /** @type {Alarm[]} */
  let alarms = [];
  let [now, lastId, seed] = [0, 0, 0];

  /** @param {Omit<Alarm, 'id'>} alarm */
  function schedule(alarm) {
    alarms.push({ ...alarm, id: ++lastId });
    return lastId;
  }

  /** @param {boolean} repeats */
  function timer(repeats) {
    return (/** @type {Function | string} */ handler, delay = 0, /** @type {unknown[]} */ ...values) => {
      const wait = Math.max(Math.trunc(delay) || 0, now > 0 || repeats ? SHORTEST_INTERVAL : 0.001);
      const run = () => (typeof handler === 'string' ? window.eval(handler) : handler(...values));
      return schedule({ due: now + wait, run, every: repeats ? wait : undefined });
    };
  }

  let lastFrame = -1;
  /** @param {FrameRequestCallback} draw */
  function requestFrame(draw) {
    const frame = Math.max(lastFrame + 1, Math.ceil(now / FRAME - 1e-6));
    return schedule({ due: frame * FRAME, run: () => ((lastFrame = frame), draw(now)) });
  }

  const cancel = (/** @type {number} */ id) => void (alarms = alarms.filter((alarm) => alarm.id !== id));
  const today = () => EPOCH + Math.floor(now);
  Object.assign(window, {
    setTimeout: timer(false),
    setInterval: timer(true),
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    alert: () => {},
    Date: new Proxy(Date, { construct: (real, values) => Reflect.construct(real, values.length ? values : [today()]) }),
  });
  Date.now = today;
  performance.now = () => now;
  // Mulberry32.
  Math.random = () => {
    seed = (seed + 0x6d2b79f5) >>> 0;
    const once = Math.imul(seed ^ (seed >>> 15), seed | 1);
    const twice = once ^ (once + Math.imul(once ^ (once >>> 7), once | 61));
    return ((twice ^ (twice >>> 14)) >>> 0) / 2 ** 32;
  };

  /**
   * Chromium clears a WebGL canvas by its own clock, so the canvas is kept, and cleared here at each tick's first draw.
   * @param {WebGLRenderingContext} gl
   */
  function clearBetweenTicks(gl) {
    const clear = gl.clear.bind(gl);
    let drawnAt = NaN;
    const beforeDrawing = () => {
      if (drawnAt === now || gl.getParameter(gl.FRAMEBUFFER_BINDING)) return;
      drawnAt = now;
      const [red, green, blue, alpha] = gl.getParameter(gl.COLOR_CLEAR_VALUE);
      gl.clearColor(0, 0, 0, 0);
      clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
      gl.clearColor(red, green, blue, alpha);
    };
    for (const name of ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
      const draw = Reflect.get(gl, name)?.bind(gl);
      if (draw) Reflect.set(gl, name, (/** @type {unknown[]} */ ...values) => (beforeDrawing(), draw(...values)));
    }
  }

  const getContext = HTMLCanvasElement.prototype.getContext;
  const contexts = new WeakSet();
  Object.assign(HTMLCanvasElement.prototype, {
    /** @this {HTMLCanvasElement} @param {string} kind @param {WebGLContextAttributes} [options] */
    getContext(kind, options) {
      const context = getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
      if (context && 'drawArrays' in context && !contexts.has(context) && !options?.preserveDrawingBuffer) {
        clearBetweenTicks(context);
      }
      if (context) contexts.add(context);
      return context;
    },
  });

  /** Lets promises and events run. */
  function pause() {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(0);
    return new Promise((resume) => (port1.onmessage = resume));
  }

  /** @param {string} what @param {string} [body] */
  const post = (what, body) => window.fetch(`/${what}`, { method: 'POST', body });

  /** @param {number} time */
  async function runUntil(time) {
    for (;;) {
      const [next] = alarms.sort((a, b) => a.due - b.due);
      if (!next || next.due > time + 1e-6) return;
      now = next.due;
      if (next.every) next.due += next.every;
      else alarms.shift();
      try {
        next.run();
      } catch (error) {
        window.reportError(error);
      }
      await pause();
    }
  }

  window.addEventListener('load', async () => {
    // Loading takes none of the page's time. Pages begin it before their first tick, or in it.
    await post('settle');
    await runUntil(0);
    await post('settle');
    for (const time of shots) {
      await runUntil(time);
      const canvases = [...document.querySelectorAll('canvas')];
      const [largest] = canvases.sort((a, b) => b.width * b.height - a.width * a.height);
      if (largest) await post('frame', largest.toDataURL());
    }
    await post('end');
  });
}
