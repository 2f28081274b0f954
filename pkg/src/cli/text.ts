// Plain text for terminals.

import type { Diagnostic, Figure } from "clscope";

export type Cell = string | number;

/** Aligns `rows` in columns, the first row being the heading. Columns of numbers go to the right. */
export function table(rows: Cell[][]): string {
  const columns = (rows[0] ?? []).map((_, column) => ({
    width: rows.reduce((width, row) => Math.max(width, String(row[column] ?? "").length), 0),
    isNumeric: rows.slice(1).every((row) => typeof row[column] === "number"),
  }));
  const line = (row: Cell[]): string =>
    columns
      .map(({ width, isNumeric }, column) => String(row[column] ?? "")[isNumeric ? "padStart" : "padEnd"](width))
      .join("  ")
      .trimEnd();
  return rows.map(line).join("\n");
}

export const indent = (text: string): string => text.replace(/^(?=.)/gm, "  ");

/** Joins the parts that are not empty, with a blank line between. */
export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

export const section = (title: string, body: string): string => (body ? `${title}\n${indent(body)}` : "");

export const percent = (fraction: number): string => `${Number((fraction * 100).toFixed(1))}%`;

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Such as `estimated, 8 to 16`. */
export function provenance(
  { origin, range }: Omit<Figure, "value">,
  format: (bound: number) => string = String,
): string {
  return range && range[0] !== range[1] ? `${origin}, ${range.map((bound) => format(bound)).join(" to ")}` : origin;
}

export function place({ file, line, column }: { file: string; line: number; column: number }): string {
  return `${file}:${line}:${column}`;
}

/** Each diagnostic as a compiler prints it. */
export const rendered = (diagnostics: Diagnostic[]): string[] => diagnostics.map(({ rendered }) => rendered.trimEnd());
