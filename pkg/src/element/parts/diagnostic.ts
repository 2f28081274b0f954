// The text of one diagnostic.

import { html, nothing, type TemplateResult } from "lit";
import type { Diagnostic, DiagnosticNote } from "../../index.js";
import type { Session } from "../session.js";
import { placeLink, prose } from "./bits.js";

/** The message, the macros that it came through, its notes and its hint, each with a link to its place. */
export function describe(session: Session, diagnostic: Diagnostic): TemplateResult {
  const { message, macros, notes, hint } = diagnostic;
  const remark = (note: DiagnosticNote): TemplateResult =>
    html`<p class="muted">${placeLink(session, note.place)} ${prose(note.message)}</p>`;
  return html`${placeLink(session, diagnostic)} ${prose(message)} ${[...macros, ...notes].map(remark)}
  ${hint ? html`<p class="muted">${prose(hint)}</p>` : nothing}`;
}
