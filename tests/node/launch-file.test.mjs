// From a launch to a setup and back.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect, run } from "clscope";
import { launchOf, parseLaunch, Session, setupFromLaunch } from "clscope/element";

const device = "simulator";

test("a field that the core does not know is refused", () => {
  assert.deepEqual(parseLaunch('{ "about": "a test", "global": [1] }').global, [1]);
  assert.throws(() => parseLaunch('{ "colour": 1 }'), /no field "colour"/);
});

async function launchOfSetup(setup) {
  const session = new Session();
  session.open({ device, ...setup });
  return session.launch();
}

test("a setup runs with what it gives, and suggestions for the rest", async () => {
  const source = `kernel void k(global const int *x, global int *y, int m) {
    y[get_global_id(0)] = x[get_global_id(0)] + m;
  }`;
  const args = { x: { buffer: "int", data: [1, 2, 3] }, m: { scalar: "int", value: 100 } };
  const { kernels } = await inspect(source, { device });
  const result = await run(await launchOf({ source, fileName: "k.cl", global: [3], args }, kernels[0]), { device });
  assert.deepEqual([...Object.values(result.args)[1].data], [101, 102, 103]);
});

test("a launch gives the same result by way of a project", async () => {
  const text = readFileSync(new URL("../fixtures/stored/v1/launch.json", import.meta.url), "utf8");
  const launch = parseLaunch(text);
  const setup = { ...setupFromLaunch(launch), source: launch.source, fileName: "kernel.cl" };
  const [direct, indirect] = await Promise.all([text, await launchOfSetup(setup)].map((it) => run(it, { device })));
  assert.deepEqual(Object.values(indirect.args)[0].data, direct.args[0].data);
});
