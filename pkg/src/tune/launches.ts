// Launches with `tune`: from a T1 file, from a kernel's source, and back to a plain launch.

import type { Candidate } from "../bindings/data.js";
import type { NamedLaunch, TunableLaunch } from "../derived-types.js";
import { toBytes, type ReadFile, type Source } from "../files.js";
import { decodeSource } from "../inspect.js";
import { decodeLaunch, encodeLaunch, isBytes } from "../objects/encode.js";
import { afterEvents } from "../turns.js";
import type { SuggestedLaunch } from "../suggest.js";
import { loadFullInspector, withCudaCompiler } from "../wasm/modules.js";
import { openTarget, readerOf } from "./target.js";
import type { DeviceChoice } from "../device.js";

/** Whether a launch, as text or as an object, is really a T1 file. */
export async function isT1(launch: unknown): Promise<boolean> {
  if (typeof launch !== "string" && !isBytes(launch)) return "KernelSpecification" in Object(launch);
  return /"KernelSpecification"\s*:/.test(await decodeSource(launch).catch(() => ""));
}

/** Reads a tuning problem in Kernel Tuner's T1 format. The launch's `file` is relative to the T1 file. */
export async function importT1(file: Source | object, options: { readFile?: ReadFile } = {}): Promise<TunableLaunch> {
  const [{ wasm }, read] = await Promise.all([loadFullInspector(), readerOf(options.readFile)]);
  const text = typeof file === "string" || isBytes(file) ? file : JSON.stringify(file);
  return JSON.parse(wasm.import_t1(toBytes(text), read)) as TunableLaunch;
}

/**
 * The plain launch for one candidate. Its sizes are numbers, and its `options` or its source have the values. A
 * parameter that is left out has the baseline's value.
 */
export async function configure(
  launch: TunableLaunch | Source,
  parameters: Candidate["parameters"] = {},
  options: { readFile?: ReadFile } = {},
): Promise<NamedLaunch> {
  const [{ wasm }, read] = await Promise.all([loadFullInspector(), readerOf(options.readFile)]);
  const { json, arrays } = encodeLaunch((await isT1(launch)) ? await importT1(launch, options) : launch, undefined);
  return decodeLaunch(wasm.configure_launch(json, parameters, read), arrays) as NamedLaunch;
}

/** What `suggestTuning` gives. */
export interface SuggestedTuning {
  /** Absent if the kernel has nothing to vary. */
  launch?: TunableLaunch;
  /** For each macro, constant or size that is not varied, a sentence that says why. */
  notes: string[];
}

/**
 * Adds `tune` to a suggested launch: those of the program's macros, constants, overrides and template arguments that
 * leave its result as it is, and its local size. The sizes that depend on them become expressions.
 */
export async function suggestTuning(
  launch: SuggestedLaunch,
  options: { device?: DeviceChoice; readFile?: ReadFile } = {},
): Promise<SuggestedTuning> {
  const [{ runtime, settings }, read] = await Promise.all([openTarget(options.device), readerOf(options.readFile)]);
  const { json, arrays } = encodeLaunch(launch, undefined);
  const proposal = await withCudaCompiler(() => runtime.wasm.start_proposal(json, settings, read));
  do await new Promise<void>(afterEvents);
  while (!(await withCudaCompiler(() => runtime.wasm.advance_proposal(proposal))));
  const { launch: text, notes } = runtime.wasm.finish_proposal(proposal);
  return { launch: text ? (decodeLaunch(text, arrays) as TunableLaunch) : undefined, notes };
}
