// Where an element lies in the page, well enough to lay canvases over each other and over backgrounds.

import { plan } from '../../script/js/native.js';
import { AXES, containerOf, edge, edges, isOutOfFlow, isPositioned, lengthOf, paddedBox } from './boxes.js';
import { remembered, styleOf } from './css.js';
import { extentOf, flowOf, hasAutoMargins } from './flow.js';
import { shownParent } from './tree.js';
import { componentsOf, evaluate, splitAt } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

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
