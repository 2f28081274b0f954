// Applies the fixes that diagnostics offer to a session's files.

import type { Fix } from "../index.js";
import type { Session } from "./session.js";
import type { Setup } from "./setup.js";

type Edit = Fix["edits"][number];

/**
 * Whether the session has each file that `fix` changes, with the text that it had in `compiled`, the setup that the fix
 * was found in. Once a text has changed, the fix's places may have moved.
 */
export function canApply(session: Session, fix: Fix, compiled: Setup = session.setup): boolean {
  return fix.edits.every(({ place }) => {
    const text = session.textOf(place.file);
    return text !== undefined && text === session.textOf(place.file, compiled);
  });
}

/** Applies fixes of the session's report. Does nothing if the report or the text has changed since. */
export function applyFixes(session: Session, fixes: readonly Fix[]): void {
  const current = (session.report?.diagnostics ?? []).map(({ fix }) => fix);
  if (fixes.every((fix) => current.includes(fix) && canApply(session, fix, session.reported)))
    makeEdits(session, fixes);
}

/** Makes the edits of fixes that `canApply` has accepted. */
export function makeEdits(session: Session, fixes: readonly Fix[]): void {
  const edits = fixes.flatMap((fix) => fix.edits);
  for (const file of new Set(edits.map(({ place }) => place.file))) {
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
