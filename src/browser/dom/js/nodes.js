// Nodes as pages see them: views of the tree's own.

import { expose, window } from '../../script/js/native.js';
import { EventTarget, above } from './events.js';
import { NodeList, collection, fixed, live, whenChanged } from './lists.js';
import { classesOf, select, wordsOf } from './selectors.js';
import * as tree from './tree.js';

const { TreeNode, Type } = tree;
/** @typedef {tree.TreeNode} TreeNode */

/** What makes the view of each type of node. @type {Record<number, (node: TreeNode) => unknown>} */
export const viewers = {};

/** @param {TreeNode | null | undefined} node @returns {any} */
export function view(node) {
  if (!node) return null;
  if (!node.view) viewers[node.type](node);
  return node.view;
}

/** What a view is of. @type {(view: any) => TreeNode} */
export let nodeOf;

/** @type {WeakMap<object, Record<string, any>>} */
const parts = new WeakMap();

/** A part of an object that is the same every time. @template T @param {object} owner @param {string} name @param {() => T} make @returns {T} */
export function partOf(owner, name, make) {
  const known = parts.get(owner) ?? {};
  parts.set(owner, known);
  return (known[name] ??= make());
}

const POSITION = { DISCONNECTED: 1, PRECEDING: 2, FOLLOWING: 4, CONTAINS: 8, CONTAINED_BY: 16 };

export class Node extends EventTarget {
  #node;

  static {
    nodeOf = (view) => {
      if (typeof view !== 'object' || view === null || !(#node in view)) throw new TypeError(`${view} is not a node`);
      return view.#node;
    };
  }

  /** @param {TreeNode} node */
  constructor(node) {
    super();
    if (!(node instanceof TreeNode)) throw new TypeError('Illegal constructor');
    this.#node = node;
    node.view = this;
    if (tree.lastRead.node && tree.contains(tree.lastRead.node, node)) tree.lastRead.node = null;
  }

  [above]() {
    return this.#node === tree.root ? window : view(this.#node.parent ?? this.#node.host);
  }

  get nodeName() {
    const { name, type, namespace } = this.#node;
    return type === Type.element && namespace === tree.HTML ? name.toUpperCase() : name;
  }
  get nodeType() {
    return this.#node.type;
  }
  get nodeValue() {
    return /** @type {string | null} */ (null);
  }
  set nodeValue(_) {}
  get ownerDocument() {
    const [top] = tree.lineageOf(this.#node);
    return this.#node.type === Type.document ? null : view(top.type === Type.document ? top : tree.root);
  }
  get baseURI() {
    return /** @type {string} */ (view(tree.root).URL);
  }
  get isConnected() {
    return this.#node.isInPage;
  }
  get parentNode() {
    return view(this.#node.parent);
  }
  get parentElement() {
    return view(tree.parentElement(this.#node));
  }
  get childNodes() {
    return partOf(this, 'childNodes', () =>
      live(
        new NodeList(),
        whenChanged(() => tree.childrenOf(this.#node).map(view)),
      ),
    );
  }
  get firstChild() {
    return view(this.#node.first);
  }
  get lastChild() {
    return view(this.#node.last);
  }
  get nextSibling() {
    return view(this.#node.next);
  }
  get previousSibling() {
    return view(this.#node.previous);
  }
  get textContent() {
    return tree.textOf(this.#node);
  }
  set textContent(text) {
    tree.setText(this.#node, String(text ?? ''));
  }

  hasChildNodes() {
    return this.#node.first !== null;
  }
  /** @param {{composed?: boolean}} [options] @returns {any} */
  getRootNode(options) {
    const [top] = tree.lineageOf(this.#node);
    return top.host && options?.composed ? view(top.host).getRootNode(options) : view(top);
  }
  /** @param {unknown} other */
  contains(other) {
    return other instanceof Node && tree.contains(this.#node, other.#node);
  }
  /** @param {unknown} other */
  isSameNode(other) {
    return this === other;
  }
  /** @param {unknown} other */
  isEqualNode(other) {
    return other instanceof Node && isEqual(this.#node, other.#node);
  }
  /** @param {Node} other */
  compareDocumentPosition(other) {
    const [ours, theirs] = [this.#node, nodeOf(other)];
    if (ours === theirs) return 0;
    if (tree.lineageOf(ours)[0] !== tree.lineageOf(theirs)[0]) return POSITION.DISCONNECTED;
    if (tree.precedes(ours, theirs))
      return POSITION.FOLLOWING + (tree.contains(ours, theirs) ? POSITION.CONTAINED_BY : 0);
    return POSITION.PRECEDING + (tree.contains(theirs, ours) ? POSITION.CONTAINS : 0);
  }

  /** @param {Node} child @param {Node | null} [next] */
  insertBefore(child, next) {
    checkedInsert(this.#node, nodeOf(child), next ? childOf(this.#node, next) : null);
    return child;
  }
  /** @param {Node} child */
  appendChild(child) {
    checkedInsert(this.#node, nodeOf(child), null);
    return child;
  }
  /** @param {Node} child */
  removeChild(child) {
    tree.detach(childOf(this.#node, child));
    return child;
  }
  /** @param {Node} child @param {Node} old */
  replaceChild(child, old) {
    checkedInsert(this.#node, nodeOf(child), childOf(this.#node, old));
    if (child !== old) tree.detach(old.#node);
    return old;
  }
  cloneNode(deep = false) {
    return view(tree.copyOf(this.#node, deep));
  }
  normalize() {
    for (let node = this.#node.first; node; node = tree.following(node, this.#node)) {
      for (; node.type === Type.text && node.next?.type === Type.text; tree.detach(node.next)) {
        tree.setData(node, node.data + node.next.data);
      }
    }
  }
}

const CONSTANTS = {
  ELEMENT_NODE: 1,
  ATTRIBUTE_NODE: 2,
  TEXT_NODE: 3,
  CDATA_SECTION_NODE: 4,
  PROCESSING_INSTRUCTION_NODE: 7,
  COMMENT_NODE: 8,
  DOCUMENT_NODE: 9,
  DOCUMENT_TYPE_NODE: 10,
  DOCUMENT_FRAGMENT_NODE: 11,
};
const POSITIONS = Object.fromEntries(Object.entries(POSITION).map(([name, bit]) => [`DOCUMENT_POSITION_${name}`, bit]));
for (const holder of [Node, Node.prototype]) Object.assign(holder, CONSTANTS, POSITIONS);

/** @param {TreeNode} one @param {TreeNode} other @returns {boolean} */
function isEqual(one, other) {
  const [ours, theirs] = [tree.childrenOf(one), tree.childrenOf(other)];
  const own = (/** @type {TreeNode} */ node) =>
    JSON.stringify([node.name, node.data, [...(node.attributes ?? [])].sort()]);
  return (
    own(one) === own(other) && ours.length === theirs.length && ours.every((child, at) => isEqual(child, theirs[at]))
  );
}

/** @param {TreeNode} parent @param {Node} child */
function childOf(parent, child) {
  if (nodeOf(child).parent !== parent) throw new DOMException('the node is not a child of this one', 'NotFoundError');
  return nodeOf(child);
}

/** @param {TreeNode} parent @param {TreeNode} node @param {TreeNode | null} next */
export function checkedInsert(parent, node, next) {
  if (node.type === Type.document || parent.type === Type.text || tree.contains(node, parent, true)) {
    throw new DOMException('the node cannot be put there', 'HierarchyRequestError');
  }
  tree.insert(parent, node, next);
}

/** @param {unknown[]} items nodes and texts */
export function gathered(items) {
  const fragment = tree.newFragment();
  for (const item of items) tree.insert(fragment, item instanceof Node ? nodeOf(item) : tree.newText(String(item)));
  return fragment;
}

/** @param {TreeNode | null} parent @param {unknown[]} items @param {TreeNode | null} next the first that may stay after them */
function insertAll(parent, items, next) {
  if (!parent) return;
  while (next?.view && items.includes(next.view)) next = next.next;
  for (const item of items)
    checkedInsert(parent, item instanceof Node ? nodeOf(item) : tree.newText(String(item)), next);
}

/** @param {{prototype: object}[]} types @param {{prototype: object}} mixin */
export function mixIn(types, mixin) {
  const members = Object.getOwnPropertyDescriptors(mixin.prototype);
  Reflect.deleteProperty(members, 'constructor');
  for (const type of types) Object.defineProperties(type.prototype, members);
}

/** The elements below a view that pass a test, as they are whenever the list is read. @param {unknown} top @param {(node: TreeNode) => unknown} test */
export const elementsBelow = (top, test) => collection(() => tree.find(nodeOf(top), test).map(view));

export class ParentNode {
  get children() {
    return partOf(this, 'children', () =>
      collection(() => tree.childrenOf(nodeOf(this)).filter(tree.isElement).map(view)),
    );
  }
  get childElementCount() {
    return tree.childrenOf(nodeOf(this)).filter(tree.isElement).length;
  }
  get firstElementChild() {
    return view(tree.elementFrom(nodeOf(this).first, 'next'));
  }
  get lastElementChild() {
    return view(tree.elementFrom(nodeOf(this).last, 'previous'));
  }
  /** @param {unknown[]} items */
  append(...items) {
    insertAll(nodeOf(this), items, null);
  }
  /** @param {unknown[]} items */
  prepend(...items) {
    insertAll(nodeOf(this), items, nodeOf(this).first);
  }
  /** @param {unknown[]} items */
  replaceChildren(...items) {
    tree.empty(nodeOf(this));
    insertAll(nodeOf(this), items, null);
  }
  /** @param {string} selector */
  querySelectorAll(selector) {
    return fixed(new NodeList(), select(nodeOf(this), selector).map(view));
  }
  /** @param {string} selector */
  querySelector(selector) {
    return view(select(nodeOf(this), selector, 1)[0]);
  }
  /** @param {string} tag */
  getElementsByTagName(tag) {
    const lower = String(tag).toLowerCase();
    return elementsBelow(
      this,
      ({ name, namespace }) => tag === '*' || name === (namespace === tree.HTML ? lower : tag),
    );
  }
  /** @param {string | null} namespace @param {string} tag */
  getElementsByTagNameNS(namespace, tag) {
    const isIn = (/** @type {TreeNode} */ node) => namespace === '*' || node.namespace === namespace;
    return elementsBelow(this, (node) => isIn(node) && (tag === '*' || node.name.split(':').at(-1) === tag));
  }
  /** @param {string} names */
  getElementsByClassName(names) {
    const wanted = wordsOf(String(names));
    return elementsBelow(this, (node) => wanted.length > 0 && wanted.every((name) => classesOf(node).includes(name)));
  }
}

export class ChildNode {
  get nextElementSibling() {
    return view(tree.elementFrom(nodeOf(this).next, 'next'));
  }
  get previousElementSibling() {
    return view(tree.elementFrom(nodeOf(this).previous, 'previous'));
  }
  remove() {
    tree.detach(nodeOf(this));
  }
  /** @param {unknown[]} items */
  before(...items) {
    insertAll(nodeOf(this).parent, items, nodeOf(this));
  }
  /** @param {unknown[]} items */
  after(...items) {
    insertAll(nodeOf(this).parent, items, nodeOf(this).next);
  }
  /** @param {unknown[]} items */
  replaceWith(...items) {
    const { parent, next } = nodeOf(this);
    tree.detach(nodeOf(this));
    insertAll(parent, items, next);
  }
}

class CharacterData extends Node {
  get data() {
    return nodeOf(this).data;
  }
  set data(text) {
    tree.setData(nodeOf(this), String(text ?? ''));
  }
  get nodeValue() {
    return this.data;
  }
  set nodeValue(text) {
    this.data = text ?? '';
  }
  get length() {
    return this.data.length;
  }
  /** @param {number} start @param {number} count */
  substringData(start, count) {
    return this.data.slice(start, start + count);
  }
  /** @param {number} start @param {number} count @param {string} text */
  replaceData(start, count, text) {
    this.data = this.data.slice(0, start) + text + this.data.slice(start + count);
  }
  /** @param {string} text */
  appendData(text) {
    this.data += text;
  }
  /** @param {number} start @param {string} text */
  insertData(start, text) {
    this.replaceData(start, 0, text);
  }
  /** @param {number} start @param {number} count */
  deleteData(start, count) {
    this.replaceData(start, count, '');
  }
}

class Text extends CharacterData {
  constructor(/** @type {unknown} */ text = '') {
    super(text instanceof TreeNode ? text : tree.newText(String(text)));
  }
  /** @param {number} offset */
  splitText(offset) {
    const [node, rest] = [nodeOf(this), tree.newText(this.data.slice(offset))];
    tree.setData(node, node.data.slice(0, offset));
    if (node.parent) tree.attach(node.parent, rest, node.next);
    return view(rest);
  }
}

class Comment extends CharacterData {
  constructor(/** @type {unknown} */ text = '') {
    super(text instanceof TreeNode ? text : tree.newComment(String(text)));
  }
}

class DocumentType extends Node {
  get name() {
    return nodeOf(this).name;
  }
}

export class DocumentFragment extends Node {
  constructor(node = tree.newFragment()) {
    super(node);
  }
  /** @param {unknown} id */
  getElementById(id) {
    return view(tree.find(nodeOf(this), (node) => tree.attribute(node, 'id') === String(id), 1)[0]);
  }
}

mixIn([CharacterData, DocumentType], ChildNode);
mixIn([DocumentFragment], ParentNode);
viewers[Type.text] = (node) => new Text(node);
viewers[Type.comment] = (node) => new Comment(node);
viewers[Type.doctype] = (node) => new DocumentType(node);
viewers[Type.fragment] = (node) => new DocumentFragment(node);

expose({ Node, CharacterData, Text, Comment, DocumentType, DocumentFragment });
