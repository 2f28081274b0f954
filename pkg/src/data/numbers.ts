// Single numbers of a kernel's types, to and from text. No number is wrapped or cut to make it fit.

import type { ScalarType } from "../bindings/data.js";
import type { TypedArray } from "../launch-arguments.js";

export type Value = number | bigint;

export const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  // Launches take and give `half` as numbers.
  half: Float32Array,
  float: Float32Array,
  double: Float64Array,
};

export const SCALAR_TYPES = Object.keys(ARRAYS) as ScalarType[];

/** The least magnitudes that round to infinity. */
const OVERFLOWS: Partial<Record<ScalarType, number>> = { half: 65520, float: 2 ** 128 - 2 ** 103, double: Infinity };

export const isFloat = (type: ScalarType): boolean => type in OVERFLOWS;
export const isWide = (type: ScalarType): boolean => type === "long" || type === "ulong";
export const sizeOf = (type: ScalarType): number => (type === "half" ? 2 : ARRAYS[type].BYTES_PER_ELEMENT);

/** The type of a typed array's elements. A `Float32Array` counts as `float`, though it may hold `half`s. */
export const typeOf = (values: TypedArray): ScalarType =>
  SCALAR_TYPES.findLast((type) => values instanceof ARRAYS[type]) ?? "double";

/** `value` as an element of `type`, or `undefined` if the type has no such value. Floating types round. */
export function fitted(value: Value, type: ScalarType): Value | undefined {
  const overflow = OVERFLOWS[type];
  if (overflow) {
    const number = Number(value);
    return Number.isFinite(number) && Math.abs(number) >= overflow ? undefined : number;
  }
  if (typeof value === "number" && !Number.isInteger(value)) return undefined;
  const count = 2 ** (8 * sizeOf(type));
  const least = type.startsWith("u") ? 0 : -count / 2;
  if (value < least || value >= least + count) return undefined;
  // Adding 0 turns -0 into 0.
  return isWide(type) ? BigInt(value) : Number(value) + 0;
}

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?f?$/i;
const INTEGER = /^([-+]?\d+|0x[\da-f]+)(\.0*|u)?$/i;

/** The value of `type` that `text` spells as in C, or `undefined` if it spells none. */
export function parseValue(text: string, type: ScalarType): Value | undefined {
  if (!isFloat(type)) {
    const digits = INTEGER.exec(text)?.[1];
    if (digits) return fitted(isWide(type) ? BigInt(digits) : Number(digits), type);
    // NumPy's `savetxt` writes 4000 as `4.000e+03`. Beyond 32 bits, a spreadsheet uses an exponent for what it has rounded.
    const number = DECIMAL.test(text) ? Number(text) : NaN;
    return Math.abs(number) < 2 ** 32 ? fitted(number, type) : undefined;
  }
  if (DECIMAL.test(text)) {
    const number = parseFloat(text);
    return Number.isFinite(number) ? fitted(number, type) : undefined;
  }
  if (/^[-+]?nan$/i.test(text)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return undefined;
}

/** The shortest text that reads back as `value`, an element of `type`. */
export function valueText(value: Value, type: ScalarType): string {
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "number" || (type !== "float" && type !== "half")) return String(value);
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

/** The least and the greatest of the finite values from `start` to `end`. Without any, the first is the greater. */
export function extremes(values: ArrayLike<Value>, start = 0, end = values.length): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    const value = Number(values[index]);
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return [least, most];
}

export const product = (sizes: readonly number[]): number => sizes.reduce((all, size) => all * size, 1);

/** "1 row", "5,000 rows". */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
