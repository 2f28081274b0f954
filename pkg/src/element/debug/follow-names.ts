// Keeps watches, conditions and log points with a variable that is renamed.
//
// While a name is half replaced, the source does not compile. So this compares the versions that do.

import { programOf, withProgram, type Project } from "../project/project.js";
import { isSame, mapEntries, own } from "../project/records.js";
import type { Session } from "../session.js";

const COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
const NAME = /\b[A-Za-z_]\w*/g;

const wordsOf = (text: string): string[] => text.replace(COMMENT, " ").match(/\w+|\S/g) ?? [];

/** The new names, by the old. A name counts if it is gone, and a name that is new stands in each of its places. */
function renamesBetween(before: Project["files"], after: Project["files"]): Map<string, string> {
  const pairs = Object.entries(after).flatMap(([path, text]): [string[], string[]][] => {
    const was = own(before, path);
    return typeof was === "string" && typeof text === "string" && was !== text ? [[wordsOf(was), wordsOf(text)]] : [];
  });
  const [old, now] = [pairs.flatMap(([words]) => words), pairs.flatMap(([, words]) => words)];
  const renames = new Map<string, string>();
  if (old.length !== now.length) return renames;
  const [oldWords, newWords] = [new Set(old), new Set(now)];
  for (const [index, word] of old.entries()) {
    const name = now[index]!;
    if (newWords.has(word)) continue;
    if (oldWords.has(name) || (renames.get(word) ?? name) !== name) return new Map();
    if (/^[A-Za-z_]/.test(name)) renames.set(word, name);
  }
  return renames;
}

/** `project`, whose files were `before` when it last compiled, with the new names in the debugger's expressions. */
function withNewNames(before: Project["files"], project: Project): Project {
  const renames = renamesBetween(before, project.files);
  if (!renames.size) return project;
  const renamed = (expression: string): string => expression.replace(NAME, (name) => renames.get(name) ?? name);
  const renamedIfAny = (expression?: string): string | undefined => expression && renamed(expression);
  // With braces, a log point's other text is prose.
  const renamedLog = (log?: string): string | undefined =>
    log?.includes("{") ? log.replace(/\{[^}]*\}/g, renamed) : renamedIfAny(log);

  const breakpoints = mapEntries(project.breakpoints, (file, list) => [
    file,
    list.map((each) => ({ ...each, condition: renamedIfAny(each.condition), log: renamedLog(each.log) })),
  ]);
  const kernels = mapEntries(programOf(project).kernels, (name, choices) => {
    const { watches, debugView: view } = choices;
    const debugView = view && { ...view, grid: renamedIfAny(view.grid), memory: renamedIfAny(view.memory) };
    return [name, { ...choices, watches: watches?.map(renamed), debugView }];
  });
  return withProgram({ ...project, breakpoints: project.breakpoints && breakpoints }, { kernels });
}

/** From now on, each new version of the session's source that compiles is compared with the last. */
export function followRenames(session: Session): void {
  let compiled = session.inspection?.project.files;
  session.addEventListener("open", () => (compiled = undefined));
  session.addEventListener("change", () => {
    const [{ project, inspection }, before] = [session, compiled];
    if (inspection?.project.files !== project.files || before === project.files) return;
    compiled = project.files;
    const renamed = before && withNewNames(before, project);
    if (renamed && !isSame(renamed, project)) session.change(() => renamed);
  });
}
