// Launches past what 32 bits or WGSL's private memory hold.

import assert from "node:assert/strict";
import { test } from "node:test";
import { emit, run } from "clscope";
import { globals } from "webgpu";

for (const device of ["webgpu", "simulator"]) {
  test(`${device}: ids follow an offset above 32 bits`, async () => {
    const source = `kernel void k(global ulong *ids) {
      ids[get_global_id(0) - get_global_offset(0)] = get_global_id(0) + get_global_size(0);
    }`;
    const offset = 2 ** 33 - 2;
    const launch = { source, global: [4], local: [2], offset: [offset], args: [{ buffer: "ulong", length: 4 }] };
    const { args } = await run(launch, { device });
    assert.deepEqual(
      [...args[0].data],
      [4, 5, 6, 7].map((step) => BigInt(offset + step)),
    );
  });

  test(`${device}: a shader made for small arguments is not used for large ones`, async () => {
    const source = `kernel void k(global ulong *out, uint slot, long n, int skew) {
      out[slot] = (get_global_id(0) + 1) * n * n + *(global uint *)((global char *)(out + 5) + skew);
    }`;
    const sizes = [4n, 70000n, 3000000000n, -5n, 8n];
    const step = (n, slot) => ({
      global: [1],
      args: [
        { use: "out" },
        { scalar: "uint", value: slot },
        { scalar: "long", value: String(n) },
        { scalar: "int", value: slot },
      ],
    });
    const buffers = { out: { buffer: "ulong", data: [0, 0, 0, 0, 0, String(0x0807060504030201n)] } };
    const result = await run({ source, buffers, steps: sizes.map(step) }, { device });
    const expected = sizes.map((n, slot) => n * n + ((0x0807060504030201n >> BigInt(8 * slot)) & 0xffffffffn));
    assert.deepEqual([...result.buffers.out.data.subarray(0, 5)], expected);
  });
}

const withPrivate = (words) => `kernel void k(global uint *out) {
  uint own[${words}], id = get_global_id(0) + get_global_size(0) * get_global_id(1);
  own[id % 7] = id;
  own[${words} - 1 - id % 5] = 2 * id;
  out[id] = own[out[id] + id % 7] + own[${words} - 1 - out[id] - id % 5];
}`;

test("private arrays too large for one dispatch's buffer run in several", async () => {
  const launch = {
    source: withPrivate(1 << 17),
    global: [48, 24],
    local: [8, 4],
    args: [{ buffer: "uint", length: 1152 }],
  };
  const { args } = await run(launch, { device: "webgpu" });
  assert.deepEqual(
    args[0].data,
    Uint32Array.from({ length: 1152 }, (_, id) => 3 * id),
  );
});

test("no shader has more private variables than the 8 KiB that WGSL promises", async () => {
  const placeOf = async (words) => {
    const { wgsl, bindings } = await emit(withPrivate(words), { device: "webgpu-baseline" });
    return [wgsl.includes("var<private> own"), bindings.entries.find(({ kind }) => kind === "scratch")?.bytes];
  };
  assert.deepEqual(await placeOf(2000), [true, undefined]);
  assert.deepEqual(await placeOf(2052), [false, 8208]);
});

test("more groups than WebGPU can count is an error", async () => {
  const launch = { source: "kernel void k(global int *p) { *p = 1; }", args: [{ buffer: "int", length: 1 }] };
  await assert.rejects(run({ ...launch, global: [2 ** 32], local: [1] }, { device: "webgpu" }), /in 32 bits/);
});

const printing = (call, items, n) => ({
  source: `kernel void k(global int *runs, int n) {
    for (int i = 0; i < n; i++) ${call};
    runs[get_global_id(0)]++;
  }`,
  global: [items],
  local: [64],
  args: [
    { buffer: "int", length: items },
    { scalar: "int", value: n },
  ],
});

test("a loop that prints little needs no large buffer", async (t) => {
  const created = t.mock.method(globals.GPUDevice.prototype, "createBuffer");
  assert.equal((await run(printing('printf(".")', 64, 3), { device: "webgpu" })).printf, ".".repeat(192));
  assert.ok(Math.max(...created.mock.calls.map(({ arguments: [{ size }] }) => size)) <= 1 << 20);
});

test("records past the largest printf buffer arrive, and each work-item takes effect once", async () => {
  // A call takes 132 bytes of the buffer, so the launch needs 132 MiB.
  const launch = printing(`printf("${"%.0ld".repeat(16)}.", ${Array(16).fill("0L")})`, 1024, 1024);
  const { printf, args } = await run(launch, { device: "webgpu" });
  assert.ok(printf === ".".repeat(1 << 20));
  assert.deepEqual(new Set(args[0].data), new Set([1]));
});
