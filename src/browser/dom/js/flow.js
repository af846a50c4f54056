// How an element's children lie in it as blocks, lines and floats, and so how tall its content is.

import { load } from '../../script/js/native.js';
import { AXES, floatSideOf, hasItems, isCell, isInFlow, isInline, naturalExtent, takesRoom } from './box-kinds.js';
import { definiteHeight, edge, heightOf, laidOut, spacingOf, statedOf, surroundOf, widthOf } from './boxes.js';
import { contentWidths, outerWidths, spaceBefore } from './content.js';
import { styleOf } from './css.js';
import { remembered } from './memory.js';
import { attribute, isElement, shownChildren } from './tree.js';
import { controlExtent, descentBelow, lineHeightOf, textHeight } from './typesetting.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** Shares of a width may add up to a little more than it. */
const SLACK = 0.5;

/** With its margins. @param {TreeNode} node @returns {number[]} */
export function extentOf(node) {
  if (!isElement(node)) return [contentWidths(node)[1], textHeight(node, contentWidths(node)[1])];
  const isText = styleOf(node, 'display') === 'inline' && !naturalExtent(node);
  const width = isText ? Math.min(widthOf(node), contentWidths(node)[1]) : widthOf(node);
  return [width + surroundOf(node, 0), heightOf(node) + surroundOf(node, 1)];
}

/** How much of the spare room comes before what is aligned so. @param {string} alignment */
const shareBefore = (alignment) => (/center|middle/.test(alignment) ? 0.5 : /end|right|bottom/.test(alignment) ? 1 : 0);
/** @param {TreeNode} node @param {number} axis */
export const hasAutoMargins = (node, axis) =>
  isElement(node) && [AXES[axis].start, AXES[axis].end].every((side) => styleOf(node, `margin-${side}`) === 'auto');

/** Where each child's margin box starts in its parent's content box. One that is out of flow gets the place that it would have had. @typedef {{places: Map<TreeNode, number[]>, height: number}} Flow */

/** A table's row is a line that is never broken. @type {(parent: TreeNode) => Flow} */
const flowOf = laidOut((parent) => {
  const room = widthOf(parent);
  const centresBlocks =
    parent.name === 'center' || (attribute(parent, 'align') === 'center' && parent.name !== 'table');
  /** @type {Flow['places']} */
  const places = new Map();
  /** @type {{node: TreeNode, start: number, height: number}[]} */
  let line = [];
  let [x, y, tallest, marginAbove] = [0, 0, 0, 0];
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
    const [width, height] = isInFlow(node) ? extentOf(node) : [0, 0];
    const side = floatSideOf(node);
    const [isBlock, isInRow] = [!side && !isInline(node), isElement(node) && isCell(node)];
    const clears = isElement(node) && isInFlow(node) && /left|right|both/.test(styleOf(node, 'clear'));
    if (node.name === 'br') tallest ||= lineHeightOf(parent);
    x += spaceBefore(node);
    if (node.name === 'br' || isBlock || clears || (!isInRow && x + width > free() + SLACK)) endLine();
    // A block lies under floats, but what is in it goes round them.
    const margin = isBlock && isInFlow(node) ? Math.min(floats.left, edge(node, 'margin', 'left')) : 0;
    const least = () => (isBlock && width > 0 ? Math.min(width, outerWidths(node)[1]) - margin : width);
    if (clears || (free() < room && least() > free() + SLACK)) passFloats();
    if (side) {
      places.set(node, [side === 'left' ? floats.left : room - floats.right - width, y]);
      floats[side] += width;
      floats.bottom = Math.max(floats.bottom, y + height);
    } else if (isBlock) {
      if (isInFlow(node)) {
        y -= Math.max(0, Math.min(marginAbove, edge(node, 'margin', 'top')));
        marginAbove = edge(node, 'margin', 'bottom');
      }
      const centring = isInFlow(node) && (centresBlocks || hasAutoMargins(node, 0)) ? (room - width) / 2 : 0;
      places.set(node, [Math.max(centring, floats.left && floats.left - margin), y]);
      y += height;
      endLine();
    } else {
      line.push({ node, start: x, height });
      x += width;
      const descent = height > 0 && naturalExtent(node) ? descentBelow(node) : 0;
      tallest = Math.max(tallest, isElement(node) ? height + descent : textHeight(node, room));
      marginAbove = 0;
    }
  }
  endLine();
  passFloats();
  return { places, height: y };
});

/** For each size of the element itself. @type {(node: TreeNode) => Map<string, number>} */
const contentHeights = remembered(() => new Map(), 'content');

/** @param {TreeNode} node @returns {number} */
export function contentHeight(node) {
  const MOST_SIZES = 4;
  const [known, size] = [
    contentHeights(node),
    [widthOf(node), definiteHeight(node), statedOf(node, 1).limit(0)].join(),
  ];
  const height =
    known.get(size) ??
    (naturalExtent(node) ?? controlExtent(node))?.[1] ??
    (hasItems(node) ? load('dom/js/items.js').arrangementOf(node) : flowOf(node)).height;
  if (known.size > MOST_SIZES) known.clear();
  known.set(size, height);
  return height;
}

/** Where its margin box starts in its parent's content box. @param {TreeNode} parent @param {TreeNode} node @returns {number[] | undefined} */
export const placeIn = (parent, node) =>
  hasItems(parent) ? load('dom/js/items.js').placeIn(parent, node) : flowOf(parent).places.get(node);
