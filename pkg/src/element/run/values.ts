// The values in buffers, to and from text.

import type { LaunchResult, ScalarType, TypedArray } from "../../index.js";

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

export const ELEMENT_NAMES = Object.keys(ARRAYS) as ScalarType[];

/** What buffer argument `index` held after a launch. */
export const valuesOf = (result: LaunchResult, index: number): TypedArray | undefined => result.args[index]?.data;

/** The shortest text that reads back as element `index`. */
export function valueText(values: TypedArray, index: number): string {
  const value = values[index];
  if (typeof value !== "number" || !(values instanceof Float32Array)) return String(value ?? "");
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

export const isFloat = (type: string): boolean => /^(half|float|double)/.test(type);

/** One value of `type` as a launch takes it, or `undefined` if `text` is none. */
export function parseValue(text: string, type: ScalarType): number | string | undefined {
  if (isFloat(type)) {
    if (/^nan$/i.test(text)) return "NaN";
    if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? "-Infinity" : "Infinity";
    return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?f?$/i.test(text) ? parseFloat(text) : undefined;
  }
  const digits = /^([-+]?\d+|0x[\da-f]+)(\.0*)?$/i.exec(text)?.[1];
  if (!digits) return undefined;
  const [value, bits] = [BigInt(digits), 8 * ARRAYS[type].BYTES_PER_ELEMENT];
  if (value !== (type.startsWith("u") ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value))) return undefined;
  return bits === 64 ? String(value) : Number(value);
}

export const toCsv = (values: TypedArray): string =>
  Array.from({ length: values.length }, (_, index) => `${valueText(values, index)}\n`).join("");

/** The least and the greatest of the finite values from `start` to `end`. Without any, the first is the greater. */
export function extremes(values: TypedArray, start = 0, end = values.length): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    const value = Number(values[index]);
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return [least, most];
}
