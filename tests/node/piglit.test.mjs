import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const runner = fileURLToPath(new URL("../../scripts/run.js", import.meta.url));

for (const device of ["simulator", "webgpu"]) {
  test(`${device} passes a sample of piglit's program tests`, () => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [runner, "piglit", "--device", device, "--sample"], {
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  });
}
