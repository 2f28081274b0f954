// The kernels of tests/wgsl_out/kernels, which are hard to translate, give on WebGPU what they give elsewhere.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { CL, createContext, exportProfile, inspect, run } from "clscope";
import { tsImport } from "tsx/esm/api";
import { create } from "webgpu";

const { NativeRunner } = await tsImport("../../scripts/lib/native/index.ts", import.meta.url);
const { Random } = await tsImport("../../scripts/lib/random-kernel/random.ts", import.meta.url);
const pocl = new NativeRunner();
after(() => pocl.close());
// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);

/** PoCL 3.1 has neither sub-groups nor work-group functions, so the simulator judges these. */
const COLLECTIVES = "collectives.cl";
const BOUNDARIES = [0, 1, 2, 0x7f, 0x8080, 0x7fffffff, 0x80000000, 0xffffffff];
const random = new Random(1);
const input = Uint32Array.from({ length: 1024 }, (_, index) => BOUNDARIES[index] ?? random.word());

const folder = new URL("../wgsl_out/kernels/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");

async function launchesOf(file, options) {
  const source = read(file).replace('#include "prelude.h"', () => read("prelude.h"));
  const { kernels, diagnostics } = await inspect(source, { options, device: "webgpu-baseline" });
  assert.ok(kernels.length > 0, diagnostics[0]?.message);
  const args = [new Uint32Array(2048), input].map((data) => ({ buffer: "uint", data }));
  return kernels.map(({ name }) => ({ version: 1, source, options, kernel: name, global: [64], local: [16], args }));
}

async function assertAgree(ours, theirs) {
  const [actual, expected] = [await ours, await theirs()].map(({ args }) => args[0].data);
  assert.ok(expected.some(Boolean), "the kernel writes nothing");
  const at = expected.findIndex((word, index) => word !== actual[index]);
  assert.equal(actual[at], expected[at], `OUT(${at % 32}) of work-item ${at >> 5}: ${actual[at]}, not ${expected[at]}`);
}

for (const file of readdirSync(folder).filter((name) => name.endsWith(".cl") && name !== COLLECTIVES)) {
  for (const launch of await launchesOf(file, "-w")) {
    test(`${file}: ${launch.kernel}`, () => assertAgree(run(launch, { device: "webgpu" }), () => pocl.run(launch)));
  }
}

const withoutFeatures = await createContext({ gpuDevice: await (await gpu.requestAdapter()).requestDevice() });
const [plainDevice] = withoutFeatures.getInfo(CL.CONTEXT_DEVICES);
const modelOfLive = await exportProfile("webgpu");

for (const launch of await launchesOf(COLLECTIVES, "-cl-std=CL3.0")) {
  test(`${launch.kernel} with WebGPU's sub-groups`, () =>
    assertAgree(run(launch, { device: "webgpu" }), () => run(launch, { device: modelOfLive })));
  // A full sub-group of 32 and a partial one.
  const uneven = { ...launch, global: [48], local: [48] };
  test(`${launch.kernel} without them`, () =>
    assertAgree(run(uneven, { device: plainDevice }), () => run(uneven, { device: "webgpu-baseline" })));
}

/** An adapter that picks a size for each shader, as Chrome's do on Windows, and one that has no sub-groups. */
async function deviceReporting(range, requiredFeatures) {
  const gpuDevice = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures });
  Object.defineProperty(gpuDevice, "adapterInfo", { value: { subgroupMinSize: range[0], subgroupMaxSize: range[1] } });
  return (await createContext({ gpuDevice })).getInfo(CL.CONTEXT_DEVICES)[0];
}

const ranging = await deviceReporting([4, 128], ["subgroups"]);
const requiring = (launch, size) => {
  const source = launch.source.replace("kernel void", `__attribute__((intel_reqd_sub_group_size(${size}))) $&`);
  return { ...launch, source };
};

for (const launch of await launchesOf(COLLECTIVES, "-cl-std=CL3.0")) {
  // No adapter has sub-groups of 2, so each of its own is cut into several.
  for (const [size, ours] of [
    [4, launch],
    [2, requiring(launch, 2)],
  ]) {
    test(`${launch.kernel} in sub-groups of ${size}, on an adapter with a range of sizes`, async () => {
      const result = run(ours, { device: ranging });
      await assertAgree(result, () => run(requiring(launch, size), { device: "simulator" }));
      assert.deepEqual((await result).diagnostics, []);
    });
  }
}

test("emulated sub-groups are mentioned at their first use", async () => {
  const launch = {
    source: "kernel void k(global int *x) {\n  x[get_global_id(0)] = sub_group_reduce_add(1);\n}",
    options: "-cl-std=CL3.0",
    global: [64],
    local: [64],
    args: [{ buffer: "int", length: 64 }],
  };
  for (const [device, emulated] of [
    [ranging, requiring(launch, 32)],
    [plainDevice, launch],
  ]) {
    const { args, diagnostics } = await run(emulated, { device });
    assert.deepEqual([...args[0].data], Array(64).fill(32));
    assert.deepEqual(
      diagnostics.map(({ line, message }) => [line, /emulated in local memory/.test(message)]),
      [[2, true]],
    );
  }
});
