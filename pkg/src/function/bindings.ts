// The bindings that the run time fills itself.

import { need, product, upload } from "./buffers.js";
import type { Binding, Call, Range, Source } from "./description.js";

/** A call whose large private variables need more than this takes several dispatches. */
const MAX_SCRATCH_BYTES = 256 << 20;

export function valueOf([of, key]: Source, { args }: Call, range: Range): number | Uint8Array {
  return (typeof of === "number" ? args[of]![key as "size"] : range[of][key]) ?? 0;
}

export interface UniformsBinding extends Binding {
  size: number;
  /** Any other byte is zero. */
  fields: [offset: number, ...Source][];
}

export function bindUniforms({ size, fields }: UniformsBinding, call: Call): (range: Range) => GPUBufferBinding {
  return (range) => {
    const bytes = new Uint8Array(size);
    for (const [offset, ...source] of fields) {
      const value = valueOf(source, call, range);
      if (typeof value === "number") new DataView(bytes.buffer).setUint32(offset, value, true);
      else bytes.set(value, offset);
    }
    return { buffer: upload(call, bytes) };
  };
}

export interface ConstantsBinding extends Binding {
  words: number[];
}

export function bindConstants(binding: ConstantsBinding, call: Call): GPUBufferBinding {
  return { buffer: call.workBuffer(binding, 4 * binding.words.length, () => Uint32Array.from(binding.words)) };
}

export interface ScratchBinding extends Binding {
  /** For each work-item of a dispatch. */
  bytes: number;
}

export function bindScratch(binding: ScratchBinding, call: Call): GPUBufferBinding {
  const { maxStorageBufferBindingSize, maxBufferSize } = call.device.limits;
  const limit = Math.min(MAX_SCRATCH_BYTES, maxStorageBufferBindingSize, maxBufferSize);
  const groupBytes = binding.bytes * product(call.range.local);
  need(groupBytes <= limit, `a group's private variables take ${groupBytes} bytes; use a smaller local size`);
  call.mostGroups = Math.min(Math.floor(limit / groupBytes), product(call.range.groups));
  const size = groupBytes * call.mostGroups;
  return { buffer: call.workBuffer(binding, size), size };
}

/** A texture or a sampler of WGSL. */
export interface HandleBinding extends Binding {
  argument: number;
}

export const bindHandle = ({ argument }: HandleBinding, { args }: Call): GPUBindingResource =>
  args[argument]!.resource!;
