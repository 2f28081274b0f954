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
    const found = ours.map((it) => [it.name, it.symbol, sizes(it), it.localMemory.static].join(" "));
    const expected = theirs.map((it) => [it.name, it.symbol, it.paramSizes, it.nvidia.sm90.shared].join(" "));
    assert.deepEqual(found.sort(), expected.sort(), id);
  }
});

test("register estimates are as near to nvcc's as docs/cuda.md says", (t) => {
  const errors = programs.map(({ ours, theirs }) =>
    ours.map(({ symbol, registers }) => {
      const real = theirs.find((kernel) => kernel.symbol === symbol).nvidia.sm90.registers;
      return Math.abs(registers.vector.value - real) / real;
    }),
  );
  const [byKernel, byProgram] = [median(errors.flat()), median(errors.map(median))];
  t.diagnostic(`median error: ${byKernel} of kernels, ${byProgram} of programs`);
  assert.ok(byKernel <= 0.2 && byProgram <= 0.2);
});
