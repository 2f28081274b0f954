// Runs launches on the simulator's two engines: the interpreter, and the code that it compiles.

import assert from "node:assert/strict";
import { run } from "clscope";

/** How many kernels have been compiled. Only their modules import `env`. */
export const compiled = { count: 0 };
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, [module, imports]) {
    const instance = new Instance(module, imports);
    if (imports?.env) compiled.count++;
    return instance;
  },
});

/** `engine` is `interpreted`, `compiled`, or empty to leave the choice to the simulator. */
export async function on(engine, work) {
  process.env.CLSCOPE_SIMULATOR = engine;
  try {
    return await work();
  } finally {
    delete process.env.CLSCOPE_SIMULATOR;
  }
}

/** All that a launch gives but its times. Buffers are bytes, so that NaNs and signed zeros count. */
async function outcome(launch, device) {
  try {
    const { args, printf, diagnostics } = await run(launch, { device });
    const bytes = ({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("hex");
    return { buffers: Object.values(args).map((it) => it?.data && bytes(it)), printf, diagnostics, args };
  } catch (error) {
    return { error: error.message };
  }
}

/** Asserts that a launch is compiled, and gives what it gives when interpreted. Returns that. */
export async function agreed(launch, { device = "simulator", engine = "compiled", fails = false } = {}) {
  const before = compiled.count;
  const expected = await on("interpreted", () => outcome(launch, device));
  assert.equal(compiled.count, before);
  assert.equal("error" in expected, fails, expected.error);
  const { args, ...actual } = await on(engine, () => outcome(launch, device));
  const context = `${launch.source.slice(0, 2000)}\nwith local size ${launch.local}`;
  actual.buffers?.forEach((hex, index) => {
    const at = [...(hex ?? "")].findIndex((digit, at) => digit !== expected.buffers[index][at]) & ~7;
    const around = (text) => text.slice(at, at + 16);
    if (at >= 0)
      assert.fail(`byte ${at / 2} of ${index}: ${around(hex)}, not ${around(expected.buffers[index])}\n${context}`);
  });
  assert.deepEqual({ ...actual, args: undefined }, { ...expected, args: undefined });
  assert.ok(compiled.count > before, `not compiled: ${context}`);
  return { ...actual, args };
}
