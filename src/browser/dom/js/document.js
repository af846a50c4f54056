// Documents: the page's own, and those that scripts make.

import { defineValue, expose, load, nothing, plan, window } from '../../script/js/native.js';
import './elements.js';
import { EventTarget, handlerCode } from './events.js';
import { DocumentFragment, Node, ParentNode, elementsBelow, mixIn, nodeOf, partOf, view, viewers } from './nodes.js';
import { loading, write } from './scripts.js';
import { focus } from './selectors.js';
import * as tree from './tree.js';

const { attribute, root, sectionOf } = tree;

export class Document extends Node {
  constructor(node = tree.newDocument(null)) {
    super(node);
  }

  get documentElement() {
    return view(tree.elementFrom(nodeOf(this).first, 'next'));
  }
  get scrollingElement() {
    return this.documentElement;
  }
  get doctype() {
    return view(tree.childrenOf(nodeOf(this)).find((node) => node.type === tree.Type.doctype));
  }
  get head() {
    return view(sectionOf(nodeOf(this), 'head'));
  }
  get body() {
    return view(sectionOf(nodeOf(this), 'body'));
  }
  get activeElement() {
    return focus.node?.isInPage ? view(focus.node) : this.body;
  }
  get readyState() {
    return loading.state;
  }
  get currentScript() {
    return view(loading.script);
  }
  get compatMode() {
    return tree.quirky.has(nodeOf(this)) ? 'BackCompat' : 'CSS1Compat';
  }
  get title() {
    const [title] = tree.find(nodeOf(this), (node) => node.name === 'title', 1);
    return title ? tree.textOf(title).trim() : '';
  }
  set title(text) {
    const [title] = tree.find(nodeOf(this), (node) => node.name === 'title', 1);
    tree.setText(title ?? nodeOf(this.head.appendChild(this.createElement('title'))), String(text));
  }
  get bgColor() {
    return this.body?.bgColor;
  }
  set bgColor(color) {
    this.body.bgColor = color;
  }
  get location() {
    return load('dom/js/urls.js').location;
  }
  set location(_) {}
  get styleSheets() {
    return load('dom/js/sheets.js').styleSheets;
  }
  get adoptedStyleSheets() {
    return load('dom/js/sheets.js').adopted(nodeOf(this));
  }
  set adoptedStyleSheets(sheets) {
    load('dom/js/sheets.js').adopt(nodeOf(this), sheets);
  }
  get implementation() {
    return load('dom/js/parsers.js').implementation;
  }
  get fonts() {
    return load('canvas2d/js/fonts.js').fonts;
  }

  /** @param {unknown} id */
  getElementById(id) {
    if (nodeOf(this) !== root) return DocumentFragment.prototype.getElementById.call(this, id);
    return view(tree.byName(String(id), (node) => attribute(node, 'id') === String(id)));
  }
  /** @param {string} name */
  getElementsByName(name) {
    return elementsBelow(this, (node) => attribute(node, 'name') === name);
  }
  /** @param {unknown} tag */
  createElement(tag) {
    const { namespace } = nodeOf(this);
    return view(tree.newElement(namespace ? String(tag).toLowerCase() : String(tag), namespace));
  }
  /** @param {string | null} namespace @param {unknown} tag */
  createElementNS(namespace, tag) {
    return view(tree.newElement(String(tag), namespace));
  }
  /** @param {unknown} text */
  createTextNode(text) {
    return view(tree.newText(String(text)));
  }
  /** @param {unknown} text */
  createComment(text) {
    return view(tree.newComment(String(text)));
  }
  createDocumentFragment() {
    return view(tree.newFragment());
  }
  /** @param {string} name */
  createAttribute(name) {
    return new (load('dom/js/attributes.js').Attr)(name);
  }
  /** @param {string} kind such as `MouseEvents` */
  createEvent(kind) {
    const { classes } = load('dom/js/event-kinds.js');
    return new (classes[kind.replace(/s$/, '')] ?? classes.Event)('');
  }
  createRange() {
    return new (load('dom/js/ranges.js').Range)();
  }
  /** @param {unknown[]} args */
  createTreeWalker(...args) {
    return new (load('dom/js/ranges.js').TreeWalker)(...args);
  }
  /** @param {unknown[]} args */
  createNodeIterator(...args) {
    return new (load('dom/js/ranges.js').NodeIterator)(...args);
  }
  getSelection() {
    return load('dom/js/ranges.js').getSelection();
  }
  /** @param {Node} node @param {boolean} deep */
  importNode(node, deep) {
    return view(tree.copyOf(nodeOf(node), deep));
  }
  /** @param {Node} node */
  adoptNode(node) {
    tree.detach(nodeOf(node));
    return node;
  }
  hasFocus() {
    return true;
  }
  elementFromPoint() {
    return load('dom/js/stage.js').mainCanvas() ?? this.body;
  }
  /** @param {unknown[]} parts */
  write(...parts) {
    write(parts.join(''));
  }
  /** @param {unknown[]} parts */
  writeln(...parts) {
    write(`${parts.join('')}\n`);
  }
}
mixIn([Document], ParentNode);

for (const [property, tag] of Object.entries({ scripts: 'script', images: 'img', forms: 'form', links: 'a' })) {
  Object.defineProperty(Document.prototype, property, {
    configurable: true,
    get() {
      return partOf(this, property, () => elementsBelow(this, (node) => node.name === tag));
    },
  });
}

Object.assign(Document.prototype, {
  URL: plan.url,
  documentURI: plan.url,
  characterSet: plan.encoding,
  contentType: 'text/html',
  defaultView: window,
  visibilityState: 'visible',
  hidden: false,
  cookie: '',
  referrer: '',
  domain: 'localhost',
  fullscreenEnabled: false,
  fullscreenElement: null,
  pointerLockElement: null,
  open: nothing,
  close: nothing,
  execCommand: () => false,
  exitPointerLock: nothing,
  exitFullscreen: async () => {},
});

class HTMLDocument extends Document {}
class XMLDocument extends Document {}
viewers[tree.Type.document] = (node) => new (node.namespace ? HTMLDocument : XMLDocument)(node);

/** @type {any} */
export const document = view(root);

/** Ids are globals. They lie between the window and its prototype, so that any declaration of a page's own wins. */
class Window extends EventTarget {
  /** The body's handlers of these stand for the window's. @param {string} name */
  [handlerCode](name) {
    const { body } = document;
    if (!body || !/^on(load|resize|message)$/.test(name)) return null;
    return body[name] ? { code: body[name] } : body[handlerCode](name);
  }
}
const named = Object.create(EventTarget.prototype);
Object.setPrototypeOf(Window.prototype, named);
Object.setPrototypeOf(window, Window.prototype);

tree.hooks.named = (name) => {
  const node = tree.byName(name);
  const isOfDocument = node && attribute(node, 'name') === name;
  for (const [holder, owner] of [
    [named, window],
    [HTMLDocument.prototype, document],
  ]) {
    if (name in Object.getPrototypeOf(holder)) continue;
    if (!node || (owner === document && !isOfDocument)) Reflect.deleteProperty(holder, name);
    else
      Object.defineProperty(holder, name, {
        get: () => view(tree.byName(name)),
        set: defineValue.bind(null, owner, name),
        configurable: true,
      });
  }
};

expose({ document, Document, HTMLDocument, XMLDocument, Window });
