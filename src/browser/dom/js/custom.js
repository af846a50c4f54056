// Custom elements and shadow roots.

import { guarded } from '../../script/js/clock.js';
import { defineValue, expose, load } from '../../script/js/native.js';
import { HTMLElement, custom } from './elements.js';
import { DocumentFragment, nodeOf, view } from './nodes.js';
import { addShadow, attribute, findDeep, hooks, newElement, root } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** @type {Map<string, any>} */
const definitions = new Map();
/** @type {Map<string, PromiseWithResolvers<unknown>>} */
const awaited = new Map();
/** The element whose constructor is about to call `super()`. @type {TreeNode | null} */
let upgrading = null;
/** @type {WeakSet<TreeNode>} */
const upgraded = new WeakSet();

/** What `super()` gives a custom element's constructor. @param {any} type */
export function construct(type) {
  const name = [...definitions].find(([, defined]) => defined === type)?.[0];
  if (!name) throw new TypeError('Illegal constructor');
  const node = upgrading ?? newElement(name);
  upgrading = null;
  upgraded.add(node);
  return Object.setPrototypeOf(node.view ?? new HTMLElement(node), type.prototype);
}

/** @param {TreeNode} node @param {string} callback @param {unknown[]} args */
function tell(node, callback, ...args) {
  if (node.view[callback]) guarded(node.view[callback], node.view, ...args);
}

/** @param {TreeNode} node @param {string} name @param {string | null | undefined} old */
function tellAttribute(node, name, old) {
  if (definitions.get(node.name).observedAttributes?.includes(name))
    tell(node, 'attributeChangedCallback', name, old, attribute(node, name));
}

custom.upgrade = (node) => {
  if (upgraded.has(node) || !definitions.has(node.name)) return;
  upgrading = node;
  guarded(() => new (definitions.get(node.name))());
  upgrading = null;
  for (const name of node.attributes?.keys() ?? []) tellAttribute(node, name, null);
  if (node.isInPage) tell(node, 'connectedCallback');
};

/** @param {TreeNode} top */
const definedIn = (top) => findDeep(top, (node) => definitions.has(node.name));
/** @param {TreeNode} node */
const upgrade = (node) => (view(node), custom.upgrade(node));

/** @param {import('./tree.js').Change} change */
function observe({ target, added, removed, name, old }) {
  if (name && upgraded.has(target)) tellAttribute(target, name, old);
  if (!target.isInPage) return;
  for (const node of added ? definedIn(added) : []) {
    if (upgraded.has(node)) tell(node, 'connectedCallback');
    else upgrade(node);
  }
  for (const node of removed ? definedIn(removed) : []) if (upgraded.has(node)) tell(node, 'disconnectedCallback');
}

class CustomElementRegistry {
  /** @param {string} name @param {any} type */
  define(name, type) {
    if (definitions.has(name)) throw new DOMException(`'${name}' is already defined`, 'NotSupportedError');
    if (definitions.size === 0) hooks.observers.push(observe);
    definitions.set(name, type);
    definedIn(root).forEach(upgrade);
    awaited.get(name)?.resolve(type);
  }
  /** @param {string} name */
  get(name) {
    return definitions.get(name);
  }
  /** @param {string} name */
  async whenDefined(name) {
    if (!awaited.has(name)) awaited.set(name, Promise.withResolvers());
    return definitions.get(name) ?? awaited.get(name)?.promise;
  }
}

class ShadowRoot extends DocumentFragment {
  get host() {
    return view(nodeOf(this).host);
  }
  get innerHTML() {
    return load('dom/js/serialise.js').innerHtml(nodeOf(this));
  }
  set innerHTML(html) {
    load('dom/js/serialise.js').setInnerHtml(nodeOf(this), html === null ? '' : String(html));
  }
  get adoptedStyleSheets() {
    return load('dom/js/sheets.js').adopted(nodeOf(this));
  }
  set adoptedStyleSheets(sheets) {
    load('dom/js/sheets.js').adopt(nodeOf(this), sheets);
  }
}

/** @param {TreeNode} host */
export function attachShadow(host, { mode = 'open' } = {}) {
  if (host.shadow) throw new DOMException('the element already has a shadow root', 'NotSupportedError');
  const shadow = Object.assign(new ShadowRoot(addShadow(host)), { mode });
  if (mode === 'open') defineValue(host.view, 'shadowRoot', shadow, false);
  return shadow;
}

expose({ CustomElementRegistry, ShadowRoot, customElements: new CustomElementRegistry() });
