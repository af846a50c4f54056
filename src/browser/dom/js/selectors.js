// Whether an element matches a selector.

import { native } from '../../script/js/native.js';
import { HTML, Type, attribute, elementFrom, find, isElement, parentElement, root } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/**
 * Remembers what a parser made of the texts that it was last given.
 * @template T @param {(text: string) => T} parse @returns {(text: string) => T}
 */
export function cached(parse) {
  const MOST = 1024;
  const known = new Map();
  return (text) => {
    if (known.size > MOST) known.clear();
    if (!known.has(text)) known.set(text, parse(text));
    return known.get(text);
  };
}

/** `null` if they are not valid. @type {(text: string) => Selector[] | null} */
export const parseSelectors = cached((text) => JSON.parse(native.parseSelectors(text)));
export const wordsOf = cached((text) => text.split(/[ \t\n\r\f]+/).filter(Boolean));
/** @param {TreeNode} node */
export const classesOf = (node) => wordsOf(attribute(node, 'class') ?? '');

/** A view with a method of this name says whether it is in a state such as `checked`. */
export const isInState = Symbol('isInState');
export const focus = { node: /** @type {TreeNode | null} */ (null) };

/** @type {Record<string, (actual: string, wanted: string) => boolean>} */
const OPERATORS = {
  '=': (actual, wanted) => actual === wanted,
  '~=': (actual, wanted) => wordsOf(actual).includes(wanted),
  '|=': (actual, wanted) => `${actual}-`.startsWith(`${wanted}-`),
  '^=': (actual, wanted) => wanted !== '' && actual.startsWith(wanted),
  '$=': (actual, wanted) => wanted !== '' && actual.endsWith(wanted),
  '*=': (actual, wanted) => wanted !== '' && actual.includes(wanted),
};

/** From 1. @param {TreeNode} node @param {string} pseudo such as `nth-last-of-type` @param {'next' | 'previous'} direction */
function rankOf(node, pseudo, direction) {
  let rank = 1;
  for (let other = node[direction]; other; other = other[direction]) {
    if (isElement(other) && (pseudo.endsWith('child') || other.name === node.name)) rank++;
  }
  return rank;
}

/** @param {TreeNode} node @param {SimpleSelector} test @param {TreeNode} scope @returns {boolean} */
function matchesPseudo(node, { name, list, nth }, scope) {
  if (list && name === 'has') {
    const candidates = (/** @type {Selector} */ selector) =>
      (/[+~]/.test(selector[0].combinator) && node.parent) || node;
    return list.some(
      (each) => find(candidates(each), (other) => matchesFrom(other, each, each.length - 1, node, true), 1)[0],
    );
  }
  // To a shadow root's selectors, the root itself stands for its host, and `scope` is what may be in a slot.
  if (name === 'host') return node.host !== null && (!list || matches(node.host, list));
  if (name === ':slotted') return node.name === 'slot' && isElement(scope) && matches(scope, list ?? []);
  if (list) return matches(node, list, scope) !== (name === 'not');
  if (/-(child|of-type)$/.test(name)) {
    const rank = rankOf(node, name, name.includes('last') ? 'next' : 'previous');
    if (!nth) return rank === 1 && (!name.startsWith('only') || rankOf(node, name, 'next') === 1);
    return nth[0] === 0 ? rank === nth[1] : (rank - nth[1]) % nth[0] === 0 && (rank - nth[1]) / nth[0] >= 0;
  }
  const has = (/** @type {string} */ flag) => attribute(node, flag) !== null;
  switch (name) {
    case 'scope':
      return node === scope || (scope.type === Type.document && node.parent === scope);
    case 'root':
      return node.parent?.type === Type.document;
    case 'empty':
      return !node.first;
    case 'checked':
      return node.view?.[isInState]?.(name) ?? (has('checked') || has('selected'));
    case 'disabled':
    case 'required':
      return has(name);
    case 'enabled':
      return !has('disabled');
    case 'link':
    case 'any-link':
      return node.name === 'a' && has('href');
    case 'focus':
      return node === focus.node;
    case 'defined':
      return true;
    default:
      return false;
  }
}

/** @param {TreeNode} node @param {SimpleSelector} test @param {TreeNode} scope @returns {boolean} */
function passes(node, test, scope) {
  const { kind, name } = test;
  if (kind === 'tag') return node.name === name || (node.namespace === HTML && node.name === name.toLowerCase());
  if (kind === 'id') return attribute(node, 'id') === name;
  if (kind === 'class') return classesOf(node).includes(name);
  if (kind !== 'attribute') return kind === 'any' || matchesPseudo(node, test, scope);
  const actual = attribute(node, node.namespace === HTML ? name.toLowerCase() : name);
  if (actual === null || !test.operator) return actual !== null;
  const fold = (text = '') => (test.anyCase || name === 'type' ? text.toLowerCase() : text);
  return OPERATORS[test.operator](fold(actual), fold(test.value));
}

/**
 * Whether the compounds up to `last` match, ending at `node`. A relative selector must begin at `scope`.
 * @param {TreeNode} node @param {Selector} selector @param {number} last @param {TreeNode} scope @returns {boolean}
 */
function matchesFrom(node, selector, last, scope, isRelative = false) {
  if (last < 0) return node === scope;
  const { combinator, tests } = selector[last];
  for (const test of tests) if (!passes(node, test, scope)) return false;
  if (last === 0 && !isRelative) return true;
  const climbs = combinator === ' ' || combinator === '>';
  const step = (/** @type {TreeNode} */ from) =>
    climbs ? (from.parent?.host ? from.parent : parentElement(from)) : elementFrom(from.previous, 'previous');
  for (let other = step(node); other; other = step(other)) {
    if (matchesFrom(other, selector, last - 1, scope, isRelative)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}

/** @param {TreeNode} node @param {Selector[]} selectors @returns {boolean} */
export const matches = (node, selectors, scope = root) =>
  selectors.some((selector) => matchesFrom(node, selector, selector.length - 1, scope));

/** @param {unknown} text */
export function validSelectors(text) {
  const selectors = parseSelectors(String(text));
  if (!selectors) throw new DOMException(`'${text}' is not a valid selector`, 'SyntaxError');
  return selectors;
}

/** @param {TreeNode} top @param {unknown} text */
export function select(top, text, most = Infinity) {
  const selectors = validSelectors(text);
  return find(top, (node) => matches(node, selectors, top), most);
}
