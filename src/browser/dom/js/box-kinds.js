// What kind of box an element has, as far as that follows from its own style and its parent's.

import { native } from '../../script/js/native.js';
import { declaredOf, styleOf } from './css.js';
import { remembered } from './memory.js';
import { cached } from './selectors.js';
import { Type, attribute, isElement, shownChildren, shownParent, slotOf } from './tree.js';
import { componentsOf, evaluate } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** Width and height. @typedef {[number, number]} Extent */

export const AXES = [
  { size: 'width', start: 'left', end: 'right' },
  { size: 'height', start: 'top', end: 'bottom' },
];

/** @type {(node: TreeNode) => boolean} */
export const isShown = remembered((node) => {
  const parent = shownParent(node);
  if (node.parent?.shadow && !slotOf(node)) return false;
  return node.isInPage && styleOf(node, 'display') !== 'none' && (!parent || isShown(parent));
}, 'nothing');

/** @param {TreeNode} node */
export const isOutOfFlow = (node) => /absolute|fixed/.test(styleOf(node, 'position'));
/** @param {TreeNode} node */
export const isPositioned = (node) => !/^(static)?$/.test(styleOf(node, 'position'));

/** @param {TreeNode} node */
const isFolded = (node) =>
  node.parent?.name === 'details' && attribute(node.parent, 'open') === null && node.name !== 'summary';
/** @param {TreeNode} node */
export const takesRoom = (node) =>
  !isFolded(node) && (node.type === Type.text ? node.data.trim() !== '' : isElement(node) && isShown(node));
/** @param {TreeNode} node */
export const isInFlow = (node) => takesRoom(node) && !(isElement(node) && isOutOfFlow(node));
/** @param {TreeNode} node */
export const isInline = (node) => !isElement(node) || /^(inline|table-cell)/.test(styleOf(node, 'display'));
/** @param {TreeNode} node */
export const isCell = (node) => styleOf(node, 'display') === 'table-cell';
/** @param {TreeNode} node */
export const floatSideOf = (node) =>
  isElement(node) &&
  !isOutOfFlow(node) &&
  /** @type {const} */ (['left', 'right']).find((side) => side === styleOf(node, 'float'));

/** @param {TreeNode} node */
export const hasNoBox = (node) => isElement(node) && styleOf(node, 'display') === 'contents';
/** The element that it is laid out in. @param {TreeNode} node @returns {TreeNode | null} */
export function boxParent(node) {
  const parent = shownParent(node);
  return parent && hasNoBox(parent) ? boxParent(parent) : parent;
}
/** @param {TreeNode} node @returns {Generator<TreeNode>} */
export function* boxChildren(node) {
  for (const child of shownChildren(node)) {
    if (hasNoBox(child)) yield* boxChildren(child);
    else yield child;
  }
}

/** Whether it is a flex container or a grid. @type {(node: TreeNode) => boolean} */
export const hasItems = remembered((node) => {
  /** Each change of style arranges all the items again, so more than this lie as plain blocks. */
  const MOST = 256;
  if (!/(flex|grid)$/.test(styleOf(node, 'display'))) return false;
  let count = 0;
  if (shownChildren(node).length > MOST)
    for (const child of boxChildren(node)) if (isInFlow(child) && ++count > MOST) break;
  return count <= MOST;
}, 'content');

/** The axis along which a flex container lines its items up; -1 for anything else. @param {TreeNode | null} node */
export const flexAxis = (node) =>
  styleOf(node, 'display').endsWith('flex') ? Number(styleOf(node, 'flex-direction').includes('column')) : -1;

/** Whether an item would fill its line or its row, if it has no size there. @param {TreeNode} node @param {number} axis */
export function stretches(node, axis) {
  const parent = boxParent(node);
  if (flexAxis(parent) === axis || !/^(auto)?$/.test(styleOf(node, AXES[axis].size))) return false;
  if (styleOf(node, `margin-${AXES[axis].start}`) === 'auto') return false;
  return /^(stretch|normal|)$/.test(styleOf(node, 'align-self') || styleOf(parent, 'align-items'));
}

const TRANSFORMS = ['translate', 'rotate', 'scale', 'transform'];
/** Those of the properties that transform it that are set, in the order of their product. @param {TreeNode} node */
export const transformsOf = (node) =>
  declaredOf(node, TRANSFORMS).filter((name) => !/^(none)?$/.test(styleOf(node, name)));

/** The element that another's percentages and offsets refer to; `null` for the window. @param {TreeNode} node */
export function containerOf(node) {
  const position = styleOf(node, 'position');
  if (!isOutOfFlow(node)) return boxParent(node);
  const holds = (/** @type {TreeNode} */ above) =>
    (position === 'absolute' && isPositioned(above)) || transformsOf(above).length > 0;
  let parent = shownParent(node);
  while (parent && !holds(parent)) parent = shownParent(parent);
  return parent;
}

/** A canvas's own size. @param {TreeNode} node @returns {Extent} */
export function canvasExtent(node) {
  const [width, height] = AXES.map(({ size }) => parseInt(attribute(node, size) ?? ''));
  return [width >= 0 ? width : 300, height >= 0 ? height : 150];
}

const REPLACED = /^(canvas|video|iframe|svg|img)$/;

const measured = cached((src) => (src && native.measureImage(src)) || [0, 0]);

/** One side follows the other, if only that is given. @param {TreeNode} node @returns {Extent} */
function imageExtent(node) {
  const [width, height] = AXES.map(({ size }) => parseInt(attribute(node, size) ?? ''));
  if (width >= 0 && height >= 0) return [width, height];
  const [across, down] = measured(attribute(node, 'src') ?? '');
  const scale = [width / across, height / down, 1].find(Number.isFinite) ?? 1;
  return [width || across * scale, height || down * scale];
}

/** An element's own size, if it has any. @param {TreeNode} node @returns {Extent | null} */
export function naturalExtent(node) {
  if (!REPLACED.test(node.name)) return null;
  return node.name === 'img' ? imageExtent(node) : canvasExtent(node);
}

/** Its width over its height; `NaN` if nothing ties them. @param {TreeNode} node */
export function aspectOf(node) {
  const natural = naturalExtent(node);
  return (
    evaluate(componentsOf(styleOf(node, 'aspect-ratio')), NaN) ||
    (natural && !natural.includes(0) ? natural[0] / natural[1] : NaN)
  );
}

/** Whether a canvas, a control or their like gives way when there is too little room. @param {TreeNode} node */
export const isCompressible = (node) => (styleOf(node, 'width') + styleOf(node, 'max-width')).includes('%');
