// CUDA through the package and the command line, and on WebGPU. `tests/cuda` has the rules.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { emit, run, suggestLaunch } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const folder = new URL("../cuda/", import.meta.url);
const read = (path) => readFileSync(new URL(path, folder), "utf8");
const device = "webgpu";
const launchOf = (source) => ({ source, grid: [2], block: [64], args: [{ buffer: "uint", length: 1024 }] });

for (const name of readdirSync(new URL("programs", folder))) {
  test(`${name} holds its assertions on WebGPU`, () => run(launchOf(read(`programs/${name}`)), { device }));
}

test("narrow floats give on WebGPU what the toolkit gives", async () => {
  const launch = { source: read("conversions.cu"), grid: [4], block: [256], args: { sums: { length: 64 } } };
  assert.deepEqual([...(await run(launch, { device })).args.sums.data], JSON.parse(read("conversions.json")));
});

test("a false assertion fails a launch on WebGPU, at its line", async () => {
  const launch = launchOf("__global__ void k(unsigned *out) {\n  assert(threadIdx.x + blockIdx.x < 64);\n}");
  const { message, diagnostics } = await run(launch, { device }).catch((error) => error);
  assert.match(message, /false in thread \(63, 0, 0\) of block \(1, 0, 0\)/);
  assert.equal(diagnostics[0].line, 2);
});

test("WebGPU refuses lanes that would meet across a branch", async () => {
  const source = `__global__ void k(unsigned *out) {
    if (threadIdx.x & 1) out[0] = __shfl_xor_sync(~0u, 1, 1); else out[1] = __shfl_xor_sync(~0u, 2, 1); }`;
  await assert.rejects(run(launchOf(source), { device }), /meet across the two ways/);
});

test("WebGPU follows pointers in structs and in buffers, and keeps variables", async () => {
  const source = `struct Row { int length; float *items; };
    __constant__ float scale;
    __device__ float total = 1;
    __global__ void k(Row row, float **more) {
      if (float *other = more[threadIdx.x]) other[1] += row.items[threadIdx.x] * scale;
      atomicAdd(&total, row.items[threadIdx.x] *= row.length);
    }`;
  const args = { row: { length: 3, items: [1, 2, 3] }, more: [[0, 5], null, { length: 2 }] };
  const { buffers } = await run({ source, grid: [1], block: [3], args, variables: { scale: 10 } }, { device });
  const results = ["row.items", "more[0]", "more[2]", "total"].map((name) => buffers[name].data.join());
  assert.deepEqual(results, ["3,6,9", "0,15", "0,30", "19"]);
});

test("WebGPU writes a surface where a texture reads", async () => {
  const source = `__global__ void put(cudaSurfaceObject_t s) { surf2Dwrite(make_uchar2(0, 255), s, 2, threadIdx.x); }
    __global__ void get(cudaTextureObject_t t, float *out) { *out = tex2D<float2>(t, 1.5f, 0.5f).y; }`;
  const s = { texture: "uchar2", size: [2, 2], use: "texels" };
  const steps = [
    { kernel: "put", grid: [1], block: [2], args: { s } },
    { kernel: "get", grid: [1], block: [1], args: { t: { ...s, readMode: "normalized" }, out: { use: "out" } } },
  ];
  const buffers = { texels: { buffer: "uchar", length: 8 }, out: { length: 1 } };
  assert.equal((await run({ source, buffers, steps }, { device })).buffers.out.data[0], 1);
});

const SCALE = `template <class T, int N> __global__ void scale(T *x, int n) {
  extern __shared__ T staged[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = (staged[threadIdx.x] = x[i]) * N;
}`;

test("a suggested launch runs, and a kernel is translated", async () => {
  const instantiate = ["scale<int, 3>"];
  const launch = await suggestLaunch(SCALE, { instantiate, args: { x: [1, 2, 3], n: 3 } });
  assert.ok(launch.guessed.includes("shared"));
  assert.deepEqual([...(await run(launch, { device })).args.x.data], [3, 6, 9]);
  assert.match((await emit(SCALE, { instantiate, shared: 1024 })).wgsl, /var<workgroup>/);
});

test("the command line takes instances and shared bytes, and speaks of blocks", () => {
  const clscope = commandLineIn(folderOf({ "scale.cu": SCALE }));
  const flags = ["--instantiate", "scale<float, 2>", "--shared", "512", "--device", "nvidia-sm86"];
  const { stdout } = clscope(["inspect", "scale.cu", ...flags]);
  assert.match(stdout, /scale<float, 2>[^]*Shared memory[^]*512/i);
  assert.doesNotMatch(stdout, /work-item/);
});

test("--kernel may name an instance that the source lacks, or one that cannot be spelt in it", () => {
  const source = "template <int N> __global__ void k(int *x) { *x = N; }";
  const hidden = `namespace { ${source} } void launch() { k<7><<<1, 1>>>(0); }`;
  const clscope = commandLineIn(folderOf({ "k.cu": source, "hidden.cu": hidden }));
  const written = (file, kernel) =>
    clscope(["run", file, "--kernel", kernel, "--device", "simulator", "--json"]).json.args.x.data[0];
  assert.deepEqual([written("k.cu", "k<1024>"), written("hidden.cu", "(anonymous namespace)::k<7>")], [1024, 7]);
});

test("the command line reads the kernel in a Python file, and asks for what it lacks", () => {
  const script = `def build(n):\n  return cp.RawKernel("__global__ void k(int *x) { *x = %d; }" % n, "k")\n`;
  const clscope = commandLineIn(folderOf({ "k.py": script }));
  assert.match(clscope(["inspect", "k.py", "--json"]).stdout, /k\.py:2:\d+: error: 'n' has no value/);
  const { stdout } = clscope(["run", "k.py", "-D", "n=42", "--device", "simulator"]);
  assert.match(stdout, /\b42\b/);
});
