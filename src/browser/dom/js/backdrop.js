// Paints the CSS gradients and images that lie behind a canvas.

import { native, plan } from '../../script/js/native.js';
import { paddedBox } from './boxes.js';
import { contextOf } from './canvas.js';
import { imagesOf, styleOf } from './css.js';
import { ImageBitmap } from './images.js';
import { nodeOf, view } from './nodes.js';
import { cornerOf } from './places.js';
import { elementFrom, newElement, root } from './tree.js';
import { DEGREES_IN, componentsOf, evaluate, positionOf, splitAt } from './values.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

/** @param {number[]} size @returns {any} */
const newContext = ([width, height]) => Object.assign(view(newElement('canvas')), { width, height }).getContext('2d');

/** @param {Component | undefined} angle */
const turnsOf = (angle) =>
  angle?.kind === 'number' ? angle.value * (angle.name === '%' ? 1 / 100 : (DEGREES_IN[angle.name] ?? 0) / 360) : 0;

/** Colours at their shares of the gradient's line, with those that give none spread evenly. @param {Component[][]} written @param {(place: Component) => number} shareOf */
function stopsOf(written, shareOf) {
  const stops = written.flatMap(([color, ...places]) => {
    const channels = color?.kind !== 'number' && native.parseColor(color?.text);
    return channels
      ? (places.length > 0 ? places.map(shareOf) : [NaN]).map((at) => ({ channels: [...channels], at }))
      : [];
  });
  stops.forEach((stop, index) => {
    if (Number.isNaN(stop.at) && (index === 0 || index === stops.length - 1)) stop.at = Math.min(index, 1);
  });
  stops.forEach((stop, index) => {
    const previous = stops[index - 1]?.at ?? -Infinity;
    const next = stops.findIndex((later, at) => at >= index && !Number.isNaN(later.at));
    stop.at = Math.max(
      previous,
      next === index ? stop.at : previous + (stops[next].at - previous) / (next - index + 1),
    );
  });
  // CSS blends premultiplied colours and a canvas does not, so `transparent` takes the hue of each neighbour.
  return stops.flatMap((stop, index) =>
    stop.channels[3] > 0
      ? [stop]
      : [index - 1, index + 1].map((at) => ({ ...stop, channels: (stops[at] ?? stop).channels.with(3, 0) })),
  );
}

/** @param {ReturnType<typeof stopsOf>} stops */
function repeated(stops) {
  const MOST_PERIODS = 1024;
  const period = Math.max(stops[stops.length - 1].at - stops[0].at, 1 / MOST_PERIODS);
  const first = Math.floor(-stops[0].at / period);
  return Array.from({ length: Math.ceil(1 / period) + 2 }, (_, count) =>
    stops.map((stop) => ({ ...stop, at: stop.at + (first + count) * period })),
  ).flat();
}

/** Fills a tile, whose corner is at the origin. @param {any} pen @param {Component} image @param {number[]} size */
function paintGradient(pen, { name, inside }, size) {
  const [width, height] = size;
  const runs = splitAt(inside, ',');
  const options = runs[0][0]?.kind !== 'number' && native.parseColor(runs[0][0]?.text) ? [] : (runs.shift() ?? []);
  const has = (/** @type {string} */ word) => options.some((option) => option.name === word);
  const at = options.findIndex((option) => option.name === 'at');
  const shape = at < 0 ? options : options.slice(0, at);
  const [x, y] = positionOf(at < 0 ? [] : options.slice(at + 1), size);
  /** How long the line is to which stops refer, and a gradient over some multiple of it. @type {[number, (from: number, to: number) => any]} */
  let line;
  let squash = 1;
  if (name.includes('linear')) {
    // The prefixed form names the side that it starts from.
    const sign = name.startsWith('-') ? -1 : 1;
    const [across, down] = [Number(has('right')) - Number(has('left')), Number(has('bottom')) - Number(has('top'))];
    const given = options[0]?.kind === 'number' ? (sign < 0 ? 0.25 : 0) + sign * turnsOf(options[0]) : 0.5;
    const angle = across || down ? Math.atan2(sign * across * height, -sign * down * width) : 2 * Math.PI * given;
    const [dx, dy] = [Math.sin(angle), -Math.cos(angle)];
    const length = Math.abs(width * dx) + Math.abs(height * dy);
    const point = (/** @type {number} */ share) => [
      width / 2 + dx * length * (share - 0.5),
      height / 2 + dy * length * (share - 0.5),
    ];
    line = [length, (from, to) => pen.createLinearGradient(...point(from), ...point(to))];
  } else if (name.includes('radial')) {
    const pick = shape.some((word) => word.name.startsWith('closest')) ? Math.min : Math.max;
    const sides = [pick(Math.abs(x), Math.abs(width - x)), pick(Math.abs(y), Math.abs(height - y))];
    const toSide = shape.some((word) => word.name.endsWith('side'));
    const given = shape.filter((word) => word.kind !== 'word').map((word, axis) => evaluate([word], size[axis]));
    const fitted = has('circle')
      ? [toSide ? pick(...sides) : Math.hypot(...sides)]
      : sides.map((side) => side * (toSide ? 1 : Math.SQRT2));
    const [radius, other = radius] = given.length > 0 ? given : fitted;
    squash = other / radius || 1;
    line = [
      radius,
      (from, to) => pen.createRadialGradient(x, y / squash, radius * Math.max(from, 0), x, y / squash, radius * to),
    ];
  } else line = [1, () => pen.createConicGradient(2 * Math.PI * (turnsOf(shape[1]) - 0.25), x, y)];
  const isConic = name.includes('conic');
  let stops = stopsOf(runs, (place) => (isConic ? turnsOf(place) : evaluate([place], line[0]) / line[0]));
  if (stops.length === 0 || !stops.every(({ at }) => Number.isFinite(at))) return;
  const reach = name.includes('radial') ? Math.hypot(width, height / squash) / line[0] : 1;
  if (name.includes('repeating'))
    stops = repeated(stops.map((stop) => ({ ...stop, at: stop.at / reach }))).map((stop) => ({
      ...stop,
      at: stop.at * reach,
    }));
  const [from, to] = isConic
    ? [0, 1]
    : [name.includes('linear') ? Math.min(0, stops[0].at) : 0, Math.max(1, stops[stops.length - 1].at)];
  const gradient = line[1](from, to);
  for (const { at, channels } of stops) {
    gradient.addColorStop(
      Math.max(0, Math.min(1, (at - from) / (to - from))),
      `rgba(${channels.with(3, channels[3] / 255)})`,
    );
  }
  pen.fillStyle = gradient;
  pen.scale(1, squash);
  pen.fillRect(0, 0, width, height / squash);
  pen.scale(1, 1 / squash);
}

/** @param {Component[]} words of `background-size` @param {number[]} area @param {number[] | null} natural an image's own size */
function tileSize(words, area, natural) {
  const given = area.map((length, axis) => evaluate(words.slice(axis, axis + 1), length));
  if (!natural) return given.map((length, axis) => (Number.isNaN(length) ? area[axis] : length));
  const fit = { cover: Math.max, contain: Math.min }[words[0]?.name];
  const scale =
    fit?.(area[0] / natural[0], area[1] / natural[1]) ?? (given[0] / natural[0] || given[1] / natural[1] || 1);
  return given.map((length, axis) => length || natural[axis] * scale);
}

/** @param {any} pen @param {TreeNode} node @param {number} index of the image @param {TreeNode} box what it is placed in @param {number[][]} seen the corner and size of what shows */
function paintImage(pen, node, index, box, seen) {
  const MOST_SEPARATE_TILES = 16;
  const image = imagesOf(node)[index];
  const setting = (/** @type {string} */ name) => {
    const layers = splitAt(componentsOf(styleOf(node, `background-${name}`)), ',');
    return layers[index % layers.length];
  };
  const pixels = image?.kind === 'url' ? native.loadImage(image.name, true) : null;
  if (!pixels && !image?.name.endsWith('gradient')) return;
  const isFixed = setting('attachment')[0]?.name === 'fixed';
  const [corner, area] = isFixed ? [[0, 0], plan.window] : [cornerOf(box), paddedBox(box)];
  const size = tileSize(setting('size'), area, pixels && native.imageSize(pixels));
  if (!(size[0] >= 1 && size[1] >= 1)) return;
  const offset =
    setting('position').length > 0 ? positionOf(setting('position'), [area[0] - size[0], area[1] - size[1]]) : [0, 0];
  const repeat = setting('repeat').map((word) => word.name);
  const [columns, rows] = size.map((length, axis) => {
    const start = corner[axis] + offset[axis];
    if ((repeat[axis] ?? repeat[0]) === 'no-repeat' || repeat[0] === `repeat-${'yx'[axis]}`) return { start, count: 1 };
    const first = start + Math.floor((seen[0][axis] - start) / length) * length;
    return { start: first, count: Math.ceil((seen[0][axis] + seen[1][axis] - first) / length) };
  });
  const paintTile = (/** @type {any} */ on) =>
    pixels ? on.drawImage(new ImageBitmap(pixels), 0, 0, ...size) : paintGradient(on, image, size);
  const count = columns.count * rows.count;
  for (let tile = 0; tile < (count > MOST_SEPARATE_TILES ? 1 : count); tile++) {
    pen.save();
    pen.translate(
      Math.round(columns.start + (tile % columns.count) * size[0]),
      Math.round(rows.start + Math.floor(tile / columns.count) * size[1]),
    );
    if (count > MOST_SEPARATE_TILES) {
      const one = newContext(size.map(Math.round));
      paintTile(one);
      pen.fillStyle = pen.createPattern(one.canvas, 'repeat');
      pen.fillRect(0, 0, columns.count * size[0] + 1, rows.count * size[1] + 1);
    } else paintTile(pen);
    pen.restore();
  }
}

/**
 * The context of a canvas that holds elements' backgrounds.
 * @param {{corner: number[], size: number[]}} frame the part of the page that shows @param {TreeNode[]} layers lowest first
 * @param {TreeNode | null} filling the one whose background fills the window @param {string} paper the colour under them
 */
export function paintBackdrop(frame, layers, filling, paper) {
  const seen = [frame.corner.map(Math.round), frame.size.map((length) => Math.max(1, Math.round(length)))];
  const pen = newContext(seen[1]);
  pen.translate(-seen[0][0], -seen[0][1]);
  pen.fillStyle = paper;
  pen.fillRect(...seen.flat());
  for (const node of layers) {
    const color = native.parseColor(styleOf(node, 'background-color')) ?? [0, 0, 0, 0];
    pen.fillStyle = `rgba(${color.with(3, color[3] / 255)})`;
    pen.fillRect(...seen.flat());
    const box = (node === filling && elementFrom(root.first, 'next')) || node;
    for (let index = imagesOf(node).length - 1; index >= 0; index--) paintImage(pen, node, index, box, seen);
  }
  return contextOf(nodeOf(pen.canvas));
}
