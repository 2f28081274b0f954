// The button, progress and failure that every kind of launch has.

import { html, nothing, type TemplateResult } from "lit";
import type { Action, Outcome } from "../execution.js";
import { notice, prose } from "../parts/bits.js";
import { describe } from "../parts/diagnostic.js";
import type { Session } from "../session.js";

const MAX_LISTED_ERRORS = 10;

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

export function failureNotice(session: Session, action: Action): TemplateResult | typeof nothing {
  const { failure } = session.execution;
  if (failure?.action !== action) return nothing;
  // A report leaves host code unchecked, so its errors first show here.
  const errors = action.endsWith("program")
    ? failure.diagnostics.filter(({ severity }) => severity === "error").slice(0, MAX_LISTED_ERRORS)
    : [];
  const whole = notice("error", failure.name.startsWith("CL_") ? failure.name : "Failed.", prose(failure.message));
  return html`<div role="alert" class="stack">
    ${errors.length ? errors.map((error) => notice("error", "Error", describe(session, error))) : whole}
  </div>`;
}

export const outdatedBadge = html`<span class="origin estimated">from before your last change</span>`;

/** Says so if the user has changed something since `outcome`. */
export function outdatedNote(session: Session, outcome: Outcome<unknown>): TemplateResult | typeof nothing {
  return session.isCurrent(outcome.setup) ? nothing : outdatedBadge;
}
