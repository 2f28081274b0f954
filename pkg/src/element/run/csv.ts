// Tables of numbers, as spreadsheets and scripts write them. A value that is dropped or split would move all after it,
// so whatever can be read in two ways is refused.

import { dsvFormat } from "d3-dsv";
import type { ScalarType } from "../../index.js";
import { plural } from "../format.js";
import { isFloat, parseValue } from "./values.js";

interface Row {
  line: number;
  cells: string[];
}

/** A line that starts with a word. The exceptions are numbers, or what spreadsheets put in a missing one's place. */
const HEADING = /^(?![\s",;|]*(nan|inf(inity)?|#?n\/?a|null|none|#\S+[!?])(\W|$))[\s",;|]*(#|[\p{L}_([%/])/iu;
/** A lone `""` is no empty row: it is how a table of one column shows a missing value. */
const BLANK_OR_COMMENT = /^(?!""$)[\s",;|]*$|^\s*#(\s|$)/;
const LONE_DECIMAL = /^\s*[-+]?\d+(,\d+(e[-+]?\d+)?)?\s*$/i;
const MAYBE_THOUSANDS = /^[-+]?[1-9]\d{0,2}[,.]\d{3}$/;
const SPACED_THOUSANDS = /^[-+]?\d{1,3}( \d{3})*([,.]\d+)?$/;

function split(line: string, separator: string): string[] {
  if (separator === " ") return line.replaceAll('"', "").trim().split(/ +/);
  const cells = line.includes('"') ? dsvFormat(separator).parseRows(line)[0] : line.split(separator);
  return (cells ?? []).map((cell) => cell.trim());
}

/** A comma is the last choice, since it may also be the decimal mark. */
function findSeparator(lines: string[], heading: string, type: ScalarType): string {
  const bare = lines.map((line) => line.replace(/"[^"]*"/g, "quoted").trim());
  const has = (pattern: RegExp): boolean => bare.some((line) => pattern.test(line));
  if (has(/;/)) return ";";
  if (has(/\|/)) return "|";
  if (has(/[^\s,] *\t/)) return "\t";
  const isOneColumn = heading !== "" && !/,\S/.test(heading);
  if (has(/[^\s,] +[^\s,]/)) {
    const mayBeGrouped = bare.every((line) => SPACED_THOUSANDS.test(line));
    if (mayBeGrouped && (has(/,/) || /^\S+$/.test(heading))) throw ambiguous(bare, " ", "Remove the space");
    return " ";
  }
  if (!has(/,/)) return " ";
  if (!bare.every((line) => LONE_DECIMAL.test(line))) return ",";
  if (!isFloat(type)) {
    const mayBeGrouped = bare.every((line) => !line.includes(",") || MAYBE_THOUSANDS.test(line));
    if (mayBeGrouped && (isOneColumn || has(/,0/))) throw ambiguous(bare, ",", "Remove the comma");
    return ",";
  }
  if (bare.slice(0, -1).some((line) => !line.includes(","))) return ";";
  if (!isOneColumn && split(heading, ",").length === 2) return ",";
  throw ambiguous(bare, ",", 'Add a first line "sep=;"');
}

function ambiguous(lines: string[], mark: string, remedy: string): Error {
  const example = lines.find((line) => line.includes(mark));
  return new Error(
    `"${example}" may be one number or two. ${remedy} for one, or add a first line "sep=${mark}" for two.`,
  );
}

/** Leaves out the columns that are empty throughout. Only the last row may be short. */
function withoutMargins(rows: Row[]): Row[] {
  const isUsed: boolean[] = [];
  for (const { cells } of rows) cells.forEach((cell, column) => (isUsed[column] ||= cell !== ""));
  const width = isUsed.filter(Boolean).length;
  return rows.map(({ line, cells: all }, index) => {
    const cells = all.filter((_, column) => isUsed[column]);
    const isLast = index === rows.length - 1;
    while (isLast && cells.at(-1) === "") cells.pop();
    if (cells.includes("")) throw new Error(`Line ${line} has an empty cell.`);
    if (cells.length < width && !isLast)
      throw new Error(`Line ${line} has ${plural(cells.length, "value")}, and another has ${width}.`);
    return { line, cells };
  });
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

/** The table's values, row by row. Titles and headings above it, empty rows and `#` comments are passed over. */
export function parseCsv(text: string, type: ScalarType): (number | string)[] {
  const [declaration = "", declared] = /^"?sep=(.)"?(?=[\r\n])/i.exec(text) ?? [];
  const lines = text
    .slice(declaration.length)
    .replaceAll("\u2212", "-")
    .split(/\r\n?|\n/)
    .map((text, index) => ({ text, line: index + 1 }))
    .filter(({ text }) => !BLANK_OR_COMMENT.test(text));
  const start = lines.findIndex(({ text }) => !HEADING.test(text));
  if (start < 0) throw new Error("No line starts with a number. Remove any column of labels.");

  const [heading, body] = [lines[start - 1]?.text ?? "", lines.slice(start)];
  const texts = body.map(({ text }) => text);
  const separator = declared ?? findSeparator(texts, heading, type);
  const rows = body.map(({ text, line }) => ({ line, cells: split(text, separator) }));
  if (heading && !split(heading, separator)[0] && rows[0]?.cells[0])
    throw new Error("The first column has no heading, so it may be row numbers. Remove it, or give it a heading.");

  // A title may hold a number, but the line below a title or a row of cells with one is more likely damaged data.
  const hasNumber = split(heading, separator).some((cell) => parseValue(cell, "double") !== undefined);
  if (hasNumber && (start > 1 || separator !== " "))
    throw new Error(`Line ${lines[start - 1]?.line} has both words and numbers.`);

  refuseThousands(rows, separator);
  const decimalCommas = rows.some(({ cells }) => cells.some((cell) => cell.includes(",")));
  return withoutMargins(rows).flatMap(({ line, cells }) =>
    cells.map((cell) => {
      const place = (): string => `"${cell.slice(0, 40)}" on line ${line}`;
      if (decimalCommas && cell.includes("."))
        throw new Error(`${place()} has a point, but the table's numbers also have commas. Use only a decimal mark.`);
      const value = parseValue(decimalCommas ? cell.replace(",", ".") : cell, type);
      if (value === undefined) throw new Error(`${place()} is not a value of type ${type}.`);
      return value;
    }),
  );
}
