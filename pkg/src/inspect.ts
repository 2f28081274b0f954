// What a driver would say of a kernel. Nothing here runs the user's code.

import type { Builtin, Comparison, Language, QueryDescription, Report, ReportOptions } from "./bindings/data.js";
import type { small } from "./bindings/exports.js";
import { withDevice, type DeviceChoice } from "./device.js";
import { includeReader, toBytes, type ReadFile, type Source } from "./files.js";
import { findLiveDevice } from "./gpu/live.js";
import { loadInspector, loadSmall, withReader } from "./wasm/modules.js";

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

/** Chooses what to download, before the core can be asked. After a wrong guess, the full module reads the source. */
function likelyLanguage(source: Source, { language, fileName }: InspectOptions): Language {
  if (language) return language;
  const code = typeof source === "string" ? source : new TextDecoder().decode(toBytes(source).subarray(0, 1 << 20));
  if (/\.(cuh?|hip)$/i.test(fileName ?? "")) return "cuda";
  if (/\.w[ge]sl$/i.test(fileName ?? "") || /@compute\b|^fn \w+\(/m.test(code)) return "wgsl";
  return /\b__global__\b/.test(code) && !/\b(__kernel|kernel void)\b/.test(code) ? "cuda" : "opencl";
}

/**
 * Reports on the kernels of OpenCL C, WGSL, CUDA, HIP or a vendor compiler's output. A source with errors gives a report with
 * diagnostics; only a bad device or option rejects.
 */
export async function inspect(source: Source, options: InspectOptions = {}): Promise<Report> {
  const args = request(source, options);
  const choices = { language: likelyLanguage(source, options), signal: options.signal };
  return withDevice(options.device, (wasm, device) => wasm.inspect(...args, device), choices);
}

/** Inspects one source on the live device, if there is one, and on every model. */
export async function compare(source: Source, options: Omit<InspectOptions, "device"> = {}): Promise<Comparison> {
  const args = request(source, options);
  const [core, live] = await Promise.all([loadInspector(likelyLanguage(source, options)), findLiveDevice()]);
  return withReader(core, (wasm) => wasm.compare(...args, live?.facts), options.signal);
}

/** Explains each query that a report can hold. */
export async function describeQueries(): Promise<QueryDescription[]> {
  return (await loadInspector()).wasm.describe_queries();
}

/** Lists OpenCL C's built-in functions, for an editor's completion. */
export async function builtins(): Promise<Builtin[]> {
  return (await loadSmall()).wasm.builtins();
}

/** The text of a file, decoded as the compiler would. A binary file rejects. */
export async function decodeSource(bytes: Source): Promise<string> {
  const file = toBytes(bytes);
  const text = new TextDecoder().decode(file);
  // Nearly every file is plain UTF-8, and needs no module. Which one to download is only known from the text.
  const isPlain = !["\0", "\x1a", "\ufffd"].some((sign) => text.includes(sign));
  return isPlain ? text : (await loadInspector()).wasm.decode_source(file);
}
