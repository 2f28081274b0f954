// The object model from JavaScript. Its rules are tested in tests/cl; here it is what the binding adds.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { CL, CLError, createContext, getPlatforms, openDevice, waitForEvents } from "clscope";

const FILL = "kernel void fill(global int *out, int value) { out[get_global_id(0)] = value; }";

const refusal = (name, message = /./) => ({ constructor: CLError, name: `CL_${name}`, code: CL[name], message });

async function kernelOf(context, source, options) {
  const program = context.createProgram(source);
  await program.build(null, options);
  return program.createKernelsInProgram()[0];
}

async function read(queue, buffer, Type = Int32Array) {
  const data = new Type(buffer.getInfo(CL.MEM_SIZE) / Type.BYTES_PER_ELEMENT);
  await queue.enqueueReadBuffer(buffer, true, 0, data.byteLength, data);
  return [...data];
}

test("a model answers the kernel queries", async () => {
  const context = await createContext({ device: "intel-gen7" });
  const [device] = context.getInfo(CL.CONTEXT_DEVICES);
  const source = `__attribute__((reqd_work_group_size(8, 8, 1)))
    kernel void reduce(global const float *in, global float *out, local float *part) { local int own[N]; }`;
  const kernel = await kernelOf(context, source, "-DN=16 -cl-kernel-arg-info");
  assert.equal(kernel.getInfo(CL.KERNEL_NUM_ARGS), 3);
  assert.deepEqual(kernel.getWorkGroupInfo(null, CL.KERNEL_COMPILE_WORK_GROUP_SIZE), [8, 8, 1]);
  for (const local of [1024, 16]) {
    kernel.setArg(2, { local });
    assert.equal(kernel.getWorkGroupInfo(device, CL.KERNEL_LOCAL_MEM_SIZE), 64 + local);
  }
  assert.equal(kernel.getSubGroupInfo(device, CL.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [8, 8]), 4);
  assert.equal(kernel.getSubGroupInfo(device, CL.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, [2, 3]), 6);
  assert.deepEqual(kernel.getSubGroupInfo(device, CL.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 4, 2), [64, 1]);
  assert.equal(kernel.getInfoAMD(device, CL.KERNELINFO_WAVEFRONT_SIZE), 16);
  assert.equal(kernel.getArgInfo(0, CL.KERNEL_ARG_TYPE_NAME), "float*");
  assert.equal(kernel.getArgInfo(2).addressQualifier, CL.KERNEL_ARG_ADDRESS_LOCAL);
  assert.throws(() => kernel.getSubGroupInfo(device, CL.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE), refusal("INVALID_VALUE"));
});

test("the platform lists the live device first, and each device has one wrapper", async () => {
  const context = await createContext({ device: ["nvidia-sm86", await openDevice("amd-gfx906")] });
  const [platform] = await getPlatforms();
  const devices = platform.getDevices();
  assert.deepEqual([devices[0].id, devices[1].id], ["webgpu", "simulator"]);
  const [nvidia, amd] = context.getInfo(CL.CONTEXT_DEVICES);
  assert.equal(
    amd,
    devices.find(({ id }) => id === "amd-gfx906"),
  );
  assert.equal(nvidia.getInfo(CL.DEVICE_PLATFORM), platform);
  assert.equal(amd.getInfo(CL.DEVICE_IMAGE_SUPPORT), true);
  assert.equal(amd.getInfo(CL.DEVICE_TOPOLOGY_AMD).length, 24);
  assert.ok(nvidia.getInfo(CL.DEVICE_EXTENSIONS_WITH_VERSION).some(({ name }) => name === "cl_khr_fp64"));

  const kernel = await kernelOf(context, FILL);
  assert.equal(kernel.getInfo(CL.KERNEL_PROGRAM).getInfo(CL.PROGRAM_CONTEXT), context);
  for (const device of [null, devices[1], context, "amd-gfx906"]) {
    assert.throws(() => kernel.getWorkGroupInfo(device, CL.KERNEL_WORK_GROUP_SIZE), refusal("INVALID_DEVICE"));
  }
  await assert.rejects(createContext({ device: "amd-gfx9060" }), refusal("INVALID_DEVICE", /amd-gfx906/));
});

test("a released object throws, while what it made goes on working", async () => {
  const context = await createContext("simulator");
  const [queue, out] = [context.createCommandQueue(), context.createBuffer(0, 8)];
  const kernel = await kernelOf(context, FILL);
  const program = kernel.getInfo(CL.KERNEL_PROGRAM);
  kernel.retain();
  assert.equal(kernel.getInfo(CL.KERNEL_REFERENCE_COUNT), 2);
  [program, context, kernel].forEach((object) => object.release());
  assert.throws(() => program.createKernel("fill"), refusal("INVALID_PROGRAM", /released/));
  assert.throws(() => context.release(), refusal("INVALID_CONTEXT"));
  [out, 7].forEach((value, index) => kernel.setArg(index, value));
  queue.enqueueNDRangeKernel(kernel, 1, null, [2]);
  kernel.release();
  assert.throws(() => kernel.getInfo(CL.KERNEL_NUM_ARGS), refusal("INVALID_KERNEL"));
  assert.deepEqual(await read(queue, out), [7, 7]);
});

test("dropped objects are collected, but not a kernel's arguments or parents", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const context = await createContext("simulator");
  const [kernel, destroyed] = [await kernelOf(context, FILL), []];
  const buffer = (name) => {
    const made = context.createBuffer(0, 4);
    made.setDestructorCallback(() => destroyed.push(name));
    return made;
  };
  (() => [buffer("dropped"), kernel.setArg(0, buffer("argument"))])();
  while (!destroyed.length) await sleep(1).then(collect);
  kernel.setArg(1, 0);
  await context.createCommandQueue().enqueueNDRangeKernel(kernel, 1, null, [1]).wait();
  assert.deepEqual(destroyed, ["dropped"]);
  kernel.getInfo(CL.KERNEL_PROGRAM).release();
});

test("values of the wrong type get OpenCL's codes, and leave the runtime working", async () => {
  const context = await createContext("simulator");
  const [queue, buffer, kernel] = [
    context.createCommandQueue(),
    context.createBuffer(0, 8n),
    await kernelOf(context, FILL),
  ];
  const calls = {
    INVALID_VALUE: [
      () => context.createBuffer(0, -1),
      () => context.createBuffer(0, 1.5),
      () => context.createBuffer(CL.MEM_READ_RITE, 4),
      () => context.createBuffer(0, Symbol()),
      () => context.createBuffer(0, 4, [1, 2, 3, 4]),
      () => context.createProgram(undefined),
      () => context.createImage(0, { width: 1, hight: 1 }),
      () => kernel.getInfo(CL.KERNEL_NUMARGS),
      () => queue.enqueueReadBuffer(buffer, false, 0, 8, new Uint8Array(4)),
      () => queue.enqueueMarker().setCallback(CL.COMPLETE, "later"),
    ],
    INVALID_ARG_INDEX: [() => kernel.setArg(-1, 0), () => kernel.setArg("value", 0)],
    INVALID_ARG_VALUE: [undefined, "1", 0.5, {}, [1, 2], buffer].map((value) => () => kernel.setArg(1, value)),
    INVALID_ARG_SIZE: [() => kernel.setArg(1, new Float64Array(1))],
    INVALID_MEM_OBJECT: [() => kernel.setArg(0, queue), () => queue.enqueueCopyBuffer(buffer, {}, 0, 0, 4)],
    INVALID_KERNEL: [() => queue.enqueueNDRangeKernel("fill", 1, null, [1])],
    INVALID_WORK_DIMENSION: [() => queue.enqueueNDRangeKernel(kernel, 4, null, [1])],
    INVALID_GLOBAL_WORK_SIZE: [() => queue.enqueueNDRangeKernel(kernel, 2, null, [1])],
    INVALID_EVENT_WAIT_LIST: [() => queue.enqueueMarker([null])],
  };
  for (const [name, list] of Object.entries(calls))
    list.forEach((call) => assert.throws(call, refusal(name), `${call}`));
  assert.deepEqual(await read(queue, buffer), [0, 0]);
});

test("a failed build rejects with its diagnostics, and programs link and reload", async () => {
  const context = await createContext("simulator");
  const main = context.createProgram('#include "a.h"\nkernel void k(global int *p) { *p = f(N); }', {
    fileName: "main.cl",
  });
  const error = await main.build().catch((thrown) => thrown);
  assert.deepEqual(
    [error.name, error.diagnostics[0].file, error.diagnostics[0].line],
    ["CL_BUILD_PROGRAM_FAILURE", "main.cl", 1],
  );
  assert.deepEqual(main.getDiagnostics(), error.diagnostics);

  const helper = context.createProgram('#include "b.h"\nint f(int x) { return x + B; }', {
    includes: { "b.h": "#define B 2" },
  });
  await Promise.all([helper.compile(), main.compile(null, "-DN=40", { "a.h": context.createProgram("int f(int);") })]);
  await assert.rejects(context.linkProgram(null, null, [main]), refusal("LINK_PROGRAM_FAILURE"));
  const linked = await context.linkProgram(null, null, [main, helper]);
  const copy = context.createProgramWithBinary(linked.getInfo(CL.PROGRAM_DEVICES), linked.getInfo(CL.PROGRAM_BINARIES));
  await copy.build();
  const [kernel, queue, out] = [copy.createKernel("k"), context.createCommandQueue(), context.createBuffer(0, 4)];
  kernel.setArg(0, out);
  queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
  assert.deepEqual(await read(queue, out), [42]);
});

test("a read into an array that has been detached fails", async () => {
  const context = await createContext("simulator");
  const data = new Uint8Array(4);
  const reading = context.createCommandQueue().enqueueReadBuffer(context.createBuffer(0, 4), true, 0, 4, data);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  await assert.rejects(reading, refusal("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", /has 0 bytes/));
});

test("memory moves between the live device and the simulator", async () => {
  const context = await createContext({ device: ["webgpu", "simulator"] });
  const queues = context.getInfo(CL.CONTEXT_DEVICES).map((device) => context.createCommandQueue(device));
  const [kernel, buffer] = [
    await kernelOf(context, "kernel void k(global int *p) { *p = *p * 2 + 1; }"),
    context.createBuffer(0, 4),
  ];
  kernel.setArg(0, buffer);
  [0, 1, 0, 1].reduce((wait, index) => [queues[index].enqueueNDRangeKernel(kernel, 1, null, [1], null, wait)], null);
  assert.deepEqual(await read(queues[1], buffer), [15]);
});

for (const device of ["webgpu", "simulator"]) {
  describe(`on ${device}`, () => {
    test("arguments may be numbers, bigints, arrays or bytes, and printf reaches the context", async () => {
      const printed = [];
      const context = await createContext({ device, onPrintf: (text) => printed.push(text) });
      const source = `kernel void k(global int *out, float3 v, long l, short s, global int *none) {
        vstore4((int4)(v.z * 2, l >> 40, s, none == 0), 0, out);
        printf("%d\\n", s);
      }`;
      const [kernel, queue, out] = [
        await kernelOf(context, source),
        context.createCommandQueue(),
        context.createBuffer(0, 16),
      ];
      [out, [1, 2, 3.5], -3n << 40n, Int16Array.of(-9), null].forEach((value, index) => kernel.setArg(index, value));
      const event = queue.enqueueNDRangeKernel(kernel, 1, null, [1], [1]);
      assert.deepEqual(await read(queue, out), [7, -3, -9, 1]);
      assert.deepEqual([printed, event.getOutput().printf], [["-9\n"], "-9\n"]);
    });

    test("rectangles, fills and mappings", async () => {
      const context = await createContext({ device });
      const queue = context.createCommandQueue();
      const host = Uint8Array.from({ length: 12 }, (_, index) => index);
      const [grid, copy] = [context.createBuffer(CL.MEM_USE_HOST_PTR, 12, host), context.createBuffer(0, 6)];
      queue.enqueueWriteBufferRect(
        grid,
        false,
        [1, 1],
        [1, 0],
        [2, 2],
        4,
        0,
        3,
        0,
        Uint8Array.of(0, 50, 51, 0, 52, 53),
      );
      queue.enqueueFillBuffer(copy, Uint8Array.of(9), 0, 6);
      queue.enqueueCopyBufferRect(grid, copy, [2, 1], [0, 0], [2, 2], 4, 0, 3, 0);
      assert.deepEqual(await read(queue, copy, Uint8Array), [51, 7, 9, 53, 11, 9]);

      const mapping = await queue.enqueueMapBuffer(grid, true, CL.MAP_READ | CL.MAP_WRITE, 4, 3);
      assert.deepEqual([[...mapping.data], host[5]], [[4, 50, 51], 50]);
      mapping.data[0] = 99;
      queue.enqueueUnmapMemObject(grid, mapping);
      const column = new Uint8Array(3);
      await queue.enqueueReadBufferRect(grid, true, [0, 0], [0, 0], [1, 3], 4, 0, 0, 0, column);
      assert.deepEqual([...column], [0, 99, 8]);
    });

    test("images and samplers", async () => {
      const context = await createContext({ device });
      const queue = context.createCommandQueue();
      const source = `kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
        write_imagef(out, (int2)(0, 1), read_imagef(in, s, (float2)(1.0f, 0.5f)));
      }`;
      const format = { channelOrder: CL.R, channelType: CL.FLOAT };
      const input = context.createImage(CL.MEM_READ_ONLY, { ...format, width: 2, height: 1 }, Float32Array.of(0, 0.8));
      const output = context.createImage(CL.MEM_WRITE_ONLY, { width: 1, height: 2 });
      assert.deepEqual(input.getImageInfo(CL.IMAGE_FORMAT), format);
      const [kernel, sampler] = [
        await kernelOf(context, source),
        context.createSampler(false, CL.ADDRESS_CLAMP, CL.FILTER_LINEAR),
      ];
      [input, sampler, output].forEach((value, index) => kernel.setArg(index, value));
      queue.enqueueFillImage(output, [0, 1, 0, 0], [0, 0], [1, 2]);
      queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
      const pixels = new Uint8Array(8);
      await queue.enqueueReadImage(output, true, [0, 0], [1, 2], 0, pixels);
      assert.deepEqual([...pixels], [0, 255, 0, 0, 102, 0, 0, 255]);
      const { data, rowPitch } = await queue.enqueueMapImage(output, true, CL.MAP_READ, [0, 0], [1, 2]);
      assert.deepEqual([data, rowPitch], [pixels, 4]);
    });

    test("user events, callbacks and profiling", async () => {
      const context = await createContext({ device });
      const queue = context.createCommandQueue(null, CL.QUEUE_PROFILING_ENABLE);
      const [kernel, out, calls] = [await kernelOf(context, FILL), context.createBuffer(0, 4), []];
      const [gate, broken] = [context.createUserEvent(), context.createUserEvent()];
      const [first, second] = [gate, broken].map((event, value) => {
        [out, value + 1].forEach((argument, index) => kernel.setArg(index, argument));
        const launch = queue.enqueueNDRangeKernel(kernel, 1, null, [1], null, [event]);
        launch.setCallback(CL.COMPLETE, (same, status) => calls.push([same === launch, status]));
        return launch;
      });
      assert.equal(first.getInfo(CL.EVENT_COMMAND_EXECUTION_STATUS), CL.QUEUED);
      gate.setStatus(CL.COMPLETE);
      broken.setStatus(-1);
      await assert.rejects(waitForEvents([first, second]), refusal("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"));
      assert.deepEqual(calls, [
        [true, 0],
        [true, -14],
      ]);
      assert.deepEqual([first.getError(), second.getError().code, await read(queue, out)], [null, -14, [1]]);
      assert.ok(
        first.getProfilingInfo(CL.PROFILING_COMMAND_END) >= first.getProfilingInfo(CL.PROFILING_COMMAND_QUEUED),
      );
    });

    test("releasing everything lets a pending read finish", async () => {
      const context = await createContext({ device });
      const [data, buffer] = [new Int32Array(1), context.createBuffer(0, 4, Int32Array.of(5))];
      const reading = context.createCommandQueue().enqueueReadBuffer(buffer, true, 0, 4, data);
      const destroyed = new Promise((resolve) => context.setDestructorCallback(resolve));
      context.releaseAll();
      await Promise.all([reading, destroyed]);
      assert.equal(data[0], 5);
    });
  });
}
