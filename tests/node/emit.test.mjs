// Emitted shaders, run with nothing but WebGPU and their `bindings`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { emit } from "clscope";
import { create, globals } from "webgpu";

const { GPUBufferUsage: USAGE, GPUMapMode } = globals;
// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);
const device = await (await gpu.requestAdapter()).requestDevice();

function bufferOf(words) {
  const usage = USAGE.STORAGE | USAGE.UNIFORM | USAGE.COPY_SRC | USAGE.COPY_DST;
  const buffer = device.createBuffer({ size: words.byteLength, usage });
  device.queue.writeBuffer(buffer, 0, words);
  return buffer;
}

function uniforms({ size, fields }, args, groups) {
  const words = new Int32Array(size / 4);
  for (const { kind, offset, argument, dimension } of fields) {
    const known = { argument: args[argument], groupCount: dimension ? 1 : groups, workDimensions: 1 };
    words[offset / 4] = known[kind] ?? 0;
  }
  return words;
}

/** Launches `groups` in one dimension, and gives back the first argument. */
async function launch({ wgsl, entryPoint, bindings }, args, groups, constants) {
  const compute = { module: device.createShaderModule({ code: wgsl }), entryPoint, constants };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const buffers = args.map((argument) => ArrayBuffer.isView(argument) && bufferOf(argument));
  const entries = bindings.entries.map((entry) => {
    const buffer = entry.kind === "uniforms" ? bufferOf(uniforms(entry, args, groups)) : buffers[entry.arguments[0]];
    return { binding: entry.binding, resource: { buffer } };
  });
  const staging = device.createBuffer({ size: buffers[0].size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(groups);
  pass.end();
  encoder.copyBufferToBuffer(buffers[0], 0, staging, 0, staging.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return [...new Int32Array(staging.getMappedRange())];
}

const REVERSE = `kernel void reverse(global int *data, local int *tile, int bias) {
    size_t l = get_local_id(0);
    tile[l] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - l] + bias * get_num_groups(0);
}`;
const args = () => [Int32Array.of(0, 1, 2, 3, 4, 5, 6, 7), null, 50];
const REVERSED = [103, 102, 101, 100, 107, 106, 105, 104];
const baseline = { device: "webgpu-baseline" };

test("given sizes are written into the shader", async () => {
  const shader = await emit(REVERSE, { ...baseline, local: [4], localArgs: { 1: 16 } });
  assert.deepEqual([shader.bindings.workgroupSize, shader.bindings.overrides], [[4, 1, 1], []]);
  assert.deepEqual(await launch(shader, args(), 2), REVERSED);
});

test("sizes that are left out become overrides", async () => {
  const shader = await emit(REVERSE, baseline);
  const value = ({ kind, dimension }) => (kind === "localBytes" ? 16 : [4, 1, 1][dimension]);
  const constants = Object.fromEntries(shader.bindings.overrides.map((override) => [override.name, value(override)]));
  assert.deepEqual(await launch(shader, args(), 2, constants), REVERSED);
});

test("each line of WGSL knows its source", async () => {
  const { wgsl, sourceLines } = await emit(REVERSE);
  assert.equal(sourceLines[wgsl.split("\n").findIndex((line) => line.includes("workgroupBarrier"))], 4);
});

test("WGSL comes back as written", async () => {
  const source = `override STEP: i32 = 1;
    @group(0) @binding(3) var<storage, read_write> data: array<i32>;
    @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= STEP; }`;
  const shader = await emit(source, { options: "-DSTEP=3" });
  assert.equal(shader.wgsl, source);
  assert.deepEqual(await launch(shader, [Int32Array.of(1, 2, 3, 4)], 1, shader.constants), [3, 6, 9, 12]);
});

test("what cannot be emitted says why", async () => {
  await assert.rejects(emit("kernel void a() {}\nkernel void b() {}"), {
    name: "CL_INVALID_KERNEL_NAME",
    message: /a, b/,
  });
  await assert.rejects(emit(REVERSE, { ...baseline, local: [512] }), { name: "CL_INVALID_WORK_GROUP_SIZE" });
  await assert.rejects(emit(REVERSE, { localArgs: { 0: 16 } }), { name: "CL_INVALID_VALUE" });
  await assert.rejects(emit("kernel void k() {\n  int x = ;\n}"), ({ name, diagnostics }) => {
    return name === "CL_BUILD_PROGRAM_FAILURE" && diagnostics[0].line === 2;
  });
});
