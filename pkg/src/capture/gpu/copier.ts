// Encodes the commands that copy GPU memory into buffers that the host can map.
//
// Nothing of the app's gets a usage that it did not ask for, since that would hide its errors. What lacks COPY_SRC is
// read as the app's own shader reads it: through a binding.

import { BUFFER, MAP_MODE_READ } from "./flags.js";
import type { BufferRange } from "./objects.js";

/** Marks our own passes, so that another copy of this code on the same device does not record them. */
export const OWN_LABEL = "clscope capture";

const GROUP_SIZE = 64;
const MAX_GROUPS = 4096;
const SMALL_SCRATCH_BYTES = 64 << 10;
/** No device asks more of a binding's offset. */
const OFFSET_ALIGNMENT = 256;

/**
 * A shader that reads `source` and writes the words `copy`. `body` has `first` and `stride`, for a loop that shares out
 * the work.
 */
export const copyShader = (declaration: string, body: string): string => `
  @group(0) @binding(0) var<storage, read_write> copy: array<u32>;
  @group(0) @binding(1) ${declaration};
  @compute @workgroup_size(${GROUP_SIZE})
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let first = id.x;
    let stride = groups.x * ${GROUP_SIZE};
    ${body}
  }`;

const eachWord = (word: string): string =>
  `for (var i = first; i < arrayLength(&copy); i += stride) { copy[i] = ${word}; }`;

const STORAGE_SHADER = copyShader("var<storage> source: array<u32>", eachWord("source[i]"));

/** The binding must be as long as the type, and the only type of any length in words is a struct of them. */
function uniformShader(bytes: number): string {
  if (bytes % 16 === 0)
    return copyShader(`var<uniform> source: array<vec4u, ${bytes / 16}>`, eachWord("source[i / 4][i % 4]"));
  const words = Array.from({ length: bytes / 4 }, (_, index) => index);
  const stores = words.map((index) => `copy[${index}] = source.word${index};`).join("\n");
  const struct = `struct Words { ${words.map((index) => `word${index}: u32`).join()} }`;
  return struct + copyShader("var<uniform> source: Words", `if (first == 0) { ${stores} }`);
}

/** Dispatched as the app's indirect dispatch was, it runs only if that did. */
const COUNT_SHADER = `
  @group(0) @binding(0) var<storage, read_write> counts: vec3u;
  @compute @workgroup_size(1)
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    if (all(id == vec3u())) { counts = groups; }
  }`;

export class Copier {
  readonly #pipelines = new Map<string, GPUComputePipeline>();
  #smallScratch?: GPUBuffer;
  /** In order of size. */
  readonly #largeScratch: GPUBuffer[] = [];

  constructor(readonly device: GPUDevice) {}

  mappable(size: number): GPUBuffer {
    return this.device.createBuffer({ label: OWN_LABEL, size, usage: BUFFER.MAP_READ | BUFFER.COPY_DST });
  }

  /** Where a result waits for the copy that follows it. */
  scratch(bytes: number): GPUBuffer {
    const usage = BUFFER.STORAGE | BUFFER.COPY_SRC | BUFFER.COPY_DST | BUFFER.QUERY_RESOLVE;
    const create = (size: number): GPUBuffer => this.device.createBuffer({ label: OWN_LABEL, size, usage });
    if (bytes <= SMALL_SCRATCH_BYTES) return (this.#smallScratch ??= create(SMALL_SCRATCH_BYTES));
    if (!this.#largeScratch.some(({ size }) => size >= bytes)) this.#largeScratch.push(create(bytes));
    return this.#largeScratch.at(-1)!;
  }

  /** Gives up the large scratch buffers, for the caller to destroy once their commands are submitted. */
  takeScratch(): GPUBuffer[] {
    return this.#largeScratch.splice(0);
  }

  /** `size` is a multiple of 4. */
  copyBuffer(encoder: GPUCommandEncoder, { buffer, offset, size }: BufferRange, target: GPUBuffer): void {
    if (buffer.usage & BUFFER.COPY_SRC) return encoder.copyBufferToBuffer(buffer, offset, target, 0, size);
    if (buffer.usage & BUFFER.STORAGE && offset % this.device.limits.minStorageBufferOffsetAlignment === 0)
      return this.copyWith(encoder, STORAGE_SHADER, { buffer, offset, size }, target);
    const split = size % 16 ? size - (size % OFFSET_ALIGNMENT) : size;
    for (const [start, bytes] of [
      [0, split],
      [split, size - split],
    ] as const) {
      const part = { buffer, offset: offset + start, size: bytes };
      if (bytes) this.copyWith(encoder, uniformShader(bytes), part, target, start, bytes);
    }
  }

  /** Runs a {@link copyShader}, and puts its words in `target`. */
  copyWith(
    encoder: GPUCommandEncoder,
    code: string,
    source: GPUBindingResource,
    target: GPUBuffer,
    start = 0,
    size = target.size,
  ): void {
    const scratch = this.scratch(size);
    const pass = this.#begin(encoder, code, [{ buffer: scratch, size }, source]);
    pass.dispatchWorkgroups(Math.min(Math.ceil(size / 4 / GROUP_SIZE), MAX_GROUPS));
    pass.end();
    encoder.copyBufferToBuffer(scratch, 0, target, start, size);
  }

  /** Puts the three counts of an indirect dispatch at `start` in `target`, or zeros if it runs nothing. */
  copyCounts(encoder: GPUCommandEncoder, buffer: GPUBuffer, offset: number, target: GPUBuffer, start: number): void {
    const [scratch, size] = [this.scratch(12), 12];
    encoder.clearBuffer(scratch, 0, size);
    const pass = this.#begin(encoder, COUNT_SHADER, [{ buffer: scratch, size }]);
    pass.dispatchWorkgroupsIndirect(buffer, offset);
    pass.end();
    encoder.copyBufferToBuffer(scratch, 0, target, start, size);
  }

  #begin(encoder: GPUCommandEncoder, code: string, resources: GPUBindingResource[]): GPUComputePassEncoder {
    const [{ device }, label] = [this, OWN_LABEL];
    const pipeline =
      this.#pipelines.get(code) ??
      device.createComputePipeline({ label, layout: "auto", compute: { module: device.createShaderModule({ code }) } });
    this.#pipelines.set(code, pipeline);
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = device.createBindGroup({ label, layout: pipeline.getBindGroupLayout(0), entries });
    const pass = encoder.beginComputePass({ label });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    return pass;
  }
}

/** The bytes of a {@link Copier.mappable} buffer, which is then destroyed. */
export async function takeBytes(buffer: GPUBuffer): Promise<Uint8Array> {
  try {
    await buffer.mapAsync(MAP_MODE_READ);
    return new Uint8Array(buffer.getMappedRange().slice(0));
  } finally {
    buffer.destroy();
  }
}
