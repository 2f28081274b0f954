// Answers an editor's questions. The language server and the playground's editor are both built on this.

import type { Answer, Ask, Question } from "./bindings/editor.js";
import { looksLikePath, resolveDevice, type DeviceChoice } from "./device.js";
import { exportProfile } from "./devices.js";
import { includeReader, type Source } from "./files.js";
import type { InspectOptions } from "./inspect.js";
import { loadEditor } from "./wasm/modules.js";

/** A main file, and how it is built. */
export interface MainFile extends Pick<InspectOptions, "device" | "language" | "options"> {
  fileName: string;
}

/** The options of {@link assist}. Those that `inspect` has too mean the same. */
export interface AssistOptions extends Partial<MainFile>, Pick<InspectOptions, "includes" | "readFile"> {
  /** Other main files, which references and renaming also search. They are read as headers are. */
  others?: MainFile[];
}

/** What {@link assist} gives for each thing that can be asked. */
export type AnswerTo<Asked extends Ask> = Extract<Answer, Record<Asked, unknown>>[Asked];

/** A file may be clinfo's output, which only another module reads. */
async function resolved(device: DeviceChoice | undefined): ReturnType<typeof resolveDevice> {
  const isFile = typeof device === "string" && looksLikePath(device);
  return resolveDevice(isFile ? await exportProfile(device) : device, "webgpu-baseline");
}

/**
 * Answers an editor's question about OpenCL C, CUDA or WGSL: what a name is, where it is declared and used, how to rename
 * it, or what could be typed. The source may be half written. Asking again about the same files costs little.
 */
export async function assist<Asked extends Ask>(
  source: Source,
  question: Question & { ask: Asked },
  options: AssistOptions = {},
): Promise<AnswerTo<Asked>> {
  const { fileName = "kernel", includes, readFile, others = [] } = options;
  const programs = [{ ...options, fileName }, ...others];
  const [core, ...devices] = await Promise.all([loadEditor(), ...programs.map(({ device }) => resolved(device))]);
  const builds = programs.map(({ fileName, language, options }) => ({ fileName, language, options }));
  const read = includeReader({ ...includes, [fileName]: source }, readFile);
  return (core.wasm.answer(question, builds, devices, read) as Record<Ask, unknown>)[question.ask] as AnswerTo<Asked>;
}
