// Points, rectangles and matrices.

import { expose } from '../../script/js/native.js';
import { DEGREES_IN, componentsOf, evaluate, splitAt } from './values.js';

export class DOMRectReadOnly {
  constructor(x = 0, y = 0, width = 0, height = 0) {
    this.x = x;
    this.y = y;
    this.width = width;
    this.height = height;
  }
  static fromRect({ x = 0, y = 0, width = 0, height = 0 } = {}) {
    return new this(x, y, width, height);
  }
  get left() {
    return Math.min(this.x, this.x + this.width);
  }
  get right() {
    return Math.max(this.x, this.x + this.width);
  }
  get top() {
    return Math.min(this.y, this.y + this.height);
  }
  get bottom() {
    return Math.max(this.y, this.y + this.height);
  }
  toJSON() {
    const { x, y, width, height, left, right, top, bottom } = this;
    return { x, y, width, height, left, right, top, bottom };
  }
}
export class DOMRect extends DOMRectReadOnly {}

class DOMPointReadOnly {
  constructor(x = 0, y = 0, z = 0, w = 1) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
  }
  static fromPoint({ x = 0, y = 0, z = 0, w = 1 } = {}) {
    return new this(x, y, z, w);
  }
  /** @param {object} [matrix] */
  matrixTransform(matrix) {
    return DOMMatrix.fromMatrix(matrix).transformPoint(this);
  }
  toJSON() {
    return { ...this };
  }
}
export class DOMPoint extends DOMPointReadOnly {}

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** Where each of a 2D matrix's numbers is among the sixteen, which go column by column. */
const FLAT = { a: 0, b: 1, c: 4, d: 5, e: 12, f: 13 };
const CELLS = Object.fromEntries(IDENTITY.map((_, at) => [`m${(at >> 2) + 1}${(at & 3) + 1}`, at]));
const RADIANS = Math.PI / 180;

/** The identity, but for some numbers. @param {Record<number, number>} changes @returns {number[]} */
const identityWith = (changes) => Object.assign([...IDENTITY], changes);
/** @param {number[]} left @param {number[]} right */
export const product = (left, right) =>
  right.map((_, at) => {
    const [row, column] = [at & 3, at & ~3];
    return (
      left[row] * right[column] +
      left[row + 4] * right[column + 1] +
      left[row + 8] * right[column + 2] +
      left[row + 12] * right[column + 3]
    );
  });

/** By Gauss and Jordan; all `NaN` if there is none. @param {number[]} numbers */
function inverted(numbers) {
  const rows = [0, 4, 8, 12].map((at) => [...numbers.slice(at, at + 4), ...IDENTITY.slice(at, at + 4)]);
  for (let step = 0; step < 4; step++) {
    const best = rows.reduce(
      (most, row, at) => (at > step && Math.abs(row[step]) > Math.abs(rows[most][step]) ? at : most),
      step,
    );
    if (rows[best][step] === 0) return IDENTITY.map(() => NaN);
    const pivot = rows[best].map((value) => value / rows[best][step]);
    rows[best] = rows[step];
    rows.forEach(
      (row, at) => (rows[at] = at === step ? pivot : row.map((value, column) => value - row[step] * pivot[column])),
    );
  }
  return rows.flatMap((row) => row.slice(4).map((value) => value + 0));
}

/** @param {number} x @param {number} y @param {number} z @param {number} degrees */
function rotation(x, y, z, degrees) {
  const length = Math.hypot(x, y, z);
  if (length === 0 || degrees === 0) return IDENTITY;
  [x, y, z] = [x / length, y / length, z / length];
  const exact = (/** @type {number} */ value) => (degrees % 90 === 0 ? Math.round(value) + 0 : value);
  const [sine, cosine] = [exact(Math.sin(degrees * RADIANS)), exact(Math.cos(degrees * RADIANS))];
  const rest = 1 - cosine;
  const first = [cosine + x * x * rest, x * y * rest + z * sine, x * z * rest - y * sine, 0];
  const second = [x * y * rest - z * sine, cosine + y * y * rest, y * z * rest + x * sine, 0];
  return [
    ...first,
    ...second,
    x * z * rest + y * sine,
    y * z * rest - x * sine,
    z * z === 1 ? 1 : cosine + z * z * rest,
    0,
    0,
    0,
    0,
    1,
  ];
}

/** The matrix by which each method multiplies. @type {Record<string, (...args: any[]) => number[]>} */
const FACTORS = {
  multiply: (other) => numbersOf(other),
  translate: (x = 0, y = 0, z = 0) => identityWith({ 12: x, 13: y, 14: z }),
  scale: (x = 1, y = x, z = 1, left = 0, top = 0, depth = 0) =>
    identityWith({ 0: x, 5: y, 10: z, 12: left - left * x, 13: top - top * y, 14: depth - depth * z }),
  scale3d: (scale = 1, ...origin) => FACTORS.scale(scale, scale, scale, ...origin),
  rotate: (x = 0, y, z) =>
    y === undefined && z === undefined
      ? rotation(0, 0, 1, x)
      : [rotation(0, 0, 1, z ?? 0), rotation(0, 1, 0, y ?? 0), rotation(1, 0, 0, x)].reduce(product),
  rotateFromVector: (x = 0, y = 0) => rotation(0, 0, 1, Math.atan2(y, x) / RADIANS),
  rotateAxisAngle: (x = 0, y = 0, z = 0, degrees = 0) => rotation(x, y, z, degrees),
  skewX: (degrees = 0) => identityWith({ 4: Math.tan(degrees * RADIANS) }),
  skewY: (degrees = 0) => identityWith({ 1: Math.tan(degrees * RADIANS) }),
};

/** Of anything with a matrix's members. @param {any} matrix */
function numbersOf(matrix = {}) {
  const numbers = [...IDENTITY];
  for (const [name, at] of [...Object.entries(FLAT), ...Object.entries(CELLS)])
    numbers[at] = matrix[name] ?? numbers[at];
  return numbers;
}

/** @param {number[]} given six numbers or sixteen */
function fromList(given) {
  if (given.length !== 6 && given.length !== 16) throw new TypeError('a matrix has 6 or 16 numbers');
  return given.length === 16
    ? given
    : identityWith(Object.fromEntries(Object.values(FLAT).map((at, index) => [at, given[index]])));
}

/** @type {Record<string, number>} */
const UNITS = { ...DEGREES_IN, '%': 1 / 100 };

/** `null` if it is not a function of `transform`. @param {Component} written @param {number[]} size what 100% is on each axis */
function factorOf({ name, inside }, size) {
  const [, kind, axis = ''] = /^(matrix|translate|scale|rotate|skew|perspective)(x|y|z|3d)?$/.exec(name) ?? [];
  const args = splitAt(inside ?? [], ',').map((terms, at) =>
    kind !== 'translate' && terms[0]?.name in UNITS
      ? terms[0].value * UNITS[terms[0].name]
      : evaluate(terms, size[axis === 'y' ? 1 : at]),
  );
  if (!kind || !args.every(Number.isFinite)) return null;
  if (kind === 'matrix') return args.length === (axis ? 16 : 6) ? fromList(args) : null;
  if (kind === 'perspective') return identityWith({ 11: -1 / Math.max(1, args[0]) });
  if (kind === 'skew') {
    const [x, y = 0] = axis === 'y' ? [0, args[0]] : args;
    return identityWith({ 1: Math.tan(y * RADIANS), 4: Math.tan(x * RADIANS) });
  }
  if (axis.length !== 1) return FACTORS[name === 'rotate3d' ? 'rotateAxisAngle' : kind](...args);
  return FACTORS[kind](...[...'xyz'].map((each) => (each === axis ? args[0] : Number(kind === 'scale'))));
}

/** `null` if it is not a CSS transform. @param {string} text @param {number[]} size what 100% is on each axis */
export function parseTransform(text, size = []) {
  const factors = componentsOf(text.trim() === 'none' ? '' : text).map((each) => factorOf(each, size));
  return factors.every((factor) => factor !== null) ? factors.reduce(product, [...IDENTITY]) : null;
}

/** @param {string} text */
function parsed(text) {
  const numbers = parseTransform(text);
  if (!numbers) throw new DOMException(`'${text}' is not a transform`, 'SyntaxError');
  return numbers;
}

/** @type {WeakMap<object, number[]>} */
const matrices = new WeakMap();
const own = (/** @type {object} */ matrix) => /** @type {number[]} */ (matrices.get(matrix));

class DOMMatrixReadOnly {
  /** @param {string | Iterable<number>} given */
  constructor(given = IDENTITY) {
    matrices.set(this, typeof given === 'string' ? parsed(given) : fromList([...given].map(Number)));
  }
  /** @param {object} [matrix] */
  static fromMatrix(matrix) {
    return new this(numbersOf(matrix));
  }
  /** @param {Iterable<number>} numbers */
  static fromFloat32Array(numbers) {
    return new this(numbers);
  }
  /** @param {Iterable<number>} numbers */
  static fromFloat64Array(numbers) {
    return new this(numbers);
  }

  get is2D() {
    return own(this).every((value, at) => value === IDENTITY[at] || Object.values(FLAT).includes(at));
  }
  get isIdentity() {
    return own(this).every((value, at) => value === IDENTITY[at]);
  }
  inverse() {
    return new DOMMatrix(inverted(own(this)));
  }
  flipX() {
    return new DOMMatrix(product(own(this), FACTORS.scale(-1, 1)));
  }
  flipY() {
    return new DOMMatrix(product(own(this), FACTORS.scale(1, -1)));
  }
  transformPoint({ x = 0, y = 0, z = 0, w = 1 } = {}) {
    return new DOMPoint(...product(own(this), [x, y, z, w]));
  }
  toFloat32Array() {
    return Float32Array.from(own(this));
  }
  toFloat64Array() {
    return Float64Array.from(own(this));
  }
  toJSON() {
    return Object.fromEntries(Object.entries({ ...FLAT, ...CELLS }).map(([name, at]) => [name, own(this)[at]]));
  }
  toString() {
    return this.is2D
      ? `matrix(${Object.values(FLAT)
          .map((at) => own(this)[at])
          .join(', ')})`
      : `matrix3d(${own(this).join(', ')})`;
  }
}

export class DOMMatrix extends DOMMatrixReadOnly {
  /** @param {object} other */
  preMultiplySelf(other) {
    matrices.set(this, product(numbersOf(other), own(this)));
    return this;
  }
  invertSelf() {
    matrices.set(this, inverted(own(this)));
    return this;
  }
  /** @param {string} text */
  setMatrixValue(text) {
    matrices.set(this, parsed(text));
    return this;
  }
}

for (const [name, factor] of Object.entries(FACTORS)) {
  Object.assign(DOMMatrixReadOnly.prototype, {
    /** @param {unknown[]} args */
    [name](...args) {
      return new DOMMatrix(product(own(this), factor(...args)));
    },
  });
  Object.assign(DOMMatrix.prototype, {
    /** @param {unknown[]} args */
    [`${name}Self`](...args) {
      matrices.set(this, product(own(this), factor(...args)));
      return this;
    },
  });
}
for (const [name, at] of Object.entries({ ...FLAT, ...CELLS })) {
  Object.defineProperty(DOMMatrixReadOnly.prototype, name, {
    enumerable: true,
    get() {
      return own(this)[at];
    },
    set(value) {
      own(this)[at] = Number(value);
    },
  });
}

expose({
  DOMRectReadOnly,
  DOMRect,
  DOMPointReadOnly,
  DOMPoint,
  DOMMatrixReadOnly,
  DOMMatrix,
  WebKitCSSMatrix: DOMMatrix,
});
