// A short record of a buffer, against which another can be compared within a tolerance.
//
// Integers, infinities and NaNs must match exactly, and go into a hash. The other floats are cut into chunks, and each
// chunk is recorded as its norm and as a sum with random weights. Two sums then differ by about the norm of the error, so
// the tolerance bounds the root mean square of the error, relative to that of the chunk's values.

import { createHash } from "node:crypto";
import { Random } from "../random-kernel/random.js";
import { narrowFloat, type Item, type Numeric, type Slot } from "./numbers.js";

export interface Digest {
  /** Of all numbers. */
  hash: string;
  /** Present if the kernel changed floats. */
  floats?: { format: Format; exactHash: string; sums: number[]; norms: number[] };
}

/** nvcc fuses `a * b + c` and has its own math functions, so results differ by some roundings of each format. */
export const TOLERANCES = { double: 1e-11, float: 1e-4, half: 1e-3, bfloat16: 8e-3, fp8: 6e-2 };
export type Format = keyof typeof TOLERANCES;

const CHUNKS = 8;

function formatOf({ element, name }: Slot): Format | undefined {
  if (name.includes("bfloat16")) return "bfloat16";
  return /fp8_e/.test(name) ? "fp8" : element in TOLERANCES ? (element as Format) : undefined;
}

/** The value of each finite float, and `undefined` for every other number. */
export function finiteFloats(numbers: readonly Numeric[], { slots }: Item): (number | undefined)[] {
  return numbers.map((number, index) => {
    const [slot, bits] = [slots[index % slots.length]!, Number(number)];
    const format = formatOf(slot);
    const exponentBits = format === "bfloat16" ? 8 : slot.name.includes("e5m2") ? 5 : 4;
    const asBits = format === "bfloat16" || format === "fp8";
    const value = asBits ? narrowFloat(bits, exponentBits, (format === "fp8" ? 7 : 15) - exponentBits) : bits;
    return format && Number.isFinite(value) ? value : undefined;
  });
}

const hashOf = (values: readonly unknown[]): string =>
  createHash("sha256").update(values.join()).digest("hex").slice(0, 12);

export function digestOf(numbers: readonly Numeric[], item: Item, isChanged: boolean): Digest {
  const format = item.slots.map(formatOf).find(Boolean);
  if (!format || !isChanged) return { hash: hashOf(numbers) };
  const [floats, random] = [finiteFloats(numbers, item), new Random(1)];
  const [sums, norms] = [Array<number>(CHUNKS).fill(0), Array<number>(CHUNKS).fill(0)];
  floats.forEach((value = 0, index) => {
    const [chunk, weight] = [Math.floor((index * CHUNKS) / floats.length), random.word() / 2 ** 31 - 1];
    sums[chunk]! += (weight + 0.5 * Math.sign(weight)) * value;
    norms[chunk] = Math.hypot(norms[chunk]!, value);
  });
  const rounded = (values: number[], digits: number) => values.map((value) => Number(value.toPrecision(digits)));
  const exactHash = hashOf(numbers.map((number, index) => (floats[index] === undefined ? number : "")));
  return {
    hash: hashOf(numbers),
    floats: { format, exactHash, sums: rounded(sums, format === "double" ? 15 : 7), norms: rounded(norms, 2) },
  };
}

/** The error as a share of the tolerance: 0 if all numbers are the same, and above 1 if they disagree. */
export function errorOf(numbers: readonly Numeric[], item: Item, expected: Digest, leastTolerance = 0): number {
  const actual = digestOf(numbers, item, expected.floats !== undefined);
  if (actual.hash === expected.hash) return 0;
  if (!expected.floats || actual.floats?.exactHash !== expected.floats.exactHash) return Infinity;
  const { format, sums, norms } = expected.floats;
  const errors = actual.floats.sums.map((sum, chunk) => Math.abs(sum - sums[chunk]!) / norms[chunk]! || 0);
  return Math.max(...errors, Number.MIN_VALUE) / Math.max(TOLERANCES[format], leastTolerance);
}
