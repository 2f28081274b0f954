// With no device named, the simulator takes a launch that WebGPU cannot run, and says why.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, createContext, run } from "clscope";

const ADD = "kernel void add(global long *sum) {\n atom_add(sum, 5000000000);\n}";
const launch = (source) => ({ source, kernel: "add", global: [4], args: [{ buffer: "long", data: [1] }] });
const GUARD = "#ifdef cl_khr_int64_base_atomics";

test("64-bit atomics run on the simulator, however the source asks for them", async () => {
  for (const [source, line] of [
    [ADD, 2],
    [`${GUARD}\n${ADD}\n#endif`, 3],
    [`${GUARD}\n#else\n#error\n#endif\n${ADD}`, 6],
    [`kernel void add(global long *sum) {\n${GUARD}\n atom_add(sum, 5000000000);\n#endif\n}`, 3],
  ]) {
    const { device, args, diagnostics } = await run(launch(source));
    assert.deepEqual([device.id, args[0].data[0]], ["simulator", 20_000_000_001n]);
    assert.deepEqual([diagnostics[0].severity, diagnostics[0].line], ["warning", line]);
    assert.match(diagnostics[0].rendered, /warning: this ran on the simulator.*64-bit atomics/);
  }
  await assert.rejects(run(launch(ADD), { device: "webgpu" }), { name: "CL_INVALID_PROGRAM_EXECUTABLE" });
});

test("a program that can do without them stays on the GPU", async () => {
  const source = `kernel void add(global long *sum) {
    ${GUARD}\n atom_inc(sum);\n#else\n atomic_inc((global int *)sum);\n#endif\n}`;
  const { device, args, diagnostics } = await run(launch(source));
  assert.deepEqual([device.id, args[0].data[0], diagnostics], ["webgpu", 5n, []]);
});

test("a launch past the GPU's limits still runs, and what neither can run is an error", async () => {
  const wide = { ...launch("kernel void add(global long *sum) { *sum = get_local_size(2); }"), global: [1, 1, 1024] };
  const { device, args, diagnostics } = await run({ ...wide, local: wide.global });
  assert.deepEqual([device.id, args[0].data[0]], ["simulator", 1024n]);
  assert.match(diagnostics[0].message, /on the simulator.*1024/);
  await assert.rejects(run(launch('kernel void add(global long *p) { __asm__("nop"); }')), /WebGPU cannot run/);
  await assert.rejects(run(launch("kernel void add() { nonsense; }")), { name: "CL_BUILD_PROGRAM_FAILURE" });
});

test("in a context, commands keep their order and their data across the two devices", async () => {
  const warnings = [];
  const context = await createContext({ onDiagnostic: ({ message }) => warnings.push(message) });
  const program = context.createProgram(`global int last = 1;
    kernel void twice(global long *x) { *x *= 2; }
    kernel void keep(global long *x) { last = *x += 1; }
    kernel void recall(global long *x) { *x += last; }`);
  await program.build(null, "-cl-std=CL2.0");
  const [queue, buffer] = [
    context.createCommandQueue(),
    context.createBuffer(CL.MEM_READ_WRITE, 8, BigInt64Array.of(3n)),
  ];
  const events = ["twice", "keep", "twice", "keep", "recall"].map((name) => {
    const kernel = program.createKernel(name);
    kernel.setArg(0, buffer);
    return queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
  });
  await queue.finish();
  assert.deepEqual(
    events.map((event) => event.getOutput().diagnostics.length),
    [0, 1, 1, 1, 1],
  );
  const data = new BigInt64Array(1);
  await queue.enqueueReadBuffer(buffer, true, 0, 8, data);
  assert.equal(data[0], 30n);
  assert.equal(warnings.length, 3);
  context.releaseAll();
});
