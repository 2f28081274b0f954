// Pasted descriptions of GPUs and kernels, through the package and the command line. tests/devices/imports.rs has the
// values in full.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { importProfile, importProfiles, inspect } from "clscope";
import { commandLineIn } from "./support/cli.mjs";

const folder = new URL("../fixtures/devices/imports/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");
const clscope = commandLineIn(fileURLToPath(folder));

for (const [name, { device, kernels, inspectOn }] of Object.entries(JSON.parse(read("expected.json")))) {
  test(name, async () => {
    if (device) return assert.equal((await importProfile(read(name))).architecture, device.architecture);
    const report = await inspect(read(name), { device: inspectOn ?? "simulator" });
    assert.deepEqual(
      report.kernels.map(({ registers }) => [registers.vector.value, registers.spillBytes?.value ?? null]),
      kernels.map(({ vectorRegisters, spillBytes }) => [vectorRegisters, spillBytes]),
    );
  });
}

test("one of several GPUs is chosen by number or by name", async () => {
  const text = read("clinfo-default-rtx3060.txt") + read("../clinfo/amd-gfx1030.human.txt");
  const all = await importProfiles(text);
  assert.deepEqual(
    all.map(({ architecture }) => architecture),
    ["sm_86", "gfx1030"],
  );
  assert.deepEqual(await importProfile(text), all[0]);
  for (const gpu of [2, "radeon"]) assert.deepEqual(await importProfile(text, { gpu }), all[1]);
  await assert.rejects(importProfile(text, { gpu: 3 }), /no device `3`; it has #1 NVIDIA/);
});

test("the command line says which GPU it took, and takes another", () => {
  const first = clscope("profile --device clinfo-json-hex-handle.txt --json");
  assert.match(first.stderr, /this is #1 gfx906.*also has #2.*--device clinfo-json-hex-handle.txt#N/);
  const second = clscope("profile --device clinfo-json-hex-handle.txt#2 --json");
  assert.deepEqual([second.json.id, second.stderr], [`${first.json.id}-2`, ""]);
});

test("the command line shows LLVM's occupancy where it is not ours", () => {
  const text = (local) =>
    clscope(`inspect clang-remarks-gfx906.txt --device amd-gfx906 --kernel crowded --local ${local}`).stdout;
  // Six groups of five waves fit where registers allow 32 waves.
  assert.match(text(320), /Occupancy: 75%/);
  assert.doesNotMatch(text(320), /LLVM/);
  assert.match(text(768), /Occupancy: 60%[^]*6 of 10 waves[^]*LLVM would print 8/);
});
