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

const SIDES = ['top', 'right', 'bottom', 'left'];
/** @type {Record<string, string>} */
const BORDER_WIDTHS = { thin: '1px', medium: '3px', thick: '5px' };

/** @param {Component[]} words */
function borderWidth(words) {
  if (!words.some(({ name }) => /^(solid|dashed|dotted|double|groove|ridge|inset|outset)$/.test(name))) return '0px';
  const width = words.find(({ kind, name }) => kind === 'number' || name in BORDER_WIDTHS);
  return BORDER_WIDTHS[width?.name ?? 'medium'] ?? width?.text;
}

/** @param {Component[]} words @returns {[string, string][]} */
function backgroundParts(words) {
  const layers = splitAt(words, ',');
  /** @param {(word: Component) => unknown} test @param {string} usual @param {number} [side] of the slash */
  const each = (test, usual, side) =>
    layers
      .map((layer) => joined((side === undefined ? layer : (splitAt(layer, '/')[side] ?? [])).filter(test)) || usual)
      .join(', ');
  const isLength = (/** @type {Component} */ { kind, name }) => kind === 'number' || name === 'calc';
  return [
    [
      'color',
      layers[layers.length - 1].find((word) => word.kind !== 'number' && native.parseColor(word.text))?.text ??
        'transparent',
    ],
    ['image', each(({ kind, name }) => kind === 'url' || name.endsWith('gradient'), 'none')],
    ['position', each((word) => isLength(word) || /^(left|right|top|bottom|center)$/.test(word.name), '0% 0%', 0)],
    ['size', each((word) => isLength(word) || /^(auto|cover|contain)$/.test(word.name), 'auto', 1)],
    ['repeat', each(({ kind, name }) => kind === 'word' && name.includes('repeat'), 'repeat')],
    ['attachment', each(({ name }) => name === 'fixed', 'scroll')],
  ].map(([part, value]) => [`background-${part}`, value]);
}

/** The properties that a shorthand or an old name sets, as far as sizes, places and backgrounds need. @param {string} name @param {string} value @returns {[string, string][]} */
export function longhands(name, value) {
  if (/^-webkit-(transform|filter)/.test(name)) return [[name.slice('-webkit-'.length), value]];
  if (!/^(margin|padding|inset|border(-width|-top|-right|-bottom|-left)?|background|place-(items|content))$/.test(name))
    return [];
  const words = componentsOf(value);
  const word = (/** @type {number} */ index) => (words[index] ?? words[index - 2] ?? words[0])?.text ?? '';
  if (name === 'background') return backgroundParts(words);
  if (name.startsWith('place'))
    return ['align', 'justify'].map((axis, index) => [name.replace('place', axis), word(index)]);
  if (name === 'border-width') return SIDES.map((side, index) => [`border-${side}-width`, word(index)]);
  if (name === 'border') return SIDES.map((side) => [`border-${side}-width`, borderWidth(words)]);
  if (name.startsWith('border')) return [[`${name}-width`, borderWidth(words)]];
  return SIDES.map((side, index) => [name === 'inset' ? side : `${name}-${side}`, word(index)]);
}
