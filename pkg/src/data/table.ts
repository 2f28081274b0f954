// Chooses the columns of a table that fill a buffer, and converts their cells. CSV files and NumPy's arrays are both tables.

import type { ScalarType } from "../bindings/data.js";
import type { TypedArray } from "../launch-arguments.js";
import type { ColumnChoice } from "./file-value.js";
import { ARRAYS, counted, isWide, product, type Value } from "./numbers.js";
import { isPadding, LANE_NAMES, type Slot } from "./slots.js";

export interface Column {
  /** Its heading, or "". */
  name: string;
  /** Whether it holds numbers, and not labels or dates. */
  isNumeric: boolean;
}

export interface Table {
  columns: Column[];
  /** The axes that the rows form, slowest first. A CSV file has one. */
  rowShape: number[];
  /** How many cells the last row lacks. */
  missing?: number;
  /** Reads the cells of a column. The reader throws for a cell that is no value of `type`. */
  cells(column: number, type: ScalarType): (row: number) => Value;
}

export const ALL_COLUMNS = "*";
const MAX_LISTED_COLUMNS = 12;

export interface Numbers {
  data: TypedArray | Value[];
  shape: number[];
}

/** How a column is chosen: by its heading, if no other has the same. */
export function columnLabels(columns: Column[]): string[] {
  const uses = new Map<string, number>();
  for (const { name } of columns) uses.set(name, (uses.get(name) ?? 0) + 1);
  return columns.map(({ name }, index) => (name && uses.get(name) === 1 ? name : String(index + 1)));
}

function listed(names: string[]): string {
  const more = names.length - MAX_LISTED_COLUMNS;
  return names.slice(0, MAX_LISTED_COLUMNS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function findColumn(choice: ColumnChoice, { columns }: Table): number {
  const text = String(choice).trim();
  const where = (same: (name: string) => boolean): number[] =>
    typeof choice === "number" ? [] : columns.flatMap(({ name }, index) => (name && same(name) ? index : []));
  const exact = where((name) => name === text);
  const found = exact.length ? exact : where((name) => name.toLowerCase() === text.toLowerCase());
  if (found.length > 1) throw new Error(`Several columns are headed "${text}". Choose one by its number.`);
  const index = found[0] ?? (/^\d+$/.test(text) ? Number(text) - 1 : -1);
  if (!columns[index]) throw new Error(`It has no column "${text}". Its columns are ${listed(columnLabels(columns))}.`);
  return index;
}

/** One spelling for `at.x`, `at[0]`, `At X` and `at_s0`. */
function plainName(name: string): string {
  const words = name.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const last = words.findLast(Boolean) ?? "";
  const lane = LANE_NAMES.includes(last)
    ? LANE_NAMES.indexOf(last)
    : /^s[\da-f]$/.test(last) && parseInt(last.slice(1), 16);
  return [...words.filter(Boolean).slice(0, -1), lane === false ? last : lane].join("");
}

/** The column that is headed as each slot is named, or `undefined` for a slot that has none. */
function columnsByName(slots: Slot[], { columns }: Table): (number | undefined)[] {
  const labels = columnLabels(columns);
  const named = columns.flatMap(({ name }, index) => (name === labels[index] ? [[name, index] as const] : []));
  const [exact, plain] = [new Map(named), new Map(named.map(([name, index]) => [plainName(name), index]))];
  return slots.map(({ name }) => exact.get(name) ?? plain.get(plainName(name)));
}

/** For an item of several numbers: by heading if every slot has its column, and otherwise in order. */
function columnsForSlots(slots: Slot[], table: Table, numeric: number[], notes: string[]): number[] {
  const byName = columnsByName(slots, table);
  if (byName.every((column) => column !== undefined)) return byName;
  const labels = columnLabels(table.columns);
  const isOrdered =
    numeric.length === slots.length && byName.every((column, slot) => (column ?? numeric[slot]) === numeric[slot]);
  const [wanted, present] = [listed(slots.map(({ name }) => name)), listed(numeric.map((column) => labels[column]!))];
  if (!isOrdered) throw new Error(`An item needs ${wanted}, but the columns are ${present}. Choose a column for each.`);
  notes.push(`The columns ${present} fill ${wanted}, in that order.`);
  return numeric;
}

function chooseColumns(table: Table, slots: Slot[], name: string, notes: string[]): number[] {
  const numeric = table.columns.flatMap(({ isNumeric }, index) => (isNumeric ? index : []));
  const hasHeadings = table.columns.some(({ name }) => name);
  if (!hasHeadings || numeric.length === 1) return numeric;
  if (slots.length > 1) return columnsForSlots(slots, table, numeric, notes);
  const namesakes = numeric.filter((column) => table.columns[column]?.name === name);
  if (namesakes.length === 1) return namesakes;
  // Read row by row, such columns as "id" and "price" would alternate in the buffer.
  const labels = columnLabels(table.columns);
  throw new Error(
    `It has the columns ${listed(numeric.map((column) => labels[column]!))}. Choose one, or "${ALL_COLUMNS}" for all as a matrix.`,
  );
}

function emptyNumbers(slots: Slot[], length: number): Numbers["data"] {
  const types = new Set(slots.map(({ type }) => type));
  if (types.size === 1) return new ARRAYS[slots[0]!.type](length);
  return [...types].some(isWide) ? Array<Value>(length).fill(0) : new Float64Array(length);
}

/**
 * The numbers for a buffer called `name` whose items have `allSlots`. `choice` picks the columns, in order. What is left out
 * or assumed is told in `reading`.
 */
export function readTable(
  table: Table,
  allSlots: Slot[],
  name: string,
  choice: ColumnChoice[],
  reading: { notes: string[]; used?: string[]; shape?: number[] },
): Numbers {
  const { notes } = reading;
  const numeric = table.columns.flatMap(({ isNumeric }, index) => (isNumeric ? index : []));
  const picked = choice.flatMap((column) => (column === ALL_COLUMNS ? numeric : findColumn(column, table)));
  const meant = allSlots.filter((slot) => !isPadding(slot));
  // A file may have the fields that pad a struct, or leave them out.
  const slots = !meant.length || (picked.length || numeric.length) === allSlots.length ? allSlots : meant;
  const columns = choice.length ? picked : chooseColumns(table, slots, name, notes);
  const labels = columnLabels(table.columns);
  reading.used = columns.map((column) => labels[column]!);
  if (!choice.length && columns.length < table.columns.length)
    notes.push(`It was read from ${columns.length > 1 ? "columns" : "column"} ${listed(reading.used)}.`);

  const width = columns.length;
  const missing =
    width === table.columns.length && columns.every((column, index) => column === index) ? (table.missing ?? 0) : 0;
  const count = product(table.rowShape) * width - missing;
  // One column, or rows that are only wrapped lines, may run on through the items.
  const isList = width === 1 || missing > 0;
  if ((isList ? count : width) % slots.length) {
    const given = isList ? `It has ${counted(count, "number")}` : `Its rows have ${counted(width, "number")}`;
    throw new Error(`${given}, but an item has ${slots.length}: ${listed(slots.map(({ name }) => name))}.`);
  }
  if (missing) notes.push(`The last row has ${counted(width - missing, "value")}, and the others have ${width}.`);

  const items = count / slots.length;
  const data = emptyNumbers(allSlots, items * allSlots.length);
  const places = slots.map((slot) => allSlots.indexOf(slot));
  // The pairing of columns and slots repeats with the longer of the two.
  const period = isList ? width * slots.length : width;
  const readers = Array.from({ length: period }, (_, at) =>
    table.cells(columns[at % width]!, slots[at % slots.length]!.type),
  );
  for (let index = 0; index < count; index++) {
    const place = Math.floor(index / slots.length) * allSlots.length + places[index % slots.length]!;
    (data as Value[])[place] = readers[index % period]!(Math.floor(index / width));
  }

  const itemsInRow = width / slots.length;
  const isFlat = missing || (width === 1 && slots.length > 1);
  const outer = isFlat ? [items] : itemsInRow > 1 ? [...table.rowShape, itemsInRow] : table.rowShape;
  reading.shape = allSlots.length > 1 ? [...outer, allSlots.length] : outer;
  return { data, shape: reading.shape };
}
