// Suggested launches: what they compute, what follows from given values, and what they leave to the user.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, run, suggestLaunch } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { assertClose, beforeAndAfter, faults, fixture, suggest } from "./support/suggestions.mjs";

const device = "simulator";
const sum = (values) => [...values].reduce((total, value) => total + value, 0);
const indices = (length) => Array.from({ length }, (_, index) => index);

/** For each kernel: its outputs and what they should be, from the buffers before and after, and the arguments. */
const RIGHT = {
  saxpy: ({ x, y }, after, { a }) => [after.y, [...y].map((value, i) => value + a * x[i])],
  square: ({ x }, { y }) => [y, [...x].map((value) => value * value)],
  strided: ({ x }, { y }) => [y, [...x].map((value) => 2 * value)],
  four_each: ({ x }, { y }) => [y, [...x].map((value) => 2 * value)],
  differences: ({ x }, { y }) => [y, indices(x.length - 1).map((i) => x[i + 1] - x[i])],
  sum_in_array: ({ x }, { sums }) => [[sum(sums)], [sum(x)]],
  sum_in_argument: ({ x }, { sums }) => [[sum(sums)], [sum(x)]],
  gather: ({ from, x }, { y }) => [y, [...from].map((index) => x[index])],
  scatter: ({ to, x }, { y }) => [[...to].map((index) => y[index]), [...x]],
  histogram: ({ x }, { bins }) => [bins, indices(256).map((bin) => x.filter((value) => value === bin).length)],
  sparse: ({ starts, columns, values, x }, { y }) => {
    const entries = (row) => indices(starts[row + 1] - starts[row]).map((k) => starts[row] + k);
    assert.equal(starts.at(-1), values.length);
    return [y, indices(starts.length - 1).map((row) => sum(entries(row).map((k) => values[k] * x[columns[k]])))];
  },
  transpose: ({ x }, { y }, { width, height }) => [
    y,
    indices(x.length).map((i) => x[(i % height) * width + Math.floor(i / height)]),
  ],
  grey: ({ photo }, { out }) => [out, [...photo].filter((_, i) => i % 4 === 1)],
  invert_pitched: ({ photo }, { out }) => [out, [...photo].map((value) => 255 - value)],
  mirror_flat: ({ photo }, { out }, { w }) => [out, indices(photo.length).map((i) => photo[i - 2 * (i % w) + w - 1])],
  copy_image: ({ photo }, { out }) => [out, [...photo]],
  add: ({ x, y }, { sums }) => [sums, [...x].map((value, i) => value + y[i])],
  add_by_length: ({ x, y }, { sums }) => [sums, [...x].map((value, i) => value + y[i])],
};

const fileOf = (kernel) => (kernel.startsWith("add") ? "kernels.wgsl" : "kernels.cl");

async function assertRight(kernel, args) {
  const launch = await suggest(fileOf(kernel), kernel, { args });
  assert.equal(launch.needs, undefined, kernel);
  const [actual, expected] = RIGHT[kernel](...(await beforeAndAfter(launch)), launch.args);
  assert.ok(expected.some(Boolean), `${kernel} has only zeros to work on`);
  assertClose(actual, expected);
  return launch;
}

for (const kernel of Object.keys(RIGHT)) {
  test(`${kernel} computes all of its output, with no fault`, async () => {
    assert.deepEqual(await faults(await assertRight(kernel)), []);
  });
}

test("a filter's length follows its radius, and indices within structs stay in range", async () => {
  const blur = await suggest("kernels.cl", "blur");
  assert.equal(blur.args.weights.length, (2 * blur.args.radius + 1) ** 2);
  assert.equal((await suggest("kernels.cl", "blur", { args: { weights: { length: 49 } } })).args.radius, 3);
  const pull = await suggest("kernels.cl", "pull");
  assert.equal(pull.args.settings.count, pull.args.bodies.length);
  assert.deepEqual([await faults(blur), await faults(pull)], [[], []]);
});

test("5,000 given rows set the count, the other buffers and the range", async () => {
  const x = Float32Array.from({ length: 5000 }, (_, i) => i % 97);
  for (const kernel of ["saxpy", "square", "strided", "four_each", "differences", "add", "add_by_length"]) {
    const { args } = await assertRight(kernel, { x });
    assert.equal(args.x, x);
    assert.equal((args.sums ?? args.y).length, kernel === "differences" ? 4999 : 5000, kernel);
  }
  await assertRight("sum_in_argument", { x });
  await assertRight("sparse", { values: x });
  await assertRight("sparse", { starts: [0, 2, 2, 9] });
  await assertRight("gather", { x: x.subarray(0, 10) });
  await assertRight("gather", { from: [7000, 1] });
});

test("a given bound on a part of the data does not cut the range short", async () => {
  const source = `kernel void k(global const float *x, global float *y, global float *head, int k) {
    int i = get_global_id(0);
    y[i] = x[i];
    if (i < k) head[i] = 1;
  }`;
  const { args } = await suggestLaunch(source, { device, args: { x: { length: 5000 }, k: 10 } });
  assert.deepEqual([args.y.length, args.head.length], [5000, 10]);
  const { needs } = await suggest("kernels.cl", "saxpy", { args: { x: { length: 5000 }, y: { length: 3000 } } });
  assert.deepEqual([needs[0].field, /12000 of its 20000/.test(needs[0].message)], ["args.x", true]);
});

test("a photo sets the sizes, the pitches, the output and a range of whole groups", async () => {
  const photo = (...channels) => ({ shape: [479, 641, ...channels], fill: "random" });
  const grey = await assertRight("grey", { photo: photo(4) });
  assert.deepEqual([grey.args.width, grey.args.height, grey.global, grey.local], [641, 479, [656, 480], [16, 16]]);
  const { args } = await assertRight("invert_pitched", { photo: photo(3) });
  assert.deepEqual([args.cols, args.rows, args.photo_pitch, args.out_pitch], [641, 479, 1923, 1923]);
  assert.equal((await assertRight("mirror_flat", { photo: photo() })).args.w, 641);
  assert.equal((await suggest("kernels.cl", "histogram", { args: { x: photo() } })).args.bins.length, 256);

  const image = { image: "2d", size: [641, 479], type: "UNORM_INT8" };
  const invert = await suggest("kernels.cl", "invert_image", { args: { photo: image } });
  assert.deepEqual([invert.args.out.size, invert.args.out.type, invert.global], [[641, 479], "UNORM_INT8", [656, 480]]);
  const unguarded = await suggest("kernels.cl", "copy_image", { args: { photo: image } });
  assert.deepEqual(unguarded.global, [641, 479]);
  assert.match(unguarded.needs[0].message, /work-groups of 1x1.*656x480/);
});

test("what is given stays, the rest follows it, and only the rest is marked as guessed", async () => {
  const saxpy = await suggest("kernels.cl", "saxpy", { args: { n: 300 }, local: [32] });
  assert.deepEqual([saxpy.global, saxpy.local, saxpy.args.y.length], [[320], [32], 300]);
  assert.deepEqual(saxpy.guessed, ["global", "args.x", "args.y", "args.a"]);
  assert.deepEqual((await run(saxpy, { device })).guessed, saxpy.guessed);
  assert.equal((await suggest("kernels.cl", "saxpy", { global: [128] })).args.n, 128);

  const add = await suggest("kernels.wgsl", "add", { args: { params: { n: 10 } } });
  assert.deepEqual([add.args.params, add.args.sums.length], [{ n: 10, scale: 0.5 }, 10]);
  assert.deepEqual(add.guessed, ["global", "args.params.scale", "args.x", "args.y", "args.sums"]);
  assert.deepEqual((await suggest("kernels.cl", "sum_in_argument", { localArgs: { 2: 4096 } })).args.part, {
    local: 4096,
  });
});

test("a kernel's own fault is not hidden from the checker", async () => {
  const offByOne = await suggest("kernels.cl", "off_by_one");
  assert.deepEqual(await faults(offByOne), ["out-of-bounds"]);
  assert.match(offByOne.needs[0].message, /`<` may be meant/);
  assert.ok((await faults(await suggest("kernels.cl", "no_barrier"))).includes("data-race"));
});

test("where no launch works, it names the argument, and a run warns of that", async () => {
  const launch = await suggest("kernels.cl", "before_the_start");
  assert.equal(launch.needs[0].field, "args.x");
  assert.match((await run(launch, { device })).diagnostics[0].message, /`args.x`: no launch .* element -1 of `x`/);
  assert.match((await suggest("kernels.cl", "endless")).needs[0].message, /could not be tried to its end/);
  // Tiles of 128 do not divide the data, and a smaller group would give wrong sums.
  const ragged = await suggest("kernels.cl", "sum_in_array", { args: { x: { length: 5000 } } });
  assert.deepEqual([ragged.local, ragged.needs[0].field], [[128], "args.x"]);
});

test("every kind of argument gets a value that a launch takes", async () => {
  const source = `typedef struct { int length; union { float f; int i; }; float table[100]; } Odd;
    kernel void k(global const float3 *in, global void *bytes, global Odd *odds, constant Odd *one, local double *tile, char width,
                  float2 scale, Odd odd, half h, read_only image2d_array_t from, write_only image3d_t to, sampler_t sampler) {
      ((global float *)bytes)[get_global_id(0)] = width + in[get_global_id(0)].x * scale.y + odd.table[9] + one->f;
    }`;
  const launch = await suggestLaunch(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n${source}`, { device });
  assert.deepEqual([launch.needs, await faults(launch), launch.args.bytes.buffer], [undefined, [], "float"]);
});

test("a launch carries its options and the headers that it read", async () => {
  const includes = { "lib/a.h": "#define A 1", "unused.h": "" };
  const source = '#include "a.h"\nkernel void k(global int *x) { x[get_global_id(0)] = A + B; }';
  const launch = await suggestLaunch(source, { device, includes, options: "-Ilib -DB=2" });
  assert.deepEqual(launch.includes, { "lib/a.h": "#define A 1" });
  assert.equal((await run(JSON.stringify(launch), { device })).args.x.data[0], 3);
});

test("bad input is refused by name", async () => {
  for (const [options, expected] of [
    [{ args: { z: 1 } }, /`args.z`.* x, y, a, n/],
    [{ args: { n: 1.5 } }, /`args.n`/],
    [{ args: { x: { local: 4 } } }, /`args.x`/],
    [{ args: { n: { bytes: "00" } } }, /`args.n`/],
    [{ args: { y: { sameAs: "n" } } }, /`args.y.sameAs`/],
    [{ args: [] }, /`args`/],
    [{ global: [] }, /`global`/],
    [{ global: [1.5] }, /`global\[0\]`/],
    [{ local: [0] }, /`local`/],
    [{ kernel: undefined }, /several kernels/],
  ]) {
    await assert.rejects(suggest("kernels.cl", "saxpy", options), expected);
  }
  await assert.rejects(suggestLaunch("kernel", { device }), { name: "CL_BUILD_PROGRAM_FAILURE" });
});

test("extreme values give a launch with a need, and no crash", async () => {
  for (const options of [
    { args: { n: 2 ** 31 - 1 } },
    { args: { n: -5 } },
    { args: { x: { length: 2 ** 40 } } },
    { global: [2 ** 39, 2 ** 39, 2 ** 39] },
    { global: [100], local: [64] },
    { local: [65535, 65535] },
  ]) {
    assert.ok((await suggest("kernels.cl", "saxpy", options)).needs.length, JSON.stringify(options));
  }
});

test("a run with no local size says when the range leaves it tiny groups", async () => {
  const launch = { source: "kernel void k() {}", args: [] };
  const messages = async (sizes) => (await check({ ...launch, ...sizes })).diagnostics.map(({ message }) => message);
  assert.match((await messages({ global: [641, 479] }))[0], /641x479 runs in work-groups of 1x1.* 656x480 .* 16x16/);
  assert.deepEqual([await messages({ global: [640, 479] }), await messages({ global: [641], local: [1] })], [[], []]);
});

test("the command line suggests, runs and checks a source", () => {
  const clscope = commandLineIn(folderOf({ "k.cl": fixture("kernels.cl"), "k.wgsl": fixture("kernels.wgsl") }));
  const { stdout: launch } = clscope("launch k.cl --kernel saxpy --global 256 --device simulator");
  assert.equal(clscope("run - --device simulator --json", { input: launch }).json.args.y.data.length, 256);
  assert.equal(clscope("run - --kernel saxpy", { input: launch }).status, 2);

  const ran = clscope("run k.wgsl --kernel add --device simulator");
  assert.match(ran.stdout, /^Guessed.*\n {2}global +\[1024\]\n {2}args\.params\.n +1024\n[^]*\n {2}sums +1024/);
  const checked = clscope("check - --kernel off_by_one", { input: fixture("kernels.cl") });
  assert.equal(checked.status, 1);
  assert.match(checked.stdout, /reads element 1000 of `x`/);
});
