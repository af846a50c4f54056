// The rest of the window: what pages ask about their surroundings, and what the script engine lacks.

import { defineValue, each, expose, load, native, nothing, plan, theirs, window } from '../../script/js/native.js';
import './console.js';
import './globals.js';

const [width, height] = plan.window;

/** `RegExp.$1` and its kin slow every match, so they are made only for a script that names them. */
export function addLegacyCaptures() {
  const { RegExp } = theirs;
  if (Object.hasOwn(RegExp, '$1')) return;
  const { exec } = RegExp.prototype;
  /** @type {string[]} */
  let last = [];
  RegExp.prototype.exec = function (/** @type {string} */ text) {
    const match = exec.call(this, text);
    last = match ?? last;
    return match;
  };
  for (let group = 1; group <= 9; group++) Object.defineProperty(RegExp, `$${group}`, { get: () => last[group] ?? '' });
}

/** The engine's own ignores the locale. @this {number} @param {unknown} _locales @param {object} [options] */
window.Number.prototype.toLocaleString = function (_locales, options) {
  return load('dom/js/intl.js').formatNumber(Number(this), options);
};

const AGENT = '5.0 (X11; Linux x86_64) fragreel';
const navigator = {
  userAgent: `Mozilla/${AGENT}`,
  appName: 'Netscape',
  appVersion: AGENT,
  platform: 'Linux x86_64',
  product: 'Gecko',
  vendor: '',
  language: 'en-US',
  languages: ['en-US'],
  plugins: [],
  mimeTypes: [],
  maxTouchPoints: 0,
  hardwareConcurrency: 1,
  cookieEnabled: true,
  onLine: false,
  getGamepads: () => [],
  mediaDevices: {
    getUserMedia: (/** @type {unknown} */ constraints) => load('video/js/camera.js').getUserMedia(constraints),
    enumerateDevices: () => load('video/js/camera.js').enumerateDevices(),
    getSupportedConstraints: () => ({}),
    addEventListener: nothing,
    removeEventListener: nothing,
  },
};

/**
 * Leaves a feature out, so that libraries do without it, but notes who looks for it.
 * @param {object} owner @param {string} name @param {string} feature @param {string[]} words by which a page's complaints name it
 */
function absent(owner, name, feature, words) {
  const get = () => native.noteGap(feature, words, false);
  Object.defineProperty(owner, name, { get, set: defineValue.bind(null, owner, name), configurable: true });
}
absent(navigator, 'gpu', 'WebGPU', ['webgpu']);
absent(window, 'WebAssembly', 'WebAssembly', ['webassembly', 'wasm']);

function Worker() {
  native.lack('Web Workers');
}

expose({
  ...each('window self top parent frames', window),
  ...each('innerWidth outerWidth', width),
  ...each('innerHeight outerHeight', height),
  ...each('scrollX scrollY pageXOffset pageYOffset screenX screenY screenLeft screenTop', 0),
  ...each('scroll scrollTo scrollBy focus blur open close print stop moveTo resizeTo', nothing),
  ...each('opener frameElement', null),
  name: '',
  devicePixelRatio: 1,
  isSecureContext: true,
  screen: { width, height, availWidth: width, availHeight: height, colorDepth: 24, pixelDepth: 24 },
  navigator,
  confirm: () => true,
  prompt: (/** @type {unknown} */ _question, answer = null) => answer,
  reportError: (/** @type {unknown} */ error) => native.uncaught(error),
  Worker,
});
