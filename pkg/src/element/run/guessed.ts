// The marks on what the user has not given, in the form and beside a result.

import { html, nothing, type TemplateResult } from "lit";
import { isRecord } from "../../data/file-value.js";
import type { SuggestedLaunch } from "../../index.js";
import { extent } from "../format.js";
import { notice } from "../parts/bits.js";
import type { Session } from "../session.js";

const MAX_LISTED = 12;

export const guessedBadge = html`<span
  class="origin estimated"
  title="Worked out from the kernel. Your host may pass something else."
  >guessed</span
>`;

/** Marks a guessed value, or offers to go back to the guess. */
export function guessMark(label: string, isGiven: boolean, reset: () => void): TemplateResult {
  return isGiven
    ? html`<button class="link small" aria-label="Reset ${label}" @click=${reset}>Reset</button>`
    : guessedBadge;
}

/** A field of a launch, such as `args.params.n`, as `params.n = 64`. A buffer has only its name. */
function guessText(session: Session, launch: SuggestedLaunch, field: string): unknown {
  const value = field.split(".").reduce<unknown>((part, key) => (isRecord(part) ? part[key] : undefined), launch);
  if (!field.includes("."))
    return `${session.say(`the ${field} size`)}${Array.isArray(value) ? ` = ${extent(value as number[])}` : ""}`;
  const name = field.slice(field.indexOf(".") + 1);
  return html`<code>${name}${typeof value === "number" ? ` = ${Number(value.toPrecision(7))}` : ""}</code>`;
}

/** Lists what was guessed of the launch that gave a result. `advice` follows the list. */
export function guessedNotice(session: Session, launch: SuggestedLaunch, advice = ""): TemplateResult | typeof nothing {
  const { guessed = [] } = launch;
  if (!guessed.length) return nothing;
  const items = guessed
    .slice(0, MAX_LISTED)
    .map((field, index) => html`${index ? ", " : ""}${guessText(session, launch, field)}`);
  const more = guessed.length > MAX_LISTED ? ` and ${guessed.length - MAX_LISTED} more` : "";
  return notice("note", "Guessed:", html`${items}${more}. ${advice}`);
}
