// An imported kernel gives what `run` gives: for the launches of tests/fixtures/cases, and for `printf`'s formats.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { run } from "clscope";
import { globals } from "webgpu";
import { bufferOf, compareWithRun, device, functionsOf, read } from "./support/functions.mjs";

const folder = new URL("../fixtures/cases/", import.meta.url);

for (const file of readdirSync(folder).filter((file) => file.endsWith(".json"))) {
  const { launch } = JSON.parse(readFileSync(new URL(file, folder), "utf8"));
  if (!launch) continue;
  test(file, async () => assert.deepEqual(await compareWithRun(launch, device, { device: "webgpu" }), ["identical"]));
}

test("a small private array is sorted in registers", async (t) => {
  const { mock: modules } = t.mock.method(globals.GPUDevice.prototype, "createShaderModule");
  const source = `kernel void k(global int *data) {
    int a[5];
    for (int j = 0; j < 5; j++) {
      int at = j;
      for (; at > 0 && a[at - 1] > data[j]; at--) a[at] = a[at - 1];
      a[at] = data[j];
    }
    for (int j = 0; j < 5; j++) data[j] = a[j];
  }`;
  const data = bufferOf(Int32Array.of(4, 9, -1, 4, 2));
  await (await functionsOf(source)).k(device, { data }, { global: 1 });
  assert.deepEqual(await read(data, Int32Array), [-1, 2, 4, 4, 9]);
  assert.doesNotMatch(modules.calls.at(-1).arguments[0].code, /var<private>/);
});

test("printf formats as it does in a launch", async () => {
  const source = `kernel void k(global const double *doubles, global const long *longs) {
    for (int i = 0; i < 12; i++) {
      double d = doubles[i]; long l = longs[i];
      printf("%f|%.0f|%#.0f|%+010.2f|%-9.1e|%E|%g|%#g|%.3G|%a|%.1A|%*.*f\\n", d, d, d, d, d, d, d, d, d, d, d, -8, 3, d);
      printf("%ld|%lu|%#lx|%#o|% 6.3d|%-4hhd|%04hX|%.0d|%5.2s|%c%%\\n", l, l, l, (int)l, (int)l, (int)l, (int)l, (int)l, "abc", 65 + i);
    }
    printf("%5.1v2hlf %v4hhu %g %a\\n", (float2)(0.25f, 2), (uchar4)(1, 2, 3, 255), 0.1f, 0.1f);
  }`;
  const doubles = Float64Array.of(0, -0, 0.5, 2.5, 0.125, 999999.5, 9.9999e-5, -1e23, 5e-324, 100, Infinity, NaN);
  const longs = BigInt64Array.from([0, 1, -1, 8, 127, 128, 255, -32769, 2 ** 31, 2 ** 40, -(2 ** 63), 100], BigInt);
  const expected = await run({ source, global: [1], args: { doubles, longs } }, { device: "simulator" });
  let printed;
  await (await functionsOf(source)).k(device, { doubles, longs }, { global: 1, onPrintf: (text) => (printed = text) });
  assert.deepEqual(printed.split("\n"), expected.printf.split("\n"));
});
