// The clicks, fields, keys and pointer that were asked for, each at its time.

import { mainCanvas } from '../../dom/js/stage.js';
import { announceChange } from '../../dom/js/elements.js';
import { fire, isHeard } from '../../dom/js/events.js';
import { FRAMES_A_SECOND, Rank, elapsed, schedule } from '../../script/js/clock.js';
import { native, plan } from '../../script/js/native.js';
import { type } from './keys.js';
import { CONTROLS, TARGETS, find, namesOf, obviousButton, plain } from './labels.js';
import { click, moveTo, press } from './pointer.js';

/** @param {number} seconds @param {() => void} act */
const at = (seconds, act) => schedule(act, seconds * 1000, Rank.input);

/** @param {string} option @param {string} wanted @param {string} kinds @param {(element: any) => void} act */
function withElement(option, wanted, kinds, act) {
  const element = find(wanted, kinds);
  if (element) act(element);
  else native.missElement(`${option} ${wanted}: the page has no such element at ${elapsed() / 1000} s`, namesOf(kinds));
}

/** @param {any} control @param {string} value an option's text will do for its value */
function enter(control, value) {
  const options = control.localName === 'select' ? [...control.options] : [];
  const option =
    options.find((it) => it.value === value) ?? options.find((it) => plain(it.textContent) === plain(value));
  if (['checkbox', 'radio'].includes(control.type)) control.checked = !/^(false|off|no|0|)$/i.test(value);
  else control.value = option?.value ?? value;
}

let awaitsListener = false;

/** Puts the pointer where its track has it now. */
function follow() {
  const canvas = mainCanvas();
  if (!canvas || awaitsListener) return;
  const [x, y, button = 0] = native.pointer(elapsed() / 1000);
  moveTo(canvas, [x, y]);
  press(canvas, button >= 1);
}

/** A page may begin to listen long after it has loaded, and a pointer at rest must reach it even then. */
export function offerPointer() {
  const canvas = awaitsListener && mainCanvas();
  if (!canvas || !isHeard(canvas, ['mousemove', 'pointermove', 'mousedown', 'pointerdown'])) return;
  awaitsListener = false;
  follow();
}

/** @type {Set<object>} */
const filled = new Set();

/** Gives fields their first values as soon as they are parsed, for scripts that read them only once. */
export function fillFields() {
  for (const field of plan.field) {
    const control = field.at === 0 && !filled.has(field) && find(field.selector, CONTROLS, true);
    if (!control) continue;
    filled.add(field);
    enter(control, field.value);
  }
}

/** @param {number} until in seconds @param {(frame: number) => boolean | void} act says when it is done */
function eachFrame(until, act, frame = 0) {
  const run = () => {
    if (!act(frame) && frame / FRAMES_A_SECOND < until) eachFrame(until, act, frame + 1);
  };
  schedule(run, (frame * 1000) / FRAMES_A_SECOND, Rank.input);
}

export function scheduleInput() {
  for (const { selector, value, at: seconds } of plan.field) {
    const fill = (/** @type {any} */ control) => {
      enter(control, value);
      announceChange(control);
      fire(control, 'keyup', { bubbles: true });
    };
    at(seconds, () => withElement('--field', selector, CONTROLS, fill));
  }
  for (const { target, at: seconds } of plan.click) {
    at(seconds, () => {
      if (typeof target === 'string') withElement('--click', target, TARGETS, (element) => click(element));
      else withElement('--click', 'canvas', TARGETS, (canvas) => click(mainCanvas() ?? canvas, target));
    });
  }
  plan.key.forEach(type);
  if (native.pressesButton()) {
    // An earlier run has found that there will be one, though perhaps not yet.
    eachFrame(Infinity, () => {
      const button = obviousButton();
      if (button) click(button);
      return Boolean(button);
    });
  }
  if (plan.pointerUntil === null) return;
  awaitsListener = true;
  eachFrame(plan.pointerUntil, (frame) => {
    offerPointer();
    if (frame > 0) follow();
  });
}
