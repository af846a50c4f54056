// Declarations as objects: `element.style`, a rule's, and the computed ones.

import { expose, native, nothing } from '../../script/js/native.js';
import { hyphenated } from './attributes.js';
import { isShown } from './box-kinds.js';
import { edges, paddedBox } from './boxes.js';
import { parseBlock, styleOf } from './css.js';
import { nodeOf } from './nodes.js';
import { cached } from './selectors.js';
import { longhands } from './shorthands.js';
import { attribute, quirky, root, setAttribute } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** `value` stands in for looking a name up in the list. @typedef {{read(): Declaration[], write(list: Declaration[]): void, value?(name: string): string}} Store */

/** @type {WeakMap<object, Store>} */
const stores = new WeakMap();
const storeOf = (/** @type {object} */ style) => /** @type {Store} */ (stores.get(style));

/** @param {Declaration[]} declarations */
export const blockText = (declarations) =>
  declarations.map(([name, value, isImportant]) => `${name}: ${value}${isImportant ? ' !important' : ''};`).join(' ');

const LENGTH = /^((min-|max-)?(width|height)|top|left|right|bottom)$/;

class CSSStyleDeclaration {
  get cssText() {
    return blockText(storeOf(this).read());
  }
  set cssText(text) {
    storeOf(this).write(parseBlock(String(text)));
  }
  get length() {
    return storeOf(this).read().length;
  }
  /** @param {number} index */
  item(index) {
    return storeOf(this).read()[index]?.[0] ?? '';
  }
  [Symbol.iterator]() {
    return storeOf(this)
      .read()
      .map(([name]) => name)
      .values();
  }
  /** @param {string} name */
  getPropertyValue(name) {
    const { read, value } = storeOf(this);
    if (value) return value(name);
    return (
      read()
        .flatMap(([own, text]) => (own === name ? [[own, text]] : longhands(own, text)))
        .findLast(([own]) => own === name)?.[1] ?? ''
    );
  }
  /** @param {string} name */
  getPropertyPriority(name) {
    return storeOf(this)
      .read()
      .findLast(([own]) => own === name)?.[2]
      ? 'important'
      : '';
  }
  /** @param {string} name @param {unknown} given */
  setProperty(name, given, priority = '') {
    let value = String(given ?? '').trim();
    // A length without a unit is ignored, but for 0 and in a page without a doctype.
    if (value !== '' && LENGTH.test(name) && Number.isFinite(Number(value))) {
      if (Number(value) !== 0 && !quirky.has(root)) return;
      value += 'px';
    }
    const { read, write } = storeOf(this);
    const old = read();
    const at = old.findIndex(([own]) => own === name);
    /** @type {Declaration} */
    const declaration = [name, value, priority === 'important'];
    if (value === '') write(old.filter(([own]) => own !== name));
    else if (!value.endsWith(';')) write(at < 0 ? [...old, declaration] : old.with(at, declaration));
  }
  /** @param {string} name */
  removeProperty(name) {
    const old = this.getPropertyValue(name);
    this.setProperty(name, '');
    return old;
  }
}

const propertyOf = cached((key) => (key === 'cssFloat' ? 'float' : hyphenated(key).replace(/^webkit-/, '-$&')));
const { getPropertyValue, setProperty, item } = CSSStyleDeclaration.prototype;
/** Libraries look for a property by asking whether it is there, first without a prefix and then with. @param {string} key */
const isProperty = (key) => !/^(ms|[mM]oz|O|o)[A-Z]/.test(key);

/** An object with every CSS property, by either spelling. @param {Store} store */
export function styleObject(store) {
  const style = new Proxy(new CSSStyleDeclaration(), {
    get(target, key, self) {
      if (typeof key !== 'string' || key in target) return Reflect.get(target, key, self);
      return key[0] <= '9' && key[0] >= '0'
        ? item.call(self, Number(key))
        : getPropertyValue.call(self, propertyOf(key));
    },
    set(target, key, value, self) {
      if (typeof key !== 'string' || key in target) return Reflect.set(target, key, value, self);
      setProperty.call(self, propertyOf(key), value);
      return true;
    },
    has: (target, key) => key in target || (typeof key === 'string' && isProperty(key)),
  });
  stores.set(style, store);
  return style;
}

/** `element.style`, which lives in the attribute. @param {TreeNode} node */
export function inlineStyle(node) {
  let [text, declarations] = ['', parseBlock('')];
  return styleObject({
    read() {
      const now = attribute(node, 'style') ?? '';
      if (now !== text) [text, declarations] = [now, parseBlock(now)];
      return declarations;
    },
    write(list) {
      [text, declarations] = [blockText(list), list];
      setAttribute(node, 'style', text);
    },
  });
}

/** @type {Record<string, string>} */
const INITIAL = {
  color: 'black',
  'background-color': 'transparent',
  'background-image': 'none',
  'box-sizing': 'content-box',
  'font-family': '"Times New Roman"',
  'font-size': '16px',
  'font-style': 'normal',
  'font-weight': '400',
  'line-height': 'normal',
  opacity: '1',
  overflow: 'visible',
  position: 'static',
  transform: 'none',
  visibility: 'visible',
};

/** @param {TreeNode} node @param {string} name */
function computed(node, name) {
  const axis = ['width', 'height'].indexOf(name);
  if (axis >= 0 && isShown(node)) return `${paddedBox(node)[axis] - edges(node, 'padding', axis)}px`;
  const value = styleOf(node, name) || (INITIAL[name] ?? (/^(margin|padding|border-.*width)/.test(name) ? '0px' : ''));
  const color = name.endsWith('color') && native.parseColor(value);
  if (!color) return value;
  return color[3] === 255
    ? `rgb(${color.slice(0, 3).join(', ')})`
    : `rgba(${color.slice(0, 3).join(', ')}, ${Number((color[3] / 255).toFixed(2))})`;
}

expose({
  CSSStyleDeclaration,
  getComputedStyle: (/** @type {object} */ element) =>
    styleObject({ read: () => [], write: nothing, value: computed.bind(null, nodeOf(element)) }),
});
