// The warnings and notes that came with a result.

import { html, nothing, type TemplateResult } from "lit";
import type { Diagnostic, LaunchResult } from "../../index.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import type { Session } from "../session.js";

export function remarks(session: Session, { diagnostics }: LaunchResult): TemplateResult | typeof nothing {
  const item = (diagnostic: Diagnostic): TemplateResult => {
    const { severity, message, hint } = diagnostic;
    const content = html`${placeLink(session, diagnostic)} ${prose(message)}
    ${hint ? html`<p class="muted">${prose(hint)}</p>` : nothing}`;
    return html`<li>${notice(severity, severity === "note" ? "Note" : "Warning", content)}</li>`;
  };
  return diagnostics.length
    ? html`<ul class="stack" aria-label="Warnings of this launch">
        ${diagnostics.map(item)}
      </ul>`
    : nothing;
}
