// What a cell of a table holds, and whether a comma or a point in it marks decimals or thousands.

/** Such as `1,250` or `1.250`. */
export const MAYBE_THOUSANDS = /^[-+]?[1-9]\d{0,2}[,.]\d{3}$/;

/** A number in any dress, such as `$5`, `(5.00)` or `12%`. Whether it can be read is decided later. */
const NUMBER = /^[-+(]{0,2}[$€£¥]?\s?(\.?\d[\d.,'’\s]*(e[-+]?\d+)?f?|0x[\da-f]+|nan|inf(inity)?)\s?[%$€£¥]?[)-]?$/i;
/** What programs write where a number is missing. */
const NO_NUMBER = /^(#?n[/.]?a\.?|null|none|missing|#\S+[!?]|[-–—?.]+)$/i;
const STARTS_AS_NUMBER = /^[-+(<>~]{0,2}[$€£¥]?\.?\p{Nd}/u;
/** Longer cells are text, which keeps the patterns quick. */
const MAX_NUMBER_LENGTH = 400;

export const isNumber = (cell: string): boolean => cell.length <= MAX_NUMBER_LENGTH && NUMBER.test(cell);
export const hasDigitsFirst = (cell: string): boolean => STARTS_AS_NUMBER.test(cell);
/** Whether `cell` is a word that could head a column of numbers. */
export const isWord = (cell: string): boolean =>
  cell !== "" && !isNumber(cell) && !hasDigitsFirst(cell) && !NO_NUMBER.test(cell);

type Mark = "." | ",";
const other = (mark: Mark): Mark => (mark === "." ? "," : ".");

/** The decimal mark that `cell` shows beyond doubt. */
function markShown(cell: string): Mark | undefined {
  const last = Math.max(cell.lastIndexOf("."), cell.lastIndexOf(","));
  if (last < 0 || MAYBE_THOUSANDS.test(cell) || !isNumber(cell)) return undefined;
  const mark = cell[last] as Mark;
  if (cell.indexOf(mark) === last) return mark;
  return /^[-+]?\d{1,3}([.,]\d{2,3})+$/.test(cell) ? other(mark) : undefined;
}

const GROUPED = {
  ".": /^[-+]?[1-9]\d{0,2}([,'’\s]\d{2,3})*[,'’\s]\d{3}(\.\d*)?$/,
  ",": /^[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?$/,
};

/**
 * Gives a function that rewrites the numbers among `cells` as C spells them. Every cell of a table is evidence for the
 * others: beside `2,5`, the cell `1,250` is no thousand. The function throws for a cell that is still in doubt.
 */
export function numberSpeller(cells: Iterable<string>, separator: string): (cell: string) => string {
  const examples: Partial<Record<Mark, string>> = {};
  for (const cell of cells) {
    const shown = markShown(cell);
    if (shown) examples[shown] ??= cell;
  }
  const { ".": point, ",": comma } = examples;
  const decimal = comma ? "," : ".";
  // Semicolons come from places where the comma marks decimals, so only there is a lone point in doubt.
  const doubtful = point || comma ? undefined : separator === ";" ? "." : ",";
  return (cell) => {
    if (point && comma && /[.,]/.test(cell))
      throw new Error(`is in a table that has both "${point}" and "${comma}". Use one decimal mark throughout.`);
    if (doubtful && MAYBE_THOUSANDS.test(cell)) {
      if (!cell.includes(doubtful)) return cell.replace(",", ".");
      const name = doubtful === "." ? "point" : "comma";
      throw new Error(
        `has a ${name} that may mark decimals or thousands. Save the numbers with no thousands separator.`,
      );
    }
    const plain = GROUPED[decimal].test(cell) ? cell.replace(decimal === "." ? /[,'’\s]/g : /[.'’\s]/g, "") : cell;
    return decimal === "," ? plain.replace(",", ".") : plain;
  };
}
