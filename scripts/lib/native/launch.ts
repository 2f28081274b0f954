// The part of the launch format that a native driver is given. Every value of these types is also a clscope launch.

import type { TypedArray } from "clscope";

export const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
};

export type ElementName = keyof typeof ARRAYS;
export type Elements = TypedArray;

export interface SamplerSettings {
  normalized: boolean;
  addressing: "none" | "clamp-to-edge" | "clamp" | "repeat" | "mirrored-repeat";
  filter: "nearest" | "linear";
}

export type NativeArgument =
  | { buffer: ElementName; data: Elements }
  | { scalar: string; value: number | bigint | number[] }
  | { bytes: string }
  | { local: number }
  | { sameAs: number }
  | { null: true }
  | { image: "2d" | "3d"; size: number[]; order: "R" | "RGBA"; type: keyof typeof CHANNEL_TYPES; data: Elements }
  | { sampler: SamplerSettings };

export const CHANNEL_TYPES = { UNORM_INT8: 0x10d2, SIGNED_INT32: 0x10d9, UNSIGNED_INT32: 0x10dc, FLOAT: 0x10de };

export interface NativeLaunch {
  version: 1;
  source: string;
  fileName?: string;
  options?: string;
  kernel: string;
  global: number[];
  local?: number[];
  offset?: number[];
  args: NativeArgument[];
  repeat?: number;
  /** CUDA's template kernels, and its bytes of `extern __shared__`. */
  instantiate?: string[];
  shared?: number;
}

export interface NativeResult {
  /** The contents of each buffer and image afterwards. */
  args: ({ data: Elements } | null)[];
  /** From the enqueue until the kernel has finished, by the host's clock. */
  milliseconds: number;
  /** The time in all dispatches, by the device's clock. */
  kernelMs: number;
}

export function bytesOf(data: Elements): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}

export function elementsOf(element: ElementName, values: ArrayLike<number | bigint>): Elements {
  if (element === "long" || element === "ulong") return ARRAYS[element].from(Array.from(values, BigInt));
  return new ARRAYS[element](Array.from(values, Number));
}

export function byValue(argument: NativeArgument): ArrayBufferView | undefined {
  if ("bytes" in argument) return Buffer.from(argument.bytes, "hex");
  if (!("scalar" in argument)) return undefined;
  const lanes = Array.isArray(argument.value) ? argument.value : [argument.value];
  return elementsOf(argument.scalar.replace(/\d+$/, "") as ElementName, lanes.length === 3 ? [...lanes, 0] : lanes);
}

/** Calls `time` for `warmUpMs`, and then gives the mean of three more calls. */
export function warmTime(warmUpMs: number, time: () => number): number {
  const start = performance.now();
  while (performance.now() - start < warmUpMs) time();
  return (time() + time() + time()) / 3;
}
