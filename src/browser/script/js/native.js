// The bridge to Rust, and to the page.
//
// Our modules run in a realm of their own: `Map`, `Object.assign` or `[].map` here are not the page's, so nothing that it
// declares or patches reaches them. A page can still change whatever it is given, so state is kept in private fields,
// symbols and weak maps, and is never read back from `window`.

/** @type {Record<string, any>} */
const own = globalThis;

/** @type {Native} */
export const native = own.native;
export const { window, plan } = native;

/** Those of which we make instances for a page, or must recognise its instances. */
const SHARED = `ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float16Array Float32Array Float64Array BigInt64Array BigUint64Array Error TypeError RangeError SyntaxError DOMException`;
/** Those of which we keep our own. Their instances are the page's too, to `instanceof`. */
const INHERITING = 'Array Function Map Set Promise RegExp TypeError RangeError SyntaxError';

/** The page's own of these, as they were before it ran. @type {Record<string, any>} */
export const theirs = { Object: window.Object, Date: window.Date, parseJson: window.JSON.parse };
for (const name of INHERITING.split(' ')) {
  theirs[name] = window[name];
  Object.setPrototypeOf(own[name].prototype, window[name].prototype);
}
Object.defineProperty(Array.prototype, 'constructor', { value: window.Array });
for (const name of SHARED.split(/\s+/)) own[name] = window[name];
// The page's is the one that gives the same numbers everywhere.
own.Math = Object.create(null, Object.getOwnPropertyDescriptors(window.Math));

/**
 * Sets an own property, whatever accessors the prototypes have.
 * @param {object} target @param {string} name @param {unknown} value
 */
export function defineValue(target, name, value, enumerable = true) {
  Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable });
}

/** What the globals that were promised by `exposeLazily` have turned out to be. @type {Map<string, unknown>} */
const promised = new Map();
/** @param {string} name */
const isInterface = (name) => name[0] <= 'Z';
/** @param {object | null} prototype */
const isRoot = (prototype) =>
  prototype === null || prototype === Object.prototype || prototype === theirs.Object.prototype;

/**
 * Gives the page globals, which it may redeclare with `let`, `var` or `class`. A class gets its name as its type tag.
 * @param {Record<string, any>} globals
 */
export function expose(globals) {
  for (const [name, value] of Object.entries(globals)) {
    const prototype = isInterface(name) && value?.prototype;
    if (prototype && !Object.hasOwn(prototype, Symbol.toStringTag)) {
      Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
      let base = prototype;
      while (!isRoot(Object.getPrototypeOf(base))) base = Object.getPrototypeOf(base);
      if (base !== Object.prototype) Object.setPrototypeOf(base, theirs.Object.prototype);
    }
    if (promised.has(name)) promised.set(name, value);
    else defineValue(window, name, value, !isInterface(name));
  }
}

/** @type {Map<string, unknown>} */
const loaded = new Map();

/** What a module exports, which is parsed and run only now if it never has been. @param {string} path from `browser/` @returns {any} */
export function load(path) {
  if (!loaded.has(path)) loaded.set(path, native.import(path));
  return loaded.get(path);
}

/**
 * Promises the globals that a module exposes, so that it costs nothing to a page that uses none of them.
 * @param {string | (() => unknown)} source its path from `browser/`, or a function that exposes them @param {string} names separated by white space
 */
export function exposeLazily(source, names) {
  for (const name of names.split(/\s+/)) {
    const set = (/** @type {unknown} */ value) => defineValue(window, name, value, !isInterface(name));
    const get = () => {
      if (typeof source === 'string') load(source);
      else source();
      set(promised.get(name));
      return promised.get(name);
    };
    promised.set(name, undefined);
    Object.defineProperty(window, name, { get, set, configurable: true });
  }
}

/**
 * The methods that one of Rust's `define` services has. Each is called with its native object as `this`.
 * @template {unknown[]} T @param {(target: object, ...args: T) => void} define @param {T} args @returns {NativeMethods}
 */
export function methodsOf(define, ...args) {
  const methods = {};
  define(methods, ...args);
  return methods;
}

/**
 * Makes a native object an instance of a class.
 * @template T @param {object} object @param {{prototype: T}} type @returns {T}
 */
export const adopt = (object, type) => Object.setPrototypeOf(object, /** @type {object} */ (type.prototype));

/** An object in which all these names have one value. @param {string} names @param {unknown} value */
export const each = (names, value) => Object.fromEntries(names.split(' ').map((name) => [name, value]));

/** @param {string} reference as the page would write it */
export const absolute = (reference) => native.parseUrl(reference, plan.url)?.[0] ?? reference;

export function nothing() {}
