// How large an element is. A box depends on its ancestors and its content, and hardly on what stands beside it.

import { load, native, plan } from '../../script/js/native.js';
import { declaredOf, remembered, styleOf } from './css.js';
import { cached } from './selectors.js';
import { attribute, quirky, root, shownParent, slotOf } from './tree.js';
import { componentsOf, evaluate } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** Width and height, `NaN` where the content would decide. @typedef {[number, number]} Extent */

export const AXES = [
  { size: 'width', start: 'left', end: 'right' },
  { size: 'height', start: 'top', end: 'bottom' },
];

/** @param {TreeNode} node @param {string} name @param {number} whole what 100% is */
export function lengthOf(node, name, whole) {
  const text = styleOf(node, name);
  // Only a page without a doctype may leave the unit out.
  return text === '' || (Number(text) > 0 && !quirky.has(root)) ? NaN : evaluate(componentsOf(text), whole);
}

/** @param {TreeNode} node */
export const isOutOfFlow = (node) => /absolute|fixed/.test(styleOf(node, 'position'));
/** @param {TreeNode} node */
export const isPositioned = (node) => !/^(static)?$/.test(styleOf(node, 'position'));

const TRANSFORMS = ['translate', 'rotate', 'scale', 'transform'];
/** Those of the properties that transform it that are set, in the order of their product. @param {TreeNode} node */
export const transformsOf = (node) =>
  declaredOf(node, TRANSFORMS).filter((name) => !/^(none)?$/.test(styleOf(node, name)));

/** The element that another's percentages and offsets refer to; `null` for the window. @param {TreeNode} node */
export function containerOf(node) {
  const position = styleOf(node, 'position');
  const holds = (/** @type {TreeNode} */ above) =>
    position === 'absolute' || position === 'fixed'
      ? (position === 'absolute' && isPositioned(above)) || transformsOf(above).length > 0
      : styleOf(above, 'display') !== 'contents';
  let parent = shownParent(node);
  while (parent && !holds(parent)) parent = shownParent(parent);
  return parent;
}

/** @param {TreeNode} node @returns {Extent} */
function roomFor(node) {
  const container = containerOf(node);
  if (!container) return plan.window;
  if (isOutOfFlow(node)) return paddedBox(container);
  const [width, height] = contentBox(container);
  return [width, Number.isNaN(height) && quirky.has(root) ? roomFor(container)[1] : height];
}

/** An element's margin, padding or border on one side. @param {TreeNode} node @param {string} kind @param {string} side */
export function edge(node, kind, side) {
  const name = kind === 'border' ? `border-${side}-width` : `${kind}-${side}`;
  return lengthOf(node, name, styleOf(node, name).includes('%') ? roomFor(node)[0] : 0) || 0;
}
/** On both sides. @param {TreeNode} node @param {string} kind @param {number} axis */
export const edges = (node, kind, axis) => edge(node, kind, AXES[axis].start) + edge(node, kind, AXES[axis].end);

/** Of its content. @param {TreeNode} node */
export function leastWidth(node) {
  const least = lengthOf(node, 'min-width', styleOf(node, 'min-width').includes('%') ? roomFor(node)[0] : 0);
  const isFramed = least > 0 && styleOf(node, 'box-sizing') === 'border-box';
  return least - (isFramed ? edges(node, 'padding', 0) + edges(node, 'border', 0) : 0) || 0;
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

/** An element's own proportions, if it has any. @param {TreeNode} node @returns {Extent | null} */
function naturalExtent(node) {
  if (!REPLACED.test(node.name)) return null;
  return node.name === 'img' ? imageExtent(node) : canvasExtent(node);
}

/** The axis along which a flex container lines its items up; -1 for anything else. @param {TreeNode | null} node */
export const flexAxis = (node) =>
  styleOf(node, 'display').endsWith('flex')
    ? Number((styleOf(node, 'flex-direction') + styleOf(node, 'flex-flow')).includes('column'))
    : -1;

/** @param {TreeNode} node @param {number} axis */
function isStretched(node, axis) {
  const parent = shownParent(node);
  if (flexAxis(parent) !== 1 - axis || isOutOfFlow(node) || styleOf(node, `margin-${AXES[axis].start}`) === 'auto')
    return false;
  return /^(stretch|normal|)$/.test(styleOf(node, 'align-self') || styleOf(parent, 'align-items'));
}

/** @param {TreeNode} node */
export const isCell = (node) => styleOf(node, 'display') === 'table-cell';

/** Whether it has a width whatever is in it. @param {TreeNode} node */
export const isSized = (node) =>
  REPLACED.test(node.name) ||
  !Number.isNaN(lengthOf(node, 'width', 0)) ||
  styleOf(node, 'aspect-ratio') !== '' ||
  (isOutOfFlow(node) && !Number.isNaN(lengthOf(node, 'left', 0) + lengthOf(node, 'right', 0)));

/** Whether, without a width, it is only as wide as its content. @param {TreeNode} node */
export function shrinks(node) {
  const parent = shownParent(node);
  if (isOutOfFlow(node) || styleOf(node, 'width').endsWith('-content')) return true;
  if (flexAxis(parent) === 0) return !['flex', 'flex-grow', 'flex-basis'].some((name) => styleOf(node, name));
  if (flexAxis(parent) === 1) return !isStretched(node, 0);
  if (styleOf(parent, 'display').endsWith('grid'))
    return !/^(stretch|normal|)$/.test(styleOf(node, 'justify-self') || styleOf(parent, 'justify-items'));
  return /^(inline-|table$)/.test(styleOf(node, 'display')) || /left|right/.test(styleOf(node, 'float'));
}

/** Whether content decides its width: its own, its column's, or that of what it is in. @type {(node: TreeNode) => boolean} */
export const isFitted = remembered((node) => {
  const parent = shownParent(node);
  return isCell(node) || (!isSized(node) && (shrinks(node) || (parent !== null && isFitted(parent))));
});

/** A width that content decides is here the most that there is room for. @type {(node: TreeNode) => Extent} */
export const contentBox = remembered((node) => {
  const room = roomFor(node);
  const natural = naturalExtent(node);
  const [across, down] = AXES.map(({ size, start, end }, axis) => {
    const length = (/** @type {string} */ name) => lengthOf(node, name, room[axis]);
    const frame = edges(node, 'padding', axis) + edges(node, 'border', axis);
    const included = styleOf(node, 'box-sizing') === 'border-box' ? frame : 0;
    const [least, most] = [length(`min-${size}`) - included || 0, length(`max-${size}`) - included || Infinity];
    const offsets = isOutOfFlow(node) ? length(start) + length(end) : NaN;
    const filling = room[axis] - edges(node, 'margin', axis) - frame - (offsets || 0);
    const given = length(size) - included;
    return {
      given: Number.isNaN(given) && isStretched(node, axis) ? filling : given,
      filling: axis === 0 || !Number.isNaN(offsets) ? filling : NaN,
      limit: (/** @type {number} */ value) => Math.max(least, Math.min(value, most)),
    };
  });
  const given = (/** @type {typeof across} */ axis, /** @type {number} */ otherwise) =>
    axis.limit(Number.isNaN(axis.given) ? otherwise : axis.given);
  const ratio = evaluate(componentsOf(styleOf(node, 'aspect-ratio')), NaN);
  if (!natural) {
    const width = given(across, down.given * ratio || across.filling);
    return [width, given(down, width / ratio || down.filling)];
  }
  const aspect = ratio || natural[0] / natural[1] || 1;
  const width = given(across, given(down, natural[0] / aspect || natural[1]) * aspect);
  return [width, given(down, width / aspect)];
});

/** @type {(node: TreeNode) => boolean} */
export const isShown = remembered((node) => {
  const parent = shownParent(node);
  if (node.parent?.shadow && !slotOf(node)) return false;
  return node.isInPage && styleOf(node, 'display') !== 'none' && (!parent || isShown(parent));
});

/** With its padding, and as its content makes it. @type {(node: TreeNode) => Extent} */
export const paddedBox = remembered((node) => {
  const [most, given] = contentBox(node);
  // What seems empty may be filled by something that is not measured here.
  const width = (isFitted(node) && load('dom/js/flow.js').contentWidth(node)) || most;
  const least = () => lengthOf(node, 'min-height', roomFor(node)[1]) || 0;
  const height = Number.isNaN(given) ? Math.max(least(), load('dom/js/flow.js').contentHeight(node)) : given;
  return [width + edges(node, 'padding', 0), height + edges(node, 'padding', 1)];
});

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
