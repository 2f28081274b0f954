// Launches that are long or print much: slices, progress, cancelling, warming up and the limit on printed text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, createContext, run } from "clscope";
import { globals } from "webgpu";

const device = "webgpu";

// The loop makes its time unknown, so the first launch starts with a small slice.
const IDS = {
  source: `kernel void ids(global uint *out) {
    uint all[] = { group(), get_num_groups(1), get_global_size(1), get_global_offset(1), get_global_id(1), __LINE__ };
    for (uint i = 0; i < get_work_dim(); i++) out[get_global_linear_id()] += all[get_global_id(0) % 6];
  }`,
  includes: { "group.h": "uint group(void) { return get_group_id(1); }" },
  options: "-cl-std=CL3.0 -include group.h",
  global: [256, 256],
  local: [8, 4],
  offset: [0, 7],
  repeat: 2,
  args: [{ buffer: "uint", length: 256 * 256, fill: 1 }],
};

test("the work-items of a slice see the whole range, in headers too", async () => {
  const fractions = [];
  const { args, slices } = await run(IDS, { device, onProgress: (fraction) => fractions.push(fraction) });
  const expected = args[0].data.map((_, index) => {
    const y = Math.floor(index / 256);
    return 1 + 4 * [Math.floor(y / 4), 64, 256, 7, y + 7, 2][(index % 256) % 6];
  });
  assert.deepEqual(args[0].data, expected);
  assert.ok(slices > 2, `${slices} slices`);
  assert.ok(fractions.some((fraction) => fraction > 0 && fraction < 0.5));
});

const WGSL_INPUTS = {
  parameters: [
    "@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) n: vec3u",
    // The id of the group must stay uniform.
    "if (group.y == 1) { workgroupBarrier(); }",
  ],
  "a struct": ["in: Alias", "let id = in.id; let group = in.group; let n = in.n;"],
};

for (const [form, [parameters, opening]] of Object.entries(WGSL_INPUTS)) {
  const source = `@group(1) @binding(0) var<storage, read_write> out: array<u32>;
    struct Input { @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) n: vec3u }
    alias Alias = Input;
    @compute @workgroup_size(4, 2) fn main(${parameters}) { ${opening}
      for (var i = 0u; i < n.z; i++) { out[id.y * n.x * 4 + id.x] += group.y * n.y + group.x; }
    } // the end`;

  test(`WGSL runs in slices, with its ids in ${form}`, async () => {
    const { args, slices } = await run(
      { source, global: [256, 256], args: [{ buffer: "uint", length: 1 << 16 }] },
      { device },
    );
    assert.deepEqual(
      args[0].data,
      args[0].data.map((_, index) => (index >> 9) * 128 + ((index & 255) >> 2)),
    );
    assert.ok(slices > 1);
  });
}

test("WGSL may have more groups than one dispatch, and its errors keep their place", async () => {
  const launch = (body) => ({
    source: `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
      @compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) { ${body} }`,
    global: [70_000],
    args: [{ buffer: "uint", length: 70_000 }],
  });
  assert.equal((await run(launch("out[group.x] = group.x;"), { device })).args[0].data.at(-1), 69_999);
  await assert.rejects(
    run(launch("for (var i = 0u; i < out[0]; i++) {\n workgroupBarrier(); }"), { device }),
    ({ diagnostics }) => diagnostics[0].line === 3,
  );
});

const SLOW = `kernel void slow(global uint *groups, int turns) {
  uint x = get_global_id(0);
  for (int i = 0; i < turns; i++) x = x * x + 1;
  if (get_local_id(0) == 0 || x == 12345) atomic_inc(groups);
}`;

test("a launch of hours can be aborted, and leaves the GPU free", async () => {
  const controller = new AbortController();
  const launch = (items, repeat) => ({
    source: SLOW,
    global: [items],
    local: [64],
    repeat,
    args: [
      { buffer: "uint", length: 1 },
      { scalar: "int", value: 1000 },
    ],
  });
  const onProgress = (fraction) => fraction > 0 && controller.abort();
  await assert.rejects(run(launch(2 ** 31, 100), { device, signal: controller.signal, onProgress }), {
    name: "AbortError",
  });
  assert.equal((await run(launch(128, 3), { device })).args[0].data[0], 6);
});

test("an event cancels a launch that has started, even after the same kernel was quick", async () => {
  const context = await createContext({ device });
  const [queue, program] = [context.createCommandQueue(), context.createProgram(SLOW)];
  await program.build();
  const [kernel, groups] = [program.createKernel("slow"), context.createBuffer(CL.MEM_READ_WRITE, 4)];
  kernel.setArg(0, groups);
  const launch = (turns) => {
    kernel.setArg(1, turns);
    return queue.enqueueNDRangeKernel(kernel, 1, null, [1 << 16], [64]);
  };
  await launch(1).wait();
  const event = launch(1000);
  // By its next turn, the runtime has submitted the first slice.
  await Promise.resolve();
  event.cancel();
  await assert.rejects(event.wait(), /cancelled/);
  const count = new Uint32Array(1);
  await queue.enqueueReadBuffer(groups, true, 0, 4, count);
  assert.ok(count[0] < 2048, `${count[0]} groups ran`);
  context.releaseAll();
});

test("each round of a warm-up starts from the inputs, and only the first gives results", async (t) => {
  const dispatches = t.mock.method(globals.GPUComputePassEncoder.prototype, "dispatchWorkgroups");
  // On its own output, it would not end.
  const source = `kernel void k(global volatile int *x, write_only image2d_t image) {
    while (*x != 1) {}
    printf("%d", ++*x);
  }`;
  const launch = {
    source,
    global: [1],
    args: [
      { buffer: "int", data: [1] },
      { image: "2d", size: [2, 2] },
    ],
  };
  const { args, printf } = await run(launch, { device, warmUpMs: 20 });
  assert.deepEqual([args[0].data[0], printf], [2, "2"]);
  assert.ok(dispatches.mock.callCount() > 2);
  await assert.rejects(run(launch, { warmUpMs: -1 }), { name: "CL_INVALID_VALUE" });
});

for (const device of ["webgpu", "simulator"]) {
  const printing = (body, items, repeat) => ({
    source: `kernel void k(global int *calls, int n) { int id = get_global_id(0); ${body} atomic_inc(calls); }`,
    global: [items],
    repeat,
    args: [
      { buffer: "int", length: 1 },
      { scalar: "int", value: 4 },
    ],
  });

  test(`${device}: all that is printed arrives, and no work-item runs twice`, async () => {
    const launch = printing('for (int i = 0; i < n; i++) printf("%8d\\n", id * n + i);', 40_000, 2);
    const { printf, args } = await run(launch, { device });
    const numbers = Int32Array.from(printf.trimEnd().split("\n")).sort();
    assert.deepEqual(
      numbers,
      Int32Array.from({ length: 320_000 }, (_, index) => index >> 1),
    );
    assert.equal(args[0].data[0], 80_000);
  });

  test(`${device}: a character may be printed byte by byte`, async () => {
    const source =
      'constant char text[] = "π é"; kernel void k() { for (int i = 0; text[i]; i++) printf("%c", text[i]); }';
    assert.equal((await run({ source, global: [1] }, { device })).printf, "π é");
  });

  test(`${device}: 64 MiB may be printed, and more fails the launch`, async () => {
    const WIDE = 'printf("%2048d", id);';
    assert.equal((await run(printing(WIDE, 1 << 15), { device })).printf.length, 64 << 20);
    for (const launch of [printing(WIDE, (1 << 15) + 64), printing(WIDE, 1 << 14, 3)]) {
      await assert.rejects(run(launch, { device }), { name: "CL_OUT_OF_RESOURCES", message: /limit is 64 MiB/ });
    }
  });
}

test("one printed line costs no large buffer", async (t) => {
  const created = t.mock.method(globals.GPUDevice.prototype, "createBuffer");
  assert.equal((await run({ source: 'kernel void k() { printf("hi"); }', global: [1] }, { device })).printf, "hi");
  assert.ok(created.mock.calls.every(({ arguments: [{ size }] }) => size <= 1 << 20));
});
