// The axes of the page's charts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";

const { Scale, widened } = await tsImport("../../pkg/src/element/parts/scale.ts", import.meta.url);
const ticks = (span, count) => new Scale(span, [0, 1]).ticks(count);

test("ticks are round, and lie within the span", () => {
  assert.deepEqual(ticks([0, 1], 3), [0, 0.5, 1]);
  assert.deepEqual(ticks([0, 0.3], 3), [0, 0.1, 0.2, 0.3]);
  assert.deepEqual(ticks([-7, 1023], 5), [0, 200, 400, 600, 800, 1000]);
  assert.deepEqual(ticks([0, 4e-30], 2), [0, 2e-30, 4e-30]);
  assert.deepEqual(ticks([5, 5], 3), [5]);
});

test("a span is widened to round ends, unless it has them", () => {
  assert.deepEqual(widened([-3, 97], 4), [-20, 100]);
  assert.deepEqual(widened([0, 0.6], 4), [0, 0.6]);
});

test("values go to pixels and back, and a lone value is in the middle", () => {
  const scale = new Scale([10, 20], [100, 0]);
  assert.deepEqual([scale.at(12), scale.valueAt(50)], [80, 15]);
  assert.equal(new Scale([5, 5], [0, 100]).at(5), 50);
});

test("the largest doubles have an axis too", () => {
  const scale = new Scale(widened([-Number.MAX_VALUE, Number.MAX_VALUE], 4), [0, 100]);
  assert.equal(scale.at(0), 50);
  assert.deepEqual(scale.ticks(3), [-1e308, 0, 1e308]);
});
