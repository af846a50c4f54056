// Flex containers and grids, which `dom/items.rs` arranges one at a time: first the widths, and then the heights that
// the items' content needs at those.

import { native } from '../../script/js/native.js';
import {
  AXES,
  aspectOf,
  boxChildren,
  boxParent,
  flexAxis,
  isCompressible,
  isInFlow,
  naturalExtent,
  stretches,
} from './box-kinds.js';
import {
  arrangerOf,
  definiteHeight,
  edge,
  frameOf,
  hasHeightToFill,
  heightOf,
  includedFrame,
  laidOut,
  lengthOf,
  measuring,
  replacedWidth,
  statedOf,
  widthOf,
} from './boxes.js';
import { contentWidths, roomWhileMeasuring } from './content.js';
import { declaredOf, styleOf } from './css.js';
import { contentHeight, extentOf } from './flow.js';
import { isElement } from './tree.js';
import { textHeight } from './typesetting.js';
import { componentsOf, evaluate } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** In the order that `items.rs` takes them. */
const SIDES = AXES.flatMap(({ start, end }) => [start, end]);
const ALIGNMENT = 'display flex-direction flex-wrap align-items justify-items align-content justify-content'.split(' ');
const PLACING = `box-sizing overflow flex-grow flex-shrink align-self justify-self grid-row-start grid-row-end
  grid-column-start grid-column-end`.split(/\s+/);
/** Across, and down. */
const TRACKS = [
  ['column-gap', 'grid-template-columns', 'grid-auto-columns'],
  ['row-gap', 'grid-template-rows', 'grid-auto-rows'],
];
const SIZES = [
  ['width', 'min-width', 'max-width', 'flex-basis'],
  ['height', 'min-height', 'max-height'],
];

/** With every length in pixels, but for plain percentages. @param {Component[]} components @param {number} whole @returns {string} */
const inPixels = (components, whole) =>
  components
    .map((each) => {
      const { kind, name, value, inside, text } = each;
      if (/^(repeat|minmax|fit-content)$/.test(name) && inside) return `${name}(${inPixels(inside, whole)})`;
      const pixels = name === '%' || (kind === 'number' && name === '' && value !== 0) ? NaN : evaluate([each], whole);
      return Number.isFinite(pixels) ? `${pixels}px` : text;
    })
    .join(' ');

/** @param {TreeNode} node @param {string[]} words @param {string[][]} lengths for each axis @param {number[]} room */
const styleFor = (node, words, lengths, room) =>
  Object.fromEntries(
    [
      ...declaredOf(node, words).map((name) => [name, styleOf(node, name)]),
      ...lengths.flatMap((names, axis) =>
        declaredOf(node, names).map((name) => {
          const plain = lengthOf(node, name, NaN);
          return [name, Number.isNaN(plain) ? inPixels(componentsOf(styleOf(node, name)), room[axis]) : `${plain}px`];
        }),
      ),
    ].filter(([, value]) => value !== 'auto'),
  );

/**
 * What a canvas's `auto` comes to in a flex container. taffy takes one that may be stretched for one that is, and scales it
 * up. A browser starts from its own width, unless its container has one line of a known height.
 * @param {TreeNode} node @param {number[]} room
 */
function autosOf(node, room) {
  const [natural, parent] = [naturalExtent(node), /** @type {TreeNode} */ (boxParent(node))];
  if (!natural || flexAxis(parent) < 0) return {};
  if (flexAxis(parent) === 1) return Number.isNaN(room[0]) ? { 'align-self': 'start' } : {};
  if (stretches(node, 1) && room[1] >= 0 && !styleOf(parent, 'flex-wrap').startsWith('wrap')) return {};
  const frame = includedFrame(node, 0, room[0] || 0);
  const width = replacedWidth(node, natural, room);
  const content = statedOf(node, 1, room).given * aspectOf(node) || natural[0];
  const least = Number.isNaN(room[0]) && isCompressible(node) ? 0 : Math.min(width, content);
  const keepsHeight = stretches(node, 1) && !(room[0] >= 0 && hasHeightToFill(parent));
  return {
    'flex-basis': `${width + frame}px`,
    'min-width': `${least + frame}px`,
    ...(keepsHeight && { 'align-self': 'start' }),
  };
}

/** @param {TreeNode} node @param {number[]} room @param {number} height of its content */
function describe(node, room, height) {
  if (!isElement(node)) return { widths: contentWidths(node), height };
  const across = room[0] || 0;
  return {
    style: { ...autosOf(node, room), ...styleFor(node, PLACING, SIZES, room) },
    margin: SIDES.map((side) =>
      styleOf(node, `margin-${side}`) === 'auto' ? null : edge(node, 'margin', side, across),
    ),
    frame: SIDES.map((side) => edge(node, 'padding', side, across) + edge(node, 'border', side, across)),
    widths: contentWidths(node),
    height,
    aspect: aspectOf(node),
    is_replaced: naturalExtent(node) !== null,
  };
}

/** @param {TreeNode} parent */
function itemsOf(parent) {
  const orderOf = (/** @type {TreeNode} */ node) => (isElement(node) && Number(styleOf(node, 'order'))) || 0;
  return [...boxChildren(parent)].filter(isInFlow).sort((a, b) => orderOf(a) - orderOf(b));
}

/**
 * The container's width and height, and then each item's border box: its left, top, width and height.
 * @param {TreeNode} parent @param {number[]} room @param {object[]} items @param {object} [more] of `Container`'s fields
 * @returns {number[]}
 */
function arrange(parent, room, items, more) {
  const style = styleFor(parent, [...ALIGNMENT, 'grid-template-areas', 'grid-auto-flow'], TRACKS, room);
  return native.arrange(JSON.stringify({ style, size: room, items, ...more }));
}

/** The narrowest and the widest. @param {TreeNode} parent */
export function widthsOfContent(parent) {
  const room = roomWhileMeasuring(parent);
  const items = itemsOf(parent).map((node) => describe(node, room, 0));
  return [true, false].map((is_squeezed) => arrange(parent, room, items, { is_squeezed })[0]);
}

/** Those of which a percentage is worked out here, and not by taffy. */
const RESOLVED = SIDES.flatMap((side) => [`padding-${side}`, `margin-${side}`]);

/** In a grid, the width of the area of each item that has such a percentage. */
export const areasIn = laidOut((parent) => {
  const asks = (/** @type {TreeNode} */ node) =>
    isElement(node) &&
    declaredOf(node, [...RESOLVED, ...SIZES[0]]).some((name) =>
      (RESOLVED.includes(name) ? /%/ : /\(.*%/).test(styleOf(node, name)),
    );
  const nodes = flexAxis(parent) < 0 ? itemsOf(parent) : [];
  if (!nodes.some(asks)) return new Map();
  const filling = { width: '100%', 'min-width': '0px', 'max-width': 'auto', 'box-sizing': 'border-box' };
  const items = nodes.map((node) => {
    const item = describe(node, [NaN, NaN], 0);
    return asks(node) ? { ...item, style: { ...item.style, ...filling } } : item;
  });
  const numbers = arrange(parent, [widthOf(parent), NaN], items);
  return new Map(nodes.flatMap((node, at) => (asks(node) ? [[node, numbers[4 * at + 4]]] : [])));
});

/** Makes the length of an item's content what it is known to be. @param {Record<string, string>} style @param {TreeNode} node @param {number} axis */
function pin(style, node, axis) {
  style[AXES[axis].size] = `${[widthOf, heightOf][axis](node) + includedFrame(node, axis)}px`;
  if (flexAxis(boxParent(node)) === axis)
    Object.assign(style, { 'flex-basis': 'auto', 'flex-grow': '0', 'flex-shrink': '0' });
}

/** @param {TreeNode} parent @param {number[]} [heights] of the items' content, once their widths are known */
function arranged(parent, heights) {
  const [nodes, room] = [itemsOf(parent), [widthOf(parent), definiteHeight(parent)]];
  const items = nodes.map((node, at) => {
    const item = describe(node, [areasIn(parent).get(node) ?? room[0], room[1]], heights?.[at] ?? 0);
    if (!item.style || !naturalExtent(node)) return item;
    // A canvas's height follows from the width that it ends up with.
    if (heights || !arrangerOf(node)) pin(item.style, node, 0);
    if (!arrangerOf(node)) pin(item.style, node, 1);
    return item;
  });
  const { limit } = statedOf(parent, 1);
  const [, height, ...numbers] = arrange(parent, room, items, { heights: [limit(0), limit(Infinity)] });
  const boxOf = (/** @type {TreeNode} */ node, /** @type {number} */ at) => ({
    corner: numbers.slice(4 * at, 4 * at + 2),
    size: [0, 1].map((axis) => numbers[4 * at + 2 + axis] - (isElement(node) ? frameOf(node, axis) : 0)),
  });
  return { height, boxes: new Map(nodes.map((node, at) => [node, boxOf(node, at)])) };
}

/** Of each item's content. */
export const widthsIn = laidOut(
  (parent) => new Map([...arranged(parent).boxes].map(([node, { size }]) => [node, size[0]])),
);

/** @param {TreeNode} parent @param {TreeNode} node */
const neededHeight = (parent, node) =>
  isElement(node) ? contentHeight(node) : textHeight(node, widthsIn(parent).get(node) ?? 0);

/** The height of its content, and each item's corner and the size of its content. */
export const arrangementOf = laidOut((parent) =>
  arranged(
    parent,
    measuring(() => itemsOf(parent).map((node) => neededHeight(parent, node))),
  ),
);

/** One that is out of the flow lies as if it were the only item. @param {TreeNode} parent @param {TreeNode} node */
export function placeIn(parent, node) {
  const corner = arrangementOf(parent).boxes.get(node)?.corner;
  if (corner) return corner.map((place, axis) => place - edge(node, 'margin', AXES[axis].start));
  const [room, [width, height]] = [[widthOf(parent), heightOf(parent)], extentOf(node)];
  const style = {
    ...styleFor(node, ['align-self'], [], room),
    width: `${width}px`,
    height: `${height}px`,
    'flex-shrink': '0',
  };
  return arrange(parent, room, [{ style }], { style: styleFor(parent, ALIGNMENT, [], room) }).slice(2, 4);
}
