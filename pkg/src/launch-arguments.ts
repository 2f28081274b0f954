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

/** Bytes as the kernel lays them out, in a form that JSON can hold. It stands wherever an `ArrayBuffer` may. */
export interface Base64 {
  base64: string;
}

/** What a buffer or image holds at the start: `data`, or a `fill`. */
export interface Contents {
  /** A typed array is converted number by number. An `ArrayBuffer` or `DataView` is taken as bytes. */
  data?: readonly LaunchNumber[] | ArrayBufferView | ArrayBuffer | Base64;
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
  /** Mip levels, for a WGSL texture. The contents have them all, largest first, and the result has the first. */
  levels?: number;
}

/** A CUDA texture or surface object, for a 64-bit integer. Its texels are its contents, or the buffer that it `use`s. */
export interface TextureArgument extends Contents {
  /** The type of a stored texel, such as `"float"` or `"uchar4"`. */
  texture: string;
  /** In texels; the number of layers comes last. */
  size: readonly number[];
  use?: string;
  /** The bytes before the first texel, in the buffer that it uses. */
  offset?: number;
  /** The bytes from one row to the next. By default rows have no gaps. */
  pitch?: number;
  /** For all axes, or for each. The default is `"clamp"`. */
  addressing?: TextureAddressing | readonly TextureAddressing[];
  filter?: "point" | "linear";
  /** Whether coordinates run from 0 to 1. */
  normalized?: boolean;
  /** `"normalized"` gives integers as floats, from 0 or -1 to 1. */
  readMode?: "element" | "normalized";
  border?: readonly [number, number, number, number];
}

/** What a CUDA texture gives for coordinates outside it. */
export type TextureAddressing = "clamp" | "border" | "wrap" | "mirror";

/** A value for a `sampler_t` argument. */
export interface SamplerArgument {
  sampler: SamplerSettings;
}

/**
 * One argument of a kernel: a buffer, an image, a sampler, a texture object, or one of these forms:
 * - `scalar`: a scalar or vector of a type such as `float4`. One number fills every lane.
 * - `bytes`: any value that is passed by value, such as a struct, in hexadecimal.
 * - `local`: the size in bytes of a `local` argument.
 * - `sameAs`: the buffer or image of the argument with this name or index.
 * - `use`: the entry of the launch's `buffers` with this name. A CUDA pointer may start `offset` bytes into it. In
 *   OpenCL C, a `size` makes it a sub-buffer.
 * - `null`: a null pointer.
 * - `value`: anything that could be given under the parameter's name, such as a struct with pointers.
 */
export type LaunchArgument =
  | BufferArgument
  | ImageArgument
  | SamplerArgument
  | TextureArgument
  | { scalar: string; value: LaunchNumber | ArrayLike<LaunchNumber> }
  | { bytes: string }
  | { local: number }
  | { sameAs: number | string }
  | { use: string; offset?: number; size?: number }
  | { null: true }
  | { value: LaunchValue };

/**
 * A value of the kernel's own type. A vector is an array, a matrix an array of columns, and a struct an object. A typed
 * array is converted number by number, and an `ArrayBuffer` is taken as bytes. Where CUDA has a pointer, it is what a
 * pointer argument takes.
 */
export type LaunchValue =
  | LaunchNumber
  | boolean
  | null
  | ArrayBufferView
  | ArrayBuffer
  | Base64
  | readonly LaunchValue[]
  | ArrayDescription
  | { readonly [field: string]: LaunchValue };

/** A buffer, or an array within a struct, whose type comes from the kernel. */
export interface ArrayDescription extends Pick<Contents, "seed" | "range"> {
  /** The number of the kernel's elements: of vectors or structs, not of the numbers in them. */
  length?: number;
  /** Its elements, or all their numbers in one list. */
  data?: LaunchValue;
  /** The axes of `data` as NumPy orders them. The last tell how many numbers each element has. */
  shape?: readonly number[];
  /** `"zero"`, `"iota"`, `"random"`, one number for all numbers, or one value for all elements. */
  fill?: LaunchValue;
  /** For structs: the contents of single fields, across all elements. The other fields follow `fill`. */
  fields?: { readonly [field: string]: LaunchValue };
}

/** An image whose kind comes from the kernel. `shape`, as `[height, width, channels]`, may stand for `size` and `order`. */
export interface ImageDescription extends Partial<ImageArgument> {
  shape?: readonly number[];
}

/** An argument under its parameter's name: a value of the kernel's type, or any form that a list takes. */
export type NamedArgument = LaunchValue | LaunchArgument | ImageDescription | SamplerSettings;

/** A value in a result that has structs. A 64-bit integer is a `bigint`. */
export type ResultValue = number | bigint | boolean | ResultValue[] | { [field: string]: ResultValue };

/** What a buffer or image that was given by name holds after a launch. */
export interface NamedContents {
  /** The numbers without padding, or for structs an array of objects. A WGSL variable that is one struct is one object. */
  data: TypedArray | Record<string, ResultValue>[] | Record<string, ResultValue>;
  /** The axes of a typed array as NumPy orders them, if it has more than one. */
  shape?: number[];
}
