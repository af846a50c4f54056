// The properties that CSS's shorthands stand for.

import { native } from '../../script/js/native.js';
import { componentsOf, joined, splitAt } from './values.js';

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

/** @param {Component[]} words @returns {[string, string][]} */
function flexParts(words) {
  const [grow, shrink, zero] = words.filter(({ kind, name }) => kind === 'number' && name === '');
  const basis = zero ?? words.find((word) => word !== grow && word !== shrink);
  const isNone = basis?.name === 'none';
  return [
    ['flex-grow', grow?.text ?? (isNone ? '0' : '1')],
    ['flex-shrink', shrink?.text ?? (isNone ? '0' : '1')],
    ['flex-basis', isNone ? 'auto' : (basis?.text ?? '0%')],
  ];
}

/** A name stands for the lines that are left out too. @param {string[]} lines @param {Component[]} words @returns {[string, string][]} */
function gridLines(lines, words) {
  const given = splitAt(words, '/');
  const lineAt = (/** @type {number} */ at) =>
    /** @type {Component[]} */ (
      given[at] ?? [given[at % 2] ?? given[0]].find((run) => run.length === 1 && run[0].kind === 'word') ?? []
    );
  return lines.map((line, at) => [`grid-${line}`, joined(lineAt(at)) || 'auto']);
}

/** @param {Component[]} words @returns {[string, string][]} */
function gridTemplate(words) {
  const [rows, columns = []] = splitAt(words, '/');
  const isArea = (/** @type {Component | undefined} */ word) => word?.kind === 'string';
  const sizes = rows.flatMap((word, at) => (!isArea(word) ? word.text : isArea(rows[at + 1] ?? word) ? 'auto' : []));
  return [
    ['grid-template-areas', joined(rows.filter(isArea))],
    ['grid-template-rows', sizes.join(' ')],
    ['grid-template-columns', joined(columns)],
  ];
}

/** @param {Component[]} words @returns {[string, string][]} */
const gaps = (words) => ['row-gap', 'column-gap'].map((name, at) => [name, (words[at] ?? words[0])?.text ?? '']);

/** Those of flex containers and grids, and those that name axes by the way of writing. @type {Map<string, (words: Component[]) => [string, string][]>} */
const SHORTHANDS = new Map([
  ['flex', flexParts],
  ['flex-flow', (words) => words.map(({ name }) => [name.includes('wrap') ? 'flex-wrap' : 'flex-direction', name])],
  ['gap', gaps],
  ['grid-gap', gaps],
  ['grid', gridTemplate],
  ['grid-template', gridTemplate],
  ['grid-area', (words) => gridLines(['row-start', 'column-start', 'row-end', 'column-end'], words)],
  ['grid-row', (words) => gridLines(['row-start', 'row-end'], words)],
  ['grid-column', (words) => gridLines(['column-start', 'column-end'], words)],
  ['overflow-x', (words) => [['overflow', joined(words)]]],
  ['overflow-y', (words) => [['overflow', joined(words)]]],
]);
for (const [axis, size, ...sides] of [
  ['inline', 'width', 'left', 'right'],
  ['block', 'height', 'top', 'bottom'],
]) {
  for (const bound of ['', 'min-', 'max-'])
    SHORTHANDS.set(`${bound}${axis}-size`, (words) => [[bound + size, joined(words)]]);
  for (const kind of ['margin', 'padding'])
    SHORTHANDS.set(`${kind}-${axis}`, (words) =>
      sides.map((side, at) => [`${kind}-${side}`, (words[at] ?? words[0])?.text ?? '']),
    );
}

/** The properties that a shorthand or an old name sets, as far as sizes, places and backgrounds need. @param {string} name @param {string} value @returns {[string, string][]} */
export function longhands(name, value) {
  if (/^-webkit-(transform|filter)/.test(name)) return [[name.slice('-webkit-'.length), value]];
  if (
    !/^(margin|padding|inset|border(-width|-top|-right|-bottom|-left)?|background|place-(items|content|self))$/.test(
      name,
    )
  )
    return SHORTHANDS.get(name)?.(componentsOf(value)) ?? [];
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
