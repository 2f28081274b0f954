// The manual's shell commands for the native driver, as they are written.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folderOf } from "../node/support/cli.mjs";
import { commands, examples } from "../node/support/manual.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

for (const { name, text } of examples("driver")) {
  test(`${name}: clinfo lists the models, and a program is checked`, () => {
    const cwd = folderOf({});
    symlinkSync(here("../../target"), join(cwd, "target"));
    execFileSync("cc", [here("host.c"), "-o", "your-program", "-lOpenCL", "-pthread"], { cwd });
    // The suite has built the driver.
    const script = text.replace("npm run build:icd", "");
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], { cwd, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    assert.match(stdout, /gfx1030[^]*RTX 3090/);
    assert.match(stderr, /kernel\.cl:1:\d+: error: /);
  });
}

for (const { page, line } of commands.filter(({ line }) => line.includes("clients piglit"))) {
  test(`${page}: ${line}, on one of its tests`, () => {
    const options = { cwd: here("../.."), encoding: "utf8", stdio: "pipe" };
    assert.match(execFileSync("sh", ["-c", `${line} get-platform-ids`], options), /: 1 pass, 0 fail/);
  });
}
