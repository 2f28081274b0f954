// Default arguments.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, suggestArguments } from "clscope";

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
