// What the package adds to the core: its inputs, its errors and its loading.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import * as clscope from "clscope";

const { CL, CLError, inspect } = clscope;
const device = "webgpu-baseline";
const SOURCE = "kernel void k(global float *out) { out[get_global_id(0)] = 1; }";

test("importing and running leave the globals alone, and let Node exit", () => {
  const script = `
    const names = () => new Set(Reflect.ownKeys(globalThis).filter((name) => typeof name === "string"));
    const before = names();
    const { run } = await import("clscope");
    const launch = { version: 1, source: "${SOURCE}", kernel: "k", global: [1], args: [{ buffer: "float", length: 1 }] };
    console.log((await run(launch)).device.id, [...names()].filter((name) => !before.has(name)));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
  assert.equal(printed, "webgpu []\n");
});

test("a source may be text or any view of its bytes", async () => {
  const expected = await inspect(SOURCE, { device });
  const padded = new TextEncoder().encode(`??${SOURCE}`);
  for (const source of [padded.subarray(2), padded.buffer.slice(2), new DataView(padded.buffer, 2)]) {
    assert.deepEqual(await inspect(source, { device }), expected);
  }
});

test("headers come from `includes` under any spelling of their path, and then from `readFile`", async () => {
  const source =
    '#include "lib/a.h"\n#include "b.h"\nkernel __attribute__((reqd_work_group_size(A, B, 1))) void k() {}';
  const includes = { "./lib\\a.h": new TextEncoder().encode("#define A 4") };
  const readFile = (path) => ({ "lib/a.h": "#error shadowed", "b.h": "#define B 2" })[path];
  const { kernels } = await inspect(source, { device, includes, readFile });
  assert.deepEqual(kernels[0].info.CL_KERNEL_COMPILE_WORK_GROUP_SIZE.value, [4, 2, 1]);
  const { diagnostics } = await inspect('#include "constructor"', { device, includes });
  assert.deepEqual(diagnostics[0].missing, { kind: "header", name: "constructor" });
});

test("a wrong option rejects with a CLError that names it", async () => {
  const mistakes = [
    [undefined, {}, CL.INVALID_VALUE, /the source must be a string or bytes/],
    [SOURCE, { local: [-1] }, CL.INVALID_VALUE, /`local\[0\]`/],
    [SOURCE, { localArgs: { 0: "many" } }, CL.INVALID_VALUE, /`localArgs/],
    [SOURCE, { includes: { "a.h": 1 } }, CL.INVALID_VALUE, /the header a.h/],
    [SOURCE, { device: "nvidia-sm68" }, CL.INVALID_DEVICE, /nvidia-sm86/],
    [
      SOURCE,
      { device: { version: 1, id: "mine", extends: device, limits: { localMemory: "x" } } },
      CL.INVALID_DEVICE,
      /limits.localMemory/,
    ],
  ];
  for (const [source, options, code, message] of mistakes) {
    const rejection = inspect(source, { device, ...options });
    await assert.rejects(rejection, CLError);
    await assert.rejects(rejection, { code, message });
  }
  await assert.rejects(inspect(SOURCE, { device, signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("after a trap, the next call gets a new instance", async (t) => {
  // The glue decodes each string that leaves wasm, so this throws through wasm's frames as a trap does.
  const trap = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  const expected = await inspect(SOURCE, { device });
  const instantiations = t.mock.method(WebAssembly, "instantiate");
  t.mock.method(TextDecoder.prototype, "decode", trap, { times: 1 });
  await assert.rejects(inspect(SOURCE, { device }), { name: "CL_OUT_OF_HOST_MEMORY", message: /unreachable/ });
  assert.deepEqual(await inspect(SOURCE, { device }), expected);
  assert.equal(instantiations.mock.callCount(), 1);
});

test("the live device is listed first, with the sub-groups that a probe measures", async () => {
  assert.deepEqual(await clscope.webgpuStatus(), { available: true });
  const [live, ...others] = await clscope.devices();
  assert.deepEqual([live.id, others[0].id], ["webgpu", "simulator"]);
  const { size, lanes } = await clscope.measureSubGroups([5, 3]);
  assert.ok(live.subGroups.sizes.includes(size));
  assert.equal(new Set(lanes.map(String)).size, 15);
  assert.ok(lanes.every(([, lane]) => lane < size));
  assert.equal(await clscope.measureSubGroups([live.limits.workGroupSize, 2]), null);
});

test("an exported profile answers as its device does", async () => {
  const profile = await clscope.importProfile(JSON.stringify(await clscope.exportProfile("intel-gen9")));
  assert.deepEqual(await inspect(SOURCE, { device: profile }), await inspect(SOURCE, { device: "intel-gen9" }));
});

test("every query of a report is described", async () => {
  const described = (await clscope.describeQueries()).map(({ name }) => name);
  const [{ info, args }] = (await inspect(SOURCE, { device: "amd-gfx1100" })).kernels;
  assert.deepEqual(
    Object.keys({ ...info, ...args[0] }).filter((name) => !described.includes(name)),
    [],
  );
});

test("editors get built-ins and decoded text", async () => {
  assert.match((await clscope.builtins()).find(({ name }) => name === "fma").signatures[0], /^gentype fma\(/);
  assert.equal(await clscope.decodeSource(Buffer.from("// é", "latin1")), "// \ufffd");
  await assert.rejects(clscope.decodeSource(Buffer.from("89504e470d0a1a0a0000000d", "hex")), /binary file/);
});
