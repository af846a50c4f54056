// What a page logs.

import { each, expose, native, nothing, theirs } from '../../script/js/native.js';

/** @param {unknown} value */
function describe(value) {
  const LONGEST = 2000;
  try {
    if (typeof value !== 'object' || value instanceof Error || value instanceof DOMException) return String(value);
    // Students log whole meshes.
    let room = LONGEST;
    return JSON.stringify(value, (_, part) => (room-- > 0 ? part : undefined));
  } catch {
    return theirs.Object.prototype.toString.call(value);
  }
}

/** Whether each kind of line is still wanted: without `--console`, only the first few are kept. */
const isWanted = { plain: true, complaint: true };

/** @param {keyof typeof isWanted} kind */
const logger =
  (kind) =>
  (/** @type {unknown[]} */ ...values) => {
    if (isWanted[kind]) isWanted[kind] = native.log(values.map(describe).join(' '), kind === 'complaint');
  };

expose({
  console: {
    ...each('log info debug trace dir table', logger('plain')),
    ...each('warn error', logger('complaint')),
    ...each('clear count countReset group groupCollapsed groupEnd time timeEnd timeLog timeStamp', nothing),
    assert: (/** @type {unknown} */ holds, /** @type {unknown[]} */ ...values) =>
      void (holds || logger('complaint')('Assertion failed:', ...values)),
  },
  alert: logger('complaint'),
});
