// How the page loads: parsing stops for each script, and modules wait for the end.

import { Rank, guarded, schedule } from '../../script/js/clock.js';
import { native, window } from '../../script/js/native.js';
import { HTMLElement, defineElements } from './elements.js';
import { fire } from './events.js';
import { build, parseFragment, started } from './markup.js';
import { nodeOf, view } from './nodes.js';
import {
  attribute,
  attributeSet,
  contentOf,
  findDeep,
  hooks,
  insert,
  root,
  sectionOf,
  setText,
  textOf,
} from './tree.js';

/** @typedef {import('./tree.js').TreeNode} TreeNode */

export const loading = { state: 'loading', script: /** @type {TreeNode | null} */ (null) };

const parser = native.createParser();
native.defineParser(parser);
/** What the parser has made, by its numbers. */
const parsed = [root];
/** A script that `document.write` closed, to run before parsing goes on. @type {TreeNode[]} */
const written = [];

/** @param {[Step[], number | null]} progress @returns {TreeNode | null} the script that it ends with */
function follow([steps, script]) {
  build(parsed, steps);
  return script === null ? null : parsed[script];
}

/** @param {string} html */
export function write(html) {
  const body = sectionOf(root, 'body');
  if (loading.state !== 'loading') return void (body && insert(body, parseFragment(html, body, true)));
  const script = follow(parser.write(html));
  if (script) written.push(script);
}

/** @param {TreeNode} script */
function kindOf(script) {
  const type = attribute(script, 'type')?.trim().toLowerCase() ?? '';
  if (!/^$|^(text|application)\/(x-)?(java|ecma)script/.test(type)) return type;
  return attribute(script, 'nomodule') === null ? 'classic' : 'ignored';
}

/** @param {TreeNode} script */
function run(script) {
  const kind = kindOf(script);
  const src = attribute(script, 'src');
  if (kind === 'importmap') {
    const { imports = {} } = JSON.parse(textOf(script));
    native.addImports(Object.keys(imports), Object.values(imports));
  }
  if (kind !== 'classic' && kind !== 'module') return;
  const outer = loading.script;
  loading.script = kind === 'classic' ? script : null;
  const ran = guarded(() =>
    src ? native.runFile(src, kind === 'module') : native.runText(textOf(script), kind === 'module'),
  );
  loading.script = outer;
  if (src) fire(view(script), ran === false ? 'error' : 'load');
}

/** One that a script has put into the page, once it has anything to run. @param {TreeNode} script */
function start(script) {
  const isFile = attribute(script, 'src') !== null;
  if (started.has(script) || !script.isInPage || (!isFile && !script.first)) return;
  started.add(script);
  if (isFile || kindOf(script) === 'module') schedule(() => run(script));
  else guarded(() => run(script));
}

/** A view's method that tells its listeners whether its file has loaded. */
export const announce = Symbol('announce');
/** @param {TreeNode} node */
const hasFile = (node) =>
  node.name === 'img' || node.name === 'video' || (node.name === 'link' && (node.view || attribute(node, 'onload')));
/** @param {TreeNode} node */
const announceLater = (node) => schedule(() => view(node)[announce]?.());

hooks.inserted = (top) => {
  for (const node of findDeep(top, () => true)) {
    if (node.name === 'script') start(node);
    else if (hasFile(node)) announceLater(node);
  }
};

/** @param {string} state */
function reach(state) {
  loading.state = state;
  fire(view(root), 'readystatechange');
}

/** @param {() => void} beforeScript @param {() => void} loaded */
export function load(beforeScript, loaded) {
  /** @type {TreeNode[]} */
  const deferred = [];
  const soon = (/** @type {() => void} */ step) => schedule(step, 0, Rank.parser);

  function parse() {
    const script = written.shift() ?? follow(parser.resume());
    beforeScript();
    if (!script) return finish();
    soon(parse);
    if (!script.isInPage || started.has(script)) return;
    started.add(script);
    const has = (/** @type {string} */ name) => attribute(script, name) !== null;
    if ((has('src') && (has('defer') || has('async'))) || kindOf(script) === 'module') deferred.push(script);
    else run(script);
  }

  function finish() {
    parsed.length = 0;
    reach('interactive');
    for (const script of deferred) soon(() => run(script));
    soon(() => {
      fire(view(root), 'DOMContentLoaded', { bubbles: true });
      findDeep(root, hasFile).forEach(announceLater);
      schedule(() => {
        reach('complete');
        fire(window, 'load');
        fire(window, 'pageshow');
        loaded();
      });
    });
  }

  soon(parse);
}

class HTMLScriptElement extends HTMLElement {
  /** @param {string} type */
  static supports(type) {
    return ['classic', 'module', 'importmap'].includes(type);
  }
  get text() {
    return textOf(nodeOf(this));
  }
  set text(text) {
    setText(nodeOf(this), String(text));
    start(nodeOf(this));
  }
  /** @param {string} name */
  [attributeSet](name) {
    if (name === 'src') start(nodeOf(this));
  }
}

class HTMLTemplateElement extends HTMLElement {
  get content() {
    return view(contentOf(nodeOf(this)));
  }
}

defineElements({ HTMLScriptElement, HTMLTemplateElement });
