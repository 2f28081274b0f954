// Tint confirms the verdicts that tests/wgsl_check expects of our checker.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { create } from "webgpu";

const KERNEL = "@compute @workgroup_size(4) fn k(@builtin(local_invocation_index) i: u32) ";

test("Tint gives each shader the verdict that is written beside it", async (context) => {
  // Dawn stops answering once this is collected. The null back end has every feature.
  context.gpu = create(["backend=null"]);
  const adapter = await context.gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
  const text = readFileSync(new URL("../wgsl_check/verdicts.txt", import.meta.url), "utf8");
  const lines = text.split("\n").filter((line) => line && !line.startsWith("#"));
  const wrong = [];
  for (const line of lines) {
    const [verdict, shader] = line.split(" :: ");
    device.pushErrorScope("validation");
    device.createShaderModule({ code: shader.startsWith("{") ? KERNEL + shader : shader });
    const error = await device.popErrorScope();
    if (/^(valid|firefox)/.test(verdict) === Boolean(error)) wrong.push(`${line}\n${error?.message ?? "accepted"}`);
  }
  device.destroy();
  assert.ok(lines.length > 100);
  assert.deepEqual(wrong, []);
});
