// The cascade: which value a property has on an element.

import { absolute, load, native, plan } from '../../script/js/native.js';
import { remembered } from './memory.js';
import { cached, classesOf, matches, wordsOf } from './selectors.js';
import { longhands } from './shorthands.js';
import { attribute, find, root, scopeOf, shownParent, slotOf, textOf, version } from './tree.js';
import { componentsOf, splitAt } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** `source` is the text or the address that it was made from. @typedef {{source: string, rules: Rule[], url: string, isOff?: boolean, isMissing?: boolean}} Sheet */
/** @typedef {{selector: Selector, specificity: number, order: number, declarations: Declaration[], url: string}} Entry */

/** @type {(text: string) => Declaration[]} */
export const parseBlock = cached((text) => (text === '' ? [] : JSON.parse(native.parseBlock(text)).declarations));
/** @param {string} text @returns {Rule[]} */
export const parseRules = (text) => JSON.parse(native.parseSheet(text));
/** @param {string} query */
const matchesMedia = (query) => query === '' || load('dom/js/media-queries.js').matchesMedia(query);
/** @param {string} reference @param {string} base */
const resolved = (reference, base) =>
  base === plan.url ? reference : (native.parseUrl(reference, base)?.[0] ?? reference);

/** @type {(reference: string) => Sheet} */
const readSheet = cached((reference) => {
  const bytes = native.read(reference, 'style');
  const rules = bytes ? parseRules(native.decodeText(bytes, 'utf-8')) : [];
  return { source: reference, rules, url: absolute(reference), isMissing: !bytes };
});

/** @type {WeakMap<TreeNode, Sheet>} */
const sheets = new WeakMap();
/** Sheets that a script has given to the document or to a shadow root. @type {WeakMap<TreeNode, Sheet[]>} */
export const adoptedSheets = new WeakMap();

/** @param {TreeNode} node */
export const hasSheet = (node) =>
  node.name === 'style' ||
  (node.name === 'link' &&
    attribute(node, 'href') &&
    wordsOf(attribute(node, 'rel')?.toLowerCase() ?? '').join() === 'stylesheet');

/** @param {TreeNode} node */
export function sheetOf(node) {
  const source = node.name === 'style' ? textOf(node) : (attribute(node, 'href') ?? '');
  if (sheets.get(node)?.source !== source) {
    sheets.set(node, node.name === 'style' ? { source, rules: parseRules(source), url: plan.url } : readSheet(source));
  }
  return /** @type {Sheet} */ (sheets.get(node));
}

/** Ids, then classes and their like, then tags, as one number. @param {Selector} selector @returns {number} */
function specificityOf(selector) {
  let sum = 0;
  for (const { tests } of selector) {
    for (const { kind, name, list } of tests) {
      if (list) sum += name === 'where' ? 0 : Math.max(...list.map(specificityOf));
      else sum += kind === 'id' ? 1e6 : kind === 'tag' ? 1 : kind === 'any' ? 0 : 1e3;
    }
  }
  return sum;
}

/** A nested rule's selector with its parent's in place of `&`, or else before it. @param {Selector} selector @param {Selector[]} list @returns {Selector} */
function nestedIn(selector, list) {
  /** @type {SimpleSelector} */
  const parent = { kind: 'pseudo', name: 'is', list };
  const isParent = (/** @type {SimpleSelector} */ { kind, name }) => kind === 'pseudo' && name === 'parent';
  if (!selector.some(({ tests }) => tests.some(isParent))) return [{ combinator: ' ', tests: [parent] }, ...selector];
  return selector.map(({ combinator, tests }) => ({
    combinator,
    tests: tests.map((test) => (isParent(test) ? parent : test)),
  }));
}

/** The rules that are in force, by an id, class or tag that an element must have to match them. */
class Index {
  /** @type {Map<string, Entry[]>} */
  entries = new Map();
  /** @type {{declarations: Declaration[], url: string}[]} */
  fontFaces = [];
  /** By an animation's name. @type {Map<string, Rule[]>} */
  keyframes = new Map();
  #order = 0;
  /** Each sheet counts once, so imports cannot go round in a circle. @type {Set<Sheet>} */
  #seen = new Set();

  /** @param {Sheet} sheet */
  addSheet(sheet) {
    if (sheet.isOff || this.#seen.has(sheet)) return;
    this.#seen.add(sheet);
    for (const rule of sheet.rules) this.#add(rule, sheet.url, null);
  }

  /** @param {Rule} rule @param {string} url @param {Selector[] | null} outer */
  #add({ at, prelude, selectors, declarations, rules }, url, outer) {
    if (at === 'font-face') this.fontFaces.push({ declarations, url });
    if (at.endsWith('keyframes')) this.keyframes.set(prelude, rules);
    if (at === 'import') {
      const [address, ...media] = componentsOf(prelude);
      const query = media
        .filter(({ name }) => !/^(layer|supports)$/.test(name))
        .map(({ text }) => text)
        .join(' ');
      if (address && matchesMedia(query)) this.addSheet(readSheet(resolved(address.name, url)));
    }
    const applies =
      at === 'media' ? matchesMedia(prelude) : at === 'supports' ? !prelude.startsWith('not') : at === 'layer';
    if (!selectors && !applies) return;
    const own = selectors && outer ? selectors.map((selector) => nestedIn(selector, outer)) : (selectors ?? outer);
    for (const selector of own ?? []) {
      const key =
        selector[selector.length - 1].tests.findLast(({ kind }) => /^(id|class|tag)$/.test(kind))?.name.toLowerCase() ??
        '';
      if (!this.entries.has(key)) this.entries.set(key, []);
      this.entries
        .get(key)
        ?.push({ selector, specificity: specificityOf(selector), order: this.#order++, declarations, url });
    }
    for (const nested of rules) this.#add(nested, url, own);
  }
}

/** @type {WeakMap<TreeNode, {index: Index, version: number}>} */
const indexes = new WeakMap();

/** @param {TreeNode} scope the document or a shadow root */
function indexOf(scope) {
  const known = indexes.get(scope);
  if (known?.version === version.sheets) return known.index;
  const index = new Index();
  indexes.set(scope, { index, version: version.sheets });
  const isOn = (/** @type {TreeNode} */ node) =>
    hasSheet(node) && attribute(node, 'disabled') === null && matchesMedia(attribute(node, 'media') ?? '');
  for (const sheet of [...find(scope, isOn).map(sheetOf), ...(adoptedSheets.get(scope) ?? [])]) index.addSheet(sheet);
  return index;
}

/** What the page's `@font-face` rules say. */
export const fontFaces = () =>
  indexOf(root).fontFaces.map(({ declarations, url }) => {
    const read = (/** @type {string} */ name) => declarations.findLast(([own]) => own === name)?.[1] ?? '';
    const family = componentsOf(read('font-family'))
      .map(({ kind, name, text }) => (kind === 'string' ? name : text))
      .join(' ');
    const urls = componentsOf(read('src'))
      .filter(({ kind }) => kind === 'url')
      .map(({ name }) => resolved(name, url));
    return { family, urls, weight: read('font-weight') || 'normal', style: read('font-style') || 'normal' };
  });

const UNSEEN = new Set('head script style link meta title template noscript datalist'.split(' '));
const INLINE = new Set('a b br canvas code em font i img label small span strong sub sup svg u video'.split(' '));

const DISPLAYS = new Map([
  ...Object.entries({ slot: 'contents', table: 'table', tr: 'table-row', td: 'table-cell', th: 'table-cell' }),
  ...['button', 'input', 'select', 'textarea'].map((name) => /** @type {const} */ ([name, 'inline-block'])),
]);

/** The size of their text, and their margins. */
const TEXT_BLOCKS = new Map(
  Object.entries({
    h1: ['32px', '21px 0'],
    h2: ['24px', '20px 0'],
    h3: ['19px', '19px 0'],
    h4: ['', '21px 0'],
    p: ['', '16px 0'],
    ul: ['', '16px 0'],
    ol: ['', '16px 0'],
  }),
);

/** Most elements have none of these. @param {TreeNode} node */
function tableDefaultsOf(node) {
  if (!/^t(able|d|h)$/.test(node.name)) return {};
  const length = (/** @type {string} */ name) => attribute(node, name)?.replace(/^[\d.]+$/, '$&px');
  const align = attribute(node, 'align');
  return node.name === 'table'
    ? {
        width: length('width'),
        'border-spacing': length('cellspacing') ?? '2px',
        margin: align === 'center' && '0 auto',
        'text-align': 'start',
      }
    : {
        width: length('width'),
        padding: '1px',
        'vertical-align': attribute(node, 'valign') ?? 'middle',
        'text-align': align ?? (node.name === 'th' && 'center'),
      };
}

/** What a browser's own sheet and the old attributes say. @param {TreeNode} node @returns {Declaration[]} */
function defaultsOf(node) {
  const { name } = node;
  const [fontSize, textMargin] = TEXT_BLOCKS.get(name) ?? [];
  const isHidden =
    UNSEEN.has(name) ||
    (name === 'input' && attribute(node, 'type') === 'hidden') ||
    attribute(node, 'hidden') !== null ||
    (name === 'dialog' && attribute(node, 'open') === null);
  const isOld = /^(body|table|tr|td|th)$/.test(name);
  const [color, image, align] = [
    isOld && attribute(node, 'bgcolor'),
    isOld && attribute(node, 'background'),
    attribute(node, 'align'),
  ];
  return Object.entries({
    color: name === 'body' && attribute(node, 'text'),
    direction: attribute(node, 'dir')?.toLowerCase(),
    display: isHidden ? 'none' : INLINE.has(name) ? 'inline' : (DISPLAYS.get(name) ?? 'block'),
    'font-size': fontSize,
    margin: name === 'body' ? '8px' : textMargin,
    'text-align': name === 'center' ? 'center' : align,
    // Old pages write colours without the `#`.
    'background-color': color && color.replace(/^[\da-f]{6}$/i, '#$&'),
    'background-image': image && `url(${JSON.stringify(image)})`,
    ...tableDefaultsOf(node),
  }).flatMap(([property, value]) => (value ? [/** @type {Declaration} */ ([property, value, false])] : []));
}

/** Each property's value and the address of its sheet. @typedef {Map<string, [value: string, url: string]>} Style */

/** In one value, with those that they name. Variables that each name several others grow exponentially. */
const MOST_VARIABLES = 256;

/** @param {string} value @param {(name: string) => string} lookUp @returns {string} */
function substituted(value, lookUp, allowance = { left: MOST_VARIABLES }) {
  if (!value.includes('var(')) return value;
  /** @type {(components: Component[]) => string} */
  const write = (components) =>
    components
      .map(({ name, inside, text }) => {
        if (name !== 'var' || !inside) return inside ? `${name}(${write(inside)})` : text;
        return (
          (allowance.left-- > 0 && substituted(lookUp(inside[0]?.text), lookUp, allowance)) || write(inside.slice(2))
        );
      })
      .join(' ');
  return write(componentsOf(value));
}

/** The rules of a node's own scope that match it, weakest first. @param {TreeNode} node @param {TreeNode} [slotted] */
function rulesFor(node, slotted) {
  const { entries } = indexOf(scopeOf(node));
  const keys = new Set(
    ['', node.name, attribute(node, 'id') ?? '', ...classesOf(node)].map((key) => key.toLowerCase()),
  );
  return [...keys]
    .flatMap((key) => entries.get(key) ?? [])
    .filter(({ selector }) => matches(node, [selector], slotted))
    .sort((a, b) => a.specificity - b.specificity || a.order - b.order);
}

/** Those by which shadow roots reach out to an element. Any rule of its own scope wins over them. @param {TreeNode} node */
function shadowRulesFor(node) {
  if (!node.shadow && !node.parent?.shadow) return [];
  const slot = slotOf(node);
  const endsIn = (/** @type {string} */ pseudo) => (/** @type {Entry} */ entry) =>
    entry.selector.at(-1)?.tests.some(({ kind, name }) => kind === 'pseudo' && name === pseudo);
  return [
    ...(node.shadow ? rulesFor(node.shadow).filter(endsIn('host')) : []),
    ...(slot ? rulesFor(slot, node).filter(endsIn(':slotted')) : []),
  ];
}

/** Animations are not played: an element looks as they leave it. @param {TreeNode} node @param {Style} style */
function leftByAnimations(node, style) {
  const list = style.get('animation-name')?.[0] ?? style.get('animation')?.[0];
  if (!list) return [];
  const settings = ['', '-fill-mode', '-iteration-count', '-direction'].map((part) =>
    splitAt(componentsOf(style.get(`animation${part}`)?.[0] ?? ''), ','),
  );
  return splitAt(componentsOf(list), ',').flatMap((named, at) => {
    const words = [named, ...settings.map((each) => each[at % each.length])].flat().map(({ text }) => text);
    if (words.includes('infinite') || !words.some((word) => /^(forwards|both)$/.test(word))) return [];
    const frames = words.map((word) => indexOf(scopeOf(node)).keyframes.get(word)).find(Boolean) ?? [];
    const end = words.includes('reverse') ? /\b(from|0%)/i : /\b(to|100%)/i;
    return frames.filter(({ prelude }) => end.test(prelude)).flatMap(({ declarations }) => declarations);
  });
}

/** @type {(node: TreeNode) => Style} */
const cascade = remembered((node) => {
  const matching = [...shadowRulesFor(node), ...rulesFor(node)];
  const own = (/** @type {Declaration[]} */ declarations) => ({ declarations, url: plan.url });
  const blocks = [own(defaultsOf(node)), ...matching, own(parseBlock(attribute(node, 'style') ?? ''))];
  const inOrder = blocks.flatMap(({ declarations, url }) =>
    declarations.map(([name, value, rank]) => ({ name, value, rank, url })),
  );
  inOrder.sort((a, b) => Number(a.rank) - Number(b.rank));
  const variables = new Map(
    inOrder.filter(({ name }) => name.startsWith('--')).map(({ name, value }) => [name, value]),
  );
  const lookUp = (/** @type {string} */ name) => variables.get(name) ?? styleOf(shownParent(node), name);
  /** @type {Style} */
  const style = new Map();
  const set = (/** @type {string} */ name, /** @type {string} */ written, url = plan.url) => {
    const value = substituted(written, lookUp);
    style.set(name, [value, url]);
    for (const [part, partValue] of longhands(name, value)) style.set(part, [partValue, url]);
  };
  for (const { name, value, url } of inOrder) set(name, value, url);
  for (const [name, value] of leftByAnimations(node, style)) set(name, value);
  return style;
}, 'nothing');

const INHERITED =
  /^(--|font|(border-(collapse|spacing)|color|cursor|direction|image-rendering|line-height|text-align|visibility|white-space)$)/;

const isInherited = cached((name) => INHERITED.test(name));

/** The empty string where nothing sets it. @param {TreeNode | null} node @param {string} name @returns {string} */
export function styleOf(node, name) {
  if (!node) return '';
  const value = cascade(node).get(name)?.[0] ?? (isInherited(name) ? 'inherit' : '');
  return value === 'inherit' ? styleOf(shownParent(node), name) : value === 'initial' || value === 'unset' ? '' : value;
}

/** Those of some properties that any rule sets on an element itself. @param {TreeNode} node @param {string[]} names */
export function declaredOf(node, names) {
  const style = cascade(node);
  return names.filter((name) => style.has(name));
}

/** An element's background images, topmost first, with their addresses as the page would write them. @param {TreeNode} node */
export function imagesOf(node) {
  const [value, url] = cascade(node).get('background-image') ?? ['none', ''];
  if (value === 'none') return [];
  return splitAt(componentsOf(value), ',').map(([image]) =>
    image?.kind === 'url' ? { ...image, name: resolved(image.name, url) } : image,
  );
}
