// Lists of nodes, and other things that are indexed like arrays.

import { expose } from '../../script/js/native.js';
import { version } from './tree.js';

/** @type {WeakMap<object, () => any[]>} */
const readers = new WeakMap();
/** @param {object} list */
export const itemsOf = (list) => readers.get(list)?.() ?? [];

/** @param {string | symbol} key */
const indexIn = (key) => (typeof key === 'string' && key[0] <= '9' && key[0] >= '0' ? Number(key) : -1);

/**
 * Gives an object items that are always those of now. `named` finds one by any other key.
 * @template {object} T @param {T} list @param {() => any[]} read @param {(name: string) => unknown} [named] @returns {T}
 */
export function live(list, read, named) {
  const proxy = new Proxy(list, {
    get(target, key, receiver) {
      if (indexIn(key) >= 0) return read()[indexIn(key)];
      if (key in target || typeof key !== 'string') return Reflect.get(target, key, receiver);
      return named?.(key) ?? undefined;
    },
    has: (target, key) => (indexIn(key) >= 0 ? indexIn(key) < read().length : key in target),
    ownKeys: (target) => [...Object.keys(read()), ...Reflect.ownKeys(target)],
    getOwnPropertyDescriptor(target, key) {
      const value = read()[indexIn(key)];
      return value === undefined
        ? Reflect.getOwnPropertyDescriptor(target, key)
        : { value, enumerable: true, configurable: true };
    },
  });
  readers.set(proxy, read);
  return proxy;
}

/** Reads again only once the tree has changed. @param {() => any[]} read */
export function whenChanged(read) {
  let [seen, items] = [-1, /** @type {any[]} */ ([])];
  return () => (seen === version.tree ? items : ((seen = version.tree), (items = read())));
}

export class List {
  get length() {
    return itemsOf(this).length;
  }
  /** @param {number} index */
  item(index) {
    return itemsOf(this)[index] ?? null;
  }
}
const { forEach, keys, values, entries } = Array.prototype;
for (const [name, value] of /** @type {const} */ ([
  ['forEach', forEach],
  ['keys', keys],
  ['values', values],
  ['entries', entries],
  [Symbol.iterator, values],
])) {
  Object.defineProperty(List.prototype, name, { value, writable: true, configurable: true });
}

export class NodeList extends List {}

class HTMLCollection extends List {
  /** @param {string} name */
  namedItem(name) {
    return itemsOf(this).find((each) => each.getAttribute('id') === name || each.getAttribute('name') === name) ?? null;
  }
}

/** One that never changes. @template {object} T @param {T} list @param {any[]} items @returns {T} */
export function fixed(list, items) {
  readers.set(list, () => items);
  return Object.assign(list, items);
}

/** @param {() => any[]} read gives views */
export function collection(read) {
  /** @type {HTMLCollection} */
  const list = live(new HTMLCollection(), whenChanged(read), (name) => list.namedItem(name));
  return list;
}

expose({ NodeList, HTMLCollection });
