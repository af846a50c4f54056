// Where an element lies in the page, well enough to lay canvases over each other and over backgrounds. Text is only
// estimated, and floats, tables and grids of several cells are taken as plain blocks.

import { plan } from '../../script/js/native.js';
import {
  AXES,
  containerOf,
  contentBox,
  edge,
  edges,
  flexAxis,
  isOutOfFlow,
  isPositioned,
  isShown,
  lengthOf,
  paddedBox,
} from './boxes.js';
import { remembered, styleOf } from './css.js';
import { Type, isElement, shownChildren, shownParent, textOf } from './tree.js';
import { componentsOf, evaluate, splitAt } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** Of 16-pixel Times. */
const [LINE_HEIGHT, LETTER_WIDTH] = [18, 7];
/** What lies below the baseline of a line that holds a canvas. */
const DESCENT = 4;
/** A line of each, with the margins that browsers give it. @type {Record<string, number>} */
const TEXT_BLOCKS = { h1: 72, h2: 59, h3: 51, h4: 53, p: 42 };

/** @param {TreeNode} node */
const isInline = (node) => !isElement(node) || styleOf(node, 'display').startsWith('inline');
/** @param {TreeNode} node */
const takesRoom = (node) => (node.type === Type.text ? node.data.trim() !== '' : isElement(node) && isShown(node));

/** With its margins. @param {TreeNode} node @param {boolean} shrinks whether it is only as wide as its content @returns {number[]} */
function extentOf(node, shrinks) {
  if (!isElement(node)) return [node.data.trim().length * LETTER_WIDTH, LINE_HEIGHT];
  const [width, height] = paddedBox(node).map(
    (length, axis) => length + edges(node, 'border', axis) + edges(node, 'margin', axis),
  );
  const isSized = styleOf(node, 'width') !== '' || /^(canvas|img|video|iframe|svg)$/.test(node.name);
  const inner = () =>
    Math.max(
      0,
      ...shownChildren(node)
        .filter(isInFlow)
        .map((child) => extentOf(child, true)[0]),
    );
  const isControl = /^(input|button|select|textarea)$/.test(node.name);
  return [
    shrinks && !isSized ? Math.min(width, width - contentBox(node)[0] + inner()) : width,
    isControl ? Math.max(height, LINE_HEIGHT) : height,
  ];
}

/** @param {TreeNode} node */
const isInFlow = (node) => takesRoom(node) && !(isElement(node) && isOutOfFlow(node));
/** How much of the spare room comes before what is aligned so. @param {string} alignment */
const shareBefore = (alignment) =>
  /center|space-(around|evenly)/.test(alignment) ? 0.5 : /end|right/.test(alignment) ? 1 : 0;
/** @param {TreeNode} node @param {number} axis */
const hasAutoMargins = (node, axis) =>
  isElement(node) && [AXES[axis].start, AXES[axis].end].every((side) => styleOf(node, `margin-${side}`) === 'auto');

/** Where each child's margin box starts in its parent's content box. One that is out of flow gets the place that it would have had. @typedef {{places: Map<TreeNode, number[]>, height: number}} Flow */

/** @param {TreeNode} parent @returns {Flow} */
function lines(parent) {
  const [room] = contentBox(parent);
  /** @type {Flow['places']} */
  const places = new Map();
  /** @type {TreeNode[]} */
  let line = [];
  let [x, y, tallest] = [0, 0, 0];
  const endLine = () => {
    for (const node of line)
      /** @type {number[]} */ (places.get(node))[0] +=
        Math.max(0, room - x) * shareBefore(styleOf(parent, 'text-align'));
    [line, x, y, tallest] = [[], 0, y + tallest, 0];
  };
  for (const node of shownChildren(parent).filter(takesRoom)) {
    const [width, height] = isInFlow(node) ? extentOf(node, isInline(node)) : [0, 0];
    if (node.name === 'br') tallest ||= LINE_HEIGHT;
    if (node.name === 'br' || !isInline(node) || x + width > room) endLine();
    if (isInline(node)) {
      places.set(node, [x, y]);
      line.push(node);
      x += width;
      tallest = Math.max(tallest, isElement(node) ? height && height + DESCENT : Math.ceil(width / room) * height);
    } else {
      places.set(node, [hasAutoMargins(node, 0) ? Math.max(0, room - width) / 2 : 0, y]);
      y += height;
    }
  }
  endLine();
  return { places, height: y };
}

/** A flex container's one line, or a grid's column in which items that name the same cell share it. @param {TreeNode} parent @param {number[]} room @returns {Flow} */
function items(parent, room) {
  const isGrid = flexAxis(parent) < 0;
  const main = isGrid ? 1 : flexAxis(parent);
  const gap = lengthOf(parent, 'gap', 0) || 0;
  const all = shownChildren(parent).filter(takesRoom);
  const cellOf = (/** @type {TreeNode} */ node) =>
    (isGrid && isElement(node) && (styleOf(node, 'grid-area') || styleOf(node, 'grid-row'))) || node;
  /** @type {Map<unknown, number>} */
  const starts = new Map();
  const used = [0, 0];
  for (const node of all.filter(isInFlow)) {
    used[1 - main] = Math.max(used[1 - main], extentOf(node, true)[1 - main]);
    if (starts.has(cellOf(node))) continue;
    starts.set(cellOf(node), used[main] + (starts.size > 0 ? gap : 0));
    used[main] = (starts.get(cellOf(node)) ?? 0) + extentOf(node, true)[main];
  }
  const alignments = isGrid ? ['align-items', 'justify-items'] : ['justify-content', 'align-items'];
  const placeOf = (/** @type {TreeNode} */ node) =>
    extentOf(node, true).map((length, axis) => {
      const share = hasAutoMargins(node, axis) ? 0.5 : shareBefore(styleOf(parent, alignments[Number(axis !== main)]));
      const start = axis === main ? starts.get(cellOf(node)) : undefined;
      return (
        (start ?? 0) +
        share * ((Number.isNaN(room[axis]) ? used[axis] : room[axis]) - (start === undefined ? length : used[axis]))
      );
    });
  return { places: new Map(room.length > 0 ? all.map((node) => [node, placeOf(node)]) : []), height: used[1] };
}

/** @param {TreeNode} node */
const hasItems = (node) => /flex|grid/.test(styleOf(node, 'display'));

/** @param {TreeNode} node */
export function contentHeight(node) {
  const { height } = hasItems(node) ? items(node, []) : lines(node);
  return node.name in TEXT_BLOCKS && textOf(node).trim() ? height + TEXT_BLOCKS[node.name] - LINE_HEIGHT : height;
}

const flowOf = remembered((node) =>
  hasItems(node)
    ? items(
        node,
        paddedBox(node).map((length, axis) => length - edges(node, 'padding', axis)),
      )
    : lines(node),
);

/** How far `transform` moves an element. @param {TreeNode} node @param {number} axis @param {number} length its own */
function translation(node, axis, length) {
  let sum = 0;
  for (const { name, inside = [] } of componentsOf(styleOf(node, 'transform'))) {
    const part = /^translate(3d)?$/.test(name)
      ? splitAt(inside, ',')[axis]
      : name === `translate${'xy'[axis]}` && inside;
    sum += (part && evaluate(part, length)) || 0;
  }
  return sum;
}

/** The top left corner of what is inside an element's border. @type {(node: TreeNode) => number[]} */
export const cornerOf = remembered((node) => {
  const [parent, container] = [shownParent(node), containerOf(node)];
  return AXES.map(({ start, end }, axis) => {
    const inFlow = () => (parent ? contentCornerOf(parent)[axis] + (flowOf(parent).places.get(node)?.[axis] ?? 0) : 0);
    const room = isPositioned(node) ? (container ? paddedBox(container) : plan.window)[axis] : NaN;
    const [before, after] = [start, end].map((side) => (isPositioned(node) ? lengthOf(node, side, room) : NaN));
    const own = extentOf(node, isOutOfFlow(node) && Number.isNaN(before + after))[axis];
    let place;
    if (!isOutOfFlow(node) || (Number.isNaN(before) && Number.isNaN(after))) place = inFlow() + (before || -after || 0);
    else {
      const centring = (hasAutoMargins(node, axis) && (room - before - after - own) / 2) || 0;
      place =
        (container ? cornerOf(container)[axis] : 0) + (Number.isNaN(before) ? room - after - own : before + centring);
    }
    return (
      place +
      edge(node, 'margin', start) +
      edge(node, 'border', start) +
      translation(node, axis, own - edges(node, 'margin', axis))
    );
  });
});

/** @param {TreeNode} node @returns {number[]} */
export const contentCornerOf = (node) =>
  cornerOf(node).map((place, axis) => place + edge(node, 'padding', AXES[axis].start));
