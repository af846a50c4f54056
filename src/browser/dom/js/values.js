// CSS values: their components, and the lengths that they come to.

import { native, plan } from '../../script/js/native.js';
import { cached } from './selectors.js';

/** @type {(text: string) => Component[]} */
export const componentsOf = cached((text) => (text === '' ? [] : JSON.parse(native.parseValue(text))));

/** @param {Component[]} components */
export const joined = (components) => components.map((each) => each.text).join(' ');

/** The runs between one sign, such as a comma. @param {Component[]} components @param {string} sign */
export function splitAt(components, sign) {
  /** @type {Component[][]} */
  const runs = [[]];
  for (const each of components) {
    if (each.kind === 'sign' && each.name === sign) runs.push([]);
    else runs[runs.length - 1].push(each);
  }
  return runs;
}

const [WIDTH, HEIGHT] = plan.window;
/** @type {Record<string, number>} */
const PIXELS_IN = {
  '': 1,
  px: 1,
  em: 16,
  rem: 16,
  ex: 8,
  ch: 8,
  pt: 4 / 3,
  pc: 16,
  in: 96,
  cm: 96 / 2.54,
  mm: 96 / 25.4,
  vw: WIDTH / 100,
  vh: HEIGHT / 100,
  vmin: Math.min(WIDTH, HEIGHT) / 100,
  vmax: Math.max(WIDTH, HEIGHT) / 100,
};

/** @type {Record<string, number>} */
export const DEGREES_IN = { deg: 1, grad: 0.9, rad: 180 / Math.PI, turn: 360 };

/** A length or a calculation in pixels; `NaN` for `auto`. @param {Component[]} terms @param {number} whole what 100% is @returns {number} */
export function evaluate(terms, whole) {
  for (const signs of ['+-', '*/']) {
    const at = terms.findLastIndex((term) => term.kind === 'sign' && signs.includes(term.name));
    if (at < 0) continue;
    const [left, right] = [evaluate(terms.slice(0, at), whole), evaluate(terms.slice(at + 1), whole)];
    return { '+': left + right, '-': left - right, '*': left * right }[terms[at].name] ?? left / right;
  }
  if (terms.length !== 1) return NaN;
  const [{ kind, name, value, inside }] = terms;
  if (kind === 'number') return value * (name === '%' ? whole / 100 : PIXELS_IN[name.replace(/^[dsl]v/, 'v')]);
  if (kind !== 'function' || !/^(calc|min|max|clamp|)$/.test(name)) return NaN;
  const values = splitAt(inside, ',').map((each) => evaluate(each, whole));
  if (name === 'clamp') return Math.max(values[0], Math.min(values[1], values[2]));
  return name === 'max' ? Math.max(...values) : Math.min(...values);
}

/** @type {Record<string, number>} */
const SHARES = { left: 0, top: 0, center: 0.5, right: 1, bottom: 1 };

/** @param {Component[]} words such as `right 20%` @param {number[]} room what 100% is on each axis */
export function positionOf(words, room) {
  const isSwapped = /^(top|bottom)$/.test(words[0]?.name) || /^(left|right)$/.test(words[1]?.name);
  return room.map((length, axis) => {
    const word = words[isSwapped ? 1 - axis : axis];
    return word && word.kind !== 'word' ? evaluate([word], length) : length * (SHARES[word?.name] ?? 0.5);
  });
}
