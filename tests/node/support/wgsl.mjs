// Helpers for the tests that run WGSL.

import assert from "node:assert/strict";
import { CL, createContext, run } from "clscope";
import { create } from "webgpu";

// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);
const adapter = await gpu.requestAdapter();
const gpuDevice = await adapter.requestDevice({
  requiredFeatures: adapter.features.has("subgroups") ? ["subgroups"] : [],
});
export const [deviceWithoutHalves] = (await createContext({ gpuDevice })).getInfo(CL.CONTEXT_DEVICES);

/** Runs a launch on WebGPU through the IR, by asking for a feature that the device lacks. */
export async function translated(launch) {
  const result = await run({ ...launch, source: `enable f16; ${launch.source}` }, { device: deviceWithoutHalves });
  const warning = result.diagnostics.find(({ severity }) => severity === "warning");
  assert.match(warning?.message, /as a translation.*shader-f16/);
  return result;
}

/** `tolerance` is relative above 1. */
export function assertClose(actual, expected, tolerance) {
  const isWrong = (value, index) => !(Math.abs(actual[index] - value) <= tolerance * Math.max(1, Math.abs(value)));
  const wrong = [...expected].flatMap((value, index) =>
    isWrong(value, index) ? [`[${index}] is ${actual[index]}, not ${value}`] : [],
  );
  assert.deepEqual(wrong.slice(0, 10), []);
}
