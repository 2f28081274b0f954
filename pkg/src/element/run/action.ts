// The button, progress and failure that every kind of launch has.

import { html, nothing, type TemplateResult } from "lit";
import type { Action, Outcome } from "../execution.js";
import { notice, prose } from "../parts/bits.js";
import type { Session } from "../session.js";

/** A bar with no value keeps moving, which suits a launch that has not reported yet. */
const progressBar = (fraction: number): TemplateResult =>
  fraction
    ? html`<progress aria-label="Progress" value=${fraction}></progress>`
    : html`<progress aria-label="Progress"></progress>`;

/** One button starts and cancels, so that it keeps the keyboard's focus. */
export function actionButton(
  session: Session,
  action: Action,
  label: string,
  start: () => Promise<void>,
  enabled = true,
): TemplateResult {
  const { execution } = session;
  const active = execution.active?.action === action ? execution.active : undefined;
  const click = (): void => (active ? execution.cancel() : void start());
  const possible = enabled && !session.stale && typeof session.setup.source === "string";
  return html`<button class=${active ? "" : "primary"} ?disabled=${!active && !possible} @click=${click}>
      ${active ? "Cancel" : label}
    </button>
    ${active ? progressBar(active.progress) : nothing}`;
}

export function failureNotice({ execution: { failure } }: Session, action: Action): TemplateResult | typeof nothing {
  if (failure?.action !== action) return nothing;
  return html`<div role="alert">
    ${notice("error", failure.name.startsWith("CL_") ? failure.name : "Failed.", prose(failure.message))}
  </div>`;
}

/** Says so if the user has changed something since `outcome`. */
export function outdatedNote(session: Session, outcome: Outcome<unknown>): TemplateResult | typeof nothing {
  return session.isCurrent(outcome.setup)
    ? nothing
    : html`<span class="origin estimated">from before your last change</span>`;
}
