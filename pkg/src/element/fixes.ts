// Applies the fixes that diagnostics offer to a session's files.

import type { Fix } from "../index.js";
import type { Session } from "./session.js";

type Edit = Fix["edits"][number];

/** Whether the session has the text of each file that `fix` changes. */
export function canApply(session: Session, fix: Fix): boolean {
  return fix.edits.every(({ place }) => session.textOf(place.file) !== undefined);
}

/** Does nothing once the text has changed since the report that the fixes are from, as their places may have moved. */
export function applyFixes(session: Session, fixes: readonly Fix[]): void {
  const current = (session.report?.diagnostics ?? []).map(({ fix }) => fix);
  const edits = fixes.filter((fix) => current.includes(fix)).flatMap((fix) => fix.edits);
  const files = [...new Set(edits.map(({ place }) => place.file))];
  if (files.some((file) => session.textOf(file) !== session.textOf(file, session.reported))) return;
  for (const file of files) {
    const editsOfFile = edits.filter(({ place }) => place.file === file);
    session.edit(file, edited(session.textOf(file) ?? "", editsOfFile));
  }
}

/** `text` after `edits`. An edit that two fixes share, as when a macro is used on two lines, is made once. */
export function edited(text: string, edits: readonly Edit[]): string {
  // Columns do not count a byte order mark.
  const lineStarts = [text.startsWith("\ufeff") ? 1 : 0];
  for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) lineStarts.push(index + ending.length);
  const offsetOf = (line: number, column: number): number => (lineStarts[line - 1] ?? text.length) + column - 1;
  const byStart = new Map(edits.map((edit) => [offsetOf(edit.place.line, edit.place.column), edit]));
  let result = "";
  let copiedUpTo = 0;
  for (const [start, { place, text: replacement }] of [...byStart].sort(([a], [b]) => a - b)) {
    result += text.slice(copiedUpTo, start) + replacement;
    copiedUpTo = offsetOf(place.endLine, place.endColumn);
  }
  return result + text.slice(copiedUpTo);
}
