// A kernel as the run time knows it, and the state of one call.
//
// Each parameter, type and binding names the function that handles it, so a bundle keeps only those that it needs.

import type { ImageField } from "../bindings/data.js";
import type { CallOptions } from "./types.js";

export type Triple = [number, number, number];

export interface Description {
  name: string;
  parameters: Parameter[];
  /** The keys of the arguments' object. */
  keys: string[];
  requiredSize?: Triple;
  sizeHint?: Triple;
  /** The most work-items in a group whose size the caller leaves to us, and in any group. */
  usualItems: number;
  mostItems?: number;
  isWgsl?: true;
  comparesPointers?: true;
  shader: Shader;
  /** For arguments that overlap. */
  overlapping?: Shader;
  /** For devices that lack a feature of `shader`. */
  portable?: Shader;
}

/** Writes a value of one type at `at`. `path` names the value in errors. */
export type Pack<Own> = (layout: Own, value: unknown, view: DataView, at: number, path: string) => void;

export interface Layout {
  pack: Pack<never>;
  /** An open-ended array counts as empty. */
  size: number;
}

/** `name` is its key in the arguments, or the path from there to a pointer in a struct. */
export interface Parameter {
  name: string;
  read: (parameter: never, given: unknown, call: Call) => Argument;
}

/** The bytes of a buffer or an image. */
export interface Region {
  name: string;
  buffer: GPUBuffer;
  offset: number;
  size: number;
  written?: true;
  /** The caller's buffer, array or texture, and where the bytes start in that. Two regions overlap only if it is one. */
  owner: object;
  ownerOffset: number;
  isImage?: true;
}

/** What a shader's uniforms and constants can ask of an argument. `start` is where it lies in its binding. */
export type Facts = Partial<Record<ImageField | "size" | "start", number>>;

export interface Argument extends Facts {
  bytes?: Uint8Array;
  region?: Region;
  resource?: GPUBindingResource;
}

/** The work-items of one dispatch. */
export interface Range {
  local: Triple;
  offset: Triple;
  /** Those of the whole call. */
  groups: Triple;
  dimensions: [number];
  firstGroup: Triple;
  firstItem: Triple;
}

/** Where a number comes from: a fact of an argument, or one dimension of the range. */
export type Source = [argument: number, fact: keyof Facts | "bytes"] | [vector: keyof Range, dimension: number];

export interface Binding {
  /** The group and the binding. */
  at: [number, number];
  /** Called once for a call. A function that it gives is called for each dispatch. */
  bind: (binding: never, call: Call) => GPUBindingResource | ((range: Range) => GPUBindingResource);
}

export interface Shader {
  /** A function, so that texts can be built from each other and still be dropped when unused. */
  code: () => string;
  /** The text for a call of several dispatches, and the binding that it adds. Absent if `code` serves those too. */
  split?: { code?: () => string; binding: Binding };
  entryPoint: string;
  features?: string[];
  constants?: Record<string, number | Source>;
  bindings: Binding[];
}

export interface Call {
  device: GPUDevice;
  encoder: GPUCommandEncoder;
  options: CallOptions;
  range: Range;
  args: Argument[];
  /** The most groups that one dispatch may have. */
  mostGroups: number;
  /** Destroyed once the call is submitted, and its results have come back. */
  temporaries: { destroy(): void }[];
  /** Commands for after the dispatches. The last added is recorded first. */
  afterwards: (() => void)[];
  /** What is left to do once the call is submitted. */
  results: (() => Promise<void>)[];
  /** A buffer of at least `size` bytes that `key` keeps between calls. Only commands of `encoder` may fill it. */
  workBuffer(key: object, size: number, contents?: () => ArrayBufferView): GPUBuffer;
}
