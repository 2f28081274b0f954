// Tiled matrix products are right as suggested, whatever their tile and their style. JavaScript gives the right product.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "clscope";
import { assertClose, beforeAndAfter, fixture, product, suggest } from "./support/suggestions.mjs";

const STYLES = [
  ...[...fixture("products.cl").matchAll(/kernel void (\w+)/g)].map(([, kernel]) => ["products.cl", kernel]),
  ["products.wgsl", "tiled"],
];

async function assertRight(launch, device, inner) {
  const [{ a, b }, { c }] = await beforeAndAfter(launch, device);
  // Stored by columns, each matrix is its own transpose by rows.
  const [left, right] = launch.kernel.endsWith("by_columns") ? [b, a] : [a, b];
  assertClose(c, product(left, right, inner ?? Math.sqrt(a.length)));
}

for (const tile of [8, 16, 32]) {
  for (const [file, kernel] of STYLES) {
    test(`${kernel} with tiles of ${tile}`, async () => {
      const options = `-DTS=${tile}`;
      const launch = await suggest(file, kernel, { options });
      assert.equal(launch.needs, undefined);
      await assertRight(launch, "simulator");

      for (const device of ["webgpu", "webgpu-baseline", "amd-gfx1030", "nvidia-sm86"]) {
        // The models share the simulator's arithmetic, so one style shows that their limits are kept.
        if (device !== "webgpu" && kernel !== "global_ids") continue;
        const own = await suggest(file, kernel, { options, device });
        assert.deepEqual(own.local, launch.local, device);
        if (own.needs) {
          assert.ok(own.local[0] * own.local[1] > 256, device);
          assert.equal(own.needs[0].field, "local");
          await assert.rejects(run(own, { device }), { name: /CL_INVALID_WORK_(GROUP|ITEM)_SIZE/ });
        } else {
          await assertRight(own, device);
        }
      }
    });
  }
}

test("a tile that the device cannot run keeps its size, and the launch says so", async () => {
  const { local, needs } = await suggest("products.cl", "global_ids", {
    options: "-DTS=32",
    device: "webgpu-baseline",
  });
  assert.deepEqual(local, [32, 32]);
  assert.match(needs[0].message, /32x32 is over this kernel's limit of 256 work-items/);
});

test("a given local size that is smaller than the tile needs the user", async () => {
  const { needs } = await suggest("products.cl", "group_ids_by_columns", { options: "-DTS=32", local: [16, 16] });
  assert.equal(needs[0].field, "local");
  assert.match(needs[0].message, /counts on 32 work-items along x; with 16/);
});

test("matrices of the user's shapes set the sizes", async () => {
  const matrix = (...shape) => ({ shape, fill: "random" });
  for (const [file, kernel, a, b] of [
    ["kernels.cl", "product", matrix(30, 50), matrix(50, 70)],
    ["products.cl", "guarded_and_padded", matrix(30, 50), matrix(50, 70)],
    ["products.cl", "flat_arrays", matrix(32, 48), matrix(48, 80)],
    ["products.cl", "tile_as_argument", matrix(48, 48), matrix(48, 48)],
    ["products.cl", "group_in_a_row", matrix(32, 48), matrix(48, 80)],
    ["products.cl", "several_each_by_columns", matrix(48, 32), matrix(80, 48)],
    ["products.wgsl", "tiled", matrix(32, 48), matrix(48, 80)],
  ]) {
    const launch = await suggest(file, kernel, { options: "-DTS=16", args: { a, b } });
    assert.equal(launch.needs, undefined, kernel);
    await assertRight(launch, "simulator", kernel.endsWith("by_columns") ? a.shape[0] : a.shape[1]);
  }
});

test("a size that the kernel never uses still sets its side of the product", async () => {
  const [M, N, K] = [32, 80, 48];
  for (const [file, kernel, args] of [
    ["products.cl", "group_ids_by_columns", { M, N, K }],
    ["products.cl", "several_each_by_columns", { M, N, K }],
    ["products.wgsl", "tiled", { sizes: { M, N, K } }],
  ]) {
    const launch = await suggest(file, kernel, { options: "-DTS=16", args });
    assert.equal(launch.args.c.length, M * N, kernel);
    await assertRight(launch, "simulator", K);
  }
});

test("matrices that cannot be multiplied need the user", async () => {
  const args = { a: { shape: [20, 50] }, b: { shape: [30, 20] } };
  const { needs } = await suggest("kernels.cl", "product", { args });
  assert.equal(needs[0].field, "args.b");
  assert.match(needs[0].message, /rows of 20, .* swapped or transposed/);
});

test("sizes that are floats in a WGSL struct are sizes too", async () => {
  const [{ first, second }, { result }] = await beforeAndAfter(await suggest("kernels.wgsl", "multiply"));
  assert.deepEqual(result.size, [64, 64]);
  assertClose(result.numbers, product(first.numbers, second.numbers, 64));
});
