// What a translation learns only at enqueue: aliases, null pointers, sub-buffers, and sizes past WebGPU's limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CL, createContext, inspect, run } from "clscope";

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const ints = (...data) => ({ buffer: "int", data });

async function launch(source, args, global, rest = {}) {
  const result = await run({ version: 1, source, global, args, ...rest }, { device: "webgpu" });
  return { printf: result.printf, buffers: result.args.map((argument) => argument && [...argument.data]) };
}

test("a null pointer can be tested, chosen and stored", async () => {
  const source = `kernel void k(global int *out, global int *absent, global int *present) {
    global int *table[] = {absent, present}, *chosen = table[get_global_id(0)];
    out[get_global_id(0)] = (absent ? *absent : 10) + (chosen ? *chosen : 100);
  }`;
  assert.deepEqual((await launch(source, [ints(0, 0), { null: true }, ints(5)], [2])).buffers[0], [110, 15]);
});

test("one buffer can be seen as several types and spaces", async () => {
  const source = `kernel void k(global float *floats, global uchar *bytes, constant int *words) {
    floats[0] = 1.0f;
    bytes[4] = bytes[3] + words[2];
    bytes[5] = (global void *)floats == (global void *)bytes;
  }`;
  const { buffers } = await launch(source, [ints(0, 0, 1), { sameAs: 0 }, { sameAs: 0 }], [1]);
  assert.deepEqual(buffers[0], [0x3f800000, 0x140, 1]);
});

test("more buffers than bindings, read and written, with an alias among them", async () => {
  const COUNT = 40;
  const source = `kernel void k(${range(COUNT, (n) => `global int *p${n}`)}, global int *alias) {
    size_t i = get_global_id(0);
    ${range(COUNT / 2, (n) => `p${2 * n + 1}[i] += p${2 * n}[i];`).join("")}
    alias[i] *= 2;
  }`;
  const args = range(COUNT, (n) => ints(n, 100 * n, ...range(n, () => 7)));
  const { buffers } = await launch(source, [...args, { sameAs: COUNT - 1 }], [2]);
  const sum = (n) => (n % 2 ? 2 * n - 1 : n) * (n === COUNT - 1 ? 2 : 1);
  const expected = range(COUNT, (n) => [sum(n), 100 * sum(n), ...range(n, () => 7)]);
  assert.deepEqual(buffers.slice(0, COUNT), expected);
});

test("sub-buffers of one buffer start at their own offsets", async () => {
  const context = await createContext({ device: "webgpu" });
  const program = context.createProgram(`kernel void k(global const int4 *in, global short *out) {
    out[get_global_id(0)] = in[get_global_id(0)].y;
  }`);
  await program.build();
  const step = context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const data = Int32Array.from(range((3 * step) / 4, (index) => index));
  const [queue, kernel] = [context.createCommandQueue(), program.createKernel("k")];
  const whole = context.createBuffer(CL.MEM_READ_WRITE, data.byteLength);
  queue.enqueueWriteBuffer(whole, false, 0, data.byteLength, data);
  kernel.setArg(0, whole.createSubBuffer(CL.MEM_READ_WRITE, 2 * step, step));
  kernel.setArg(1, whole.createSubBuffer(CL.MEM_READ_WRITE, step, step));
  queue.enqueueNDRangeKernel(kernel, 1, null, [2]);
  const expected = data.with(step / 4, step / 2 + 1 + ((step / 2 + 5) << 16));
  await queue.enqueueReadBuffer(whole, true, 0, data.byteLength, data);
  assert.deepEqual(data, expected);
});

test("ids and counts span a launch that is split, with an offset, in a function", async () => {
  const source = `__attribute__((noinline)) int row(void) { return get_global_id(1); }
  kernel void k(global int *out) {
    if (get_group_id(1) == get_num_groups(1) - 1 && get_local_id(1) == 1 && get_global_id(0) == 5) {
      vstore4((int4)(row(), get_group_id(1), get_global_size(1), get_global_offset(1) * get_work_dim()), 0, out);
    }
  }`;
  const { buffers } = await launch(source, [ints(0, 0, 0, 0)], [1, 140000], { local: [1, 2], offset: [5, 7] });
  assert.deepEqual(buffers[0], [140006, 69999, 140000, 14]);
});

test("a kernel that needs a vote can fill the local memory that is reported as left", async () => {
  const source = `kernel void k(global int *data, local uchar *first, local uchar *rest, int last) {
    local short own[3];
    for (int i = 0; i < data[2]; i++) {
      if (get_local_id(0) == 0) first[i] = 1, own[i] = 20, rest[last - i] = 100;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_local_id(0)] = first[1] + own[data[3]] + rest[last];
  }`;
  const context = await createContext({ device: "webgpu" });
  const limit = Number(context.getInfo(CL.CONTEXT_DEVICES)[0].getInfo(CL.DEVICE_LOCAL_MEM_SIZE));
  const args = (bytes) => [ints(0, 0, 2, 1), { local: 3 }, { local: bytes }, { scalar: "int", value: bytes - 1 }];
  const fits = async (bytes) =>
    !(await inspect(source, { device: "webgpu", local: [2], localArgs: { 1: 3, 2: bytes } })).kernels[0].launch.error;
  let bytes = limit;
  while (!(await fits(bytes))) bytes--;
  assert.ok(bytes >= limit - 64, `only ${bytes} of ${limit} bytes are left`);
  assert.deepEqual((await launch(source, args(bytes), [2], { local: [2] })).buffers[0], [121, 121, 2, 1]);
});

test("printf keeps every call of more than a mebibyte of vectors whole", async () => {
  const source = `kernel void k(global int *failures) {
    if (printf("%v16hld\\n", (int16)7) != 0) atomic_inc(failures);
  }`;
  const { printf, buffers } = await launch(source, [ints(0)], [20000]);
  const lines = printf.split("\n").slice(0, -1);
  assert.deepEqual([...new Set(lines)], [range(16, () => 7).join()]);
  assert.deepEqual([lines.length, buffers[0][0]], [20000, 0]);
});

for (const device of ["webgpu", "simulator"]) {
  test(`${device}: Intel's shuffles and block reads move what cl_intel_subgroups says`, async () => {
    const source = `__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *in, global uint8 *out) {
      uint x = in[get_global_id(0)], y = x + 100;
      out[get_global_id(0)] = (uint8)(intel_sub_group_shuffle(x, 5), intel_sub_group_shuffle_xor(x, 3),
        intel_sub_group_shuffle_down(x, y, 3), intel_sub_group_shuffle_up(y, x, 3),
        intel_sub_group_shuffle((uint2)(x, y), 1), intel_sub_group_block_read2(in + 16 * get_sub_group_id()));
    }`;
    const args = [
      { buffer: "uint", length: 32, fill: "iota" },
      { buffer: "uint", length: 128 },
    ];
    const expected = Array.from({ length: 16 }, (_, id) => {
      const [first, lane] = [id & 8, id % 8];
      const [down, up] = [lane < 5 ? id + 3 : id - 5 + 100, lane >= 3 ? id - 3 : id + 5 + 100];
      return [first + 5, id ^ 3, down, up, first + 1, first + 101, 2 * first + lane, 2 * first + 8 + lane];
    });
    const result = await run({ source, global: [16], local: [16], args }, { device });
    assert.deepEqual([...result.args[1].data], expected.flat());
  });
}

test("a WGSL array has only the whole elements of its buffer", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn k() { words[0] = arrayLength(&words); }`;
  const { buffers } = await launch(source, [{ buffer: "short", data: [7, 7, 7] }], [1]);
  assert.deepEqual(buffers[0], [1, 0, 7]);
});
