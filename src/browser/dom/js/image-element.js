// Images from files.

import { later, schedule } from '../../script/js/clock.js';
import { expose, load, native } from '../../script/js/native.js';
import { HTMLElement, defineElements } from './elements.js';
import { fire, isHeard } from './events.js';
import { ImageBitmap, pixels, pixelsOf } from './images.js';
import { nodeOf, view } from './nodes.js';
import { announce } from './scripts.js';
import { attribute, attributeSet, newElement, setAttribute } from './tree.js';

/** A file is read only when a script needs it, so a page's illustrations cost nothing. */
class HTMLImageElement extends HTMLElement {
  /** @type {{src: string, pixels: Pixels | null} | undefined} */
  #loaded;
  #requests = 0;
  #announced = -1;
  #pending = false;

  [pixels]() {
    const src = attribute(nodeOf(this), 'src');
    if (!src || this.#pending) return null;
    if (this.#loaded?.src !== src) this.#loaded = { src, pixels: native.loadImage(src, false) };
    return this.#loaded?.pixels ?? null;
  }

  /** @param {number} axis */
  #natural(axis) {
    const image = this[pixels]();
    return image ? native.imageSize(image)[axis] : 0;
  }

  /** One side follows the other, if only that is given. @param {number} axis */
  #side(axis) {
    const [own, other] = [axis, 1 - axis].map((side) =>
      parseInt(attribute(nodeOf(this), side ? 'height' : 'width') ?? ''),
    );
    const follows = other > 0 && nodeOf(this).isInPage;
    return (
      own || (follows ? Math.round((this.#natural(axis) * other) / this.#natural(1 - axis)) || 0 : this.#natural(axis))
    );
  }

  get naturalWidth() {
    return this.#natural(0);
  }
  get naturalHeight() {
    return this.#natural(1);
  }
  get width() {
    return this.#side(0);
  }
  set width(width) {
    setAttribute(nodeOf(this), 'width', String(width));
  }
  get height() {
    return this.#side(1);
  }
  set height(height) {
    setAttribute(nodeOf(this), 'height', String(height));
  }
  get complete() {
    return !this.#pending;
  }
  get currentSrc() {
    return /** @type {any} */ (this).src;
  }

  /** @param {string} name */
  [attributeSet](name) {
    if (name !== 'src') return;
    const request = ++this.#requests;
    this.#pending = true;
    schedule(() => {
      if (request !== this.#requests) return;
      this.#pending = false;
      this[announce]();
    });
  }

  /** Tells those who listen whether it loaded, once for each address. */
  [announce]() {
    if (this.#pending || this.#announced === this.#requests || !attribute(nodeOf(this), 'src')) return;
    this.#announced = this.#requests;
    if (isHeard(this, ['load', 'error'], false)) fire(this, this[pixels]() ? 'load' : 'error');
  }

  async decode() {
    await later();
    if (!this[pixels]()) throw new DOMException('the image cannot be decoded', 'EncodingError');
  }
}
defineElements({ HTMLImageElement });

/** @param {any} source @param {any[]} rest options, after a rectangle to crop to if there is one */
export async function createImageBitmap(source, ...rest) {
  const { Blob, addressOf } = load('dom/js/files.js');
  let image = source instanceof Blob ? native.loadImage(addressOf(source), false) : pixelsOf(source);
  if (!image) throw new DOMException('the image cannot be decoded', 'InvalidStateError');
  const isCropped = rest.length >= 4;
  const { resizeWidth, resizeHeight, resizeQuality, imageOrientation, premultiplyAlpha } =
    rest[isCropped ? 4 : 0] ?? {};
  if (isCropped || resizeWidth || resizeHeight) {
    const crop = isCropped ? rest.slice(0, 4) : [0, 0, ...native.imageSize(image)];
    const [across, down] = [Math.abs(crop[2]), Math.abs(crop[3])];
    const scale = resizeWidth / across || resizeHeight / down || 1;
    const [width, height] = [resizeWidth ?? Math.ceil(across * scale), resizeHeight ?? Math.ceil(down * scale)];
    const canvas = Object.assign(view(newElement('canvas')), { width, height });
    const pen = Object.assign(canvas.getContext('2d'), { imageSmoothingEnabled: resizeQuality !== 'pixelated' });
    pen.drawImage(new ImageBitmap(image), ...crop, 0, 0, width, height);
    image = /** @type {Pixels} */ (pixelsOf(canvas));
  }
  return new ImageBitmap(native.freezeImage(image, imageOrientation === 'flipY'), premultiplyAlpha !== 'none');
}

/** @param {number} [width] @param {number} [height] */
function Image(width, height) {
  return Object.assign(view(newElement('img')), width && { width }, height && { height });
}
Image.prototype = HTMLImageElement.prototype;

expose({ Image });
