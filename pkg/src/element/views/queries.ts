// Every kernel query that has a value on the device, grouped by the call that asks it.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { KernelReport, QueryDescription } from "../../index.js";
import { originBadge, prose, rangeText } from "../parts/bits.js";
import { field } from "../parts/inputs.js";
import { queryCalls, queryStyles } from "../parts/query.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { Derived, KernelView } from "../view.js";

/** A value as a C program would print it. */
function valueText({ value }: KernelReport["info"][string]): string {
  return typeof value === "string" ? JSON.stringify(value) : [value].flat().join(", ");
}

export default class QueriesView extends KernelView {
  static override properties: PropertyDeclarations = { filter: { state: true } };
  static override styles = [
    controls,
    queryStyles,
    css`
      h3 {
        padding: 6px 0 4px;
        border-bottom: 1px solid var(--line);
        color: var(--accent);
        font-family: var(--mono);
      }
      details {
        border-bottom: 1px solid var(--line);
      }
      summary {
        display: flex;
        flex-wrap: wrap;
        align-items: baseline;
        gap: 0 10px;
        padding: 6px 0 6px 16px;
      }
      summary::before {
        content: "▸" / "";
        width: 6px;
        margin-inline-start: -16px;
        color: var(--muted);
      }
      [open] summary::before {
        content: "▾" / "";
      }
      summary:hover {
        background: var(--surface);
      }
      .about {
        flex-basis: 100%;
      }
      .answer {
        font-weight: 650;
      }
    `,
  ];

  declare filter?: string;
  readonly #catalogue = new Derived<QueryDescription[]>(this);

  protected draw({ kernel }: Inspected): unknown {
    const filter = this.filter?.toLowerCase() ?? "";
    const { engine } = this.session;
    const queries = (this.#catalogue.from(engine, engine.describeQueries) ?? []).filter(
      ({ name, explanation }) => name in kernel.info && `${name} ${explanation}`.toLowerCase().includes(filter),
    );
    const group = (call: string): unknown => {
      const members = queries.filter((query) => query.function === call);
      return html`<div>
        <h3>${call}</h3>
        ${repeat(
          members,
          ({ name }) => name,
          (query) => this.#row(kernel, query),
        )}
      </div>`;
    };
    return html`<div class="stack">
      <div class="row">
        <p class="muted small">Open a query to see the C and JavaScript that ask it.</p>
        <span class="push"
          >${field({ label: "Find", value: this.filter ?? "", width: 12, accept: (text) => void (this.filter = text) })}</span
        >
      </div>
      ${repeat(new Set(queries.map((query) => query.function)), String, group)}
    </div>`;
  }

  #row(kernel: KernelReport, query: QueryDescription): unknown {
    const { name, explanation } = query;
    const [figure, note, pinned] = [kernel.info[name], kernel.notes[name], this.session.pinned?.kernel.info[name]];
    if (!figure) return nothing;
    const before = pinned && valueText(pinned) !== valueText(figure) ? `was ${valueText(pinned)}` : "";
    return html`<details>
      <summary>
        <code>${name}</code>
        <span class="push muted small">${before}</span>
        <code class="answer" data-query=${name}>${valueText(figure)}</code>
        ${rangeText(figure.range) ? html`<span class="muted small">${rangeText(figure.range)}</span>` : nothing}
        ${originBadge(figure.origin)}
        <span class="about muted small"
          >${prose(explanation)} ${note ? html`<b>The driver differs.</b> ${prose(note)}` : nothing}</span
        >
      </summary>
      ${queryCalls(query)}
    </details>`;
  }
}
