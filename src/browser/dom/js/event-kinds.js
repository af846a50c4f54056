// The classes of events that carry more than their type.

import { each, expose } from '../../script/js/native.js';
import { Event } from './events.js';

const MODIFIERS = each('altKey ctrlKey metaKey shiftKey', false);

/** Each one's parent, and its members with their defaults. @type {Record<string, [string, object]>} */
const KINDS = {
  Custom: ['', { detail: null }],
  UI: ['', { view: null, detail: 0, which: 0 }],
  Focus: ['UI', { relatedTarget: null }],
  Input: ['UI', { data: null, inputType: '' }],
  Keyboard: ['UI', { ...MODIFIERS, ...each('key code', ''), ...each('keyCode charCode location', 0), repeat: false }],
  Touch: ['UI', { ...MODIFIERS, ...each('touches targetTouches changedTouches', []) }],
  Mouse: [
    'UI',
    {
      ...MODIFIERS,
      ...each('screenX screenY clientX clientY movementX movementY button buttons', 0),
      relatedTarget: null,
    },
  ],
  Pointer: [
    'Mouse',
    { ...each('pointerId pressure tiltX tiltY twist', 0), width: 1, height: 1, pointerType: '', isPrimary: false },
  ],
  Wheel: ['Mouse', each('deltaX deltaY deltaZ deltaMode', 0)],
  Drag: ['Mouse', { dataTransfer: null }],
  Progress: ['', { lengthComputable: false, loaded: 0, total: 0 }],
  Error: ['', { message: '', filename: '', lineno: 0, colno: 0, error: undefined }],
  Message: ['', { data: null, origin: '', source: null, ports: [] }],
  PromiseRejection: ['', { promise: null, reason: undefined }],
};

/** @type {Record<string, any>} */
export const classes = { Event };
for (const [kind, [parent, members]] of Object.entries(KINDS)) {
  const name = `${kind}Event`;
  classes[name] = class extends classes[`${parent}Event`] {
    static name = name;
    /** @param {string} type @param {any} [details] */
    constructor(type, details) {
      super(type, details);
      for (const [member, usual] of Object.entries(members)) this[member] = details?.[member] ?? usual;
      if (kind !== 'Mouse') return;
      for (const prefix of ['page', 'offset', 'layer'])
        Object.assign(this, { [`${prefix}X`]: this.clientX, [`${prefix}Y`]: this.clientY });
      Object.assign(this, { x: this.clientX, y: this.clientY });
    }
  };
}

/** @this {any} @param {string} key */
function getModifierState(key) {
  return Boolean(this[`${key === 'Control' ? 'ctrl' : key.toLowerCase()}Key`]);
}
const { initEvent } = Event.prototype;
Object.assign(classes.KeyboardEvent.prototype, { getModifierState });
Object.assign(classes.MouseEvent.prototype, { getModifierState, initMouseEvent: initEvent });
Object.assign(classes.WheelEvent, { DOM_DELTA_PIXEL: 0, DOM_DELTA_LINE: 1, DOM_DELTA_PAGE: 2 });
/** @this {object} */
classes.PointerEvent.prototype.getCoalescedEvents = function () {
  return [this];
};
/** @this {any} @param {string} type @param {boolean} bubbles @param {boolean} cancelable @param {unknown} detail */
classes.CustomEvent.prototype.initCustomEvent = function (type, bubbles, cancelable, detail) {
  Object.assign(this, { type, bubbles, cancelable, detail });
};

const BY_TYPE = {
  Pointer: /^(pointer|click)/,
  Mouse: /^(mouse|dbl)/,
  Keyboard: /^key/,
  Wheel: /^wheel/,
  Message: /^message/,
};

/** Of an event that the browser sends. @param {string} type */
export const classOf = (type) =>
  classes[`${Object.entries(BY_TYPE).find(([, types]) => types.test(type))?.[0] ?? 'Focus'}Event`];

expose(Object.fromEntries(Object.keys(KINDS).map((kind) => [`${kind}Event`, classes[`${kind}Event`]])));
