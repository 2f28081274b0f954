// Tells which character separates the cells of a table of numbers, or refuses the table if two readings are possible.
//
// A CSV library guesses by counting cells, and so takes a column of decimals such as `1,5` for two columns of integers.

import Papa from "papaparse";
import { MAYBE_THOUSANDS } from "./csv-numbers.js";

/** Such as `1 250,5`. */
const MAYBE_SPACED_THOUSANDS = /^[-+]?\d{1,3}( \d{3})*([,.]\d+)?$/;
/** Such as `1,5` or `2`. */
const MAYBE_DECIMAL_COMMA = /^[-+]?\d+(,\d+(e[-+]?\d+)?)?$/i;

/** Such as `1,250.5` or `12`. */
const GROUPED_BY_COMMAS = /^[-+]?\d{1,3}(,\d{3})*(\.\d+)?$/;
const STARTS_WITH_NUMBER = /^[\s,;|]*[-+(.$€£]*\d/;
const HAS_NUMBER_CELL = /[,;|\t] *[-+(.$€£]*\d/;
/** What only a label or a date has: a letter that no number has, or the marks of a date or a time. */
const LABEL = /[^\P{L}aefinx]|\d[-:/]\d/iu;

const TAB_AFTER_VALUE = /[^\s,] *\t/;
const SPACE_BETWEEN_VALUES = /[^\s,] +[^\s,]/;

/** A separator for a table of one column, under which a comma stays in its cell. */
const KEEP_COMMAS = "\t";

const anyMatches = (lines: string[], pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
const mostMatch = (lines: string[], pattern: RegExp): boolean =>
  2 * lines.filter((line) => pattern.test(line)).length >= Math.max(1, lines.length);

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
function separatorOfPairs(lines: string[], heading: string, wantsIntegers: boolean): string {
  // In "Length, mm" the comma is prose.
  const hasOneHeading = heading !== "" && !/,\S/.test(heading);
  if (wantsIntegers) {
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

/** The lines that hold values, and the line above them. */
function splitHeading(lines: string[]): [heading: string, body: string[]] {
  const firstNumber = lines.findIndex((line) => STARTS_WITH_NUMBER.test(line));
  const hasLabels = firstNumber < 0 || !mostMatch(lines.slice(firstNumber), STARTS_WITH_NUMBER);
  const start = hasLabels
    ? Math.max(
        0,
        lines.findIndex((line) => HAS_NUMBER_CELL.test(line)),
      )
    : firstNumber;
  return [lines[start - 1] ?? "", lines.slice(start).map((line) => line.trim())];
}

/** `wantsIntegers` tells that `1,5` cannot be one number. */
export function findSeparator(text: string, wantsIntegers: boolean): string {
  // A quoted cell may hold separators and line breaks. One letter or digit stands in for it.
  const unquoted = text.replace(/"([^"]*)"/g, (_, cell: string) => (/^[-+(.]*\d/.test(cell) ? "0.0" : cell && "q"));
  const [heading, lines] = splitHeading(unquoted.split("\n").filter((line) => /[^\s,;|]/.test(line)));
  if (mostMatch(lines, /;/)) return ";";
  if (mostMatch(lines, /\|/)) return "|";
  if (mostMatch(lines, TAB_AFTER_VALUE)) return "\t";
  // Labels and dates may have spaces in them.
  if (mostMatch(lines, /,/) && mostMatch(lines, LABEL)) return ",";
  if (
    anyMatches(
      lines.filter((line) => !LABEL.test(line)),
      SPACE_BETWEEN_VALUES,
    ) ||
    mostMatch(lines, SPACE_BETWEEN_VALUES)
  ) {
    refuseSpacedThousands(lines, heading);
    return " ";
  }
  // The comma comes last, since it may also be the decimal mark.
  if (!anyMatches(lines, /,/)) return /,\S/.test(heading) ? "," : KEEP_COMMAS;
  const mayBeOneNumber = (line: string): boolean => MAYBE_DECIMAL_COMMA.test(line) || !line.includes(",");
  if (lines.every(mayBeOneNumber)) return separatorOfPairs(lines, heading, wantsIntegers);
  // Under one heading, `1,250.5` is one number.
  return heading && !/,\S/.test(heading) && lines.every((line) => GROUPED_BY_COMMAS.test(line)) ? KEEP_COMMAS : ",";
}
