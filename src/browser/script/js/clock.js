// The virtual clock and the queue of tasks. Time moves only between instants; all tasks of one instant are shown together.

import { expose, native, window } from './native.js';

/** Tasks at one time run in this order. */
export const Rank = { parser: 0, normal: 1, input: 2, frame: 3 };

export const FRAMES_A_SECOND = 60;
/** HTML lets timers nested deeper than this fire no sooner than `SHORTEST_REPEAT` milliseconds. */
const FREE_NESTING = 5;
const SHORTEST_REPEAT = 4;
/** A script that reads the clock this often in one instant is waiting for it, so it starts to creep. */
const PATIENT_READS = 1e6;
const CREEP_PER_READ = 0.01;

/** @typedef {{time: number, rank: number, order: number, run: (() => void) | null}} Task */

/** A binary heap. @type {Task[]} */
const queue = [];
let now = 0;
let reads = 0;
let scheduled = 0;
let nesting = 0;

/** @param {Task} a @param {Task} b */
const precedes = (a, b) => (a.time - b.time || a.rank - b.rank || a.order - b.order) < 0;

/** @param {() => void} run @param {number} time in milliseconds @returns {Task} */
export function schedule(run, time = now, rank = Rank.normal) {
  const task = { time, rank, order: scheduled++, run };
  let at = queue.length;
  for (; at > 0 && precedes(task, queue[(at - 1) >> 1]); at = (at - 1) >> 1) queue[at] = queue[(at - 1) >> 1];
  queue[at] = task;
  return task;
}

/** Is kept by a task of this instant. @returns {Promise<void>} */
export const later = (rank = Rank.normal) => new Promise((resolve) => schedule(resolve, now, rank));

function removeFirst() {
  const last = /** @type {Task} */ (queue.pop());
  let at = 0;
  for (let child = 1; child < queue.length; at = child, child = 2 * at + 1) {
    if (child + 1 < queue.length && precedes(queue[child + 1], queue[child])) child++;
    if (!precedes(queue[child], last)) break;
    queue[at] = queue[child];
  }
  if (queue.length > 0) queue[at] = last;
}

/** When the next task is due; `Infinity` if there is none. */
export function nextTime() {
  while (queue.length > 0 && !queue[0].run) removeFirst();
  return queue.length > 0 ? queue[0].time : Infinity;
}

/** @param {number} time */
export function beginInstant(time) {
  now = time;
  reads = 0;
}

/** Runs one task, if any is due. */
export function runTask() {
  if (nextTime() > now) return false;
  const { run } = queue[0];
  removeFirst();
  nesting = 0;
  guarded(/** @type {Callback} */ (run));
  return true;
}

/** Milliseconds since the page's load. */
export const elapsed = () => (++reads > PATIENT_READS ? now + (reads - PATIENT_READS) * CREEP_PER_READ : now);

/**
 * Calls a page's function. An exception is reported, and the page goes on.
 * @param {Callback} callback @param {unknown} [self] @param {unknown[]} args
 */
export function guarded(callback, self, ...args) {
  try {
    return callback.apply(self, args);
  } catch (error) {
    native.uncaught(error);
    return undefined;
  }
}

/** @type {Map<number, Task>} */
const timers = new Map();
let lastId = 0;

/** @param {boolean} repeats */
const timer =
  (repeats) =>
  (/** @type {unknown} */ handler, /** @type {any} */ wait, /** @type {unknown[]} */ ...args) => {
    const id = ++lastId;
    const depth = nesting + 1;
    const delay = Math.max(wait | 0, repeats || depth > FREE_NESTING ? SHORTEST_REPEAT : 0);
    const run = () => {
      if (repeats) timers.set(id, schedule(run, now + delay));
      else timers.delete(id);
      nesting = depth;
      if (typeof handler === 'function') handler.apply(window, args);
      else native.runText(String(handler), false);
    };
    timers.set(id, schedule(run, now + delay));
    return id;
  };

/** @param {number} id */
function clearTimer(id) {
  const task = timers.get(id);
  if (task) task.run = null;
  timers.delete(id);
}

let lastFrame = -1;

/** @param {Callback} callback */
function requestAnimationFrame(callback) {
  if (typeof callback !== 'function') throw new TypeError('requestAnimationFrame needs a function');
  const id = ++lastId;
  const frame = Math.max(lastFrame + 1, Math.ceil((now * FRAMES_A_SECOND) / 1000));
  const time = (frame * 1000) / FRAMES_A_SECOND;
  const run = () => {
    timers.delete(id);
    lastFrame = frame;
    callback(time);
  };
  timers.set(id, schedule(run, time, Rank.frame));
  return id;
}

expose({
  setTimeout: timer(false),
  setInterval: timer(true),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  requestAnimationFrame,
  webkitRequestAnimationFrame: requestAnimationFrame,
  cancelAnimationFrame: clearTimer,
  requestIdleCallback: (/** @type {Callback} */ callback) =>
    requestAnimationFrame(() => callback({ didTimeout: false, timeRemaining: () => 0 })),
  cancelIdleCallback: clearTimer,
});
