// What is exported: the main canvas, with those that lie over or under it, and what shows through them.

import { load, native, plan } from '../../script/js/native.js';
import { canvasExtent, isPositioned, isShown, transformsOf } from './box-kinds.js';
import { heightOf, widthOf } from './boxes.js';
import { contextOf } from './canvas.js';
import { declaredOf, imagesOf, styleOf } from './css.js';
import { remembered } from './memory.js';
import { view } from './nodes.js';
import { cached, matches, parseSelectors } from './selectors.js';
import { attribute, findDeep, root, sectionOf, shownLineage, version } from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** A canvas with less of the main one's area than this is a panel of figures, and no part of the picture. */
const SMALLEST_LAYER = 1 / 4;
const [TOUCHED, DRAWN] = [1, 2];
const UPRIGHT = [1, 0, 0, 1];

const allCanvases = remembered((top) => findDeep(top, (node) => node.name === 'canvas'));
/** @param {TreeNode} canvas */
const activityOf = (canvas) => (contextOf(canvas) ? native.activity(contextOf(canvas)) : 0);
/** @param {TreeNode} canvas */
const boxOf = (canvas) => (isShown(canvas) ? [widthOf(canvas), heightOf(canvas)].map(Math.round) : [0, 0]);
/** One that has no box is exported at its own size. @param {TreeNode} canvas */
const sizeOf = (canvas) => (boxOf(canvas).includes(0) ? canvasExtent(canvas) : boxOf(canvas));
/** @param {TreeNode} canvas @param {TreeNode} main @returns {number[]} */
const shapeOf = (canvas, main) => load('dom/js/places.js').shapeOf(canvas, sizeOf(canvas), main);

/** Whether CSS does more to a canvas than move it. @type {(canvas: TreeNode) => boolean} */
const isReshaped = remembered((canvas) =>
  shownLineage(canvas).some((node) =>
    transformsOf(node).some((name) => /scale|rotate|skew|matrix/i.test(name + styleOf(node, name))),
  ),
);

const EFFECTS = ['opacity', 'filter', 'mix-blend-mode'];
/** @param {TreeNode} node */
const hasEffect = (node) =>
  declaredOf(node, EFFECTS).some((name) => !/^(1|100%|none|normal|)$/.test(styleOf(node, name)));

/** @param {TreeNode} canvas */
function areaOf(canvas) {
  const [width, height] = boxOf(canvas);
  if (width * height === 0 || !isReshaped(canvas)) return width * height;
  const [a, b, c, d] = shapeOf(canvas, canvas);
  return Math.round(Math.abs(a * d - b * c));
}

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

/** How far the main canvas's top and left edges lean to each axis, at the first draw. @type {number[] | undefined} */
let firstTilt;

/** @param {number[]} size @param {number[]} tilt */
const boxAround = ([width, height], tilt) => [width * tilt[0] + height * tilt[2], width * tilt[1] + height * tilt[3]];

/** The part of the page that is exported. It follows the main canvas as that moves or grows, but does not turn with it. @param {TreeNode} main */
function frameOf(main) {
  const [a, b, c, d, left, top] = shapeOf(main, main);
  const [width, height] = [Math.hypot(a, b), Math.hypot(c, d)];
  const tilt = firstTilt ?? [a / width, b / width, c / height, d / height].map((share) => Math.abs(share) || 0);
  const size = boxAround([width, height], tilt);
  return { corner: [left + (a + c - size[0]) / 2, top + (b + d - size[1]) / 2], size, tilt };
}

/** Its top edge, its left edge and its corner, as shares of the frame. @param {TreeNode} canvas @param {TreeNode} main */
function placeOn(canvas, main) {
  /** Far finer than a pixel, and far coarser than the error of a sine. */
  const STEPS = 2 ** 20;
  if (canvas === main && !isReshaped(main) && (firstTilt ?? UPRIGHT).join() === UPRIGHT.join())
    return [...UPRIGHT, 0, 0];
  const { corner, size } = frameOf(main);
  return shapeOf(canvas, main).map((length, at) => {
    const offset = at < 4 ? length : length - corner[at % 2];
    const share = (isReshaped(main) ? offset : Math.round(offset)) / size[at % 2];
    return Number.isFinite(share) ? Math.round(share * STEPS) / STEPS : 0;
  });
}

/** The least and the most that it reaches, across and then down. @param {number[]} place */
const boundsOf = (place) =>
  [0, 1].map((axis) =>
    [Math.min, Math.max].map((end) => place[4 + axis] + end(0, place[axis]) + end(0, place[2 + axis])),
  );

/** Compared in turn, these give the order of painting: each `z-index` above it, then whether it is lifted from the flow. @param {TreeNode} canvas */
function depthOf(canvas) {
  const positioned = shownLineage(canvas).filter(isPositioned);
  const levels = positioned.map((node) => parseInt(styleOf(node, 'z-index'))).filter((level) => !Number.isNaN(level));
  const isLifted = (/** @type {TreeNode} */ node) =>
    isPositioned(node) || hasEffect(node) || transformsOf(node).length > 0;
  return levels.length > 0 ? levels : [shownLineage(canvas).some(isLifted) ? 0 : -0.5];
}

/** A canvas with those that lie over and under it, lowest first. @type {(main: TreeNode) => TreeNode[]} */
const stackOf = remembered((main) => {
  const overlaps = (/** @type {TreeNode} */ canvas) => {
    if (
      !contextOf(canvas) ||
      areaOf(main) === 0 ||
      areaOf(canvas) < SMALLEST_LAYER * areaOf(main) ||
      styleOf(canvas, 'visibility') === 'hidden'
    )
      return false;
    return boundsOf(placeOn(canvas, main)).every(([least, most]) => least < 1 && most > Math.max(least, 0));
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

/** The largest canvas, and of equals the busiest. @returns {TreeNode | undefined} */
function bestCanvas() {
  const touched = (/** @type {TreeNode} */ canvas) => (plan.lenient ? activityOf(canvas) : 0);
  return candidates().sort(
    (a, b) => touched(b) - touched(a) || areaOf(b) - areaOf(a) || activityOf(b) - activityOf(a),
  )[0];
}

/** Once the best has been drawn on, it stays the main one while it is in the page. */
function mainNode() {
  if (chosen?.isInPage) return chosen;
  const best = bestCanvas();
  if (best && contextOf(best) && stackOf(best).some((canvas) => activityOf(canvas) >= (plan.lenient ? TOUCHED : DRAWN)))
    chosen = best;
  return best;
}

/**
 * To scripts, canvases and what holds the main one lie at the window's corner, so that every way of finding the pointer
 * agrees. Anything else lies where it does from there. @param {TreeNode} node which is no canvas
 */
export function clientCornerOf(node) {
  const main = isShown(node) && (chosen?.isInPage ? chosen : bestCanvas());
  if (!main || !isShown(main) || shownLineage(main).includes(node)) return [0, 0];
  const [own, origin] = [node, main].map(load('dom/js/places.js').borderCornerOf);
  return [own[0] - origin[0], own[1] - origin[1]];
}

/** The canvas that the pointer is on: the main one, or what lies over it and takes events. */
export function mainCanvas() {
  const main = mainNode();
  const isHit = (/** @type {TreeNode} */ canvas) =>
    boundsOf(placeOn(canvas, main ?? canvas)).join() === '0,1,0,1' && styleOf(canvas, 'pointer-events') !== 'none';
  return main && view(stackOf(main).findLast(isHit) ?? main);
}

const parseColor = cached((text) => native.parseColor(text) ?? [0, 0, 0, 0]);
/** @param {TreeNode} node */
const colorOf = (node) => parseColor(styleOf(node, 'background-color'));
/** @param {TreeNode} canvas */
const isPixelated = (canvas) => /pixelated|crisp-edges/.test(styleOf(canvas, 'image-rendering'));

/** A canvas that a transform makes smaller loses no pixels. @param {TreeNode} main */
function exportedSize(main) {
  if (!isReshaped(main)) return sizeOf(main);
  const [[a, b, c, d], [width, height]] = [shapeOf(main, main), sizeOf(main)];
  const scale = Math.min(1, Math.max(Math.hypot(a, b) / width, Math.hypot(c, d) / height));
  return frameOf(main).size.map((length) => Math.round(length / scale) || 1);
}

/** The colour behind the picture at the first draw. @type {number[] | undefined} */
let pageColor;

/** Elements whose backgrounds are painted together, lowest first, and the groups that they are in. @typedef {{nodes: TreeNode[], groups: unknown[]}} Run */

/** The first run is outside every group. @param {TreeNode[]} behind from the root on @param {(node: TreeNode) => unknown[]} groupsOf */
function runsOf(behind, groupsOf) {
  // The body's background fills the window if the root has none, even behind what lies outside it.
  const [body, [html]] = [sectionOf(root, 'body'), behind];
  const filling = !html || colorOf(html)[3] > 0 || imagesOf(html).length > 0 ? html : body;
  /** @type {Run[]} */
  const runs = [{ nodes: [], groups: [] }];
  for (const node of filling ? new Set([filling, ...behind]) : behind) {
    const groups = groupsOf(node === filling ? html : node);
    if (groups.length > runs[runs.length - 1].groups.length) runs.push({ nodes: [], groups });
    const { nodes } = runs[runs.length - 1];
    if (colorOf(node)[3] === 255) nodes.length = 0;
    if (colorOf(node)[3] > 0 || imagesOf(node).length > 0) nodes.push(node);
  }
  return { runs, filling };
}

/** What each run's backgrounds were last painted from, and to what. @type {{written: string, context: object}[]} */
const backdrops = [];

/** Layers for what lies behind the lowest canvas, unless that is only the page's first colour. @param {TreeNode} main @param {ReturnType<typeof runsOf>} backgrounds */
function backdropsOf(main, { runs, filling }) {
  let color = [255, 255, 255];
  for (const over of runs[0].nodes.map(colorOf))
    color = color.map((under, channel) => under + ((over[channel] - under) * over[3]) / 255);
  pageColor ??= color.map(Math.round);
  const isPlain = `${color.map(Math.round)}` === `${pageColor}` && runs[0].nodes.flatMap(imagesOf).length === 0;
  return runs.flatMap(({ nodes, groups }, at) => {
    if (at === 0 ? isPlain : nodes.length === 0) return [];
    const parts = ['color', 'image', 'position', 'size', 'repeat', 'attachment'];
    const frame = nodes.flatMap(imagesOf).length > 0 ? frameOf(main) : null;
    const styles = nodes.flatMap((node) => parts.map((part) => styleOf(node, `background-${part}`)));
    const written = [...styles, frame?.corner.map(Math.round), frame?.size.map(Math.round)].join(';');
    if (backdrops[at]?.written !== written) {
      const paper = at === 0 ? 'white' : 'transparent';
      backdrops[at] = {
        written,
        context: load('dom/js/backdrop.js').paintBackdrop(frameOf(main), nodes, filling, paper),
      };
    }
    return { placement: { backdrop: true, groups }, context: backdrops[at].context };
  });
}

/** What has hidden the main canvas from its first draw on, as a page does while it loads. @type {TreeNode[] | undefined} */
let unrevealed;

/** Lowest first. @param {TreeNode} main */
function layersOf(main) {
  unrevealed = (unrevealed ?? shownLineage(main)).filter((node) => parseFloat(styleOf(node, 'opacity')) === 0);
  firstTilt ??= isReshaped(main) ? frameOf(main).tilt : UPRIGHT;
  const stack = stackOf(main);
  const groupsOf = stack.flatMap(shownLineage).some(hasEffect)
    ? load('dom/js/effects.js').grouping(stack, unrevealed, boxAround(sizeOf(main), firstTilt))
    : () => [];
  // The lowest canvas's background counts as the page's, unless its corners would show that it is not.
  const [a, b, c, d] = placeOn(stack[0], main);
  const behind = shownLineage(stack[0]).slice(0, a * b || c * d ? -1 : undefined);
  const canvases = stack.map((canvas) => ({
    placement: {
      place: placeOn(canvas, main),
      groups: groupsOf(canvas),
      color: behind.includes(canvas) ? [0, 0, 0, 0] : colorOf(canvas),
      pixelated: isPixelated(canvas),
    },
    context: contextOf(canvas),
  }));
  return [...backdropsOf(main, runsOf(behind, groupsOf)), ...canvases];
}

/** @type {{version: number, canvas?: TreeNode, layers: unknown[]}} */
let shown = { version: -1, layers: ['[]'] };

/** The placements of the layers as JSON, lowest first, and then their contexts. There are none until there is a picture. */
export function shownLayers() {
  for (const canvas of allCanvases(root)) if (contextOf(canvas)) native.show(contextOf(canvas));
  mainNode();
  const main = chosen;
  if (!main?.isInPage || (shown.version === version.style && shown.canvas === main)) return shown.layers;
  const layers = layersOf(main);
  shown = {
    version: version.style,
    canvas: main,
    layers: [JSON.stringify(layers.map((layer) => layer.placement)), ...layers.map((layer) => layer.context)],
  };
  return shown.layers;
}

/** How the exported canvas appears in the page, as JSON. */
export function appearance() {
  const main = /** @type {TreeNode} */ (chosen);
  const [width, height] = exportedSize(main);
  const isRival = (/** @type {TreeNode} */ other) =>
    !stackOf(main).includes(other) && activityOf(other) === DRAWN && areaOf(other) >= SMALLEST_LAYER * areaOf(main);
  return JSON.stringify({
    width,
    height,
    pixelated: isPixelated(main),
    drawn: 1 + allCanvases(root).filter(isRival).length,
    color: pageColor,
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
