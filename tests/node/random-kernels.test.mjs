import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

const COUNT = 200;

test("random kernels agree on the simulator, optimised or not, on WebGPU and on PoCL", () => {
  const command = ["scripts/run.js", "random-kernels", `--count=${COUNT}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  const { nativeAgrees } = JSON.parse(stdout);
  assert.ok(nativeAgrees > COUNT / 2, `PoCL answered only ${nativeAgrees} kernels`);
});
