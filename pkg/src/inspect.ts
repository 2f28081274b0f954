// What a driver would say of a kernel. Nothing here runs the user's code.

import { resolveDevice, type DeviceChoice } from "./device.js";
import { includeReader, toBytes, type ReadFile, type Source } from "./files.js";
import { findLiveDevice } from "./gpu/live.js";
import type { Comparison, QueryDescription, Report } from "./report.js";
import type { Core } from "./wasm/core.js";
import { loadFullInspector, loadSmall } from "./wasm/modules.js";

export interface InspectOptions {
  /** By default `webgpu` where there is an adapter, and otherwise `webgpu-baseline`. */
  device?: DeviceChoice;
  /** By default, every kernel. */
  kernel?: string;
  /** Build options, as for `clBuildProgram`. */
  options?: string;
  /** The work-group's size. By default the kernel's required size, else its hint, else the device's usual one. */
  local?: number[];
  /** The bytes of each `__local` argument, by index. */
  localArgs?: Record<number, number>;
  /** Headers, by path. */
  includes?: Record<string, Source>;
  /** Asked for headers that are not in `includes`. */
  readFile?: ReadFile;
  /** What diagnostics call the source. Its folder is searched for headers. */
  fileName?: string;
  /** By default it follows from the name and the text. */
  language?: "opencl" | "wgsl";
  /** Register counts to use in place of the estimate. */
  registers?: { vector: number; scalar?: number };
  /** One of the device's sub-group sizes, such as 64 for wave64. */
  subGroupSize?: number;
  /** The output of `ptxas -v`, or clang's remarks or listing, whose figures replace the estimate. */
  ptxasLog?: string;
  signal?: AbortSignal;
}

/** A built-in function of OpenCL C. */
export interface Builtin {
  name: string;
  /** As the specification writes them, such as `gentype fmin(gentype, sgentype)`. */
  signatures: string[];
}

/** @internal The arguments that `inspect`, `compare` and `emit` of the core start with. */
export function request(source: Source, options: InspectOptions): unknown[] {
  const data = { ...options, device: undefined, includes: undefined, readFile: undefined, signal: undefined };
  return [toBytes(source), data, includeReader(options.includes, options.readFile)];
}

/** The small module gives nothing for a file that only the full one reads. */
async function callEither<Result>(small: Core, name: string, args: unknown[], signal?: AbortSignal): Promise<Result> {
  const result = small.call<Result | undefined>(name, ...args);
  if (result !== undefined) return result;
  const full = await loadFullInspector();
  signal?.throwIfAborted();
  return full.call(name, ...args);
}

/**
 * Reports on the kernels of OpenCL C, WGSL or a vendor compiler's output. A source with errors gives a report with
 * diagnostics; only a bad device or option rejects.
 */
export async function inspect(source: Source, options: InspectOptions = {}): Promise<Report> {
  const [core, device] = await Promise.all([loadSmall(), resolveDevice(options.device, "webgpu-baseline")]);
  options.signal?.throwIfAborted();
  return callEither(core, "inspect", [...request(source, options), device], options.signal);
}

/** Inspects one source on the live device, if there is one, and on every model. */
export async function compare(source: Source, options: Omit<InspectOptions, "device"> = {}): Promise<Comparison> {
  const [core, live] = await Promise.all([loadSmall(), findLiveDevice()]);
  options.signal?.throwIfAborted();
  return callEither(core, "compare", [...request(source, options), live?.facts], options.signal);
}

/** Explains each query that a report can hold. */
export async function describeQueries(): Promise<QueryDescription[]> {
  return (await loadSmall()).call("describe_queries");
}

/** Lists OpenCL C's built-in functions, for an editor's completion. */
export async function builtins(): Promise<Builtin[]> {
  return (await loadSmall()).call("builtins");
}

/** The text of a file, decoded as the compiler would. A binary file rejects, with what it seems to be. */
export async function decodeSource(bytes: Source): Promise<string> {
  return (await loadSmall()).call("decode_source", toBytes(bytes));
}
