// Suggests launches for the kernels in tests/fixtures/suggest, and runs them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { check, run, suggestLaunch } from "clscope";

export const fixture = (name) => readFileSync(new URL(`../../fixtures/suggest/${name}`, import.meta.url), "utf8");

export function suggest(file, kernel, options = {}) {
  return suggestLaunch(fixture(file), { fileName: file, kernel, device: "simulator", ...options });
}

const dataOf = ({ args }) => Object.fromEntries(Object.entries(args).map(([name, buffer]) => [name, buffer?.data]));

/** The buffers before and after a launch, by name. */
export async function beforeAndAfter(launch, device = "simulator") {
  const before = await run({ ...launch, repeat: 0 }, { device: "simulator" });
  return [dataOf(before), dataOf(await run(launch, { device }))];
}

/** The kinds of fault that `check` finds. */
export async function faults(launch) {
  const { findings } = await check(launch);
  return [...new Set(findings.filter(({ severity }) => severity === "error").map(({ kind }) => kind))];
}

export function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  const wrong = expected.findIndex(
    (value, index) => !(Math.abs(actual[index] - value) <= 1e-4 * Math.abs(value) + 1e-6),
  );
  assert.equal(wrong, -1, `element ${wrong} is ${actual[wrong]}, not ${expected[wrong]}`);
}

/** The product of two matrices that are stored row by row, where `a` has `inner` columns. */
export function product(a, b, inner) {
  const [rows, columns] = [a.length / inner, b.length / inner];
  return Array.from({ length: rows * columns }, (_, index) => {
    let sum = 0;
    for (let k = 0; k < inner; k++)
      sum += a[Math.floor(index / columns) * inner + k] * b[k * columns + (index % columns)];
    return sum;
  });
}
