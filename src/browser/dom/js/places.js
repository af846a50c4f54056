// Where an element lies in the page, well enough to lay canvases over each other and over backgrounds.

import { load, plan } from '../../script/js/native.js';
import { AXES, boxParent, containerOf, hasItems, isOutOfFlow, isPositioned, transformsOf } from './box-kinds.js';
import { edge, edges, lengthOf, paddedBox } from './boxes.js';
import { styleOf } from './css.js';
import { remembered } from './memory.js';
import { extentOf, hasAutoMargins, placeIn } from './flow.js';
import { shownLineage, shownParent } from './tree.js';
import { componentsOf, positionOf } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** Six numbers, as in CSS's `matrix()`. @typedef {number[]} Affine */

/** With its border. @param {TreeNode} node */
const borderBoxOf = (node) => extentOf(node).map((length, axis) => length - edges(node, 'margin', axis));

/** What `transform` would say for any of its kin. @param {string} name @param {string} value */
function asFunctions(name, value) {
  if (name === 'transform') return value;
  const words = componentsOf(value);
  const numbers = words.filter(({ kind }) => kind !== 'word').map(({ text }) => text);
  const axis = words.find((word) => /^[xyz]$/.test(word.name))?.name ?? (numbers.length > 2 ? '3d' : '');
  return `${name}${axis}(${numbers})`;
}

/** An element's own transform, seen from straight ahead. @type {(node: TreeNode) => Affine | null} */
const transformOf = remembered((node) => {
  if (transformsOf(node).length === 0) return null;
  const { parseTransform, product } = load('dom/js/geometry.js');
  const factors = transformsOf(node).map((name) => {
    return parseTransform(asFunctions(name, styleOf(node, name)), borderBoxOf(node)) ?? parseTransform('none');
  });
  const matrix = factors.reduce(product);
  return [0, 1, 4, 5, 12, 13].map((at) => matrix[at]);
});

/** The top left corner of what is inside an element's border, moved but not turned or scaled. @type {(node: TreeNode) => number[]} */
export const cornerOf = remembered((node) => {
  const holder = boxParent(node);
  const [parent, container] = [holder && hasItems(holder) ? holder : shownParent(node), containerOf(node)];
  return AXES.map(({ start, end }, axis) => {
    const inFlow = () => (parent ? contentCornerOf(parent)[axis] + (placeIn(parent, node)?.[axis] ?? 0) : 0);
    const room = isPositioned(node) ? (container ? paddedBox(container) : plan.window)[axis] : NaN;
    const [before, after] = [start, end].map((side) => (isPositioned(node) ? lengthOf(node, side, room) : NaN));
    const own = extentOf(node)[axis];
    let place;
    if (!isOutOfFlow(node) || (Number.isNaN(before) && Number.isNaN(after))) place = inFlow() + (before || -after || 0);
    else {
      const centring = (hasAutoMargins(node, axis) && (room - before - after - own) / 2) || 0;
      place =
        (container ? cornerOf(container)[axis] : 0) + (Number.isNaN(before) ? room - after - own : before + centring);
    }
    return place + edge(node, 'margin', start) + edge(node, 'border', start) + (transformOf(node)?.[4 + axis] ?? 0);
  });
});

/** @param {TreeNode} node @returns {number[]} */
export const borderCornerOf = (node) =>
  cornerOf(node).map((place, axis) => place - edge(node, 'border', AXES[axis].start));

/** @param {TreeNode} node @returns {number[]} */
const contentCornerOf = (node) => cornerOf(node).map((place, axis) => place + edge(node, 'padding', AXES[axis].start));

/**
 * What takes a unit square to a canvas's place in the page, after every transform of it and above it.
 * @param {TreeNode} canvas @param {number[]} size @param {TreeNode} main which nothing may flatten @returns {Affine}
 */
export function shapeOf(canvas, size, main) {
  let shape = [size[0], 0, 0, size[1], ...contentCornerOf(canvas)];
  for (const node of shownLineage(canvas).filter(transformOf).reverse()) {
    const [a, b, c, d] = /** @type {Affine} */ (transformOf(node));
    if (a * d === b * c && shownLineage(main).includes(node)) continue;
    const origin = positionOf(componentsOf(styleOf(node, 'transform-origin')), borderBoxOf(node)).map(
      (offset, axis) => borderCornerOf(node)[axis] + (offset || 0),
    );
    const turned = (/** @type {number} */ x, /** @type {number} */ y) => [a * x + c * y, b * x + d * y];
    const corner = turned(shape[4] - origin[0], shape[5] - origin[1]).map((offset, axis) => origin[axis] + offset);
    shape = [...turned(shape[0], shape[1]), ...turned(shape[2], shape[3]), ...corner];
  }
  return shape;
}
