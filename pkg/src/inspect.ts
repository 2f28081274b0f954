// What a driver would say of a kernel. Nothing here runs the user's code.

import type { Builtin, Comparison, QueryDescription, Report, ReportOptions } from "./bindings/data.js";
import type { small } from "./bindings/exports.js";
import { withDevice, type DeviceChoice } from "./device.js";
import { includeReader, toBytes, type ReadFile, type Source } from "./files.js";
import { findLiveDevice } from "./gpu/live.js";
import type { Core, SmallExports } from "./wasm/core.js";
import { loadFullInspector, loadSmall } from "./wasm/modules.js";

/** The options of `inspect`: the device, where headers come from, and all of {@link ReportOptions}. */
export interface InspectOptions extends ReportOptions {
  /** By default `webgpu` where there is an adapter, and otherwise `webgpu-baseline`. */
  device?: DeviceChoice;
  /** Headers, by path. */
  includes?: Record<string, Source>;
  /** Asked for headers that are not in `includes`. */
  readFile?: ReadFile;
  /** Rejects the call with the signal's reason, unless the work has begun. */
  signal?: AbortSignal;
}

/** @internal The first three arguments of the core's `inspect`, `compare` and `emit`. */
export function request(source: Source, options: InspectOptions): [Uint8Array, ReportOptions, small.ReadHeader] {
  const data = { ...options, device: undefined, includes: undefined, readFile: undefined, signal: undefined };
  return [toBytes(source), data, includeReader(options.includes, options.readFile)];
}

/** Tries `call` on the small module, which gives nothing for a file that only the full module reads. */
async function onEitherModule<Result>(
  core: Core<SmallExports>,
  signal: AbortSignal | undefined,
  call: (wasm: SmallExports) => Result | undefined,
): Promise<Result> {
  const result = call(core.wasm);
  if (result !== undefined) return result;
  const full = await loadFullInspector();
  signal?.throwIfAborted();
  return call(full.wasm)!;
}

/**
 * Reports on the kernels of OpenCL C, WGSL or a vendor compiler's output. A source with errors gives a report with
 * diagnostics; only a bad device or option rejects.
 */
export async function inspect(source: Source, options: InspectOptions = {}): Promise<Report> {
  const [core, device] = await withDevice(options.device);
  options.signal?.throwIfAborted();
  const args = request(source, options);
  return onEitherModule(core, options.signal, (wasm) => wasm.inspect(...args, device));
}

/** Inspects one source on the live device, if there is one, and on every model. */
export async function compare(source: Source, options: Omit<InspectOptions, "device"> = {}): Promise<Comparison> {
  const [core, live] = await Promise.all([loadSmall(), findLiveDevice()]);
  options.signal?.throwIfAborted();
  const args = request(source, options);
  return onEitherModule(core, options.signal, (wasm) => wasm.compare(...args, live?.facts));
}

/** Explains each query that a report can hold. */
export async function describeQueries(): Promise<QueryDescription[]> {
  return (await loadSmall()).wasm.describe_queries();
}

/** Lists OpenCL C's built-in functions, for an editor's completion. */
export async function builtins(): Promise<Builtin[]> {
  return (await loadSmall()).wasm.builtins();
}

/** The text of a file, decoded as the compiler would. A binary file rejects. */
export async function decodeSource(bytes: Source): Promise<string> {
  return (await loadSmall()).wasm.decode_source(toBytes(bytes));
}
