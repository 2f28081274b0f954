// Reads a command's file, and adds what the project file says to the flags or to the launch.

import { dirname, join } from "node:path";
import { CL, CLError, decodeSource, type Diagnostic } from "clscope";
import { projectSettings, type BuildSettings, type ProjectSettings } from "clscope/config";
import { applyEdits, createScanner, modify, parse } from "jsonc-parser";
import type { Outcome } from "./command.js";
import type { Flags } from "./flags.js";
import { SOURCE_NAME, readInput } from "./input.js";
import { rendered } from "./text.js";

/** A command's file, and its flags with the project's settings. */
export interface Input extends Pick<ProjectSettings, "blame"> {
  path: string;
  file: Uint8Array;
  flags: Flags;
  /** Whether the file is JSON and no source. */
  isLaunch: boolean;
  /** `error`, or one that points at the project file if that is its cause. */
  blamed: (error: unknown) => unknown;
  /** The project file's warnings. */
  warnings: Diagnostic[];
}

function checked(settings: ProjectSettings): ProjectSettings {
  const { diagnostics } = settings;
  if (!diagnostics.some(({ severity }) => severity === "error")) return settings;
  throw new CLError(CL.INVALID_VALUE, "the project file has errors", diagnostics);
}

/** Whether a file is JSON and no source: by its name, and else by what follows any comments. */
export function isJson(path: string, text: string): boolean {
  const scanner = createScanner(text, true);
  scanner.scan();
  return !SOURCE_NAME.test(path) && (/\.jsonc?$/i.test(path) || text[scanner.getTokenOffset()] === "{");
}

async function jsonText(path: string, file: Uint8Array, flags: Flags): Promise<string | undefined> {
  if (flags.language || SOURCE_NAME.test(path)) return undefined;
  const text = await decodeSource(file).catch(() => "");
  return isJson(path, text) ? text : undefined;
}

/**
 * A launch that names a `file` takes that file's settings, and its own win. Any other takes only the device: it holds its
 * source, as a captured one does, and a project's macros would change its results. The core refuses a misshapen one.
 */
function forLaunch(text: string, path: string, device?: string): [ProjectSettings, edited?: string] {
  const base = dirname(path);
  // A launch of many megabytes is not parsed twice without need.
  const launch = ((text.includes('"file"') && parse(text)) || {}) as BuildSettings & Record<string, unknown>;
  const { file, options = "", language } = launch;
  if (typeof file !== "string" || typeof options !== "string") return [projectSettings(path, { device, base })];
  const settings = projectSettings(join(base, file), { device, language, options, base });
  if (!settings.projectFile) return [settings];
  for (const key of ["options", "language"] as const) {
    if (settings[key] !== launch[key]) text = applyEdits(text, modify(text, [key], settings[key], {}));
  }
  return [settings, text];
}

/** Gives `work` the file at `path`. If it fails for a setting of the project's, the error points at that. */
export async function withInput<Result>(
  path: string,
  flags: Flags,
  work: (input: Input) => Promise<Result>,
): Promise<Result> {
  const file = await readInput(path);
  const json = await jsonText(path, file, flags);
  const [settings, edited] =
    json === undefined ? [projectSettings(path, { ...flags, base: "." })] : forLaunch(json, path, flags.device);
  const { device, language, options, diagnostics: warnings, blame } = checked(settings);
  function blamed(error: unknown): unknown {
    const cause = blame(error);
    return cause ? new CLError((error as CLError).code, "the project file has errors", [cause]) : error;
  }
  const input: Input = {
    path,
    file: edited === undefined ? file : Buffer.from(edited),
    flags: json === undefined ? { ...flags, device, language, options } : { ...flags, device },
    isLaunch: json !== undefined,
    warnings,
    blame,
    blamed,
  };
  return work(input).catch((error: unknown) => {
    throw blamed(error);
  });
}

/** A command's `execute`, for one that reads a single file. */
export const onInput =
  (execute: (input: Input) => Promise<Outcome>) =>
  (flags: Flags, path: string): Promise<Outcome> =>
    withInput(path, flags, async (input) => {
      const outcome = await execute(input);
      return { ...outcome, remarks: [...rendered(input.warnings), ...(outcome.remarks ?? [])] };
    });

/** The device of a command that has no file: `--device`, or else that of the working directory's project. */
export const deviceHere = ({ device }: Flags): string | undefined =>
  device ?? checked(projectSettings("-", { base: "." })).device;
