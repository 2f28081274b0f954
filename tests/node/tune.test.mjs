// `tune` on a model and on WebGPU, proposed parameters, Kernel Tuner's files, and the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { configure, exportT4, importT1, predict, run, suggestLaunch, suggestTuning, tune } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const device = "nvidia-sm86";
const SCALE = `kernel void scale(global float *x) {
  for (int i = 0; i < TX; i++) x[get_global_id(0) * TX + i] *= 2;
}`;

const scaling = (size, space) => ({
  source: SCALE,
  tune: { parameters: { BX: [8, 128], TX: [1, 2, 32] }, restrictions: ["BX * TX <= 256"], ...space },
  global: [`${size} / TX`],
  local: ["BX"],
  args: { x: { length: size, fill: "iota" } },
});
const valuesOf = (candidates) => candidates.map(({ parameters }) => Object.values(parameters).join()).sort();
const kept = ({ candidates }) => valuesOf(candidates.filter(({ ms }) => ms));
const gallery = (name) => readFileSync(new URL(`../../www/gallery/${name}`, import.meta.url), "utf8");

test("a model gives each allowed candidate the time that `predict` does, the fastest first", async () => {
  const [launch, progress] = [scaling(2 ** 24), []];
  const tuning = await tune(launch, { device, onProgress: (fraction) => progress.push(fraction) });
  assert.deepEqual(kept(tuning), ["128,1", "128,2", "8,1", "8,2", "8,32"]);
  assert.deepEqual([tuning.version, tuning.device.id, tuning.complete, tuning.allowed], [1, device, true, 5]);
  const times = tuning.candidates.map(({ ms }) => ms.value);
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );
  assert.equal(tuning.candidates[0].parameters.BX, 128);
  for (const {
    parameters: { BX, TX },
    ms,
  } of tuning.candidates) {
    const plain = { source: SCALE, options: `-DTX=${TX}`, global: [2 ** 24 / TX], local: [BX], args: launch.args };
    assert.deepEqual(ms, (await predict(plain, { device })).ms);
  }
  assert.deepEqual(progress, [0.2, 0.4, 0.6, 0.8, 1, 1]);
});

test("candidates that do not build or launch come last, with their reasons", async () => {
  const launch = scaling(4096, {
    parameters: { BX: [64, 4096], TX: [1, 3, 2] },
    restrictions: ["BX == 64 or TX == 1"],
  });
  const source = `#if TX == 2\n#error no pairs\n#endif\n${SCALE}`;
  const [first, ...failed] = (await tune({ ...launch, source }, { device })).candidates;
  assert.deepEqual([first.parameters, first.error], [{ BX: 64, TX: 1 }, undefined]);
  assert.deepEqual(
    failed.map(({ ms, error }) => [ms, error.kind]),
    [
      [undefined, "launch"],
      [undefined, "build"],
      [undefined, "launch"],
    ],
  );
  assert.match(failed[0].error.message, /`global\[0\]`: with BX=64, TX=3, it is 1365\.3.*no size/);
  assert.match(failed[1].error.message, /^kernel\.cl:2:\d+: error: .*no pairs/);
  assert.match(failed[2].error.message, /4096/);
});

test("a search that is cancelled, or that spends its budget or its time, says that it is incomplete", async () => {
  const controller = new AbortController();
  const onProgress = (fraction) => fraction >= 0.4 && controller.abort();
  const summary = ({ complete, stopped, candidates }) => [complete, stopped, candidates.length];
  const cancelled = await tune(scaling(4096), { device, signal: controller.signal, onProgress });
  assert.deepEqual(summary(cancelled), [false, "cancelled", 2]);
  assert.deepEqual(summary(await tune(scaling(4096), { device, budget: 3 })), [false, "budget", 3]);
  assert.deepEqual(summary(await tune(scaling(4096, { seconds: 1e-9 }), { device })), [false, "time", 1]);
});

test("a space of 10^18 is sampled by its seed", async () => {
  const parameters = { BX: [64], TX: [1], ...Object.fromEntries([..."ABCDEF"].map((name) => [name, "range(1000)"])) };
  const search = (seed) => tune(scaling(4096, { parameters, restrictions: ["A < B"] }), { device, budget: 6, seed });
  const [first, again, other] = [await search(1), await search(1), await search(2)];
  assert.deepEqual([first.allowed, first.complete, new Set(kept(first)).size], [undefined, false, 6]);
  assert.deepEqual(again, first);
  assert.notDeepEqual(kept(other), kept(first));
});

test("a malformed search is refused, with its field", async () => {
  const cases = [
    [{ ...scaling(64), tune: undefined }, /`tune`: give what to search/],
    [scaling(64, { parameters: {} }), /`tune.parameters`/],
    [scaling(64, { parameters: { BX: [], TX: [1] } }), /`tune.parameters.BX`/],
    [scaling(64, { restrictions: ["process.exit()"] }), /no function `process.exit`/],
    [scaling(64, { restrictions: ["BY > 1"] }), /`BY` is not a parameter; there are BX, TX/],
    [scaling(64, { restrictions: ["BX < 0"] }), /allow no candidate/],
    [scaling(64, { budget: 0 }), /`tune.budget`/],
    [scaling(64, { strategy: "random" }), /unknown field `strategy`/],
    [{ ...scaling(64), loacl: [1] }, /unknown field `loacl`/],
  ];
  for (const [launch, message] of cases)
    await assert.rejects(tune(launch, { device }), { name: "CL_INVALID_VALUE", message });
  await assert.rejects(tune(scaling(64), { device: "simulator" }), { name: "CL_INVALID_DEVICE" });
});

test("`run` takes the baseline, and a file's own definitions get the values", async () => {
  const files = {
    "k.cl": '#include "k.h"\nconstant int B = 1;\nkernel void k(global int *x) { x[0] = A + B; }',
    "k.h": "#define A 10",
  };
  const space = { parameters: { A: [10, 20], B: [1, 2] }, baseline: { A: 20 } };
  const launch = { file: "k.cl", options: "-D B=2", tune: space, global: [1], args: { x: [0] } };
  const { args, diagnostics } = await run(launch, { device: "simulator", readFile: (path) => files[path] });
  assert.equal(args.x.data[0], 22);
  assert.deepEqual(
    diagnostics.map(({ message }) => message),
    ["only `tune` searches the launch's parameters; here they are A=20, B=2"],
  );
});

test("template arguments and overrides are searched", async () => {
  const cuda = {
    source: "template <class T, unsigned BX> __global__ void fill(T *x) { x[blockIdx.x * BX + threadIdx.x] = BX; }",
    kernel: "fill<T, BX>",
    tune: { parameters: { T: ["double", "short"], BX: [256] } },
    grid: ["2 ** 24 / BX"],
    block: ["BX"],
    args: { x: { length: 2 ** 24 } },
  };
  const [short, double] = (await tune(cuda, { device })).candidates;
  assert.deepEqual([short.parameters.T, double.ms.value > 2 * short.ms.value], ["short", true]);
  const wgsl = {
    source: `override size = 64u; @group(0) @binding(0) var<storage, read_write> x: array<f32>;
      @compute @workgroup_size(size) fn main(@builtin(global_invocation_id) id: vec3u) { x[id.x] = 1; }`,
    overrides: { size: 64 },
    tune: { parameters: { size: [1, 256] } },
    global: [2 ** 22],
    args: { x: { length: 2 ** 22 } },
  };
  const [wide, narrow] = (await tune(wgsl, { device })).candidates;
  assert.deepEqual([wide.parameters.size, narrow.ms.value > 2 * wide.ms.value], [256, true]);
});

test("on WebGPU, candidates are measured, and those with a wrong output are dropped", async () => {
  // With TX at 2, half of the buffer is left as it was.
  const lazy = "kernel void scale(global float *x) { x[get_global_id(0)] *= 2; }";
  const launch = { ...scaling(256, { parameters: { BX: [8], TX: [1, 2] } }), source: lazy };
  const measure = (changes) => tune({ ...launch, ...changes }, { device: "webgpu" });
  const {
    candidates: [right, wrong],
    complete,
    orderedBy,
  } = await measure();
  assert.deepEqual(
    [right.parameters.TX, right.ms.origin, complete, typeof orderedBy.id],
    [1, "measured", true, "string"],
  );
  assert.deepEqual([wrong.ms, wrong.error.kind], [undefined, "output"]);
  assert.match(wrong.error.message, /x\[128\] is 128, and should be 256/);

  const wrongFirst = { parameters: { BX: [8], TX: [2, 1] } };
  assert.deepEqual(kept(await measure({ tune: wrongFirst, expect: { reference: lazy } })), ["8,1"]);
  assert.deepEqual(kept(await measure({ tune: wrongFirst, expect: { args: { x: { at: { 255: 510 } } } } })), ["8,1"]);
  assert.deepEqual(kept(await measure({ tune: { ...wrongFirst, verify: false } })), ["8,1", "8,2"]);
});

test("a measured search can be cancelled while the GPU is at work", async () => {
  const controller = new AbortController();
  // Predictions are the first quarter. The abort comes after the first of the five measurements has ended.
  const onProgress = (fraction) => fraction > 0.25 && setTimeout(() => controller.abort());
  const { stopped, candidates } = await tune(scaling(4096), {
    device: "webgpu",
    signal: controller.signal,
    onProgress,
  });
  assert.deepEqual([stopped, candidates.length < 5, candidates[0].ms.origin], ["cancelled", true, "measured"]);
});

test("a sum in another order is no wrong output, even where it cancels", async () => {
  const source = `kernel void sum(global const float *x, global float *y) {
    float sum = 0;
    for (int i = 0; i < 256; i++) sum += x[get_global_id(0) * 256 + (BACK ? 255 - i : i)];
    y[get_global_id(0)] = sum + BIAS;
  }`;
  const args = { x: { length: 256 * 512, fill: "random", range: [-1, 1] }, y: { length: 512 } };
  const space = { parameters: { BACK: [0, 1], BIAS: ["0", "0.01f"] }, restrictions: ["BACK or BIAS == '0'"] };
  assert.deepEqual(kept(await tune({ source, tune: space, global: [512], args }, { device: "webgpu" })), [
    "0,0",
    "1,0",
  ]);
});

test("a suggestion grows to a real size, and stays whole", async () => {
  const { global, args } = await suggestLaunch(gallery("blocked.cl"), { elements: 2 ** 24 });
  assert.deepEqual([global, args.n, args.a.length, args.c.length], [[512, 512], 4096, 2 ** 24, 2 ** 24]);
  const sums = await suggestLaunch(gallery("reduce.cl"), { elements: 2 ** 20, local: [128] });
  assert.deepEqual([sums.global, sums.args.sums.length, sums.args.partial], [[2 ** 20], 2 ** 13, { local: 512 }]);
});

test("every proposed candidate of a product computes the same matrix", async () => {
  const suggested = await suggestLaunch(gallery("tuned.cl"), { args: { n: 32 } });
  const { launch } = await suggestTuning(suggested, { device });
  assert.deepEqual(launch.tune.parameters, { TILE: [4, 8, 16, 32], ROWS: [1, 2, 4, 8] });
  const right = (await run(suggested, { device: "simulator" })).args.c;
  const { candidates } = await tune(launch, { device });
  assert.equal(candidates.length, 12);
  for (const { parameters } of candidates)
    assert.deepEqual((await run(await configure(launch, parameters), { device: "simulator" })).args.c, right);
});

test("a proposal leaves alone what changes the work, and follows a result for each group", async () => {
  const propose = async (name) => suggestTuning(await suggestLaunch(gallery(name)), { device });
  assert.deepEqual((await propose("histogram.cl")).notes, [
    "`BINS` is not varied: it changes the size of the problem.",
  ]);
  const { launch } = await propose("reduce.cl");
  assert.equal(launch.tune.verify, false);
  const { args, local, global } = await configure(launch, { LOCAL_X: 32 });
  assert.deepEqual([local, args.partial.local, args.sums.length], [[32], 128, global[0] / 32]);
});

test("a proposal varies only the names that reach the kernel or its block", async () => {
  const proposed = async (source, kernel) => {
    const { launch, notes } = await suggestTuning(await suggestLaunch(source, { kernel }), { device });
    const unused = notes.flatMap((note) => /^`(\w+)`.*does not use it/.exec(note)?.[1] ?? []);
    return [Object.keys(launch.tune.parameters).filter((name) => !name.startsWith("LOCAL_")), unused];
  };
  const opencl = `#define TILE 8
    #define UNROLL 2
    kernel void spread(global int *p) { p[get_global_id(0)] = get_global_id(0) / TILE; }
    kernel void add(global int *p) {
      __attribute__((opencl_unroll_hint(UNROLL))) for (int i = 0; i < 8; i++) p[get_global_id(0)] += i;
    }`;
  assert.deepEqual(await proposed(opencl, "add"), [["UNROLL"], ["TILE"]]);
  const cuda = `#define SEED 42
    #define RESIDENT 2
    __global__ void __launch_bounds__(256, RESIDENT) add(int *p) { p[blockIdx.x * blockDim.x + threadIdx.x]++; }
    void shuffle() { srand(SEED); }`;
  assert.deepEqual(await proposed(cuda, "add"), [["RESIDENT"], ["SEED"]]);
  const indirect = `#define EACH 2
    #define PAD 2
    #define INNER 4
    #define DEV __device__
    constexpr int REPEATS = 10;
    DEV int each() { return EACH; }
    namespace blur {
      __constant__ int weights[PAD];
      struct Row { DEV int at(int i) const { return i ? INNER : 0; } };
      __global__ void k(int *p) { p[blockIdx.x * blockDim.x + threadIdx.x] += Row().at(each()) + weights[0]; }
    }
    int rounds() { const int WARM = 3; return REPEATS + WARM; }`;
  assert.deepEqual((await proposed(indirect, "blur::k"))[1], ["REPEATS", "WARM"]);
});

const T1 = {
  ConfigurationSpace: {
    TuningParameters: [
      { Name: "block_size_x", Type: "int", Values: "[48 * i for i in range(1, 4)]", Default: 96 },
      { Name: "tile", Type: "int", Values: "[1, 2]" },
    ],
    Conditions: [{ Expression: "48 < block_size_x * tile <= 192", Parameters: ["block_size_x", "tile"] }],
  },
  KernelSpecification: {
    Language: "CUDA",
    KernelName: "add",
    KernelFile: "add.cu",
    LocalSize: { X: "block_size_x", Y: "1" },
    GlobalSize: { X: "1" },
    GridDivX: ["block_size_x", "tile"],
    ProblemSize: [1000],
    Arguments: [
      { Type: "float", MemoryType: "Vector", FillType: "Constant", FillValue: 1.5, Size: "ProblemSize[0] + max(tile)" },
      { Type: "int32", MemoryType: "Scalar", FillValue: 1000 },
    ],
  },
};
const ADD = `__global__ void add(float *x, int n) {
  for (int k = 0, i = blockIdx.x * block_size_x * tile + threadIdx.x; k < tile; k++, i += block_size_x)
    if (i < n) x[i] += block_size_y + kernel_tuner;
}`;

test("a T1 file has Kernel Tuner's grid, sizes and macros", async () => {
  const readFile = (path) => (path === "../add.cu" ? ADD : undefined);
  const launch = await importT1(`\ufeff${JSON.stringify(T1, null, 1).replaceAll("\n", "\r\n")}`, { readFile });
  const plain = await configure(launch, { tile: 2 }, { readFile });
  assert.deepEqual([plain.grid, plain.block], [[6], [96]]);
  const { data } = (await run(plain, { device: "simulator", readFile })).args[0];
  assert.deepEqual([...data.slice(998)], [3.5, 3.5, 1.5, 1.5]);

  const byGlobalSize = {
    ...T1.KernelSpecification,
    ProblemSize: undefined,
    GlobalSize: { X: "960" },
    GlobalSizeType: "OpenCL",
  };
  assert.deepEqual((await importT1({ ...T1, KernelSpecification: byGlobalSize })).global, ["960"]);
  const unnamed = { ...T1, KernelSpecification: { ...T1.KernelSpecification, KernelName: 3 } };
  await assert.rejects(importT1(unnamed), /`KernelSpecification.KernelName`: expected a string/);
});

test("the command line searches a T1 file, and saves T4 and the fastest launch", () => {
  const folder = folderOf({ "in/add.json": T1, "in/add.cu": ADD, "wrong.json": { ...scaling(64), source: "oops" } });
  const clscope = commandLineIn(folder);
  const { status, json } = clscope(`tune in/add.json --device ${device} --json --t4 t4.json --best best.json`);
  assert.deepEqual([status, kept(json)], [0, ["144,1", "48,2", "96,1", "96,2"]]);
  const saved = readFileSync(`${folder}/t4.json`, "utf8");
  assert.equal(saved, exportT4(json));
  const { schema_version, metadata, results } = JSON.parse(saved);
  assert.deepEqual([schema_version, metadata.origin, results.length], ["1.0.0", "estimated", 4]);
  assert.deepEqual(results[0], {
    configuration: json.candidates[0].parameters,
    times: { runtimes: [] },
    invalidity: "correct",
    correctness: 1,
    measurements: [{ name: "time", value: json.candidates[0].ms.value, unit: "ms" }],
    objectives: ["time"],
  });
  assert.equal(clscope("run best.json --device simulator --json").json.args[0].data[999], 3.5);
  assert.match(clscope(`tune in/add.json --device ${device} --budget 2`).stdout, /2 candidates of 4[^]*incomplete/);
  assert.equal(clscope(`tune wrong.json --device ${device}`).status, 1);
});
