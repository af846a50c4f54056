// The globals that few pages use, by the module that is loaded for them.

import { exposeLazily } from '../../script/js/native.js';

export const AUDIO_NODES =
  `Analyser AudioBufferSource BiquadFilter ChannelMerger ChannelSplitter ConstantSource Convolver Delay
  DynamicsCompressor Gain IIRFilter MediaElementAudioSource MediaStreamAudioDestination MediaStreamAudioSource Oscillator Panner
  ScriptProcessor StereoPanner WaveShaper AudioWorklet AudioDestination`.split(/\s+/);

const MODULES = {
  attributes: 'Attr NamedNodeMap DOMTokenList DOMStringMap',
  audio: `BaseAudioContext AudioContext OfflineAudioContext AudioBuffer AudioListener AudioNode AudioParam AudioScheduledSourceNode
    PeriodicWave webkitAudioContext ${AUDIO_NODES.map((kind) => `${kind}Node`).join(' ')}`,
  custom: 'customElements CustomElementRegistry ShadowRoot',
  'event-kinds': `CustomEvent UIEvent FocusEvent InputEvent KeyboardEvent TouchEvent MouseEvent PointerEvent WheelEvent DragEvent
    ProgressEvent ErrorEvent MessageEvent PromiseRejectionEvent`,
  files: 'Blob File FileList FileReader TextDecoder TextEncoder',
  forms: 'Option',
  geometry: 'DOMRectReadOnly DOMRect DOMPointReadOnly DOMPoint DOMMatrixReadOnly DOMMatrix WebKitCSSMatrix',
  'image-element': 'Image',
  intl: 'Intl',
  'media-queries': 'matchMedia MediaQueryList',
  messages: 'structuredClone postMessage MessagePort MessageChannel BroadcastChannel',
  network: 'fetch Headers FormData Request Response XMLHttpRequest AbortSignal AbortController WebSocket',
  observers: 'MutationObserver ResizeObserver IntersectionObserver',
  parsers: 'DOMParser XMLSerializer',
  ranges: 'Range Selection getSelection NodeFilter TreeWalker NodeIterator',
  sheets:
    'CSS CSSStyleSheet StyleSheetList CSSRuleList CSSRule CSSStyleRule CSSMediaRule CSSFontFaceRule CSSImportRule',
  streams: 'ReadableStream',
  style: 'CSSStyleDeclaration getComputedStyle',
  surroundings: 'Storage localStorage sessionStorage crypto history speechSynthesis SpeechSynthesisUtterance',
  urls: 'URL webkitURL URLSearchParams Location location',
};
for (const [module, names] of Object.entries(MODULES)) exposeLazily(`dom/js/${module}.js`, names);
exposeLazily('video/js/elements.js', 'HTMLMediaElement Audio');
exposeLazily('video/js/camera.js', 'MediaStream MediaStreamTrack');
