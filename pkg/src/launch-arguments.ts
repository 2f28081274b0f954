// The arguments of a launch. These types are not generated, because JavaScript may give typed arrays and bigints where
// `src/launch/argument.rs` reads JSON. `objects/encode.ts` converts the one to the other.

import type { SamplerSettings, ScalarType } from "./bindings/data.js";

/** A number in a launch. What JSON has no number for is a string: a 64-bit integer in decimal, `"NaN"`, `"Infinity"` or `"-Infinity"`. */
export type LaunchNumber = number | bigint | string;

/** The arrays in which a launch's results come. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** What a buffer or image holds at the start: `data`, or a `fill`. */
export interface Contents {
  /** A typed array is converted number by number. An `ArrayBuffer` or `DataView` is taken as bytes. */
  data?: readonly LaunchNumber[] | ArrayBufferView | ArrayBuffer;
  /** The default is `"zero"`. `"iota"` counts from 0. */
  fill?: "zero" | "iota" | "random" | number | bigint;
  /** For `"random"`. The default is the position among the launch's buffers and images. */
  seed?: number;
  /** For `"random"`: the least number, and the first that is too large. */
  range?: readonly [LaunchNumber, LaunchNumber];
}

/** A new buffer, for a pointer to `global` or `constant` memory. The result has its final contents. */
export interface BufferArgument extends Contents {
  /** The type of its elements. A buffer of vectors lists their lanes, and a buffer of structs their bytes. */
  buffer: ScalarType;
  /** In elements. `data` makes it optional. */
  length?: number;
}

/** A new image. The result has its final contents. */
export interface ImageArgument extends Contents {
  image: "1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d";
  /** In pixels; the number of layers comes last. */
  size: readonly number[];
  /** A channel order such as `"R"`. The default is `"RGBA"`. */
  order?: string;
  /** A channel type such as `"UNORM_INT8"`. The default is `"FLOAT"`. Contents are the stored channels. */
  type?: string;
}

/** A value for a `sampler_t` argument. */
export interface SamplerArgument {
  sampler: SamplerSettings;
}

/**
 * One argument of a kernel: a buffer, an image, a sampler, or one of these forms:
 * - `scalar`: a scalar or vector of a type such as `float4`. One number fills every lane.
 * - `bytes`: any value that is passed by value, such as a struct, in hexadecimal.
 * - `local`: the size in bytes of a `local` argument.
 * - `sameAs`: the buffer or image of the earlier argument with this index.
 * - `use`: the entry of the launch's `buffers` with this name.
 * - `null`: a null pointer.
 * - `default`: a value that suits the argument's type and the range, which `suggestArguments` shows.
 */
export type LaunchArgument =
  | BufferArgument
  | ImageArgument
  | SamplerArgument
  | { scalar: string; value: LaunchNumber | ArrayLike<LaunchNumber> }
  | { bytes: string }
  | { local: number }
  | { sameAs: number }
  | { use: string }
  | { null: true }
  | { default: true };
