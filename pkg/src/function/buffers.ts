// Making buffers and reading them back, and the checks that every part of the run time shares.

import type { Call } from "./description.js";

// GPUBufferUsage, which is not a global in Node.
const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const UNIFORM = 64;
export const STORAGE = 128;

export const roundUp = (number: number, multiple: number): number => Math.ceil(number / multiple) * multiple;

export const product = (numbers: readonly number[]): number => numbers.reduce((all, number) => all * number, 1);

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

export function need(condition: unknown, message: string): asserts condition {
  if (!condition) throw new TypeError(message);
}

export function needKnownKeys(given: unknown, known: string[], what: string): asserts given is Record<string, unknown> {
  need(given && typeof given === "object", `${what} must be an object`);
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  need(unknown === undefined, `${what} can have ${known.join(", ") || "no keys"}, and not \`${unknown}\``);
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** Its size is rounded up, so that it holds whole elements of any shader's array. */
export function createBuffer(device: GPUDevice, size: number, contents?: ArrayBufferView): GPUBuffer {
  const usage = STORAGE | UNIFORM | COPY_SRC | COPY_DST;
  const buffer = device.createBuffer({ size: roundUp(size || 1, 16), usage, mappedAtCreation: !!contents });
  if (contents) {
    new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
    buffer.unmap();
  }
  return buffer;
}

/** A buffer for this call alone, so that calls in one encoder keep their own values. */
export function upload(call: Call, contents: ArrayBufferView): GPUBuffer {
  const buffer = createBuffer(call.device, contents.byteLength, contents);
  call.temporaries.push(buffer);
  return buffer;
}

/** By their buffers, the arrays that calls have yet to fill. */
const awaited = new WeakMap<ArrayBufferLike, Set<ArrayBufferView>>();

/** Refuses an array that an earlier call has yet to fill, since this one would get its old contents. */
export function claimArray(call: Call, name: string, array: ArrayBufferView, written: true | undefined): void {
  const others = awaited.get(array.buffer) ?? new Set();
  const endOf = (view: ArrayBufferView): number => view.byteOffset + view.byteLength;
  for (const other of others) {
    const isApart = endOf(other) <= array.byteOffset || endOf(array) <= other.byteOffset;
    need(isApart, `an earlier call still writes \`${name}\`; await it, or use a GPUBuffer`);
  }
  if (!written) return;
  awaited.set(array.buffer, others);
  // The call's own arguments may overlap.
  call.afterwards.push(() => others.add(array));
  call.temporaries.push({ destroy: () => others.delete(array) });
}

/** Gives `take` the first `size` bytes of `source` as the kernel leaves them. `what` is for the error. */
export function readBack(
  call: Call,
  source: GPUBuffer,
  size: number,
  what: string,
  take: (bytes: Uint8Array) => void,
): void {
  need(!call.options.encoder, `${what} cannot come back from your encoder`);
  const buffer = call.device.createBuffer({ size: roundUp(size, 4), usage: MAP_READ | COPY_DST });
  call.temporaries.push(buffer);
  call.afterwards.push(() => call.encoder.copyBufferToBuffer(source, 0, buffer, 0, buffer.size));
  call.results.push(async () => {
    await buffer.mapAsync(MAP_READ);
    take(new Uint8Array(buffer.getMappedRange(), 0, size));
  });
}
