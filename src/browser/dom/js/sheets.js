// Style sheets and their rules as objects, and the elements that hold them.

import { expose, native, plan } from '../../script/js/native.js';
import { adoptedSheets, hasSheet, parseRules, sheetOf } from './css.js';
import { HTMLElement, defineElements } from './elements.js';
import { fire } from './events.js';
import { List, live } from './lists.js';
import { nodeOf, partOf, view } from './nodes.js';
import { announce } from './scripts.js';
import { parseSelectors } from './selectors.js';
import { blockText, styleObject } from './style.js';
import { find, root, version } from './tree.js';

/** @typedef {import('./css.js').Sheet} Sheet */
/** @typedef {import('./tree.js').TreeNode} TreeNode */

function changed() {
  version.sheets++;
  version.style++;
}

/** The sheet or rule that each object stands for. @type {WeakMap<object, any>} */
const insides = new WeakMap();

class CSSRuleList extends List {}
class StyleSheetList extends List {}

class RuleHolder {
  get cssRules() {
    const read = () => /** @type {Rule[]} */ (insides.get(this).rules);
    let known = { version: -1, views: /** @type {object[]} */ ([]) };
    const views = () =>
      (known.version === version.sheets ? known : (known = { version: version.sheets, views: read().map(ruleView) }))
        .views;
    return partOf(this, 'rules', () => live(new CSSRuleList(), views));
  }
  /** @param {unknown} text */
  insertRule(text, index = 0) {
    const [{ rules }, parsed] = [insides.get(this), parseRules(String(text))];
    if (parsed.length !== 1 || parsed[0].selectors === null)
      throw new DOMException(`'${text}' is not one rule`, 'SyntaxError');
    if (index > rules.length) throw new DOMException(`the index ${index} is out of range`, 'IndexSizeError');
    rules.splice(index, 0, parsed[0]);
    changed();
    return index;
  }
  /** @param {number} index */
  deleteRule(index) {
    insides.get(this).rules.splice(index, 1);
    changed();
  }
}

/** @param {Rule} rule @returns {string} */
function ruleText({ at, prelude, declarations, rules }) {
  const head = at ? `@${at} ${prelude}`.trim() : prelude;
  return at === 'import'
    ? `${head};`
    : [head, '{', blockText(declarations), ...rules.map(ruleText), '}'].filter(Boolean).join(' ');
}

/** @type {Record<string, number>} */
const RULE_TYPES = { '': 1, import: 3, media: 4, 'font-face': 5, keyframes: 7, supports: 12 };

class CSSRule extends RuleHolder {
  static STYLE_RULE = RULE_TYPES[''];
  static IMPORT_RULE = RULE_TYPES.import;
  static MEDIA_RULE = RULE_TYPES.media;
  static FONT_FACE_RULE = RULE_TYPES['font-face'];

  get type() {
    return RULE_TYPES[insides.get(this).at] ?? 0;
  }
  get cssText() {
    return ruleText(insides.get(this));
  }
  get style() {
    const rule = insides.get(this);
    return partOf(this, 'style', () =>
      styleObject({ read: () => rule.declarations, write: (list) => ((rule.declarations = list), changed()) }),
    );
  }
}

class CSSStyleRule extends CSSRule {
  get selectorText() {
    return /** @type {string} */ (insides.get(this).prelude);
  }
  set selectorText(prelude) {
    const selectors = parseSelectors(prelude);
    if (selectors) Object.assign(insides.get(this), { prelude, selectors });
    changed();
  }
}

class CSSMediaRule extends CSSRule {
  get conditionText() {
    return insides.get(this).prelude;
  }
}
class CSSFontFaceRule extends CSSRule {}
class CSSImportRule extends CSSRule {}

/** @type {Record<string, typeof CSSRule>} */
const RULE_CLASSES = { '': CSSStyleRule, media: CSSMediaRule, 'font-face': CSSFontFaceRule, import: CSSImportRule };

/** @template {object} T @param {object} inside @param {() => T} make @returns {T} */
const viewOf = (inside, make) =>
  partOf(inside, 'view', () => {
    const made = make();
    insides.set(made, inside);
    return made;
  });
/** @param {Rule} rule */
const ruleView = (rule) => viewOf(rule, () => new (RULE_CLASSES[rule.at] ?? CSSRule)());

class CSSStyleSheet extends RuleHolder {
  type = 'text/css';
  /** @type {unknown} */ ownerNode = null;

  constructor() {
    super();
    insides.set(this, { source: '', rules: [], url: plan.url });
  }
  get href() {
    const { url } = insides.get(this);
    return url === plan.url ? null : url;
  }
  get rules() {
    return this.cssRules;
  }
  get disabled() {
    return Boolean(insides.get(this).isOff);
  }
  set disabled(isOff) {
    insides.get(this).isOff = isOff;
    changed();
  }
  /** @param {string} selector @param {string} block */
  addRule(selector, block, index = insides.get(this).rules.length) {
    this.insertRule(`${selector} { ${block} }`, index);
    return -1;
  }
  removeRule(index = 0) {
    this.deleteRule(index);
  }
  /** @param {unknown} text */
  replaceSync(text) {
    insides.get(this).rules = parseRules(String(text));
    changed();
  }
  /** @param {unknown} text */
  async replace(text) {
    this.replaceSync(text);
    return this;
  }
}

/** @param {TreeNode} node */
const sheetView = (node) => viewOf(sheetOf(node), () => Object.assign(new CSSStyleSheet(), { ownerNode: view(node) }));

export const styleSheets = live(new StyleSheetList(), () => find(root, hasSheet).map(sheetView));

/** @param {TreeNode} scope @returns {object[]} */
const adoptedViews = (scope) => partOf(scope, 'adopted', () => []);

/** @param {TreeNode} scope a document or a shadow root */
export const adopted = (scope) =>
  new Proxy(adoptedViews(scope), {
    set: (list, key, value) => (Reflect.set(list, key, value), adopt(scope, [...list]), true),
  });

/** @param {TreeNode} scope @param {object[]} sheets */
export function adopt(scope, sheets) {
  adoptedViews(scope).splice(0, Infinity, ...sheets);
  adoptedSheets.set(
    scope,
    adoptedViews(scope).flatMap((sheet) => insides.get(sheet) ?? []),
  );
  changed();
}

class SheetOwner extends HTMLElement {
  get sheet() {
    const node = nodeOf(this);
    return node.isInPage && hasSheet(node) ? sheetView(node) : null;
  }
}

class HTMLStyleElement extends SheetOwner {}

class HTMLLinkElement extends SheetOwner {
  /** Bundlers ask whether preloading is supported, and otherwise fetch every module twice. */
  get relList() {
    return { supports: () => true };
  }
  [announce]() {
    fire(this, hasSheet(nodeOf(this)) && sheetOf(nodeOf(this)).isMissing ? 'error' : 'load');
  }
}

defineElements({ HTMLStyleElement, HTMLLinkElement });

const CSS = {
  supports: (/** @type {string} */ name, value = '') => !name.endsWith('color') || native.parseColor(value) !== null,
  escape: (/** @type {unknown} */ text) =>
    String(text)
      .replace(/[^\w\x80-\uffff-]/g, '\\$&')
      .replace(/^\d/, '\\3$& '),
};
expose({
  CSS,
  CSSStyleSheet,
  StyleSheetList,
  CSSRuleList,
  CSSRule,
  CSSStyleRule,
  CSSMediaRule,
  CSSFontFaceRule,
  CSSImportRule,
});
