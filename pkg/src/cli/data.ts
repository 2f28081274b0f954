// What `--arg` and `--save` mean: values and files for a kernel's arguments, and files for its results.

import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, extname, relative } from "node:path";
import {
  writeData,
  type NamedContents,
  type LaunchResult,
  type LaunchWithData,
  type NamedResult,
  type WriteDataOptions,
} from "clscope";
import { forwardSlashes } from "clscope/config";
import { usageError } from "./failure.js";
import type { Assignment } from "./flags.js";
import { systemReason } from "./input.js";

const PIXELS = ["grey", "rgb", "rgba", "packed"] as const;
const SAVED_FORMATS: Record<string, WriteDataOptions["format"] | undefined> = {
  ".csv": "csv",
  ".npy": "npy",
  ".png": "png",
  ".bin": "bin",
  ".raw": "bin",
};
const NUMBER = /^([-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?)|0x[\da-f]+$)[fu]?$/i;

const pixelsNamed = (word: string): WriteDataOptions["pixels"] =>
  PIXELS.find((form) => form === word.toLowerCase().replace("gray", "grey"));

/** Parts `photo.png#grey` into the path and the words after it. A file may have a `#` in its own name. */
function splitChoices(text: string, isWholePath: boolean): [path: string, choices: string[]] {
  const [, path, choices] = /^(.*\.\w+)#([^/\\]*)$/s.exec(text) ?? [];
  return isWholePath || !path || !choices ? [text, []] : [path, choices.split(",")];
}

/** The core reads 64-bit integers, and what JSON lacks, from strings. */
function numberOf(word: string): number | string | undefined {
  if (/^-?(\d{16,}|Infinity)$|^NaN$/.test(word)) return word;
  const digits = NUMBER.exec(word)?.[1];
  return digits !== undefined && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

function argumentOf(name: string, text: string, folder: string): unknown {
  const numbers = text.split(",").map((word) => numberOf(word.trim()));
  if (!numbers.includes(undefined)) return numbers.length > 1 ? numbers : numbers[0];
  if (/^([[{]|(true|false|null)$)/.test(text) && !existsSync(text)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw usageError(`--arg ${name}: ${(error as Error).message}. The shell keeps JSON whole between single quotes.`);
    }
  }
  const [path, choices] = splitChoices(text, existsSync(text));
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw usageError(`--arg ${name}: ${path} is no number, JSON or file`);
  const file = forwardSlashes(relative(folder, path));
  const pixels = choices.length === 1 && !/\.(csv|tsv|txt|npy)$/i.test(path) ? pixelsNamed(choices[0]!) : undefined;
  return pixels ? { file, pixels } : choices.length ? { file, column: choices } : { file };
}

/** The values of `--arg`, as a launch in `folder` would give them. */
export const argumentsOf = (given: Assignment[], folder: string): Record<string, unknown> =>
  Object.fromEntries(given.map(([name, text]) => [name, argumentOf(name, text, folder)]));

export interface Save extends WriteDataOptions {
  name: string;
  path: string;
}

/** Checks each `--save` before the launch, which may take long. */
export function savesOf(given: Assignment[], { types }: LaunchWithData): Save[] {
  return given.map(([name, target]) => {
    const fault = (problem: string): Error => usageError(`--save ${name}: ${problem}`);
    if (!Object.hasOwn(types, name)) throw fault(`the launch has only ${Object.keys(types).join(", ")}`);
    const [path, choices] = splitChoices(target, false);
    const format = SAVED_FORMATS[extname(path).toLowerCase()];
    if (!format) throw fault(`the file's name must end in one of ${Object.keys(SAVED_FORMATS).join(", ")}`);
    if (!existsSync(dirname(path))) throw fault(`there is no folder ${dirname(path)}`);
    const save: Save = { name, path, format, type: types[name] };
    for (const choice of choices) {
      const sizes = /^\d+(x\d+)*$/.test(choice) ? choice.split("x").map(Number) : undefined;
      // A picture's size is told width first, and an array's shape rows first.
      if (sizes) save.shape = format === "png" ? sizes.reverse() : sizes;
      else if (format === "png" && pixelsNamed(choice)) save.pixels = pixelsNamed(choice);
      else throw fault(`"${choice}" is neither a size such as 640x480 nor, for a PNG, one of ${PIXELS.join(", ")}`);
    }
    return save;
  });
}

export function writeOutput(path: string, content: string | Uint8Array): Promise<void> {
  return writeFile(path, content).catch((error) => {
    throw usageError(`cannot write ${path}: ${systemReason(error)}`);
  });
}

/** Writes the files, and gives a remark on each. */
export async function saveResults(
  saves: Save[],
  { launch, types }: LaunchWithData,
  { args, buffers }: LaunchResult | NamedResult,
): Promise<string[]> {
  const remarks: string[] = [];
  for (const { path, ...options } of saves) {
    const { name, format } = options;
    const key = Array.isArray(args) ? Object.keys(types).indexOf(name) : name;
    const contents = buffers?.[name] ?? (args as Record<string | number, NamedContents | null>)[key];
    if (!contents) throw usageError(`--save ${name}: it is no buffer or image of its own`);
    const { bytes, shape, notes } = await writeData(contents, { ...options, launch });
    await writeOutput(path, bytes);
    const size = format === "png" ? `${shape[1]} x ${shape[0]} pixels` : `shape ${shape.join(" x ")}`;
    remarks.push([`Saved ${name} to ${path}, with ${size}.`, ...notes].join(" "));
  }
  return remarks;
}
