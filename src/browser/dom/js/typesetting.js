// Estimates of the room that a page's text and controls take. None of them is drawn.

import { styleOf } from './css.js';
import { attribute, shownParent } from './tree.js';
import { componentsOf, evaluate } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

const USUAL_SIZE = 16;
/** In ems of Times. */
const [LETTER_WIDTH, LINE_HEIGHT] = [0.42, 1.14];
/** Chinese, Japanese and Korean: each is an em wide, and a line may break after it. */
const WIDE = /[\u2e80-\ud7af\uff00-\uff60]/g;

/** @param {TreeNode | null} node */
function fontSizeOf(node) {
  const size = evaluate(componentsOf(styleOf(node, 'font-size')), USUAL_SIZE);
  return Number.isNaN(size) ? USUAL_SIZE : size;
}

/** @param {TreeNode | null} node */
export function lineHeightOf(node) {
  const [size, written] = [fontSizeOf(node), styleOf(node, 'line-height')];
  const height = written && Number(written) >= 0 ? size * Number(written) : evaluate(componentsOf(written), size);
  return Number.isNaN(height) ? Math.round(size * LINE_HEIGHT) : height;
}

/** Of its longest word, and of all of it in one line. @param {TreeNode} node */
export function textWidths(node) {
  const [size, text] = [fontSizeOf(shownParent(node)), node.data.trim().replace(/\s+/g, ' ')];
  const wide = text.match(WIDE)?.length ?? 0;
  const words = text.replace(WIDE, ' ').split(' ');
  const longest = words.reduce((most, word) => Math.max(most, word.length * LETTER_WIDTH), Math.sign(wide));
  return [size * longest, size * (wide + (text.length - wide) * LETTER_WIDTH)];
}

/** @param {TreeNode} node @param {number} room */
export function textHeight(node, room) {
  /** Text that was given its own width still fits in it. */
  const ROUNDING = 0.5;
  return lineHeightOf(shownParent(node)) * Math.ceil(textWidths(node)[1] / (room + ROUNDING));
}

/** What a line has below an element that stands on its baseline. @param {TreeNode} node */
export const descentBelow = (node) =>
  /top|middle|bottom/.test(styleOf(node, 'vertical-align')) ? 0 : Math.floor(lineHeightOf(shownParent(node)) / 4);

/** The usual size of a control that shows no children. @param {TreeNode} node */
export function controlExtent(node) {
  if (node.name !== 'input') return { select: [80, 19], textarea: [168, 36] }[node.name];
  const type = attribute(node, 'type') ?? '';
  return /checkbox|radio/.test(type)
    ? [20, 19]
    : /button|submit|reset|color/.test(type)
      ? [60, 21]
      : [type === 'range' ? 129 : 153, 21];
}
