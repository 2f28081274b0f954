// Reads a table of text, as spreadsheets and scripts write it. Papa Parse splits it into cells.

import Papa from "papaparse";
import { numberSpeller } from "./csv-numbers.js";
import { checkForSums, findData, type PlacedColumn, type Row } from "./csv-rows.js";
import { findSeparator } from "./csv-separator.js";
import { parseValue } from "./numbers.js";
import type { Table } from "./table.js";

/** Excel's way to name the separator: a first line such as `sep=;`. It may be padded with empty cells. */
const SEPARATOR_DECLARATION = /^"?sep=(.)"?[,;]*(?=\n)/i;
/** A `#` that starts a spreadsheet's error, such as `#N/A`, or that heads a column of row numbers, is no comment. */
const COMMENT = /^[ \t]*#( .*)?$/gm;
/** Stands in for a comment, so that its line still counts. */
const COMMENT_MARK = "\0";
const UNICODE_MINUS = "\u2212";
const MAX_QUOTED_LENGTH = 40;

function splitRows(text: string, separator: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: separator, newline: "\n" });
  const rows: Row[] = [];
  let line = 1;
  for (const [index, rawCells] of data.entries()) {
    if (index === errors[0]?.row) throw new Error(`Line ${line} has a quotation mark that does not enclose a cell.`);
    const cells = rawCells.map((cell) => cell.trim());
    // A run of spaces is one separator.
    if (cells[0] !== COMMENT_MARK) rows.push({ line, cells: separator === " " ? cells.filter(Boolean) : cells });
    // A quoted cell may hold line breaks.
    for (const cell of rawCells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
    line++;
  }
  return rows;
}

function* numberCells(body: Row[], columns: PlacedColumn[]): Generator<string> {
  const places = columns.filter(({ isNumeric }) => isNumeric).map(({ place }) => place);
  for (const { cells } of body) for (const place of places) yield cells[place] ?? "";
}

/** `wantsIntegers` tells that `1,5` is two numbers. Cells are only converted, and refused, when they are asked for. */
export function parseCsv(content: string, wantsIntegers: boolean, notes: string[]): Table {
  // Python on Windows ends lines with two carriage returns.
  const lines = content.replace(/\r\r?\n|\r/g, "\n").replaceAll(UNICODE_MINUS, "-");
  const [declaration, declaredSeparator] = SEPARATOR_DECLARATION.exec(lines) ?? [];
  const text = (declaration ? `#${lines.slice(declaration.length)}` : lines).replace(COMMENT, COMMENT_MARK);
  const separator = declaredSeparator ?? findSeparator(text.replaceAll(COMMENT_MARK, ""), wantsIntegers);
  const { columns, body } = findData(splitRows(text, separator), notes);
  const spell = numberSpeller(numberCells(body, columns), separator);
  checkForSums(body, columns, spell, notes);

  // A list of numbers that is wrapped into lines ends in a short one.
  const lastCells = body.at(-1)!.cells;
  const isList = columns.every(({ name, isNumeric }) => !name && isNumeric);
  const missing = isList ? columns.length - 1 - columns.findLastIndex(({ place }) => lastCells[place]) : 0;

  const cells: Table["cells"] = (column, type) => (row) => {
    const { line, cells } = body[row]!;
    const cell = cells[columns[column]!.place];
    if (!cell)
      throw new Error(`Line ${line} has an empty cell${columns.length > 1 ? ` in column ${column + 1}` : ""}.`);
    try {
      const value = parseValue(spell(cell), type);
      if (value === undefined) throw new Error(`is not a value of type ${type}.`);
      return value;
    } catch (error) {
      throw new Error(`"${cell.slice(0, MAX_QUOTED_LENGTH)}" on line ${line} ${(error as Error).message}`, {
        cause: error,
      });
    }
  };
  return { columns, rowShape: [body.length], missing, cells };
}
