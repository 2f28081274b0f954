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

// On WebGPU the table and printf each take a buffer that belongs to the kernel.
const launchOf = (value) => ({
  source: `constant int table[4096] = { ${value}, 1, 2 };
    kernel void k(global int *out) {
      if (out[64]) printf("never");
      out[get_global_id(0)] = table[out[64]];
    }`,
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

test("an allocation that the simulator cannot make fails its commands, and the context goes on", async () => {
  const context = await createContext("nvidia-sm90");
  const [queue, data] = [context.createCommandQueue(), Int32Array.of(1)];
  // The model has room for it, and wasm has not.
  const huge = context.createBuffer(CL.MEM_READ_WRITE, 2 ** 33);
  const fill = queue.enqueueFillBuffer(huge, data, 0, 4);
  const pending = [fill.wait(), queue.enqueueReadBuffer(huge, true, 0, 4, data)];
  await Promise.all(pending.map((promise) => assert.rejects(promise, /cannot allocate 8589934592 bytes/)));
  assert.equal(fill.getInfo(CL.EVENT_COMMAND_EXECUTION_STATUS), CL.MEM_OBJECT_ALLOCATION_FAILURE);
  await queue.enqueueReadBuffer(context.createBuffer(CL.MEM_READ_WRITE, 4), true, 0, 4, data);
  assert.equal(data[0], 0);
});

/** What a fresh process prints for `script`, where each adapter has `requestDevice`, given as source. */
function withAdapter(requestDevice, script) {
  const source = `
    const gpu = { requestAdapter: async () => ({ features: new Set(), limits: {}, requestDevice: ${requestDevice} }) };
    Object.defineProperty(globalThis, "navigator", { value: { gpu } });
    const { run, webgpuStatus } = await import("clscope");
    const launch = ${JSON.stringify(launchOf(1))};
    ${script}`;
  return execFileSync(process.execPath, ["--input-type=module", "--eval", source], { encoding: "utf8" });
}

const deviceWith = (lost) => `({ features: new Set(), limits: {}, lost: ${lost} })`;
const LOST_DEVICE = deviceWith('Promise.resolve({ message: "blocked by policy" })');

for (const [fault, requestDevice] of [
  ["refuses a device", '() => Promise.reject(new Error("blocked by policy"))'],
  ["makes only lost devices", `async () => ${LOST_DEVICE}`],
]) {
  test(`an adapter that ${fault} gives its reason, and the simulator runs instead`, () => {
    const script = 'console.log((await run(launch)).device.id, await run(launch, { device: "webgpu" }).catch(String))';
    assert.match(withAdapter(requestDevice, script), /^simulator CL_DEVICE_NOT_AVAILABLE: .*blocked by policy/);
  });
}

test("an adapter that has expired is replaced at once", () => {
  const requestDevice = `async () => (++globalThis.requests === 1 ? ${LOST_DEVICE} : ${deviceWith("new Promise(() => {})")})`;
  const script = "globalThis.requests = 0; console.log((await webgpuStatus()).available, requests)";
  assert.equal(withAdapter(requestDevice, script), "true 2\n");
});
