// The canvas element, and the one that stands for it off the screen.

import { schedule } from '../../script/js/clock.js';
import { expose, load, native } from '../../script/js/native.js';
import { canvasExtent } from './box-kinds.js';
import { HTMLElement, defineElements } from './elements.js';
import { EventTarget } from './events.js';
import { ImageBitmap, pixels, pixelsOf } from './images.js';
import { nodeOf, view } from './nodes.js';
import { attributeSet, newElement, setAttribute, version } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** @type {Record<string, number>} */
const VERSIONS = { '2d': 0, bitmaprenderer: 0, webgl: 1, 'experimental-webgl': 1, webgl2: 2 };

/** `given` is what the page has, which for a bitmap renderer is not the context. @type {WeakMap<TreeNode, {type: string, context: any, given: object}>} */
const contexts = new WeakMap();
/** @param {TreeNode} node */
export const contextOf = (node) => contexts.get(node)?.context;

/** @param {TreeNode} node @param {any} owner what the page calls the canvas @param {string} type @param {unknown} attributes */
function getContext(node, owner, type, attributes) {
  if (type === 'webgpu') native.noteGap('WebGPU', ['webgpu'], true);
  if (!Object.hasOwn(VERSIONS, type)) return null;
  const webgl = VERSIONS[type];
  if (!contexts.has(node)) {
    const context = webgl
      ? load('webgl/js/webgl.js').createWebGl(owner, webgl, attributes)
      : load('canvas2d/js/canvas2d.js').create2d(owner, attributes);
    contexts.set(node, {
      type,
      context,
      given: type === 'bitmaprenderer' ? new ImageBitmapRenderingContext(owner, context) : context,
    });
    version.style++;
  }
  const made = contexts.get(node);
  return made && (made.type === type || (webgl === 1 && VERSIONS[made.type] === 1)) ? made.given : null;
}

class ImageBitmapRenderingContext {
  #context;

  /** @param {object} canvas @param {any} context */
  constructor(canvas, context) {
    this.canvas = canvas;
    this.#context = context;
  }
  /** @param {ImageBitmap | null} bitmap */
  transferFromImageBitmap(bitmap) {
    Object.assign(this.canvas, { width: bitmap?.width ?? 1, height: bitmap?.height ?? 1 });
    if (bitmap) this.#context.drawImage(bitmap, 0, 0);
  }
}

/** @param {unknown} canvas */
const asBlob = (canvas) =>
  new (load('dom/js/files.js').Blob)([native.encodePng(/** @type {Pixels} */ (pixelsOf(canvas)))], {
    type: 'image/png',
  });

class HTMLCanvasElement extends HTMLElement {
  #size = canvasExtent(nodeOf(this));

  get width() {
    return this.#size[0];
  }
  set width(width) {
    setAttribute(nodeOf(this), 'width', String(width | 0));
  }
  get height() {
    return this.#size[1];
  }
  set height(height) {
    setAttribute(nodeOf(this), 'height', String(height | 0));
  }

  /** @param {string} name */
  [attributeSet](name) {
    if (name !== 'width' && name !== 'height') return;
    this.#size = canvasExtent(nodeOf(this));
    const context = contextOf(nodeOf(this));
    if (context) native.resize(context, ...this.#size);
    context?.reset?.();
  }

  /** @param {string} type @param {unknown} [attributes] */
  getContext(type, attributes) {
    return getContext(nodeOf(this), this, type, attributes);
  }

  [pixels]() {
    const [width, height] = this.#size;
    return width * height === 0
      ? null
      : (contextOf(nodeOf(this)) ?? native.imageFromBytes(new Uint8Array(4 * width * height), width, height));
  }

  toDataURL() {
    const image = this[pixels]();
    return image ? native.dataUrl('image/png', new Uint8Array(native.encodePng(image))) : 'data:,';
  }
  /** @param {Callback} callback */
  toBlob(callback) {
    schedule(callback.bind(null, this[pixels]() && asBlob(this)));
  }
  transferControlToOffscreen() {
    return new OffscreenCanvas(this.width, this.height, this);
  }
  captureStream() {
    return native.lack("a canvas's captureStream");
  }
}
defineElements({ HTMLCanvasElement });

class OffscreenCanvas extends EventTarget {
  /** @type {HTMLCanvasElement} */
  #element;

  /** @param {number} width @param {number} height */
  constructor(width, height, element = view(newElement('canvas'))) {
    super();
    this.#element = Object.assign(element, { width, height });
  }

  get width() {
    return this.#element.width;
  }
  set width(width) {
    this.#element.width = width;
  }
  get height() {
    return this.#element.height;
  }
  set height(height) {
    this.#element.height = height;
  }
  /** @param {string} type @param {unknown} [attributes] */
  getContext(type, attributes) {
    return getContext(nodeOf(this.#element), this, type, attributes);
  }
  [pixels]() {
    return this.#element[pixels]();
  }
  async convertToBlob() {
    return asBlob(this);
  }
  transferToImageBitmap() {
    const bitmap = new ImageBitmap(native.freezeImage(this[pixels](), false));
    this.#element[attributeSet]('width');
    return bitmap;
  }
}

expose({ OffscreenCanvas, ImageBitmapRenderingContext });
