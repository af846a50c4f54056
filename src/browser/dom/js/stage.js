// What is exported: the main canvas, with those that lie over or under it, and what shows through them.

import { load, native, plan } from '../../script/js/native.js';
import { canvasExtent, contentBox, isPositioned, isShown } from './boxes.js';
import { contextOf } from './canvas.js';
import { imagesOf, remembered, styleOf } from './css.js';
import { view } from './nodes.js';
import { matches, parseSelectors } from './selectors.js';
import { attribute, findDeep, root, sectionOf, shownLineage, version } from './tree.js';
import { componentsOf } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** A canvas with less of the main one's area than this is a panel of figures, and no part of the picture. */
const SMALLEST_LAYER = 1 / 4;
const [TOUCHED, DRAWN] = [1, 2];

const allCanvases = remembered((top) => findDeep(top, (node) => node.name === 'canvas'));
/** @param {TreeNode} canvas */
const activityOf = (canvas) => (contextOf(canvas) ? native.activity(contextOf(canvas)) : 0);
/** @param {TreeNode} canvas */
const sizeOf = (canvas) => (isShown(canvas) ? contentBox(canvas).map(Math.round) : [0, 0]);
/** @param {TreeNode} canvas */
const areaOf = (canvas) => sizeOf(canvas)[0] * sizeOf(canvas)[1];

function candidates() {
  const all = allCanvases(root);
  if (plan.canvas === null) return all.length > 1 && all.some(isShown) ? all.filter(isShown) : [...all];
  if (/^\d+$/.test(plan.canvas)) return all.filter((_, index) => index + 1 === Number(plan.canvas));
  const selectors =
    parseSelectors(plan.canvas) ?? native.wrongOption(`--canvas ${plan.canvas} is neither a CSS selector nor a number`);
  return all.filter(
    (canvas) =>
      attribute(canvas, 'id') === plan.canvas || shownLineage(canvas).some((node) => matches(node, selectors)),
  );
}

/** Its left, top, width and height, as shares of the main canvas. @param {TreeNode} canvas @param {TreeNode} main */
function placeOn(canvas, main) {
  if (canvas === main) return [0, 0, 1, 1];
  const [corner, origin] = [canvas, main].map(load('dom/js/places.js').contentCornerOf);
  const whole = sizeOf(main);
  return [
    ...whole.map((length, axis) => Math.round(corner[axis] - origin[axis]) / length),
    ...whole.map((length, axis) => sizeOf(canvas)[axis] / length),
  ];
}

/** Compared in turn, these give the order of painting: each `z-index` above it, then whether it is positioned. @param {TreeNode} canvas */
function depthOf(canvas) {
  const positioned = shownLineage(canvas).filter(isPositioned);
  const levels = positioned.map((node) => parseInt(styleOf(node, 'z-index'))).filter((level) => !Number.isNaN(level));
  return levels.length > 0 ? levels : [positioned.length > 0 ? 0 : -0.5];
}

/** A canvas with those that lie over and under it, lowest first. @type {(main: TreeNode) => TreeNode[]} */
const stackOf = remembered((main) => {
  const overlaps = (/** @type {TreeNode} */ canvas) => {
    if (
      !contextOf(canvas) ||
      areaOf(canvas) < SMALLEST_LAYER * areaOf(main) ||
      styleOf(canvas, 'visibility') === 'hidden'
    )
      return false;
    const [left, top, width, height] = placeOn(canvas, main);
    return left < 1 && top < 1 && left + width > 0 && top + height > 0;
  };
  const stack = allCanvases(root).filter((canvas) => canvas === main || (plan.canvas === null && overlaps(canvas)));
  return stack.sort(
    (a, b) =>
      depthOf(a)
        .map((level, at) => level - (depthOf(b)[at] ?? level))
        .find(Boolean) ?? 0,
  );
});

/** @type {TreeNode | undefined} */
let chosen;

/** The largest canvas, and of equals the busiest. Once it has been drawn on, it stays so while it is in the page. */
function mainNode() {
  if (chosen?.isInPage) return chosen;
  const touched = (/** @type {TreeNode} */ canvas) => (plan.lenient ? activityOf(canvas) : 0);
  const [best] = candidates().sort(
    (a, b) => touched(b) - touched(a) || areaOf(b) - areaOf(a) || activityOf(b) - activityOf(a),
  );
  if (best && contextOf(best) && stackOf(best).some((canvas) => activityOf(canvas) >= (plan.lenient ? TOUCHED : DRAWN)))
    chosen = best;
  return /** @type {TreeNode | undefined} */ (best);
}

/** The canvas that the pointer is on: the main one, or what lies over it and takes events. */
export function mainCanvas() {
  const main = mainNode();
  const isHit = (/** @type {TreeNode} */ canvas) =>
    placeOn(canvas, main ?? canvas).join() === '0,0,1,1' && styleOf(canvas, 'pointer-events') !== 'none';
  return main && view(stackOf(main).findLast(isHit) ?? main);
}

/** @param {TreeNode} node */
const colorOf = (node) => native.parseColor(styleOf(node, 'background-color')) ?? [0, 0, 0, 0];
/** @param {TreeNode} canvas */
const isPixelated = (canvas) => /pixelated|crisp-edges/.test(styleOf(canvas, 'image-rendering'));
/** @param {TreeNode} canvas */
const shownSize = (canvas) => (areaOf(canvas) > 0 ? sizeOf(canvas) : canvasExtent(canvas));

/** As it is at the first draw. @type {{color: number[], backdrop: object | null} | undefined} */
let background;

/** @param {TreeNode} main */
function backgroundBehind(main) {
  const layers = shownLineage(stackOf(main)[0]);
  // The body's background fills the window if the root has none, even behind what lies outside it.
  const [body, [html]] = [sectionOf(root, 'body'), layers];
  const filling = colorOf(html)[3] > 0 || imagesOf(html).length > 0 ? html : body;
  if (filling && !layers.includes(filling)) layers.unshift(filling);
  const seen = layers.slice(
    Math.max(
      0,
      layers.findLastIndex((layer) => colorOf(layer)[3] === 255),
    ),
  );
  let color = [255, 255, 255];
  for (const over of seen.map(colorOf))
    color = color.map((under, channel) => under + ((over[channel] - under) * over[3]) / 255);
  const hasImage = seen.some((layer) => imagesOf(layer).length > 0);
  return {
    color: color.map(Math.round),
    backdrop: hasImage ? load('dom/js/backdrop.js').paintBackdrop(main, shownSize(main), seen, filling) : null,
  };
}

/** @param {TreeNode} canvas @param {TreeNode} main */
function placementOf(canvas, main) {
  const [opacity] = componentsOf(styleOf(canvas, 'opacity'));
  // Animations are not played, and most that touch opacity fade in.
  const isSet = opacity?.kind === 'number' && !styleOf(canvas, 'animation') && (canvas !== main || opacity.value > 0);
  return {
    place: placeOn(canvas, main),
    opacity: isSet ? opacity.value / (opacity.name === '%' ? 100 : 1) : 1,
    color: canvas === stackOf(main)[0] ? [0, 0, 0, 0] : colorOf(canvas),
    pixelated: isPixelated(canvas),
  };
}

/** @type {{version: number, canvas?: TreeNode, layers: unknown[]}} */
let shown = { version: -1, layers: ['[]'] };

/** The placements of the layers as JSON, lowest first, and then their contexts. There are none until there is a picture. */
export function shownLayers() {
  for (const canvas of allCanvases(root)) if (contextOf(canvas)) native.show(contextOf(canvas));
  mainNode();
  const main = chosen;
  if (!main?.isInPage || (shown.version === version.style && shown.canvas === main)) return shown.layers;
  const { backdrop } = (background ??= backgroundBehind(main));
  const stack = stackOf(main);
  const placements = [...(backdrop ? [{ backdrop: true }] : []), ...stack.map((canvas) => placementOf(canvas, main))];
  shown = {
    version: version.style,
    canvas: main,
    layers: [JSON.stringify(placements), ...(backdrop ? [backdrop] : []), ...stack.map(contextOf)],
  };
  return shown.layers;
}

/** How the exported canvas appears in the page, as JSON. */
export function appearance() {
  const main = /** @type {TreeNode} */ (chosen);
  const [width, height] = shownSize(main);
  const isRival = (/** @type {TreeNode} */ other) =>
    !stackOf(main).includes(other) && activityOf(other) === DRAWN && areaOf(other) >= SMALLEST_LAYER * areaOf(main);
  return JSON.stringify({
    width,
    height,
    pixelated: isPixelated(main),
    drawn: 1 + allCanvases(root).filter(isRival).length,
    color: background?.color,
  });
}

/** What there is of canvases in a page that shows nothing. */
export const census = () => ({
  names: allCanvases(root).map((canvas, index) =>
    attribute(canvas, 'id') ? `#${attribute(canvas, 'id')}` : `${index + 1}`,
  ),
  candidates: candidates().length,
  contexts: candidates().filter(contextOf).length,
  touched: candidates().some((canvas) => activityOf(canvas) > 0),
});
