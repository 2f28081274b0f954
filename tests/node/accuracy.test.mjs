// The shipped register estimate against the vendors' compilers, so that a change to the optimiser cannot spoil it
// unseen. These are the kernels that it was fitted on: docs/accuracy.md has the figures for others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspectProgram, programs, recorded } from "./support/corpus.mjs";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const share = (items, passes) => items.filter(passes).length / items.length;

/** Our report of each kernel that has a recorded answer, with that answer. */
async function compareWith(file, device, answerOf) {
  const pairs = [];
  for (const { id, kernels } of recorded(file)) {
    const report = await inspectProgram(id, device);
    for (const ours of report.kernels) {
      const theirs = kernels.find(({ name }) => name === ours.name);
      const truth = theirs && answerOf(theirs);
      if (truth?.vgprs)
        pairs.push({ estimate: ours.registers.vector, waves: ours.occupancy.llvmWavesPerSimd, info: ours.info, truth });
    }
  }
  assert.ok(pairs.length > 650, `only ${pairs.length} kernels`);
  return pairs;
}

function assertRegisters(pairs, mostError) {
  const error = median(pairs.map(({ estimate, truth }) => Math.abs(estimate.value - truth.vgprs) / truth.vgprs));
  const held = share(pairs, ({ estimate: { range }, truth }) => range[0] <= truth.vgprs && truth.vgprs <= range[1]);
  const ratio = median(pairs.map(({ estimate: { range } }) => range[1] / range[0]));
  assert.ok(error <= mostError && held >= 0.8 && ratio <= 1.8, JSON.stringify({ error, held, ratio }));
}

function assertInRange(pairs, query) {
  const missed = pairs.filter(({ info, truth }) => {
    const { value, range: [low, high] = [value, value] } = info[query];
    return truth.lds < low || truth.lds > high;
  });
  assert.deepEqual(
    missed.map(({ info, truth }) => [info.CL_KERNEL_FUNCTION_NAME.value, info[query], truth.lds]),
    [],
  );
}

for (const target of ["gfx906", "gfx1030", "gfx1100"]) {
  test(`registers, local memory and occupancy on ${target}`, async () => {
    const pairs = await compareWith("clang.jsonl", `amd-${target}`, (kernel) => kernel.amd[target]);
    assertRegisters(pairs, 0.12);
    assertInRange(pairs, "CL_KERNELINFO_USED_LDS_SIZE");
    if (target === "gfx906") {
      const limited = pairs.filter(({ truth }) => truth.occupancy < 10);
      assert.ok(share(limited, ({ waves, truth }) => Math.abs(waves - truth.occupancy) <= 1) >= 0.6);
    }
  });
}

test("registers and local memory on sm86", async () => {
  const answerOf = (kernel) => ({ vgprs: kernel.registers.sm86, lds: kernel.localMemSize });
  const pairs = await compareWith("nvidia.jsonl", "nvidia-sm86", answerOf);
  assertRegisters(pairs, 0.13);
  assertInRange(pairs, "CL_KERNEL_LOCAL_MEM_SIZE");
});

test("sub-group sizes on Xe-LP", async () => {
  const pairs = [];
  for (const { id, kernels } of recorded("ocloc-tgllp.jsonl").filter(({ id }) => programs.has(id))) {
    for (const ours of kernels.length > 0 ? (await inspectProgram(id, "intel-xe-lp")).kernels : []) {
      pairs.push([ours.subGroups.size.value, kernels.find(({ name }) => name === ours.name).intel.simd]);
    }
  }
  const right = share(pairs, ([ours, theirs]) => ours === theirs);
  assert.ok(pairs.length > 600 && right >= 0.92, `${right} of ${pairs.length}`);
});
