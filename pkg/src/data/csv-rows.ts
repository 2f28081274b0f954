// Tells a table's titles and headings from its data. A row that is dropped would move all the values after it, so
// whatever can be read in two ways is refused, and whatever is passed over is told.

import { hasDigitsFirst, isNumber, isWord } from "./csv-numbers.js";
import { counted } from "./numbers.js";
import type { Column } from "./table.js";

export interface Row {
  /** Where the row starts in the file, counted from 1. */
  line: number;
  cells: string[];
}

/** A column with where it is in the file's rows. */
export type PlacedColumn = Column & { place: number };

const TOTAL = /^((grand|sub)[- ]?)?(totals?|sum|mean|average|summe|gesamt|somme|totale|suma)\s*:?$/i;

const isEmpty = ({ cells }: Row): boolean => !cells.some(Boolean);
/** Without the empty cells at its end. */
const widthOf = ({ cells }: Row): number => cells.findLastIndex(Boolean) + 1;

/** The places that hold numbers. Below the first number, a column must have more of them than of other text. */
function numericPlaces(rows: Row[]): number[] {
  const leads: (number | undefined)[] = [];
  for (const { cells } of rows) {
    for (const [place, cell] of cells.entries()) {
      const lead = leads[place];
      if (cell && isNumber(cell)) leads[place] = (lead ?? 0) + 1;
      else if (cell && lead !== undefined) leads[place] = lead - 1;
    }
  }
  return leads.flatMap((lead, place) => (lead !== undefined && lead >= 0 ? place : []));
}

/** The index of the first row that is no title or heading. */
function firstDataRow(rows: Row[], numeric: number[]): number {
  const numberCells = ({ cells }: Row): string[] => numeric.map((place) => cells[place] ?? "");
  const hasWords = (row: Row): boolean => numberCells(row).some(isWord);
  const hasNumbers = (row: Row): boolean => numberCells(row).some(hasDigitsFirst);
  const firstValues = rows.findIndex((row) => !hasWords(row) && numberCells(row).some(isNumber));
  const above = rows.slice(0, firstValues < 0 ? undefined : firstValues);
  // Below the last heading, a row with no number is data that lacks its values.
  const isLoneTitle = (row: Row): boolean => widthOf(row) === 1 && isWord(row.cells[0] ?? "");
  const lastHeading = above.findLastIndex(hasWords);
  const start = (lastHeading < 0 ? above.findLastIndex(isLoneTitle) : lastHeading) + 1;
  const heading = rows[start - 1];
  // Below a heading, "about 12" is more likely a damaged value than another heading.
  const isSecond = start > 1 && numberCells(heading!).some((cell) => cell.split(" ").some(isNumber));
  if (heading && (hasNumbers(heading) || isSecond))
    throw new Error(
      `Line ${heading.line} has both words and numbers, so it may be data. Start it with "# " if it is not.`,
    );
  return start;
}

function columnsOf(headings: Row[], body: Row[], numeric: number[]): PlacedColumn[] {
  const isUsed: boolean[] = [];
  for (const { cells } of body) cells.forEach((cell, place) => (isUsed[place] ||= cell !== ""));
  const places = isUsed.flatMap((used, place) => (used ? place : []));
  // Of several full rows, the later ones give units. Above one column, though, the earlier ones are titles.
  const full = headings.filter((row) => places.slice(1).every((place) => row.cells[place]));
  const isExact = (row: Row): boolean => widthOf(row) === (places.at(-1) ?? 0) + 1;
  const names = places.length > 1 ? (full.find(isExact) ?? full.at(-1)) : full.at(-1);
  const last = headings.at(-1);
  if (!names && last && last.cells.filter(Boolean).length > 1) {
    const wide = body.find((row) => widthOf(row) > widthOf(last));
    if (wide)
      throw new Error(
        `Line ${wide.line} has more cells than line ${last.line} has headings. A number with a comma needs quotation marks.`,
      );
  }
  const isHeaded = names ?? (last && last.cells.filter(Boolean).length > 1 ? last : undefined);
  const numbers = new Set(numeric);
  return places.map((place) => ({ place, name: isHeaded?.cells[place] ?? "", isNumeric: numbers.has(place) }));
}

/** In one column, an empty line is how a spreadsheet saves an empty cell. */
function refuseGaps(rows: Row[], heading: Row | undefined): void {
  // A line of several words is a title, which an empty line often follows.
  const start = heading && !/\s/.test(heading.cells.join("")) ? 0 : rows.findIndex((row) => !isEmpty(row));
  const gap = rows
    .slice(
      start,
      rows.findLastIndex((row) => !isEmpty(row)),
    )
    .find(isEmpty);
  if (gap) throw new Error(`Line ${gap.line} is empty, which may be a missing value. Give it one, or remove it.`);
}

function refuseTotals(body: Row[], columns: PlacedColumn[]): void {
  const total = body.find(({ cells }) => cells.some((cell) => TOTAL.test(cell)));
  const labels = columns.filter(({ isNumeric }) => !isNumeric);
  const isLabelled = ({ cells }: Row): boolean => labels.some(({ place }) => cells[place]);
  const last = body.at(-1)!;
  const suspect =
    total ?? (labels.length && !isLabelled(last) && body.slice(0, -1).every(isLabelled) ? last : undefined);
  if (suspect && body.length > 1)
    throw new Error(`Line ${suspect.line} looks like a total, not data. Remove it, or give it another label.`);
}

/** With fewer, a sum is too often chance, as in 1, 2, 3. */
const LEAST_SUMMED = 3;

/** Whether the last value is the sum of the others, and larger than each. */
function endsInSum(values: number[]): boolean {
  const [last, others] = [values.at(-1)!, values.slice(0, -1).filter(Boolean)];
  const sum = others.reduce((sum, value) => sum + value, 0);
  const isLargest = others.every((value) => Math.abs(value) < Math.abs(last));
  return others.length >= LEAST_SUMMED && isLargest && Math.abs(sum / last - 1) < 1e-9;
}

/**
 * Finds a total that no label gives away. Below headings, as in a spreadsheet, it is refused. Bare numbers are more likely
 * a program's output, so there it is told. `spell` rewrites a cell as C would.
 */
export function checkForSums(
  body: Row[],
  columns: PlacedColumn[],
  spell: (cell: string) => string,
  notes: string[],
): void {
  const last = body.at(-1)!;
  const filled = columns.filter(({ isNumeric, place }) => isNumeric && last.cells[place]);
  const isSummed = ({ place }: PlacedColumn): boolean => {
    try {
      return endsInSum(body.map(({ cells }) => Number(spell(cells[place] ?? ""))));
    } catch {
      // A cell that is in doubt is refused when it is read.
      return false;
    }
  };
  if (!filled.length || !filled.every(isSummed)) return;
  const finding = `Line ${last.line} is the sum of the lines above`;
  if (columns.some(({ name }) => name))
    throw new Error(`${finding}, so it may be a total. Remove it, or if it is data, start the headings with "# ".`);
  notes.push(`${finding}, and was taken for data.`);
}

/** With no headings, only the count of cells shows that none has been split or lost. */
function refuseRaggedRows(body: Row[], columns: PlacedColumn[]): void {
  if (columns.some(({ name }) => name)) return;
  const width = (columns.at(-1)?.place ?? 0) + 1;
  const short = body.slice(0, -1).find(({ cells }) => cells.length < width);
  if (short)
    throw new Error(`Line ${short.line} has ${counted(short.cells.length, "value")}, and another has ${width}.`);
}

/** Parts `rows`, empty ones included, into columns and rows of data. */
export function findData(rows: Row[], notes: string[]): { columns: PlacedColumn[]; body: Row[] } {
  const filled = rows.filter((row) => !isEmpty(row));
  // A title such as "Run 3" must not make a column of its number.
  const widest = filled.slice(-2).reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const numeric = numericPlaces(filled.filter((row) => !(isWord(row.cells[0] ?? "") && widthOf(row) > widest)));
  const start = firstDataRow(filled, numeric);
  const [headings, body] = [filled.slice(0, start), filled.slice(start)];
  if (!numeric.length || !body.length) throw new Error("It has no column of numbers.");
  const columns = columnsOf(headings, body, numeric);
  refuseTotals(body, columns);
  refuseRaggedRows(body, columns);

  const heading = headings.at(-1);
  const below = rows.filter(({ line }) => line > (heading?.line ?? 0));
  if (columns.length === 1) refuseGaps(below, heading);
  const empty = below.filter((row) => isEmpty(row) && row.line > body[0]!.line && row.line < body.at(-1)!.line);
  if (empty[0]) notes.push(`${counted(empty.length, "empty row")}, from line ${empty[0].line}, did not count.`);
  if (heading) {
    const lines = headings.length > 1 ? `Lines 1 to ${heading.line} were` : `Line ${heading.line} was`;
    notes.push(`${lines} taken for headings, above ${counted(body.length, "row")}.`);
  }
  return { columns, body };
}
