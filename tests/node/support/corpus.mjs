// The corpus, and the answers that other compilers gave for it.

import { existsSync, readFileSync } from "node:fs";
import { inspect } from "clscope";
import { tsImport } from "tsx/esm/api";

const { fetchCorpus } = await tsImport("../../../scripts/lib/corpus.ts", import.meta.url);
export const programs = new Map((await fetchCorpus()).map((program) => [program.id, program]));

/** The `{ id, kernels }` of each program in a file of tests/fixtures/corpus. */
export function recorded(file) {
  const text = readFileSync(new URL(`../../fixtures/corpus/${file}`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function inspectProgram(id, device) {
  const { path, options } = programs.get(id);
  const readFile = (header) => (existsSync(header) ? readFileSync(header) : undefined);
  return inspect(readFileSync(path), { device, options, fileName: path, readFile });
}
