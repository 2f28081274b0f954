// A write outside its object changes nothing, on either device, and the writes beside it still land.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, createContext, run } from "clscope";
import { create, globals } from "webgpu";

// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const zeros = (length, buffer = "int") => ({ buffer, length });

/** Each is a kernel's body, the type and the final contents of `out`, and its work-items. `one` is 1. */
const KERNELS = {
  "an unguarded add": ["out[i] = i + 1;", "int", range(4, (i) => i + 1), 64],
  "a length that fills no vector": ["out[i] = i + 1;", "int", range(7, (i) => i + 1), 64],
  bytes: ["out[i] = i + 1;", "uchar", range(16, (i) => i + 1), 64],
  "bytes by threes": ["for (int c = 0; c < 3; c++) out[3 * i + c] = i;", "uchar", range(16, (i) => (i / 3) | 0), 64],
  doubles: ["out[i] = i;", "double", [0, 1], 64],
  "vectors over the end": ["((global int4 *)out)[i] = (int4)(i + 1);", "int", [1, 1, 1, 1, 2, 2], 64],
  "a wide vector over the end": [
    "vstore8((int8)(i + 1), i, out + 1);",
    "int",
    [0, ...range(11, (i) => 1 + (i >> 3))],
    8,
  ],
  "before the start": ["out[i - 2] = i;", "int", [2, 3, 0, 0], 4],
  "an unsigned index before the start": ["uint u = i; out[u - 1] = 5; out[u] = 6;", "int", [6, 0, 0, 0], 1],
  "an offset that wraps at 32 bits": ["out[(long)one << 32] = 9; (out + 1)[(uint)-one] = 9;", "int", [0, 0, 0, 0], 1],
  "an offset that wraps far past 32 bits": ["out[(long)one << 42] = 9; out[(long)one << 60] = 9;", "int", [0], 1],
  "bytes that wrap": ["((global struct { int a[4]; } *)out)[one << 30].a[1] = 9;", "int", [0, 0, 0, 0], 1],
  "a pointer that walks off": [
    "for (global int *p = out; p < out + 40 * one; p++) *p = p - out;",
    "int",
    [0, 1, 2, 3],
    1,
  ],
  atomics: ["atomic_add(out + i, 1);", "int", [1, 1, 1, 1], 64],
  "a struct": [
    "typedef struct { int a[4]; } S; S s = {{i, i, i, i}}; ((global S *)out)[i] = s;",
    "int",
    [0, 0, 0, 0],
    8,
  ],
  "a pointer kept in memory": ["global int *kept[2] = {out, out + 2}; kept[one][i] = i + 1;", "int", [0, 0, 1, 2], 8],
  "a kept pointer whose offset wraps": [
    "global int *kept[2] = {out, out + ((long)one << 30)}; *kept[one] = 9;",
    "int",
    [0, 0, 0, 0],
    1,
  ],
  "a constant offset that wraps to a neighbour": ["out[0] = 5; out[(1L << 32) + 1] = 9;", "int", [5, 0, 0, 0], 1],
  "a compare-and-exchange that is retried": [
    `volatile global int *p = out + i; int old;
    if (i < 4) *p = 5;
    barrier(CLK_GLOBAL_MEM_FENCE);
    do old = *p; while (atomic_cmpxchg(p, old, old + 1) != old);`,
    "int",
    [6, 6, 6, 6],
    8,
  ],
  "a kept pointer into large private arrays": [
    `int a[4096], b[4096], *kept[2] = {a, b};
    for (int j = 0; j < 4096; j++) a[j] = b[j] = 1;
    for (int j = 0; j < 2; j++) kept[j * one][4096] = kept[j * one][-1] = 9;
    for (int j = 0; j < 4096; j++) out[0] += a[j] + b[j];`,
    "int",
    [8192],
    1,
  ],
  "a private array": [
    "int a[4] = {0}; for (int j = 0; j < 9 * one; j++) a[j] = j; for (int j = 0; j < 4; j++) out[j] = a[j * one];",
    "int",
    [0, 1, 2, 3],
    1,
  ],
  "a local array": [
    "local int a[4]; a[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = a[i & 3];",
    "int",
    [0, 1, 2, 3],
    8,
  ],
};

/** Ways to get a pointer from an argument. `KEPT` declares what they use. */
const POINTERS = {
  "the argument": (name) => name,
  "a pointer kept in memory": (name) => `(kept[slot] = ${name}, kept[get_num_groups(1) % 2])`,
  "an integer": (name) => `((global int *)((size_t)${name} + slot - 1))`,
};
const KEPT = "global int *kept[2]; size_t slot = get_work_dim();";

for (const device of ["webgpu", "simulator"]) {
  for (const [name, [body, type, expected, items]] of Object.entries(KERNELS)) {
    test(`${device}: ${name}`, async () => {
      const source = `kernel void k(global ${type} *out, int one) { int i = get_global_id(0); ${body} }`;
      const args = [zeros(expected.length, type), { scalar: "int", value: 1 }];
      const result = await run({ source, global: [items], local: [items], args }, { device });
      assert.deepEqual([...result.args[0].data], expected);
    });
  }

  test(`${device}: a pointer to either of two buffers keeps to its own`, async () => {
    const source = `kernel void k(global int *a, global int *b) {
      int i = get_global_id(0);
      (i & 1 ? a : b)[i / 2] = i + 1;
    }`;
    const { args } = await run({ source, global: [32], args: [zeros(4), zeros(8)] }, { device });
    assert.deepEqual([...args[0].data, ...args[1].data], [2, 4, 6, 8, 1, 3, 5, 7, 9, 11, 13, 15]);
  });

  for (const [how, pointer] of Object.entries(POINTERS)) {
    test(`${device}: buffers that share a binding do not spill into each other, through ${how}`, async () => {
      const names = range(20, (index) => `b${index}`);
      const stores = names.map((name, index) => `${pointer(name)}[get_global_id(0)] = ${index + 1};`).reverse();
      const source = `kernel void k(${names.map((name) => `global int *${name}`)}) { ${KEPT} ${stores.join("")} }`;
      const { args } = await run({ source, global: [8], args: names.map(() => zeros(4)) }, { device });
      assert.deepEqual(
        args.map(({ data }) => [...data]),
        range(20, (index) => Array(4).fill(index + 1)),
      );
    });
  }

  for (const how of ["the argument", "a pointer kept in memory"]) {
    test(`${device}: a sub-buffer's neighbours are safe from ${how}`, async () => {
      const context = await createContext({ device });
      const origin = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
      const whole = context.createBuffer(CL.MEM_READ_WRITE, 2 * origin);
      const parts = [whole.createSubBuffer(0, 0, 20), whole.createSubBuffer(0, origin, 12)];
      const expected = range(origin / 2, (i) => (i < 5 ? 1 : i >= origin / 4 && i < origin / 4 + 3 ? 2 : 0));
      assert.deepEqual(await launch(context, overrun(POINTERS[how]), parts, whole), expected);
    });
  }

  test(`${device}: a kept pointer reaches all of its buffer, where another argument overlaps or follows it`, async () => {
    const context = await createContext({ device });
    const origin = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    const whole = context.createBuffer(CL.MEM_READ_WRITE, 2 * origin);
    const store = (first, second, index, value) => `if (get_global_id(0)) return;
      global int *kept[2] = { ${first}, ${second} };
      kept[get_work_dim()][${index}] = ${value};`;
    const overlapping = [whole.createSubBuffer(0, 0, 16), whole];
    assert.equal((await launch(context, store("a", "b", 9, 7), overlapping, whole))[9], 7);
    const adjacent = [whole.createSubBuffer(0, 0, origin), whole.createSubBuffer(0, origin, 16)];
    assert.equal((await launch(context, store("b", `a + ${origin / 4}`, -1, 8), adjacent, whole))[origin / 4 - 1], 8);
  });

  test(`${device}: the addresses of sub-buffers are those of their bytes`, async () => {
    const context = await createContext({ device });
    const origin = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    const whole = context.createBuffer(CL.MEM_READ_WRITE, 2 * origin);
    const body = `${KEPT} if (get_global_id(0)) return;
      a[0] = (size_t)${POINTERS["a pointer kept in memory"]("b")} - (size_t)a;
      ${POINTERS["an integer"]("b")}[1] = 7;`;
    const words = await launch(context, body, [whole, whole.createSubBuffer(0, origin, 12)], whole);
    assert.deepEqual([words[0], words[origin / 4 + 1]], [origin, 7]);
  });
}

/** Writes from a little before each of two buffers to well past its end. */
function overrun(pointer) {
  return `${KEPT} int i = (int)get_global_id(0) - 2;
    ${pointer("b")}[i] = 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    vstore4((int4)(1), i, ${pointer("a")});`;
}

/** Runs a kernel's body on the buffers `a` and `b`, and reads `result`. */
async function launch(context, body, buffers, result) {
  const program = context.createProgram(`kernel void k(global int *a, global int *b) { ${body} }`);
  await program.build();
  const [[kernel], queue] = [program.createKernelsInProgram(), context.createCommandQueue()];
  buffers.forEach((buffer, index) => kernel.setArg(index, buffer));
  queue.enqueueNDRangeKernel(kernel, 1, null, [64], [64]);
  const words = new Int32Array(result.getInfo(CL.MEM_SIZE) / 4);
  await queue.enqueueReadBuffer(result, true, 0, words.byteLength, words);
  return [...words];
}

test("the application's own buffer has no padding, and is safe too", async () => {
  const gpuDevice = await (await gpu.requestAdapter()).requestDevice();
  const context = await createContext({ gpuDevice });
  const { STORAGE, COPY_SRC, COPY_DST } = globals.GPUBufferUsage;
  const theirs = gpuDevice.createBuffer({ size: 16, usage: STORAGE | COPY_SRC | COPY_DST });
  const shared = context.createFromGPUBuffer(CL.MEM_READ_WRITE, theirs);
  const part = shared.createSubBuffer(0, 0, 8);
  const buffers = [context.createBuffer(CL.MEM_READ_WRITE, 4), part];
  assert.deepEqual(await launch(context, overrun(POINTERS["the argument"]), buffers, shared), [2, 2, 0, 0]);
});
