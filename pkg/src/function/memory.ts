// Takes a buffer argument in each of its forms, and binds it: in place where WebGPU allows, and otherwise through a copy.

import {
  COPY_DST,
  COPY_SRC,
  STORAGE,
  UNIFORM,
  bytesOf,
  claimArray,
  isCount,
  need,
  readBack,
  roundUp,
  upload,
} from "./buffers.js";
import type { Argument, Binding, Call, Layout, Parameter, Region } from "./description.js";
import type { BufferPart } from "./types.js";
import { packed } from "./values.js";

/** A translated shader counts bytes in a signed 32-bit number. */
const MAX_BYTES = 2 ** 31 - 16;

/** An argument's place in a binding is a multiple of this. */
const PLACE_ALIGNMENT = 16;

export interface BufferParameter extends Parameter {
  written?: true;
  /** Its size is a multiple of this. */
  granule: number;
  leastSize?: number;
  /** The classes of typed array that hold its numbers. Absent if any will do. */
  arrays?: string[];
  /** For plain values, which only memory that is not written takes. */
  layout?: Layout;
  /** The bytes of a CUDA variable that is not given. */
  initial?: number[];
}

export function regionOfArray(name: string, array: ArrayBufferView, written: true | undefined, call: Call): Region {
  const { buffer: owner, byteOffset: ownerOffset, byteLength: size } = array;
  claimArray(call, name, array, written);
  // Copies move whole words, and the rest of the last may belong to another argument.
  const words = new Uint8Array(owner, ownerOffset, Math.min(roundUp(size, 4), owner.byteLength - ownerOffset));
  const buffer = upload(call, words);
  if (written) readBack(call, buffer, size, `the array \`${name}\``, (bytes) => bytesOf(array).set(bytes));
  return { name, buffer, offset: 0, size, written, owner, ownerOffset };
}

const isBuffer = (value: unknown): value is GPUBuffer => !!(value as GPUBuffer | undefined)?.mapAsync;

function regionOf(parameter: BufferParameter, given: unknown, call: Call): Region {
  const { name, written, arrays, layout } = parameter;
  const part = (isBuffer(given) ? { buffer: given } : given) as BufferPart | undefined;
  if (part && isBuffer(part.buffer)) {
    const { buffer, offset = 0, size = buffer.size - offset } = part;
    const fits = isCount(offset) && isCount(size) && offset + size <= buffer.size;
    need(fits && offset % 4 === 0, `\`${name}\` must lie within its buffer, at an offset that is a multiple of 4`);
    return { name, buffer, offset, size, written, owner: buffer, ownerOffset: offset };
  }
  const expected = `\`${name}\` must be a GPUBuffer or a ${arrays?.join(" or ") ?? "typed array"}`;
  if (!ArrayBuffer.isView(given)) {
    need(layout && given !== null && given !== undefined, expected);
    return regionOfArray(name, packed(layout, given, name), written, call);
  }
  need(given instanceof DataView || (arrays?.includes((given as Int8Array)[Symbol.toStringTag]) ?? true), expected);
  return regionOfArray(name, given, written, call);
}

export function readBuffer(parameter: BufferParameter, given: unknown, call: Call): Argument {
  const { name, granule, leastSize = 0, initial } = parameter;
  const contents = given === undefined && initial ? new DataView(Uint8Array.from(initial).buffer) : given;
  const region = regionOf(parameter, contents, call);
  const { size } = region;
  need(size % granule === 0, `\`${name}\` has ${size} bytes, and its elements need a multiple of ${granule}`);
  need(size >= leastSize && size <= MAX_BYTES, `\`${name}\` has ${size} bytes, not ${leastSize} to ${MAX_BYTES}`);
  return { region, size };
}

export const overlap = (a: Region, b: Region): boolean =>
  a.owner === b.owner && a.ownerOffset < b.ownerOffset + b.size && b.ownerOffset < a.ownerOffset + a.size;

export interface MemoryBinding extends Binding {
  arguments: number[];
  elementBytes: number;
  isUniform?: true;
  /** Whether arguments that overlap must do so in the binding too. */
  keepsOverlaps?: true;
}

/** Sets each argument's `start`, and gives the end of the last. */
function place(args: Argument[], keepsOverlaps: boolean | undefined): number {
  const placed: Argument[] = [];
  let end = 0;
  for (const owner of new Set(args.map(({ region }) => region!.owner))) {
    const own = args.filter(({ region }) => region!.owner === owner);
    for (const argument of own.sort((a, b) => a.region!.ownerOffset - b.region!.ownerOffset)) {
      const region = argument.region!;
      const other = keepsOverlaps && placed.find((it) => overlap(it.region!, region));
      const start = other ? other.start! + region.ownerOffset - other.region!.ownerOffset : end;
      need(start % PLACE_ALIGNMENT === 0, `\`${region.name}\` must be a multiple of 16 bytes from what it overlaps`);
      argument.start = start;
      end = Math.max(end, roundUp(start + region.size, PLACE_ALIGNMENT));
      placed.push(argument);
    }
  }
  return end || PLACE_ALIGNMENT;
}

/** Why a region cannot be bound where it is, if it cannot. */
function obstacle(
  region: Region,
  size: number,
  { isUniform }: MemoryBinding,
  { device, args }: Call,
): string | undefined {
  const { buffer, offset, written } = region;
  const alignment = device.limits[isUniform ? "minUniformBufferOffsetAlignment" : "minStorageBufferOffsetAlignment"];
  if (!(buffer.usage & (isUniform ? UNIFORM : STORAGE)))
    return `it lacks the usage ${isUniform ? "UNIFORM" : "STORAGE"}`;
  if (offset % alignment) return `its offset is no multiple of ${alignment}`;
  if (!size || offset + size > buffer.size) return "it ends within an element of the shader's array";
  // WebGPU lets no part of a buffer be read-only in a dispatch that writes another.
  if (!written && args.some((it) => it.region?.buffer === buffer && it.region.written))
    return "the kernel writes its buffer";
}

export function bindMemory(binding: MemoryBinding, call: Call): GPUBufferBinding {
  const args = binding.arguments.map((index) => call.args[index]!);
  const first = args[0]!.region!;
  const padded = roundUp(first.size, binding.elementBytes);
  const reason = args.length > 1 ? "it shares a binding" : obstacle(first, padded, binding, call);
  if (!reason) return { buffer: first.buffer, offset: first.offset, size: padded };

  const end = place(args, binding.keepsOverlaps);
  const copy = call.workBuffer(binding, end);
  for (const { region, start = 0 } of args) {
    const { name, buffer, offset, size, written } = region!;
    const usage = written ? COPY_SRC | COPY_DST : COPY_SRC;
    const usageNames = written ? "COPY_SRC and COPY_DST" : "COPY_SRC";
    need((buffer.usage & usage) === usage, `\`${name}\` needs ${usageNames} for a copy, since ${reason}`);
    call.encoder.copyBufferToBuffer(buffer, offset, copy, start, roundUp(size, 4));
    if (written)
      call.afterwards.push(() => call.encoder.copyBufferToBuffer(copy, start, buffer, offset, roundUp(size, 4)));
  }
  // WGSL's `arrayLength` reveals the size of a binding.
  return { buffer: copy, size: args.length > 1 ? end : padded || end };
}
