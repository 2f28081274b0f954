// One finding of a check, as an item of a list.

import { html, nothing, type TemplateResult } from "lit";
import type { Finding } from "../../index.js";
import { count } from "../format.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import type { Session } from "../session.js";

export const FINDING_LABELS: Record<Finding["kind"], string> = {
  "out-of-bounds": "Out of bounds",
  "data-race": "Data race",
  "barrier-divergence": "Divergent barrier",
  uninitialized: "Uninitialised read",
  misaligned: "Misaligned access",
  "async-copy": "Asynchronous copy",
  "undefined-behaviour": "Undefined behaviour",
  "bank-conflict": "Bank conflict",
  uncoalesced: "Uncoalesced access",
  "invalid-pointer": "Wrong kind of pointer",
  "invalid-copy": "Wrong copy",
  "use-after-free": "Use after free",
  unawaited: "Missing wait",
  "failed-launch": "Failed launch",
  leak: "Leak",
};

/** `action` follows the text. */
export function findingNotice(session: Session, finding: Finding, action: unknown = nothing): TemplateResult {
  const { kind, severity, message, related } = finding;
  const content = html`${placeLink(session, finding)}
    ${finding.count > 1 ? html`<span class="muted">(${count(finding.count)} times)</span>` : nothing}
    <p>${prose(message)}</p>
    ${related.map((site) => html`<p class="muted">${placeLink(session, site)} ${prose(site.message)}</p>`)} ${action}`;
  return html`<li>${notice(severity, FINDING_LABELS[kind], content)}</li>`;
}
