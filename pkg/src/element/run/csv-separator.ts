// Tells which character separates the cells of a table of numbers, or refuses the table if two readings are possible.
//
// A CSV library guesses by counting cells, and so takes a column of decimals such as `1,5` for two columns of integers.

import Papa from "papaparse";
import type { ScalarType } from "../../index.js";
import { isFloat } from "./values.js";

/** Such as `1,250` or `1.250`. */
export const MAYBE_THOUSANDS = /^[-+]?[1-9]\d{0,2}[,.]\d{3}$/;
/** Such as `1 250,5`. */
const MAYBE_SPACED_THOUSANDS = /^[-+]?\d{1,3}( \d{3})*([,.]\d+)?$/;
/** Such as `1,5` or `2`. */
const MAYBE_DECIMAL_COMMA = /^[-+]?\d+(,\d+(e[-+]?\d+)?)?$/i;

const TAB_AFTER_VALUE = /[^\s,] *\t/;
const SPACE_BETWEEN_VALUES = /[^\s,] +[^\s,]/;

/** A separator for a table of one column, under which a comma stays in its cell. */
const KEEP_COMMAS = ";";

const anyMatches = (lines: string[], pattern: RegExp): boolean => lines.some((line) => pattern.test(line));

function ambiguous(lines: string[], mark: string, remedy: string): Error {
  const example = lines.find((line) => line.includes(mark));
  return new Error(
    `"${example}" may be one number or two. ${remedy} for one, or add a first line "sep=${mark}" for two.`,
  );
}

/** `1 250` may be one number, if the table has decimal commas or one heading. */
function refuseSpacedThousands(lines: string[], heading: string): void {
  if (!lines.every((line) => MAYBE_SPACED_THOUSANDS.test(line))) return;
  if (anyMatches(lines, /,/) || /^\S+$/.test(heading)) throw ambiguous(lines, " ", "Remove the space");
}

/** For lines such as `1,5`, which may each be two cells or one number. */
function separatorOfPairs(lines: string[], heading: string, type: ScalarType): string {
  // In "Length, mm" the comma is prose.
  const hasOneHeading = heading !== "" && !/,\S/.test(heading);
  if (!isFloat(type)) {
    const mayBeThousands = lines.every((line) => !line.includes(",") || MAYBE_THOUSANDS.test(line));
    const hasLeadingZero = anyMatches(lines, /,0/);
    if (mayBeThousands && (hasOneHeading || hasLeadingZero)) throw ambiguous(lines, ",", "Remove the comma");
    return ",";
  }
  // With two columns, only the last row could lack the comma.
  if (lines.slice(0, -1).some((line) => !line.includes(","))) return KEEP_COMMAS;
  const [columnNames] = Papa.parse<string[]>(heading, { delimiter: "," }).data;
  if (!hasOneHeading && columnNames?.length === 2) return ",";
  throw ambiguous(lines, ",", 'Add a first line "sep=;"');
}

/** `dataLines` are the table's rows, and `heading` is the line above them, or "". */
export function findSeparator(dataLines: string[], heading: string, type: ScalarType): string {
  const lines = dataLines.map((line) => line.replace(/"[^"]*"/g, "quoted").trim());
  if (anyMatches(lines, /;/)) return ";";
  if (anyMatches(lines, /\|/)) return "|";
  if (anyMatches(lines, TAB_AFTER_VALUE)) return "\t";
  if (anyMatches(lines, SPACE_BETWEEN_VALUES)) {
    refuseSpacedThousands(lines, heading);
    return " ";
  }
  // The comma comes last, since it may also be the decimal mark.
  if (!anyMatches(lines, /,/)) return " ";
  return lines.every((line) => MAYBE_DECIMAL_COMMA.test(line)) ? separatorOfPairs(lines, heading, type) : ",";
}
