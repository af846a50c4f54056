// Forms and their controls.

import { expose, native, nothing } from '../../script/js/native.js';
import { HTMLElement, activate, announceChange, defineElements } from './elements.js';
import { fire } from './events.js';
import { NodeList, fixed } from './lists.js';
import { elementsBelow, nodeOf, partOf, view } from './nodes.js';
import { isInState, wordsOf } from './selectors.js';
import * as tree from './tree.js';

const { attribute, find, root, textOf } = tree;
/** @typedef {tree.TreeNode} TreeNode */

/** @param {TreeNode} node */
const isControl = (node) => /^(input|select|textarea|button|output)$/.test(node.name);
/** @param {TreeNode} node @param {string} tag */
const enclosing = (node, tag) => tree.lineageOf(node.parent).findLast((above) => above.name === tag);
/** @param {TreeNode} label */
function controlOf(label) {
  const id = attribute(label, 'for');
  if (id === null) return find(label, isControl, 1)[0];
  const scope = tree.scopeOf(label);
  return scope === root ? tree.byName(id) : find(scope, (node) => attribute(node, 'id') === id, 1)[0];
}

/** What has been typed, ticked or chosen, in place of what the attributes say. @type {WeakMap<TreeNode, {value?: string, isOn?: boolean}>} */
const entries = new WeakMap();
/** @param {TreeNode} node @param {{value?: string, isOn?: boolean}} entry */
function enter(node, entry) {
  entries.set(node, { ...entries.get(node), ...entry });
  if ('isOn' in entry) tree.version.style++;
}

class Control extends HTMLElement {
  get form() {
    return view(enclosing(nodeOf(this), 'form'));
  }
  get labels() {
    return fixed(
      new NodeList(),
      find(tree.scopeOf(nodeOf(this)), (node) => node.name === 'label' && controlOf(node) === nodeOf(this)).map(view),
    );
  }
  get validity() {
    return { valid: true };
  }
  checkValidity() {
    return true;
  }
  reportValidity() {
    return true;
  }
}
Object.assign(Control.prototype, { select: nothing, setSelectionRange: nothing, setCustomValidity: nothing });

/** @param {any} button */
function pressed({ type, form }) {
  if (type === 'submit') form?.requestSubmit();
  if (type === 'reset') form?.reset();
}

class HTMLButtonElement extends Control {
  get type() {
    return attribute(nodeOf(this), 'type')?.toLowerCase() ?? 'submit';
  }
  set type(type) {
    this.setAttribute('type', type);
  }
  /** @param {() => boolean} send */
  [activate](send) {
    if (send()) pressed(this);
  }
}

/** The nearest value that a slider can have. @param {TreeNode} node @param {string} text */
function snapped(node, text) {
  const DIGITS = 12;
  const number = (/** @type {string} */ name, /** @type {number} */ usual) =>
    parseFloat(attribute(node, name) || `${usual}`);
  const [min, step] = [number('min', 0), number('step', 1)];
  const max = Math.max(min, number('max', 100));
  let value = Math.max(min, Math.min(max, Number.isNaN(parseFloat(text)) ? (min + max) / 2 : parseFloat(text)));
  const base = attribute(node, 'min') === null ? number('value', 0) || 0 : min;
  const round = (/** @type {number} */ exact) => Number(exact.toPrecision(DIGITS));
  if (step > 0) value = round(base + Math.round(round((value - base) / step)) * step);
  return String(value > max ? round(value - step) : value);
}

class HTMLInputElement extends Control {
  get type() {
    return attribute(nodeOf(this), 'type')?.toLowerCase() ?? 'text';
  }
  set type(type) {
    this.setAttribute('type', type);
  }
  get value() {
    const node = nodeOf(this);
    const text = entries.get(node)?.value ?? attribute(node, 'value') ?? (this.isToggle ? 'on' : '');
    if (this.type === 'range') return snapped(node, text);
    if (this.type === 'number') return Number.isFinite(Number(text)) ? text : '';
    if (this.type !== 'color') return text;
    const channels = native.parseColor(text)?.slice(0, 3) ?? [0, 0, 0];
    return `#${channels.map((channel) => channel.toString(16).padStart(2, '0')).join('')}`;
  }
  set value(value) {
    if (/^(button|submit|reset|checkbox|radio|hidden)$/.test(this.type)) this.defaultValue = value;
    else enter(nodeOf(this), { value: value === null ? '' : String(value) });
  }
  get defaultValue() {
    return attribute(nodeOf(this), 'value') ?? '';
  }
  set defaultValue(value) {
    this.setAttribute('value', value);
  }
  get valueAsNumber() {
    return parseFloat(this.value);
  }
  set valueAsNumber(value) {
    this.value = String(value);
  }
  stepUp(steps = 1) {
    this.valueAsNumber = (this.valueAsNumber || 0) + steps * (Number(this.getAttribute('step')) || 1);
  }
  stepDown(steps = 1) {
    this.stepUp(-steps);
  }
  get files() {
    return this.type === 'file' ? fixed(new NodeList(), []) : null;
  }

  get checked() {
    return entries.get(nodeOf(this))?.isOn ?? this.hasAttribute('checked');
  }
  set checked(isOn) {
    const node = nodeOf(this);
    const group = isOn && this.type === 'radio' && attribute(node, 'name');
    const top = enclosing(node, 'form') ?? tree.lineageOf(node)[0];
    for (const other of group ? find(top, (each) => attribute(each, 'name') === group) : [])
      enter(other, { isOn: false });
    enter(node, { isOn: Boolean(isOn) });
  }
  get isToggle() {
    return this.type === 'checkbox' || this.type === 'radio';
  }
  [isInState]() {
    return this.checked;
  }

  /** A box is ticked before its listeners hear of the click. @param {() => boolean} send */
  [activate](send) {
    const was = this.checked;
    if (this.isToggle) this.checked = this.type === 'radio' || !was;
    if (!send()) this.checked = was;
    else if (this.checked !== was) announceChange(this);
    else pressed(this);
  }
}

class HTMLTextAreaElement extends Control {
  get type() {
    return 'textarea';
  }
  get value() {
    return entries.get(nodeOf(this))?.value ?? textOf(nodeOf(this));
  }
  set value(value) {
    enter(nodeOf(this), { value: String(value ?? '') });
  }
}

class HTMLOutputElement extends Control {
  get value() {
    return textOf(nodeOf(this));
  }
  set value(value) {
    tree.setText(nodeOf(this), String(value));
  }
}

/** @param {TreeNode} select */
const optionsOf = (select) => find(select, (node) => node.name === 'option');
/** @param {TreeNode} option */
const isMarked = (option) => entries.get(option)?.isOn ?? attribute(option, 'selected') !== null;

/** A list that drops down always shows one. @param {TreeNode} select */
function chosenIn(select) {
  const options = optionsOf(select);
  const marked = options.filter(isMarked);
  if (attribute(select, 'multiple') !== null) return marked;
  const isBlank = Number(attribute(select, 'size')) > 1 || entries.get(select)?.isOn === false;
  return marked.length > 0 || isBlank
    ? marked.slice(-1)
    : options.filter((each) => attribute(each, 'disabled') === null).slice(0, 1);
}

class HTMLOptionElement extends Control {
  get text() {
    return wordsOf(textOf(nodeOf(this))).join(' ');
  }
  set text(text) {
    tree.setText(nodeOf(this), String(text));
  }
  get label() {
    return this.getAttribute('label') ?? this.text;
  }
  set label(label) {
    this.setAttribute('label', label);
  }
  get value() {
    return this.getAttribute('value') ?? this.text;
  }
  set value(value) {
    this.setAttribute('value', value);
  }
  get index() {
    return optionsOf(enclosing(nodeOf(this), 'select') ?? nodeOf(this)).indexOf(nodeOf(this));
  }
  get selected() {
    const select = enclosing(nodeOf(this), 'select');
    return select ? chosenIn(select).includes(nodeOf(this)) : isMarked(nodeOf(this));
  }
  set selected(isOn) {
    const select = view(enclosing(nodeOf(this), 'select'));
    if (isOn && select && !select.multiple) select.selectedIndex = this.index;
    else enter(nodeOf(this), { isOn: Boolean(isOn) });
  }
  [isInState]() {
    return this.selected;
  }
}

class HTMLSelectElement extends Control {
  get type() {
    return this.hasAttribute('multiple') ? 'select-multiple' : 'select-one';
  }
  get options() {
    return partOf(this, 'options', () =>
      Object.defineProperties(
        elementsBelow(this, (node) => node.name === 'option'),
        {
          selectedIndex: {
            get: () => this.selectedIndex,
            set: (index) => {
              this.selectedIndex = index;
            },
            configurable: true,
          },
          length: {
            get: () => this.length,
            set: (length) => {
              this.length = length;
            },
            configurable: true,
          },
          add: { value: this.add.bind(this), configurable: true },
          remove: { value: this.remove.bind(this), configurable: true },
        },
      ),
    );
  }
  get selectedOptions() {
    return fixed(new NodeList(), chosenIn(nodeOf(this)).map(view));
  }
  get length() {
    return optionsOf(nodeOf(this)).length;
  }
  set length(length) {
    optionsOf(nodeOf(this)).slice(length).forEach(tree.detach);
  }
  get selectedIndex() {
    return optionsOf(nodeOf(this)).indexOf(chosenIn(nodeOf(this))[0]);
  }
  set selectedIndex(index) {
    const options = optionsOf(nodeOf(this));
    options.forEach((option, at) => enter(option, { isOn: at === Number(index) }));
    enter(nodeOf(this), { isOn: index in options });
  }
  get value() {
    return view(chosenIn(nodeOf(this))[0])?.value ?? '';
  }
  set value(value) {
    this.selectedIndex = optionsOf(nodeOf(this)).findIndex((option) => view(option).value === String(value));
  }
  /** @param {number} index */
  item(index) {
    return view(optionsOf(nodeOf(this))[index]);
  }
  /** @param {any} option @param {any} [next] an option or its index */
  add(option, next) {
    this.insertBefore(option, typeof next === 'number' ? this.item(next) : next);
  }
  /** @param {number} [index] */
  remove(index) {
    const node = index === undefined ? nodeOf(this) : optionsOf(nodeOf(this))[index];
    if (node) tree.detach(node);
  }
}

class HTMLLabelElement extends HTMLElement {
  get control() {
    return view(controlOf(nodeOf(this)));
  }
  /** @param {() => boolean} send */
  [activate](send) {
    if (send()) this.control?.click();
  }
}

class HTMLFormElement extends HTMLElement {
  get elements() {
    return partOf(this, 'elements', () => elementsBelow(this, isControl));
  }
  get length() {
    return this.elements.length;
  }
  requestSubmit() {
    fire(this, 'submit', { bubbles: true });
  }
  submit() {}
  reset() {
    if (fire(this, 'reset', { bubbles: true })) find(nodeOf(this), (node) => void entries.delete(node));
  }
  checkValidity() {
    return true;
  }
}

// `form.speed` is the control of that name, or the radio buttons with the value of the one that is ticked.
const controlsByName = new Proxy(Object.create(HTMLElement.prototype), {
  get(target, key, form) {
    if (key in target || typeof key !== 'string' || !(form instanceof HTMLFormElement))
      return Reflect.get(target, key, form);
    const controls = find(nodeOf(form), isControl);
    const found = controls
      .filter((node, at) => [attribute(node, 'name'), attribute(node, 'id'), `${at}`].includes(key))
      .map(view);
    if (found.length < 2) return found[0];
    return Object.defineProperty(fixed(new NodeList(), found), 'value', {
      get: () => found.find((each) => each.checked)?.value ?? '',
    });
  },
});
Object.setPrototypeOf(HTMLFormElement.prototype, controlsByName);

class HTMLDialogElement extends HTMLElement {
  show() {
    this.setAttribute('open', '');
  }
  showModal() {
    this.show();
  }
  close() {
    this.removeAttribute('open');
    fire(this, 'close');
  }
}

/** @param {string} [value] */
function Option(text = '', value, isDefault = false, selected = isDefault) {
  return Object.assign(view(tree.newElement('option')), { text, selected }, value !== undefined && { value });
}

defineElements({
  HTMLButtonElement,
  HTMLInputElement,
  HTMLTextAreaElement,
  HTMLOutputElement,
  HTMLOptionElement,
  HTMLSelectElement,
  HTMLLabelElement,
  HTMLFormElement,
  HTMLDialogElement,
});
Option.prototype = HTMLOptionElement.prototype;
expose({ Option });
