// Which access of a trace is pictured until the reader chooses one.

import type { AccessTrace } from "../../index.js";

const waste = ({ cost, idealCost }: AccessTrace): number => cost / Math.max(1, idealCost);

/**
 * The most wasteful of those that `wanted` describes, or else of all. Each of its words is a line's number, a kind such
 * as `read`, or a variable's name.
 */
export function picturedAccess(accesses: AccessTrace[], wanted = ""): AccessTrace | undefined {
  const words = wanted.split(/\s+/).filter(Boolean);
  const fits = ({ line, kind, name }: AccessTrace): boolean =>
    words.every((word) => [String(line), kind, name].includes(word));
  const byWaste = accesses.toSorted((a, b) => waste(b) - waste(a));
  return byWaste.find(fits) ?? byWaste[0];
}
