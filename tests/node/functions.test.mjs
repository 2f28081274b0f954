// Kernels as functions: what a call takes, and what it refuses. functions-as-run.test.mjs compares them with `run`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, compileKernels, createContext } from "clscope";
import {
  TEXTURE_USAGE,
  USAGE,
  bufferOf,
  device,
  functionsOf,
  gpu,
  iota,
  read,
  readWith,
} from "./support/functions.mjs";

const cl = await functionsOf(`
  kernel void scale(global float *x, float k) { x[get_global_id(0)] *= k; }
  kernel void add(global const float *a, global const float *b, global float *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i];
    sum[i] += b[i];
  }
  kernel void apart(global const float *restrict a, global float *restrict b) { b[get_global_id(0)] = a[get_global_id(0)]; }
  kernel void same(global const int *a, global const int *b, global int *out) { *out = a == b; }
  kernel void thirds(global const float *x, global float *out) { out[get_global_id(0)] = x[4 * get_global_id(0) + 2]; }
  kernel void bytes(global uchar *x) { x[get_global_id(0)] += 1; }
  kernel void sizes(global uint *out) {
    size_t last = get_global_offset(0) + get_global_size(0) - 1;
    if (get_global_id(0) == last && get_global_id(1) == get_global_size(1) - 1)
      vstore8((uint8)(last, get_local_size(0), get_local_size(1), get_num_groups(0), get_group_id(0), get_group_id(1), get_work_dim(), 0), 0, out);
  }
  kernel void reverse(global int *x, local int *tile) {
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
  }
  typedef struct { char tag; float3 at; ulong id; short pair[2]; int _pad; union { int whole; float part; }; } Body;
  kernel void unpack(Body one, constant Body *many, long2 wide, double fine, global double *out) {
    double all[] = { one.tag, one.at.z, one.id % 1000, one.pair[1], one.whole, many[1].at.y, wide.x >> 60, wide.y, fine };
    for (int i = 0; i < 9; i++) out[i] = all[i];
  }
  kernel void flip(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, (int2)(get_image_width(in) - at.x, at.y)));
  }`);

const refuses = (promise, pattern) => assert.rejects(promise, { message: pattern });

test("a GPUBuffer is used in place, and a typed array comes back", async () => {
  const [buffer, array] = [bufferOf(iota(5), USAGE.STORAGE | USAGE.COPY_SRC), iota(5)];
  await cl.scale(device, { x: buffer, k: 0.5 }, { global: [5] });
  await cl.scale(device, { x: array, k: 0.5 }, { global: 5 });
  assert.deepEqual(await read(buffer), [0, 0.5, 1, 1.5, 2]);
  assert.deepEqual([...array], [0, 0.5, 1, 1.5, 2]);
});

test("an array that has yet to come back is refused, and the rest of its buffer is free", async () => {
  const [x, sum, two] = [iota(4), iota(2), { global: 2 }];
  const [low, high] = [x.subarray(0, 2), x.subarray(2)];
  await Promise.all([
    cl.scale(device, { x: low, k: 2 }, two),
    refuses(cl.scale(device, { x, k: 2 }, two), /an earlier call still writes `x`; await it/),
    refuses(cl.add(device, { a: high, b: low, sum }, two), /still writes `b`/),
    cl.scale(device, { x: high, k: 10 }, two),
  ]);
  await cl.scale(device, { x, k: 2 }, { global: 4 });
  assert.deepEqual([...x], [0, 4, 40, 60]);
});

test("a write past a part of a buffer, or past a view, is dropped", async () => {
  for (const offset of [4, 256]) {
    const buffer = bufferOf(new Float32Array(128).fill(1));
    await cl.scale(device, { x: { buffer, offset, size: 12 }, k: 2 }, { global: 64 });
    const doubled = (await read(buffer)).flatMap((value, index) => (value === 1 ? [] : [4 * index, value]));
    assert.deepEqual(doubled, [offset, 2, offset + 4, 2, offset + 8, 2]);
  }
  const bytes = new Uint8Array(9);
  await cl.bytes(device, { x: bytes.subarray(1, 6) }, { global: 64 });
  assert.deepEqual([...bytes], [0, 1, 1, 1, 1, 1, 0, 0, 0]);
});

test("the last elements are read, though the shader's array has wider ones", async () => {
  const out = new Float32Array(3);
  await cl.thirds(device, { x: bufferOf(iota(11)), out }, { global: 3 });
  assert.deepEqual([...out], [2, 6, 10]);
});

test("arguments may be the same memory, overlap, or share a buffer", async () => {
  // With a copy of its input, the kernel would give a + b and not 2a.
  const [a, both] = [bufferOf(iota(4)), bufferOf(new Float32Array(4).fill(100))];
  await cl.add(device, { a, b: both, sum: both }, { global: 4 });
  assert.deepEqual(await read(both), [0, 2, 4, 6]);

  const array = iota(8);
  await cl.add(device, { a: [1, 1, 1, 1], b: array.subarray(4), sum: array }, { global: 4 });
  assert.deepEqual([...array], [5, 6, 7, 8, 4, 5, 6, 7]);

  const buffer = bufferOf(iota(128));
  await cl.apart(device, { a: { buffer, offset: 256, size: 8 }, b: { buffer, size: 8 } }, { global: 2 });
  assert.deepEqual((await read(buffer)).slice(0, 3), [64, 65, 2]);

  const out = new Int32Array(1);
  await cl.same(device, { a, b: a, out }, { global: 1 });
  assert.equal(out[0], 1);
  await refuses(cl.apart(device, { a, b: a }, { global: 4 }), /`a` and `b` cannot overlap/);
  await refuses(cl.add(device, { a, b: array.subarray(1), sum: array }, { global: 4 }), /multiple of 16 bytes/);
});

test("any range runs: a prime, an offset, a grid, and more groups than a dispatch takes", async () => {
  const sizes = async (options) => {
    const out = new Uint32Array(8);
    await cl.sizes(device, { out }, options);
    return [...out.slice(0, 7)];
  };
  assert.deepEqual(await sizes({ global: [1009] }), [1008, 1, 1, 1009, 1008, 0, 1]);
  assert.deepEqual(await sizes({ global: [12, 10], offset: [100, 0] }), [111, 12, 5, 1, 0, 1, 2]);
  assert.deepEqual(await sizes({ grid: [3, 2], block: [8] }), [23, 8, 1, 3, 2, 1, 2]);
  assert.deepEqual(await sizes({ global: [70_000], local: [1] }), [69_999, 1, 1, 70_000, 69_999, 0, 1]);
  assert.deepEqual(await sizes({ global: [1, 70_000], local: [1, 1] }), [0, 1, 1, 1, 0, 69_999, 2]);
  assert.deepEqual(await sizes({ global: [0] }), [0, 0, 0, 0, 0, 0, 0]);
});

test("a `local` argument takes its size in bytes or in elements", async () => {
  const x = iota(8, Int32Array);
  await cl.reverse(device, { x, tile: { length: 4 } }, { global: 8, local: 4 });
  await cl.reverse(device, { x, tile: { local: 32 } }, { global: 8, local: 8 });
  assert.deepEqual([...x], [4, 5, 6, 7, 0, 1, 2, 3]);
});

const BODY = { tag: -3, at: [1, 2, 3], id: 2n ** 63n + 5n, pair: [6, -7], whole: 8 };
const UNPACKED = { one: BODY, many: [BODY, { ...BODY, at: 9 }], wide: [-(2n ** 62n), 10], fine: 0.1 };

test("structs, vectors, unions and 64-bit numbers are given by name", async () => {
  const out = new Float64Array(9);
  await cl.unpack(device, { ...UNPACKED, out }, { global: 1 });
  assert.deepEqual([...out], [-3, 3, 813, -7, 8, 9, -4, 10, 0.1]);
});

test("calls in one encoder keep their own values, and run when it is submitted", async () => {
  const [x, encoder] = [bufferOf(iota(8)), device.createCommandEncoder()];
  // The last two go through the same work buffer.
  const calls = [2, 3].map((k) => cl.scale(device, { x, k }, { global: 8, encoder }));
  for (const offset of [4, 12])
    calls.push(cl.scale(device, { x: { buffer: x, offset, size: 4 }, k: offset }, { global: 1, encoder }));
  const commands = encoder.finish();
  await Promise.all(calls);
  assert.deepEqual(await read(x), [...iota(8)]);
  device.queue.submit([commands]);
  assert.deepEqual(await read(x), [0, 24, 12, 216, 24, 30, 36, 42]);
  const options = { global: 1, encoder: device.createCommandEncoder() };
  await refuses(cl.scale(device, { x: iota(1), k: 1 }, options), /`x` cannot come back from your encoder/);
});

function textureOf(format, usage, bytes) {
  const texture = device.createTexture({ size: [3, 2], format, usage: usage | TEXTURE_USAGE.COPY_DST });
  device.queue.writeTexture({ texture }, bytes, { bytesPerRow: 12 }, [3, 2]);
  return texture;
}
async function rowsOf(texture) {
  const bytes = await readWith(512, Uint8Array, (encoder, buffer) =>
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 256 }, [3, 2]),
  );
  return [bytes.slice(0, 12), bytes.slice(256, 268)];
}

test("an OpenCL image is a texture or pixels, in its own format, and keeps what is not written", async () => {
  const pixels = iota(24, Uint8Array);
  const source = textureOf("bgra8unorm", TEXTURE_USAGE.COPY_SRC, pixels);
  const out = textureOf("rgba8unorm", TEXTURE_USAGE.COPY_SRC, new Uint8Array(24).fill(99));
  await cl.flip(device, { in: source, out, sampler: { addressing: "clamp" } }, { global: [2, 2] });
  assert.deepEqual((await rowsOf(out))[1], [0, 0, 0, 0, 22, 21, 20, 23, 99, 99, 99, 99]);

  const floats = { data: new Float32Array(6), width: 3, height: 2 };
  await cl.flip(device, { in: { data: pixels, width: 3, height: 2 }, out: floats, sampler: {} }, { global: [3, 2] });
  assert.deepEqual(
    [...floats.data],
    [8, 8, 4, 20, 20, 16].map((byte) => Math.fround(byte / 255)),
  );

  const call = (image) => cl.flip(device, { in: image, out, sampler: {} }, { global: [1, 1] });
  await refuses(call(out), /`in` and `out` cannot overlap/);
  await refuses(call(textureOf("rgba8unorm", 0, pixels)), /`in` needs the usage COPY_SRC/);
  await refuses(call(textureOf("rgba8unorm-srgb", 1, pixels)), /rgba8unorm-srgb/);
});

test("each wrong call says what is wrong, and leaves the function working", async () => {
  const [x, one] = [iota(4), { global: 4 }];
  const unpack = (changes) => cl.unpack(device, { ...UNPACKED, out: new Float64Array(9), ...changes }, { global: 1 });
  const destroyed = bufferOf(x);
  destroyed.destroy();
  for (const [call, message] of [
    [() => cl.scale(undefined, { x, k: 1 }, one), /^scale: the first argument must be a GPUDevice/],
    [() => cl.scale(device, { x }, one), /`k` must be a number/],
    [() => cl.scale(device, { x, k: 1, y: 2 }, one), /can have x, k, and not `y`/],
    [() => cl.scale(device, { x: new Int32Array(4), k: 1 }, one), /`x` must be a GPUBuffer or a Float32Array/],
    [() => cl.scale(device, { x: [1], k: 1 }, one), /`x` must be a GPUBuffer/],
    [() => cl.add(device, { b: x, sum: iota(4) }, one), /`a` must be a GPUBuffer/],
    [() => cl.add(device, { a: null, b: x, sum: iota(4) }, one), /`a` must be a GPUBuffer/],
    [() => cl.scale(device, { x, k: 1e60 }, one), /`k` is 1e\+60, which does not fit/],
    [() => cl.scale(device, { x: { buffer: bufferOf(x), size: 32 }, k: 1 }, one), /within its buffer/],
    [() => cl.scale(device, { x: bufferOf(x, USAGE.VERTEX), k: 1 }, one), /lacks the usage STORAGE/],
    [() => cl.scale(device, { x: destroyed, k: 1 }, one), /destroyed/],
    [() => cl.scale(device, { x, k: 1 }), /give `global`/],
    [() => cl.scale(device, { x, k: 1 }, 4), /the options must be an object/],
    [() => cl.scale(device, { x, k: 1 }, { size: 4 }), /not `size`/],
    [() => cl.scale(device, { x, k: 1 }, { grid: 4 }), /`grid` and `block`/],
    [() => cl.scale(device, { x, k: 1 }, { global: [1.5] }), /whole numbers/],
    [() => cl.scale(device, { x, k: 1 }, { global: 10, local: 4 }), /10 is no multiple of the local size 4/],
    [() => cl.scale(device, { x, k: 1 }, { global: 512, local: 512 }), /exceeds the maximum/],
    [() => cl.scale(device, { x, k: 1 }, { global: 4, offset: 2 ** 31 }), /ids must be below/],
    [() => cl.reverse(device, { x: new Int32Array(4), tile: 16 }, one), /\{ local: BYTES \}/],
    [() => cl.reverse(device, { x: new Int32Array(4), tile: { local: 1 << 20 } }, one), /workgroup storage/],
    [() => unpack({ one: { ...BODY, tag: 300 } }), /`one.tag` is 300/],
    [() => unpack({ one: { ...BODY, id: undefined } }), /`one.id` is missing/],
    [() => unpack({ one: { ...BODY, part: 1 } }), /share their bytes/],
    [() => unpack({ many: [{ ...BODY, at: [1, 2] }] }), /`many\[0\].at` must be an array of 3/],
    [() => unpack({ wide: 2 ** 60 }), /must be a bigint/],
  ]) {
    await refuses(call(), message);
  }
  await cl.scale(device, { x, k: 2 }, one);
  assert.deepEqual([...x], [0, 2, 4, 6]);
});

test("CUDA: templates, `extern __shared__`, warps, pointers in structs, variables and `assert`", async () => {
  const cu = await functionsOf(
    `#include <cassert>
    #include <cuda_fp16.h>
    struct Row { int length; float *items; };
    __constant__ float scale;
    __device__ float bias = 0.5f;
    __device__ float total;
    __global__ void sum(Row row) { if (threadIdx.x < row.length) atomicAdd(&total, row.items[threadIdx.x] = row.items[threadIdx.x] * scale + bias); }
    namespace ns { template <class T> __global__ void turn(T *x, bool on) {
      extern __shared__ T tile[];
      tile[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      if (on) x[threadIdx.x] = __shfl_xor_sync(~0u, tile[blockDim.x - 1 - threadIdx.x], 16);
    } }
    __global__ void widen(__half h, float *out) { *out = h; }
    __global__ void insist(int n) { assert(n > 0); }
    __global__ void rows(float **rows) { rows[0][0] = 1; }`,
    { instantiate: ["ns::turn<int>"] },
  );
  assert.deepEqual(Object.keys(cu), ["insist", "ns_turn_int", "sum", "turn", "widen"]);
  const [items, total] = [Float32Array.of(1, 2, 3), new Float32Array(1)];
  await cu.sum(device, { row: { length: 3, items }, scale: 10, total }, { grid: 1, block: 32 });
  assert.deepEqual([...items, ...total], [10.5, 20.5, 30.5, 61.5]);

  const x = iota(64, Int32Array);
  await cu.turn(device, { x, on: true }, { grid: 1, block: 64, shared: 256 });
  assert.deepEqual(
    [...x],
    [...iota(64)].map((thread) => 63 - (thread ^ 16)),
  );
  await refuses(cu.turn(device, { x, on: true }, { grid: 1, block: 64 }), /the option `shared`/);

  // Ties go to the even neighbour.
  for (const [h, expected] of [
    [2049, 2048],
    [2051, 2052],
    [-0, -0],
    [6e-8, 2 ** -24],
    [0.1, 0.0999755859375],
    [65519, 65504],
  ]) {
    await cu.widen(device, { h, out: total }, { global: 1 });
    assert.equal(total[0], expected);
  }
  await cu.insist(device, { n: 1 }, { global: 1 });
  await refuses(cu.insist(device, { n: 0 }, { global: 1 }), /^insist: kernel\.cu:15: this assertion is false/);
});

test("WGSL runs as written, with structs, textures, samplers and any number of groups", async () => {
  const source = `/* a /* nested */ comment */ override gain: f32 = 1;
    struct Settings { turn: mat2x2f, shift: vec2f } // a comment
    @group(0) @binding(0) var<uniform> settings: Settings;
    @group(2) @binding(3) var<storage, read_write> points: array<vec2f>;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @group(1) @binding(0) var copy: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(1) fn place(@builtin(global_invocation_id) id: vec3u) {
      if id.x + 2 >= 70000 { let i = id.x % arrayLength(&points); points[i] = settings.turn * points[i] * gain - -settings.shift; }
    }
    @compute @workgroup_size(3, 2) fn mirror(@builtin(local_invocation_id) id: vec3u) {
      textureStore(copy, id.xy, textureSampleLevel(picture, nearest, 1 - (vec2f(id.xy) + 0.5) / vec2f(3, 2), 0));
    }`;
  const wgsl = await functionsOf(source, { options: "-D gain=10" });
  assert.equal(wgsl.default, source.replace("gain: f32 = 1;", "gain: f32 = 10.0;"));
  const [points, settings] = [
    iota(6),
    {
      turn: [
        [0, 1],
        [-1, 0],
      ],
      shift: [0.5, 0.25],
    },
  ];
  await wgsl.place(device, { points, settings }, { grid: 70_000 });
  assert.deepEqual([...points], [-9.5, 0.25, 2, 3, -49.5, 40.25]);
  await refuses(wgsl.place(device, { points: iota(0), settings }, { grid: 1 }), /`points` has 0 bytes/);
  await refuses(wgsl.place(device, { points, settings }, { global: 4, local: 4 }), /requires a local size of 1,1,1/);

  const picture = textureOf("rgba8unorm", TEXTURE_USAGE.TEXTURE_BINDING, iota(24, Uint8Array));
  const [copy, nearest] = [{ data: new Uint8Array(24), width: 3, height: 2 }, device.createSampler()];
  await wgsl.mirror(device, { picture, nearest, copy }, { grid: 1 });
  assert.deepEqual([...copy.data.filter((_, index) => index % 4 === 0)], [20, 16, 12, 8, 4, 0]);
  const texture = textureOf("rgba8unorm", TEXTURE_USAGE.STORAGE_BINDING | TEXTURE_USAGE.COPY_SRC, new Uint8Array(24));
  await wgsl.mirror(device, { picture: copy, nearest, copy: texture }, { grid: 1 });
  assert.deepEqual((await rowsOf(texture)).flat(), [...iota(24)]);
});

test("WGSL with `f16` and sub-groups runs on a device that has neither", async () => {
  const { total } = await functionsOf(`enable f16; enable subgroups;
    @group(0) @binding(0) var<storage, read_write> x: array<f32>;
    @compute @workgroup_size(4) fn total(@builtin(local_invocation_index) i: u32) { x[i] = subgroupAdd(f32(f16(x[i]))); }`);
  const adapter = await gpu.requestAdapter();
  const capable = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
  assert.ok(!device.features.has("shader-f16") && !device.features.has("subgroups"));
  for (const own of [device, capable]) {
    const x = Float32Array.of(4097, 1, 2, 3);
    await total(own, { x }, { grid: 1 });
    assert.deepEqual([...x], [4102, 4102, 4102, 4102]);
  }
});

test("compileKernels gives the same functions, its warnings, and errors at their lines", async () => {
  const warnings = [];
  const kernels = await compileKernels(
    `kernel void fill(global int *x) { x[get_global_id(0)] = N; }
     int deep(int n) { return n ? deep(n - 1) + deep(n - 2) : 0; }
     kernel void recur(global int *x) { *x = deep(*x); }`,
    { options: "-D N=7", onDiagnostic: ({ message }) => warnings.push(message) },
  );
  const x = new Int32Array(2);
  await kernels.fill(device, { x }, { global: [2] });
  assert.deepEqual([...x], [7, 7]);
  assert.match(warnings.join(), /`recur` cannot be called as a function/);
  await assert.rejects(kernels.recur(device, { x }, { global: [1] }), { name: "CL_INVALID_PROGRAM_EXECUTABLE" });
  const error = await compileKernels("kernel void k() {\n  oops; }").catch((error) => error);
  assert.equal(error.diagnostics[0].line, 2);
});

test("disposing frees a function's work buffers, and it makes them again", async (t) => {
  const kernels = await compileKernels("kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }");
  const [buffer, alive] = [bufferOf(iota(4)), new Set()];
  const create = device.createBuffer.bind(device);
  t.mock.method(device, "createBuffer", (descriptor) => {
    const made = create(descriptor);
    const destroy = made.destroy.bind(made);
    alive.add(Object.assign(made, { destroy: () => alive.delete(made) && destroy() }));
    return made;
  });
  for (let round = 0; round < 2; round++) {
    await kernels.twice(device, { x: { buffer, offset: 4 } }, { global: 3 });
    assert.equal(alive.size, 1);
    kernels[Symbol.dispose]();
    assert.equal(alive.size, 0);
  }
  assert.deepEqual(await read(buffer), [0, 4, 8, 12]);
});

test("the object model's objects are disposable, and a context takes its own along", async () => {
  const context = await createContext({ device: "simulator" });
  const [first, second] = [16, 16].map((size) => context.createBuffer(CL.MEM_READ_WRITE, size));
  first[Symbol.dispose]();
  first[Symbol.dispose]();
  assert.throws(() => first.getInfo(CL.MEM_SIZE), { name: "CL_INVALID_MEM_OBJECT" });
  assert.equal(second.getInfo(CL.MEM_SIZE), 16);
  context[Symbol.dispose]();
  context[Symbol.dispose]();
  assert.throws(() => second.getInfo(CL.MEM_SIZE), { name: "CL_INVALID_MEM_OBJECT" });
});
