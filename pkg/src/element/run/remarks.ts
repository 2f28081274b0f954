// The warnings and notes that came with a result.

import { html, nothing, type TemplateResult } from "lit";
import type { Diagnostic } from "../../index.js";
import { notice } from "../parts/bits.js";
import { describe } from "../parts/diagnostic.js";
import type { Session } from "../session.js";

export function remarks(
  session: Session,
  { diagnostics }: { diagnostics: Diagnostic[] },
): TemplateResult | typeof nothing {
  const item = (diagnostic: Diagnostic): TemplateResult => {
    const { severity } = diagnostic;
    return html`<li>${notice(severity, severity === "note" ? "Note" : "Warning", describe(session, diagnostic))}</li>`;
  };
  return diagnostics.length
    ? html`<ul class="stack" aria-label="Warnings of this launch">
        ${diagnostics.map(item)}
      </ul>`
    : nothing;
}
