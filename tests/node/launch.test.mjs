// What `run` and `check` add in JavaScript: typed arrays, signals and progress. The format is tested in tests/cl.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, run } from "clscope";

const untouched = (argument) => ({ source: "kernel void k(global char *p) {}", global: [1], args: [argument] });

async function roundTrip(argument) {
  return (await run(untouched(argument), { device: "simulator" })).args[0].data;
}

const ENDLESS = {
  source: "kernel void k(global volatile int *p) { while (get_group_id(0) == 1 && *p == 0) {} }",
  global: [2],
  local: [1],
  args: [{ buffer: "int", length: 1 }],
};

test("each element type comes back in its own typed array", async () => {
  const arrays = {
    char: Int8Array.of(-128),
    uchar: Uint8Array.of(255),
    short: Int16Array.of(-2, 3),
    ushort: Uint16Array.of(65535),
    int: Int32Array.of(1, 2, 3).subarray(1),
    uint: Uint32Array.of(2 ** 32 - 1),
    long: BigInt64Array.of(-(2n ** 63n)),
    ulong: BigUint64Array.of(2n ** 64n - 1n),
    float: Float32Array.of(-0, NaN, 0.1),
    double: Float64Array.of(0.1, -Infinity),
  };
  for (const [buffer, data] of Object.entries(arrays)) {
    assert.deepEqual(await roundTrip({ buffer, data }), data.slice());
    assert.deepEqual(await roundTrip({ buffer, data: [...data] }), data.slice());
  }
});

test("typed arrays hold numbers, and an ArrayBuffer holds bytes", async () => {
  assert.deepEqual(await roundTrip({ buffer: "half", data: Uint16Array.of(1, 2049) }), Float32Array.of(1, 2048));
  assert.deepEqual(await roundTrip({ buffer: "half", data: Uint16Array.of(0x3c00).buffer }), Float32Array.of(1));
  assert.deepEqual(await roundTrip({ buffer: "int", data: Buffer.of(1, 2) }), Int32Array.of(1, 2));
});

test("a launch may be JSON text, and name a file", async () => {
  const readFile = (path) => ({ "dir/k.cl": "kernel void k(global float *p, float2 v) { *p = v.y; }" })[path];
  const launch = {
    file: "dir/k.cl",
    global: [1],
    args: [
      { buffer: "float", length: 1 },
      { scalar: "float2", value: Float32Array.of(1, 2) },
    ],
  };
  assert.deepEqual((await run(launch, { readFile })).args, [{ data: Float32Array.of(2) }, null]);
  assert.equal((await run(JSON.stringify(untouched({ buffer: "int", length: 1 })))).device.id, "webgpu");
});

test("what is no launch rejects with the reason", async () => {
  const cyclic = {};
  cyclic.args = [cyclic];
  for (const launch of [undefined, null, 5, [], "text", cyclic, untouched({ buffer: "int", length: 1.5 })]) {
    await assert.rejects(run(launch), { name: "CL_INVALID_VALUE", message: /^bad launch: / });
  }
  await assert.rejects(check(ENDLESS, { device: "webgpu" }), { name: "CL_INVALID_DEVICE" });
});

test("a model runs with its own limits", async () => {
  const launch = { ...untouched({ buffer: "int", length: 1 }), global: [512], local: [512] };
  assert.equal((await run(launch, { device: "nvidia-sm86" })).device.id, "nvidia-sm86");
  await assert.rejects(run(launch, { device: "amd-gfx906" }), { name: "CL_INVALID_WORK_GROUP_SIZE", message: /256/ });
});

test("an endless launch reports progress, leaves the event loop running, and can be aborted", async () => {
  const controller = new AbortController();
  const reason = new Error("enough");
  const onProgress = (fraction) => fraction >= 0.5 && setTimeout(() => controller.abort(reason));
  await assert.rejects(run(ENDLESS, { device: "simulator", signal: controller.signal, onProgress }), reason);
  await assert.rejects(check(ENDLESS, { signal: controller.signal }), reason);
  assert.deepEqual(await roundTrip({ buffer: "int", data: [1] }), Int32Array.of(1));
});

test("an error in onProgress stops the launch", async () => {
  const onProgress = () => assert.fail("from the callback");
  await assert.rejects(run(ENDLESS, { device: "simulator", onProgress }), /from the callback/);
});

test("launches may overlap", async () => {
  const launch = (value) => ({
    source: "kernel void k(global int *p, int value) { *p = value; }",
    global: [1],
    args: [
      { buffer: "int", length: 1 },
      { scalar: "int", value },
    ],
  });
  const results = await Promise.all(
    [0, 1, 2, 3].map((value) => run(launch(value), { device: value % 2 ? "webgpu" : "simulator" })),
  );
  assert.deepEqual(
    results.map(({ args }) => args[0].data[0]),
    [0, 1, 2, 3],
  );
});
