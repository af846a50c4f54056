// The elements that filter, fade or blend what is in them.

import { native } from '../../script/js/native.js';
import { isPositioned, transformsOf } from './box-kinds.js';
import { declaredOf, styleOf } from './css.js';
import { shownLineage, shownParent } from './tree.js';
import { componentsOf } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** @typedef {{opacity: number, filter: string, blend: string}} Effects */

/** @type {Effects} */
const NONE = { opacity: 1, filter: '', blend: '' };

/** @param {TreeNode} node @param {TreeNode[]} unrevealed @returns {Effects | null} */
function effectsOf(node, unrevealed) {
  const [share] = componentsOf(styleOf(node, 'opacity'));
  const isSet = share?.kind === 'number' && !unrevealed.includes(node);
  const opacity = isSet ? share.value / (share.name === '%' ? 100 : 1) : 1;
  const [filter, blend] = ['filter', 'mix-blend-mode'].map((name) =>
    styleOf(node, name).replace(/^(none|normal)$/, ''),
  );
  if (filter.includes('url(')) native.noteGap('an SVG filter in CSS', [], true);
  return opacity < 1 || filter || blend ? { opacity, filter, blend } : null;
}

/** Whether what is in it blends with nothing outside it. @type {(node: TreeNode) => boolean} */
const isolates = (node) =>
  !shownParent(node) ||
  transformsOf(node).length > 0 ||
  styleOf(node, 'isolation') === 'isolate' ||
  /fixed|sticky/.test(styleOf(node, 'position')) ||
  (isPositioned(node) && /\d/.test(styleOf(node, 'z-index')));

/** Whether its background goes on beyond the picture. @param {TreeNode} node */
const spills = (node) =>
  node.name !== 'canvas' && declaredOf(node, ['background-color', 'background-image']).length > 0;

/**
 * Gives a function for the groups that an element is in, outermost first, as `scene.rs` takes them.
 * @param {TreeNode[]} stack @param {TreeNode[]} unrevealed whose opacity does not count @param {number[]} extent of the picture
 */
export function grouping(stack, unrevealed, extent) {
  /** Each costs two pictures' memory. */
  const DEEPEST = 8;
  const nodes = [...new Set(stack.flatMap(shownLineage))];
  const blends = nodes.some((node) => effectsOf(node, unrevealed)?.blend);
  const groups = new Map(
    nodes.map((node, id) => {
      const effects = effectsOf(node, unrevealed) ?? (blends && isolates(node) ? NONE : null);
      return [node, effects && { id, extent, spills: spills(node), ...effects }];
    }),
  );
  return (/** @type {TreeNode} */ node) =>
    shownLineage(node)
      .flatMap((above) => groups.get(above) ?? [])
      .slice(0, DEEPEST);
}
