// The components read a launch without the core, and must agree with it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect, run } from "clscope";
import { launchOf, parseLaunch, setupFromLaunch } from "clscope/element";

const device = "simulator";

test("every field that the core knows is taken, and no other", async () => {
  const { message } = await run({ colour: 1 }, { device }).catch((error) => error);
  const fields = message.split("expected one of")[1].match(/(?<=`)[\w$]+(?=`)/g);
  assert.ok(fields.includes("global"));
  for (const field of fields) parseLaunch(JSON.stringify({ [field]: 1 }));
  assert.throws(() => parseLaunch('{ "colour": 1 }'), /no field "colour"/);
});

test("a launch gives the same result by way of a setup", async () => {
  const text = readFileSync(new URL("../fixtures/stored/v1/launch.json", import.meta.url), "utf8");
  const launch = parseLaunch(text);
  const setup = { ...setupFromLaunch(launch), source: launch.source, fileName: "kernel.cl" };
  const { kernels } = await inspect(setup.source, { device, options: setup.options, includes: setup.includes });
  const [direct, indirect] = await Promise.all([text, launchOf(setup, kernels[0])].map((it) => run(it, { device })));
  assert.deepEqual(indirect.args, direct.args);
});
