/** What the Rust side provides. Each part adds its own services to `Native`. */

type Callback = (...args: any[]) => unknown;

/** Decoded pixels, or a context whose canvas stands for them. */
type Pixels = object;

interface Plan {
  url: string;
  window: [number, number];
  /** Milliseconds since 1970 at the page's load. */
  epoch: number;
  canvas: string | null;
  /** Any canvas that was touched will do, for the largest never draws. */
  lenient: boolean;
  /** That the page declares. */
  encoding: string;
  /** Times are in seconds. */
  click: { target: string | [number, number]; at: number }[];
  field: { selector: string; value: string; at: number }[];
  key: { name: string; down: number; up: number }[];
  /** When the pointer's last keyframe is; `null` without a pointer. */
  pointerUntil: number | null;
}

type NativeMethods = Record<string, (this: any, ...args: any[]) => any>;

interface Native {
  /** The page's global object. */
  window: Record<string, any>;
  /** What one of our modules exports, by its path from `browser/`. */
  import(path: string): any;
  plan: Plan;
  /** `null` where the file cannot be had. */
  read(reference: string, purpose: 'data' | 'style'): ArrayBuffer | null;
  /** False where the file cannot be had. */
  runFile(reference: string, module: boolean): boolean;
  runText(text: string, module: boolean): boolean;
  addImports(names: string[], references: string[]): void;
  /** href, protocol, hostname, port, pathname, search, hash, host, origin, username and password. */
  parseUrl(reference: string, base: string | undefined): string[] | null;
  /** The address with one of those parts changed. */
  changeUrl(href: string, part: string, value: string): string;
  parseQuery(query: string): string[][];
  writeQuery(names: string[], values: string[]): string;
  decodeText(bytes: ArrayBuffer | ArrayBufferView, encoding: string): string;
  encodeText(text: string): ArrayBuffer;
  dataUrl(type: string, bytes: ArrayBufferView): string;
  loadImage(reference: string, isBackground: boolean): Pixels | null;
  /** Without decoding it, or a word if it cannot be had. */
  measureImage(reference: string): [number, number] | null;
  imageFromBytes(rgba: ArrayBufferView, width: number, height: number): Pixels;
  /** The pixels as they are now, upside down if asked. */
  freezeImage(pixels: Pixels, flip: boolean): Pixels;
  imageSize(pixels: Pixels): [number, number];
  encodePng(pixels: Pixels): ArrayBuffer;
  /** 0 for an untouched canvas, 1 for one that was only cleared, 2 for one drawn on. */
  activity(context: object): number;
  /** Its canvas is in the document as an instant ends. */
  show(context: object): void;
  resize(context: object, width: number, height: number): void;
  /** Says whether more lines of its kind are wanted. */
  log(text: string, isComplaint: boolean): boolean;
  /** Notes a feature that we lack, with the words in lower case by which a page would complain of it. */
  noteGap(feature: string, words: string[], isUsed: boolean): undefined;
  /** Notes its use, and throws what a library may catch. */
  lack(feature: string): never;
  uncaught(error: unknown): void;
  /** Ends the export. */
  wrongOption(message: string): never;
}

/** The script engine has it. */
declare class DOMException extends Error {
  constructor(message: string, name: string);
}
