// The parts of the launch format that captures need: bytes in JSON, sub-buffers and linked sources.

import assert from "node:assert/strict";
import { test } from "node:test";
import { predict, run } from "clscope";

const simulate = (launch) => run({ global: [1], ...launch }, { device: "simulator" });
const ADD = "kernel void add(global uint *x, global uint *y) { y[0] += x[0]; }";
const base64 = (...words) => ({ base64: Buffer.from(Uint32Array.from(words).buffer).toString("base64") });

test("base64 stands for bytes in an argument and in an expectation", async () => {
  const args = { x: base64(2), y: { buffer: "uint", data: base64(3, 4) } };
  const { verdict } = await simulate({ source: ADD, args, expect: { args: { y: { data: base64(6, 4) } } } });
  assert.deepEqual(verdict.failures, ["y[0] is 5, and should be 6."]);
  await assert.rejects(
    simulate({ source: ADD, args: { x: { base64: "a!==" }, y: [0] } }),
    /`args\.x`.*not valid base64/,
  );
  await assert.rejects(
    simulate({ source: ADD, args: { x: { base64: "AQ==" }, y: [0] } }),
    /whole elements of type uint/,
  );
});

test("a sub-buffer shares its bytes with its buffer, and must lie in it", async () => {
  const launch = (size) => ({
    source: ADD,
    global: [1],
    buffers: { all: { length: 129, fill: 7 } },
    args: { x: { use: "all" }, y: { use: "all", offset: 512, size } },
  });
  assert.deepEqual([...(await simulate(launch(4))).buffers.all.data.slice(127)], [7, 14]);
  assert.ok((await predict(launch(4), { device: "nvidia-sm90" })).ms.value > 0);
  await assert.rejects(simulate(launch(8)), /`args\.y`.*do not fit/);
  await assert.rejects(simulate(launch(undefined)), /add `size` for a sub-buffer/);
});

test("linked sources have their own options, and their errors name them", async () => {
  const launch = (unit) => ({
    source: "int value(); kernel void k(global int *x) { *x = value() + N; }",
    options: "-DN=1",
    link: [unit],
    args: { x: [0] },
  });
  const unit = {
    source: '#include "n.h"\nint value() { return N * M; }',
    options: "-DN=20",
    includes: { "n.h": "#define M 2" },
  };
  assert.deepEqual([...(await simulate(launch(unit))).args.x.data], [41]);
  await assert.rejects(simulate(launch({ source: "oops" })), /`link\[0\]`/);
  await assert.rejects(simulate(launch({ source: "" })), { name: "CL_LINK_PROGRAM_FAILURE" });
});

test("a sampler's range of levels is in order, and in quarters", async () => {
  const source = "@group(0) @binding(0) var s: sampler; @compute @workgroup_size(1) fn main() { _ = s; }";
  for (const s of [{ lodMinClamp: 2, lodMaxClamp: 1 }, { lodMinClamp: -1 }, { lodMaxClamp: 0.3 }])
    await assert.rejects(simulate({ source, args: { s } }), /`args\.s`.*multiples of 0\.25/);
});
