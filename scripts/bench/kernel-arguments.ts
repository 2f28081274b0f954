// The arguments and ranges of which the benchmarks' launches are made.

import { ARRAYS, bytesOf } from "../lib/native/index.js";
import type { NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { Random } from "../lib/random-kernel/random.js";

export type Shape = Pick<NativeLaunch, "global" | "local" | "args" | "shared">;
type Element = "float" | "double" | "uint" | "int" | "ushort" | "short" | "uchar";
type Filled = Extract<NativeArgument, { buffer: unknown }>;

/** Random contents repeat after so many elements. It is prime, so that it does not line up with rows. */
const PERIOD = 1_048_573;
const random = new Random(1);

export const zeros = (buffer: Element, length: number): Filled => ({ buffer, data: new ARRAYS[buffer](length) });

export function filled(buffer: Element, length: number, make: (index: number) => number): Filled {
  const { data } = zeros(buffer, length);
  for (let index = 0; index < length; index++) data[index] = make(index);
  return { buffer, data };
}

function repeating(buffer: Element, length: number, make: (index: number) => number): Filled {
  const whole = zeros(buffer, length);
  bytesOf(whole.data).fill(bytesOf(filled(buffer, Math.min(length, PERIOD), make).data));
  return whole;
}

export const floats = (length: number, low = 0.25, high = 1): Filled =>
  repeating("float", length, () => low + ((high - low) * random.below(1 << 16)) / (1 << 16));
export const doubles = (length: number): Filled => repeating("double", length, () => random.below(1 << 30) / 1e9);
export const words = (length: number, limit: number): Filled => repeating("uint", length, () => random.below(limit));
export const bytes = (length: number): Filled => repeating("uchar", length, () => random.below(256));
/** The bits of `half`s from 1 to 2. */
export const halves = (length: number): Filled => repeating("ushort", length, () => 0x3c00 + random.below(1024));
export const results = (length: number): Filled => zeros("float", length);

export const uint = (value: number): NativeArgument => ({ scalar: "uint", value });
export const int = (value: number): NativeArgument => ({ scalar: "int", value });
export const long = (value: number): NativeArgument => ({ scalar: "long", value });
export const float = (value: number): NativeArgument => ({ scalar: "float", value });
export const ints = (...values: number[]): NativeArgument[] => values.map(int);
export const vector = (element: string, ...value: number[]): NativeArgument => ({
  scalar: `${element}${value.length}`,
  value,
});

/** A square image or a cube, of floats or of bytes that stand for 0 to 1. */
export function image(order: "R" | "RGBA", size: number[], contents: (length: number) => Filled): NativeArgument {
  const { buffer, data } = contents(size.reduce((product, factor) => product * factor, order.length));
  return {
    image: size.length === 2 ? "2d" : "3d",
    size,
    order,
    type: buffer === "float" ? "FLOAT" : "UNORM_INT8",
    data,
  };
}

/** A sparse matrix with rows of 2 to 14 entries, in CSR form, and then the vector to multiply and that of the results. */
export function sparseProduct(rows: number): NativeArgument[] {
  const starts = filled("uint", rows + 1, (row) => 8 * row + random.below(7));
  return [starts, words(8 * rows + 8, rows), floats(8 * rows + 8), floats(rows), results(rows)];
}

export const line = (length: number, ...args: NativeArgument[]): Shape => ({ global: [length], local: [256], args });
export const square = (side: number, ...args: NativeArgument[]): Shape => ({
  global: [side, side],
  local: [32, 8],
  args,
});
