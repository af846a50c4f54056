// What is remembered of elements' styles and boxes, until a change may have made it wrong.

import { restyled, shownChildren, shownLineage, version } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */
/** What a result depends on, besides the element and all above it. @typedef {'nothing' | 'content' | 'anything'} Reach */

/** @type {{known: Map<TreeNode, unknown>, reach: Reach}[]} */
const memories = [];
let rememberedAt = -1;

/** Those that have been restyled and all in them, unless they are so many that starting afresh is quicker. */
function restyledWithin() {
  const MOST = 64;
  const all = [...restyled];
  for (const node of all) if (all.push(...shownChildren(node).slice(0, MOST + 1)) > MOST) return null;
  return all;
}

/** Scripts that animate mostly write `style` attributes, which reach no element beside their own. */
function forget() {
  const within = version.style - rememberedAt === restyled.length ? restyledWithin() : null;
  const holders = within ? restyled.flatMap(shownLineage) : [];
  for (const { known, reach } of memories) {
    if (!within || reach === 'anything') known.clear();
    else for (const node of reach === 'content' ? [...within, ...holders] : within) known.delete(node);
  }
  [rememberedAt, restyled.length] = [version.style, 0];
}

/**
 * Remembers a function of an element.
 * @template T @param {(node: TreeNode) => T} compute @param {Reach} reach @returns {(node: TreeNode) => T}
 */
export function remembered(compute, reach = 'anything') {
  /** @type {Map<TreeNode, T>} */
  const known = new Map();
  memories.push({ known, reach });
  return (node) => {
    if (!node.isInPage) return compute(node);
    if (rememberedAt !== version.style) forget();
    if (!known.has(node)) known.set(node, compute(node));
    return /** @type {T} */ (known.get(node));
  };
}
