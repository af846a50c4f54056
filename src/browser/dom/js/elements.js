// HTML elements, and the class that each tag gets.

import { absolute, expose, exposeLazily, load } from '../../script/js/native.js';
import { Element } from './element.js';
import { fire } from './events.js';
import { nodeOf, view, viewers } from './nodes.js';
import { focus } from './selectors.js';
import { KINDS } from './tags.js';
import { HTML, SVG, TreeNode, Type, attribute, lineageOf, setAttribute, setText, textOf } from './tree.js';

/** A view's method for what a click does. It calls `send`, which says whether the page's listeners agree. */
export const activate = Symbol('activate');

/** @type {Record<string, string>} */
const RENAMED = { className: 'class', htmlFor: 'for' };

/** Gives a class properties that stand for attributes, which are listed as in `KINDS`. @param {{prototype: object}} type @param {string} list */
export function reflect(type, list) {
  for (const [, property, mark] of list.matchAll(/(\w+)(\S?)/g)) {
    const name = RENAMED[property] ?? property.toLowerCase();
    Object.defineProperty(type.prototype, property, {
      configurable: true,
      get() {
        const text = attribute(nodeOf(this), name);
        if (mark === '?') return text !== null;
        return mark === '#' ? parseInt(text ?? '') || 0 : text === null ? '' : mark === '@' ? absolute(text) : text;
      },
      set(value) {
        setAttribute(nodeOf(this), name, mark === '?' ? (value ? '' : null) : String(value));
      },
    });
  }
}
reflect(Element, 'id className slot');

export class HTMLElement extends Element {
  /** Only a custom element's constructor comes here without a node. @param {TreeNode} node */
  constructor(node) {
    if (!(node instanceof TreeNode)) return load('dom/js/custom.js').construct(new.target);
    super(node);
  }

  get innerText() {
    return textOf(nodeOf(this));
  }
  set innerText(text) {
    setText(nodeOf(this), String(text ?? ''));
  }

  focus() {
    const node = nodeOf(this);
    if (focus.node === node || !node.isInPage) return;
    focus.node?.view.blur?.();
    focus.node = node;
    fire(this, 'focus');
  }
  blur() {
    if (focus.node !== nodeOf(this)) return;
    focus.node = null;
    fire(this, 'blur');
  }

  /** @param {object} [details] of the pointer, when the click is the user's */
  click(details) {
    if (attribute(nodeOf(this), 'disabled') !== null) return;
    const send = () => fire(this, 'click', { bubbles: true, ...details });
    const control = lineageOf(nodeOf(this))
      .map(view)
      .findLast((each) => each[activate]);
    if (control) control[activate](send, this);
    else send();
  }
}
reflect(HTMLElement, 'title lang dir accessKey tabIndex# hidden?');

class SVGElement extends Element {}

/** @type {Map<string, any>} */
const classes = new Map();

/** Makes classes those of the tags that `KINDS` lists for them. @param {Record<string, any>} types by name */
export function defineElements(types) {
  for (const [name, type] of Object.entries(types)) {
    const kind = name.slice('HTML'.length, -'Element'.length);
    reflect(type, KINDS[kind][1] ?? '');
    classes.set(kind, type);
  }
  expose(types);
}

/** @param {string} kind */
function classOf(kind) {
  const [name, module] = [`HTML${kind}Element`, KINDS[kind][2]];
  if (!classes.has(kind) && module) load(module);
  if (!classes.has(kind))
    defineElements({
      [name]: class extends HTMLElement {
        static name = name;
      },
    });
  return classes.get(kind);
}

/** @type {Map<string, string>} */
const kindOfTag = new Map();
for (const [kind, [tags]] of Object.entries(KINDS)) {
  for (const tag of tags.split(' ')) kindOfTag.set(tag, kind);
  exposeLazily(() => classOf(kind), `HTML${kind}Element`);
}

/** Hears of each new view whose tag has a hyphen. */
export const custom = { upgrade: (/** @type {TreeNode} */ _node) => {} };

viewers[Type.element] = (node) => {
  if (node.namespace !== HTML) return new (node.namespace === SVG ? SVGElement : Element)(node);
  const kind = kindOfTag.get(node.name);
  new (kind ? classOf(kind) : HTMLElement)(node);
  return node.name.includes('-') && custom.upgrade(node);
};

/** @param {object} control */
export function announceChange(control) {
  for (const type of ['input', 'change']) fire(control, type, { bubbles: true });
}

expose({ HTMLElement, SVGElement });
