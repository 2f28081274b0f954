// A large launch gets a more elaborate shader. Its results stay those of the source, which JavaScript works out here.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { CL, createContext, run } from "clscope";
import { globals } from "webgpu";

const N = 1 << 16;
const device = "webgpu";
const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const input = Int32Array.from(range(N + 2048), (index) => Math.imul(index + 1, 0x9e3779b9) >>> 24);
const ARRAYS = { uchar: Uint8Array, ushort: Uint16Array, int: Int32Array };

const { mock: modules } = mock.method(globals.GPUDevice.prototype, "createShaderModule");
const { mock: copies } = mock.method(globals.GPUCommandEncoder.prototype, "copyBufferToTexture");

/** Gives a function that lists the kernels' shaders from now on. */
function watchShaders() {
  modules.resetCalls();
  return () => modules.calls.map((call) => call.arguments[0].code).filter((code) => code.includes("fn k("));
}

const JOINED = /groups_to_run/;
const POOLED = /subgroupBallot/;
const NO_LOOP = /^(?![^]*\b(for|while|loop) )/;
const NO_ARRAY = /^(?![^]*var<(private|workgroup)>)/;
const lowest = (first, count) => [...input.subarray(first, first + count)].sort((a, b) => a - b);

/**
 * Each has a body, what a work-item `i` does to `out`, and what its shader must look like. `n` is 5, and `out` starts
 * as sevens. Typed arrays drop a write out of bounds, as kernels do.
 */
const KERNELS = {
  bytes: { type: "uchar", body: "out[i] = in[i] + n;", does: (out, i) => (out[i] = input[i] + 5), shader: JOINED },
  "bytes, some skipped and some past the end": {
    type: "uchar",
    length: N - 32,
    body: "if (i < 3 || in[i] > 240) return; if (in[i] & 1) out[i] = i; else out[i] = 1;",
    does: (out, i) => i >= 3 && input[i] <= 240 && (out[i] = input[i] & 1 ? i : 1),
    shader: JOINED,
  },
  "bytes that start within a word": {
    type: "uchar",
    body: "out[i + n] = in[i];",
    does: (out, i) => (out[i + 5] = input[i]),
  },
  "bytes by threes, read after they are written": {
    type: "uchar",
    length: 3 * N,
    body: "out[3 * i] = i; out[3 * i + 1] = in[i]; out[3 * i + 2] = 9; if (in[i] < 9) out[3 * i] += out[3 * i + 1];",
    does: (out, i) => out.set([i + (input[i] < 9 ? input[i] : 0), input[i], 9], 3 * i),
    shader: JOINED,
  },
  "shorts in two planes, in place, by group": {
    type: "ushort",
    length: 2 * N,
    local: 24,
    global: 24 * 2731,
    body: "if (i < 65536) { out[i] += get_group_id(0) + get_num_groups(0); out[65536 + i] = get_local_id(0); }",
    does: (out, i) => i < N && ([out[i], out[N + i]] = [7 + Math.floor(i / 24) + 2731, i % 24]),
    shader: JOINED,
  },
  "bytes that overwrite each other": {
    type: "uchar",
    body: "int same = i + n - 5, other = i * (n - 4); out[i] = 1; out[same] = 2; if (in[i] & 1) out[other] = 3; if (in[i] & 2) out[same] = 4;",
    does: (out, i) => (out[i] = [2, 3, 4, 4][input[i] & 3]),
    shader: JOINED,
  },
  "bytes through a table in local memory, some skipped and some past the end": {
    type: "uchar",
    length: N - 32,
    body: `local uchar table[64];
      table[get_local_id(0)] = in[get_local_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (in[i] < 250) out[i] = table[in[i] % 64];`,
    does: (out, i) => input[i] < 250 && (out[i] = input[input[i] % 64]),
    shader: POOLED,
  },
  "shorts in a loop that data ends, from within a word and from its start": {
    type: "ushort",
    length: 3 * N + 8,
    body: "for (int j = 0; j <= in[i / 7] % 3; j++) out[j * 65537 + i] += in[i] * 200 + j;",
    does: (out, i) => range((input[Math.floor(i / 7)] % 3) + 1, (j) => (out[j * 65537 + i] += input[i] * 200 + j)),
    shader: POOLED,
  },
  "bytes that neighbours store in another order, after a barrier": {
    type: "uchar",
    body: "barrier(CLK_LOCAL_MEM_FENCE); out[i ^ in[i / 4] & 3] = i;",
    does: (out, i) => (out[i ^ (input[i >> 2] & 3)] = i),
    shader: POOLED,
  },
  "shorts that are stored on the way out of a loop": {
    type: "ushort",
    body: "for (int j = 0; j < 999; j++) if (in[i + j] < 40) { out[i] = j; return; }",
    does: (out, i) => (out[i] = input.subarray(i).findIndex((x) => x < 40)),
    shader: /^(?![^]*subgroupBallot)/,
  },
  "fields of several types": {
    length: 4 * N - 4,
    body: `global struct { float x; int id; long big; } *fields = (global void *)out;
      fields[i].x = as_float(0x40000000 + i), fields[i].id = in[i], fields[i].big = -i - 1;`,
    does: (out, i) => i < N - 1 && out.set([0x40000000 + i, input[i], -i - 1, -1], 4 * i),
    shader: /out: array<vec4/,
  },
  "a window that the ends cut off": {
    body: `int x = get_local_id(0), total = 0;
      for (int j = max(x - n, 0); j <= min(x + 2, 63); j += 2) total = 3 * total + in[j];
      out[i] = total;`,
    does(out, i) {
      out[i] = 0;
      for (let j = Math.max((i % 64) - 5, 0); j <= Math.min((i % 64) + 2, 63); j += 2) out[i] = 3 * out[i] + input[j];
    },
    shader: NO_LOOP,
  },
  "a sorting network": {
    local: 8,
    body: `local int keys[8];
      int id = get_local_id(0), key = in[i];
      for (int size = 2; size <= 8; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
          keys[id] = key;
          barrier(CLK_LOCAL_MEM_FENCE);
          key = !(id & size) == !(id & step) ? min(key, keys[id ^ step]) : max(key, keys[id ^ step]);
          barrier(CLK_LOCAL_MEM_FENCE);
        }
      out[i] = key;`,
    does: (out, i) => (out[i] = lowest(i & ~7, 8)[i & 7]),
    shader: NO_LOOP,
  },
  "a barrier before any write, and one between a write and a read": {
    body: `barrier(CLK_GLOBAL_MEM_FENCE); out[i] = in[i];
      barrier(CLK_GLOBAL_MEM_FENCE); out[65536 + i] = out[i ^ 63];`,
    length: 2 * N,
    does: (out, i) => ([out[i], out[N + i]] = [input[i], input[i ^ 63]]),
    shader: /^(?![^]*storageBarrier[^]*storageBarrier)[^]*workgroupBarrier[^]*storageBarrier/,
  },
  "a sort by insertion, of a full array": {
    body: `int a[10];
      for (int j = 0; j < 10; j++) a[j] = in[i + j];
      for (int j = 1; j < 10; j++) {
        int x = a[j], at = j - 1;
        while (at >= 0 && a[at] > x) a[at + 1] = a[at], at--;
        a[at + 1] = x;
      }
      out[i] = a[0] * 1000 + a[5];`,
    does: (out, i) => (out[i] = lowest(i, 10)[0] * 1000 + lowest(i, 10)[5]),
    shader: NO_ARRAY,
  },
  "a sort by insertion": {
    body: `int a[6];
      for (int j = 0; j <= n; j++) {
        int at = j, x = in[i + j];
        for (; at > 0 && a[at - 1] > x; at--) a[at] = a[at - 1];
        a[at] = x;
      }
      out[i] = a[1] * 1000 + a[4];`,
    does: (out, i) => (out[i] = lowest(i, 6)[1] * 1000 + lowest(i, 6)[4]),
    shader: NO_ARRAY,
  },
  "a small array, with writes outside it": {
    body: "int a[4] = {1, 2, 3, 4}; a[in[i] % 8 - 2] = 9; out[i] = a[0] + 10 * a[in[i + 1] & 3];",
    does(out, i) {
      const a = Int32Array.of(1, 2, 3, 4);
      a[(input[i] % 8) - 2] = 9;
      out[i] = a[0] + 10 * a[input[i + 1] & 3];
    },
    shader: NO_ARRAY,
  },
  "counts of bytes, with writes outside them": {
    body: "uchar a[18] = {0}; for (int j = 0; j < 9; j++) a[in[i + j] % 20]++; out[i] = a[in[i] % 18];",
    does: (out, i) => (out[i] = lowest(i, 9).filter((x) => x % 20 === input[i] % 18).length),
    shader: /var<workgroup> a:/,
  },
  "a long initialiser": {
    body: `int a[300] = {${range(200, (j) => (j === 100 ? "i" : j * 3))}}; a[n] = 1; out[i] = a[in[i]];`,
    does: (out, i) => (out[i] = { 5: 1, 100: i }[input[i]] ?? (input[i] < 200 ? 3 * input[i] : 0)),
    shader: /var<storage, read> first_a:/,
  },
  "loops that start from an id": {
    body: `int total = 0;
      for (int j = i + n; j >= i + 1; j -= 2) total += in[j];
      for (uint j = get_local_id(0); j < 200; j += get_local_size(0)) total += 1000 * in[j];
      out[i] = total;`,
    does: (out, i) =>
      (out[i] =
        input[i + 5] +
        input[i + 3] +
        input[i + 1] +
        1000 * sum(range(4, (j) => (i % 64) + 64 * j).map((j) => (j < 200 ? input[j] : 0)))),
    shader: NO_LOOP,
  },
  "a long counted loop, with a remainder": {
    body: "int x = i; for (int j = 3000 + n; j > 0; j -= 3) x = x * 3 + j; out[i] = x;",
    does: (out, i) => {
      let x = i;
      for (let j = 3005; j > 0; j -= 3) x = (Math.imul(x, 3) + j) | 0;
      out[i] = x;
    },
    shader: /for \(var (\w+) = 0u; \1 < 62u; \1\+\+\)/,
  },
  "loops that data ends": {
    body: "int j = 0, total = 0; while (in[i + j] > 40) j++; for (int m = 0; m < in[i] % 11; m++) total += in[n] + m; out[i] = total * 100 + j;",
    does: (out, i) =>
      (out[i] = 100 * sum(range(input[i] % 11, (m) => input[5] + m)) + input.subarray(i).findIndex((x) => x <= 40)),
  },
  "high halves of products": {
    body: `uint x = in[i] * 0x01010101u + i * 0x9e3779b9u;
      out[i] = mul_hi(x, x) ^ mul_hi(x, 0x80008000u) ^ mul_hi(x, 0x80018001u) ^ mul_hi(0xffff8001u, x) ^ mul_hi(x, (uint)-n);`,
    does(out, i) {
      const x = BigInt((Math.imul(input[i], 0x01010101) + Math.imul(i, 0x9e3779b9)) >>> 0);
      const factors = [x, 0x80008000n, 0x80018001n, 0xffff8001n, 0xfffffffbn];
      out[i] = Number(factors.reduce((bits, factor) => bits ^ ((x * factor) >> 32n), 0n));
    },
  },
  "more groups than a dimension has, with a barrier": {
    local: 2,
    global: 2 * 65_537,
    length: 2 * 65_540,
    body: "local int ids[2]; ids[get_local_id(0)] = get_group_id(0); barrier(CLK_LOCAL_MEM_FENCE); out[i] += ids[~i & 1] + get_global_id(1);",
    does: (out, i) => (out[i] += i >> 1),
    shader: /groups_to_run/,
  },
  "more groups than a dimension has, of bytes": {
    type: "uchar",
    local: 4,
    global: 4 * 262_147,
    length: 4 * 262_152,
    body: "out[i] += i;",
    does: (out, i) => (out[i] += i),
    shader: /group_count/,
  },
};

for (const [name, kernel] of Object.entries(KERNELS)) {
  test(name, async () => {
    const { type = "int", length = N, global = N, local = 64, body, does, shader = /./ } = kernel;
    const [shaders, expected] = [watchShaders(), new ARRAYS[type](length).fill(7)];
    const source = `kernel void k(global const int *in, global ${type} *out, int n) { int i = get_global_id(0); ${body} }`;
    const launch = { source, global: [global], local: [local], args: { in: input, out: expected, n: 5 } };
    const { data } = (await run(launch, { device })).args.out;
    for (let i = 0; i < global; i++) does(expected, i);
    const wrong = expected.findIndex((value, index) => value !== data[index]);
    assert.equal(data[wrong], expected[wrong], `out[${wrong}]`);
    assert.match(shaders()[0], shader);
  });
}

test("64-bit integers divide by constants of each size", async () => {
  const divisors = [1n, 7n, 10n, 65535n, 65536n, 65537n, 1000000007n, 2n ** 31n, 2n ** 31n + 1n, 2n ** 32n - 1n];
  const ends = [2n ** 32n, 2n ** 63n, 2n ** 64n].flatMap((end) =>
    divisors.flatMap((divisor) => [end, end - 1n, end - (end % divisor), end - (end % divisor) - 1n]),
  );
  const xs = BigUint64Array.from([...ends, ...range(904, (i) => BigInt(i) ** 9n * 0x9e3779b97f4a7c15n)]);
  const results = divisors.flatMap((d) => [`x / ${d}`, `x % ${d}`, `(long)x / ${d}`, `(long)x % ${d}`]);
  const source = `kernel void k(global const ulong *xs, global ulong *out) {
    ulong x = xs[get_global_id(0)];
    out += ${results.length} * get_global_id(0);
    ${results.map((result, index) => `out[${index}] = ${result};`).join("")} }`;
  const launch = { source, global: [xs.length], args: { xs, out: { length: xs.length * results.length } } };
  const exact = (x) => divisors.flatMap((d) => [x / d, x % d, BigInt.asIntN(64, x) / d, BigInt.asIntN(64, x) % d]);
  assert.deepEqual((await run(launch, { device })).args.out.data, BigUint64Array.from([...xs].flatMap(exact)));
});

test("atomic sums of floats lose no term, and exchange only where nothing reads them", async () => {
  const bins = range(8, (bin) => 7 + sum(range(N, (i) => (input[i] % 11 === bin ? (i % 5) - 1 : 0))));
  const bodies = [
    ["atomicAdd(sums + in[i] % 11, i % 5 - 1);", true],
    ["if (atomicAdd(sums + in[i] % 11, i % 5 - 1) < -1e9f) in[i] = 0;", false],
    ["atomicAdd(sums + in[i] % 11, i % 5 - 1); if (in[i] < 0) sums[0] = 0;", false],
  ];
  for (const [body, exchanges] of bodies) {
    const shaders = watchShaders();
    const source = `__global__ void k(int *in, float *sums) { int i = blockIdx.x * 64 + threadIdx.x; ${body} }`;
    const launch = { source, global: [N], local: [64], args: { in: input, sums: new Float32Array(8).fill(7) } };
    assert.deepEqual([...(await run(launch, { device })).args.sums.data], bins, body);
    assert.equal(shaders()[0].includes("atomicExchange"), exchanges, body);
  }
});

/** Builds the kernel `k`, and gives a function that launches it over 256 × 256 and reads its first argument. */
async function launcher(source) {
  const context = await createContext({ device });
  const [queue, program] = [context.createCommandQueue(), context.createProgram(source)];
  await program.build();
  const [kernel, out] = [program.createKernel("k"), context.createBuffer(CL.MEM_READ_WRITE, 4 * N)];
  const launch = async (...args) => {
    [out, ...args].forEach((value, index) => kernel.setArg(index, value));
    queue.enqueueNDRangeKernel(kernel, 2, null, [256, 256], [16, 16]);
    const first = new Float32Array(1);
    await queue.enqueueReadBuffer(out, true, 0, 4, first);
    return first[0];
  };
  return { context, queue, program, launch };
}

test("an argument is a constant only while launches repeat it", async () => {
  const shaders = watchShaders();
  const { context, launch } = await launcher(`kernel void k(global float *out, int turns, int step) {
    if (get_global_id(0) + get_global_id(1) == 0) { int x = 0; for (int j = 0; j < turns; j++) x += step; *out = x; } }`);
  const repeat = async (count, turns, stepAt) => {
    for (let index = 0; index < count; index++) assert.equal(await launch(turns, stepAt(index)), turns * stepAt(index));
    return shaders().map((code) => ["turns", "step"].filter((name) => code.includes(`args.${name}`)).join());
  };
  assert.deepEqual(await repeat(2, 3, () => 1), [""]);
  assert.deepEqual(await repeat(9, 3, (index) => index + 1), ["", "step"]);
  assert.deepEqual(await repeat(40, 4, (index) => index + 1), ["", "step", "turns,step", "step"]);
  context.releaseAll();
});

test("the steps of a sequence share a shader, whatever their arguments", async () => {
  const shaders = watchShaders();
  const source = "kernel void k(global int *out, int n) { for (int j = 0; j < n; j++) out[get_global_id(0)] += j; }";
  const steps = range(6, (n) => ({ global: [N], args: { out: { use: "out" }, n } }));
  const { buffers } = await run({ source, buffers: { out: { length: N } }, steps });
  assert.deepEqual([buffers.out.data[N - 1], shaders().length], [20, 2]);
});

test("a texture filters within 1% of the simulator, in each addressing mode", async () => {
  const shaders = watchShaders();
  const modes = [
    ["clamp", false, "R", [5, 3]],
    ["clamp", true, "RGBA", [3, 2, 4]],
    ["clamp-to-edge", false, "BGRA", [5, 3]],
    ["repeat", true, "RG", [5, 3]],
    ["mirrored-repeat", true, "RGBA", [4, 7]],
  ];
  for (const [addressing, normalized, order, size] of modes) {
    const place = `(float${2 * size.length - 2})(x / 90 - 1, y / 90 - 1${size[2] ? ", (x + y) / 180 - 1, 0" : ""})`;
    const launch = {
      source: `kernel void k(global float4 *out, read_only image${size.length}d_t in, sampler_t sampler) {
        float x = get_global_id(0), y = get_global_id(1);
        out[(int)(y * 256 + x)] = read_imagef(in, sampler, ${place} * ${normalized ? 1 : 4}); }`,
      global: [256, 256],
      args: [
        { buffer: "float", length: 4 * N },
        { image: `${size.length}d`, size, order, type: "UNORM_INT8", fill: "random" },
        { sampler: { normalized, addressing, filter: "linear" } },
      ],
    };
    const [actual, expected] = [await run(launch, { device }), await run(launch, { device: "simulator" })];
    const wrong = expected.args[0].data.findIndex((x, index) => !(Math.abs(x - actual.args[0].data[index]) < 0.01));
    assert.equal(actual.args[0].data[wrong], expected.args[0].data[wrong], `${addressing} ${order} [${wrong}]`);
    assert.match(shaders().at(-1), /textureSampleLevel/);
  }
});

test("a texture is copied from its image only after something has written that", async () => {
  copies.resetCalls();
  const { context, queue, program, launch } = await launcher(`
    kernel void k(global float *out, read_only image2d_t in) {
      if (get_global_id(0) + get_global_id(1) == 0) *out = round(255 * read_imagef(in, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, (float2)(1, 0.5f)).x);
    }
    kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)(0, 0), (float4)(0)); }`);
  const format = { channelOrder: CL.RGBA, channelType: CL.UNORM_INT8, width: 2, height: 1 };
  const image = context.createImage(CL.MEM_COPY_HOST_PTR, format, Uint8Array.of(10, 0, 0, 0, 30, 0, 0, 0));
  assert.deepEqual([await launch(image), await launch(image), copies.callCount()], [20, 20, 1]);
  queue.enqueueFillImage(image, [0.4, 0, 0, 0], [1, 0, 0], [1, 1, 1]);
  assert.equal(await launch(image), 56);
  const paint = program.createKernel("paint");
  paint.setArg(0, image);
  queue.enqueueNDRangeKernel(paint, 1, null, [1]);
  assert.deepEqual([await launch(image), await launch(image), copies.callCount()], [51, 51, 3]);
  context.releaseAll();
});
