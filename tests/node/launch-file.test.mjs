// From a launch to a setup and back.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect, run } from "clscope";
import { launchOf, parseLaunch, setupFromLaunch } from "clscope/element";

const device = "simulator";

test("a field that the core does not know is refused", () => {
  assert.deepEqual(parseLaunch('{ "about": "a test", "global": [1] }').global, [1]);
  assert.throws(() => parseLaunch('{ "colour": 1 }'), /no field "colour"/);
});

test("a setup runs with defaults for the arguments that it lacks, or that no longer fit", async () => {
  const source = `kernel void k(global const int *x, global int *y, int n, int m) {
    y[get_global_id(0)] = x[get_global_id(0)] * n + m;
  }`;
  const args = { 2: { scalar: "float", value: 1.5 }, 3: { scalar: "int", value: 100 } };
  const { kernels } = await inspect(source, { device });
  const result = await run(launchOf({ source, fileName: "k.cl", global: [3], args }, kernels[0]), { device });
  assert.deepEqual([...result.args[1].data], [100, 103, 106]);
});

test("a launch gives the same result by way of a setup", async () => {
  const text = readFileSync(new URL("../fixtures/stored/v1/launch.json", import.meta.url), "utf8");
  const launch = parseLaunch(text);
  const setup = { ...setupFromLaunch(launch), source: launch.source, fileName: "kernel.cl" };
  const { kernels } = await inspect(setup.source, { device, options: setup.options, includes: setup.includes });
  const [direct, indirect] = await Promise.all([text, launchOf(setup, kernels[0])].map((it) => run(it, { device })));
  assert.deepEqual(indirect.args, direct.args);
});
