// A kernel as standalone WGSL. `src/emit.rs` and `src/compiler/wgsl_out/shader.rs` write these shapes.

import { resolveDevice } from "./device.js";
import type { Source } from "./files.js";
import { request, type InspectOptions } from "./inspect.js";
import type { Diagnostic } from "./report.js";
import { loadFull } from "./wasm/modules.js";

export interface EmitResult {
  version: 1;
  /** The device whose limits and features the shader keeps to. */
  device: { id: string; name: string };
  wgsl: string;
  entryPoint: string;
  bindings: Bindings;
  /** Pipeline constants that `-D` set on a WGSL source. */
  constants: Record<string, number>;
  /** For each line of `wgsl`, the line of the main file that it comes from. */
  sourceLines: (number | null)[];
  /** Warnings and notes. */
  diagnostics: Diagnostic[];
}

/** All that it takes to run the shader without clscope. */
export interface Bindings {
  version: 1;
  /** With the overrides at their defaults, as is `workgroupBytes`. */
  workgroupSize: [number, number, number];
  workgroupBytes: number;
  /** The WebGPU features that the device needs. */
  features: string[];
  overrides: ShaderOverride[];
  /** The shader uses each one, so they suit `layout: "auto"`. An argument that it never touches is in none. */
  entries: BindingEntry[];
}

/** A size that the caller left out. */
export type ShaderOverride = { name: string; default: number } & (
  { kind: "localSize"; dimension: number } | { kind: "localBytes"; argument: number }
);

export type BindingEntry = {
  group: number;
  binding: number;
  name: string;
  access: "uniform" | "read-only-storage" | "storage";
} & BindingResource;

/** Each buffer's size must be a multiple of 16 bytes. `docs/webgpu.md` says how to fill each kind. */
export type BindingResource =
  | { kind: "buffer"; arguments: number[] }
  | { kind: "uniforms"; size: number; fields: UniformField[] }
  | { kind: "packed"; parts: { arguments: number[]; written: boolean }[] }
  | { kind: "scratch"; bytes: number }
  | { kind: "constants"; words: number[] }
  | { kind: "printf"; size: number; formats: string[] };

/** All but a by-value `argument` are one `u32`. */
export type UniformField = { name: string; offset: number; size: number } & (
  | { kind: "argument" | "bufferOffset" | "partStart"; argument: number }
  | { kind: "image"; argument: number; property: string }
  | { kind: "globalOffset" | "groupCount" | "groupOffset"; dimension: number }
  | { kind: "workDimensions" | "zero" }
);

/**
 * Translates one kernel for `device`, which by default is `webgpu` or else `webgpu-baseline`. A device that is not
 * WebGPU's stands for `webgpu-baseline`. It rejects with a `CLError` that holds the diagnostics.
 */
export async function emit(source: Source, options: InspectOptions = {}): Promise<EmitResult> {
  const [core, device] = await Promise.all([loadFull(), resolveDevice(options.device, "webgpu-baseline")]);
  options.signal?.throwIfAborted();
  return core.call("emit", ...request(source, options), device);
}
