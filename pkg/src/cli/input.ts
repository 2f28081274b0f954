// Files, and the flags that say how to build one.

import { createReadStream, readFileSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { InspectOptions, ReadFile } from "clscope";
import { usageError } from "./failure.js";
import type { Arguments, FlagName } from "./flags.js";

const STDIN = "-";

/** Past anything that the core accepts, and low enough that a wrong file or an endless pipe fails quickly. */
const MAX_INPUT_BYTES = 256 << 20;

/** The bytes of a file or of standard input. */
export async function readInput(path: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === STDIN ? process.stdin : createReadStream(path)) {
      length += (chunk as Buffer).length;
      if (length > MAX_INPUT_BYTES) break;
      chunks.push(chunk as Buffer);
    }
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw usageError(`cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
  if (length > MAX_INPUT_BYTES) throw usageError(`cannot read ${path}: the limit is ${MAX_INPUT_BYTES >> 20} MiB`);
  return Buffer.concat(chunks);
}

/** Reads regular files, by paths relative to `folder`. */
export function filesIn(folder: string): ReadFile {
  return (path) => {
    const file = resolve(folder, path);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined;
  };
}

export const SOURCE_FLAGS: FlagName[] = ["kernel", "local", "local-arg", "define", "include", "options", "language"];

const forwardSlashes = (path: string): string => path.replaceAll(sep, "/");

/** The shell has already split these words, so the option string must not do it again. */
const quote = (word: string): string => word.replace(/["' ]/g, "\\$&");

function buildOptions(given: Arguments): string {
  const words = given.entries("define", "include", "options").map(([flag, value]) => {
    if (flag === "options") return value;
    return flag === "define" ? `-D ${quote(value)}` : `-I ${quote(forwardSlashes(value))}`;
  });
  return words.join(" ");
}

function language(given: Arguments): InspectOptions["language"] {
  const name = given.text("language");
  if (name === undefined || name === "opencl" || name === "wgsl") return name;
  throw usageError(`expected --language opencl|wgsl, not "${name}"`);
}

/** The options that `SOURCE_FLAGS` give for the source at `path`. */
export function sourceOptions(given: Arguments, path: string): InspectOptions {
  return {
    fileName: path === STDIN ? "<stdin>" : forwardSlashes(path),
    readFile: filesIn("."),
    options: buildOptions(given),
    language: language(given),
    kernel: given.text("kernel"),
    local: given.numbers("local", /^(\d+)(?:[,x] *(\d+))?(?:[,x] *(\d+))?$/),
    localArgs: Object.fromEntries(given.allNumbers("local-arg", /^(\d+)=(\d+)$/) as [number, number][]),
  };
}
