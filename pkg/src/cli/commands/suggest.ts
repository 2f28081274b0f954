// `clscope launch`, and the launch that `run` and `check` use when they are given a source.

import { decodeSource, readDataFiles, suggestLaunch, type LaunchWithData, type SuggestedLaunch } from "clscope";
import type { Command } from "../command.js";
import { argumentsOf } from "../data.js";
import { usageError } from "../failure.js";
import { SOURCE_FLAGS, sourceOptions, type FlagName, type Flags } from "../flags.js";
import { SOURCE_NAME } from "../input.js";
import { toJson } from "../json.js";
import { onInput } from "../project.js";
import { rendered, section, table } from "../text.js";

/** The flags that shape a suggestion. */
export const SUGGEST_FLAGS: FlagName[] = [...SOURCE_FLAGS, "global", "arg"];

/** The longest value that people are shown whole. */
const SHOWN_CHARACTERS = 80;

async function looksLikeSource(path: string, file: Uint8Array): Promise<boolean> {
  if (SOURCE_NAME.test(path)) return true;
  if (/\.jsonc?$/i.test(path)) return false;
  const text = await decodeSource(file).catch(() => "");
  const start = text.matchAll(/\/\/.*|\/\*[^]*?\*\/|\S/g);
  for (const [token] of start) if (token.length === 1) return token !== "{" && /kernel|@compute|__global__/i.test(text);
  return false;
}

/** Whether a file is a program and not a launch: by its name, and else by its text. */
export async function isSource(path: string, file: Uint8Array, flags: Flags): Promise<boolean> {
  if (flags.language || (await looksLikeSource(path, file))) return true;
  const { kernel, global, local, localArg, options } = flags;
  if ([kernel, global, local, localArg, options].every((value) => value === undefined)) return false;
  throw usageError(`${path} is a launch, which states its own kernel, sizes and options; those flags are for a source`);
}

/** The launch that is suggested around what `--arg` gives. `types` is only filled in for `--arg` and `--save`. */
export async function launchOfSource(
  file: Uint8Array,
  path: string,
  flags: Flags,
  elements?: number,
): Promise<LaunchWithData & { launch: SuggestedLaunch }> {
  const { device, global, arg = [], save } = flags;
  const { fileName, language, kernel, options, readFile, ...rest } = sourceOptions(flags, path);
  const program = { fileName, language, kernel, options };
  const given =
    arg.length || save
      ? await readDataFiles(
          { ...program, source: await decodeSource(file) },
          { device, readFile, args: argumentsOf(arg, ".") },
        )
      : undefined;
  const launch = await suggestLaunch(file, {
    ...program,
    ...rest,
    readFile,
    device,
    global,
    elements,
    args: given?.launch.args,
  });
  return { notes: [], types: {}, ...given, launch };
}

/** Each value that was guessed, for people. */
export function guessedText(launch: SuggestedLaunch): string {
  const rows = launch.guessed.map((path) => {
    const value = path.split(".").reduce<unknown>((outer, key) => (outer as Record<string, unknown>)[key], launch);
    const text = toJson(value).replace(/\s+/g, " ").replaceAll('"', "");
    return [path, text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text];
  });
  return section("Guessed (`clscope launch` prints the launch, to edit)", table(rows));
}

export const launchCommand: Command = {
  summary: "works out a launch for a kernel, and prints it as JSON",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "json"],
  execute: onInput(async ({ file, path, flags }) => {
    const { launch, notes } = await launchOfSource(file, path, flags);
    const needs = launch.needs?.map(({ field, message }) => `clscope: \`${field}\` needs you: ${message}`);
    return { text: () => toJson(launch), remarks: [...rendered(notes), ...(needs ?? [])] };
  }),
};
