// What every element has: attributes, markup, and a box.

import { expose, load, nothing } from '../../script/js/native.js';
import { clientBox, outerBox } from './boxes.js';
import { handlerCode } from './events.js';
import { parseFragment } from './markup.js';
import { ChildNode, Node, ParentNode, gathered, mixIn, nodeOf, partOf, view } from './nodes.js';
import { matches, validSelectors } from './selectors.js';
import { HTML, attribute, detach, insert, isElement, lineageOf, root, setAttribute } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

const attributes = () => /** @type {typeof import('./attributes.js')} */ (load('dom/js/attributes.js'));
const serialise = () => /** @type {typeof import('./serialise.js')} */ (load('dom/js/serialise.js'));

/** HTML's attributes are in lower case. @param {TreeNode} node @param {unknown} name */
const spelt = (node, name) => (node.namespace === HTML ? String(name).toLowerCase() : String(name));

/** The parent, and the next sibling, of what is put at a place. @param {TreeNode} node @param {string} where */
function adjacent(node, where) {
  /** @type {Record<string, [TreeNode | null, TreeNode | null]>} */
  const places = {
    beforebegin: [node.parent, node],
    afterbegin: [node, node.first],
    beforeend: [node, null],
    afterend: [node.parent, node.next],
  };
  const place = places[String(where).toLowerCase()];
  if (!place) throw new DOMException(`'${where}' is not a position`, 'SyntaxError');
  return place;
}

export class Element extends Node {
  get tagName() {
    return this.nodeName;
  }
  get localName() {
    const { name, namespace } = nodeOf(this);
    return namespace === HTML ? name : name.slice(name.indexOf(':') + 1);
  }
  get namespaceURI() {
    return nodeOf(this).namespace;
  }

  /** @param {string} name */
  [handlerCode](name) {
    const code = attribute(nodeOf(this), name);
    return code && { code, scopes: [view(root), /** @type {any} */ (this).form ?? this, this] };
  }

  /** @param {string} name */
  getAttribute(name) {
    const node = nodeOf(this);
    return attribute(node, spelt(node, name));
  }
  /** @param {string} name */
  hasAttribute(name) {
    return this.getAttribute(name) !== null;
  }
  /** @param {string} name @param {unknown} value */
  setAttribute(name, value) {
    const node = nodeOf(this);
    setAttribute(node, spelt(node, name), String(value));
  }
  /** @param {string} name */
  removeAttribute(name) {
    const node = nodeOf(this);
    setAttribute(node, spelt(node, name), null);
  }
  /** @param {string} name */
  toggleAttribute(name, on = !this.hasAttribute(name)) {
    const node = nodeOf(this);
    setAttribute(node, spelt(node, name), on ? (this.getAttribute(name) ?? '') : null);
    return Boolean(on);
  }
  getAttributeNames() {
    return [...(nodeOf(this).attributes?.keys() ?? [])];
  }
  hasAttributes() {
    return this.getAttributeNames().length > 0;
  }
  /** An attribute in a namespace is kept under the prefix that it was written with. @param {string | null} namespace @param {string} name */
  getAttributeNS(namespace, name) {
    return this.getAttribute((namespace && this.getAttributeNames().find((own) => own.endsWith(`:${name}`))) || name);
  }
  /** @param {string | null} namespace @param {string} name */
  hasAttributeNS(namespace, name) {
    return this.getAttributeNS(namespace, name) !== null;
  }
  /** @param {unknown} _namespace @param {string} name @param {unknown} value */
  setAttributeNS(_namespace, name, value) {
    setAttribute(nodeOf(this), name, String(value));
  }
  /** @param {unknown} _namespace @param {string} name */
  removeAttributeNS(_namespace, name) {
    setAttribute(nodeOf(this), name, null);
  }
  /** @param {string} name */
  getAttributeNode(name) {
    return this.attributes.getNamedItem(name);
  }
  /** @param {{name: string, value: string}} node */
  setAttributeNode({ name, value }) {
    this.setAttribute(name, value);
  }
  get attributes() {
    return partOf(this, 'attributes', () => attributes().attributeMap(nodeOf(this)));
  }
  get classList() {
    return partOf(this, 'classList', () => attributes().tokenList(nodeOf(this), 'class'));
  }
  set classList(names) {
    setAttribute(nodeOf(this), 'class', String(names));
  }
  get dataset() {
    return partOf(this, 'dataset', () => attributes().dataset(nodeOf(this)));
  }
  get style() {
    return partOf(this, 'style', () => load('dom/js/style.js').inlineStyle(nodeOf(this)));
  }
  set style(text) {
    setAttribute(nodeOf(this), 'style', String(text));
  }

  get innerHTML() {
    return serialise().innerHtml(nodeOf(this));
  }
  set innerHTML(html) {
    serialise().setInnerHtml(nodeOf(this), html === null ? '' : String(html));
  }
  get outerHTML() {
    return serialise().outerHtml(nodeOf(this));
  }
  set outerHTML(html) {
    this.insertAdjacentHTML('afterend', html);
    detach(nodeOf(this));
  }
  /** @param {string} where @param {unknown} item */
  insertAdjacentElement(where, item) {
    const [parent, next] = adjacent(nodeOf(this), where);
    return parent && view(parent).insertBefore(item, view(next));
  }
  /** @param {string} where @param {unknown} text */
  insertAdjacentText(where, text) {
    this.insertAdjacentElement(where, view(gathered([String(text)])));
  }
  /** @param {string} where @param {unknown} html */
  insertAdjacentHTML(where, html) {
    const [parent, next] = adjacent(nodeOf(this), where);
    if (parent) insert(parent, parseFragment(String(html), parent), next);
  }

  /** @param {string} selector */
  matches(selector) {
    return matches(nodeOf(this), validSelectors(selector), nodeOf(this));
  }
  /** @param {string} selector */
  closest(selector) {
    return view(lineageOf(nodeOf(this)).findLast((node) => isElement(node) && matches(node, validSelectors(selector))));
  }

  get clientWidth() {
    return clientBox(nodeOf(this))[0];
  }
  get clientHeight() {
    return clientBox(nodeOf(this))[1];
  }
  get scrollWidth() {
    return this.clientWidth;
  }
  get scrollHeight() {
    return this.clientHeight;
  }
  get offsetWidth() {
    return outerBox(nodeOf(this))[0];
  }
  get offsetHeight() {
    return outerBox(nodeOf(this))[1];
  }
  /** Finding a place takes the sizes of all that comes before, so that waits until it is read. */
  getBoundingClientRect() {
    const node = nodeOf(this);
    const box = new (load('dom/js/geometry.js').DOMRect)(0, 0, ...outerBox(node));
    if (node.name === 'canvas') return box;
    /** @type {number[] | undefined} */
    let corner;
    const place = () => (corner ??= load('dom/js/stage.js').clientCornerOf(node));
    for (const [axis, name] of ['x', 'y'].entries())
      Object.defineProperty(box, name, {
        get: () => place()[axis],
        set(value) {
          place()[axis] = value;
        },
      });
    return box;
  }
  getClientRects() {
    return [this.getBoundingClientRect()];
  }

  /** @param {{mode?: string}} options */
  attachShadow(options) {
    return load('dom/js/custom.js').attachShadow(nodeOf(this), options);
  }
  hasPointerCapture() {
    return false;
  }
  async requestFullscreen() {}
  async requestPointerLock() {}
}
mixIn([Element], ParentNode);
mixIn([Element], ChildNode);

/** @type {any} */
const prototype = Element.prototype;
for (const name of 'offsetLeft offsetTop clientLeft clientTop scrollLeft scrollTop'.split(' ')) prototype[name] = 0;
for (const name of 'scroll scrollTo scrollBy scrollIntoView setPointerCapture releasePointerCapture'.split(' '))
  prototype[name] = nothing;
Object.assign(prototype, { offsetParent: null, shadowRoot: null, webkitMatchesSelector: prototype.matches });

expose({ Element });
