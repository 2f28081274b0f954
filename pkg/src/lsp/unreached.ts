// Finds the files that a rename may break, because no program that it searched shows what their words mean.

import { existsSync, realpathSync } from "node:fs";
import { includersOf } from "./includers.js";
import type { Program, Programs } from "./programs.js";

const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/**
 * The files that spell `name` and include one of `edited`: host code, headers that no program reads, and programs that
 * read it by another path, which the compiler takes for another file.
 */
export async function unreached(
  programs: Programs,
  searched: Program[],
  edited: string[],
  name: string,
): Promise<string[]> {
  const sources = programs.includers.sources(searched[0]!.fileName, { withHostCode: true, isWhole: true });
  const spellsName = (path: string): boolean =>
    sources
      .get(path)!
      .text.split(/[^\p{L}\p{N}_]+/u)
      .includes(name);
  const suspects = new Set(includersOf(edited, sources).filter(spellsName));
  const realPaths = new Set(edited.map(realPath));
  const isAlias = (path: string): boolean => !edited.includes(path) && realPaths.has(realPath(path));
  for (const program of searched) {
    if (!suspects.size) break;
    const { files } = await programs.ask(program, { ask: "overview" });
    if (!files.some(isAlias)) for (const path of [program.fileName, ...files]) suspects.delete(path);
  }
  return [...suspects].sort();
}
