// Requests. Every one is answered from the page's own files, in no time.

import { elapsed, later, schedule } from '../../script/js/clock.js';
import { absolute, expose, load, native, plan, theirs } from '../../script/js/native.js';
import { EventTarget, fire } from './events.js';
import { Blob, binaryString, bytesOf, concatenated } from './files.js';
import { nodeOf } from './nodes.js';
import { Pairs } from './urls.js';

class Headers extends Pairs {
  /** @param {unknown} [given] */
  constructor(given) {
    super(given, { name: (name) => String(name).toLowerCase() });
  }
  /** @param {string} name */
  get(name) {
    return this.has(name) ? this.getAll(name).join(', ') : null;
  }
}

class FormData extends Pairs {
  /** @param {any} [form] */
  constructor(form) {
    const controls = form && nodeOf(form) ? [...form.elements] : [];
    const sent = controls.filter(
      ({ name, disabled, isToggle, checked, type }) =>
        name && !disabled && (isToggle ? checked : !/submit|button/.test(type)),
    );
    super(
      sent.map(({ name, value }) => [name, value]),
      { value: (value) => (value instanceof Blob ? value : String(value)) },
    );
  }
}

/** What a request and a response share. */
class Message {
  bodyUsed = false;
  /** Bytes, text, a blob or a stream. @type {any} */
  #body;

  /** @param {unknown} body @param {unknown} headers */
  constructor(body, headers) {
    this.#body = body ?? null;
    this.headers = new Headers(headers);
    if (body instanceof Blob && !this.headers.has('content-type')) this.headers.set('content-type', body.type);
  }

  get body() {
    if (this.#body !== null && !this.#body.getReader)
      this.#body = load('dom/js/streams.js').streamOf(bytesOf(this.#body));
    return this.#body;
  }
  async bytes() {
    this.bodyUsed = true;
    return concatenated(this.#body?.getReader ? await Array.fromAsync(this.#body) : [this.#body ?? '']);
  }
  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }
  async blob() {
    return new Blob([await this.bytes()], { type: this.headers.get('content-type') ?? '' });
  }
  async text() {
    return native.decodeText(await this.bytes(), 'utf-8');
  }
  async json() {
    return theirs.parseJson(await this.text());
  }
  clone() {
    const copy = Object.assign(this instanceof Request ? new Request(this) : new Response(), this);
    copy.#body = this.#body;
    return copy;
  }
}

class Response extends Message {
  url = '';
  type = 'basic';
  redirected = false;

  /** @param {unknown} [body] @param {{status?: number, statusText?: string, headers?: unknown}} options */
  constructor(body, { status = 200, statusText = '', headers } = {}) {
    super(body, headers);
    Object.assign(this, { status, statusText, ok: status >= 200 && status < 300 });
  }
}

class Request extends Message {
  /** @param {unknown} target @param {any} [options] */
  constructor(target, options) {
    const { body, headers, method = 'GET', signal = null } = { ...(target instanceof Request && target), ...options };
    super(body, headers);
    Object.assign(this, { method, signal });
    const reference = referenceOf(target);
    references.set(this, reference);
    /** @type {string} */
    this.url = absolute(reference);
  }
}

/** As the page wrote it, which is how messages show it. @type {WeakMap<object, string>} */
const references = new WeakMap();
/** @param {any} target */
const referenceOf = (target) => references.get(target) ?? String(target);

/** @type {Record<string, string>} */
const TYPES = {
  html: 'text/html',
  css: 'text/css',
  js: 'text/javascript',
  json: 'application/json',
  xml: 'text/xml',
  txt: 'text/plain',
  csv: 'text/csv',
  svg: 'image/svg+xml',
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

/** `null` for what a browser would need the network for. @param {string} reference */
function respond(reference) {
  const bytes = native.read(reference, 'data');
  const [url, protocol, hostname, , path] = native.parseUrl(reference, plan.url) ?? [];
  if (!bytes && hostname !== native.parseUrl(plan.url, undefined)?.[2]) return null;
  const type =
    protocol === 'data:' ? path.split(/[;,]/, 1)[0] : TYPES[path.slice(path.lastIndexOf('.') + 1).toLowerCase()];
  const headers = { 'content-type': type || 'application/octet-stream', 'content-length': bytes?.byteLength ?? 0 };
  return {
    url,
    body: bytes ?? new ArrayBuffer(0),
    status: bytes ? 200 : 404,
    statusText: bytes ? 'OK' : 'Not Found',
    headers,
  };
}

/** @param {any} target @param {{signal?: AbortSignal}} [options] */
async function fetch(target, options) {
  await later();
  (options?.signal ?? target?.signal)?.throwIfAborted();
  const answer = respond(referenceOf(target));
  if (!answer) throw new TypeError(`Failed to fetch ${referenceOf(target)}`);
  return Object.assign(new Response(answer.body, answer), { url: answer.url });
}

const State = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };

class XMLHttpRequest extends EventTarget {
  readyState = State.UNSENT;
  status = 0;
  statusText = '';
  responseType = '';
  responseText = '';
  responseURL = '';
  timeout = 0;
  withCredentials = false;
  upload = new EventTarget();
  /** @type {unknown} */
  response = '';
  #reference = '';
  #waits = false;
  #type = '';
  #headers = new Headers();
  /** @type {{run: unknown} | undefined} */
  #task;

  /** @param {string} _method @param {unknown} url */
  open(_method, url, asynchronous = true) {
    [this.#reference, this.#waits, this.readyState] = [String(url), !asynchronous, State.OPENED];
    fire(this, 'readystatechange');
  }
  send() {
    if (this.#waits) this.#finish();
    else this.#task = schedule(() => this.#finish());
  }
  abort() {
    if (this.#task) this.#task.run = null;
  }
  setRequestHeader() {}
  /** @param {string} type */
  overrideMimeType(type) {
    this.#type = type;
  }

  /** @param {ArrayBuffer} body */
  #converted(body) {
    if (this.responseType === 'arraybuffer') return body;
    if (this.responseType === 'blob') return new Blob([body], { type: this.getResponseHeader('content-type') ?? '' });
    this.responseText = this.#type.includes('x-user-defined')
      ? binaryString(bytesOf(body))
      : native.decodeText(body, 'utf-8');
    if (this.responseType === 'document') return this.responseXML;
    try {
      return this.responseType === 'json' ? theirs.parseJson(this.responseText) : this.responseText;
    } catch {
      return null;
    }
  }

  #finish() {
    const answer = respond(this.#reference);
    const size = answer?.body.byteLength ?? 0;
    this.readyState = State.DONE;
    if (answer) {
      this.#headers = new Headers(answer.headers);
      Object.assign(this, { status: answer.status, statusText: answer.statusText, responseURL: answer.url });
      this.response = this.#converted(answer.body);
    }
    for (const type of ['loadstart', 'progress', 'readystatechange', answer ? 'load' : 'error', 'loadend']) {
      fire(this, type, { lengthComputable: true, loaded: size, total: size });
    }
  }

  get responseXML() {
    const type = this.#type || this.getResponseHeader('content-type');
    return this.responseText ? load('dom/js/parsers.js').parseDocument(this.responseText, type) : null;
  }
  /** @param {string} name */
  getResponseHeader(name) {
    return this.#headers.get(name);
  }
  getAllResponseHeaders() {
    return [...this.#headers].map((pair) => `${pair.join(': ')}\r\n`).join('');
  }
}
for (const holder of [XMLHttpRequest, XMLHttpRequest.prototype]) Object.assign(holder, State);

class AbortSignal extends EventTarget {
  aborted = false;
  /** @type {unknown} */
  reason;

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }
  /** @param {number} delay */
  static timeout(delay) {
    const signal = new AbortSignal();
    schedule(() => abort(signal, new DOMException('the time is up', 'TimeoutError')), elapsed() + delay);
    return signal;
  }
  /** @param {AbortSignal[]} signals */
  static any(signals) {
    const signal = new AbortSignal();
    for (const each of signals) {
      if (each.aborted) abort(signal, each.reason);
      each.addEventListener('abort', () => abort(signal, each.reason), { once: true, signal });
    }
    return signal;
  }
}

/** @param {AbortSignal} signal @param {unknown} reason */
function abort(signal, reason = new DOMException('it was aborted', 'AbortError')) {
  if (!signal.aborted) fire(Object.assign(signal, { aborted: true, reason }), 'abort');
  return signal;
}

class AbortController {
  signal = new AbortSignal();
  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}

/** It is connecting for ever, as a development server's reloader finds. */
class WebSocket extends EventTarget {
  static CONNECTING = 0;
  static OPEN = 1;
  readyState = WebSocket.CONNECTING;
  send() {}
  close() {}
}

expose({ fetch, Headers, FormData, Request, Response, XMLHttpRequest, AbortSignal, AbortController, WebSocket });
