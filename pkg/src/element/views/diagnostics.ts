// The list of the compiler's messages. Most embeds have none, so what draws them is downloaded with the first.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { define } from "../define.js";
import { notice, prose } from "../parts/bits.js";
import type { SupplyHeader } from "../parts/missing.js";
import { controls } from "../theme.js";
import { Derived, SessionElement } from "../view.js";

/**
 * `<clscope-diagnostics>` lists the diagnostics of a `session`. If `supplyHeader` is set, a missing header gets buttons
 * that call it. If `editable` is set, a diagnostic that has a `fix` gets a button that applies it.
 */
class DiagnosticsElement extends SessionElement {
  static override properties: PropertyDeclarations = { editable: { type: Boolean } };
  static override styles = [
    controls,
    css`
      ul {
        display: grid;
        gap: 6px;
      }
      .fix {
        margin-top: 6px;
      }
    `,
  ];

  declare editable?: boolean;
  supplyHeader?: SupplyHeader;
  readonly #problems = new Derived<typeof import("./problems.js")>(this);

  protected override render(): unknown {
    const { failure, report } = this.session;
    const diagnostics = report?.diagnostics ?? [];
    const problems = diagnostics.length ? this.#problems.from("problems", () => import("./problems.js")) : undefined;
    const plain = this.#problems.failure ? diagnostics.map(({ message }) => html`<li>${message}</li>`) : nothing;
    const retry = html`<button class="link" @click=${() => this.session.refresh()}>Try again</button>`;
    return html`<ul aria-label="Diagnostics" aria-live="polite">
      ${failure ? html`<li>${notice("error", "Error", [prose(failure), " ", retry])}</li>` : nothing}
      ${problems?.problemItems(this, diagnostics) ?? plain}
    </ul>`;
  }
}

define("clscope-diagnostics", DiagnosticsElement);
