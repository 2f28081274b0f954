// What each access to memory costs a sub-group, with a picture of its worst request, and how many lanes each line keeps busy.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import type { AccessTrace, Trace } from "../../index.js";
import { count, percent, plural } from "../format.js";
import { meter, placeLink } from "../parts/bits.js";
import { controls } from "../theme.js";
import { KernelView, Width } from "../view.js";

import { bankPicture, blockPicture, laneStyles } from "./lanes.js";
import { picturedAccess } from "./pictured.js";

/** A line counts as divergent if it keeps less than this share of the busiest line's lanes active. */
const FULL_ENOUGH = 0.95;

const unitOf = ({ space }: AccessTrace): string => (space === "local" ? "cycle" : "transaction");
const keyOf = ({ file, line, column, kind, name }: AccessTrace): string => [file, line, column, kind, name].join();

function verdictOf({ space, worst: { ways, cost, idealCost } }: AccessTrace): string {
  const article = [8, 11, 18].includes(ways) ? "an" : "a";
  if (space === "local") return ways > 1 ? `${article} ${ways}-way bank conflict` : "no bank conflict";
  return (
    plural(cost, "transaction") + (cost > idealCost ? ` where ${count(idealCost)} would do` : ", the fewest possible")
  );
}

export default class AccessesView extends KernelView {
  static override properties: PropertyDeclarations = { chosen: { state: true } };
  static override styles = [
    controls,
    laneStyles,
    css`
      td,
      th {
        padding-block: 4px;
      }
      th:first-child {
        padding-inline-start: 8px;
      }
      [aria-current="true"] {
        background: var(--tint);
        box-shadow: inset 3px 0 var(--accent);
      }
      figure p {
        margin: 4px 0;
      }
      .busy {
        display: grid;
        grid-template-columns: auto 1fr auto;
        align-items: center;
        gap: 2px 12px;
      }
    `,
  ];

  /** The access that the user chose to see. */
  declare chosen?: string;
  readonly #width = new Width(this);

  protected draw(): unknown {
    const trace = this.session.execution.checked?.result.trace;
    if (!trace) return html`<p class="muted">Check the kernel to see which address or bank each lane reaches.</p>`;
    const shown =
      trace.accesses.find((access) => keyOf(access) === this.chosen) ??
      picturedAccess(trace.accesses, this.session.access);
    if (!shown)
      return html`<p class="muted">This launch touched neither ${this.session.say("global nor local memory")}.</p>`;
    return html`<div class="stack">
      ${this.#picture(shown, trace)}
      <div class="scroll">
        <table aria-label="Accesses">
          <thead>
            <tr>
              <th>Access</th>
              <th>Memory</th>
              <th>Cost for a ${this.session.say("sub-group")}</th>
              <th>At best</th>
            </tr>
          </thead>
          <tbody>
            ${trace.accesses.map((access) => this.#row(access, access === shown, trace))}
          </tbody>
        </table>
      </div>
      ${this.#divergence(trace)}
    </div>`;
  }

  #row(access: AccessTrace, shown: boolean, { banks }: Trace): unknown {
    const { kind, name, line, space, cost, idealCost, requests } = access;
    const choose = (): void => {
      this.chosen = keyOf(access);
      this.session.reveal(access);
    };
    const known = space === "global" || banks;
    const mean = plural(cost / requests, unitOf(access));
    return html`<tr aria-current=${shown}>
      <th scope="row">
        <button class="link" @click=${choose}>line ${line}: ${kind} <code>${name}</code></button>
      </th>
      <td>${this.session.say(`${space} memory`).split(" ")[0]}</td>
      <td>${known ? (cost > idealCost ? html`<b>${mean}</b>` : mean) : "–"}</td>
      <td>${known ? count(idealCost / requests) : "–"}</td>
    </tr>`;
  }

  #picture(access: AccessTrace, { banks, transactionBytes }: Trace): unknown {
    const { space, kind, name, line, bytes, worst } = access;
    const width = this.#width.pixels;
    if (space === "local" && !banks)
      return html`<p class="muted">This device's banks are unknown. Choose an AMD or NVIDIA model.</p>`;
    const draw = (): unknown =>
      space === "local" && banks
        ? bankPicture(worst.addresses, bytes, banks, width)
        : blockPicture(worst.addresses, bytes, transactionBytes, width);
    return html`<figure>
      <p>The ${kind} of <code>${name}</code> on line ${line} makes <b>${verdictOf(access)}</b>.</p>
      <p class="muted small">The lanes of the ${this.session.say("sub-group")} that fared worst</p>
      ${width ? draw() : nothing}
      <p class="muted small">
        ${
          space === "local"
            ? `The ${banks} banks. Each bar below a bank is a different word that it serves, one after another.`
            : `The blocks of ${transactionBytes} bytes that are fetched. Only the filled parts are used.`
        }
      </p>
    </figure>`;
  }

  #divergence({ lines, subGroupSize }: Trace): unknown {
    const busiest = lines.reduce((most, { activeLanes }) => Math.max(most, activeLanes), 0);
    const divergent = lines.filter(({ activeLanes }) => activeLanes < FULL_ENOUGH * busiest);
    if (!divergent.length) return nothing;
    return html`<h3>Lines where lanes diverge</h3>
      <div class="busy small">
        ${divergent.map(
          (line) =>
            html`${placeLink(this.session, line)}${meter(line.activeLanes, subGroupSize)}
              <span>${percent(line.activeLanes / subGroupSize)} of ${subGroupSize} lanes active</span>`,
        )}
      </div>`;
  }
}
