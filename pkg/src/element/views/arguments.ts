// What `clGetKernelArgInfo` answers for each argument, or a shader's bindings.

import { css, html } from "lit";
import type { ArgumentInfo, QueryDescription } from "../../index.js";
import { bindingTable } from "../parts/bindings.js";
import { originBadge, prose } from "../parts/bits.js";
import { queryCalls, queryStyles } from "../parts/query.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { Derived, KernelView } from "../view.js";

const PREFIX = "CL_KERNEL_ARG_";
const COLUMNS = ["NAME", "TYPE_NAME", "ADDRESS_QUALIFIER", "TYPE_QUALIFIER", "ACCESS_QUALIFIER"] as const;

function cell(argument: ArgumentInfo, column: (typeof COLUMNS)[number]): unknown {
  const value = [argument[`${PREFIX}${column}`]].flat().join(" | ");
  const short = column.endsWith("QUALIFIER") ? value.replaceAll(/CL_KERNEL_ARG_[A-Z]+_/g, "") || "NONE" : value;
  return html`<td class="mono" title=${value}>${short}</td>`;
}

export default class ArgumentsView extends KernelView {
  static override styles = [
    controls,
    queryStyles,
    css`
      thead th {
        font: 11px var(--mono);
      }
      details p {
        margin-top: 8px;
      }
    `,
  ];

  readonly #catalogue = new Derived<QueryDescription[]>(this);

  protected draw({ kernel: { args, shader } }: Inspected): unknown {
    if (shader) return bindingTable(this.session, shader.bindings);
    if (!args.length) return html`<p class="muted">This kernel takes no arguments.</p>`;
    const { engine } = this.session;
    const queries = this.#catalogue.from(engine, engine.describeQueries)?.filter(({ name }) => name.startsWith(PREFIX));
    return html`<div class="stack">
      <div class="scroll" role="group" tabindex="0" aria-label="Arguments">
        <table>
          <thead>
            <tr>
              <th>index</th>
              ${COLUMNS.map((column) => html`<th title=${PREFIX + column}>${column}</th>`)}
            </tr>
          </thead>
          <tbody>
            ${args.map(
              (argument, index) =>
                html`<tr>
                  <th scope="row">${index}</th>
                  ${COLUMNS.map((column) => cell(argument, column))}
                </tr>`,
            )}
          </tbody>
        </table>
      </div>
      <details class="small">
        <summary>
          Each column is a <code>${PREFIX}…</code> query of <code>clGetKernelArgInfo</code> ${originBadge("exact")}
        </summary>
        ${queries?.map(
          (query) =>
            html`<p><code>${query.name}</code> <span class="muted">${prose(query.explanation)}</span></p>
              ${queryCalls(query)}`,
        )}
      </details>
    </div>`;
  }
}
