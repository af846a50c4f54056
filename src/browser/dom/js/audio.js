// Web Audio, which is silent. Its graph, its clock and its parameters behave, so that pictures timed by them do.

import { elapsed, later, schedule } from '../../script/js/clock.js';
import { expose, native, nothing } from '../../script/js/native.js';
import { EventTarget, fire } from './events.js';
import { AUDIO_NODES } from './globals.js';
import { MessageChannel } from './messages.js';

const SAMPLE_RATE = 44100;
const LARGEST = 3.4028234663852886e38;

/** @typedef {{kind: 'set' | 'linear' | 'exponential' | 'target', time: number, value: number, constant?: number}} Automation */

class AudioParam {
  automationRate = 'a-rate';
  minValue = -LARGEST;
  maxValue = LARGEST;
  #context;
  /** In order of time. The first is in force. @type {Automation[]} */
  #events;

  /** @param {BaseAudioContext} context @param {number} value */
  constructor(context, value) {
    this.#context = context;
    this.defaultValue = value;
    this.#events = [{ kind: 'set', time: 0, value }];
  }

  /** Forgets the events that are over. @param {number} now */
  #valueAt(now) {
    const events = this.#events;
    /** An approach to a target starts from the value that the event before it left, which is kept in its `from`. @type {(event: any, time: number) => number} */
    const held = ({ kind, value, from, time: start, constant }, time) =>
      kind === 'target' && constant > 0 ? value + (from - value) * Math.exp((start - time) / constant) : value;
    for (; events.length > 1 && events[1].time <= now; events.shift())
      Object.assign(events[1], { from: held(events[0], events[1].time) });
    const [first, next] = events;
    const [from, share] = [held(first, now), next && (now - first.time) / (next.time - first.time)];
    if (next?.kind === 'linear') return from + (next.value - from) * share;
    return next?.kind === 'exponential' && from * next.value > 0 ? from * Math.pow(next.value / from, share) : from;
  }

  /** @param {Automation} event */
  #add(event) {
    this.#valueAt(this.#context.currentTime);
    this.#events.splice(Math.max(1, this.#events.findLastIndex(({ time }) => time <= event.time) + 1), 0, event);
    return this;
  }

  get value() {
    return Math.fround(this.#valueAt(this.#context.currentTime));
  }
  set value(value) {
    this.setValueAtTime(value, this.#context.currentTime);
  }
  /** @param {number} value @param {number} time */
  setValueAtTime(value, time) {
    return this.#add({ kind: 'set', value, time });
  }
  /** @param {number} value @param {number} time */
  linearRampToValueAtTime(value, time) {
    return this.#add({ kind: 'linear', value, time });
  }
  /** @param {number} value @param {number} time */
  exponentialRampToValueAtTime(value, time) {
    return this.#add({ kind: 'exponential', value, time });
  }
  /** @param {number} value @param {number} time @param {number} constant */
  setTargetAtTime(value, time, constant) {
    return this.#add({ kind: 'target', value, time, constant });
  }
  /** @param {number[]} values @param {number} start @param {number} duration */
  setValueCurveAtTime(values, start, duration) {
    values.forEach((value, at) =>
      this.#add({ kind: at > 0 ? 'linear' : 'set', value, time: start + (duration * at) / (values.length - 1) }),
    );
    return this;
  }
  /** @param {number} from */
  cancelScheduledValues(from) {
    this.#events = this.#events.filter(({ time }, at) => at === 0 || time < from);
    return this;
  }
  /** @param {number} from */
  cancelAndHoldAtTime(from) {
    const { value } = this;
    return this.cancelScheduledValues(from).setValueAtTime(value, from);
  }
}

class AudioBuffer {
  /** Made when they are asked for. @type {Float32Array[]} */
  #channels = [];

  /** @param {{length: number, sampleRate: number, numberOfChannels?: number}} options */
  constructor({ length, sampleRate, numberOfChannels = 1 }) {
    this.length = Math.floor(length);
    this.sampleRate = sampleRate;
    this.numberOfChannels = numberOfChannels;
    this.duration = this.length / sampleRate;
  }
  /** @param {number} channel */
  getChannelData(channel) {
    if (!(channel < this.numberOfChannels)) throw new DOMException('there is no such channel', 'IndexSizeError');
    return (this.#channels[channel] ??= new Float32Array(this.length));
  }
  /** @param {Float32Array} out @param {number} channel */
  copyFromChannel(out, channel, start = 0) {
    out.set(this.getChannelData(channel).subarray(start, start + out.length));
  }
  /** @param {Float32Array} samples @param {number} channel */
  copyToChannel(samples, channel, start = 0) {
    if (start < this.length) this.getChannelData(channel).set(samples.subarray(0, this.length - start), start);
  }
}

class AudioNode extends EventTarget {
  numberOfInputs = 1;
  numberOfOutputs = 1;
  channelCount = 2;
  channelCountMode = 'max';
  channelInterpretation = 'speakers';

  /** @param {BaseAudioContext} context */
  constructor(context) {
    super();
    this.context = context;
  }
  /** @param {unknown} destination */
  connect(destination) {
    return destination instanceof AudioNode ? destination : undefined;
  }
  disconnect() {}
}

class AudioScheduledSourceNode extends AudioNode {
  numberOfInputs = 0;
  /** @type {{run: unknown} | undefined} */
  #end;

  /** @param {number} [duration] */
  start(when = 0, offset = 0, duration) {
    const { buffer, loop, playbackRate } = /** @type {any} */ (this);
    const length = duration ?? (buffer && !loop ? (buffer.duration - offset) / playbackRate.value : Infinity);
    if (Number.isFinite(length)) this.stop(Math.max(when, this.context.currentTime) + length);
  }
  stop(when = 0) {
    if (this.#end) this.#end.run = null;
    this.#end = schedule(() => fire(this, 'ended'), elapsed() + 1000 * Math.max(0, when - this.context.currentTime));
  }
}

/** @param {number} value */
const filler = (value) => (/** @type {Float32Array} */ array) => void array.fill(value);
const PLACE = { positionX: 0, positionY: 0, positionZ: 0 };
const TURNABLE = { setPosition: nothing, setOrientation: nothing };
const RESPONSE = {
  getFrequencyResponse: (/** @type {Float32Array[]} */ ...[, gains, phases]) => void (gains.fill(1), phases.fill(0)),
};

/** Each kind's parameters, its other settings, and its methods. @type {Record<string, [Record<string, number>?, object?, object?]>} */
const KINDS = {
  Analyser: [
    {},
    { fftSize: 2048, minDecibels: -100, maxDecibels: -30, smoothingTimeConstant: 0.8 },
    {
      get frequencyBinCount() {
        return /** @type {any} */ (this).fftSize / 2;
      },
      getByteFrequencyData: filler(0),
      getFloatFrequencyData: filler(-Infinity),
      getByteTimeDomainData: filler(128),
      getFloatTimeDomainData: filler(0),
    },
  ],
  AudioBufferSource: [
    { playbackRate: 1, detune: 0 },
    { buffer: null, loop: false, loopStart: 0, loopEnd: 0 },
  ],
  AudioDestination: [{}, { maxChannelCount: 2, channelCountMode: 'explicit' }],
  BiquadFilter: [{ frequency: 350, detune: 0, Q: 1, gain: 0 }, { type: 'lowpass' }, RESPONSE],
  ChannelMerger: [{}, { numberOfInputs: 6, channelCount: 1, channelCountMode: 'explicit' }],
  ChannelSplitter: [{}, { numberOfOutputs: 6, channelCountMode: 'explicit', channelInterpretation: 'discrete' }],
  ConstantSource: [{ offset: 1 }],
  Convolver: [{}, { buffer: null, normalize: true }],
  Delay: [{ delayTime: 0 }],
  DynamicsCompressor: [{ threshold: -24, knee: 30, ratio: 12, attack: 0.003, release: 0.25 }, { reduction: 0 }],
  Gain: [{ gain: 1 }],
  IIRFilter: [{}, {}, RESPONSE],
  MediaStreamAudioDestination: [{}, { stream: { getTracks: () => [], getAudioTracks: () => [] } }],
  Oscillator: [{ frequency: 440, detune: 0 }, { type: 'sine' }, { setPeriodicWave: nothing }],
  Panner: [
    { ...PLACE, orientationX: 1, orientationY: 0, orientationZ: 0 },
    {
      panningModel: 'equalpower',
      distanceModel: 'inverse',
      refDistance: 1,
      maxDistance: 10000,
      rolloffFactor: 1,
      coneInnerAngle: 360,
      coneOuterAngle: 360,
      coneOuterGain: 0,
    },
    TURNABLE,
  ],
  ScriptProcessor: [{}, { bufferSize: 2048, onaudioprocess: null }],
  StereoPanner: [{ pan: 0 }],
  WaveShaper: [{}, { curve: null, oversample: 'none' }],
};

/** @param {object} owner @param {BaseAudioContext} context @param {Record<string, number>} values @param {any} [options] */
function addParameters(owner, context, values, options) {
  for (const [name, value] of Object.entries(values))
    Reflect.set(owner, name, new AudioParam(context, options?.[name] ?? value));
}

/** @type {Record<string, any>} */
const nodes = {};
for (const kind of AUDIO_NODES) {
  const [parameters = {}, settings = {}, methods = {}] = KINDS[kind] ?? [];
  const Base = /^(AudioBufferSource|ConstantSource|Oscillator)$/.test(kind) ? AudioScheduledSourceNode : AudioNode;
  const type = class extends Base {
    static name = `${kind}Node`;
    /** @param {BaseAudioContext} context @param {object} [options] */
    constructor(context, options) {
      super(context);
      Object.assign(this, settings, typeof options === 'object' && options);
      addParameters(this, context, parameters, options);
    }
  };
  Object.defineProperties(type.prototype, Object.getOwnPropertyDescriptors(methods));
  nodes[type.name] = type;
}

/** Its processor is never run, so it has whatever parameter is asked for. */
nodes.AudioWorkletNode = class AudioWorkletNode extends AudioNode {
  port = new MessageChannel().port1;
  parameters = Object.assign(new Map(), {
    get: (/** @type {string} */ name) => {
      if (!this.parameters.has(name)) this.parameters.set(name, new AudioParam(this.context, 0));
      return /** @type {unknown} */ (Map.prototype.get.call(this.parameters, name));
    },
  });
};

class PeriodicWave {}

class AudioListener {
  /** @param {BaseAudioContext} context */
  constructor(context) {
    addParameters(this, context, { ...PLACE, forwardX: 0, forwardY: 0, forwardZ: -1, upX: 0, upY: 1, upZ: 0 });
  }
}
Object.assign(AudioListener.prototype, TURNABLE);

/** For each context, the seconds that it has run, and the page's time at which it last began to. @type {WeakMap<object, {ran: number, since: number | null}>} */
const clocks = new WeakMap();

class BaseAudioContext extends EventTarget {
  state = 'suspended';
  audioWorklet = { addModule: async () => void (await later()) };

  constructor(sampleRate = SAMPLE_RATE) {
    super();
    this.sampleRate = sampleRate;
    this.destination = new nodes.AudioDestinationNode(this);
    this.listener = new AudioListener(this);
  }

  get currentTime() {
    const { ran = 0, since = null } = clocks.get(this) ?? {};
    return ran + (since === null ? 0 : (elapsed() - since) / 1000);
  }
  /** @param {number} numberOfChannels @param {number} length @param {number} sampleRate */
  createBuffer(numberOfChannels, length, sampleRate) {
    return new AudioBuffer({ numberOfChannels, length, sampleRate });
  }
  createPeriodicWave() {
    return new PeriodicWave();
  }
  createChannelMerger(numberOfInputs = 6) {
    return new nodes.ChannelMergerNode(this, { numberOfInputs });
  }
  createChannelSplitter(numberOfOutputs = 6) {
    return new nodes.ChannelSplitterNode(this, { numberOfOutputs });
  }

  /** Gives silence, as long as the file would last at a usual bit rate. @param {ArrayBuffer} file @param {Callback} [done] @param {Callback} [failed] */
  async decodeAudioData(file, done, failed) {
    const COMPRESSED_BYTES_A_SECOND = 16_000;
    const WAV = { header: 44, byteRate: 28 };
    await later();
    if (!(file?.byteLength > WAV.header)) {
      const error = new DOMException('the sound cannot be decoded', 'EncodingError');
      if (!failed) throw error;
      return failed(error);
    }
    const isWav = native.decodeText(file.slice(0, 4), 'utf-8') === 'RIFF';
    const seconds = isWav
      ? (file.byteLength - WAV.header) / new DataView(file).getUint32(WAV.byteRate, true)
      : file.byteLength / COMPRESSED_BYTES_A_SECOND;
    const buffer = this.createBuffer(2, Math.ceil(seconds * this.sampleRate), this.sampleRate);
    done?.(buffer);
    return buffer;
  }
}
for (const kind of AUDIO_NODES.filter((each) => !/^(Channel|AudioWorklet|AudioDestination)/.test(each))) {
  Object.assign(BaseAudioContext.prototype, {
    [`create${kind.replace('Audio', '')}`]() {
      return new nodes[`${kind}Node`](this);
    },
  });
}

class AudioContext extends BaseAudioContext {
  baseLatency = 0;
  outputLatency = 0;

  /** @param {{sampleRate?: number}} [options] */
  constructor(options) {
    super(options?.sampleRate);
    this.#become('running');
  }
  /** @param {string} state */
  #become(state) {
    if (this.state === state || this.state === 'closed') return;
    clocks.set(this, { ran: this.currentTime, since: state === 'running' ? elapsed() : null });
    this.state = state;
    schedule(() => fire(this, 'statechange'));
  }
  async resume() {
    this.#become('running');
  }
  async suspend() {
    this.#become('suspended');
  }
  async close() {
    this.#become('closed');
  }
  getOutputTimestamp() {
    return { contextTime: this.currentTime, performanceTime: elapsed() };
  }
}

class OfflineAudioContext extends BaseAudioContext {
  #channels;

  /** @param {any} first the number of channels, or all three by name @param {number} [frames] @param {number} [rate] */
  constructor(first, frames, rate) {
    const {
      numberOfChannels = 1,
      length,
      sampleRate,
    } = typeof first === 'object' ? first : { numberOfChannels: first, length: frames, sampleRate: rate };
    super(sampleRate);
    this.#channels = Number(numberOfChannels);
    this.length = Number(length);
  }
  async startRendering() {
    await later();
    const renderedBuffer = this.createBuffer(this.#channels, this.length, this.sampleRate);
    this.state = 'closed';
    fire(this, 'complete', { renderedBuffer });
    return renderedBuffer;
  }
}

expose({
  ...nodes,
  BaseAudioContext,
  AudioContext,
  OfflineAudioContext,
  AudioBuffer,
  AudioListener,
  AudioNode,
  AudioParam,
  AudioScheduledSourceNode,
  PeriodicWave,
  webkitAudioContext: AudioContext,
});
