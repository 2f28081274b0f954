// Compares the outputs of two implementations, which may round differently.

import type { Elements } from "./native/index.js";

/** Relative to the value, or absolute for values below 1, since the inputs lie between 0 and 1. */
const TOLERANCE = 1e-4;
/** Below this, a "float" is more likely an integer in a buffer whose type was guessed. */
const LEAST_FLOAT = 2 ** -126;

function isClose(actual: number, expected: number, tolerance: number): boolean {
  if (actual === expected || (Number.isNaN(actual) && Number.isNaN(expected))) return true;
  if (Math.max(Math.abs(actual), Math.abs(expected)) < LEAST_FLOAT) return false;
  return Number.isFinite(expected) && Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
}

/** Describes the elements that differ, if any do. Integers must be equal. */
export function difference(actual: Elements, expected: Elements, tolerance = TOLERANCE): string | undefined {
  const holdsFloats = expected instanceof Float32Array || expected instanceof Float64Array;
  const differs = (index: number): boolean =>
    holdsFloats
      ? !isClose(Number(actual[index]), Number(expected[index]), tolerance)
      : actual[index] !== expected[index];
  let [first, count] = [0, 0];
  for (let index = 0; index < expected.length; index++) if (differs(index) && count++ === 0) first = index;
  return count ? `${count} differ, first [${first}] = ${actual[first]}, expected ${expected[first]}` : undefined;
}
