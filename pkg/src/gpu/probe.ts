// Measures sub-groups with a shader of our own. WebGPU promises neither their size nor who shares one.

import type { SubGroupProbe } from "../bindings/data.js";

// GPUBufferUsage and GPUMapMode, which are not globals in Node.
export const USAGE = { MAP_READ: 1, COPY_SRC: 4, COPY_DST: 8, STORAGE: 128 } as const;
const MAP_MODE_READ = 1;

const WORDS_PER_ITEM = 4;

const shader = (local: number[]): string => `enable subgroups;
@group(0) @binding(0) var<storage, read_write> items: array<vec4u>;
@compute @workgroup_size(${local.join(", ")})
fn main(
  @builtin(local_invocation_index) index: u32,
  @builtin(subgroup_size) size: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  items[index] = vec4u(size, subgroupMin(index), lane, 0);
}`;

async function dispatch(device: GPUDevice, local: number[], size: number): Promise<Uint32Array> {
  const module = device.createShaderModule({ code: shader(local) });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint: "main" } });
  const items = device.createBuffer({ size, usage: USAGE.STORAGE | USAGE.COPY_SRC });
  const staging = device.createBuffer({ size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
  try {
    const entries = [{ binding: 0, resource: { buffer: items } }];
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.copyBufferToBuffer(items, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_MODE_READ);
    return new Uint32Array(staging.getMappedRange().slice(0));
  } finally {
    items.destroy();
    staging.destroy();
  }
}

function canLaunch({ limits }: GPUDevice, [x, y, z]: SubGroupProbe["local"]): boolean {
  const fitsAxes =
    x <= limits.maxComputeWorkgroupSizeX &&
    y <= limits.maxComputeWorkgroupSizeY &&
    z <= limits.maxComputeWorkgroupSizeZ;
  return fitsAxes && x * y * z <= limits.maxComputeInvocationsPerWorkgroup;
}

/** How `device` splits a work-group. `null` if it has no sub-groups, cannot launch that group, or is lost. */
export async function probeSubGroups(device: GPUDevice, local: SubGroupProbe["local"]): Promise<SubGroupProbe | null> {
  if (!device.features.has("subgroups") || !canLaunch(device, local)) return null;
  const count = local[0] * local[1] * local[2];
  const words = await dispatch(device, local, count * WORDS_PER_ITEM * 4).catch(() => undefined);
  if (!words?.[0]) return null;
  // Sub-groups are numbered in the order of their first work-items.
  const numbers = new Map<number, number>();
  const lanes = Array.from({ length: count }, (_, item): [number, number] => {
    const [, first = 0, lane = 0] = words.subarray(item * WORDS_PER_ITEM);
    if (!numbers.has(first)) numbers.set(first, numbers.size);
    return [numbers.get(first)!, lane];
  });
  return { size: words[0], local, lanes };
}
