// `<video>`, which plays by the virtual clock, and `<audio>`, which is silent and never loads.

import { HTMLElement, defineElements, reflect } from '../../dom/js/elements.js';
import { fire, isHeard } from '../../dom/js/events.js';
import { pixels } from '../../dom/js/images.js';
import { nodeOf, view } from '../../dom/js/nodes.js';
import { attribute, attributeSet, childrenOf, newElement } from '../../dom/js/tree.js';
import { FRAMES_A_SECOND, Rank, elapsed, guarded, later, schedule } from '../../script/js/clock.js';
import { absolute, expose, native } from '../../script/js/native.js';
import { shown } from './camera.js';

const STATES = { HAVE_NOTHING: 0, HAVE_METADATA: 1, HAVE_CURRENT_DATA: 2, HAVE_FUTURE_DATA: 3, HAVE_ENOUGH_DATA: 4 };
const LOADING = ['loadstart', 'durationchange', 'loadedmetadata', 'resize', 'loadeddata', 'canplay', 'canplaythrough'];
/** In milliseconds, as in browsers. */
const UPDATE_INTERVAL = 250;
/** In seconds before its end, at which a movie shows its last frame. */
const LAST_MOMENT = 0.001;

class HTMLMediaElement extends HTMLElement {
  volume = 1;
  muted = false;

  canPlayType() {
    return '';
  }
}
reflect(HTMLMediaElement, 'src@ preload crossOrigin autoplay? loop? controls?');
Object.assign(HTMLMediaElement, STATES);
Object.assign(HTMLMediaElement.prototype, STATES);

class HTMLAudioElement extends HTMLMediaElement {
  paused = true;
  currentTime = 0;
  readyState = 0;
  async play() {}
  pause() {}
  load() {}
}

/** A file is read only when a script needs it, so a video that only illustrates a page costs nothing. */
class HTMLVideoElement extends HTMLMediaElement {
  /** @type {object | null} */
  #stream = null;
  /** What it may show, once it has had time to load. @type {string[] | object | null} */
  #source = null;
  /** @type {{movie: Movie, width: number, height: number, duration: number, address: string} | null | undefined} */
  #opened;
  #isLoading = false;
  #paused = true;
  #rate = 1;
  /** Its time in seconds, at the page's time `#since`. */
  #position = 0;
  #since = 0;
  /** The next look at how far it has played. @type {import('../../script/js/clock.js').Task | undefined} */
  #look;
  /** @type {Map<number, Callback>} */
  #frameCallbacks = new Map();
  #lastCallback = 0;
  /** The frame of which those were last told, and how many they have been told of. */
  #presented = { index: -1, count: 0 };

  /** @param {import('../../dom/js/tree.js').TreeNode} node */
  constructor(node) {
    super(node);
    this.#load();
  }

  /** It loads after all else of this instant, so that the page is listening, but before the page's next frame. */
  #load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    schedule(() => this.#loaded(), undefined, Rank.input);
  }

  #loaded() {
    const node = nodeOf(this);
    const holders = [node, ...childrenOf(node).filter((child) => child.name === 'source')];
    const addresses = holders.flatMap((holder) => attribute(holder, 'src') || []);
    this.#isLoading = false;
    this.#source = this.#stream ?? (addresses.length > 0 ? addresses : null);
    this.#since = elapsed();
    if (!this.#source) return;
    if (isHeard(this, [...LOADING, 'error'], false)) {
      for (const type of this.#open() ? LOADING : ['error']) fire(this, type);
    }
    if (!this.#paused) this.#announcePlaying();
    else if (attribute(node, 'autoplay') !== null) this.play();
  }

  #open() {
    if (!this.#source || this.#opened !== undefined) return this.#opened ?? null;
    this.#opened = null;
    for (const address of Array.isArray(this.#source) ? this.#source : ['']) {
      const movie = address ? native.openMovie(address) : shown.get(this.#source);
      if (!movie) continue;
      const [width, height, duration] = native.movieFacts(movie);
      return (this.#opened = { movie, width, height, duration: address ? duration : Infinity, address });
    }
    return null;
  }

  load() {
    [this.#source, this.#opened, this.#position, this.#paused] = [null, undefined, 0, true];
    this.#load();
  }

  /** @param {string} name */
  [attributeSet](name) {
    if (name === 'src') this.load();
    if (name === 'loop') this.#watch();
  }

  get srcObject() {
    return this.#stream;
  }
  set srcObject(stream) {
    this.#stream = stream ?? null;
    this.load();
  }

  get #loops() {
    return attribute(nodeOf(this), 'loop') !== null;
  }

  /** In seconds, as if it had no end. */
  get #played() {
    return this.#position + (this.#paused || !this.#source ? 0 : ((elapsed() - this.#since) / 1000) * this.#rate);
  }

  get #time() {
    const duration = this.#open()?.duration ?? Infinity;
    return this.#loops && duration > 0 ? this.#played % duration : Math.min(this.#played, duration);
  }

  get #hasEnded() {
    return !this.#loops && this.#played >= (this.#open()?.duration ?? Infinity);
  }

  /** @param {number} seconds */
  #goOnFrom(seconds) {
    [this.#position, this.#since] = [seconds, elapsed()];
    this.#watch();
  }

  /** @param {string[]} types */
  #tell(...types) {
    schedule(() => types.forEach((type) => fire(this, type)));
  }

  #announcePlaying() {
    this.#tell('playing');
    this.#watch();
  }

  play() {
    const isOver = this.#played > 0 && this.#hasEnded;
    if (this.#paused || isOver) {
      this.#goOnFrom(isOver ? 0 : this.#position);
      this.#paused = false;
      this.#tell('play');
      if (this.#source) this.#announcePlaying();
      else this.#load();
    }
    return later(Rank.input);
  }

  pause() {
    if (this.#paused) return;
    this.#goOnFrom(this.#played);
    this.#paused = true;
    this.#tell('timeupdate', 'pause');
  }

  /** Time goes on by itself: tasks are needed only to tell those who listen. */
  #watch(time = elapsed()) {
    if (this.#look) this.#look.run = null;
    this.#look = schedule(() => {
      if (this.#paused || !isHeard(this, ['timeupdate', 'ended', 'pause'], false) || !this.#open()) return;
      if (this.#hasEnded) {
        this.pause();
        return this.#tell('ended');
      }
      const left = this.#loops ? Infinity : (1000 * (this.duration - this.#played)) / this.#rate;
      this.#watch(elapsed() + Math.min(UPDATE_INTERVAL, Math.ceil(left)));
      fire(this, 'timeupdate');
    }, time);
  }

  /** @param {string} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (!this.#paused) this.#watch();
  }

  get currentTime() {
    return this.#time;
  }
  set currentTime(seconds) {
    if (this.#stream) return;
    this.#goOnFrom(Math.max(Number(seconds) || 0, 0));
    this.#tell('seeking', 'timeupdate', 'seeked');
  }
  get playbackRate() {
    return this.#rate;
  }
  set playbackRate(rate) {
    if (!(rate >= 0 && rate <= 16)) throw new DOMException('the rate must be from 0 to 16', 'NotSupportedError');
    this.#goOnFrom(this.#played);
    this.#rate = Number(rate);
    this.#tell('ratechange');
  }
  get paused() {
    return this.#paused || this.#hasEnded;
  }
  get ended() {
    return this.#hasEnded;
  }
  get seeking() {
    return false;
  }
  get duration() {
    return this.#open()?.duration ?? NaN;
  }
  get readyState() {
    return this.#open() ? STATES.HAVE_ENOUGH_DATA : STATES.HAVE_NOTHING;
  }
  get currentSrc() {
    const address = this.#open()?.address;
    return address ? absolute(address) : '';
  }
  get videoWidth() {
    return this.#open()?.width ?? 0;
  }
  get videoHeight() {
    return this.#open()?.height ?? 0;
  }

  /** @param {string} [type] */
  canPlayType(type) {
    return /^video\/(mp4|webm|ogg|quicktime)/i.test(String(type)) ? 'maybe' : '';
  }

  /** The time in its file. A camera runs with the page, whenever it was asked for. */
  get #frameTime() {
    if (this.#stream) return (this.#paused ? this.#since : elapsed()) / 1000;
    return Math.max(Math.min(this.#time, this.duration - LAST_MOMENT), 0);
  }

  [pixels]() {
    const movie = this.#open()?.movie;
    return movie ? native.movieFrame(movie, this.#frameTime) : null;
  }

  /** @param {Callback} callback */
  requestVideoFrameCallback(callback) {
    if (this.#frameCallbacks.size === 0) this.#awaitFrame(this.#presented.count > 0);
    this.#frameCallbacks.set(++this.#lastCallback, callback);
    return this.#lastCallback;
  }

  /** @param {number} id */
  cancelVideoFrameCallback(id) {
    this.#frameCallbacks.delete(id);
  }

  /** Looks just before each of the page's own frames, from this instant's or the next. @param {boolean} isLater */
  #awaitFrame(isLater) {
    const frames = (elapsed() * FRAMES_A_SECOND) / 1000;
    const time = ((isLater ? Math.floor(frames + 1e-6) + 1 : Math.ceil(frames)) * 1000) / FRAMES_A_SECOND;
    schedule(() => this.#presentFrame(), time, Rank.input);
  }

  #presentFrame() {
    if (this.#frameCallbacks.size === 0) return;
    const opened = this.#open();
    // A camera gives new frames even of a scene that stands still.
    const index = opened && (this.#stream ? elapsed() : native.movieIndex(opened.movie, this.#frameTime));
    if (!opened || index === this.#presented.index) return this.#awaitFrame(true);
    this.#presented = { index: Number(index), count: this.#presented.count + 1 };
    const [callbacks, now] = [[...this.#frameCallbacks.values()], elapsed()];
    const facts = { width: opened.width, height: opened.height, mediaTime: this.#time, expectedDisplayTime: now };
    this.#frameCallbacks.clear();
    for (const callback of callbacks) {
      guarded(callback, undefined, now, { ...facts, presentationTime: now, presentedFrames: this.#presented.count });
    }
  }
}

/** @param {string} [src] */
function Audio(src) {
  return Object.assign(view(newElement('audio')), src && { src });
}
Audio.prototype = HTMLAudioElement.prototype;

defineElements({ HTMLAudioElement, HTMLVideoElement });
expose({ HTMLMediaElement, Audio });
