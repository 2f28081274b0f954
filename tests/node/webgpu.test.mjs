// The WebGPU back end: what WebGPU cannot do directly, what is cached or batched, and how its failures arrive.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, createContext, run } from "clscope";
import { create, globals } from "webgpu";
import { exhaustOnce } from "./support/out-of-memory.mjs";

const { GPUBufferUsage: USAGE } = globals;
// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);
const ownDevice = async (wanted, adapter) => (await gpu.requestAdapter(adapter)).requestDevice(wanted);

const ADD = "kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }";

async function open(options, source = ADD, queueProperties = 0) {
  const context = await createContext(options);
  const program = context.createProgram(source);
  await program.build();
  const queue = context.createCommandQueue(null, queueProperties);
  const [kernel] = program.createKernelsInProgram();
  return {
    context,
    queue,
    buffer: (size) => context.createBuffer(CL.MEM_READ_WRITE, size),
    launch(args, global, local) {
      args.forEach((value, index) => kernel.setArg(index, value));
      return queue.enqueueNDRangeKernel(kernel, global.length, null, global, local);
    },
    async read(buffer, Type = Int32Array) {
      const data = new Type(buffer.getInfo(CL.MEM_SIZE) / Type.BYTES_PER_ELEMENT);
      await queue.enqueueReadBuffer(buffer, true, 0, data.byteLength, data);
      return [...data];
    },
  };
}

/** Gives whole numbers below a bound, the same ones on each run. */
function seeded(state) {
  return (bound) => (state = (state * 48271) % 2147483647) % bound;
}

test("transfers at any byte act as they do on arrays", async () => {
  const { queue, buffer, read } = await open({ device: "webgpu" });
  const SIZE = 203;
  const below = seeded(1);
  const memories = [0, 1].map(() => ({ buffer: buffer(SIZE), model: new Uint8Array(SIZE) }));
  const bytes = (length) => Uint8Array.from({ length }, () => below(256));
  const reads = [];
  const ACTIONS = [
    function write({ buffer, model }, _, offset, size) {
      const data = bytes(size);
      queue.enqueueWriteBuffer(buffer, false, offset, size, data);
      model.set(data, offset);
    },
    function readBack({ buffer, model }, _, offset, size) {
      reads.push([new Uint8Array(size), model.slice(offset, offset + size)]);
      queue.enqueueReadBuffer(buffer, false, offset, size, reads.at(-1)[0]);
    },
    function copy(source, target, offset, size) {
      const to = below(SIZE - size + 1);
      if (source === target && Math.abs(to - offset) < size) return;
      queue.enqueueCopyBuffer(source.buffer, target.buffer, offset, to, size);
      target.model.set(source.model.slice(offset, offset + size), to);
    },
    function fill({ buffer, model }, _, offset, size) {
      const pattern = below(3) ? bytes(1 << below(4)) : new Uint8Array(4);
      const [start, length] = [offset, size].map((count) => count - (count % pattern.length));
      if (length) queue.enqueueFillBuffer(buffer, pattern, start, length);
      for (let at = 0; at < length; at++) model[start + at] = pattern[at % pattern.length];
    },
    function copyRows(source, target, offset) {
      const [from, to, width] = [offset % 50, below(50), 1 + below(9)];
      if (source === target) return;
      queue.enqueueCopyBufferRect(source.buffer, target.buffer, [from, 0, 0], [to, 0, 0], [width, 3, 2], 11, 44, 9, 45);
      for (const [row, slice] of [0, 1, 2, 3, 4, 5].map((index) => [index % 3, Math.floor(index / 3)])) {
        target.model.set(
          source.model.subarray(from + row * 11 + slice * 44).slice(0, width),
          to + row * 9 + slice * 45,
        );
      }
    },
  ];
  for (let step = 0; step < 400; step++) {
    const unit = below(2) ? 4 : 1;
    const offset = unit * below(Math.floor(SIZE / unit));
    const size = Math.min(unit * (1 + below(40)), SIZE - offset);
    ACTIONS[below(ACTIONS.length)](memories[below(2)], memories[below(2)], offset, size);
  }
  for (const { buffer, model } of memories) assert.deepEqual(await read(buffer, Uint8Array), [...model]);
  for (const [actual, expected] of reads) assert.deepEqual(actual, expected);
});

test("many launches share a pipeline and few submissions, and each has its own arguments", async (t) => {
  const gpuDevice = await ownDevice();
  const pipelines = t.mock.method(gpuDevice, "createComputePipeline");
  const submissions = t.mock.method(globals.GPUQueue.prototype, "submit");
  const { buffer, launch, read } = await open({ gpuDevice });
  const data = buffer(8);
  for (let amount = 1; amount <= 1500; amount++) launch([data, amount], [2], [2]);
  assert.deepEqual(await read(data), [1125750, 1125750]);
  assert.equal(pipelines.mock.callCount(), 1);
  // One for each 256, so that the GPU starts early.
  assert.ok([6, 7, 8].includes(submissions.mock.callCount()), `${submissions.mock.callCount()} submissions`);
  launch([data, 1], [2], [1]);
  assert.deepEqual(await read(data), [1125751, 1125751]);
  assert.equal(pipelines.mock.callCount(), 2);
});

test("a write between launches takes effect between them", async () => {
  const { queue, buffer, launch, read } = await open({ device: "webgpu" });
  const data = buffer(8);
  launch([data, 1], [2]);
  queue.enqueueWriteBuffer(data, false, 4, 4, Int32Array.of(50));
  launch([data, 100], [2]);
  assert.deepEqual(await read(data), [101, 150]);
});

test("buffers are shared with the application in both directions", async () => {
  const gpuDevice = await ownDevice();
  const { context, queue, buffer, launch, read } = await open({ gpuDevice });
  const theirs = gpuDevice.createBuffer({ size: 16, usage: USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST });
  gpuDevice.queue.writeBuffer(theirs, 0, Int32Array.of(1, 2, 3, 4));
  const [imported, ours] = [context.createFromGPUBuffer(CL.MEM_READ_WRITE, theirs), buffer(16)];
  const exported = ours.getGPUBuffer();
  launch([imported, 10], [4]);
  imported.release();
  await queue.finish();
  const encoder = gpuDevice.createCommandEncoder();
  encoder.copyBufferToBuffer(theirs, 0, exported, 0, 16);
  gpuDevice.queue.submit([encoder.finish()]);
  assert.deepEqual(await read(ours), [11, 12, 13, 14]);
});

test("commands on two wrappers of one GPUBuffer keep their order", async () => {
  const { context, queue, buffer, launch, read } = await open({ gpuDevice: await ownDevice() });
  const first = buffer(16);
  const second = context.createFromGPUBuffer(CL.MEM_READ_WRITE, first.getGPUBuffer());
  await launch([second, 1], [4], [4]).wait();
  launch([second, 1], [4], [4]);
  queue.enqueueWriteBuffer(first, false, 0, 4, Int32Array.of(50));
  assert.deepEqual(await read(second), [50, 2, 2, 2]);
});

test("without timestamps, each launch of a batch has a share of its time", async () => {
  const { queue, buffer, launch } = await open({ gpuDevice: await ownDevice() }, ADD, CL.QUEUE_PROFILING_ENABLE);
  const data = buffer(4);
  const events = [1, 2, 3].map((amount) => launch([data, amount], [1]));
  await queue.finish();
  const time = (event) =>
    event.getProfilingInfo(CL.PROFILING_COMMAND_END) - event.getProfilingInfo(CL.PROFILING_COMMAND_START);
  assert.ok(time(events[0]) > 0);
  assert.equal(new Set(events.map(time)).size, 1);
});

test("another device's buffer fails its own commands only", async () => {
  const { context, buffer, read } = await open({ gpuDevice: await ownDevice() });
  const usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
  const foreign = context.createFromGPUBuffer(CL.MEM_READ_WRITE, (await ownDevice()).createBuffer({ size: 16, usage }));
  await assert.rejects(read(foreign), /WebGPU refused the shared buffer/);
  assert.deepEqual(await read(buffer(4)), [0]);
});

test("what only WebGPU refuses is an error with its reason", async () => {
  const launch = (source, args) => run({ version: 1, source, kernel: "main", global: [4], args }, { device: "webgpu" });
  const tooSmall = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 64>;
    @compute @workgroup_size(4) fn main() { data[0] = 1; }`;
  await assert.rejects(launch(tooSmall, [{ buffer: "uint", length: 4 }]), /too small|at least 256/);
  const divergent = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(4) fn main() {
      for (var i = 0u; i < data[0]; i++) { workgroupBarrier(); }
    }`;
  await assert.rejects(launch(divergent, [{ buffer: "uint", length: 4 }]), ({ message, diagnostics }) => {
    assert.match(message, /uniform control flow/);
    return diagnostics[0].line === 3;
  });
});

test("a lost device fails what is pending and what follows, and the next context gets a new one", async () => {
  const { context, buffer, launch, read } = await open({ device: "webgpu" });
  const [{ gpuDevice }] = context.getInfo(CL.CONTEXT_DEVICES);
  const data = buffer(4);
  launch([data, 1], [1]);
  assert.deepEqual(await read(data), [1]);
  const event = launch([data, 1], [1]);
  const called = new Promise((resolve) => event.setCallback(CL.COMPLETE, resolve));
  const pending = [read(data), event.wait()];
  gpuDevice.destroy();
  await Promise.all(pending.map((promise) => assert.rejects(promise, /device was lost/)));
  await called;
  assert.equal(event.getInfo(CL.EVENT_COMMAND_EXECUTION_STATUS), CL.OUT_OF_RESOURCES);
  await gpuDevice.lost;
  await assert.rejects(read(data), /device was lost/);

  const next = await open({ device: "webgpu" });
  const fresh = next.buffer(4);
  next.launch([fresh, 7], [1]);
  assert.deepEqual(await next.read(fresh), [7]);
});

test("WGSL binds a sub-buffer at any offset that OpenCL allows", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @group(0) @binding(1) var<uniform> step: u32;
    @compute @workgroup_size(1) fn main() { out[1] += step * arrayLength(&out); }`;
  const { context, queue, buffer, launch, read } = await open({ gpuDevice: await ownDevice() }, source);
  const origin = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const [data, steps] = [buffer(2 * origin), buffer(2 * origin)];
  queue.enqueueFillBuffer(data, Int32Array.of(1), 0, 2 * origin);
  queue.enqueueWriteBuffer(steps, false, origin, 4, Int32Array.of(10));
  const args = [data.createSubBuffer(0, origin, 12), steps.createSubBuffer(0, origin, 4)];
  launch(args, [1]);
  launch(args, [1]);
  const ones = Array(origin / 2).fill(1);
  assert.deepEqual(await read(data), ones.with(origin / 4 + 1, 61));
});

test("arguments past the largest uniform binding fail their launch alone", async () => {
  const source = "typedef struct { int x[20000]; } S; kernel void k(global int *p, S s) { *p = s.x[*p]; }";
  const { queue, buffer, launch, read } = await open({ gpuDevice: await ownDevice() }, source);
  const data = buffer(4);
  const event = launch([data, new Int32Array(20000)], [1]);
  queue.enqueueFillBuffer(data, Int32Array.of(5), 0, 4);
  await assert.rejects(event.wait(), /80000 bytes.*room for 65536/);
  assert.deepEqual(await read(data), [5]);
});

test("a device's own limits are reported and kept, also in compatibility mode", async () => {
  for (const featureLevel of ["core", "compatibility"]) {
    const gpuDevice = await ownDevice({}, { featureLevel });
    const { context, buffer, launch, read } = await open({ gpuDevice });
    const size = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MAX_WORK_GROUP_SIZE);
    assert.equal(size, gpuDevice.limits.maxComputeInvocationsPerWorkgroup);
    const data = buffer(4 * size);
    assert.throws(() => launch([data, 1], [2 * size], [2 * size]), { name: "CL_INVALID_WORK_GROUP_SIZE" });
    launch([data, 3], [size], [size]);
    assert.deepEqual(await read(data), Array(size).fill(3));
  }
});

test("our errors reach neither the application's error scope nor its stack of scopes", async () => {
  const gpuDevice = await ownDevice();
  gpuDevice.pushErrorScope("validation");
  const source = `@group(0) @binding(1000) var<storage, read_write> data: u32;
    @compute @workgroup_size(1) fn main() { data = 1; }`;
  const { buffer, launch } = await open({ gpuDevice }, source);
  await assert.rejects(launch([buffer(4)], [1]).wait(), /WebGPU refused/);
  assert.equal(await gpuDevice.popErrorScope(), null);
  await assert.rejects(gpuDevice.popErrorScope());
});

test("timestamps that go backwards or leap ahead give way to the host's clock", async (t) => {
  const gpuDevice = await ownDevice({ requiredFeatures: ["timestamp-query"] });
  const { buffer, launch } = await open({ gpuDevice }, ADD, CL.QUEUE_PROFILING_ENABLE);
  const data = buffer(4);
  const { getMappedRange } = globals.GPUBuffer.prototype;
  let stamps;
  t.mock.method(globals.GPUBuffer.prototype, "getMappedRange", function (...range) {
    const bytes = getMappedRange.apply(this, range).slice(0);
    new BigUint64Array(bytes).set(stamps);
    return bytes;
  });
  const time = async (...given) => {
    stamps = given;
    const event = launch([data, 1], [1]);
    await event.wait();
    const [start, end] = [CL.PROFILING_COMMAND_START, CL.PROFILING_COMMAND_END].map((name) =>
      Number(event.getProfilingInfo(name)),
    );
    return end - start;
  };
  assert.equal(await time(1000n, 1700n), 700);
  for (const given of [
    [2n ** 60n, 5n],
    [0n, 2n ** 50n],
    [1n, 2n ** 64n - 1n],
  ]) {
    const nanoseconds = await time(...given);
    assert.ok(nanoseconds >= 0 && nanoseconds < 2 ** 40, `${nanoseconds} ns from ${given}`);
  }
});

test("a failed allocation fails the commands that use its buffer, and no others", async (t) => {
  const gpuDevice = await ownDevice();
  exhaustOnce(t, gpuDevice, 1 << 20);
  const { buffer, launch, read } = await open({ gpuDevice });
  const [large, small] = [buffer(1 << 20), buffer(4)];
  const failed = launch([large, 1], [1]);
  launch([small, 2], [1]);
  await Promise.all([failed.wait(), read(large)].map((it) => assert.rejects(it, /cannot allocate 1048576 bytes/)));
  assert.equal(failed.getError().name, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
  assert.deepEqual(await read(small), [2]);
});

test("a kernel that found no memory for its output runs once there is some", async (t) => {
  const gpuDevice = await ownDevice();
  exhaustOnce(t, gpuDevice, 1 << 20);
  const printed = [];
  const source = 'kernel void k(int n) { printf("%d", n); }';
  const { launch } = await open({ gpuDevice, onPrintf: (text) => printed.push(text) }, source);
  await assert.rejects(launch([1], [1]).wait(), /no memory left/);
  await launch([2], [1]).wait();
  assert.deepEqual(printed, ["2"]);
});

test("a read that the host has no room to map is no lost device", async (t) => {
  const { queue, buffer, read } = await open({ gpuDevice: await ownDevice() });
  const { mapAsync } = globals.GPUBuffer.prototype;
  t.mock.method(globals.GPUBuffer.prototype, "mapAsync", function (...args) {
    return this.size < 1 << 20 ? mapAsync.apply(this, args) : Promise.reject(new RangeError("allocation failed"));
  });
  const data = buffer(1 << 20);
  const fill = queue.enqueueFillBuffer(data, Int32Array.of(9), 0, 4);
  await assert.rejects(read(data), /the host cannot allocate 1048576 bytes/);
  await fill.wait();
  assert.deepEqual(await read(data.createSubBuffer(0, 0, 4)), [9]);
});

for (const device of ["webgpu", "simulator"]) {
  test(`${device}: large transfers, which move in pieces, reach every byte`, async () => {
    const { queue, buffer } = await open({ device });
    const SIZE = (3 << 19) + 7;
    const [memory, model, below] = [buffer(SIZE), new Uint8Array(SIZE), seeded(2)];
    const reads = [0, 4, 3].map((offset) => {
      const data = Uint8Array.from({ length: SIZE - 3 * offset }, () => below(256));
      model.set(data, offset);
      queue.enqueueWriteBuffer(memory, false, offset, data.length, data);
      // The small read comes back in the same batch as the large one.
      return [SIZE - 1, 5].map((size) => {
        const actual = new Uint8Array(size);
        queue.enqueueReadBuffer(memory, false, 1, size, actual);
        return [actual, model.slice(1, 1 + size)];
      });
    });
    await queue.finish();
    for (const [actual, expected] of reads.flat()) assert.equal(Buffer.compare(actual, expected), 0);
  });

  test(`${device}: a large write fails if its array is detached before it runs`, async () => {
    const { queue, buffer } = await open({ device });
    const data = new Uint8Array(1 << 20);
    queue.enqueueWriteBuffer(buffer(data.length), false, 0, data.length, data);
    structuredClone(data.buffer, { transfer: [data.buffer] });
    await assert.rejects(queue.finish(), /detached/);
  });
}
