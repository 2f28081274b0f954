// WGSL runs as written on WebGPU, and through the IR on the simulator. Tint is the judge of the second, and
// of the translation that an adapter gets if it lacks a feature.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { run } from "clscope";
import { assertClose, translated } from "./support/wgsl.mjs";

const folder = new URL("../fixtures/wgsl/", import.meta.url);
const INVOCATIONS = 16;
const WORDS_EACH = 128;
/** WGSL allows `sin` and its kin an error of 2^-11. */
const TOLERANCE = 2e-3;
const input = [
  0, 1, 2, 31, 32, 33, 255, 0x1234_5678, 0x7fff_ffff, 0x8000_0000, 0x8000_0001, 0xdead_beef, 0xffff_0000, 0xffff_fff9,
  0xffff_ffff, 77,
];

for (const name of readdirSync(folder)) {
  test(`${name} gives on the simulator and in a translation what it gives on WebGPU`, async () => {
    const source = readFileSync(new URL(name, folder), "utf8");
    const buffer = source.includes("output: array<f32>") ? "float" : "uint";
    const args = [
      { buffer: "uint", data: input },
      { buffer, length: INVOCATIONS * WORDS_EACH, fill: "iota" },
    ];
    const launch = { version: 1, source, kernel: "main", global: [INVOCATIONS], args };
    const expected = (await run(launch, { device: "webgpu" })).args[1].data;
    const actual = (await run(launch, { device: "simulator" })).args[1].data;

    assert.ok(expected.filter((value, index) => value !== index).length >= INVOCATIONS);
    assertClose(actual, expected, buffer === "float" ? TOLERANCE : 0);
    assertClose((await translated(launch)).args[1].data, expected, buffer === "float" ? TOLERANCE : 0);
  });
}
