// Records a vendor's answers for programs of the corpus, as JSON lines in tests/fixtures/corpus.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { corpusFixtures, type CorpusProgram } from "./corpus.js";

/** Adds a line for each program that `file` lacks, so that a run can be stopped and resumed. Delete it to start again. */
export function recordMissing(
  file: string,
  programs: CorpusProgram[],
  kernelsOf: (program: CorpusProgram) => object[],
): void {
  const path = join(corpusFixtures, file);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  const recorded = new Set(lines.map((line) => (JSON.parse(line) as { id: string }).id));
  for (const program of programs.filter(({ id }) => !recorded.has(id))) {
    console.error(program.id);
    appendFileSync(path, `${JSON.stringify({ id: program.id, kernels: kernelsOf(program) })}\n`);
  }
}
