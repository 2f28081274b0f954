// Reads a table of numbers, as spreadsheets and scripts write it, into the values of a buffer.
//
// Papa Parse splits the text into cells. This file decides which rows are data and what a comma in a number means.
// A value that is dropped or split would move all the values after it, so whatever can be read in two ways is refused.

import Papa from "papaparse";
import type { ScalarType } from "../../index.js";
import { plural } from "../format.js";
import { findSeparator, MAYBE_THOUSANDS } from "./csv-separator.js";
import { parseValue } from "./values.js";

interface Row {
  /** Where the row starts in the file, counted from 1. */
  line: number;
  cells: string[];
}

/** Excel's way to name the separator: a first line such as `sep=;`. */
const SEPARATOR_DECLARATION = /^"?sep=(.)"?(?=[\r\n])/i;
const COMMENT = /^\s*#(\s|$)/;
/** A lone `""` is not blank: it is how a table of one column shows a missing value. */
const BLANK = /^(?!""$)[\s",;|]*$/;
const STARTS_WITH_WORD = /^[\s",;|]*[#\p{L}_([%/]/u;
/** Cells that look like words but stand for numbers: `inf`, a spreadsheet's `#N/A`, or an accountant's `(5.00)`. */
const STARTS_WITH_VALUE_WORD = /^[\s",;|]*(nan|inf(inity)?|#?n\/?a|null|none|#\S+[!?]|\([\d.,]+\))(\W|$)/i;
const UNICODE_MINUS = "\u2212";
const MAX_QUOTED_LENGTH = 40;

/** Whether `line` is a title or a row of column names. */
const isHeading = (line: string): boolean => STARTS_WITH_WORD.test(line) && !STARTS_WITH_VALUE_WORD.test(line);

/** The rows that are not blank. */
function splitRows(lines: string[], separator: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(lines.join("\n"), { delimiter: separator, newline: "\n" });
  const rows: Row[] = [];
  let line = 1;
  for (const [index, rawCells] of data.entries()) {
    if (index === errors[0]?.row) throw new Error(`Line ${line} has a quotation mark that does not enclose a cell.`);
    const cells = rawCells.map((cell) => cell.trim());
    // A run of spaces is one separator.
    if (!BLANK.test(lines[line - 1] ?? "")) rows.push({ line, cells: separator === " " ? withoutGaps(cells) : cells });
    // A quoted cell may hold line breaks.
    line += rawCells.join("").split("\n").length;
  }
  return rows;
}

const withoutGaps = (cells: string[]): string[] => (cells.some(Boolean) ? cells.filter(Boolean) : [""]);

/** Refuses `headings`, the rows above `firstRow`, if passing over them could lose data or take labels for data. */
function checkHeadings(headings: Row[], firstRow: Row, separator: string): void {
  const last = headings.at(-1);
  if (!last) return;
  if (!last.cells[0] && firstRow.cells[0])
    throw new Error("The first column has no heading, so it may be row numbers. Remove it, or give it a heading.");
  // A title such as "Run 3" may hold a number. Any other line with both is more likely damaged data.
  const mayBeTitle = headings.length === 1 && separator === " ";
  if (!mayBeTitle && last.cells.some((cell) => parseValue(cell, "double") !== undefined))
    throw new Error(`Line ${last.line} has both words and numbers.`);
}

/** Semicolons come from places where the comma marks decimals and the point thousands. Elsewhere it is the reverse. */
function refuseThousands(rows: Row[], separator: string): void {
  const [mark, name] = separator === ";" ? [".", "point"] : [",", "comma"];
  const marked = rows.flatMap(({ cells }) => cells.filter((cell) => cell.includes(mark)));
  if (marked.length && marked.every((cell) => MAYBE_THOUSANDS.test(cell)))
    throw new Error(
      `The ${name} in "${marked[0]}" may mark decimals or thousands. Save the numbers in another format.`,
    );
}

/** Leaves out the columns that are empty throughout, and refuses other gaps. Only the last row may be short. */
function withoutEmptyColumns(rows: Row[]): Row[] {
  const isUsed: boolean[] = [];
  for (const { cells } of rows) cells.forEach((cell, column) => (isUsed[column] ||= cell !== ""));
  const width = isUsed.filter(Boolean).length;
  return rows.map(({ line, cells: allCells }, index) => {
    const cells = allCells.filter((_, column) => isUsed[column]);
    const isLast = index === rows.length - 1;
    while (isLast && cells.at(-1) === "") cells.pop();
    if (cells.includes("")) throw new Error(`Line ${line} has an empty cell.`);
    if (cells.length < width && !isLast)
      throw new Error(`Line ${line} has ${plural(cells.length, "value")}, and another has ${width}.`);
    return { line, cells };
  });
}

function parseCells(rows: Row[], type: ScalarType): (number | string)[] {
  const hasDecimalCommas = rows.some(({ cells }) => cells.some((cell) => cell.includes(",")));
  return rows.flatMap(({ line, cells }) =>
    cells.map((cell) => {
      const fault = (problem: string): Error =>
        new Error(`"${cell.slice(0, MAX_QUOTED_LENGTH)}" on line ${line} ${problem}`);
      if (hasDecimalCommas && cell.includes("."))
        throw fault("has a point, but the table's numbers also have commas. Use only a decimal mark.");
      const value = parseValue(hasDecimalCommas ? cell.replace(",", ".") : cell, type);
      if (value === undefined) throw fault(`is not a value of type ${type}.`);
      return value;
    }),
  );
}

/** Parts `items` into the titles and column names at their start, and the rest. */
function splitHeadings<T>(items: T[], lineOf: (item: T) => string): [headings: T[], body: T[]] {
  const start = items.findIndex((item) => !isHeading(lineOf(item)));
  return start < 0 ? [items, []] : [items.slice(0, start), items.slice(start)];
}

function inferSeparator(lines: string[], type: ScalarType): string {
  const filledLines = lines.filter((line) => !BLANK.test(line));
  const [headings, body] = splitHeadings(filledLines, String);
  return findSeparator(body, headings.at(-1) ?? "", type);
}

/** The table's values, row by row. Titles and headings above it, empty rows and `#` comments are passed over. */
export function parseCsv(text: string, type: ScalarType): (number | string)[] {
  const [declaration = "", declaredSeparator] = SEPARATOR_DECLARATION.exec(text) ?? [];
  const lines = text
    .slice(declaration.length)
    .replaceAll(UNICODE_MINUS, "-")
    .split(/\r\n?|\n/)
    .map((line) => (COMMENT.test(line) ? "" : line));
  const separator = declaredSeparator ?? inferSeparator(lines, type);

  const [headings, rows] = splitHeadings(splitRows(lines, separator), ({ line }) => lines[line - 1] ?? "");
  if (!rows[0]) throw new Error("No line starts with a number. Remove any column of labels.");
  checkHeadings(headings, rows[0], separator);
  refuseThousands(rows, separator);
  return parseCells(withoutEmptyColumns(rows), type);
}
