// Reads the files that a command is given.

import * as fs from "node:fs";
import { basename, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { fileReader, type ReadFile } from "clscope";
import { PROJECT_FILE, forwardSlashes } from "clscope/config";
import { usageError } from "./failure.js";

export const STDIN = "-";

/** The names of files that are sources, whatever their text. */
export const SOURCE_NAME = /\.(cl|wgsl|wesl|cu|cuh|hip|py|ipynb)$/i;

/** Past anything that the core accepts, and low enough that a wrong file or an endless pipe fails quickly. */
const MAX_INPUT_BYTES = 256 << 20;

/** Why the system refused, without the name of its call. */
export function systemReason(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** The bytes of a file or of standard input. */
export async function readInput(path: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === STDIN ? process.stdin : fs.createReadStream(path)) {
      length += (chunk as Buffer).length;
      if (length > MAX_INPUT_BYTES) break;
      chunks.push(chunk as Buffer);
    }
  } catch (error) {
    throw usageError(`cannot read ${path}: ${systemReason(error)}`);
  }
  if (length > MAX_INPUT_BYTES) throw usageError(`cannot read ${path}: the limit is ${MAX_INPUT_BYTES >> 20} MiB`);
  return Buffer.concat(chunks);
}

/** Reads regular files, by paths relative to `folder`. */
export function filesIn(folder: string): ReadFile {
  return fileReader(fs, folder);
}

/**
 * Each operand once, with a folder replaced by the kernels' sources at any depth in it. With `orLaunches`, a folder that
 * has none, such as a capture's, is replaced by its JSON files.
 */
export function sourcesIn(operands: string[], { orLaunches = false } = {}): { path: string; isNamed: boolean }[] {
  const found = operands.flatMap((operand) => {
    if (!fs.existsSync(operand) || !fs.statSync(operand).isDirectory()) return { path: operand, isNamed: true };
    const all = filesIn(".").list!(`${operand}/`);
    const sources = all.filter((name) => /\.(cl|cu|hip|wgsl|wesl)$/i.test(name));
    const launches = all.filter((name) => /\.json$/i.test(name) && basename(name) !== PROJECT_FILE);
    const names = orLaunches && !sources.length ? launches : sources;
    if (!names.length) throw usageError(`there is no .cl, .cu, .hip, .wgsl or .wesl file in ${operand}`);
    return names.sort().map((name) => ({ path: forwardSlashes(join(operand, name)), isNamed: false }));
  });
  return [...new Map(found.map((source) => [join(source.path), source])).values()];
}
