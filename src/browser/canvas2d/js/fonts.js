// The page's own fonts: `FontFace`, `document.fonts` and `@font-face`. A file is read when text first needs it.

import { fontFaces } from '../../dom/js/css.js';
import { document } from '../../dom/js/document.js';
import { EventTarget } from '../../dom/js/events.js';
import { version } from '../../dom/js/tree.js';
import { expose, methodsOf, native } from '../../script/js/native.js';

/** What canvases draw from. */
export const loadedFonts = native.createFonts();
const { add } = methodsOf(native.defineFonts);

/** @typedef {{family: string, weight?: unknown, style?: unknown}} Description */

/** @param {string} family */
const unquoted = (family) => family.trim().replace(/^(["'])(.*)\1$/, '$2');
/** @param {string} font @param {string} family */
const mentions = (font, family) => font.toLowerCase().includes(unquoted(family).toLowerCase());

/** @param {Description} face @param {ArrayBuffer | ArrayBufferView | null} file */
function install({ family, weight, style }, file) {
  const words = String(weight).trim().split(/\s+/);
  const weights = words.map((word) => (word === 'bold' ? 700 : Number(word) || 0));
  const isItalic = /italic|oblique/.test(String(style));
  return file !== null && add.call(loadedFonts, file, unquoted(family), weights[0], weights.at(-1), isItalic);
}

/** The first that is a font is taken. @param {Description} face @param {string[]} urls */
function installFrom(face, urls) {
  return urls.some((url) => !/\.(eot|svg)([?#]|$)/i.test(url) && install(face, native.read(url, 'data')));
}

/** Loads a face if nothing has yet, and says whether it is a font. @type {(face: FontFace) => boolean} */
let settle;

class FontFace {
  status = 'unloaded';
  style = 'normal';
  weight = 'normal';
  stretch = 'normal';
  unicodeRange = 'U+0-10FFFF';
  display = 'auto';
  /** @type {any} */
  #source;
  /** @type {boolean | undefined} */
  #isFont;

  /** @param {unknown} family @param {any} source @param {object} [descriptors] */
  constructor(family, source, descriptors) {
    this.family = String(family);
    this.#source = source;
    Object.assign(this, descriptors);
    if (typeof source !== 'string') settle(this);
  }

  static {
    settle = (face) => {
      const source = face.#source;
      const urls = () => [...source.matchAll(/url\(\s*("[^"]*"|'[^']*'|[^)]*)\s*\)/g)].map(([, url]) => unquoted(url));
      face.#isFont ??= typeof source === 'string' ? installFrom(face, urls()) : install(face, source);
      face.status = face.#isFont ? 'loaded' : 'error';
      return Boolean(face.#isFont);
    };
  }

  get loaded() {
    return this.load();
  }

  async load() {
    if (settle(this)) return this;
    throw new DOMException(`The font ${this.family} could not be loaded.`, 'NetworkError');
  }
}

/** @type {Set<FontFace>} */
const added = new Set();

class FontFaceSet extends EventTarget {
  status = 'loaded';

  get ready() {
    return Promise.resolve(this);
  }
  get size() {
    return added.size;
  }
  /** @param {FontFace} face */
  add(face) {
    if (!(face instanceof FontFace)) throw new TypeError('argument 1 is not a FontFace');
    added.add(face);
    return this;
  }
  /** @param {FontFace} face */
  has(face) {
    return added.has(face);
  }
  /** @param {FontFace} face */
  delete(face) {
    return added.delete(face);
  }
  clear() {
    added.clear();
  }
  check() {
    return true;
  }
  /** @param {string} font */
  async load(font) {
    const ofRules = fontFaces().map(
      (rule) => new FontFace(rule.family, rule.urls.map((url) => `url("${url}")`).join(), rule),
    );
    return [...added, ...ofRules].filter((face) => mentions(String(font), face.family));
  }
  /** @param {Callback} visit */
  forEach(visit) {
    for (const face of added) visit(face, face, this);
  }
  values() {
    return added.values();
  }
  [Symbol.iterator]() {
    return added.values();
  }
}

export const fonts = new FontFaceSet();

/** The addresses of the rules and style sheets that have been tried. @type {Set<string>} */
const tried = new Set();

/** @param {string} font */
function provideFromRules(font) {
  // Asking for the rules is what reads the style sheets.
  let rules = fontFaces();
  // Google's style sheets are not worth a download until a canvas writes in one of their families.
  for (const sheet of native.unreadStyles()) {
    const families = [
      ...sheet
        .replaceAll('%20', ' ')
        .replaceAll('%7C', '|')
        .matchAll(/(?:family=|\|)([^:&|]+)/g),
    ].map(([, name]) => name.replaceAll('+', ' '));
    if (tried.has(sheet) || !families.some((family) => mentions(font, family))) continue;
    tried.add(sheet);
    const file = native.read(sheet, 'data');
    if (!file) continue;
    document.head.append(
      Object.assign(document.createElement('style'), { textContent: native.decodeText(file, 'utf-8') }),
    );
    rules = fontFaces();
  }
  for (const rule of rules) {
    const key = mentions(font, rule.family) && [rule.family, rule.weight, rule.urls].join();
    if (!key || tried.has(key)) continue;
    tried.add(key);
    installFrom(rule, rule.urls);
  }
}

let last = { font: '', sheets: -1 };

/** Loads the faces that a `font` may mean. @param {string} font */
export function provide(font) {
  if (last.font !== font || last.sheets !== version.sheets) {
    provideFromRules(font);
    last = { font, sheets: version.sheets };
  }
  for (const face of added) if (face.status === 'unloaded' && mentions(font, face.family)) settle(face);
}

expose({ FontFace, FontFaceSet });
