// How an element's children lie inside it, and so how large it is where they decide. Text is only estimated, a flex
// container has one line, and a grid one column.

import {
  AXES,
  contentBox,
  edge,
  edges,
  flexAxis,
  isCell,
  isFitted,
  isOutOfFlow,
  isShown,
  isSized,
  leastWidth,
  lengthOf,
  paddedBox,
  shrinks,
} from './boxes.js';
import { remembered, styleOf } from './css.js';
import { Type, attribute, isElement, shownChildren, shownParent, textOf } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** Of 16-pixel Times. */
const [LINE_HEIGHT, LETTER_WIDTH, SPACE_WIDTH] = [18, 7, 4];
/** What lies below the baseline of a line that holds a canvas. */
const DESCENT = 4;
/** A line of each, with the margins that browsers give it. @type {Record<string, number>} */
const TEXT_BLOCKS = { h1: 72, h2: 59, h3: 51, h4: 53, p: 42 };

/** Shares of a width may add up to a little more than it. */
const SLACK = 0.5;

/** @param {TreeNode} node */
const hasItems = (node) => /flex|grid/.test(styleOf(node, 'display'));
/** @param {TreeNode} node */
const isRow = (node) => styleOf(node, 'display') === 'table-row';
/** @param {TreeNode} node */
const isInline = (node) => !isElement(node) || /^(inline|table-cell)/.test(styleOf(node, 'display'));
/** @param {TreeNode} node */
const takesRoom = (node) => (node.type === Type.text ? node.data.trim() !== '' : isElement(node) && isShown(node));
/** @param {TreeNode} node */
const isInFlow = (node) => takesRoom(node) && !(isElement(node) && isOutOfFlow(node));
/** @param {TreeNode} node */
const floatSideOf = (node) =>
  isElement(node) &&
  !isOutOfFlow(node) &&
  /** @type {const} */ (['left', 'right']).find((side) => side === styleOf(node, 'float'));
/** @param {number[]} numbers */
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** What lies before a table's cell. @param {TreeNode} node */
const spacingOf = (node) =>
  (isCell(node) && styleOf(node, 'border-collapse') !== 'collapse' && lengthOf(node, 'border-spacing', 0)) || 0;
/** All that lies beside an element's content, or above and below it. @param {TreeNode} node @param {number} axis */
const surroundOf = (node, axis) =>
  sumOf(['padding', 'border', 'margin'].map((kind) => edges(node, kind, axis))) + spacingOf(node);

/** White space between two elements of a line. @param {TreeNode} node */
function spaceBefore(node) {
  const other = node.previous?.type === Type.text && !takesRoom(node.previous) && node.previous.previous;
  const isWord = (/** @type {TreeNode} */ it) =>
    isElement(it) && isInFlow(it) && isInline(it) && it.name !== 'br' && !isCell(it) && !floatSideOf(it);
  return other && isWord(other) && isWord(node) ? SPACE_WIDTH : 0;
}

/** The width of an element's content if no line of it is broken. @type {(node: TreeNode) => number} */
const unbrokenWidth = remembered((node) => {
  if (isRow(node)) return sumOf(columnsOf(shownParent(node) ?? node));
  let [widest, line] = [leastWidth(node), 0];
  for (const child of shownChildren(node).filter(isInFlow)) {
    const joins = hasItems(node)
      ? flexAxis(node) === 0
      : child.name !== 'br' && (isInline(child) || floatSideOf(child));
    const gap = hasItems(node) ? (line && lengthOf(node, 'gap', 0)) || 0 : spaceBefore(child);
    line = joins ? line + gap + shrunkWidth(child) : 0;
    widest = Math.max(widest, line || shrunkWidth(child));
  }
  return widest;
});

/** With its margins, when it is no wider than it need be. @param {TreeNode} node @returns {number} */
function shrunkWidth(node) {
  if (!isElement(node)) return node.data.trim().length * LETTER_WIDTH;
  const [given] = contentBox(node);
  if (isSized(node) && !isCell(node)) return given + surroundOf(node, 0);
  return (isSized(node) ? Math.max : Math.min)(given, unbrokenWidth(node)) + surroundOf(node, 0);
}

/** @param {TreeNode} row */
const cellsOf = (row) => shownChildren(row).filter((node) => isElement(node) && isCell(node));

/** The widest cell of each column, among an element's rows. @type {(node: TreeNode) => number[]} */
const columnsOf = remembered((node) => {
  /** @type {number[]} */
  const columns = [];
  for (const row of shownChildren(node).filter((child) => isElement(child) && isRow(child))) {
    cellsOf(row).forEach((cell, at) => {
      columns[at] = Math.max(columns[at] ?? 0, Number(attribute(cell, 'colspan')) > 1 ? 0 : shrunkWidth(cell));
    });
  }
  return columns;
});

/** With its spacing. A table's spare room is shared by the columns' widths. @param {TreeNode} cell @param {TreeNode} row */
function cellWidth(cell, row) {
  const columns = isRow(row) ? columnsOf(shownParent(row) ?? row) : cellsOf(row).map(shrunkWidth);
  const room = styleOf(row, 'display').includes('table') ? contentWidth(row) : 0;
  const stretched = columns[cellsOf(row).indexOf(cell)] * Math.max(1, room / sumOf(columns));
  return Math.max(stretched || 0, shrunkWidth(cell));
}

/** @type {(node: TreeNode) => number} */
export const contentWidth = remembered((node) => {
  const [[given], parent] = [contentBox(node), shownParent(node)];
  if (!isFitted(node)) return given;
  if (parent && isCell(node)) return cellWidth(node, parent) - surroundOf(node, 0);
  if (!parent || shrinks(node)) return Math.min(given, unbrokenWidth(node));
  return Math.max(0, Math.min(given, contentWidth(parent) - surroundOf(node, 0)));
});

/** With its margins. @param {TreeNode} node @param {boolean} isShrunk whether it is only as wide as its content @returns {number[]} */
export function extentOf(node, isShrunk) {
  if (!isElement(node)) return [shrunkWidth(node), LINE_HEIGHT];
  const height = paddedBox(node)[1] - edges(node, 'padding', 1) + surroundOf(node, 1);
  const isControl = /^(input|button|select|textarea)$/.test(node.name);
  return [
    isShrunk && !isCell(node) ? shrunkWidth(node) : contentWidth(node) + surroundOf(node, 0),
    isControl ? Math.max(height, LINE_HEIGHT) : height,
  ];
}

/** How much of the spare room comes before what is aligned so. @param {string} alignment */
const shareBefore = (alignment) =>
  /center|middle|space-(around|evenly)/.test(alignment) ? 0.5 : /end|right|bottom/.test(alignment) ? 1 : 0;
/** @param {TreeNode} node @param {number} axis */
export const hasAutoMargins = (node, axis) =>
  isElement(node) && [AXES[axis].start, AXES[axis].end].every((side) => styleOf(node, `margin-${side}`) === 'auto');

/** Where each child's margin box starts in its parent's content box. One that is out of flow gets the place that it would have had. @typedef {{places: Map<TreeNode, number[]>, height: number}} Flow */

/** Blocks, lines and floats; a table's row is a line that is never broken. @param {TreeNode} parent @returns {Flow} */
function lines(parent) {
  const room = contentWidth(parent);
  const centresBlocks =
    parent.name === 'center' || (attribute(parent, 'align') === 'center' && parent.name !== 'table');
  /** @type {Flow['places']} */
  const places = new Map();
  /** @type {{node: TreeNode, start: number, height: number}[]} */
  let line = [];
  let [x, y, tallest] = [0, 0, 0];
  /** How far they reach in from each side, and down. */
  let floats = { left: 0, right: 0, bottom: 0 };
  const free = () => room - floats.left - floats.right;
  const passFloats = () => ([y, floats] = [Math.max(y, floats.bottom), { left: 0, right: 0, bottom: 0 }]);
  const endLine = () => {
    const indent = floats.left + Math.max(0, free() - x) * shareBefore(styleOf(parent, 'text-align'));
    for (const { node, start, height } of line) {
      const spacing = isElement(node) ? spacingOf(node) : 0;
      const drop =
        isElement(node) && isCell(node) ? (tallest - height) * shareBefore(styleOf(node, 'vertical-align')) : 0;
      places.set(node, [indent + start + spacing, y + drop + spacing]);
    }
    [line, x, y, tallest] = [[], 0, y + tallest, 0];
    if (y >= floats.bottom) passFloats();
  };
  for (const node of shownChildren(parent).filter(takesRoom)) {
    const [width, height] = isInFlow(node) ? extentOf(node, isInline(node)) : [0, 0];
    const side = floatSideOf(node);
    const [isBlock, isInRow] = [!side && !isInline(node), isElement(node) && isCell(node)];
    const clears = isElement(node) && isInFlow(node) && /left|right|both/.test(styleOf(node, 'clear'));
    if (node.name === 'br') tallest ||= LINE_HEIGHT;
    x += spaceBefore(node);
    if (node.name === 'br' || isBlock || clears || (!isInRow && x + width > free() + SLACK)) endLine();
    // A block lies under floats, but what is in it goes round them.
    const margin = isBlock && isInFlow(node) ? Math.min(floats.left, edge(node, 'margin', 'left')) : 0;
    const least = () => (isBlock && width > 0 ? shrunkWidth(node) - margin : width);
    if (clears || (free() < room && least() > free() + SLACK)) passFloats();
    if (side) {
      places.set(node, [side === 'left' ? floats.left : room - floats.right - width, y]);
      floats[side] += width;
      floats.bottom = Math.max(floats.bottom, y + height);
    } else if (isBlock) {
      const centring = isInFlow(node) && (centresBlocks || hasAutoMargins(node, 0)) ? (room - width) / 2 : 0;
      places.set(node, [Math.max(centring, floats.left && floats.left - margin), y]);
      y += height;
      endLine();
    } else {
      line.push({ node, start: x, height });
      x += width;
      const reach = isInRow ? height : height && height + DESCENT;
      tallest = Math.max(tallest, isElement(node) ? reach : Math.ceil(width / Math.max(room, 1)) * height);
    }
  }
  endLine();
  passFloats();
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
export function contentHeight(node) {
  const { height } = hasItems(node) ? items(node, []) : lines(node);
  return node.name in TEXT_BLOCKS && textOf(node).trim() ? height + TEXT_BLOCKS[node.name] - LINE_HEIGHT : height;
}

/** @type {(node: TreeNode) => Flow} */
export const flowOf = remembered((node) =>
  hasItems(node) ? items(node, [contentWidth(node), paddedBox(node)[1] - edges(node, 'padding', 1)]) : lines(node),
);
