// `clscope launch`, and the launch that `run` and `check` use when they are given a source.

import { decodeSource, suggestLaunch, type SuggestOptions, type SuggestedLaunch } from "clscope";
import type { Command } from "../command.js";
import { usageError } from "../failure.js";
import { SOURCE_FLAGS, sourceOptions, type FlagName, type Flags } from "../flags.js";
import { readInput } from "../input.js";
import { toJson } from "../json.js";
import { section, table } from "../text.js";

/** The flags that shape a suggestion. */
export const SUGGEST_FLAGS: FlagName[] = [...SOURCE_FLAGS, "global"];

/** The longest value that people are shown whole. */
const SHOWN_CHARACTERS = 80;

async function looksLikeSource(path: string, file: Uint8Array): Promise<boolean> {
  if (/\.(cl|wgsl|wesl)$/i.test(path)) return true;
  if (/\.jsonc?$/i.test(path)) return false;
  const text = await decodeSource(file).catch(() => "");
  const start = text.matchAll(/\/\/.*|\/\*[^]*?\*\/|\S/g);
  for (const [token] of start) if (token.length === 1) return token !== "{" && /kernel|@compute/i.test(text);
  return false;
}

/** Whether a file is a program and not a launch: by its name, and else by its text. */
export async function isSource(path: string, file: Uint8Array, flags: Flags): Promise<boolean> {
  if (flags.language || (await looksLikeSource(path, file))) return true;
  const { kernel, global, local, localArg, options } = flags;
  if ([kernel, global, local, localArg, options].every((value) => value === undefined)) return false;
  throw usageError(`${path} is a launch, which states its own kernel, sizes and options; those flags are for a source`);
}

/** `args` are the arguments that the user has given. */
export function launchOfSource(
  file: Uint8Array,
  path: string,
  flags: Flags,
  args?: SuggestOptions["args"],
): Promise<SuggestedLaunch> {
  return suggestLaunch(file, { ...sourceOptions(flags, path), device: flags.device, global: flags.global, args });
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
  async execute(flags, path) {
    const launch = await launchOfSource(await readInput(path), path, flags);
    const remarks = launch.needs?.map(({ field, message }) => `clscope: \`${field}\` needs you: ${message}`);
    return { text: () => toJson(launch), remarks };
  },
};
