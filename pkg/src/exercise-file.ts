// Reads an exercise's file and all that it names, so that marking an answer needs no access to any file.

import type { Launch } from "./bindings/launch.js";
import { readDataFiles } from "./data-files.js";
import { isRecord, namesFile } from "./data/file-value.js";
import { invalidValue, messageOf } from "./errors.js";
import type { ReadFile, Source } from "./files.js";
import { decodeSource, inspect } from "./inspect.js";
import { parseJson } from "./json.js";
import type { Exercise } from "./mark.js";

const hasDataFile = (value: unknown): boolean =>
  namesFile(value) || (typeof value === "object" && value !== null && Object.values(value).some(hasDataFile));

async function parse(json: Source): Promise<Launch> {
  let exercise: unknown;
  try {
    exercise = parseJson(await decodeSource(json));
  } catch (error) {
    throw invalidValue(`bad exercise: ${messageOf(error)}`);
  }
  if (!isRecord(exercise) || !isRecord(exercise.expect)) throw invalidValue("bad exercise: it needs an `expect`");
  return exercise;
}

/**
 * The exercise in `json` as `mark` takes it: with its starter, its reference, the headers that those two include, and its
 * data. `readFile` reads paths that are relative to the exercise.
 */
export async function readExercise(json: Source, readFile: ReadFile): Promise<Exercise> {
  const { file, ...written } = await parse(json);
  const textOf = (path: string): Promise<string> => {
    const content = readFile(path);
    if (content === undefined) throw invalidValue(`bad exercise: cannot read ${path}`);
    return decodeSource(content);
  };
  const starter = { source: file ? await textOf(file) : written.source, fileName: file ?? written.fileName };
  let { reference } = written.expect!;
  if (typeof reference === "object" && reference?.file)
    reference = { source: await textOf(reference.file), fileName: reference.file };
  const solution = typeof reference === "string" ? { ...starter, source: reference } : reference;

  const headers = new Map<string, Source>();
  const record: ReadFile = (path) => {
    const content = readFile(path);
    if (content !== undefined) headers.set(path, content);
    return content;
  };
  for (const { source, fileName } of [starter, solution ?? {}]) {
    const { options, includes } = written;
    if (source) await inspect(source, { device: "simulator", fileName, options, includes, readFile: record });
  }
  const includes = { ...written.includes };
  for (const [path, content] of headers) includes[path] = await decodeSource(content);

  const exercise = { ...written, ...starter, includes, expect: { ...written.expect, reference } };
  if (!hasDataFile(exercise)) return exercise;
  // A file is read for its parameter's type, and a starter in WGSL need not use every variable yet.
  const { launch } = await readDataFiles({ ...exercise, ...solution }, { readFile });
  return { ...launch, ...starter };
}
