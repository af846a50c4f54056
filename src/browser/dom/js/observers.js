// Observers of the tree, and of the sizes of its elements.

import { Rank, guarded, schedule } from '../../script/js/clock.js';
import { expose } from '../../script/js/native.js';
import { hasItems } from './box-kinds.js';
import { clientBox, edges, outerBox } from './boxes.js';
import { DOMRect } from './geometry.js';
import { NodeList, fixed } from './lists.js';
import { nodeOf, view } from './nodes.js';
import { contains, hooks, shownLineage } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** @typedef {import('./tree.js').Change} Change */

/** @param {(change: Change) => void} observer @param {boolean} isOn */
function listen(observer, isOn) {
  hooks.observers = [...hooks.observers.filter((other) => other !== observer), ...(isOn ? [observer] : [])];
}

class MutationObserver {
  #callback;
  /** @type {Map<TreeNode, any>} */
  #watched = new Map();
  /** @type {object[]} */
  #records = [];

  /** @param {Callback} callback */
  constructor(callback) {
    this.#callback = callback;
  }

  #hear = (/** @type {Change} */ { type, target, added, removed, name = undefined, old = null }) => {
    const wants = (/** @type {[TreeNode, any]} */ [node, options]) =>
      options[type] &&
      (options.subtree ? contains(node, target) : node === target) &&
      (!name || (options.attributeFilter?.includes(name) ?? true));
    if (![...this.#watched].some(wants)) return;
    const list = (/** @type {TreeNode | undefined} */ node) => fixed(new NodeList(), node ? [view(node)] : []);
    const record = {
      type,
      target: view(target),
      addedNodes: list(added),
      removedNodes: list(removed),
      attributeName: name ?? null,
      oldValue: old,
    };
    if (this.#records.push(record) > 1) return;
    Promise.resolve().then(() => this.#records.length > 0 && guarded(this.#callback, this, this.takeRecords(), this));
  };

  /** @param {object} target @param {any} options */
  observe(target, options) {
    this.#watched.set(nodeOf(target), { attributes: options.attributeFilter || options.attributeOldValue, ...options });
    listen(this.#hear, true);
  }
  disconnect() {
    this.#watched.clear();
    this.#records = [];
    listen(this.#hear, false);
  }
  takeRecords() {
    return this.#records.splice(0);
  }
}

/** Tells of each element at first, and whenever its size has changed. @param {(target: any, size: number[]) => object} entryFor */
const sizeObserver = (entryFor) =>
  class {
    #callback;
    /** What was last told of each. @type {Map<TreeNode, string>} */
    #told = new Map();
    #isDue = false;

    /** @param {Callback} callback */
    constructor(callback) {
      this.#callback = callback;
    }

    #look = () => {
      if (!this.#isDue) schedule(() => this.#tell(), undefined, Rank.input);
      this.#isDue = true;
    };
    /** Only what is above an element, or in a flex container or grid with it, can have changed its size by much. */
    #hear = (/** @type {Change} */ { target, added }) => {
      const isShared = (/** @type {TreeNode} */ above) => hasItems(above) && contains(above, target, true);
      for (const node of this.#told.keys())
        if (!this.#isDue && (contains(added ?? target, node, true) || shownLineage(node).some(isShared))) this.#look();
    };

    #tell() {
      const changed = [...this.#told].filter(([node, told]) => String(clientBox(node)) !== told).map(([node]) => node);
      for (const node of changed) this.#told.set(node, String(clientBox(node)));
      // What the callback changes is not told in the same instant, which could then never end.
      if (changed.length > 0)
        guarded(
          this.#callback,
          this,
          changed.map((node) => ({ target: view(node), ...entryFor(view(node), clientBox(node)) })),
          this,
        );
      this.#isDue = false;
    }

    /** @param {object} target */
    observe(target) {
      this.#told.set(nodeOf(target), '');
      listen(this.#hear, true);
      this.#look();
    }
    /** @param {object} target */
    unobserve(target) {
      this.#told.delete(nodeOf(target));
      listen(this.#hear, this.#told.size > 0);
    }
    disconnect() {
      this.#told.clear();
      listen(this.#hear, false);
    }
  };

const ResizeObserver = sizeObserver((target, padded) => {
  const node = nodeOf(target);
  const content = padded.map((length, axis) => Math.max(0, length - edges(node, 'padding', axis)));
  const sizes = (/** @type {number[]} */ [inlineSize, blockSize]) => [{ inlineSize, blockSize }];
  return {
    contentRect: new DOMRect(0, 0, ...content),
    contentBoxSize: sizes(content),
    borderBoxSize: sizes(outerBox(node)),
    devicePixelContentBoxSize: sizes(content),
  };
});

const IntersectionObserver = sizeObserver((_, size) => {
  const box = new DOMRect(0, 0, ...size);
  return { isIntersecting: true, intersectionRatio: 1, boundingClientRect: box, intersectionRect: box };
});

expose({ MutationObserver, ResizeObserver, IntersectionObserver });
