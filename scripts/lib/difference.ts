// Compares the outputs of two implementations, which may round differently.

import { bytesOf, type Elements } from "./native/index.js";

/** Relative to the value, or absolute for values below 1, since the inputs lie between 0 and 1. */
const TOLERANCE = 1e-4;
/** Below this, a "float" is more likely an integer in a buffer whose type was guessed. */
const LEAST_FLOAT = 2 ** -126;

function isClose(actual: number, expected: number, tolerance: number): boolean {
  if (actual === expected || (Number.isNaN(actual) && Number.isNaN(expected))) return true;
  if (Math.max(Math.abs(actual), Math.abs(expected)) < LEAST_FLOAT) return false;
  return Number.isFinite(expected) && Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
}

export interface Leeway {
  /** Integers may differ by its whole part. */
  tolerance?: number;
  /** The share of the elements that may differ by more. */
  strays?: number;
}

/** Describes the elements that differ, if any do. */
export function difference(actual: Elements, expected: Elements, leeway: Leeway = {}): string | undefined {
  if (bytesOf(actual).equals(bytesOf(expected))) return undefined;
  const { tolerance = TOLERANCE, strays = 0 } = leeway;
  const holdsFloats = expected instanceof Float32Array || expected instanceof Float64Array;
  const agrees = (ours: number | bigint | undefined, theirs: number | bigint | undefined): boolean =>
    holdsFloats
      ? isClose(Number(ours), Number(theirs), tolerance)
      : ours === theirs || (tolerance >= 1 && Math.abs(Number(ours) - Number(theirs)) <= tolerance);
  let [first, count] = [0, 0];
  for (let index = 0; index < expected.length; index++) {
    if (!agrees(actual[index], expected[index]) && count++ === 0) first = index;
  }
  if (count <= strays * expected.length) return undefined;
  return `${count} differ, first [${first}] = ${actual[first]}, expected ${expected[first]}`;
}
