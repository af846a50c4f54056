// The tree itself. Pages never see these nodes, only views of them, which are made when first wanted.

import { nothing } from '../../script/js/native.js';

export const Type = { element: 1, text: 3, comment: 8, document: 9, doctype: 10, fragment: 11 };
export const HTML = 'http://www.w3.org/1999/xhtml';
export const SVG = 'http://www.w3.org/2000/svg';

/** @typedef {{type: string, target: TreeNode, added?: TreeNode, removed?: TreeNode, name?: string, old?: string | null}} Change */

/** Counters by which what was worked out from the tree is known to be stale. */
export const version = {
  /** Of which node is where, and of attributes. */
  tree: 0,
  /** Of what selectors can tell of the page's document, and of its styles. */
  style: 0,
  /** Of which style sheets it has, and what they say. */
  sheets: 0,
};

export const hooks = {
  /** Hears of an id or a name that has entered or left the document. */
  named: /** @type {(name: string) => void} */ (nothing),
  /** Hears of what a script, rather than a parser, has put into the document. */
  inserted: /** @type {(node: TreeNode) => void} */ (nothing),
  /** These hear of every change. @type {((change: Change) => void)[]} */
  observers: [],
};

export class TreeNode {
  /** @param {number} type @param {string} name an element's, or a word such as `#text` @param {string | null} namespace */
  constructor(type, name, namespace = null, data = '') {
    this.type = type;
    this.name = name;
    this.namespace = namespace;
    /** Of a text or a comment. */
    this.data = data;
    /** @type {Map<string, string> | null} */ this.attributes = null;
    /** @type {TreeNode | null} */ this.parent = null;
    /** @type {TreeNode | null} */ this.first = null;
    /** @type {TreeNode | null} */ this.last = null;
    /** @type {TreeNode | null} */ this.next = null;
    /** @type {TreeNode | null} */ this.previous = null;
    /** An element's shadow root, which is a fragment. @type {TreeNode | null} */ this.shadow = null;
    /** A shadow root's element. @type {TreeNode | null} */ this.host = null;
    this.isInPage = false;
    /** @type {any} */ this.view = null;
  }
}

/** @param {string} name @param {string | null} namespace */
export const newElement = (name, namespace = HTML) => new TreeNode(Type.element, name, namespace);
/** @param {string} text */
export const newText = (text) => new TreeNode(Type.text, '#text', null, text);
/** @param {string} text */
export const newComment = (text) => new TreeNode(Type.comment, '#comment', null, text);
export const newFragment = () => new TreeNode(Type.fragment, '#document-fragment');
/** @param {string | null} namespace HTML's, or `null` for XML */
export const newDocument = (namespace) => new TreeNode(Type.document, '#document', namespace);

/** The page's document. */
export const root = newDocument(HTML);
root.isInPage = true;

/** Documents without a doctype. @type {WeakSet<TreeNode>} */
export const quirky = new WeakSet();
/** @type {WeakMap<TreeNode, TreeNode>} */
const contents = new WeakMap();

/** Where an element's markup goes: a template keeps it apart from its children. @param {TreeNode} node */
export function contentOf(node) {
  if (node.name !== 'template') return node;
  if (!contents.has(node)) contents.set(node, newFragment());
  return /** @type {TreeNode} */ (contents.get(node));
}

/** @param {TreeNode} node */
export const isElement = (node) => node.type === Type.element;
/** @param {TreeNode} node */
export const parentElement = ({ parent }) => (parent && isElement(parent) ? parent : null);
/** @param {TreeNode} node @param {string} name */
export const attribute = (node, name) => node.attributes?.get(name) ?? null;

/** @param {TreeNode} node */
export function childrenOf(node) {
  const children = [];
  for (let child = node.first; child; child = child.next) children.push(child);
  return children;
}

/** The first element from `node` on. @param {TreeNode | null} node @param {'next' | 'previous'} direction */
export function elementFrom(node, direction) {
  while (node && !isElement(node)) node = node[direction];
  return node;
}

/** The next node in the order of the text, without leaving `top`. @param {TreeNode} node @param {TreeNode | null} top */
export function following(node, top) {
  if (node.first) return node.first;
  /** @type {TreeNode | null} */
  let above = node;
  while (above && above !== top && !above.next) above = above.parent;
  return above && above !== top ? above.next : null;
}

/** The elements below `top` that pass a test. @param {TreeNode} top @param {(node: TreeNode) => unknown} test */
export function find(top, test, most = Infinity) {
  const found = [];
  for (let node = top.first; node && found.length < most; node = following(node, top)) {
    if (node.type === Type.element && test(node)) found.push(node);
  }
  return found;
}

/** The same with `top` itself, and with what is in shadow roots. @param {TreeNode} top @param {(node: TreeNode) => unknown} test @param {TreeNode[]} found */
export function findDeep(top, test, found = []) {
  for (let /** @type {TreeNode | null} */ node = top; node; node = following(node, top)) {
    if (node.type === Type.element && test(node)) found.push(node);
    if (node.shadow) findDeep(node.shadow, test, found);
  }
  return found;
}

/** The shadow root that a node is in, or else the page's document. @param {TreeNode} node */
export function scopeOf(node) {
  while (node.parent) node = node.parent;
  return node.host ? node : root;
}

/** The slot in which a child of a shadow root's host is shown. @param {TreeNode} node */
export function slotOf(node) {
  const name = attribute(node, 'slot') ?? '';
  const fits = (/** @type {TreeNode} */ slot) => slot.name === 'slot' && (attribute(slot, 'name') ?? '') === name;
  return node.parent?.shadow ? find(node.parent.shadow, fits, 1).at(0) : undefined;
}

/** The element that a node is shown in. Shadow roots stand in for their hosts' children, which go to slots. @param {TreeNode} node */
export const shownParent = (node) =>
  node.parent?.shadow ? (slotOf(node) ?? node.parent) : (node.parent?.host ?? parentElement(node));

/** @param {TreeNode} node */
export function shownChildren(node) {
  const host = node.name === 'slot' && scopeOf(node).host;
  const assigned = host ? childrenOf(host).filter((child) => slotOf(child) === node) : [];
  return assigned.length > 0 ? assigned : childrenOf(node.shadow ?? node);
}

/** An element and all that it is shown in, outermost first. @param {TreeNode | null} node */
export function shownLineage(node) {
  const lineage = [];
  for (; node; node = shownParent(node)) lineage.push(node);
  return lineage.reverse();
}

/** A node and all above it, outermost first. @param {TreeNode | null} node */
export function lineageOf(node) {
  const lineage = [];
  for (; node; node = node.parent) lineage.push(node);
  return lineage.reverse();
}

/** @param {TreeNode} outer @param {TreeNode | null} inner */
export function contains(outer, inner, throughShadows = false) {
  while (inner && inner !== outer) inner = inner.parent ?? (throughShadows ? inner.host : null);
  return inner === outer;
}

/** Whether `one` begins first. They are in one tree. @param {TreeNode} one @param {TreeNode} other */
export function precedes(one, other) {
  const [ours, theirs] = [lineageOf(one), lineageOf(other)];
  const fork = ours.findIndex((node, depth) => node !== theirs[depth]);
  if (fork < 0) return one !== other;
  for (let node = ours[fork].next; node; node = node.next) if (node === theirs[fork]) return true;
  return false;
}

/** @param {TreeNode} top */
export function textOf(top) {
  let text = top.data;
  for (let node = top.first; node; node = following(node, top)) if (node.type === Type.text) text += node.data;
  return text;
}

/** @param {TreeNode} node @param {string} name */
export const childNamed = (node, name) => childrenOf(node).find((child) => child.name === name) ?? null;
/** @param {TreeNode} document @param {string} name */
export function sectionOf(document, name) {
  const html = elementFrom(document.first, 'next');
  return html && childNamed(html, name);
}

/** The page's elements by id, and its forms and images by name too. @type {Map<string, Set<TreeNode>>} */
const named = new Map();
const NAMED_BY_NAME = new Set(['form', 'img']);

/** The first that passes a test. @param {string} name @param {(node: TreeNode) => boolean} test */
export function byName(name, test = () => true) {
  let first = null;
  for (const node of named.get(name) ?? []) if (test(node) && (!first || precedes(node, first))) first = node;
  return first;
}

/** @param {TreeNode} node @param {boolean} isIn */
function index(node, isIn) {
  for (const name of [attribute(node, 'id'), NAMED_BY_NAME.has(node.name) && attribute(node, 'name')]) {
    if (!name || scopeOf(node) !== root) continue;
    const nodes = named.get(name) ?? new Set();
    if (isIn) named.set(name, nodes.add(node));
    else if (nodes.delete(node) && nodes.size === 0) named.delete(name);
    if (nodes.size === Number(isIn)) hooks.named(name);
  }
}

/** @param {TreeNode | null} node */
const isSheet = (node) => node?.name === 'style' || node?.name === 'link';

/** @param {TreeNode} top @param {boolean} isIn */
function setInPage(top, isIn) {
  for (let /** @type {TreeNode | null} */ node = top; node; node = following(node, top)) {
    node.isInPage = isIn;
    if (node.attributes) index(node, isIn);
    if (isSheet(node)) version.sheets++;
    if (node.shadow) setInPage(node.shadow, isIn);
  }
}

/** @param {TreeNode} host */
export function addShadow(host) {
  const shadow = Object.assign(newFragment(), { host, isInPage: host.isInPage });
  host.shadow = shadow;
  changed(host, true);
  return shadow;
}

/** The element whose markup was last read, for as long as nothing in it has changed or been viewed. */
export const lastRead = { node: /** @type {TreeNode | null} */ (null), html: '' };

/** @param {TreeNode} node @param {boolean} affectsStyle */
function changed(node, affectsStyle) {
  version.tree++;
  if (lastRead.node && contains(lastRead.node, node)) lastRead.node = null;
  if (!node.isInPage) return;
  if (isSheet(node)) version.sheets++;
  if (affectsStyle || isSheet(node)) version.style++;
}

/** @param {TreeNode} node */
export function detach(node) {
  const { parent, previous, next } = node;
  if (!parent) return;
  if (previous) previous.next = next;
  else parent.first = next;
  if (next) next.previous = previous;
  else parent.last = previous;
  node.parent = node.previous = node.next = null;
  if (node.isInPage) setInPage(node, false);
  changed(parent, isElement(node));
  for (const observe of hooks.observers) observe({ type: 'childList', target: parent, removed: node });
}

/** The caller has checked that `node` does not hold `parent`. @param {TreeNode} parent @param {TreeNode} node @param {TreeNode | null} next */
export function attach(parent, node, next = null) {
  if (next === node) next = node.next;
  detach(node);
  const previous = next ? next.previous : parent.last;
  node.parent = parent;
  node.previous = previous;
  node.next = next;
  if (previous) previous.next = node;
  else parent.first = node;
  if (next) next.previous = node;
  else parent.last = node;
  if (parent.isInPage) setInPage(node, true);
  changed(parent, isElement(node));
  for (const observe of hooks.observers) observe({ type: 'childList', target: parent, added: node });
}

/** Inserts as a script does: a fragment gives up its children, and scripts run. @param {TreeNode} parent @param {TreeNode} node @param {TreeNode | null} next */
export function insert(parent, node, next = null) {
  const nodes = node.type === Type.fragment ? childrenOf(node) : [node];
  for (const each of nodes) attach(parent, each, next);
  for (const each of nodes) if (each.isInPage && isElement(each)) hooks.inserted(each);
}

/** @param {TreeNode} node */
export function empty(node) {
  while (node.last) detach(node.last);
}

/** @param {TreeNode} node @param {string} data */
export function setData(node, data) {
  const old = node.data;
  node.data = data;
  changed(node.parent ?? node, false);
  for (const observe of hooks.observers) observe({ type: 'characterData', target: node, old });
}

/** @param {TreeNode} node @param {string} text */
export function setText(node, text) {
  if (node.type === Type.text || node.type === Type.comment) return setData(node, text);
  empty(node);
  if (text) attach(node, newText(text));
}

/** The elements whose `style` attributes have changed, since `memory.js` last looked. @type {TreeNode[]} */
export const restyled = [];
const MOST_RESTYLED = 32;

/** A view with a method of this name is told of each attribute that is set, even to what it was. */
export const attributeSet = Symbol('attributeSet');

/** @param {TreeNode} node @param {string} name @param {string | null} value */
export function setAttribute(node, name, value) {
  const old = attribute(node, name);
  if (old !== value) {
    const isIndexed = node.isInPage && (name === 'id' || name === 'name');
    if (isIndexed) index(node, false);
    if (value === null) node.attributes?.delete(name);
    else (node.attributes ??= new Map()).set(name, value);
    if (isIndexed) index(node, true);
    changed(node, true);
    if (name === 'style' && node.isInPage && restyled.length < MOST_RESTYLED) restyled.push(node);
  }
  node.view?.[attributeSet]?.(name);
  for (const observe of hooks.observers) observe({ type: 'attributes', target: node, name, old });
}

/** @param {TreeNode} node @param {boolean} deep @returns {TreeNode} */
export function copyOf(node, deep) {
  const copy = new TreeNode(node.type, node.name, node.namespace, node.data);
  copy.attributes = node.attributes && new Map(node.attributes);
  if (deep) for (const child of childrenOf(contentOf(node))) attach(contentOf(copy), copyOf(child, true));
  return copy;
}
