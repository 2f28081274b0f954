// Badges, meters, notices and links that several views show. They are styled by `controls`.
//
// Styles are set through the `style` property, never the attribute, which a Content-Security-Policy would block.

import { html, nothing, type TemplateResult } from "lit";
import type { Figure, Limiter, Origin } from "../../index.js";
import { count } from "../format.js";
import type { Place, Session } from "../session.js";

const ORIGINS: Record<Origin, string> = {
  exact: "What the driver says, or else the source, the vendor's compiler or your own figure",
  measured: "Observed on this GPU",
  modelled: "Follows from the device's published figures",
  estimated: "A prediction of what another compiler or driver will do",
};

export const LIMITERS: Record<Limiter, string> = {
  waves: "wave slots",
  groups: "work-group slots",
  "vector-registers": "vector registers",
  "scalar-registers": "scalar registers",
  "local-memory": "local memory",
  barriers: "barriers",
};

export const limitersText = (limiters: Limiter[]): string => limiters.map((name) => LIMITERS[name]).join(" and ");

export function originBadge(origin: Origin): TemplateResult {
  return html`<span class="origin ${origin}" title=${ORIGINS[origin]}>${origin}</span>`;
}

/** "8–16", or "" if the range is absent or a single value. */
export function rangeText(range: Figure["range"], format: (value: number) => string = count): string {
  return range && range[0] !== range[1] ? `${format(range[0])}–${format(range[1])}` : "";
}

/** A bar filled to `value` out of `limit`, with whiskers over `range`. It repeats what the text beside it says. */
export function meter(value: number, limit: number, range?: Figure["range"]): TemplateResult {
  const share = (part: number): number => Math.min(100, (100 * part) / limit);
  const whiskers = range && range[0] !== range[1] && `left:${share(range[0])}%;right:${100 - share(range[1])}%`;
  return html`<span class="meter" aria-hidden="true">
    <span .style=${`width:${share(value)}%`}></span>
    ${whiskers ? html`<span class="range" .style=${whiskers}></span>` : nothing}
  </span>`;
}

/** A message from the core, with what it puts between backticks set as code. */
export function prose(text: string): unknown[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export type Tone = "error" | "warning" | "note" | "good";

/** A message whose `label` says in words what its colour does. */
export function notice(tone: Tone, label: string, content: unknown): TemplateResult {
  return html`<div class="notice ${tone}"><b>${label}</b> ${content}</div>`;
}

/** A link that shows `place` in the source. */
export function placeLink(session: Session, place: Place | undefined): TemplateResult | typeof nothing {
  if (!place?.line) return nothing;
  const text = session.isMainFile(place.file) ? `line ${place.line}` : `${place.file}:${place.line}`;
  return html`<button class="link" @click=${() => session.reveal(place)}>${text}</button>`;
}
