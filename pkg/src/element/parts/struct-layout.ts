// Where each field of a struct lies, and the padding between fields. Host code that packs a struct must agree with this.

import { css, html, nothing, type TemplateResult } from "lit";
import type { FieldLayout, TypeLayout } from "../../index.js";
import { count, plural } from "../format.js";

/** Add these after `controls`. */
export const structLayoutStyles = css`
  .layout caption {
    padding-bottom: 2px;
    text-align: start;
  }
  .layout :is(th, td) {
    padding-block: 3px;
  }
  .layout :is(th, td):nth-child(-n + 2) {
    width: 4.5em;
    text-align: end;
  }
  .layout .padding {
    background: repeating-linear-gradient(135deg, var(--surface) 0 4px, var(--bg) 4px 8px);
    color: var(--muted);
  }
`;

/** The structs and unions within `type`, outermost first, each once. */
export function structsIn(type: TypeLayout | undefined): TypeLayout[] {
  const all = (part?: TypeLayout): TypeLayout[] =>
    part?.fields ? [part, ...part.fields.flatMap((field) => all(field.type))] : part ? all(part.item) : [];
  const key = ({ name, fields }: TypeLayout): string => [name, fields?.map((field) => field.name)].join();
  return [...new Map(all(type).map((struct) => [key(struct), struct])).values()];
}

const isOpenEnded = ({ kind, length }: TypeLayout): boolean => kind === "array" && length === undefined;

/** Padding within a field is easy to miss: between the items of an array, or after three lanes. */
function innerPadding({ kind, item, stride, lanes, size }: TypeLayout): string {
  if (item && (stride !== item.size || item.lanes === 3))
    return `${kind === "matrix" ? "columns" : "items"} ${plural(stride ?? 0, "byte")} apart`;
  return lanes === 3 && size % 3 ? "takes the room of 4 lanes" : "";
}

function fieldRows({ name, offset, padding, type }: FieldLayout): TemplateResult {
  const gap = html`<tr class="padding">
    <td>${count(offset + type.size)}</td>
    <td>${count(padding)}</td>
    <td colspan="2">padding</td>
  </tr>`;
  return html`<tr>
      <td>${count(offset)}</td>
      <td>${isOpenEnded(type) ? "the rest" : count(type.size)}</td>
      <th scope="row"><code>${name}</code></th>
      <td><code>${type.name}</code> <span class="muted small">${innerPadding(type)}</span></td>
    </tr>
    ${padding ? gap : nothing}`;
}

/** A table for each struct within `type`. It is empty if there is none. */
export function structLayout(type: TypeLayout | undefined): TemplateResult[] {
  return structsIn(type).map(
    ({ name, size, align, fields = [] }) =>
      html`<table class="layout">
        <caption>
          <code><b>${name}</b></code>
          <span class="muted">
            ${plural(size, "byte")}${fields.some((field) => isOpenEnded(field.type)) ? " and its array" : ""}, aligned
            to ${align}
          </span>
        </caption>
        <thead>
          <tr>
            <th>Offset</th>
            <th>Bytes</th>
            <th>Field</th>
            <th>Type</th>
          </tr>
        </thead>
        <tbody>
          ${fields.map(fieldRows)}
        </tbody>
      </table>`,
  );
}
