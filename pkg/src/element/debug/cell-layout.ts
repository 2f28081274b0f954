// What a grid of values holds, and how it is fitted to a width: its columns, and whether they have room for text.

/** In pixels, as the cells are styled. */
const CHARACTER_WIDTH = 6.65;
const CELL_PADDING = 5;
const SCROLL_BAR_WIDTH = 16;
const CELL_WIDTHS = { least: 4, ofColour: 20, roomy: 64 };
/** A longer number is rounded in its cell. The line below the grid has it whole. */
const MAX_NUMBER_LENGTH = 5;
const MAX_COLUMNS = 32;
/** With more rows than this, a grid scrolls, and offers its colours alone. */
const MAX_ROWS_IN_VIEW = 16;

export interface Cell {
  text: string;
  number: number | null;
  /** Any of `idle`, `ended`, `unset`, `changed` and `own`. */
  marks: string;
  /** For a screen reader. */
  label: string;
}

export interface Cells {
  label: string;
  cells: Cell[];
  /** The sizes along x and y, if the cells have such axes. Planes of that size follow each other along z. */
  plane?: number[];
  /** The index that the first cell stands for. */
  start: number;
  /** What a row of a plane is called. */
  rowName(y: number, z: number): string;
  /** A line parts each run of this many cells from the next. */
  band?: number;
  /** The cell that is read out while the user points at none. */
  chosen?: number;
  /** The line below the grid. */
  describe(index: number): unknown;
  choose(index: number): void;
}

export interface Layout {
  /** As short as the cells need them. */
  texts: string[];
  columns: number;
  /** Whether to offer both values and colours. */
  hasChoice: boolean;
  showsValues: boolean;
  /** The table's style. */
  sizes: string;
}

function briefText({ text, number }: Cell): string {
  if (number === null || text.length <= MAX_NUMBER_LENGTH || !/^-?\d+[.e]/.test(text)) return text;
  const size = Math.abs(number);
  if (size >= 1e6) return number.toExponential(1);
  return size < 0.01 ? number.toExponential(0) : number.toFixed(size < 10 ? 2 : size < 100 ? 1 : 0);
}

/** `wantsValues` is the user's choice. By default, values are shown if they fit. */
export function layOut(grid: Cells, width: number, wantsValues?: boolean): Layout {
  const { cells, plane, start } = grid;
  const [across, down = Infinity] = plane ?? [];
  const texts = cells.map(briefText);
  const widthOf = (...all: string[]): number =>
    CELL_PADDING + CHARACTER_WIDTH * Math.max(...all.map(({ length }) => length));

  const lastRow = Math.ceil(cells.length / (across ?? 1)) - 1;
  const lastPlane = Math.floor(lastRow / down);
  const rowNames = across
    ? [grid.rowName(0, lastPlane), grid.rowName(lastRow % down, lastPlane)]
    : [`${start + cells.length}`];
  const headWidth = CELL_PADDING + widthOf(...rowNames);
  const room = Math.max(1, width - headWidth - (cells.length > 4 * MAX_ROWS_IN_VIEW ? SCROLL_BAR_WIDTH : 0));
  // A struct takes a whole row, and is cut at its end.
  const cellWidth = Math.min(widthOf(across ? `${across}` : `+${MAX_COLUMNS}`, ...texts), room);
  const fitting = room / cellWidth;
  const wrapped = Math.min(2 ** Math.floor(Math.log2(fitting)), MAX_COLUMNS, cells.length);

  const isRoomy = !across || across <= fitting;
  const hasChoice = !isRoomy || cells.length / (across ?? wrapped) > MAX_ROWS_IN_VIEW;
  const showsValues = !hasChoice || (wantsValues ?? isRoomy);
  const columns = across ?? (showsValues ? wrapped : Math.min(MAX_COLUMNS, cells.length));
  const [least, most] = showsValues
    ? [cellWidth, cellWidth + CELL_WIDTHS.roomy]
    : [CELL_WIDTHS.least, CELL_WIDTHS.ofColour];
  const sizes = `--head:${headWidth}px;--least:${headWidth + columns * least}px;--most:${headWidth + columns * most}px`;
  return { texts, columns, hasChoice, showsValues, sizes };
}
