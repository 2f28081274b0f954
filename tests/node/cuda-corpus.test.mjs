// Real CUDA programs, against nvcc's answers.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { fileReader, inspect } from "clscope";
import { tsImport } from "tsx/esm/api";

const { corpusFixtures, fetchCudaCorpus } = await tsImport("../../scripts/lib/corpus.ts", import.meta.url);
const lines = fs.readFileSync(`${corpusFixtures}/nvcc.jsonl`, "utf8").trim().split("\n");
const answers = new Map(lines.map((line) => JSON.parse(line)).map(({ id, kernels }) => [id, kernels]));

const programs = [];
for (const { id, path, options, instantiate } of await fetchCudaCorpus()) {
  const choices = { device: "nvidia-sm90", fileName: path, options, instantiate, readFile: fileReader(fs) };
  programs.push({ id, ours: (await inspect(fs.readFileSync(path), choices)).kernels, theirs: answers.get(id) });
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

test("kernels have nvcc's names, symbols, parameter sizes and shared bytes", () => {
  const sizes = ({ argLayouts }) => argLayouts.map(({ kind, size }) => (kind === "value" ? size : 8));
  for (const { id, ours, theirs } of programs) {
    // Where nvcc puts a hash of the file in a kernel's names, we give no symbol.
    const ourNames = ({ name, symbol }) => symbol && [name, symbol];
    const theirNames = ({ name, symbol }) => (symbol.includes("_INTERNAL_") ? undefined : [name, symbol]);
    const found = ours.map((it) => [ourNames(it), sizes(it), it.localMemory.static].join(" "));
    const expected = theirs.map((it) => [theirNames(it), it.paramSizes, it.nvidia.sm90.shared].join(" "));
    assert.deepEqual(found.sort(), expected.sort(), id);
  }
});

test("registers are near nvcc's, and four ranges in five hold its count", () => {
  const pairs = programs.flatMap(({ ours, theirs }) =>
    ours
      .filter(({ symbol, registers }) => symbol && registers)
      .map(({ symbol, registers }) => [
        registers.vector,
        theirs.find((it) => it.symbol === symbol).nvidia.sm90.registers,
      ]),
  );
  const errors = pairs.map(([{ value }, real]) => Math.abs(value - real) / real);
  assert.ok(median(errors) <= 0.13, `median error: ${median(errors)} of ${pairs.length} kernels`);
  const held = pairs.filter(([{ value, range = [value, value] }, real]) => range[0] <= real && real <= range[1]);
  assert.ok(held.length >= 0.8 * pairs.length, `${held.length} of ${pairs.length}`);
});
