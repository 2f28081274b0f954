// The native driver, as programs see it through the system's OpenCL loader.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { CL, deviceInfo, devices } from "clscope";
import { folderOf } from "../node/support/cli.mjs";

const DEVICES = await devices();
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const ours = (chosen) => ({ OCL_ICD_VENDORS: here("../../target/icd/clscope.icd"), CLSCOPE_DEVICES: chosen });
const POCL = { OCL_ICD_VENDORS: "/etc/OpenCL/vendors/pocl.icd", POCL_DEVICES: "pthread pthread" };

const assertions = Object.entries(CL).map(
  ([name, value]) => `#ifdef CL_${name}\nASSERT(CL_${name} == ${value})\n#endif`,
);
const folder = folderOf({
  "constants.c": `#include "check.h"\n#define ASSERT(fact) _Static_assert(fact, #fact);\n${assertions.join("\n")}\nint main(void) {}`,
});

function execute(program, args, env) {
  const result = spawnSync(program, args, { env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 1 << 26 });
  assert.equal(
    result.status,
    0,
    `${program}: ${result.error ?? result.signal ?? ""}\n${result.stdout}${result.stderr}`,
  );
  return result;
}

function compile(source) {
  const program = join(folder, source.replace(/.*\/|\.c$/g, ""));
  execute("cc", [source, "-I", here("."), "-o", program, "-lOpenCL", "-pthread"]);
  return program;
}

const [queries, host] = ["queries.c", "host.c"].map((name) => compile(here(name)));

/** The checks of a C program that did not pass. */
function failures({ stdout }) {
  const lines = stdout.trim().split("\n");
  assert.equal(lines.pop(), "done");
  return lines.filter((line) => !line.startsWith("ok "));
}

test("the constants are those of the Khronos headers", () => {
  compile(join(folder, "constants.c"));
});

const deviceRows = (text) => text.split("\n").filter((line) => line.startsWith("[CLSCOPE/0]"));

// One at a time, since clinfo has no room for the names of all in one of its rows.
for (const { id } of DEVICES) {
  test(`clinfo prints ${id} with no error, and the same values as clscope info`, async () => {
    const { stdout } = execute("clinfo", [], ours(id));
    assert.match(stdout, /^Number of devices +1$/m);
    assert.deepEqual(stdout.match(/.*: error -?\d+>.*/g), null);
    // wgpu and Dawn do not describe an adapter alike.
    if (id === "webgpu") return;
    const printed = deviceRows(execute("clinfo", ["--raw"], ours(id)).stdout);
    assert.ok(printed.length > 50);
    assert.deepEqual(deviceRows(await deviceInfo(id, { form: "raw" })), printed);
  });
}

test("an unknown device is named, and the others stay", () => {
  const { stdout, stderr } = execute("clinfo", ["--list"], ours("gfx1030, simulator"));
  assert.match(stderr, /did you mean amd-gfx1030/);
  assert.match(stdout, /Device #0: clscope simulator/);
});

for (const chosen of ["simulator,amd-gfx906", "amd-gfx1030,intel-gen9", "webgpu,simulator"]) {
  test(`the kernel queries follow the size protocol on ${chosen}`, () => {
    assert.deepEqual(failures(execute(queries, [], ours(chosen))), []);
  });
}

for (const chosen of ["simulator", "webgpu"]) {
  test(`a host program runs on ${chosen}`, () => {
    const result = execute(host, [], ours(chosen));
    assert.deepEqual(failures(result), []);
    assert.match(result.stdout, /^ok printed 42\nok printing/m);
  });

  test(`pyopencl's arrays work on ${chosen}`, () => {
    const env = { ...ours(chosen), PYOPENCL_NO_CACHE: "1" };
    assert.equal(execute("/usr/bin/python3", [here("arrays.py")], env).stdout.trim(), "clscope 1000000 499500");
  });
}

test("CLSCOPE_CHECK prints findings, and CLSCOPE_ERRORS what to change", () => {
  const { stderr } = execute(host, [], { ...ours("simulator"), CLSCOPE_CHECK: "1", CLSCOPE_ERRORS: "1" });
  assert.match(stderr, /kernel\.cl:1:\d+: error: .*\n.*p\[1\] = 0/);
  assert.match(stderr, /CL_INVALID_ARG_SIZE: argument 2 \(float3 v\): it has 16 bytes, not 12/);
  // One for each call of shared virtual memory and pipes on a valid object, clSVMAlloc among them.
  assert.equal(stderr.match(/clscope lacks this optional feature/g).length, 3);
});

test("with no device chosen, the simulator takes 64-bit atomics, and says so once", () => {
  const program = `import numpy, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
total = cl.array.to_device(queue, numpy.zeros(1, numpy.int64))
add = cl.Program(queue.context, "kernel void add(global long *p) { atom_add(p, 5000000000); }").build().add
for _ in range(2): add(queue, (4,), None, total.data)
print(total.get()[0])`;
  const { stdout, stderr } = execute("/usr/bin/python3", ["-c", program], { ...ours(""), PYOPENCL_NO_CACHE: "1" });
  assert.equal(stdout.trim(), "40000000000");
  assert.equal(stderr.match(/ran on the simulator.*64-bit atomics/g).length, 1);
});

test("CLSCOPE_STEPS sets the simulator's budget", () => {
  const env = { ...process.env, ...ours("simulator"), CLSCOPE_STEPS: "2e0", CLSCOPE_ERRORS: "1" };
  assert.match(spawnSync(host, { env, encoding: "utf8" }).stderr, /budget of 2 steps/);
  assert.match(execute("clinfo", ["--list"], { ...env, CLSCOPE_STEPS: "many" }).stderr, /'many' is not a number/);
});

test("PoCL gives the codes that the C programs expect, where it has the query", () => {
  // PoCL 3.1 also leaves `vec_type_hint` out of the attributes.
  const lacking = /^FAILED (AMD|sub_group_inputs|CL_KERNEL_\w*(SUB_GROUP|INTEL|ATTRIBUTES))/;
  assert.deepEqual(
    failures(execute(queries, [], POCL)).filter((line) => !lacking.test(line)),
    [],
  );
  assert.deepEqual(failures(execute(host, ["--portable"], POCL)), []);
});

test("clinfo's output is a device, and one of several GPUs is chosen by number", () => {
  const [one, two] = ["amd-clinfo-gfx1031", "clinfo-json-hex-handle"].map((name) =>
    here(`../fixtures/devices/imports/${name}.txt`),
  );
  const list = (chosen) => execute("clinfo", ["--list"], ours(chosen));
  assert.match(list(two).stderr, /this is #1 gfx906.*#2/);
  const { stdout, stderr } = list(`${one},${two}#2`);
  assert.match(stdout, /gfx1031[^]*gfx906/);
  assert.equal(stderr, "");
});
