// The files of `clscope mark`: exercises, with all that they name read in, and the answers in folders and zip files.

import { lstat, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { CLError, readExercise, type Exercise } from "clscope";
import { unzipSync } from "fflate";
import { forwardSlashes } from "clscope/config";
import { usageError } from "./failure.js";
import { filesIn, readInput, systemReason } from "./input.js";

const SOURCE = /\.(cl|cu|hip|wgsl|wesl)$/i;
/** Far above any answer, and low enough that a class of them fits in memory. */
const MAX_ANSWER_BYTES = 1 << 20;
const MAX_ZIPPED_ANSWERS = 1000;
/** What operating systems and version control add to a folder. */
const CLUTTER = /(^|\/)(\.[^/.]|__MACOSX\/)/;

export interface Answer {
  /** Within a zip file, its path goes on from that file's. */
  path: string;
  /** Rejects with the reason if it cannot be had. */
  read: () => Promise<Uint8Array>;
}

/** A file's name, without its folder or its last extension. */
export const stemOf = (path: string): string => basename(path).replace(/\.\w+$/, "");

/** `path` if it is a file, or else the files under it, in order. Links to folders are not followed. */
async function filesAt(path: string, isDeep: boolean): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const files = [];
    for (const entry of await readdir(path, { withFileTypes: true })) {
      const inner = join(path, entry.name);
      if (CLUTTER.test(`${entry.name}/`)) continue;
      if (!entry.isDirectory()) files.push(inner);
      else if (isDeep) files.push(...(await filesAt(inner, true)));
    }
    return files.sort();
  } catch (error) {
    throw error instanceof CLError ? error : usageError(`cannot read ${path}: ${systemReason(error)}`);
  }
}

/** The exercise at `path`, or those in that folder, each under its file's stem. */
export async function exercisesAt(path: string): Promise<Map<string, () => Promise<Exercise>>> {
  const files = (await filesAt(path, false)).filter((file) => file === path || /\.jsonc?$/i.test(file));
  if (!files.length) throw usageError(`${path} has no exercise, which is a .json file`);
  const read = async (file: string): Promise<Exercise> => readExercise(await readInput(file), filesIn(dirname(file)));
  return new Map(files.map((file) => [stemOf(file), () => read(file)]));
}

const tooLarge = (): Error => usageError(`it is larger than the limit of ${MAX_ANSWER_BYTES >> 20} MiB`);

async function readAnswer(path: string): Promise<Uint8Array> {
  // Reading a pipe might never end, and a link might lead to the solution.
  const status = await lstat(path).catch((error) => Promise.reject(usageError(systemReason(error))));
  if (!status.isFile()) throw usageError("it is not a plain file");
  if (status.size > MAX_ANSWER_BYTES) throw tooLarge();
  return readInput(path);
}

async function answersInZip(path: string): Promise<Answer[]> {
  try {
    const sizes = new Map<string, number>();
    const zip = await readInput(path);
    unzipSync(zip, { filter: ({ name, originalSize }) => !sizes.set(name, originalSize) });
    const names = [...sizes.keys()].filter((name) => SOURCE.test(name) && !CLUTTER.test(name)).sort();
    if (!names.length || names.length > MAX_ZIPPED_ANSWERS) throw new Error(`it holds ${names.length} sources`);
    const unzip = (wanted: string): Uint8Array => {
      if (sizes.get(wanted)! > MAX_ANSWER_BYTES) throw tooLarge();
      const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean =>
        name === wanted && originalSize <= MAX_ANSWER_BYTES;
      return unzipSync(zip, { filter })[wanted]!;
    };
    return names.map((name) => ({ path: `${path}/${name}`, read: () => Promise.resolve(name).then(unzip) }));
  } catch (error) {
    return [
      { path, read: () => Promise.reject(usageError(`the zip file cannot be used: ${(error as Error).message}`)) },
    ];
  }
}

/** The sources at `paths`, and the other files there. A file that is named outright counts whatever its extension. */
export async function answersAt(paths: string[]): Promise<{ answers: Answer[]; others: string[] }> {
  const [answers, others]: [Answer[], string[]] = [[], []];
  for (const named of paths) {
    for (const file of await filesAt(named, true)) {
      const path = forwardSlashes(file);
      if (/\.zip$/i.test(path)) answers.push(...(await answersInZip(path)));
      else if (SOURCE.test(path) || file === named) answers.push({ path, read: () => readAnswer(file) });
      else others.push(path);
    }
  }
  return { answers, others };
}
