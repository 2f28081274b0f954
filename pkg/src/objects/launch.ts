// The launch format and its results. `docs/launches.md` describes them, and `src/launch` reads them.

import type { Diagnostic, Position, Severity } from "../report.js";
import type { Trace } from "../trace.js";

export type ScalarType =
  "char" | "uchar" | "short" | "ushort" | "int" | "uint" | "long" | "ulong" | "half" | "float" | "double";

/** A string is a decimal integer, `"NaN"`, `"Infinity"` or `"-Infinity"`. */
export type LaunchNumber = number | bigint | string;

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

export interface BufferArgument extends Contents {
  buffer: ScalarType;
  /** In elements. `data` makes it optional. */
  length?: number;
}

export interface ImageArgument extends Contents {
  image: "1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d";
  /** In pixels; the number of layers comes last. */
  size: readonly number[];
  /** A channel order such as `"R"`. The default is `"RGBA"`. */
  order?: string;
  /** A channel type such as `"UNORM_INT8"`. The default is `"FLOAT"`. Contents are the stored channels. */
  type?: string;
}

export interface SamplerArgument {
  sampler: {
    normalized?: boolean;
    /** The default is `"clamp-to-edge"`. */
    addressing?: "none" | "clamp-to-edge" | "clamp" | "repeat" | "mirrored-repeat";
    filter?: "nearest" | "linear";
  };
}

export type LaunchArgument =
  | BufferArgument
  | ImageArgument
  | SamplerArgument
  | { scalar: string; value: LaunchNumber | ArrayLike<LaunchNumber> }
  | { bytes: string }
  | { local: number }
  | { sameAs: number }
  | { use: string }
  | { null: true };

export interface LaunchStep {
  /** Optional if the program has one kernel. */
  kernel?: string;
  global: number[];
  local?: number[];
  offset?: number[];
  args?: LaunchArgument[];
  /** How many times to run it. With 0 the result holds the inputs. */
  repeat?: number;
}

/** It has `steps`, or the fields of its only step. */
export interface Launch extends Partial<LaunchStep> {
  version?: 1;
  source?: string;
  /** A path that stands for `source`. */
  file?: string;
  /** The name of `source` in diagnostics. */
  fileName?: string;
  language?: "opencl" | "wgsl";
  options?: string;
  includes?: Record<string, string>;
  /** The values of WGSL's `override`s, by name or `@id`. */
  overrides?: Record<string, number | boolean>;
  /** Buffers and images that arguments name in `use`. */
  buffers?: Record<string, BufferArgument | ImageArgument>;
  steps?: LaunchStep[];
}

export interface LaunchResult {
  version: 1;
  device: { id: string; name: string };
  /** `null` for an argument that is no `buffer` or `image`. `half`s come in a `Float32Array`. */
  args: ({ data: TypedArray } | null)[];
  /** Present if the launch has `buffers`. */
  buffers?: Record<string, { data: TypedArray }>;
  printf: string;
  /** The time in all dispatches. */
  kernelMs: number;
  /** How many times `kernelMs` adds up, if a long dispatch ran in slices. */
  slices?: number;
  /** The warnings and notes of the build, the arguments and the run. */
  diagnostics: Diagnostic[];
}

export interface CheckResult extends LaunchResult {
  findings: Finding[];
  /** Of the last dispatch. */
  trace: Trace;
  /** Why the launch ended early, if a fault kept it from going on. */
  stopped?: string;
}

/** A work-item, by its global id, at a place in the source. */
export interface FindingSite extends Position {
  workItem: [number, number, number];
  message: string;
}

export type FindingKind =
  | "out-of-bounds"
  | "data-race"
  | "barrier-divergence"
  | "uninitialized"
  | "misaligned"
  | "async-copy"
  | "undefined-behaviour"
  | "bank-conflict"
  | "uncoalesced";

/** A fault or a lesson that the simulator found. */
export interface Finding extends FindingSite {
  kind: FindingKind;
  severity: Severity;
  kernel: string;
  /** How often it happened at this place. */
  count: number;
  /** The other side of a race, or the barrier where the rest of a group waits. */
  related: FindingSite[];
  /** As a compiler would print it, with excerpts of the source. */
  rendered: string;
}
