// The 2D context. Rust keeps the paths and paints; this keeps what pages can read back, and sorts out overloads.

import { styleOf } from '../../dom/js/css.js';
import { ImageData, pixelsOf } from '../../dom/js/images.js';
import { nodeOf } from '../../dom/js/nodes.js';
import { version } from '../../dom/js/tree.js';
import { adopt, expose, load, methodsOf, native, nothing } from '../../script/js/native.js';
import { loadedFonts, provide } from './fonts.js';

const {
  assign,
  saveState,
  restoreState,
  resetState,
  getMatrix,
  setMatrix,
  setDash,
  paintImage,
  readImage,
  writeImage,
  measure,
  fillLine,
  strokeLine,
  ...direct
} = methodsOf(native.define2d);

const { append, ...segments } = methodsOf(native.definePath);

/** @param {any} matrix a `DOMMatrix`, or some of its members */
function numbersOf(matrix) {
  const { m11 = 1, m12 = 0, m21 = 0, m22 = 1, m41 = 0, m42 = 0 } = matrix ?? {};
  const { a = m11, b = m12, c = m21, d = m22, e = m41, f = m42 } = matrix ?? {};
  return [a, b, c, d, e, f];
}

class Path2D {
  /** @param {unknown} [other] a path, or SVG's data for one */
  constructor(other) {
    const path = adopt(native.createPath(typeof other === 'string' ? other : ''), new.target);
    if (other instanceof Path2D) path.addPath(other);
    return path;
  }

  /** @param {Path2D} other @param {unknown} [matrix] */
  addPath(other, matrix) {
    append.call(this, other, ...numbersOf(matrix));
  }
}
Object.assign(Path2D.prototype, segments);

class CanvasGradient {}
Object.assign(CanvasGradient.prototype, methodsOf(native.defineGradient));

const patternMethods = methodsOf(native.definePattern);

class CanvasPattern {
  /** @param {unknown} [matrix] */
  setTransform(matrix) {
    patternMethods.setMatrix.apply(this, numbersOf(matrix));
  }
}

class TextMetrics {}
const METRICS = `width actualBoundingBoxLeft actualBoundingBoxRight fontBoundingBoxAscent fontBoundingBoxDescent
  actualBoundingBoxAscent actualBoundingBoxDescent emHeightAscent emHeightDescent hangingBaseline alphabeticBaseline
  ideographicBaseline`.split(/\s+/);

/** As a browser gives a colour back, which pages use to parse one. @param {string} text */
function serialized(text) {
  const [red, green, blue, alpha] = /** @type {number[]} */ (native.parseColor(text));
  if (alpha === 255) return `#${((1 << 24) | (red << 16) | (green << 8) | blue).toString(16).slice(1)}`;
  const short = Math.round(alpha / 2.55) / 100;
  return `rgba(${red}, ${green}, ${blue}, ${Math.round(short * 255) === alpha ? short : (alpha / 255).toFixed(3)})`;
}

/** Rust is not told when these are set. Only `direction` has an effect, once text is drawn. */
const HINTS = {
  direction: 'inherit',
  fontStretch: 'normal',
  imageSmoothingQuality: 'low',
  textRendering: 'auto',
};

const DEFAULTS = {
  fillStyle: '#000000',
  strokeStyle: '#000000',
  globalAlpha: 1,
  globalCompositeOperation: 'source-over',
  lineWidth: 1,
  lineCap: 'butt',
  lineJoin: 'miter',
  miterLimit: 10,
  lineDashOffset: 0,
  shadowColor: 'rgba(0, 0, 0, 0)',
  shadowBlur: 0,
  shadowOffsetX: 0,
  shadowOffsetY: 0,
  filter: 'none',
  font: '10px sans-serif',
  textAlign: 'start',
  textBaseline: 'alphabetic',
  letterSpacing: '0px',
  wordSpacing: '0px',
  fontKerning: 'auto',
  fontVariantCaps: 'normal',
  imageSmoothingEnabled: true,
};

/** @typedef {{values: Record<string, unknown>, saved: Record<string, unknown>[]}} State */

/** @type {WeakMap<object, State>} */
const states = new WeakMap();
const stateOf = (/** @type {object} */ context) => /** @type {State} */ (states.get(context));

/** Loads a context's fonts, and settles its direction. @param {any} context */
function prepareText(context) {
  const { values } = stateOf(context);
  provide(String(values.font ?? DEFAULTS.font));
  if (values.settledAt === version.style && values.settledFor === values.direction) return;
  const isOwn = values.direction === 'ltr' || values.direction === 'rtl';
  const inherited = () =>
    context.canvas.isConnected && styleOf(nodeOf(context.canvas), 'direction') === 'rtl' ? 'rtl' : 'ltr';
  assign.call(context, 'direction', isOwn ? values.direction : inherited());
  [values.settledAt, values.settledFor] = [version.style, values.direction];
}

/** @param {string} kind */
const gradient =
  (kind) =>
  (/** @type {number[]} */ ...numbers) =>
    adopt(native.createGradient(kind, numbers), CanvasGradient);

class CanvasRenderingContext2D {
  save() {
    const { values, saved } = stateOf(this);
    saved.push({ ...values });
    saveState.call(this);
  }

  restore() {
    const state = stateOf(this);
    state.values = state.saved.pop() ?? state.values;
    restoreState.call(this);
  }

  reset() {
    states.set(this, { values: {}, saved: [] });
    resetState.call(this);
  }

  getTransform() {
    const { DOMMatrix } = load('dom/js/geometry.js');
    return new DOMMatrix(getMatrix.call(this));
  }

  /** @param {any[]} args six numbers, or a matrix */
  setTransform(...args) {
    setMatrix.apply(this, args.length < 6 ? numbersOf(args[0]) : args);
  }

  resetTransform() {
    this.setTransform();
  }

  /** @param {number[]} lengths */
  setLineDash(lengths) {
    stateOf(this).values.dash = lengths.length % 2 ? [...lengths, ...lengths] : [...lengths];
    setDash.call(this, this.getLineDash());
  }

  getLineDash() {
    return stateOf(this).values.dash ?? [];
  }

  /** @param {unknown} source @param {number[]} numbers */
  drawImage(source, ...numbers) {
    const image = pixelsOf(source);
    if (!image) return;
    const [width, height] = native.imageSize(image);
    const from = numbers.length < 8 ? [0, 0, width, height] : [];
    // A canvas may be drawn on itself, so its pixels are taken first.
    paintImage.call(this, native.freezeImage(image, false), ...from, ...numbers, width, height);
  }

  /** @param {unknown} source @param {string | null} repetition */
  createPattern(source, repetition) {
    const image = pixelsOf(source);
    return image && adopt(native.createPattern(image, repetition || 'repeat'), CanvasPattern);
  }

  /** @param {any} width @param {number} height */
  createImageData(width, height) {
    return typeof width === 'object' ? new ImageData(width.width, width.height) : new ImageData(width, height);
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  getImageData(x, y, width, height) {
    const image = new ImageData(width, height);
    readImage.call(this, image.data, x + Math.min(width, 0), y + Math.min(height, 0), image.width, image.height);
    return image;
  }

  /** @param {ImageData} image @param {number} x @param {number} y */
  putImageData(image, x, y, left = 0, top = 0, width = image.width, height = image.height) {
    writeImage.call(this, pixelsOf(image), x, y, left, top, width, height);
  }

  /** @param {unknown} text @param {number} x @param {number} y @param {number} [widest] */
  fillText(text, x, y, widest) {
    prepareText(this);
    fillLine.call(this, text, x, y, widest);
  }

  /** @param {unknown} text @param {number} x @param {number} y @param {number} [widest] */
  strokeText(text, x, y, widest) {
    prepareText(this);
    strokeLine.call(this, text, x, y, widest);
  }

  /** @param {unknown} text */
  measureText(text) {
    prepareText(this);
    const numbers = measure.call(this, text);
    /** @type {any} */
    const metrics = new TextMetrics();
    METRICS.forEach((name, index) => (metrics[name] = numbers[index]));
    return metrics;
  }

  isContextLost() {
    return false;
  }
}

Object.assign(CanvasRenderingContext2D.prototype, direct, {
  createLinearGradient: gradient('linear'),
  createRadialGradient: gradient('radial'),
  createConicGradient: gradient('conic'),
  drawFocusIfNeeded: nothing,
});

for (const [name, usual] of Object.entries({ ...DEFAULTS, ...HINTS })) {
  const [isColor, isHint] = [/(Style|Color)$/.test(name), name in HINTS];
  Object.defineProperty(CanvasRenderingContext2D.prototype, name, {
    get() {
      const value = stateOf(this).values[name] ?? usual;
      const isBrush = value instanceof CanvasGradient || value instanceof CanvasPattern;
      return isColor && !isBrush && native.parseColor(String(value)) ? serialized(String(value)) : value;
    },
    set(given) {
      const { values } = stateOf(this);
      const value = typeof usual === 'number' ? Number(given) : typeof usual === 'boolean' ? Boolean(given) : given;
      // A value that is not understood changes nothing.
      if (values[name] !== value && (isHint || assign.call(this, name, value))) values[name] = value;
    },
  });
}

/** @param {{width: number, height: number}} canvas @param {{alpha?: boolean}} [attributes] */
export function create2d(canvas, attributes) {
  const context = adopt(
    native.create2d(canvas.width, canvas.height, attributes?.alpha !== false, loadedFonts),
    CanvasRenderingContext2D,
  );
  context.reset();
  return Object.assign(context, { canvas });
}

expose({ CanvasRenderingContext2D, CanvasGradient, CanvasPattern, Path2D, TextMetrics });
