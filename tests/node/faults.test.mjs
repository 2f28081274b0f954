// Faults of the host, and memory over many cycles. CLSCOPE_CYCLES sets how many.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mock, test } from "node:test";
import { CL, createContext, inspect, openDevice, run } from "clscope";

const instantiations = mock.method(WebAssembly, "instantiate");

async function wasmBytes() {
  const instances = await Promise.all(instantiations.mock.calls.map(({ result }) => result));
  return instances.reduce((sum, { exports }) => sum + exports.memory.buffer.byteLength, 0);
}

const launchOf = (value) => ({
  source: `kernel void k(global int *out) { out[get_global_id(0)] = ${value}; }`,
  global: [64],
  args: [{ buffer: "int", length: 4096 }],
});

async function buildRunAndRelease(device, value) {
  const context = await createContext({ device });
  const [queue, buffer] = [context.createCommandQueue(), context.createBuffer(CL.MEM_READ_WRITE, 16384)];
  const program = context.createProgram(launchOf(value).source);
  await program.build();
  const [kernel, data] = [program.createKernel("k"), new Int32Array(1)];
  kernel.setArg(0, buffer);
  const events = [
    queue.enqueueNDRangeKernel(kernel, 1, null, [64]),
    await queue.enqueueReadBuffer(buffer, true, 0, 4, data),
  ];
  for (const object of [...events, kernel, program, buffer, queue, context]) object.release();
  assert.equal(data[0], value);
}

/** Gives a function for the bytes of the buffers that `device` has made from now on and not destroyed. */
function countBuffers(t, device) {
  const { createBuffer } = device;
  let bytes = 0;
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer.call(device, descriptor);
    bytes += descriptor.size;
    buffer.destroy = () => {
      delete buffer.destroy;
      bytes -= descriptor.size;
      buffer.destroy();
    };
    return buffer;
  };
  t.after(() => delete device.createBuffer);
  return () => bytes;
}

async function assertFlat(t, usualCycles, cycle, gpuBytes = () => 0) {
  const cycles = Number(process.env.CLSCOPE_CYCLES ?? usualCycles);
  const usage = [];
  for (let index = 1; index <= cycles; index++) {
    await cycle(index);
    // By then the caches are full.
    if (index === Math.ceil(cycles / 5) || index === cycles) usage.push({ wasm: await wasmBytes(), gpu: gpuBytes() });
  }
  t.diagnostic(`bytes after a fifth of ${cycles} cycles, and after all: ${JSON.stringify(usage)}`);
  assert.deepEqual(usage[1], usage[0]);
}

test("memory is flat over build, run and release on WebGPU", async (t) => {
  // The device is wrapped as it is first opened, so the count must start before that.
  const { create } = await import("webgpu");
  const gpu = create([]);
  const gpuDevice = await (await gpu.requestAdapter()).requestDevice();
  t.after(() => gpu && gpuDevice.destroy());
  const gpuBytes = countBuffers(t, gpuDevice);
  const [device] = (await createContext({ gpuDevice })).getInfo(CL.CONTEXT_DEVICES);
  await assertFlat(t, 200, (index) => buildRunAndRelease(device, index), gpuBytes);
  assert.ok(gpuBytes() > 0, "no buffer was counted");
});

test("memory is flat over inspect, run and release on the simulator", async (t) => {
  const profile = { version: 1, id: "mine", extends: "amd-gfx906" };
  await assertFlat(t, 500, async (index) => {
    await inspect(launchOf(index).source, { device: "amd-gfx906" });
    await run(launchOf(index), { device: profile });
    await assert.rejects(run(launchOf("oops"), { device: "simulator" }));
    await buildRunAndRelease("simulator", index);
  });
});

test("a trap rejects what is pending, old objects throw, and the next context works", async (t) => {
  const context = await createContext("simulator");
  const device = await openDevice("simulator");
  const waiting = context.createUserEvent().wait();
  const endless = { ...launchOf(0), source: "kernel void k(volatile global int *p) { while (!*p); }" };
  let running;
  await new Promise((onProgress) => (running = run(endless, { device, onProgress })));

  // The glue decodes each string that leaves wasm, so this throws through wasm's frames as a trap does.
  const trap = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  const trapped = { name: "CL_OUT_OF_HOST_MEMORY" };
  t.mock.method(TextDecoder.prototype, "decode", trap, { times: 1 });
  assert.throws(() => device.getInfo(CL.DEVICE_NAME), trapped);
  await Promise.all([waiting, running].map((pending) => assert.rejects(pending, trapped)));
  assert.throws(() => context.createCommandQueue(), trapped);
  await assert.rejects(createContext({ device }), trapped);
  for (const fresh of ["simulator", "webgpu"]) await buildRunAndRelease(fresh, 7);
});

test("an adapter that refuses a device gives its reason, and the simulator runs instead", () => {
  const script = `
    const requestDevice = () => Promise.reject(new Error("blocked by policy"));
    const gpu = { requestAdapter: async () => ({ features: new Set(), limits: {}, requestDevice }) };
    Object.defineProperty(globalThis, "navigator", { value: { gpu } });
    const { run } = await import("clscope");
    const launch = ${JSON.stringify(launchOf(1))};
    console.log((await run(launch)).device.id, await run(launch, { device: "webgpu" }).catch(String));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
  assert.match(printed, /^simulator CL_DEVICE_NOT_AVAILABLE: .*blocked by policy/);
});
