/** The name of one of `STEPS` in markup.js, then its arguments. */
type Step = [string, ...any[]];

/** Both give the number of the script at whose end they stopped, if any. */
interface DocumentParser {
  resume(): [Step[], number | null];
  /** Parses this before the rest. */
  write(html: string): [Step[], number | null];
}

interface SimpleSelector {
  kind: 'any' | 'tag' | 'id' | 'class' | 'attribute' | 'pseudo';
  name: string;
  operator?: string;
  value?: string;
  anyCase?: boolean;
  /** What `:not()`, `:is()`, `:where()`, `:has()`, `:host()` or `::slotted()` holds. */
  list?: Selector[];
  nth?: [step: number, offset: number];
}

/** From left to right. A combinator stands before its compound. */
type Selector = { combinator: string; tests: SimpleSelector[] }[];

type Declaration = [name: string, value: string, isImportant: boolean];

interface Rule {
  /** An at-rule's name; empty for a style rule. */
  at: string;
  prelude: string;
  /** `null` if they are not valid. */
  selectors?: Selector[] | null;
  declarations: Declaration[];
  rules: Rule[];
}

/** A piece of a CSS value. Plain brackets are a function without a name. */
interface Component {
  kind: 'word' | 'string' | 'url' | 'number' | 'function' | 'sign';
  /** A word or a function in lower case, a number's unit, or what a string or an address holds. */
  name: string;
  value: number;
  inside: Component[];
  /** As it was written. */
  text: string;
}

interface Native {
  /** For the page's own HTML. */
  createParser(): DocumentParser;
  defineParser(target: object): void;
  /** A document, or what is inside an element of that name. */
  parseHtml(html: string, name?: string, namespace?: string | null): Step[];
  /** Or what is wrong with it. */
  parseXml(xml: string): Step[] | string;
  /** These give JSON: of `Rule[]`, a `Rule`'s `declarations`, `Selector[] | null`, and `Component[]`. */
  parseSheet(css: string): string;
  parseBlock(css: string): string;
  parseSelectors(css: string): string;
  parseValue(css: string): string;
  /** Takes the JSON of `items.rs`'s `Container`. */
  arrange(container: string): number[];
}
