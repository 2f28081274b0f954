// Default arguments, and the verdict on a result.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, run, suggestArguments } from "clscope";

const device = "simulator";

const EVERY_KIND = `typedef struct { int a; float b; } Pair;
kernel void k(global const float3 *in, global int *out, global Pair *pairs, local double *tile, char width,
              float2 scale, Pair pair, read_only image2d_array_t from, write_only image2d_t to, sampler_t sampler) {
  out[get_global_id(0)] = width + in[get_global_id(0)].x * scale.y + pair.a;
}`;

test("each kind of argument has a default that follows the range", async () => {
  const pixels = { order: "RGBA", type: "UNORM_INT8" };
  assert.deepEqual(await suggestArguments(EVERY_KIND, [200, 2], { device, local: [10, 2] }), [
    { buffer: "float", length: 1600, fill: "iota" },
    { buffer: "int", length: 400, fill: "zero" },
    { buffer: "uchar", length: 3200, fill: "zero" },
    { local: 160 },
    { scalar: "char", value: [127] },
    { scalar: "float2", value: [0.5, 0.5] },
    { bytes: "0000000000000000" },
    { image: "2d-array", size: [200, 2, 16], ...pixels, fill: "random" },
    { image: "2d", size: [200, 2], ...pixels, fill: "zero" },
    { sampler: { normalized: false, addressing: "clamp-to-edge", filter: "nearest" } },
  ]);
});

test("`default` in a launch stands for the suggested argument", async () => {
  const args = await suggestArguments(EVERY_KIND, [4], { device });
  const launch = { source: EVERY_KIND, global: [4] };
  const spelt = await run({ ...launch, args }, { device });
  const implied = await run({ ...launch, args: args.map(() => ({ default: true })) }, { device });
  assert.deepEqual([...implied.args[1].data], [4, 6, 8, 10]);
  assert.deepEqual(implied.args, spelt.args);
});

test("a uniform of WGSL gets one value, and a buffer at least its type's size", async () => {
  const source = `@group(0) @binding(0) var<uniform> n: u32;
    @group(0) @binding(1) var<storage, read_write> out: array<u32, 64>;
    @compute @workgroup_size(4) fn main() { out[63] = n; }`;
  const args = await suggestArguments(source, [4], { device });
  assert.deepEqual(args[0], { scalar: "uint", value: [4] });
  const { data } = (await run({ source, global: [4], args }, { device })).args[1];
  assert.equal(new Uint32Array(data.buffer)[63], 4);
});

test("a bad range, source or default is refused", async () => {
  const source = "kernel void k(global int *p) {}";
  await assert.rejects(suggestArguments(source, [], { device }), { name: "CL_INVALID_GLOBAL_WORK_SIZE" });
  await assert.rejects(suggestArguments(source, [1.5], { device }), /`global`/);
  await assert.rejects(suggestArguments("kernel", [1], { device }), { name: "CL_BUILD_PROGRAM_FAILURE" });
  await assert.rejects(run({ source, global: [1], args: [{ default: false }] }, { device }), /can only be true/);
  await assert.rejects(run({ source, global: [2 ** 40], args: [{ default: true }] }, { device }), /`args\[0\]`/);
});

const EXERCISE = {
  source: `kernel void k(global float *f, global ulong *big, int n) {
    f[0] = 0.1f; f[1] = 100; f[2] = NAN; *big = ULONG_MAX;
    printf("one\\ntwo\\n");
  }`,
  global: [1],
  args: [{ buffer: "float", length: 3 }, { buffer: "ulong", length: 1 }, { default: true }],
};
const verdictOf = async (expect) => (await run(EXERCISE, { device, expect })).verdict;

test("a result passes if it has the expected elements and lines", async () => {
  for (const expect of [
    { args: { 0: { data: [0.1, 100, "NaN"] }, 1: { data: ["18446744073709551615"] } }, printf: "two\none" },
    { args: { 0: { at: { 1: 101 }, tolerance: 0.01 } } },
  ]) {
    assert.deepEqual(await verdictOf(expect), { passed: true, failures: [] });
  }
  assert.equal((await check(EXERCISE, { expect: { printf: "one" } })).verdict.passed, false);
});

test("each difference is a sentence", async () => {
  const args = { 0: { at: { 1: 102, 2: 0, 3: 1 }, tolerance: 0.01 }, 1: { data: ["18446744073709551614"] }, 2: {} };
  assert.deepEqual(await verdictOf({ args, printf: "one\none\ntwo" }), {
    passed: false,
    failures: [
      "f[1] is 100, and should be 102.",
      "f[2] is NaN, and should be 0.",
      "f[3] is missing, and should be 1.",
      "big[0] is 18446744073709551615, and should be 18446744073709551614.",
      "n is not a buffer.",
      "The printed text is not as expected.",
    ],
  });
});

test("a misshapen expectation is an error, and one that states nothing gives no verdict", async () => {
  for (const expected of [[1, 4, 9], { dat: [1] }]) {
    await assert.rejects(verdictOf({ args: { 0: expected } }), { name: "CL_INVALID_VALUE", message: /`expect\.args/ });
  }
  for (const expect of [undefined, {}, "the squares"]) assert.equal(await verdictOf(expect), undefined);
});
