// A page of a result as a table: numbers side by side, or a row for each vector or struct.

import { html } from "lit";
import { valueText } from "../../data/numbers.js";
import type { Rows } from "../../data/rows.js";

/** A struct with a long array would make a table that nobody can read. */
const MAX_COLUMNS = 256;

/** How many items a page has. */
export const pageLength = ({ slots }: Rows): number => (slots.length > 1 ? 16 : 64);

/** The items from `start` on. Plain numbers are `across` to a row. */
export function resultTable(rows: Rows, start: number, across: number): unknown {
  const { count, slots, at, isStruct } = rows;
  const hasFields = slots.length > 1 || isStruct;
  const step = hasFields ? 1 : across;
  const end = Math.min(start + pageLength(rows), count);
  const columns = [...Array(hasFields ? Math.min(slots.length, MAX_COLUMNS) : Math.min(across, count)).keys()];
  const cell = (first: number, column: number): unknown => {
    const [item, slot] = hasFields ? [first, column] : [first + column, 0];
    return html`<td data-index=${item * slots.length + slot}>
      ${item < count ? valueText(at(item, slot), slots[slot]!.type) : ""}
    </td>`;
  };
  return html`<table>
      <thead>
        <tr>
          <th>index</th>
          ${columns.map((column) => html`<th>${hasFields ? slots[column]!.name : `+${column}`}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${Array.from({ length: Math.ceil((end - start) / step) }, (_, row) => start + row * step).map(
          (first) =>
            html`<tr>
              <th scope="row">${first}</th>
              ${columns.map((column) => cell(first, column))}
            </tr>`,
        )}
      </tbody>
    </table>
    ${slots.length > MAX_COLUMNS ? html`<p class="muted small">A download has all ${slots.length} columns.</p>` : ""}`;
}
