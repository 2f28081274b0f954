// What earlier releases wrote still opens.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CL, createContext, importProfile, inspect, run } from "clscope";

const stored = (name) => readFileSync(new URL(`../fixtures/stored/v1/${name}`, import.meta.url));
const RESULT = [1103, 1106, 1109, 1112];

test("a launch of version 1", async () => {
  const { args } = await run(stored("launch.json"), { device: "simulator" });
  assert.deepEqual([...args[0].data], RESULT);
});

test("profiles of version 1", async () => {
  for (const [name, limit] of [
    ["profile.json", 65536],
    ["profile-patch.json", 16384],
  ]) {
    const device = await importProfile(stored(name));
    const { kernels } = await inspect("kernel void k(void) {}", { device, local: [256], registers: { vector: 40 } });
    const [{ localMemory, subGroups, occupancy }] = kernels;
    // 256 registers for each lane hold 6 waves of 40, out of 10 slots.
    assert.deepEqual([localMemory.limit, subGroups.count.value, occupancy.fraction], [limit, 4, 0.6]);
  }
});

test("a program binary of version 1", async () => {
  const context = await createContext("simulator");
  const program = context.createProgramWithBinary(context.getInfo(CL.CONTEXT_DEVICES), [stored("program.bin")]);
  await program.build();
  const [kernel, queue, data] = [
    program.createKernel("scale"),
    context.createCommandQueue(),
    Int32Array.of(1, 2, 3, 4),
  ];
  const buffer = context.createBuffer(0, data.byteLength, data);
  [buffer, 3, { local: 16 }].forEach((value, index) => kernel.setArg(index, value));
  queue.enqueueNDRangeKernel(kernel, 1, null, [4]);
  await queue.enqueueReadBuffer(buffer, true, 0, data.byteLength, data);
  assert.deepEqual([...data], RESULT);
});
