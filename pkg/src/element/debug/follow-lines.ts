// Keeps breakpoints on their lines as a file changes. It compares texts, so it serves typing, a fix and a dropped file alike.

import type { LineBreakpoint, Project } from "../project/project.js";
import { isSame, own } from "../project/records.js";
import { breakpointsIn, LINE_END, withBreakpoints } from "./breakpoints.js";

/** A line that keeps less of its words than this is another line. */
const LEAST_LIKENESS = 0.6;
/** How many breakpoints of deleted lines are remembered. */
const MAX_SET_ASIDE = 100;

const wordsOf = (line: string): string[] => line.match(/\w+|\S/g) ?? [];

function shareKept(before: string, after: string): number {
  const [words, kept] = [wordsOf(before), new Set(wordsOf(after))];
  return words.filter((word) => kept.has(word)).length / (words.length || 1);
}

const indicesOf = (lines: string[], text: string): number[] =>
  lines.flatMap((line, index) => (line === text ? index : []));

/** The index in `came` of the line that `gone[index]` has become. */
function successor(index: number, gone: string[], came: string[]): number | undefined {
  const text = gone[index]!;
  const [twinsBefore, twins] = [indicesOf(gone, text), indicesOf(came, text)];
  if (twins.length === twinsBefore.length) return twins[twinsBefore.indexOf(index)];
  // A line that was there before is its own successor.
  const others = new Set(gone.filter((line) => line !== text));
  const [best] = came
    .map((line, at) => ({ at, likeness: others.has(line) ? 0 : shareKept(text, line) + Number(line === text) }))
    .sort((a, b) => b.likeness - a.likeness || Math.abs(a.at - index) - Math.abs(b.at - index));
  const isRetyped = gone.length === 1 && came.length === 1;
  return best && (isRetyped || best.likeness >= LEAST_LIKENESS) ? best.at : undefined;
}

/** A breakpoint whose line was deleted. */
interface SetAside {
  text: string;
  breakpoint: LineBreakpoint;
}

/** It remembers the breakpoints of deleted lines, so that they come back with an undo, or where the line is pasted. */
export class LineFollower {
  #setAside: SetAside[] = [];

  /** `after`, with the breakpoints that it has from `before` moved to where their lines now are. */
  follow(before: Project, after: Project): Project {
    let project = after;
    if (before.files === after.files || !(after.breakpoints || this.#setAside.length)) return project;
    for (const [file, text] of Object.entries(after.files)) {
      const [was, list] = [own(before.files, file), breakpointsIn(after, file)];
      if (typeof was !== "string" || typeof text !== "string" || was === text) continue;
      // A change that brings breakpoints of its own, as an embed's Reset does, has them in their places.
      if (list !== breakpointsIn(before, file)) continue;
      const moved = this.#moved(list, was, text);
      if (!isSame(moved, list)) project = withBreakpoints(project, file, moved);
    }
    return project;
  }

  #moved(list: LineBreakpoint[], was: string, text: string): LineBreakpoint[] {
    const linesOf = (source: string): string[] => source.split(LINE_END).map((line) => line.trim());
    const [before, after] = [linesOf(was), linesOf(text)];
    const shorter = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < shorter && before[head] === after[head]) head++;
    while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    const [gone, came] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];

    const moved: LineBreakpoint[] = [];
    const stillAside = this.#setAside.filter(({ text, breakpoint }) => {
      const distance = (index: number): number => Math.abs(head + index + 1 - breakpoint.line);
      const [index] = gone.includes(text) ? [] : indicesOf(came, text).sort((a, b) => distance(a) - distance(b));
      if (index !== undefined) moved.push({ ...breakpoint, line: head + index + 1 });
      return index === undefined;
    });
    for (const breakpoint of list) {
      const index = breakpoint.line - 1 - head;
      if (index < 0) moved.push(breakpoint);
      else if (index >= gone.length) moved.push({ ...breakpoint, line: breakpoint.line + came.length - gone.length });
      else {
        const found = successor(index, gone, came);
        if (found !== undefined) moved.push({ ...breakpoint, line: head + found + 1 });
        else if (gone[index]) stillAside.push({ text: gone[index], breakpoint });
      }
    }
    this.#setAside = stillAside.slice(-MAX_SET_ASIDE);
    return moved;
  }
}
