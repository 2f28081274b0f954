// Samples of the checks of translation and of the simulator against the corpora.
// docs/contributing/outside-suites.md has the figures of whole runs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const runner = fileURLToPath(new URL("../../scripts/run.js", import.meta.url));

function summaryOf(...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [runner, ...words], { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

test("Tint accepts the translation of every fifth kernel", () => {
  assert.ok(summaryOf("tint", "--every", "5").accepted > 100);
});

test("Tint accepts the translations of some CUDA programs", () => {
  assert.ok(summaryOf("tint", "--cuda", "--only", "nabu/proj|candle.*/affine|mmcv/nms").accepted > 10);
});

for (const [device, every] of [
  ["simulator", "9"],
  ["webgpu", "23"],
]) {
  test(`CUDA kernels give on ${device} what nvcc's build gave on a GPU`, () => {
    const { corpus, textures } = summaryOf("corpus-nvcc", "--device", device, "--every", every);
    for (const { identical, close, refused } of [corpus, textures]) assert.ok(identical + close > refused);
  });
}

test("kernels of different packages agree with PoCL", () => {
  assert.equal(summaryOf("corpus-pocl", "--count", "6").compared, 6);
});

test("WGSL kernels of different packages agree with Dawn", () => {
  assert.ok(summaryOf("corpus-dawn", "--only", "numr/matmul$|vello_shaders/binning").identical >= 5);
});
