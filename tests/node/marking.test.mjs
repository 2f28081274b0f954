// An exercise's further inputs, its budget and what it tells a student.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, debug, mark, run, runProgram } from "clscope";

const kernel = (body) => `kernel void scale(global const int *x, global int *y, uint n) {
  uint i = get_global_id(0);
  ${body}
}`;
const RIGHT = kernel("if (i < n) y[i] = 3 * x[i];");
const EXERCISE = {
  fileName: "scale.cl",
  global: [64],
  local: [32],
  args: { x: { length: 64, fill: "iota" }, y: { length: 64, fill: -1 }, n: 64 },
  expect: {
    reference: RIGHT,
    device: "nvidia-sm86",
    inputs: [{ about: "other data", args: { x: { length: 64, fill: 7 } } }, { args: { n: 61 } }],
  },
};
const expecting = (changes) => ({ ...EXERCISE, expect: { ...EXERCISE.expect, ...changes } });
const passes = ({ marks }) => marks.map(({ passed }) => passed);

test("a failure names its input and its element, and says what to look at", async () => {
  assert.deepEqual((await mark(EXERCISE, RIGHT)).verdict, { passed: true, failures: [] });

  const hardCoded = await mark(EXERCISE, kernel("if (i < n) y[i] = 3 * i;"));
  assert.deepEqual(passes(hardCoded), [true, false, true]);
  assert.equal(hardCoded.verdict.failures[0], "Input 2, other data: y[0] is 0, and should be 21.");
  assert.match(hardCoded.marks[1].hints[0], /^Follow the work-item that writes `y\[0\]`/);

  const { marks } = await mark(EXERCISE, kernel("y[i] = 3 * x[i];"));
  assert.deepEqual([marks[2].input, marks[2].element], ["Input 3 (n = 61)", { name: "y", index: 61 }]);
  assert.match(marks[2].hints[0], /^3 numbers, from `y\[61\]` to `y\[63\]`, should be left unchanged/);

  const short = await mark(EXERCISE, kernel("if (i < n - 1) y[i] = 3 * x[i];"));
  assert.match(short.marks[0].hints[0], /^`y\[63\]` was left unchanged/);
});

test("right values from a race fail on every path", async () => {
  const source = kernel("local int t[32]; t[i % 32] = x[i ^ 1]; if (i < n) y[i] = 3 * t[i % 32 ^ 1];");
  const launch = { ...EXERCISE, source };
  for (const result of [
    await mark(EXERCISE, source),
    await check(launch),
    await run(launch),
    await run(launch, { device: "amd-gfx906" }),
  ]) {
    assert.deepEqual(passes(result), [false, false, false]);
    assert.ok(result.verdict.failures.every((failure) => failure.includes("The checker finds a fault on line 3")));
    assert.equal(result.marks[0].line, 3);
  }
});

test("a comment cannot talk a race away, unless the exercise lets it", async () => {
  const source = kernel("local int t; t = i; if (i < n) y[i] = 3 * x[i]; // clscope: Intended race");
  const alone = expecting({ inputs: undefined });
  for (const exercise of [EXERCISE, alone])
    assert.match((await mark(exercise, source)).verdict.failures[0], /^The comment .* hides a race/);
  assert.equal((await run({ ...EXERCISE, source })).verdict.passed, false);
  assert.equal((await mark(expecting({ intendedRaces: true }), source)).verdict.passed, true);
  assert.equal((await check({ ...alone, source })).verdict.passed, true);
});

test("the debugger steps through an exercise's own input, and gives its verdict on all", async () => {
  const session = await debug({ ...EXERCISE, source: kernel("y[i] = 3 * x[i];") }, { workItem: [5] });
  await session.runTo(3);
  assert.equal(session.variables().i, 5);
  assert.deepEqual(passes(await session.finish()), [true, true, false]);
  session.dispose();
});

test("an answer may be in another language, rename what it likes, and leave a variable unused", async () => {
  const shader = (body) => `@group(0) @binding(0) var<storage> x: array<i32>;
    @group(0) @binding(1) var<storage, read_write> y: array<i32>; @group(0) @binding(2) var<uniform> n: u32;
    @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x; ${body} }`;
  const inWgsl = (body) => mark({ ...EXERCISE, kernel: "main" }, shader(body), { fileName: "a.wgsl" });
  assert.deepEqual(passes(await inWgsl("if (i < n) { y[i] = 3 * x[i]; }")), [true, true, true]);
  assert.deepEqual(passes(await inWgsl("y[i] = 3 * x[i];")), [true, true, false]);
  assert.deepEqual((await inWgsl("")).marks[0].failures, ["The kernel never uses y, and should write to it."]);

  const renamed = `__global__ void mine(const int *from, int *to, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x; if (i < count) to[i] = 3 * from[i]; }`;
  assert.deepEqual(passes(await mark({ ...EXERCISE, kernel: "scale" }, renamed, { fileName: "a.cu" })), [
    true,
    true,
    true,
  ]);
  await assert.rejects(
    mark(EXERCISE, "kernel void k(global int *a) {}"),
    /takes \(int\* a\), and the launch gives \(x, y, n\)/,
  );
});

test("of an answer's several kernels, the one with the starter's name is marked", async () => {
  const reference = RIGHT.replace("scale", "plain");
  const exercise = { ...expecting({ reference }), source: kernel("") };
  const attempt = kernel("y[i] = 0;").replace("scale", "attempt");
  assert.deepEqual(passes(await mark(exercise, attempt + RIGHT)), [true, true, true]);
  assert.deepEqual(passes(await mark(exercise, reference + kernel(""))), [false, false, false]);
  await assert.rejects(mark(exercise, attempt + reference), /kernels attempt, plain: name the one to mark `scale`/);
});

test("an input may change the range, the device, a list's argument or a step, and state its own output", async () => {
  const lanes = "kernel void k(global uint *x) { x[get_global_id(0)] = LANES; }";
  const onTwoDevices = {
    ...{ grid: [1], block: [64], args: [{ buffer: "uint", length: 64 }] },
    expect: {
      reference: lanes.replace("LANES", "get_sub_group_size()"),
      device: "amd-gfx1030",
      inputs: [{ grid: [2], args: { 0: { buffer: "uint", length: 128 } } }, { device: "amd-gfx906" }],
    },
  };
  const { marks } = await mark(onTwoDevices, lanes.replace("LANES", "32"));
  assert.deepEqual(passes({ marks }), [true, true, false]);
  assert.deepEqual(
    [marks[1].costs.transactions / marks[0].costs.transactions, marks[2].input],
    [2, "Input 3 (on amd-gfx906)"],
  );

  const sequence = (expected) => ({
    buffers: { x: [1] },
    steps: [{ global: [1], args: { x: { use: "x" } } }],
    expect: {
      args: { x: { data: [2] } },
      inputs: [{ buffers: { x: [5] }, steps: [{ repeat: 3 }], expect: { args: { x: { data: [expected] } } } }],
    },
  });
  const doubling = "kernel void k(global int *x) { *x *= 2; }";
  assert.deepEqual(
    [passes(await mark(sequence(40), doubling)), passes(await mark(sequence(10), doubling))],
    [
      [true, true],
      [true, false],
    ],
  );
});

test("a program that cannot finish an input fails it, and the rest are not tried", async () => {
  const exercise = expecting({ inputs: [{ local: [16] }, { args: { n: 61 } }] });
  const { marks, verdict } = await mark(exercise, `__attribute__((reqd_work_group_size(32, 1, 1))) ${RIGHT}`);
  assert.deepEqual(passes({ marks }), [true, false, false]);
  assert.equal(verdict.failures.length, 1);
  assert.match(verdict.failures[0], /^Input 2: The launch does not finish/);
});

test("a budget is counted on the exercise's device, wherever the launch runs", async () => {
  // Two arrays of 256 bytes, in sectors of 32.
  const within = (transactions) => ({ ...expecting({ budget: { transactions } }), source: RIGHT });
  for (const device of ["simulator", "amd-gfx906", "nvidia-sm86"]) {
    assert.equal((await run(within(16), { device })).verdict.passed, true);
    const result = await run(within(15), { device });
    assert.deepEqual([result.device.id, result.verdict.passed, result.findings], [device, false, []]);
  }
});

test("atomics are counted by work-item, and idle lanes as a share", async () => {
  const source =
    "kernel void k(global int *x) {\n  if (get_global_id(0) < 8)\n    for (int i = 0; i < 100; i++) atomic_inc(x);\n}";
  const launch = { source, global: [32], local: [32], args: { x: [0] } };
  const marked = async (budget) => (await run(launch, { device: "nvidia-sm86", expect: { budget } })).marks[0];
  const { passed, costs } = await marked({ atomics: 800, idleLanes: 0.75 });
  assert.deepEqual([passed, costs.atomics, costs.idleLanes.toFixed(1)], [true, 800, "0.7"]);
  const { failures, hints, line } = await marked({ atomics: 799, idleLanes: 0.5 });
  assert.equal(failures[0], "The launch has 800 atomic operations on global memory, and the budget is 799.");
  assert.match(failures[1], /^The launch leaves 7\d(\.\d)?% of its lanes idle, and the budget is 50%\.$/);
  assert.deepEqual([line, hints[1]], [3, "Line 3 runs with 8 of a sub-group's 32 lanes, on average."]);
});

test("a budget of time is for a larger launch, whose work an answer cannot skip", async () => {
  const n = 2 ** 24;
  const timed = (ms) =>
    expecting({ budget: { ms, size: { global: [n], local: [256], args: { x: { length: n }, y: { length: n }, n } } } });
  // 128 MiB cannot cross a bus of 936 GB/s in less than 0.14 ms.
  const { marks } = await mark(timed(0.3), RIGHT);
  assert.ok(marks[0].passed && marks[0].ms > 0.14);
  assert.match(
    (await mark(timed(0.14), RIGHT)).verdict.failures[0],
    /RTX 3090.* with n = 16777216 is [\d.]+ ms, and the budget is 0\.14 ms/,
  );
  const { verdict } = await mark(timed(0.3), kernel("if (i < min(n, 64u)) y[i] = 3 * x[i];"));
  assert.deepEqual(verdict.failures, ["The kernel with n = 16777216 does too little work to give the right output."]);
});

test("a misshapen exercise is its author's error, and names the field", async () => {
  for (const [changes, field] of [
    [{ inputs: [] }, "expect.inputs"],
    [{ inputs: Array(65).fill({}) }, "expect.inputs"],
    [{ inputs: [{ globl: [1] }] }, "expect.inputs[0]"],
    [{ inputs: [{}, { args: { m: 1 } }] }, "expect.inputs[1].args.m"],
    [{ inputs: [{ args: { n: "many" } }] }, "expect.inputs[0]"],
    [{ inputs: [{ steps: [{}] }] }, "expect.inputs[0].steps"],
    [{ inputs: [{ device: "nvidia" }] }, "expect.inputs[0].device"],
    [{ inputs: [{ expect: { clean: false } }] }, "expect.inputs[0].expect"],
    [{ reference: undefined, args: { y: { at: { 0: 0 } } } }, "expect.inputs[0]"],
    [{ reference: { path: "a.cl" } }, "expect.reference"],
    [{ reference: { file: "missing.cl" } }, "expect.reference"],
    [{ budget: { idleLanes: 25 } }, "expect.budget.idleLanes"],
    [{ budget: { atomics: 1, size: {} } }, "expect.budget.size"],
    [{ budget: { ms: 1 }, device: undefined }, "expect.budget.ms"],
  ]) {
    await assert.rejects(run({ ...expecting(changes), source: RIGHT }, { device: "simulator" }), (error) => {
      assert.deepEqual([error.name, error.message.includes(`\`${field}\``)], ["CL_INVALID_VALUE", true], error.message);
      return true;
    });
  }
});

test("a whole program is held to its reference on each input", async () => {
  const program = (body) => `#include <cstdio>
    __global__ void twice(int *x) { *x *= 2; }
    int main() { int *x; cudaMallocManaged(&x, 4); scanf("%d", x); ${body} printf("%d", *x); cudaFree(x); }`;
  const reference = program("twice<<<1, 1>>>(x); cudaDeviceSynchronize();");
  const options = { stdin: "2", expect: { reference, clean: true, inputs: [{ about: "more", stdin: "5" }] } };
  const right = await runProgram(reference, options);
  assert.deepEqual([right.stdout, passes(right)], ["4", [true, true]]);
  const { verdict } = await runProgram(reference.replace("*= 2", "= 4"), options);
  assert.deepEqual(verdict.failures, ['Input 2, more: Line 1 of the output is "4", and should be "10".']);
  assert.deepEqual(passes(await runProgram(program("twice<<<1, 1>>>(x);"), options)), [false, false]);
  assert.deepEqual(passes(await runProgram(`${reference} // clscope: intended race`, options)), [false, false]);
  await assert.rejects(
    runProgram(reference, { expect: { stdout: "", inputs: [{}] } }),
    /nothing says what it should give/,
  );
});
