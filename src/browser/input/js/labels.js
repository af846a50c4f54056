// Finding a page's buttons and fields by what a person would call them.

import { document } from '../../dom/js/document.js';
import { isHeard } from '../../dom/js/events.js';
import { view } from '../../dom/js/nodes.js';
import { matches, parseSelectors } from '../../dom/js/selectors.js';
import { findDeep, root } from '../../dom/js/tree.js';

export const CONTROLS = 'input, select, textarea';
const BUTTONS = 'button, input[type=button], input[type=submit], input[type=image], [role=button], [onclick]';
export const TARGETS = `${BUTTONS}, input[type=checkbox], input[type=radio]`;
const PRESSES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];
const STARTING = /\b(start|play|run|begin|go|launch|render|draw|generate)/i;
/** Longer text is prose. */
const LONGEST_LABEL = 60;

/** In shadow roots too, which a person cannot tell from the rest. @param {string} selector perhaps not valid @returns {any[]} */
function all(selector) {
  const selectors = parseSelectors(selector) ?? [];
  return findDeep(root, (node) => matches(node, selectors)).map(view);
}
/** @param {string | null | undefined} text */
const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').replace(/^ | ?:? ?$/g, '');
/** @param {string} text */
export const plain = (text) => tidy(text).toLowerCase();

/** @param {any} node @returns {boolean} */
const holdsControl = (node) => node.nodeType === 1 && (node.matches(CONTROLS) || Boolean(node.querySelector(CONTROLS)));

/**
 * The nearest text on one side, as in `Speed: <input>`, or in the cell or the row of a panel that holds the control.
 * @param {any} control @param {'previousSibling' | 'nextSibling'} side
 */
function textBeside(control, side) {
  for (let node = control, climbs = 0; node && node !== document.body && climbs < 4; node = node.parentNode, climbs++) {
    for (let other = node[side]; other; other = other[side]) {
      if (holdsControl(other)) return '';
      const isText = other.nodeType === 3 || (other.nodeType === 1 && !other.matches('script, style, button, canvas'));
      if (isText && tidy(other.textContent)) return other.textContent;
    }
  }
  return '';
}

/** The best first. @param {any} element @returns {string[]} */
function labelsOf(element) {
  const isButton = element.matches(BUTTONS) && !['checkbox', 'radio', 'range'].includes(element.type);
  const own = element.localName === 'input' ? element.value : element.textContent;
  const label = all('label').find((it) => (it.getAttribute('for') || null) === element.id) ?? element.closest('label');
  const labelText =
    label && [...label.childNodes].flatMap((node) => (holdsControl(node) ? [] : node.textContent)).join('');
  const attributes = ['aria-label', 'title', 'placeholder', 'alt'].map((name) => element.getAttribute(name));
  const sides = ['previousSibling', 'nextSibling'].slice(0, ['checkbox', 'radio'].includes(element.type) ? 2 : 1);
  const beside = isButton || label ? [] : sides.reverse().map((side) => textBeside(element, /** @type {any} */ (side)));
  const names = [isButton ? own : labelText, ...attributes, ...beside, element.id, element.getAttribute('name')];
  return names.map(tidy).filter((name) => name && name.length <= LONGEST_LABEL);
}

/**
 * By a selector, or else by a label or by a part of only one, in any letter case.
 * @param {string} wanted @param {string} kinds @param {boolean} isExact for a page that may have more to come
 */
export function find(wanted, kinds, isExact = false) {
  const [selected] = all(wanted);
  // A word such as `time` is the name of a tag as well.
  if (selected && (selected.matches(kinds) || !/^\w+$/.test(wanted))) return selected;
  const word = plain(wanted);
  const named = all(kinds).map((element) => ({ element, names: labelsOf(element).map(plain) }));
  const exact = named.find(({ names }) => names[0] === word) ?? named.find(({ names }) => names.includes(word));
  if (exact || isExact) return exact?.element;
  const partly = named.filter(({ names }) => names[0]?.includes(word));
  const says = (/** @type {any} */ element) => element.children.length === 0 && plain(element.textContent) === word;
  return selected ?? (partly.length === 1 ? partly[0].element : kinds === TARGETS && all('body *').find(says));
}

/** @param {any} element */
const nameOf = (element) => labelsOf(element)[0] ?? element.localName;
/** @param {string} kinds */
export const namesOf = (kinds) => all(kinds).map(nameOf);

/** A listener on the window hears of every click, and is for the canvas. */
function waiting() {
  const isLive = (/** @type {any} */ it) => !it.disabled && it.localName !== 'canvas' && it.localName !== 'body';
  const buttons = all(BUTTONS).filter((it) => isLive(it) && isHeard(it, PRESSES));
  const own = buttons.filter((button) => isHeard(button, PRESSES, false));
  const invites = (/** @type {any} */ it) => isLive(it) && isHeard(it, PRESSES, false) && STARTING.test(it.textContent);
  return own.length ? own : buttons.length ? buttons : all('body *').filter(invites);
}

/** The only button, or the only one that says to start. */
export function obviousButton() {
  const buttons = waiting();
  const likely = buttons.length > 1 ? buttons.filter((button) => STARTING.test(nameOf(button))) : buttons;
  return likely.length === 1 ? likely[0] : null;
}

export function clickable() {
  const obvious = obviousButton();
  const canvas = all('canvas').some((canvas) => isHeard(canvas, PRESSES)) ? ['canvas'] : [];
  return { obvious: obvious && nameOf(obvious), all: [...waiting().map(nameOf), ...canvas] };
}
