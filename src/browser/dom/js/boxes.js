// How large an element is. Only what a size depends on is worked out, so a canvas of a fixed size needs no layout.

import { load, plan } from '../../script/js/native.js';
import {
  AXES,
  aspectOf,
  boxParent,
  containerOf,
  flexAxis,
  floatSideOf,
  hasItems,
  hasNoBox,
  isCell,
  isInFlow,
  isOutOfFlow,
  isShown,
  naturalExtent,
  stretches,
} from './box-kinds.js';
import { declaredOf, styleOf } from './css.js';
import { remembered } from './memory.js';
import { quirky, root } from './tree.js';
import { componentsOf, evaluate } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** @typedef {import('./box-kinds.js').Extent} Extent */
/** What 100% is, or how to find out. @typedef {number | (() => number)} Whole */

let isMeasuring = false;

/**
 * Does work in which items have no heights yet, since their container is asking how much their content needs.
 * @template T @param {() => T} work
 */
export function measuring(work) {
  const was = isMeasuring;
  isMeasuring = true;
  try {
    return work();
  } finally {
    isMeasuring = was;
  }
}

/**
 * Remembers apart what is found while measuring.
 * @template T @param {(node: TreeNode) => T} compute @returns {(node: TreeNode) => T}
 */
export function laidOut(compute) {
  const [final, measured] = [remembered(compute), remembered(compute)];
  return (node) => (isMeasuring ? measured : final)(node);
}

/** @param {TreeNode} node @param {string} name @param {Whole} whole */
export function lengthOf(node, name, whole) {
  const text = styleOf(node, name);
  // Only a page without a doctype may leave the unit out.
  if (text === '' || (Number(text) > 0 && !quirky.has(root))) return NaN;
  return evaluate(componentsOf(text), typeof whole === 'number' ? whole : text.includes('%') ? whole() : NaN);
}

/** `NaN` for a height that content decides. @param {TreeNode} node @param {number} axis @returns {number} */
function roomFor(node, axis) {
  const container = containerOf(node);
  if (!container) return plan.window[axis];
  if (isOutOfFlow(node)) return paddedLength(container, axis);
  if (axis === 0) {
    const isInGrid = flexAxis(container) < 0 && arrangerOf(node);
    return (isInGrid && load('dom/js/items.js').areasIn(container).get(node)) || offeredWidth(container);
  }
  const height = definiteHeight(container);
  return Number.isNaN(height) && quirky.has(root) ? roomFor(container, 1) : height;
}

/**
 * An element's margin, padding or border on one side.
 * @param {TreeNode} node @param {string} kind @param {string} side @param {Whole} [across] the width that it is in
 */
export const edge = (node, kind, side, across = () => roomFor(node, 0)) =>
  lengthOf(node, kind === 'border' ? `border-${side}-width` : `${kind}-${side}`, across) || 0;
/** On both sides. @param {TreeNode} node @param {string} kind @param {number} axis @param {Whole} [across] */
export const edges = (node, kind, axis, across) =>
  edge(node, kind, AXES[axis].start, across) + edge(node, kind, AXES[axis].end, across);
/** @param {TreeNode} node @param {number} axis @param {Whole} [across] */
export const frameOf = (node, axis, across) =>
  edges(node, 'padding', axis, across) + edges(node, 'border', axis, across);

/** What a stated length takes in besides the content. @param {TreeNode} node @param {number} axis @param {Whole} [across] */
export const includedFrame = (node, axis, across) =>
  styleOf(node, 'box-sizing') === 'border-box' ? frameOf(node, axis, across) : 0;

/** What lies before a table's cell. @param {TreeNode} node */
export const spacingOf = (node) =>
  (isCell(node) && styleOf(node, 'border-collapse') !== 'collapse' && lengthOf(node, 'border-spacing', 0)) || 0;
/** All that lies beside its content, or above and below it. @param {TreeNode} node @param {number} axis @param {Whole} [across] */
export const surroundOf = (node, axis, across) =>
  frameOf(node, axis, across) + edges(node, 'margin', axis, across) + spacingOf(node);

/**
 * What its style says of its content's width or height. `given` is `NaN` for `auto`.
 * @param {TreeNode} node @param {number} axis @param {number[]} [room] in place of the one that it has
 */
export function statedOf(node, axis, room) {
  const { size } = AXES[axis];
  const lengths = [size, `min-${size}`, `max-${size}`].map((name) =>
    lengthOf(node, name, room?.[axis] ?? (() => roomFor(node, axis))),
  );
  const included = lengths.every(Number.isNaN) ? 0 : includedFrame(node, axis, room?.[0]);
  const [given, least, most] = lengths.map((length) => Math.max(0, length - included));
  const limit = (/** @type {number} */ value) => Math.max(least || 0, value > most ? most : value);
  return { given: limit(given), limit };
}

/** Of a canvas or its like. @param {TreeNode} node @param {Extent} natural @param {number[]} [room] */
export function replacedWidth(node, natural, room) {
  const across = statedOf(node, 0, room);
  if (!Number.isNaN(across.given)) return across.given;
  const [down, aspect] = [statedOf(node, 1, room), aspectOf(node)];
  if (!aspect) return across.limit(natural[0]);
  return across.limit((Number.isNaN(down.given) ? down.limit(natural[0] / aspect) : down.given) * aspect);
}

/** The heights of a row's items are only estimated, so they alone do not stretch a canvas. @param {TreeNode} row */
export const hasHeightToFill = (row) => (definiteHeight(row) || statedOf(row, 1).limit(0)) > 0;

/** Whether a canvas or its like keeps its size as an item, which spares arranging the others. @param {TreeNode} node @param {TreeNode} parent */
function isRigid(node, parent) {
  if (!naturalExtent(node) || declaredOf(node, ['flex-grow', 'flex-basis']).length > 0) return false;
  if (['width', 'height', 'max-width', 'max-height'].some((name) => styleOf(node, name).includes('%'))) return false;
  if (flexAxis(parent) === 0) return !stretches(node, 1) || !hasHeightToFill(parent);
  return flexAxis(parent) < 0 || !stretches(node, 0);
}

/** The flex container or grid that decides its size, if one does. @type {(node: TreeNode) => TreeNode | null} */
export const arrangerOf = laidOut((node) => {
  const parent = boxParent(node);
  return parent && hasItems(parent) && isInFlow(node) && !hasNoBox(node) && !isRigid(node, parent) ? parent : null;
});

/** `NaN` unless it is out of the flow, and has both. @param {TreeNode} node @param {number} axis */
const offsetsOf = (node, axis) =>
  isOutOfFlow(node)
    ? lengthOf(node, AXES[axis].start, () => roomFor(node, axis)) +
      lengthOf(node, AXES[axis].end, () => roomFor(node, axis))
    : NaN;
/** @param {TreeNode} node @param {number} axis */
const fillingOf = (node, axis) => roomFor(node, axis) - surroundOf(node, axis) - (offsetsOf(node, axis) || 0);

/** Whether, without a width, it is only as wide as its content. @param {TreeNode} node */
const shrinks = (node) =>
  (isOutOfFlow(node) && Number.isNaN(offsetsOf(node, 0))) ||
  styleOf(node, 'width').endsWith('-content') ||
  /^(inline-|table$)/.test(styleOf(node, 'display')) ||
  floatSideOf(node);

/** Of its content. @type {(node: TreeNode) => number} */
export const widthOf = laidOut((node) => {
  const [arranger, natural] = [arrangerOf(node), naturalExtent(node)];
  if (arranger) return load('dom/js/items.js').widthsIn(arranger).get(node);
  if (natural) return replacedWidth(node, natural);
  if (isCell(node)) return load('dom/js/content.js').cellWidth(node);
  const { given, limit } = statedOf(node, 0);
  if (!Number.isNaN(given)) return given;
  const tied = aspectOf(node) && aspectOf(node) * statedOf(node, 1).given;
  if (tied || !shrinks(node)) return limit(tied || fillingOf(node, 0));
  const [narrowest, widest] = load('dom/js/content.js').contentWidths(node);
  return limit(Math.max(narrowest, Math.min(widest, fillingOf(node, 0))));
});

/** What seems empty may be filled by something that is not measured here. @param {TreeNode} node */
const offeredWidth = (node) =>
  widthOf(node) || (Number.isNaN(statedOf(node, 0).given) ? Math.max(0, fillingOf(node, 0)) : 0);

/** `NaN` where content decides it, so that percentages of it count as `auto`. @type {(node: TreeNode) => number} */
export const definiteHeight = laidOut((node) => {
  const { given, limit } = statedOf(node, 1);
  let own = given;
  if (Number.isNaN(own) && aspectOf(node)) own = limit(widthOf(node) / aspectOf(node));
  if (Number.isNaN(own) && !Number.isNaN(offsetsOf(node, 1))) own = limit(fillingOf(node, 1));
  const arranger = !isMeasuring && arrangerOf(node);
  if (!arranger) return own;
  const isSettled = flexAxis(arranger) === 1 ? !Number.isNaN(definiteHeight(arranger)) : stretches(node, 1);
  return isSettled || !Number.isNaN(own) ? heightOf(node) : NaN;
});

/** Of its content. @type {(node: TreeNode) => number} */
export const heightOf = laidOut((node) => {
  const arranger = !isMeasuring && arrangerOf(node);
  if (arranger) return load('dom/js/items.js').arrangementOf(arranger).boxes.get(node).size[1];
  const height = definiteHeight(node);
  return Number.isNaN(height) ? statedOf(node, 1).limit(load('dom/js/flow.js').contentHeight(node)) : height;
});

/** @param {TreeNode} node @param {number} axis */
const paddedLength = (node, axis) => (axis === 0 ? offeredWidth(node) : heightOf(node)) + edges(node, 'padding', axis);

/** @param {TreeNode} node @returns {Extent} */
export const paddedBox = (node) => [paddedLength(node, 0), paddedLength(node, 1)];

/** In whole pixels. @param {TreeNode} node @returns {Extent} */
export function clientBox(node) {
  if (!isShown(node)) return [0, 0];
  if (node.name === (quirky.has(root) ? 'body' : 'html')) return plan.window;
  const [width, height] = paddedBox(node);
  return [Math.round(width), Math.round(height)];
}

/** With its border. @param {TreeNode} node @returns {Extent} */
export function outerBox(node) {
  const [width, height] = clientBox(node);
  return isShown(node) ? [width + edges(node, 'border', 0), height + edges(node, 'border', 1)] : [0, 0];
}
