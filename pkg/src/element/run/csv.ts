// Reads a table of numbers, as spreadsheets and scripts write it, into the values of a buffer.
//
// Papa Parse splits the text into cells. This file decides which rows are data and what a comma in a number means.
// A value that is dropped or split would move all the values after it, so whatever can be read in two ways is refused.

import Papa from "papaparse";
import type { ScalarType } from "../../index.js";
import { plural } from "../format.js";
import { findSeparator, MAYBE_THOUSANDS } from "./csv-separator.js";
import { isFloat, parseValue } from "./values.js";

interface Row {
  /** Where the row starts in the file, counted from 1. */
  line: number;
  cells: string[];
}

/** Excel's way to name the separator: a first line such as `sep=;`. */
const SEPARATOR_DECLARATION = /^"?sep=(.)"?(?=[\r\n])/i;
const COMMENT = /^\s*#(\s|$)/;
/** How a table of one column shows an empty cell. */
const MISSING_VALUE = '""';
const STARTS_WITH_WORD = /^[\s",;|]*[#\p{L}_([%/]/u;
/** Cells that look like words but stand for numbers: `inf`, a spreadsheet's `#N/A`, or an accountant's `(5.00)`. */
const STARTS_WITH_VALUE_WORD = /^[\s",;|]*(nan|inf(inity)?|#?n\/?a|null|none|#\S+[!?]|\([\d.,]+\))(\W|$)/i;
const UNICODE_MINUS = "\u2212";
const MAX_QUOTED_LENGTH = 40;

const isBlank = (line: string): boolean => line !== MISSING_VALUE && /^[\s",;|]*$/.test(line);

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
    if (!isBlank(lines[line - 1] ?? "")) rows.push({ line, cells: separator === " " ? withoutGaps(cells) : cells });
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

/**
 * NumPy's `savetxt` writes the integer 4000 as `4.000e+03`. Beyond 32 bits an exponent is left to be refused, since a
 * spreadsheet uses one there for a number that it has rounded.
 */
function withoutExponent(number: string): string {
  const value = /^[-+]?[\d.]+e[-+]?\d+$/i.test(number) ? Number(number) : NaN;
  return Number.isInteger(value) && Math.abs(value) < 2 ** 32 ? String(value) : number;
}

function parseCells(rows: Row[], type: ScalarType): (number | string)[] {
  const hasDecimalCommas = rows.some(({ cells }) => cells.some((cell) => cell.includes(",")));
  return rows.flatMap(({ line, cells }) =>
    cells.map((cell) => {
      const fault = (problem: string): Error =>
        new Error(`"${cell.slice(0, MAX_QUOTED_LENGTH)}" on line ${line} ${problem}`);
      if (hasDecimalCommas && cell.includes("."))
        throw fault("has a point, but the table's numbers also have commas. Use only a decimal mark.");
      const number = hasDecimalCommas ? cell.replace(",", ".") : cell;
      const value = parseValue(isFloat(type) ? number : withoutExponent(number), type);
      if (value === undefined) throw fault(`is not a value of type ${type}.`);
      return value;
    }),
  );
}

/** Parts `items` into the titles and column names at their start, and the rest. */
function splitHeadings<T>(items: T[], lineOf: (item: T) => string): [headings: T[], body: T[]] {
  const firstValue = items.findIndex((item) => !isHeading(lineOf(item)) && lineOf(item) !== MISSING_VALUE);
  const above = firstValue < 0 ? items : items.slice(0, firstValue);
  // An empty cell between a title and a heading is only a gap. Below the last heading it is a missing value.
  const start = above.findLastIndex((item) => isHeading(lineOf(item))) + 1;
  return [items.slice(0, start), items.slice(start)];
}

function inferSeparator(lines: string[], type: ScalarType): string {
  const filledLines = lines.filter((line) => !isBlank(line));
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
