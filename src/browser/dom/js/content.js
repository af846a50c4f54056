// How wide an element's content is when every line of it is broken, and when none is.

import { load } from '../../script/js/native.js';
import {
  floatSideOf,
  hasItems,
  isCell,
  isCompressible,
  isInFlow,
  isInline,
  naturalExtent,
  takesRoom,
} from './box-kinds.js';
import { lengthOf, replacedWidth, statedOf, surroundOf, widthOf } from './boxes.js';
import { styleOf } from './css.js';
import { remembered } from './memory.js';
import { Type, attribute, isElement, shownChildren, shownParent } from './tree.js';
import { controlExtent, textWidths } from './typesetting.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** The narrowest and the widest. @typedef {number[]} Widths */

const SPACE_WIDTH = 4;
/** Content is measured before it has any room, so percentages count as `auto`. */
const NO_ROOM = [NaN, NaN];
/** A height that is no percentage is known all the same. @param {TreeNode | null} parent */
export const roomWhileMeasuring = (parent) => [NaN, parent ? statedOf(parent, 1, NO_ROOM).given : NaN];

/** @param {TreeNode} node */
const isRow = (node) => styleOf(node, 'display') === 'table-row';
/** @param {number[]} numbers */
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** White space between two elements of a line. @param {TreeNode} node */
export function spaceBefore(node) {
  const other = node.previous?.type === Type.text && !takesRoom(node.previous) && node.previous.previous;
  const isWord = (/** @type {TreeNode} */ it) =>
    isElement(it) && isInFlow(it) && isInline(it) && it.name !== 'br' && !isCell(it) && !floatSideOf(it);
  return other && isWord(other) && isWord(node) ? SPACE_WIDTH : 0;
}

/** @type {(node: TreeNode) => Widths} */
export const contentWidths = remembered((node) => {
  if (!isElement(node)) return textWidths(node);
  const [own] = naturalExtent(node) ?? controlExtent(node) ?? [];
  if (own !== undefined) return [controlExtent(node) && isCompressible(node) ? 0 : own, own];
  if (hasItems(node)) return load('dom/js/items.js').widthsOfContent(node);
  if (isRow(node)) return [0, 1].map((end) => sumOf(columnsOf(shownParent(node) ?? node).map((column) => column[end])));
  let [narrowest, widest, line] = [0, 0, 0];
  for (const child of shownChildren(node).filter(isInFlow)) {
    const [least, most] = outerWidths(child);
    line = child.name !== 'br' && (isInline(child) || floatSideOf(child)) ? line + spaceBefore(child) + most : 0;
    [narrowest, widest] = [Math.max(narrowest, least), Math.max(widest, line || most)];
  }
  return [narrowest, widest];
}, 'content');

/** With its margins. @param {TreeNode} node @returns {Widths} */
export function outerWidths(node) {
  if (!isElement(node)) return contentWidths(node);
  const [natural, { given, limit }] = [naturalExtent(node), statedOf(node, 0, NO_ROOM)];
  let widths = [given, given];
  if (natural) widths.fill(replacedWidth(node, natural, roomWhileMeasuring(shownParent(node))));
  else if (Number.isNaN(given)) widths = contentWidths(node).map(limit);
  else if (isCell(node)) widths = widths.map(() => Math.max(given, contentWidths(node)[0]));
  if (natural && isCompressible(node)) widths[0] = 0;
  return widths.map((width) => width + surroundOf(node, 0, 0));
}

/** @param {TreeNode} row */
const cellsOf = (row) => shownChildren(row).filter((node) => isElement(node) && isCell(node));

/** Of each column's widest cell, among an element's rows. @type {(node: TreeNode) => Widths[]} */
const columnsOf = remembered((node) => {
  /** @type {Widths[]} */
  const columns = [];
  for (const row of shownChildren(node).filter((child) => isElement(child) && isRow(child))) {
    cellsOf(row).forEach((cell, at) => {
      const own = Number(attribute(cell, 'colspan')) > 1 ? [0, 0] : outerWidths(cell);
      columns[at] = own.map((width, end) => Math.max(width, columns[at]?.[end] ?? 0));
    });
  }
  return columns;
});

/**
 * Of its content. Each column gets its narrowest width, and a share of the rest by what more it can use. What is still
 * spare goes to those that state no width. @param {TreeNode} cell
 */
export function cellWidth(cell) {
  const row = shownParent(cell) ?? cell;
  const [cells, columns] = [
    cellsOf(row),
    isRow(row) ? columnsOf(shownParent(row) ?? row) : cellsOf(row).map(outerWidths),
  ];
  const [narrowest, widest] = [0, 1].map((end) => sumOf(columns.map((column) => column[end])));
  const room = row !== cell && styleOf(row, 'display').includes('table') ? widthOf(row) : widest;
  const [least, most] = columns[cells.indexOf(cell)] ?? [0, 0];
  const isFree = (/** @type {TreeNode} */ each) => !(lengthOf(each, 'width', NaN) >= 0);
  const takes = cells.some(isFree) ? isFree : () => true;
  const taking = sumOf(cells.map((each, at) => (takes(each) ? (columns[at]?.[1] ?? 0) : 0)));
  const share =
    room >= widest
      ? most + (takes(cell) ? ((room - widest) * most) / taking : 0)
      : least + ((most - least) * (room - narrowest)) / (widest - narrowest);
  const asked = styleOf(cell, 'width').includes('%') ? lengthOf(cell, 'width', room) : share;
  return Math.max(asked || 0, outerWidths(cell)[0]) - surroundOf(cell, 0, 0);
}
